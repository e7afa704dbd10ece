//! Rules for reading a few bits out of a dword, which is most of what unpacking data comes to.

use gcn_isa::Opcode::{self, *};

use super::{Optimizer, copy_instead, replacing};
use crate::{Instruction, Operand};

const BYTE_CONVERSIONS: [Opcode; 4] =
    [v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2, v_cvt_f32_ubyte3];

/// `width` bits of a value, from bit `first` on.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub value: Operand,
    pub first: u32,
    pub width: u32,
    pub is_signed: bool,
}

impl Field {
    /// What a mask, a shift to the right or a bit-field extract reads.
    pub fn read_by(optimizer: &Optimizer, instr: &Instruction) -> Option<Field> {
        let constant = |position: usize| optimizer.constant(instr.operands[position]);
        let is_signed = instr.is(v_bfe_i32);
        let (value, first, width) = match instr.opcode()? {
            v_and_b32 => {
                let side = (0..2).find(|&side| constant(side).is_some())?;
                let mask = constant(side).filter(|mask| mask & mask.wrapping_add(1) == 0)?;
                (instr.operands[1 - side], 0, mask.count_ones())
            }
            v_lshrrev_b32 => (instr.operands[1], constant(0)? % 32, 32 - constant(0)? % 32),
            v_bfe_u32 | v_bfe_i32 => (instr.operands[0], constant(1)?, constant(2)?),
            _ => return None,
        };
        let is_plain = instr.valu() == Default::default();
        let is_proper = first < 32 && (1..32).contains(&width) && first + width <= 32;
        (is_plain && is_proper).then_some(Field { value, first, width, is_signed })
    }

    /// The unsigned field that `operand` holds.
    pub fn held_by(optimizer: &Optimizer, operand: Operand) -> Option<Field> {
        Field::read_by(optimizer, optimizer.computation(operand)?).filter(|field| !field.is_signed)
    }

    /// The same bits of the value that `inner`, an unsigned field, was taken from.
    pub fn within(self, inner: Field) -> Option<Field> {
        let left = inner.width.checked_sub(self.first).filter(|&left| left > 0)?;
        Some(Field {
            value: inner.value,
            first: inner.first + self.first,
            width: self.width.min(left),
            // Above the inner field there are only zeros, so a sign bit there would be one too.
            is_signed: self.is_signed && self.width <= left,
        })
    }
}

/// A field of a field is one `v_bfe`.
pub(super) fn extract_once(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let outer = Field::read_by(optimizer, instr)?;
    let inner = Field::held_by(optimizer, outer.value)?;
    let field = outer.within(inner)?;
    let [first, width] = [field.first, field.width].map(Operand::c32);
    let opcode = if field.is_signed { v_bfe_i32 } else { v_bfe_u32 };
    // With an inner field that others read, the longer encoding would save nothing. But the
    // readers of a half or a byte mostly take it in place, and leave the inner field dead.
    let is_sub_dword = inner.first % 8 == 0 && inner.width <= 16 && field.width == 8;
    let gains =
        optimizer.sole_computation(outer.value).is_some() || inner.first == 0 || is_sub_dword;
    gains.then(|| replacing(instr, opcode, &[inner.value, first, width]))
}

/// A load of a byte or a short has already cleared the rest of its register.
pub(super) fn drop_mask(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let field = Field::read_by(optimizer, instr)?;
    let loaded_bits = match optimizer.producer(field.value)?.opcode()? {
        buffer_load_ubyte | ds_read_u8 => 8,
        buffer_load_ushort | ds_read_u16 => 16,
        _ => return None,
    };
    if field.is_signed || field.first != 0 || field.width < loaded_bits {
        return None;
    }
    copy_instead(instr, field.value)
}

/// The conversions to float can pick a byte by themselves.
pub(super) fn convert_byte(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    if !instr.is(v_cvt_f32_u32) && !instr.is(v_cvt_f32_i32) {
        return None;
    }
    let field = Field::held_by(optimizer, instr.operands[0])?;
    if field.width != 8 || field.first % 8 != 0 || instr.valu() != Default::default() {
        return None;
    }
    Some(replacing(instr, BYTE_CONVERSIONS[field.first as usize / 8], &[field.value]))
}
