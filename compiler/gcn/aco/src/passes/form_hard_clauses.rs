//! Tells RDNA which runs of memory instructions to issue without switching to another wave.
//!
//! Neighbouring accesses to one resource tend to touch the same cache lines, which another wave
//! might evict in between. `s_clause` holds the length of the run, less one.
//!
//! ```example form_hard_clauses
//! v1: %10:v[1] = buffer_load_dword %9:s[0-3], %7:v[0], 0 offen
//! v1: %13:v[2] = buffer_load_dword %9:s[0-3], %7:v[0], 0 offset:256 offen
//! =>
//! s_clause imm:1
//! v1: %10:v[1] = buffer_load_dword %9:s[0-3], %7:v[0], 0 offen
//! v1: %13:v[2] = buffer_load_dword %9:s[0-3], %7:v[0], 0 offset:256 offen
//! ```

use core_session::{PassInfo, pass};
use gcn_isa::{Action, Chip, Class, Format, Opcode, Reg};

use crate::writer::Writer;
use crate::{Instruction, Program};

pub const PASS: PassInfo = pass!(
    optional "form_hard_clauses",
    "Puts s_clause before neighbouring accesses to the same resource, which are likely to share \
     cache lines."
);

const MAX_LENGTH: usize = 32;

pub fn run(program: &mut Program) -> bool {
    let chip = program.chip;
    if !Opcode::s_clause.exists_on(chip) {
        return false;
    }
    let mut writer = Writer::new(program);
    let mut changed = false;
    for block in program.blocks.values_mut() {
        let is_pair = |[first, second]: &[Instruction; 2]| may_share_clause(chip, first, second);
        if !block.instructions.array_windows().any(is_pair) {
            continue;
        }
        let mut rest = writer.start(block).into_iter();
        while let Some(first) = rest.next() {
            let candidates = rest.as_slice().iter().take(MAX_LENGTH - 1);
            let followers =
                candidates.take_while(|later| may_share_clause(chip, &first, later)).count();
            if followers > 0 {
                writer.origin = first.id;
                writer.add(Instruction::immediate(Opcode::s_clause, followers as u16));
            }
            writer.keep(first);
            for follower in rest.by_ref().take(followers) {
                writer.keep(follower);
            }
        }
        writer.finish(block);
        changed = true;
    }
    changed
}

/// What all accesses of a clause have in common.
#[derive(PartialEq)]
struct AccessKind {
    format: Format,
    is_store: bool,
    samples: bool,
    descriptor: Option<Reg>,
}

fn may_share_clause(chip: &Chip, first: &Instruction, second: &Instruction) -> bool {
    access_kind(chip, first).is_some_and(|kind| access_kind(chip, second) == Some(kind))
}

/// None for what cannot be in a clause.
fn access_kind(chip: &Chip, instr: &Instruction) -> Option<AccessKind> {
    // Those without operands only control a cache or read a clock.
    if !matches!(instr.class()?, Class::Vmem | Class::Smem) || instr.operands.is_empty() {
        return None;
    }
    let is_store = instr.writes_memory();
    if matches!(instr.action(), Action::Atomic(_)) || (is_store && !chip.clauses_take_stores) {
        return None;
    }
    let format = instr.format()?;
    Some(AccessKind { format, is_store, samples: instr.samples(), descriptor: instr.descriptor() })
}
