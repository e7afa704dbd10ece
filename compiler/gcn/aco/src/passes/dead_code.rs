//! Removes instructions whose results nothing observes.
//!
//! Marks from side effects backwards, so a dead cycle of phis goes too.

use core_session::{PassInfo, pass};

use crate::{Instruction, Program};

pub const PASS: PassInfo =
    pass!(optional "dead_code_elimination", "Removes instructions whose results are never used.");

pub fn run(program: &mut Program) -> bool {
    let used = find_used(program);
    let mut changed = false;
    for block in &mut program.blocks {
        let before = block.instructions.len();
        block.instructions.retain(|instr| is_needed(instr, &used));
        changed |= block.instructions.len() < before;
    }
    changed
}

fn is_needed(instr: &Instruction, used: &[bool]) -> bool {
    instr.results().any(|result| used[result.index()]) || instr.has_side_effects()
}

fn find_used(program: &Program) -> Vec<bool> {
    let mut used = vec![false; program.temps.count()];
    // What seemed dead when the walk passed it, by its results. A loop's phi may still turn out to need it.
    let mut passed_over: Vec<Option<&Instruction>> = vec![None; program.temps.count()];
    let mut revived = Vec::new();
    for instr in program.instructions().rev() {
        if !is_needed(instr, &used) {
            instr.results().for_each(|result| passed_over[result.index()] = Some(instr));
            continue;
        }
        let mut next = Some(instr);
        while let Some(needed) = next {
            for source in needed.sources() {
                used[source.index()] = true;
                revived.extend(passed_over[source.index()].take());
            }
            next = revived.pop();
        }
    }
    used
}
