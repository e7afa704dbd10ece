//! The order in which blocks are visited until a backward dataflow problem is solved.

use cranelift_entity::EntitySet;

use crate::{BlockId, Program};

/// Calls `step` on each block from the last to the first, and again on those that it has added to
/// the set of stale blocks since.
///
/// Each sweep serves all loops at once, so the number of sweeps follows the depth of loops and not
/// its square.
pub fn sweep_backwards(program: &Program, mut step: impl FnMut(BlockId, &mut EntitySet<BlockId>)) {
    let mut stale = EntitySet::with_capacity(program.blocks.len());
    stale.extend(program.block_ids());
    while !stale.is_empty() {
        for block in program.block_ids().rev() {
            if stale.remove(block) {
                step(block, &mut stale);
            }
        }
    }
}
