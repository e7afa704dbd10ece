//! Compares the results of two runs, and allows for what the source language leaves open.
//!
//! How much that is, is measured: runs that take [`PerturbLevel`] show how far each result can move in
//! a correct implementation. A difference within a few times that is no mismatch. Where a result
//! can move a long way, nothing can be said of it, so such differences are counted apart.

use std::rc::Rc;

use core_source::Diagnostic;
use run_data::{Difference, Picture};
use sim::Plane;
use sim::tolerance::is_above_chance;
use sim_nir::{Perturb, PerturbLevel};

use crate::results::{Observation, Run};

/// An undefined colour is black in one run and bright in the other.
const UNDEFINED_RUNS: u32 = 2;
const ROUNDING_RUNS: u32 = 5;

/// A plain run, and runs of the same code that are as right as it is.
pub struct Allowance {
    plain: Rc<Run>,
    /// Each takes the liberties in another way.
    doubting: Vec<Run>,
    level: PerturbLevel,
}

pub struct Mismatch {
    /// How many texels or words are wrong.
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
    pub fn measure(plain: Rc<Run>, level: PerturbLevel, run: impl Fn(Perturb) -> Run) -> Self {
        let count = if level == PerturbLevel::Undefined { UNDEFINED_RUNS } else { ROUNDING_RUNS };
        let doubting = (0..count).map(|seed| run(Perturb { level, seed })).collect();
        Self { plain, doubting, level }
    }

    fn runs(&self) -> impl Iterator<Item = &Run> {
        std::iter::once(&*self.plain).chain(&self.doubting)
    }

    /// The first sign of an undefined value.
    pub fn warning(&self) -> Option<&Diagnostic> {
        self.runs().find_map(|run| run.warnings.first().or(run.error.as_ref()))
    }

    /// Whether undefined values have spoilt no more of an observation than their own pixels.
    fn is_reliable(&self, observation: usize) -> bool {
        self.runs().all(|run| run.observations.get(observation).is_some_and(|it| !it.is_tainted))
    }

    /// The share of the results, from 0 to 1, that rest on undefined values.
    pub fn undefined_share(&self) -> f32 {
        self.plain.mean_of_written(|observation| {
            if self.is_reliable(observation) {
                self.doubting[0].observations[observation].undefined_share()
            } else {
                1.0
            }
        })
    }

    /// One plane of the plain run, paired with the same plane of each perturbed run.
    fn alternatives(&self, observation: usize, plane: usize) -> Vec<[&Plane; 2]> {
        let Some(plain) = self.plain.plane(observation, plane) else { return Vec::new() };
        let doubting = self.doubting.iter().filter_map(|run| run.plane(observation, plane));
        doubting.map(|doubting| [plain, doubting]).collect()
    }

    /// The largest mismatch that one of the perturbed runs has, when the others are its allowance.
    fn chance_mismatch(&self, observation: usize, plane: usize) -> usize {
        if self.level == PerturbLevel::Undefined {
            return 0;
        }
        let alternatives = self.alternatives(observation, plane);
        let against_the_rest = |left_out: usize| {
            let mut rest = alternatives.clone();
            let [plain, doubting] = rest.remove(left_out);
            plain.contrast(doubting, &rest).wrong
        };
        (0..alternatives.len()).map(against_the_rest).max().unwrap_or(0)
    }
}

/// How many results differ, with nothing allowed for. A run that failed is as far off as can be.
pub fn distance(expected: &Run, found: &Run) -> usize {
    if found.error.is_some() {
        return usize::MAX;
    }
    compare(expected, found, &[]).mismatch.map_or(0, |mismatch| mismatch.count)
}

/// With no allowance, only what a picture's eight bits would hide may differ.
pub fn compare(expected: &Run, found: &Run, allowances: &[&Allowance]) -> Comparison {
    let mut excused_shares = vec![0.0; expected.observations.len()];
    let observations = expected.observations.iter().zip(&found.observations);
    for (index, (expected, found)) in observations.enumerate() {
        match compare_observations(index, expected, found, allowances) {
            Comparison { mismatch: None, excused } => excused_shares[index] = excused,
            differs => return differs,
        }
    }
    Comparison { mismatch: None, excused: expected.mean_of_written(|index| excused_shares[index]) }
}

/// `index` is the place of the two observations in their runs.
fn compare_observations(
    index: usize,
    expected: &Observation,
    found: &Observation,
    allowances: &[&Allowance],
) -> Comparison {
    let is_reliable = allowances.iter().all(|allowance| allowance.is_reliable(index));
    let mut excused = 0;
    for (plane, (right, actual)) in expected.planes.iter().zip(&found.planes).enumerate() {
        let alternatives: Vec<_> =
            allowances.iter().flat_map(|allowance| allowance.alternatives(index, plane)).collect();
        let contrast = right.contrast(actual, &alternatives);
        // This takes a comparison for each perturbed run, so it is left until it matters.
        let by_chance = || -> usize {
            allowances.iter().map(|allowance| allowance.chance_mismatch(index, plane)).sum()
        };
        if is_reliable && contrast.wrong > 0 && is_above_chance(contrast.wrong, by_chance()) {
            let mismatch = Mismatch {
                count: contrast.wrong,
                share: expected.share(contrast.wrong),
                differences: contrast.differences,
                row: contrast.worst_row,
                expected: right.picture(),
                found: actual.picture(),
            };
            return Comparison { mismatch: Some(mismatch), excused: 0.0 };
        }
        excused += contrast.wrong + contrast.excused;
    }
    Comparison { mismatch: None, excused: expected.share(excused) }
}
