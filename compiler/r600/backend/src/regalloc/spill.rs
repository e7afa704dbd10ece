//! Keeps long-lived values in scratch memory when the GPRs don't suffice.
//!
//! Blocks are first cut into short pieces, since the scheduler moves nothing from one block to another. Then,
//! wherever more than a budget of values live from piece to piece, those that live longest are stored after
//! each write and loaded in each piece that reads them. With a budget of zero, any program fits.

use std::collections::BTreeSet;

use core_listing::Trace;
use core_session::PassInfo;
use core_source::Diagnostic;
use rustc_hash::FxHashMap;

use crate::ir::{Block, End, Instr, Op, Program, Reg, Src, Value};
use crate::liveness::Liveness;
use crate::scratch;

pub static PASS: PassInfo = core_session::pass!(
    "spill_to_scratch",
    "Runs only when the GPRs don't suffice: keeps the values that live longest in scratch memory."
);

/// How many values may stay in registers, on each further attempt.
pub const BUDGETS: [usize; 4] = [400, 300, 150, 0];

const PIECE_LENGTH: usize = 32;

fn cut_into_pieces(program: &mut Program) {
    for block in std::mem::take(&mut program.blocks) {
        let mut piece = Vec::new();
        for instr in block.instrs {
            if piece.len() >= PIECE_LENGTH && !instr.pops_lds_result() {
                program.blocks.push(Block {
                    instrs: std::mem::take(&mut piece),
                    end: End::Next,
                    ..Block::default()
                });
            }
            piece.push(instr);
        }
        program.blocks.push(Block { instrs: piece, ..block });
    }
    (0..).zip(&mut program.blocks).for_each(|(id, block)| block.id = id);
}

/// The word of scratch memory, counted from the first spill's, for each register that is spilled.
fn choose_victims(program: &Program, budget: usize) -> (Vec<Option<u32>>, u32) {
    let liveness = Liveness::of(program);
    let borders: Vec<u32> =
        (0..program.blocks.len()).map(|block| 2 * liveness.first_step(block)).collect();
    let piece_of = |point: u32| borders.partition_point(|&border| border <= point);
    let movable = program.regs.all().filter(|&reg| program.regs[reg].gpr.is_none());
    let mut spans: Vec<_> = movable.filter_map(|reg| Some((liveness.hull(reg)?, reg))).collect();
    spans.retain(|&((start, end), _)| piece_of(start) != piece_of(end - 1));
    spans.sort_unstable();
    let (mut live, mut victims) = (BTreeSet::new(), Vec::new());
    for ((start, end), reg) in spans {
        while live.first().is_some_and(|&(end, _, _)| end <= start) {
            live.pop_first();
        }
        live.insert((end, start, reg));
        victims.extend(if live.len() > budget { live.pop_last() } else { None });
    }
    // A word is used again once its value is dead.
    victims.sort_unstable_by_key(|&(_, start, reg)| (start, reg));
    let (mut words, mut taken) = (vec![None; program.regs.count()], BTreeSet::<(u32, u32)>::new());
    for (end, start, reg) in victims {
        let reused = if taken.first().is_some_and(|&(end, _)| end <= start) {
            taken.pop_first()
        } else {
            None
        };
        let word = reused.map_or(taken.len() as u32, |(_, word)| word);
        taken.insert((end, word));
        words[reg.index()] = Some(word);
    }
    (words, taken.len() as u32)
}

pub fn run(program: &mut Program, budget: usize, trace: &Trace) -> Result<bool, Diagnostic> {
    cut_into_pieces(program);
    let (words, word_count) = choose_victims(program, budget);
    let first_row = program.config.scratch_vec4s;
    program.config.scratch_vec4s += word_count.div_ceil(4);
    if program.config.scratch_vec4s > scratch::MAX_ROWS {
        return Err(Diagnostic::chip_limit(
            "the shader's live values need more than the 64 kB of scratch memory per lane",
        ));
    }
    program.spills = words.iter().flatten().count() as u32;
    let home = |reg: Reg| words[reg.index()].map(|word| (first_row + word / 4, word as usize % 4));
    for block in &mut program.blocks {
        // The register that holds each spilled value within this piece.
        let mut at_hand = FxHashMap::<Reg, Reg>::default();
        for mut instr in std::mem::take(&mut block.instrs) {
            for src in &mut instr.srcs {
                let Some((reg, (row, component))) =
                    src.reg().and_then(|reg| Some((reg, home(reg)?)))
                else {
                    continue;
                };
                src.value = Value::Reg(*at_hand.entry(reg).or_insert_with(|| {
                    let (loaded, mut dsts) = (program.regs.add(None), [None; 4]);
                    dsts[component] = Some(loaded);
                    block.instrs.push(scratch::read(trace.derive(instr.id), Src::int(row), dsts));
                    loaded
                }));
            }
            let stores: Vec<Instr> = (instr.written().filter_map(|reg| Some((reg, home(reg)?))))
                .map(|(reg, (row, component))| {
                    at_hand.insert(reg, reg);
                    trace.remark(instr.id, || {
                        "its result is kept in scratch memory, as the GPRs don't suffice".into()
                    });
                    let mut data = [Src::UNUSED; 4];
                    data[component] = reg.into();
                    scratch::write(trace.derive(instr.id), Src::int(row), data)
                })
                .collect();
            // This instruction keeps its source in some lanes, so a loaded source must be copied to its destination.
            if let (Op::ClearIfValid(_), Some(dst)) = (instr.op, instr.dst()) {
                block.instrs.push(Instr::mov(trace.derive(instr.id), dst, instr.srcs[0]));
                instr.srcs[0] = dst.into();
            }
            block.instrs.push(instr);
            block.instrs.extend(stores);
        }
    }
    Ok(true)
}
