//! A listing as its control-flow graph, which the pointer and the keyboard pan and zoom.

use core_listing::{Block, Line};
use leptos::prelude::*;
use model::graph::{Edge, EdgeKind, Graph, NODE_WIDTH, Node, lay_out};
use model::lazy_listing::LazyListing;

use super::viewport::{self, Map, Stop};
use super::{Viewer, line};

const MOST_BLOCKS: usize = 400;
const LINES_SHOWN: usize = 11;
// A node's size must be known before it is drawn, so these follow the style sheet.
const LINE_HEIGHT: f64 = 15.0;
const BADGE_ROW_HEIGHT: f64 = 18.0;
const NODE_PADDING: f64 = 10.0;
const KINDS_PER_ROW: usize = 3;

/// The rows that a block's node has room for, and how many more there are.
fn shown_rows(listing: &LazyListing, block: usize) -> (Vec<usize>, usize) {
    let is_instruction = |line: &Line| {
        // The edges already say what NIR's closing braces do.
        line::is_instruction(line) && !line.text.trim_start().starts_with('}')
    };
    let mut rows: Vec<usize> = listing.rows_of_block(block).collect();
    rows.retain(|&row| listing.line(row).is_some_and(is_instruction));
    // Saying that there are more takes a line itself.
    let hidden = if rows.len() > LINES_SHOWN + 1 { rows.split_off(LINES_SHOWN).len() } else { 0 };
    (rows, hidden)
}

fn layout(listing: &LazyListing) -> Graph {
    let height = |index: usize| {
        let (rows, hidden) = shown_rows(listing, index);
        let lines = rows.len() + hidden.min(1);
        let badge_rows = listing.blocks[index].kinds.len().div_ceil(KINDS_PER_ROW).max(1);
        NODE_PADDING + BADGE_ROW_HEIGHT * badge_rows as f64 + LINE_HEIGHT * lines as f64
    };
    if listing.blocks.len() > MOST_BLOCKS {
        Graph::default()
    } else {
        lay_out(&listing.blocks, height)
    }
}

pub fn graph(viewer: Viewer) -> AnyView {
    let graph = Memo::new(move |_| layout(&viewer.listing.get()));
    let map = Memo::new(move |_| map(&viewer.listing.get(), &graph.read()));
    let world = move || world(viewer, &graph.read());
    let legend = move || legend(&viewer.listing.get(), &graph.read());
    viewport::canvas(viewer, map, "Control-flow graph", world.into_any(), legend.into_any())
}

fn map(listing: &LazyListing, graph: &Graph) -> Map {
    let mut map = Map { half_width: graph.half_width, height: graph.height, ..Map::default() };
    for (block, node) in graph.nodes.iter().enumerate() {
        let rows = listing.rows_of_block(block);
        map.stops.push(Stop { rows, centre: node.left + NODE_WIDTH / 2.0, top: node.top });
        map.steps.extend(shown_rows(listing, block).0);
    }
    map
}

fn legend(listing: &LazyListing, graph: &Graph) -> AnyView {
    let keys = if listing.blocks.len() > MOST_BLOCKS {
        format!(
            "A graph is drawn for up to {MOST_BLOCKS} blocks; this has {}.",
            listing.blocks.len()
        )
        .into_any()
    } else if graph.edges.iter().any(|edge| edge.kind != EdgeKind::Both) {
        view! {
            <i class="logical" />"logical (lane)"
            <i class="linear" />"linear (wave)"
            <i />"both"
        }
        .into_any()
    } else {
        "Drag to pan; Ctrl and the wheel zoom.".into_any()
    };
    view! { <small>{keys}</small> }.into_any()
}

fn world(viewer: Viewer, graph: &Graph) -> AnyView {
    let listing = viewer.listing.get();
    let placed = graph.nodes.iter().zip(listing.blocks.iter()).enumerate();
    let nodes = placed.map(|(index, (&at, block))| node(viewer, &listing, index, block, at));
    view! {
        <svg aria-hidden="true">{graph.edges.iter().map(edge).collect_view()}</svg>
        {nodes.collect_view()}
    }
    .into_any()
}

fn edge(edge: &Edge) -> AnyView {
    let kind = match edge.kind {
        EdgeKind::Both => "both",
        EdgeKind::Logical => "logical",
        EdgeKind::Linear => "linear",
    };
    let path = edge.points.iter().map(|(x, y)| format!("{x} {y}")).collect::<Vec<_>>().join("L");
    let head = edge.points.last().map(|(x, y)| format!("M{x} {y}l-4 -7h8z"));
    view! {
        <g class=format!("edge {kind}") class:back=edge.is_back>
            <path d=format!("M{path}") />
            <path class="arrow" d=head />
        </g>
    }
    .into_any()
}

fn node(viewer: Viewer, listing: &LazyListing, index: usize, block: &Block, at: Node) -> AnyView {
    let (rows, hidden) = shown_rows(listing, index);
    let unindented = |line: &Line| line::html(line, line.text.len() - line.text.trim_start().len());
    let instruction = |&row: &usize| {
        view! {
            <div
                class=move || viewer.emphasis().class_of(row..row + 1)
                inner_html=listing.line(row).map(unindented).unwrap_or_default()
                on:mouseover=move |event| viewer.point_at(row, &event)
                on:click=move |_| viewer.select(row..row + 1)
            />
        }
    };
    let more = || view! { <div class="t-comment">{format!("… {hidden} more")}</div> };
    let std::ops::Range { start, end } = listing.rows_of_block(index);
    let pixels = |length: f64| format!("{length}px");
    view! {
        <div
            class="node"
            class:looping={block.loop_depth > 0}
            class:related=move || !viewer.emphasis().class_of(start..end).is_empty()
            style:left=pixels(at.left)
            style:top=pixels(at.top)
            style:width=pixels(NODE_WIDTH)
            style:height=pixels(at.height)
        >
            <div class="title" on:click=move |_| viewer.select(start..end)>
                <b>{block.label.clone()}</b>{line::badges(listing, block)}
            </div>
            {rows.iter().map(instruction).collect_view()}
            {(hidden > 0).then(more)}
        </div>
    }
    .into_any()
}
