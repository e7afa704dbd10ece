//! Compares the NIR after each pass with the NIR before it.
//!
//! Most passes change no bit of the results. If one does, its form is run again *following* the one
//! before, which takes out the rounding that the language allows and nothing else (see `sim_nir`'s
//! `alignment`). What still differs is a finding, unless it rests on undefined values.

use std::rc::Rc;

use nir::Shader;
use run_data::Finding;
use sim_nir::{PerturbLevel, RunOptions};

use crate::allowance::distance;
use crate::history::History;
use crate::judgement::Judgement;
use crate::results::Run;
use crate::runs::{Baseline, Form};
use crate::verifier::Verifier;

impl Verifier {
    /// The first pass that goes wrong. With a `suspect`, only the runs of its pass are checked.
    pub(crate) fn check_passes(
        &self,
        history: &History,
        suspect: Option<&Finding>,
    ) -> Option<Box<Finding>> {
        // What one pass leaves is what the next starts from, so each form is run once.
        let mut left_by_previous = None;
        for (index, snapshot) in history.snapshots.iter().enumerate() {
            if suspect.is_some_and(|suspect| suspect.pass.name != snapshot.blame.pass.name) {
                left_by_previous = None;
                continue;
            }
            let before = left_by_previous.take().unwrap_or_else(|| {
                let form = if index == 0 { Form::First } else { Form::Within(history, index) };
                self.runs.baseline(form, RunOptions::default())
            });
            let after = self.runs.baseline(Form::Within(history, index + 1), RunOptions::default());
            match self.judge_pass(history, index, &before, &after.run) {
                Judgement::Agrees => left_by_previous = Some(after),
                Judgement::Wrong(finding) => return Some(finding),
                Judgement::Unknown => return None,
            }
        }
        None
    }

    /// Judges the pass that made the history's snapshot `index`.
    fn judge_pass(
        &self,
        history: &History,
        index: usize,
        before: &Baseline,
        after: &Run,
    ) -> Judgement {
        if distance(&before.run, after) == 0 {
            return Judgement::Agrees;
        }
        let blame = &history.snapshots[index].blame;
        let changed = changed_stages(history, index);
        let follows: Vec<&Shader> = changed.iter().map(|&(earlier, _)| earlier).collect();
        let run_options = RunOptions { follows: &follows, ..RunOptions::default() };
        let following = self.runs.interpret(Form::Within(history, index + 1), run_options);

        match (&after.error, &following.error) {
            (None, None) if distance(&before.run, &following) == 0 => Judgement::Agrees,
            (None, None) => {
                // Where following was not possible, some rounding is left to allow for.
                let is_followed =
                    changed.iter().all(|(earlier, later)| sim_nir::can_follow(earlier, later));
                let level =
                    if is_followed { PerturbLevel::Undefined } else { PerturbLevel::Hardware };
                self.judge_results(blame, before, level, &[&following, after])
            }
            (Some(_), Some(_)) => self.judge_failure(blame, before, after),
            (Some(error), None) | (None, Some(error)) => {
                let error = self.runs.subject.describe(error);
                let reason = format!("rounding decides how {} runs: {error}", blame.pass);
                self.coverage.borrow_mut().block(reason);
                Judgement::Unknown
            }
        }
    }
}

/// Each stage that the pass of snapshot `index` changed, before and after.
fn changed_stages(history: &History, index: usize) -> Vec<(&Shader, &Shader)> {
    let pairs = history.shaders_after(index).iter().zip(history.shaders_after(index + 1));
    // Snapshots share the stages that did not change.
    let changed = pairs.filter(|(earlier, later)| !Rc::ptr_eq(earlier, later));
    changed.map(|(earlier, later)| (earlier.as_ref(), later.as_ref())).collect()
}
