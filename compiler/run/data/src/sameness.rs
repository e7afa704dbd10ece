//! Whether two pipelines compute the same, and if not, where they first differ.

use core_pipeline::{Options, Target};
use core_source::{Source, Span};
use serde::{Deserialize, Serialize};

use crate::{Inputs, RunRequest};

/// A pipeline, and how it is compiled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub sources: Vec<Source>,
    pub options: Options,
    pub target: Target,
}

impl Variant {
    /// Asks for a run of its machine code.
    pub fn run_request(&self, inputs: &Inputs) -> RunRequest {
        RunRequest {
            sources: self.sources.clone(),
            options: self.options.clone(),
            target: self.target,
            interpret: false,
            inputs: inputs.clone(),
        }
    }
}

/// How much of a compute shader is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dispatch {
    Workgroups([u32; 3]),
    /// As many workgroups as cover these, so that variants of any workgroup size do the same work.
    Invocations([u32; 3]),
}

impl Dispatch {
    pub fn workgroups(self, workgroup_size: [u32; 3]) -> [u32; 3] {
        match self {
            Self::Workgroups(counts) => counts,
            Self::Invocations(counts) => {
                [0, 1, 2].map(|axis| counts[axis].div_ceil(workgroup_size[axis].max(1)))
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SameRequest {
    pub variants: [Variant; 2],
    /// What the user has set here takes the place of generated data. Names are the first variant's.
    pub inputs: Inputs,
    /// Without one, the number of workgroups changes from round to round.
    pub dispatch: Option<Dispatch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sameness {
    pub verdict: Likeness,
    /// How many sets of data both pipelines were run on.
    pub rounds: u32,
    /// How many values were compared, and agree.
    pub compared: u64,
    /// It was their machine code that was compared, and not only the meaning of their sources.
    pub ran_machine_code: bool,
    /// What was left out of the comparison, and why.
    pub notes: Vec<String>,
}

impl Sameness {
    /// What messages call the two pipelines.
    pub const SIDES: [&str; 2] = ["first", "second"];

    /// The verdict where nothing was run.
    pub fn cannot_tell(reason: String) -> Self {
        let verdict = Likeness::CannotTell(reason);
        Self { verdict, rounds: 0, compared: 0, ran_machine_code: false, notes: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Likeness {
    Same,
    Differs(Box<Divergence>),
    /// Too little could be compared, for this reason.
    CannotTell(String),
}

/// The first thing in which two pipelines differ. Each pair has the first's part, then the second's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Divergence {
    /// Such as ``the output at location 0 (`colour`), component 2``.
    pub what: String,
    /// Such as `pixel (3, 4)`.
    pub invocation: Option<String>,
    pub values: [String; 2],
    /// The lines that wrote it, where the inputs say.
    pub lines: [Vec<SourceLine>; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: String,
    /// From 1.
    pub line: u32,
    pub span: Span,
}
