//! Makes ALU clauses, one group after another, for as long as ALU instructions are ready.
//!
//! A group with a kill is the last of its clause. So a kill waits until no other work is left for the clause.

use std::cmp::Reverse;

use r600_isa::{AluOp, Chan};
use smallvec::SmallVec;

use super::clause::Clause;
use super::group::Group;
use super::{Scheduler, shape};
use crate::ir::{Class, Instr, Missed, Op, Src, Value};

/// One attempt to fill a group.
struct Attempt {
    group: Group,
    taken: SmallVec<[usize; 5]>,
    /// The candidates that did not fit, and why.
    refused: SmallVec<[(usize, Missed); 32]>,
}

impl Scheduler<'_> {
    pub(super) fn alu_clauses(&mut self) {
        let mut clause = Clause::default();
        loop {
            let Attempt { group, taken, refused } = self.fill_group(&clause);
            refused.iter().for_each(|&(index, why)| self.ready.refuse(index, self.groups, why));
            if !group.is_empty() {
                self.finish_group(group, &taken, &mut clause);
                if self.kills(&taken) {
                    return self.push_clause(Class::Alu, clause.instrs, clause.kcache);
                }
                continue;
            }
            let refused_for = |reasons: &[Missed]| {
                refused.iter().find(|it| reasons.contains(&it.1)).map(|it| it.0)
            };
            let unfit = refused_for(&[Missed::ReadPort, Missed::ConstantPort, Missed::Literals]);
            if unfit.is_some_and(|index| self.copy_sources(index, &mut clause)) {
                continue;
            }
            if clause.instrs.is_empty() {
                return;
            }
            let Clause { instrs, kcache, .. } = std::mem::take(&mut clause);
            self.push_clause(Class::Alu, instrs, kcache);
            if unfit.or(refused_for(&[Missed::Kcache, Missed::ClauseFull])).is_none() {
                return;
            }
        }
    }

    fn fill_group(&mut self, clause: &Clause) -> Attempt {
        let mut attempt = Attempt {
            group: Group::new(self.chip, clause),
            taken: SmallVec::new(),
            refused: SmallVec::new(),
        };
        // Taking an instruction can free others for the same group: those that overwrite what it reads.
        loop {
            let taken_before = attempt.taken.len();
            for index in self.ready.candidates(self.is_crowded()) {
                // What waits to be last gets another chance once others have gone.
                let is_final = |&(refused, why): &(usize, Missed)| {
                    refused == index && !matches!(why, Missed::Branch | Missed::Kill)
                };
                if attempt.group.is_full() || attempt.refused.iter().any(is_final) {
                    continue;
                }
                match self.offer(index, &mut attempt, clause) {
                    Ok(()) => {
                        attempt.taken.push(index);
                        self.ready.take(index, self.groups);
                    }
                    Err(why) => attempt.refused.push((index, why)),
                }
            }
            if attempt.taken.len() == taken_before || attempt.group.is_full() {
                break;
            }
        }
        self.load_address(&mut attempt, clause);
        attempt
    }

    fn offer(&self, index: usize, attempt: &mut Attempt, clause: &Clause) -> Result<(), Missed> {
        let Attempt { group, taken, .. } = attempt;
        let instr = &self.instrs[index];
        if instr.is_branch() && (self.ready.remaining() > 1 || self.needs_nop(taken).is_some()) {
            return Err(Missed::Branch);
        }
        if instr.is_kill() && self.has_work_after(taken) {
            return Err(Missed::Kill);
        }
        if !instr.pops_lds_result() && self.holds_back(index) {
            return Err(Missed::Pressure);
        }
        if shape::address(instr, self.chip).is_some_and(|address| clause.address != Some(address)) {
            return Err(Missed::AddressRegister);
        }
        let follows_a_group = !clause.instrs.is_empty()
            || self.clauses.last().is_some_and(|last| last.class == Some(Class::Alu));
        let missed = follows_a_group.then(|| self.ready.why_missed(index, self.groups));
        group.offer(
            instr,
            &self.pressure.channels_for(instr.dst(), self.regs),
            missed,
            clause,
            self.regs,
        )
    }

    fn kills(&self, group: &[usize]) -> bool {
        group.iter().any(|&index| self.instrs[index].is_kill())
    }

    /// Whether the clause could go on after a group of these instructions, with more than kills that are ready now.
    fn has_work_after(&self, group: &[usize]) -> bool {
        let is_work = |index: usize| {
            let instr = &self.instrs[index];
            instr.class() == Class::Alu && !instr.is_branch() && !self.holds_back(index)
        };
        let ready = self.ready.candidates(self.is_crowded());
        ready.into_iter().any(|index| is_work(index) && !self.instrs[index].is_kill())
            || self.ready.freed_by(group).into_iter().any(is_work)
    }

    /// Adds a `MOVA_INT` for the first instruction that waits for one, unless another still needs the old index.
    fn load_address(&mut self, attempt: &mut Attempt, clause: &Clause) {
        let address_of = |index: usize| shape::address(&self.instrs[index], self.chip);
        let wanted = attempt.refused.iter().filter(|refusal| refusal.1 != Missed::Pressure);
        if wanted
            .clone()
            .any(|refusal| clause.address.is_some() && address_of(refusal.0) == clause.address)
        {
            return;
        }
        let Some((index, address)) =
            wanted.clone().find_map(|refusal| Some((refusal.0, address_of(refusal.0)?)))
        else {
            return;
        };
        let load = Instr::new(
            self.trace.derive(self.instrs[index].id),
            Op::Alu(AluOp::MovaInt),
            &[],
            &[address],
        );
        if let Err(why) = attempt.group.offer(&load, &[Chan::X], None, clause, self.regs) {
            attempt.refused.push((index, why));
        }
    }

    fn finish_group(&mut self, group: Group, taken: &[usize], clause: &mut Clause) {
        group.finish(clause, self.regs);
        self.groups += 1;
        for &index in taken {
            self.pressure.issue(&self.instrs[index], self.regs);
            self.ready.complete(index, self.groups);
        }
        if let Some(write) = self.needs_nop(taken).filter(|_| !self.kills(taken)) {
            Group::nop(self.chip, self.trace.derive(write.id), clause).finish(clause, self.regs);
        }
    }

    /// The instruction of a group, if any, after which this chip needs an empty one.
    fn needs_nop(&self, taken: &[usize]) -> Option<&Instr> {
        let relative_write =
            taken.iter().map(|&index| &self.instrs[index]).find(|instr| instr.op == Op::WriteArray);
        relative_write.filter(|_| self.chip.nop_after_relative_write)
    }

    /// An instruction with many sources may not fit even an empty group. A group of copies then spreads some of
    /// its sources over the channels, and hands them on through `PV`. False if the clause has no room for that.
    fn copy_sources(&mut self, index: usize, clause: &mut Clause) -> bool {
        let (mut group, mut copies) = (Group::new(self.chip, clause), Vec::new());
        let srcs = self.instrs[index].srcs.clone();
        // Constants count as a channel of their own.
        let port = |src: Src| {
            clause.forwarding_slot(src).is_none().then(|| src.reg().map(|reg| self.regs[reg].chan))
        };
        let rivals = |src: Src| {
            srcs.iter().filter(|&&other| port(src).is_some() && port(other) == port(src)).count()
        };
        let mut positions: Vec<usize> = (0..srcs.len()).collect();
        positions.sort_by_key(|&position| Reverse(rivals(srcs[position])));
        for position in positions {
            let src = srcs[position];
            let is_cheap = src.constant().is_some_and(|bits| Src::inline(bits, true).is_some());
            if is_cheap {
                continue;
            }
            let copy = Instr::mov(
                self.trace.derive(self.instrs[index].id),
                self.regs.add(None),
                src.value.into(),
            );
            let fits = group.offer(&copy, &Chan::ALL, None, clause, self.regs).is_ok();
            self.pressure.add_register(fits.into());
            if let Some(dst) = copy.dst().filter(|_| fits) {
                self.instrs[index].srcs[position].value = Value::Reg(dst);
                copies.push(copy);
            }
        }
        if !copies.is_empty() {
            self.finish_group(group, &[], clause);
            copies.iter().for_each(|copy| self.pressure.issue(copy, self.regs));
        }
        !copies.is_empty()
    }
}
