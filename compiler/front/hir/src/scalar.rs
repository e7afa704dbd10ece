//! The scalar types, and how a constant of each is kept in 64 bits: as its own bit pattern, with
//! zeros above it.

use half::f16;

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

/// The bits of a quiet NaN with no sign and no payload.
const CANONICAL_NAN: u64 = 0x7ff8 << 48;

use Scalar::*;

impl Scalar {
    pub const ALL: [Scalar; 12] =
        [Bool, Int8, Uint8, Int16, Uint16, Int, Uint, Int64, Uint64, Half, Float, Double];

    pub fn class(self) -> Class {
        match self {
            Bool => Class::Bool,
            Int8 | Int16 | Int | Int64 => Class::Signed,
            Uint8 | Uint16 | Uint | Uint64 => Class::Unsigned,
            Half | Float | Double => Class::Float,
        }
    }

    /// A boolean takes 32 bits in a buffer.
    pub fn bits(self) -> u32 {
        match self {
            Int8 | Uint8 => 8,
            Int16 | Uint16 | Half => 16,
            Bool | Int | Uint | Float => 32,
            Int64 | Uint64 | Double => 64,
        }
    }

    pub fn bytes(self) -> u32 {
        self.bits() / 8
    }

    pub fn is_float(self) -> bool {
        self.class() == Class::Float
    }

    pub fn is_integer(self) -> bool {
        matches!(self.class(), Class::Signed | Class::Unsigned)
    }

    /// The scalar of the same width in another class, or else this one.
    pub fn with_class(self, class: Class) -> Scalar {
        let fits = |other: &Scalar| other.class() == class && other.bits() == self.bits();
        Scalar::ALL.into_iter().find(fits).unwrap_or(self)
    }

    /// The value of an integer or boolean constant. An `i128` holds those of every type.
    pub fn integer(self, bits: u64) -> i128 {
        if self.class() != Class::Signed {
            return bits.into();
        }
        // Shifting up to the top and back again extends the sign.
        let unused = 64 - self.bits();
        ((bits << unused) as i64 >> unused).into()
    }

    /// The value of any constant, as a real number.
    pub fn real(self, bits: u64) -> f64 {
        match self {
            Half => f16::from_bits(bits as u16).to_f64(),
            Float => f32::from_bits(bits as u32).into(),
            Double => f64::from_bits(bits),
            _ => self.integer(bits) as f64,
        }
    }

    /// The constant with this value. An integer that is too large wraps round.
    pub fn encode_integer(self, value: i128) -> u64 {
        match self.class() {
            Class::Bool => (value != 0).into(),
            Class::Float => self.encode_real(value as f64),
            Class::Signed | Class::Unsigned => value as u64 & self.mask(),
        }
    }

    /// The nearest float, or the integer with the fraction cut off.
    pub fn encode_real(self, value: f64) -> u64 {
        // Hosts differ in the NaN that they compute, and the output must not.
        let value = if value.is_nan() { f64::from_bits(CANONICAL_NAN) } else { value };
        match self {
            Bool => (value != 0.0).into(),
            Half => f16::from_f64(value).to_bits().into(),
            Float => (value as f32).to_bits().into(),
            Double => value.to_bits(),
            _ => self.encode_integer(value as i128),
        }
    }

    /// Converts a constant of this type to another.
    pub fn convert(self, bits: u64, to: Scalar) -> u64 {
        if self == to {
            bits
        } else if self.is_float() {
            to.encode_real(self.real(bits))
        } else {
            to.encode_integer(self.integer(bits))
        }
    }

    /// Ones in all the bits that a constant of this type uses.
    pub(crate) fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }
}
