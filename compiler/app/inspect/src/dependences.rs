//! A block's dependence graph without the edges that say nothing new, and its critical path.

use std::cmp::Reverse;

use core_listing::facts::{Dependence, DependenceKind, Dependences, Timing};

use crate::Snapshot;
use crate::snapshot::Program;

/// The most instructions of a block whose graph is made. Every pair of them is compared.
pub const MAX_INSTRUCTIONS: usize = 400;

/// Why a block has no graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoGraph {
    TooLong,
    /// The IR has no scheduler, or is past the point where its graph means anything.
    NotInThisForm,
}

impl Snapshot {
    /// How many instructions the block at this index of the listing has.
    pub fn block_length(&self, block: usize) -> usize {
        let blocks = &self.listing.blocks;
        let start_of = |index: usize| {
            blocks.get(index).map_or(self.listing.lines.len(), |it| it.first_line as usize)
        };
        let lines = &self.listing.lines[start_of(block)..start_of(block + 1)];
        lines.iter().filter(|line| line.opcode().is_some()).count()
    }

    /// `block` is an index among the listing's blocks.
    pub fn dependences(&self, block: usize) -> Result<Dependences, NoGraph> {
        if self.block_length(block) > MAX_INSTRUCTIONS {
            return Err(NoGraph::TooLong);
        }
        let id = self.listing.blocks.get(block).ok_or(NoGraph::NotInThisForm)?.id;
        let graph = match &self.program {
            Program::Gcn(program) => Some(aco::inspection::dependences(program, id)),
            Program::R600(program) => r600::inspection::dependences(program, id),
            Program::Other => None,
        };
        let mut graph = graph.ok_or(NoGraph::NotInThisForm)?;
        drop_implied_edges(&mut graph);
        Ok(graph)
    }
}

/// An edge that only orders two instructions is needless if a longer path does that already. Edges
/// of data all stay, since they carry a latency.
fn drop_implied_edges(graph: &mut Dependences) {
    let count = graph.nodes.len();
    // For each node, which nodes the edges so far lead to it from.
    let mut ancestors = vec![vec![false; count]; count];
    // The nearest predecessor comes first, as only a nearer one can imply the edge from another.
    graph.edges.sort_unstable_by_key(|edge| (edge.to, Reverse(edge.from)));
    graph.edges.retain(|&Dependence { from, to, kind }| {
        if ancestors[to][from] {
            return kind == DependenceKind::Data;
        }
        let (earlier, rest) = ancestors.split_at_mut(to);
        for (own, inherited) in rest[0].iter_mut().zip(&earlier[from]) {
            *own |= inherited;
        }
        rest[0][from] = true;
        true
    });
    graph.edges.sort_unstable();
}

/// Finds longest paths, forwards for the earliest starts and backwards for the latest. The edges
/// must be sorted.
pub fn timing(graph: &Dependences) -> Timing {
    let latency = |node: usize| graph.nodes[node].latency;
    let delay = |edge: &Dependence| match edge.kind {
        DependenceKind::Data => latency(edge.from),
        _ => 0,
    };
    let nodes = 0..graph.nodes.len();
    let mut earliest = vec![0; nodes.len()];
    for edge in &graph.edges {
        earliest[edge.to] = earliest[edge.to].max(earliest[edge.from] + delay(edge));
    }
    let finish = |&node: &usize| earliest[node] + latency(node);
    let last = nodes.clone().max_by_key(finish);
    let length = last.as_ref().map_or(0, finish);

    let mut latest: Vec<u32> = nodes.clone().map(|node| length - latency(node)).collect();
    for edge in graph.edges.iter().rev() {
        latest[edge.from] = latest[edge.from].min(latest[edge.to] - delay(edge));
    }

    // Of the edges that a node had to wait for, one of data explains the most.
    let held_up_by = |&node: &usize| {
        let arriving = graph.edges.iter().filter(|edge| edge.to == node);
        let tight = arriving.filter(|edge| earliest[edge.from] + delay(edge) == earliest[node]);
        tight.min_by_key(|edge| edge.kind).map(|edge| edge.from)
    };
    let mut critical_path: Vec<usize> = std::iter::successors(last, held_up_by).collect();
    critical_path.reverse();
    let slack = nodes.map(|node| latest[node] - earliest[node]).collect();
    Timing { earliest, slack, critical_path, length }
}
