//! One round: runs both sides on the same data, and judges each result.

use itertools::{EitherOrBoth, Itertools};
use sim::tolerance::is_above_chance;
use sim_nir::{Evidence, Interpreter, Perturb, PerturbLevel, RunOptions};

use crate::contrast::{Judgement, Suspect};
use crate::execution::{Failure, Job};
use crate::results::{Number, Place, Results, Value};
use crate::side::Machine;

/// The most perturbed runs of each side. They stop as soon as all differences are explained.
const MOST_PERTURBED_RUNS: u32 = 16;
/// So many more show how often a correct run goes unexplained.
const RUNS_FOR_CHANCE: u32 = 4;
/// A difference is rare if at most one of so many values has it.
const RARE_AMONG: usize = 100;
/// How many times as long a step takes when it is perturbed.
const PERTURBED_STEP_COST: u64 = 8;
/// Machine code may take this many times the steps of its source.
const MACHINE_HEADROOM: u64 = 16;

/// A run of one side in the interpreter.
#[derive(Clone)]
pub struct Meaning {
    pub results: Results,
    pub evidence: Evidence,
    pub steps: u64,
    /// It has met an undefined value.
    pub has_warnings: bool,
    /// Such a value may have decided which stores were made.
    pub is_tainted: bool,
}

pub fn interpret(job: &Job, interpreter: &mut Interpreter) -> Result<Meaning, Failure> {
    interpreter.gather_evidence();
    let execution = job.run(interpreter)?;
    let evidence = interpreter.take_evidence().expect("it was asked for above");
    let context = &execution.context;
    Ok(Meaning {
        results: Results::of_interpreter(job, &execution, &evidence),
        evidence,
        steps: context.budget.spent(),
        has_warnings: !context.warnings.is_empty(),
        is_tainted: context.saw_undefined,
    })
}

pub fn emulate(job: &Job, machine: &mut Machine, meaning: &Meaning) -> Result<Results, Failure> {
    let job = Job { step_limit: job.step_limit * MACHINE_HEADROOM, ..*job };
    let execution = job.run(machine.engine.as_mut())?;
    Ok(Results::of_machine(
        &job,
        &execution,
        &machine.params,
        (&meaning.results, &meaning.evidence),
    ))
}

pub struct Judged {
    pub place: Place,
    pub values: [Value; 2],
    pub judgement: Judgement,
}

pub struct Round<'a> {
    jobs: [Job<'a>; 2],
    meanings: &'a [Meaning; 2],
    /// The runs made so far of [`perturbations`]; `None` for one that failed.
    perturbed: Vec<Option<Results>>,
    /// What they have taken, in steps.
    pub effort: u64,
}

impl<'a> Round<'a> {
    pub fn new(jobs: [Job<'a>; 2], meanings: &'a [Meaning; 2]) -> Self {
        Self { jobs, meanings, perturbed: Vec::new(), effort: 0 }
    }

    /// Compares what the two sources mean.
    pub fn compare_meanings(&mut self) -> Vec<Judged> {
        self.compare(self.meanings.each_ref().map(|meaning| &meaning.results))
    }

    /// Compares the sources, and then what their machine code gives.
    pub fn compare_machines(&mut self, results: [&Results; 2]) -> Vec<Judged> {
        // The sources can be judged more sharply, so a difference between them comes first.
        // But a source does not say what its edited copy computes.
        if !self.jobs.iter().any(|job| job.side.subject.front.has_late_copy()) {
            let of_sources = self.compare_meanings();
            if count_wrong(&of_sources) > 0 {
                return of_sources;
            }
        }
        self.compare_code(results)
    }

    /// Machine code cannot be perturbed, so a rare rounding of its own may go unexplained. It is
    /// held against the code only if chance would not do as much.
    pub fn compare_code(&mut self, results: [&Results; 2]) -> Vec<Judged> {
        let mut judged = self.compare(results);
        let wrong = count_wrong(&judged);
        if wrong == 0 {
            return judged;
        }
        let is_tainted = self.meanings.iter().any(|meaning| meaning.is_tainted);
        // A fused multiply-add leaves a residue where the source cancels exactly, and so breaks a
        // tie in a way that no perturbed run does.
        let is_broken_tie = self.jobs[0].trial.has_ties && wrong * RARE_AMONG <= judged.len();
        let is_chance = is_broken_tie || !is_above_chance(wrong, self.wrong_by_chance());
        for one in judged.iter_mut().filter(|one| one.judgement == Judgement::Wrong) {
            if is_tainted && matches!(one.place, Place::Buffer { .. } | Place::Texel { .. }) {
                one.judgement = Judgement::Undefined;
            } else if is_chance {
                one.judgement = Judgement::Unstable;
            }
        }
        judged
    }

    fn wrong_by_chance(&mut self) -> usize {
        let plain = &self.meanings[0].results;
        let mut most = 0;
        for seed in MOST_PERTURBED_RUNS..MOST_PERTURBED_RUNS + RUNS_FOR_CHANCE {
            if let Some(results) = self.run_perturbed(0, rounding(seed)) {
                most = most.max(count_wrong(&self.compare([plain, &results])));
            }
        }
        most
    }

    /// In the order of their places.
    fn compare(&mut self, results: [&Results; 2]) -> Vec<Judged> {
        let memory = &self.jobs[0].trial.memory;
        let mut judged = Vec::with_capacity(results[0].0.len());
        // Each with its index in `judged`.
        let mut suspects = Vec::new();
        for entries in results[0].0.iter().merge_join_by(&results[1].0, |a, b| a.0.cmp(&b.0)) {
            let (place, values) = match entries {
                EitherOrBoth::Both(&(place, first), &(_, second)) => (place, [first, second]),
                EitherOrBoth::Left(&(place, first)) => {
                    (place, [first, results[1].get(place, memory)])
                }
                EitherOrBoth::Right(&(place, second)) => {
                    (place, [results[0].get(place, memory), second])
                }
            };
            let [first, second] = values.map(|value| value.map(Number::all_bits));
            if first != second {
                suspects.push((judged.len(), Suspect::new(place, values)));
            }
            judged.push(Judged { place, values, judgement: Judgement::Agrees });
        }

        self.explain(&mut suspects);
        for (index, suspect) in suspects {
            judged[index].judgement = suspect.judge();
        }
        judged
    }

    /// Makes perturbed runs until no suspect is wrong, or there have been enough.
    fn explain(&mut self, suspects: &mut [(usize, Suspect)]) {
        let memory = &self.jobs[0].trial.memory;
        let mut left: Vec<&mut Suspect> = suspects.iter_mut().map(|(_, suspect)| suspect).collect();
        for (run, (side, perturb)) in perturbations().enumerate() {
            // What is explained stays so, however many runs follow.
            left.retain(|suspect| suspect.judge() == Judgement::Wrong);
            if left.is_empty() {
                return;
            }
            if run == self.perturbed.len() {
                let results = self.run_perturbed(side, perturb);
                self.perturbed.push(results);
            }
            for suspect in &mut left {
                let plain = self.meanings[side].results.get(suspect.place, memory);
                // Where rounding keeps the shader from ending, it decides every value.
                let moved =
                    self.perturbed[run].as_ref().and_then(|it| it.get(suspect.place, memory));
                suspect.is_open |= perturb.level == PerturbLevel::Hardware && moved.is_none();
                suspect.learn(side, plain, moved);
            }
        }
    }

    fn run_perturbed(&mut self, side: usize, perturb: Perturb) -> Option<Results> {
        let job = Job { step_limit: 4 * self.meanings[side].steps + 1024, ..self.jobs[side] };
        self.effort += PERTURBED_STEP_COST * self.meanings[side].steps;
        let run_options = RunOptions { perturb: Some(perturb), ..RunOptions::default() };
        let mut interpreter = job.side.interpreter(run_options).ok()?;
        Some(interpret(&job, &mut interpreter).ok()?.results)
    }
}

fn rounding(seed: u32) -> Perturb {
    Perturb { level: PerturbLevel::RoundingThroughNans, seed }
}

/// Each with the side that it is for. The first finds what the first side leaves undefined.
fn perturbations() -> impl Iterator<Item = (usize, Perturb)> {
    let in_turn =
        (0..MOST_PERTURBED_RUNS).flat_map(|seed| [0, 1].map(|side| (side, rounding(seed))));
    std::iter::once((0, Perturb { level: PerturbLevel::Hardware, seed: 0 })).chain(in_turn)
}

fn count_wrong(judged: &[Judged]) -> usize {
    judged.iter().filter(|one| one.judgement == Judgement::Wrong).count()
}
