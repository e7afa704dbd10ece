//! Where each instruction came from, and the listings that show it.
//!
//! Passes record the origins of their instructions in a [`Trace`]. Each IR prints itself as a
//! [`Listing`], to which the trace adds those origins. That is how a line of machine code leads
//! back to the source.

pub mod decision;
pub mod facts;
mod firing;
mod lineage;
mod listing;
mod registers;
mod remark;
mod trace;

pub use firing::Firing;
pub use lineage::{CopyOf, Lineage};
pub use listing::*;
pub use registers::{Access, RegisterAccess, RegisterFile, Registers};
pub use remark::Remark;
pub use trace::{InstrId, Origin, Record, Trace};
