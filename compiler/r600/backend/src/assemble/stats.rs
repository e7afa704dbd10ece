//! The figures shown beside the code.

use core_pipeline::executable::Stats;
use r600_isa::{CfKind, Chip, Slot};

use crate::ir::Program;

/// A SIMD has this many GPRs for each lane, of which the clause temporaries of two waves take
/// eight.
const GPRS_FOR_WAVES: u32 = 248;
const MAX_WAVES: u32 = 32;

pub fn of(program: &Program, code: &r600_isa::Program, words: usize) -> Stats {
    let config = &program.config;
    let groups = code.alu_groups().count();
    let alu: usize = code.alu_groups().map(|group| group.instrs.len()).sum();
    let slots = groups * Slot::count(program.chip);
    let cf = code.cf.iter().filter(|cf| !matches!(cf.kind, CfKind::AluExtension(_))).count();
    let mut fetches = 0;
    for cf in &code.cf {
        if let CfKind::Fetch(clause) = &cf.kind {
            fetches += clause.fetches.len();
        }
    }
    let slot_use = (100 * alu).checked_div(slots).unwrap_or(0);
    let cycles = Chip::GROUP_CYCLES as usize * groups + Chip::FETCH_CYCLES as usize * fetches;
    let waves = (GPRS_FOR_WAVES / config.gprs.max(1)).min(MAX_WAVES);
    let mut stats = Stats { hardware_stage: config.stage.name().into(), ..Stats::default() };
    for (name, value, about) in [
        (
            "alu_groups",
            groups,
            "VLIW instruction groups; each is one issue, however many of its slots are filled.",
        ),
        ("gprs", config.gprs as usize, "Four-channel registers, without the clause temporaries."),
        ("dwords", words, "The size of the machine code, in 32-bit words."),
        ("cf", cf, "Control-flow instructions."),
        ("stack", config.stack_entries as usize, "Entries of the control-flow stack."),
        ("alu_instructions", alu, "Filled ALU slots."),
        ("slot_use", slot_use, "The percentage of ALU slots that are filled."),
        ("fetches", fetches, "Texture and buffer fetches."),
        (
            "max_waves",
            waves as usize,
            "The waves that fit on one SIMD if this stage has all its GPRs.",
        ),
        ("cycles", cycles, "Issue cycles for one wave, if every instruction runs once."),
        ("spills", program.spills as usize, "Values kept in scratch memory for want of GPRs."),
        ("scratch_bytes", 16 * config.scratch_vec4s as usize, "Scratch memory for each lane."),
        ("lds_bytes", config.lds_bytes as usize, "Local data share memory for each group."),
    ] {
        stats.add(name, value as u32, about);
    }
    if waves < MAX_WAVES {
        let fewer = config.gprs - GPRS_FOR_WAVES / (waves + 1);
        let note = format!("GPRs limit occupancy to {waves} waves; {fewer} fewer would gain one.");
        stats.notes.push(note);
    }
    stats
}
