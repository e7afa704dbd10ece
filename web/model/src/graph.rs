//! Lays out a control-flow graph in rows, in program order.
//!
//! Control flow is structured, which makes this simple: a loop's blocks fill a band of rows, and
//! its exit comes below them. An edge to the next row goes straight there; a longer one takes a
//! track on the right, a back edge one on the left. Edges bend only between rows, so none crosses a
//! block.

use std::collections::BTreeMap;

use core_listing::Block;

pub const NODE_WIDTH: f64 = 300.0;
const COLUMN_GAP: f64 = 28.0;
const ROW_GAP: f64 = 44.0;
const TRACK_GAP: f64 = 12.0;
/// Between the points at which edges of different kinds meet a block.
const PORT_GAP: f64 = 24.0;
/// Between the heights at which they bend.
const BEND_GAP: f64 = 3.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Node {
    pub left: f64,
    pub top: f64,
    pub height: f64,
}

/// One invocation follows the logical edges, and the whole wave the linear ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EdgeKind {
    Both,
    Logical,
    Linear,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub kind: EdgeKind,
    pub is_back: bool,
    pub points: Vec<(f64, f64)>,
}

/// Rows are centred on x = 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// One for each block.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// The distance from the centre to the outermost track or block.
    pub half_width: f64,
    pub height: f64,
}

/// By the indices of the predecessor and of the successor.
type Edges = BTreeMap<(usize, usize), EdgeKind>;

struct Row {
    top: f64,
    bottom: f64,
    half_width: f64,
}

/// `height_of` gives the height of the block at an index.
pub fn lay_out(blocks: &[Block], height_of: impl Fn(usize) -> f64) -> Graph {
    let edges = edges(blocks);
    let ranks = ranks(blocks, &edges);
    let mut members = vec![Vec::new(); ranks.iter().max().map_or(0, |last| last + 1)];
    for (index, &rank) in ranks.iter().enumerate() {
        members[rank].push(index);
    }

    let mut graph = Graph {
        nodes: vec![Node::default(); blocks.len()],
        height: ROW_GAP / 2.0,
        ..Graph::default()
    };
    let mut rows = Vec::new();
    for row in members {
        let half_width = (row.len() as f64 * (NODE_WIDTH + COLUMN_GAP) - COLUMN_GAP) / 2.0;
        let top = graph.height;
        for (column, &index) in row.iter().enumerate() {
            let left = column as f64 * (NODE_WIDTH + COLUMN_GAP) - half_width;
            graph.nodes[index] = Node { left, top, height: height_of(index) };
        }
        let bottom = top + row.iter().map(|&index| height_of(index)).fold(0.0, f64::max);
        rows.push(Row { top, bottom, half_width });
        graph.height = bottom + ROW_GAP;
        graph.half_width = graph.half_width.max(half_width);
    }
    route(&mut graph, &edges, &ranks, &rows);
    graph
}

fn edges(blocks: &[Block]) -> Edges {
    let index_of: BTreeMap<u32, usize> =
        blocks.iter().enumerate().map(|(index, block)| (block.id, index)).collect();
    let has_linear = blocks.iter().any(|block| !block.linear_preds.is_empty());
    let mut edges = Edges::new();
    for (to, block) in blocks.iter().enumerate() {
        for id in block.logical_preds.iter().chain(&block.linear_preds) {
            let Some(&from) = index_of.get(id) else { continue };
            let is_logical = block.logical_preds.contains(id);
            // An IR with only one graph has all its edges drawn as both.
            let is_linear = block.linear_preds.contains(id) || !has_linear;
            let kind = match (is_logical, is_linear) {
                (true, true) => EdgeKind::Both,
                (true, false) => EdgeKind::Logical,
                (false, _) => EdgeKind::Linear,
            };
            edges.insert((from, to), kind);
        }
    }
    edges
}

/// The row of each block: below all its predecessors, apart from those that jump back to it.
fn ranks(blocks: &[Block], edges: &Edges) -> Vec<usize> {
    let mut ranks = vec![0; blocks.len()];
    let mut lowest = 0;
    let mut band_top = 0;
    for index in 0..blocks.len() {
        // Entering or leaving a loop starts a new band, below everything so far.
        if index > 0 && blocks[index].loop_depth != blocks[index - 1].loop_depth {
            band_top = lowest + 1;
        }
        // A block that nothing reaches goes below what came before it.
        let floor = if index > 0 && ranks[index] == 0 { lowest + 1 } else { band_top };
        ranks[index] = ranks[index].max(floor);
        lowest = lowest.max(ranks[index]);

        let forward_edges = edges.range((index, index + 1)..(index + 1, 0));
        for (&(_, to), _) in forward_edges {
            ranks[to] = ranks[to].max(ranks[index] + 1);
        }
    }
    ranks
}

fn route(graph: &mut Graph, edges: &Edges, ranks: &[usize], rows: &[Row]) {
    // How far out each row is taken, on the left and on the right.
    let mut taken_left: Vec<f64> =
        rows.iter().map(|row| row.half_width + TRACK_GAP / 2.0).collect();
    let mut taken_right = taken_left.clone();
    // Short edges go first, to get the inner tracks.
    let mut ordered: Vec<_> = edges.iter().map(|(&ends, &kind)| (ends, kind)).collect();
    ordered.sort_by_key(|&((from, to), _)| ranks[from].abs_diff(ranks[to]));

    for ((from, to), kind) in ordered {
        let source = graph.nodes[from];
        let target = graph.nodes[to];
        let is_back = to <= from;
        // Each kind has its own port and its own level in the gap, so that two kinds never overlap.
        let shift = if is_back { -2.0 } else { kind as u8 as f64 };
        let port = NODE_WIDTH / 2.0 + shift * PORT_GAP;
        let start = (source.left + port, source.top + source.height);
        let end = (target.left + port, target.top);
        let below = rows[ranks[from]].bottom + ROW_GAP / 4.0 + shift * BEND_GAP;
        let above = rows[ranks[to]].top - ROW_GAP / 4.0 - shift;

        let points = if !is_back && ranks[to] == ranks[from] + 1 {
            // A level of its own keeps it apart from an edge that only passes by.
            let middle = below + ROW_GAP / 4.0;
            vec![start, (start.0, middle), (end.0, middle), end]
        } else {
            let taken = if is_back { &mut taken_left } else { &mut taken_right };
            let passed = &mut taken[ranks[from].min(ranks[to])..=ranks[from].max(ranks[to])];
            let distance = passed.iter().copied().fold(0.0, f64::max) + TRACK_GAP;
            passed.fill(distance);
            graph.half_width = graph.half_width.max(distance);
            let track = if is_back { -distance } else { distance };
            vec![start, (start.0, below), (track, below), (track, above), (end.0, above), end]
        };
        graph.edges.push(Edge { kind, is_back, points });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `loop { if (…) break; else …; }`, whose exit follows the break in the graph but the whole
    /// loop on the page.
    fn loop_with_break() -> Graph {
        let shape: [(&[u32], u32); 6] =
            [(&[], 0), (&[0, 4], 1), (&[1], 1), (&[1], 1), (&[3], 1), (&[2], 0)];
        let block = |(id, (preds, loop_depth)): (u32, (&[u32], u32))| Block {
            id,
            logical_preds: preds.to_vec(),
            loop_depth,
            ..Block::default()
        };
        lay_out(&(0..).zip(shape).map(block).collect::<Vec<_>>(), |index| {
            30.0 + 10.0 * index as f64
        })
    }

    #[test]
    fn branches_sit_side_by_side_and_the_exit_below_the_loop() {
        let Graph { nodes, edges, .. } = loop_with_break();
        assert_eq!(nodes[2].top, nodes[3].top);
        assert!(nodes[2].left + NODE_WIDTH < nodes[3].left);
        assert!(nodes[5].top > nodes[4].top + nodes[4].height);
        assert_eq!((edges.len(), edges.iter().filter(|edge| edge.is_back).count()), (6, 1));
    }

    #[test]
    fn no_edge_crosses_a_block() {
        let graph = loop_with_break();
        for segment in graph.edges.iter().flat_map(|edge| edge.points.windows(2)) {
            let [(x0, y0), (x1, y1)] = [segment[0], segment[1]];
            for node in &graph.nodes {
                let across = x0.min(x1) < node.left + NODE_WIDTH && x0.max(x1) > node.left;
                let down = y0.min(y1) < node.top + node.height && y0.max(y1) > node.top;
                assert!(!(across && down), "{segment:?} crosses {node:?}");
            }
        }
    }
}
