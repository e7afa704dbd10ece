//! Blocks of shared memory, from `GL_EXT_shared_memory_block`. Each is laid out like a buffer, and
//! all of them start at the same byte, so they are views of one memory.

use hir::{Storage, Variable};

use super::Checker;

impl Checker<'_> {
    /// The blocks take all of shared memory, so no plain variable has a place beside them.
    pub(super) fn check_shared_blocks(&mut self) {
        let shared =
            || self.shader.variables(self.program).filter(|it| it.storage == Storage::Shared);
        let is_block = |variable: &&Variable| variable.ty.block().is_some();
        if let Some(block) = shared().find(is_block)
            && let Some(plain) = shared().find(|variable| !is_block(variable))
        {
            let message = "with a `shared` block, every `shared` variable must be in a block";
            self.report.conflict(plain.span, message, block.span);
        }
    }
}
