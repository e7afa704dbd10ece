//! Decides whether a pass is to blame for a run that differs or fails.
//!
//! A correct compiler may change results that the source leaves undefined, and may round another
//! way. What can't be held against the pass is noted in the coverage instead.

use run_data::{Finding, Symptom};
use sim_nir::PerturbLevel;

use crate::allowance::{Mismatch, compare};
use crate::history::Blame;
use crate::results::Run;
use crate::runs::Baseline;
use crate::verifier::Verifier;

/// What a comparison has shown.
pub enum Judgement {
    Agrees,
    Wrong(Box<Finding>),
    /// The run failed, and the pass can't be blamed for it.
    Unknown,
}

impl Verifier {
    /// Judges results that differ from those `before`. The `runs` are of one form, which is right
    /// if any of them is.
    pub(crate) fn judge_results(
        &self,
        blame: &Blame,
        before: &Baseline,
        level: PerturbLevel,
        runs: &[&Run],
    ) -> Judgement {
        let allowance = self.runs.allowance(before, level);
        let allowances = [self.runs.undefined(), &allowance];
        let mut first_mismatch = None;
        for run in runs {
            let comparison = compare(&before.run, run, &allowances);
            let Some(mismatch) = comparison.mismatch else {
                let cause = match level {
                    PerturbLevel::Undefined => "undefined values",
                    _ => "unstable values",
                };
                let detail = format!("they change at {}", blame.pass);
                self.coverage.borrow_mut().excuse(comparison.excused, cause, &detail);
                return Judgement::Agrees;
            };
            first_mismatch.get_or_insert(mismatch);
        }
        match first_mismatch {
            Some(mismatch) => Judgement::Wrong(mismatch_finding(blame, mismatch)),
            None => Judgement::Agrees,
        }
    }

    /// Judges a run that ended in an error.
    pub(crate) fn judge_failure(&self, blame: &Blame, before: &Baseline, run: &Run) -> Judgement {
        let subject = &self.runs.subject;
        let first = self.runs.first();
        let message = run.error.as_ref().map(|error| subject.describe(error)).unwrap_or_default();
        let excuse = if run.budget.is_out_of_memory() || before.run.error.is_some() {
            "it could not be run".to_owned()
        } else if run.budget.may_be_too_tight_for(&first.budget) {
            "the source runs long too, so it may only be slower".to_owned()
        } else if let Some(warning) = first.warnings.first() {
            // An undefined value may well lead to an endless loop, or to poison in an export.
            format!("an undefined value may be why it fails ({})", subject.describe(warning))
        } else {
            return Judgement::Wrong(blame.finding(Symptom::Trapped, message));
        };
        let reason = format!("the code after {} was not compared; {excuse}: {message}", blame.pass);
        self.coverage.borrow_mut().block(reason);
        Judgement::Unknown
    }
}

fn mismatch_finding(blame: &Blame, mismatch: Mismatch) -> Box<Finding> {
    let first = &mismatch.differences[0];
    let message = format!(
        "{} values changed: {} is {}, not {}",
        mismatch.count, first.place, first.found, first.expected
    );
    let mut finding = blame.finding(Symptom::Mismatch, message);
    finding.differences = mismatch.differences;
    finding.expected = mismatch.expected;
    finding.found = mismatch.found;
    finding
}
