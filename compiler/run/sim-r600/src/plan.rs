//! What can be worked out of each ALU group before any wave runs it.

use r600_isa::{Alu, AluClause, AluOp, Chip, Group, OutputScale, Source, Special};
use sim::Work;
use sim::simd::Kernel;

use crate::kernels::{chooser, kernel};

pub struct GroupPlan {
    /// Its address, in 64-bit slots.
    pub slot: u32,
    /// For each of its instructions.
    pub operations: Vec<Operation>,
    /// What it costs of the step budget: so many plain instructions, and so many slow ones.
    plain: u64,
    slow: u64,
    /// Some instruction does more than compute a result.
    pub has_effects: bool,
    pub has_lds: bool,
    /// For each queue of LDS results, whether the group takes the oldest off it.
    pub pops: [bool; 2],
    pub has_barrier: bool,
    pub has_reduction: bool,
    /// No slot scales or clamps its result, so the slots of a joint operation all give the same.
    pub is_plain: bool,
}

/// How an instruction's result comes about.
#[derive(Clone, Copy)]
pub enum Operation {
    /// From so many of its own sources, lane by lane.
    Lanewise(Kernel, usize),
    /// The second source where the kernel's test of the first holds, and else the third.
    Choice(Kernel),
    /// From other slots, from the wave's state, or not at all.
    Other,
}

pub fn plan_clause(clause: &AluClause, chip: &Chip) -> Vec<GroupPlan> {
    let mut plans = Vec::new();
    let mut slot = clause.address;
    for group in &clause.groups {
        plans.push(GroupPlan::new(group, slot, chip));
        slot += group.size() as u32;
    }
    plans
}

impl GroupPlan {
    fn new(group: &Group, slot: u32, chip: &Chip) -> Self {
        let any = |test: &dyn Fn(&Alu) -> bool| group.instrs.iter().any(test);
        let reads = |special| {
            any(&|alu| alu.sources().iter().any(|src| src.source == Source::Special(special)))
        };
        let slow = group.instrs.iter().filter(|alu| is_slow(alu)).count() as u64;
        GroupPlan {
            slot,
            operations: group.instrs.iter().map(|alu| Operation::of(alu, chip)).collect(),
            plain: group.instrs.len() as u64 - slow,
            slow,
            has_effects: any(&has_effect),
            has_lds: any(&Alu::is_lds),
            pops: [Special::LdsPopA, Special::LdsPopB].map(reads),
            has_barrier: any(&|alu| alu.op == AluOp::GroupBarrier),
            has_reduction: any(&|alu| alu.op.is_reduction()),
            is_plain: !any(&|alu| alu.clamp || alu.scale != OutputScale::None),
        }
    }

    #[inline]
    pub fn steps(&self, lanes: u64) -> u64 {
        if self.slow == 0 { self.plain } else { self.plain + self.slow * Work::Slow.steps(lanes) }
    }
}

impl Operation {
    fn of(alu: &Alu, chip: &Chip) -> Self {
        if let Some(test) = chooser(alu.op) {
            return Operation::Choice(test);
        }
        kernel(alu.op, chip)
            .map_or(Operation::Other, |it| Operation::Lanewise(it, alu.op.source_count()))
    }
}

fn has_effect(alu: &Alu) -> bool {
    use AluOp::*;
    alu.op.is_kill()
        || alu.op.is_predicate()
        || matches!(alu.op, MovaInt | MovaFloor | SetCfIdx0 | SetCfIdx1)
}

/// Whether it takes longer than most to emulate.
fn is_slow(alu: &Alu) -> bool {
    use AluOp::*;
    matches!(alu.op, Sin | Cos | ExpIeee | LogIeee | LogClamped | Flt16ToFlt32 | Flt32ToFlt16)
        || alu.op.is_double()
        || alu.is_lds()
        || alu.dst_relative
        || alu.sources().iter().any(|src| src.relative)
}
