//! Functions on floats that both emulators need, written without branches or calls so that a loop
//! over lanes is vectorised. The tests hold each to the library function that it stands in for.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use crate::simd::Lanes;

pub const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0xff << 23;

const HALF_SIGN: u32 = 1 << 15;
const HALF_INFINITY: u32 = 0x7c00;
const HALF_QUIET_NAN: u32 = 0x7e00;
/// A float has this many more bits of mantissa than a half.
const EXTRA_BITS: u32 = 13;
/// The difference between the biases of their exponents, in its place in a float.
const REBIAS: u32 = (127 - 15) << 23;
/// The least normal half, and the step between those below it.
const LEAST_NORMAL_HALF: f32 = 1.0 / (1 << 14) as f32;
const DENORMAL_STEP: f32 = 1.0 / (1 << 24) as f32;
/// Adding this rounds a small float to a whole number, and leaves that in the lowest bits.
const NO_FRACTION: f32 = (1 << 23) as f32;

/// What [`PI`] lacks of π.
const PI_REMAINDER: f64 = 1.224_646_799_147_353_2e-16;

/// The chips have no 32-bit denormals: such a result keeps only its sign.
#[inline(always)]
pub fn flush(bits: u32) -> u32 {
    if bits & EXPONENT == 0 { bits & SIGN } else { bits }
}

/// What a comparison makes of an operand.
#[inline(always)]
pub fn flushed_operand(bits: u32) -> f32 {
    f32::from_bits(flush(bits))
}

#[inline(always)]
pub fn is_nan(bits: u32) -> bool {
    f32::from_bits(bits).is_nan()
}

/// For each lane's double, a float that is a NaN or infinite only if the double is.
pub fn narrowed_doubles(low: &Lanes, high: &Lanes) -> Lanes {
    std::array::from_fn(|lane| {
        let double = f64::from_bits(u64::from(high[lane]) << 32 | u64::from(low[lane]));
        if double.is_finite() { 0 } else { (double as f32).to_bits() }
    })
}

/// Clamps to 0 and 1, and turns a NaN into zero.
#[inline(always)]
pub fn saturate(value: f32) -> f32 {
    let positive = if value > 0.0 { value } else { 0.0 };
    if positive < 1.0 { positive } else { 1.0 }
}

/// A NaN loses, and -0 is less than +0.
#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    // Equal floats can differ only in the sign of a zero.
    let sign = if a == b { a.to_bits() } else { 0 };
    let least = if (a < b) | b.is_nan() { a } else { b };
    f32::from_bits(least.to_bits() | sign)
}

#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    -min(-a, -b)
}

/// The hardware measures angles in whole turns.
#[inline(always)]
pub fn sine_of_turns(turns: f32) -> f32 {
    let angle = radians(turns);
    // The sine is symmetric about a quarter turn.
    let mirrored = (PI - angle.abs() + PI_REMAINDER).copysign(angle);
    sine(if angle.abs() > FRAC_PI_2 { mirrored } else { angle })
}

#[inline(always)]
pub fn cosine_of_turns(turns: f32) -> f32 {
    sine(FRAC_PI_2 - radians(turns).abs() + PI_REMAINDER / 2.0)
}

/// From -π to π.
#[inline(always)]
fn radians(turns: f32) -> f64 {
    f64::from(turns - turns.round_ties_even()) * TAU
}

/// Within a quarter turn, ten terms of Taylor's series are as exact as a double.
#[inline(always)]
fn sine(angle: f64) -> f32 {
    const COEFFICIENTS: [f64; 10] = {
        let mut all = [1.0; 10];
        let mut term = 1;
        while term < all.len() {
            all[term] = -all[term - 1] / (2 * term * (2 * term + 1)) as f64;
            term += 1;
        }
        all
    };
    let square = angle * angle;
    // Two terms at a time, so that each step need not wait for all of the one before.
    let pair = |first: usize| COEFFICIENTS[first] + COEFFICIENTS[first + 1] * square;
    let fourth = square * square;
    let sum =
        pair(0) + fourth * (pair(2) + fourth * (pair(4) + fourth * (pair(6) + fourth * pair(8))));
    (angle * sum) as f32
}

/// The half in the low 16 bits.
#[inline(always)]
pub fn from_half(bits: u32) -> f32 {
    let magnitude = bits & (HALF_SIGN - 1);
    let moved = magnitude << EXTRA_BITS;
    let denormal = (magnitude as i32 as f32 * DENORMAL_STEP).to_bits();
    let finite = if magnitude & HALF_INFINITY == 0 { denormal } else { moved + REBIAS };
    let quiet = if magnitude > HALF_INFINITY { HALF_QUIET_NAN << EXTRA_BITS } else { 0 };
    let widened = if magnitude >= HALF_INFINITY { moved | EXPONENT | quiet } else { finite };
    f32::from_bits(widened | (bits & HALF_SIGN) << 16)
}

/// Rounds to the nearest half, and in a tie to the even one.
#[inline(always)]
pub fn to_half(value: f32) -> u32 {
    let bits = value.to_bits() & !SIGN;
    let is_odd = bits >> EXTRA_BITS & 1;
    let rounded = bits + (1 << (EXTRA_BITS - 1)) - 1 + is_odd;
    narrow(value, rounded, value.abs() / DENORMAL_STEP, HALF_INFINITY)
}

#[inline(always)]
pub fn to_half_towards_zero(value: f32) -> u32 {
    let largest = if value.is_infinite() { HALF_INFINITY } else { HALF_INFINITY - 1 };
    narrow(value, value.to_bits() & !SIGN, (value.abs() / DENORMAL_STEP).floor(), largest)
}

/// The half for `value`: a normal one is cut from `magnitude`, and a denormal has so many `steps`.
#[inline(always)]
fn narrow(value: f32, magnitude: u32, steps: f32, largest: u32) -> u32 {
    let normal = (magnitude.wrapping_sub(REBIAS) >> EXTRA_BITS).min(largest);
    let denormal = (steps + NO_FRACTION).to_bits() & (HALF_SIGN - 1);
    let number = if value.abs() < LEAST_NORMAL_HALF { denormal } else { normal };
    let nan = HALF_QUIET_NAN | value.to_bits() >> EXTRA_BITS & (HALF_SIGN - 1);
    (if value.is_nan() { nan } else { number }) | (value.to_bits() & SIGN) >> 16
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::*;

    /// Floats of every size, with each half and what lies around the ties between halves.
    fn floats() -> impl Iterator<Item = f32> {
        let halves = (0..=u16::MAX).map(|bits| f16::from_bits(bits).to_f32().to_bits());
        let near = halves.flat_map(|bits| [0, 0xfff, 0x1000, 0x1001].map(|more| bits + more));
        (0..=u32::MAX).step_by(9973).chain(near).map(f32::from_bits)
    }

    #[test]
    fn halves_convert_as_the_library_does() {
        for bits in 0..=u16::MAX {
            assert_eq!(from_half(bits.into()).to_bits(), f16::from_bits(bits).to_f32().to_bits());
        }
        for value in floats() {
            let nearest = f16::from_f32(value);
            assert_eq!(to_half(value), u32::from(nearest.to_bits()), "{value:e}");
            let inwards = nearest.to_bits() - u16::from(nearest.to_f32().abs() > value.abs());
            assert_eq!(to_half_towards_zero(value), u32::from(inwards), "{value:e}");
        }
    }

    #[test]
    fn sines_have_the_bits_of_libm() {
        for turns in floats().filter(|turns| turns.is_finite()) {
            assert_eq!(sine_of_turns(turns), libm::sin(radians(turns)) as f32, "{turns:e}");
            assert_eq!(cosine_of_turns(turns), libm::cos(radians(turns)) as f32, "{turns:e}");
        }
        assert!(sine_of_turns(f32::INFINITY).is_nan());
    }

    #[test]
    fn the_least_of_two_is_that_of_libm() {
        let values = [f32::NEG_INFINITY, -1.0, -0.0, 0.0, 2.0, f32::NAN];
        for (a, b) in itertools::iproduct!(values, values) {
            assert_eq!(min(a, b).to_bits(), libm::fminimum_numf(a, b).to_bits(), "{a}, {b}");
            assert_eq!(max(a, b).to_bits(), libm::fmaximum_numf(a, b).to_bits(), "{a}, {b}");
        }
    }
}
