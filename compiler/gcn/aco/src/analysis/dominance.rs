//! Which blocks lie on every path to which others.

use crate::{BlockId, Cfg, Program};

pub struct Dominance {
    parent: Vec<BlockId>,
    /// Each block's number in a preorder walk of the tree, and the size of its subtree.
    order: Vec<(u32, u32)>,
}

impl Dominance {
    /// A block outside the graph counts as a child of the first.
    pub fn new(program: &Program, cfg: Cfg) -> Self {
        // The graph is reducible and in order, so one walk over the forward edges is enough.
        let mut parent = vec![BlockId(0); program.blocks.len()];
        for block in program.block_ids() {
            let common = |mut a: BlockId, mut b: BlockId| {
                while a != b {
                    if a > b { a = parent[a.index()] } else { b = parent[b.index()] }
                }
                a
            };
            let forward =
                program[block].preds(cfg).iter().rev().copied().filter(|&pred| pred < block);
            parent[block.index()] = forward.reduce(common).unwrap_or_default();
        }
        let mut order = vec![(0, 1); parent.len()];
        for block in (1..parent.len()).rev() {
            order[parent[block].index()].1 += order[block].1;
        }
        let mut next_child = vec![1; parent.len()];
        for block in 1..parent.len() {
            let number = next_child[parent[block].index()];
            next_child[parent[block].index()] += order[block].1;
            (order[block].0, next_child[block]) = (number, number + 1);
        }
        Self { parent, order }
    }

    pub fn parent(&self, block: BlockId) -> BlockId {
        self.parent[block.index()]
    }

    pub fn dominates(&self, upper: BlockId, lower: BlockId) -> bool {
        let (first, size) = self.order[upper.index()];
        (first..first + size).contains(&self.order[lower.index()].0)
    }
}
