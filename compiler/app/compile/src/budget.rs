//! Holds the back ends to the user's register budget, and finds the least budget that they can meet.
//!
//! No formula gives that least: scheduling, alignment and spilling's own needs all bear on it. So
//! it is found by compiling, and a budget that a message names is one that has been seen to work.

use core_pipeline::{BudgetFile, Executable, Options, RegisterBudget};
use core_session::Session;
use core_source::{Diagnostic, Severity};

use crate::{Linked, run_back_end};

/// No file has more registers.
const LARGEST_FILE: u16 = 256;
/// SGPRs come first, because spilling them takes VGPRs.
const FILES: [BudgetFile; 3] = [BudgetFile::Sgprs, BudgetFile::Vgprs, BudgetFile::Gprs];

/// A budget that is too low.
pub struct Shortfall {
    /// The user's, raised just enough.
    pub least: RegisterBudget,
    /// Why one register less does not do.
    reason: Diagnostic,
}

/// `None` if the budget works, or if something else keeps the pipeline from compiling.
pub fn shortfall(lowered: &Linked, session: &Session) -> Option<Shortfall> {
    let attempt = |budget| {
        let options = Options { budget, ..session.options.clone() };
        let mut trial = Session::new(session.target, &options);
        trial.trace = session.trace.clone();
        run_back_end(lowered, &mut trial).map(drop)
    };
    let asked = session.options.budget;
    let is_budgeted =
        |file: &BudgetFile| file.family() == session.target.family() && asked.of(*file).is_some();
    let files: Vec<BudgetFile> = FILES.into_iter().filter(is_budgeted).collect();
    if files.is_empty() {
        return None;
    }
    let mut least = files.iter().fold(asked, |budget, &file| budget.with(file, Some(LARGEST_FILE)));
    attempt(least).ok()?;

    let mut reason = None;
    for file in files {
        let (limit, refusal) =
            least_from(asked.of(file)?, |limit| attempt(least.with(file, Some(limit))));
        least = least.with(file, Some(limit));
        reason = refusal.or(reason);
    }
    Some(Shortfall { least, reason: reason? })
}

/// The least limit from `asked` on that works, and the refusal of the one below it if that was
/// tried. It takes ever longer strides upwards, and then halves the last.
fn least_from(
    asked: u16,
    attempt: impl Fn(u16) -> Result<(), Diagnostic>,
) -> (u16, Option<Diagnostic>) {
    let Err(mut refusal) = attempt(asked) else { return (asked, None) };
    let mut fails = asked;
    let mut works = LARGEST_FILE;
    let mut stride = 1;
    while fails + 1 < works {
        let limit = (fails + stride).min(fails.midpoint(works));
        stride = (2 * stride).min(LARGEST_FILE);
        match attempt(limit) {
            Ok(()) => works = limit,
            Err(error) => (fails, refusal) = (limit, error),
        }
    }
    (works, Some(refusal))
}

/// Turns a back end's refusal into one that names the least budget, if the budget is its cause.
pub(crate) fn explain(error: Diagnostic, lowered: &Linked, session: &Session) -> Diagnostic {
    if error.severity != Severity::ChipLimit {
        return error;
    }
    let Some(Shortfall { least, reason }) = shortfall(lowered, session) else { return error };
    let asked = session.options.budget;
    let raised = |budget: RegisterBudget| {
        let limits = budget.limits().filter(|&(file, _)| least.of(file) != asked.of(file));
        limits.map(|(file, limit)| file.count(limit.into())).collect::<Vec<_>>().join(" and ")
    };
    let message = format!(
        "a budget of {} is too small on {}; the least that works is {}",
        raised(asked),
        session.target,
        raised(least)
    );
    Diagnostic::error(message).at(reason.span).with_help(reason.message)
}

/// A long jump takes registers after allocation, and edited code may name any.
pub(crate) fn check(executable: &Executable, budget: RegisterBudget) -> Result<(), Diagnostic> {
    for (file, limit) in budget.limits() {
        if let Some(used) = executable.stats.get(file.figure())
            && used > limit.into()
        {
            let [used, limit] = [used, limit.into()].map(|count| file.count(count));
            return Err(Diagnostic::chip_limit(format!(
                "the code names {used}, and the budget is {limit}"
            )));
        }
    }
    Ok(())
}
