//! The dominator tree and the dominance frontiers of a program's control-flow graph.
//!
//! NIR is structured and needs no such analysis, so the one that ACO's passes use serves every IR.
//! The frontiers follow from the tree as in Cooper, Harvey and Kennedy's "A Simple, Fast Dominance
//! Algorithm".

use std::collections::BTreeMap;

use core_listing::facts::{Dominated, Dominators};

use crate::Snapshot;

impl Snapshot {
    /// Of the graph that the whole wave follows if `is_linear`, and else of that of one lane.
    pub fn dominators(&self, is_linear: bool) -> Dominators {
        // The analysis expects every block to be reached, so it gets only those, numbered anew.
        let blocks = &self.listing.blocks;
        let preds_of = |index: usize| {
            if is_linear { &blocks[index].linear_preds } else { &blocks[index].logical_preds }
        };
        let mut reached = Vec::new();
        let mut numbers = BTreeMap::new();
        for (index, block) in blocks.iter().enumerate() {
            if index == 0 || preds_of(index).iter().any(|pred| numbers.contains_key(pred)) {
                numbers.insert(block.id, reached.len());
                reached.push(index);
            }
        }
        let renumber = |&index: &usize| -> Vec<usize> {
            preds_of(index).iter().filter_map(|pred| numbers.get(pred).copied()).collect()
        };
        let preds: Vec<Vec<usize>> = reached.iter().map(renumber).collect();
        let parents =
            aco::inspection::immediate_dominators(preds.iter().map(|list| list.iter().copied()));

        let mut tree = Dominators { blocks: vec![None; blocks.len()] };
        for (number, frontier) in frontiers(&preds, &parents).into_iter().enumerate() {
            tree.blocks[reached[number]] = Some(Dominated {
                parent: (number > 0).then(|| reached[parents[number]]),
                frontier: frontier.into_iter().map(|member| reached[member]).collect(),
            });
        }
        tree
    }
}

/// A block is in the frontier of all from each of its predecessors up to, but not including, its
/// immediate dominator.
fn frontiers(preds: &[Vec<usize>], parents: &[usize]) -> Vec<Vec<usize>> {
    let mut frontiers = vec![Vec::new(); preds.len()];
    for (block, preds) in preds.iter().enumerate() {
        for &pred in preds {
            let mut runner = pred;
            // From where it meets the walk from an earlier predecessor, all is done.
            while runner != parents[block] && frontiers[runner].last() != Some(&block) {
                frontiers[runner].push(block);
                runner = parents[runner];
            }
        }
    }
    frontiers
}
