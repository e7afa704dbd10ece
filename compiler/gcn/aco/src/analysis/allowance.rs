//! How many VGPRs the scheduler and the allocator may spend, by ACO's rules.
//!
//! The VGPR count that a driver reports is seldom the least that would do. It comes about in steps:
//!
//! 1. The peak demand decides how many waves fit.
//! 2. The scheduler picks the waves that it means to keep, and fills their registers with loads in
//!    flight.
//! 3. The new peak decides the waves again, and the allocator spreads values over all the registers
//!    that those leave.
//!
//! People read our figures to foresee their driver's, so we take the same steps.

use super::liveness::Liveness;
use super::occupancy;
use crate::{BlockMap, Demand, Instruction, Program, Pseudo, RegClass, TempMap, sub_dword};

/// ACO's limits are written for GCN's file of so many VGPRs, and scaled for larger ones.
const GCN_VGPRS: u32 = 256;
/// From each demand on, the waves that are enough on such a file.
const ENOUGH_WAVES: [(i32, u32); 3] = [(29, 5), (25, 6), (0, 7)];
/// What the scheduler leaves to the allocator, for fitting vectors in.
const VGPR_MARGIN: i32 = 2;
/// What alignment wastes, and the SGPRs that the allocator does not hand out.
const SGPR_MARGIN: i32 = 12;

/// The demand as ACO counts it.
///
/// Mesa has a phi for each half of a packed pair, and counts each as a whole register although its
/// allocator then puts the two in one. We have one phi, so the second register is added here.
pub struct Counted {
    pub peak: Demand,
    /// For each block, the pairs that have come through a phi and are live at its start.
    pub pairs: BlockMap<i32>,
}

impl Counted {
    pub fn new(program: &Program, live: &Liveness) -> Self {
        let mut counted = Self { peak: live.peak, pairs: program.block_map(0) };
        let Some(is_pair_phi) = find_pair_phis(program) else { return counted };
        for (id, block) in &program.blocks {
            let phis = block.instructions.iter().take_while(|instr| instr.is_phi());
            let at_start = phis.filter_map(Instruction::result).chain(live.live_in[id].clone());
            let pairs = at_start.filter(|temp| is_pair_phi[temp.id()]).count() as i32;
            let own_peak = live.demand[id].iter().map(|demand| demand.vgprs).max().unwrap_or(0);
            counted.pairs[id] = pairs;
            counted.peak.vgprs = counted.peak.vgprs.max(own_peak + pairs);
        }
        counted
    }
}

/// Marks the results of the phis that carry two 16-bit values. None if there can be no such phi.
fn find_pair_phis(program: &Program) -> Option<TempMap<bool>> {
    let makes_pair = |instr: &&Instruction| {
        instr.is(Pseudo::Pack) || instr.opcode().is_some_and(sub_dword::is_packed)
    };
    if program.blocks.len() == 1 {
        return None;
    }
    let mut pairs = program.instructions().filter(makes_pair).peekable();
    pairs.peek()?;
    let mut is_pair = program.temps.map(false);
    for pair in pairs.filter_map(Instruction::result) {
        is_pair[pair.id()] = pair.class() == RegClass::V1;
    }
    // A phi tells its other operands too, which is how an outer loop learns from an inner one.
    let phis = || program.instructions().filter(|instr| instr.is_phi());
    for phi in phis() {
        if phi.sources().any(|source| is_pair[source.id()]) {
            for temp in phi.sources().chain(phi.result()) {
                is_pair[temp.id()] = true;
            }
        }
    }
    let mut is_pair_phi = program.temps.map(false);
    for result in phis().filter_map(Instruction::result) {
        is_pair_phi[result.id()] = is_pair[result.id()];
    }
    Some(is_pair_phi)
}

/// The waves on a SIMD if each needs so many registers, besides the reserved ones.
pub fn waves_at(program: &Program, demand: Demand) -> u32 {
    let vgprs = demand.vgprs as u32 + u32::from(program.reserved_vgprs);
    let by_vgprs = occupancy::waves(program, occupancy::allocated_vgprs(program, vgprs));
    let sgprs = occupancy::allocated_sgprs(program, demand.sgprs as u32);
    by_vgprs.min(u32::from(program.chip.physical_sgprs) / sgprs).max(1)
}

/// The waves that the scheduler keeps of those that fit at this demand.
///
/// Loads that are in flight together hide latency as more waves do, so beyond a few waves ACO
/// prefers them.
pub fn waves_to_keep(program: &Program, demand: Demand) -> u32 {
    let scale = occupancy::physical_vgprs(program) / GCN_VGPRS;
    let vgprs = demand.vgprs + i32::from(program.reserved_vgprs);
    let enough = ENOUGH_WAVES.iter().find(|&&(from, _)| vgprs >= from).map_or(1, |row| row.1);
    (waves_at(program, demand) / scale).clamp(1, enough) * scale
}

/// The demand up to which the scheduler may go if it is to keep so many waves.
pub fn scheduling_limit(program: &Program, waves: u32) -> Demand {
    let sgpr_share = u32::from(program.chip.physical_sgprs) / waves;
    let sgprs = sgpr_share - sgpr_share % u32::from(program.chip.sgpr_granule);
    Demand {
        vgprs: vgprs_at(program, waves) - VGPR_MARGIN,
        sgprs: occupancy::register_limit(program).sgprs.min(sgprs as i32) - SGPR_MARGIN,
    }
}

/// All the VGPRs that the allocator can hand out with so many waves on a SIMD.
pub fn vgprs_at(program: &Program, waves: u32) -> i32 {
    let share = occupancy::vgprs_for_waves(program, waves) as i32;
    occupancy::register_limit(program).vgprs.min(share - i32::from(program.reserved_vgprs))
}
