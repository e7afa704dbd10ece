//! What the page or the command line asks of the compiler.

use serde::{Deserialize, Serialize};

use core_pipeline::{Options, Stage, Target};
use core_session::{IrKind, PassRef};
use core_source::Source;

/// Asks for listings. Only those asked for are made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DumpRequest {
    pub target: Target,
    pub kind: IrKind,
    /// Only the programs that hold or serve this stage; all when unset.
    pub stage: Option<Stage>,
    /// The last pass when unset.
    pub after: Option<PassRef>,
}

impl DumpRequest {
    /// Asks for the last listing of this kind, for every stage.
    pub fn new(target: Target, kind: IrKind) -> Self {
        Self { target, kind, stage: None, after: None }
    }
}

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
}
