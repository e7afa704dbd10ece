//! Rules that fold conversions from and to half precision into a mixed-precision multiply-add.

use gcn_isa::Opcode::*;
use gcn_isa::Valu;

use super::Optimizer;
use super::floats::{Term, has_plain_result, has_plain_sources, rebuild, signs_of_sum};
use crate::{Attributes, Instruction, Operand};

/// A sum, product or multiply-add of floats, as the three terms of a multiply-add.
fn as_multiply_add(optimizer: &Optimizer, instr: &Instruction) -> Option<[Term; 3]> {
    let constant = |value: f32, neg: bool| Term { operand: Operand::f32(value), neg, abs: false };
    let term = |index: usize| Term::of(instr, index);
    match (instr.opcode()?, signs_of_sum(instr)) {
        // GFX9's form flushes denormal halves.
        _ if !optimizer.program.chip.mix_keeps_denormals
            || instr.valu().omod != 0
            || !has_plain_sources(instr) =>
        {
            None
        }
        (v_fma_f32, _) => Some([term(0), term(1), term(2)]),
        (v_mul_f32, _) => Some([term(0), term(1), constant(0.0, true)]),
        (v_add_f32 | v_sub_f32 | v_subrev_f32, Some(signs)) => {
            Some([constant(1.0, false), term(0).negated_if(signs[0]), term(1).negated_if(signs[1])])
        }
        _ => None,
    }
}

/// `v_fma_mix_f32` reads halves directly, so it replaces a sum, product or multiply-add together with its conversions.
pub(super) fn read_halves(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let (mut terms, mut halves) = (as_multiply_add(optimizer, instr)?, 0);
    for (index, term) in terms.iter_mut().enumerate() {
        let widens = |instr: &&Instruction| {
            instr.is(v_cvt_f32_f16) && has_plain_result(instr) && !instr.operands[0].is_constant()
        };
        if let Some(conversion) = optimizer.computation(term.operand).filter(widens) {
            *term = term.around(Term::of(conversion, 0));
            halves |= 1 << index;
        }
    }
    let mut mixed = Some(halves)
        .filter(|&halves| halves != 0)
        .map(|_| rebuild(instr, v_fma_mix_f32, &terms))?;
    mixed.set_valu(Valu { opsel_hi: halves, ..mixed.valu() });
    Some(mixed)
}

/// `v_fma_mixlo_f16` makes a half directly. Inexact: the chip may round once where the source rounds twice.
pub(super) fn write_half(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    (instr.is(v_cvt_f16_f32) && instr.valu() == Valu::default()).then_some(())?;
    let producer =
        optimizer.sole_computation(instr.operands[0]).filter(|producer| !producer.valu().clamp)?;
    let is_precise = (instr.attributes | producer.attributes).contains(Attributes::PRECISE);
    let terms = as_multiply_add(optimizer, producer).filter(|_| !is_precise)?;
    Some(rebuild(instr, v_fma_mixlo_f16, &terms))
}
