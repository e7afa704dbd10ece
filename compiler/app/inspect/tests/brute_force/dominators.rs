//! A block dominates those that cannot be reached without it.

use core_pipeline::Target;
use core_session::IrKind;
use shaderscope_inspect::{Moment, Snapshot};

use crate::{after, preds, snapshots};

fn reached_without(preds: &[Vec<usize>], removed: Option<usize>) -> Vec<bool> {
    let mut reached = vec![false; preds.len()];
    for _ in 0..preds.len() {
        for block in (0..preds.len()).filter(|&block| Some(block) != removed) {
            reached[block] = block == 0 || preds[block].iter().any(|&pred| reached[pred]);
        }
    }
    reached
}

/// Returns how many members the frontiers have.
fn check(snapshot: &Snapshot, is_linear: bool) -> usize {
    let preds = preds(&snapshot.listing, is_linear);
    let blocks = 0..preds.len();
    let reached = reached_without(&preds, None);
    let avoiding: Vec<_> = blocks.clone().map(|it| reached_without(&preds, Some(it))).collect();
    let dominates = |upper: usize, lower: usize| reached[lower] && !avoiding[upper][lower];
    let strictly = |upper, lower| upper != lower && dominates(upper, lower);

    let mut members = 0;
    for (block, found) in snapshot.dominators(is_linear).blocks.iter().enumerate() {
        assert_eq!(found.is_some(), reached[block]);
        let Some(found) = found else { continue };
        let above: Vec<usize> = blocks.clone().filter(|&it| strictly(it, block)).collect();
        let nearest = above.iter().find(|&&it| above.iter().all(|&other| dominates(other, it)));
        assert_eq!(found.parent.as_ref(), nearest, "{block} after {}", snapshot.after);
        let is_frontier = |&other: &usize| {
            !strictly(block, other) && preds[other].iter().any(|&pred| dominates(block, pred))
        };
        assert_eq!(found.frontier, blocks.clone().filter(is_frontier).collect::<Vec<_>>());
        members += found.frontier.len();
    }
    members
}

#[test]
fn in_both_graphs_of_aco() {
    let moments = [Moment::BeforeScheduling, after("insert_waitcnt")];
    let all = snapshots(Target::Gfx1030, IrKind::Aco, moments);
    for is_linear in [false, true] {
        assert!(all.iter().flatten().map(|it| check(it, is_linear)).sum::<usize>() > 20);
    }
}

#[test]
fn in_nir_and_r600s_ir() {
    let nir = snapshots(Target::Gfx1030, IrKind::Nir, [after("lower_vars_to_ssa")]);
    let clauses = snapshots(Target::Cypress, IrKind::Clauses, [Moment::BeforeScheduling]);
    for all in [nir, clauses] {
        assert!(all.iter().flatten().map(|it| check(it, false)).sum::<usize>() > 20);
    }
}
