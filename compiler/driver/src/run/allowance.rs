//! Compares the results of two runs, and allows for what the source language leaves open.
//!
//! How much that is, is measured: runs that take [`Liberties`] show how far each result can move in a correct
//! implementation. A difference within a few times that is no mismatch. Where a result can move a long way, nothing can
//! be said of it, so such differences are counted apart.

use std::rc::Rc;

use core_source::Diagnostic;
use run_data::{Difference, Picture};
use sim::{Contrast, Plane};
use sim_nir::{Doubt, Liberties};

use super::results::Run;

/// An undefined colour is black in one run and bright in the other.
const UNDEFINED_RUNS: u32 = 2;
const ROUNDING_RUNS: u32 = 5;
/// A mismatch must be this many times as large as any that chance makes among the doubting runs themselves.
const ABOVE_CHANCE: usize = 4;

/// A plain run, and runs of the same code that are as right as it is.
pub struct Allowance {
    plain: Rc<Run>,
    doubting: Vec<Run>,
    liberties: Liberties,
}

pub struct Mismatch {
    pub count: usize,
    /// That count as a part of the results, from 0 to 1.
    pub share: f32,
    pub differences: Vec<Difference>,
    /// The framebuffer's row in which most of it lies.
    pub row: Option<u32>,
    pub expected: Option<Picture>,
    pub found: Option<Picture>,
}

#[derive(Default)]
pub struct Comparison {
    /// In the first plane that has one.
    pub mismatch: Option<Mismatch>,
    /// The share of the results, from 0 to 1, that differ but could be anything.
    pub excused: f32,
}

impl Allowance {
    pub fn measure(plain: Rc<Run>, liberties: Liberties, run: impl Fn(Doubt) -> Run) -> Self {
        let count = if liberties == Liberties::Undefined { UNDEFINED_RUNS } else { ROUNDING_RUNS };
        let doubting = (0..count).map(|seed| run(Doubt { liberties, seed })).collect();
        Self { plain, doubting, liberties }
    }

    fn runs(&self) -> impl Iterator<Item = &Run> {
        std::iter::once(&*self.plain).chain(&self.doubting)
    }

    /// The first sign of an undefined value.
    pub fn warning(&self) -> Option<&Diagnostic> {
        self.runs().find_map(|run| run.warnings.first().or(run.error.as_ref()))
    }

    /// Whether undefined values have spoilt no more of an observation than their own pixels.
    fn is_reliable(&self, at: usize) -> bool {
        self.runs()
            .all(|run| run.observations.get(at).is_some_and(|observation| !observation.is_tainted))
    }

    /// The share of the results, from 0 to 1, that rest on undefined values.
    pub fn undefined_share(&self) -> f32 {
        let share = |at: usize| match self.is_reliable(at) {
            true => self.doubting[0].observations[at].undefined_share(),
            false => 1.0,
        };
        self.plain.mean_of_written(share)
    }

    fn alternatives(&self, at: usize, plane: usize) -> Vec<[&Plane; 2]> {
        let pair = |run| Some([self.plain.plane(at, plane)?, Run::plane(run, at, plane)?]);
        self.doubting.iter().filter_map(pair).collect()
    }

    /// The largest mismatch that one of the doubting runs has, when the others are its allowance. A few runs miss what
    /// rounding seldom does, such as lighting a star where a hash passes 0.99.
    fn chance_mismatch(&self, at: usize, plane: usize) -> usize {
        if self.liberties == Liberties::Undefined {
            return 0;
        }
        let alternatives = self.alternatives(at, plane);
        let against_the_rest = |left_out: usize| {
            let mut rest = alternatives.clone();
            let [plain, doubting] = rest.remove(left_out);
            plain.contrast(doubting, &rest).wrong
        };
        (0..alternatives.len()).map(against_the_rest).max().unwrap_or(0)
    }
}

/// With no allowance, only what a picture's eight bits would hide may differ.
pub fn compare(expected: &Run, found: &Run, allowances: &[&Allowance]) -> Comparison {
    let mut excused_shares = vec![0.0; expected.observations.len()];
    for (at, (observation, other)) in
        expected.observations.iter().zip(&found.observations).enumerate()
    {
        let is_reliable = allowances.iter().all(|allowance| allowance.is_reliable(at));
        let mut excused = 0;
        for (plane, (expected, found)) in observation.planes.iter().zip(&other.planes).enumerate() {
            let alternatives: Vec<_> =
                allowances.iter().flat_map(|it| it.alternatives(at, plane)).collect();
            let Contrast { wrong, differences, worst_row, excused: unstable } =
                expected.contrast(found, &alternatives);
            let by_chance =
                || allowances.iter().map(|it| it.chance_mismatch(at, plane)).sum::<usize>();
            if is_reliable && wrong > 0 && wrong > ABOVE_CHANCE * by_chance() {
                let [expected, found] = [expected, found].map(Plane::picture);
                let share = observation.share(wrong);
                let mismatch =
                    Mismatch { count: wrong, share, differences, row: worst_row, expected, found };
                return Comparison { mismatch: Some(mismatch), excused: 0.0 };
            }
            excused += wrong + unstable;
        }
        excused_shares[at] = observation.share(excused);
    }
    Comparison { mismatch: None, excused: expected.mean_of_written(|at| excused_shares[at]) }
}
