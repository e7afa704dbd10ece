//! A debug log of real Mesa, split into shaders and steps.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{IrKind, Listing, Stage};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Log {
    pub shaders: Vec<LogShader>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LogShader {
    pub title: String,
    /// The driver made it for its own use, as for a clear or a blit.
    pub internal: bool,
    pub steps: Vec<LogStep>,
    /// The SPIR-V assembly that the log holds for it, which can be compiled.
    pub spirv_text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogStep {
    pub title: String,
    pub kind: IrKind,
    /// Those that the step itself names. A merged shader has steps of each stage, then steps of both.
    pub stages: Vec<Stage>,
    /// Its bytes in the log. They read as a log on their own.
    pub range: Range<usize>,
    /// One line for each line of that range.
    pub listing: Listing,
}
