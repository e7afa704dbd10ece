//! Finds the blocks where ways meet again though no merge instruction says so.
//!
//! SPIR-V declares where a selection ends, but its two sides may meet earlier:
//!
//! ```text
//! header: OpSelectionMerge end; if c goto a else goto b
//! b:      goto a
//! a:      goto end
//! ```
//!
//! Such a *join* is treated as the end of one more construct, which opens at the last block that
//! all ways to the join pass through: its immediate dominator.

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::{Block, Blocks};
use super::switch::cases;
use crate::Result;
use crate::module::{Id, Module};

/// For each block that opens undeclared constructs, their ends, with the outermost last.
pub type Joins = FxHashMap<Id, Vec<Id>>;

type Successors = FxHashMap<Id, Vec<Id>>;

pub fn find_joins(module: &Module, blocks: &Blocks, entry: Id) -> Result<Joins> {
    let mut successors = Successors::default();
    let mut declared = FxHashSet::default();
    for (&label, block) in blocks {
        let targets = targets(module, block)?;
        match block.merge {
            Some(merge) if merge.op == Op::LoopMerge => declared.extend(merge.first_args::<2>()),
            Some(merge) => declared.extend(merge.first_args::<1>()),
            None => {}
        }
        // One case may fall through to the next, which the `switch` itself sees to.
        if block.terminator.op == Op::Switch {
            declared.extend(&targets);
        }
        successors.insert(label, targets);
    }

    let order = reverse_postorder(&successors, entry);
    let positions: FxHashMap<Id, usize> = order.iter().copied().zip(0..).collect();
    // By position. In this order, all the forward edges to a block come before the block does.
    let mut dominators: Vec<Option<usize>> = vec![None; order.len()];
    let mut is_join = vec![false; order.len()];
    for (from, label) in order.iter().enumerate() {
        let targets = successors[label].iter().filter_map(|target| positions.get(target));
        for &to in targets.filter(|&&to| to > from) {
            is_join[to] = dominators[to].is_some() && !declared.contains(&order[to]);
            dominators[to] = Some(common_dominator(&dominators, dominators[to], from));
        }
    }

    let mut joins = Joins::default();
    for join in (0..order.len()).filter(|&position| is_join[position]) {
        let header = order[dominators[join].unwrap_or(0)];
        joins.entry(header).or_default().push(order[join]);
    }
    // The header's own merge block comes after its joins, so it ends the outermost construct.
    for (header, ends) in &mut joins {
        let selection = blocks[header].merge.filter(|merge| merge.op == Op::SelectionMerge);
        ends.extend(selection.map(|merge| merge.arg(0)));
    }
    Ok(joins)
}

fn targets(module: &Module, block: &Block) -> Result<Vec<Id>> {
    let branch = block.terminator;
    let is_selection = block.merge.is_some_and(|merge| merge.op == Op::SelectionMerge);
    Ok(match branch.op {
        Op::Branch => vec![branch.arg(0)],
        Op::BranchConditional if branch.arg(1) == branch.arg(2) && !is_selection => {
            vec![branch.arg(1)]
        }
        Op::BranchConditional => vec![branch.arg(1), branch.arg(2)],
        Op::Switch => cases(module, branch)?.iter().map(|case| case.label).collect(),
        _ => Vec::new(),
    })
}

/// The blocks that can be reached, each before all that it leads to by forward edges.
fn reverse_postorder(successors: &Successors, entry: Id) -> Vec<Id> {
    let mut finished = Vec::new();
    let mut seen = FxHashSet::from_iter([entry]);
    let mut path = vec![(entry, successors[&entry].iter())];
    while let Some((label, targets)) = path.last_mut() {
        match targets.find(|&&target| successors.contains_key(&target) && seen.insert(target)) {
            Some(target) => path.push((*target, successors[target].iter())),
            None => {
                finished.push(*label);
                path.pop();
            }
        }
    }
    finished.reverse();
    finished
}

/// The last block that dominates both. A dominator always has the lower position.
fn common_dominator(dominators: &[Option<usize>], known: Option<usize>, mut other: usize) -> usize {
    let Some(mut one) = known else { return other };
    while one != other {
        let later = if one > other { &mut one } else { &mut other };
        *later = dominators[*later].unwrap_or(0);
    }
    one
}
