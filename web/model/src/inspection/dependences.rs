//! Draws a block's dependence graph, with its critical path down the middle.

use core_listing::facts::{Dependence, DependenceKind, Dependences, Timing};
use core_listing::{Line, Listing, TokenKind};

use super::layers::{self, Link};
use super::{Picture, Shape, count, keys};

/// How much harder than others an edge of the critical path pulls to be straight.
const CRITICAL_WEIGHT: f32 = 12.0;
/// An edge that only keeps an order gives way to those of data.
const ORDER_WEIGHT: f32 = 0.25;

/// By [`DependenceKind`]: the class, that on the critical path, and the legend's words.
const KINDS: [(&str, &str, &str); 5] = [
    ("data", "data critical", "reads the result"),
    ("anti", "anti critical", "overwrites an operand"),
    ("output", "output critical", "overwrites the result"),
    ("memory", "memory critical", "same memory"),
    ("order", "order critical", "keeps its order"),
];

/// `block` is an index among the listing's blocks.
pub fn draw(listing: &Listing, block: usize, graph: &Dependences, timing: &Timing) -> Picture {
    let block = &listing.blocks[block];
    if graph.nodes.is_empty() {
        return Picture::of_nothing(format!("{} has no instructions.", block.label));
    }
    let mut picture = Picture {
        caption: format!(
            "The critical path of {} is {} long, so no order of it takes less than {}. A box \
             gives its earliest cycle, and + its latency.",
            block.label,
            count(timing.critical_path.len(), "instruction"),
            count(timing.length, "cycle"),
        ),
        keys: keys(&[("edge critical", "critical path")]),
        ..Picture::default()
    };
    for (kind, (class, _, words)) in KINDS.into_iter().enumerate() {
        if graph.edges.iter().any(|edge| edge.kind as usize == kind) {
            picture.keys.push((format!("edge {class}"), words.to_owned()));
        }
    }
    for (index, node) in graph.nodes.iter().enumerate() {
        let row = block.first_line + node.line;
        let shape = shape(&listing.lines[row as usize], index, graph, timing);
        picture.shapes.push(Shape { rows: row..row + 1, ..shape });
    }

    let link = |&Dependence { from, to, kind }: &Dependence| {
        let (class, critical_class, _) = KINDS[kind as usize];
        if timing.critical_path.windows(2).any(|step| step == [from, to]) {
            return Link { from, to, class: critical_class, weight: CRITICAL_WEIGHT };
        }
        let weight = if kind == DependenceKind::Data { 1.0 } else { ORDER_WEIGHT };
        Link { from, to, class, weight }
    };
    let mut links: Vec<Link> = graph.edges.iter().map(link).collect();
    // The critical path is drawn last, over the others.
    links.sort_by(|a, b| a.weight.total_cmp(&b.weight));
    layers::lay_out(&mut picture, &links);
    let first = &picture.shapes[timing.critical_path[0]];
    picture.opening_x = first.left + first.width / 2.0;
    picture
}

fn shape(line: &Line, index: usize, graph: &Dependences, timing: &Timing) -> Shape {
    let latency = graph.nodes[index].latency;
    let start = timing.earliest[index];
    let opcode = line.opcode().unwrap_or_default();
    let result = line.tokens.iter().find(|token| matches!(token.kind, TokenKind::Def(_)));
    let result = result.map_or(String::new(), |&token| format!("{} ", line.text_of(token)));
    let leeway = match timing.slack[index] {
        0 => "Any delay delays the whole block.".to_owned(),
        slack => format!("It could wait {} without delaying the block.", count(slack, "cycle")),
    };
    let preds = graph.edges.iter().filter(|edge| edge.to == index).map(|edge| edge.from);
    let succs = graph.edges.iter().filter(|edge| edge.from == index).map(|edge| edge.to);
    let mut shape = Shape {
        class: if timing.critical_path.contains(&index) { "critical" } else { "" }.to_owned(),
        label: opcode.to_owned(),
        detail: format!("{result}at {start} +{latency}"),
        about: format!(
            "{opcode} can start in cycle {start} at the earliest, and takes {}. {leeway}",
            count(latency, "cycle")
        ),
        marks: vec![("above".to_owned(), preds.collect()), ("below".to_owned(), succs.collect())],
        ..Shape::default()
    };
    shape.fit_to(shape.label.len().max(shape.detail.len()));
    shape
}
