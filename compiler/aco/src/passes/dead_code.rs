//! Removes instructions whose results nothing observes.
//!
//! Marks from side effects backwards, so a dead cycle of phis goes too.

use base::{PassInfo, pass};

use crate::{Instruction, Program};

pub const PASS: PassInfo =
    pass!(optional "dead_code_elimination", "Removes instructions whose results are never used.");

pub fn run(program: &mut Program) -> bool {
    let mut used = vec![false; program.temps.count()];
    let is_needed = |instr: &Instruction, used: &[bool]| {
        instr.results().any(|result| used[result.index()]) || instr.has_side_effects()
    };
    // Only a phi can use what is defined later; the walk then goes back to the end of its loop.
    let mut next = program.blocks.len();
    while next > 0 {
        next -= 1;
        let block = &program.blocks[next];
        let mut revives = false;
        for instr in block.instructions.iter().rev() {
            if is_needed(instr, &used) {
                instr.sources().for_each(|source| {
                    revives |= !std::mem::replace(&mut used[source.index()], true) && instr.is_phi()
                });
            }
        }
        if revives {
            next = block
                .linear_preds
                .iter()
                .chain(&block.logical_preds)
                .fold(next, |next, pred| next.max(pred.index() + 1));
        }
    }
    let mut changed = false;
    for block in &mut program.blocks {
        let before = block.instructions.len();
        block.instructions.retain(|instr| is_needed(instr, &used));
        changed |= block.instructions.len() < before;
    }
    changed
}
