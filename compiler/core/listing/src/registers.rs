//! What a register token names, so that a reader of a listing can follow values through machine
//! code without knowing how each printer spells a register.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A set of registers that differ only in their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum RegisterFile {
    Sgpr,
    Vgpr,
    /// R600's registers of four channels.
    Gpr,
    /// R600's GPRs that last for one clause.
    ClauseTemporary,
    /// R600's `PV` and `PS`, as one register with a channel for each slot of the group before.
    Forwarded,
    /// The registers of Mesa's R600 IR that are written once.
    Ssa,
}

/// Neighbouring registers, or the same channels of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registers {
    pub file: RegisterFile,
    pub first: u32,
    pub count: u32,
    /// A bit for each channel, from x up. `None` for registers that are named whole.
    pub channels: Option<u8>,
}

impl Registers {
    /// R600's t slot, whose result is `PS`.
    pub const TRANS_SLOT: u8 = 4;

    /// SGPRs or VGPRs.
    pub fn of_gcn(is_vgpr: bool, first: usize, count: usize) -> Self {
        let file = if is_vgpr { RegisterFile::Vgpr } else { RegisterFile::Sgpr };
        Self { file, first: first as u32, count: count as u32, channels: None }
    }

    /// What this slot of the ALU group before made.
    pub fn forwarded(slot: u8) -> Self {
        Self { file: RegisterFile::Forwarded, first: 0, count: 1, channels: Some(1 << slot) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
}

/// The registers that one token names, and what its instruction does with them. Special registers
/// such as `vcc` have none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RegisterAccess {
    /// The bytes of the line that the register allocator chose. They start where the token does,
    /// and what is left of it is a swizzle.
    pub name: Range<u32>,
    pub registers: Registers,
    pub access: Access,
}
