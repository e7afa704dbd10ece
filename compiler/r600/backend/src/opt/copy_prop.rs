//! Copy propagation: reads the source of a `MOV` in place of its result.
//!
//! This is how constant-buffer words and the `neg` and `abs` modifiers get into the instructions
//! that use them. A source stays as it is where the instruction could not encode the new one. The
//! copies are left for dead code elimination.
//!
//! ```example copy_propagation_fwd
//! MOV S1 : |S0.x|
//! MOV S2 : CB0[0].x
//! ADD S3 : S1 S2
//! =>
//! MOV S1 : |S0.x|
//! MOV S2 : CB0[0].x
//! ADD S3 : |S0.x| CB0[0].x
//! ```

use core_session::PassInfo;

use crate::ir::{Program, Src};
use crate::properties::AS_SELECTED;

pub static PASS: PassInfo = core_session::pass!(
    optional "copy_propagation_fwd",
    "Moves copies' sources, with their modifiers and constant-buffer reads, into the instructions that use them."
).needs(&[AS_SELECTED]);

pub fn run(program: &mut Program) -> bool {
    let is_single = program.single_assignments();
    let mut copy_of = program.regs.new_map::<Option<Src>>();
    let mut changed = false;
    for instr in program.instrs_mut() {
        for position in 0..instr.operand_count() {
            let old = instr.srcs[position];
            let Some(original) = old.reg().and_then(|reg| copy_of[reg]) else { continue };
            let new = original.modified_like(old);
            if instr.accepts(position, new) {
                instr.srcs[position] = new;
                changed = true;
            }
        }
        // A source that is written again may have changed by the time the copy is read.
        if let Some((dst, src)) = instr.as_copy()
            && is_single[dst]
            && src.reg().is_none_or(|reg| is_single[reg])
        {
            copy_of[dst] = Some(src);
        }
    }
    changed
}
