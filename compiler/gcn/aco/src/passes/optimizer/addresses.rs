//! Moves the constant part of an address into the offset field of the access.

use gcn_isa::{Buffer, Ds, Fields, Flags, Flat, Format, Opcode, Smem};

use super::Optimizer;
use crate::{Attributes, Instruction, Operand};

/// `address` as a base, or none, plus a constant. `exact` asks that the sum does not wrap around.
fn base_and_offset(optimizer: &Optimizer, address: Operand, exact: bool) -> Option<(Operand, u32)> {
    use Opcode::{s_add_i32, s_add_u32, v_add_co_u32, v_add_u32};
    if let Some(offset) = optimizer.constant(address) {
        return Some((Operand::undefined(address.class()), offset));
    }
    let sum = optimizer.computation(address)?;
    let is_sum = matches!(sum.opcode()?, s_add_u32 | s_add_i32 | v_add_u32 | v_add_co_u32);
    if !is_sum || sum.valu().clamp || (exact && !sum.has(Attributes::NUW)) {
        return None;
    }
    (0..2).find_map(|term| Some((sum.operands[1 - term], optimizer.constant(sum.operands[term])?)))
}

/// The new value of an offset field, if that is no more than `max`.
fn added(field: impl Into<i64>, offset: u32, max: u32) -> Option<u32> {
    let sum = u32::try_from(field.into() + i64::from(offset)).ok()?;
    (sum <= max).then_some(sum)
}

/// `load(base + 16)` becomes `load(base) offset:16`.
pub(super) fn fold_offset(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let chip = optimizer.program.chip;
    let (index, base, fields) = match (instr.format()?, instr.fields) {
        (Format::Smem, Fields::Smem(smem)) => {
            let (base, offset) = base_and_offset(optimizer, *instr.operands.get(1)?, true)?;
            let offset = added(smem.offset, offset, chip.smem_offset_max)?;
            if !base.is_undefined() && !chip.smem_has_two_offsets {
                return None;
            }
            (1, base, Fields::Smem(Smem { offset: offset as i32, ..smem }))
        }
        (Format::Mubuf | Format::Mtbuf, Fields::Buffer(buffer))
            if buffer.offen && !buffer.idxen =>
        {
            let (base, offset) = base_and_offset(optimizer, instr.operands[1], false)?;
            let offset = added(buffer.offset, offset, chip.buffer_offset_max)?;
            (1, base, Fields::Buffer(Buffer { offset, offen: !base.is_undefined(), ..buffer }))
        }
        // One without storage moves data between lanes, and has no address.
        (Format::Ds, Fields::Ds(_) | Fields::None) if !instr.storage.is_empty() => {
            let (base, offset) = base_and_offset(optimizer, instr.operands[0], false)?;
            (0, base, Fields::Ds(lds_offsets(instr, offset)?))
        }
        (Format::Scratch, Fields::Flat(flat)) if chip.has_scratch_instructions => {
            // The address is in the VGPR operand, or else in the SGPR one.
            let index = if instr.operands[0].is_undefined() { 1 } else { 0 };
            let (base, offset) = base_and_offset(optimizer, instr.operands[index], true)?;
            if base.is_undefined() {
                return None;
            }
            let offset = added(flat.offset, offset, chip.global_offset_range.1 as u32)? as i32;
            (index, base, Fields::Flat(Flat { offset, ..flat }))
        }
        _ => return None,
    };
    let mut folded = instr.clone().with_fields(fields);
    folded.operands[index] = base;
    Some(folded)
}

/// A scratch address that all lanes share can stay in its SGPR, and from GFX10.3 a constant one
/// needs no register.
pub(super) fn use_scalar_address(
    optimizer: &Optimizer,
    instr: &Instruction,
) -> Option<Instruction> {
    let chip = optimizer.program.chip;
    let is_scratch = instr.format()? == Format::Scratch && chip.has_scratch_instructions;
    if !is_scratch || !instr.operands[1].is_undefined() {
        return None;
    }
    let address = optimizer.origin(instr.operands[0]);
    let mut scalar = instr.clone();
    scalar.operands[0] = Operand::OFF;
    match (address.constant(), instr.fields) {
        (Some(bytes), Fields::Flat(flat)) if chip.has_addressless_scratch => {
            let offset = added(flat.offset, bytes, chip.global_offset_range.1 as u32)? as i32;
            scalar.fields = Fields::Flat(Flat { offset, ..flat });
        }
        _ if address.is_sgpr() => scalar.operands[1] = address,
        _ => return None,
    }
    Some(scalar)
}

/// The two offsets of a pair count elements, in eight bits each.
fn lds_offsets(instr: &Instruction, bytes: u32) -> Option<Ds> {
    let ds = if let Fields::Ds(ds) = instr.fields { ds } else { Ds::default() };
    if !instr.has_flag(Flags::PAIR) {
        return Some(Ds { offset0: added(ds.offset0, bytes, u16::MAX.into())? as u16, ..ds });
    }
    let element_dwords = match instr.definitions.first() {
        Some(both_loaded) => both_loaded.size() / 2,
        None => instr.operands[1].size(),
    };
    let stride = if instr.has_flag(Flags::STRIDE_64) { 64 } else { 1 };
    let unit = 4 * element_dwords as u32 * stride;
    if !bytes.is_multiple_of(unit) {
        return None;
    }
    let offset0 = added(ds.offset0, bytes / unit, u8::MAX.into())? as u16;
    let offset1 = added(ds.offset1, bytes / unit, u8::MAX.into())? as u8;
    Some(Ds { offset0, offset1, ..ds })
}
