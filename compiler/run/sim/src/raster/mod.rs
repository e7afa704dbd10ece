//! The rasteriser: from clip-space primitives to shaded pixels.
//!
//! Each primitive is culled, given planes to interpolate with (`setup`), clipped (`clip`), turned
//! into a span of pixels for each row (`coverage`), and shaded in quads (`shade`), whose results go
//! to the framebuffer (`merge`).

mod clip;
mod coverage;
mod merge;
mod setup;
mod shade;

use std::ops::Range;

use core_pipeline::Api;
use shader_test::{Compare, PolygonMode};

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use self::shade::BATCH_QUADS;
use crate::{Context, Draw, Framebuffer, Geometry, Program, Quad, Result, Watch, objection};

pub(crate) const MAX_VIEWPORTS: usize = 16;

/// The fixed-function state that does not change the shaders' code.
#[derive(Clone, Debug)]
pub(crate) struct RasterState {
    pub api: Api,
    /// Each has x, y, width and height.
    pub viewports: [[f32; 4]; MAX_VIEWPORTS],
    pub clip_enables: u8,
    pub program_point_size: bool,
    pub cull_back_faces: bool,
    pub depth_clamp: bool,
    pub depth_test: Option<Compare>,
    /// For back and front faces.
    pub polygon_modes: [PolygonMode; 2],
    pub selection: Selection,
}

impl RasterState {
    pub fn new(api: Api, [width, height]: [u32; 2]) -> Self {
        Self {
            api,
            viewports: [[0.0, 0.0, width as f32, height as f32]; MAX_VIEWPORTS],
            clip_enables: u8::MAX,
            program_point_size: true,
            cull_back_faces: false,
            depth_clamp: false,
            depth_test: None,
            polygon_modes: [PolygonMode::Fill; 2],
            selection: Selection::ALL,
        }
    }
}

/// Which quads to shade, so that a picture can be refined step by step or merely sampled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection {
    /// Takes every `stride`th quad across and down.
    pub stride: u32,
    /// Leaves out the quads that twice the stride takes.
    pub refining: bool,
    /// In pixels; both ends are even.
    pub rows: Range<u32>,
}

impl Selection {
    pub const ALL: Self = Self { stride: 1, refining: false, rows: 0..u32::MAX - 1 };

    /// The least that holds the watched pixel, if a pixel is watched.
    pub fn around(watch: Watch) -> Self {
        let rows = match watch {
            Watch::Pixel([_, y]) => y & !1..(y | 1).saturating_add(1),
            _ => 0..0,
        };
        Self { rows, ..Self::ALL }
    }

    /// The selected parts of a span of row `y`.
    fn parts(&self, y: u32, span: Range<u32>) -> impl Iterator<Item = Range<u32>> {
        // If every quad is taken, one part is long enough for the span, from an even column.
        let takes_all = self.stride == 1 && !self.refining;
        let length = if takes_all { span.len() as u32 + 1 } else { 2 };
        let starts = (span.start & !1..span.end).step_by(length as usize);
        let taken = starts.filter(move |&x| self.takes(x, y & !1));
        taken.map(move |x| x.max(span.start)..(x + length).min(span.end))
    }

    /// Whether the quad that starts at this pixel is selected.
    #[inline]
    fn takes(&self, x: u32, y: u32) -> bool {
        let on_grid = |stride: u32| x.is_multiple_of(2 * stride) && y.is_multiple_of(2 * stride);
        (self.stride == 1 || on_grid(self.stride)) && !(self.refining && on_grid(2 * self.stride))
    }
}

/// Rasterises and shades what the earlier stages made of `draw`.
pub(crate) fn render(
    draw: &Draw,
    geometry: &Geometry,
    program: &mut Program,
    state: &RasterState,
    framebuffer: &Framebuffer,
    context: &mut Context,
) -> Result<()> {
    let drawn = Drawn { draw, state, framebuffer };
    program.engine.begin_pixels(framebuffer.size);
    drawn.render(geometry, program, None, context)?;
    program.engine.review(&drawn);
    Ok(())
}

/// Tells whether a quad is to be shaded.
pub type QuadFilter<'a> = &'a mut dyn FnMut(&Quad, &Context) -> bool;

/// One instance of a draw, with all that it takes to draw it again on another engine.
pub struct Drawn<'a> {
    pub draw: &'a Draw,
    state: &'a RasterState,
    pub framebuffer: &'a Framebuffer,
}

impl Drawn<'_> {
    /// `geometry` is what the program's own engine made of the draw.
    pub fn render(
        &self,
        geometry: &Geometry,
        program: &mut Program,
        filter: Option<QuadFilter>,
        context: &mut Context,
    ) -> Result<()> {
        let Self { draw, state, framebuffer } = *self;
        let Some(traits) = program.fragment else { return Ok(()) };
        check_corners(geometry)?;
        let setup = setup::Setup { draw, geometry, state, traits, size: framebuffer.size };
        let merger = merge::Merger {
            framebuffer,
            depth_test: state.depth_test,
            early_tests: traits.early_tests,
        };
        let engine = program.engine.as_mut();
        let resources = &context.resources;
        let mut shader =
            shade::QuadShader::new(engine, merger, &state.selection, traits, resources);
        shader.filter = filter.map(|filter| filter as QuadFilter);
        for assembled in &geometry.primitives {
            let Some((primitive, coverages)) = setup.primitive(assembled) else { continue };
            for coverage in &coverages {
                shader.add(&primitive, coverage, context)?;
            }
        }
        shader.flush(context)
    }
}

/// On a chip the shader's own code may export the primitives, and a wrong compilation bad ones.
fn check_corners(geometry: &Geometry) -> Result<()> {
    for primitive in &geometry.primitives {
        for &corner in &primitive.vertices[..geometry.shape.vertex_count()] {
            if corner as usize >= geometry.vertices.len() {
                let message = format!("a primitive uses vertex {corner}, which was never exported");
                return Err(objection(message));
            }
        }
    }
    Ok(())
}
