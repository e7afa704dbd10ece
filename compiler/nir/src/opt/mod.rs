//! Passes that make the code better. Any of them can be skipped.

pub mod access;
pub mod algebraic;
pub mod array_copies;
pub mod constant_folding;
pub mod copy_prop;
pub mod copy_prop_memory;
pub mod cse;
pub mod dce;
pub mod dead_cf;
pub mod idiv_const;
pub mod ifs;
pub mod large_constants;
pub mod licm;
pub mod loop_unroll;
pub mod merge_ifs;
pub mod narrow_images;
pub mod pair_alu;
pub mod pair_phis;
pub mod peephole_select;
pub mod remove_phis;
pub mod rotate_loops;
pub mod sink;
pub mod undef;
pub mod varyings;
pub mod vectorize;
