//! Searches one sample of the picture for the first fault, and gives the verdict.
//!
//! The search goes in the compiler's order: the NIR passes, then what the validators said, then the
//! machine code.

use std::cell::RefCell;

use core_pipeline::Stage;
use core_session::IrKind;
use core_source::{Diagnostic, Source};
use run_data::{Bisection, Finding, RunRequest, Symptom, Verdict};
use sim::Result;
use sim_nir::{PerturbLevel, RunOptions};

use crate::allowance::{compare, distance};
use crate::coverage::Coverage;
use crate::history::History;
use crate::runs::{Effort, Form, Runs};

/// A test's later states are followed through the passes only if their first and last NIR give
/// different results.
const ALWAYS_FOLLOWED_STATES: usize = 4;

/// What is run.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Everything,
    Chip,
    /// As much as it takes to tell whether this finding still holds.
    Suspect(&'a Finding),
}

pub struct Verifier {
    pub(crate) runs: Runs,
    pub(crate) coverage: RefCell<Coverage>,
}

impl Verifier {
    pub fn new(request: &RunRequest, effort: Effort) -> Result<Self> {
        // It would blame the pass after which the user's edits come in.
        if request.sources.iter().any(Source::is_copy) {
            let error = Diagnostic::error("a pipeline with an edited copy cannot be bisected");
            return Err(error.with_help("`same` compares a copy with its original"));
        }
        Ok(Self { runs: Runs::new(request, effort)?, coverage: RefCell::default() })
    }

    /// The steps that the first NIR takes.
    pub fn steps(&self) -> u64 {
        self.runs.first().budget.spent()
    }

    /// Fails if the pipeline can't be compiled or run, and no pass is to blame for that.
    pub fn verify(&self, scope: Scope) -> Result<Bisection> {
        let finding = self.search(scope)?;
        if finding.is_none() && matches!(scope, Scope::Everything) {
            self.survey_first_run();
        }
        let (verdict, notes) = self.coverage.take().conclude();
        let verdict = finding.map_or(verdict, Verdict::Fault);
        Ok(Bisection { runs: self.runs.count(), verdict, notes })
    }

    /// The row in which the last NIR differs most from the first, by more than rounding is likely
    /// to explain.
    pub(crate) fn suspect_row(&self) -> Option<u32> {
        let first = self.runs.baseline(Form::First, RunOptions::default());
        let last = self.runs.interpret(Form::Last, RunOptions::default());
        // Measuring the rounding takes several runs, which equal results don't need.
        compare(&first.run, &last, &[]).mismatch?;
        let rounding = self.runs.allowance(&first, PerturbLevel::Rounding);
        compare(&first.run, &last, &[&rounding]).mismatch?.row
    }

    fn search(&self, scope: Scope) -> Result<Option<Box<Finding>>> {
        let suspect = if let Scope::Suspect(finding) = scope { Some(finding) } else { None };
        // The first run compiles the pipeline for every state that it meets.
        let first = self.runs.first();
        let histories = self.runs.histories();
        let objection = histories.iter().find_map(|history| history.objection.clone());
        let mut stopped_by = histories.iter().find_map(|history| history.refusal.clone());

        if let Some(error) = &first.error {
            // A shader that is too costly to run is not at fault, but one that can't be compiled or
            // set up is.
            if !first.budget.is_exhausted() {
                stopped_by = Some(error.clone());
            }
            return match stopped_by {
                Some(error) if objection.is_none() => Err(error),
                _ => Ok(objection),
            };
        }
        if suspect.is_some_and(|suspect| suspect.symptom == Symptom::Invalid) {
            return Ok(objection);
        }

        if !matches!(scope, Scope::Chip) {
            for (index, history) in histories.iter().enumerate() {
                let is_followed = index < ALWAYS_FOLLOWED_STATES || self.changes_results(history);
                if is_followed && let Some(finding) = self.check_passes(history, suspect) {
                    return Ok(Some(finding));
                }
            }
        }
        // There is no machine code to run.
        if let Some(error) = stopped_by {
            return if objection.is_some() { Ok(objection) } else { Err(error) };
        }

        let suspects_nir = suspect.is_some_and(|suspect| suspect.kind == IrKind::Nir);
        if self.runs.subject.interpret || suspects_nir {
            return Ok(objection);
        }
        Ok(match (objection, self.check_chip(&histories[0])) {
            (Some(objection), Some(effect)) => Some(with_effect(objection, *effect)),
            (objection, effect) => objection.or(effect),
        })
    }

    /// Whether all the NIR passes together change the results of this state.
    fn changes_results(&self, history: &History) -> bool {
        let last = Form::Within(history, history.snapshots.len());
        distance(self.runs.first(), &self.runs.interpret(last, RunOptions::default())) > 0
    }

    /// Notes what the source itself keeps from being compared.
    fn survey_first_run(&self) {
        let subject = &self.runs.subject;
        let first = self.runs.first();
        let mut coverage = self.coverage.borrow_mut();
        if let Some(error) = &first.error {
            let error = subject.describe(error);
            coverage.block(format!("the shaders are too costly to run: {error}"));
            return;
        }
        if !first.has_results() {
            let reason =
                "the shaders wrote no pixel, image or buffer, so there was nothing to compare";
            coverage.block(reason.to_owned());
            return;
        }

        let undefined = self.runs.undefined();
        let cause = undefined.warning().map(|it| subject.describe(it)).unwrap_or_default();
        coverage.leave_out(undefined.undefined_share(), "undefined values", &cause);

        // A test says what it expects of such a pipeline, but a made-up scene can only show its
        // primitives.
        let has_last_stage = subject.is_compute() || subject.front.has_stage(Stage::Fragment);
        if !has_last_stage && subject.front.test.is_none() {
            coverage.remark(
                "with no fragment shader, positions are compared and other outputs are not",
            );
        }

        let dropped = first.dropped as f32 / (first.dropped + first.observations.len()) as f32;
        coverage.leave_out(dropped, "limits on memory", "the test's later pictures were not kept");
    }
}

/// A validator names the pass, and the chip shows what comes of it.
fn with_effect(mut objection: Box<Finding>, effect: Finding) -> Box<Finding> {
    objection.message += &format!("; on the chip, {}", effect.message);
    objection.differences = effect.differences;
    objection.expected = effect.expected;
    objection.found = effect.found;
    objection
}
