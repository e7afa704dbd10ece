//! Stops a compilation at a pass, and asks the compiler's analyses about the program there: its
//! dominator tree, a block's dependences, which values interfere, and what was spilled and why.
//!
//! The answers are the plain data of [`core_listing::facts`]. Only the workers that draw pictures
//! link this crate.

mod dependences;
mod dominators;
mod interference;
mod snapshot;

pub use dependences::{MAX_INSTRUCTIONS, NoGraph, timing};
pub use interference::MAX_VALUES;
pub use snapshot::{Inspection, Moment, Snapshot, Subject, inspect};
