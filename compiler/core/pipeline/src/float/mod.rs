//! Float controls: how a shader's arithmetic rounds, and what becomes of denormals.
//!
//! A *denormal* is a float too small for the least exponent, which has fewer significant bits. To
//! *flush* one is to make it zero. A shader that asks for nothing leaves both choices to the chip.

mod towards_zero;

use half::f16;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Denormals {
    #[default]
    Any,
    Preserve,
    /// Both the operands and the result of arithmetic are flushed.
    Flush,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rounding {
    /// Every chip then rounds to nearest.
    #[default]
    Any,
    NearestEven,
    TowardsZero,
}

/// The controls of one size of float.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FloatMode {
    pub denormals: Denormals,
    pub rounding: Rounding,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FloatControls {
    pub half: FloatMode,
    pub single: FloatMode,
    pub double: FloatMode,
}

impl FloatControls {
    /// Whether nothing is asked for.
    #[inline]
    pub fn are_default(&self) -> bool {
        *self == Self::default()
    }

    pub fn of(self, bits: u8) -> FloatMode {
        match bits {
            16 => self.half,
            64 => self.double,
            _ => self.single,
        }
    }

    pub fn of_mut(&mut self, bits: u8) -> &mut FloatMode {
        match bits {
            16 => &mut self.half,
            64 => &mut self.double,
            _ => &mut self.single,
        }
    }
}

impl FloatMode {
    pub fn flushes(self) -> bool {
        self.denormals == Denormals::Flush
    }

    pub fn preserves(self) -> bool {
        self.denormals == Denormals::Preserve
    }

    pub fn truncates(self) -> bool {
        self.rounding == Rounding::TowardsZero
    }

    /// The mode that gives what both ask for, unless they contradict each other.
    pub fn merged(self, other: Self) -> Option<Self> {
        Some(Self {
            denormals: agreed(self.denormals, other.denormals)?,
            rounding: agreed(self.rounding, other.rounding)?,
        })
    }

    /// The bits of a float, with a denormal made zero if the mode says so.
    pub fn flushed(self, float: u64, bits: u8) -> u64 {
        let sign = 1 << (bits - 1);
        let is_denormal = (float & (sign - 1)) >> fraction_bits(bits) == 0;
        if self.flushes() && is_denormal { float & sign } else { float }
    }

    /// Rounds a number to a float of so many bits, and flushes it.
    pub fn encode(self, value: f64, bits: u8) -> u64 {
        let nearest = from_double(value, bits);
        let went_outwards = to_double(nearest, bits).abs() > value.abs();
        // The next smaller float in size has the next smaller bits.
        let rounded = nearest - u64::from(self.truncates() && went_outwards);
        self.flushed(rounded, bits)
    }

    /// `a * b + c` as a double, rounded once.
    ///
    /// Rounding towards zero twice is the same as doing it once, so in that mode this also serves
    /// the smaller floats. A sum is `a * 1 + c`, and a product `a * b + -0`.
    pub fn multiply_add(self, a: f64, b: f64, c: f64) -> f64 {
        if self.truncates() { towards_zero::multiply_add(a, b, c) } else { libm::fma(a, b, c) }
    }

    /// `value * 2^exponent` as a double.
    pub fn scale(self, value: f64, exponent: i32) -> f64 {
        if self.truncates() {
            towards_zero::scale(value, exponent)
        } else {
            libm::ldexp(value, exponent)
        }
    }
}

/// What two wishes have in common, where the default is no wish.
fn agreed<T: Default + PartialEq>(first: T, second: T) -> Option<T> {
    if first == T::default() {
        return Some(second);
    }
    (second == T::default() || second == first).then_some(first)
}

fn fraction_bits(bits: u8) -> u32 {
    let digits = match bits {
        16 => f16::MANTISSA_DIGITS,
        64 => f64::MANTISSA_DIGITS,
        _ => f32::MANTISSA_DIGITS,
    };
    digits - 1
}

/// The value of a float of 16, 32 or 64 bits.
#[inline]
pub fn to_double(float: u64, bits: u8) -> f64 {
    match bits {
        16 => f16::from_bits(float as u16).to_f32().into(),
        64 => f64::from_bits(float),
        _ => f32::from_bits(float as u32).into(),
    }
}

/// The nearest float of so many bits. Every NaN becomes the same one, since processors differ in
/// which they make.
#[inline]
pub fn from_double(value: f64, bits: u8) -> u64 {
    match bits {
        16 if value.is_nan() => 0x7e00,
        64 if value.is_nan() => 0x7ff8 << 48,
        _ if value.is_nan() => 0x7fc0_0000,
        16 => f16::from_f32(odd_float(value)).to_bits().into(),
        64 => value.to_bits(),
        _ => (value as f32).to_bits().into(),
    }
}

/// Rounds to a float that is odd unless it is exact. Narrowing that further gives what rounding
/// only once would.
fn odd_float(value: f64) -> f32 {
    let nearest = value as f32;
    let inwards = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(inwards | u32::from(f64::from(nearest) != value))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRUNCATING: FloatMode =
        FloatMode { denormals: Denormals::Any, rounding: Rounding::TowardsZero };

    #[test]
    fn a_double_is_rounded_to_a_half_only_once() {
        // A float has no room for the last term, and would leave a tie.
        let above_tie = 1.0 + libm::ldexp(1.0, -11) + libm::ldexp(1.0, -40);
        assert_eq!(from_double(above_tie, 16), 0x3c01);
        assert_eq!(TRUNCATING.encode(above_tie, 16), 0x3c00);
        assert_eq!(TRUNCATING.encode(-1e9, 16), 0xfbff);
    }

    #[test]
    fn sums_and_products_round_towards_zero() {
        let least = f64::from_bits(1);
        let cases = [
            ([1.0, 1.0, -least], 1f64.next_down()),
            ([-1.0, 1.0, -least], -1.0),
            ([0.1, 10.0, -1.0], libm::ldexp(1.0, -54)),
            ([f64::MAX, 2.0, -0.0], f64::MAX),
            ([3.0 * least, 0.5, -0.0], least),
            ([least, -0.75, -0.0], -0.0),
            ([2.0, 3.0, -6.0], 0.0),
            ([f64::INFINITY, 2.0, 1.0], f64::INFINITY),
        ];
        for ([a, b, c], expected) in cases {
            let result = TRUNCATING.multiply_add(a, b, c);
            assert_eq!(result.to_bits(), expected.to_bits(), "{a:e} * {b:e} + {c:e}");
        }
    }
}
