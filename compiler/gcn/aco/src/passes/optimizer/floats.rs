//! Rules for floating-point arithmetic: modifiers and multiply-adds.
//!
//! At no cost, a vector instruction can negate each source or take its absolute value, and can
//! scale its result by 2, 4 or 0.5 (`omod`) and clamp it to [0, 1].

use core_pipeline::float::FloatMode;
use gcn_isa::Opcode::{self, *};
use gcn_isa::{Extension, Flags, Format, Type, Valu};
use smallvec::SmallVec;

use super::{Optimizer, replacing};
use crate::{Attributes, Instruction, Operand};

pub(super) const HALF_ONE: u32 = 0x3c00;
const HALF_MINUS_ONE: u32 = 0xbc00;

/// An operand with its source modifiers. The absolute value is taken first.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub operand: Operand,
    pub neg: bool,
    pub abs: bool,
}

impl Term {
    pub fn of(instr: &Instruction, index: usize) -> Self {
        let valu = instr.valu();
        Self {
            operand: instr.operands[index],
            neg: valu.neg >> index & 1 != 0,
            abs: valu.abs >> index & 1 != 0,
        }
    }

    pub fn is_plain(self) -> bool {
        !self.neg && !self.abs
    }

    pub fn negated_if(self, negate: bool) -> Self {
        Self { neg: self.neg != negate, ..self }
    }

    /// `inner`, with this term's modifiers applied on top of its own.
    pub fn around(self, inner: Self) -> Self {
        if self.abs { Self { operand: inner.operand, ..self } } else { inner.negated_if(self.neg) }
    }

    /// A constant with the modifiers applied, unless that would make a literal of an inline one.
    fn folded_constant(self, ty: Type) -> Option<u32> {
        let sign_bit = if ty == Type::F16 { 1 << 15 } else { 1 << 31 };
        let plain = self.operand.constant()?;
        let mut folded = plain;
        if self.abs {
            folded &= !sign_bit;
        }
        if self.neg {
            folded ^= sign_bit;
        }
        let is_inline = |bits: u32| gcn_isa::Operand::inline(bits.into(), ty).is_some();
        (is_inline(folded) || !is_inline(plain)).then_some(folded)
    }
}

/// `opcode` of `terms` in place of `old`, whose output modifiers it keeps. Signs go into constants
/// where they can.
pub(super) fn rebuild(old: &Instruction, opcode: Opcode, terms: &[Term]) -> Instruction {
    let mut new = replacing(old, opcode, &[]);
    let mut valu = Valu { neg: 0, abs: 0, ..old.valu() };
    for (index, (term, ty)) in terms.iter().zip(opcode.info().srcs).enumerate() {
        match term.folded_constant(*ty) {
            Some(bits) => new.operands.push(bits.into()),
            None => {
                new.operands.push(term.operand);
                valu.neg |= u8::from(term.neg) << index;
                valu.abs |= u8::from(term.abs) << index;
            }
        }
    }
    new.set_valu(valu);
    new
}

fn terms(instr: &Instruction) -> SmallVec<[Term; 3]> {
    (0..instr.operands.len()).map(|index| Term::of(instr, index)).collect()
}

/// Neither the result's modifiers nor any that pick other bits or lanes.
pub(super) fn has_plain_result(instr: &Instruction) -> bool {
    let valu = instr.valu();
    !valu.clamp && valu.omod == 0 && has_plain_sources(instr)
}

/// No modifier picks other bits or lanes. Signs are allowed.
pub(super) fn has_plain_sources(instr: &Instruction) -> bool {
    instr.valu().opsel == 0 && instr.valu().extension == Extension::None
}

fn single_mode(optimizer: &Optimizer) -> FloatMode {
    optimizer.program.config.float_controls.single
}

/// Whether an instruction must keep what it gives for infinities, NaN and -0.
pub(super) fn minds_special_floats(optimizer: &Optimizer, instr: &Instruction) -> bool {
    instr.has(Attributes::PRECISE) || optimizer.program.preserves_special_floats
}

/// A product with a constant.
struct Scaling {
    factor: f32,
    value: Term,
    ty: Type,
}

/// Of the factors of half precision, only 1 and -1 are recognised.
fn scaling(optimizer: &Optimizer, product: &Instruction) -> Option<Scaling> {
    let ty = match product.opcode()? {
        v_mul_f32 | s_mul_f32 => Type::F32,
        v_mul_f16 | s_mul_f16 => Type::F16,
        _ => return None,
    };
    if !has_plain_sources(product) {
        return None;
    }
    for side in (0..2).filter(|&side| Term::of(product, side).is_plain()) {
        let factor = match optimizer.constant(product.operands[side]) {
            Some(bits) if ty == Type::F32 => f32::from_bits(bits),
            Some(HALF_ONE) => 1.0,
            Some(HALF_MINUS_ONE) => -1.0,
            _ => continue,
        };
        return Some(Scaling { factor, value: Term::of(product, 1 - side), ty });
    }
    None
}

/// For an addition or subtraction, which of its operands it negates.
pub(super) fn signs_of_sum(instr: &Instruction) -> Option<[bool; 2]> {
    match instr.opcode()? {
        v_add_f32 | v_add_f16 => Some([false, false]),
        v_sub_f32 | v_sub_f16 => Some([false, true]),
        v_subrev_f32 | v_subrev_f16 => Some([true, false]),
        _ => None,
    }
}

/// Selection writes a negation as a product with -1, and an absolute value as one with 1.
pub(super) fn fold_sign(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let opcode = instr.opcode()?;
    let takes_signs = opcode.has(Flags::NEG_ABS)
        && !opcode.has(Flags::TIED)
        && !matches!(opcode.info().format, Format::Vop3p | Format::Vinterp);
    if !takes_signs || !has_plain_sources(instr) {
        return None;
    }
    for (index, &source_type) in opcode.info().srcs.iter().enumerate() {
        let Some(product) = optimizer.computation(instr.operands[index]) else { continue };
        let Some(Scaling { factor, value, ty }) = scaling(optimizer, product) else { continue };
        // A selection has no type, but its modifiers work on the sign of a 32-bit float.
        // Unlike the product, it cannot flush a denormal.
        let is_selected = opcode == v_cndmask_b32
            && ty == Type::F32
            && index < 2
            && !single_mode(optimizer).flushes();
        let has_right_type = ty == source_type || is_selected;
        if factor.abs() != 1.0 || !has_right_type || !has_plain_result(product) {
            continue;
        }
        let mut terms = terms(instr);
        terms[index] = terms[index].around(value.negated_if(factor < 0.0));
        let new = rebuild_sum(instr, &terms).unwrap_or_else(|| rebuild(instr, opcode, &terms));
        if optimizer.is_legal(&new) {
            return Some(new);
        }
    }
    None
}

/// A sum with one negated term is a subtraction, which has a short encoding.
fn rebuild_sum(old: &Instruction, terms: &[Term]) -> Option<Instruction> {
    let signs = signs_of_sum(old)?;
    let [a, b] = [0, 1].map(|side| terms[side].negated_if(signs[side]));
    let (add, subtract) = if old.opcode()?.info().defs[0] == Type::F16 {
        (v_add_f16, v_sub_f16)
    } else {
        (v_add_f32, v_sub_f32)
    };
    Some(match (a.neg, b.neg) {
        (_, true) => rebuild(old, subtract, &[a, b.negated_if(true)]),
        (true, false) => rebuild(old, subtract, &[b, a.negated_if(true)]),
        (false, false) => rebuild(old, add, &[a, b]),
    })
}

/// A product that only sums use is fused into each of them, and then disappears.
pub(super) fn fuse_multiply_add(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let signs = signs_of_sum(instr)?;
    // A fused multiply-add does not round the product.
    if !has_plain_sources(instr) || instr.has(Attributes::PRECISE) {
        return None;
    }
    // Of two products, that with fewer uses is the likelier to disappear.
    let candidates = (0..2).filter_map(|side| fuse_product(optimizer, instr, signs, side));
    let (_, fused) = candidates.min_by_key(|&(uses, _)| uses)?;
    Some(fused)
}

/// How many uses the product on one side of a sum has, and the multiply-add that includes it.
fn fuse_product(
    optimizer: &Optimizer,
    sum: &Instruction,
    signs: [bool; 2],
    side: usize,
) -> Option<(u32, Instruction)> {
    let term = Term::of(sum, side);
    let product = optimizer.computation(term.operand)?;
    if !has_plain_result(product) || product.has(Attributes::PRECISE) {
        return None;
    }
    let id = product.result()?.id();
    let has_other_readers = optimizer.uses[id] > optimizer.uses_in_sums[id].max(1);
    if has_other_readers || optimizer.is_loop_invariant(term.operand) {
        return None;
    }
    let keeps_denormals = single_mode(optimizer).preserves();
    let forms: &[Opcode] = match (product.opcode()?, sum.opcode()?.info().defs[0]) {
        // The unfused forms flush denormals whatever the mode.
        (v_mul_f32, Type::F32) if keeps_denormals => &[v_fma_f32],
        (v_mul_legacy_f32, Type::F32) if keeps_denormals => &[v_fma_legacy_f32],
        (v_mul_f32, Type::F32) => &[v_mad_f32, v_fma_f32],
        (v_mul_legacy_f32, Type::F32) => &[v_mad_legacy_f32, v_fma_legacy_f32],
        // v_mad_f16 would flush the denormals that half precision keeps.
        (v_mul_f16, Type::F16) => &[v_fma_f16],
        _ => return None,
    };
    let opcode = *forms.iter().find(|opcode| opcode.exists_on(optimizer.program.chip))?;

    // The product's absolute value goes to both factors, and its sign to one.
    let mut first = term.around(Term::of(product, 0)).negated_if(signs[side]);
    let mut second = Term { neg: false, ..term }.around(Term::of(product, 1));
    // A constant can take the sign without a modifier.
    if first.neg && second.operand.is_constant() {
        first.neg = false;
        second.neg = !second.neg;
    }
    let addend = Term::of(sum, 1 - side).negated_if(signs[1 - side]);
    let fused = rebuild(sum, opcode, &[first, second, addend]);
    optimizer.is_legal(&fused).then_some((optimizer.uses[id], fused))
}

/// What an instruction does to its one variable operand, if it only scales it, and whether it then
/// clamps it.
fn as_output_modifier(optimizer: &Optimizer, instr: &Instruction) -> Option<(Scaling, bool)> {
    let valu = instr.valu();
    if instr.is(v_med3_f32) && has_plain_result(instr) && (valu.neg | valu.abs) == 0 {
        let index_of = |bound| instr.operands.iter().position(|&it| it == Operand::f32(bound));
        let bounds = [index_of(0.0)?, index_of(1.0)?];
        let value = Term::of(instr, (0..3).find(|index| !bounds.contains(index))?);
        return Some((Scaling { factor: 1.0, value, ty: Type::F32 }, true));
    }
    if valu.omod != 0 {
        return None;
    }
    Some((scaling(optimizer, instr)?, valu.clamp))
}

/// Repeats the producer of the value with the modifier, in place of the instruction that only
/// applied it.
pub(super) fn fold_output_modifier(
    optimizer: &Optimizer,
    instr: &Instruction,
) -> Option<Instruction> {
    let (Scaling { factor, value, ty }, clamp) = as_output_modifier(optimizer, instr)?;
    let producer = optimizer.sole_computation(value.operand)?;
    let opcode = producer.opcode()?;
    let writes_vgpr = producer.is_valu() && !opcode.is_pseudo_scalar();
    if value.abs || !writes_vgpr || opcode.info().defs[0] != ty || !opcode.has(Flags::CLAMP) {
        return None;
    }
    let mut modifiers = producer.valu();
    let factor = if value.neg { -factor } else { factor };
    // The hardware ignores a scale while it keeps denormals, and a scaled -0 becomes +0.
    let may_scale = opcode.has(Flags::OMOD)
        && has_plain_result(producer)
        && !single_mode(optimizer).preserves()
        && !minds_special_floats(optimizer, instr);
    match factor {
        1.0 if clamp => {}
        -1.0 if matches!(opcode, v_mul_f32 | v_mul_f16) && !modifiers.clamp => modifiers.neg ^= 1,
        2.0 if may_scale => modifiers.omod = 1,
        4.0 if may_scale => modifiers.omod = 2,
        0.5 if may_scale => modifiers.omod = 3,
        _ => return None,
    }
    let mut folded = replacing(instr, opcode, &producer.operands).with(producer.attributes);
    folded.set_valu(Valu { clamp: modifiers.clamp || clamp, ..modifiers });
    Some(folded)
}

/// `x * (mask ? 1.0 : 0.0)`. Inexact: the product of zero and infinity is NaN.
pub(super) fn select_instead_of_multiply(
    optimizer: &Optimizer,
    instr: &Instruction,
) -> Option<Instruction> {
    if !instr.is(v_mul_f32) || instr.valu() != Valu::default() {
        return None;
    }
    if minds_special_floats(optimizer, instr) || single_mode(optimizer).flushes() {
        return None;
    }
    for side in 0..2 {
        if let Some(select) = optimizer.sole_computation(instr.operands[side])
            && select.is(v_cndmask_b32)
            && select.operands[..2] == [Operand::ZERO, Operand::f32(1.0)]
            && select.valu() == Valu::default()
        {
            let operands = [Operand::ZERO, instr.operands[1 - side], select.operands[2]];
            return Some(replacing(instr, v_cndmask_b32, &operands));
        }
    }
    None
}
