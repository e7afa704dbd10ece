//! Which ALU groups and clauses the hardware can run.
//!
//! A group reads its GPR sources over three cycles, and in each cycle can read one GPR per channel.
//! An instruction's *bank swizzle* says in which cycle it reads each source. Constants come through
//! two ports, each of which gives the xy or the zw half of one vec4. The `t` slot takes its
//! constants in its first cycles, so it reads at most two, and its registers after them.
//!
//! The other rules are those that Mesa's r600 driver keeps to; each names the place where it does.

use crate::{
    Alu, AluClause, AluClauseOp, AluOp, Cf, CfKind, CfOp, Chan, Chip, Fetch, FetchClause, Group,
    Kcache, RatOp, Slot, Source, Special, Src, Unit,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    #[error("{} cannot run in slot {}", .0.name(), .1.letter())]
    WrongSlot(AluOp, Slot),
    #[error("slot {} is used twice, or out of order", .0.letter())]
    SlotOrder(Slot),
    #[error("{} lacks one of the slots that it works with", .0.name())]
    Incomplete(AluOp),
    #[error("two instructions write R{}.{}", .0, .1.letter())]
    SameDestination(u8, Chan),
    #[error("more than one instruction sets the predicate")]
    TwoPredicates,
    #[error("the group needs more literals than it has or may have")]
    Literals,
    #[error("KC{set}[{index}] is outside the lines that the clause locks")]
    Kcache { set: u8, index: u8 },
    #[error("the group reads more than two halves of constant vectors")]
    ConstantPorts,
    #[error("the bank swizzles need a GPR read port twice in one cycle")]
    ReadPorts,
    #[error("PS is read on a chip that has no t slot")]
    NoPreviousScalar,
    /// From `AluInstr::split`.
    #[error("the four slots of {} differ in their output modifiers", .0.name())]
    UnequalModifiers(AluOp),
    /// From `AluGroup::add_vec_instructions`, and `merge_inst_groups` in r600_asm.c.
    #[error("the group interpolates two inputs, or one in two ways")]
    TwoInterpolations,
    /// From `AluGroup::add_instruction` and `BlockScheduler::schedule_alu`.
    #[error("an LDS operation or pop shares its group with another, or with the t slot")]
    CrowdedLdsAccess,
    /// From `BlockScheduler::schedule_alu`.
    #[error("a group or a pop follows a KILL in its clause")]
    KillInsideClause,
    #[error("the clause has too many fetches")]
    TooManyFetches,
    /// From `r600_bytecode_add_vtx_internal`.
    #[error("this chip's texture clauses cannot fetch from buffers")]
    BufferFetchInTextureClause,
    /// From the assembler's `ScratchIOInstr`, which found that the two are not added as the manual says.
    #[error("a scratch access has both a base and an index")]
    ScratchBaseWithIndex,
    #[error("this chip has no STORE_RAW")]
    NoRawStore,
}

/// A broken rule, and the group of its clause that breaks it, if it is one group's doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Illegal {
    pub group: Option<usize>,
    pub violation: Violation,
}

impl From<Violation> for Illegal {
    fn from(violation: Violation) -> Illegal {
        Illegal { group: None, violation }
    }
}

impl std::fmt::Display for Illegal {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.group {
            Some(group) => write!(out, "group {group} is illegal: {}", self.violation),
            None => self.violation.fmt(out),
        }
    }
}

/// What a source asks of the read ports. Equal numbers mean the same register or constant vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Read {
    #[default]
    Free,
    Gpr(u32, Chan),
    Kcache(u32, Chan),
    /// A literal or an inline constant.
    Immediate,
    /// `PV` or `PS`.
    Forwarded,
}

/// One instruction, as the read ports see it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reader {
    pub reads: [Read; 3],
    pub in_trans_slot: bool,
    /// The only bank swizzle to consider.
    pub bank_swizzle: Option<u8>,
}

/// For each bank swizzle, the cycle in which each source is read.
const VECTOR_CYCLES: [[usize; 3]; 6] =
    [[0, 1, 2], [0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 0, 1], [2, 1, 0]];
const TRANS_CYCLES: [[usize; 3]; 4] = [[2, 1, 0], [1, 2, 2], [2, 1, 2], [2, 2, 1]];

/// The GPR that each channel's port reads in each cycle.
type Ports = [[Option<u32>; 4]; 3];

impl Reader {
    fn reserve(&self, bank_swizzle: u8, mut ports: Ports) -> Option<Ports> {
        let table: &[[usize; 3]] = if self.in_trans_slot { &TRANS_CYCLES } else { &VECTOR_CYCLES };
        let cycles = table.get(usize::from(bank_swizzle))?;
        let constants = self
            .reads
            .iter()
            .filter(|read| matches!(read, Read::Kcache(..) | Read::Immediate))
            .count();
        let first_cycle = if self.in_trans_slot { constants } else { 0 };
        for (index, (&read, &cycle)) in self.reads.iter().zip(cycles).enumerate() {
            match read {
                Read::Gpr(..) | Read::Forwarded if cycle < first_cycle => return None,
                // A vector slot reads a second source that repeats the first only once.
                Read::Gpr(..) if index == 1 && read == self.reads[0] && !self.in_trans_slot => {}
                Read::Gpr(gpr, chan) if *ports[cycle][chan as usize].get_or_insert(gpr) != gpr => {
                    return None;
                }
                _ => {}
            }
        }
        (first_cycle <= 2).then_some(ports)
    }
}

/// Whether the two constant ports can serve these reads.
pub fn constants_fit(reads: impl IntoIterator<Item = Read>) -> bool {
    let mut ports = [None; 2];
    reads.into_iter().all(|read| match read {
        Read::Kcache(vector, chan) => {
            let half = (vector, chan as u8 / 2);
            ports.iter_mut().any(|port| *port.get_or_insert(half) == half)
        }
        _ => true,
    })
}

/// Bank swizzles with which up to five instructions can read their sources together.
pub fn find_bank_swizzles(readers: &[Reader]) -> Result<[u8; 5], Violation> {
    if !constants_fit(readers.iter().flat_map(|reader| reader.reads)) {
        return Err(Violation::ConstantPorts);
    }
    let mut chosen = [0; 5];
    if search(readers, Ports::default(), &mut chosen) {
        Ok(chosen)
    } else {
        Err(Violation::ReadPorts)
    }
}

fn search(readers: &[Reader], ports: Ports, chosen: &mut [u8]) -> bool {
    let Some((reader, rest)) = readers.split_first() else { return true };
    let mut failed = None;
    for swizzle in reader.bank_swizzle.map_or(0..=5, |only| only..=only) {
        let Some(reserved) =
            reader.reserve(swizzle, ports).filter(|&reserved| failed != Some(reserved))
        else {
            continue;
        };
        chosen[0] = swizzle;
        if search(rest, reserved, &mut chosen[1..]) {
            return true;
        }
        if reserved == ports {
            break; // It took no port, so no other choice can leave more.
        }
        failed = Some(reserved);
    }
    false
}

/// Checks a control-flow instruction, with its clause if it has one.
pub fn check(chip: &Chip, cf: &Cf) -> Result<(), Illegal> {
    match &cf.kind {
        CfKind::Alu(clause) => check_alu_clause(chip, clause),
        CfKind::Fetch(clause) => Ok(check_fetch_clause(chip, clause)?),
        CfKind::Memory(write)
            if write.op == CfOp::MemScratch && write.indexed && write.array_base != 0 =>
        {
            Err(Violation::ScratchBaseWithIndex.into())
        }
        CfKind::Rat(rat) if rat.op == RatOp::StoreRaw && !chip.raw_stores => {
            Err(Violation::NoRawStore.into())
        }
        _ => Ok(()),
    }
}

fn check_fetch_clause(chip: &Chip, clause: &FetchClause) -> Result<(), Violation> {
    if clause.fetches.len() > chip.max_fetches_per_clause {
        return Err(Violation::TooManyFetches);
    }
    let takes_buffers = clause.op != CfOp::Tex || chip.buffer_fetches_in_texture_clauses;
    for fetch in &clause.fetches {
        match fetch {
            Fetch::Vtx(_) if !takes_buffers => return Err(Violation::BufferFetchInTextureClause),
            Fetch::Scratch(read) if read.indexed && read.array_base != 0 => {
                return Err(Violation::ScratchBaseWithIndex);
            }
            _ => {}
        }
    }
    Ok(())
}

fn check_alu_clause(chip: &Chip, clause: &AluClause) -> Result<(), Illegal> {
    let pops_after = matches!(clause.op, AluClauseOp::AluPopAfter | AluClauseOp::AluPop2After);
    for (index, group) in clause.groups.iter().enumerate() {
        let illegal = |violation| Illegal { group: Some(index), violation };
        check_group(chip, group, &clause.kcache).map_err(illegal)?;
        if group.kills() && (index + 1 < clause.groups.len() || pops_after) {
            return Err(illegal(Violation::KillInsideClause));
        }
    }
    Ok(())
}

/// Checks a group with the bank swizzles that it has, in a clause that locks `kcache`.
fn check_group(chip: &Chip, group: &Group, kcache: &[Kcache; 4]) -> Result<(), Violation> {
    for (index, alu) in group.instrs.iter().enumerate() {
        check_slot(chip, &group.instrs, index)?;
        let same = |other: &Alu| {
            other.write && (other.dst_gpr, other.dst_chan) == (alu.dst_gpr, alu.dst_chan)
        };
        if alu.write
            && !alu.dst_relative
            && group.instrs[..index].iter().any(|other| same(other) && !other.dst_relative)
        {
            return Err(Violation::SameDestination(alu.dst_gpr, alu.dst_chan));
        }
    }
    if group.instrs.iter().filter(|alu| alu.op.is_predicate()).count() > 1 {
        return Err(Violation::TwoPredicates);
    }
    check_shared_units(&group.instrs)?;
    if group.literals_used() > group.literals.len() || group.literals.len() > Chip::MAX_LITERALS {
        return Err(Violation::Literals);
    }
    let mut readers = Vec::new();
    for alu in &group.instrs {
        let mut reads = [Read::Free; 3];
        for (read, src) in reads.iter_mut().zip(alu.sources()) {
            *read = classify(chip, src, kcache)?;
        }
        readers.push(Reader {
            reads,
            in_trans_slot: alu.slot == Slot::T,
            bank_swizzle: Some(alu.bank_swizzle),
        });
    }
    find_bank_swizzles(&readers).map(|_| ())
}

/// The rules for what the slots have one of between them: the reduction's output, the interpolator and the LDS port.
fn check_shared_units(instrs: &[Alu]) -> Result<(), Violation> {
    for pair in
        instrs.windows(2).filter(|pair| pair[0].op.is_reduction() && pair[1].op.is_reduction())
    {
        if (pair[0].clamp, pair[0].scale) != (pair[1].clamp, pair[1].scale) {
            return Err(Violation::UnequalModifiers(pair[0].op));
        }
    }

    let mut interpolations = instrs.iter().filter_map(|alu| {
        let parameter = alu.sources().iter().find(|src| matches!(src.source, Source::Param(_)))?;
        Some((alu.op, parameter.source))
    });
    if interpolations.next().is_some_and(|first| interpolations.any(|other| other != first)) {
        return Err(Violation::TwoInterpolations);
    }

    let pops =
        |src: &Src| matches!(src.source, Source::Special(Special::LdsPopA | Special::LdsPopB));
    let lds_accesses =
        instrs.iter().filter(|alu| alu.is_lds() || alu.sources().iter().any(pops)).count();
    let uses_trans_slot = instrs.iter().any(|alu| alu.slot == Slot::T);
    if lds_accesses > 1 || (lds_accesses == 1 && uses_trans_slot) {
        return Err(Violation::CrowdedLdsAccess);
    }
    Ok(())
}

fn check_slot(chip: &Chip, instrs: &[Alu], index: usize) -> Result<(), Violation> {
    let alu = &instrs[index];
    let unit = alu.op.unit(chip);
    if unit == Unit::Absent || alu.slot != Group::slot_for(chip, &instrs[..index], alu) {
        return Err(Violation::WrongSlot(alu.op, alu.slot));
    }
    if instrs[..index].iter().any(|earlier| earlier.slot >= alu.slot) {
        return Err(Violation::SlotOrder(alu.slot));
    }
    let partners = match (unit, alu.op) {
        (Unit::AllFour, _) => &Slot::ALL[..4],
        (Unit::Replicated, _) => &Slot::ALL[..3],
        (_, AluOp::InterpX) => &Slot::ALL[..2],
        (_, AluOp::InterpZ) => &Slot::ALL[2..4],
        _ => &[],
    };
    let present =
        |&slot: &Slot| instrs.iter().any(|other| other.slot == slot && other.op == alu.op);
    if partners.iter().all(present) { Ok(()) } else { Err(Violation::Incomplete(alu.op)) }
}

fn classify(chip: &Chip, src: &Src, kcache: &[Kcache; 4]) -> Result<Read, Violation> {
    Ok(match src.source {
        Source::Gpr(gpr) => Read::Gpr(gpr.into(), src.chan),
        Source::Kcache { set, index } => {
            let window = &kcache[usize::from(set)];
            if usize::from(index) >= window.range().len() {
                return Err(Violation::Kcache { set, index });
            }
            Read::Kcache(u32::from(set) << 8 | u32::from(index), src.chan)
        }
        Source::Literal => Read::Immediate,
        Source::Special(special) if special.constant().is_some() => Read::Immediate,
        Source::PreviousScalar if !chip.trans_slot => {
            return Err(Violation::NoPreviousScalar);
        }
        Source::PreviousVector | Source::PreviousScalar => Read::Forwarded,
        Source::Special(_) | Source::Param(_) => Read::Free,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(reads: [Read; 3], in_trans_slot: bool) -> Reader {
        Reader { reads, in_trans_slot, bank_swizzle: None }
    }

    #[test]
    fn a_channel_gives_three_gprs_to_a_group() {
        let x = |gpr| Read::Gpr(gpr, Chan::X);
        let three = reading([x(0), x(1), x(2)], false);
        assert!(find_bank_swizzles(&[three, reading([x(2), x(0), Read::Free], false)]).is_ok());
        assert_eq!(
            find_bank_swizzles(&[three, reading([x(3), Read::Free, Read::Free], false)]),
            Err(Violation::ReadPorts)
        );
    }

    #[test]
    fn the_trans_slot_reads_at_most_two_constants() {
        assert!(find_bank_swizzles(&[reading([Read::Immediate; 3], false)]).is_ok());
        assert!(find_bank_swizzles(&[reading([Read::Immediate; 3], true)]).is_err());
    }

    #[test]
    fn a_constant_port_gives_half_a_vector() {
        let whole = Chan::ALL.map(|chan| Read::Kcache(0, chan));
        assert!(constants_fit(whole));
        assert!(!constants_fit(whole.into_iter().chain([Read::Kcache(1, Chan::X)])));
    }

    #[test]
    fn groups_that_break_a_rule_are_named() {
        let check = |chip, instrs: &[Alu]| {
            check_group(
                chip,
                &Group { instrs: instrs.to_vec(), literals: Vec::new() },
                &Default::default(),
            )
        };
        let alu = |op, slot| Alu { op, slot, write: true, ..Alu::default() };
        let from = |source| Alu {
            srcs: [Src { source, ..Src::default() }; 3],
            ..alu(AluOp::Mov, Slot::X)
        };
        assert_eq!(check(&crate::chip::CYPRESS, &[alu(AluOp::Sin, Slot::T)]), Ok(()));
        assert_eq!(
            check(&crate::chip::CYPRESS, &[alu(AluOp::Sin, Slot::X)]),
            Err(Violation::WrongSlot(AluOp::Sin, Slot::X))
        );
        assert_eq!(
            check(&crate::chip::CAYMAN, &[alu(AluOp::Sin, Slot::X)]),
            Err(Violation::Incomplete(AluOp::Sin))
        );
        let both = [alu(AluOp::Mov, Slot::X), alu(AluOp::Mov, Slot::T)];
        assert_eq!(check(&crate::chip::RV770, &both), Err(Violation::SameDestination(0, Chan::X)));
        assert_eq!(check(&crate::chip::RV770, &[from(Source::Literal)]), Err(Violation::Literals));
        let unlocked = from(Source::Kcache { set: 1, index: 0 });
        assert_eq!(
            check(&crate::chip::RV770, &[unlocked]),
            Err(Violation::Kcache { set: 1, index: 0 })
        );
    }

    fn clause(groups: &[&[Alu]]) -> Cf {
        let groups = groups
            .iter()
            .map(|instrs| Group { instrs: instrs.to_vec(), literals: Vec::new() })
            .collect();
        CfKind::Alu(AluClause { groups, ..AluClause::default() }).into()
    }

    fn violation(groups: &[&[Alu]]) -> Option<Violation> {
        check(&crate::chip::CYPRESS, &clause(groups)).err().map(|illegal| illegal.violation)
    }

    fn in_slot(op: AluOp, chan: Chan, source: Source) -> Alu {
        Alu {
            op,
            slot: chan.into(),
            dst_chan: chan,
            srcs: [Src { source, ..Src::default() }; 3],
            ..Alu::default()
        }
    }

    #[test]
    fn a_kill_ends_its_clause() {
        let [kill, copy] =
            [AluOp::Killgt, AluOp::Mov].map(|op| in_slot(op, Chan::X, Source::Gpr(0)));
        assert_eq!(violation(&[&[copy], &[kill]]), None);
        assert_eq!(violation(&[&[kill], &[copy]]), Some(Violation::KillInsideClause));
    }

    #[test]
    fn the_slots_share_some_units() {
        let mut dot = Chan::ALL.map(|chan| in_slot(AluOp::Dot4, chan, Source::Gpr(0)));
        assert_eq!(violation(&[&dot]), None);
        dot[2].clamp = true;
        assert_eq!(violation(&[&dot]), Some(Violation::UnequalModifiers(AluOp::Dot4)));

        let halves = [AluOp::InterpX, AluOp::InterpX, AluOp::InterpZ, AluOp::InterpZ];
        let interpolation =
            Chan::ALL.map(|chan| in_slot(halves[chan as usize], chan, Source::Param(0)));
        assert_eq!(violation(&[&interpolation[..2], &interpolation[2..]]), None);
        assert_eq!(violation(&[&interpolation]), Some(Violation::TwoInterpolations));

        let lds = in_slot(AluOp::LdsIdxOp, Chan::X, Source::Gpr(0));
        let pop = in_slot(AluOp::Mov, Chan::Y, Source::Special(Special::LdsPopA));
        let sine = Alu { op: AluOp::Sin, slot: Slot::T, ..Alu::default() };
        assert_eq!(violation(&[&[lds], &[pop], &[sine]]), None);
        assert_eq!(violation(&[&[lds, pop]]), Some(Violation::CrowdedLdsAccess));
        assert_eq!(violation(&[&[lds, sine]]), Some(Violation::CrowdedLdsAccess));
    }
}
