//! What the debugger is asked, and what it answers: one moment of a wave, in its machine code and
//! in its source.

use core_source::{Diagnostic, FileId, Span};
use serde::{Deserialize, Serialize};

use crate::{Address, Picture, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileLine {
    pub file: FileId,
    /// From 1.
    pub line: u32,
}

/// Where the debugger stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    /// How many instructions have run.
    pub steps: u32,
    /// How many pieces of source lines have, if the debugger came here by way of the source.
    /// Otherwise that follows from `steps`.
    pub visits: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Forwards,
    Backwards,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Move {
    /// To where so many instructions have run.
    To(u32),
    Instruction(Direction),
    /// By a source line, into the functions that it calls.
    Line(Direction),
    /// By a source line, past them.
    LineOverCalls(Direction),
    /// To a breakpoint, or else to that end of the wave.
    Run(Direction),
}

/// Asks for the moment that some moves lead to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seek {
    pub from: Cursor,
    pub moves: Vec<Move>,
    /// The watched invocation's when unset.
    pub lane: Option<u8>,
    pub breakpoints: Vec<Address>,
    pub line_breakpoints: Vec<FileLine>,
}

/// The debugger's answer. A wave that an error stopped has both an error and a moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Debugged {
    /// Where a pixel of a compute shader's image was asked for: the invocation that writes it.
    pub writer: Option<[u32; 3]>,
    pub moment: Option<Moment>,
    pub error: Option<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub cursor: Cursor,
    /// The steps of the whole wave.
    pub length: u32,
    pub wave_size: u8,
    pub lane: u8,
    /// Of the instruction that is about to run, or of the last.
    pub address: Address,
    pub exec: u64,
    /// Those that have been written so far, vector registers first.
    pub registers: Vec<Register>,
    /// The line that is about to run. The variables are as it finds them.
    pub line: Option<FileLine>,
    /// What the user should know about that line, or why there is none.
    pub remark: Option<String>,
    /// Those in scope, from the innermost call outwards.
    pub variables: Vec<Variable>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Register {
    pub name: String,
    pub contents: Write,
    /// The step before wrote it.
    pub is_new: bool,
}

/// A variable as the source declares it, whether or not it is in scope.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    pub name: String,
    /// Empty for a global.
    pub function: String,
    /// How many earlier declarations have the same name and function.
    pub namesakes: u32,
    pub line: Option<u32>,
    /// Where its name stands for it, unless a namesake has a smaller extent there.
    pub extents: Vec<Span>,
}

/// A scalar or a vector: a variable, or one part of an array, a matrix or a structure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// An index into the debugger's [`Declaration`]s.
    pub declaration: u32,
    /// Such as `uv` or `lights[1].colour`.
    pub path: String,
    pub type_name: String,
    pub components: u8,
    /// In the chosen lane; `None` if nothing has been assigned to it there.
    pub value: Option<String>,
    /// Such as "optimised away in opt_dce", if the machine code does not compute that value.
    pub fate: Option<String>,
    /// Runs of lanes, such as `4–7`, each with the value that they share.
    pub lanes: Vec<(String, String)>,
}

/// A variable to paint. It goes by names, which outlast most edits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Painted {
    /// As its [`Declaration`] has it, and so is `namesakes`.
    pub function: String,
    pub namesakes: u32,
    pub path: String,
    /// When unset, a vector's first three are red, green and blue.
    pub component: Option<u8>,
}

/// A variable's last value in each pixel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Painting {
    pub picture: Picture,
    /// The colours of `range`, from left to right.
    pub scale: Picture,
    /// The least and the greatest finite value, if there is any.
    pub range: Option<[String; 2]>,
    /// Of the variable.
    pub components: u8,
    /// How many pixels never set it. They are hatched.
    pub unset: u32,
    /// In how many it is infinite or a NaN. They are magenta.
    pub not_finite: u32,
}
