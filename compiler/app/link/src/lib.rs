//! Permalinks: a whole [`Workspace`] in the fragment of a URL, with no server behind it, and the
//! bug report that carries one.
//!
//! docs/links.md describes the format.

mod answer;
mod bug_report;
mod copies;
mod error;
mod fragment;
mod json;
mod lesson;
mod log_difference;
mod measuring;
mod view;
mod workspace;

pub use answer::{Answer, OpenExercise, Pick};
pub use bug_report::{bug_report, describe_options};
pub use copies::take_pipeline;
pub use error::LinkError;
pub use fragment::{
    FORMAT_VERSION, MAX_DECODED_BYTES, MAX_LINK_BYTES, MAX_PASTEABLE_CHARS, decode, encode,
    is_link, url,
};
pub use json::{MAX_PANES, MAX_SOURCES, from_json, to_json};
pub use lesson::{Lesson, commands, scripts};
pub use log_difference::{Hunk, LogDifference, SharedFinding};
pub use measuring::{Breakdown, Measure, Profiling, SweepSetUp};
pub use view::{Baseline, Camera, Column, Debugging, Key, Pane, PaneKind, Presentation, View};
pub use workspace::{Chips, MAX_LINKED_LOG_BYTES, Provenance, Variant, Workspace, can_hold_logs};
