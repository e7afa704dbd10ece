//! A dispatch, which runs a slice of its workgroups at a time so that it can be watched and stopped.

use std::ops::Range;

use crate::{Context, Program, Result};

/// The work of one slice for each core: a few milliseconds.
const SLICE_STEPS: u64 = 1 << 18;
/// The first workgroups may be the lightest, so a slice is at most this many times the one before.
const MOST_GROWTH: u64 = 4;
/// Nor does it have more workgroups than this for each core, however light they have been.
const MOST_WORKGROUPS: u64 = 1024;

/// Some of the workgroups of a dispatch. They are numbered along x, then y, then z.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Workgroups {
    /// Of the whole dispatch.
    pub counts: [u32; 3],
    pub numbers: Range<u64>,
}

impl Workgroups {
    pub fn all(counts: [u32; 3]) -> Self {
        Self { counts, numbers: 0..volume(counts) }
    }

    pub fn only(&self, numbers: Range<u64>) -> Self {
        Self { counts: self.counts, numbers }
    }

    /// The `index`th of `count` runs that are about equally long.
    pub fn part(&self, index: usize, count: usize) -> Self {
        let Range { start, end } = self.numbers;
        let edge =
            |at: usize| start + (u128::from(end - start) * at as u128 / count as u128) as u64;
        self.only(edge(index)..edge(index + 1))
    }

    /// Each one's `gl_WorkGroupID`.
    pub fn ids(&self) -> impl Iterator<Item = [u32; 3]> + use<> {
        let counts = self.counts;
        self.numbers.clone().map(move |number| cell(number, counts))
    }

    /// Whether the dispatch ends with them.
    pub fn are_last(&self) -> bool {
        self.numbers.end == volume(self.counts)
    }
}

/// The x, y and z of the `index`th cell of a grid.
pub fn cell(index: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let [width, height] = [width, height].map(u64::from);
    let row = index / width;
    [(index % width) as u32, (row % height) as u32, (row / height) as u32]
}

/// How many cells a grid has.
pub fn volume(size: [u32; 3]) -> u64 {
    size.iter().fold(1, |volume: u64, &extent| volume.saturating_mul(extent.into()))
}

/// A dispatch that is under way.
#[derive(Clone, Debug)]
pub struct Dispatch {
    remaining: Workgroups,
    /// The workgroups of the next slice.
    slice: u64,
}

impl Dispatch {
    pub fn new(counts: [u32; 3]) -> Self {
        Self::of(Workgroups::all(counts))
    }

    pub fn of(remaining: Workgroups) -> Self {
        Self { remaining, slice: 1 }
    }

    /// Runs the next slice. The engine must have been prepared before the first.
    pub fn advance(&mut self, program: &mut Program, context: &mut Context) -> Result<()> {
        let Range { start, end } = self.remaining.numbers;
        let stop = end.min(start.saturating_add(self.slice));
        let spent_before = context.budget.spent();
        program.engine.dispatch(&self.remaining.only(start..stop), context)?;
        self.remaining.numbers.start = stop;

        let cores = program.engine.cores() as u64;
        let steps = (context.budget.spent() - spent_before).max(1);
        let fitting = self.slice * cores * SLICE_STEPS / steps;
        self.slice = fitting.min(MOST_GROWTH * self.slice).clamp(cores, MOST_WORKGROUPS * cores);
        Ok(())
    }

    pub fn is_done(&self) -> bool {
        self.remaining.numbers.is_empty()
    }

    /// The share of its workgroups that have run.
    pub fn progress(&self) -> f32 {
        let Range { start, end } = self.remaining.numbers;
        if self.is_done() { 1.0 } else { start as f32 / end as f32 }
    }
}
