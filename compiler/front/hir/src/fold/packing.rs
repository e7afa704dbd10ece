//! Folds bit casts, and the functions that pack a vector into one scalar or unpack it again.
//! The first component is always in the lowest bits.

use rspirv::spirv::{GlslStd450Op as Ext, Op};

use super::operand::Operand;
use crate::intrinsic::Intrinsic::{self, Core, Math};
use crate::scalar::{Class, Scalar};
use crate::types::Numeric;

/// How one component is kept in the packed scalar.
#[derive(Clone, Copy)]
enum Field {
    /// Converted to this type.
    Plain(Scalar),
    /// As an integer whose greatest value stands for 1.
    Normalised(Scalar),
}

impl Field {
    fn scalar(self) -> Scalar {
        let (Field::Plain(scalar) | Field::Normalised(scalar)) = self;
        scalar
    }

    fn pack(self, bits: u64, from: Scalar) -> u64 {
        match self {
            Field::Plain(field) => from.convert(bits, field),
            Field::Normalised(field) => {
                let lowest = if field.class() == Class::Signed { -1.0 } else { 0.0 };
                let clamped = libm::fmin(libm::fmax(from.real(bits), lowest), 1.0);
                // The product is rounded to 32 bits first, as it is when the shader runs.
                let scaled = (clamped * greatest(field)) as f32;
                field.encode_real(libm::rintf(scaled).into())
            }
        }
    }

    fn unpack(self, bits: u64, to: Scalar) -> u64 {
        match self {
            Field::Plain(field) => field.convert(bits, to),
            // The most negative integer would be a little below -1.
            Field::Normalised(field) => {
                to.encode_real((field.real(bits) / greatest(field)).max(-1.0))
            }
        }
    }
}

fn greatest(integer: Scalar) -> f64 {
    let sign_bits = u32::from(integer.class() == Class::Signed);
    (integer.mask() >> sign_bits) as f64
}

/// `None` if the function is not one of these.
pub fn evaluate(intrinsic: Intrinsic, operand: Operand, result: Numeric) -> Option<Vec<u64>> {
    let field = match intrinsic {
        Core(Op::Bitcast) if operand.scalars.len() == result.count() => {
            return Some(operand.scalars.to_vec());
        }
        Core(Op::Bitcast) if result.is_scalar() => Field::Plain(operand.shape.scalar),
        Core(Op::Bitcast) => Field::Plain(result.scalar),
        Math(Ext::PackDouble2x32 | Ext::UnpackDouble2x32) => Field::Plain(Scalar::Uint),
        Math(Ext::PackHalf2x16 | Ext::UnpackHalf2x16) => Field::Plain(Scalar::Half),
        Math(Ext::PackUnorm2x16 | Ext::UnpackUnorm2x16) => Field::Normalised(Scalar::Uint16),
        Math(Ext::PackSnorm2x16 | Ext::UnpackSnorm2x16) => Field::Normalised(Scalar::Int16),
        Math(Ext::PackUnorm4x8 | Ext::UnpackUnorm4x8) => Field::Normalised(Scalar::Uint8),
        Math(Ext::PackSnorm4x8 | Ext::UnpackSnorm4x8) => Field::Normalised(Scalar::Int8),
        _ => return None,
    };
    let width = field.scalar().bits() as usize;
    if result.is_scalar() {
        let mut packed = 0;
        for (index, &bits) in operand.scalars.iter().enumerate() {
            packed |= field.pack(bits, operand.shape.scalar) << (index * width);
        }
        return Some(vec![packed]);
    }
    let component = |index: usize| {
        let bits = (operand.bits(0) >> (index * width)) & field.scalar().mask();
        field.unpack(bits, result.scalar)
    };
    Some((0..result.count()).map(component).collect())
}
