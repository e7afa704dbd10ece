//! The flame graph: each inlined call is a bar below its caller, as wide as its cost.

use run_data::{Call, Profile, SourceLine};
use serde::{Deserialize, Serialize};

use super::measures::{percent, share_of};
use super::{ByMeasure, MEASURES, MeasureInfo, whole};

#[derive(Serialize, Deserialize)]
pub struct Flame {
    pub function: String,
    pub site: Option<SourceLine>,
    pub depth: u32,
    pub bars: ByMeasure<FlameBar>,
}

#[derive(Serialize, Deserialize)]
pub struct FlameBar {
    /// Both are shares of the whole run.
    pub start: f32,
    pub width: f32,
    /// The share of its width that is its own code.
    pub heat: f32,
    pub description: String,
}

impl Flame {
    /// A call comes after its caller, so one pass places all.
    pub(super) fn lay_out(profile: &Profile) -> Vec<Self> {
        let mut flames: Vec<Self> = Vec::new();
        // Where the next callee of each call starts. The last is for the entry points.
        let mut next_start: Vec<ByMeasure<f32>> = vec![[0.0; _]; profile.calls.len() + 1];
        for (index, call) in profile.calls.iter().enumerate() {
            let caller = call.caller.map_or(profile.calls.len(), |caller| caller as usize);
            let starts = next_start[caller];
            let bars = MEASURES.each_ref().map(|it| {
                FlameBar::new(call, it, starts[it.measure as usize], it.weight(&profile.total))
            });
            next_start[index] = starts;
            next_start[caller] = bars.each_ref().map(|bar| bar.start + bar.width);

            let depth = flames.get(caller).map_or(0, |caller| caller.depth + 1);
            flames.push(Self {
                function: call.function.clone(),
                site: call.site.clone(),
                depth,
                bars,
            });
        }
        flames
    }
}

impl FlameBar {
    fn new(call: &Call, measure: &MeasureInfo, start: f32, all: f64) -> Self {
        let total = measure.weight(&call.total);
        let own = measure.weight(&call.own);
        let width = share_of(total, all);
        let site = call.site.as_ref().map(|it| format!(", called at {}:{}", it.file, it.line));
        let description = format!(
            "{}{}: {} {} ({}), {} of them in its own code",
            call.function,
            site.unwrap_or_default(),
            whole(total.round() as u64),
            measure.unit,
            percent(width.into()),
            whole(own.round() as u64),
        );
        Self { start, width, heat: share_of(own, total), description }
    }
}
