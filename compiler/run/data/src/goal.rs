//! How the debugger says which part of a long wave it wants recorded.

use std::collections::BTreeMap;

use core_pipeline::Part;

/// The first part of an executable, and a byte offset in its code.
pub type Address = (Part, u32);

/// Which of an instruction's runs count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    Every,
    /// Those in which some lane is active.
    AnyLane,
    /// Those in which the lane of the watched invocation is.
    WatchedLane,
}

/// For some instructions, one run of each: the one with so many counted runs before it.
pub type Runs = BTreeMap<Address, (Counter, u32)>;

/// The step around which a wave is recorded.
#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    /// The one with so many before it.
    Step(u32),
    FirstOf(Runs),
    LastOf(Runs),
}

impl Default for Goal {
    fn default() -> Self {
        Self::Step(0)
    }
}
