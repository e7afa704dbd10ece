//! Spilling: keeps long-lived values in scratch memory when the GPRs don't suffice.
//!
//! Blocks are first cut into short pieces, since the scheduler moves nothing from one block to
//! another. Then, wherever more than a budget of values live from piece to piece, those that live
//! longest are stored after each write and loaded in each piece that reads them. With a budget of
//! zero, any program fits. The choice of victims is that of Poletto and Sarkar's "Linear Scan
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

use core_listing::Trace;
use core_session::PassInfo;
use core_source::Diagnostic;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::ir::{Block, Instr, Op, Program, Reg, Registers, Src, Value};
use crate::liveness::{Interval, Liveness, Point};
use crate::properties::AS_SELECTED;
use crate::scratch;

pub static PASS: PassInfo = core_session::pass!(
    "spill_to_scratch",
    "Runs only when the GPRs don't suffice: keeps the values that live longest in scratch memory."
)
.ends(&[AS_SELECTED]);

/// How many values may stay in registers, on each further attempt.
pub const BUDGETS: [usize; 4] = [400, 300, 150, 0];

/// In instructions.
const PIECE_LENGTH: usize = 32;

/// Where in scratch memory a value is kept: a vec4, and one of its words.
#[derive(Clone, Copy)]
struct SpillSlot {
    row: u32,
    component: usize,
}

type SpillSlots = SecondaryMap<Reg, Option<SpillSlot>>;

pub fn run(program: &mut Program, budget: usize, trace: &Trace) -> Result<bool, Diagnostic> {
    cut_into_pieces(program);
    let victims = choose_victims(program, budget);
    program.spills = victims.len() as u32;
    let slots = assign_slots(program, victims);
    if program.config.scratch_vec4s > scratch::MAX_ROWS {
        return Err(Diagnostic::chip_limit(
            "the shader's live values need more than the 64 kB of scratch memory per lane",
        ));
    }
    for piece in &mut program.blocks {
        insert_loads_and_stores(piece, &slots, &mut program.regs, trace);
    }
    Ok(true)
}

fn cut_into_pieces(program: &mut Program) {
    for block in std::mem::take(&mut program.blocks) {
        let mut piece = Vec::new();
        for instr in block.instrs {
            // A pop must stay in the clause of the LDS operation before it.
            if piece.len() >= PIECE_LENGTH && !instr.pops_lds_result() {
                let instrs = std::mem::take(&mut piece);
                program.blocks.push(Block { instrs, ..Block::default() });
            }
            piece.push(instr);
        }
        program.blocks.push(Block { instrs: piece, ..block });
    }
    for (id, block) in (0..).zip(&mut program.blocks) {
        block.id = id;
    }
}

/// Sweeps over the program, and whenever too many values are live gives up the one that ends last.
fn choose_victims(program: &Program, budget: usize) -> Vec<(Interval, Reg)> {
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

    let mut live_by_end = BTreeSet::<(Point, Interval, Reg)>::new();
    let mut victims = Vec::new();
    for (lifetime, reg) in candidates {
        while live_by_end.first().is_some_and(|&(end, ..)| end <= lifetime.start) {
            live_by_end.pop_first();
        }
        live_by_end.insert((lifetime.end, lifetime, reg));
        if live_by_end.len() > budget
            && let Some((_, longest, victim)) = live_by_end.pop_last()
        {
            victims.push((longest, victim));
        }
    }
    victims
}

/// Gives each victim a word after the program's arrays. A word is used again once its value is
/// dead.
fn assign_slots(program: &mut Program, mut victims: Vec<(Interval, Reg)>) -> SpillSlots {
    let first_row = program.config.scratch_vec4s;
    let mut slots = program.regs.new_map();
    // Every word so far, after the point from which it is free.
    let mut words = BTreeSet::<(Point, u32)>::new();
    victims.sort_unstable_by_key(|&(lifetime, reg)| (lifetime.start, reg));
    for (lifetime, reg) in victims {
        let word = match words.first() {
            Some(&(free_from, word)) if free_from <= lifetime.start => {
                words.pop_first();
                word
            }
            _ => words.len() as u32,
        };
        words.insert((lifetime.end, word));
        slots[reg] = Some(SpillSlot { row: first_row + word / 4, component: word as usize % 4 });
    }
    program.config.scratch_vec4s += (words.len() as u32).div_ceil(4);
    slots
}

fn insert_loads_and_stores(
    piece: &mut Block,
    slots: &SpillSlots,
    regs: &mut Registers,
    trace: &Trace,
) {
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
                piece.instrs.push(scratch::read(trace.derive(instr.id), Src::int(slot.row), dsts));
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
            stores.push(scratch::write(trace.derive(instr.id), Src::int(slot.row), data));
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
