//! The verdict on a pinned variant, with the change in cost.

use run_data::{Cost, Sameness};
use serde::{Deserialize, Serialize};

use super::{MEASURES, whole};

#[derive(Serialize, Deserialize)]
pub struct LikenessReport {
    pub sameness: Sameness,
    /// Empty until both have been measured, which comes after the verdict.
    pub cost_note: String,
    pub changes: Vec<CostChange>,
}

#[derive(Serialize, Deserialize)]
pub struct CostChange {
    pub title: String,
    /// Such as `512 → 0`.
    pub values: String,
    /// Such as `-12.5%`; empty where that would mean nothing.
    pub change: String,
    pub is_better: bool,
}

impl LikenessReport {
    pub fn unmeasured(sameness: Sameness) -> Self {
        Self { sameness, cost_note: String::new(), changes: Vec::new() }
    }

    /// `costs` are the pinned variant's, and then the workspace's.
    pub fn new(sameness: Sameness, costs: [Result<Cost, String>; 2]) -> Self {
        let mut changes = Vec::new();
        let cost_note = match costs {
            [Err(why), _] => format!("The pinned variant was not measured: {why}."),
            [_, Err(why)] => format!("The workspace was not measured: {why}."),
            [Ok(pinned), Ok(now)] => {
                changes = cost_changes(&pinned, &now);
                let start = if changes.is_empty() { "The same cost" } else { "Measured" };
                format!("{start} on the preview's inputs")
            }
        };
        Self { sameness, cost_note, changes }
    }
}

fn cost_changes(pinned: &Cost, now: &Cost) -> Vec<CostChange> {
    let mut changes = Vec::new();
    for measure in &MEASURES {
        let [old_text, new_text] = [pinned, now].map(|cost| measure.text(cost, whole));
        if old_text == new_text {
            continue;
        }
        let [old, new] = [pinned, now].map(|cost| measure.weight(cost));
        let has_ratio = old > 0.0 && !measure.is_share();
        let ratio = has_ratio.then(|| format!("{:+.1}%", 100.0 * (new / old - 1.0)));
        let kind = if measure.is_estimate() { " (estimated)" } else { "" };
        changes.push(CostChange {
            title: format!("{}{kind}", measure.title),
            values: format!("{old_text} → {new_text}"),
            change: ratio.unwrap_or_default(),
            is_better: new < old,
        });
    }
    changes
}
