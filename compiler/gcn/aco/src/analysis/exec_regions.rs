//! Numbers the stretches of code that are sure to run with the same exec mask, before exec is
//! written explicitly.

use crate::{Attributes, BlockId, BlockKind, BlockMap, Instruction, Program, Pseudo};

/// Two instructions in equal regions run with the same lanes active.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ExecRegion(u32);

/// Must be shown the blocks and their instructions in order.
#[derive(Default)]
pub struct ExecRegions {
    pub current: ExecRegion,
    newest: ExecRegion,
    at_end_of: BlockMap<ExecRegion>,
}

impl ExecRegions {
    pub fn enter(&mut self, program: &Program, block: BlockId) {
        if block != BlockId::ENTRY {
            self.at_end_of[block.previous()] = self.current;
        }
        // A uniform branch leaves exec alone, but lanes drop out of a loop and meet again after it.
        if let [pred] = program[block].linear_preds[..]
            && program[pred].is(BlockKind::UNIFORM)
            && !program[block].is(BlockKind::LOOP_HEADER | BlockKind::LOOP_EXIT)
        {
            self.current = self.at_end_of[pred];
        } else {
            self.start_another();
        }
    }

    pub fn step_over(&mut self, instr: &Instruction) {
        let removes_lanes = instr.is(Pseudo::Discard) || instr.is(Pseudo::Demote);
        // Helper lanes may stop after any instruction that needs them.
        if removes_lanes || instr.has(Attributes::NEEDS_WQM) {
            self.start_another();
        }
    }

    fn start_another(&mut self) {
        self.newest.0 += 1;
        self.current = self.newest;
    }
}
