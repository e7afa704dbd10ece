//! What analyses know of a program, as plain data that refers to the program's listing.

use std::ops::Range;

use crate::LiveRange;

/// The dominator tree. Blocks are known by their index in [`Listing::blocks`](crate::Listing).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dominators {
    /// For each block; `None` for one that the graph does not reach.
    pub blocks: Vec<Option<Dominated>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dominated {
    /// The immediate dominator. Only the entry has none.
    pub parent: Option<usize>,
    /// Where its dominance ends: the blocks that it does not strictly dominate, although it
    /// dominates one of their predecessors.
    pub frontier: Vec<usize>,
}

/// Why one instruction must come before another. Where there are several reasons, the first of
/// these is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DependenceKind {
    /// The later one reads what the earlier one writes.
    Data,
    /// The later one overwrites a register that the earlier one reads.
    Anti,
    /// Both write one register.
    Output,
    /// They may reach the same memory.
    Memory,
    /// One is a barrier, a branch or the like, or both have effects that must keep their order.
    Order,
}

/// `from` and `to` are indices in [`Dependences::nodes`], and `from` is the lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependence {
    pub from: usize,
    pub to: usize,
    pub kind: DependenceKind,
}

/// An instruction of a dependence graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    /// Its line, counted from the first of its block.
    pub line: u32,
    /// Cycles from its issue until its result can be used.
    pub latency: u32,
}

/// The dependence graph of one block.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dependences {
    /// In the block's order.
    pub nodes: Vec<Operation>,
    pub edges: Vec<Dependence>,
}

/// When each instruction could start if the machine could issue any number at once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timing {
    /// For each node, in cycles.
    pub earliest: Vec<u32>,
    /// For each node, how much later it could start without the block taking longer.
    pub slack: Vec<u32>,
    /// The nodes of a longest path, in order.
    pub critical_path: Vec<usize>,
    /// The cycles until the last result is there. No order of the block is quicker.
    pub length: u32,
}

/// A value that needs registers, and those that it was given.
#[derive(Clone, Debug, PartialEq)]
pub struct Placed {
    /// As in [`TokenKind::Def`](crate::TokenKind::Def).
    pub value: u32,
    pub is_scalar: bool,
    /// Such as `v4`.
    pub class: String,
    /// Empty before allocation. There are several if the value is moved.
    pub places: Vec<Place>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// Such as `v[4-7]` or `R2.x`.
    pub name: String,
    /// What it covers of its file, in the smallest units that a value can have to itself.
    pub units: Range<u32>,
}

/// Which values of one file are live at the same time, and so cannot share a register.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interference {
    /// In the order in which they become live.
    pub values: Vec<(Placed, LiveRange)>,
    /// For each value, the indices of those that it interferes with, in order.
    pub neighbours: Vec<Vec<usize>>,
    /// How many values the file has in all. There may be more than are listed.
    pub total: usize,
}
