//! Rules for packed instructions, which compute two 16-bit results side by side.
//!
//! Each source has two bits in the modifiers: `opsel` picks its half for the low result, and
//! `opsel_hi` for the high one.

use gcn_isa::Opcode::*;
use gcn_isa::Valu;

use super::floats::HALF_ONE;
use super::{Optimizer, replacing};
use crate::{Instruction, sub_dword};

/// The packed instruction that computes operand `index` for `instr` alone, which reads it as it is.
fn packed_source<'a>(
    optimizer: &'a Optimizer,
    instr: &Instruction,
    index: usize,
) -> Option<&'a Instruction> {
    let valu = instr.valu();
    let is_changed = (valu.opsel | !valu.opsel_hi | valu.neg | valu.neg_hi) >> index & 1 != 0;
    let producer = optimizer.sole_computation(instr.operands[index])?;
    (!is_changed && sub_dword::is_packed(producer.opcode()?)).then_some(producer)
}

/// Selection writes a clamp as a clamped product of 1 and the value.
pub(super) fn fold_clamp(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let valu = instr.valu();
    let is_clamp = instr.is(v_pk_mul_f16)
        && valu.clamp
        && instr.operands[0].constant() == Some(HALF_ONE)
        && (valu.opsel | valu.opsel_hi | valu.neg | valu.neg_hi) & 1 == 0;
    if !is_clamp {
        return None;
    }
    let producer = packed_source(optimizer, instr, 1)?;
    let opcode = producer.opcode().filter(|opcode| opcode.info().defs[0].is_float())?;
    let mut folded = replacing(instr, opcode, &producer.operands).with(producer.attributes);
    folded.set_valu(Valu { clamp: true, ..producer.valu() });
    Some(folded)
}

/// For integers. NIR has fused the floats.
pub(super) fn fuse_multiply_add(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    if !instr.is(v_pk_add_u16) || instr.valu().clamp {
        return None;
    }
    (0..2).find_map(|side| {
        let product = packed_source(optimizer, instr, side).filter(|it| it.is(v_pk_mul_lo_u16))?;
        let addend = 1 - side;
        let joined = |of_product: u8, of_sum: u8| of_product & 0b11 | (of_sum >> addend & 1) << 2;
        let operands = [product.operands[0], product.operands[1], instr.operands[addend]];
        let mut fused = replacing(instr, v_pk_mad_u16, &operands);
        fused.set_valu(Valu {
            opsel: joined(product.valu().opsel, instr.valu().opsel),
            opsel_hi: joined(product.valu().opsel_hi, instr.valu().opsel_hi),
            ..Valu::default()
        });
        Some(fused)
    })
}
