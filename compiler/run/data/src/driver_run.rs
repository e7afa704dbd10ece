//! What came of running the machine code in a log of RADV beside the SPIR-V that it was made of.

use std::collections::BTreeMap;

use core_pipeline::Target;
use serde::{Deserialize, Serialize};

/// What the user knows and the log does not say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DriverRunRequest {
    /// An index among the log's shaders. Without one, every compute and fragment shader is run.
    pub shader: Option<usize>,
    pub target: Option<Target>,
    /// The values that the application gave to specialisation constants, by their ids.
    pub spec_constants: BTreeMap<u32, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DriverRun {
    /// Its index among the log's shaders.
    pub shader: usize,
    /// What the code was taken to be for, such as `gfx1030, wave64`.
    pub machine: Option<String>,
    pub verdict: DriverVerdict,
    /// What was left out of the comparison, and why.
    pub notes: Vec<String>,
    /// The ids of the specialisation constants whose defaults were used.
    pub assumed_constants: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DriverVerdict {
    Agrees {
        values: u64,
        rounds: u32,
    },
    Disagrees {
        /// Such as `pixel (3, 4)`.
        invocation: Option<String>,
        /// Such as ``the output at location 0 (`colour`), component 2``.
        what: String,
        source: String,
        code: String,
    },
    /// The code would hang a GPU or give it garbage, as by a missing wait.
    Faults(String),
    CannotTell(String),
}

impl DriverVerdict {
    pub fn is_against_the_code(&self) -> bool {
        matches!(self, Self::Disagrees { .. } | Self::Faults(_))
    }

    /// The verdict in a sentence, without the values.
    pub fn headline(&self) -> String {
        match self {
            Self::Agrees { values, rounds } => format!(
                "Mesa's code and the source agree in {values} values, on {rounds} sets of data"
            ),
            Self::Disagrees { invocation: Some(invocation), what, .. } => {
                format!("Mesa's code and the source disagree at {invocation}: {what}")
            }
            Self::Disagrees { what, .. } => {
                format!("Mesa's code and the source disagree in {what}")
            }
            Self::Faults(fault) => format!("Mesa's code faults: {fault}"),
            Self::CannotTell(reason) => format!("Cannot tell: {reason}"),
        }
    }
}
