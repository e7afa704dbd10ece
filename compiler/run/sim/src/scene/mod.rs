//! Runs any pipeline on made-up inputs: a mesh, textures, and values for its uniforms and buffers.
//!
//! The picture comes in passes that shade ever more of its quads, each quad once, so a coarse one is ready early.

mod buffers;
mod images;
mod mesh;
mod silhouette;
mod values;

use core_pipeline::{Api, DescriptorKind, ScalarKind};
use core_source::Diagnostic;
use run_data::{BufferTable, Inputs, Picture, Uniform};
use shader_test::Compare;

use crate::raster::{self, RasterState};
use crate::{
    Context, Descriptor, Draw, Format, Framebuffer, Geometry, Numeric, Plane, Program, Result,
    Selection, Watch, WriterSearch, table,
};

pub use mesh::square;

const MAX_EXTENT: u32 = 2048;
const MAX_WORKGROUPS: u32 = 1 << 16;
const COARSEST_STRIDE: u32 = 8;
/// Twice the coarsest stride, so that a band has whole blocks.
const BAND_ROWS: u32 = 16;

pub struct Scene {
    pub context: Context,
    program: Program,
    is_compute: bool,
    inputs: Inputs,
    uniforms: buffers::Uniforms,
    /// The start of every buffer as it was before the run.
    first_contents: Vec<Vec<u8>>,
    /// For a dispatch it holds the last storage image, or nothing.
    framebuffer: Framebuffer,
    geometry: Option<(Draw, Geometry)>,
    /// The part of the picture to shade next; `None` once all is done.
    next: Option<Selection>,
    is_progressive: bool,
}

impl Scene {
    pub fn new(mut program: Program, is_compute: bool, inputs: Inputs) -> Result<Self> {
        if inputs.size.iter().any(|extent| !(1..=MAX_EXTENT).contains(extent)) {
            return Err(Diagnostic::error(format!(
                "a picture's sides must be from 1 to {MAX_EXTENT} pixels"
            )));
        }
        if inputs.workgroups.into_iter().fold(1, u32::saturating_mul) > MAX_WORKGROUPS {
            return Err(Diagnostic::error(format!(
                "a preview may have at most {MAX_WORKGROUPS} workgroups"
            )));
        }
        if program.fragment.is_none() && !is_compute {
            program = silhouette::around(program);
        }
        let mut context = Context::default();
        let uniforms = buffers::bind(&program.pipeline, &inputs, &mut context.resources)?;
        let shown_image = images::bind(&program.pipeline, inputs.size, &mut context.resources);
        let mut framebuffer =
            Framebuffer::new(&mut context.resources, inputs.size, &target_formats(&program));
        framebuffer.colors[0].clear(&mut context.resources, [0.0, 0.0, 0.0, 1.0]);
        if is_compute {
            framebuffer.colors = shown_image.map(crate::Attachment::whole).into_iter().collect();
        }
        let first_contents = table::starts(&context.resources);
        let next = Some(Selection {
            stride: COARSEST_STRIDE,
            refining: false,
            rows: 0..inputs.size[1].next_multiple_of(BAND_ROWS),
        });
        Ok(Self {
            context,
            program,
            is_compute,
            inputs,
            uniforms,
            first_contents,
            framebuffer,
            geometry: None,
            next,
            is_progressive: true,
        })
    }

    /// The same pipeline from the start, on other inputs.
    pub fn restarted(self, inputs: Inputs) -> Result<Self> {
        Self::new(self.program, self.is_compute, inputs)
    }

    /// Keeps what a picture would lose, for comparing results: the depth, and colours outside 0 to 1.
    pub fn keep_all_outputs(&mut self) {
        if self.is_compute {
            return;
        }
        let resources = &mut self.context.resources;
        for target in &self.framebuffer.colors {
            if target.format(resources) == Format::RGBA8 {
                resources.textures[target.texture].format = Format::RGBA32F;
            }
        }
        self.framebuffer.ensure_depth(resources);
    }

    /// Shades just `selection`, in one step.
    pub fn select(&mut self, selection: Selection) {
        (self.next, self.is_progressive) = (Some(selection), false);
    }

    /// Runs only what the debugger needs in order to record `watch`.
    pub fn watch(&mut self, watch: Watch) {
        self.context.watch = Some(watch);
        self.select(Selection::around(watch));
    }

    /// Dispatches, and gives the last invocation to write this texel of the image that is shown. Only the interpreter
    /// keeps track of that.
    pub fn find_writer(&mut self, texel: [u32; 2]) -> Result<Option<[u32; 3]>> {
        let Some(shown) = self.framebuffer.colors.first() else { return Ok(None) };
        self.context.search =
            Some(WriterSearch { texture: shown.texture, texel, lane: None, writer: None });
        self.step()?;
        Ok(self.context.search.take().and_then(|search| search.writer))
    }

    /// Does a little of the work, and tells whether there was any left.
    pub fn step(&mut self) -> Result<bool> {
        let Some(selection) = self.next.take() else { return Ok(false) };
        let context = &mut self.context;
        if self.is_compute {
            self.program.engine.prepare(context)?;
            return self.program.dispatch(self.inputs.workgroups, context).map(|()| true);
        }
        let (draw, geometry) = match &mut self.geometry {
            Some(known) => known,
            unknown => {
                let draw = mesh::draw(&self.program.pipeline, &mut context.resources);
                self.program.engine.prepare(context)?;
                let geometry = self.program.run_geometry(&draw, context)?;
                unknown.insert((draw, geometry))
            }
        };
        let depth_test = self.framebuffer.depth.map(|_| Compare::Always);
        let state = RasterState {
            selection,
            depth_test,
            ..RasterState::new(self.program.pipeline.api, self.inputs.size)
        };
        raster::render((draw, geometry), &mut self.program, &state, &self.framebuffer, context)?;
        let Selection { stride, rows, .. } = state.selection;
        let (stride, top) =
            if rows.end < self.inputs.size[1] { (stride, rows.end) } else { (stride / 2, 0) };
        let goes_on = self.is_progressive && stride > 0;
        self.next =
            goes_on.then_some(Selection { stride, refining: true, rows: top..top + BAND_ROWS });
        Ok(true)
    }

    pub fn progress(&self) -> f32 {
        let Some(next) = &self.next else { return 1.0 };
        let rows = next.rows.start as f32 / self.inputs.size[1] as f32;
        if next.refining { (0.25 + 0.75 * rows) / (next.stride * next.stride) as f32 } else { 0.0 }
    }

    /// All that the shaders may have written.
    pub fn planes(&self) -> Vec<Plane> {
        let targets = if self.is_compute { &[][..] } else { &self.framebuffer.colors };
        let targets: Vec<_> = targets.iter().copied().chain(self.framebuffer.depth).collect();
        Plane::all(&targets, &self.program.pipeline, &self.context.resources)
    }

    pub fn api(&self) -> Api {
        self.program.pipeline.api
    }

    /// A pixel that has not been shaded yet shows the nearest that has.
    pub fn picture(&self) -> Option<Picture> {
        let source = |[x, y]: [u32; 2]| match self
            .next
            .as_ref()
            .map(|next| next.stride << u32::from(y >= next.rows.start))
        {
            Some(stride @ 2..) => [x, y].map(|at| at & !(2 * stride - 1)),
            _ => [x, y],
        };
        self.framebuffer.colors.first()?;
        Some(self.framebuffer.picture(&self.context.resources, self.api() == Api::OpenGl, source))
    }

    pub fn uniforms(&self) -> &[Uniform] {
        &self.uniforms.listed
    }

    pub fn unlisted_uniforms(&self) -> usize {
        self.uniforms.unlisted
    }

    pub fn buffer_tables(&self) -> Vec<BufferTable> {
        table::of_storage(&self.program.pipeline, &self.context.resources, &self.first_contents)
    }
}

fn target_formats(program: &Program) -> Vec<Format> {
    let targets = &program.pipeline.color_targets;
    let format = |location| match targets
        .iter()
        .find(|target| target.location == location)
        .map(|target| target.kind)
    {
        Some(ScalarKind::Int) => Format::rgba(32, Numeric::Sint),
        Some(ScalarKind::Uint) => Format::rgba(32, Numeric::Uint),
        _ => Format::RGBA8,
    };
    (0..=targets.last().map_or(0, |target| target.location.min(7))).map(format).collect()
}

fn is_buffer(kind: DescriptorKind) -> bool {
    matches!(kind, DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer)
}

/// The descriptors of a binding that go round `distinct` ones.
fn repeated(distinct: &[Descriptor], count: u32) -> Vec<Descriptor> {
    distinct.iter().copied().cycle().take(count as usize).collect()
}
