//! ALU clauses. All the instructions of a group read their sources before any writes its result.

use std::collections::VecDeque;

use r600_isa::{
    Alu, AluClause, AluOp, Chan, Group, OutputScale, PredicateSelect, Slot, Source, Special, Src,
};
use sim::{Result, Work, mask};

use super::arithmetic::{compute, cube, flushed_bits, product};
use super::{Environment, Wave};
use crate::lanes::{Lanes, Taint, Word};

/// The values that Cayman's `MOVA_INT` takes as its destination to load the index registers.
const FIRST_INDEX_DESTINATION: u8 = 2;

const SIGN: u32 = 1 << 31;

/// What lives only until the end of an ALU clause.
#[derive(Default)]
pub struct ClauseState {
    temporaries: Vec<((usize, Chan), Lanes)>,
    /// `PV` and `PS`.
    previous: [Option<Lanes>; 5],
    address: Option<Lanes>,
    /// The lanes whose predicate bit is set.
    predicate: u64,
    pub lds_queues: [VecDeque<Lanes>; 2],
    /// What the index registers will hold from the next clause on.
    new_indices: [Option<u32>; 2],
}

impl ClauseState {
    pub fn temporary(&self, index: usize, chan: Chan) -> Option<&Lanes> {
        self.temporaries.iter().find(|entry| entry.0 == (index, chan)).map(|entry| &entry.1)
    }

    pub fn temporary_mut(&mut self, index: usize, chan: Chan) -> &mut Lanes {
        let known = self.temporaries.iter().position(|(place, _)| *place == (index, chan));
        let position = known.unwrap_or(self.temporaries.len());
        if known.is_none() {
            self.temporaries.push(((index, chan), Lanes::POISON));
        }
        &mut self.temporaries[position].1
    }
}

/// The group being run, with the clause that locks its constants.
#[derive(Clone, Copy)]
pub struct Issue<'g> {
    clause: &'g AluClause,
    group: &'g Group,
}

/// What the instruction costs to emulate, for the budget that stops endless loops.
fn work_of(alu: &Alu) -> Work {
    match alu.op {
        AluOp::Sin
        | AluOp::Cos
        | AluOp::ExpIeee
        | AluOp::LogIeee
        | AluOp::LogClamped
        | AluOp::Flt16ToFlt32
        | AluOp::Flt32ToFlt16 => Work::Slow,
        _ if alu.is_lds() || alu.dst_relative || alu.sources().iter().any(|src| src.relative) => {
            Work::Slow
        }
        _ => Work::Plain,
    }
}

impl Wave<'_> {
    pub(super) fn alu_clause(&mut self, clause: &AluClause, env: &mut Environment) -> Result<()> {
        let first = self.flow.resume_at.take().unwrap_or(0);
        let mut slot = clause.address;
        for (index, group) in clause.groups.iter().enumerate() {
            if index >= first {
                self.step(slot, group.instrs.iter().map(work_of), env.context)?;
                self.run_group(Issue { clause, group }, env)?;
                if group.instrs.iter().any(|alu| alu.op == AluOp::GroupBarrier) {
                    self.flow.resume_at = Some(index + 1);
                    return Ok(());
                }
            }
            slot += group.size() as u32;
        }
        if self.clause.lds_queues.iter().any(|queue| !queue.is_empty()) {
            return Err(self.error("the clause ends with an LDS result still in its queue"));
        }
        let state = &mut self.clause;
        state.temporaries.clear();
        state.address = None;
        for result in &mut state.previous {
            *result = None;
        }
        for (register, new) in self.index_registers.iter_mut().zip(&mut state.new_indices) {
            *register = new.take().or(*register);
        }
        Ok(())
    }

    fn run_group(&mut self, issue: Issue, env: &mut Environment) -> Result<()> {
        let instrs = &issue.group.instrs;
        let mut results = [None; 5];
        // Some instructions add the result of the slot after theirs.
        for alu in instrs.iter().rev().filter(|alu| !alu.is_lds()) {
            let mut result = self.evaluate(alu, issue, &results, env)?;
            finish_float(alu, &mut result);
            results[alu.slot as usize] = Some(result);
        }
        for alu in instrs.iter().filter(|alu| alu.is_lds()) {
            self.access_lds(alu, issue, env)?;
        }
        let pops = [Special::LdsPopA, Special::LdsPopB].map(Source::Special);
        for (queue, pop) in self.clause.lds_queues.iter_mut().zip(pops) {
            if !queue.is_empty()
                && instrs.iter().flat_map(Alu::sources).any(|src| src.source == pop)
            {
                queue.pop_front();
            }
        }
        // Taken before any write, since a predicate that the group sets counts from the next one.
        let lanes: [u64; 5] =
            std::array::from_fn(|index| instrs.get(index).map_or(0, |alu| self.lanes_of(alu)));
        for (alu, &lanes) in instrs.iter().zip(&lanes) {
            if let Some(result) = &mut results[alu.slot as usize] {
                result.taint.poison |= !lanes;
                if alu.write && !matches!(alu.op, AluOp::Nop | AluOp::MovaInt | AluOp::MovaFloor) {
                    self.write_result(alu, result, lanes, env)?;
                }
            }
        }
        for (alu, &lanes) in instrs.iter().zip(&lanes) {
            if let Some(result) = &mut results[alu.slot as usize] {
                self.apply_effect(alu, result, lanes, env)?;
            }
        }
        // A reduction's result is forwarded in `PV.x` alone.
        if instrs.iter().any(|alu| alu.op.is_reduction()) {
            results[Slot::Y as usize..=Slot::W as usize].fill(None);
        }
        self.clause.previous = results;
        Ok(())
    }

    /// The lanes in which the instruction takes effect.
    pub(super) fn lanes_of(&self, alu: &Alu) -> u64 {
        match alu.predicate {
            PredicateSelect::Always => self.active,
            PredicateSelect::IfOne => self.active & self.clause.predicate,
            PredicateSelect::IfZero => self.active & !self.clause.predicate,
        }
    }

    fn address_register(&self) -> Result<Lanes> {
        self.clause
            .address
            .ok_or_else(|| self.error("AR is used, but no earlier group of this clause loaded it"))
    }

    /// The GPR that a lane's relative address names; `None` outside those that exist.
    fn indexed_gpr(&self, base: u8, address: &Lanes, lane: usize) -> Option<usize> {
        let gpr = usize::from(base).checked_add_signed(address.bits[lane] as i32 as isize)?;
        (gpr < self.shader.config.gprs as usize).then_some(gpr)
    }

    /// Which elements of an array have been written is up to the source, so the others are
    /// undefined, not poison.
    fn read_indexed(&self, base: u8, chan: Chan) -> Result<Lanes> {
        let address = self.address_register()?;
        let mut values = Lanes::POISON;
        for lane in mask::lanes(self.active) {
            let word = match self.indexed_gpr(base, &address, lane) {
                Some(gpr) => self.read(gpr, chan)?.word(lane),
                None => Word::Undefined,
            };
            values.set(lane, if word == Word::Poison { Word::Undefined } else { word });
        }
        values.taint |= address.taint;
        Ok(values)
    }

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
        let address = self.address_register()?;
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
            AluOp::MovaInt | AluOp::MovaFloor => self.clause.address = Some(*result),
            AluOp::SetCfIdx0 | AluOp::SetCfIdx1 => {
                let register = usize::from(alu.op == AluOp::SetCfIdx1);
                self.set_index(register, &self.address_register()?, env)?;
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

    fn special(&self, special: Special) -> Result<Lanes> {
        let queued = |queue: usize| {
            let oldest = self.clause.lds_queues[queue].front().copied();
            oldest
                .ok_or_else(|| self.error(format!("{} is read while it is empty", special.name())))
        };
        match special {
            Special::LdsQueueA | Special::LdsPopA => queued(0),
            Special::LdsQueueB | Special::LdsPopB => queued(1),
            Special::MaskLow => Ok(Lanes::splat(self.active as u32)),
            Special::MaskHigh => Ok(Lanes::splat((self.active >> 32) as u32)),
            // One wave runs at a time, always in the first place of the first unit.
            _ => Ok(Lanes::splat(special.constant().unwrap_or(0))),
        }
    }

    pub(super) fn source(&self, src: &Src, issue: Issue, env: &Environment) -> Result<Lanes> {
        let previous = |slot: Slot| {
            let missing = || {
                self.error(format!(
                    "the result of slot {} in the group before does not exist",
                    slot.letter()
                ))
            };
            self.clause.previous[slot as usize].ok_or_else(missing)
        };
        let mut values = match src.source {
            Source::Gpr(gpr) if src.relative => self.read_indexed(gpr, src.chan)?,
            Source::Gpr(gpr) => *self.read(gpr.into(), src.chan)?,
            Source::Kcache { .. } if src.relative => {
                return Err(self.error("indexed kcache reads are not emulated"));
            }
            Source::Kcache { set, index } => {
                let window = &issue.clause.kcache[usize::from(set)];
                Lanes::splat(self.read_constant(window, index, src.chan, env)?)
            }
            Source::Literal => {
                Lanes::splat(issue.group.literals.get(src.chan as usize).copied().unwrap_or(0))
            }
            Source::PreviousVector => previous(src.chan.into())?,
            Source::PreviousScalar => previous(Slot::T)?,
            Source::Special(special) => self.special(special)?,
            Source::Param(_) => return Err(self.error("only interpolation can read a parameter")),
        };
        if src.abs || src.neg {
            let kept = if src.abs { !SIGN } else { u32::MAX };
            let flipped = if src.neg { SIGN } else { 0 };
            for bits in &mut values.bits {
                *bits = (*bits & kept) ^ flipped;
            }
        }
        Ok(values)
    }

    /// A source of the instruction that shares a joint operation with `alu` in another slot.
    fn partner_source(
        &self,
        alu: &Alu,
        slot: usize,
        position: usize,
        issue: Issue,
        env: &Environment,
    ) -> Result<Lanes> {
        let partner = issue
            .group
            .instrs
            .iter()
            .find(|other| other.slot as usize == slot && other.op == alu.op);
        let partner = partner
            .ok_or_else(|| self.error(format!("{} lacks one of its slots", alu.op.name())))?;
        self.source(&partner.srcs[position], issue, env)
    }

    /// One slot's result, before its scale and clamp. `results` has those of the slots after it.
    fn evaluate(
        &self,
        alu: &Alu,
        issue: Issue,
        results: &[Option<Lanes>; 5],
        env: &Environment,
    ) -> Result<Lanes> {
        use AluOp::*;
        let slot = alu.slot as usize;
        let own = |position: usize| self.source(&alu.srcs[position], issue, env);
        let partner = |slot, position| self.partner_source(alu, slot, position, issue, env);
        let combine = |op, a: &Lanes, b: &Lanes| compute(op, a, b, b).unwrap_or(Lanes::POISON);
        let next = || {
            results
                .get(slot + 1)
                .and_then(Option::as_ref)
                .ok_or_else(|| self.error("the next slot is empty"))
        };
        Ok(match alu.op {
            Nop | GroupBarrier | SetCfIdx0 | SetCfIdx1 => Lanes::POISON,
            Mov | MovaInt => own(0)?,
            Dot4 | Dot4Ieee | Max4 | Cube if slot > 3 => {
                return Err(self.error("a joint operation is in the t slot"));
            }
            // All four slots give the same, so it is worked out only once.
            Dot4 | Dot4Ieee | Max4 if slot < 3 && results[3].is_some() && is_plain(issue.group) => {
                next().copied()?
            }
            Dot4 | Dot4Ieee => {
                let multiply = product(alu.op == Dot4Ieee);
                let mut sum = combine(multiply, &partner(3, 0)?, &partner(3, 1)?);
                for slot in (0..3).rev() {
                    let term = combine(multiply, &partner(slot, 0)?, &partner(slot, 1)?);
                    sum = combine(Add, &term, &sum);
                }
                sum
            }
            Max4 => {
                let mut greatest = partner(3, 0)?;
                for slot in 0..3 {
                    greatest = combine(MaxDx10, &greatest, &partner(slot, 0)?);
                }
                greatest
            }
            Dot | DotIeee => {
                combine(Add, &combine(product(alu.op == DotIeee), &own(0)?, &own(1)?), next()?)
            }
            Cube => cube([&partner(2, 0)?, &partner(3, 0)?, &partner(0, 0)?], slot),
            // Of each pair of slots, the odd one reads i and the even one j.
            InterpXy | InterpZw | InterpX | InterpZ => {
                self.interpolate(alu, &partner(slot | 1, 0)?, &partner(slot & !1, 0)?, env)?
            }
            InterpLoadP0 | InterpLoadP10 | InterpLoadP20 => self.load_parameter(alu, env)?,
            // Such a chip rounds, which is why its compiler must truncate first.
            FltToInt | FltToUint if self.shader.chip.truncate_before_conversion => {
                let float = own(0)?;
                let rounded = combine(Rndne, &float, &float);
                combine(alu.op, &rounded, &rounded)
            }
            Mbcnt32hiInt => count_below(&own(0)?, 32),
            Mbcnt32loAccumPrevInt => combine(AddInt, &count_below(&own(0)?, 0), next()?),
            op => {
                let result = match op.source_count() {
                    1 => own(0).map(|a| compute(op, &a, &a, &a))?,
                    2 => own(1).and_then(|b| Ok(compute(op, &own(0)?, &b, &b)))?,
                    _ => compute(op, &own(0)?, &own(1)?, &own(2)?),
                };
                result.ok_or_else(|| self.error(format!("{} is not emulated", op.name())))?
            }
        })
    }
}

/// Whether no slot scales or clamps its result, so that the slots of a joint operation all give the
/// same.
fn is_plain(group: &Group) -> bool {
    group.instrs.iter().all(|alu| !alu.clamp && alu.scale == OutputScale::None)
}

/// Counts the set bits of `mask` that stand for lanes from `first_lane` up to each lane.
fn count_below(mask: &Lanes, first_lane: usize) -> Lanes {
    let count =
        |lane: usize| (u64::from(mask.bits[lane]) << first_lane & ((1 << lane) - 1)).count_ones();
    Lanes { taint: mask.taint, ..Lanes::from_fn(count) }
}

/// Applies the output modifiers. The clamp turns a NaN into zero.
fn finish_float(alu: &Alu, result: &mut Lanes) {
    let mut apply = |change: fn(f32) -> f32| {
        for bits in &mut result.bits {
            *bits = flushed_bits(change(f32::from_bits(*bits)));
        }
    };
    match alu.scale {
        OutputScale::None => {}
        OutputScale::Times2 => apply(|value| value * 2.0),
        OutputScale::Times4 => apply(|value| value * 4.0),
        OutputScale::Half => apply(|value| value * 0.5),
    }
    if alu.clamp {
        apply(|value| if value > 0.0 { value.min(1.0) } else { 0.0 });
    }
}
