//! Looks for a race that only one of two compute shaders has.
//!
//! The interpreter runs the lanes of a wave in step and the waves in one order, so a shader that
//! has lost a `barrier()` may well give the right values here, and wrong ones on a GPU. So the
//! first workgroup of some rounds is run again under the profile's race detector.
//!
//! Memory on which both sides race says nothing, since generated indices often collide. Nor do two
//! stores, which mostly write the same value.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use core_listing::InstrId;
use core_pipeline::Stage;
use itertools::Itertools;
use profile::{Auditor, Races};
use run_data::Sameness;
use sim::{AccessKind, Budget, Context, Engine, Workgroups};
use sim_nir::{Incident, Interpreter, Memory, RunOptions, Synchronisation, Witness};

use crate::execution::Job;
use crate::generate::{Launch, Trial};
use crate::side::Side;

/// One for each style of numbers.
const MOST_ROUNDS: u32 = 16;
/// No further round is searched once so many steps are spent, and no run takes more.
const ALLOWANCE: u64 = 1 << 22;

/// For each memory, the first two instructions that raced on it.
type Raced = BTreeMap<Memory, [InstrId; 2]>;

#[derive(Default)]
pub struct RaceSearch {
    rounds: u32,
    steps: u64,
    raced: [Raced; 2],
}

impl RaceSearch {
    pub fn add(&mut self, sides: &[Side; 2], trial: &Trial) {
        let Launch::Dispatch(workgroups) = trial.launch else { return };
        if self.rounds >= MOST_ROUNDS || self.steps >= ALLOWANCE {
            return;
        }
        self.rounds += 1;
        let found = [0, 1].map(|index| {
            let mut context = Context {
                resources: trial.memory.resources_for(index),
                budget: Budget::new(ALLOWANCE, ALLOWANCE),
                ..Context::default()
            };
            let raced = races_in_first_workgroup(&sides[index], workgroups[index], &mut context);
            self.steps += context.budget.spent();
            raced
        });
        // A side that did not end may have had the other's race still before it.
        if let [Ok(first), Ok(second)] = found {
            self.raced[0].extend(first);
            self.raced[1].extend(second);
        }
    }

    /// Why values that agree do not show that the two are the same.
    pub fn doubt(&self, sides: &[Side; 2]) -> Option<String> {
        [1, 0].into_iter().find_map(|index| {
            let is_its_own =
                |(memory, _): &(&Memory, _)| !self.raced[1 - index].contains_key(memory);
            let (memory, instrs) = self.raced[index].iter().find(is_its_own)?;
            let side = &sides[index];
            let trace = &side.shader(Stage::Compute)?.trace;
            let lines = instrs.iter().filter_map(|&instr| side.line_of(trace.span(instr)));
            let lines = lines.map(|it| format!("{}:{}", it.file, it.line)).dedup().join(" and ");
            let place = if lines.is_empty() { lines } else { format!(" ({lines})") };
            let memory = if *memory == Memory::Shared { "shared memory" } else { "a buffer" };
            Some(format!(
                "only the {} has a race on {memory}{place}, so its results depend on timing",
                Sameness::SIDES[index]
            ))
        })
    }
}

fn races_in_first_workgroup(
    side: &Side,
    workgroups: [u32; 3],
    context: &mut Context,
) -> sim::Result<Raced> {
    races_in(side, |interpreter| {
        interpreter.prepare(context)?;
        interpreter.dispatch(&Workgroups::all(workgroups).only(0..1), context)
    })
}

/// Whether a whole run has a race.
pub fn has_race(job: &Job) -> bool {
    let run = |interpreter: &mut Interpreter| job.run(interpreter).map_err(|it| it.error).map(drop);
    races_in(job.side, run).is_ok_and(|raced| !raced.is_empty())
}

fn races_in(
    side: &Side,
    run: impl FnOnce(&mut Interpreter) -> sim::Result<()>,
) -> sim::Result<Raced> {
    let races = Races::new(side.wave_size().into());
    let listener = Rc::new(RefCell::new(Listener { races, raced: Raced::new() }));
    let auditor: Auditor = listener.clone();
    let run_options = RunOptions { auditor: Some(&auditor), ..RunOptions::default() };
    run(&mut side.interpreter(run_options)?)?;
    Ok(std::mem::take(&mut listener.borrow_mut().raced))
}

struct Listener {
    races: Races,
    raced: Raced,
}

impl sim_nir::Auditor for Listener {
    fn begin_group(&mut self) {
        self.races.begin_group();
    }

    fn synchronise(&mut self, index: u32, what: Synchronisation) {
        self.races.synchronise(index, what);
    }

    fn note(&mut self, Witness { instr, invocation, index }: Witness, incident: Incident) {
        let Incident::Access { memory, offset, kind, is_atomic } = incident else { return };
        self.races.touch(
            (instr, kind, is_atomic),
            (invocation, index),
            (memory, offset),
            |old, new| {
                if [old.kind, new.kind] != [AccessKind::Store; 2] {
                    self.raced.entry(memory).or_insert([old.instr, new.instr]);
                }
            },
        );
    }
}
