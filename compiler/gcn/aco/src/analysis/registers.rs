//! Which physical registers are live, once the code is made of machine instructions.

use std::ops::Range;

use core_listing::Pressure;
use gcn_isa::{Flags, Opcode, RegisterSet};

use super::dataflow::sweep_backwards;
use crate::{BlockId, BlockMap, Instruction, Program};

pub struct LiveRegisters {
    live_in: BlockMap<RegisterSet>,
    /// One register in a wave32, and two in a wave64.
    exec: Range<usize>,
}

impl LiveRegisters {
    /// A write counts as replacing the whole register, so a VGPR that is live only in inactive
    /// lanes is missed.
    pub fn new(program: &Program) -> Self {
        let live_in = program.block_map(RegisterSet::EMPTY);
        let mut live = Self { live_in, exec: program.wave.exec().range() };
        sweep_backwards(program, |block, stale| {
            let preds = &program[block].linear_preds;
            // Only a predecessor would ask, and many programs are just one block.
            if block == BlockId::ENTRY && preds.is_empty() {
                return;
            }
            let at_start = live.before(program, block, 0);
            if at_start != live.live_in[block] {
                live.live_in[block] = at_start;
                stale.extend(preds.iter().copied());
            }
        });
        live
    }

    pub fn at_start(&self, block: BlockId) -> &RegisterSet {
        &self.live_in[block]
    }

    /// What is live if the block falls through. Each branch adds what its target needs.
    pub fn at_end(&self, program: &Program, block: BlockId) -> RegisterSet {
        if program[block].linear_succs.contains(&block.next()) {
            self.live_in[block.next()]
        } else {
            RegisterSet::EMPTY
        }
    }

    /// What is live before instruction `index` of the block.
    pub fn before(&self, program: &Program, block: BlockId, index: usize) -> RegisterSet {
        let mut live = self.at_end(program, block);
        for instr in program[block].instructions[index..].iter().rev() {
            self.step_back(&mut live, instr);
        }
        live
    }

    /// Turns what is live after `instr` into what is live before it.
    pub fn step_back(&self, live: &mut RegisterSet, instr: &Instruction) {
        if let Some(target) = instr.target() {
            *live |= self.live_in[target];
        }
        // An instruction that writes only part of its destination leaves the rest alive.
        for definition in &instr.definitions {
            let merges = match definition.class().half() {
                Some(_) => definition.shares_register,
                None => instr.has_flag(Flags::MERGES),
            };
            if !merges {
                live.remove(definition.range());
            }
        }
        for operand in &instr.operands {
            live.insert(operand.range());
        }
        if instr.depends_on_exec() {
            live.insert(self.exec.clone());
        }
        if instr.is(Opcode::s_sendmsg) {
            *live |= RegisterSet::M0;
        }
    }
}

/// The registers in use at each instruction: those live before it or after it, whichever are more.
pub fn pressure(program: &Program) -> Vec<Pressure> {
    let liveness = LiveRegisters::new(program);
    let mut pressure = Vec::new();
    for (id, block) in program.blocks.iter().rev() {
        let mut live = liveness.at_end(program, id);
        for instr in block.instructions.iter().rev() {
            let after = count(live);
            liveness.step_back(&mut live, instr);
            let before = count(live);
            let vector = before.vector.max(after.vector);
            let scalar = before.scalar.max(after.scalar);
            pressure.push(Pressure { vector, scalar });
        }
    }
    pressure.reverse();
    pressure
}

fn count(live: RegisterSet) -> Pressure {
    let vgprs = live & RegisterSet::VGPRS;
    let sgprs = live & (RegisterSet::SGPRS | RegisterSet::VCC);
    Pressure { vector: vgprs.len(), scalar: sgprs.len() }
}
