//! Replaces pseudo-instructions with machine instructions, now that their registers are known.
//!
//! Branches stay for `lower_branches`, and barriers for `insert_waitcnt`.

mod copies;
mod lanes;
mod reductions;
mod scratch;

use core_session::{PassInfo, pass};
use gcn_isa::{Chip, Format, Opcode, Reg};

use crate::writer::Writer;
use crate::{Attributes, Definition, Instruction, Op, Operand, Program, Pseudo, Scope};

pub const PASS: PassInfo = pass!(
    "lower_to_hw_instr",
    "Turns copies, vectors, reductions and the other pseudo-instructions into machine instructions."
);

pub fn run(program: &mut Program) -> bool {
    let spare = Spare::above_allocation(program);
    let (chip, writer) = (program.chip, Writer::new(program));
    let mut lowering =
        Lowering { chip, writer, spare, copies: 0, first_spill_vgpr: program.first_spill_vgpr };
    let has_several_waves = program.workgroup_size > program.wave.lanes();
    for block in program.block_ids() {
        for mut instr in lowering.writer.start(&mut program[block].instructions) {
            lowering.writer.origin = instr.id;
            if program.reserved_vgprs > 0 {
                spare.relocate(&mut instr);
            }
            match instr.op {
                Op::Pseudo(Pseudo::Barrier(barrier)) => {
                    lowering.writer.keep(instr);
                    if barrier.exec_scope >= Scope::Workgroup && has_several_waves {
                        lowering.writer.add(Instruction::new(Opcode::s_barrier, &[]));
                    }
                }
                Op::Pseudo(Pseudo::InitScratch) => {
                    lowering.init_scratch(&instr, program.config.stage)
                }
                Op::Pseudo(pseudo) => lowering.lower_pseudo(pseudo, instr),
                Op::Machine(_) => lowering.lower_machine(instr),
            }
        }
        program[block].instructions = lowering.writer.finish();
    }
    program.statistics.copies = lowering.copies;
    true
}

/// The registers above those that the allocator used.
#[derive(Clone, Copy)]
struct Spare {
    /// Four aligned SGPRs for GFX8's scratch descriptor.
    descriptor: Reg,
    sgpr: Reg,
    /// The reserved VGPRs, then one that is free if the file has room for it.
    reserved: Reg,
    reserved_count: u16,
}

impl Spare {
    fn above_allocation(program: &Program) -> Self {
        let (mut sgprs, mut vgprs) = (0, 256);
        let definitions = program
            .instructions()
            .flat_map(|instr| instr.definitions.iter().map(move |result| (instr, result)));
        for (_, result) in definitions
            .filter(|(instr, result)| result.temp().is_some() || instr.is(Pseudo::JumpToEpilog))
        {
            match result.range().end as u16 {
                end @ ..=106 => sgprs = sgprs.max(end),
                end => vgprs = vgprs.max(end),
            }
        }
        let descriptor = Reg(sgprs.next_multiple_of(4));
        let has_descriptor =
            program.config.scratch_bytes > 0 && !Opcode::scratch_load_dword.exists_on(program.chip);
        let sgpr = Reg(if has_descriptor { descriptor.0 + 4 } else { sgprs });
        Self { descriptor, sgpr, reserved: Reg(vgprs), reserved_count: program.reserved_vgprs }
    }

    /// Where [`Program::reserved_vgpr`] number `index` has gone.
    fn reserved_vgpr(self, index: u16) -> Reg {
        Reg(self.reserved.0 + self.reserved_count - 1 - index)
    }

    fn free_vgpr(self) -> Option<Reg> {
        Some(Reg(self.reserved.0 + self.reserved_count)).filter(|reg| reg.0 < 512)
    }

    fn relocate(self, instr: &mut Instruction) {
        let reads = instr.operands.iter_mut().map(|operand| &mut operand.reg);
        for reg in reads.chain(instr.definitions.iter_mut().map(|result| &mut result.reg)).flatten()
        {
            if reg.0 + self.reserved_count >= 512 {
                *reg = self.reserved_vgpr(511 - reg.0);
            }
        }
    }
}

struct Lowering {
    chip: &'static Chip,
    writer: Writer,
    spare: Spare,
    first_spill_vgpr: u16,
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
            let (during, after) = (instr.operands[own], instr.operands[own + 1]);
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
            Pseudo::Reduce(reduction) => self.reduce(reduction, &instr),
            Pseudo::Bpermute => self.bpermute(&instr),
            Pseudo::Interpolate => self.interpolate(&instr),
            Pseudo::Spill | Pseudo::Reload => self.move_through_lanes(&instr),
            Pseudo::ConstantAddress => {
                let address = instr.definitions[0].read();
                self.emit(Opcode::s_getpc_b64, address, &[]);
                self.emit(
                    Opcode::s_add_u32,
                    address.dword(0),
                    &[address.dword(0), instr.operands[0]],
                );
                self.writer
                    .instructions
                    .last_mut()
                    .into_iter()
                    .for_each(|add| add.attributes |= Attributes::RELOCATED);
            }
            Pseudo::JumpToEpilog => self.jump_to_epilog(&instr),
            _ => self.writer.keep(instr),
        }
    }

    /// The address moves with the arguments if one of them goes where it is.
    fn jump_to_epilog(&mut self, instr: &Instruction) {
        let (mut targets, mut values) = (instr.definitions.to_vec(), instr.operands[1..].to_vec());
        let mut address = instr.operands[0];
        if address.is_constant()
            || address.range().any(|register| instr.writes(Reg(register as u16)))
        {
            targets.push(Definition::register(Reg::VCC, 2));
            values.push(std::mem::replace(&mut address, Operand::register(Reg::VCC, 2)));
        }
        self.parallel_copy(&targets, &values);
        let mut jump = Instruction::new(Opcode::s_setpc_b64, &[address]);
        jump.operands.extend(instr.definitions.iter().map(|argument| argument.read()));
        self.writer.add(jump);
    }
}
