//! Evaluates built-in functions on constants.

use rspirv::spirv::{GlslStd450Op as Ext, Op};

use super::{Operand, binary, matrix};
use crate::builtin::intrinsic::Intrinsic::{self, *};
use crate::scalar::{Class, Scalar};
use crate::types::Numeric;

pub fn evaluate(intrinsic: Intrinsic, operands: &[Operand], result: Numeric) -> Option<Vec<u64>> {
    let (first, components) = (operands[0], 0..result.count());
    let encode = |value| result.scalar.encode_real(value);
    if let Some(bits) = repack(intrinsic, first, result) {
        return Some(bits);
    }
    match intrinsic {
        Componentwise(op) => {
            Some(components.map(|index| binary(op, first, operands[1], index)).collect())
        }
        Select => Some(
            components
                .map(|index| operands[operands[2].bits(index) as usize].bits(index))
                .collect(),
        ),
        _ if first.shape.scalar.is_float() => {
            let vectors: Vec<Vec<f64>> = operands.iter().map(|operand| operand.reals()).collect();
            let by_component =
                |index| real(intrinsic, arguments(operands, |operand| operand.real(index)));
            let values = geometric(intrinsic, &vectors, result)
                .or_else(|| components.map(by_component).collect())?;
            let flushes = intrinsic == Math(Ext::Ldexp) && result.scalar == Scalar::Float;
            // As in Mesa, `ldexp` gives no denormals.
            let flush = |value: f64| {
                if flushes && value.abs() < f32::MIN_POSITIVE.into() { value * 0.0 } else { value }
            };
            Some(values.into_iter().map(flush).map(encode).collect())
        }
        Core(Op::Any) => Some(vec![first.bits.contains(&1).into()]),
        Core(Op::All) => Some(vec![(!first.bits.contains(&0)).into()]),
        _ => components
            .map(|index| {
                integer(
                    intrinsic,
                    arguments(operands, |operand| operand.integer(index)),
                    first.shape.scalar,
                )
            })
            .map(|value| Some(result.scalar.encode_integer(value?)))
            .collect(),
    }
}

fn arguments<T: Default>(operands: &[Operand], read: impl Fn(Operand) -> T) -> [T; 4] {
    std::array::from_fn(|index| {
        operands.get(index).map(|&operand| read(operand)).unwrap_or_default()
    })
}

fn clamp(x: f64, low: f64, high: f64) -> f64 {
    libm::fmin(libm::fmax(x, low), high)
}

fn real(intrinsic: Intrinsic, [x, y, z, _]: [f64; 4]) -> Option<f64> {
    let op = match intrinsic {
        Math(op) => op,
        OfThree(op) => return real(Math(op), [real(Math(op), [x, y, 0.0, 0.0])?, z, 0.0, 0.0]),
        Median => return Some(libm::fmax(libm::fmin(x, y), libm::fmin(libm::fmax(x, y), z))),
        Core(Op::FMod) => return Some(x - y * libm::floor(x / y)),
        Core(
            Op::DPdx | Op::DPdxFine | Op::DPdxCoarse | Op::DPdy | Op::DPdyFine | Op::DPdyCoarse,
        ) => return Some(0.0),
        Core(Op::Fwidth | Op::FwidthFine | Op::FwidthCoarse) => return Some(0.0),
        Core(Op::IsNan) => return Some(u8::from(x.is_nan()).into()),
        Core(Op::IsInf) => return Some(u8::from(x.is_infinite()).into()),
        _ => return None,
    };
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
        Ext::FSign => (i8::from(x > 0.0) - i8::from(x < 0.0)).into(),
        Ext::Floor => libm::floor(x),
        Ext::Ceil => libm::ceil(x),
        Ext::Trunc => libm::trunc(x),
        Ext::Round | Ext::RoundEven => libm::rint(x),
        Ext::Fract => x - libm::floor(x),
        Ext::FMin => libm::fmin(x, y),
        Ext::FMax => libm::fmax(x, y),
        Ext::FClamp => clamp(x, y, z),
        Ext::FMix => x * (1.0 - z) + y * z,
        // As when the shader runs, a NaN is not below the edge, and it is clamped to the lower bound.
        Ext::Step => 1.0 - f64::from(u8::from(y < x)),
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
    let mask = |bits: i128| (1i128 << bits.clamp(0, 32)) - 1;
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
        Math(Ext::FindSMsb) => x.max(!x).checked_ilog2().map_or(-1, i128::from),
        Core(Op::LogicalNot) => x ^ 1,
        Core(Op::BitCount) => scalar.encode_integer(x).count_ones().into(),
        Core(Op::BitReverse) => ((x as u32).reverse_bits() >> (32 - scalar.bits())).into(),
        Core(Op::BitFieldInsert) => x & !(mask(w) << (z & 31)) | (y & mask(w)) << (z & 31),
        Core(Op::BitFieldSExtract) => {
            let field = x >> (y & 31) & mask(z);
            if scalar.class() == Class::Signed && field > mask(z) >> 1 {
                field | !mask(z)
            } else {
                field
            }
        }
        _ => return None,
    })
}

/// The functions that work on whole vectors and matrices.
fn geometric(intrinsic: Intrinsic, arguments: &[Vec<f64>], result: Numeric) -> Option<Vec<f64>> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let length = |a: &[f64]| libm::sqrt(dot(a, a));
    let scale = |a: &[f64], factor: f64| a.iter().map(|a| a * factor).collect::<Vec<_>>();
    let subtract = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>();
    let (rows, columns) = (usize::from(result.rows), usize::from(result.columns));
    Some(match (intrinsic, arguments) {
        (Core(Op::Dot), [a, b]) => vec![dot(a, b)],
        (Math(Ext::Length), [a]) => vec![length(a)],
        (Math(Ext::Distance), [a, b]) => vec![length(&subtract(a, b))],
        (Math(Ext::Normalize), [a]) => scale(a, 1.0 / length(a)),
        (Math(Ext::Cross), [a, b]) => {
            [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).to_vec()
        }
        (Math(Ext::FaceForward), [n, i, reference]) => {
            scale(n, if dot(reference, i) < 0.0 { 1.0 } else { -1.0 })
        }
        (Math(Ext::Reflect), [i, n]) => subtract(i, &scale(n, 2.0 * dot(n, i))),
        (Math(Ext::Refract), [i, n, eta]) => {
            match 1.0 - eta[0] * eta[0] * (1.0 - dot(n, i) * dot(n, i)) {
                ..0.0 => vec![0.0; rows],
                k => subtract(&scale(i, eta[0]), &scale(n, eta[0] * dot(n, i) + libm::sqrt(k))),
            }
        }
        (Core(Op::OuterProduct), [column, row]) => {
            row.iter().flat_map(|&factor| scale(column, factor)).collect()
        }
        (Core(Op::Transpose), [a]) => {
            (0..a.len()).map(|at| a[at % rows * columns + at / rows]).collect()
        }
        (Math(Ext::Determinant), [a]) => vec![matrix::determinant(a)],
        (Math(Ext::MatrixInverse), [a]) => matrix::inverse(a),
        _ => return None,
    })
}

/// The functions that move bits between components of different widths.
fn repack(intrinsic: Intrinsic, operand: Operand, result: Numeric) -> Option<Vec<u64>> {
    // The type of each packed field, and for a normalised one the integer that stands for 1.
    let (field, one): (Scalar, Option<f64>) = match intrinsic {
        Core(Op::Bitcast) if operand.bits.len() == result.count() => {
            return Some(operand.bits.to_vec());
        }
        Core(Op::Bitcast) if result.is_scalar() => (operand.shape.scalar, None),
        Core(Op::Bitcast) => (result.scalar, None),
        Math(Ext::PackDouble2x32 | Ext::UnpackDouble2x32) => (Scalar::Uint, None),
        Math(Ext::PackHalf2x16 | Ext::UnpackHalf2x16) => (Scalar::Half, None),
        Math(Ext::PackUnorm2x16 | Ext::UnpackUnorm2x16) => (Scalar::Uint16, Some(65535.0)),
        Math(Ext::PackSnorm2x16 | Ext::UnpackSnorm2x16) => (Scalar::Int16, Some(32767.0)),
        Math(Ext::PackUnorm4x8 | Ext::UnpackUnorm4x8) => (Scalar::Uint8, Some(255.0)),
        Math(Ext::PackSnorm4x8 | Ext::UnpackSnorm4x8) => (Scalar::Int8, Some(127.0)),
        _ => return None,
    };
    let width = field.bits() as usize;
    let lowest = if matches!(field, Scalar::Int8 | Scalar::Int16) { -1.0 } else { 0.0 };
    let pack = |index: usize| match one {
        // The product is rounded to a `float` first, as it is when the shader runs.
        Some(one) => field.encode_real(
            libm::rintf((clamp(operand.real(index), lowest, 1.0) * one) as f32).into(),
        ),
        None => operand.shape.scalar.convert(operand.bits(index), field),
    };
    let unpack = |bits: u64| match one {
        Some(one) => result.scalar.encode_real((field.real(bits) / one).max(-1.0)),
        None => field.convert(bits, result.scalar),
    };
    Some(if result.is_scalar() {
        vec![(0..operand.bits.len()).map(|index| pack(index) << (index * width)).sum()]
    } else {
        (0..result.count())
            .map(|index| unpack(operand.bits[0] >> (index * width) & u64::MAX >> (64 - width)))
            .collect()
    })
}
