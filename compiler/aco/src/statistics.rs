//! The figures that describe a compiled program. Where Mesa has a figure of the same name, it means the same.

use base::executable::Stats;
use gcn_isa::Class;

use crate::analysis::occupancy::{self, Limiter};
use crate::analysis::timing;
use crate::assembler::Assembly;
use crate::print::stage_names;
use crate::{Instruction, Program};

/// The instruction mix: a name, the units that count towards it, and its explanation.
const MIX: [(&str, &[Class], &str); 8] = [
    (
        "valu",
        &[Class::Valu, Class::Valu64, Class::QuarterRate, Class::Transcendental, Class::Double],
        "Vector ALU instructions.",
    ),
    ("salu", &[Class::Salu], "Scalar ALU instructions."),
    ("vmem", &[Class::Vmem], "Buffer, image and pointer accesses."),
    ("smem", &[Class::Smem], "Scalar loads."),
    ("lds", &[Class::Lds], "Accesses to LDS."),
    ("exports", &[Class::Export], "Export instructions."),
    ("branches", &[Class::Branch], "Branch instructions."),
    ("waits", &[Class::Wait], "Waits, delays and no-ops."),
];

/// `program.config` must already have its register counts.
pub fn collect(program: &Program, assembly: &Assembly) -> Stats {
    let (config, known) = (&program.config, program.statistics);
    let (waves, limiter) = occupancy::waves(program, config.vgprs, config.sgprs);
    let in_wave32_units = if program.level().is_rdna() { program.wave.lanes() / 32 } else { 1 };
    let (latency, inverse_throughput) = timing::estimate(program);
    let (spilled, before) = (known.spilled, known.demand_before_scheduling);
    let mut stats = Stats { hardware_stage: stage_names(config.stage).0.into(), ..Stats::default() };
    stats.add("instructions", assembly.starts.len() as u32, "Machine instructions.");
    stats.add("code_bytes", 4 * assembly.code_words as u32, "The size of the code, without constant data.");
    stats.add("vgprs", config.vgprs, "VGPRs allocated to each lane: those used, rounded up to the chip's step.");
    stats.add("sgprs", config.sgprs, "SGPRs allocated to each wave.");
    stats.add("max_waves", waves * in_wave32_units, "Waves that fit on a SIMD. On RDNA a wave64 counts as two.");
    stats.add("spills", (spilled.sgprs + spilled.vgprs) as u32, "Registers' worth of values that had to be spilled.");
    stats.add("latency", latency, "Estimated cycles for one wave alone, if each loop runs eight times.");
    stats.add(
        "inverse_throughput",
        inverse_throughput,
        "Estimated cycles for which a wave keeps its busiest ALU busy.",
    );
    let mut by_class = [0; Class::Other as usize + 1];
    program.instructions().filter_map(Instruction::class).for_each(|class| by_class[class as usize] += 1);
    for (name, classes, about) in MIX {
        stats.add(name, classes.iter().map(|&class| by_class[class as usize]).sum(), about);
    }
    stats.add("copies", known.copies, "Moves that copies, vectors and phis were lowered to.");
    stats.add("vmem_clause", count_runs(program, Class::Vmem), "Unbroken runs of vector memory instructions.");
    stats.add("smem_clause", count_runs(program, Class::Smem), "Unbroken runs of scalar loads.");
    stats.add("used_vgprs", assembly.vgprs, "VGPRs up to the highest that the code names.");
    stats.add("used_sgprs", assembly.sgprs, "SGPRs up to the highest that the code names.");
    stats.add("pre_sched_vgprs", before.vgprs as u32, "The most VGPRs live at once before scheduling.");
    stats.add("pre_sched_sgprs", before.sgprs as u32, "The most SGPRs live at once before scheduling.");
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
    stats.add("spilled_vgprs", spilled.vgprs as u32, "VGPRs' worth of values kept in scratch memory.");
    stats.add("spilled_sgprs", spilled.sgprs as u32, "SGPRs' worth of values kept in VGPRs.");
    stats.add("lds_bytes", config.lds_bytes, "LDS of one workgroup.");
    stats.add("scratch_bytes", config.scratch_bytes * program.wave.lanes(), "Scratch memory of one wave.");
    let most = program.chip.max_waves_per_simd;
    let units = if in_wave32_units > 1 { " As in Mesa, max_waves counts each wave64 as two." } else { "" };
    stats.notes.push(format!("Occupancy is {waves} of {most} waves, limited by {limiter}.{units}"));
    if limiter == Limiter::Vgprs {
        let excess = assembly.vgprs - occupancy::vgprs_for_waves(program, waves + 1);
        stats.add("vgprs_to_gain_a_wave", excess, "How many of the used VGPRs must go for one more wave to fit.");
        stats.notes.push(format!("With {excess} fewer VGPRs, another wave would fit."));
    }
    stats
}

fn count_runs(program: &Program, class: Class) -> u32 {
    let runs = program.blocks.iter().flat_map(|block| block.instructions.chunk_by(|a, b| a.class() == b.class()));
    runs.filter(|run| run[0].class() == Some(class)).count() as u32
}
