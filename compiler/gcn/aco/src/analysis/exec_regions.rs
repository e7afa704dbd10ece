//! Numbers the stretches of code that are sure to run with the same exec mask, before exec is written explicitly.

use crate::{Attributes, BlockId, BlockKind, Instruction, Program, Pseudo};

/// Must be shown the blocks and their instructions in order.
#[derive(Default)]
pub struct ExecRegions {
    pub current: u32,
    last: u32,
    at_end_of: Vec<u32>,
}

impl ExecRegions {
    pub fn enter(&mut self, program: &Program, block: BlockId) {
        self.at_end_of.extend((block != BlockId(0)).then_some(self.current));
        match program[block].linear_preds[..] {
            [pred]
                if program[pred].is(BlockKind::UNIFORM)
                    && !program[block].is(BlockKind::LOOP_HEADER | BlockKind::LOOP_EXIT) =>
            {
                self.current = self.at_end_of[pred.index()];
            }
            _ => self.start_another(),
        }
    }

    /// Helper lanes may stop after any instruction that needs them.
    pub fn pass(&mut self, instr: &Instruction) {
        if instr.is(Pseudo::Discard) || instr.is(Pseudo::Demote) || instr.has(Attributes::NEEDS_WQM)
        {
            self.start_another();
        }
    }

    fn start_another(&mut self) {
        self.last += 1;
        self.current = self.last;
    }
}
