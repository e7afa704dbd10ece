//! Facts about a program that several passes need.

pub mod dataflow;
pub mod dominance;
pub mod exec_regions;
pub mod lifetimes;
pub mod liveness;
pub mod occupancy;
pub mod per_block;
pub mod registers;
pub mod timing;

use crate::Program;

/// How many operands read each temporary.
pub fn count_uses(program: &Program) -> Vec<u32> {
    let mut uses = vec![0; program.temps.count()];
    program
        .instructions()
        .flat_map(|instr| instr.sources())
        .for_each(|temp| uses[temp.index()] += 1);
    uses
}
