//! Tells RDNA which runs of memory instructions to issue without switching to another wave.

use core_session::{PassInfo, pass};
use gcn_isa::{Action, Chip, Class, Format, Opcode, Reg};

use crate::writer::Writer;
use crate::{Instruction, Program};

pub const PASS: PassInfo = pass!(
    optional "form_hard_clauses",
    "Puts s_clause before neighbouring accesses to the same resource, which are likely to share cache lines."
);

const MAX_LENGTH: usize = 32;

/// Instructions with equal keys may share a clause.
fn key(chip: &Chip, instr: &Instruction) -> Option<(Format, bool, bool, Option<Reg>)> {
    let is_store = instr.writes_memory();
    let may_join = matches!(instr.class()?, Class::Vmem | Class::Smem)
        && !instr.operands.is_empty()
        && !matches!(instr.action(), Action::Atomic(_))
        && (!is_store || chip.clauses_take_stores);
    let descriptor = instr
        .operands
        .first()
        .filter(|first| first.is_sgpr() && first.size() >= 4)
        .and_then(|first| first.reg);
    let samples = matches!(instr.action(), Action::Sample | Action::Gather | Action::QueryLod);
    may_join.then_some((instr.format()?, is_store, samples, descriptor))
}

pub fn run(program: &mut Program) -> bool {
    let (chip, mut writer, mut changed) = (program.chip, Writer::new(program), false);
    for block in program.blocks.iter_mut().filter(|_| Opcode::s_clause.exists_on(chip)) {
        let is_pair = |[first, second]: &[Instruction; 2]| {
            key(chip, first).is_some_and(|own| key(chip, second) == Some(own))
        };
        if !block.instructions.array_windows().any(is_pair) {
            continue;
        }
        let mut rest = writer.start(&mut block.instructions).into_iter();
        while let Some(first) = rest.next() {
            let own = key(chip, &first);
            let same = |later: &&Instruction| own.is_some() && key(chip, later) == own;
            let followers = rest.as_slice().iter().take(MAX_LENGTH - 1).take_while(same).count();
            if followers > 0 {
                writer.origin = first.id;
                writer.add(Instruction::immediate(Opcode::s_clause, followers as u16));
                changed = true;
            }
            writer.keep(first);
            rest.by_ref().take(followers).for_each(|instr| writer.keep(instr));
        }
        block.instructions = writer.finish();
    }
    changed
}
