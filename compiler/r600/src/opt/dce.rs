//! Removes instructions whose results nothing observes.

use base::PassInfo;
use smallvec::SmallVec;

use crate::ir::{Instr, Op, Program};

pub static PASS: PassInfo =
    base::pass!(optional "dead_code_elimination", "Removes instructions whose results nothing observes.");

fn has_effect(instr: &Instr) -> bool {
    !instr.writes.is_empty() || instr.is_branch() || matches!(instr.op, Op::Inputs | Op::CallFetch)
}

/// Marks from effects backwards, so a variable that only feeds itself goes too.
fn needed_registers(program: &Program) -> Vec<bool> {
    let mut writers = vec![SmallVec::<[&Instr; 1]>::new(); program.regs.count()];
    for instr in program.instrs() {
        instr.written().for_each(|reg| writers[reg.index()].push(instr));
    }
    let mut needed = vec![false; writers.len()];
    let mut pending: Vec<&Instr> = program.instrs().filter(|instr| has_effect(instr)).collect();
    while let Some(instr) = pending.pop() {
        for reg in instr.read() {
            needed[reg.index()] = true;
            pending.extend(writers[reg.index()].drain(..));
        }
    }
    needed
}

pub fn run(program: &mut Program) -> bool {
    let needed = needed_registers(program);
    let mut changed = false;
    for block in &mut program.blocks {
        let before = block.instrs.len();
        block.instrs.retain(|instr| has_effect(instr) || instr.written().any(|reg| needed[reg.index()]));
        changed |= block.instrs.len() != before;
    }
    changed
}
