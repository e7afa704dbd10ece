//! A sheet as its control-flow graph, which the pointer and the keyboard pan and zoom.

use base::listing::Block;
use leptos::html::Div;
use leptos::prelude::*;
use model::graph::{Edge, EdgeKind, Graph, NODE_WIDTH, Node, lay_out};
use model::sheet::Sheet;
use web_sys::{KeyboardEvent, PointerEvent, WheelEvent};

use super::{Viewer, line};
use crate::widgets::{Icon, button, icon_button};

const MOST_BLOCKS: usize = 400;
const LINES_SHOWN: usize = 6;
const LINE_HEIGHT: f64 = 15.0;
const KINDS_PER_ROW: usize = 3;
const ZOOM_STEP: f64 = 1.25;
const PAN_STEP: f64 = 60.0;

/// Where the top centre of the graph is, from the top centre of the pane.
#[derive(Clone, Copy)]
struct Camera {
    x: f64,
    y: f64,
    zoom: f64,
}

impl Camera {
    fn pan(&mut self, x: f64, y: f64) {
        (self.x, self.y) = (self.x + x, self.y + y);
    }

    /// Keeps the point at (`x`, `y`) still.
    fn zoom_about(&mut self, factor: f64, x: f64, y: f64) {
        let zoom = (self.zoom * factor).clamp(0.05, 3.0);
        let factor = zoom / self.zoom;
        *self = Self { x: x - (x - self.x) * factor, y: y - (y - self.y) * factor, zoom };
    }
}

fn instruction_rows(sheet: &Sheet, block: usize) -> Vec<usize> {
    sheet
        .rows_of_block(block)
        .filter(|&row| {
            sheet.line(row).is_some_and(|line| {
                line.id.is_some()
                    || !line.words.is_empty()
                    || line.tokens.iter().any(|token| token.kind == base::TokenKind::Opcode)
            })
        })
        .collect()
}

fn layout(sheet: &Sheet) -> Graph {
    let height = |index: usize| {
        let lines = instruction_rows(sheet, index).len().min(LINES_SHOWN + 1);
        let badge_rows = sheet.blocks[index].kinds.len().div_ceil(KINDS_PER_ROW).max(1);
        10.0 + 18.0 * badge_rows as f64 + LINE_HEIGHT * lines as f64
    };
    if sheet.blocks.len() > MOST_BLOCKS { Graph::default() } else { lay_out(&sheet.blocks, height) }
}

pub fn graph(viewer: Viewer) -> AnyView {
    let graph = Memo::new(move |_| layout(&viewer.sheet.get()));
    let frame = NodeRef::<Div>::new();
    let camera = RwSignal::new(Camera { x: 0.0, y: 0.0, zoom: 1.0 });
    let size = move || {
        frame.get().map_or((1.0, 1.0), |frame| (f64::from(frame.client_width()), f64::from(frame.client_height())))
    };
    let fit = move |whole: bool| {
        let ((width, height), graph) = (size(), graph.read_untracked());
        let zoom =
            (width / (2.0 * graph.half_width + 24.0)).min(if whole { height / graph.height.max(1.0) } else { 1.0 });
        camera.set(Camera { x: 0.0, y: 0.0, zoom: zoom.clamp(0.05, 1.0) });
    };
    let half_width = Memo::new(move |_| graph.read().half_width);
    let is_maximised = viewer.pane.watch(|pane| pane.maximised);
    Effect::new(move || {
        half_width.track();
        is_maximised.track();
        frame.track();
        request_animation_frame(move || {
            if !camera.is_disposed() {
                fit(false);
            }
        });
    });
    let zoom = move |factor| camera.write().zoom_about(factor, 0.0, size().1 / 2.0);

    let drag = move |event: PointerEvent| {
        if event.buttons() == 1 {
            camera.write().pan(f64::from(event.movement_x()), f64::from(event.movement_y()));
        }
    };
    let wheel = move |event: WheelEvent| {
        event.prevent_default();
        match frame.get().map(|frame| frame.get_bounding_client_rect()) {
            Some(bounds) if event.ctrl_key() || event.meta_key() => {
                let x = f64::from(event.client_x()) - bounds.left() - bounds.width() / 2.0;
                camera.write().zoom_about(
                    (-event.delta_y() / 300.0).exp(),
                    x,
                    f64::from(event.client_y()) - bounds.top(),
                );
            }
            _ => camera.write().pan(-event.delta_x(), -event.delta_y()),
        }
    };
    let press = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" => camera.write().pan(PAN_STEP, 0.0),
        "ArrowRight" => camera.write().pan(-PAN_STEP, 0.0),
        "ArrowUp" => camera.write().pan(0.0, PAN_STEP),
        "ArrowDown" => camera.write().pan(0.0, -PAN_STEP),
        "+" | "=" => zoom(ZOOM_STEP),
        "-" => zoom(1.0 / ZOOM_STEP),
        _ => {}
    };
    let transform = move || camera.with(|Camera { x, y, zoom }| format!("translate({x}px, {y}px) scale({zoom})"));
    view! {
        <div class="graph" node_ref=frame tabindex="0" role="group" aria-label="Control-flow graph. Arrows pan; plus and minus zoom."
            on:pointermove=drag on:wheel=wheel on:keydown=press on:mouseleave=move |_| viewer.point_away()>
            <div class="world" style:transform=transform>{move || world(viewer, &graph.read())}</div>
        </div>
        <div class="foot legend">
            {move || legend(&viewer.sheet.get(), &graph.read())}
            {icon_button(Icon::Remove, "Zoom out", move || zoom(1.0 / ZOOM_STEP))}
            {icon_button(Icon::Add, "Zoom in", move || zoom(ZOOM_STEP))}
            {button("Fit", move || fit(true))}
        </div>
    }
    .into_any()
}

fn legend(sheet: &Sheet, graph: &Graph) -> AnyView {
    let keys = if sheet.blocks.len() > MOST_BLOCKS {
        format!("A graph is drawn for up to {MOST_BLOCKS} blocks; this has {}.", sheet.blocks.len()).into_any()
    } else if graph.edges.iter().any(|edge| edge.kind != EdgeKind::Both) {
        view! { <i class="logical" />"logical (lane)"<i class="linear" />"linear (wave)"<i />"both" }.into_any()
    } else {
        "Drag to pan; Ctrl and the wheel zoom.".into_any()
    };
    view! { <small>{keys}</small> }.into_any()
}

fn world(viewer: Viewer, graph: &Graph) -> AnyView {
    let sheet = viewer.sheet.get();
    let nodes = graph
        .nodes
        .iter()
        .zip(sheet.blocks.iter())
        .enumerate()
        .map(|(index, (&at, block))| node(viewer, &sheet, index, block, at));
    view! { <svg aria-hidden="true">{graph.edges.iter().map(edge).collect_view()}</svg> {nodes.collect_view()} }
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
    view! { <g class=format!("edge {kind}") class:back=edge.is_back><path d=format!("M{path}") /><path class="arrow" d=head /></g> }.into_any()
}

fn node(viewer: Viewer, sheet: &Sheet, index: usize, block: &Block, at: Node) -> AnyView {
    let rows = instruction_rows(sheet, index);
    let shown = if rows.len() > LINES_SHOWN + 1 { LINES_SHOWN } else { rows.len() };
    let instruction = |&row: &usize| {
        let tokens =
            sheet.line(row).map(|line| line::tokens(line, line.text.len() - line.text.trim_start().len(), None));
        view! {
            <div class=move || viewer.emphasis(row..row + 1) on:mouseover=move |event| viewer.point_at(row, &event) on:click=move |_| viewer.select(row..row + 1)>
                {tokens}
            </div>
        }
    };
    let badge = |kind: &std::borrow::Cow<str>| {
        view! { <span class="badge" title=sheet.glossary.get(&**kind).map(ToString::to_string)>{kind.to_string()}</span> }
    };
    let all = sheet.rows_of_block(index);
    let (start, end) = (all.start, all.end);
    let pixels = |length: f64| format!("{length}px");
    view! {
        <div class="node" class:looping={block.loop_depth > 0} class:related=move || !viewer.emphasis(start..end).is_empty()
            style:left=pixels(at.left) style:top=pixels(at.top) style:width=pixels(NODE_WIDTH) style:height=pixels(at.height)>
            <div class="title" on:click=move |_| viewer.select(start..end)><b>{block.label.clone()}</b>{block.kinds.iter().map(badge).collect_view()}</div>
            {rows[..shown].iter().map(instruction).collect_view()}
            {(rows.len() > shown).then(|| view! { <div class="t-comment">{format!("… {} more", rows.len() - shown)}</div> })}
        </div>
    }
    .into_any()
}
