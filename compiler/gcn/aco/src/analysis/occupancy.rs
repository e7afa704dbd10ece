//! How many waves fit on a SIMD at once, and how many registers that leaves each.
//!
//! The waves on a SIMD share its register files and its compute unit's LDS, so the less each takes,
//! the more fit. That number is the *occupancy*. While one wave waits for memory the SIMD runs
//! another, so a high occupancy hides latency.

use core_pipeline::executable::Limiter;
use core_pipeline::executable::gcn::HwStage;

use crate::{Demand, Program};

/// The rasteriser keeps each attribute's three values of four dwords in LDS.
const LDS_BYTES_PER_ATTRIBUTE: u32 = 3 * 4 * 4;

/// The SGPRs above the allocated ones that lowering may take: one for swaps, and GFX8's scratch
/// descriptor and offset.
fn spare_sgprs(program: &Program) -> i32 {
    if program.chip.has_scratch_instructions { 2 } else { 6 }
}

/// The most registers that the allocator may hand out, such that a whole workgroup still fits on a
/// compute unit, and the program in its budget.
pub fn register_limit(program: &Program) -> Demand {
    let waves = waves_per_workgroup(program).div_ceil(simds_per_workgroup(program));
    let vgprs =
        vgprs_for_waves(program, waves).min(program.budget.vgprs.map_or(u32::MAX, u32::from));
    let vgprs = vgprs.saturating_sub(program.reserved_vgprs.into());
    let sgprs = i32::from(program.chip.sgpr_limit) - spare_sgprs(program);
    Demand {
        vgprs: vgprs as i32,
        sgprs: sgprs_in_budget(program).map_or(sgprs, |it| it.min(sgprs)),
    }
}

/// A budget is tight, so only the spare SGPRs that this program may need are taken from it.
fn sgprs_in_budget(program: &Program) -> Option<i32> {
    const DESCRIPTOR: u16 = 4;
    let beside_swap = program.budget.sgprs?.saturating_sub(1);
    let may_use_scratch = program.config.scratch_bytes > 0 || program.budget.vgprs.is_some();
    if program.chip.has_scratch_instructions || !may_use_scratch {
        return Some(beside_swap.into());
    }
    // The descriptor is aligned to its size.
    Some((beside_swap.saturating_sub(DESCRIPTOR) / DESCRIPTOR * DESCRIPTOR).into())
}

/// RDNA can spread a workgroup over the two compute units of a workgroup processor.
fn simds_per_workgroup(program: &Program) -> u32 {
    let compute_units = if program.chip.has_workgroup_processors { 2 } else { 1 };
    compute_units * u32::from(program.chip.simds_per_cu)
}

/// A wave gets its VGPRs in multiples of this.
pub fn vgpr_granule(program: &Program) -> u32 {
    program.chip.vgpr_granule(program.wave.lanes()).into()
}

/// The VGPRs that a wave gets when it uses `used`.
pub fn allocated_vgprs(program: &Program, used: u32) -> u32 {
    used.max(1).next_multiple_of(vgpr_granule(program))
}

/// The SGPRs that a wave gets when it uses `used`. On GCN, vcc and the scratch address come out of
/// the same supply.
pub fn allocated_sgprs(program: &Program, used: u32) -> u32 {
    let chip = program.chip;
    let has_scratch = program.config.scratch_bytes > 0;
    let hidden = if has_scratch { chip.hidden_sgprs_with_scratch } else { chip.hidden_sgprs };
    (used + hidden).max(1).next_multiple_of(chip.sgpr_granule.into())
}

/// The most VGPRs that each wave can have if so many are to fit on a SIMD.
pub fn vgprs_for_waves(program: &Program, waves: u32) -> u32 {
    let share = physical_vgprs(program) / waves;
    let whole_granules = share - share % vgpr_granule(program);
    whole_granules.min(program.chip.vgpr_limit.into())
}

/// Waves on each SIMD for a program that has been given so many VGPRs. Only whole workgroups fit
/// into LDS.
pub fn waves(program: &Program, vgprs: u32) -> u32 {
    let simds = simds_per_workgroup(program);
    let workgroups = (lds_per_simd(program) * simds).checked_div(lds_per_workgroup(program));
    let by_lds = match workgroups {
        Some(workgroups) => (workgroups * waves_per_workgroup(program)).div_ceil(simds),
        None => u32::MAX,
    };
    let by_slots = program.chip.max_waves_per_simd.into();
    by_lds.min(waves_by_vgprs(program, vgprs)).min(by_slots)
}

/// The occupancy as `radv_get_max_waves` reports it, for a program whose configuration is complete.
///
/// It is more hopeful about LDS than [`waves`]: each wave counts for its share of the workgroup's,
/// a wave that fits in part counts whole, and the LDS of stages other than pixel and compute
/// shaders is left out.
pub fn reported_waves(program: &Program) -> (u32, Limiter) {
    let chip = program.chip;
    let lds_per_wave = match program.config.stage {
        HwStage::Pixel | HwStage::Compute => {
            lds_per_workgroup(program) / waves_per_workgroup(program)
        }
        _ => 0,
    };
    let by_lds =
        if lds_per_wave > 0 { lds_per_simd(program).div_ceil(lds_per_wave) } else { u32::MAX };
    let by_sgprs = u32::from(chip.physical_sgprs) / program.config.sgprs.max(1);
    let by_vgprs = waves_by_vgprs(program, allocated_vgprs(program, program.config.vgprs));
    // The first of equal limits is named. VGPRs come last, so they are named only if fewer of them
    // would help.
    let limits = [
        (chip.max_waves_per_simd.into(), Limiter::Slots),
        (by_sgprs, Limiter::Sgprs),
        (by_lds, Limiter::Lds),
        (by_vgprs, Limiter::Vgprs),
    ];
    limits.into_iter().min_by_key(|&(waves, _)| waves).unwrap_or(limits[0])
}

/// The VGPRs of a SIMD, which its waves share.
pub fn physical_vgprs(program: &Program) -> u32 {
    program.chip.physical_vgprs(program.wave.lanes()).into()
}

fn waves_by_vgprs(program: &Program, vgprs: u32) -> u32 {
    physical_vgprs(program) / vgprs.max(1)
}

fn waves_per_workgroup(program: &Program) -> u32 {
    program.workgroup_size.div_ceil(program.wave.lanes()).max(1)
}

fn lds_per_simd(program: &Program) -> u32 {
    program.chip.lds_bytes / u32::from(program.chip.simds_per_cu)
}

fn lds_per_workgroup(program: &Program) -> u32 {
    let config = &program.config;
    let attributes = if config.stage == HwStage::Pixel { config.ps_inputs.len() as u32 } else { 0 };
    let bytes = config.lds_bytes + attributes * LDS_BYTES_PER_ATTRIBUTE;
    bytes.next_multiple_of(program.chip.lds_granule)
}
