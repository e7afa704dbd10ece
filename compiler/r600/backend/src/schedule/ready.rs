//! The ready list: which instructions of a block have nothing left to wait for.
//!
//! It also remembers why each did not join an earlier group, for the notes in the listing. Methods
//! that take `groups` are told how many groups have been finished.

use std::collections::BTreeSet;

use cranelift_entity::PrimaryMap;
use r600_isa::Chip;
use smallvec::SmallVec;

use super::graph::{self, Graph, NodeId};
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
    graph: Graph,
    status: PrimaryMap<NodeId, Status>,
    /// For each class, in source order.
    by_class: [BTreeSet<NodeId>; 5],
    /// The next LDS result to pop, which goes before all else.
    pop: Option<NodeId>,
    oldest: NodeId,
    remaining: usize,
}

impl Ready {
    pub fn new(instrs: &PrimaryMap<NodeId, Instr>, chip: &Chip) -> Ready {
        let graph = graph::build(instrs);
        let mut ready = Ready { graph, remaining: instrs.len(), ..Ready::default() };
        for instr in instrs.values() {
            let node = ready.status.push(Status {
                class: instr.class_on(chip),
                is_pop: instr.pops_lds_result(),
                taken: false,
                ready_since: 0,
                refused: None,
            });
            if ready.graph[node].waiting == 0 {
                ready.insert(node, 0);
            }
        }
        ready
    }

    /// How many instructions are not yet scheduled, ready or not.
    pub fn remaining(&self) -> usize {
        self.remaining
    }

    /// The first instruction in source order that is not yet scheduled.
    pub fn oldest(&self) -> Option<NodeId> {
        (self.remaining > 0).then_some(self.oldest)
    }

    /// How many groups have been made since the instruction became ready.
    pub fn groups_waited(&self, node: NodeId, groups: u32) -> u32 {
        groups - self.status[node].ready_since
    }

    pub fn first_of(&self, class: Class) -> Option<NodeId> {
        self.by_class[class as usize].first().copied()
    }

    /// The ALU instructions to offer, in source order after any pop.
    pub fn candidates(&self) -> SmallVec<[NodeId; 32]> {
        let mut candidates: SmallVec<_> = self.pop.into_iter().collect();
        candidates.extend(self.by_class[Class::Alu as usize].iter().copied().take(CANDIDATES));
        candidates
    }

    /// The instructions that wait for nothing but the results of `group`.
    pub fn freed_by(&self, group: &[NodeId]) -> Vec<NodeId> {
        let edges = group.iter().flat_map(|&member| &self.graph[member].successors);
        let mut readers: Vec<NodeId> =
            edges.filter(|edge| edge.strict).map(|edge| edge.to).collect();
        readers.sort_unstable();

        // A reader is listed once for each of its edges from the group.
        let mut freed = Vec::new();
        for repeats in readers.chunk_by(PartialEq::eq) {
            let reader = repeats[0];
            if self.graph[reader].waiting as usize == repeats.len() {
                freed.push(reader);
            }
        }
        freed
    }

    fn insert(&mut self, node: NodeId, groups: u32) {
        let status = &mut self.status[node];
        status.ready_since = groups;
        if status.is_pop {
            self.pop = Some(node);
            return;
        }
        self.by_class[status.class as usize].insert(node);
    }

    /// Marks an instruction as placed, which frees those that need only come no earlier.
    pub fn take(&mut self, node: NodeId, groups: u32) {
        self.status[node].taken = true;
        self.by_class[self.status[node].class as usize].remove(&node);
        if self.pop == Some(node) {
            self.pop = None;
        }
        self.remaining -= 1;
        while self.status.get(self.oldest).is_some_and(|status| status.taken) {
            self.oldest = NodeId::from_u32(self.oldest.as_u32() + 1);
        }
        self.release(node, false, groups);
    }

    /// Its group or clause is over, which frees those that need its result.
    pub fn complete(&mut self, node: NodeId, groups: u32) {
        self.release(node, true, groups);
    }

    /// Stops the successors from waiting on the node's strict edges, or on its others.
    fn release(&mut self, node: NodeId, strict: bool, groups: u32) {
        for position in 0..self.graph[node].successors.len() {
            let edge = self.graph[node].successors[position];
            if edge.strict == strict {
                self.graph[edge.to].waiting -= 1;
                if self.graph[edge.to].waiting == 0 {
                    self.insert(edge.to, groups);
                }
            }
        }
    }

    /// Notes that the group being made has no room for an instruction.
    pub fn refuse(&mut self, node: NodeId, groups: u32, why: Missed) {
        self.status[node].refused = Some((groups, why));
    }

    /// Why an instruction that joins the group being made did not join the one before.
    pub fn why_missed(&self, node: NodeId, groups: u32) -> Missed {
        match self.status[node] {
            Status { refused: Some((group, why)), .. } if group + 1 >= groups => why,
            Status { ready_since, .. } if ready_since == groups => Missed::Dependency,
            // It was ready, but was never offered.
            _ => Missed::Slot,
        }
    }
}
