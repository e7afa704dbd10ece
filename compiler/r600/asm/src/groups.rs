//! Makes the groups of an ALU clause: gives out the literals' places and the bank swizzles, and
//! finds the line that breaks a rule of the hardware.

use core_scan::Result;
use core_source::Diagnostic;
use r600_isa::legality::{self, Violation};
use r600_isa::{Alu, Chan, Chip, Group, Kcache, Slot, Source, Unit};

use crate::alu::WrittenAlu;
use crate::lines::{Origin, WrittenGroup};

/// Also gives where each of its instructions is written, and then each of its literals.
pub fn make(
    written: &WrittenGroup,
    previous: Option<&Group>,
    kcache: &[Kcache; 4],
    chip: &Chip,
) -> Result<(Group, Vec<Origin>)> {
    for (index, instr) in written.instrs.iter().enumerate() {
        check_slot(instr, &written.instrs[..index], chip)?;
        check_forwarding(instr, previous, chip)?;
    }
    let mut origins: Vec<Origin> = written.instrs.iter().map(|instr| instr.origin).collect();
    let literals = gather_literals(written)?;
    let instrs = written.instrs.iter().map(|instr| with_literals(instr, &literals)).collect();
    let mut group = Group { instrs, literals: literals.iter().map(|&(bits, _)| bits).collect() };
    origins.extend(literals.iter().map(|&(_, origin)| origin));

    if let Err(violation) = settle(&mut group, written, kcache, chip) {
        return Err(blame(violation, &group, written, kcache, chip));
    }
    Ok((group, origins))
}

/// The slot is not in the words: the hardware works it out, and must come to the one that is
/// written.
fn check_slot(instr: &WrittenAlu, earlier: &[WrittenAlu], chip: &Chip) -> Result {
    let WrittenAlu { alu, origin, .. } = instr;
    let slot = alu.slot.letter();
    if alu.slot == Slot::T && !chip.trans_slot {
        return Err(origin.error(format!("{} has no slot t", chip.name)));
    }
    if let Some(last) = earlier.last().filter(|last| last.alu.slot >= alu.slot) {
        let message =
            format!("slot {slot} cannot follow slot {} in one group", last.alu.slot.letter());
        let help = "a group has its slots in the order x, y, z, w, t; a number before the slot \
            starts a new one";
        return Err(origin.error(message).with_help(help));
    }

    let earlier: Vec<Alu> = earlier.iter().map(|other| other.alu).collect();
    let actual = Group::slot_for(chip, &earlier, alu);
    let name = alu.op.name();
    let message = match alu.op.unit(chip) {
        _ if actual == alu.slot => return Ok(()),
        Unit::Trans => format!("{name} runs only in slot t"),
        _ if alu.slot != Slot::T => format!("slot {slot} can write only channel {slot}"),
        Unit::Any => {
            format!("{name} goes to slot {} while that is free, and not to t", actual.letter())
        }
        _ => format!("{name} cannot run in slot t"),
    };
    Err(origin.error(message))
}

/// `PV` and `PS` hold the results of the group just above, and of no earlier one.
fn check_forwarding(instr: &WrittenAlu, previous: Option<&Group>, chip: &Chip) -> Result {
    for src in instr.alu.sources() {
        let (name, slot) = match src.source {
            Source::PreviousVector => (format!("PV.{}", src.chan.letter()), src.chan.into()),
            Source::PreviousScalar if chip.trans_slot => ("PS".to_owned(), Slot::T),
            _ => continue,
        };
        let Some(previous) = previous else {
            return Err(instr
                .origin
                .error(format!("{name} holds nothing in the first group of a clause")));
        };
        if previous.instrs.iter().all(|alu| alu.slot != slot) {
            let message =
                format!("{name} holds nothing: the group above has no slot {}", slot.letter());
            return Err(instr.origin.error(message));
        }
    }
    Ok(())
}

/// The distinct literals that the sources have, each with the first instruction that reads it.
fn gather_literals(written: &WrittenGroup) -> Result<Vec<(u32, Origin)>> {
    let mut literals: Vec<(u32, Origin)> = Vec::new();
    for instr in &written.instrs {
        for bits in instr.literals.into_iter().flatten() {
            if literals.iter().all(|&(known, _)| known != bits) {
                literals.push((bits, instr.origin));
            }
        }
        if literals.len() > Chip::MAX_LITERALS {
            return Err(instr
                .origin
                .error(format!("a group has room for {} literals", Chip::MAX_LITERALS)));
        }
    }
    // Those that are listed keep their order, and new ones follow them.
    let listed = &written.listed_literals;
    literals.sort_by_key(|(bits, _)| listed.iter().position(|it| it == bits).unwrap_or(usize::MAX));
    Ok(literals)
}

fn with_literals(instr: &WrittenAlu, literals: &[(u32, Origin)]) -> Alu {
    let mut alu = instr.alu;
    for (src, bits) in alu.srcs.iter_mut().zip(instr.literals) {
        if let Some(index) = literals.iter().position(|&(known, _)| Some(known) == bits) {
            src.chan = Chan::ALL[index];
        }
    }
    alu
}

/// Checks the group. Where no `BS:` is written, the bank swizzle is 0 if that works, and else any
/// that does.
fn settle(
    group: &mut Group,
    written: &WrittenGroup,
    kcache: &[Kcache; 4],
    chip: &Chip,
) -> Result<(), Violation> {
    for (alu, instr) in group.instrs.iter_mut().zip(&written.instrs) {
        if !instr.has_bank_swizzle {
            alu.bank_swizzle = alu.op.forced_bank_swizzle().unwrap_or(0);
        }
    }
    match legality::check_group(chip, group, kcache) {
        Err(Violation::ReadPorts) => {}
        verdict => return verdict,
    }
    let is_fixed = |index: usize| {
        let instr = &written.instrs[index];
        instr.has_bank_swizzle || instr.alu.op.forced_bank_swizzle().is_some()
    };
    let chosen = legality::bank_swizzles(chip, &group.instrs, kcache, is_fixed)?;
    for (alu, bank_swizzle) in group.instrs.iter_mut().zip(chosen) {
        alu.bank_swizzle = bank_swizzle;
    }
    Ok(())
}

/// The error is at the first instruction with which the group breaks the rule.
fn blame(
    violation: Violation,
    group: &Group,
    written: &WrittenGroup,
    kcache: &[Kcache; 4],
    chip: &Chip,
) -> Diagnostic {
    let breaks_it = |&last: &usize| {
        let instrs = group.instrs[..=last].to_vec();
        let mut start = Group { instrs, literals: group.literals.clone() };
        settle(&mut start, written, kcache, chip) == Err(violation)
    };
    let last = group.instrs.len() - 1;
    let origin = written.instrs[(0..last).find(breaks_it).unwrap_or(last)].origin;
    match violation {
        Violation::ReadPorts => {
            let is_forced = |index: usize| group.instrs[index].op.forced_bank_swizzle().is_some();
            if legality::bank_swizzles(chip, &group.instrs, kcache, is_forced).is_ok() {
                let help = "delete the group's `BS:`, and the assembler finds others";
                return origin.error(violation.to_string()).with_help(help);
            }
            origin.error("no bank swizzles let the group read these sources together").with_help(
                "a group reads three GPRs of each channel, and slot t reads its constants first",
            )
        }
        Violation::Kcache { .. } => {
            let help = "the clause's line says which it locks, as in `ALU KC0[CB0:0-32]`";
            origin.error(violation.to_string()).with_help(help)
        }
        _ => origin.error(violation.to_string()),
    }
}
