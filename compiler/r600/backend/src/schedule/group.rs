//! Packs one ALU group.
//!
//! Each time an instruction is offered, the slots of all members are chosen afresh, so an early member that
//! could go anywhere makes room for a later one that can't. Choosing a slot also chooses the result's channel.

use core_listing::InstrId;
use r600_isa::legality::{self, Read, Reader, Violation};
use r600_isa::{AluOp, Chan, Chip, Kcache, Slot, Unit};
use smallvec::SmallVec;

use super::clause::{self, Clause};
use super::shape::{self, Piece, Shape};
use crate::ir::{Instr, Issue, Missed, Op, Registers, Src, Value};

struct Member {
    instr: Instr,
    missed: Option<Missed>,
    /// The best first.
    shapes: SmallVec<[Shape; 8]>,
}

/// What a group may hold only one of.
#[derive(Clone, Copy, PartialEq)]
enum Exclusive {
    /// An input, and the opcode that reads it.
    Parameter(u8, AluOp),
    PredicateOrKill(bool),
    AddressLoad(bool),
}

pub struct Group {
    chip: &'static Chip,
    members: SmallVec<[Member; 5]>,
    /// The shape of each member, and the bank swizzle of each of their pieces in turn.
    placed: SmallVec<[Shape; 5]>,
    bank_swizzles: [u8; 5],
    literals: SmallVec<[u32; 8]>,
    kcache: [Kcache; 4],
    queued: usize,
}

fn exclusive(instr: &Instr, chip: &'static Chip) -> Option<Exclusive> {
    let op = shape::opcode(&instr.op, chip);
    match (instr.op, instr.srcs.first().map(|src| src.value)) {
        (Op::Interpolate(_, param), _) | (_, Some(Value::Param(param, _))) => {
            Some(Exclusive::Parameter(param, op))
        }
        _ if op.is_predicate() || op.is_kill() => Some(Exclusive::PredicateOrKill(op.is_kill())),
        _ if op == AluOp::MovaInt => Some(Exclusive::AddressLoad(true)),
        _ => shape::address(instr, chip).map(|_| Exclusive::AddressLoad(false)),
    }
}

impl Group {
    pub fn new(chip: &'static Chip, clause: &Clause) -> Group {
        let (members, placed, literals) = Default::default();
        Group {
            chip,
            members,
            placed,
            bank_swizzles: [0; 5],
            literals,
            kcache: clause.kcache,
            queued: clause.queued,
        }
    }

    /// A group that does nothing, for which `offer` always leaves room.
    pub fn nop(chip: &'static Chip, id: InstrId, clause: &Clause) -> Group {
        let mut group = Group::new(chip, clause);
        let instr = Instr::new(id, Op::Alu(AluOp::Nop), &[], &[]);
        group.members.push(Member { instr, missed: None, shapes: SmallVec::new() });
        group.placed.push(Shape { first: 0, width: 1, chan: Chan::X });
        group
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    fn slot_count(&self) -> usize {
        4 + usize::from(self.chip.trans_slot)
    }

    fn slots_used(&self) -> usize {
        self.placed.iter().map(|shape| usize::from(shape.width)).sum()
    }

    pub fn is_full(&self) -> bool {
        self.slots_used() == self.slot_count()
    }

    /// Adds `instr` if it fits. `channels` are those that its result may take, the best first.
    pub fn offer(
        &mut self,
        instr: &Instr,
        channels: &[Chan],
        missed: Option<Missed>,
        clause: &Clause,
        regs: &Registers,
    ) -> Result<(), Missed> {
        let mut shapes = SmallVec::<[Shape; 8]>::new();
        for &chan in channels {
            shape::shapes(instr, chan, self.chip).iter().for_each(|&shape| shapes.push(shape));
        }
        shapes.sort_by_key(|shape| shape.width);
        let narrowest =
            |shapes: &[Shape]| shapes.first().map_or(usize::MAX / 8, |shape| shape.width.into());
        if self.members.iter().map(|member| narrowest(&member.shapes)).sum::<usize>()
            + narrowest(&shapes)
            > self.slot_count()
        {
            return Err(Missed::Slot);
        }
        self.check_exclusive(instr)?;
        let (literals, kcache) = self.with_constants_of(instr)?;
        // Room stays for the widest group, for each queued LDS result's pop, and for a NOP.
        let queued = self.queued + usize::from(instr.pushes_lds_result());
        if !instr.pops_lds_result()
            && clause.size + self.slot_count() + 2 + queued + 1 > Chip::MAX_ALU_CLAUSE_SLOTS
        {
            return Err(Missed::ClauseFull);
        }
        self.members.push(Member { instr: instr.clone(), missed, shapes });
        if let Err(missed) = self.arrange(clause, regs) {
            self.members.pop();
            return Err(missed);
        }
        (self.literals, self.kcache, self.queued) =
            (literals, kcache, queued - usize::from(instr.pops_lds_result()));
        Ok(())
    }

    fn accesses_lds(&self) -> bool {
        self.members.iter().any(|member| member.instr.accesses_lds())
    }

    fn check_exclusive(&self, instr: &Instr) -> Result<(), Missed> {
        if instr.accesses_lds() && self.accesses_lds() {
            return Err(Missed::Exclusive);
        }
        let Some(new) = exclusive(instr, self.chip) else { return Ok(()) };
        let clashes = |old: Exclusive| {
            std::mem::discriminant(&old) == std::mem::discriminant(&new) && old != new
        };
        match self
            .members
            .iter()
            .filter_map(|member| exclusive(&member.instr, self.chip))
            .find(|&old| clashes(old))
        {
            Some(Exclusive::AddressLoad(_)) => Err(Missed::AddressRegister),
            Some(_) => Err(Missed::Exclusive),
            None => Ok(()),
        }
    }

    fn with_constants_of(
        &self,
        instr: &Instr,
    ) -> Result<(SmallVec<[u32; 8]>, [Kcache; 4]), Missed> {
        let (mut literals, mut kcache) = (self.literals.clone(), self.kcache);
        let can_negate = instr.can_negate_constants();
        let operands = &instr.srcs
            [usize::from(shape::address(instr, self.chip).is_some())..instr.operand_count()];
        for src in operands {
            match src.value {
                Value::Const(bits)
                    if Src::inline(bits, can_negate).is_none() && !literals.contains(&bits) =>
                {
                    literals.push(bits)
                }
                Value::Uniform(uniform) if !clause::lock(&mut kcache, uniform, self.chip) => {
                    return Err(Missed::Kcache);
                }
                _ => {}
            }
        }
        if literals.len() > Chip::MAX_LITERALS {
            Err(Missed::Literals)
        } else {
            Ok((literals, kcache))
        }
    }

    /// Tries the `t` slot empty, then with each member that can go there. Beside an LDS access it must stay empty.
    fn arrange(&mut self, clause: &Clause, regs: &Registers) -> Result<(), Missed> {
        let mut missed = Missed::Slot;
        let is_open = !self.accesses_lds();
        let can_go_there = |&index: &usize| {
            is_open && self.members[index].shapes.iter().any(|shape| shape.is_trans())
        };
        for in_trans in
            [None].into_iter().chain((0..self.members.len()).rev().filter(can_go_there).map(Some))
        {
            let mut placed = SmallVec::new();
            if !self.place_rest(&mut placed, in_trans, regs) {
                continue;
            }
            let mut readers = SmallVec::<[Reader; 5]>::new();
            for (member, &shape) in self.members.iter().zip(&placed) {
                for piece in shape::pieces(&member.instr, shape, self.chip) {
                    readers.push(self.reader(&piece, clause, regs));
                }
            }
            match legality::find_bank_swizzles(&readers) {
                Ok(bank_swizzles) => {
                    (self.placed, self.bank_swizzles) = (placed, bank_swizzles);
                    return Ok(());
                }
                Err(Violation::ConstantPorts) => return Err(Missed::ConstantPort),
                Err(_) => missed = Missed::ReadPort,
            }
        }
        Err(missed)
    }

    /// Finds shapes for the members after those in `placed`, by backtracking.
    fn place_rest(
        &self,
        placed: &mut SmallVec<[Shape; 5]>,
        in_trans: Option<usize>,
        regs: &Registers,
    ) -> bool {
        let taken = placed.iter().fold(0, |taken, shape| taken | shape.mask());
        let Some(member) = self.members.get(placed.len()) else {
            // The hardware sends an instruction to `t` only if it must, or if its own channel's slot is taken.
            return in_trans.is_none_or(|index| {
                let op = shape::opcode(&self.members[index].instr.op, self.chip);
                op.unit(self.chip) == Unit::Trans || taken >> placed[index].chan as u8 & 1 != 0
            });
        };
        let wants_trans = in_trans == Some(placed.len());
        for &shape in member
            .shapes
            .iter()
            .filter(|shape| shape.is_trans() == wants_trans && shape.mask() & taken == 0)
        {
            let collides = |(other, other_shape): (&Member, &Shape)| {
                let dsts = other.instr.dst().zip(member.instr.dst());
                other_shape.chan == shape.chan
                    && dsts.is_some_and(|(first, second)| regs.share_bundle(first, second))
            };
            if self.members.iter().zip(placed.iter()).any(collides) {
                continue;
            }
            placed.push(shape);
            if self.place_rest(placed, in_trans, regs) {
                return true;
            }
            placed.pop();
        }
        false
    }

    fn reader(&self, piece: &Piece, clause: &Clause, regs: &Registers) -> Reader {
        let mut reads = [Read::Free; 3];
        for (read, &src) in reads.iter_mut().zip(&piece.srcs) {
            *read = match src.reg() {
                // An indexed read may be of any GPR, so it shares a port only with itself.
                Some(reg) if piece.op == Op::ReadArray => {
                    Read::Gpr(!reg.0, regs[reg].chan.unwrap_or_default())
                }
                Some(_) if clause.forwarding_slot(src).is_some() && can_forward(piece) => {
                    Read::Forwarded
                }
                Some(reg) => Read::Gpr(reg.0, regs[reg].chan.unwrap_or_default()),
                None => src.constant_read(),
            };
        }
        let bank_swizzle = shape::opcode(&piece.op, self.chip).forced_bank_swizzle();
        Reader { reads, in_trans_slot: piece.slot == Slot::T, bank_swizzle }
    }

    /// Appends the group to the clause as one-slot instructions, and fixes the channels of its results.
    pub fn finish(self, clause: &mut Clause, regs: &mut Registers) {
        let mut bank_swizzles = self.bank_swizzles.into_iter();
        let mut issued = SmallVec::<[Instr; 5]>::new();
        for (Member { instr, missed, .. }, &shape) in self.members.iter().zip(&self.placed) {
            for piece in shape::pieces(instr, shape, self.chip) {
                let (slot, chan) = (piece.slot, piece.slot.chan().unwrap_or(shape.chan));
                let bank_swizzle = bank_swizzles.next().unwrap_or_default();
                let mut single = one_slot_instr(instr, &piece, clause);
                single.issue =
                    Some(Issue { slot, chan, starts_group: false, bank_swizzle, missed: *missed });
                piece.dst.into_iter().for_each(|dst| regs[dst].chan = Some(chan));
                issued.push(single);
            }
        }
        issued.sort_by_key(|instr| instr.issue.map(|issue| issue.slot));
        issued
            .iter_mut()
            .take(1)
            .flat_map(|first| &mut first.issue)
            .for_each(|issue| issue.starts_group = true);
        let results = issued.iter().filter(|instr| instr.op != Op::WriteArray);
        clause.previous =
            results.filter_map(|instr| Some((instr.dst()?, instr.forwarding_slot()?))).collect();
        for instr in &issued {
            if shape::opcode(&instr.op, self.chip) == AluOp::MovaInt {
                clause.address = instr.alu().map(|_| Src { forwarded: None, ..instr.srcs[0] });
            }
        }
        let overwritten = |address: &Src| {
            issued.iter().flat_map(Instr::written).any(|reg| address.reg() == Some(reg))
        };
        clause.address = clause.address.filter(|address| !overwritten(address));
        clause.size += issued.len() + self.literals.len().div_ceil(2);
        (clause.kcache, clause.queued) = (self.kcache, self.queued);
        clause.instrs.extend(issued);
    }
}

/// Interpolation takes its barycentrics from GPRs.
fn can_forward(piece: &Piece) -> bool {
    !matches!(piece.op, Op::Alu(op) if op.forced_bank_swizzle().is_some())
}

fn one_slot_instr(whole: &Instr, piece: &Piece, clause: &Clause) -> Instr {
    let forward = |&src: &Src| Src {
        forwarded: clause.forwarding_slot(src).filter(|_| can_forward(piece)),
        ..src
    };
    let mut instr = Instr::new(whole.id, piece.op, &[piece.dst], &[]);
    (instr.reads, instr.writes) = (whole.reads, whole.writes);
    // A reduction has one result, so its four slots must agree on the modifiers.
    if piece.dst.is_some() || instr.alu().is_some_and(AluOp::is_reduction) {
        (instr.clamp, instr.scale) = (whole.clamp, whole.scale);
    }
    instr.srcs = piece.srcs.iter().map(forward).collect();
    if matches!(whole.op, Op::ReadArray | Op::WriteArray) {
        // The index is in the address register by now; the array's registers stay listed.
        let value = instr.srcs.first().copied().filter(|_| whole.op == Op::WriteArray);
        let array = whole.srcs[whole.operand_count()..].iter().copied();
        instr.srcs = [Src::UNUSED].into_iter().chain(value).chain(array).collect();
        instr.dsts = whole.dsts.clone();
    }
    instr
}
