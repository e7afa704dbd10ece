//! Which ALU groups and clauses the hardware can run.
//!
//! [`Violation`] lists the rules. Those on read ports are explained in [`crate::read_ports`]. Some
//! others are known only because Mesa's r600 driver keeps to them; each names the place where it
//! does.

use crate::read_ports::{Read, Reader, find_bank_swizzles};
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
    /// From the assembler's `ScratchIOInstr`, which found that the two are not added as the manual
    /// says.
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

/// Checks a control-flow instruction, with its clause if it has one.
pub fn check(chip: &Chip, cf: &Cf) -> Result<(), Illegal> {
    match &cf.kind {
        CfKind::Alu(clause) => check_alu_clause(chip, clause)?,
        CfKind::Fetch(clause) => check_fetch_clause(chip, clause)?,
        CfKind::Memory(write) if write.op == CfOp::MemScratch => {
            check_scratch_address(write.indexed, write.array_base)?;
        }
        CfKind::Rat(rat) if rat.op == RatOp::StoreRaw && !chip.raw_stores => {
            return Err(Violation::NoRawStore.into());
        }
        _ => {}
    }
    Ok(())
}

fn check_scratch_address(indexed: bool, base: u16) -> Result<(), Violation> {
    if indexed && base != 0 { Err(Violation::ScratchBaseWithIndex) } else { Ok(()) }
}

pub fn check_fetch_clause(chip: &Chip, clause: &FetchClause) -> Result<(), Violation> {
    if clause.fetches.len() > chip.max_fetches_per_clause {
        return Err(Violation::TooManyFetches);
    }
    let takes_buffers = clause.op != CfOp::Tex || chip.buffer_fetches_in_texture_clauses;
    for fetch in &clause.fetches {
        match fetch {
            Fetch::Vtx(_) if !takes_buffers => return Err(Violation::BufferFetchInTextureClause),
            Fetch::Scratch(read) => check_scratch_address(read.indexed, read.array_base)?,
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
pub fn check_group(chip: &Chip, group: &Group, kcache: &[Kcache; 4]) -> Result<(), Violation> {
    let instrs = &group.instrs;
    for (index, alu) in instrs.iter().enumerate() {
        check_slot(chip, instrs, index)?;
        if let Some((gpr, chan)) = known_destination(alu)
            && instrs[..index].iter().any(|other| known_destination(other) == Some((gpr, chan)))
        {
            return Err(Violation::SameDestination(gpr, chan));
        }
    }
    if instrs.iter().filter(|alu| alu.op.is_predicate()).count() > 1 {
        return Err(Violation::TwoPredicates);
    }
    check_reduction(instrs)?;
    check_interpolation(instrs)?;
    check_lds_access(instrs)?;
    if group.literals_used() > group.literals.len() || group.literals.len() > Chip::MAX_LITERALS {
        return Err(Violation::Literals);
    }
    bank_swizzles(chip, instrs, kcache, |_| true)?;
    Ok(())
}

/// The register that is written, unless there is none or only the address register can tell.
fn known_destination(alu: &Alu) -> Option<(u8, Chan)> {
    (alu.write && !alu.dst_relative).then_some((alu.dst_gpr, alu.dst_chan))
}

/// Bank swizzles with which the instructions can read their sources together. Those whose indices
/// `is_fixed` accepts keep the ones that they have.
pub fn bank_swizzles(
    chip: &Chip,
    instrs: &[Alu],
    kcache: &[Kcache; 4],
    is_fixed: impl Fn(usize) -> bool,
) -> Result<[u8; 5], Violation> {
    let mut readers = Vec::new();
    for (index, alu) in instrs.iter().enumerate() {
        let mut reads = [Read::Free; 3];
        for (read, src) in reads.iter_mut().zip(alu.sources()) {
            *read = classify(chip, src, kcache)?;
        }
        let bank_swizzle = is_fixed(index).then_some(alu.bank_swizzle);
        readers.push(Reader { reads, in_trans_slot: alu.slot == Slot::T, bank_swizzle });
    }
    find_bank_swizzles(&readers)
}

/// A reduction's four slots have one result between them, so one set of modifiers.
fn check_reduction(instrs: &[Alu]) -> Result<(), Violation> {
    for (alu, next) in instrs.iter().zip(instrs.iter().skip(1)) {
        let differ = alu.clamp != next.clamp || alu.scale != next.scale;
        if alu.op.is_reduction() && next.op.is_reduction() && differ {
            return Err(Violation::UnequalModifiers(alu.op));
        }
    }
    Ok(())
}

fn check_interpolation(instrs: &[Alu]) -> Result<(), Violation> {
    let mut interpolations = instrs.iter().filter_map(|alu| {
        let parameter = alu.sources().iter().find(|src| matches!(src.source, Source::Param(_)))?;
        Some((alu.op, parameter.source))
    });
    if let Some(first) = interpolations.next()
        && interpolations.any(|other| other != first)
    {
        return Err(Violation::TwoInterpolations);
    }
    Ok(())
}

fn check_lds_access(instrs: &[Alu]) -> Result<(), Violation> {
    let pops =
        |src: &Src| matches!(src.source, Source::Special(Special::LdsPopA | Special::LdsPopB));
    let accesses = instrs.iter().filter(|alu| alu.is_lds() || alu.sources().iter().any(pops));
    let uses_trans_slot = instrs.iter().any(|alu| alu.slot == Slot::T);
    let allowed = if uses_trans_slot { 0 } else { 1 };
    if accesses.count() > allowed {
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
    // The slots that must run the same opcode.
    let partners = match (unit, alu.op) {
        (Unit::AllFour, _) => &Slot::ALL[..4],
        (Unit::Replicated, _) => &Slot::ALL[..3],
        (Unit::Vector, op) if op.is_double() => &Slot::ALL[alu.slot as usize & !1..][..2],
        (_, AluOp::InterpX) => &Slot::ALL[..2],
        (_, AluOp::InterpZ) => &Slot::ALL[2..4],
        _ => &[],
    };
    let present =
        |&slot: &Slot| instrs.iter().any(|other| other.slot == slot && other.op == alu.op);
    if partners.iter().all(present) { Ok(()) } else { Err(Violation::Incomplete(alu.op)) }
}

/// What a source asks of the read ports, if it may be read at all.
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
    use crate::chip::{CAYMAN, CYPRESS, RV770};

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
        assert_eq!(check(&CYPRESS, &[alu(AluOp::Sin, Slot::T)]), Ok(()));
        assert_eq!(
            check(&CYPRESS, &[alu(AluOp::Sin, Slot::X)]),
            Err(Violation::WrongSlot(AluOp::Sin, Slot::X))
        );
        assert_eq!(
            check(&CAYMAN, &[alu(AluOp::Sin, Slot::X)]),
            Err(Violation::Incomplete(AluOp::Sin))
        );
        let both = [alu(AluOp::Mov, Slot::X), alu(AluOp::Mov, Slot::T)];
        assert_eq!(check(&RV770, &both), Err(Violation::SameDestination(0, Chan::X)));
        assert_eq!(check(&RV770, &[from(Source::Literal)]), Err(Violation::Literals));
        let unlocked = from(Source::Kcache { set: 1, index: 0 });
        assert_eq!(check(&RV770, &[unlocked]), Err(Violation::Kcache { set: 1, index: 0 }));
    }

    fn clause(groups: &[&[Alu]]) -> Cf {
        let groups = groups
            .iter()
            .map(|instrs| Group { instrs: instrs.to_vec(), literals: Vec::new() })
            .collect();
        CfKind::Alu(AluClause { groups, ..AluClause::default() }).into()
    }

    fn violation(groups: &[&[Alu]]) -> Option<Violation> {
        check(&CYPRESS, &clause(groups)).err().map(|illegal| illegal.violation)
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
