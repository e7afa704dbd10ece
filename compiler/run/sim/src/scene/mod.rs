//! Runs any pipeline on a mesh, textures, uniforms and buffers: the user's, or else made-up ones.
//!
//! The picture comes in passes that shade ever more of its quads, each quad once, so a coarse one
//! is ready early. The first pass takes every eighth quad across and down, in one step. Each later
//! one halves that stride, and goes through the picture a band of rows at a time.

mod buffers;
mod camera;
mod images;
mod media;
mod mesh;
pub mod parts;
mod rays;
mod shapes;
mod shares;
mod silhouette;
mod values;

use core_pipeline::{Api, Binding, DescriptorKind, Pipeline, ScalarKind};
use core_source::Diagnostic;
use formats::mesh::Mesh;
use run_data::{BufferTable, Inputs, Picture, Uniform};
use shader_test::Compare;

use crate::raster::{self, RasterState};
use crate::sharing::Ledger;
use crate::{
    Attachment, Context, Descriptor, Dispatch, Draw, FirstRows, Format, Framebuffer, Geometry,
    MAX_COLOR_TARGETS, Numeric, Plane, Program, Resources, Result, Selection, Texture, Watch,
    WriterSearch, table,
};

use buffers::Buffers;
pub use buffers::{check_buffer, uniforms_of};
use camera::Camera;
use images::Recipe;
pub use images::{element_key, texture_key};
pub use mesh::{mesh_vertices, square};
pub use values::{is_frame_counter, is_mouse};

const MAX_WORKGROUPS: u32 = 1 << 20;
const COARSEST_STRIDE: u32 = 8;
/// Twice the coarsest stride, so that a band has whole blocks.
const BAND_ROWS: u32 = 16;

pub struct Scene {
    pub context: Context,
    program: Program,
    is_compute: bool,
    inputs: Inputs,
    uniforms: buffers::Uniforms,
    unused_edits: Vec<Diagnostic>,
    /// The textures that a restart takes over.
    lasting: Vec<(Recipe, usize)>,
    /// `None` if it is made up.
    mesh: Option<Mesh>,
    camera: Option<Camera>,
    /// Every buffer as it was before the run.
    first_contents: Vec<Vec<u8>>,
    /// For a dispatch it holds the last storage image, or nothing.
    framebuffer: Framebuffer,
    /// What the stages before the rasteriser made, which every step uses again.
    geometry: Option<(Draw, Geometry)>,
    /// The part of the picture to shade next; `None` once all is done.
    next: Option<Selection>,
    is_progressive: bool,
    /// What is left of a dispatch that has begun.
    dispatch: Option<Dispatch>,
    /// What the shares of other workers have written.
    ledger: Ledger,
}

impl Scene {
    pub fn new(program: Program, is_compute: bool, inputs: Inputs) -> Result<Self> {
        Self::start(program, is_compute, inputs, &[], Vec::new())
    }

    /// One tab of a Shadertoy project. `toy_buffers` are what Buffers A to D drew last.
    pub fn of_tab(
        program: Program,
        inputs: Inputs,
        toy_buffers: &[Option<Texture>],
    ) -> Result<Self> {
        Self::start(program, false, inputs, toy_buffers, Vec::new())
    }

    fn start(
        mut program: Program,
        is_compute: bool,
        mut inputs: Inputs,
        toy_buffers: &[Option<Texture>],
        spare: Vec<(Recipe, Texture)>,
    ) -> Result<Self> {
        parts::check_size(&inputs)?;
        if inputs.workgroups.into_iter().fold(1, u32::saturating_mul) > MAX_WORKGROUPS {
            return Err(Diagnostic::error(format!(
                "a dispatch may have at most {MAX_WORKGROUPS} workgroups"
            )));
        }
        if program.fragment.is_none() && !is_compute {
            program = silhouette::around(program);
        }
        let mut context = Context::default();
        let pipeline = &program.pipeline;
        let images = images::bind(pipeline, &inputs, toy_buffers, spare, &mut context.resources)?;
        // The image that a dispatch shows may be the user's, which has a size of its own.
        if let Some(shown) = images.shown.filter(|_| is_compute) {
            let [width, height, _] = context.resources.textures[shown].size(0);
            inputs.size = [width, height];
        }
        let camera = parts::camera(pipeline, &inputs);
        let mesh = parts::given_mesh(pipeline, &inputs)?;
        let mut buffers = Buffers::new(&inputs, camera.as_ref(), images.channel_sizes);
        buffers.structure = rays::bind(pipeline, &inputs, &mut context.resources)?;
        buffers.bind(pipeline, &mut context.resources)?;
        let Buffers { uniforms, unused_edits, .. } = buffers;

        let mut framebuffer =
            Framebuffer::new(&mut context.resources, inputs.size, &target_formats(&program));
        framebuffer.colors[0].clear(&mut context.resources, [0.0, 0.0, 0.0, 1.0]);
        if is_compute {
            framebuffer.colors = Vec::from_iter(images.shown.map(Attachment::whole));
        }
        if !is_compute && (camera.is_some() || pipeline.draws_meshlets) {
            framebuffer.ensure_depth(&mut context.resources);
        }
        let first_contents = context.resources.buffers.clone();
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
            unused_edits,
            lasting: images.lasting,
            mesh,
            camera,
            first_contents,
            framebuffer,
            geometry: None,
            next,
            is_progressive: true,
            dispatch: None,
            ledger: Ledger::default(),
        })
    }

    /// The same pipeline from the start, on other inputs.
    pub fn restarted(self, inputs: Inputs, toy_buffers: &[Option<Texture>]) -> Result<Self> {
        let mut textures = self.context.resources.textures;
        let mut take = |index| std::mem::replace(&mut textures[index], Texture::unbound());
        let spare = self.lasting.into_iter().map(|(recipe, index)| (recipe, take(index))).collect();
        drop(textures);
        Self::start(self.program, self.is_compute, inputs, toy_buffers, spare)
    }

    /// Makes the first target one of floats, which starts as `earlier` or as zeros.
    pub fn draw_floats_over(&mut self, earlier: Option<Texture>) {
        let [width, height] = self.inputs.size;
        let zeros = || Texture::filled(Format::RGBA32F, [width, height, 1], [0; 4]);
        let target = self.framebuffer.colors[0].texture;
        self.context.resources.textures[target] = earlier.unwrap_or_else(zeros);
    }

    /// Takes the first target out of a finished draw, which has no picture from then on.
    pub fn take_target(&mut self) -> Texture {
        let target = std::mem::take(&mut self.framebuffer.colors)[0].texture;
        std::mem::replace(&mut self.context.resources.textures[target], Texture::unbound())
    }

    /// Keeps what a picture would lose, for comparing results: the depth, and colours outside 0 to
    /// 1.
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
        self.next = Some(selection);
        self.is_progressive = false;
    }

    /// Runs only what the debugger needs in order to record `watch`.
    pub fn watch(&mut self, watch: Watch) {
        self.context.watch = Some(watch);
        self.select(Selection::around(watch));
    }

    /// Dispatches, and gives the last invocation to write this texel of the image that is shown.
    /// Only the interpreter keeps track of that.
    pub fn find_writer(&mut self, texel: [u32; 2]) -> Result<Option<[u32; 3]>> {
        let Some(shown) = self.framebuffer.colors.first() else { return Ok(None) };
        self.context.search =
            Some(WriterSearch { texture: shown.texture, texel, lane: None, writer: None });
        while self.step()? {}
        Ok(self.context.search.take().and_then(|search| search.writer))
    }

    /// Does a little of the work, and tells whether there was any left.
    pub fn step(&mut self) -> Result<bool> {
        let Some(selection) = self.next.take() else { return Ok(false) };
        if self.is_compute {
            self.next = self.dispatch_slice()?.then_some(selection);
            return Ok(true);
        }
        self.draw(selection.clone())?;
        if self.is_progressive {
            self.next = self.band_after(&selection);
        }
        Ok(true)
    }

    /// Tells whether any workgroups are left.
    fn dispatch_slice(&mut self) -> Result<bool> {
        let dispatch = match &mut self.dispatch {
            Some(under_way) => under_way,
            unstarted => {
                self.program.engine.prepare(&mut self.context)?;
                unstarted.insert(Dispatch::new(self.inputs.workgroups))
            }
        };
        dispatch.advance(&mut self.program, &mut self.context)?;
        Ok(!dispatch.is_done())
    }

    fn draw(&mut self, selection: Selection) -> Result<()> {
        let context = &mut self.context;
        let (draw, geometry) = match &mut self.geometry {
            Some(known) => known,
            unknown => {
                let pipeline = &self.program.pipeline;
                let given = self.mesh.as_ref().zip(self.camera.as_ref());
                let mut draw = parts::draw(pipeline, given, &mut context.resources);
                draw.mesh_workgroups = self.inputs.workgroups;
                self.program.engine.prepare(context)?;
                let geometry = self.program.engine.run_geometry(&draw, context)?;
                unknown.insert((draw, geometry))
            }
        };
        // On made-up vertices the test always passes, and is there only so that depths are written.
        let draws_meshlets = self.program.pipeline.draws_meshlets;
        let is_solid = self.camera.is_some() || draws_meshlets;
        let compare = if is_solid { Compare::LessEqual } else { Compare::Always };
        let depth_test = self.framebuffer.depth.map(|_| compare);
        let state = RasterState {
            selection,
            depth_test,
            ..RasterState::new(self.program.pipeline.api, self.inputs.size)
        };
        let mut in_colors = (draws_meshlets && self.inputs.shows_meshlets)
            .then(|| silhouette::without_shaders(&self.program.pipeline));
        let program = in_colors.as_mut().unwrap_or(&mut self.program);
        raster::render(draw, geometry, program, &state, &self.framebuffer, context)
    }

    /// The next band of the same pass, or else the first of the next pass.
    fn band_after(&self, done: &Selection) -> Option<Selection> {
        let ends_pass = done.rows.end >= self.inputs.size[1];
        let stride = if ends_pass { done.stride / 2 } else { done.stride };
        let start = if ends_pass { 0 } else { done.rows.end };
        (stride > 0).then_some(Selection { stride, refining: true, rows: start..start + BAND_ROWS })
    }

    /// The share of the quads that have been shaded, or of the workgroups that have run.
    pub fn progress(&self) -> f32 {
        let Some(next) = &self.next else { return 1.0 };
        if let Some(dispatch) = &self.dispatch {
            return dispatch.progress();
        }
        if !next.refining {
            return next.rows.start as f32 / self.inputs.size[1] as f32;
        }
        // Of the quads that this stride takes, the earlier passes have shaded a quarter.
        let rows = next.rows.start as f32 / self.inputs.size[1] as f32;
        (0.25 + 0.75 * rows) / (next.stride * next.stride) as f32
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
        if self.framebuffer.colors.is_empty() {
            return None;
        }
        let bottom_up = self.api() == Api::OpenGl;
        let source = |pixel| self.shaded_pixel_for(pixel);
        Some(self.framebuffer.picture(&self.context.resources, bottom_up, source))
    }

    fn shaded_pixel_for(&self, [x, y]: [u32; 2]) -> [u32; 2] {
        let Some(next) = self.next.as_ref().filter(|_| !self.is_compute) else { return [x, y] };
        // The rows that this pass has yet to reach are as the pass before left them.
        let stride = if y >= next.rows.start { 2 * next.stride } else { next.stride };
        if stride < 2 {
            return [x, y];
        }
        // The corner of a block of `stride` quads.
        [x, y].map(|at| at & !(2 * stride - 1))
    }

    pub fn uniforms(&self) -> &[Uniform] {
        &self.uniforms.listed
    }

    pub fn unlisted_uniforms(&self) -> usize {
        self.uniforms.unlisted
    }

    /// Why some of the user's single values were left out.
    pub fn unused_edits(&self) -> &[Diagnostic] {
        &self.unused_edits
    }

    pub fn pipeline(&self) -> &Pipeline {
        &self.program.pipeline
    }

    pub fn buffer_tables(&self, first_rows: &FirstRows) -> Vec<BufferTable> {
        let resources = &self.context.resources;
        table::of_storage(
            self.pipeline(),
            &self.inputs,
            first_rows,
            &self.first_contents,
            resources,
        )
    }
}

/// One for each location up to the last that the shader writes.
fn target_formats(program: &Program) -> Vec<Format> {
    let targets = &program.pipeline.color_targets;
    let format = |location| {
        let target = targets.iter().find(|target| target.location == location);
        match target.map(|target| target.kind) {
            Some(ScalarKind::Int) => Format::rgba(32, Numeric::Sint),
            Some(ScalarKind::Uint) => Format::rgba(32, Numeric::Uint),
            _ => Format::RGBA8,
        }
    };
    let last = targets.last().map_or(0, |target| target.location);
    (0..=last).take(MAX_COLOR_TARGETS).map(format).collect()
}

fn is_buffer(kind: DescriptorKind) -> bool {
    matches!(kind, DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer)
}

/// Gives the elements of a binding the `distinct` descriptors, round and round.
fn bind_in_turn(binding: &Binding, distinct: &[Descriptor], resources: &mut Resources) {
    let descriptors = distinct.iter().copied().cycle().take(binding.count as usize);
    resources.descriptors.insert((binding.set, binding.binding), descriptors.collect());
}
