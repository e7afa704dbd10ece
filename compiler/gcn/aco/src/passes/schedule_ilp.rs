//! Reorders nearby machine instructions so that fewer of them follow directly on the one whose result they need.
//!
//! RDNA 3 does not switch waves on such a stall by itself, so each one costs an `s_delay_alu`.

use core_session::{PassInfo, pass};
use gcn_isa::{Class, Opcode, RegisterSet};

use crate::analysis::timing;
use crate::{Attributes, Instruction, Program};

pub const PASS: PassInfo = pass!(optional "schedule_ilp", "Interleaves independent instructions on GFX11, so that fewer wait for the one before.");

/// How many instructions are candidates at a time; each has a bit in a `u16`.
const WINDOW: usize = 16;

struct Candidate {
    instr: Instruction,
    reads: RegisterSet,
    writes: RegisterSet,
    /// The earlier candidates that it must follow.
    after: u16,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Alu,
    /// Keeps its order with the others of this role.
    Memory,
    Fence,
}

impl Candidate {
    fn new(program: &Program, instr: Instruction, earlier: &[Candidate]) -> Self {
        let (mut reads, mut writes) = (RegisterSet::default(), RegisterSet::default());
        instr.operands.iter().for_each(|operand| reads.insert(operand.range()));
        instr.definitions.iter().for_each(|result| writes.insert(result.range()));
        if instr.depends_on_exec() {
            reads.insert(program.wave.exec().range());
        }
        let is_pinned = instr.has(Attributes::RELOCATED)
            || instr.is(Opcode::s_getpc_b64)
            || instr.definitions.is_empty();
        let role = match instr.class() {
            Some(Class::Smem | Class::Vmem | Class::Lds | Class::Export) => Role::Memory,
            _ if (instr.is_valu() || instr.is_salu()) && !is_pinned => Role::Alu,
            _ => Role::Fence,
        };
        let conflicts = |other: &Candidate| {
            (role == Role::Fence
                || other.role == Role::Fence
                || (role, other.role) == (Role::Memory, Role::Memory))
                || writes.meets(&other.reads)
                || writes.meets(&other.writes)
                || reads.meets(&other.writes)
        };
        let after = earlier
            .iter()
            .enumerate()
            .fold(0, |bits, (index, other)| bits | u16::from(conflicts(other)) << index);
        Self { instr, reads, writes, after, role }
    }
}

pub fn run(program: &mut Program) -> bool {
    if !Opcode::s_delay_alu.exists_on(program.chip) {
        return false;
    }
    let (mut ready, mut clock, mut changed) = ([0_u32; 512], 0, false);
    for block in program.block_ids() {
        let mut scheduled = Vec::with_capacity(program[block].instructions.len());
        let mut rest = std::mem::take(&mut program[block].instructions).into_iter();
        let mut window: Vec<Candidate> = Vec::with_capacity(WINDOW);
        loop {
            for instr in rest.by_ref().take(WINDOW - window.len()) {
                window.push(Candidate::new(program, instr, &window));
            }
            let start = |instr: &Instruction| {
                instr
                    .operands
                    .iter()
                    .flat_map(|operand| &ready[operand.range()])
                    .copied()
                    .fold(clock, u32::max)
            };
            // A memory instruction goes as soon as it may after another, which keeps clauses whole.
            let in_clause = |candidate: &Candidate| {
                candidate.role == Role::Memory
                    && scheduled
                        .last()
                        .is_some_and(|last: &Instruction| last.class() == candidate.instr.class())
            };
            let free = window.iter().enumerate().filter(|(_, candidate)| candidate.after == 0);
            let Some((index, _)) =
                free.min_by_key(|(_, candidate)| (start(&candidate.instr), !in_clause(candidate)))
            else {
                break;
            };
            let chosen = window.remove(index).instr;
            let below = (1 << index) - 1;
            window
                .iter_mut()
                .for_each(|other| other.after = other.after & below | other.after >> 1 & !below);
            clock = start(&chosen);
            chosen.definitions.iter().for_each(|result| {
                ready[result.range()].fill(clock + timing::latency(program, &chosen))
            });
            clock += timing::issue_cycles(program, &chosen);
            changed |= index > 0;
            scheduled.push(chosen);
        }
        program[block].instructions = scheduled;
    }
    changed
}
