//! Tracks which instructions of a block have nothing left to wait for.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use r600_isa::Chip;
use smallvec::SmallVec;

use super::graph::{self, Node};
use crate::ir::{Class, Instr, Missed};

/// How many ready ALU instructions are offered to a group; it keeps scheduling linear.
const CANDIDATES: usize = 24;

#[derive(Clone, Copy)]
struct Status {
    class: Class,
    is_pop: bool,
    taken: bool,
    /// The number of groups made when it became ready.
    ready_since: u32,
    /// The last group that refused it, and why.
    refused: Option<(u32, Missed)>,
}

#[derive(Default)]
pub struct Ready {
    nodes: Vec<Node>,
    status: Vec<Status>,
    /// For each class, in source order.
    by_class: [BTreeSet<usize>; 5],
    alu_by_height: BTreeSet<(Reverse<u32>, usize)>,
    /// The next LDS result to pop, which goes before all else.
    pop: Option<usize>,
    oldest: usize,
    remaining: usize,
}

impl Ready {
    pub fn new(instrs: &[Instr], chip: &'static Chip) -> Ready {
        let status = |instr: &Instr| Status {
            class: instr.class_on(chip),
            is_pop: instr.pops_lds_result(),
            taken: false,
            ready_since: 0,
            refused: None,
        };
        let (nodes, status) = (graph::build(instrs), instrs.iter().map(status).collect());
        let mut ready = Ready { nodes, status, remaining: instrs.len(), ..Ready::default() };
        for index in 0..instrs.len() {
            if ready.nodes[index].waiting == 0 {
                ready.insert(index, 0);
            }
        }
        ready
    }

    pub fn remaining(&self) -> usize {
        self.remaining
    }

    /// The first instruction in source order that is not yet scheduled.
    pub fn oldest(&self) -> Option<usize> {
        (self.remaining > 0).then_some(self.oldest)
    }

    pub fn first_of(&self, class: Class) -> Option<usize> {
        self.by_class[class as usize].first().copied()
    }

    /// The ALU instructions to offer, the most urgent first.
    pub fn candidates(&self, in_source_order: bool) -> SmallVec<[usize; 32]> {
        let mut candidates: SmallVec<_> = self.pop.into_iter().collect();
        if in_source_order {
            candidates.extend(self.by_class[Class::Alu as usize].iter().copied().take(CANDIDATES));
        } else {
            candidates.extend(self.alu_by_height.iter().map(|entry| entry.1).take(CANDIDATES));
        }
        candidates
    }

    /// The instructions that wait for nothing but the results of `group`.
    pub fn freed_by(&self, group: &[usize]) -> Vec<usize> {
        let edges = group.iter().flat_map(|&member| &self.nodes[member].successors);
        let mut readers: Vec<usize> =
            edges.filter(|edge| edge.strict).map(|edge| edge.to).collect();
        readers.sort_unstable();
        let edges_by_reader = readers.chunk_by(PartialEq::eq);
        edges_by_reader
            .filter(|same| self.nodes[same[0]].waiting as usize == same.len())
            .map(|same| same[0])
            .collect()
    }

    fn insert(&mut self, index: usize, groups: u32) {
        let status = &mut self.status[index];
        status.ready_since = groups;
        if status.is_pop {
            self.pop = Some(index);
            return;
        }
        self.by_class[status.class as usize].insert(index);
        if status.class == Class::Alu {
            self.alu_by_height.insert((Reverse(self.nodes[index].height), index));
        }
    }

    /// Marks an instruction as placed, which frees those that need only come no earlier.
    pub fn take(&mut self, index: usize, groups: u32) {
        self.status[index].taken = true;
        self.by_class[self.status[index].class as usize].remove(&index);
        self.alu_by_height.remove(&(Reverse(self.nodes[index].height), index));
        self.pop = self.pop.filter(|&pop| pop != index);
        self.remaining -= 1;
        while self.status.get(self.oldest).is_some_and(|status| status.taken) {
            self.oldest += 1;
        }
        self.release(index, false, groups);
    }

    /// Its group or clause is over, which frees those that need its result.
    pub fn complete(&mut self, index: usize, groups: u32) {
        self.release(index, true, groups);
    }

    fn release(&mut self, index: usize, strict: bool, groups: u32) {
        for position in 0..self.nodes[index].successors.len() {
            let edge = self.nodes[index].successors[position];
            if edge.strict == strict {
                self.nodes[edge.to].waiting -= 1;
                if self.nodes[edge.to].waiting == 0 {
                    self.insert(edge.to, groups);
                }
            }
        }
    }

    /// Notes that the group being made, after `groups` others, has no room for an instruction.
    pub fn refuse(&mut self, index: usize, groups: u32, why: Missed) {
        self.status[index].refused = Some((groups, why));
    }

    /// Why an instruction that joins the group after `groups` others did not join the one before.
    pub fn why_missed(&self, index: usize, groups: u32) -> Missed {
        match self.status[index] {
            Status { refused: Some((group, why)), .. } if group + 1 >= groups => why,
            Status { ready_since, .. } if ready_since == groups => Missed::Dependency,
            _ => Missed::Slot,
        }
    }
}
