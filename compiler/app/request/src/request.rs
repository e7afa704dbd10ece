//! What the page or the command line asks of the compiler.

use core_pipeline::{Options, Stage, Target};
use core_session::{IrKind, PassRef, PassRole};
use core_source::Source;
use serde::{Deserialize, Serialize};

/// What to compile, for which chips, and what to keep of the way there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub sources: Vec<Source>,
    pub targets: Vec<Target>,
    pub options: Options,
    pub dumps: Vec<DumpRequest>,
    /// Asks for the list of passes that ran.
    pub timeline: bool,
    /// Asks for the passes' remarks, which come with the timeline.
    pub remarks: bool,
    /// Asks for every instruction's parents and pass.
    #[doc(hidden)]
    pub history: bool,
    /// Asks for each stage's SPIR-V words.
    #[doc(hidden)]
    pub spirv: bool,
}

/// Asks for listings. Only those asked for are made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DumpRequest {
    pub target: Target,
    pub kind: IrKind,
    /// Only the programs that hold or serve this stage; all when unset.
    pub stage: Option<Stage>,
    /// The last pass when unset, or when this one does not run on a program.
    pub after: Option<PassRef>,
    /// Picks the first pass that has this role, where `after` is unset.
    #[doc(hidden)]
    #[serde(default)]
    pub role: Option<PassRole>,
    /// Asks for the listing that the chosen pass started from, in place of its result. A pass that
    /// makes the first form of this kind started from none.
    #[doc(hidden)]
    #[serde(default)]
    pub before: bool,
}

impl DumpRequest {
    /// Asks for the last listing of this kind, for every stage.
    pub fn new(target: Target, kind: IrKind) -> Self {
        Self { target, kind, stage: None, after: None, role: None, before: false }
    }
}
