//! A wave of any length, seen through a window that replays move.

use run_data::{Address, Counter, Counts, Direction, Goal, Runs, WaveTrace};

/// Runs the wave again, and records it around a goal.
pub type Replay = Box<dyn Fn(Goal) -> Option<WaveTrace>>;

pub struct Tape {
    trace: WaveTrace,
    replay: Replay,
    pub replays: u32,
}

impl Tape {
    pub fn new(trace: WaveTrace, replay: Replay) -> Self {
        Self { trace, replay, replays: 0 }
    }

    pub fn length(&self) -> u32 {
        self.trace.length
    }

    /// That of the watched invocation.
    pub fn lane(&self) -> u8 {
        self.trace.lane
    }

    pub fn totals(&self) -> &Counts {
        &self.trace.totals
    }

    /// Moves the window to a goal, and gives the goal's position.
    fn wind_to(&mut self, goal: Goal) -> Option<u32> {
        self.replays += 1;
        self.trace = (self.replay)(goal)?;
        self.trace.reached
    }

    /// A window that covers the position.
    pub fn at(&mut self, position: u32) -> &WaveTrace {
        if !self.trace.covers(position) && position <= self.length() {
            self.wind_to(Goal::Step(position));
        }
        &self.trace
    }

    /// The address and the active lanes of the step that is about to run at a position.
    pub fn step(&mut self, position: u32) -> Option<(Address, u64)> {
        if position >= self.length() {
            return None;
        }
        self.at(position).step_at(position).map(|step| (step.address, step.exec))
    }

    /// The position of the first of `runs`.
    pub fn first_of(&mut self, mut runs: Runs) -> Option<u32> {
        runs.retain(|&address, &mut (counter, run)| run < self.totals().get(address, counter));
        if runs.is_empty() {
            return None;
        }
        self.trace.first_of(&runs).or_else(|| self.wind_to(Goal::FirstOf(runs)))
    }

    /// The position of the nearest step after or before `from` whose address is wanted. However far
    /// away that is, finding it takes one replay at most.
    pub fn nearest(
        &mut self,
        from: u32,
        direction: Direction,
        is_wanted: impl Fn(Address) -> bool,
    ) -> Option<u32> {
        let length = self.length();
        let trace = self.at(from);
        let advance = |position: &u32| match direction {
            Direction::Forwards => position.checked_add(1),
            Direction::Backwards => position.checked_sub(1),
        };
        for position in std::iter::successors(advance(&from), advance) {
            match trace.step_at(position) {
                Some(step) if is_wanted(step.address) => return Some(position),
                Some(_) => {}
                None => break,
            }
        }

        // Beyond the window, it is the next or the last run of one of those addresses.
        match direction {
            Direction::Forwards => {
                let counts = trace.counts_at((from + 1).min(length));
                let next =
                    |address| (address, (Counter::Every, counts.get(address, Counter::Every)));
                let runs = trace.totals.addresses().filter(|&it| is_wanted(it)).map(next).collect();
                self.first_of(runs)
            }
            Direction::Backwards => {
                let counts = trace.counts_at(from);
                let last =
                    |address| (address, (Counter::Every, counts.get(address, Counter::Every) - 1));
                let runs: Runs = counts.addresses().filter(|&it| is_wanted(it)).map(last).collect();
                if runs.is_empty() { None } else { self.wind_to(Goal::LastOf(runs)) }
            }
        }
    }
}
