//! What the ALU instructions that stand alone compute. A predicate or a kill gives all ones where
//! its test holds.

use r600_isa::{AluOp, Chip};
use sim::float::flushed_operand as operand;
use sim::simd::Kernel;
use sim::{float, kernel};

use crate::lanes::Lanes;

/// A kernel on floats. These chips have no denormals: a result that would be one is zero.
macro_rules! float {
    (each |$($name:ident),*| $value:expr) => { kernel!(each f32: |$($name),*| flushed($value)) };
    (|$($name:ident),*| $value:expr) => { kernel!(f32: |$($name),*| flushed($value)) };
}

// The steps of the joint operations.
pub const ADD: Kernel = float!(|a, b| a + b);
pub const GREATER: Kernel = float!(|a, b| float::max(a, b));
pub const ADD_INTEGERS: Kernel = kernel!(u32: |a, b| a.wrapping_add(b));

pub fn product(is_ieee: bool) -> Kernel {
    if is_ieee { float!(|a, b| a * b) } else { float!(|a, b| legacy_product(a, b)) }
}

/// Runs a kernel on these lanes. The result has the taint of all the sources.
#[inline(always)]
pub fn apply(kernel: Kernel, [a, b, c]: [&Lanes; 3], result: &mut Lanes, lanes: u64) {
    kernel([&a.bits, &b.bits, &c.bits], &mut result.bits, lanes);
    result.taint = a.taint | b.taint | c.taint;
}

/// `None` for an opcode that needs more than its own sources, or that is not emulated.
pub fn kernel(op: AluOp, chip: &Chip) -> Option<Kernel> {
    use AluOp::*;
    Some(match op {
        Mov | MovaInt => kernel!(u32: |a| a),
        Add => ADD,
        Mul => product(false),
        MulIeee => product(true),
        Max => float!(|a, b| if a >= b { a } else { b }),
        Min => float!(|a, b| if a < b { a } else { b }),
        MaxDx10 => GREATER,
        MinDx10 => float!(|a, b| float::min(a, b)),
        Fract => float!(|a| a - a.floor()),
        Trunc => float!(|a| a.trunc()),
        Ceil => float!(|a| a.ceil()),
        Rndne => float!(|a| a.round_ties_even()),
        Floor => float!(|a| a.floor()),
        Muladd => float!(|a, b, c| legacy_product(a, b) + c),
        MuladdM2 => float!(|a, b, c| (legacy_product(a, b) + c) * 2.0),
        MuladdM4 => float!(|a, b, c| (legacy_product(a, b) + c) * 4.0),
        MuladdD2 => float!(|a, b, c| (legacy_product(a, b) + c) * 0.5),
        MuladdIeee => float!(|a, b, c| a * b + c),
        Fma => float!(|a, b, c| a.mul_add(b, c)),

        ExpIeee => float!(each | a | libm::exp2f(a)),
        LogIeee => float!(each | a | libm::log2f(a)),
        LogClamped => float!(each | a | clamped(libm::log2f(a))),
        RecipIeee => float!(|a| a.recip()),
        RecipClamped => float!(|a| clamped(a.recip())),
        RecipFf => float!(|a| zero_for_infinity(a.recip())),
        RecipsqrtIeee => float!(|a| a.sqrt().recip()),
        RecipsqrtClamped => float!(|a| clamped(a.sqrt().recip())),
        RecipsqrtFf => float!(|a| zero_for_infinity(a.sqrt().recip())),
        SqrtIeee => float!(|a| a.sqrt()),
        Sin => float!(|a| float::sine_of_turns(a)),
        Cos => float!(|a| float::cosine_of_turns(a)),

        AndInt => kernel!(u32: |a, b| a & b),
        OrInt => kernel!(u32: |a, b| a | b),
        XorInt => kernel!(u32: |a, b| a ^ b),
        NotInt => kernel!(u32: |a| !a),
        AddInt => ADD_INTEGERS,
        SubInt => kernel!(u32: |a, b| a.wrapping_sub(b)),
        MaxInt => kernel!(i32: |a, b| a.max(b)),
        MinInt => kernel!(i32: |a, b| a.min(b)),
        MaxUint => kernel!(u32: |a, b| a.max(b)),
        MinUint => kernel!(u32: |a, b| a.min(b)),
        AshrInt => kernel!(shift i32: 0 by 1, wrapping_shr),
        LshrInt => kernel!(shift u32: 0 by 1, wrapping_shr),
        LshlInt => kernel!(shift u32: 0 by 1, wrapping_shl),
        MulloInt | MulloUint => kernel!(u32: |a, b| a.wrapping_mul(b)),
        MulhiInt => kernel!(i32: |a, b| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        MulhiUint => kernel!(u32: |a, b| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        RecipUint => {
            kernel!(u32: |a| (1u64 << 32)
                .checked_div(a.into())
                .map_or(u32::MAX, |it| it.min(u32::MAX.into()) as u32))
        }
        AddcUint => kernel!(u32: |a, b| u32::from(b > !a)),
        SubbUint => kernel!(u32: |a, b| u32::from(a < b)),
        MulUint24 => kernel!(u32: |a, b| (low24(a) * low24(b)) as u32),
        MulhiUint24 => kernel!(u32: |a, b| ((low24(a) * low24(b)) >> 32) as u32),
        MuladdUint24 => kernel!(u32: |a, b, c| c.wrapping_add((low24(a) * low24(b)) as u32)),
        MulInt24 => kernel!(i32: |a, b| (a << 8 >> 8).wrapping_mul(b << 8 >> 8)),
        MuladdInt24 => {
            kernel!(i32: |a, b, c| (a << 8 >> 8).wrapping_mul(b << 8 >> 8).wrapping_add(c))
        }

        BfrevInt => kernel!(u32: |a| a.reverse_bits()),
        BfmInt => kernel!(u32: |a, b| ((1u32 << (a & 31)) - 1) << (b & 31)),
        BfeUint => kernel!(u32: |a, b, c| field(a, b, c, false)),
        BfeInt => kernel!(u32: |a, b, c| field(a, b, c, true)),
        BfiInt => kernel!(u32: |a, b, c| a & b | !a & c),
        BitAlignInt => {
            kernel!(u32: |a, b, c| ((u64::from(a) << 32 | u64::from(b)) >> (c & 31)) as u32)
        }
        ByteAlignInt => {
            kernel!(u32: |a, b, c| ((u64::from(a) << 32 | u64::from(b)) >> (8 * (c & 3))) as u32)
        }
        BcntInt => kernel!(u32: |a| a.count_ones()),
        FfbhUint => kernel!(u32: |a| position_or_none(a.leading_zeros())),
        FfblInt => kernel!(u32: |a| position_or_none(a.trailing_zeros())),
        FfbhInt => kernel!(u32: |a| position_or_none(a.leading_zeros().max(a.leading_ones()))),

        // Such a chip rounds, which is why its compiler must truncate first.
        FltToInt if chip.truncate_before_conversion => kernel!(f32: |a| a.round_ties_even() as i32),
        FltToUint if chip.truncate_before_conversion => {
            kernel!(f32: |a| a.round_ties_even() as u32)
        }
        FltToInt => kernel!(u32: |a| f32::from_bits(a) as i32 as u32),
        FltToUint => kernel!(u32: |a| f32::from_bits(a) as u32),
        FltToIntRpi => kernel!(u32: |a| (f32::from_bits(a) + 0.5).floor() as i32 as u32),
        FltToIntFloor | MovaFloor => kernel!(u32: |a| f32::from_bits(a).floor() as i32 as u32),
        IntToFlt => kernel!(u32: |a| (a as i32 as f32).to_bits()),
        UintToFlt => kernel!(u32: |a| (a as f32).to_bits()),
        Flt32ToFlt16 => kernel!(u32: |a| float::to_half(f32::from_bits(a))),
        Flt16ToFlt32 => kernel!(u32: |a| float::from_half(a).to_bits()),
        Ubyte0Flt => kernel!(u32: |a| f32::from(a as u8)),
        Ubyte1Flt => kernel!(u32: |a| f32::from((a >> 8) as u8)),
        Ubyte2Flt => kernel!(u32: |a| f32::from((a >> 16) as u8)),
        Ubyte3Flt => kernel!(u32: |a| f32::from((a >> 24) as u8)),

        Sete => kernel!(u32: |a, b| f32::from(operand(a) == operand(b))),
        Setgt => kernel!(u32: |a, b| f32::from(operand(a) > operand(b))),
        Setge => kernel!(u32: |a, b| f32::from(operand(a) >= operand(b))),
        Setne => kernel!(u32: |a, b| f32::from(operand(a) != operand(b))),
        SeteDx10 | PredSete | Kille => kernel!(u32: |a, b| operand(a) == operand(b)),
        SetgtDx10 | PredSetgt | Killgt => kernel!(u32: |a, b| operand(a) > operand(b)),
        SetgeDx10 | PredSetge | Killge => kernel!(u32: |a, b| operand(a) >= operand(b)),
        SetneDx10 | PredSetne | Killne => kernel!(u32: |a, b| operand(a) != operand(b)),
        SeteInt | PredSeteInt | KilleInt => kernel!(u32: |a, b| a == b),
        SetneInt | PredSetneInt | KillneInt => kernel!(u32: |a, b| a != b),
        SetgtInt | PredSetgtInt | KillgtInt => kernel!(i32: |a, b| a > b),
        SetgeInt | PredSetgeInt | KillgeInt => kernel!(i32: |a, b| a >= b),
        SetgtUint | PredSetgtUint | KillgtUint => kernel!(u32: |a, b| a > b),
        SetgeUint | PredSetgeUint | KillgeUint => kernel!(u32: |a, b| a >= b),
        _ => return None,
    })
}

/// For a conditional move, the test of its first source.
pub fn chooser(op: AluOp) -> Option<Kernel> {
    Some(match op {
        AluOp::Cnde => kernel!(u32: |a| operand(a) == 0.0),
        AluOp::Cndgt => kernel!(u32: |a| operand(a) > 0.0),
        AluOp::Cndge => kernel!(u32: |a| operand(a) >= 0.0),
        AluOp::CndeInt => kernel!(i32: |a| a == 0),
        AluOp::CndgtInt => kernel!(i32: |a| a > 0),
        AluOp::CndgeInt => kernel!(i32: |a| a >= 0),
        _ => return None,
    })
}

/// One of `CUBE`'s results: t, s, twice the major axis, and the face.
pub fn cube(slot: usize) -> Kernel {
    match slot {
        0 => kernel!(each f32: |x, y, z| sim::cube_axes([x, y, z]).1[1]),
        1 => kernel!(each f32: |x, y, z| sim::cube_axes([x, y, z]).1[0]),
        2 => kernel!(each f32: |x, y, z| 2.0 * sim::cube_axes([x, y, z]).1[2]),
        _ => kernel!(each f32: |x, y, z| sim::cube_axes([x, y, z]).0 as f32),
    }
}

#[inline(always)]
pub fn flushed(value: f32) -> u32 {
    float::flush(value.to_bits())
}

/// As in Direct3D 9: zero times anything is zero, even times infinity or a NaN.
#[inline(always)]
fn legacy_product(a: f32, b: f32) -> f32 {
    if (a == 0.0) | (b == 0.0) { 0.0 } else { a * b }
}

#[inline(always)]
fn low24(value: u32) -> u64 {
    u64::from(value & 0xff_ffff)
}

#[inline(always)]
fn clamped(value: f32) -> f32 {
    value.clamp(f32::MIN, f32::MAX)
}

#[inline(always)]
fn zero_for_infinity(value: f32) -> f32 {
    if value.is_infinite() { 0f32.copysign(value) } else { value }
}

#[inline(always)]
fn field(value: u32, offset: u32, width: u32, signed: bool) -> u32 {
    let offset = offset % 32;
    let width = width % 32;
    // The field moves to the top of the word, so that shifting it down extends its sign.
    let unused_above = 32u32.saturating_sub(offset + width);
    let shift = (32 - width).max(offset);
    match (width, signed) {
        (0, _) => 0,
        (_, true) => ((value << unused_above) as i32 >> shift) as u32,
        (_, false) => value << unused_above >> shift,
    }
}

/// A search for a bit gives all ones if there is none.
#[inline(always)]
fn position_or_none(count: u32) -> u32 {
    if count == 32 { u32::MAX } else { count }
}
