//! Temporaries, the SSA values of this IR, and the registers that they need.

use std::fmt;
use std::ops::{Add, AddAssign, Range, Sub, SubAssign};

use cranelift_entity::{SecondaryMap, entity_impl};
use gcn_isa::Reg;

use super::Definition;

/// Two of a register's four bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    Low,
    High,
}

impl Half {
    pub const BOTH: [Self; 2] = [Self::Low, Self::High];
}

/// A register file and a number of consecutive registers in it, or one half of a VGPR.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegClass(u8);

impl RegClass {
    const VGPR_BIT: u8 = 0x80;
    /// With this, the lowest bit says which half, and there is no size.
    const HALF_BIT: u8 = 0x40;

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

    /// `v2b`: that half of any VGPR. Another value may have the other half.
    pub const fn of_half(half: Half) -> Self {
        Self(Self::VGPR_BIT | Self::HALF_BIT | half as u8)
    }

    pub const fn is_vgpr(self) -> bool {
        self.0 & Self::VGPR_BIT != 0
    }

    /// None for a class of whole registers.
    pub const fn half(self) -> Option<Half> {
        if self.0 & Self::HALF_BIT == 0 { None } else { Some(Half::BOTH[self.0 as usize & 1]) }
    }

    /// The halves that it takes of each of its registers, with 0 for the low one.
    pub const fn halves(self) -> Range<usize> {
        match self.half() {
            Some(half) => half as usize..half as usize + 1,
            None => 0..2,
        }
    }

    /// How many registers it lies in.
    pub const fn size(self) -> usize {
        if self.half().is_some() { 1 } else { (self.0 & !Self::VGPR_BIT) as usize }
    }

    /// Another size in the same file.
    pub const fn resized(self, size: usize) -> Self {
        Self::new(self.is_vgpr(), size)
    }

    /// What the number of its first register must be a multiple of.
    pub const fn alignment(self) -> usize {
        if self.is_vgpr() {
            return 1;
        }
        match self.size() {
            size @ 1..=2 => size,
            _ => 4,
        }
    }
}

impl fmt::Display for RegClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.half().is_some() {
            return f.write_str("v2b");
        }
        write!(f, "{}{}", if self.is_vgpr() { 'v' } else { 's' }, self.size())
    }
}

impl fmt::Debug for RegClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The number of a temporary, as in `%7`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TempId(u32);
entity_impl!(TempId, "%");

impl TempId {
    /// `%0`, which listings show where a register holds no temporary.
    pub(crate) const NONE: Self = Self(0);
}

/// A table with a row for each temporary. It grows when one that was made later is entered.
pub type TempMap<V> = SecondaryMap<TempId, V>;

/// A value with one definition. Its id and its class share a word, so that an operand's size is
/// known without a look-up. Ordered by id.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Temp(u32);

impl Temp {
    const CLASS_BITS: u32 = 8;

    pub(crate) const fn new(id: TempId, class: RegClass) -> Self {
        Self(id.0 << Self::CLASS_BITS | class.0 as u32)
    }

    pub const fn id(self) -> TempId {
        TempId(self.0 >> Self::CLASS_BITS)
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
        fmt::Display::fmt(&self.id(), f)
    }
}

impl fmt::Debug for Temp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.class())
    }
}

/// Hands out a program's temporaries.
#[derive(Clone, Debug, Default)]
pub struct Temps {
    last: u32,
}

impl Temps {
    pub fn make(&mut self, class: RegClass) -> Temp {
        self.last += 1;
        Temp::new(TempId(self.last), class)
    }

    /// The temporary that a listing calls `%number`. Those that are made later get higher numbers.
    pub fn numbered(&mut self, number: u32, class: RegClass) -> Temp {
        self.last = self.last.max(number);
        Temp::new(TempId(number), class)
    }

    /// A definition of a new temporary in SCC.
    pub fn scc(&mut self) -> Definition {
        Definition::from(self.make(RegClass::S1)).fixed(Reg::SCC)
    }

    /// How many ids are taken, including `%0`.
    pub fn count(&self) -> usize {
        self.last as usize + 1
    }

    /// A table that has `initial` for every temporary.
    pub fn map<V: Clone>(&self, initial: V) -> TempMap<V> {
        let mut map = TempMap::with_default(initial);
        map.resize(self.count());
        map
    }
}

/// A number of registers in each file: what other compilers call register pressure. As in Mesa, a
/// value in half a register counts as a whole one.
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
