//! Pairs vector instructions for dual issue (VOPD), which lets a wave32 use both ALUs of its SIMD.
//!
//! ```example schedule_vopd gfx1100 wave32
//! v1: %10:v[2] = v_mul_f32 0.5, %8:v[2]
//! v1: %11:v[2] = v_fract_f32 %10:v[2]  // has no dual form
//! v1: %12:v[3] = v_mul_f32 4.0, %9:v[3]
//! =>
//! v1: %10:v[2] = v_mul_f32 0.5, %8:v[2]
//! :: v1: %12:v[3] = v_mul_f32 4.0, %9:v[3]  // one instruction with the line above
//! v1: %11:v[2] = v_fract_f32 %10:v[2]
//! ```
//!
//! [`gcn_isa::dual`] says which two make a pair. Like ACO's, this pass changes no register to make
//! one: it only reorders, within a window, and from the end of a block to its start. After an
//! instruction that could be a half, it takes a partner if one is ready. Otherwise it takes what
//! can never pair, so that the others stay in the window until a partner comes into it.
//!
//! The halves stay two instructions, in an order in which they could also run one by one. The first
//! is marked, and the assembler makes one instruction of them.

use core_session::{PassInfo, pass};
use gcn_isa::dual::{Half, Obstacle};

use crate::analysis::window::{self, Footprint, Role};
use crate::assembler::to_machine;
use crate::properties::{ENCODED, UNPAIRED};
use crate::{Attributes, Instruction, Program};

pub const PASS: PassInfo = pass!(
    optional "schedule_vopd",
    "Pairs simple vector instructions of a wave32, so that they issue in one cycle."
)
.needs(&[ENCODED, UNPAIRED])
.ends(&[UNPAIRED]);

struct Item {
    instr: Instruction,
    /// `None` if it is no vector arithmetic at all.
    half: Option<Result<Half, Obstacle>>,
}

type Window = window::Window<Item>;
type Candidate = window::Candidate<Item>;

impl Item {
    fn new(program: &Program, instr: Instruction) -> (Self, Footprint) {
        let mut footprint = Footprint::of(program, std::slice::from_ref(&instr));
        // Where the scheduler has put a memory access, it stays.
        if footprint.role == Role::Memory {
            footprint.role = Role::Fence;
        }
        let is_vector = footprint.role == Role::Alu && instr.is_valu();
        let half = is_vector.then(|| to_machine(&instr)).flatten().map(Half::new);
        (Self { instr, half }, footprint)
    }

    fn half(&self) -> Option<&Half> {
        self.half.as_ref()?.as_ref().ok()
    }
}

pub fn run(program: &mut Program) -> bool {
    if !program.chip.has_vopd || program.wave.lanes() != 32 {
        return false;
    }
    let mut changed = false;
    for block in program.block_ids() {
        let instructions = std::mem::take(&mut program[block].instructions);
        let scheduled = schedule(program, instructions, &mut changed);
        program[block].instructions = scheduled;
    }
    changed
}

fn schedule(
    program: &Program,
    instructions: Vec<Instruction>,
    changed: &mut bool,
) -> Vec<Instruction> {
    let mut backwards = Vec::with_capacity(instructions.len());
    let mut rest = instructions.into_iter().rev().map(|instr| Item::new(program, instr));
    let mut window = Window::new();
    loop {
        window.fill(&mut rest);
        let Some(index) = choose_single(&window) else { break };
        *changed |= index > 0;
        let later = window.remove(index);
        window.fill(&mut rest);
        let fits = |(_, earlier): &(usize, &Candidate)| try_pair(program, earlier, &later).is_ok();
        let partner = window.ready().find(fits).map(|(index, _)| index);
        let Some(partner) = partner else {
            explain_single(program, &window, &later);
            backwards.push(later.item.instr);
            continue;
        };
        let earlier = window.remove(partner).item.instr.with(Attributes::PAIRED);
        let later = later.item.instr;
        for (own, other) in [(&earlier, &later), (&later, &earlier)] {
            let remark = || format!("{} is paired with {}", own.op.name(), other.op.name());
            program.trace.remark(own.id, remark);
        }
        // The machine instruction will have the first one's id.
        program.trace.merge(earlier.id, later.id);
        backwards.extend([later, earlier]);
        *changed = true;
    }
    backwards.reverse();
    backwards
}

/// What to take when there is no pair to complete. Of the halves, one whose result has the commoner
/// parity is the easier to spare.
fn choose_single(window: &Window) -> Option<usize> {
    let halves = window.candidates.iter().take_while(|it| it.footprint.role == Role::Alu);
    let halves = halves.filter_map(|candidate| candidate.item.half());
    let surplus_of_odd: i32 = halves.map(|half| if half.has_odd_result() { 1 } else { -1 }).sum();
    let reluctance = |candidate: &Candidate| match candidate.item.half() {
        None => 0,
        Some(half) if surplus_of_odd == 0 || half.has_odd_result() == (surplus_of_odd > 0) => 1,
        Some(_) => 2,
    };
    window.ready().min_by_key(|(_, candidate)| reluctance(candidate)).map(|(index, _)| index)
}

/// The error is `None` if either is no vector arithmetic.
fn try_pair(
    program: &Program,
    earlier: &Candidate,
    later: &Candidate,
) -> Result<(), Option<Obstacle>> {
    let (Some(first), Some(second)) = (&earlier.item.half, &later.item.half) else {
        return Err(None);
    };
    let second = second.as_ref().map_err(|&obstacle| obstacle)?;
    let first = first.as_ref().map_err(|&obstacle| obstacle)?;
    // The later one may overwrite a source of the earlier, since a pair reads before it writes.
    if !earlier.is_ready() || later.footprint.reads.meets(&earlier.footprint.writes) {
        return Err(Some(Obstacle::Dependence));
    }
    first.pair(second, program.chip)?;
    Ok(())
}

/// Says why a vector instruction stays alone, by the candidate that came nearest to being its
/// partner.
fn explain_single(program: &Program, window: &Window, single: &Candidate) {
    if !program.trace.wants_remarks() {
        return;
    }
    let name = single.item.instr.op.name();
    let message = match &single.item.half {
        None => return,
        Some(Err(obstacle)) => format!("not paired: {obstacle}"),
        Some(Ok(_)) => {
            let near = window.candidates.iter().take_while(|it| it.footprint.role == Role::Alu);
            let failures =
                near.filter_map(|other| Some((other, try_pair(program, other, single).err()??)));
            let nearest = failures.min_by_key(|(other, obstacle)| {
                (other.item.half().is_none(), *obstacle == Obstacle::Dependence)
            });
            match nearest {
                Some((other, obstacle)) => {
                    format!("{name} is not paired with {}: {obstacle}", other.item.instr.op.name())
                }
                None => format!(
                    "{name} is not paired: no single vector instruction comes shortly before it"
                ),
            }
        }
    };
    program.trace.remark(single.item.instr.id, || message);
}
