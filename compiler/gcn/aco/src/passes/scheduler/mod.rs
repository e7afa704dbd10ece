//! Moves loads up within their block, so that other work hides their latency and neighbours form
//! clauses.
//!
//! A load rises together with the instructions that compute its address. It stops below the
//! previous load of its kind, at anything that it must not pass, or where its result would need
//! more registers than `analysis/allowance.rs` grants. Before that, `relief.rs` tries to gain a
//! wave.
//!
//! ```example scheduler
//! v1: %7 = v_lshlrev_b32 2, %6
//! s2: %8 = p_create_vector %4, 0xffff8000
//! s4: %9 = s_load_dwordx4 %8
//! =>
//! s2: %8 = p_create_vector %4, 0xffff8000
//! s4: %9 = s_load_dwordx4 %8
//! v1: %7 = v_lshlrev_b32 2, %6  // now runs while the load is in flight
//! ```

mod relief;

use std::ops::Range;

use core_listing::Trace;
use core_session::{PassInfo, pass};
use gcn_isa::{Class, Reg};
use smallvec::SmallVec;

use crate::analysis::allowance::{self, Counted};
use crate::analysis::liveness::Liveness;
use crate::properties::MASKED;
use crate::{Attributes, Demand, Instruction, Op, Program, Pseudo, Storage, Temp};

pub const PASS: PassInfo = pass!(
    optional "scheduler",
    "Reorders to free registers where that gains a wave, then starts loads earlier and groups \
     them into clauses."
)
.needs(&[MASKED])
.with_role(core_session::PassRole::Scheduler);

/// The most instructions that rise with a load.
const MAX_GROUP: usize = 16;

/// How many instructions a load may pass. Beyond its latency there is nothing to gain.
fn window(instr: &Instruction) -> Option<usize> {
    if instr.has_side_effects() || instr.operands.is_empty() || instr.uses_reserved_registers() {
        return None;
    }
    match instr.class()? {
        Class::Vmem => Some(128),
        Class::Smem => Some(96),
        Class::Lds => Some(32),
        _ => None,
    }
}

pub fn run(program: &mut Program) -> bool {
    let mut live = Liveness::new(program);
    let mut counted = Counted::new(program, &live);
    program.statistics.demand_before_scheduling = counted.peak;
    let mut changed = relief::gain_a_wave(program, &mut live);
    let waves = if changed {
        // A wave that has just been gained is not given up again.
        counted = Counted::new(program, &live);
        allowance::waves_at(program, counted.peak)
    } else {
        allowance::waves_to_keep(program, counted.peak)
    };
    let whole_limit = allowance::scheduling_limit(program, waves);
    for (id, block) in &mut program.blocks {
        let limit = Demand { vgprs: whole_limit.vgprs - counted.pairs[id], ..whole_limit };
        let instructions = &mut block.instructions;
        if instructions.iter().all(|instr| window(instr).is_none()) {
            continue;
        }
        let order = (0..instructions.len()).collect();
        let mut schedule = Schedule { instructions, order, demand: &mut live.demand[id], limit };
        if schedule.hoist_loads(&program.trace) {
            let order = schedule.order;
            reorder(instructions, order);
            changed = true;
        }
    }
    changed
}

/// `order` has the old index of the instruction for each position.
fn reorder(instructions: &mut Vec<Instruction>, order: Vec<usize>) {
    let mut old: Vec<Option<Instruction>> = instructions.drain(..).map(Some).collect();
    instructions.extend(order.into_iter().filter_map(|index| old[index].take()));
}

/// One block while it is reordered. An *index* is an instruction's old place, and a *position* its
/// new one.
struct Schedule<'a> {
    instructions: &'a mut [Instruction],
    /// The index at each position.
    order: Vec<usize>,
    /// By index, the registers needed while the instruction runs.
    demand: &'a mut [Demand],
    limit: Demand,
}

/// The positions of a load, which is the last, and of the instructions that rise with it.
type Group = Range<usize>;

/// What the instruction adds to the live registers.
fn growth(instr: &Instruction) -> Demand {
    let mut growth = Demand::default();
    for definition in &instr.definitions {
        if !definition.dead
            && let Some(temp) = definition.temp()
        {
            growth += temp;
        }
    }
    for (index, operand) in instr.operands.iter().enumerate() {
        // A value that is read twice is freed only once.
        if operand.kill
            && let Some(temp) = operand.temp()
            && instr.operands[..index].iter().all(|earlier| earlier.temp() != Some(temp))
        {
            growth -= temp;
        }
    }
    growth
}

/// Whether an instruction that computes an address can move with its load.
fn may_rise(instr: &Instruction) -> bool {
    let is_cheap = instr.opcode().is_none() || instr.is_alu();
    is_cheap && !instr.has_side_effects() && !instr.uses_reserved_registers()
}

/// Whether nothing at all may pass it.
pub fn is_fence(instr: &Instruction) -> bool {
    use Pseudo::{Barrier, ExitEarly, LogicalStart, Start};
    instr.writes_exec()
        || instr.class() == Some(Class::Barrier)
        || matches!(instr.op, Op::Pseudo(Start | LogicalStart | ExitEarly | Barrier(_)))
}

pub fn must_keep_order(earlier: &Instruction, load: &Instruction) -> bool {
    // A buffer and an image may be the same bytes.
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

    /// True if any load has moved.
    fn hoist_loads(&mut self, trace: &Trace) -> bool {
        let mut moved = false;
        for index in 0..self.instructions.len() {
            let Some(window) = window(&self.instructions[index]) else { continue };
            let passed = self.hoist(index, window);
            if passed > 0 {
                let id = self.instructions[index].id;
                trace.remark(id, || format!("this load starts {passed} instructions earlier"));
                moved = true;
            }
        }
        moved
    }

    /// Raises a load whose position is still its index, and returns how many instructions it has
    /// passed.
    fn hoist(&mut self, index: usize, window: usize) -> usize {
        let mut group = index..index + 1;
        let mut passed = 0;
        while group.start > 0 && passed < window {
            let load = &self.instructions[index];
            let above = self.at(group.start - 1);
            if above.class() == load.class() {
                self.join_clause(group);
                break;
            }
            if is_fence(above) || must_keep_order(above, load) {
                break;
            }
            if self.feeds(above, &group) {
                if !may_rise(above) || group.len() == MAX_GROUP {
                    break;
                }
                group.start -= 1;
            } else if self.move_up(&mut group) {
                passed += 1;
            } else {
                break;
            }
        }
        passed
    }

    /// Lifts the address computation above the loads that the group has caught up with, leaving the
    /// load beside them.
    fn join_clause(&mut self, group: Group) {
        let load_position = group.end - 1;
        let class = self.at(load_position).class();
        let mut address = group.start..load_position;
        for _ in 0..MAX_GROUP {
            if address.is_empty() || address.start == 0 {
                return;
            }
            let above = self.at(address.start - 1);
            if above.class() != class || self.feeds(above, &address) || !self.move_up(&mut address)
            {
                return;
            }
        }
    }

    fn members(&self, group: &Group) -> impl Iterator<Item = &Instruction> {
        group.clone().map(|position| self.at(position))
    }

    /// Whether the group reads a result of `instr`.
    fn feeds(&self, instr: &Instruction, group: &Group) -> bool {
        let is_read =
            |result| self.members(group).flat_map(Instruction::sources).any(|it| it == result);
        instr.results().any(is_read)
    }

    /// Exchanges the group with the instruction above it, unless that costs too many registers or a
    /// saved SCC.
    fn move_up(&mut self, group: &mut Group) -> bool {
        let above_index = self.order[group.start - 1];
        let above = &self.instructions[above_index];
        if above.reads(Reg::SCC) && self.members(group).any(|member| member.writes(Reg::SCC)) {
            return false;
        }

        // A value that both read, and that died in the group, now dies in the other instruction.
        let mut shared = SmallVec::<[Temp; 4]>::new();
        let mut prolonged = Demand::default();
        for source in above.sources() {
            let mut killed = self.members(group).flat_map(Instruction::killed_sources);
            if !shared.contains(&source) && killed.any(|temp| temp == source) {
                shared.push(source);
                prolonged += source;
            }
        }
        // What the group defines is now live across the other instruction, whose own results are no
        // longer live across the group.
        let added_above = self.members(group).fold(prolonged, |sum, member| sum + growth(member));
        let added_in_group = prolonged - growth(above);
        let fits = |index: usize, added: Demand| {
            let demand = self.demand[index];
            !(demand + added).exceeds(self.limit.max(demand))
        };
        let group_fits =
            || self.order[group.clone()].iter().all(|&index| fits(index, added_in_group));
        if !fits(above_index, added_above) || !group_fits() {
            return false;
        }

        let affected = &mut self.order[group.start - 1..group.end];
        affected.rotate_left(1);
        for &mut index in affected {
            let is_now_last = index == above_index;
            self.demand[index] += if is_now_last { added_above } else { added_in_group };
            for operand in &mut self.instructions[index].operands {
                if operand.temp().is_some_and(|temp| shared.contains(&temp)) {
                    operand.kill = is_now_last;
                }
            }
        }
        *group = group.start - 1..group.end - 1;
        true
    }
}
