//! Facts about a program that several passes need.

pub mod allowance;
pub mod dataflow;
pub mod dominance;
pub mod exec_regions;
pub mod lifetimes;
pub mod liveness;
pub mod occupancy;
pub mod per_block;
pub mod registers;
pub mod timing;
pub mod window;

use crate::{Instruction, Program, TempMap};

/// How many operands read each temporary.
pub fn count_uses(program: &Program) -> TempMap<u32> {
    let mut uses = program.temps.map(0);
    for source in program.instructions().flat_map(Instruction::sources) {
        uses[source.id()] += 1;
    }
    uses
}
