//! The fixed-function hardware around each hardware stage: what its waves start with, and what
//! becomes of their output.

mod compute;
mod feed;
mod feedback;
mod hull;
mod legacy_geometry;
mod mesh;
mod ngg;
mod pixel;
mod pixel_arguments;
mod vertex;

use core_pipeline::Stage;
use core_pipeline::executable::gcn::HwStage;
use sim::{Draw, Geometry, Result, Watch};

pub use self::compute::run_compute;
use self::feed::Feed;
pub use self::pixel::run_pixels;
use crate::launch::Gpu;

/// One instance of a draw on its way to the rasteriser.
struct DrawInstance<'a, 'p> {
    gpu: Gpu<'a, 'p>,
    draw: &'a Draw,
    output: Geometry,
    /// How many invocations of each stage have been launched.
    launched: [usize; Stage::ALL.len()],
    /// Those of the geometry shader that have been fed, launched or not.
    geometry_invocations: usize,
    /// The place in the draw of the next NGG workgroup.
    ordered_id: u32,
}

pub fn run_geometry<'a>(gpu: Gpu<'a, '_>, draw: &'a Draw) -> Result<Geometry> {
    let mut instance = DrawInstance {
        gpu,
        draw,
        output: Geometry::default(),
        launched: [0; Stage::ALL.len()],
        geometry_invocations: 0,
        // It starts just before it wraps round, so that a program must ask for it.
        ordered_id: gcn_isa::immediate::ordered::IDS - 1,
    };
    let mesh = instance.gpu.find(HwStage::Ngg).and_then(|ngg| Some((ngg, ngg.config.mesh?)));
    match (instance.gpu.find(HwStage::Hull), mesh) {
        (Some(hull), _) => instance.tessellate(hull)?,
        (None, Some((program, mesh))) => instance.run_meshlets(program, mesh)?,
        (None, None) => instance.run_last_stages(Feed::of_draw(draw))?,
    }
    Ok(instance.output)
}

impl DrawInstance<'_, '_> {
    /// Runs the stages after tessellation, or all of them if there is none.
    fn run_last_stages(&mut self, feed: Feed) -> Result<()> {
        match (self.gpu.find(HwStage::Ngg), self.gpu.find(HwStage::Geometry)) {
            (Some(ngg), _) => self.run_ngg(ngg, feed),
            (None, Some(geometry)) => self.run_legacy_geometry(geometry, &feed),
            (None, None) => self.run_vertices(self.gpu.require(HwStage::Vertex)?, feed),
        }
    }

    /// Refuses a draw with too many invocations of the geometry shader, before they run.
    fn expect_geometry(&mut self, feed: &Feed, invocations: u32) -> Result<()> {
        self.geometry_invocations += feed.primitives.len() * invocations as usize;
        self.draw.check_amplification(self.geometry_invocations)
    }

    /// Counts the next `count` invocations of `stage`, and says which of them the debugger wants,
    /// if any.
    fn watch(&mut self, stage: Stage, count: usize) -> Option<usize> {
        let first = self.launched[stage as usize];
        self.launched[stage as usize] += count;
        let Some(Watch::Vertex { stage: watched, index }) = self.gpu.context.watch else {
            return None;
        };
        (index as usize).checked_sub(first).filter(|&thread| watched == stage && thread < count)
    }
}

/// The value of `merged_wave_info` for the wave that starts at `thread`, in a workgroup of
/// `threads`.
fn merged_wave_info(
    thread: usize,
    [first, second]: [usize; 2],
    threads: usize,
    wave_size: usize,
) -> usize {
    let lanes = |count: usize| count.saturating_sub(thread).min(wave_size);
    let wave = thread / wave_size;
    lanes(first)
        | lanes(second) << 8
        | gs_wave_id(wave) << 16
        | wave << 24
        | threads.div_ceil(wave_size) << 28
}

/// What a legacy geometry wave must put into m0 for its messages. It is never zero, so that a
/// program must fetch it.
fn gs_wave_id(wave: usize) -> usize {
    0x50 + wave
}
