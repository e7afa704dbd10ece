//! What the pipeline asks of whatever runs the shaders.

use core_pipeline::Pipeline;

use crate::{Context, Draw, Drawn, FragmentBatch, Geometry, QuadOutput, Result, Workgroups};

/// Runs the programmable stages of one compiled pipeline.
///
/// Chips map the API's stages to their own in different ways, so an engine runs everything before
/// the rasteriser in one call. An engine that can record a [`run_data::WaveTrace`] does so for the
/// wave that holds [`Context::watch`].
pub trait Engine {
    /// How many cores it can keep busy, if each call gives it enough to do.
    fn cores(&self) -> usize {
        1
    }

    /// Called before each draw and dispatch. Until the next call only shaders change what shaders
    /// can read.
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

    /// Called before the rasteriser starts on a framebuffer of this size.
    fn begin_pixels(&mut self, _size: [u32; 2]) {}

    /// Called after the rasteriser has been through an instance of a draw, or some of its quads.
    fn review(&mut self, _drawn: &Drawn) {}

    /// Runs the workgroups in order.
    fn dispatch(&mut self, workgroups: &Workgroups, context: &mut Context) -> Result<()>;
}

/// A compiled pipeline that is ready to run.
pub struct Program {
    pub pipeline: Pipeline,
    /// `None` if there is no fragment shader, so that nothing is rasterised.
    pub fragment: Option<FragmentTraits>,
    pub engine: Box<dyn Engine>,
}

/// What the rasteriser must know about the fragment shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FragmentTraits {
    pub origin_upper_left: bool,
    pub pixel_center_integer: bool,
    pub early_tests: bool,
    /// It has an interlock, so the fragments of a pixel must be shaded one after another.
    pub is_ordered: bool,
    /// Its results follow from its interpolated inputs alone: it does not ask where it is, look at
    /// other lanes except through derivatives, or write memory.
    pub pure: bool,
}
