//! The scalar types, and how a constant of each is kept in 64 bits.

use half::f16;

use crate::extension::Extension::*;
use crate::language::{ALWAYS, DOUBLE, GPU_SHADER4, Gate, with};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int,
    Uint,
    Int64,
    Uint64,
    Half,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Bool,
    Signed,
    Unsigned,
    Float,
}

pub struct ScalarInfo {
    pub scalar: Scalar,
    pub name: &'static str,
    /// What comes before `vec` and `mat`.
    pub prefix: &'static str,
    pub class: Class,
    pub bits: u32,
    pub gate: Gate,
}

const fn row(
    scalar: Scalar,
    name: &'static str,
    prefix: &'static str,
    class: Class,
    bits: u32,
    gate: Gate,
) -> ScalarInfo {
    ScalarInfo { scalar, name, prefix, class, bits, gate }
}

const INT8: Gate = with(&[EXT_shader_explicit_arithmetic_types_int8, EXT_shader_8bit_storage]);
const INT16: Gate = with(&[EXT_shader_explicit_arithmetic_types_int16, EXT_shader_16bit_storage]);
const INT64: Gate = with(&[EXT_shader_explicit_arithmetic_types_int64, ARB_shader_ballot]);
const HALF: Gate = with(&[EXT_shader_explicit_arithmetic_types_float16, EXT_shader_16bit_storage]);

/// In the order of [`Scalar`].
pub static SCALARS: [ScalarInfo; 12] = [
    row(Scalar::Bool, "bool", "b", Class::Bool, 32, ALWAYS),
    row(Scalar::Int8, "int8_t", "i8", Class::Signed, 8, INT8),
    row(Scalar::Uint8, "uint8_t", "u8", Class::Unsigned, 8, INT8),
    row(Scalar::Int16, "int16_t", "i16", Class::Signed, 16, INT16),
    row(Scalar::Uint16, "uint16_t", "u16", Class::Unsigned, 16, INT16),
    row(Scalar::Int, "int", "i", Class::Signed, 32, ALWAYS),
    row(Scalar::Uint, "uint", "u", Class::Unsigned, 32, GPU_SHADER4),
    row(Scalar::Int64, "int64_t", "i64", Class::Signed, 64, INT64),
    row(Scalar::Uint64, "uint64_t", "u64", Class::Unsigned, 64, INT64),
    row(Scalar::Half, "float16_t", "f16", Class::Float, 16, HALF),
    row(Scalar::Float, "float", "", Class::Float, 32, ALWAYS),
    row(Scalar::Double, "double", "d", Class::Float, 64, DOUBLE),
];

impl Scalar {
    pub fn info(self) -> &'static ScalarInfo {
        &SCALARS[self as usize]
    }

    pub fn class(self) -> Class {
        self.info().class
    }

    pub fn bits(self) -> u32 {
        self.info().bits
    }

    pub fn is_float(self) -> bool {
        self.class() == Class::Float
    }

    pub fn is_integer(self) -> bool {
        matches!(self.class(), Class::Signed | Class::Unsigned)
    }

    /// The scalar of the same width in another class, if there is one.
    pub fn with_class(self, class: Class) -> Scalar {
        SCALARS
            .iter()
            .find(|info| info.class == class && info.bits == self.bits())
            .map_or(self, |info| info.scalar)
    }

    /// The value of an integer or boolean constant.
    pub fn integer(self, bits: u64) -> i128 {
        let unused = 64 - self.bits();
        if self.class() == Class::Signed {
            ((bits << unused) as i64 >> unused).into()
        } else {
            bits.into()
        }
    }

    /// The value of any constant, as a real number.
    pub fn real(self, bits: u64) -> f64 {
        match self {
            Scalar::Half => f16::from_bits(bits as u16).to_f64(),
            Scalar::Float => f32::from_bits(bits as u32).into(),
            Scalar::Double => f64::from_bits(bits),
            _ => self.integer(bits) as f64,
        }
    }

    pub fn encode_integer(self, value: i128) -> u64 {
        match self.class() {
            Class::Bool => (value != 0).into(),
            Class::Float => self.encode_real(value as f64),
            Class::Signed | Class::Unsigned => value as u64 & (u64::MAX >> (64 - self.bits())),
        }
    }

    pub fn encode_real(self, value: f64) -> u64 {
        // Hosts differ in the NaN that they compute, and the output must not.
        let value = if value.is_nan() { f64::from_bits(0x7ff8 << 48) } else { value };
        match self {
            Scalar::Bool => (value != 0.0).into(),
            Scalar::Half => f16::from_f64(value).to_bits().into(),
            Scalar::Float => (value as f32).to_bits().into(),
            Scalar::Double => value.to_bits(),
            _ => self.encode_integer(value as i128),
        }
    }

    pub fn convert(self, bits: u64, to: Scalar) -> u64 {
        match self.is_float() {
            _ if self == to => bits,
            true => to.encode_real(self.real(bits)),
            false => to.encode_integer(self.integer(bits)),
        }
    }
}
