//! How far two floats may be apart and both be right.
//!
//! That is measured, not guessed. Runs that round in other ways move a result by some *spread*, and
//! a correct implementation may stray a few times as far. Floats are given as their bits.

/// One step of an 8-bit channel, and a little for filtering with other weights.
const TEXEL_TOLERANCE: f32 = 2.5 / 255.0;
/// How many times its spread a value may be off.
const MARGIN: f32 = 8.0;
/// A mismatch must be this many times as large as any that chance makes among the runs that measure
/// the spread.
const ABOVE_CHANCE: usize = 4;

/// Bits that differ are never at distance zero, unless both are a zero or a NaN.
pub fn distance(first: u32, second: u32) -> f32 {
    let [a, b] = [first, second].map(f32::from_bits);
    if first == second || (a.is_nan() && b.is_nan()) {
        return 0.0;
    }
    let distance = (a - b).abs();
    // A small integer in a buffer looks like a denormal, and must not pass for nearly zero.
    if distance.is_nan() || a.is_subnormal() || b.is_subnormal() { f32::INFINITY } else { distance }
}

/// The distance that rounding explains in a value with this spread.
pub fn allowed_by(spread: f32) -> f32 {
    MARGIN * spread
}

/// The distance from `expected` that a picture would hide.
pub fn hidden_in_picture(expected: u32) -> f32 {
    let size = f32::from_bits(expected).abs();
    TEXEL_TOLERANCE * if size.is_finite() { size.max(1.0) } else { 1.0 }
}

/// Whether so many wrong values mean something, if a correct run may have `by_chance` of them. A
/// few runs miss what rounding seldom does, such as lighting a star where a hash passes 0.99.
pub fn is_above_chance(wrong: usize, by_chance: usize) -> bool {
    wrong > ABOVE_CHANCE * by_chance
}
