//! What the ALU instructions that stand alone compute. A predicate or a kill gives all ones where
//! its test holds.

use std::f64::consts::TAU;

use half::f16;
use r600_isa::AluOp;

use crate::lanes::Lanes;

#[inline]
fn uints(a: &Lanes, b: &Lanes, c: &Lanes, operation: impl Fn(u32, u32, u32) -> u32) -> Lanes {
    let bits = Lanes::from_fn(|lane| operation(a.bits[lane], b.bits[lane], c.bits[lane])).bits;
    Lanes { bits, taint: a.taint | b.taint | c.taint }
}

/// Only the side that is chosen passes its taint on.
fn choose(a: &Lanes, b: &Lanes, c: &Lanes, test: impl Fn(u32) -> bool) -> Lanes {
    let mut result = *c;
    result.blend(b, a.mask(test));
    result.taint |= a.taint;
    result
}

pub fn product(ieee: bool) -> AluOp {
    if ieee { AluOp::MulIeee } else { AluOp::Mul }
}

/// As in Direct3D 9: zero times anything is zero, even times infinity or a NaN.
fn legacy_product(a: f32, b: f32) -> f32 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

/// These chips have no denormals: a result that would be one is zero.
#[inline]
pub fn flushed_bits(value: f32) -> u32 {
    if value.is_subnormal() { 0f32.copysign(value) } else { value }.to_bits()
}

#[inline]
fn all_ones_if(holds: bool) -> u32 {
    u32::from(holds).wrapping_neg()
}

fn clamped(value: f32) -> f32 {
    value.clamp(f32::MIN, f32::MAX)
}

fn zero_for_infinity(value: f32) -> f32 {
    if value.is_infinite() { 0f32.copysign(value) } else { value }
}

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
fn position_or_none(count: u32) -> u32 {
    if count == 32 { u32::MAX } else { count }
}

/// `None` for an opcode that is not emulated. Sources that the opcode lacks must repeat one that it
/// has.
pub fn compute(op: AluOp, a: &Lanes, b: &Lanes, c: &Lanes) -> Option<Lanes> {
    use AluOp::*;
    /// Applies an expression to each lane, with the sources read by `$read`, and makes its value
    /// bits with `$write`.
    macro_rules! lanewise {
        ($read:expr, $write:expr, |$($name:ident),*| $body:expr) => {
            uints(a, b, c, |a, b, c| {
                let [$($name,)* ..] = [a, b, c].map($read);
                $write($body)
            })
        };
    }
    macro_rules! float { ($($rest:tt)*) => { lanewise!(f32::from_bits, flushed_bits, $($rest)*) }; }
    macro_rules! uint { ($($rest:tt)*) => { lanewise!(u32::from, u32::from, $($rest)*) }; }
    macro_rules! int {
        ($($rest:tt)*) => { lanewise!(u32::cast_signed, i32::cast_unsigned, $($rest)*) };
    }
    macro_rules! test {
        ($read:expr, $($rest:tt)*) => { lanewise!($read, all_ones_if, $($rest)*) };
    }
    let low24 = |value: u32| u64::from(value & 0xff_ffff);
    Some(match op {
        Add => float!(|a, b| a + b),
        Mul => float!(|a, b| legacy_product(a, b)),
        MulIeee => float!(|a, b| a * b),
        Max => float!(|a, b| if a >= b { a } else { b }),
        Min => float!(|a, b| if a < b { a } else { b }),
        MaxDx10 => float!(|a, b| libm::fmaximum_numf(a, b)),
        MinDx10 => float!(|a, b| libm::fminimum_numf(a, b)),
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
        Fma => float!(|a, b, c| libm::fmaf(a, b, c)),

        ExpIeee => float!(|a| libm::exp2f(a)),
        LogIeee => float!(|a| libm::log2f(a)),
        LogClamped => float!(|a| clamped(libm::log2f(a))),
        RecipIeee => float!(|a| a.recip()),
        RecipClamped => float!(|a| clamped(a.recip())),
        RecipFf => float!(|a| zero_for_infinity(a.recip())),
        RecipsqrtIeee => float!(|a| a.sqrt().recip()),
        RecipsqrtClamped => float!(|a| clamped(a.sqrt().recip())),
        RecipsqrtFf => float!(|a| zero_for_infinity(a.sqrt().recip())),
        SqrtIeee => float!(|a| a.sqrt()),
        Sin => float!(|a| libm::sin(f64::from(a) * TAU) as f32),
        Cos => float!(|a| libm::cos(f64::from(a) * TAU) as f32),

        AndInt => uint!(|a, b| a & b),
        OrInt => uint!(|a, b| a | b),
        XorInt => uint!(|a, b| a ^ b),
        NotInt => uint!(|a| !a),
        AddInt => uint!(|a, b| a.wrapping_add(b)),
        SubInt => uint!(|a, b| a.wrapping_sub(b)),
        MaxInt => int!(|a, b| a.max(b)),
        MinInt => int!(|a, b| a.min(b)),
        MaxUint => uint!(|a, b| a.max(b)),
        MinUint => uint!(|a, b| a.min(b)),
        AshrInt => int!(|a, b| a >> (b & 31)),
        LshrInt => uint!(|a, b| a >> (b & 31)),
        LshlInt => uint!(|a, b| a << (b & 31)),
        MulloInt | MulloUint => uint!(|a, b| a.wrapping_mul(b)),
        MulhiInt => int!(|a, b| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        MulhiUint => uint!(|a, b| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        RecipUint => {
            uint!(|a| (1u64 << 32)
                .checked_div(a.into())
                .map_or(u32::MAX, |it| it.min(u32::MAX.into()) as u32))
        }
        AddcUint => uint!(|a, b| a.overflowing_add(b).1),
        SubbUint => uint!(|a, b| a < b),
        MulUint24 => uint!(|a, b| (low24(a) * low24(b)) as u32),
        MulhiUint24 => uint!(|a, b| ((low24(a) * low24(b)) >> 32) as u32),
        MuladdUint24 => uint!(|a, b, c| c.wrapping_add((low24(a) * low24(b)) as u32)),
        MulInt24 => int!(|a, b| (a << 8 >> 8).wrapping_mul(b << 8 >> 8)),
        MuladdInt24 => int!(|a, b, c| (a << 8 >> 8).wrapping_mul(b << 8 >> 8).wrapping_add(c)),

        BfrevInt => uint!(|a| a.reverse_bits()),
        BfmInt => uint!(|a, b| ((1u32 << (a & 31)) - 1) << (b & 31)),
        BfeUint => uint!(|a, b, c| field(a, b, c, false)),
        BfeInt => uint!(|a, b, c| field(a, b, c, true)),
        BfiInt => uint!(|a, b, c| a & b | !a & c),
        BitAlignInt => uint!(|a, b, c| ((u64::from(a) << 32 | u64::from(b)) >> (c & 31)) as u32),
        ByteAlignInt => {
            uint!(|a, b, c| ((u64::from(a) << 32 | u64::from(b)) >> (8 * (c & 3))) as u32)
        }
        BcntInt => uint!(|a| a.count_ones()),
        FfbhUint => uint!(|a| position_or_none(a.leading_zeros())),
        FfblInt => uint!(|a| position_or_none(a.trailing_zeros())),
        FfbhInt => uint!(|a| position_or_none(a.leading_zeros().max(a.leading_ones()))),

        FltToInt => uint!(|a| f32::from_bits(a) as i32 as u32),
        FltToUint => uint!(|a| f32::from_bits(a) as u32),
        FltToIntRpi => uint!(|a| (f32::from_bits(a) + 0.5).floor() as i32 as u32),
        FltToIntFloor | MovaFloor => uint!(|a| f32::from_bits(a).floor() as i32 as u32),
        IntToFlt => uint!(|a| (a as i32 as f32).to_bits()),
        UintToFlt => uint!(|a| (a as f32).to_bits()),
        Flt32ToFlt16 => uint!(|a| f16::from_f32(f32::from_bits(a)).to_bits()),
        Flt16ToFlt32 => uint!(|a| f16::from_bits(a as u16).to_f32().to_bits()),
        Ubyte0Flt | Ubyte1Flt | Ubyte2Flt | Ubyte3Flt => {
            uint!(|a| f32::from(a.to_le_bytes()[op as usize - Ubyte0Flt as usize]).to_bits())
        }

        Sete => float!(|a, b| f32::from(a == b)),
        Setgt => float!(|a, b| f32::from(a > b)),
        Setge => float!(|a, b| f32::from(a >= b)),
        Setne => float!(|a, b| f32::from(a != b)),
        SeteDx10 | PredSete | Kille => test!(f32::from_bits, |a, b| a == b),
        SetgtDx10 | PredSetgt | Killgt => test!(f32::from_bits, |a, b| a > b),
        SetgeDx10 | PredSetge | Killge => test!(f32::from_bits, |a, b| a >= b),
        SetneDx10 | PredSetne | Killne => test!(f32::from_bits, |a, b| a != b),
        SeteInt | PredSeteInt | KilleInt => test!(u32::from, |a, b| a == b),
        SetneInt | PredSetneInt | KillneInt => test!(u32::from, |a, b| a != b),
        SetgtInt | PredSetgtInt | KillgtInt => test!(u32::cast_signed, |a, b| a > b),
        SetgeInt | PredSetgeInt | KillgeInt => test!(u32::cast_signed, |a, b| a >= b),
        SetgtUint | PredSetgtUint | KillgtUint => test!(u32::from, |a, b| a > b),
        SetgeUint | PredSetgeUint | KillgeUint => test!(u32::from, |a, b| a >= b),
        Cnde => choose(a, b, c, |a| f32::from_bits(a) == 0.0),
        Cndgt => choose(a, b, c, |a| f32::from_bits(a) > 0.0),
        Cndge => choose(a, b, c, |a| f32::from_bits(a) >= 0.0),
        CndeInt => choose(a, b, c, |a| a == 0),
        CndgtInt => choose(a, b, c, |a| a as i32 > 0),
        CndgeInt => choose(a, b, c, |a| a as i32 >= 0),
        _ => return None,
    })
}

/// One of `CUBE`'s results: t, s, twice the major axis, and the face.
pub fn cube([x, y, z]: [&Lanes; 3], slot: usize) -> Lanes {
    uints(x, y, z, |x, y, z| {
        let (face, [s, t, major]) = sim::cube_axes([x, y, z].map(f32::from_bits));
        let results = [t, s, 2.0 * major, face as f32];
        results[slot].to_bits()
    })
}
