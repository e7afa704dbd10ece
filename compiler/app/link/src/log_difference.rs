//! One step in which two logs of Mesa differ. It is all that a short link holds of them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LogDifference {
    /// The names of the two files.
    pub good: String,
    pub bad: String,
    /// The titles of the shader and its step.
    pub shader: String,
    pub step: String,
    /// Such as `nir` or `gcn`.
    pub dialect: String,
    /// The whole step if there is one hunk and nothing is left out.
    pub hunks: Vec<Hunk>,
    /// How many lines after the last hunk are left out, and how many of those differ.
    pub lines_after: u32,
    pub changes_after: u32,
    /// What `lint` finds in the bad log's shader and not in the good one's.
    pub findings: Vec<SharedFinding>,
    pub more_findings: u32,
}

/// Lines that follow one another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hunk {
    /// How many lines before it are left out.
    pub lines_before: u32,
    /// That of the bad log's first instruction here, if this is machine code.
    pub address: Option<u32>,
    /// Each line starts with `-`, `+`, `~` or a space.
    pub lines: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SharedFinding {
    pub address: u32,
    pub instruction: String,
    pub problem: String,
    /// The code breaks a rule. Otherwise `lint` could not check it.
    pub is_fault: bool,
}
