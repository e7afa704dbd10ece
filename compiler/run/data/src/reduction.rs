//! What a reduction keeps true, and how far it has come.

use core_session::IrKind;
use core_source::Source;
use serde::{Deserialize, Serialize};

/// What must stay true while a source is reduced.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Predicate {
    /// Verifying still blames the same pass.
    Mismatch,
    /// Compiling still fails with a message that holds this text; with the first error's message if
    /// it is empty.
    Error(String),
    /// The last listing of this kind still holds this text.
    Pattern(IrKind, String),
}

/// A reduction as it stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reduction {
    /// The smallest sources yet for which the predicate holds.
    pub sources: Vec<Source>,
    pub original_lines: u32,
    pub lines: u32,
    pub attempts: u32,
    pub done: bool,
}
