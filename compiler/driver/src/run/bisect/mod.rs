//! Verification: runs a pipeline after every pass and on the chip, and names the first pass that goes wrong.
//!
//! A pass is blamed for what its validator, the interpreter or the emulator objects to, or for a change in the
//! results. A change does not count where the results rest on undefined values, or where runs of the first NIR that
//! round differently change them too.

mod history;
mod results;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use base::run::{Bisection, Finding, Inputs, RunRequest, Symptom};
use base::{IrKind, PassRef, PipelineState, Session, Stage};
use sim::{Budget, Program, Result};

use super::subject::Subject;
use super::workload::Workload;
use crate::build;
use history::{Blame, History};
use results::Run;

const DOUBTING_RUNS: u32 = 5;
/// The second is tried only if the first is cheap.
const SAMPLING_STRIDES: [u32; 2] = [32, 8];
/// What one of the many runs after a pass may cost, and one of the few at the end.
const STEP_ALLOWANCES: [u64; 2] = [100_000, 20_000_000];
const OUT_OF_MEMORY: &str = "some runs were not compared, because their vertices passed the limit on memory";
const MAY_BE_LONG: &str = "the source runs long too, so this form may only be slower; try again with shorter loops";
/// A test that draws with more states than this has only its first ones followed through the passes.
const MAX_STATES: usize = 4;

/// Runs the request's pipeline after every NIR pass and then, unless `interpret` is set, on its chip.
pub fn bisect(request: &RunRequest) -> Result<Bisection> {
    let mut verifier = Verifier::new(request, Effort::default())?;
    let [sparse, dense] = verifier.affordable_strides();
    let mut bisection = search_at(&mut verifier, sparse, dense)?;
    if dense > 1 {
        bisection.notes.push(format!("the picture is so costly that only one quad in {} was shaded", dense * dense));
    }
    Ok(bisection)
}

/// A costly picture is sampled sparsely after each pass, and densely only at the end or to track a fault down.
fn search_at(verifier: &mut Verifier, sparse: u32, dense: u32) -> Result<Bisection> {
    if sparse > dense {
        let sampled = verifier.at_stride(sparse).verify(Scope::Everything)?;
        let last = verifier.at_stride(dense).verify(Scope::Ends)?;
        let runs = sampled.runs + last.runs;
        match (sampled.finding, &last.finding) {
            (_, Some(found)) if found.kind != IrKind::Nir => return Ok(Bisection { runs, ..last }),
            (Some(finding), _) => return Ok(Bisection { runs, finding: Some(verifier.in_full(finding)), ..last }),
            (None, None) => return Ok(Bisection { runs, ..last }),
            (None, Some(_)) => {}
        }
    }
    verifier.at_stride(dense).verify(Scope::Everything)
}

/// What is run.
#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    Everything,
    /// The last NIR and the chip.
    Ends,
    /// As much as it takes to tell whether this finding still holds.
    Suspect(&'a Finding),
}

/// How much of a run is made.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    /// Shades every so many quads, across and down.
    pub stride: u32,
    pub budget: Budget,
    /// Whether the runs after the reference may take more than that, if the reference needed much of it.
    pub has_headroom: bool,
}

impl Default for Effort {
    fn default() -> Self {
        Self { stride: 1, budget: Budget::default(), has_headroom: true }
    }
}

/// Gives the engine for one state's history.
type Pick<'a> = &'a dyn Fn(&History) -> Result<Program>;

pub(super) struct Verifier {
    subject: Subject,
    inputs: Inputs,
    effort: Effort,
    histories: RefCell<Vec<Rc<History>>>,
    reference: OnceCell<Run>,
    doubts: OnceCell<Vec<Run>>,
    report: RefCell<Bisection>,
}

fn finding(blame: &Blame, symptom: Symptom, message: String) -> Finding {
    let Blame { kind, pass, stage } = blame.clone();
    Finding { kind, pass, stage, symptom, message, differences: Vec::new(), expected: None, found: None }
}

impl Verifier {
    pub fn new(request: &RunRequest, effort: Effort) -> Result<Self> {
        let (histories, reference, doubts, report) = Default::default();
        Ok(Self {
            subject: Subject::new(request)?,
            inputs: request.inputs.clone(),
            effort,
            histories,
            reference,
            doubts,
            report,
        })
    }

    /// The steps that the first NIR took.
    pub fn steps(&self) -> u64 {
        self.reference.get().map_or(0, |run| run.budget.spent())
    }

    /// The least strides that keep a run within each of [`STEP_ALLOWANCES`], going by the cost of a sample.
    fn affordable_strides(&mut self) -> [u32; 2] {
        if self.subject.front.stages.iter().all(|input| input.stage == Stage::Compute) {
            return [1, 1];
        }
        let mut steps = 0;
        for stride in SAMPLING_STRIDES {
            if steps <= STEP_ALLOWANCES[0] {
                self.at_stride(stride);
                steps = self.run(&|history| history.first(&self.subject, None)).budget.spent();
            }
        }
        self.report.take();
        let sampled = self.effort.stride;
        STEP_ALLOWANCES.map(|allowance| {
            let fits = |&stride: &u32| steps * u64::from(sampled / stride).pow(2) <= allowance;
            (0..sampled.ilog2()).map(|power| 1 << power).find(fits).unwrap_or(sampled)
        })
    }

    fn at_stride(&mut self, stride: u32) -> &Self {
        (self.effort.stride, self.reference, self.doubts) = (stride, OnceCell::new(), OnceCell::new());
        self
    }

    /// The same finding with whole pictures, if they bear it out.
    fn in_full(&self, sampled: Finding) -> Finding {
        let again = self.search(Scope::Suspect(&sampled)).ok().flatten();
        again.filter(|again| again.pass == sampled.pass).unwrap_or(sampled)
    }

    pub fn verify(&self, scope: Scope) -> Result<Bisection> {
        let finding = self.search(scope)?;
        Ok(Bisection { finding, ..self.report.take() })
    }

    fn search(&self, scope: Scope) -> Result<Option<Finding>> {
        let suspect = if let Scope::Suspect(finding) = scope { Some(finding) } else { None };
        let reference = self.run(&|history| history.first(&self.subject, None));
        let histories = self.histories.borrow().clone();
        let objection = histories.iter().find_map(|history| history.objection.as_ref());
        let objection = objection.map(|(blame, message)| finding(blame, Symptom::Invalid, message.clone()));
        if let Some(error) = &reference.error {
            return objection.map(Some).ok_or_else(|| error.clone());
        }
        let reference = self.reference.get_or_init(|| reference);
        if suspect.is_some_and(|suspect| suspect.symptom == Symptom::Invalid) {
            return Ok(objection);
        }
        for history in histories.iter().take(MAX_STATES) {
            if let Some(finding) = self.check_passes(history, scope) {
                return Ok(Some(finding));
            }
        }
        if let Some(refusal) =
            histories.iter().find_map(|history| history.refusal.clone()).filter(|_| objection.is_none())
        {
            return Err(refusal);
        }
        let runs_chip = !self.subject.interpret && suspect.is_none_or(|suspect| suspect.kind != IrKind::Nir);
        let on_chip = (runs_chip && histories.iter().all(|history| history.refusal.is_none()))
            .then(|| self.check_chip(&histories[0]));
        if reference.is_undefined() {
            self.note_undefined(reference);
        }
        Ok(match (objection, on_chip.flatten()) {
            (Some(objection), Some(effect)) => {
                let message = format!("{}; on the chip, {}", objection.message, effect.message);
                let Finding { differences, expected, found, .. } = effect;
                Some(Finding { message, differences, expected, found, ..objection })
            }
            (objection, effect) => objection.or(effect),
        })
    }

    fn history(&self, state: &PipelineState) -> Result<Rc<History>> {
        if let Some(known) = self.histories.borrow().iter().find(|history| history.state == *state) {
            return Ok(Rc::clone(known));
        }
        let history = Rc::new(History::record(&self.subject, state)?);
        self.histories.borrow_mut().push(Rc::clone(&history));
        Ok(history)
    }

    fn run(&self, pick: Pick) -> Run {
        self.report.borrow_mut().runs += 1;
        let workload = Workload::new(&self.subject, &self.inputs, Box::new(|state| pick(&*self.history(state)?)));
        let reference = self.reference.get().filter(|_| self.effort.has_headroom);
        let budget = reference.map_or(self.effort.budget, |reference| reference.budget.with_headroom());
        workload.map_or_else(Run::failed, |workload| Run::observe(workload, Effort { budget, ..self.effort }))
    }

    fn note_undefined(&self, run: &Run) {
        let cause = run.warnings.first().map(|warning| self.subject.describe(warning)).unwrap_or_default();
        if self.report.borrow().notes.iter().all(|note| note == OUT_OF_MEMORY) {
            let share = self.reference.get().map_or(1.0, |reference| results::share_in_doubt(reference, self.doubts()));
            let percent = (100.0 * share).ceil();
            let note = format!("undefined values keep {percent}% of the results from being compared: {cause}");
            self.report.borrow_mut().notes.push(note);
        }
    }

    fn doubts(&self) -> &[Run] {
        let doubting = |seed| self.run(&|history| history.first(&self.subject, Some(seed)));
        self.doubts.get_or_init(|| (0..DOUBTING_RUNS).map(doubting).collect())
    }

    /// What is wrong with a run, if anything is.
    fn judge(&self, blame: &Blame, run: Run) -> Option<Finding> {
        let reference = self.reference.get()?;
        if run.error.is_none() && run.observations == reference.observations {
            return None;
        }
        if run.budget.is_out_of_memory() {
            let notes = &mut self.report.borrow_mut().notes;
            if !notes.iter().any(|note| note == OUT_OF_MEMORY) {
                notes.push(OUT_OF_MEMORY.to_owned());
            }
            return None;
        }
        let doubts = self.doubts();
        let tainted = std::iter::once(reference).chain(doubts).find(|run| run.is_undefined());
        tainted.inspect(|run| self.note_undefined(run));
        if let Some(error) = &run.error {
            let mut message = self.subject.describe(error);
            if run.budget.may_be_too_tight_for(&reference.budget) {
                message = format!("{message} ({MAY_BE_LONG})");
            }
            // An undefined value may well lead to an endless loop, or to poison in an export.
            return (!reference.is_undefined()).then(|| finding(blame, Symptom::Trapped, message));
        }
        let mismatch = results::compare(reference, doubts, &run)?;
        let first = &mismatch.differences[0];
        let message =
            format!("{} values changed: {} is {}, not {}", mismatch.count, first.place, first.found, first.expected);
        let results::Mismatch { differences, expected, found, .. } = mismatch;
        Some(Finding { differences, expected, found, ..finding(blame, Symptom::Mismatch, message) })
    }

    fn check_passes(&self, history: &History, scope: Scope) -> Option<Finding> {
        let is_wanted = |at: usize| match scope {
            Scope::Everything => true,
            _ if at + 1 == history.snapshots.len() => true,
            Scope::Ends => false,
            // The form before the pass is run too, so that an earlier pass's fault is not laid at its door.
            Scope::Suspect(finding) => {
                history.snapshots[at..at + 2].iter().any(|snapshot| snapshot.blame.pass.name == finding.pass.name)
            }
        };
        history.snapshots.iter().enumerate().filter(|(at, _)| is_wanted(*at)).find_map(|(_, snapshot)| {
            let run = self.run(&|other| {
                if other.state == history.state {
                    other.interpreted(&self.subject, &snapshot.shaders, None)
                } else {
                    other.first(&self.subject, None)
                }
            });
            self.judge(&snapshot.blame, run)
        })
    }

    /// The back ends' own IRs can't be run, so a pass of theirs is blamed if all is well without it.
    fn check_chip(&self, history: &History) -> Option<Finding> {
        let last = Blame { kind: IrKind::Isa, pass: PassRef { name: "assemble".to_owned(), run: 1 }, stage: None };
        let run =
            self.run(&|history| self.subject.emulated(&history.last, &history.executables, history.stand_in.as_ref()));
        let found = self.judge(&last, run)?;
        let is_cure = |blame: &&Blame| {
            let run = self.run(&|history| self.without(history, &blame.pass.name));
            !run.budget.is_out_of_memory() && self.judge(blame, run).is_none()
        };
        let cure = history.optional_back_end_passes.iter().rev().filter(|_| history.objection.is_none()).find(is_cure);
        Some(match cure.cloned() {
            Some(Blame { kind, pass, .. }) => Finding { kind, pass, ..found },
            None => found,
        })
    }

    fn without(&self, history: &History, pass: &str) -> Result<Program> {
        let mut options = self.subject.options_for(&history.state);
        options.skip.push(pass.to_owned());
        let mut session = Session::new(self.subject.target, &options);
        let lowered = build::lower(&self.subject.front, &mut session)?;
        self.subject.emulated(&lowered, &build::generate(&lowered, &mut session)?, history.stand_in.as_ref())
    }
}
