//! A value in every lane of a wave.

use crate::interface::Word;

pub const MAX_LANES: usize = 64;

#[derive(Clone, Copy)]
pub struct Register {
    pub values: [u32; MAX_LANES],
    /// The lanes whose value is undefined.
    pub poison: u64,
}

impl Register {
    pub const UNDEFINED: Self = Self { values: [0; MAX_LANES], poison: u64::MAX };

    /// Zero in every lane, of which those in `poison` are undefined.
    #[inline]
    pub fn zeros(poison: u64) -> Self {
        Self { values: [0; MAX_LANES], poison }
    }

    pub fn splat(word: Word) -> Self {
        word.map_or(Self::UNDEFINED, |value| Self { values: [value; MAX_LANES], poison: 0 })
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Word {
        (self.poison >> lane & 1 == 0).then_some(self.values[lane])
    }

    #[inline]
    pub fn set(&mut self, lane: usize, word: Word) {
        self.values[lane] = word.unwrap_or(0);
        self.poison = (self.poison & !(1 << lane)) | u64::from(word.is_none()) << lane;
    }

    #[inline]
    pub fn float(&self, lane: usize) -> f32 {
        f32::from_bits(self.values[lane])
    }

    /// The lanes that are not zero. This and `copy_lanes` work on halves of the wave, so that the
    /// masks in their loops are as wide as the values.
    #[inline]
    pub fn nonzero(&self) -> u64 {
        let half = |values: &[u32]| {
            (0..32).fold(0, |mask, lane| mask | u32::from(values[lane] != 0) << lane)
        };
        u64::from(half(&self.values[..32])) | u64::from(half(&self.values[32..])) << 32
    }

    /// Takes the lanes in `mask` from another register.
    #[inline]
    pub fn copy_lanes(&mut self, from: &Self, mask: u64) {
        for half in 0..2 {
            let bits = (mask >> (32 * half)) as u32;
            for lane in 0..32 {
                let at = 32 * half + lane;
                self.values[at] =
                    if bits & 1 << lane != 0 { from.values[at] } else { self.values[at] };
            }
        }
        self.poison = (self.poison & !mask) | (from.poison & mask);
    }
}
