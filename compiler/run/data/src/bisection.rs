//! What bisection finds: the first pass that went wrong, if any did.

use core_pipeline::Stage;
use core_session::{IrKind, PassRef};
use serde::{Deserialize, Serialize};

use crate::Picture;

/// The result of running a pipeline after every pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bisection {
    /// How many states of the pipeline were run.
    pub runs: u32,
    pub verdict: Verdict,
    /// What was left out of the comparison, and why: undefined values, for example.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Most of the results were compared, and they agree.
    NoFault,
    /// Little or nothing was compared, for this reason.
    CannotTell(String),
    Fault(Box<Finding>),
}

impl Verdict {
    pub fn finding(&self) -> Option<&Finding> {
        if let Self::Fault(finding) = self { Some(finding) } else { None }
    }
}

/// The first pass that went wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: IrKind,
    pub pass: PassRef,
    pub stage: Option<Stage>,
    pub symptom: Symptom,
    pub message: String,
    /// The first few values that differ.
    pub differences: Vec<Difference>,
    pub expected: Option<Picture>,
    pub found: Option<Picture>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Symptom {
    /// A validator objected.
    Invalid,
    /// The emulator or the interpreter objected.
    Trapped,
    /// The result changed.
    Mismatch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// Such as `pixel (3, 4)` or `Results, byte 16`.
    pub place: String,
    pub pixel: Option<[u32; 2]>,
    pub expected: String,
    pub found: String,
}
