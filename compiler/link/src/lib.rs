//! Permalinks: a whole [`Workspace`] in the fragment of a URL, with no server behind it.
//!
//! docs/links.md describes the format.

mod fragment;
mod view;
mod workspace;

pub use fragment::{FORMAT_VERSION, LinkError, MAX_DECODED_BYTES, MAX_PASTEABLE_CHARS, decode, encode, is_link, url};
pub use view::{Baseline, Column, Pane, PaneKind, Presentation, View};
pub use workspace::{Chips, Lesson, Provenance, Variant, Workspace};
