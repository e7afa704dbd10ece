//! Pairs of operations that the hardware does in one instruction.

use gcn_isa::Opcode::{self, *};
use gcn_isa::{Flags, Type};

use super::floats::{Term, has_plain_result, has_plain_sources, rebuild};
use super::{Optimizer, extracts, replacing};
use crate::{Instruction, Operand};

/// Rows of `(outer, inner, fused)`: `outer(inner(a, b), c)` is `fused(a, b, c)`. A vector shift has
/// its count first, so its `a` and `b` are exchanged.
const FUSIONS: &[(Opcode, Opcode, Opcode)] = &[
    (v_add_u32, v_add_u32, v_add3_u32),
    (v_add_u32, s_add_u32, v_add3_u32),
    (v_add_u32, s_add_i32, v_add3_u32),
    (v_add_u32, v_lshlrev_b32, v_lshl_add_u32),
    (v_add_u32, s_lshl_b32, v_lshl_add_u32),
    (v_add_u32, v_xor_b32, v_xad_u32),
    (v_add_u32, v_mul_u32_u24, v_mad_u32_u24),
    (v_add_u32, v_mul_i32_i24, v_mad_i32_i24),
    (v_add_co_u32, v_mul_u32_u24, v_mad_u32_u24),
    (v_add_co_u32, v_mul_i32_i24, v_mad_i32_i24),
    (v_add_u16, v_mul_lo_u16, v_mad_u16),
    (v_lshlrev_b32, v_add_u32, v_add_lshl_u32),
    (v_or_b32, v_or_b32, v_or3_b32),
    (v_or_b32, s_or_b32, v_or3_b32),
    (v_or_b32, v_and_b32, v_and_or_b32),
    (v_or_b32, s_and_b32, v_and_or_b32),
    (v_or_b32, v_lshlrev_b32, v_lshl_or_b32),
    (v_or_b32, s_lshl_b32, v_lshl_or_b32),
    (v_xor_b32, v_xor_b32, v_xor3_b32),
    (v_min_f32, v_min_f32, v_min3_f32),
    (v_max_f32, v_max_f32, v_max3_f32),
    (v_min_f16, v_min_f16, v_min3_f16),
    (v_max_f16, v_max_f16, v_max3_f16),
    (v_min_i32, v_min_i32, v_min3_i32),
    (v_max_i32, v_max_i32, v_max3_i32),
    (v_min_u32, v_min_u32, v_min3_u32),
    (v_max_u32, v_max_u32, v_max3_u32),
    (v_min_i16, v_min_i16, v_min3_i16),
    (v_max_i16, v_max_i16, v_max3_i16),
    (v_min_u16, v_min_u16, v_min3_u16),
    (v_max_u16, v_max_u16, v_max3_u16),
    (v_max_f16, v_min_f16, v_minmax_f16),
    (v_min_f16, v_max_f16, v_maxmin_f16),
    (v_max_f32, v_min_f32, v_minmax_f32),
    (v_min_f32, v_max_f32, v_maxmin_f32),
    (v_max_i32, v_min_i32, v_minmax_i32),
    (v_min_i32, v_max_i32, v_maxmin_i32),
    (v_max_u32, v_min_u32, v_minmax_u32),
    (v_min_u32, v_max_u32, v_maxmin_u32),
];

/// A minimum, a maximum and a median of one type.
const MEDIANS: [(Opcode, Opcode, Opcode); 6] = [
    (v_min_f16, v_max_f16, v_med3_f16),
    (v_min_i16, v_max_i16, v_med3_i16),
    (v_min_u16, v_max_u16, v_med3_u16),
    (v_min_f32, v_max_f32, v_med3_f32),
    (v_min_i32, v_max_i32, v_med3_i32),
    (v_min_u32, v_max_u32, v_med3_u32),
];

/// `(a << n) + b`, from n = 1.
const SCALAR_SHIFT_ADDS: [Opcode; 4] =
    [s_lshl1_add_u32, s_lshl2_add_u32, s_lshl3_add_u32, s_lshl4_add_u32];

/// Each operand of a two-operand instruction that another instruction computes for it alone, with
/// the other operand.
fn inner_operations<'a>(
    optimizer: &'a Optimizer,
    outer: &'a Instruction,
) -> impl Iterator<Item = (&'a Instruction, Term)> {
    let is_candidate =
        outer.operands.len() == 2 && has_plain_sources(outer) && optimizer.has_one_result(outer);
    let sides = if !is_candidate {
        0..0
    } else if outer.has_flag(Flags::COMMUTES) {
        0..2
    } else {
        // The value that a shift shifts.
        1..2
    };
    sides.filter(|&side| Term::of(outer, side).is_plain()).filter_map(|side| {
        let inner = optimizer.sole_computation(outer.operands[side])?;
        has_plain_result(inner).then(|| (inner, Term::of(outer, 1 - side)))
    })
}

pub(super) fn fuse(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    // On integers, clamp means saturation, which would then cover the inner operation too.
    if instr.valu().clamp && !instr.opcode()?.info().srcs[0].is_float() {
        return None;
    }
    inner_operations(optimizer, instr)
        .filter_map(|(inner, other)| fuse_pair(instr, inner, other))
        .find(|fused| optimizer.is_legal(fused) && !needs_extracts(optimizer, fused))
}

/// A fused instruction has no SDWA, so two extracts that it needs cost more than it saves.
fn needs_extracts(optimizer: &Optimizer, fused: &Instruction) -> bool {
    let takes_dwords = fused.opcode().is_some_and(|opcode| opcode.info().srcs[0].bits() == 32);
    let extracted = fused.operands.iter().filter(|&&it| extracts::is_free_with_sdwa(optimizer, it));
    takes_dwords && extracted.count() >= 2
}

/// One instruction for `outer(inner(..), other)`.
fn fuse_pair(outer: &Instruction, inner: &Instruction, other: Term) -> Option<Instruction> {
    match (outer.opcode()?, inner.opcode()?) {
        (s_add_u32 | s_add_i32, s_lshl_b32) => {
            let count = inner.operands[1].constant()?;
            let fused = *SCALAR_SHIFT_ADDS.get(count.checked_sub(1)? as usize)?;
            Some(replacing(outer, fused, &[inner.operands[0], other.operand]))
        }
        // These add their count of bits to their second operand.
        (v_add_u32 | v_add_co_u32, counting @ (v_bcnt_u32_b32 | v_mbcnt_lo_u32_b32))
            if inner.operands[1] == Operand::ZERO =>
        {
            Some(replacing(outer, counting, &[inner.operands[0], other.operand]))
        }
        // v_bfi_b32 computes (a & b) | (~a & c).
        (v_and_b32, v_not_b32) => {
            Some(replacing(outer, v_bfi_b32, &[inner.operands[0], Operand::ZERO, other.operand]))
        }
        pair => {
            let &(.., fused) = FUSIONS.iter().find(|row| (row.0, row.1) == pair)?;
            let mut terms = [Term::of(inner, 0), Term::of(inner, 1), other];
            if inner.is(v_lshlrev_b32) {
                terms.swap(0, 1);
            }
            Some(rebuild(outer, fused, &terms))
        }
    }
}

/// `min(max(x, low), high)`, or the other way round, with constant bounds in order.
pub(super) fn clamp_with_median(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let &(min, max, median) = MEDIANS.iter().find(|row| instr.is(row.0) || instr.is(row.1))?;
    let ty = median.info().defs[0];
    let is_min = instr.is(min);
    // The median of a NaN and two bounds is the lower, which only min(max(..)) agrees with.
    if !is_min && ty.is_float() && super::floats::minds_special_floats(optimizer, instr) {
        return None;
    }
    let constant = |term: Term| {
        let bits = optimizer.constant(term.operand)?;
        let value = match ty {
            Type::F32 => f64::from(f32::from_bits(bits)),
            // Floats of one sign are ordered as their bits are.
            Type::F16 if bits & 0x8000 != 0 => -f64::from(bits & 0x7fff),
            Type::F16 | Type::U16 => f64::from(bits as u16),
            Type::I16 => f64::from(bits as i16),
            Type::I32 => f64::from(bits as i32),
            _ => f64::from(bits),
        };
        term.is_plain().then_some(value)
    };
    let opposite = if is_min { max } else { min };
    let mut candidates = inner_operations(optimizer, instr).filter(|(inner, _)| inner.is(opposite));
    candidates.find_map(|(inner, outer_bound)| {
        let side = (0..2).find(|&side| constant(Term::of(inner, side)).is_some())?;
        let inner_bound = Term::of(inner, side);
        let (low, high) =
            if is_min { (inner_bound, outer_bound) } else { (outer_bound, inner_bound) };
        let is_in_order = constant(low)? <= constant(high)?;
        is_in_order.then(|| rebuild(instr, median, &[low, high, Term::of(inner, 1 - side)]))
    })
}
