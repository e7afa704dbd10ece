//! Rules that fold conversions from and to half precision into a mixed-precision multiply-add.

use gcn_isa::Opcode::*;
use gcn_isa::Valu;

use super::floats::{Term, has_plain_result, has_plain_sources, rebuild, signs_of_sum};
use super::{Optimizer, replacing};
use crate::{Attributes, Instruction, Operand};

/// A sum, product or multiply-add of floats, as the three terms of a multiply-add.
fn as_multiply_add(optimizer: &Optimizer, instr: &Instruction) -> Option<[Term; 3]> {
    let constant = |value: f32, neg: bool| Term { operand: Operand::f32(value), neg, abs: false };
    let term = |index: usize| Term::of(instr, index);
    // GFX9's form flushes denormal halves.
    if !optimizer.program.chip.mix_keeps_denormals {
        return None;
    }
    if instr.valu().omod != 0 || !has_plain_sources(instr) {
        return None;
    }
    match (instr.opcode()?, signs_of_sum(instr)) {
        (v_fma_f32, _) => Some([term(0), term(1), term(2)]),
        // Adding -0 changes nothing, where adding +0 would lose the sign of a zero.
        (v_mul_f32, _) => Some([term(0), term(1), constant(0.0, true)]),
        (v_add_f32 | v_sub_f32 | v_subrev_f32, Some(signs)) => {
            Some([constant(1.0, false), term(0).negated_if(signs[0]), term(1).negated_if(signs[1])])
        }
        _ => None,
    }
}

/// `v_fma_mix_f32` reads halves directly, so it replaces a sum, product or multiply-add together
/// with its conversions.
pub(super) fn read_halves(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let mut terms = as_multiply_add(optimizer, instr)?;
    // A bit for each source that is a half.
    let mut halves = 0;
    for (index, term) in terms.iter_mut().enumerate() {
        if let Some(conversion) = optimizer.computation(term.operand)
            && conversion.is(v_cvt_f32_f16)
            && has_plain_result(conversion)
            && !conversion.operands[0].is_constant()
        {
            *term = term.around(Term::of(conversion, 0));
            halves |= 1 << index;
        }
    }
    if halves == 0 {
        return None;
    }
    let mut mixed = rebuild(instr, v_fma_mix_f32, &terms);
    mixed.set_valu(Valu { opsel_hi: halves, ..mixed.valu() });
    Some(mixed)
}

/// `v_fma_mixlo_f16` makes a half directly. Inexact: the chip may round once where the source
/// rounds twice.
pub(super) fn write_half(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    if !instr.is(v_cvt_f16_f32) || instr.valu() != Valu::default() {
        return None;
    }
    let producer = optimizer.sole_computation(instr.operands[0])?;
    let is_precise = instr.has(Attributes::PRECISE) || producer.has(Attributes::PRECISE);
    if is_precise || producer.valu().clamp {
        return None;
    }
    if producer.is(v_fma_mix_f32) {
        // It differs only in its result, so the marks for sources that are halves carry over.
        let mut mixed = replacing(instr, v_fma_mixlo_f16, &producer.operands);
        mixed.set_valu(producer.valu());
        return Some(mixed);
    }
    let terms = as_multiply_add(optimizer, producer)?;
    Some(rebuild(instr, v_fma_mixlo_f16, &terms))
}
