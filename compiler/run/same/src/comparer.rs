//! Plays rounds until one shows a difference or there have been enough, and gives the verdict.

use core_pipeline::{Api, Options};
use core_source::{Diagnostic, Severity};
use run_data::{Dispatch, Divergence, Inputs, Likeness, SameRequest, Sameness, Variant};
use runner::Subject;
use sim_nir::{Interpreter, RunOptions};

use crate::contrast::Judgement;
use crate::describe::Describer;
use crate::execution::{Failure, Job};
use crate::generate::{self, Constants, Generator, Given, Trial};
use crate::matching::Matching;
use crate::pace::Pace;
use crate::races::RaceSearch;
use crate::reach::{self, Unreached};
use crate::round::{self, Meaning, Round};
use crate::side::{self, Machine, Side};
use crate::tally::{FIRST_PIPELINE, Tally};
use crate::{commands, copies, modes};

/// Where only one side runs out of steps, it is tried again with this many times as many.
const SECOND_CHANCE: u64 = 16;
/// So many compared values take as long as a step.
const VALUES_PER_STEP: u64 = 2;

/// One of the pipelines cannot be compiled, or not be run at all.
#[derive(Debug)]
pub struct Refusal {
    /// 0 for the first, and 1 for the second.
    pub side: usize,
    pub error: Diagnostic,
}

/// Compares two pipelines, a round at a time.
pub struct PipelineComparer {
    sides: [Side; 2],
    interpreters: [Interpreter; 2],
    machines: Option<[Machine; 2]>,
    generator: Generator,
    inputs: Inputs,
    pace: Pace,
    tally: Tally,
    unreached: [Unreached; 2],
    races: RaceSearch,
    /// Why the first round that failed did so.
    first_failure: Option<String>,
    /// Why no agreement will show that the two are the same.
    pub(crate) doubt: Option<String>,
}

/// Whether the two could differ by the compiler's doing, and not only by their sources.
fn needs_machine_code([first, second]: &[Variant; 2]) -> bool {
    if first.options.budget != second.options.budget {
        return true;
    }
    let for_compiler = |Variant { options, target, .. }: &Variant| {
        let Options { epilogs, skip, state, .. } = options.clone();
        (*target, options.wave_size(*target), options.uses_ngg(*target), epilogs, skip, state)
    };
    // A fault or a wrong rule may strike one source and spare the other.
    let may_be_wrong = |options: &Options| !options.faults.is_empty() || !options.rules.is_empty();
    let is_rearranged = first.options.order != second.options.order
        || first.options.skip_rules != second.options.skip_rules;
    may_be_wrong(&first.options)
        || may_be_wrong(&second.options)
        || is_rearranged
        || for_compiler(first) != for_compiler(second)
}

/// Does a step for each side, unless the first fails.
fn for_both<T, U>(
    [first, second]: [T; 2],
    step: impl Fn(T) -> sim::Result<U>,
) -> Result<[U; 2], Refusal> {
    Ok([
        step(first).map_err(|error| Refusal { side: 0, error })?,
        step(second).map_err(|error| Refusal { side: 1, error })?,
    ])
}

/// For Vulkan, the uniforms that a toy happens to use are packed into a block, where one offset
/// may be `iTime` in one toy and `iTimeDelta` in another. So two toys are read as the site runs
/// them, with uniforms that are known by name.
fn read_both(variants: &[Variant; 2]) -> Result<[Subject; 2], Refusal> {
    let subjects = for_both(variants.each_ref(), side::read)?;
    let are_toys = subjects.iter().all(|subject| subject.front.is_shadertoy());
    let has_vulkan = variants.iter().any(|variant| variant.options.api == Some(Api::Vulkan));
    // A copy fits only the uniforms that it was made for.
    let has_copy = subjects.iter().any(|subject| !subject.front.copies.is_empty());
    if !(are_toys && has_vulkan) || has_copy {
        return Ok(subjects);
    }
    for_both(variants.clone(), |mut variant| {
        variant.options.api = None;
        side::read(&variant)
    })
}

/// Whether the code is at fault, and not the source or its data.
pub(crate) fn is_objection(error: &Diagnostic) -> bool {
    error.severity == Severity::Invalid
}

/// How a run ended.
pub(crate) fn ending(subject: &Subject, error: Option<&Diagnostic>) -> String {
    error
        .map_or("runs to its end".to_owned(), |error| format!("fails: {}", subject.describe(error)))
}

impl PipelineComparer {
    pub fn new(request: &SameRequest) -> Result<Self, Refusal> {
        let subjects = read_both(&request.variants)?;
        let [first_points, second_points] =
            for_both(subjects.each_ref(), side::patch_points_needed)?;
        // A copy needs the very state and stages that it was made with.
        let has_copy = subjects.iter().any(|subject| subject.front.has_late_copy());
        let points = first_points.max(second_points).filter(|_| !has_copy);
        let wants_machine = needs_machine_code(&request.variants) && !has_copy;
        let [(first, first_machine), (second, second_machine)] =
            for_both(subjects, |subject| Side::new(subject, points, wants_machine))?;
        let sides = [first, second];
        let machines = if has_copy {
            Some(for_both(sides.each_ref(), copies::machine)?)
        } else {
            first_machine.zip(second_machine).map(Into::into)
        };
        let interpreters =
            for_both(sides.each_ref(), |side| side.interpreter(RunOptions::default()))?;
        let given = Given::alternatives(&sides[0], &request.inputs)
            .map_err(|error| Refusal { side: 0, error })?;
        let [first_family, second_family] = sides.each_ref().map(|it| it.subject.target.family());
        Ok(Self {
            machines,
            generator: Generator {
                matching: Matching::new(&sides),
                constants: Constants::of(&sides),
                dispatch: request.dispatch,
                given,
                are_engines_alike: first_family == second_family,
            },
            inputs: request.inputs.clone(),
            pace: Pace::new(request.dispatch.is_some()),
            tally: Tally::default(),
            unreached: interpreters.each_ref().map(Unreached::new),
            races: RaceSearch::default(),
            first_failure: None,
            doubt: None,
            sides,
            interpreters,
        })
    }

    /// Does one slice of the work, and gives the verdict once there is one.
    pub fn advance(&mut self) -> Option<Sameness> {
        if self.pace.rounds == 0 {
            if let Some(divergence) = modes::first_difference(&self.sides) {
                return Some(self.differs(divergence));
            }
            let Generator { matching, given, .. } = &self.generator;
            if let Err(reason) = generate::check_size(matching, given[0].longest_array) {
                return Some(Sameness::cannot_tell(reason));
            }
        }
        if self.progress() >= 1.0 {
            return Some(self.conclude());
        }
        let divergence = self.play_round()?;
        Some(self.differs(divergence))
    }

    /// From 0 to 1. A difference ends the work early.
    pub fn progress(&self) -> f32 {
        self.pace.progress(!self.unreached.iter().all(Unreached::is_empty))
    }

    fn play_round(&mut self) -> Option<Divergence> {
        let trial = self.generator.trial(&self.sides, self.pace.rounds, self.pace.scale);
        self.pace.rounds += 1;
        self.pace.effort += trial.effort();
        let (meanings, step_limit) = self.interpret(&trial)?;

        let jobs =
            [0, 1].map(|index| Job { side: &self.sides[index], index, trial: &trial, step_limit });
        let mut round = Round::new(jobs, &meanings);
        let judged = if let Some(machines) = &mut self.machines {
            match [0, 1]
                .map(|side| round::emulate(&jobs[side], &mut machines[side], &meanings[side]))
            {
                [Ok(first), Ok(second)] => round.compare_machines([&first, &second]),
                outcomes => {
                    return self.judge_machine_failure(outcomes.map(Result::err), &meanings);
                }
            }
        } else {
            round.compare_meanings()
        };
        self.pace.effort += round.effort + judged.len() as u64 / VALUES_PER_STEP;
        self.pace.note_completed(meanings[0].steps.max(meanings[1].steps), trial.is_extreme);

        let describer = Describer { sides: &self.sides, trial: &trial, meanings: &meanings };
        if let Some(wrong) = judged.iter().find(|one| one.judgement == Judgement::Wrong) {
            return Some(describer.divergence(wrong));
        }
        self.tally.add(&judged, &describer);
        self.races.add(&self.sides, &trial);
        for (unreached, meaning) in self.unreached.iter_mut().zip(&meanings) {
            unreached.add(&meaning.evidence);
        }
        None
    }

    /// Gives both runs and a limit that they kept to, unless one failed.
    fn interpret(&mut self, trial: &Trial) -> Option<([Meaning; 2], u64)> {
        let mut step_limit = self.pace.step_limit;
        let mut run = |index: usize, step_limit| {
            let job = Job { side: &self.sides[index], index, trial, step_limit };
            let outcome = round::interpret(&job, &mut self.interpreters[index]);
            self.pace.effort += outcome.as_ref().map_or_else(|it| it.steps, |it| it.steps);
            outcome
        };
        let mut outcomes = [run(0, step_limit), run(1, step_limit)];
        let is_one_sided =
            |outcomes: &[Result<_, _>; 2]| outcomes[0].is_ok() != outcomes[1].is_ok();
        if is_one_sided(&outcomes) {
            let slow = usize::from(outcomes[0].is_ok());
            step_limit *= SECOND_CHANCE;
            outcomes[slow] = run(slow, step_limit);
        }
        // With a huge count, a loop may rightly lose to a formula.
        let is_suspicious = is_one_sided(&outcomes) && !trial.is_extreme;
        match outcomes {
            [Ok(first), Ok(second)] => Some(([first, second], step_limit)),
            outcomes => {
                let failures = outcomes.map(Result::err);
                if failures.iter().flatten().any(|failure| failure.is_exhausted) {
                    self.pace.note_exhausted();
                }
                self.note_failure(&failures, is_suspicious);
                None
            }
        }
    }

    fn judge_machine_failure(
        &mut self,
        failures: [Option<Failure>; 2],
        meanings: &[Meaning; 2],
    ) -> Option<Divergence> {
        self.pace.effort += failures.iter().flatten().map(|failure| failure.steps).sum::<u64>();
        let errors = failures.each_ref().map(|failure| Some(&failure.as_ref()?.error));
        let failed = usize::from(errors[0].is_none());
        // An undefined value may well lead to an endless loop, or to poison in an export.
        let is_suspicious = errors.contains(&None) && !meanings[failed].has_warnings;
        if is_suspicious && errors[failed].is_some_and(is_objection) {
            return Some(Divergence {
                what: "running the machine code".to_owned(),
                values: [0, 1].map(|side| ending(&self.sides[side].subject, errors[side])),
                ..Divergence::default()
            });
        }
        self.note_failure(&failures, is_suspicious);
        None
    }

    fn note_failure(&mut self, failures: &[Option<Failure>; 2], is_suspicious: bool) {
        let side = usize::from(failures[0].is_none());
        let error = failures[side].as_ref().map(|failure| &failure.error);
        let reason =
            format!("the {} {}", Sameness::SIDES[side], ending(&self.sides[side].subject, error));
        if is_suspicious {
            self.doubt.get_or_insert_with(|| format!("on some data only {reason}"));
        }
        self.first_failure.get_or_insert(reason);
    }

    /// After rounds that have shown no difference.
    fn conclude(&self) -> Sameness {
        let divergence = self.tally.missing_in_first();
        if let Some(divergence) =
            divergence.or_else(|| commands::first_difference(&self.sides, &self.inputs))
        {
            return self.differs(divergence);
        }
        let mut notes: Vec<String> = self.tally.notes(FIRST_PIPELINE).collect();
        if let Some(reason) = &self.first_failure {
            if self.pace.completed == 0 {
                return Sameness::cannot_tell(format!("nothing ran to its end: {reason}"));
            }
            let failed = self.pace.rounds - self.pace.completed;
            notes.push(format!("{failed} more rounds did not run to their end: {reason}"));
        }
        let (hidden_edit, on_code) = reach::assess(&self.sides, &self.unreached);
        notes.extend(on_code);
        notes.extend(modes::blind_spots(&self.sides, &self.generator.matching));
        let doubt = self.doubt.clone().or_else(|| self.races.doubt(&self.sides));
        let doubt = doubt.or_else(|| self.tally.doubt());
        let doubt = doubt.or_else(|| copies::doubt(&self.sides, &self.unreached, hidden_edit));
        notes.retain(|note| Some(note) != doubt.as_ref());
        self.sameness(doubt.map_or(Likeness::Same, Likeness::CannotTell), notes)
    }

    fn differs(&self, mut divergence: Divergence) -> Sameness {
        copies::forget_lines(&self.sides, &mut divergence);
        let has_same_work = matches!(self.generator.dispatch, Some(Dispatch::Invocations(_)));
        let note = modes::workgroup_note(&self.sides).filter(|_| !has_same_work);
        self.sameness(Likeness::Differs(Box::new(divergence)), Vec::from_iter(note))
    }

    fn sameness(&self, verdict: Likeness, notes: Vec<String>) -> Sameness {
        Sameness {
            verdict,
            rounds: self.pace.completed,
            compared: self.tally.compared(),
            ran_machine_code: self.machines.is_some(),
            notes,
        }
    }
}
