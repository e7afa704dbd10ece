//! Moves loads up within their block, so that other work hides their latency and neighbours form clauses.
//!
//! A load rises together with the instructions that compute its address. It stops below the previous load of its kind,
//! at anything that it must not pass, or where its result would need more registers than the occupancy target allows.

use core_session::{PassInfo, pass};
use gcn_isa::{Class, Reg};

use crate::analysis::liveness::Liveness;
use crate::analysis::occupancy;
use crate::{Attributes, Demand, Instruction, Op, Program, Pseudo, Storage};

pub const PASS: PassInfo = pass!(
    optional "scheduler",
    "Starts loads earlier to hide their latency and groups them into clauses, without lowering occupancy."
)
.with_role(core_session::PassRole::Scheduler);

/// The most instructions that rise with a load.
const MAX_GROUP: usize = 16;
/// Room for one more texel in flight.
const EXTRA_VGPRS: u32 = 4;
/// What alignment wastes, and the SGPRs that the allocator does not hand out.
const SGPR_MARGIN: i32 = 12;

/// How many instructions a load may pass. Beyond its latency there is nothing to gain.
fn window(instr: &Instruction) -> Option<usize> {
    let is_load =
        !instr.has_side_effects() && !instr.operands.is_empty() && !instr.uses_reserved_registers();
    match instr.class().filter(|_| is_load)? {
        Class::Vmem => Some(128),
        Class::Smem => Some(96),
        Class::Lds => Some(16),
        _ => None,
    }
}

pub fn run(program: &mut Program) -> bool {
    let mut live = Liveness::new(program);
    program.statistics.demand_before_scheduling = live.peak;
    let (limit, trace, mut changed) = (target(program, live.peak), program.trace.clone(), false);
    for (id, block) in program.block_ids().zip(&mut program.blocks) {
        if block.instructions.iter().all(|instr| window(instr).is_none()) {
            continue;
        }
        let (order, demand) = ((0..block.instructions.len()).collect(), &mut live.demand[id]);
        let mut schedule = Schedule { instructions: &mut block.instructions, order, demand, limit };
        let mut moved = false;
        for index in 0..schedule.order.len() {
            let passed = window(&schedule.instructions[index])
                .map_or(0, |window| schedule.hoist(index, window));
            if passed > 0 {
                trace.remark(schedule.instructions[index].id, || {
                    format!("this load starts {passed} instructions earlier")
                });
                moved = true;
            }
        }
        if moved {
            let order = schedule.order;
            let mut old: Vec<Option<Instruction>> =
                block.instructions.drain(..).map(Some).collect();
            block.instructions.extend(order.into_iter().filter_map(|index| old[index].take()));
            changed = true;
        }
    }
    changed
}

/// A few more registers than the program needs anyway, as far as they cost no waves.
fn target(program: &Program, peak: Demand) -> Demand {
    let reserved = u32::from(program.reserved_vgprs);
    let vgprs = occupancy::allocated_vgprs(program, peak.vgprs as u32 + reserved);
    let waves = occupancy::waves(program, vgprs).max(1);
    let vgprs = occupancy::vgprs_for_waves(program, waves)
        .min(vgprs.max(peak.vgprs as u32 + reserved + EXTRA_VGPRS));
    let granule = u32::from(program.chip.sgpr_granule);
    let sgprs = (u32::from(program.chip.physical_sgprs) / waves / granule * granule) as i32;
    let most = occupancy::register_limit(program);
    Demand {
        vgprs: ((vgprs - reserved) as i32).min(most.vgprs),
        sgprs: sgprs.min(most.sgprs) - SGPR_MARGIN,
    }
}

struct Schedule<'a> {
    instructions: &'a mut [Instruction],
    /// Indices into `instructions`, in their new order.
    order: Vec<usize>,
    /// For each instruction, the registers needed while it runs.
    demand: &'a mut [Demand],
    limit: Demand,
}

/// What the instruction adds to the live registers.
fn growth(instr: &Instruction) -> Demand {
    let (mut growth, operands) = (Demand::default(), &instr.operands[..]);
    instr
        .definitions
        .iter()
        .filter(|result| !result.dead)
        .filter_map(|result| result.temp())
        .for_each(|temp| growth += temp);
    for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.kill) {
        if let Some(temp) = operand
            .temp()
            .filter(|&temp| operands[..index].iter().all(|earlier| earlier.temp() != Some(temp)))
        {
            growth -= temp;
        }
    }
    growth
}

fn is_fence(instr: &Instruction) -> bool {
    use Pseudo::{Barrier, ExitEarly, LogicalStart, Start};
    instr.writes_exec()
        || instr.class() == Some(Class::Barrier)
        || matches!(instr.op, Op::Pseudo(Start | LogicalStart | ExitEarly | Barrier(_)))
}

fn must_keep_order(earlier: &Instruction, load: &Instruction) -> bool {
    let memory = Storage::BUFFER | Storage::IMAGE;
    let reached =
        if load.storage.intersects(memory) { load.storage | memory } else { load.storage };
    (earlier.writes_memory() || earlier.has(Attributes::VOLATILE))
        && earlier.storage.intersects(reached)
}

impl Schedule<'_> {
    fn at(&self, position: usize) -> &Instruction {
        &self.instructions[self.order[position]]
    }

    /// Raises the load at `position`, which is still its index, and returns how many instructions it has passed.
    fn hoist(&mut self, position: usize, window: usize) -> usize {
        let (mut group, mut passed) = (position..position + 1, 0);
        while group.start > 0 && passed < window {
            let (above, load) = (self.at(group.start - 1), &self.instructions[position]);
            if above.class() == load.class() {
                self.join_clause(group);
                break;
            }
            if is_fence(above) || must_keep_order(above, load) {
                break;
            }
            if self.feeds(group.start - 1, &group) {
                let is_cheap = above.opcode().is_none() || above.is_valu() || above.is_salu();
                if !is_cheap
                    || above.has_side_effects()
                    || above.uses_reserved_registers()
                    || group.len() == MAX_GROUP
                {
                    break;
                }
                group.start -= 1;
            } else if self.pass(&group) {
                group = group.start - 1..group.end - 1;
                passed += 1;
            } else {
                break;
            }
        }
        passed
    }

    /// Lifts the address computation above the loads that the group has caught up with, leaving the load beside them.
    fn join_clause(&mut self, mut group: std::ops::Range<usize>) {
        group.end -= 1;
        let class = self.at(group.end).class();
        for _ in 0..MAX_GROUP {
            let Some(above) = group.start.checked_sub(1).filter(|_| !group.is_empty()) else {
                return;
            };
            if self.at(above).class() != class || self.feeds(above, &group) || !self.pass(&group) {
                return;
            }
            group = above..group.end - 1;
        }
    }

    fn feeds(&self, position: usize, group: &std::ops::Range<usize>) -> bool {
        let reads = |result| {
            group.clone().any(|member| self.at(member).sources().any(|source| source == result))
        };
        self.at(position).results().any(reads)
    }

    /// Exchanges the group with the instruction above it, unless that costs too many registers or a saved SCC.
    fn pass(&mut self, group: &std::ops::Range<usize>) -> bool {
        let above = self.order[group.start - 1];
        let members = || group.clone().map(|member| self.at(member));
        if self.instructions[above].reads(Reg::SCC)
            && members().any(|member| member.writes(Reg::SCC))
        {
            return false;
        }
        // A value that both read, and that died in the group, now dies in the other instruction.
        let mut shared = smallvec::SmallVec::<[crate::Temp; 4]>::new();
        for source in self.instructions[above].sources() {
            let dies = |member: &Instruction| {
                member.operands.iter().any(|operand| operand.kill && operand.temp() == Some(source))
            };
            if !shared.contains(&source) && members().any(dies) {
                shared.push(source);
            }
        }
        let longer = shared.iter().fold(Demand::default(), |sum, &temp| sum + temp);
        let for_above = members().fold(longer, |sum, member| sum + growth(member));
        let for_group = longer - growth(&self.instructions[above]);
        let fits = |index: usize, added: Demand| {
            !(self.demand[index] + added).exceeds(self.limit.max(self.demand[index]))
        };
        if !fits(above, for_above)
            || !self.order[group.clone()].iter().all(|&member| fits(member, for_group))
        {
            return false;
        }
        self.order[group.start - 1..group.end].rotate_left(1);
        for &index in &self.order[group.start - 1..group.end] {
            self.demand[index] += if index == above { for_above } else { for_group };
            let operands = self.instructions[index].operands.iter_mut();
            operands
                .filter(|operand| operand.temp().is_some_and(|temp| shared.contains(&temp)))
                .for_each(|operand| operand.kill = index == above);
        }
        true
    }
}
