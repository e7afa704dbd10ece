//! The dominator tree. A block *dominates* another if it lies on every path to it.
//!
//! The method is that of Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm": a
//! block's parent is the nearest common ancestor of its predecessors. Our graphs are reducible and
//! their blocks in order, so one walk over the forward edges is enough.

use cranelift_entity::EntityRef;

use crate::{BlockId, BlockMap, Cfg, Program};

pub struct Dominance {
    parents: BlockMap<BlockId>,
    subtrees: BlockMap<Subtree>,
}

/// The blocks that one block dominates. A preorder walk of the tree numbers them consecutively,
/// from its own number on.
#[derive(Clone, Copy)]
struct Subtree {
    first: u32,
    size: u32,
}

impl Dominance {
    /// A block outside the graph counts as a child of the entry.
    pub fn new(program: &Program, cfg: Cfg) -> Self {
        let mut parents = program.block_map(BlockId::ENTRY);
        let preds =
            program.blocks.values().map(|block| block.preds(cfg).iter().map(|pred| pred.index()));
        for (id, parent) in program.block_ids().zip(immediate_dominators(preds)) {
            parents[id] = BlockId::new(parent);
        }
        let subtrees = number_subtrees(program, &parents);
        Self { parents, subtrees }
    }

    /// The immediate dominator.
    pub fn parent(&self, block: BlockId) -> BlockId {
        self.parents[block]
    }

    /// A block dominates itself too.
    pub fn dominates(&self, upper: BlockId, lower: BlockId) -> bool {
        let Subtree { first, size } = self.subtrees[upper];
        (first..first + size).contains(&self.subtrees[lower].first)
    }
}

/// Takes each block's predecessors, as indices. A block that has none before it gets the entry.
pub fn immediate_dominators(
    preds: impl Iterator<Item: DoubleEndedIterator<Item = usize>>,
) -> Vec<usize> {
    let mut parents = Vec::new();
    for (block, preds) in preds.enumerate() {
        let forward_preds = preds.rev().filter(|&pred| pred < block);
        let parent = forward_preds.reduce(|a, b| common_ancestor(&parents, a, b));
        parents.push(parent.unwrap_or(0));
    }
    parents
}

fn common_ancestor(parents: &[usize], mut a: usize, mut b: usize) -> usize {
    // A parent comes before its children, so the later of the two cannot be the answer.
    while a != b {
        if a > b {
            a = parents[a];
        } else {
            b = parents[b];
        }
    }
    a
}

fn number_subtrees(program: &Program, parents: &BlockMap<BlockId>) -> BlockMap<Subtree> {
    let mut subtrees = program.block_map(Subtree { first: 0, size: 1 });
    for block in program.block_ids().skip(1).rev() {
        subtrees[parents[block]].size += subtrees[block].size;
    }
    // For each block, the number that its next child gets.
    let mut next_number = program.block_map(1);
    for block in program.block_ids().skip(1) {
        let number = next_number[parents[block]];
        next_number[parents[block]] += subtrees[block].size;
        subtrees[block].first = number;
        next_number[block] = number + 1;
    }
    subtrees
}
