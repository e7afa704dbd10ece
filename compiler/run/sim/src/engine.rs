//! What the pipeline asks of whatever runs the shaders.

use core_pipeline::Pipeline;

use crate::{Context, Draw, FragmentBatch, Geometry, QuadOutput, Result};

/// An NGG workgroup holds this many; other launches hold fewer.
const MOST_VERTICES_PER_LAUNCH: u64 = 256;
/// What collecting a vertex and setting up its primitives takes, in the time of steps.
const VERTEX_OVERHEAD: u64 = 8;

/// Runs the programmable stages of one compiled pipeline.
///
/// Chips map the API's stages to their own in different ways, so an engine runs everything before
/// the rasteriser in one call. An engine that can record a [`run_data::WaveTrace`] does so for the
/// wave that holds [`Context::watch`].
pub trait Engine {
    /// Called before each draw and dispatch. Until the next call no descriptor and no buffer's size
    /// changes.
    fn prepare(&mut self, _context: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Runs the vertex, tessellation and geometry stages on one instance of a draw.
    fn run_geometry(&mut self, draw: &Draw, context: &mut Context) -> Result<Geometry>;

    /// Shades quads. `outputs` has one entry for each, which starts with no live lane and nothing
    /// written.
    fn run_fragments(
        &mut self,
        batch: &FragmentBatch,
        outputs: &mut [QuadOutput],
        context: &mut Context,
    ) -> Result<()>;

    fn dispatch(&mut self, workgroups: [u32; 3], context: &mut Context) -> Result<()>;
}

/// A compiled pipeline that is ready to run.
pub struct Program {
    pub pipeline: Pipeline,
    /// `None` if there is no fragment shader, so that nothing is rasterised.
    pub fragment: Option<FragmentTraits>,
    pub engine: Box<dyn Engine>,
}

impl Program {
    pub(crate) fn run_geometry(&mut self, draw: &Draw, context: &mut Context) -> Result<Geometry> {
        context.budget.expect_waves(draw.vertex_ids.len() as u64 / MOST_VERTICES_PER_LAUNCH);
        let geometry = self.engine.run_geometry(draw, context)?;
        context.budget.add_overhead(VERTEX_OVERHEAD * geometry.vertices.len() as u64);
        Ok(geometry)
    }

    pub(crate) fn dispatch(&mut self, workgroups: [u32; 3], context: &mut Context) -> Result<()> {
        let count = workgroups.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        context.budget.expect_waves(count);
        self.engine.dispatch(workgroups, context)
    }
}

/// What the rasteriser must know about the fragment shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FragmentTraits {
    pub origin_upper_left: bool,
    pub pixel_center_integer: bool,
    pub early_tests: bool,
    /// Its results follow from its interpolated inputs alone: it does not ask where it is, look at
    /// other lanes except through derivatives, or write memory.
    pub pure: bool,
}
