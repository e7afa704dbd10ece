//! Instructions that share a value or a register keep their order, and the critical path is the
//! longest of all.

use core_listing::facts::{DependenceKind, Dependences};
use core_listing::{Access, Line};
use core_pipeline::Target;
use core_session::IrKind;
use shaderscope_inspect::{Moment, Snapshot, timing};

use crate::{after, snapshots};

/// The longest path between each two nodes that have one, by Floyd and Warshall's method.
fn longest_paths(graph: &Dependences) -> Vec<Vec<Option<u32>>> {
    let count = graph.nodes.len();
    let mut paths = vec![vec![None; count]; count];
    for edge in &graph.edges {
        let is_data = edge.kind == DependenceKind::Data;
        paths[edge.from][edge.to] = Some(if is_data { graph.nodes[edge.from].latency } else { 0 });
    }
    for via in 0..count {
        for from in 0..via {
            for to in via + 1..count {
                let detour = paths[from][via].zip(paths[via][to]).map(|(a, b)| a + b);
                paths[from][to] = paths[from][to].max(detour);
            }
        }
    }
    paths
}

fn check_timing(graph: &Dependences, paths: &[Vec<Option<u32>>]) {
    let timing = timing(graph);
    let nodes = || 0..graph.nodes.len();
    let before = |to: usize| nodes().filter_map(|from| paths[from][to]).max().unwrap_or(0);
    let onward = |from: usize| {
        let through = |to: usize| Some(paths[from][to]? + graph.nodes[to].latency);
        nodes().filter_map(through).fold(graph.nodes[from].latency, u32::max)
    };
    assert_eq!(timing.length, nodes().map(onward).max().unwrap_or(0));
    for node in nodes() {
        assert_eq!(timing.earliest[node], before(node));
        assert_eq!(timing.slack[node], timing.length - before(node) - onward(node));
    }
    let steps = timing.critical_path.windows(2).map(|step| paths[step[0]][step[1]].unwrap());
    let last = timing.critical_path.last().map_or(0, |&node| graph.nodes[node].latency);
    assert_eq!(steps.sum::<u32>() + last, timing.length);
}

/// Checks each block with `check_pair`, which gets the lines from one node to a later one, the edge
/// between them, and whether there is a path. Returns the kinds of edge that it met.
fn check(
    snapshot: &Snapshot,
    check_pair: impl Fn(&[&Line], Option<DependenceKind>, bool),
) -> Vec<DependenceKind> {
    let mut kinds = Vec::new();
    for (index, block) in snapshot.listing.blocks.iter().enumerate() {
        let graph = snapshot.dependences(index).unwrap();
        let line_of = |line: u32| &snapshot.listing.lines[(block.first_line + line) as usize];
        let lines: Vec<&Line> = graph.nodes.iter().map(|node| line_of(node.line)).collect();
        let paths = longest_paths(&graph);
        check_timing(&graph, &paths);
        for to in 0..lines.len() {
            for from in 0..to {
                let edge = graph.edges.iter().find(|edge| (edge.from, edge.to) == (from, to));
                check_pair(&lines[from..=to], edge.map(|it| it.kind), paths[from][to].is_some());
            }
        }
        kinds.extend(graph.edges.iter().map(|edge| edge.kind));
    }
    kinds
}

#[test]
fn an_edge_of_data_joins_each_definition_to_its_uses() {
    let check_pair = |lines: &[&Line], kind, _| {
        let [first, between @ .., last] = lines else { unreachable!() };
        let arrives = |value: u32| {
            last.uses().any(|read| read == value)
                && between.iter().all(|line| line.definitions().all(|other| other != value))
        };
        let is_phi = last.opcode().is_some_and(|opcode| opcode.ends_with("phi"));
        let flows = !is_phi && first.definitions().any(arrives);
        let is_through_exec = first.text.contains("%0:exec") && last.text.contains("%0:exec");
        let is_data = kind == Some(DependenceKind::Data);
        assert!(is_data == flows || is_through_exec && is_data, "{}\n{}", first.text, last.text);
    };
    for (target, kind) in [(Target::Gfx1030, IrKind::Aco), (Target::Cypress, IrKind::Clauses)] {
        let all = snapshots(target, kind, [Moment::BeforeScheduling]);
        assert!(all.iter().flatten().flat_map(|it| check(it, check_pair)).count() > 200);
    }
}

#[test]
fn instructions_that_share_a_register_or_a_spill_slot_keep_their_order() {
    let check_pair = |lines: &[&Line], _, has_path: bool| {
        let [first, .., last] = lines else { unreachable!() };
        let is_phi = |line: &Line| line.opcode().is_some_and(|opcode| opcode.ends_with("phi"));
        for a in first.registers.iter().filter(|it| !is_phi(first) || it.access != Access::Read) {
            for b in last.registers.iter().filter(|_| !is_phi(last)) {
                let [x, y] = [a.registers, b.registers];
                let meet =
                    x.file == y.file && x.first < y.first + y.count && y.first < x.first + x.count;
                let both_read = a.access == Access::Read && b.access == Access::Read;
                assert!(has_path || !meet || both_read, "{}\n{}", first.text, last.text);
            }
        }
        let both_scratch = first.text.contains("scratch_store") && last.text.contains("scratch_");
        assert!(has_path || !both_scratch, "{}\n{}", first.text, last.text);
    };
    let all =
        snapshots(Target::Gfx1030, IrKind::Aco, [Moment::Allocated, after("select_encodings")]);
    let mut kinds: Vec<_> = all.iter().flatten().flat_map(|it| check(it, check_pair)).collect();
    kinds.sort();
    kinds.dedup();
    assert_eq!(kinds.len(), 5, "{kinds:?}");
}
