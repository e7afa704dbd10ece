//! Compares what a source means with machine code that another compiler made of it.
//!
//! Where such code expects its arguments may be known only in part, so there may be several
//! *readings* of it, each an engine. A round in which a reading gives other values than the source
//! is a *strike* against it. The code agrees if some reading has none, and it is wrong only if
//! every reading has struck out.

use core_pipeline::Slot;
use core_session::Session;
use core_source::Diagnostic;
use half::f16;
use run_data::{Divergence, Inputs, Variant};
use sim::Engine;
use sim_nir::{Interpreter, RunOptions};

use crate::comparer::is_objection;
use crate::contrast::Judgement;
use crate::describe::Describer;
use crate::execution::{Failure, Job};
use crate::generate::{self, Constants, Generator, Given, Trial};
use crate::matching::Matching;
use crate::pace::Pace;
use crate::races::has_race;
use crate::reach::Unreached;
use crate::results::{Place, Results, Value};
use crate::round::{self, Judged, Meaning, Round};
use crate::side::{self, Machine, Side};
use crate::tally::Tally;

/// A rounding that no perturbed run imitates may strike once, but hardly twice.
const STRIKES_TO_BE_OUT: u32 = 2;
/// Floats always agree if they are apart by no more than this part of their size, or of 1.
const NEGLIGIBLE: f32 = 1e-6;
/// The step from one half to the next, as a part of their size.
const HALF_STEP: f32 = 1.0 / 1024.0;

/// The ways in which the code may be launched, the likeliest first.
pub trait Readings {
    fn count(&self) -> usize;

    /// The storage images whose formats the code counts on: each binding number, with the channels
    /// that its format has.
    fn image_channels(&self) -> &[(u32, u8)];

    /// The interpreter is for the stages that the code does not have.
    fn engine(&self, index: usize, interpreter: Interpreter) -> sim::Result<Box<dyn Engine>>;
}

/// What the format of a colour target does to one of its channels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    /// It is exported as a half.
    Narrowed,
    /// The shader's value is not exported.
    Dropped,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColourLoss {
    pub location: u8,
    pub component: u8,
    pub loss: Loss,
}

pub enum CodeOutcome {
    Agrees {
        values: u64,
        rounds: u32,
        notes: Vec<String>,
    },
    /// The source's value comes first.
    Differs(Divergence),
    Faults(String),
    CannotTell(String),
}

enum Strike {
    /// With the number of values that were wrong in its round.
    Differs(Box<Divergence>, usize),
    Fails(Failure),
}

#[derive(Default)]
struct Record {
    strikes: u32,
    first_strike: Option<Strike>,
    agreed_rounds: u32,
    tally: Tally,
}

pub struct CodeComparer {
    /// The rest of this crate compares two sides. Here both are the source.
    sides: [Side; 2],
    interpreter: Interpreter,
    generator: Generator,
    pace: Pace,
    unreached: Unreached,
    readings: Box<dyn Readings>,
    losses: Vec<ColourLoss>,
    /// One for each reading.
    records: Vec<Record>,
    /// The reading that ran last, with its index.
    current: Option<(usize, Machine)>,
    /// Our own compiler's code for the source, once it is needed.
    control: Option<sim::Result<Machine>>,
    /// The rounds that were left out, and the reason for the first.
    skipped: u32,
    why_skipped: Option<String>,
    /// Those of them in which the code had differed.
    excused: u32,
}

impl CodeComparer {
    pub fn new(
        variant: &Variant,
        readings: Box<dyn Readings>,
        losses: Vec<ColourLoss>,
    ) -> sim::Result<Self> {
        let make_side = || {
            let subject = side::read(variant)?;
            let patch_points = side::patch_points_needed(&subject)?;
            Side::new(subject, patch_points, false).map(|(side, _)| side)
        };
        let sides = [make_side()?, make_side()?];
        let matching = Matching::new(&sides);
        generate::check_size(&matching, None).map_err(Diagnostic::error)?;
        let interpreter = sides[0].interpreter(RunOptions::default())?;
        Ok(Self {
            generator: Generator {
                matching,
                constants: Constants::of(&sides),
                dispatch: None,
                given: Given::alternatives(&sides[0], &Inputs::default())?,
                are_engines_alike: false,
            },
            pace: Pace::new(false),
            unreached: Unreached::new(&interpreter),
            records: (0..readings.count()).map(|_| Record::default()).collect(),
            current: None,
            control: None,
            skipped: 0,
            why_skipped: None,
            excused: 0,
            sides,
            interpreter,
            readings,
            losses,
        })
    }

    /// Plays one round, and gives the outcome once there is one.
    pub fn advance(&mut self) -> Option<CodeOutcome> {
        let is_over = self.records.iter().all(|record| record.strikes >= STRIKES_TO_BE_OUT);
        if is_over || self.progress() >= 1.0 {
            return Some(self.conclude());
        }
        let mut trial = self.generator.trial(&self.sides, self.pace.rounds, self.pace.scale);
        for &(binding, channels) in self.readings.image_channels() {
            trial.memory.narrow_images(binding, channels);
        }
        self.pace.rounds += 1;
        self.pace.effort += trial.effort();
        if let Err(reason) = self.play_round(&trial) {
            self.skipped += 1;
            self.why_skipped.get_or_insert(reason);
        }
        None
    }

    /// From 0 to 1. A difference ends the work early.
    pub fn progress(&self) -> f32 {
        self.pace.progress(false)
    }

    /// Fails with the reason why the round says nothing about the code.
    fn play_round(&mut self, trial: &Trial) -> Result<(), String> {
        let step_limit = self.pace.step_limit;
        let jobs = [0, 1].map(|index| Job { side: &self.sides[index], index, trial, step_limit });
        let meaning = round::interpret(&jobs[0], &mut self.interpreter).map_err(|failure| {
            self.pace.effort += failure.steps;
            if failure.is_exhausted {
                self.pace.note_exhausted();
            }
            format!("the source does not run to its end: {}", failure.error.message)
        })?;
        self.pace.effort += 2 * meaning.steps;
        self.pace.note_completed(meaning.steps, trial.is_extreme);
        let meanings = [meaning.clone(), meaning];
        let meaning = &meanings[0];
        let describer = Describer { sides: &self.sides, trial, meanings: &meanings };
        let mut round = Round::new(jobs, &meanings);

        let mut order: Vec<usize> = (0..self.records.len()).collect();
        order.retain(|&index| self.records[index].strikes < STRIKES_TO_BE_OUT);
        order.sort_by_key(|&index| self.records[index].strikes);
        let mut strikes = Vec::new();
        let mut has_agreed = false;
        for index in order {
            let machine = match self.current.take() {
                Some((last, machine)) if last == index => machine,
                _ => machine_of(&*self.readings, index, &self.sides[0]).map_err(|it| it.message)?,
            };
            let (_, machine) = self.current.insert((index, machine));
            match judge(&mut round, &jobs[1], machine, &self.losses, &describer) {
                Ok(judged) => {
                    self.pace.effort += judged.len() as u64;
                    self.records[index].agreed_rounds += 1;
                    self.records[index].tally.add(&judged, &describer);
                    self.unreached.add(&meaning.evidence);
                    has_agreed = true;
                    break;
                }
                Err(strike) => strikes.push((index, strike)),
            }
        }

        let mut excuse = None;
        if let Some((_, strike)) = strikes.first().filter(|_| !has_agreed) {
            let control = self.control.get_or_insert_with(|| own_machine(&self.sides[0]));
            excuse = excuse_by_source(strike, &jobs[0], meaning).or_else(|| {
                let ours = judge(&mut round, &jobs[1], control.as_mut().ok()?, &[], &describer);
                ours.is_err().then_some("Shaderscope's own code differs from the source too")
            });
        }
        self.pace.effort += round.effort;
        if let Some(excuse) = excuse {
            self.excused += 1;
            return Err(format!("the results differ, but {excuse}"));
        }
        for (index, strike) in strikes {
            self.records[index].strikes += 1;
            self.records[index].first_strike.get_or_insert(strike);
        }
        Ok(())
    }

    fn conclude(&self) -> CodeOutcome {
        if let Some(record) = self.records.iter().find(|record| record.strikes == 0) {
            return self.agreement(record);
        }
        let is_out = self.records.iter().all(|record| record.strikes >= STRIKES_TO_BE_OUT);
        // The reading that is least wrong is likeliest to be the true one.
        let strikes = self.records.iter().filter_map(|it| Some((it, it.first_strike.as_ref()?)));
        let mildest = strikes.min_by_key(|(record, strike)| match strike {
            Strike::Differs(_, wrong) => (record.strikes, *wrong),
            Strike::Fails(_) => (record.strikes, usize::MAX),
        });
        match mildest.map(|(_, strike)| strike) {
            None => CodeOutcome::CannotTell("there is no way to launch the code".to_owned()),
            Some(Strike::Differs(divergence, _)) if is_out => {
                CodeOutcome::Differs(Divergence::clone(divergence))
            }
            Some(Strike::Differs(divergence, _)) => {
                let Divergence { what, values: [source, code], .. } = &**divergence;
                CodeOutcome::CannotTell(format!(
                    "the results differ on only one set of data, as rounding may make them: \
                     {what} is {source} by the source, and {code} by the code"
                ))
            }
            Some(Strike::Fails(Failure { error, is_exhausted, .. })) => {
                if *is_exhausted {
                    let reason = "the code runs far longer than its source, and may never end";
                    CodeOutcome::CannotTell(reason.to_owned())
                } else if is_out && is_objection(error) {
                    CodeOutcome::Faults(error.message.clone())
                } else {
                    CodeOutcome::CannotTell(format!("the emulator stops at {}", error.message))
                }
            }
        }
    }

    /// The outcome for a reading without a strike.
    fn agreement(&self, record: &Record) -> CodeOutcome {
        let values = record.tally.compared();
        let rounds = record.agreed_rounds;
        if values == 0 || self.excused > rounds {
            let reason = self.why_skipped.as_deref().unwrap_or("the source gives no defined value");
            return CodeOutcome::CannotTell(reason.to_owned());
        }
        let mut notes: Vec<String> = record.tally.notes("the source").collect();
        if let Some(reason) = &self.why_skipped {
            notes.push(format!("{} more sets of data were left out: {reason}", self.skipped));
        }
        let shader = self.sides[0].own_shaders().next_back();
        if shader.is_some_and(|shader| self.unreached.has_some_of(shader)) {
            notes.push("no data reached some of the source's code".to_owned());
        }
        CodeOutcome::Agrees { values, rounds, notes }
    }
}

fn machine_of(readings: &dyn Readings, index: usize, side: &Side) -> sim::Result<Machine> {
    let engine = readings.engine(index, side.interpreter(RunOptions::default())?)?;
    Ok(Machine { engine, params: Vec::new() })
}

fn own_machine(side: &Side) -> sim::Result<Machine> {
    let subject = &side.subject;
    Machine::new(subject, &side.linked, &mut Session::new(subject.target, &subject.options))
}

/// Runs the code, and gives the judgements of its results unless one is wrong.
fn judge(
    round: &mut Round,
    job: &Job,
    machine: &mut Machine,
    losses: &[ColourLoss],
    describer: &Describer,
) -> Result<Vec<Judged>, Strike> {
    let meaning = &describer.meanings[0];
    let exported = round::emulate(job, machine, meaning).map_err(Strike::Fails)?;
    let restored = make_up_for(losses, &exported, &meaning.results, job.trial);
    let mut judged = round.compare_code([&meaning.results, &restored]);
    // The stages before the rasteriser are not the code's.
    judged.retain(|one| !one.place.is_of_geometry());
    for one in judged.iter_mut().filter(|one| are_all_but_equal(one.values)) {
        one.judgement = Judgement::Agrees;
    }
    let mut wrong = judged.iter().filter(|one| one.judgement == Judgement::Wrong);
    let Some(&Judged { place, values: [meant, _], judgement }) = wrong.next() else {
        return Ok(judged);
    };
    let values = [meant, exported.get(place, &job.trial.memory)];
    let divergence = describer.divergence(&Judged { place, values, judgement });
    Err(Strike::Differs(Box::new(divergence), 1 + wrong.count()))
}

/// A compiler may reorder a sum that cancels exactly, where no perturbed run finds any error.
fn are_all_but_equal(values: [Value; 2]) -> bool {
    let [Some(first), Some(second)] = values else { return false };
    let gap = (first.float() - second.float()).abs();
    first.is_float() && first.double.is_none() && gap <= NEGLIGIBLE * first.float().abs().max(1.0)
}

/// Moves each colour towards the source's, by as much as the target's format can have moved it.
fn make_up_for(
    losses: &[ColourLoss],
    exported: &Results,
    meant: &Results,
    trial: &Trial,
) -> Results {
    let mut results = exported.clone();
    for (place, value) in &mut results.0 {
        let Place::Pixel { location, .. } = *place else { continue };
        let is_here = |it: &&ColourLoss| {
            Slot::FragData(it.location) == location.slot && it.component == location.component
        };
        let Some(ColourLoss { loss, .. }) = losses.iter().find(is_here) else { continue };
        match (loss, meant.get(*place, &trial.memory), value) {
            (Loss::Dropped, meant, value) => *value = meant,
            (Loss::Narrowed, Some(meant), Some(value)) => {
                value.bits = nearest_with_half(value.float(), meant.float()).to_bits();
            }
            _ => {}
        }
    }
    results
}

/// Of the floats that may have been narrowed to `half`, the nearest to `wanted`.
fn nearest_with_half(half: f32, wanted: f32) -> f32 {
    let step = half.abs().max(f16::MIN_POSITIVE.to_f32()) * HALF_STEP;
    let is_saturated = half.abs() >= f16::MAX.to_f32() && wanted / half.signum() > half.abs();
    if is_saturated {
        wanted
    } else if half.is_finite() && !wanted.is_nan() {
        wanted.clamp(half - step, half + step)
    } else {
        half
    }
}

/// Why the source allows the code to do what it did, if it does.
fn excuse_by_source(strike: &Strike, job: &Job, meaning: &Meaning) -> Option<&'static str> {
    // An undefined value may well lead to an endless loop, or to poison in an export.
    let has_undefined =
        meaning.has_warnings || meaning.results.0.iter().any(|(_, value)| value.is_none());
    if has_undefined && matches!(strike, Strike::Fails(it) if is_objection(&it.error)) {
        return Some("the source leaves a value undefined");
    }
    has_race(job).then_some("the source has a race, so that they depend on timing")
}
