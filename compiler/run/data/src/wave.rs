//! The record of one wave, which the debugger steps through.
//!
//! A wave may take millions of steps, so only a *window* of them is kept: a checkpoint of all the
//! registers, and each write from there on. Any moment in the window can be rebuilt from those,
//! backwards as easily as forwards. While the wave runs, the window slides along by folding its
//! oldest steps into the checkpoint, until it has met its [`Goal`]. For a moment outside it, the
//! wave is replayed with another goal.

use std::collections::{BTreeMap, HashMap};

use core_pipeline::{Part, Stage};
use serde::{Deserialize, Serialize};

use crate::{Address, Counter, Goal, Runs};

/// The steps and writes that fill a window. A write takes up to 300 bytes.
const WINDOW_ENTRIES: usize = 1 << 16;

/// The invocation whose wave the debugger records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Watch {
    /// Column and row. The page counts rows as [`Picture`](crate::Picture) does; an engine gets
    /// them as its quads count them.
    Pixel([u32; 2]),
    /// The `index`th invocation of a stage before the rasteriser, in the order in which a draw
    /// launches them.
    Vertex { stage: Stage, index: u32 },
    /// By `gl_GlobalInvocationID`.
    Invocation([u32; 3]),
}

impl Watch {
    pub fn stage(self) -> Stage {
        match self {
            Self::Pixel(_) => Stage::Fragment,
            Self::Invocation(_) => Stage::Compute,
            Self::Vertex { stage, .. } => stage,
        }
    }
}

/// One instruction, or one ALU group.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub address: Address,
    /// The active lanes as it starts.
    pub exec: u64,
    pub writes: Vec<Write>,
}

/// A register's whole contents after a step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Write {
    pub register: u32,
    /// One for a scalar register, or one for each lane.
    pub values: Vec<u32>,
    /// The lanes that hold nothing defined.
    pub poison: u64,
}

impl Counter {
    const ALL: [Self; 3] = [Self::Every, Self::AnyLane, Self::WatchedLane];

    /// Whether it counts a run with these lanes active.
    pub fn counts(self, exec: u64, watched_lane: u8) -> bool {
        match self {
            Self::Every => true,
            Self::AnyLane => exec != 0,
            Self::WatchedLane => exec >> watched_lane & 1 == 1,
        }
    }
}

/// How often each instruction has run, by each [`Counter`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counts(BTreeMap<Address, [u32; 3]>);

impl Counts {
    pub fn get(&self, address: Address, counter: Counter) -> u32 {
        self.0.get(&address).map_or(0, |counts| counts[counter as usize])
    }

    /// Of the instructions that have run.
    pub fn addresses(&self) -> impl Iterator<Item = Address> {
        self.0.keys().copied()
    }

    fn add(&mut self, step: &Step, lane: u8) {
        let counts = self.0.entry(step.address).or_default();
        for counter in Counter::ALL {
            counts[counter as usize] += u32::from(counter.counts(step.exec, lane));
        }
    }

    /// Whether the step, if it is the next, is one of `runs`.
    fn is_among(&self, step: &Step, lane: u8, runs: &Runs) -> bool {
        runs.get(&step.address).is_some_and(|&(counter, earlier)| {
            counter.counts(step.exec, lane) && self.get(step.address, counter) == earlier
        })
    }
}

/// A window on what one wave did. A *position* is a number of steps from the wave's start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WaveTrace {
    pub wave_size: u8,
    /// The lane of the watched invocation.
    pub lane: u8,
    /// An engine sets it before the first step.
    pub goal: Goal,
    /// The position of the goal, once the wave has met it.
    pub reached: Option<u32>,
    /// Of the whole wave, as are `totals`.
    pub length: u32,
    pub totals: Counts,
    /// Such as `s4`, `v0` or `R1.x`; [`Write::register`] is an index into these.
    pub registers: Vec<String>,
    /// Those in the window.
    pub steps: Vec<Step>,
    /// The index of each of `registers`.
    register_indices: HashMap<String, u32>,
    /// How many of the runs of a [`Goal::LastOf`] have been.
    runs_met: usize,
    checkpoint: Checkpoint,
    /// How many steps and writes the window has.
    entries: usize,
    /// The window is in its place, and later steps are only counted.
    is_closed: bool,
}

/// The state at the start of the window.
#[derive(Clone, Debug, Default, PartialEq)]
struct Checkpoint {
    position: u32,
    /// By register; `None` if nothing has written it yet.
    registers: Vec<Option<Write>>,
    counts: Counts,
}

/// Puts a register's contents in their place in a list that may be too short yet.
fn put<T>(registers: &mut Vec<Option<T>>, register: u32, contents: T) {
    let index = register as usize;
    if index >= registers.len() {
        registers.resize_with(index + 1, || None);
    }
    registers[index] = Some(contents);
}

/// Recording.
impl WaveTrace {
    pub fn new(wave_size: u8, lane: u8) -> Self {
        Self { wave_size, lane, ..Self::default() }
    }

    /// Adds a step, to which later writes belong. `part` is the first of the executable that holds
    /// the instruction, and `offset` its place there in bytes.
    pub fn step(&mut self, part: Part, offset: u32, exec: u64) {
        let step = Step { address: (part, offset), exec, writes: Vec::new() };
        while self.entries >= WINDOW_ENTRIES && !self.is_closed {
            self.slide();
        }
        if self.reached.is_none() && self.meets_goal(&step) {
            self.reached = Some(self.length);
        }
        self.length += 1;
        self.totals.add(&step, self.lane);
        if !self.is_closed {
            self.entries += 1;
            self.steps.push(step);
        }
    }

    /// Records a write by the last step, or by the hardware if there is none yet.
    pub fn write(&mut self, name: &str, values: &[u32], poison: u64) {
        if self.is_closed {
            return;
        }
        // Registers are numbered as they are first written.
        let register = self.register_indices.get(name).copied().unwrap_or_else(|| {
            let next = self.registers.len() as u32;
            self.registers.push(name.to_owned());
            self.register_indices.insert(name.to_owned(), next);
            next
        });
        self.write_numbered(register, values, poison);
    }

    /// Like [`write`](Self::write), for an engine that numbers its registers itself.
    pub fn write_numbered(&mut self, register: u32, values: &[u32], poison: u64) {
        if self.is_closed {
            return;
        }
        let write = Write { register, values: values.to_vec(), poison };
        match self.steps.last_mut() {
            Some(step) => {
                step.writes.push(write);
                self.entries += 1;
            }
            None => put(&mut self.checkpoint.registers, register, write),
        }
    }

    fn meets_goal(&mut self, step: &Step) -> bool {
        match &self.goal {
            Goal::Step(position) => *position == self.length,
            Goal::FirstOf(runs) => self.totals.is_among(step, self.lane, runs),
            Goal::LastOf(runs) => {
                self.runs_met += usize::from(self.totals.is_among(step, self.lane, runs));
                self.runs_met == runs.len()
            }
        }
    }

    /// Folds the oldest quarter of a full window into the checkpoint. The window closes instead
    /// once that would take its goal out of its later half.
    fn slide(&mut self) {
        let quarter = self.steps.len().div_ceil(4);
        let goal = self.reached.map(|position| (position - self.checkpoint.position) as usize);
        if goal.is_some_and(|goal| goal < 3 * quarter) {
            self.is_closed = true;
            return;
        }
        for step in self.steps.drain(..quarter) {
            self.entries -= 1 + step.writes.len();
            self.checkpoint.position += 1;
            self.checkpoint.counts.add(&step, self.lane);
            for write in step.writes {
                put(&mut self.checkpoint.registers, write.register, write);
            }
        }
    }
}

/// Looking at the window.
impl WaveTrace {
    /// The step that is about to run at a position, if the window has it.
    pub fn step_at(&self, position: u32) -> Option<&Step> {
        self.steps.get(position.checked_sub(self.checkpoint.position)? as usize)
    }

    pub fn covers(&self, position: u32) -> bool {
        let end = self.checkpoint.position + self.steps.len() as u32;
        self.step_at(position).is_some() || position == end && end == self.length
    }

    fn steps_before(&self, position: u32) -> impl Iterator<Item = &Step> {
        self.steps.iter().take(position.saturating_sub(self.checkpoint.position) as usize)
    }

    /// Each register's contents at a position that the window covers; `None` if nothing has written
    /// it yet.
    pub fn registers_at(&self, position: u32) -> Vec<Option<&Write>> {
        let mut registers = self.checkpoint.registers.iter().map(Option::as_ref).collect();
        for write in self.steps_before(position).flat_map(|step| &step.writes) {
            put(&mut registers, write.register, write);
        }
        registers
    }

    /// Of the runs before a position that the window covers.
    pub fn counts_at(&self, position: u32) -> Counts {
        let mut counts = self.checkpoint.counts.clone();
        for step in self.steps_before(position) {
            counts.add(step, self.lane);
        }
        counts
    }

    /// The position of the first of `runs`, if that is in the window.
    pub fn first_of(&self, runs: &Runs) -> Option<u32> {
        let mut counts = self.checkpoint.counts.clone();
        if runs.iter().any(|(&address, &(counter, run))| run < counts.get(address, counter)) {
            return None;
        }
        for (step, position) in self.steps.iter().zip(self.checkpoint.position..) {
            if counts.is_among(step, self.lane, runs) {
                return Some(position);
            }
            counts.add(step, self.lane);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PART: Part = Part::Stage(Stage::Compute);
    const LENGTH: u32 = 200_000;

    /// A loop of four instructions. Each writes the position after it to a register of its own.
    fn record(goal: Goal) -> WaveTrace {
        let mut trace = WaveTrace { goal, ..WaveTrace::new(64, 1) };
        trace.write("start", &[7], 0);
        for position in 0..LENGTH {
            // The watched lane is active in every other iteration.
            trace.step(PART, position % 4, if position / 4 % 2 == 0 { 0b11 } else { 0b01 });
            trace.write(["a", "b", "c", "d"][position as usize % 4], &[position + 1], 0);
        }
        trace
    }

    #[test]
    fn the_window_stays_small_and_holds_the_state_around_its_goal() {
        for goal in [4000, 100_000, LENGTH] {
            let trace = record(Goal::Step(goal));
            assert_eq!(trace.length, LENGTH);
            assert!(trace.steps.len() <= WINDOW_ENTRIES / 2);
            assert!(trace.covers(goal - 4000) && trace.covers((goal + 4000).min(LENGTH)));
            let registers = trace.registers_at(goal);
            let values: Vec<u32> = registers.iter().flatten().map(|it| it.values[0]).collect();
            assert_eq!(values, [7, goal - 3, goal - 2, goal - 1, goal]);
            assert_eq!(trace.counts_at(goal).get((PART, 2), Counter::WatchedLane), goal / 8);
        }
    }

    #[test]
    fn a_goal_may_be_the_first_or_the_last_of_some_runs() {
        let runs = Runs::from([
            ((PART, 1), (Counter::WatchedLane, 20_000)),
            ((PART, 3), (Counter::Every, 20_000)),
        ]);
        let first = record(Goal::FirstOf(runs.clone()));
        assert_eq!((first.reached, first.first_of(&runs)), (Some(80_003), Some(80_003)));
        let last = record(Goal::LastOf(runs.clone()));
        assert_eq!((last.reached, last.first_of(&runs)), (Some(160_001), None));
    }
}
