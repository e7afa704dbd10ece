//! Decides how much of a picture can be afforded.
//!
//! A pipeline is run after each of many passes, so a costly picture is only sampled: with a stride
//! of n, every nth quad of every nth row of quads is shaded. The many runs get a sparse sample, and
//! a few runs at the end a dense one.

use run_data::{Bisection, RunRequest, Symptom};
use sim::{Result, Selection};

use crate::runs::Effort;
use crate::verifier::{Scope, Verifier};

/// The strides of the samples by which a picture's cost is estimated.
const ROUGH_STRIDE: u32 = 32;
const FINE_STRIDE: u32 = 8;
/// The steps that one of the many runs after a pass may take.
const SPARSE_STEPS: u64 = 100_000;
/// The steps that one of the few runs at the end may take.
const DENSE_STEPS: u64 = 5_000_000;

/// Runs the request's pipeline after every NIR pass and then, unless `interpret` is set, on its
/// chip.
pub fn bisect(request: &RunRequest) -> Result<Bisection> {
    let mut verifier = Verifier::new(request, Effort::default())?;
    let [sparse, dense] = affordable_strides(&mut verifier);
    verifier.runs.select(every(sparse));
    let mut bisection = verifier.verify(Scope::Everything)?;
    if sparse > dense {
        bisection = look_closer(&mut verifier, bisection, every(dense))?;
    }
    if dense > 1 {
        let quads = dense * dense;
        let note = format!("the picture is so costly that only one quad in {quads} was shaded");
        bisection.notes.push(note);
    }
    Ok(Bisection { runs: verifier.runs.count(), ..bisection })
}

fn every(stride: u32) -> Selection {
    Selection { stride, ..Selection::ALL }
}

/// The least strides that keep a run within [`SPARSE_STEPS`] and within [`DENSE_STEPS`], going by
/// the cost of a sample.
fn affordable_strides(verifier: &mut Verifier) -> [u32; 2] {
    if verifier.runs.subject.is_compute() {
        return [1, 1];
    }
    let mut stride = ROUGH_STRIDE;
    verifier.runs.select(every(stride));
    // A finer sample gives a better estimate, but is only made if the rough one was cheap.
    if verifier.steps() <= SPARSE_STEPS {
        stride = FINE_STRIDE;
        verifier.runs.select(every(stride));
    }
    let steps = verifier.steps();
    [SPARSE_STEPS, DENSE_STEPS].map(|limit| least_stride(stride, steps, limit))
}

/// Halving the stride shades four times as many quads.
fn least_stride(mut stride: u32, mut steps: u64, limit: u64) -> u32 {
    while stride > 1 && 4 * steps <= limit {
        stride /= 2;
        steps *= 4;
    }
    stride
}

/// After every pass has been tried on a sparse sample, makes a few runs on a dense one.
fn look_closer(verifier: &mut Verifier, sampled: Bisection, dense: Selection) -> Result<Bisection> {
    if sampled.verdict.finding().is_some() {
        return Ok(with_more_of_the_picture(verifier, sampled, dense));
    }

    // The sample may have missed all that is drawn. Then the passes have yet to be compared.
    let has_results = verifier.runs.first().has_results();
    verifier.runs.select(dense.clone());
    if !has_results {
        return verifier.verify(Scope::Everything);
    }

    // A fault that is confined to a few pixels may have slipped through the sample.
    if let Some(row) = verifier.suspect_row() {
        // A quad has two rows, and starts on an even one.
        let first_row = row & !1;
        verifier.runs.select(Selection { rows: first_row..first_row + 2, ..dense.clone() });
        let followed = verifier.verify(Scope::Everything)?;
        if followed.verdict.finding().is_some() {
            return Ok(with_more_of_the_picture(verifier, followed, dense));
        }
    }

    verifier.runs.select(dense);
    let on_chip = verifier.verify(Scope::Chip)?;
    Ok(if on_chip.verdict.finding().is_some() { on_chip } else { sampled })
}

/// The same finding with fuller pictures to show, if the dense sample bears it out.
fn with_more_of_the_picture(
    verifier: &mut Verifier,
    sampled: Bisection,
    dense: Selection,
) -> Bisection {
    verifier.runs.select(dense);
    if let Some(finding) = sampled.verdict.finding()
        && finding.symptom == Symptom::Mismatch
        && let Ok(again) = verifier.verify(Scope::Suspect(finding))
        && again.verdict.finding().is_some_and(|found| found.pass == finding.pass)
    {
        return again;
    }
    sampled
}
