//! Sets of registers, as bits.

use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

use crate::Reg;

const WORDS: usize = Reg::COUNT / 64;

/// The word and the bit that stand for a register. Numbers past the last, which arbitrary machine
/// words can name, wrap round.
#[inline]
const fn position(register: usize) -> (usize, u64) {
    (register / 64 % WORDS, 1 << (register % 64))
}

/// A bit for each number that a [`Reg`] can have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet([u64; WORDS]);

impl RegisterSet {
    pub const EMPTY: Self = Self([0; WORDS]);
    pub const ALL: Self = Self([u64::MAX; WORDS]);
    pub const VGPRS: Self = Self::span(Reg::FIRST_VGPR, 256);
    /// The numbered SGPRs, without vcc.
    pub const SGPRS: Self = Self::span(0, Reg::VCC.0);
    pub const VCC: Self = Self::span(Reg::VCC.0, 2);
    pub const M0: Self = Self::span(Reg::M0.0, 1);
    pub const EXEC: Self = Self::span(Reg::EXEC.0, 2);
    /// The SGPRs, vcc and m0: what a scalar operand can name, apart from exec.
    pub const SCALARS: Self = Self::span(0, Reg::M0.0 + 1);
    /// The SGPRs, vcc and the trap handler's SGPRs.
    pub const SCALAR_FILE: Self = Self::span(0, Reg::M0.0);

    const fn span(first: u16, count: u16) -> Self {
        let mut words = [0; WORDS];
        let mut register = first as usize;
        while register < (first + count) as usize {
            let (word, bit) = position(register);
            words[word] |= bit;
            register += 1;
        }
        Self(words)
    }

    #[inline]
    pub fn of(registers: Range<usize>) -> Self {
        let mut set = Self::EMPTY;
        set.insert(registers);
        set
    }

    #[inline]
    pub fn single(reg: Reg) -> Self {
        let number = usize::from(reg.0);
        Self::of(number..number + 1)
    }

    #[inline]
    pub fn insert(&mut self, registers: Range<usize>) {
        for (word, bit) in registers.map(position) {
            self.0[word] |= bit;
        }
    }

    #[inline]
    pub fn remove(&mut self, registers: Range<usize>) {
        for (word, bit) in registers.map(position) {
            self.0[word] &= !bit;
        }
    }

    #[inline]
    pub fn has_any(&self, registers: Range<usize>) -> bool {
        registers.map(position).any(|(word, bit)| self.0[word] & bit != 0)
    }

    #[inline]
    pub fn contains(&self, reg: Reg) -> bool {
        let number = usize::from(reg.0);
        self.has_any(number..number + 1)
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        !(*self & *other).is_empty()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// Both registers of each aligned pair of which it has one.
    #[inline]
    pub fn whole_pairs(self) -> Self {
        const EVEN: u64 = 0x5555_5555_5555_5555;
        Self(self.0.map(|word| word | (word & EVEN) << 1 | (word >> 1) & EVEN))
    }

    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// From the lowest number up.
    pub fn iter(&self) -> impl Iterator<Item = Reg> + use<> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let word = rest.iter().position(|&bits| bits != 0)?;
            let bit = rest[word].trailing_zeros() as usize;
            // Clear that bit, the lowest.
            rest[word] &= rest[word] - 1;
            Some(Reg((64 * word + bit) as u16))
        })
    }
}

impl BitOr for RegisterSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for RegisterSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl Sub for RegisterSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}
