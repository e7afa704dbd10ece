//! Verification: runs a pipeline after every pass and on the chip, and names the first pass that goes wrong.
//!
//! A pass is blamed for what its validator, the interpreter or the emulator objects to, or for a change in the
//! results. This file decides how much of a picture can be afforded; [`verifier`] does the comparing.

mod coverage;
mod history;
mod verifier;

use run_data::{Bisection, RunRequest, Symptom};
use sim::{Result, Selection};

pub(super) use verifier::{Effort, Scope, Verifier};

/// The second is tried only if the first is cheap.
const SAMPLING_STRIDES: [u32; 2] = [32, 8];
/// The steps that one of the many runs after a pass may take, and one of the few at the end.
const STEP_ALLOWANCES: [u64; 2] = [100_000, 5_000_000];

/// Runs the request's pipeline after every NIR pass and then, unless `interpret` is set, on its chip.
pub fn bisect(request: &RunRequest) -> Result<Bisection> {
    let mut verifier = Verifier::new(request, Effort::default())?;
    let [sparse, dense] = affordable_strides(&mut verifier);
    let mut bisection = verifier.shading(every(sparse)).verify(Scope::Everything)?;
    if sparse > dense {
        bisection = look_closer(&mut verifier, bisection, every(dense))?;
    }
    if dense > 1 {
        bisection.notes.push(format!(
            "the picture is so costly that only one quad in {} was shaded",
            dense * dense
        ));
    }
    Ok(Bisection { runs: verifier.runs(), ..bisection })
}

fn every(stride: u32) -> Selection {
    Selection { stride, ..Selection::ALL }
}

/// The least strides that keep a run within each of [`STEP_ALLOWANCES`], going by the cost of a sample.
fn affordable_strides(verifier: &mut Verifier) -> [u32; 2] {
    if verifier.is_compute() {
        return [1, 1];
    }
    let mut steps = 0;
    let mut sampled = 1;
    for stride in SAMPLING_STRIDES {
        if steps <= STEP_ALLOWANCES[0] {
            steps = verifier.shading(every(stride)).steps();
            sampled = stride;
        }
    }
    STEP_ALLOWANCES.map(|allowance| {
        let fits = |&stride: &u32| steps * u64::from(sampled / stride).pow(2) <= allowance;
        (0..sampled.ilog2()).map(|power| 1 << power).find(fits).unwrap_or(sampled)
    })
}

/// After every pass has been tried on a sparse sample, makes a few runs on a dense one.
fn look_closer(verifier: &mut Verifier, sampled: Bisection, dense: Selection) -> Result<Bisection> {
    if sampled.verdict.finding().is_some() {
        return Ok(with_whole_pictures(verifier.shading(dense), sampled));
    }
    // The sample may have missed all that is drawn. Then the passes have yet to be compared.
    if !verifier.has_results() {
        return verifier.shading(dense).verify(Scope::Everything);
    }
    // A fault that is confined to a few pixels may have slipped through the sample.
    if let Some(row) = verifier.shading(dense.clone()).suspect_row() {
        let quads = Selection { rows: row & !1..(row | 1) + 1, ..dense.clone() };
        let followed = verifier.shading(quads).verify(Scope::Everything)?;
        if followed.verdict.finding().is_some() {
            return Ok(with_whole_pictures(verifier.shading(dense), followed));
        }
    }
    let on_chip = verifier.shading(dense).verify(Scope::Chip)?;
    Ok(if on_chip.verdict.finding().is_some() { on_chip } else { sampled })
}

/// The same finding with more of the picture, if that bears it out.
fn with_whole_pictures(verifier: &Verifier, sampled: Bisection) -> Bisection {
    let Some(finding) = sampled.verdict.finding().filter(|it| it.symptom == Symptom::Mismatch)
    else {
        return sampled;
    };
    let is_borne_out =
        |again: &Bisection| again.verdict.finding().is_some_and(|again| again.pass == finding.pass);
    verifier.verify(Scope::Suspect(finding)).ok().filter(is_borne_out).unwrap_or(sampled)
}
