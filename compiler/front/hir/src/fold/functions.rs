//! Folds calls of built-in functions.
//!
//! The mathematics is `libm`'s and not the host's, so that every host gives the same bits.

use rspirv::spirv::{GlslStd450Op as Ext, Op};

use super::operand::{Operand, binary};
use super::{linear_algebra, packing};
use crate::intrinsic::Intrinsic::{self, *};
use crate::scalar::{Class, Scalar};
use crate::types::Numeric;

/// `None` if the function cannot be folded. There is at least one operand.
pub fn evaluate(intrinsic: Intrinsic, operands: &[Operand], result: Numeric) -> Option<Vec<u64>> {
    let first = operands[0];
    if let Some(scalars) = packing::evaluate(intrinsic, first, result) {
        return Some(scalars);
    }
    let components = 0..result.count();
    match intrinsic {
        Componentwise(op) => {
            Some(components.map(|index| binary(op, first, operands[1], index)).collect())
        }
        Select => {
            let pick = |index| {
                let holds = operands[2].bits(index) != 0;
                let chosen = if holds { operands[1] } else { first };
                chosen.bits(index)
            };
            Some(components.map(pick).collect())
        }
        Core(Op::Any) => Some(vec![first.scalars.contains(&1).into()]),
        Core(Op::All) => Some(vec![(!first.scalars.contains(&0)).into()]),
        _ if first.shape.scalar.is_float() => on_floats(intrinsic, operands, result),
        _ => on_integers(intrinsic, operands, result),
    }
}

fn on_floats(intrinsic: Intrinsic, operands: &[Operand], result: Numeric) -> Option<Vec<u64>> {
    let vectors: Vec<Vec<f64>> = operands.iter().map(|operand| operand.reals()).collect();
    let component = |index| real(intrinsic, arguments(operands, |operand| operand.real(index)));
    let mut values = match linear_algebra::evaluate(intrinsic, &vectors, result) {
        Some(values) => values,
        None => (0..result.count()).map(component).collect::<Option<_>>()?,
    };
    // As in Mesa, `ldexp` gives no denormals.
    if intrinsic == Math(Ext::Ldexp) && result.scalar == Scalar::Float {
        for value in &mut values {
            if value.abs() < f32::MIN_POSITIVE.into() {
                *value = 0.0_f64.copysign(*value);
            }
        }
    }
    Some(values.into_iter().map(|value| result.scalar.encode_real(value)).collect())
}

fn on_integers(intrinsic: Intrinsic, operands: &[Operand], result: Numeric) -> Option<Vec<u64>> {
    let component = |index| {
        let arguments = arguments(operands, |operand| operand.integer(index));
        let value = integer(intrinsic, arguments, operands[0].shape.scalar)?;
        Some(result.scalar.encode_integer(value))
    };
    (0..result.count()).map(component).collect()
}

/// One component of each operand, and zeros where there are fewer than `N` operands.
fn arguments<T: Default, const N: usize>(
    operands: &[Operand],
    read: impl Fn(Operand) -> T,
) -> [T; N] {
    std::array::from_fn(|index| operands.get(index).copied().map(&read).unwrap_or_default())
}

fn clamp(x: f64, low: f64, high: f64) -> f64 {
    libm::fmin(libm::fmax(x, low), high)
}

fn one_if(holds: bool) -> f64 {
    if holds { 1.0 } else { 0.0 }
}

fn real(intrinsic: Intrinsic, [x, y, z]: [f64; 3]) -> Option<f64> {
    Some(match intrinsic {
        Math(op) => math(op, x, y, z)?,
        OfThree(Ext::FMin) => libm::fmin(libm::fmin(x, y), z),
        OfThree(_) => libm::fmax(libm::fmax(x, y), z),
        Median => libm::fmax(libm::fmin(x, y), libm::fmin(libm::fmax(x, y), z)),
        Core(Op::FMod) => x - y * libm::floor(x / y),
        Core(Op::FRem) => libm::fmod(x, y),
        Core(Op::IsNan) => one_if(x.is_nan()),
        Core(Op::IsInf) => one_if(x.is_infinite()),
        // A constant is the same in the neighbouring pixels.
        Core(Op::DPdx | Op::DPdxFine | Op::DPdxCoarse)
        | Core(Op::DPdy | Op::DPdyFine | Op::DPdyCoarse)
        | Core(Op::Fwidth | Op::FwidthFine | Op::FwidthCoarse) => 0.0,
        _ => return None,
    })
}

fn math(op: Ext, x: f64, y: f64, z: f64) -> Option<f64> {
    Some(match op {
        Ext::Radians => x.to_radians(),
        Ext::Degrees => x.to_degrees(),
        Ext::Sin => libm::sin(x),
        Ext::Cos => libm::cos(x),
        Ext::Tan => libm::tan(x),
        Ext::Asin => libm::asin(x),
        Ext::Acos => libm::acos(x),
        Ext::Atan => libm::atan(x),
        Ext::Atan2 => libm::atan2(x, y),
        Ext::Sinh => libm::sinh(x),
        Ext::Cosh => libm::cosh(x),
        Ext::Tanh => libm::tanh(x),
        Ext::Asinh => libm::asinh(x),
        Ext::Acosh => libm::acosh(x),
        Ext::Atanh => libm::atanh(x),
        Ext::Pow => libm::pow(x, y),
        Ext::Exp => libm::exp(x),
        Ext::Log => libm::log(x),
        Ext::Exp2 => libm::exp2(x),
        Ext::Log2 => libm::log2(x),
        Ext::Sqrt => libm::sqrt(x),
        Ext::InverseSqrt => 1.0 / libm::sqrt(x),
        Ext::FAbs => x.abs(),
        Ext::FSign => one_if(x > 0.0) - one_if(x < 0.0),
        Ext::Floor => libm::floor(x),
        Ext::Ceil => libm::ceil(x),
        Ext::Trunc => libm::trunc(x),
        Ext::Round | Ext::RoundEven => libm::rint(x),
        Ext::Fract => x - libm::floor(x),
        Ext::FMin => libm::fmin(x, y),
        Ext::FMax => libm::fmax(x, y),
        Ext::FClamp => clamp(x, y, z),
        Ext::FMix => x * (1.0 - z) + y * z,
        // As when the shader runs, a NaN is not below the edge.
        Ext::Step => 1.0 - one_if(y < x),
        Ext::SmoothStep => {
            let t = clamp((z - x) / (y - x), 0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        Ext::Fma => libm::fma(x, y, z),
        Ext::Ldexp => libm::ldexp(x, y as i32),
        _ => return None,
    })
}

fn integer(intrinsic: Intrinsic, [x, y, z, w]: [i128; 4], scalar: Scalar) -> Option<i128> {
    Some(match intrinsic {
        Math(Ext::FAbs) => x.abs(),
        Math(Ext::FSign) => x.signum(),
        Math(Ext::FMin) => x.min(y),
        Math(Ext::FMax) => x.max(y),
        Math(Ext::FClamp) => x.max(y).min(z),
        OfThree(Ext::FMin) => x.min(y).min(z),
        OfThree(_) => x.max(y).max(z),
        Median => x.min(y).max(x.max(y).min(z)),
        Math(Ext::FindILsb) if x == 0 => -1,
        Math(Ext::FindILsb) => x.trailing_zeros().into(),
        Math(Ext::FindSMsb) => {
            // In a negative number, it is the highest 0 that is sought.
            let bits = if x < 0 { !x } else { x };
            bits.checked_ilog2().map_or(-1, i128::from)
        }
        Core(Op::LogicalNot) => x ^ 1,
        Core(Op::BitCount) => scalar.encode_integer(x).count_ones().into(),
        Core(Op::BitReverse) => ((x as u32).reverse_bits() >> (32 - scalar.bits())).into(),
        Core(Op::BitFieldInsert) => insert_field(x, y, z, w),
        Core(Op::BitFieldSExtract) => extract_field(x, y, z, scalar),
        _ => return None,
    })
}

/// A field that does not fit in 32 bits is undefined, so its offset and width are cut down.
fn field_mask(width: i128) -> i128 {
    (1 << width.clamp(0, 32)) - 1
}

fn insert_field(base: i128, field: i128, offset: i128, width: i128) -> i128 {
    let offset = offset.rem_euclid(32);
    let mask = field_mask(width);
    (base & !(mask << offset)) | ((field & mask) << offset)
}

fn extract_field(base: i128, offset: i128, width: i128, scalar: Scalar) -> i128 {
    let mask = field_mask(width);
    let field = (base >> offset.rem_euclid(32)) & mask;
    let is_negative = scalar.class() == Class::Signed && field > mask >> 1;
    if is_negative { field | !mask } else { field }
}
