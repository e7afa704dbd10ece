//! Reads the source of a `MOV` in place of its result.
//!
//! This is how constant-buffer words and the `neg` and `abs` modifiers get into the instructions that use them.

use core_session::PassInfo;

use crate::ir::{Program, Src};

pub static PASS: PassInfo = core_session::pass!(
    optional "copy_propagation_fwd",
    "Moves copies' sources, with their modifiers and constant-buffer reads, into the instructions that use them."
);

pub fn run(program: &mut Program) -> bool {
    let single = program.single_assignments();
    let mut copied: Vec<Option<Src>> = vec![None; single.len()];
    let mut changed = false;
    for instr in program.instrs_mut() {
        for position in 0..instr.operand_count() {
            let old = instr.srcs[position];
            let new = old
                .reg()
                .and_then(|reg| copied[reg.index()])
                .map(|source| source.modified_like(old));
            if let Some(new) = new.filter(|&new| instr.accepts(position, new)) {
                instr.srcs[position] = new;
                changed = true;
            }
        }
        // A source that is written again may have changed by the time the copy is read.
        if let Some((dst, src)) = instr.as_copy()
            && single[dst.index()]
            && src.reg().is_none_or(|reg| single[reg.index()])
        {
            copied[dst.index()] = Some(src);
        }
    }
    changed
}
