//! Which instructions of a block must come before which.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Class, Instr, Reg};

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: usize,
    /// The successor needs the result, so it cannot share the ALU group or the fetch clause.
    pub strict: bool,
}

#[derive(Clone, Default)]
pub struct Node {
    pub successors: SmallVec<[Edge; 4]>,
    /// How many edges lead here from instructions that are not yet scheduled.
    pub waiting: u32,
    /// The longest chain of groups from here to the block's end.
    pub height: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    Reg(Reg),
    Space(u8),
}

#[derive(Default)]
struct History {
    writer: Option<usize>,
    readers: SmallVec<[usize; 4]>,
}

pub fn build(instrs: &[Instr]) -> Vec<Node> {
    let mut nodes = vec![Node::default(); instrs.len()];
    let mut histories = FxHashMap::<Resource, History>::default();
    let mut lds_results = VecDeque::new();
    for (to, instr) in instrs.iter().enumerate() {
        let mut depend = |from: usize, strict: bool| {
            if from != to {
                nodes[from].successors.push(Edge { to, strict });
                nodes[to].waiting += 1;
            }
        };
        let is_alu = instr.class() == Class::Alu;
        for resource in instr
            .read()
            .map(Resource::Reg)
            .chain(instr.reads.iter().map(|it| Resource::Space(it.bits())))
        {
            let history = histories.entry(resource).or_default();
            history.writer.into_iter().for_each(|writer| depend(writer, true));
            history.readers.push(to);
        }
        for resource in instr
            .written()
            .map(Resource::Reg)
            .chain(instr.writes.iter().map(|it| Resource::Space(it.bits())))
        {
            let history = histories.entry(resource).or_default();
            // A group reads before it writes, and fetches and exports run in order.
            history.readers.drain(..).for_each(|reader| depend(reader, false));
            let strict = matches!(resource, Resource::Reg(_)) || (is_alu && !instr.is_kill());
            history.writer.replace(to).into_iter().for_each(|writer| depend(writer, strict));
        }
        if instr.pushes_lds_result() {
            lds_results.push_back(to);
        } else if instr.pops_lds_result() {
            lds_results.pop_front().into_iter().for_each(|read| depend(read, true));
        }
    }
    for index in (0..nodes.len()).rev() {
        let through = |edge: &Edge| {
            nodes[edge.to].height + if edge.strict { latency(&instrs[index]) } else { 0 }
        };
        nodes[index].height = nodes[index].successors.iter().map(through).max().unwrap_or(0);
    }
    nodes
}

/// A fetch counts for more, so that what it needs is computed early and it can join other fetches.
fn latency(instr: &Instr) -> u32 {
    match instr.class() {
        Class::Alu => 1,
        Class::Cf => 0,
        _ => 4,
    }
}
