//! The orders in which blocks are visited until a dataflow problem is solved.

use crate::{BlockId, Program};

pub trait State: Clone + Default {
    /// Adds what may hold on another path. True if that changed anything.
    fn join(&mut self, other: &Self) -> bool;
}

/// Solves a forward problem on the linear graph.
///
/// Calls `step` to carry the state through each reachable block, and again whenever the block's entry state grows.
pub fn solve<S: State>(program: &Program, mut step: impl FnMut(BlockId, &mut S)) {
    let mut entries: Vec<Option<S>> = vec![None; program.blocks.len()];
    let mut stale = vec![false; program.blocks.len()];
    (entries[0], stale[0]) = (Some(S::default()), true);
    let mut next = 0;
    while next < program.blocks.len() {
        let block = BlockId::new(next);
        next += 1;
        if !std::mem::take(&mut stale[block.index()]) {
            continue;
        }
        // Only a loop's blocks are visited again.
        let entry = &mut entries[block.index()];
        let mut state = if program[block].loop_depth == 0 { entry.take() } else { entry.clone() }.unwrap_or_default();
        step(block, &mut state);
        for succ in &program[block].linear_succs {
            let grew = match &mut entries[succ.index()] {
                Some(entry) => entry.join(&state),
                empty => empty.replace(state.clone()).is_none(),
            };
            if grew {
                stale[succ.index()] = true;
                next = next.min(succ.index());
            }
        }
    }
}

/// Calls `step` on each block from the last to the first, and again on those that it has marked as stale since.
///
/// Each sweep serves all loops at once, so the number of sweeps follows the depth of loops and not its square.
pub fn sweep_backwards(program: &Program, mut step: impl FnMut(BlockId, &mut [bool])) {
    let mut stale = vec![true; program.blocks.len()];
    while stale.contains(&true) {
        for block in program.block_ids().rev() {
            if std::mem::take(&mut stale[block.index()]) {
                step(block, &mut stale);
            }
        }
    }
}
