//! Rules for floating-point arithmetic: modifiers and multiply-adds.

use gcn_isa::Opcode::{self, *};
use gcn_isa::{Extension, Flags, Format, Type, Valu};

use super::{Optimizer, replacing};
use crate::{Attributes, Instruction, Operand};

/// An operand with its source modifiers.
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
}

/// `opcode` of `terms` in place of `old`, whose output modifiers it keeps. Signs go into constants where they can.
pub(super) fn rebuild(old: &Instruction, opcode: Opcode, terms: &[Term]) -> Instruction {
    let mut new = replacing(old, opcode, &[]);
    let mut valu = Valu { neg: 0, abs: 0, ..old.valu() };
    for (index, (term, ty)) in terms.iter().zip(opcode.info().srcs).enumerate() {
        let sign = if *ty == Type::F16 { 1 << 15 } else { 1 << 31 };
        let signed = |bits: u32| {
            (if term.abs { bits & !sign } else { bits }) ^ if term.neg { sign } else { 0 }
        };
        let is_inline = |bits: u32| gcn_isa::Operand::inline(bits.into(), *ty).is_some();
        match term.operand.constant().filter(|&bits| is_inline(signed(bits)) || !is_inline(bits)) {
            Some(bits) => new.operands.push(signed(bits).into()),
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

fn terms(instr: &Instruction) -> smallvec::SmallVec<[Term; 3]> {
    (0..instr.operands.len()).map(|index| Term::of(instr, index)).collect()
}

/// Neither the result's modifiers nor any that pick other bits or lanes.
pub(super) fn has_plain_result(instr: &Instruction) -> bool {
    let valu = instr.valu();
    !valu.clamp && valu.omod == 0 && has_plain_sources(instr)
}

pub(super) fn has_plain_sources(instr: &Instruction) -> bool {
    instr.valu().opsel == 0 && instr.valu().extension == Extension::None
}

/// A product's constant factor, its other factor and their type.
fn scaling(optimizer: &Optimizer, product: &Instruction) -> Option<(f32, Term, Type)> {
    let ty = matches!(product.opcode()?, v_mul_f32 | v_mul_f16)
        .then(|| product.opcode().map(|opcode| opcode.info().defs[0]))??;
    (0..2).filter(|_| has_plain_sources(product)).find_map(|side| {
        let factor = Some(Term::of(product, side)).filter(|factor| factor.is_plain())?;
        let value = match (ty, optimizer.constant(factor.operand)?) {
            (Type::F32, bits) => f32::from_bits(bits),
            (_, 0x3c00) => 1.0,
            (_, 0xbc00) => -1.0,
            _ => return None,
        };
        Some((value, Term::of(product, 1 - side), ty))
    })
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
    let opcode =
        instr.opcode().filter(|opcode| opcode.has(Flags::NEG_ABS) && has_plain_sources(instr))?;
    let is_ordinary = !matches!(opcode.info().format, Format::Vop3p | Format::Vinterp)
        && !opcode.has(Flags::TIED);
    opcode.info().srcs.iter().enumerate().filter(|_| is_ordinary).find_map(|(index, &wanted)| {
        let product = optimizer
            .computation(instr.operands[index])
            .filter(|product| has_plain_result(product))?;
        let (factor, inner, ty) = scaling(optimizer, product)?;
        let is_selected = opcode == v_cndmask_b32 && ty == Type::F32 && index < 2;
        (factor.abs() == 1.0 && (ty == wanted || is_selected)).then_some(())?;
        let mut terms = terms(instr);
        terms[index] = terms[index].around(inner.negated_if(factor < 0.0));
        Some(rebuild_sum(instr, &terms).unwrap_or_else(|| rebuild(instr, opcode, &terms)))
            .filter(|new| optimizer.is_legal(new))
    })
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
    let signs = signs_of_sum(instr)
        .filter(|_| has_plain_sources(instr) && !instr.has(Attributes::PRECISE))?;
    let fuse = |side: usize| {
        let (used, addend) =
            (Term::of(instr, side), Term::of(instr, 1 - side).negated_if(signs[1 - side]));
        let product = optimizer
            .computation(used.operand)
            .filter(|product| has_plain_result(product) && !product.has(Attributes::PRECISE))?;
        let result = product.result()?.index();
        let forms = match (product.opcode()?, instr.opcode()?.info().defs[0]) {
            _ if optimizer.uses[result] > optimizer.sums[result].max(1) => return None,
            _ if optimizer.is_loop_invariant(used.operand) => return None,
            (v_mul_f32, Type::F32) => [v_mad_f32, v_fma_f32],
            (v_mul_legacy_f32, Type::F32) => [v_mad_legacy_f32, v_fma_legacy_f32],
            // v_mad_f16 would flush the denormals that half precision keeps.
            (v_mul_f16, Type::F16) => [v_fma_f16; 2],
            _ => return None,
        };
        let opcode = forms.into_iter().find(|opcode| opcode.exists_on(optimizer.program.chip))?;
        let first = used.around(Term::of(product, 0)).negated_if(signs[side]);
        let second = Term { neg: false, ..used }.around(Term::of(product, 1));
        let (first, second) = match first.neg && second.operand.is_constant() {
            true => (first.negated_if(true), second.negated_if(true)),
            false => (first, second),
        };
        Some((optimizer.uses[result], rebuild(instr, opcode, &[first, second, addend])))
            .filter(|(_, new)| optimizer.is_legal(new))
    };
    (0..2).filter_map(fuse).min_by_key(|(uses, _)| *uses).map(|(_, fused)| fused)
}

/// Repeats the producer of the value with the modifier, in place of the instruction that only applied it.
pub(super) fn fold_output_modifier(
    optimizer: &Optimizer,
    instr: &Instruction,
) -> Option<Instruction> {
    let valu = instr.valu();
    let (factor, value, ty, clamp) =
        if instr.is(v_med3_f32) && has_plain_result(instr) && valu.neg | valu.abs == 0 {
            let position = |bound: f32| {
                instr.operands.iter().position(|&operand| operand == Operand::f32(bound))
            };
            (1.0, Term::of(instr, 3 - position(0.0)? - position(1.0)?), Type::F32, true)
        } else {
            let (factor, value, ty) = scaling(optimizer, instr).filter(|_| valu.omod == 0)?;
            (factor, value, ty, valu.clamp)
        };
    let producer = optimizer
        .sole_computation(value.operand)
        .filter(|producer| producer.is_valu() && !value.abs)?;
    let (opcode, mut modifiers) = (producer.opcode()?, producer.valu());
    let factor = if value.neg { -factor } else { factor };
    let may_scale =
        opcode.has(Flags::OMOD) && has_plain_result(producer) && !instr.has(Attributes::PRECISE);
    match factor {
        _ if opcode.info().defs[0] != ty || !opcode.has(Flags::CLAMP) => return None,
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
    (instr.is(v_mul_f32) && instr.valu() == Valu::default() && !instr.has(Attributes::PRECISE))
        .then_some(())?;
    (0..2).find_map(|side| {
        let flag = optimizer
            .sole_computation(instr.operands[side])
            .filter(|flag| flag.is(v_cndmask_b32))?;
        let is_flag = flag.operands[..2] == [Operand::ZERO, Operand::f32(1.0)]
            && flag.valu() == Valu::default();
        is_flag.then(|| {
            replacing(
                instr,
                v_cndmask_b32,
                &[Operand::ZERO, instr.operands[1 - side], flag.operands[2]],
            )
        })
    })
}
