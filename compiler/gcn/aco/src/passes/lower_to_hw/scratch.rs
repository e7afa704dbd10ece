//! Private memory: where a wave finds its own, and how GFX8, which has no scratch instructions,
//! reaches it.

use core_pipeline::executable::gcn::HwStage;
use gcn_isa::descriptor::{BufferFormat, Number, buffer};
use gcn_isa::{Buffer, Chip, Fields, Format, Opcode, Reg};

use super::Lowering;
use crate::{Instruction, Operand};

/// GFX10 keeps the address in two hardware registers, of which this is the first.
const FLAT_SCRATCH_HARDWARE_REGISTER: u16 = 20;
/// The size field of `s_setreg_b32`.
const ALL_32_BITS: u16 = 31 << 11;

impl Lowering {
    /// The operands are the launch values that hold the base, or the table that does, and this
    /// wave's offset.
    pub(super) fn init_scratch(&mut self, instr: &Instruction, stage: HwStage) {
        let mut base = instr.operands[0];
        let offset = instr.operands[1];
        let address = instr.definitions[0].read();
        // The graphics stages find the base at the start of their table of rings.
        if stage != HwStage::Compute {
            self.emit(Opcode::s_load_dwordx2, address, &[base, Operand::OFF]);
            base = address;
        }
        let chip = self.chip;
        let mut high = base.dword(1);
        if chip.has_scratch_instructions {
            // The upper bits are meant for a buffer descriptor.
            self.emit(Opcode::s_and_b32, address.dword(1), &[high, 0xffff.into()]);
            high = address.dword(1);
        }
        let sum = if !chip.has_scratch_instructions {
            Operand::register(self.spare.descriptor, 4)
        } else if chip.has_flat_scratch_sgprs {
            Operand::register(Reg::FLAT_SCRATCH, 2)
        } else {
            address
        };
        self.emit(Opcode::s_add_u32, sum.dword(0), &[base.dword(0), offset]);
        let carry = Operand::register(Reg::SCC, 1);
        self.emit(Opcode::s_addc_u32, sum.dword(1), &[high, Operand::ZERO, carry]);

        if !chip.has_scratch_instructions {
            for (dword, &word) in descriptor_words(chip).iter().enumerate().skip(2) {
                self.emit(Opcode::s_mov_b32, sum.dword(dword), &[word.into()]);
            }
        } else if !chip.has_flat_scratch_sgprs {
            for half in 0..2 {
                let register = Fields::Imm(ALL_32_BITS | (FLAT_SCRATCH_HARDWARE_REGISTER + half));
                let set = Instruction::new(Opcode::s_setreg_b32, &[sum.dword(half.into())]);
                self.writer.add(set.with_fields(register));
            }
        }
    }

    /// On GFX8, turns a scratch access into the buffer access that moves the same data.
    pub(super) fn scratch_access(&mut self, mut instr: Instruction) {
        if !self.chip.has_scratch_instructions {
            let is_equivalent = |opcode: &Opcode| {
                opcode.info().format == Format::Mubuf
                    && opcode.info().action == instr.action()
                    && opcode.exists_on(self.chip)
            };
            if let Some(opcode) = Opcode::ALL.iter().copied().find(is_equivalent) {
                instr.op = opcode.into();
            }
            let offset = instr.flat().offset as u32;
            let offen = !instr.operands[0].is_undefined();
            instr.fields = Fields::Buffer(Buffer { offset, offen, ..Buffer::default() });
            // The wave's offset is already in the descriptor.
            instr.operands[1] = Operand::ZERO;
            instr.operands.insert(0, Operand::register(self.spare.descriptor, 4));
        }
        self.writer.keep(instr);
    }
}

/// An unbounded buffer that interleaves the dwords of 64 lanes, each lane being its own index.
fn descriptor_words(chip: &Chip) -> [u32; 4] {
    let mut words = [0; 4];
    let format = BufferFormat { channels: 1, number: Number::Float }.descriptor_code(chip);
    buffer::NUM_RECORDS.set(&mut words, u32::MAX);
    buffer::format(chip).set(&mut words, format);
    // The codes for elements of 4 bytes, and for 64 of them side by side.
    buffer::ELEMENT_SIZE.set(&mut words, 1);
    buffer::INDEX_STRIDE.set(&mut words, 3);
    buffer::ADD_TID.set(&mut words, 1);
    words
}
