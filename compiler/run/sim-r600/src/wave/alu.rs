//! ALU clauses. All the instructions of a group read their sources before any writes its result.

use std::collections::VecDeque;

use r600_isa::{Alu, AluClause, AluOp, Chan, Group, OutputScale, PredicateSelect, Slot};
use sim::{Result, float, mask, simd};

use super::{Environment, Wave};
use crate::kernels::{apply, flushed};
use crate::lanes::{Lanes, Taint};
use crate::plan::{GroupPlan, Operation};

/// The values that Cayman's `MOVA_INT` takes as its destination to load the index registers.
const FIRST_INDEX_DESTINATION: u8 = 2;

/// The results of one group's slots.
pub struct Results {
    values: Box<[Lanes; Slot::ALL.len()]>,
    /// A bit for each slot that has one.
    present: u8,
}

impl Default for Results {
    fn default() -> Self {
        Results { values: Box::new([Lanes::POISON; Slot::ALL.len()]), present: 0 }
    }
}

impl Results {
    #[inline]
    pub fn get(&self, slot: usize) -> Option<&Lanes> {
        (self.present >> slot & 1 != 0).then(|| &self.values[slot])
    }

    /// A slot's result, to be written, and that of the next slot if it has one.
    pub fn split(&mut self, slot: usize) -> (&mut Lanes, Option<&Lanes>) {
        let has_next = self.present >> (slot + 1) & 1 != 0;
        let (own, later) = self.values[slot..].split_at_mut(1);
        (&mut own[0], later.first().filter(|_| has_next))
    }
}

/// Room for the sources of one instruction, and for the results of its group.
pub struct Workspace {
    pub staged: [Lanes; 3],
    pub results: Results,
}

impl Default for Workspace {
    fn default() -> Self {
        Workspace { staged: [Lanes::POISON; 3], results: Results::default() }
    }
}

/// What lives only until the end of an ALU clause.
#[derive(Default)]
pub struct ClauseState {
    /// Four channels for each, and a bit for each channel that the clause has written.
    temporaries: Vec<Lanes>,
    written_temporaries: u16,
    /// `PV` and `PS`.
    pub previous: Results,
    pub address: Option<Box<Lanes>>,
    /// The lanes whose predicate bit is set.
    predicate: u64,
    pub lds_queues: [VecDeque<Lanes>; 2],
    /// What the index registers will hold from the next clause on.
    new_indices: [Option<u32>; 2],
}

impl ClauseState {
    #[inline]
    pub fn temporary(&self, index: usize, chan: Chan) -> Option<&Lanes> {
        let place = 4 * index + chan as usize;
        self.temporaries.get(place).filter(|_| self.written_temporaries >> place & 1 != 0)
    }

    #[inline]
    pub fn temporary_mut(&mut self, index: usize, chan: Chan) -> &mut Lanes {
        let place = 4 * index + chan as usize;
        if self.written_temporaries >> place & 1 == 0 {
            self.written_temporaries |= 1 << place;
            self.temporaries.resize(self.temporaries.len().max(place + 1), Lanes::POISON);
            self.temporaries[place].taint = Taint::POISON;
        }
        &mut self.temporaries[place]
    }
}

/// The group being run, with the clause that locks its constants.
#[derive(Clone, Copy)]
pub struct Issue<'g> {
    pub clause: &'g AluClause,
    pub group: &'g Group,
    pub plan: &'g GroupPlan,
}

impl Issue<'_> {
    /// The byte in the code of the group's `index`th instruction.
    pub fn offset(&self, index: usize) -> u32 {
        8 * (self.plan.slot + index as u32)
    }
}

impl Wave<'_> {
    pub(super) fn alu_clause(
        &mut self,
        clause: &AluClause,
        env: &mut Environment,
        workspace: &mut Workspace,
    ) -> Result<()> {
        let first = self.flow.resume_at.take().unwrap_or(0);
        let plans = &self.running.plans[self.flow.pc];
        for (index, (group, plan)) in clause.groups.iter().zip(plans).enumerate().skip(first) {
            self.step(plan.slot, plan.steps(self.active), env.context)?;
            self.run_group(Issue { clause, group, plan }, env, workspace)?;
            if plan.has_barrier {
                self.flow.resume_at = Some(index + 1);
                return Ok(());
            }
        }
        if self.clause.lds_queues.iter().any(|queue| !queue.is_empty()) {
            return Err(self.error("the clause ends with an LDS result still in its queue"));
        }
        let state = &mut self.clause;
        state.written_temporaries = 0;
        state.address = None;
        state.previous.present = 0;
        for (register, new) in self.index_registers.iter_mut().zip(&mut state.new_indices) {
            *register = new.take().or(*register);
        }
        Ok(())
    }

    #[inline(always)]
    fn run_group(
        &mut self,
        issue: Issue,
        env: &mut Environment,
        workspace: &mut Workspace,
    ) -> Result<()> {
        let Issue { group: Group { instrs, .. }, plan, .. } = issue;
        workspace.results.present = 0;
        // Some instructions add the result of the slot after theirs.
        for (alu, &operation) in instrs.iter().zip(&plan.operations).rev() {
            if !(plan.has_lds && alu.is_lds()) {
                self.evaluate(alu, operation, issue, env, workspace)?;
            }
        }
        if plan.has_lds {
            self.access_lds(issue, env, workspace)?;
        }
        for (queue, pops) in self.clause.lds_queues.iter_mut().zip(plan.pops) {
            if pops {
                queue.pop_front();
            }
        }

        // Taken before any effect, since a predicate that the group sets counts from the next one.
        let mut lanes = [0; Slot::ALL.len()];
        let results = &mut workspace.results;
        for (index, alu) in instrs.iter().enumerate() {
            if results.present >> alu.slot as u8 & 1 == 0 {
                continue;
            }
            let result = &mut results.values[alu.slot as usize];
            lanes[index] = self.lanes_of(alu);
            result.taint.poison |= !lanes[index];
            if alu.write && !matches!(alu.op, AluOp::Nop | AluOp::MovaInt | AluOp::MovaFloor) {
                self.write_result(alu, result, lanes[index], env)?;
            }
            if let Some(meter) = &mut env.context.meter
                && alu.op.gives_float()
                && !alu.op.is_double()
            {
                meter.point_at(issue.offset(index));
                meter.look_for_nans(&result.bits, self.valid & !result.taint.any());
            }
        }
        if plan.has_effects {
            for (alu, lanes) in instrs.iter().zip(lanes) {
                self.apply_effect(alu, &mut results.values[alu.slot as usize], lanes, env)?;
            }
        }
        // A reduction's result is forwarded in `PV.x` alone.
        if plan.has_reduction {
            results.present &= 1 << Slot::X as u8 | 1 << Slot::T as u8;
        }
        std::mem::swap(&mut self.clause.previous, results);
        Ok(())
    }

    /// Leaves the instruction's result in its slot of the workspace.
    #[inline(always)]
    fn evaluate(
        &self,
        alu: &Alu,
        operation: Operation,
        issue: Issue,
        env: &Environment,
        workspace: &mut Workspace,
    ) -> Result<()> {
        let slot = alu.slot as usize;
        let [first, second, third] = &mut workspace.staged;
        let result = &mut workspace.results.values[slot];
        match operation {
            Operation::Lanewise(kernel, count) => {
                // A source that the instruction lacks repeats the first.
                let a = self.source(&alu.srcs[0], issue, env, first)?;
                let b = if count > 1 { self.source(&alu.srcs[1], issue, env, second)? } else { a };
                let c = if count > 2 { self.source(&alu.srcs[2], issue, env, third)? } else { a };
                apply(kernel, [a, b, c], result, self.active);
            }
            // Only the side that is chosen passes its taint on.
            Operation::Choice(test) => {
                let condition = self.source(&alu.srcs[0], issue, env, first)?;
                apply(test, [condition; 3], result, self.active);
                let holds = result.mask(|bits| bits != 0);
                result.blend(self.source(&alu.srcs[1], issue, env, second)?, holds);
                result.blend(self.source(&alu.srcs[2], issue, env, third)?, !holds);
                result.taint |= condition.taint;
            }
            Operation::Other => self.evaluate_joint(alu, issue, env, workspace)?,
        }
        if !issue.plan.is_plain {
            finish_float(alu, &mut workspace.results.values[slot], self.active);
        }
        workspace.results.present |= 1 << slot;
        Ok(())
    }

    /// The lanes in which the instruction takes effect.
    #[inline]
    pub(super) fn lanes_of(&self, alu: &Alu) -> u64 {
        match alu.predicate {
            PredicateSelect::Always => self.active,
            PredicateSelect::IfOne => self.active & self.clause.predicate,
            PredicateSelect::IfZero => self.active & !self.clause.predicate,
        }
    }

    #[inline(always)]
    fn write_result(
        &mut self,
        alu: &Alu,
        result: &Lanes,
        lanes: u64,
        env: &mut Environment,
    ) -> Result<()> {
        if !alu.dst_relative {
            return self.write(alu.dst_gpr.into(), alu.dst_chan, result, lanes);
        }
        self.write_indexed(alu, result, lanes, env)
    }

    fn write_indexed(
        &mut self,
        alu: &Alu,
        result: &Lanes,
        lanes: u64,
        env: &mut Environment,
    ) -> Result<()> {
        let address = *self.address_register()?;
        self.require(address.taint, lanes, "an array index", env.context)?;
        // Each round writes all the lanes that have the same index.
        let mut remaining = lanes;
        while let Some(lane) = mask::lanes(remaining).next() {
            let alike = remaining & address.mask(|bits| bits == address.bits[lane]);
            if let Some(gpr) = self.indexed_gpr(alu.dst_gpr, &address, lane) {
                self.write(gpr, alu.dst_chan, result, alike)?;
            }
            remaining &= !alike;
        }
        Ok(())
    }

    /// What an instruction does besides writing a GPR.
    fn apply_effect(
        &mut self,
        alu: &Alu,
        result: &mut Lanes,
        lanes: u64,
        env: &mut Environment,
    ) -> Result<()> {
        match alu.op {
            op if op.is_kill() => {
                self.require(result.taint, lanes, "a discard", env.context)?;
                self.valid &= !(lanes & result.mask(|bits| bits != 0));
            }
            op if op.is_predicate() => {
                let passed = result.mask(|bits| bits != 0);
                self.require(result.taint, lanes, "a branch", env.context)?;
                if alu.update_predicate {
                    self.clause.predicate = self.clause.predicate & !lanes | passed & lanes;
                }
                if alu.update_exec_mask {
                    self.active &= passed | !lanes;
                }
                result.taint = Taint::POISON;
            }
            AluOp::MovaInt
                if self.shader.chip.mova_sets_index && alu.dst_gpr >= FIRST_INDEX_DESTINATION =>
            {
                self.set_index(usize::from(alu.dst_gpr & 1), result, env)?;
            }
            AluOp::MovaInt | AluOp::MovaFloor => self.clause.address = Some(Box::new(*result)),
            AluOp::SetCfIdx0 | AluOp::SetCfIdx1 => {
                let register = usize::from(alu.op == AluOp::SetCfIdx1);
                let address = *self.address_register()?;
                self.set_index(register, &address, env)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// An index register has one value for the whole wave, which is the first active lane's.
    fn set_index(&mut self, register: usize, values: &Lanes, env: &mut Environment) -> Result<()> {
        let lane = mask::lanes(self.active).next();
        let lanes = lane.map_or(0, |lane| 1 << lane);
        self.require(values.taint, lanes, "a resource index", env.context)?;
        self.clause.new_indices[register] = Some(lane.map_or(0, |lane| values.bits[lane]));
        Ok(())
    }
}

/// Applies the output modifiers.
fn finish_float(alu: &Alu, result: &mut Lanes, lanes: u64) {
    let factor = match alu.scale {
        OutputScale::None => None,
        OutputScale::Times2 => Some(2.0),
        OutputScale::Times4 => Some(4.0),
        OutputScale::Half => Some(0.5),
    };
    if let Some(factor) = factor {
        simd::update(&mut result.bits, lanes, move |bits| flushed(f32::from_bits(bits) * factor));
    }
    if alu.clamp {
        simd::update(&mut result.bits, lanes, |bits| {
            flushed(float::saturate(f32::from_bits(bits)))
        });
    }
}
