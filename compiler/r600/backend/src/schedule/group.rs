//! Packs one ALU group.
//!
//! Each time an instruction is offered, the slots of all members are chosen afresh, so an early
//! member that could go anywhere makes room for a later one that can't. Choosing a slot also
//! chooses the result's channel.

use core_listing::InstrId;
use r600_isa::legality::Violation;
use r600_isa::read_ports::{self, Read, Reader};
use r600_isa::{AluOp, Chan, Chip, Kcache, Slot, Unit};
use smallvec::SmallVec;

use super::clause::{self, Clause};
use super::shape::{self, Piece, Shape};
use crate::ir::{Instr, Issue, Missed, Op, Registers, Src, Value};

/// The most 64-bit slots that a group's literals take.
const LITERAL_SLOTS: usize = Chip::MAX_LITERALS / 2;

type Literals = SmallVec<[u32; 8]>;

/// The shape that each member takes.
type Placement = SmallVec<[Shape; 5]>;

struct Member {
    instr: Instr,
    /// Why it is not in the group before.
    missed: Option<Missed>,
    /// The narrowest first, and among equals the best channel first.
    shapes: SmallVec<[Shape; 8]>,
}

/// A use of something that a group has only one of. Members may share it if their uses are equal.
#[derive(Clone, Copy, PartialEq)]
enum SharedUnit {
    Interpolator { param: u8, op: AluOp },
    Condition { kills: bool },
    AddressRegister { is_loaded: bool },
}

pub struct Group {
    chip: &'static Chip,
    members: SmallVec<[Member; 5]>,
    placed: Placement,
    /// For each piece of each member in turn.
    bank_swizzles: [u8; 5],
    literals: Literals,
    /// The clause's constant windows and its count of queued LDS results, as this group leaves
    /// them.
    kcache: [Kcache; 4],
    queued: usize,
}

fn shared_unit(instr: &Instr, chip: &Chip) -> Option<SharedUnit> {
    let op = shape::opcode(&instr.op, chip);
    if let Op::Interpolate(_, param) = instr.op {
        Some(SharedUnit::Interpolator { param, op })
    } else if let Some(&Src { value: Value::Param(param, _), .. }) = instr.srcs.first() {
        Some(SharedUnit::Interpolator { param, op })
    } else if op.is_predicate() || op.is_kill() {
        Some(SharedUnit::Condition { kills: op.is_kill() })
    } else if op == AluOp::MovaInt || shape::address(instr, chip).is_some() {
        Some(SharedUnit::AddressRegister { is_loaded: op == AluOp::MovaInt })
    } else {
        None
    }
}

impl Group {
    pub fn new(chip: &'static Chip, clause: &Clause) -> Group {
        Group {
            chip,
            members: SmallVec::new(),
            placed: Placement::new(),
            bank_swizzles: [0; 5],
            literals: Literals::new(),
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

    pub fn is_full(&self) -> bool {
        let slots_used: usize = self.placed.iter().map(|shape| usize::from(shape.width)).sum();
        slots_used == Slot::count(self.chip)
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
            shapes.extend_from_slice(&shape::shapes(instr, chan, self.chip));
        }
        shapes.sort_by_key(|shape| shape.width);

        // The quick tests come first, and the search for slots and bank swizzles last.
        if !shapes.first().is_some_and(|narrowest| self.could_free_slots(narrowest.width)) {
            return Err(Missed::Slot);
        }
        self.check_shared_units(instr)?;
        let (literals, kcache) = self.with_constants_of(instr)?;
        // Room stays for the widest group, for each queued LDS result's pop, and for a NOP.
        let queued = self.queued + usize::from(instr.pushes_lds_result());
        let reserved = Slot::count(self.chip) + LITERAL_SLOTS + queued + 1;
        if !instr.pops_lds_result() && clause.size + reserved > Chip::MAX_ALU_CLAUSE_SLOTS {
            return Err(Missed::ClauseFull);
        }
        self.members.push(Member { instr: instr.clone(), missed, shapes });
        if let Err(why) = self.arrange(clause, regs) {
            self.members.pop();
            return Err(why);
        }

        self.literals = literals;
        self.kcache = kcache;
        self.queued = queued - usize::from(instr.pops_lds_result());
        Ok(())
    }

    /// Whether this many slots are left when every member takes its narrowest shape.
    fn could_free_slots(&self, count: u8) -> bool {
        let needed: u8 = self.members.iter().map(|member| member.shapes[0].width).sum();
        usize::from(needed + count) <= Slot::count(self.chip)
    }

    fn accesses_lds(&self) -> bool {
        self.members.iter().any(|member| member.instr.accesses_lds())
    }

    fn check_shared_units(&self, instr: &Instr) -> Result<(), Missed> {
        if instr.accesses_lds() && self.accesses_lds() {
            return Err(Missed::Exclusive);
        }
        let Some(new) = shared_unit(instr, self.chip) else { return Ok(()) };
        for old in self.members.iter().filter_map(|member| shared_unit(&member.instr, self.chip)) {
            let is_same_unit = std::mem::discriminant(&old) == std::mem::discriminant(&new);
            if is_same_unit && old != new {
                return Err(match new {
                    SharedUnit::AddressRegister { .. } => Missed::AddressRegister,
                    _ => Missed::Exclusive,
                });
            }
        }
        Ok(())
    }

    /// The group's literals and the clause's windows, were `instr` to join.
    fn with_constants_of(&self, instr: &Instr) -> Result<(Literals, [Kcache; 4]), Missed> {
        let mut literals = self.literals.clone();
        let mut kcache = self.kcache;
        // An index is read by the `MOVA_INT` that loads it, in an earlier group.
        let first_operand = if shape::address(instr, self.chip).is_some() { 1 } else { 0 };
        for src in &instr.srcs[first_operand..instr.operand_count()] {
            if let Value::Const(bits) = src.value
                && Src::inline(bits, instr.can_negate_constants()).is_none()
                && !literals.contains(&bits)
            {
                literals.push(bits);
            }
            if let Value::Uniform(uniform) = src.value
                && !clause::lock(&mut kcache, uniform, self.chip)
            {
                return Err(Missed::Kcache);
            }
        }
        if literals.len() > Chip::MAX_LITERALS {
            return Err(Missed::Literals);
        }
        Ok((literals, kcache))
    }

    /// Finds slots and bank swizzles for all the members. It tries the `t` slot empty, then with
    /// each member that can go there. Beside an LDS access it must stay empty.
    fn arrange(&mut self, clause: &Clause, regs: &Registers) -> Result<(), Missed> {
        let trans_is_usable = !self.accesses_lds();
        let fits_trans = |&member: &usize| {
            trans_is_usable && self.members[member].shapes.iter().any(|shape| shape.is_trans())
        };
        let trans_candidates = (0..self.members.len()).rev().filter(fits_trans);

        let mut why = Missed::Slot;
        for in_trans in std::iter::once(None).chain(trans_candidates.map(Some)) {
            let mut placed = Placement::new();
            if !self.place_rest(&mut placed, in_trans, regs) {
                continue;
            }
            let mut readers = SmallVec::<[Reader; 5]>::new();
            for (member, &shape) in self.members.iter().zip(&placed) {
                for piece in shape::pieces(&member.instr, shape, self.chip) {
                    readers.push(self.reader(&piece, clause, regs));
                }
            }
            match read_ports::find_bank_swizzles(&readers) {
                Ok(bank_swizzles) => {
                    self.placed = placed;
                    self.bank_swizzles = bank_swizzles;
                    return Ok(());
                }
                // The constant ports serve all slots alike, so no other placement can help.
                Err(Violation::ConstantPorts) => return Err(Missed::ConstantPort),
                Err(_) => why = Missed::ReadPort,
            }
        }
        Err(why)
    }

    /// Finds shapes for the members after those in `placed`, by backtracking. Member number
    /// `in_trans` takes the `t` slot.
    fn place_rest(
        &self,
        placed: &mut Placement,
        in_trans: Option<usize>,
        regs: &Registers,
    ) -> bool {
        let taken_slots = placed.iter().fold(0, |taken, shape| taken | shape.mask());
        let Some(member) = self.members.get(placed.len()) else {
            // The hardware sends an instruction to `t` only if it must, or if its own channel's
            // slot is taken.
            return in_trans.is_none_or(|index| {
                let op = shape::opcode(&self.members[index].instr.op, self.chip);
                op.unit(self.chip) == Unit::Trans || taken_slots & placed[index].chan.bit() != 0
            });
        };
        let wants_trans = in_trans == Some(placed.len());
        for &shape in &member.shapes {
            if shape.is_trans() != wants_trans
                || shape.mask() & taken_slots != 0
                || self.bundle_takes_channel(member, shape.chan, placed, regs)
            {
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

    /// Whether a member that is already placed writes to `chan` of the GPR that `member` will write
    /// to.
    fn bundle_takes_channel(
        &self,
        member: &Member,
        chan: Chan,
        placed: &[Shape],
        regs: &Registers,
    ) -> bool {
        let Some(dst) = member.instr.dst() else { return false };
        self.members.iter().zip(placed).any(|(other, shape)| {
            shape.chan == chan
                && other.instr.dst().is_some_and(|other| regs.share_bundle(other, dst))
        })
    }

    /// What a piece asks of the read ports. GPRs are not chosen yet, so every register counts as
    /// having one of its own.
    fn reader(&self, piece: &Piece, clause: &Clause, regs: &Registers) -> Reader {
        let mut reads = [Read::Free; 3];
        for (read, &src) in reads.iter_mut().zip(&piece.srcs) {
            let Some(reg) = src.reg() else {
                *read = src.constant_read();
                continue;
            };
            let chan = regs[reg].chan.unwrap_or_default();
            *read = if piece.op == Op::ReadArray {
                // An indexed read may be of any GPR, so it gets a number that no register has.
                Read::Gpr(!reg.as_u32(), chan)
            } else if forwarding_slot(piece, src, clause).is_some() {
                Read::Forwarded
            } else {
                Read::Gpr(reg.as_u32(), chan)
            };
        }
        let bank_swizzle = shape::opcode(&piece.op, self.chip).forced_bank_swizzle();
        Reader { reads, in_trans_slot: piece.slot == Slot::T, bank_swizzle }
    }

    /// Appends the group to the clause as one-slot instructions, and fixes the channels of its
    /// results.
    pub fn finish(self, clause: &mut Clause, regs: &mut Registers) {
        let mut bank_swizzles = self.bank_swizzles.into_iter();
        let mut issued = SmallVec::<[Instr; 5]>::new();
        for (member, &shape) in self.members.iter().zip(&self.placed) {
            for piece in shape::pieces(&member.instr, shape, self.chip) {
                let chan = piece.slot.chan().unwrap_or(shape.chan);
                if let Some(dst) = piece.dst {
                    regs[dst].chan = Some(chan);
                }
                let mut instr = one_slot_instr(&member.instr, &piece, clause);
                instr.issue = Some(Issue {
                    slot: piece.slot,
                    chan,
                    starts_group: false,
                    bank_swizzle: bank_swizzles.next().unwrap_or_default(),
                    missed: member.missed,
                });
                issued.push(instr);
            }
        }
        issued.sort_by_key(|instr| instr.issue.map(|issue| issue.slot));
        if let Some(Instr { issue: Some(first), .. }) = issued.first_mut() {
            first.starts_group = true;
        }

        // Which of its registers an indexed write has changed is not known, so none is forwarded.
        let results = issued.iter().filter(|instr| instr.op != Op::WriteArray);
        clause.previous =
            results.filter_map(|instr| Some((instr.dst()?, instr.forwarding_slot()?))).collect();
        clause.address = address_after(&issued, clause.address, self.chip);
        clause.size += issued.len() + self.literals.len().div_ceil(2);
        clause.kcache = self.kcache;
        clause.queued = self.queued;
        clause.instrs.extend(issued);
    }
}

/// What the address register is known to hold after a group, if it held `address` before.
fn address_after(group: &[Instr], mut address: Option<Src>, chip: &Chip) -> Option<Src> {
    for instr in group {
        match instr.op {
            Op::Alu(AluOp::MovaInt) => address = Some(Src { forwarded: None, ..instr.srcs[0] }),
            // This is a `MOVA_INT` too, so the old index is not relied on after it.
            Op::SetIndex(_) if chip.mova_sets_index => address = None,
            _ => {}
        }
    }
    let source = address?.reg();
    let is_overwritten = group.iter().flat_map(Instr::written).any(|reg| Some(reg) == source);
    if is_overwritten { None } else { address }
}

/// The part of `PV` or `PS` from which a piece can read this source.
fn forwarding_slot(piece: &Piece, src: Src, clause: &Clause) -> Option<Slot> {
    // Interpolation takes its barycentrics from GPRs, and as in Mesa so do doubles their dwords.
    let interpolates = matches!(piece.op, Op::Alu(op) if op.forced_bank_swizzle().is_some());
    let is_double = matches!(piece.op, Op::Alu(op) if op.is_double());
    if interpolates || is_double { None } else { clause.forwarding_slot(src) }
}

fn one_slot_instr(whole: &Instr, piece: &Piece, clause: &Clause) -> Instr {
    let forward = |&src: &Src| Src { forwarded: forwarding_slot(piece, src, clause), ..src };
    let mut instr = Instr::new(whole.id, piece.op, &[piece.dst], &[]);
    instr.reads = whole.reads;
    instr.writes = whole.writes;
    // A reduction has one result, so its four slots must agree on the modifiers.
    if piece.dst.is_some() || instr.alu().is_some_and(AluOp::is_reduction) {
        instr.clamp = whole.clamp;
        instr.scale = whole.scale;
    }
    if matches!(whole.op, Op::ReadArray | Op::WriteArray) {
        // The index is in the address register by now. The array's registers stay listed, so that
        // they stay live.
        instr.srcs.push(Src::UNUSED);
        if whole.op == Op::WriteArray {
            instr.srcs.push(forward(&piece.srcs[0]));
        }
        instr.srcs.extend_from_slice(&whole.srcs[whole.operand_count()..]);
        instr.dsts = whole.dsts.clone();
    } else {
        instr.srcs = piece.srcs.iter().map(forward).collect();
    }
    instr
}
