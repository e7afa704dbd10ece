//! Fits a program into a register budget that may be as low as a handful of registers.
//!
//! Spilling needs registers of its own, for addresses and for values on their way between slots,
//! and alignment wastes some. With a whole file to work in, a fixed slack covers that. In a small
//! budget it would be most of the room. So the slack starts at nothing, and grows until a trial on a
//! copy of the program gets through register allocation.

use core_listing::Trace;
use core_pipeline::BudgetFile;
use core_source::Diagnostic;

use super::victims::Needs;
use super::{Slack, file_of};
use crate::analysis::liveness::Liveness;
use crate::analysis::occupancy;
use crate::passes::{narrow_registers, register_allocation};
use crate::{BlockId, FIRST_VGPR, Instruction, Program, Pseudo};

/// How the passes from spilling to allocation are going to run.
#[derive(Clone, Copy)]
pub struct Route {
    /// Spilling does without exact liveness.
    pub is_crowded: bool,
    pub narrows_registers: bool,
}

/// A file that was too small in a trial.
struct Shortage {
    is_vgpr: bool,
    /// What to say if more slack does not help.
    refusal: Diagnostic,
}

/// The least slack with which the program fits its budget.
pub fn find_slack(program: &Program, route: Route) -> Result<Slack, Diagnostic> {
    let mut slack =
        Slack { vgprs: program.budget.vgprs.map(|_| 0), sgprs: program.budget.sgprs.map(|_| 0) };
    if slack == Slack::default() {
        return Ok(slack);
    }
    check_floor(program)?;
    while let Some(Shortage { is_vgpr, refusal }) = try_out(program, slack, route)? {
        let limit = occupancy::register_limit(program).in_file(is_vgpr);
        match if is_vgpr { &mut slack.vgprs } else { &mut slack.sgprs } {
            // With all of the file as slack, every value has been spilled.
            Some(slack) if *slack < limit => *slack += (*slack / 2).max(1),
            _ => return Err(refusal),
        }
    }
    Ok(slack)
}

fn try_out(program: &Program, slack: Slack, route: Route) -> Result<Option<Shortage>, Diagnostic> {
    // A trace of its own keeps the trial's remarks from the user.
    let mut trial = Program { trace: Trace::default(), ..program.clone() };
    let mut live = (!route.is_crowded).then(|| Liveness::new(&mut trial));
    super::run(&mut trial, &mut live, slack)?;
    if route.narrows_registers {
        narrow_registers::run(&mut trial);
    }
    // Spilled SGPRs have taken VGPRs, and scratch memory may have taken SGPRs.
    check_floor(&trial).map_err(|refusal| Diagnostic { span: None, ..refusal })?;

    let live = Liveness::new(&mut trial);
    let allocates = |mut copy: Program| register_allocation::run(&mut copy, &live).is_ok();
    let mut is_vgpr = live.peak.vgprs > occupancy::register_limit(&trial).vgprs;
    if !is_vgpr {
        if allocates(trial.clone()) {
            return Ok(None);
        }
        let budget = trial.budget.with(BudgetFile::Vgprs, trial.budget.vgprs.map(|_| u16::MAX));
        is_vgpr = allocates(Program { budget, ..trial.clone() });
    }
    let file = file_of(is_vgpr);
    let reason = format!(
        "even with all else spilled, {} are live at once, and the allocator finds no room for them",
        file.count(live.peak.in_file(is_vgpr) as u32)
    );
    Ok(Some(Shortage { is_vgpr, refusal: refusal(&trial, is_vgpr, reason) }))
}

/// Refuses a budget that no spilling can meet, since one instruction needs more.
fn check_floor(program: &Program) -> Result<(), Diagnostic> {
    let limit = occupancy::register_limit(program);
    for is_vgpr in [false, true] {
        let file = file_of(is_vgpr);
        if program.budget.of(file).is_none() {
            continue;
        }
        let start = &program[BlockId::ENTRY].instructions[0];
        let needs = |instr: &Instruction| {
            Needs::of(instr, is_vgpr).least().max(end_of_fixed_registers(instr, is_vgpr))
        };
        let neediest = program.instructions().max_by_key(|instr| needs(instr)).unwrap_or(start);
        if needs(neediest) <= limit.in_file(is_vgpr) {
            continue;
        }
        let count = file.count(needs(neediest) as u32);
        let reason = if neediest.is(Pseudo::Start) {
            format!("the wave starts with its arguments in {count}")
        } else {
            format!("{} needs {count} at once", neediest.op.name())
        };
        return Err(refusal(program, is_vgpr, reason).at(program.trace.span(neediest.id)));
    }
    Ok(())
}

/// The ABI says in which registers a wave gets its arguments, and an epilog its own.
fn end_of_fixed_registers(instr: &Instruction, is_vgpr: bool) -> i32 {
    if !instr.is(Pseudo::Start) && !instr.is(Pseudo::JumpToEpilog) {
        return 0;
    }
    let first = if is_vgpr { FIRST_VGPR } else { 0 };
    let in_file = instr.definitions.iter().filter(|it| it.class().is_vgpr() == is_vgpr);
    in_file.map(|it| it.range().end.saturating_sub(first) as i32).max().unwrap_or(0)
}

/// Adds to the reason what part of the budget the allocator never gets.
fn refusal(program: &Program, is_vgpr: bool, mut reason: String) -> Diagnostic {
    let budget = program.budget.of(file_of(is_vgpr)).map_or(0, i32::from);
    let kept = budget - occupancy::register_limit(program).in_file(is_vgpr);
    if kept > 0 {
        let purpose =
            if is_vgpr { "work across lanes and spilled SGPRs" } else { "copies and addresses" };
        reason += &format!(", with {kept} more set aside for {purpose}");
    }
    Diagnostic::chip_limit(reason)
}
