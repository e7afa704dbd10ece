//! What a spiller or a register allocator did to make values fit, and what it knew at the time.
//!
//! These are facts and not sentences, so that a compilation that nobody asks about pays little.

use std::ops::Range;

use core_pipeline::BudgetFile;

use crate::InstrId;

/// One thing that was done with one value.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// As in [`TokenKind::Def`](crate::TokenKind::Def).
    pub value: u32,
    pub file: BudgetFile,
    /// In registers, or on R600 in channels.
    pub size: u32,
    /// The instruction that defines the value, needs it or wants its place.
    pub at: InstrId,
    /// The ids of the instructions that were added for it.
    pub code: Range<InstrId>,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// The value is saved where it is defined, so that it can lose its registers later.
    Spill { home: Home, why: Eviction },
    /// It is brought back, as the new value `copy`.
    Reload { home: Home, copy: u32 },
    /// The value is a phi that was removed. A predecessor saves what it would have handed over.
    StoreForPhi,
    /// The block of such a phi fetches it.
    LoadForPhi,
    /// It moves to other registers, to make way for a result of this size.
    Split { result_size: u32 },
    /// A split has left it in different registers on the paths into a block, and a phi joins them.
    Rejoin,
}

/// Where a spilled value waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Scratch,
    /// Lanes of a VGPR that is reserved for spilled SGPRs.
    Lanes,
    /// An ordinary VGPR, once those lanes are full.
    Vgpr,
    /// Nowhere: it is a constant, and is made again. This is called rematerialisation.
    Remade,
}

/// The moment at which a value was chosen to lose its registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eviction {
    /// The instruction for which there was no room.
    pub at: InstrId,
    /// The registers wanted there, by what had not been spilled already.
    pub demand: u32,
    /// The registers that the spiller allowed.
    pub room: u32,
    pub criterion: Criterion,
    /// The instruction that the criterion looked at, and how many instructions ahead it lies.
    pub until: InstrId,
    pub distance: u32,
    /// The distance of the value that would have been chosen otherwise.
    pub runner_up: Option<u32>,
}

/// What made a value the best to spill: this lay furthest ahead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    NextUse,
    /// It has no use further down, and is needed only when a loop repeats.
    EndOfLoop,
    EndOfLife,
}
