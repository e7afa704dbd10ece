//! Compares the machine code, in its emulator, with the last NIR.
//!
//! Machine code can't follow an earlier form as NIR can. So the interpreter rounds as the chip
//! does, and the little that a back end may choose is allowed for.
//!
//! The back ends' own IRs can't be run either. A pass of theirs is blamed if all is well without
//! it. If no pass is, the blame stays with the assembler, where the fault first shows.

use core_pipeline::Family;
use core_session::Session;
use run_data::Finding;
use sim::{Program, Result};
use sim_nir::{PerturbLevel, RunOptions};

use crate::allowance::{compare, distance};
use crate::history::{Blame, History};
use crate::judgement::Judgement;
use crate::results::Run;
use crate::runs::{Baseline, Form};
use crate::verifier::Verifier;

/// A chip may round a rare operand its own way. So where it changes less than this share of the
/// results, it is blamed only if no rounding at all could have done that.
const RARE_SHARE: f32 = 0.01;

impl Verifier {
    pub(crate) fn check_chip(&self, history: &History) -> Option<Box<Finding>> {
        let assembler = history.assembler.as_ref()?;
        let run = self.runs.run(&|history| history.emulated(&self.runs.subject));
        let nir = self.rounded_like(&run);
        let Judgement::Wrong(mut finding) = self.judge_chip(assembler, &nir, &run) else {
            return None;
        };
        // A validator has named the pass already.
        if history.objection.is_some() {
            return Some(finding);
        }
        // Leaving out an early pass may merely hide a later one's fault, so the last comes first.
        for blame in history.optional_back_end_passes.iter().rev() {
            let run = self.runs.run(&|history| self.without(history, &blame.pass.name));
            if matches!(self.judge_chip(blame, &nir, &run), Judgement::Agrees) {
                finding.kind = blame.kind;
                finding.pass = blame.pass.clone();
                break;
            }
        }
        Some(finding)
    }

    fn judge_chip(&self, blame: &Blame, nir: &Baseline, run: &Run) -> Judgement {
        if run.error.is_some() {
            return self.judge_failure(blame, nir, run);
        }
        let Some(plain) = compare(&nir.run, run, &[]).mismatch else { return Judgement::Agrees };
        match self.judge_results(blame, nir, PerturbLevel::Hardware, &[run]) {
            Judgement::Wrong(_) if plain.share < RARE_SHARE => {
                self.judge_results(blame, nir, PerturbLevel::Rounding, &[run])
            }
            judgement => judgement,
        }
    }

    /// The last NIR with `ffma` fused or not, whichever comes nearer to the chip: both are right.
    fn rounded_like(&self, chip: &Run) -> Baseline<'static> {
        let fuses_interpolation = self.runs.subject.target.family() == Family::Gcn;
        let run_options = RunOptions { fuses_interpolation, ..RunOptions::default() };
        let fused = self.runs.baseline(Form::Last, run_options);
        if chip.error.is_some() || distance(&fused.run, chip) == 0 {
            return fused;
        }
        let split = self.runs.baseline(Form::Last, RunOptions { splits_ffma: true, ..run_options });
        if distance(chip, &split.run) < distance(chip, &fused.run) { split } else { fused }
    }

    /// The history's state, compiled without one pass.
    fn without(&self, history: &History, pass: &str) -> Result<Program> {
        let subject = &self.runs.subject;
        let mut options = subject.options_for(&history.state);
        options.skip.push(pass.to_owned());
        let mut session = Session::new(subject.target, &options);
        let lowered = compile::lower(&subject.front, &mut session)?;
        let code = compile::generate(&lowered, &mut session)?;
        subject.emulated(&lowered, &code.executables, history.stand_in.as_deref())
    }
}
