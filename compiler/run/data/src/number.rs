//! The types of number that files and buffers hold, and exact conversion between them.

use std::fmt;

use core_pipeline::ScalarKind;
use half::f16;
use serde::{Deserialize, Serialize};

/// Wide enough to hold any [`NumberType`] exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    /// Reads `3`, `0xff`, `-1.5e3`, `nan`, `inf`, `true` and `false`.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(digits) = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
            return u64::from_str_radix(digits, 16).ok().map(|bits| Self::Integer(bits.into()));
        }
        match text.parse() {
            // As an integer, `-0` would lose its sign.
            Ok(0) if text.starts_with('-') => Some(Self::Float(-0.0)),
            Ok(integer) => Some(Self::Integer(integer)),
            Err(_) if text.eq_ignore_ascii_case("true") => Some(Self::Integer(1)),
            Err(_) if text.eq_ignore_ascii_case("false") => Some(Self::Integer(0)),
            Err(_) => text.parse().ok().map(Self::Float),
        }
    }

    /// Rounds an integer above 2⁵³.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    pub fn is_exact_as_f64(self) -> bool {
        !matches!(self, Self::Integer(integer) if integer as f64 as i128 != integer)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}

/// Named as in NumPy, and always little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum NumberType {
    Int8,
    Int16,
    Int32,
    Int64,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Float16,
    Float32,
    Float64,
}

impl NumberType {
    /// The type of a shader's scalar as it lies in a buffer, where a `bool` takes 32 bits.
    pub fn of(kind: ScalarKind, bit_size: u8) -> Self {
        match (kind, bit_size) {
            (ScalarKind::Float, 16) => Self::Float16,
            (ScalarKind::Float, 64) => Self::Float64,
            (ScalarKind::Float, _) => Self::Float32,
            (ScalarKind::Int, 8) => Self::Int8,
            (ScalarKind::Int, 16) => Self::Int16,
            (ScalarKind::Int, 64) => Self::Int64,
            (ScalarKind::Int, _) => Self::Int32,
            (ScalarKind::Uint, 8) => Self::Uint8,
            (ScalarKind::Uint, 16) => Self::Uint16,
            (ScalarKind::Uint, 64) => Self::Uint64,
            (ScalarKind::Uint | ScalarKind::Bool, _) => Self::Uint32,
        }
    }

    #[inline]
    pub fn kind(self) -> ScalarKind {
        match self {
            Self::Int8 | Self::Int16 | Self::Int32 | Self::Int64 => ScalarKind::Int,
            Self::Uint8 | Self::Uint16 | Self::Uint32 | Self::Uint64 => ScalarKind::Uint,
            Self::Float16 | Self::Float32 | Self::Float64 => ScalarKind::Float,
        }
    }

    /// In bytes.
    #[inline]
    pub fn size(self) -> usize {
        match self {
            Self::Int8 | Self::Uint8 => 1,
            Self::Int16 | Self::Uint16 | Self::Float16 => 2,
            Self::Int32 | Self::Uint32 | Self::Float32 => 4,
            Self::Int64 | Self::Uint64 | Self::Float64 => 8,
        }
    }

    /// The number at the start of `bytes`.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> Number {
        let mut word = [0; 8];
        word[..self.size()].copy_from_slice(&bytes[..self.size()]);
        let bits = u64::from_le_bytes(word);
        let spare = 64 - 8 * self.size();
        match self {
            Self::Float16 => Number::Float(f16::from_bits(bits as u16).to_f64()),
            Self::Float32 => Number::Float(f32::from_bits(bits as u32).into()),
            Self::Float64 => Number::Float(f64::from_bits(bits)),
            _ if self.kind() == ScalarKind::Int => {
                Number::Integer(((bits << spare) as i64 >> spare).into())
            }
            _ => Number::Integer(bits.into()),
        }
    }

    /// The number in this type. A float may round, but `None` is for what would change more: a
    /// fraction as an integer, or anything out of range.
    #[inline]
    pub fn bits_of(self, number: Number) -> Option<u64> {
        if self.kind() == ScalarKind::Float {
            let wide = number.to_f64();
            let (bits, is_finite) = match self {
                Self::Float16 => {
                    let half = f16::from_f64(wide);
                    (half.to_bits().into(), half.is_finite())
                }
                Self::Float32 => ((wide as f32).to_bits().into(), (wide as f32).is_finite()),
                _ => (wide.to_bits(), wide.is_finite()),
            };
            return (is_finite == wide.is_finite()).then_some(bits);
        }
        let integer = match number {
            Number::Integer(integer) => integer,
            Number::Float(float) if float.fract() == 0.0 => float as i128,
            Number::Float(_) => return None,
        };
        let values = 1i128 << (8 * self.size());
        let lowest = if self.kind() == ScalarKind::Int { -values / 2 } else { 0 };
        (lowest..lowest + values).contains(&integer).then_some(integer as u64)
    }

    /// Stores the number at the start of `bytes`, unless [`bits_of`](Self::bits_of) refuses it.
    #[inline]
    pub fn write(self, number: Number, bytes: &mut [u8]) -> Option<()> {
        let bits = self.bits_of(number)?;
        bytes[..self.size()].copy_from_slice(&bits.to_le_bytes()[..self.size()]);
        Some(())
    }

    /// The number at the start of `bytes`, in digits that read back as the same.
    pub fn show(self, bytes: &[u8]) -> String {
        match self.read(bytes) {
            // As an `f64` it would be printed with many more digits.
            Number::Float(float) if self != Self::Float64 => format!("{:?}", float as f32),
            number => number.to_string(),
        }
    }
}
