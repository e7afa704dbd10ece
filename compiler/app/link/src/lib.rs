//! Permalinks: a whole [`Workspace`] in the fragment of a URL, with no server behind it, and the bug report
//! that carries one.
//!
//! docs/links.md describes the format.

mod bug_report;
mod fragment;
mod view;
mod workspace;

pub use bug_report::{bug_report, describe_options};
pub use fragment::{
    FORMAT_VERSION, LinkError, MAX_DECODED_BYTES, MAX_PANES, MAX_PASTEABLE_CHARS, MAX_SOURCES,
    decode, encode, from_json, is_link, to_json, url,
};
pub use view::{Baseline, Camera, Column, Debugging, Key, Pane, PaneKind, Presentation, View};
pub use workspace::{Chips, Lesson, Provenance, Variant, Workspace};
