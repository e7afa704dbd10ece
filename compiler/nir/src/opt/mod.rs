//! Passes that make the code better. Any of them can be skipped.

pub mod algebraic;
pub mod constant_folding;
pub mod copy_prop;
pub mod cse;
pub mod dce;
pub mod dead_cf;
pub mod idiv_const;
pub mod ifs;
pub mod large_constants;
pub mod loop_unroll;
pub mod peephole_select;
pub mod remove_phis;
pub mod undef;
