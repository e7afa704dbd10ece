//! How the profile and the sweep are set up.

use core_pipeline::Part;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

/// What a profile pane shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profiling {
    pub measure: Measure,
    pub breakdown: Breakdown,
    /// Lists the costliest first, and not in the order of the code.
    pub is_ranked: bool,
    /// Searches the whole run for races and the like, and not a sample of it.
    pub is_thorough: bool,
    /// The selected one, by executable and byte offset.
    pub instruction: Option<(Part, u32)>,
}

/// The figure that is shown as heat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    #[default]
    Cycles,
    Issued,
    ActiveLanes,
    CacheLines,
    LdsConflicts,
}

/// What the cost is divided among.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Breakdown {
    #[default]
    Lines,
    Instructions,
    Functions,
    /// Pixels, or workgroups.
    Map,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SweepSetUp {
    /// As they were typed, such as `TILE=8,16`.
    pub axes: Vec<String>,
    /// Each row runs as many workgroups as cover these. Unset, it runs those of the inputs.
    pub invocations: Option<[u32; 3]>,
    /// The name of the column that is plotted; the cycles when unset.
    pub plotted: Option<String>,
}
