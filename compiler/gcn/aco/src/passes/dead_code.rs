//! Dead-code elimination: removes instructions whose results nothing observes.
//!
//! Instructions with side effects are needed, and so is whatever a needed instruction reads. The
//! rest goes, even a cycle of phis that only read each other.
//!
//! ```example dead_code_elimination
//! v1: %14 = v_mul_f32 1.0, |%13|  // its only reader now takes the absolute value itself
//! v1: %15 = v_max_f32 -%10, |%13|
//! =>
//! v1: %15 = v_max_f32 -%10, |%13|
//! ```

use core_session::{PassInfo, pass};

use crate::properties::UNMASKED;
use crate::{Instruction, Program, TempMap};

pub const PASS: PassInfo =
    pass!(optional "dead_code_elimination", "Removes instructions whose results are never used.")
        .needs(&[UNMASKED]);

pub fn run(program: &mut Program) -> bool {
    let is_used = find_used(program);
    let count_before = program.instruction_count();
    for block in program.blocks.values_mut() {
        block.instructions.retain(|instr| is_needed(instr, &is_used));
    }
    program.instruction_count() < count_before
}

fn is_needed(instr: &Instruction, is_used: &TempMap<bool>) -> bool {
    instr.results().any(|result| is_used[result.id()]) || instr.has_side_effects()
}

/// Walks backwards, which meets every use before its definition except in the phis of a loop.
fn find_used(program: &Program) -> TempMap<bool> {
    let mut is_used = program.temps.map(false);
    // What seemed dead when the walk passed it, by its results. A loop's phi may still turn out to
    // need it.
    let mut passed_over = program.temps.map(None);
    let mut worklist = Vec::new();
    for instr in program.instructions().rev() {
        if !is_needed(instr, &is_used) {
            for result in instr.results() {
                passed_over[result.id()] = Some(instr);
            }
            continue;
        }
        worklist.push(instr);
        while let Some(needed) = worklist.pop() {
            for source in needed.sources() {
                is_used[source.id()] = true;
                if let Some(revived) = passed_over[source.id()].take() {
                    worklist.push(revived);
                }
            }
        }
    }
    is_used
}
