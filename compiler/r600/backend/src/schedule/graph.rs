//! The dependency graph of a block: which instructions must come before which.
//!
//! A read depends on the last write of the same register or [`Spaces`] flag, and a write depends on
//! the last write and on the reads since.

use std::collections::VecDeque;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Class, Instr, Reg, Spaces};

/// An instruction of the block that is being scheduled. They are numbered in source order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId(u32);
entity_impl!(NodeId, "node");

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: NodeId,
    /// The successor reads or overwrites the result, so it cannot share the group or fetch clause.
    pub strict: bool,
}

#[derive(Clone, Default)]
pub struct Node {
    pub successors: SmallVec<[Edge; 4]>,
    /// How many edges lead here from instructions that are not yet scheduled.
    pub waiting: u32,
}

pub type Graph = PrimaryMap<NodeId, Node>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    Reg(Reg),
    /// One flag.
    Space(Spaces),
}

fn resources(regs: impl Iterator<Item = Reg>, spaces: Spaces) -> impl Iterator<Item = Resource> {
    regs.map(Resource::Reg).chain(spaces.iter().map(Resource::Space))
}

/// The last instruction to write a resource, and those that have read it since.
#[derive(Default)]
struct History {
    writer: Option<NodeId>,
    readers: SmallVec<[NodeId; 4]>,
}

pub fn build(instrs: &PrimaryMap<NodeId, Instr>) -> Graph {
    let mut graph: Graph = instrs.keys().map(|_| Node::default()).collect();
    let mut histories = FxHashMap::<Resource, History>::default();
    let mut lds_queue = VecDeque::new();
    for (node, instr) in instrs.iter() {
        let mut depend_on = |earlier: NodeId, strict: bool| {
            if earlier != node {
                graph[earlier].successors.push(Edge { to: node, strict });
                graph[node].waiting += 1;
            }
        };
        for resource in resources(instr.read(), instr.reads) {
            let history = histories.entry(resource).or_default();
            if let Some(writer) = history.writer {
                depend_on(writer, true);
            }
            history.readers.push(node);
        }
        for resource in resources(instr.written(), instr.writes) {
            let history = histories.entry(resource).or_default();
            // A group reads before it writes, so a write can share the readers' group.
            for reader in history.readers.drain(..) {
                depend_on(reader, false);
            }
            if let Some(writer) = history.writer.replace(node) {
                // Fetches and exports run in order, and among kills the order does not matter.
                let may_share = instr.class() != Class::Alu || instr.is_kill();
                depend_on(writer, matches!(resource, Resource::Reg(_)) || !may_share);
            }
        }
        // A pop takes the oldest result in the queue.
        if instr.pushes_lds_result() {
            lds_queue.push_back(node);
        } else if instr.pops_lds_result()
            && let Some(pusher) = lds_queue.pop_front()
        {
            depend_on(pusher, true);
        }
    }
    graph
}
