//! Whether the workspace computes what its pinned variant does, and what each costs.

use model::Shared;
use model::measured::{LikenessReport, Measured};
use run_data::{Cost, Inputs, RunRequest, SameRequest, Sameness, Variant};
use shaderscope::run::{Comparer, Refusal};
use sweep::Measurement;

use super::{Progress, variant_of};

/// The comparison and the two measurements each get an equal part of the progress.
const PARTS: f32 = 3.0;

pub fn run(pinned: Variant, request: RunRequest, progress: &mut Progress) -> LikenessReport {
    let variants = [pinned, variant_of(&request)];
    let asked = SameRequest { variants, inputs: request.inputs, dispatch: None };
    let sameness = compare(&asked, progress);
    let verdict = LikenessReport::unmeasured(sameness.clone());
    progress.report_with(1.0 / PARTS, Measured::Likeness(Shared::new(verdict)));

    let costs = [0, 1].map(|side| {
        let report = |share| progress.report((1.0 + side as f32 + share) / PARTS);
        measure(&asked.variants[side], &asked.inputs, report)
    });
    LikenessReport::new(sameness, costs)
}

fn compare(asked: &SameRequest, progress: &mut Progress) -> Sameness {
    let mut comparer = match Comparer::new(asked) {
        Ok(comparer) => comparer,
        Err(Refusal { side, error }) => {
            let name = ["pinned variant", "workspace"][side];
            return Sameness::cannot_tell(format!("the {name} cannot be run: {}", error.message));
        }
    };
    loop {
        if let Some(sameness) = comparer.advance() {
            return sameness;
        }
        progress.report(comparer.progress() / PARTS);
    }
}

fn measure(
    variant: &Variant,
    inputs: &Inputs,
    mut report: impl FnMut(f32),
) -> Result<Cost, String> {
    let mut measurement = Measurement::new(variant, inputs, None)?;
    loop {
        if let Some(cost) = measurement.advance()? {
            return Ok(cost);
        }
        report(measurement.progress());
    }
}
