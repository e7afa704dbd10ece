//! A strict R600 emulator: it decodes an executable's bytes and runs them in waves of 64 lanes.
//!
//! These are errors, because on a GPU they give garbage or a hang:
//!
//! - a group or clause that breaks a rule of `r600_isa::legality`;
//! - a GPR past the declared count, or a stack deeper than declared;
//! - a clause temporary, `PV`, `PS`, `AR` or LDS result read outside the clause that made it;
//! - a fetch result read before a barrier, or memory read back before `WAIT_ACK`;
//! - what a RAT wrote, read through a cache that does not see RATs;
//! - a missing `EXPORT_DONE` or colour export;
//! - poison, which is what an unwritten register holds, in a branch, an address, a store or an
//!   export.
//!
//! Memory that the shader never wrote is *undefined* instead, which is the source's fault and only
//! a warning.

mod kernels;
mod lanes;
mod memory;
mod plan;
mod shader;
mod stages;
mod wave;

use std::sync::Arc;

use core_pipeline::executable::r600::HardwareStage;
use core_pipeline::{Executable, Pipeline, Topology};
use sim::{
    Context, Draw, Engine, FragmentBatch, Geometry, QuadOutput, Result, Workgroups, objection,
};

use shader::Shader;

#[derive(Clone)]
pub struct Emulator {
    shaders: Arc<[Shader]>,
    /// What the stages of the latest draw are told about it.
    draw: wave::DrawValues,
}

impl Emulator {
    pub fn new(executables: &[Executable], _pipeline: &Pipeline) -> Result<Self> {
        let shaders = executables.iter().map(Shader::decode).collect::<Result<_>>()?;
        Ok(Self { shaders, draw: wave::DrawValues::default() })
    }

    fn find(&self, stage: HardwareStage) -> Option<&Shader> {
        self.shaders.iter().find(|shader| shader.config.stage == stage)
    }

    fn shader(&self, stage: HardwareStage) -> Result<&Shader> {
        self.find(stage)
            .ok_or_else(|| objection(format!("the pipeline has no {} program", stage.name())))
    }
}

impl Engine for Emulator {
    fn run_geometry(&mut self, draw: &Draw, context: &mut Context) -> Result<Geometry> {
        self.draw = wave::DrawValues {
            base_vertex: draw.vertex_ids.start,
            view_index: draw.view_index,
            patch_vertices: draw.vertices_per_primitive as u32,
            workgroups: [0; 3],
            // In a list, no two primitives share a vertex.
            is_adjacency_strip: draw.topology == Topology::TrianglesAdjacency
                && draw.indices.len() > draw.vertex_ids.len(),
        };
        self.run_vertex_stages(draw, context)
    }

    fn run_fragments(
        &mut self,
        batch: &FragmentBatch,
        outputs: &mut [QuadOutput],
        context: &mut Context,
    ) -> Result<()> {
        self.run_pixels(batch, outputs, context)
    }

    fn dispatch(&mut self, workgroups: &Workgroups, context: &mut Context) -> Result<()> {
        self.draw.workgroups = workgroups.counts;
        self.run_workgroups(workgroups, context)
    }
}
