//! Which physical registers are live, once the code is made of machine instructions.

use std::ops::Range;

use core_listing::Pressure;
use gcn_isa::{Flags, Opcode, Reg, RegisterSet};

use super::dataflow::sweep_backwards;
use crate::{BlockId, Instruction, Program};

pub struct LiveRegisters {
    live_in: Vec<RegisterSet>,
    exec: Range<usize>,
}

impl LiveRegisters {
    /// A write counts as replacing the whole register, so a VGPR that is live only in inactive lanes is missed.
    pub fn new(program: &Program) -> Self {
        let mut live = Self {
            live_in: vec![RegisterSet::default(); program.blocks.len()],
            exec: program.wave.exec().range(),
        };
        sweep_backwards(program, |block, stale| {
            // Only a predecessor would ask, and many programs are just one block.
            if block == BlockId(0) && program[block].linear_preds.is_empty() {
                return;
            }
            let mut set = live.at_end(program, block);
            program[block]
                .instructions
                .iter()
                .rev()
                .for_each(|instr| live.step_back(&mut set, instr));
            if set != std::mem::replace(&mut live.live_in[block.index()], set) {
                program[block].linear_preds.iter().for_each(|pred| stale[pred.index()] = true);
            }
        });
        live
    }

    pub fn at_start(&self, block: BlockId) -> &RegisterSet {
        &self.live_in[block.index()]
    }

    /// What is live if the block falls through.
    pub fn at_end(&self, program: &Program, block: BlockId) -> RegisterSet {
        let next = BlockId(block.0 + 1);
        if program[block].linear_succs.contains(&next) {
            *self.at_start(next)
        } else {
            RegisterSet::default()
        }
    }

    pub fn step_back(&self, live: &mut RegisterSet, instr: &Instruction) {
        if let Some(target) = instr.target() {
            *live |= *self.at_start(target);
        }
        if !instr.has_flag(Flags::MERGES) {
            instr.definitions.iter().for_each(|result| live.remove(result.range()));
        }
        instr.operands.iter().for_each(|operand| live.insert(operand.range()));
        if instr.depends_on_exec() {
            live.insert(self.exec.clone());
        }
        if instr.is(Opcode::s_sendmsg) {
            live.insert(crate::Operand::register(Reg::M0, 1).range());
        }
    }
}

/// The registers in use at each instruction.
pub fn pressure(program: &Program) -> Vec<Pressure> {
    let live = LiveRegisters::new(program);
    let mut pressure = Vec::new();
    for block in program.block_ids().rev() {
        let mut set = live.at_end(program, block);
        for instr in program[block].instructions.iter().rev() {
            let count = |set: &RegisterSet| {
                let sgprs = *set & (RegisterSet::SGPRS | RegisterSet::VCC);
                ((*set & RegisterSet::VGPRS).len(), sgprs.len())
            };
            let after = count(&set);
            live.step_back(&mut set, instr);
            let before = count(&set);
            pressure
                .push(Pressure { vector: after.0.max(before.0), scalar: after.1.max(before.1) });
        }
    }
    pressure.reverse();
    pressure
}
