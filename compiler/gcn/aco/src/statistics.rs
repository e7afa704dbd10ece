//! The figures that describe a compiled program. Where Mesa has a figure of the same name, it means the same;
//! only the two estimates of cycles come from a model of our own.

use std::collections::BTreeSet;

use core_pipeline::executable::Stats;
use gcn_isa::{Class, Format};

use crate::analysis::occupancy::{self, Limiter};
use crate::analysis::timing;
use crate::assembler::Assembly;
use crate::print::stage_names;
use crate::{Instruction, Program};

/// The hardware is told a workgroup's LDS in steps of so many bytes.
const LDS_STEP: u32 = 512;

/// The instruction mix: each figure's name and explanation, in the order of [`Unit`].
const MIX: [(&str, &str); 8] = [
    ("valu", "Vector ALU instructions."),
    ("salu", "Scalar ALU instructions."),
    ("vmem", "Buffer, image, global and scratch accesses."),
    ("smem", "Scalar loads."),
    ("lds", "Accesses to LDS."),
    ("exports", "Export instructions."),
    ("branches", "Branches to a label."),
    ("waits", "Waits, delays and no-ops."),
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

/// The figure that an instruction counts towards. As in Mesa, cache controls and flat accesses count towards none.
fn unit(instr: &Instruction) -> Option<Unit> {
    let format = instr.format()?;
    Some(match instr.class()? {
        Class::Vmem | Class::Smem if instr.operands.is_empty() || format == Format::Flat => {
            return None;
        }
        Class::Vmem => Unit::Vmem,
        Class::Smem => Unit::Smem,
        Class::Lds => Unit::Lds,
        Class::Export => Unit::Export,
        Class::Wait => Unit::Wait,
        Class::Branch if format == Format::Sopp => Unit::Branch,
        _ if format == Format::Sopp => return None,
        _ if format.is_salu() => Unit::Salu,
        _ => Unit::Valu,
    })
}

/// `program.config` must already have its register counts.
pub fn collect(program: &Program, assembly: &Assembly) -> Stats {
    let (config, known) = (&program.config, program.statistics);
    let (waves, limiter) = occupancy::reported_waves(program);
    let in_wave32_units = if program.chip.has_wave32 { program.wave.lanes() / 32 } else { 1 };
    let (latency, inverse_throughput) = timing::estimate(program);
    let (spilled, before) = (known.spilled, known.demand_before_scheduling);
    let mut stats =
        Stats { hardware_stage: stage_names(config.stage).0.into(), ..Stats::default() };
    stats.add("instructions", assembly.starts.len() as u32, "Machine instructions.");
    stats.add(
        "code_bytes",
        4 * assembly.code_words as u32,
        "The size of the code, without constant data.",
    );
    stats.add(
        "vgprs",
        config.vgprs,
        "VGPRs allocated to each lane: those used, rounded up to the chip's step.",
    );
    stats.add("sgprs", config.sgprs, "SGPRs allocated to each wave.");
    stats.add(
        "max_waves",
        waves * in_wave32_units,
        "Waves that fit on a SIMD. On RDNA a wave64 counts as two.",
    );
    stats.add(
        "spills",
        (spilled.sgprs + spilled.vgprs) as u32,
        "Registers' worth of values that had to be spilled.",
    );
    stats.add(
        "latency",
        latency,
        "Estimated cycles for one wave alone, if each loop runs eight times.",
    );
    stats.add(
        "inverse_throughput",
        inverse_throughput,
        "Estimated cycles for which a wave keeps its busiest ALU busy.",
    );
    let mut counts = [0; MIX.len()];
    for unit in program.instructions().filter_map(unit) {
        counts[unit as usize] += 1;
    }
    for ((name, about), count) in MIX.into_iter().zip(counts) {
        stats.add(name, count, about);
    }
    stats.add("copies", known.copies, "Moves that copies, vectors and phis were lowered to.");
    stats.add(
        "vmem_clause",
        count_clauses(program, Unit::Vmem),
        "Runs of vector memory accesses of one kind to one resource.",
    );
    stats.add(
        "smem_clause",
        count_clauses(program, Unit::Smem),
        "Runs of scalar loads from one resource.",
    );
    stats.add("used_vgprs", assembly.vgprs, "VGPRs up to the highest that the code names.");
    stats.add("used_sgprs", assembly.sgprs, "SGPRs up to the highest that the code names.");
    stats.add(
        "pre_sched_vgprs",
        before.vgprs as u32,
        "The most VGPRs live at once before scheduling.",
    );
    stats.add(
        "pre_sched_sgprs",
        before.sgprs as u32,
        "The most SGPRs live at once before scheduling.",
    );
    stats.add(
        "post_sched_vgprs",
        known.demand.vgprs as u32,
        "The most VGPRs live at once after scheduling and spilling.",
    );
    stats.add(
        "post_sched_sgprs",
        known.demand.sgprs as u32,
        "The most SGPRs live at once after scheduling and spilling.",
    );
    stats.add(
        "spilled_vgprs",
        spilled.vgprs as u32,
        "VGPRs' worth of values kept in scratch memory.",
    );
    stats.add("spilled_sgprs", spilled.sgprs as u32, "SGPRs' worth of values kept in VGPRs.");
    stats.add(
        "lds_bytes",
        config.lds_bytes.next_multiple_of(LDS_STEP),
        "LDS of one workgroup, rounded up to 512 bytes.",
    );
    let scratch = (config.scratch_bytes * program.wave.lanes())
        .next_multiple_of(program.chip.scratch_granule);
    stats.add(
        "scratch_bytes",
        scratch,
        "Scratch memory of one wave, rounded up to the chip's step.",
    );
    let most = program.chip.max_waves_per_simd;
    stats.notes.push(format!("Occupancy is {waves} of {most} waves, limited by {limiter}."));
    if limiter == Limiter::Vgprs {
        let excess = assembly.vgprs - occupancy::vgprs_for_waves(program, waves + 1);
        stats.add(
            "vgprs_to_gain_a_wave",
            excess,
            "How many of the used VGPRs must go for one more wave to fit.",
        );
        stats.notes.push(format!("With {excess} fewer VGPRs, another wave would fit."));
    }
    if in_wave32_units > 1 {
        stats.notes.push("As in Mesa, max_waves counts each wave64 as two.".to_owned());
    }
    stats
}

/// Within an unbroken run of one unit's instructions, those that are likely to share cache lines are one clause.
fn count_clauses(program: &Program, wanted: Unit) -> u32 {
    let mut count = 0;
    let mut clauses = BTreeSet::new();
    for block in &program.blocks {
        clauses.clear();
        for instr in &block.instructions {
            if unit(instr) != Some(wanted) {
                clauses.clear();
                continue;
            }
            // Accesses through pointers have no descriptor to tell them apart.
            let descriptor = instr.operands[0].reg.filter(|_| instr.operands[0].size() >= 4);
            count += u32::from(clauses.insert((
                instr.format(),
                instr.definitions.is_empty(),
                descriptor,
            )));
        }
    }
    count
}
