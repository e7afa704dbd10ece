//! Dead code elimination: removes instructions whose results nothing observes.
//!
//! Everything is taken as dead until it is shown to be needed. Instructions with an effect are
//! needed, and so is whatever writes a register that a needed instruction reads. A loop's variable
//! that only feeds itself therefore goes too, which counting its readers would not achieve.
//!
//! ```example dead_code_elimination
//! MOV S1 : |S0.x|  // copy propagation has left these two unread
//! MOV S2 : CB0[0].x
//! ADD S3 : |S0.x| CB0[0].x
//! EXPORT_DONE : S3 _ _ _ PIXEL 0
//! =>
//! ADD S3 : |S0.x| CB0[0].x
//! EXPORT_DONE : S3 _ _ _ PIXEL 0
//! ```

use core_session::PassInfo;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::ir::{Instr, Op, Program, Reg};
use crate::properties::AS_SELECTED;

pub static PASS: PassInfo = core_session::pass!(
    optional "dead_code_elimination",
    "Removes instructions whose results nothing observes."
)
.needs(&[AS_SELECTED]);

pub fn run(program: &mut Program) -> bool {
    let needed = needed_registers(program);
    let mut changed = false;
    for block in &mut program.blocks {
        let count = block.instrs.len();
        block.instrs.retain(|instr| is_needed(instr, &needed));
        changed |= block.instrs.len() != count;
    }
    changed
}

fn has_effect(instr: &Instr) -> bool {
    !instr.writes.is_empty() || instr.is_branch() || matches!(instr.op, Op::Inputs | Op::CallFetch)
}

fn is_needed(instr: &Instr, needed: &SecondaryMap<Reg, bool>) -> bool {
    has_effect(instr) || instr.written().any(|reg| needed[reg])
}

/// Walks backwards, so that most readers are seen before what they read.
fn needed_registers(program: &Program) -> SecondaryMap<Reg, bool> {
    let mut needed = program.regs.new_map();
    // What seemed dead when the walk passed it, by its results. A loop's next iteration may still
    // need it.
    let mut passed_over = FxHashMap::<Reg, Vec<&Instr>>::default();
    let mut worklist = Vec::new();
    for instr in program.instrs().rev() {
        if is_needed(instr, &needed) {
            worklist.push(instr);
        } else {
            for reg in instr.written() {
                passed_over.entry(reg).or_default().push(instr);
            }
        }
        while let Some(reader) = worklist.pop() {
            for reg in reader.read() {
                if !needed[reg] {
                    needed[reg] = true;
                    worklist.extend(passed_over.remove(&reg).unwrap_or_default());
                }
            }
        }
    }
    needed
}
