//! Lowers a program's demand for VGPRs, where a few less would let one more wave fit on the SIMD.
//!
//! In each block that needs too many, whatever makes a value sinks towards its first use, and
//! whatever ends more values than it makes rises towards its sources. The new order hides less
//! latency, so it is kept only if every block then fits. Over a register budget it is always kept,
//! since each register saved is a spill less.

use gcn_isa::Reg;

use super::{Schedule, growth, is_fence, may_rise, must_keep_order, reorder, window};
use crate::analysis::liveness::Liveness;
use crate::analysis::occupancy;
use crate::{Demand, Instruction, Program, Pseudo};

/// The most instructions that one passes, which keeps the work linear.
const DISTANCE: usize = 96;
/// Reordering seldom frees more than one VGPR in so many, so a larger saving is not tried.
const HOPELESS_SHARE: i32 = 4;

/// True if the program has changed. `live` is up to date either way.
pub(super) fn gain_a_wave(program: &mut Program, live: &mut Liveness) -> bool {
    let allowed = occupancy::register_limit(program).vgprs;
    let is_over_budget = program.budget.vgprs.is_some() && live.peak.vgprs > allowed;
    let target = if is_over_budget {
        Some(allowed)
    } else {
        vgprs_for_another_wave(program, live.peak.vgprs)
    };
    let Some(target) = target else { return false };
    let limit = live.peak;
    let mut orders = Vec::new();
    let mut fits = true;
    let mut busiest = None;
    for (id, block) in &mut program.blocks {
        let demand = &mut live.demand[id];
        let Some(crowded) = demand.iter().position(|demand| demand.vgprs > target) else {
            continue;
        };
        busiest.get_or_insert(block.instructions[crowded].id);
        let instructions = &mut block.instructions;
        let order = (0..instructions.len()).collect();
        let mut schedule = Schedule { instructions, order, demand, limit };
        schedule.sink_definitions();
        schedule.raise_last_uses();
        fits = is_over_budget || schedule.demand.iter().all(|demand| demand.vgprs <= target);
        if !fits {
            break;
        }
        orders.push((id, schedule.order));
    }
    if fits {
        for (id, order) in orders {
            reorder(&mut program.blocks[id].instructions, order);
        }
    }
    // Trying has moved the marks of last uses, even if the order is not kept.
    *live = Liveness::new(program);
    if fits
        && live.peak.vgprs < limit.vgprs
        && let Some(id) = busiest
    {
        let after = live.peak.vgprs;
        let purpose = if is_over_budget { "the budget" } else { "one more wave" };
        let remark =
            || format!("reordered to need {after} VGPRs, not {}, for {purpose}", limit.vgprs);
        program.trace.remark(id, remark);
    }
    fits
}

/// `None` if something else limits the waves, or the saving is out of reach.
fn vgprs_for_another_wave(program: &Program, needed: i32) -> Option<i32> {
    let reserved = i32::from(program.reserved_vgprs);
    let allocated = occupancy::allocated_vgprs(program, (needed + reserved) as u32);
    let waves = occupancy::waves(program, allocated);
    let fewer = occupancy::vgprs_for_waves(program, waves + 1);
    let target = fewer as i32 - reserved;
    let helps = occupancy::waves(program, fewer) > waves;
    (helps && target < needed && needed - target <= needed / HOPELESS_SHARE).then_some(target)
}

/// Whether `moved` may change places with its neighbour, given that neither reads the other's
/// results.
fn may_pass(moved: &Instruction, neighbour: &Instruction) -> bool {
    let bounds_block = neighbour.is_phi()
        || neighbour.is(Pseudo::LogicalEnd)
        || neighbour.definitions.is_empty() && neighbour.opcode().is_none();
    !bounds_block && !is_fence(neighbour) && !must_keep_order(neighbour, moved)
}

/// Arithmetic that writes only VGPRs. Moving a scalar result could make SCC or SGPRs spill.
fn is_vector_arithmetic(instr: &Instruction) -> bool {
    may_rise(instr)
        && !instr.is_phi()
        && !is_fence(instr)
        && !instr.reads(Reg::SCC)
        && instr.results().all(|result| (Demand::default() + result).sgprs == 0)
}

impl Schedule<'_> {
    /// Last first, so that an instruction can follow those that read it.
    fn sink_definitions(&mut self) {
        for start in (0..self.order.len()).rev() {
            let instr = self.at(start);
            let may_move = is_vector_arithmetic(instr) || window(instr).is_some();
            let Demand { vgprs, sgprs } = growth(instr);
            if !may_move || vgprs < 0 || sgprs > 0 {
                continue;
            }
            let end = self.order.len().min(start + DISTANCE);
            for below in start + 1..end {
                let mut group = below..below + 1;
                let moved = self.at(below - 1);
                let is_blocked = self.feeds(moved, &group) || !may_pass(moved, self.at(below));
                if is_blocked || !self.move_up(&mut group) {
                    break;
                }
            }
        }
    }

    fn raise_last_uses(&mut self) {
        for start in 0..self.order.len() {
            if !is_vector_arithmetic(self.at(start)) {
                continue;
            }
            let mut group = start..start + 1;
            while group.start > start.saturating_sub(DISTANCE) {
                let moved = self.at(group.start);
                let above = self.at(group.start - 1);
                let is_blocked = self.feeds(above, &group) || !may_pass(moved, above);
                if growth(moved).vgprs >= 0 || is_blocked || !self.move_up(&mut group) {
                    break;
                }
            }
        }
    }
}
