//! The order in which blocks are visited until a backward dataflow problem is solved.

use crate::{BlockId, Program};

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
