//! Reorders nearby machine instructions so that fewer of them follow directly on the one whose
//! result they need.
//!
//! RDNA 3 does not switch waves on such a stall by itself, so each one costs an `s_delay_alu`. This
//! is list scheduling for instruction-level parallelism (ILP): of the next few instructions whose
//! dependencies have been issued, the one that can start soonest goes first.
//!
//! ```example schedule_ilp gfx1100
//! v1: %10:v[2] = v_mul_f32 0.5, %8:v[2]
//! v1: %11:v[2] = v_fract_f32 %10:v[2]  // waits for the product
//! v1: %12:v[3] = v_mul_f32 4.0, %9:v[3]
//! v1: %13:v[3] = v_floor_f32 %12:v[3]
//! =>
//! v1: %10:v[2] = v_mul_f32 0.5, %8:v[2]
//! v1: %12:v[3] = v_mul_f32 4.0, %9:v[3]
//! v1: %11:v[2] = v_fract_f32 %10:v[2]
//! v1: %13:v[3] = v_floor_f32 %12:v[3]
//! ```

use core_session::{PassInfo, pass};
use gcn_isa::Opcode;
use smallvec::SmallVec;

use crate::analysis::timing::Scoreboard;
use crate::analysis::window::{Footprint, Role, Window};
use crate::properties::ENCODED;
use crate::{Attributes, Instruction, Program};

pub const PASS: PassInfo = pass!(
    optional "schedule_ilp",
    "Interleaves independent instructions on GFX11, so that fewer wait for the one before."
)
.needs(&[ENCODED]);

/// An instruction, or the two halves of a pair.
type Group = SmallVec<[Instruction; 1]>;

pub fn run(program: &mut Program) -> bool {
    if !Opcode::s_delay_alu.exists_on(program.chip) {
        return false;
    }
    let mut scoreboard = Scoreboard::new();
    let mut window = Window::new();
    let mut changed = false;
    for block in program.block_ids() {
        let mut scheduled = Vec::with_capacity(program[block].instructions.len());
        let mut instructions = std::mem::take(&mut program[block].instructions).into_iter();
        let mut rest = std::iter::from_fn(|| {
            let first = instructions.next()?;
            let second = if first.has(Attributes::PAIRED) { instructions.next() } else { None };
            let group: Group = [first].into_iter().chain(second).collect();
            let footprint = Footprint::of(program, &group);
            Some((group, footprint))
        });
        loop {
            window.fill(&mut rest);
            let Some(index) = choose(&window, &scoreboard, scheduled.last()) else { break };
            for instr in window.remove(index).item {
                scoreboard.issue(program, &instr);
                scheduled.push(instr);
            }
            changed |= index > 0;
        }
        program[block].instructions = scheduled;
    }
    changed
}

/// The candidate that can start soonest. In a tie, a memory access follows another of its kind,
/// which keeps clauses whole; otherwise the order stays.
fn choose(
    window: &Window<Group>,
    scoreboard: &Scoreboard,
    previous: Option<&Instruction>,
) -> Option<usize> {
    let best = window.ready().min_by_key(|(_, candidate)| {
        let group = &candidate.item;
        let continues_clause = candidate.footprint.role == Role::Memory
            && previous.is_some_and(|it| it.class() == group[0].class());
        let start = group.iter().map(|instr| scoreboard.start_of(instr)).max();
        (start, !continues_clause)
    });
    best.map(|(index, _)| index)
}
