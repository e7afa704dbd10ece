//! The steps that the compiler does not vectorise well for wasm, written in its own instructions.
//! Each does what its namesake in `portable.rs` does.

use std::arch::wasm32::*;

use super::{HALF_WAVE, HalfWave, SPARE_BITS};

#[inline(always)]
fn load(words: [u32; 4]) -> v128 {
    bytemuck::cast(words)
}

#[inline(always)]
fn unpack(vector: v128) -> [u32; 4] {
    bytemuck::cast(vector)
}

#[target_feature(enable = "simd128")]
#[inline]
pub fn fill(values: &mut [u32], value: u32) {
    for four in values.as_chunks_mut().0 {
        *four = unpack(u32x4_splat(value));
    }
}

#[target_feature(enable = "simd128")]
#[inline]
pub fn mask_where(values: &HalfWave, test: impl Fn(u32) -> bool) -> u32 {
    let mut outcomes = [0; HALF_WAVE];
    for (outcome, &value) in outcomes.iter_mut().zip(values) {
        *outcome = if test(value) { u32::MAX } else { 0 };
    }
    let mut passed = 0;
    for (index, &four) in outcomes.as_chunks().0.iter().enumerate() {
        passed |= u32::from(u32x4_bitmask(load(four))) << (4 * index);
    }
    passed
}

#[target_feature(enable = "simd128")]
#[inline]
pub fn multiply_add_in_doubles(sources: [&HalfWave; 3], results: &mut HalfWave) -> bool {
    let widen = |floats| {
        let high = u64x2_shuffle::<1, 1>(floats, floats);
        [f64x2_promote_low_f32x4(floats), f64x2_promote_low_f32x4(high)]
    };
    let mut ties = u32x4_splat(0);
    for (index, results) in results.as_chunks_mut().0.iter_mut().enumerate() {
        let a = widen(load(sources[0].as_chunks().0[index]));
        let b = widen(load(sources[1].as_chunks().0[index]));
        let c = widen(load(sources[2].as_chunks().0[index]));
        let low = f64x2_add(f64x2_mul(a[0], b[0]), c[0]);
        let high = f64x2_add(f64x2_mul(a[1], b[1]), c[1]);
        // The compiler narrows a lane at a time unless the zeros beside each pair are used too.
        let upper = f32x4_demote_f64x2_zero(high);
        let upper = u64x2_shuffle::<1, 0>(upper, upper);
        *results = unpack(v128_or(f32x4_demote_f64x2_zero(low), upper));

        let low_words = u32x4_shuffle::<0, 2, 4, 6>(low, high);
        let spare_bits = u32x4_shl(low_words, u32::BITS - SPARE_BITS);
        ties = v128_or(ties, u32x4_eq(spare_bits, u32x4_splat(1 << 31)));
    }
    v128_any_true(ties)
}

#[target_feature(enable = "simd128")]
#[inline]
pub fn interpolate(from: [u32; 4], to: [u32; 4], weight: f32) -> [u32; 4] {
    let from = load(from);
    unpack(f32x4_add(from, f32x4_mul(f32x4_sub(load(to), from), f32x4_splat(weight))))
}

#[target_feature(enable = "simd128")]
#[inline]
pub fn transpose([a, b, c, d]: [[u32; 4]; 4]) -> [[u32; 4]; 4] {
    let interleave = |first, second| {
        [u32x4_shuffle::<0, 4, 1, 5>(first, second), u32x4_shuffle::<2, 6, 3, 7>(first, second)]
    };
    // Interleaving twice, each time rows that are two apart, brings each column together.
    let [left_ac, right_ac] = interleave(load(a), load(c));
    let [left_bd, right_bd] = interleave(load(b), load(d));
    bytemuck::cast([interleave(left_ac, left_bd), interleave(right_ac, right_bd)])
}
