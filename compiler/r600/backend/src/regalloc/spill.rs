//! Spilling: keeps long-lived values in scratch memory when the GPRs don't suffice.
//!
//! Blocks are first cut into short pieces, since the scheduler moves nothing from one block to
//! another. Then, wherever more values live from piece to piece than a plan keeps, those that live
//! longest are stored after each write and loaded in each piece that reads them. If it keeps
//! none, any program fits the chip. The choice of victims is that of Poletto and Sarkar's "Linear Scan
//! Register Allocation".
//!
//! ```example spill_to_scratch
//! VFETCH S400.x S401.y S402.z S403.w
//! ...
//! MEM_RAT : S400.x S401.y S402.z S403.w  // some 500 other values are live in between
//! =>
//! VFETCH S400 S401 S402 S403
//! MEM_SCRATCH : S400 _ _ _ @0
//! MEM_SCRATCH : _ S401 _ _ @0
//! ...
//! READ_SCRATCH S512 _ _ _ @0
//! READ_SCRATCH _ S513 _ _ @0
//! ...
//! MEM_RAT : S512 S513 S514 S515
//! ```

use std::collections::BTreeSet;

use core_listing::decision::{Action, Criterion, Decision, Eviction, Home};
use core_listing::{InstrId, Trace};
use core_pipeline::BudgetFile;
use core_session::PassInfo;
use core_source::Diagnostic;
use cranelift_entity::SecondaryMap;
use r600_isa::{Chan, Chip};
use rustc_hash::FxHashMap;

use crate::ir::{Block, Instr, Op, Program, Reg, Registers, Src, Value};
use crate::liveness::{Interval, Liveness, Point, step_of};
use crate::properties::AS_SELECTED;
use crate::scratch;

pub static PASS: PassInfo = core_session::pass!(
    "spill_to_scratch",
    "Runs only when the GPRs don't suffice: keeps the values that live longest in scratch memory."
)
.ends(&[AS_SELECTED]);

/// How hard one attempt spills.
#[derive(Clone, Copy)]
pub struct Plan {
    /// How many values may stay in registers from piece to piece.
    kept: usize,
    /// In instructions. A piece needs room for all that it loads and makes.
    piece_length: usize,
}

/// With all GPRs to work in: the values that each further attempt keeps, and its pieces.
const KEPT_VALUES: [usize; 4] = [400, 300, 150, 0];
const LONG_PIECE: usize = 32;
/// In a budget: the eighths of its channels that each further attempt keeps.
const KEPT_EIGHTHS: [usize; 6] = [7, 6, 5, 4, 2, 0];
const SHORT_PIECE: usize = 8;
const LAST_RESORT_PIECES: [usize; 2] = [3, 1];

/// From the mildest on.
pub fn plans(gpr_limit: u8) -> Vec<Plan> {
    if gpr_limit == Chip::FIRST_CLAUSE_TEMP {
        return KEPT_VALUES.map(|kept| Plan { kept, piece_length: LONG_PIECE }).into();
    }
    let channels = Chan::ALL.len() * usize::from(gpr_limit);
    let mut plans = Vec::new();
    for eighths in KEPT_EIGHTHS {
        let kept = channels * eighths / 8;
        plans.extend([LONG_PIECE, SHORT_PIECE].map(|piece_length| Plan { kept, piece_length }));
    }
    plans.extend(LAST_RESORT_PIECES.map(|piece_length| Plan { kept: 0, piece_length }));
    plans
}

struct Victim {
    reg: Reg,
    lifetime: Interval,
    why: Eviction,
}

/// Where in scratch memory a value is kept: a vec4, and one of its words.
#[derive(Clone, Copy)]
struct SpillSlot {
    row: u32,
    component: usize,
    why: Eviction,
}

type SpillSlots = SecondaryMap<Reg, Option<SpillSlot>>;

pub fn run(program: &mut Program, plan: Plan, trace: &Trace) -> Result<bool, Diagnostic> {
    cut_into_pieces(program, plan.piece_length);
    let victims = choose_victims(program, plan.kept);
    program.spills = victims.len() as u32;
    let slots = assign_slots(program, victims);
    if program.config.scratch_vec4s > scratch::MAX_ROWS {
        return Err(Diagnostic::chip_limit(
            "the shader's live values need more than the 64 kB of scratch memory per lane",
        ));
    }
    for piece in &mut program.blocks {
        insert_loads_and_stores(piece, &slots, &mut program.regs, &mut program.decisions, trace);
    }
    Ok(true)
}

fn cut_into_pieces(program: &mut Program, length: usize) {
    for block in std::mem::take(&mut program.blocks) {
        let mut piece = Vec::new();
        let mut queued = 0;
        for instr in block.instrs {
            // A pop must stay in the clause of the LDS operation whose result it takes.
            if piece.len() >= length && queued == 0 {
                let instrs = std::mem::take(&mut piece);
                program.blocks.push(Block { instrs, ..Block::default() });
            }
            queued += i32::from(instr.pushes_lds_result()) - i32::from(instr.pops_lds_result());
            piece.push(instr);
        }
        program.blocks.push(Block { instrs: piece, ..block });
    }
    for (id, block) in (0..).zip(&mut program.blocks) {
        block.id = id;
    }
}

/// Sweeps over the program, and whenever too many values are live gives up the one that ends last.
fn choose_victims(program: &Program, kept: usize) -> Vec<Victim> {
    let liveness = Liveness::of(program);
    let mut candidates = Vec::new();
    for reg in program.regs.all() {
        if program.regs[reg].gpr.is_none()
            && let Some(lifetime) = liveness.hull(reg)
            && liveness.crosses_blocks(lifetime)
        {
            candidates.push((lifetime, reg));
        }
    }
    candidates.sort_unstable();

    let ids = ids_of_steps(program);
    let mut live_by_end = BTreeSet::<(Point, Interval, Reg)>::new();
    let mut victims = Vec::new();
    for (lifetime, reg) in candidates {
        while live_by_end.first().is_some_and(|&(end, ..)| end <= lifetime.start) {
            live_by_end.pop_first();
        }
        live_by_end.insert((lifetime.end, lifetime, reg));
        if live_by_end.len() > kept
            && let Some((end, longest, victim)) = live_by_end.pop_last()
        {
            let now = step_of(lifetime.start);
            let distance_to = |end: Point| (step_of(end - 1) - now) as u32;
            let why = Eviction {
                at: ids[now],
                demand: live_by_end.len() as u32 + 1,
                room: kept as u32,
                criterion: Criterion::EndOfLife,
                until: ids[step_of(end - 1)],
                distance: distance_to(end),
                runner_up: live_by_end.last().map(|&(end, ..)| distance_to(end)),
            };
            victims.push(Victim { reg: victim, lifetime: longest, why });
        }
    }
    victims
}

/// The instruction at each step of the liveness analysis. A block's start is a step without one.
fn ids_of_steps(program: &Program) -> Vec<InstrId> {
    let mut ids = Vec::new();
    for block in &program.blocks {
        ids.push(InstrId::default());
        ids.extend(block.groups().map(|group| group[0].id));
    }
    ids
}

/// Gives each victim a word after the program's arrays. A word is used again once its value is
/// dead.
fn assign_slots(program: &mut Program, mut victims: Vec<Victim>) -> SpillSlots {
    let first_row = program.config.scratch_vec4s;
    let mut slots = program.regs.new_map();
    // Every word so far, after the point from which it is free.
    let mut words = BTreeSet::<(Point, u32)>::new();
    victims.sort_unstable_by_key(|victim| (victim.lifetime.start, victim.reg));
    for Victim { reg, lifetime, why } in victims {
        let word = match words.first() {
            Some(&(free_from, word)) if free_from <= lifetime.start => {
                words.pop_first();
                word
            }
            _ => words.len() as u32,
        };
        words.insert((lifetime.end, word));
        slots[reg] =
            Some(SpillSlot { row: first_row + word / 4, component: word as usize % 4, why });
    }
    program.config.scratch_vec4s += (words.len() as u32).div_ceil(4);
    slots
}

fn insert_loads_and_stores(
    piece: &mut Block,
    slots: &SpillSlots,
    regs: &mut Registers,
    decisions: &mut Vec<Decision>,
    trace: &Trace,
) {
    // Gives an id to the one instruction that does `action`.
    let mut note = |reg: Reg, at: InstrId, action| {
        let id = trace.derive(at);
        let code = id..trace.next_id();
        let file = BudgetFile::Gprs;
        decisions.push(Decision { value: reg.as_u32(), file, size: 1, at, code, action });
        id
    };
    // The register that holds each spilled value within this piece.
    let mut held_in = FxHashMap::<Reg, Reg>::default();
    for mut instr in std::mem::take(&mut piece.instrs) {
        for src in &mut instr.srcs {
            let Some(reg) = src.reg() else { continue };
            let Some(slot) = slots[reg] else { continue };
            let holder = held_in.entry(reg).or_insert_with(|| {
                let loaded = regs.add(None);
                let mut dsts = [None; 4];
                dsts[slot.component] = Some(loaded);
                let action = Action::Reload { home: Home::Scratch, copy: loaded.as_u32() };
                let id = note(reg, instr.id, action);
                piece.instrs.push(scratch::read(id, Src::int(slot.row), dsts));
                loaded
            });
            src.value = Value::Reg(*holder);
        }

        let mut stores = Vec::new();
        for reg in instr.written() {
            let Some(slot) = slots[reg] else { continue };
            held_in.insert(reg, reg);
            trace.remark(instr.id, || {
                "its result is kept in scratch memory, as the GPRs don't suffice".into()
            });
            let mut data = [Src::UNUSED; 4];
            data[slot.component] = reg.into();
            let id = note(reg, instr.id, Action::Spill { home: Home::Scratch, why: slot.why });
            stores.push(scratch::write(id, Src::int(slot.row), data));
        }

        // This instruction keeps its source in some lanes, so a loaded source must be copied to its
        // destination.
        if let Op::ClearIfValid(_) = instr.op
            && let Some(dst) = instr.dst()
        {
            piece.instrs.push(Instr::mov(trace.derive(instr.id), dst, instr.srcs[0]));
            instr.srcs[0] = dst.into();
        }
        piece.instrs.push(instr);
        piece.instrs.extend(stores);
    }
}
