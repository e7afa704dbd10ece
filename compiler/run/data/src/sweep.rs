//! A sweep: one pipeline under every combination of some settings, with a row of figures for each.

use serde::{Deserialize, Serialize};

use crate::{Cost, Dispatch, Inputs, Variant};

/// The most rows of one sweep.
pub const MAX_SWEEP_ROWS: usize = 256;

/// What an axis changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Knob {
    /// The specialisation constant of this name if there is one, and else the macro.
    Named(String),
    /// A specialisation constant, by its id.
    Constant(u32),
    Wave,
    Chip,
    Budget(core_pipeline::BudgetFile),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Axis {
    pub knob: Knob,
    /// As they were typed.
    pub values: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SweepRequest {
    pub base: Variant,
    /// The last changes fastest from row to row.
    pub axes: Vec<Axis>,
    pub inputs: Inputs,
    /// Without one, it is the workgroups of `inputs`.
    pub dispatch: Option<Dispatch>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SweepRow {
    /// A value of each axis.
    pub settings: Vec<String>,
    /// The compiler's statistics, over all the pipeline's programs. Empty if it did not compile.
    pub figures: Vec<(String, u64)>,
    /// The profile's total for one run.
    pub cost: Option<Cost>,
    /// Against the first row that ran.
    pub error: Option<Deviation>,
    /// Why it was not compiled, or not run.
    pub failure: Option<String>,
}

/// The largest difference between the results of two runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Deviation {
    /// Infinite where only one run has a NaN or an infinity, or has the buffer or image at all.
    pub size: f64,
    /// Where it is; empty if the size is 0.
    pub place: String,
}

impl SweepRow {
    pub fn figure(&self, name: &str) -> Option<u64> {
        self.figures.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }
}
