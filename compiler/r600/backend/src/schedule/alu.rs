//! Makes ALU clauses, one group after another, for as long as ALU instructions are ready.
//!
//! The ready instructions are offered to a group in order of urgency, and each is taken or refused.
//! When a group takes nothing, the reasons tell whether copies or a new clause would help.
//!
//! A *kill* discards pixels, and the chip needs its group to be the last of its clause. So a kill
//! waits until no other work is left for the clause.

use std::cmp::Reverse;

use r600_isa::{AluOp, Chan};
use smallvec::SmallVec;

use super::clause::Clause;
use super::graph::NodeId;
use super::group::Group;
use super::{Scheduler, shape};
use crate::ir::{Block, Class, Instr, Missed, Op, Src, Value};

/// One attempt to fill a group.
struct Attempt {
    group: Group,
    taken: SmallVec<[NodeId; 5]>,
    /// The candidates that did not fit, and why.
    refused: SmallVec<[(NodeId, Missed); 32]>,
}

impl Attempt {
    fn first_refused_for(&self, reasons: &[Missed]) -> Option<NodeId> {
        let &(node, _) = self.refused.iter().find(|(_, why)| reasons.contains(why))?;
        Some(node)
    }

    /// What only waits to be last gets another chance once others have gone.
    fn has_ruled_out(&self, node: NodeId) -> bool {
        let is_final = |why: Missed| !matches!(why, Missed::Branch | Missed::Kill);
        self.refused.iter().any(|&(refused, why)| refused == node && is_final(why))
    }
}

impl Scheduler<'_> {
    pub(super) fn alu_clauses(&mut self) {
        let mut clause = Clause::default();
        loop {
            let attempt = self.fill_group(&clause);
            for &(node, why) in &attempt.refused {
                self.ready.refuse(node, self.groups, why);
            }
            if !attempt.group.is_empty() {
                self.finish_group(attempt.group, &attempt.taken, &mut clause);
                if self.has_kill(&attempt.taken) {
                    self.end_clause(clause);
                    return;
                }
                continue;
            }

            // Nothing fitted even an empty group.
            let with_too_many_sources = attempt.first_refused_for(&[
                Missed::ReadPort,
                Missed::ConstantPort,
                Missed::Literals,
            ]);
            if let Some(node) = with_too_many_sources
                && self.copy_sources(node, &mut clause)
            {
                continue;
            }
            if clause.instrs.is_empty() {
                return;
            }
            self.end_clause(std::mem::take(&mut clause));
            let new_clause_helps = with_too_many_sources.is_some()
                || attempt.first_refused_for(&[Missed::Kcache, Missed::ClauseFull]).is_some();
            if !new_clause_helps {
                return;
            }
        }
    }

    fn end_clause(&mut self, Clause { instrs, kcache, .. }: Clause) {
        self.clauses.push(Block { instrs, class: Some(Class::Alu), kcache, ..Block::default() });
    }

    fn fill_group(&mut self, clause: &Clause) -> Attempt {
        let group = Group::new(self.chip, clause);
        let mut attempt = Attempt { group, taken: SmallVec::new(), refused: SmallVec::new() };
        // Taking an instruction can free others for the same group: those that overwrite what it
        // reads.
        loop {
            let taken_before = attempt.taken.len();
            for node in self.most_urgent() {
                if attempt.group.is_full() || attempt.has_ruled_out(node) {
                    continue;
                }
                match self.offer(node, &mut attempt, clause) {
                    Ok(()) => {
                        attempt.taken.push(node);
                        self.ready.take(node, self.groups);
                    }
                    Err(why) => attempt.refused.push((node, why)),
                }
            }
            if attempt.taken.len() == taken_before || attempt.group.is_full() {
                break;
            }
        }
        self.load_address(&mut attempt, clause);
        attempt
    }

    /// The ready instructions in the order in which Mesa's scheduler offers them. It never looks at
    /// the critical path: it prefers what frees a register or reads a uniform, which keeps the GPRs
    /// few, and otherwise follows the source.
    fn most_urgent(&self) -> SmallVec<[NodeId; 32]> {
        let mut candidates = self.ready.candidates();
        candidates.sort_by_cached_key(|&node| {
            let instr = &self.instrs[node];
            let takes_several_slots =
                matches!(instr.op, Op::Dot | Op::Double(_) | Op::Interpolate(..) | Op::Cube);
            let uniforms = instr.srcs.iter().filter(|src| matches!(src.value, Value::Uniform(_)));
            // Part of a vector takes no GPR of its own.
            let joins_vector = instr.dst().is_some_and(|dst| self.regs.is_bundled(dst));
            let gain =
                uniforms.count() as isize + isize::from(joins_vector) - self.pressure.growth(instr);
            // The gain, or the loss, counts again for each group that the instruction has waited.
            let gain = gain * (self.ready.groups_waited(node, self.groups) + 1) as isize;
            Reverse((instr.pops_lds_result(), takes_several_slots, gain))
        });
        candidates
    }

    /// Checks what concerns the order of the block, and leaves the group's own limits to the group.
    fn offer(&self, node: NodeId, attempt: &mut Attempt, clause: &Clause) -> Result<(), Missed> {
        let Attempt { group, taken, .. } = attempt;
        let instr = &self.instrs[node];
        // A branch narrows the active mask, so no group may follow it.
        if instr.is_branch() && (self.ready.remaining() > 1 || self.needs_nop(taken).is_some()) {
            return Err(Missed::Branch);
        }
        if instr.is_kill() && self.has_work_after(taken) {
            return Err(Missed::Kill);
        }
        // A pop can't wait, since the queue ends with the clause.
        if !instr.pops_lds_result() && self.holds_back(node) {
            return Err(Missed::Pressure);
        }
        if let Some(address) = shape::address(instr, self.chip)
            && clause.address != Some(address)
        {
            return Err(Missed::AddressRegister);
        }

        let follows_a_group = !clause.instrs.is_empty()
            || self.clauses.last().is_some_and(|last| last.class == Some(Class::Alu));
        let missed = follows_a_group.then(|| self.ready.why_missed(node, self.groups));
        let channels = self.pressure.channels_for(instr.dst(), self.regs);
        group.offer(instr, &channels, missed, clause, self.regs)
    }

    fn has_kill(&self, group: &[NodeId]) -> bool {
        group.iter().any(|&node| self.instrs[node].is_kill())
    }

    /// Whether the clause could go on after a group of these instructions, with more than kills
    /// that are ready now.
    fn has_work_after(&self, group: &[NodeId]) -> bool {
        let is_work = |node: NodeId| {
            let instr = &self.instrs[node];
            instr.class() == Class::Alu && !instr.is_branch() && !self.holds_back(node)
        };
        let ready = self.ready.candidates();
        ready.into_iter().any(|node| is_work(node) && !self.instrs[node].is_kill())
            || self.ready.freed_by(group).into_iter().any(is_work)
    }

    /// Adds a `MOVA_INT` for the first instruction that waits for one, unless another still needs
    /// the old index.
    fn load_address(&mut self, attempt: &mut Attempt, clause: &Clause) {
        let mut first_waiting = None;
        for &(node, why) in &attempt.refused {
            if why != Missed::Pressure
                && let Some(address) = shape::address(&self.instrs[node], self.chip)
            {
                if clause.address == Some(address) {
                    return;
                }
                first_waiting.get_or_insert((node, address));
            }
        }
        let Some((node, address)) = first_waiting else { return };
        let id = self.trace.derive(self.instrs[node].id);
        let load = Instr::new(id, Op::Alu(AluOp::MovaInt), &[], &[address]);
        if let Err(why) = attempt.group.offer(&load, &[Chan::X], None, clause, self.regs) {
            attempt.refused.push((node, why));
        }
    }

    fn finish_group(&mut self, group: Group, taken: &[NodeId], clause: &mut Clause) {
        group.finish(clause, self.regs);
        self.groups += 1;
        for &node in taken {
            self.pressure.issue(&self.instrs[node], self.regs);
            self.ready.complete(node, self.groups);
        }
        // After a kill the clause ends, so no group can follow.
        if let Some(write) = self.needs_nop(taken)
            && !self.has_kill(taken)
        {
            let nop = Group::nop(self.chip, self.trace.derive(write.id), clause);
            nop.finish(clause, self.regs);
        }
    }

    /// The instruction of a group, if any, after which this chip needs an empty one.
    fn needs_nop(&self, group: &[NodeId]) -> Option<&Instr> {
        if !self.chip.nop_after_relative_write {
            return None;
        }
        group.iter().map(|&node| &self.instrs[node]).find(|instr| instr.op == Op::WriteArray)
    }

    /// An instruction with many sources may not fit even an empty group. A group of copies then
    /// spreads some of its sources over the channels, and hands them on through `PV`. False if the
    /// clause has no room for that.
    fn copy_sources(&mut self, node: NodeId, clause: &mut Clause) -> bool {
        let srcs = self.instrs[node].srcs.clone();
        let mut positions: Vec<usize> = (0..srcs.len()).collect();
        positions.sort_by_key(|&position| Reverse(self.port_demand(srcs[position], &srcs, clause)));

        let mut group = Group::new(self.chip, clause);
        let mut copies = Vec::new();
        for position in positions {
            let src = srcs[position];
            let is_inline = src.constant().is_some_and(|bits| Src::inline(bits, true).is_some());
            if is_inline {
                continue;
            }
            // The modifiers stay with the instruction.
            let dst = self.regs.add(None);
            let copy = Instr::mov(self.trace.derive(self.instrs[node].id), dst, src.value.into());
            if group.offer(&copy, &Chan::ALL, None, clause, self.regs).is_ok() {
                self.pressure.add_read(dst);
                self.instrs[node].srcs[position].value = Value::Reg(dst);
                copies.push(copy);
            }
        }
        if copies.is_empty() {
            return false;
        }
        self.finish_group(group, &[], clause);
        for copy in &copies {
            self.pressure.issue(copy, self.regs);
        }
        true
    }

    /// How many of `srcs` need the same ports as `src`: those of one channel, or those for
    /// constants.
    fn port_demand(&self, src: Src, srcs: &[Src], clause: &Clause) -> usize {
        let needs_port = |src: Src| clause.forwarding_slot(src).is_none();
        let channel = |src: Src| src.reg().map(|reg| self.regs[reg].chan);
        if !needs_port(src) {
            return 0;
        }
        srcs.iter().filter(|&&other| needs_port(other) && channel(other) == channel(src)).count()
    }
}
