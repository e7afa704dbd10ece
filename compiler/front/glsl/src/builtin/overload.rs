//! What the tables of built-in functions give, and the sets of stages that built-ins exist in.

use std::rc::Rc;

use core_pipeline::Stage;
use hir::{Intrinsic, Signature};

use crate::gate::{COMPUTE_DERIVATIVES, Gate};
use crate::language::Language;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Stages: u8 {
        const VERT = 1 << Stage::Vertex as u8;
        const TESC = 1 << Stage::TessControl as u8;
        const TESE = 1 << Stage::TessEval as u8;
        const GEOM = 1 << Stage::Geometry as u8;
        const FRAG = 1 << Stage::Fragment as u8;
        const COMP = 1 << Stage::Compute as u8;
        const TASK = 1 << Stage::Task as u8;
        const MESH = 1 << Stage::Mesh as u8;
        /// Those that run in workgroups.
        const GROUPED = Self::COMP.bits() | Self::TASK.bits() | Self::MESH.bits();
    }
}

impl Stages {
    pub fn includes(self, stage: Stage) -> bool {
        self.bits() & (1 << stage as u8) != 0
    }

    /// In the order of the pipeline.
    pub fn list(self) -> Vec<Stage> {
        Stage::ALL.into_iter().filter(|&stage| self.includes(stage)).collect()
    }

    /// "vertex and geometry shaders"
    pub fn describe(self) -> String {
        let names: Vec<_> = self.list().into_iter().map(Stage::long_name).collect();
        match &names[..] {
            [others @ .., last] if !others.is_empty() => {
                format!("{} and {last} shaders", others.join(", "))
            }
            _ => format!("{} shaders", names.concat()),
        }
    }
}

/// One signature of a built-in function. Those that this shader may not call are made too, so that
/// an error can say what it would take.
#[derive(Clone)]
pub struct Overload {
    pub signature: Rc<Signature>,
    pub intrinsic: Intrinsic,
    pub gate: Gate,
    pub stages: Stages,
}

impl Overload {
    pub fn is_available(&self, language: &Language, stage: Stage) -> bool {
        let may_have_quads = stage.has_workgroups() && language.has(COMPUTE_DERIVATIVES);
        let fits_stage =
            self.stages.includes(stage) || (may_have_quads && self.intrinsic.takes_derivatives());
        language.has(self.gate) && fits_stage
    }
}
