//! Sets of registers, as bits.

use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

use crate::Reg;

/// A bit for each number that a [`Reg`] can have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet([u64; 8]);

impl RegisterSet {
    pub const EMPTY: Self = Self([0; 8]);
    pub const ALL: Self = Self([u64::MAX; 8]);
    pub const VGPRS: Self = Self([0, 0, 0, 0, u64::MAX, u64::MAX, u64::MAX, u64::MAX]);
    /// The numbered SGPRs, without vcc.
    pub const SGPRS: Self = Self::span(0, Reg::VCC.0);
    pub const VCC: Self = Self::span(Reg::VCC.0, 2);
    pub const M0: Self = Self::span(Reg::M0.0, 1);
    pub const EXEC: Self = Self::span(Reg::EXEC.0, 2);
    /// The SGPRs, vcc and m0: what a scalar operand can name, apart from exec.
    pub const SCALARS: Self = Self::span(0, Reg::M0.0 + 1);

    const fn span(first: u16, count: u16) -> Self {
        let mut words = [0; 8];
        let mut register = first as usize;
        while register < (first + count) as usize {
            words[register / 64] |= 1 << (register % 64);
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
        for register in registers {
            self.0[register / 64 % 8] |= 1 << (register % 64);
        }
    }

    #[inline]
    pub fn remove(&mut self, registers: Range<usize>) {
        for register in registers {
            self.0[register / 64 % 8] &= !(1 << (register % 64));
        }
    }

    #[inline]
    pub fn has_any(&self, mut registers: Range<usize>) -> bool {
        registers.any(|register| self.0[register / 64 % 8] >> (register % 64) & 1 != 0)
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

    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// From the lowest number up.
    pub fn iter(&self) -> impl Iterator<Item = Reg> + use<> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let word = rest.iter().position(|&bits| bits != 0)?;
            let bit = rest[word].trailing_zeros() as usize;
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
