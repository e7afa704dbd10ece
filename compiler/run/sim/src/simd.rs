//! Loops over the lanes of a wave, written so that the compiler turns them into vector code.
//!
//! Each works on 32 lanes at a time, whether all of those are active or only one: that is quicker
//! than picking lanes out. The baseline of x86-64 has only short vectors, so there each loop is
//! compiled a second time for AVX2, and the processor decides which runs. In wasm they use its
//! 128-bit vectors, which every browser has.

use std::ops::Range;

use multiversion::multiversion;
use multiversion::target::target_cfg_f;

use crate::mask::lanes;

pub const MAX_LANES: usize = 64;
const HALF_WAVE: usize = 32;

/// 32 bits for each lane.
pub type Lanes = [u32; MAX_LANES];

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

    /// Changes the lanes of `mask` in place, and some others.
    pub fn update<F: Fn(u32) -> u32>(values: &mut Lanes, mask: u64, change: F) {
        for_each_half(mask, #[inline(always)] |half| {
            for value in &mut values[half] {
                *value = change(*value);
            }
        });
    }

    pub fn fill(values: &mut Lanes, value: u32) {
        *values = [value; MAX_LANES];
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
            let mut bits = 0u32;
            for (bit, &value) in values[half.clone()].iter().enumerate() {
                bits |= if test(value) { 1 << bit } else { 0 };
            }
            passed |= u64::from(bits) << half.start;
        });
        passed & mask
    }

    /// Loads the dword at each lane's offset, and gives the lanes for which `bytes` has none.
    pub fn gather(bytes: &[u8], offsets: &Lanes, mask: u64, values: &mut Lanes) -> u64 {
        let mut missed = 0;
        for lane in lanes(mask) {
            match bytes.get(offsets[lane] as usize..).and_then(<[u8]>::first_chunk) {
                Some(&dword) => values[lane] = u32::from_le_bytes(dword),
                None => missed |= 1 << lane,
            }
        }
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
    // A double has 29 more bits than a float. Half way is a one and then zeros.
    let is_half_way = |low_bits: u32| low_bits << 3 == 1 << 31;
    let widen = |bits| f64::from(f32::from_bits(bits));
    let mut low_bits = [0; MAX_LANES];
    for_each_half(
        mask,
        #[inline(always)]
        |half| {
            for lane in half {
                let sum = widen(a[lane]) * widen(b[lane]) + widen(c[lane]);
                low_bits[lane] = sum.to_bits() as u32;
                results[lane] = (sum as f32).to_bits();
            }
        },
    );
    for lane in lanes(mask_where(&low_bits, mask, is_half_way)) {
        let product = widen(a[lane]) * widen(b[lane]);
        let addend = widen(c[lane]);
        let sum = product + addend;
        let was_rounded = sum - product != addend || sum - addend != product;
        if was_rounded {
            let [a, b, c] = [a[lane], b[lane], c[lane]].map(f32::from_bits);
            results[lane] = a.mul_add(b, c).to_bits();
        }
    }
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
/// or zero. With `each`, only the active lanes are computed.
#[macro_export]
macro_rules! kernel {
    (each $ty:ty: $($expression:tt)*) => { $crate::kernel!(@map_each $ty: $($expression)*) };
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
