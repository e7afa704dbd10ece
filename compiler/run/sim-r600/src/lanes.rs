//! One 32-bit value for each lane of a wave, with its *taint*: the lanes in which it is garbage.
//!
//! Taint flows from an instruction's sources to its result, and is reported only once it decides
//! something. Computing with garbage is harmless as long as the result is thrown away.

use std::ops::{BitOr, BitOrAssign};

use sim::simd;

pub const LANES: usize = simd::MAX_LANES;

/// Masks of the lanes whose value must not matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Taint {
    /// From a register that nothing wrote: the compiler's fault.
    pub poison: u64,
    /// From memory that the shader never wrote, or a neighbour that is not running: the source's
    /// fault.
    pub undefined: u64,
}

impl Taint {
    pub const POISON: Taint = Taint { poison: u64::MAX, undefined: 0 };

    pub fn within(self, mask: u64) -> Taint {
        Taint { poison: self.poison & mask, undefined: self.undefined & mask }
    }

    pub fn poison_only(self) -> Taint {
        Taint { undefined: 0, ..self }
    }

    /// The lanes that have either kind.
    pub fn any(self) -> u64 {
        self.poison | self.undefined
    }
}

impl BitOr for Taint {
    type Output = Taint;

    fn bitor(self, other: Taint) -> Taint {
        Taint { poison: self.poison | other.poison, undefined: self.undefined | other.undefined }
    }
}

impl BitOrAssign for Taint {
    fn bitor_assign(&mut self, other: Taint) {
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

/// Aligned for the host's vector instructions.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Lanes {
    pub bits: [u32; LANES],
    pub taint: Taint,
}

impl Lanes {
    pub const POISON: Lanes = Lanes { bits: [0; LANES], taint: Taint::POISON };

    pub fn splat(bits: u32) -> Lanes {
        Lanes { bits: [bits; LANES], taint: Taint::default() }
    }

    pub fn of(bits: [u32; LANES]) -> Lanes {
        Lanes { bits, taint: Taint::default() }
    }

    /// Becomes [`splat`](Self::splat), in place.
    #[inline]
    pub fn fill(&mut self, bits: u32) -> &mut Lanes {
        simd::fill(&mut self.bits, bits);
        self.taint = Taint::default();
        self
    }

    #[inline]
    pub fn from_fn(bits: impl FnMut(usize) -> u32) -> Lanes {
        Lanes { bits: std::array::from_fn(bits), taint: Taint::default() }
    }

    #[inline]
    pub fn float(&self, lane: usize) -> f32 {
        f32::from_bits(self.bits[lane])
    }

    #[inline]
    pub fn word(&self, lane: usize) -> Word {
        match (self.taint.poison >> lane & 1, self.taint.undefined >> lane & 1) {
            (0, 0) => Word::Known(self.bits[lane]),
            (0, _) => Word::Undefined,
            _ => Word::Poison,
        }
    }

    #[inline]
    pub fn set(&mut self, lane: usize, word: Word) {
        self.taint = self.taint.within(!(1 << lane));
        self.bits[lane] = 0;
        match word {
            Word::Known(bits) => self.bits[lane] = bits,
            Word::Undefined => self.taint.undefined |= 1 << lane,
            Word::Poison => self.taint.poison |= 1 << lane,
        }
    }

    /// Takes the lanes in `mask` from `other`.
    #[inline]
    pub fn blend(&mut self, other: &Lanes, mask: u64) {
        simd::blend(&mut self.bits, &other.bits, mask, |bits| bits);
        self.taint = self.taint.within(!mask) | other.taint.within(mask);
    }

    /// The lanes whose bits pass a test.
    #[inline]
    pub fn mask(&self, test: impl Fn(u32) -> bool) -> u64 {
        simd::mask_where(&self.bits, u64::MAX, test)
    }
}
