//! What the log pane asks about two logs, and the answers, which are ready to draw.

use core_source::SourceFile;
use link::LogDifference;
use serde::{Deserialize, Serialize};

use crate::Shared;
use crate::lazy_listing::LazyListing;
use crate::protocol::LintResult;

/// The largest file that may be a log. The worker has the same limit.
pub const MAX_LOG_BYTES: usize = 64 << 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum LogPairJob {
    Compare(PairQuestion),
    /// Lists what came in a short link.
    Show(Shared<LogDifference>),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PairQuestion {
    /// Changes whenever the logs do.
    pub serial: u32,
    /// The good log and the bad one. They are large, so they are sent only if the worker asks.
    pub logs: Option<[Shared<SourceFile>; 2]>,
    /// The pair of shaders and its step. A step that it lacks stands for its first difference.
    pub step: Option<(u32, u32)>,
    pub is_side_by_side: bool,
}

#[derive(Serialize, Deserialize)]
pub enum LogPairReply {
    NeedsLogs,
    Compared(Shared<PairAnswer>),
}

#[derive(Default, Serialize, Deserialize)]
pub struct PairAnswer {
    pub headline: String,
    /// From the likeliest culprit down. Runs of shader-db have none, nor has a short link.
    pub shaders: Vec<RankedShader>,
    /// The pair and the step that are shown, and the titles of that pair's steps.
    pub step: (u32, u32),
    pub steps: Vec<String>,
    /// The diff or, side by side, the bad log's half of it.
    pub listing: Shared<LazyListing>,
    /// The good log's half, whose rows line up with those.
    pub beside: Option<Shared<LazyListing>>,
    /// The pair's new findings, if it has any.
    pub lint: Option<LintResult>,
    /// What a short link to the step holds.
    pub difference: Option<LogDifference>,
    pub totals: Totals,
    /// The totals of two runs as text, with nothing else to show beside them.
    pub report: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct RankedShader {
    pub index: u32,
    pub title: String,
    pub summary: String,
    pub figures: String,
    pub new_findings: usize,
    pub is_notable: bool,
}

/// The helped and hurt table.
#[derive(Default, Serialize, Deserialize)]
pub struct Totals {
    pub rows: Vec<FigureRow>,
    pub notes: Vec<String>,
    pub lists: Vec<ShaderList>,
}

#[derive(Serialize, Deserialize)]
pub struct FigureRow {
    pub figure: String,
    /// One under each of [`FigureRow::HEADINGS`].
    pub cells: Vec<(String, Trend)>,
}

impl FigureRow {
    pub const HEADINGS: [&str; 7] =
        ["Before", "After", "Change", "In affected shaders", "Change there", "Helped", "Hurt"];
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Trend {
    Neither,
    Better,
    Worse,
}

/// Such as the shaders that were hurt in one figure, each with its change.
#[derive(Serialize, Deserialize)]
pub struct ShaderList {
    pub title: String,
    pub lines: String,
}

/// Below zero if a file's name says that it is the good log, and above if it says the bad one.
pub fn badness(name: &str) -> i32 {
    const GOOD: [&str; 6] = ["good", "before", "old", "base", "baseline", "main"];
    const BAD: [&str; 5] = ["bad", "after", "new", "broken", "patched"];
    let weight = |word: &str| i32::from(BAD.contains(&word)) - i32::from(GOOD.contains(&word));
    name.to_ascii_lowercase().split(|letter: char| !letter.is_ascii_alphabetic()).map(weight).sum()
}
