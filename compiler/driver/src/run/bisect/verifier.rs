//! Compares each form of a pipeline with the one before it, and the chip with the last.
//!
//! Most passes change no bit of the results. If one does, its form is run again *following* the one before, which takes
//! out the rounding that the language allows and nothing else (see `sim_nir`'s `pairing`). What still differs is a
//! finding, unless it rests on undefined values. Machine code can't follow, so there the interpreter rounds as the chip
//! does, and the little that a back end may choose is allowed for.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use core_pipeline::{Family, PipelineState, Stage};
use core_session::{IrKind, PassRef, Session};
use nir::Shader;
use run_data::{Bisection, Finding, Inputs, RunRequest, Symptom, Verdict};
use sim::{Budget, Program, Result, Selection};
use sim_nir::{Liberties, Manner};

use super::coverage::Coverage;
use super::history::{Blame, History};
use crate::build;
use crate::run::allowance::{Allowance, Mismatch, compare};
use crate::run::results::Run;
use crate::run::subject::Subject;
use crate::run::workload::Workload;

/// A test's later states are followed through the passes only if their first and last NIR give different results.
const ALWAYS_FOLLOWED_STATES: usize = 4;
/// A chip may round a rare operand its own way. So where it changes less than this share of the results, it is blamed
/// only if no rounding at all could have done that.
const FEW: f32 = 0.01;
const NO_RESULTS: &str =
    "the shaders wrote no pixel, image or buffer, so there was nothing to compare";

/// What is run.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Everything,
    Chip,
    /// As much as it takes to tell whether this finding still holds.
    Suspect(&'a Finding),
}

/// How much of a run is made.
#[derive(Clone, Debug)]
pub struct Effort {
    pub selection: Selection,
    pub budget: Budget,
    /// Whether the runs after the first may take more than that, if the first needed much of it.
    pub has_headroom: bool,
}

impl Default for Effort {
    fn default() -> Self {
        Self { selection: Selection::ALL, budget: Budget::default(), has_headroom: true }
    }
}

/// The NIR that is interpreted.
#[derive(Clone, Copy)]
enum Form<'a> {
    First,
    /// One state after so many of its snapshots, and any other state in its first form.
    Within(&'a History, usize),
    Last,
}

/// A form with its plain run, which the next form is compared with.
struct Baseline<'a> {
    form: Form<'a>,
    manner: Manner<'a>,
    run: Rc<Run>,
}

/// What a comparison has shown.
enum Judgement {
    Agrees,
    Wrong(Box<Finding>),
    /// The run failed, and the pass can't be blamed for it.
    Unknown,
}

pub struct Verifier {
    subject: Subject,
    inputs: Inputs,
    effort: Effort,
    histories: RefCell<Vec<Rc<History>>>,
    first_run: OnceCell<Rc<Run>>,
    /// Which results the source leaves undefined. Later forms no longer show them all.
    undefined: OnceCell<Allowance>,
    coverage: RefCell<Coverage>,
    runs: Cell<u32>,
}

fn finding(blame: &Blame, symptom: Symptom, message: String) -> Box<Finding> {
    let Blame { kind, pass, stage } = blame.clone();
    Box::new(Finding {
        kind,
        pass,
        stage,
        symptom,
        message,
        differences: Vec::new(),
        expected: None,
        found: None,
    })
}

fn mismatch_finding(blame: &Blame, mismatch: Mismatch) -> Box<Finding> {
    let Mismatch { count, differences, expected, found, .. } = mismatch;
    let first = &differences[0];
    let message = format!(
        "{count} values changed: {} is {}, not {}",
        first.place, first.found, first.expected
    );
    Box::new(Finding {
        differences,
        expected,
        found,
        ..*finding(blame, Symptom::Mismatch, message)
    })
}

/// How many results differ, with nothing allowed for.
fn distance(expected: &Run, found: &Run) -> usize {
    match found.error {
        Some(_) => usize::MAX,
        None => compare(expected, found, &[]).mismatch.map_or(0, |mismatch| mismatch.count),
    }
}

impl Verifier {
    pub fn new(request: &RunRequest, effort: Effort) -> Result<Self> {
        Ok(Self {
            subject: Subject::new(request)?,
            inputs: request.inputs.clone(),
            effort,
            histories: RefCell::default(),
            first_run: OnceCell::new(),
            undefined: OnceCell::new(),
            coverage: RefCell::default(),
            runs: Cell::new(0),
        })
    }

    pub fn is_compute(&self) -> bool {
        self.subject.front.stages.iter().all(|input| input.stage == Stage::Compute)
    }

    pub fn runs(&self) -> u32 {
        self.runs.get()
    }

    /// The steps that the first NIR takes.
    pub fn steps(&self) -> u64 {
        self.first_run().budget.spent()
    }

    pub fn has_results(&self) -> bool {
        self.first_run().has_results()
    }

    /// Shades these quads from now on.
    pub fn shading(&mut self, selection: Selection) -> &Self {
        if selection != self.effort.selection {
            self.effort.selection = selection;
            self.first_run.take();
            self.undefined.take();
        }
        self
    }

    pub fn verify(&self, scope: Scope) -> Result<Bisection> {
        let finding = self.search(scope)?;
        if finding.is_none() && matches!(scope, Scope::Everything) {
            self.survey_first_run();
        }
        let (verdict, notes) = self.coverage.take().conclude();
        Ok(Bisection { runs: self.runs(), verdict: finding.map_or(verdict, Verdict::Fault), notes })
    }

    /// The row in which the last NIR differs most from the first, by more than rounding is likely to explain.
    pub fn suspect_row(&self) -> Option<u32> {
        let first = self.baseline(Form::First, Manner::default());
        let last = self.interpret(Form::Last, Manner::default());
        compare(&first.run, &last, &[]).mismatch?;
        compare(&first.run, &last, &[&self.allowance(&first, Liberties::Rounding)]).mismatch?.row
    }

    fn search(&self, scope: Scope) -> Result<Option<Box<Finding>>> {
        let suspect = if let Scope::Suspect(finding) = scope { Some(finding) } else { None };
        let first = self.first_run();
        let histories = self.histories.borrow().clone();
        let objection = histories.iter().find_map(|history| history.objection.as_ref());
        let objection =
            objection.map(|(blame, message)| finding(blame, Symptom::Invalid, message.clone()));
        let refusal = histories.iter().find_map(|history| history.refusal.clone());
        if let Some(error) = &first.error {
            // A shader that is too costly to run is not at fault, but one that can't be compiled or set up is.
            let error = if first.budget.is_exhausted() { refusal } else { Some(error.clone()) };
            return error.filter(|_| objection.is_none()).map_or(Ok(objection), Err);
        }
        if suspect.is_some_and(|suspect| suspect.symptom == Symptom::Invalid) {
            return Ok(objection);
        }
        for (index, history) in
            histories.iter().enumerate().filter(|_| !matches!(scope, Scope::Chip))
        {
            let last = Form::Within(history, history.snapshots.len());
            if index >= ALWAYS_FOLLOWED_STATES
                && distance(first, &self.interpret(last, Manner::default())) == 0
            {
                continue;
            }
            if let Some(finding) = self.check_passes(history, suspect) {
                return Ok(Some(finding));
            }
        }
        if let Some(refusal) = refusal {
            return objection.map(Some).ok_or(refusal);
        }
        let runs_chip =
            !self.subject.interpret && suspect.is_none_or(|suspect| suspect.kind != IrKind::Nir);
        let on_chip = if runs_chip { self.check_chip(&histories[0]) } else { None };
        Ok(match (objection, on_chip) {
            (Some(objection), Some(effect)) => {
                let message = format!("{}; on the chip, {}", objection.message, effect.message);
                let Finding { differences, expected, found, .. } = *effect;
                Some(Box::new(Finding { message, differences, expected, found, ..*objection }))
            }
            (objection, effect) => objection.or(effect),
        })
    }

    /// Notes what the source itself keeps from being compared.
    fn survey_first_run(&self) {
        let first = self.first_run();
        if let Some(error) = &first.error {
            let reason =
                format!("the shaders are too costly to run: {}", self.subject.describe(error));
            return self.coverage.borrow_mut().block(reason);
        }
        if !first.has_results() {
            return self.coverage.borrow_mut().block(NO_RESULTS.to_owned());
        }
        let undefined = self.undefined();
        let cause =
            undefined.warning().map(|warning| self.subject.describe(warning)).unwrap_or_default();
        let dropped = first.dropped as f32 / (first.dropped + first.observations.len()) as f32;
        let mut coverage = self.coverage.borrow_mut();
        coverage.leave_out(undefined.undefined_share(), "undefined values", &cause);
        if self.subject.lacks_fragment_shader() {
            coverage.remark(
                "with no fragment shader, positions are compared and other outputs are not",
            );
        }
        coverage.leave_out(dropped, "limits on memory", "the test's later pictures were not kept");
    }

    fn check_passes(&self, history: &History, suspect: Option<&Finding>) -> Option<Box<Finding>> {
        let mut known = None;
        for (at, snapshot) in history.snapshots.iter().enumerate() {
            let known_before = known.take();
            if suspect.is_some_and(|suspect| suspect.pass.name != snapshot.blame.pass.name) {
                continue;
            }
            let form = if at == 0 { Form::First } else { Form::Within(history, at) };
            let before = known_before.unwrap_or_else(|| self.baseline(form, Manner::default()));
            let after = self.baseline(Form::Within(history, at + 1), Manner::default());
            match self.judge_pass(history, at, &before, &after.run) {
                Judgement::Agrees => known = Some(after),
                Judgement::Wrong(finding) => return Some(finding),
                Judgement::Unknown => return None,
            }
        }
        None
    }

    /// Judges the pass that made the history's snapshot `at`.
    fn judge_pass(
        &self,
        history: &History,
        at: usize,
        before: &Baseline,
        after: &Run,
    ) -> Judgement {
        if distance(&before.run, after) == 0 {
            return Judgement::Agrees;
        }
        let blame = &history.snapshots[at].blame;
        let pairs = history.shaders_after(at).iter().zip(history.shaders_after(at + 1));
        let changed: Vec<_> =
            pairs.filter(|(earlier, later)| !Rc::ptr_eq(earlier, later)).collect();
        let follows: Vec<&Shader> = changed.iter().map(|(earlier, _)| &***earlier).collect();
        let following = self.interpret(
            Form::Within(history, at + 1),
            Manner { follows: &follows, ..Manner::default() },
        );
        match (&after.error, &following.error) {
            (None, None) if distance(&before.run, &following) == 0 => Judgement::Agrees,
            (None, None) => {
                let is_followed =
                    changed.iter().all(|(earlier, later)| sim_nir::can_follow(earlier, later));
                let liberties =
                    if is_followed { Liberties::Undefined } else { Liberties::Hardware };
                self.judge_results(blame, before, liberties, &[&following, after])
            }
            (Some(_), Some(_)) => self.judge_failure(blame, before, after),
            (Some(error), None) | (None, Some(error)) => {
                let error = self.subject.describe(error);
                self.coverage
                    .borrow_mut()
                    .block(format!("rounding decides how {} runs: {error}", blame.pass));
                Judgement::Unknown
            }
        }
    }

    /// The `runs` are of one form, which is right if any of them is.
    fn judge_results(
        &self,
        blame: &Blame,
        before: &Baseline,
        liberties: Liberties,
        runs: &[&Run],
    ) -> Judgement {
        let allowance = self.allowance(before, liberties);
        let allowances = [self.undefined(), &allowance];
        let mut first_mismatch = None;
        for run in runs {
            let comparison = compare(&before.run, run, &allowances);
            let Some(mismatch) = comparison.mismatch else {
                let cause = if liberties == Liberties::Undefined {
                    "undefined values"
                } else {
                    "unstable values"
                };
                self.coverage.borrow_mut().excuse(
                    comparison.excused,
                    cause,
                    &format!("they change at {}", blame.pass),
                );
                return Judgement::Agrees;
            };
            first_mismatch.get_or_insert(mismatch);
        }
        first_mismatch.map_or(Judgement::Agrees, |mismatch| {
            Judgement::Wrong(mismatch_finding(blame, mismatch))
        })
    }

    fn judge_failure(&self, blame: &Blame, before: &Baseline, run: &Run) -> Judgement {
        let first = self.first_run();
        let message =
            run.error.as_ref().map(|error| self.subject.describe(error)).unwrap_or_default();
        let excuse = if run.budget.is_out_of_memory() || before.run.error.is_some() {
            "it could not be run".to_owned()
        } else if run.budget.may_be_too_tight_for(&first.budget) {
            "the source runs long too, so it may only be slower".to_owned()
        } else if let Some(warning) = first.warnings.first() {
            // An undefined value may well lead to an endless loop, or to poison in an export.
            format!("an undefined value may be why it fails ({})", self.subject.describe(warning))
        } else {
            return Judgement::Wrong(finding(blame, Symptom::Trapped, message));
        };
        self.coverage
            .borrow_mut()
            .block(format!("the code after {} was not compared; {excuse}: {message}", blame.pass));
        Judgement::Unknown
    }

    /// The back ends' own IRs can't be run, so a pass of theirs is blamed if all is well without it.
    fn check_chip(&self, history: &History) -> Option<Box<Finding>> {
        let last = Blame {
            kind: IrKind::Isa,
            pass: PassRef { name: "assemble".to_owned(), run: 1 },
            stage: None,
        };
        let run =
            self.run(&|it| self.subject.emulated(&it.last, &it.executables, it.stand_in.as_ref()));
        let nir = self.rounded_like(&run);
        let judge = |blame: &Blame, run: &Run| match &run.error {
            Some(_) => self.judge_failure(blame, &nir, run),
            None if distance(&nir.run, run) == 0 => Judgement::Agrees,
            None => match self.judge_results(blame, &nir, Liberties::Hardware, &[run]) {
                Judgement::Wrong(_)
                    if compare(&nir.run, run, &[]).mismatch.is_some_and(|it| it.share < FEW) =>
                {
                    self.judge_results(blame, &nir, Liberties::Rounding, &[run])
                }
                judgement => judgement,
            },
        };
        let Judgement::Wrong(found) = judge(&last, &run) else { return None };
        let is_cure = |blame: &&Blame| {
            let run = self.run(&|history| self.without(history, &blame.pass.name));
            matches!(judge(blame, &run), Judgement::Agrees)
        };
        let cure = history
            .optional_back_end_passes
            .iter()
            .rev()
            .filter(|_| history.objection.is_none())
            .find(is_cure);
        Some(match cure.cloned() {
            Some(Blame { kind, pass, .. }) => Box::new(Finding { kind, pass, ..*found }),
            None => found,
        })
    }

    /// The last NIR with `ffma` fused or not, whichever comes nearer to the chip: both are right.
    fn rounded_like(&self, chip: &Run) -> Baseline<'static> {
        let manner = Manner {
            fuses_interpolation: self.subject.target.family() == Family::Gcn,
            ..Manner::default()
        };
        let fused = self.baseline(Form::Last, manner);
        if chip.error.is_some() || distance(&fused.run, chip) == 0 {
            return fused;
        }
        let split = self.baseline(Form::Last, Manner { splits_ffma: true, ..manner });
        if distance(chip, &split.run) < distance(chip, &fused.run) { split } else { fused }
    }

    fn without(&self, history: &History, pass: &str) -> Result<Program> {
        let mut options = self.subject.options_for(&history.state);
        options.skip.push(pass.to_owned());
        let mut session = Session::new(self.subject.target, &options);
        let lowered = build::lower(&self.subject.front, &mut session)?;
        self.subject.emulated(
            &lowered,
            &build::generate(&lowered, &mut session)?,
            history.stand_in.as_ref(),
        )
    }

    fn first_run(&self) -> &Rc<Run> {
        self.first_run.get_or_init(|| Rc::new(self.interpret(Form::First, Manner::default())))
    }

    fn undefined(&self) -> &Allowance {
        let measure =
            || self.allowance(&self.baseline(Form::First, Manner::default()), Liberties::Undefined);
        self.undefined.get_or_init(measure)
    }

    fn baseline<'a>(&self, form: Form<'a>, manner: Manner<'a>) -> Baseline<'a> {
        let run = match form {
            Form::First => Rc::clone(self.first_run()),
            _ => Rc::new(self.interpret(form, manner)),
        };
        Baseline { form, manner, run }
    }

    fn allowance(&self, baseline: &Baseline, liberties: Liberties) -> Allowance {
        let doubting =
            |doubt| self.interpret(baseline.form, Manner { doubt: Some(doubt), ..baseline.manner });
        Allowance::measure(Rc::clone(&baseline.run), liberties, doubting)
    }

    fn interpret(&self, form: Form, manner: Manner) -> Run {
        self.run(&|history| match form {
            Form::Within(chosen, count) if chosen.state == history.state => {
                history.interpreted(&self.subject, count, manner)
            }
            Form::First | Form::Within(..) => {
                history.interpreted(&self.subject, 0, Manner { follows: &[], ..manner })
            }
            Form::Last => history.interpreted(&self.subject, history.snapshots.len(), manner),
        })
    }

    /// `pick` gives the engine for one state's history.
    fn run(&self, pick: &dyn Fn(&History) -> Result<Program>) -> Run {
        self.runs.update(|runs| runs + 1);
        let mut workload = Workload::new(
            &self.subject,
            &self.inputs,
            Box::new(|state| pick(&*self.history(state)?)),
        );
        // A toy draws to the screen. Any other shader may have a float target or a depth buffer.
        if let Ok(Workload::Scene(scene)) = &mut workload
            && !self.subject.is_toy()
        {
            scene.keep_all_outputs();
        }
        let first = self.first_run.get().filter(|_| self.effort.has_headroom);
        let budget = first.map_or(self.effort.budget, |first| first.budget.with_headroom());
        workload.map_or_else(Run::failed, |workload| {
            Run::observe(workload, self.effort.selection.clone(), budget)
        })
    }

    fn history(&self, state: &PipelineState) -> Result<Rc<History>> {
        if let Some(known) = self.histories.borrow().iter().find(|history| history.state == *state)
        {
            return Ok(Rc::clone(known));
        }
        let history = Rc::new(History::record(&self.subject, state)?);
        self.histories.borrow_mut().push(Rc::clone(&history));
        Ok(history)
    }
}
