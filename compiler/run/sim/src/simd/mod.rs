//! Loops over the lanes of a wave, written so that the compiler turns them into vector code.
//!
//! Each works on 32 lanes at a time, whether all of those are active or only one: that is quicker
//! than picking lanes out. The baseline of x86-64 has only short vectors, so there each loop is
//! compiled a second time for AVX2, and the processor decides which runs. In wasm they use its
//! 128-bit vectors, which every browser has.

#[cfg_attr(target_arch = "wasm32", path = "wasm.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "portable.rs")]
mod steps;

use std::ops::Range;

use multiversion::multiversion;
use multiversion::target::target_cfg_f;

pub(crate) use self::steps::interpolate;
use crate::mask::lanes;

pub const MAX_LANES: usize = 64;
const HALF_WAVE: usize = 32;
/// A double has this many more bits of mantissa than a float.
const SPARE_BITS: u32 = 29;

/// 32 bits for each lane.
pub type Lanes = [u32; MAX_LANES];
type HalfWave = [u32; HALF_WAVE];

/// Fills the lanes of a mask from the same lanes of three sources. It may fill others too.
pub type Kernel = fn([&Lanes; 3], &mut Lanes, u64);

/// For each mask of eight lanes, all ones in the lanes that it has.
static EXPANDED_MASKS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut index = 0;
    while index < 8 * 256 {
        let (mask, lane) = (index / 8, index % 8);
        table[mask][lane] = if mask >> lane & 1 != 0 { u32::MAX } else { 0 };
        index += 1;
    }
    table
};

/// Each loop stays a function of its own, since only of parameters does the compiler know that
/// they do not overlap.
macro_rules! for_each_processor {
    ($($function:item)*) => {$(
        #[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
        #[cfg_attr(target_arch = "wasm32", target_feature(enable = "simd128"))]
        #[inline(never)]
        $function
    )*};
}

for_each_processor! {
    /// Runs `work`, whose loops may use the processor's best instructions if it is inlined.
    pub fn vectorised<R, F: FnOnce() -> R>(work: F) -> R {
        work()
    }

    /// Applies `operation` to the lanes of `mask`, and to some others.
    pub fn map<F: Fn(u32, u32, u32) -> u32>(
        a: &Lanes,
        b: &Lanes,
        c: &Lanes,
        results: &mut Lanes,
        mask: u64,
        operation: F,
    ) {
        for_each_half(mask, #[inline(always)] |half| {
            for lane in half {
                results[lane] = operation(a[lane], b[lane], c[lane]);
            }
        });
    }

    /// Applies `operation` to the lanes of `mask` alone. This suits what cannot be vectorised.
    pub fn map_each<F: Fn(u32, u32, u32) -> u32>(
        a: &Lanes,
        b: &Lanes,
        c: &Lanes,
        results: &mut Lanes,
        mask: u64,
        operation: F,
    ) {
        for lane in lanes(mask) {
            results[lane] = operation(a[lane], b[lane], c[lane]);
        }
    }

    /// Calls `work` with each lane of `mask`. It may use vectors within the lane.
    pub fn for_each_lane<F: FnMut(usize)>(mask: u64, work: F) {
        visit_lanes(mask, work);
    }

    /// From four values for each lane to the lanes of each value.
    pub fn transpose(fours: &[[u32; 4]; MAX_LANES], transposed: &mut [Lanes; 4]) {
        for (quad, &square) in fours.as_chunks().0.iter().enumerate() {
            for (values, four) in transposed.iter_mut().zip(steps::transpose(square)) {
                values.as_chunks_mut().0[quad] = four;
            }
        }
    }

    /// Shifts the lanes of `mask`, and some others. Wasm's vectors can only shift all their lanes
    /// equally far, which is what shaders mostly do.
    pub fn shift<F: Fn(u32, u32) -> u32>(
        values: &Lanes,
        distances: &Lanes,
        results: &mut Lanes,
        mask: u64,
        by: F,
    ) {
        let first = distances[mask.trailing_zeros() as usize % MAX_LANES];
        if cfg!(target_arch = "wasm32") && mask_where(distances, mask, move |it| it != first) == 0 {
            return map(values, values, values, results, mask, move |value, _, _| by(value, first));
        }
        map(values, distances, values, results, mask, move |value, far, _| by(value, far));
    }

    /// Changes the lanes of `mask` in place, and some others.
    pub fn update<F: Fn(u32) -> u32>(values: &mut Lanes, mask: u64, change: F) {
        for_each_half(mask, #[inline(always)] |half| {
            for value in &mut values[half] {
                *value = change(*value);
            }
        });
    }

    pub fn fill(values: &mut Lanes, value: u32) {
        steps::fill(values, value);
    }

    /// All ones in the lanes of `mask`, and zeros in the others.
    pub fn expand(values: &mut Lanes, mask: u64) {
        for (eight, byte) in values.as_chunks_mut().0.iter_mut().zip(mask.to_le_bytes()) {
            *eight = EXPANDED_MASKS[usize::from(byte)];
        }
    }

    /// Sets exactly the lanes of `mask`, to what `finish` makes of `values`.
    pub fn blend<F: Fn(u32) -> u32>(target: &mut Lanes, values: &Lanes, mask: u64, finish: F) {
        for_each_half(mask, #[inline(always)] |half| {
            if (mask >> half.start) as u32 == u32::MAX {
                for lane in half {
                    target[lane] = finish(values[lane]);
                }
                return;
            }
            // In a loop over the eights, the compiler would take one lane of each for a vector.
            blend_eight(target, values, mask, half.start, &finish);
            blend_eight(target, values, mask, half.start + 8, &finish);
            blend_eight(target, values, mask, half.start + 16, &finish);
            blend_eight(target, values, mask, half.start + 24, &finish);
        });
    }

    /// The lanes of `mask` whose values pass a test.
    pub fn mask_where<F: Fn(u32) -> bool>(values: &Lanes, mask: u64, test: F) -> u64 {
        let mut passed = 0;
        for_each_half(mask, #[inline(always)] |half| {
            let bits = steps::mask_where(half_of(values, &half), &test);
            passed |= u64::from(bits) << half.start;
        });
        passed & mask
    }

    /// Loads the dword at each lane's offset, and gives the lanes for which `bytes` has none.
    pub fn gather(bytes: &[u8], offsets: &Lanes, mask: u64, values: &mut Lanes) -> u64 {
        let mut missed = 0;
        visit_lanes(mask, #[inline(always)] |lane| {
            match bytes.get(offsets[lane] as usize..).and_then(<[u8]>::first_chunk) {
                Some(&dword) => values[lane] = u32::from_le_bytes(dword),
                None => missed |= 1 << lane,
            }
        });
        missed
    }

    /// The least and the greatest value among the lanes of `mask`, which must have one.
    pub fn bounds(values: &Lanes, mask: u64) -> [u32; 2] {
        let mut taken = [0; MAX_LANES];
        expand(&mut taken, mask);
        let mut least = u32::MAX;
        let mut greatest = 0;
        for (value, taken) in values.iter().zip(taken) {
            least = least.min(value | !taken);
            greatest = greatest.max(value & taken);
        }
        [least, greatest]
    }

    /// `a * b + c` on floats, rounded once.
    pub fn fused_multiply_add(a: &Lanes, b: &Lanes, c: &Lanes, results: &mut Lanes, mask: u64) {
        let has_instruction = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
        if !has_instruction {
            return multiply_add_in_doubles([a, b, c], results, mask);
        }
        for_each_half(mask, #[inline(always)] |half| {
            for lane in half {
                let [a, b, c] = [a[lane], b[lane], c[lane]].map(f32::from_bits);
                results[lane] = a.mul_add(b, c).to_bits();
            }
        });
    }
}

/// Calls `work` with each half of the wave that has a lane in `mask`.
#[inline(always)]
pub fn for_each_half(mask: u64, mut work: impl FnMut(Range<usize>)) {
    if mask as u32 != 0 {
        work(0..HALF_WAVE);
    }
    if mask >> HALF_WAVE != 0 {
        work(HALF_WAVE..MAX_LANES);
    }
}

/// Counting through a full half is quicker than finding its bits.
#[inline(always)]
fn visit_lanes(mask: u64, mut work: impl FnMut(usize)) {
    for first in [0, HALF_WAVE] {
        let bits = (mask >> first) as u32;
        if bits == u32::MAX {
            for lane in first..first + HALF_WAVE {
                work(lane);
            }
        } else {
            for lane in lanes(bits.into()) {
                work(first + lane);
            }
        }
    }
}

#[inline(always)]
fn half_of<'a>(values: &'a Lanes, half: &Range<usize>) -> &'a HalfWave {
    &values.as_chunks().0[half.start / HALF_WAVE]
}

#[inline(always)]
fn blend_eight(
    target: &mut Lanes,
    values: &Lanes,
    mask: u64,
    first: usize,
    finish: impl Fn(u32) -> u32,
) {
    let taken = &EXPANDED_MASKS[usize::from((mask >> first) as u8)];
    for (lane, taken) in (first..first + 8).zip(taken) {
        target[lane] = target[lane] & !taken | finish(values[lane]) & taken;
    }
}

/// A double holds the product of two floats exactly, so only the sum is rounded twice. That goes
/// wrong only if the first rounding lands half way between two floats, and only such a lane takes
/// the slow way.
#[inline(always)]
fn multiply_add_in_doubles([a, b, c]: [&Lanes; 3], results: &mut Lanes, mask: u64) {
    let mut has_tie = false;
    for_each_half(
        mask,
        #[inline(always)]
        |half| {
            let sources = [half_of(a, &half), half_of(b, &half), half_of(c, &half)];
            let results = &mut results.as_chunks_mut().0[half.start / HALF_WAVE];
            has_tie |= steps::multiply_add_in_doubles(sources, results);
        },
    );
    if !has_tie {
        return;
    }
    for lane in lanes(mask) {
        let operands = [a[lane], b[lane], c[lane]];
        let sum = sum_in_doubles(operands);
        if !is_tie(sum) {
            continue;
        }
        let [a, b, c] = operands.map(f32::from_bits);
        let product = f64::from(a) * f64::from(b);
        let was_rounded = sum - product != f64::from(c) || sum - f64::from(c) != product;
        if was_rounded {
            results[lane] = a.mul_add(b, c).to_bits();
        }
    }
}

/// `a * b + c`, from the bits of three floats.
#[inline(always)]
fn sum_in_doubles([a, b, c]: [u32; 3]) -> f64 {
    let widen = |bits| f64::from(f32::from_bits(bits));
    widen(a) * widen(b) + widen(c)
}

/// Whether it lies half way between two floats: its spare bits are a one and then zeros.
#[inline(always)]
fn is_tie(sum: f64) -> bool {
    (sum.to_bits() as u32) << (u32::BITS - SPARE_BITS) == 1 << 31
}

/// A type that a kernel can take a lane's 32 bits for.
pub trait Lane: Copy {
    fn from_word(word: u32) -> Self;
    fn to_word(self) -> u32;
}

macro_rules! lane_types {
    ($($ty:ty: $from:expr, $to:expr;)*) => {$(
        impl Lane for $ty {
            #[inline(always)]
            fn from_word(word: u32) -> Self {
                $from(word)
            }
            #[inline(always)]
            fn to_word(self) -> u32 {
                $to(self)
            }
        }
    )*};
}

lane_types! {
    u32: u32::from, u32::from;
    i32: u32::cast_signed, i32::cast_unsigned;
    f32: f32::from_bits, f32::to_bits;
    bool: |word| word != 0, |holds| u32::from(holds).wrapping_neg();
}

/// A [`Kernel`] from an expression on up to three sources of one type. A `bool` becomes all ones
/// or zero. With `each`, only the active lanes are computed. With `shift`, one source is shifted by
/// another, both given by their numbers.
#[macro_export]
macro_rules! kernel {
    (each $ty:ty: $($expression:tt)*) => { $crate::kernel!(@map_each $ty: $($expression)*) };
    (shift $ty:ty: $value:literal by $distance:literal, $method:ident) => {
        |sources, results, mask| {
            let shifted = |value, distance| <$ty>::$method(value as $ty, distance) as u32;
            $crate::simd::shift(sources[$value], sources[$distance], results, mask, shifted)
        }
    };
    (@$loop:ident $ty:ty: |$($name:ident),*| $value:expr) => {
        |[a, b, c], results, mask| {
            $crate::simd::$loop(a, b, c, results, mask, #[inline(always)] |a, b, c| {
                let read = <$ty as $crate::simd::Lane>::from_word;
                let [$($name,)* ..] = [read(a), read(b), read(c)];
                $crate::simd::Lane::to_word($value)
            })
        }
    };
    ($ty:ty: $($expression:tt)*) => { $crate::kernel!(@map $ty: $($expression)*) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blend_leaves_the_other_lanes_alone() {
        let numbers: Lanes = std::array::from_fn(|lane| lane as u32);
        for mask in [0, 1 << 63, 0xffff_ffff, 0x00f0_0001_8000_7e00, u64::MAX] {
            let mut target = [0; MAX_LANES];
            blend(&mut target, &numbers, mask, |number| number + 1);
            assert_eq!(mask_where(&target, u64::MAX, |value| value != 0), mask);
            assert!(lanes(mask).all(|lane| target[lane] == lane as u32 + 1));
        }
        assert_eq!(bounds(&numbers, 0x0100_0000_0130), [4, 40]);
    }

    #[test]
    fn a_multiply_add_in_doubles_rounds_once() {
        // The square of this lies half way between two floats, so the least addend tips it.
        let root = 1.0 + 1.0 / 4096.0;
        for addend in [0.0, 1e-30, -1e-30, 0.3] {
            let [a, b, c] = [root, root, addend].map(|value: f32| [value.to_bits(); MAX_LANES]);
            let mut results = [0; MAX_LANES];
            multiply_add_in_doubles([&a, &b, &c], &mut results, 1);
            assert_eq!(f32::from_bits(results[0]), libm::fmaf(root, root, addend), "{addend}");
        }
    }
}
