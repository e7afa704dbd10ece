//! Temporaries, the SSA values of this IR, and the registers that they need.

use std::fmt;
use std::ops::{Add, AddAssign, Sub, SubAssign};

/// A register file and a number of consecutive registers in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegClass(u8);

impl RegClass {
    const VGPR_BIT: u8 = 0x80;

    pub const S1: Self = Self::sgprs(1);
    pub const S2: Self = Self::sgprs(2);
    pub const S4: Self = Self::sgprs(4);
    pub const V1: Self = Self::vgprs(1);
    pub const V2: Self = Self::vgprs(2);

    pub const fn sgprs(size: usize) -> Self {
        Self(size as u8)
    }

    pub const fn vgprs(size: usize) -> Self {
        Self(size as u8 | Self::VGPR_BIT)
    }

    pub const fn new(is_vgpr: bool, size: usize) -> Self {
        if is_vgpr { Self::vgprs(size) } else { Self::sgprs(size) }
    }

    pub const fn is_vgpr(self) -> bool {
        self.0 & Self::VGPR_BIT != 0
    }

    /// In dwords.
    pub const fn size(self) -> usize {
        (self.0 & !Self::VGPR_BIT) as usize
    }

    /// Another size in the same file.
    pub const fn resized(self, size: usize) -> Self {
        Self::new(self.is_vgpr(), size)
    }

    /// What the number of its first register must be a multiple of.
    pub const fn alignment(self) -> usize {
        match self.size() {
            _ if self.is_vgpr() => 1,
            size @ 1..=2 => size,
            _ => 4,
        }
    }
}

impl fmt::Display for RegClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_vgpr() { 'v' } else { 's' }, self.size())
    }
}

impl fmt::Debug for RegClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A value with one definition: its number, from 1, and its class. Ordered by number.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Temp(u32);

impl Temp {
    pub(crate) const fn new(id: u32, class: RegClass) -> Self {
        Self(id << 8 | class.0 as u32)
    }

    pub const fn id(self) -> u32 {
        self.0 >> 8
    }

    /// Its place in a table with a row for each temporary.
    pub const fn index(self) -> usize {
        self.id() as usize
    }

    pub const fn class(self) -> RegClass {
        RegClass(self.0 as u8)
    }

    pub const fn is_vgpr(self) -> bool {
        self.class().is_vgpr()
    }

    pub const fn size(self) -> usize {
        self.class().size()
    }
}

impl fmt::Display for Temp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.id())
    }
}

impl fmt::Debug for Temp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.class())
    }
}

/// A number of registers in each file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demand {
    pub vgprs: i32,
    pub sgprs: i32,
}

impl Demand {
    pub fn max(self, other: Self) -> Self {
        Self { vgprs: self.vgprs.max(other.vgprs), sgprs: self.sgprs.max(other.sgprs) }
    }

    pub fn exceeds(self, limit: Self) -> bool {
        self.vgprs > limit.vgprs || self.sgprs > limit.sgprs
    }

    pub fn in_file(self, is_vgpr: bool) -> i32 {
        if is_vgpr { self.vgprs } else { self.sgprs }
    }
}

impl From<Temp> for Demand {
    fn from(temp: Temp) -> Self {
        let size = temp.size() as i32;
        if temp.is_vgpr() { Self { vgprs: size, sgprs: 0 } } else { Self { vgprs: 0, sgprs: size } }
    }
}

impl<T: Into<Demand>> Add<T> for Demand {
    type Output = Self;

    fn add(self, other: T) -> Self {
        let other = other.into();
        Self { vgprs: self.vgprs + other.vgprs, sgprs: self.sgprs + other.sgprs }
    }
}

impl<T: Into<Demand>> Sub<T> for Demand {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        let other = other.into();
        Self { vgprs: self.vgprs - other.vgprs, sgprs: self.sgprs - other.sgprs }
    }
}

impl<T: Into<Demand>> AddAssign<T> for Demand {
    fn add_assign(&mut self, other: T) {
        *self = *self + other;
    }
}

impl<T: Into<Demand>> SubAssign<T> for Demand {
    fn sub_assign(&mut self, other: T) {
        *self = *self - other;
    }
}
