//! The steps that `wasm.rs` has its own versions of, as plain loops.

use super::{HalfWave, is_tie, sum_in_doubles};

#[inline(always)]
pub fn fill(values: &mut [u32], value: u32) {
    values.fill(value);
}

/// A bit for each value that passes the test.
#[inline(always)]
pub fn mask_where(values: &HalfWave, test: impl Fn(u32) -> bool) -> u32 {
    let mut passed = 0;
    for (bit, &value) in values.iter().enumerate() {
        passed |= if test(value) { 1 << bit } else { 0 };
    }
    passed
}

/// Rounds each [`sum_in_doubles`] to a float, and tells whether any [was a tie](is_tie).
#[inline(always)]
pub fn multiply_add_in_doubles([a, b, c]: [&HalfWave; 3], results: &mut HalfWave) -> bool {
    let mut has_tie = false;
    for (lane, result) in results.iter_mut().enumerate() {
        let sum = sum_in_doubles([a[lane], b[lane], c[lane]]);
        *result = (sum as f32).to_bits();
        has_tie |= is_tie(sum);
    }
    has_tie
}

/// Four floats, each `weight` of the way from one to the other.
#[inline(always)]
pub fn interpolate(from: [u32; 4], mut to: [u32; 4], weight: f32) -> [u32; 4] {
    for (to, from) in to.iter_mut().zip(from) {
        let from = f32::from_bits(from);
        *to = (from + (f32::from_bits(*to) - from) * weight).to_bits();
    }
    to
}

#[inline(always)]
pub fn transpose(rows: [[u32; 4]; 4]) -> [[u32; 4]; 4] {
    let [a, b, c, d] = rows;
    let column = |at: usize| [a[at], b[at], c[at], d[at]];
    [column(0), column(1), column(2), column(3)]
}
