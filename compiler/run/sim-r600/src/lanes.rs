//! One 32-bit value for each lane of a wave, with what is doubtful about it.

use sim::mask;

use std::ops::{BitOr, BitOrAssign};

pub const LANES: usize = 64;

/// Masks of the lanes whose value must not matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Doubt {
    /// From a register that nothing wrote: the compiler's fault.
    pub poison: u64,
    /// From memory that the shader never wrote, or a neighbour that is not running: the source's fault.
    pub undefined: u64,
}

impl Doubt {
    pub const POISON: Doubt = Doubt { poison: u64::MAX, undefined: 0 };

    pub fn within(self, mask: u64) -> Doubt {
        Doubt { poison: self.poison & mask, undefined: self.undefined & mask }
    }

    pub fn any(self) -> u64 {
        self.poison | self.undefined
    }
}

impl BitOr for Doubt {
    type Output = Doubt;

    fn bitor(self, other: Doubt) -> Doubt {
        Doubt { poison: self.poison | other.poison, undefined: self.undefined | other.undefined }
    }
}

impl BitOrAssign for Doubt {
    fn bitor_assign(&mut self, other: Doubt) {
        *self = *self | other;
    }
}

/// One lane's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Known(u32),
    Undefined,
    Poison,
}

#[derive(Clone, Copy)]
pub struct Lanes {
    pub bits: [u32; LANES],
    pub doubt: Doubt,
}

impl Lanes {
    pub const POISON: Lanes = Lanes { bits: [0; LANES], doubt: Doubt::POISON };

    pub fn splat(bits: u32) -> Lanes {
        Lanes { bits: [bits; LANES], doubt: Doubt::default() }
    }

    #[inline]
    pub fn from_fn(bits: impl FnMut(usize) -> u32) -> Lanes {
        Lanes { bits: std::array::from_fn(bits), doubt: Doubt::default() }
    }

    #[inline]
    pub fn float(&self, lane: usize) -> f32 {
        f32::from_bits(self.bits[lane])
    }

    pub fn word(&self, lane: usize) -> Word {
        match (self.doubt.poison >> lane & 1, self.doubt.undefined >> lane & 1) {
            (0, 0) => Word::Known(self.bits[lane]),
            (0, _) => Word::Undefined,
            _ => Word::Poison,
        }
    }

    pub fn set(&mut self, lane: usize, word: Word) {
        self.doubt = self.doubt.within(!(1 << lane));
        self.bits[lane] = 0;
        match word {
            Word::Known(bits) => self.bits[lane] = bits,
            Word::Undefined => self.doubt.undefined |= 1 << lane,
            Word::Poison => self.doubt.poison |= 1 << lane,
        }
    }

    /// Takes the lanes in `mask` from `other`.
    pub fn blend(&mut self, other: &Lanes, mask: u64) {
        if mask == u64::MAX {
            self.bits = other.bits;
        } else {
            mask::lanes(mask).for_each(|lane| self.bits[lane] = other.bits[lane]);
        }
        self.doubt = self.doubt.within(!mask) | other.doubt.within(mask);
    }

    /// The lanes whose bits pass a test.
    #[inline]
    pub fn mask(&self, test: impl Fn(u32) -> bool) -> u64 {
        self.bits
            .iter()
            .enumerate()
            .fold(0, |mask, (lane, &bits)| mask | u64::from(test(bits)) << lane)
    }
}
