//! The figures that describe a compiled program. Where Mesa has a figure of the same name, it means
//! the same; only the two estimates of cycles come from a model of our own.

use std::collections::BTreeSet;

use core_pipeline::executable::{Limiter, Occupancy, Stats};
use gcn_isa::{Class, Format};

use crate::analysis::occupancy;
use crate::analysis::timing;
use crate::assembler::Assembly;
use crate::print::stage_names;
use crate::{Block, Demand, Instruction, Program};

/// The hardware is told a workgroup's LDS in steps of so many bytes.
const LDS_STEP: u32 = 512;

/// The instruction mix: each unit, with the name and the explanation of its figure.
const MIX: [(Unit, &str, &str); 8] = [
    (Unit::Valu, "valu", "Vector ALU instructions."),
    (Unit::Salu, "salu", "Scalar ALU instructions."),
    (Unit::Vmem, "vmem", "Buffer, image, global and scratch accesses."),
    (Unit::Smem, "smem", "Scalar loads."),
    (Unit::Lds, "lds", "Accesses to LDS."),
    (Unit::Export, "exports", "Export instructions."),
    (Unit::Branch, "branches", "Branches to a label."),
    (Unit::Wait, "waits", "Waits, delays and no-ops."),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Valu,
    Salu,
    Vmem,
    Smem,
    Lds,
    Export,
    Branch,
    Wait,
}

/// The figure that an instruction counts towards. As in Mesa, cache controls and flat accesses
/// count towards none.
fn unit(instr: &Instruction) -> Option<Unit> {
    let format = instr.format()?;
    match instr.class()? {
        Class::Vmem | Class::Smem if instr.operands.is_empty() || format == Format::Flat => None,
        Class::Vmem => Some(Unit::Vmem),
        Class::Smem => Some(Unit::Smem),
        Class::Lds => Some(Unit::Lds),
        Class::Export => Some(Unit::Export),
        Class::Wait => Some(Unit::Wait),
        Class::Branch if format == Format::Sopp => Some(Unit::Branch),
        _ if format == Format::Sopp => None,
        _ if format.is_salu() => Some(Unit::Salu),
        _ => Some(Unit::Valu),
    }
}

/// `program.config` must already have its register counts. The figures are shown in the order in
/// which they are added.
pub fn collect(program: &Program, assembly: &Assembly) -> Stats {
    let hardware_stage = stage_names(program.config.stage).short.into();
    let mut stats = Stats { hardware_stage, ..Stats::default() };
    add_summary(&mut stats, program, assembly);
    add_instruction_mix(&mut stats, program);
    add_registers(&mut stats, program, assembly);
    add_memory(&mut stats, program);
    explain_occupancy(&mut stats, program, assembly);
    stats
}

/// How many waves each of the program's counts as in `max_waves`.
fn wave_weight(program: &Program) -> u32 {
    program.wave.lanes() / program.chip.lanes_per_counted_wave
}

fn add_summary(stats: &mut Stats, program: &Program, assembly: &Assembly) {
    stats.add("instructions", assembly.starts.len() as u32, "Machine instructions.");
    let code_bytes = 4 * assembly.code_words as u32;
    stats.add("code_bytes", code_bytes, "The size of the code, without constant data.");

    stats.add(
        "vgprs",
        program.config.vgprs,
        "VGPRs allocated to each lane: those used, rounded up to the chip's step.",
    );
    stats.add("sgprs", program.config.sgprs, "SGPRs allocated to each wave.");
    let (waves, _) = occupancy::reported_waves(program);
    let max_waves = waves * wave_weight(program);
    stats.add("max_waves", max_waves, "Waves that fit on a SIMD. On RDNA a wave64 counts as two.");
    let spilled = program.statistics.spilled;
    let spills = (spilled.sgprs + spilled.vgprs) as u32;
    stats.add("spills", spills, "Registers' worth of values that had to be spilled.");

    let estimate = timing::estimate(program);
    stats.add(
        "latency",
        estimate.latency,
        "Estimated cycles for one wave alone, if each loop runs eight times.",
    );
    stats.add(
        "inverse_throughput",
        estimate.inverse_throughput,
        "Estimated cycles for which a wave keeps its busiest ALU busy.",
    );
}

fn add_instruction_mix(stats: &mut Stats, program: &Program) {
    let mut counts = [0; MIX.len()];
    let groups = || program.blocks.values().flat_map(Block::issue_groups);
    for unit in groups().filter_map(|group| unit(&group[0])) {
        counts[unit as usize] += 1;
    }
    for (unit, name, about) in MIX {
        stats.add(name, counts[unit as usize], about);
    }
    if program.chip.has_vopd && program.wave.lanes() == 32 {
        let pairs = groups().filter(|group| group.len() == 2).count() as u32;
        stats.add("vopd", pairs, "Vector instructions that are two, issued as a pair.");
    }
    let copies = program.statistics.copies;
    stats.add("copies", copies, "Moves that copies, vectors and phis were lowered to.");
    let clauses = count_clauses(program, Unit::Vmem);
    stats.add(
        "vmem_clause",
        clauses,
        "Runs of vector memory accesses of one kind to one resource.",
    );
    let clauses = count_clauses(program, Unit::Smem);
    stats.add("smem_clause", clauses, "Runs of scalar loads from one resource.");
}

fn add_registers(stats: &mut Stats, program: &Program, assembly: &Assembly) {
    stats.add("used_vgprs", assembly.vgprs, "VGPRs up to the highest that the code names.");
    stats.add("used_sgprs", assembly.sgprs, "SGPRs up to the highest that the code names.");

    let mut add = |name, registers: i32, about| stats.add(name, registers as u32, about);
    let before = program.statistics.demand_before_scheduling;
    add("pre_sched_vgprs", before.vgprs, "The most VGPRs live at once before scheduling.");
    add("pre_sched_sgprs", before.sgprs, "The most SGPRs live at once before scheduling.");
    let Demand { vgprs, sgprs } = program.statistics.demand;
    add("post_sched_vgprs", vgprs, "The most VGPRs live at once after scheduling and spilling.");
    add("post_sched_sgprs", sgprs, "The most SGPRs live at once after scheduling and spilling.");
    let spilled = program.statistics.spilled;
    add("spilled_vgprs", spilled.vgprs, "VGPRs' worth of values kept in scratch memory.");
    add("spilled_sgprs", spilled.sgprs, "SGPRs' worth of values kept in VGPRs.");
}

fn add_memory(stats: &mut Stats, program: &Program) {
    let lds = program.config.lds_bytes.next_multiple_of(LDS_STEP);
    stats.add("lds_bytes", lds, "LDS of one workgroup, rounded up to 512 bytes.");
    let scratch_per_wave = program.config.scratch_bytes * program.wave.lanes();
    stats.add(
        "scratch_bytes",
        scratch_per_wave.next_multiple_of(program.chip.scratch_granule),
        "Scratch memory of one wave, rounded up to the chip's step.",
    );
}

fn explain_occupancy(stats: &mut Stats, program: &Program, assembly: &Assembly) {
    let (waves, limiter) = occupancy::reported_waves(program);
    let occupancy = Occupancy { waves, most: program.chip.max_waves_per_simd.into(), limiter };
    stats.occupancy = Some(occupancy);
    stats.notes.push(occupancy.to_string());
    if limiter == Limiter::Vgprs {
        // The allocator spreads over registers that it does not need, so the demand is what counts,
        // unless that would fit and only the allocator could not manage.
        let fewer = occupancy::vgprs_for_waves(program, waves + 1);
        let demand = program.statistics.demand.vgprs as u32 + u32::from(program.reserved_vgprs);
        let excess = if demand > fewer { demand } else { assembly.vgprs } - fewer;
        stats.add(
            "vgprs_to_gain_a_wave",
            excess,
            "How many of the VGPRs that are live at once must go for one more wave to fit.",
        );
        stats.notes.push(format!("With {excess} fewer VGPRs, another wave would fit."));
    }
    if wave_weight(program) > 1 {
        stats.notes.push("As in Mesa, max_waves counts each wave64 as two.".to_owned());
    }
}

/// Within an unbroken run of one unit's instructions, those that are likely to share cache lines
/// are one clause.
fn count_clauses(program: &Program, wanted: Unit) -> u32 {
    let mut count = 0;
    let mut clauses = BTreeSet::new();
    for block in program.blocks.values() {
        clauses.clear();
        for instr in &block.instructions {
            if unit(instr) != Some(wanted) {
                clauses.clear();
                continue;
            }
            let is_store = instr.definitions.is_empty();
            let is_new = clauses.insert((instr.format(), is_store, instr.descriptor()));
            if is_new {
                count += 1;
            }
        }
    }
    count
}
