//! Reorders nearby machine instructions so that fewer of them follow directly on the one whose
//! result they need.
//!
//! RDNA 3 does not switch waves on such a stall by itself, so each one costs an `s_delay_alu`. This
//! is list scheduling for instruction-level parallelism (ILP): of the next few instructions whose
//! dependencies have been issued, the one that can start soonest goes first.
//!
//! ```example schedule_ilp gfx1100
//! v1: %10:v[0] = v_mul_f32 0.5, %8:v[2]
//! v1: %11:v[0] = v_fract_f32 %10:v[0]  // waits for the product
//! v1: %12:v[1] = v_mul_f32 4.0, %9:v[3]
//! v1: %13:v[1] = v_floor_f32 %12:v[1]
//! =>
//! v1: %10:v[0] = v_mul_f32 0.5, %8:v[2]
//! v1: %12:v[1] = v_mul_f32 4.0, %9:v[3]
//! v1: %11:v[0] = v_fract_f32 %10:v[0]
//! v1: %13:v[1] = v_floor_f32 %12:v[1]
//! ```

use core_session::{PassInfo, pass};
use gcn_isa::{Class, Opcode, RegisterSet};

use crate::analysis::timing::Scoreboard;
use crate::{Attributes, Instruction, Program};

pub const PASS: PassInfo = pass!(
    optional "schedule_ilp",
    "Interleaves independent instructions on GFX11, so that fewer wait for the one before."
);

/// How many instructions are candidates at a time; each has a bit in a `u16`.
const WINDOW: usize = 16;

struct Candidate {
    instr: Instruction,
    reads: RegisterSet,
    writes: RegisterSet,
    /// A bit for each earlier candidate that it must follow.
    after: u16,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Alu,
    /// Keeps its order with the others of this role.
    Memory,
    /// Nothing moves past it.
    Fence,
}

impl Role {
    fn of(instr: &Instruction) -> Self {
        // The assembler pairs a relocated constant with the `s_getpc_b64` before it.
        let finds_constants = instr.has(Attributes::RELOCATED) || instr.is(Opcode::s_getpc_b64);
        match instr.class() {
            Some(Class::Smem | Class::Vmem | Class::Lds | Class::Export) => Self::Memory,
            _ if instr.is_alu() && !finds_constants && !instr.definitions.is_empty() => Self::Alu,
            _ => Self::Fence,
        }
    }
}

impl Candidate {
    fn new(program: &Program, instr: Instruction, earlier: &[Candidate]) -> Self {
        let mut reads = RegisterSet::EMPTY;
        for operand in &instr.operands {
            reads.insert(operand.range());
        }
        if instr.depends_on_exec() {
            reads.insert(program.wave.exec().range());
        }
        let mut writes = RegisterSet::EMPTY;
        for definition in &instr.definitions {
            writes.insert(definition.range());
        }
        let mut candidate = Self { role: Role::of(&instr), instr, reads, writes, after: 0 };
        for (index, other) in earlier.iter().enumerate() {
            if candidate.must_follow(other) {
                candidate.after |= 1 << index;
            }
        }
        candidate
    }

    fn must_follow(&self, earlier: &Self) -> bool {
        use Role::{Fence, Memory};
        matches!((self.role, earlier.role), (Fence, _) | (_, Fence) | (Memory, Memory))
            || self.writes.meets(&earlier.reads)
            || self.writes.meets(&earlier.writes)
            || self.reads.meets(&earlier.writes)
    }
}

pub fn run(program: &mut Program) -> bool {
    if !Opcode::s_delay_alu.exists_on(program.chip) {
        return false;
    }
    let mut scoreboard = Scoreboard::new();
    let mut window = Vec::with_capacity(WINDOW);
    let mut changed = false;
    for block in program.block_ids() {
        let mut scheduled = Vec::with_capacity(program[block].instructions.len());
        let mut rest = std::mem::take(&mut program[block].instructions).into_iter();
        loop {
            for instr in rest.by_ref().take(WINDOW - window.len()) {
                window.push(Candidate::new(program, instr, &window));
            }
            let Some(index) = choose(&window, &scoreboard, scheduled.last()) else { break };
            let chosen = remove(&mut window, index);
            scoreboard.issue(program, &chosen);
            scheduled.push(chosen);
            changed |= index > 0;
        }
        program[block].instructions = scheduled;
    }
    changed
}

/// The candidate that can start soonest. In a tie, a memory access follows another of its kind,
/// which keeps clauses whole; otherwise the order stays.
fn choose(
    window: &[Candidate],
    scoreboard: &Scoreboard,
    previous: Option<&Instruction>,
) -> Option<usize> {
    let ready = (0..window.len()).filter(|&index| window[index].after == 0);
    ready.min_by_key(|&index| {
        let Candidate { instr, role, .. } = &window[index];
        let continues_clause =
            *role == Role::Memory && previous.is_some_and(|it| it.class() == instr.class());
        (scoreboard.start_of(instr), !continues_clause)
    })
}

/// The later candidates move down by one, and so must the bits that stand for them.
fn remove(window: &mut Vec<Candidate>, index: usize) -> Instruction {
    let removed = window.remove(index);
    let below = (1 << index) - 1;
    for candidate in window {
        candidate.after = (candidate.after & below) | (candidate.after >> 1 & !below);
    }
    removed.instr
}
