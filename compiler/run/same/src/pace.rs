//! Decides how large a round is, how long it may run, and how many there are.
//!
//! Work is counted in steps and not in time, so that the verdict is the same on every machine.

use crate::generate::MAX_SCALE;

/// The steps that one run is meant to take.
const AIMED_STEPS: u64 = 40_000;
/// Random data often makes a loop endless, so a run's limit starts low, and grows only while no
/// run has shown what the shaders need.
const FIRST_STEP_LIMIT: u64 = 1 << 16;
const LAST_STEP_LIMIT: u64 = 1 << 24;
const OWN_DISPATCH_LIMIT: u64 = 1 << 26;
/// A run may take this many times as long as those before it.
const HEADROOM: u64 = 8;
/// Rounds go on while, for any of these rows, there have been fewer rounds and less effort.
const ROUNDS_AND_EFFORTS: [(u32, u64); 4] =
    [(128, 1_000_000), (32, 12_000_000), (16, 50_000_000), (4, 200_000_000)];
/// Another such row, for as long as some code has not been reached.
const IN_SEARCH_OF_CODE: (u32, u64) = (512, 3_000_000);

pub struct Pace {
    /// Those that were started.
    pub rounds: u32,
    /// Those in which both sides ran to their ends.
    pub completed: u32,
    /// All the work so far, in steps.
    pub effort: u64,
    pub scale: u32,
    pub step_limit: u64,
    /// The most steps that a run has taken, for each unit of its scale.
    unit_cost: u64,
}

impl Pace {
    /// The user's own dispatch may be of any size.
    pub fn new(has_own_dispatch: bool) -> Self {
        let step_limit = if has_own_dispatch { OWN_DISPATCH_LIMIT } else { FIRST_STEP_LIMIT };
        Self { rounds: 0, completed: 0, effort: 0, scale: 1, step_limit, unit_cost: 1 }
    }

    /// `steps` are those of the longer run.
    pub fn note_completed(&mut self, steps: u64, is_extreme: bool) {
        self.completed += 1;
        // Large counts say little of what the usual round costs.
        if !is_extreme || self.completed == 1 {
            self.unit_cost = self.unit_cost.max(steps / u64::from(self.scale));
        }
        self.scale = (AIMED_STEPS / self.unit_cost).clamp(1, MAX_SCALE.into()) as u32;
        let expected = self.unit_cost * u64::from(self.scale);
        self.step_limit = self.step_limit.max(HEADROOM * expected);
    }

    pub fn note_exhausted(&mut self) {
        // The first rounds to end may all have left early.
        if self.completed <= self.rounds / 4 {
            self.step_limit = self.step_limit.max((4 * self.step_limit).min(LAST_STEP_LIMIT));
        }
    }

    /// From 0 to 1, at which there have been enough rounds.
    pub fn progress(&self, has_unreached_code: bool) -> f32 {
        let rows =
            ROUNDS_AND_EFFORTS.into_iter().chain(has_unreached_code.then_some(IN_SEARCH_OF_CODE));
        let share = |(rounds, effort): (u32, u64)| {
            (self.rounds as f32 / rounds as f32).max(self.effort as f32 / effort as f32)
        };
        rows.map(share).fold(1.0, f32::min)
    }
}
