//! The R600 back end, for RV770, Cypress and Cayman: from NIR to clauses of VLIW groups, and on to machine code.
//!
//! `pipeline.rs` has the passes in order.

mod assemble;
mod ir;
mod liveness;
mod opt;
mod options;
mod pipeline;
mod regalloc;
mod schedule;
mod scratch;
mod select;
#[cfg(test)]
mod tests;
mod vectors;

pub use options::nir_options;
pub use pipeline::{PASSES, compile};
