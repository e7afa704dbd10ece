//! Registers, and the values that instructions read.

use std::ops::{Index, IndexMut};

use r600_isa::legality::Read;
use r600_isa::{Chan, Select, Slot, Special};
use smallvec::SmallVec;

/// One 32-bit value per lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u32);

impl Reg {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What is known of a register's place. Selection sets only what the hardware dictates.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegInfo {
    pub chan: Option<Chan>,
    pub gpr: Option<u8>,
    /// Registers of one bundle lie in different channels of one GPR, as fetches and exports need.
    bundle: Option<u32>,
    /// An element of an array that is addressed through `AR`.
    pub indexed: bool,
    /// Lives within one ALU clause, so it may take a clause temporary.
    pub clause_local: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Registers {
    infos: Vec<RegInfo>,
    bundles: Vec<SmallVec<[Reg; 4]>>,
}

impl Registers {
    pub fn count(&self) -> usize {
        self.infos.len()
    }

    pub fn all(&self) -> impl Iterator<Item = Reg> + use<> {
        (0..self.infos.len() as u32).map(Reg)
    }

    pub fn add(&mut self, chan: Option<Chan>) -> Reg {
        self.infos.push(RegInfo { chan, ..RegInfo::default() });
        Reg(self.infos.len() as u32 - 1)
    }

    pub fn is_bundled(&self, reg: Reg) -> bool {
        self[reg].bundle.is_some()
    }

    /// The registers that share a GPR with this one, itself included.
    pub fn bundle(&self, reg: Reg) -> SmallVec<[Reg; 4]> {
        self[reg].bundle.map_or_else(
            || SmallVec::from_slice(&[reg]),
            |bundle| self.bundles[bundle as usize].clone(),
        )
    }

    /// Makes one bundle of these registers, which must be whole bundles.
    pub fn tie(&mut self, members: &[Reg]) {
        if members.len() > 1 {
            let bundle = Some(self.bundles.len() as u32);
            members.iter().for_each(|&member| self[member].bundle = bundle);
            self.bundles.push(members.into());
        }
    }

    /// The channels that the register may still take, as bits.
    pub fn open_channels(&self, reg: Reg) -> u8 {
        match (self[reg].chan, self[reg].bundle) {
            (Some(chan), _) => 1 << chan as u8,
            (None, None) => 0b1111,
            (None, Some(bundle)) => {
                let taken =
                    self.bundles[bundle as usize].iter().filter_map(|&member| self[member].chan);
                taken.fold(0b1111, |open, chan| open & !(1 << chan as u8))
            }
        }
    }

    pub fn share_bundle(&self, first: Reg, second: Reg) -> bool {
        self.is_bundled(first) && self[first].bundle == self[second].bundle
    }
}

impl Index<Reg> for Registers {
    type Output = RegInfo;

    fn index(&self, reg: Reg) -> &RegInfo {
        &self.infos[reg.index()]
    }
}

impl IndexMut<Reg> for Registers {
    fn index_mut(&mut self, reg: Reg) -> &mut RegInfo {
        &mut self.infos[reg.index()]
    }
}

/// A word of a constant buffer, read through the constant cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Uniform {
    pub buffer: u8,
    pub vector: u16,
    pub chan: Chan,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    /// A component of a vector operand that nothing looks at.
    #[default]
    Unused,
    Reg(Reg),
    Const(u32),
    Uniform(Uniform),
    Param(u8, Chan),
    Special(Special),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Src {
    pub value: Value,
    pub neg: bool,
    pub abs: bool,
    /// The register was written by this slot of the previous group, and is read from `PV` or `PS`.
    pub forwarded: Option<Slot>,
}

const SIGN: u32 = 1 << 31;

impl From<Value> for Src {
    fn from(value: Value) -> Src {
        Src { value, ..Src::UNUSED }
    }
}

impl From<Reg> for Src {
    fn from(reg: Reg) -> Src {
        Value::Reg(reg).into()
    }
}

impl Src {
    pub const UNUSED: Src = Src { value: Value::Unused, neg: false, abs: false, forwarded: None };
    pub const ZERO: Src = Src::int(0);
    pub const ONE: Src = Src::float(1.0);
    pub const TRUE: Src = Src::int(u32::MAX);

    pub const fn int(bits: u32) -> Src {
        Src { value: Value::Const(bits), ..Src::UNUSED }
    }

    pub const fn float(value: f32) -> Src {
        Src::int(value.to_bits())
    }

    pub fn reg(self) -> Option<Reg> {
        if let Value::Reg(reg) = self.value { Some(reg) } else { None }
    }

    pub fn constant(self) -> Option<u32> {
        if let Value::Const(bits) = self.value { Some(bits) } else { None }
    }

    pub fn has_modifiers(self) -> bool {
        self.neg || self.abs
    }

    /// The register, if it is read as it is.
    pub fn plain_reg(self) -> Option<Reg> {
        self.reg().filter(|_| !self.has_modifiers())
    }

    /// Constants take modifiers into their bits, so they never carry any.
    pub fn negated(self) -> Src {
        self.constant().map_or(Src { neg: !self.neg, ..self }, |bits| Src::int(bits ^ SIGN))
    }

    pub fn absolute(self) -> Src {
        self.constant().map_or(Src { neg: false, abs: true, ..self }, |bits| Src::int(bits & !SIGN))
    }

    /// This source under the modifiers of `outer`.
    pub fn modified_like(self, outer: Src) -> Src {
        let inner = if outer.abs { self.absolute() } else { self };
        if outer.neg { inner.negated() } else { inner }
    }

    /// The swizzle entry that gives this value without a register.
    pub fn as_select(self) -> Option<Select> {
        [(Src::UNUSED, Select::Masked), (Src::ZERO, Select::Zero), (Src::ONE, Select::One)]
            .into_iter()
            .find_map(|(src, select)| (src == self).then_some(select))
    }

    /// The inline constant with these bits, and whether it must be negated.
    pub fn inline(bits: u32, can_negate: bool) -> Option<(Special, bool)> {
        let negated = Special::inline(bits ^ SIGN)
            .filter(|special| matches!(special, Special::One | Special::Half));
        Special::inline(bits)
            .map(|special| (special, false))
            .or(negated.filter(|_| can_negate).map(|it| (it, true)))
    }

    /// What the source asks of the constant ports.
    pub fn constant_read(self) -> Read {
        match self.value {
            Value::Uniform(Uniform { buffer, vector, chan }) => {
                Read::Kcache(u32::from(buffer) << 16 | u32::from(vector), chan)
            }
            Value::Const(_) => Read::Immediate,
            _ => Read::Free,
        }
    }
}
