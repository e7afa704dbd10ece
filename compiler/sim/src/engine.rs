//! What the pipeline asks of whatever runs the shaders.

use crate::{Context, Draw, FragmentBatch, Geometry, QuadOutput, Result};

/// Runs the programmable stages of one compiled pipeline.
///
/// Chips map the API's stages to their own in different ways, so an engine runs everything before the rasteriser in
/// one call. An engine that can record a [`base::WaveTrace`] does so for the wave that holds [`Context::watch`].
pub trait Engine {
    /// Called before each draw and dispatch. Until the next call no descriptor and no buffer's size changes.
    fn prepare(&mut self, _context: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Runs the vertex, tessellation and geometry stages on one instance of a draw.
    fn run_geometry(&mut self, draw: &Draw, context: &mut Context) -> Result<Geometry>;

    /// Shades quads. `outputs` has one entry for each, which starts with no live lane and nothing written.
    fn run_fragments(&mut self, batch: &FragmentBatch, outputs: &mut [QuadOutput], context: &mut Context)
    -> Result<()>;

    fn dispatch(&mut self, workgroups: [u32; 3], context: &mut Context) -> Result<()>;
}
