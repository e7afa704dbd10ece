//! A debug log of real Mesa, split into shaders and steps.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use core_listing::Listing;
use core_pipeline::Stage;
use core_session::IrKind;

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
    /// The instructions of its GCN or RDNA disassembly, in order.
    pub code: Vec<LogInstruction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogInstruction {
    /// The indices of its step, and of its line there, which has its words.
    pub step: usize,
    pub line: usize,
    /// In bytes from the shader's first instruction.
    pub address: u32,
    /// How many times in a row the code has it.
    pub count: u32,
    pub destination: Destination,
}

/// Where the text says that a branch goes. LLVM prints its words before it has filled in the
/// distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Destination {
    /// It names no label.
    InWords,
    At(u32),
    /// The log lacks the label.
    Missing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogStep {
    pub title: String,
    pub kind: IrKind,
    /// Those that the step itself names. A merged shader has steps of each stage, then steps of
    /// both.
    pub stages: Vec<Stage>,
    /// Its bytes in the log. They read as a log on their own.
    pub range: Range<usize>,
    /// One line for each line of that range.
    pub listing: Listing,
}
