//! Removes instructions whose results nothing observes.

use core_session::PassInfo;
use rustc_hash::FxHashMap;

use crate::ir::{Instr, Op, Program, Reg};

pub static PASS: PassInfo = core_session::pass!(optional "dead_code_elimination", "Removes instructions whose results nothing observes.");

fn has_effect(instr: &Instr) -> bool {
    !instr.writes.is_empty() || instr.is_branch() || matches!(instr.op, Op::Inputs | Op::CallFetch)
}

fn is_needed(instr: &Instr, needed: &[bool]) -> bool {
    has_effect(instr) || instr.written().any(|reg| needed[reg.index()])
}

/// Marks from effects backwards, so a variable that only feeds itself goes too.
fn needed_registers(program: &Program) -> Vec<bool> {
    let mut needed = vec![false; program.regs.count()];
    // What seemed dead when the walk passed it, by its results. A loop's next iteration may still need it.
    let mut passed_over = FxHashMap::<Reg, Vec<&Instr>>::default();
    let mut pending = Vec::new();
    for instr in program.instrs().rev() {
        if is_needed(instr, &needed) {
            pending.push(instr);
        } else {
            instr.written().for_each(|reg| passed_over.entry(reg).or_default().push(instr));
        }
        while let Some(reader) = pending.pop() {
            for reg in reader.read() {
                if !std::mem::replace(&mut needed[reg.index()], true) {
                    pending.extend(passed_over.remove(&reg).unwrap_or_default());
                }
            }
        }
    }
    needed
}

pub fn run(program: &mut Program) -> bool {
    let needed = needed_registers(program);
    let mut changed = false;
    for block in &mut program.blocks {
        let before = block.instrs.len();
        block.instrs.retain(|instr| is_needed(instr, &needed));
        changed |= block.instrs.len() != before;
    }
    changed
}
