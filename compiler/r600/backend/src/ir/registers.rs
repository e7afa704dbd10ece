//! Virtual registers, and what is known so far of the place that each will have.
//!
//! A hardware register (GPR) has four channels, x to w. A virtual register is one scalar, so its
//! place is a GPR and a channel.

use std::ops::{Index, IndexMut};

use cranelift_entity::{Keys, PrimaryMap, SecondaryMap, entity_impl};
use r600_isa::Chan;
use smallvec::{SmallVec, smallvec};

/// The mask of all four channels, or of all four components of a vector.
pub const XYZW: u8 = 0b1111;

/// One 32-bit value per lane.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(u32);
entity_impl!(Reg, "S");

/// Registers that must lie in different channels of one GPR, as fetches and exports need.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Bundle(u32);
entity_impl!(Bundle, "bundle");

/// What is known of a register's place. Selection sets only what the hardware dictates.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegInfo {
    pub chan: Option<Chan>,
    pub gpr: Option<u8>,
    bundle: Option<Bundle>,
    /// An element of an array that is addressed through `AR`.
    pub indexed: bool,
    /// Lives within one ALU clause, so it may take a clause temporary.
    pub clause_local: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Registers {
    infos: PrimaryMap<Reg, RegInfo>,
    bundles: PrimaryMap<Bundle, SmallVec<[Reg; 4]>>,
}

impl Registers {
    pub fn all(&self) -> Keys<Reg> {
        self.infos.keys()
    }

    /// A map that has a default value for every register.
    pub fn new_map<T: Clone + Default>(&self) -> SecondaryMap<Reg, T> {
        let mut map = SecondaryMap::new();
        map.resize(self.infos.len());
        map
    }

    pub fn add(&mut self, chan: Option<Chan>) -> Reg {
        self.infos.push(RegInfo { chan, ..RegInfo::default() })
    }

    pub fn is_bundled(&self, reg: Reg) -> bool {
        self[reg].bundle.is_some()
    }

    pub fn share_bundle(&self, first: Reg, second: Reg) -> bool {
        self.is_bundled(first) && self[first].bundle == self[second].bundle
    }

    /// The registers that share a GPR with this one, itself included.
    pub fn bundle(&self, reg: Reg) -> SmallVec<[Reg; 4]> {
        match self[reg].bundle {
            Some(bundle) => self.bundles[bundle].clone(),
            None => smallvec![reg],
        }
    }

    /// Makes one bundle of these registers, which must be whole bundles.
    pub fn tie(&mut self, members: impl IntoIterator<Item = Reg>) {
        let members: SmallVec<[Reg; 4]> = members.into_iter().collect();
        if members.len() > 1 {
            let bundle = self.bundles.push(members);
            for &member in &self.bundles[bundle] {
                self.infos[member].bundle = Some(bundle);
            }
        }
    }

    /// The mask of the channels that the register may still take.
    pub fn open_channels(&self, reg: Reg) -> u8 {
        if let Some(chan) = self[reg].chan {
            return chan.bit();
        }
        let mut open = XYZW;
        if let Some(bundle) = self[reg].bundle {
            for taken in self.bundles[bundle].iter().filter_map(|&member| self[member].chan) {
                open &= !taken.bit();
            }
        }
        open
    }
}

impl Index<Reg> for Registers {
    type Output = RegInfo;

    fn index(&self, reg: Reg) -> &RegInfo {
        &self.infos[reg]
    }
}

impl IndexMut<Reg> for Registers {
    fn index_mut(&mut self, reg: Reg) -> &mut RegInfo {
        &mut self.infos[reg]
    }
}
