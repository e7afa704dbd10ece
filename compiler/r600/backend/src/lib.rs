//! The R600 back end, for RV770, Cypress and Cayman: from NIR to clauses of VLIW groups, and on to
//! machine code.
//!
//! These chips leave to the compiler what later ones do in hardware. A program is a list of
//! control-flow instructions, some of which run a *clause* of ALU work or of fetches. ALU
//! instructions are issued in *groups* of up to five, and the compiler must fill their slots.
//!
//! Start with `pipeline.rs`, which has the passes in order, and `ir/`, which they work on.

mod assemble;
#[doc(hidden)]
pub mod inspection;
mod ir;
mod liveness;
mod occupancy;
mod opt;
mod options;
mod pipeline;
mod properties;
mod regalloc;
mod schedule;
mod scratch;
mod select;
#[cfg(test)]
mod tests;
mod vectors;

pub use assemble::Assembly;
pub use options::nir_options;
pub use pipeline::{ORDER, PASSES, compile};
