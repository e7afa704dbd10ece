//! Replaces pseudo-instructions with machine instructions, now that their registers are known.
//!
//! Copies and vectors become moves, except for the dwords that the allocator has already put in
//! place:
//!
//! ```example lower_to_hw_instr
//! s2: %12:s[2-3] = p_create_vector %4:s[2], 0xffff8000  // half of it is in place
//! s8: %13:s[4-11] = s_load_dwordx8 %12:s[2-3]
//! =>
//! s1: %0:s[3] = s_mov_b32 0xffff8000
//! s8: %13:s[4-11] = s_load_dwordx8 %12:s[2-3]
//! ```
//!
//! Branches stay for `lower_branches`, and barriers for `insert_waitcnt`.

mod copies;
mod halves;
mod lanes;
mod reductions;
mod scratch;
mod spare;
#[cfg(test)]
mod tests;

use core_session::{PassInfo, pass};
use gcn_isa::immediate::WORKGROUP_BARRIER;
use gcn_isa::{Chip, Format, Opcode, Reg};

use self::spare::Spare;
use crate::writer::Writer;
use crate::{Attributes, Definition, Instruction, Op, Operand, Program, Pseudo, Scope};

pub const PASS: PassInfo = pass!(
    "lower_to_hw_instr",
    "Turns copies, vectors, reductions and the other pseudo-instructions into machine \
     instructions."
);

pub fn run(program: &mut Program) -> bool {
    let spare = Spare::above_allocation(program);
    let mut lowering = Lowering {
        chip: program.chip,
        writer: Writer::new(program),
        spare,
        first_spill_vgpr: program.first_spill_vgpr,
        copies: 0,
    };
    for block in program.block_ids() {
        for mut instr in lowering.writer.start(&mut program[block]) {
            lowering.writer.origin = instr.id;
            if program.reserved_vgprs > 0 {
                spare.relocate(&mut instr);
            }
            match instr.op {
                Op::Pseudo(Pseudo::Barrier(barrier)) => {
                    lowering.writer.keep(instr);
                    if barrier.exec_scope >= Scope::Workgroup && program.has_several_waves() {
                        lowering.workgroup_barrier();
                    }
                }
                Op::Pseudo(Pseudo::InitScratch) => {
                    lowering.init_scratch(&instr, program.config.stage)
                }
                Op::Pseudo(pseudo) => lowering.lower_pseudo(pseudo, instr),
                Op::Machine(_) => lowering.lower_machine(instr),
            }
        }
        lowering.writer.finish(&mut program[block]);
    }
    program.statistics.copies = lowering.copies;
    true
}

struct Lowering {
    chip: &'static Chip,
    writer: Writer,
    spare: Spare,
    first_spill_vgpr: u16,
    /// The moves written so far, for the statistics.
    copies: u32,
}

/// A write to the registers that `operand` names.
fn into(operand: Operand) -> Definition {
    Definition::register(operand.reg.unwrap_or(Reg::NULL), operand.size())
}

impl Lowering {
    fn emit(&mut self, opcode: Opcode, result: Operand, operands: &[Operand]) {
        self.writer.machine(opcode, into(result), operands);
    }

    fn set_exec(&mut self, mask: Operand) {
        let wave = self.writer.wave;
        self.emit(wave.op(Opcode::s_mov_b64), wave.exec(), &[mask]);
    }

    fn lower_machine(&mut self, mut instr: Instruction) {
        if instr.has(Attributes::SWITCHES_EXEC) {
            let own = instr.own_operands().len();
            let during = instr.operands[own];
            let after = instr.operands[own + 1];
            instr.operands.truncate(own);
            instr.attributes.remove(Attributes::SWITCHES_EXEC);
            self.set_exec(during);
            self.writer.keep(instr);
            self.set_exec(after);
        } else if instr.format() == Some(Format::Scratch) {
            self.scratch_access(instr);
        } else {
            self.writer.keep(instr);
        }
    }

    fn lower_pseudo(&mut self, pseudo: Pseudo, instr: Instruction) {
        match pseudo {
            Pseudo::Start | Pseudo::LogicalStart | Pseudo::LogicalEnd => {}
            Pseudo::Copy | Pseudo::CreateVector | Pseudo::SplitVector => {
                self.parallel_copy(&instr.definitions, &instr.operands)
            }
            Pseudo::Pack => self.pack(&instr),
            Pseudo::Reduce(reduction) => self.reduce(reduction, &instr),
            Pseudo::Bpermute => self.bpermute(&instr),
            Pseudo::Interpolate => self.interpolate(&instr),
            Pseudo::Spill | Pseudo::Reload => self.move_through_lanes(&instr),
            Pseudo::ConstantAddress => self.constant_address(&instr),
            Pseudo::JumpToEpilog => self.jump_to_epilog(&instr),
            _ => self.writer.keep(instr),
        }
    }

    /// RDNA 4 splits a barrier into arriving and waiting, and lets a wave work in between.
    fn workgroup_barrier(&mut self) {
        if Opcode::s_barrier.exists_on(self.chip) {
            self.writer.add(Instruction::new(Opcode::s_barrier, &[]));
            return;
        }
        let barrier = Operand::signed(WORKGROUP_BARRIER.into(), 1);
        self.writer.add(Instruction::new(Opcode::s_barrier_signal, &[barrier]));
        self.writer.add(Instruction::immediate(Opcode::s_barrier_wait, WORKGROUP_BARRIER as u16));
    }

    /// The program counter plus a distance that the assembler completes.
    fn constant_address(&mut self, instr: &Instruction) {
        let address = instr.definitions[0].read();
        let low = address.dword(0);
        self.emit(Opcode::s_getpc_b64, address, &[]);
        if self.chip.getpc_zero_extends {
            self.emit(Opcode::s_sext_i32_i16, address.dword(1), &[address.dword(1)]);
        }
        self.emit(Opcode::s_add_u32, low, &[low, instr.operands[0]]);
        if let Some(add) = self.writer.instructions.last_mut() {
            add.attributes |= Attributes::RELOCATED;
        }
    }

    fn jump_to_epilog(&mut self, instr: &Instruction) {
        let mut targets = instr.definitions.to_vec();
        let mut values = instr.operands[1..].to_vec();
        let mut address = instr.operands[0];
        // The address moves to vcc if it has no register, or if an argument goes where it is.
        let is_overwritten = address.range().any(|register| instr.writes(Reg(register as u16)));
        if address.is_constant() || is_overwritten {
            values.push(address);
            address = Operand::register(Reg::VCC, 2);
            targets.push(into(address));
        }
        self.parallel_copy(&targets, &values);
        let mut jump = Instruction::new(Opcode::s_setpc_b64, &[address]);
        // As operands, the arguments stay live until the jump.
        jump.operands.extend(instr.definitions.iter().map(|argument| argument.read()));
        self.writer.add(jump);
    }
}
