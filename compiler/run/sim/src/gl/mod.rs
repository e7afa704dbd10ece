//! Runs the commands of a `.shader_test` as piglit's `shader_runner` does on OpenGL.
//!
//! Some of OpenGL's state changes the shaders' code, so each draw works out the [`PipelineState`]
//! that it needs and asks for a program compiled for that. The values of uniforms are never part of
//! it.

mod built_ins;
mod draw;
mod feedback;
mod probe;
mod targets;
mod textures;
mod uniforms;
mod vertices;

use std::collections::BTreeMap;

use core_pipeline::{Api, PipelineState};
use core_source::Diagnostic;
use run_data::ProbeResult;
use shader_test::{BufferName, Capability, Command, Compare, ShaderTest, Statement, Value};

pub(crate) use built_ins::{IDENTITY, Matrix, built_in_value};

use crate::raster::RasterState;
use crate::{
    CaptureState, Context, Dispatch, Format, Framebuffer, Program, Resources, Result, Selection,
};
use textures::TextureUnits;
use uniforms::{Assignment, Linked};

const MAX_BUFFER_BYTES: u64 = 256 << 20;

fn check_buffer_room(resources: &Resources, bytes: u64) -> Result<()> {
    let held: usize = resources.buffers.iter().map(Vec::len).sum();
    if bytes.saturating_add(held as u64) > MAX_BUFFER_BYTES {
        return Err(Diagnostic::error(format!(
            "a test's buffers may hold at most {MAX_BUFFER_BYTES} bytes"
        )));
    }
    Ok(())
}

/// Compiles the test's shaders for one state.
pub type Compile<'a> = Box<dyn FnMut(&PipelineState) -> Result<Program> + 'a>;

/// An OpenGL context part of the way through a test.
pub struct Runner<'a> {
    pub context: Context,
    pub probes: Vec<ProbeResult>,
    test: ShaderTest,
    /// The position of the next command.
    next: usize,
    /// What is left of it, if it is a dispatch that has begun.
    dispatch: Option<Dispatch>,
    compile: Compile<'a>,
    /// One for each state that has been drawn with.
    programs: Vec<Linked>,
    last_program: usize,
    /// The start of every buffer as it was before the last draw or dispatch.
    earlier_contents: Vec<Vec<u8>>,
    /// Every `uniform` command so far. A program catches up with them before it draws.
    assignments: Vec<Assignment>,
    /// Which block of an array of uniform blocks the `uniform` commands set.
    ubo_element: u32,
    /// The value of each attribute that a draw has no array for.
    attributes: BTreeMap<String, Value>,
    buffers: BTreeMap<BufferName, usize>,
    /// What the last draw with transform feedback counted.
    queried: Option<feedback::PrimitiveCounts>,
    units: TextureUnits,
    window: Framebuffer,
    /// The framebuffers that draws write and that probes read. Both start as the window.
    drawn: Framebuffer,
    read: Framebuffer,
    state: State,
    raster: RasterState,
}

/// The state that is not the rasteriser's.
struct State {
    /// `clear` leaves alone what has been given no value.
    clear_color: Option<[f32; 4]>,
    clear_depth: Option<f32>,
    depth_func: Compare,
    tolerance: [f32; 4],
    projection: Matrix,
    clip_planes: [[f32; 4]; 8],
    two_sided_color: bool,
    flat_shading: bool,
    provoking_last: bool,
    rasterizer_discard: bool,
    patch_vertices: u32,
    outer_levels: [f32; 4],
    inner_levels: [f32; 2],
}

const INITIAL_STATE: State = State {
    clear_color: None,
    clear_depth: None,
    depth_func: Compare::Less,
    tolerance: [0.01; 4],
    projection: IDENTITY,
    clip_planes: [[0.0; 4]; 8],
    two_sided_color: false,
    flat_shading: false,
    provoking_last: true,
    rasterizer_discard: false,
    patch_vertices: 3,
    outer_levels: [1.0; 4],
    inner_levels: [1.0; 2],
};

impl<'a> Runner<'a> {
    pub fn new(test: ShaderTest, compile: Compile<'a>) -> Self {
        let mut context = Context::default();
        let window =
            Framebuffer::new(&mut context.resources, test.requirements.size, &[Format::RGBA8]);
        let versions = [test.requirements.gl, test.requirements.glsl];
        let mut raster = RasterState::new(Api::OpenGl, window.size);
        raster.clip_enables = 0;
        // OpenGL ES always takes the shader's point size, and OpenGL only when that is enabled.
        raster.program_point_size = versions.iter().flatten().any(|version| version.es);
        Self {
            context,
            probes: Vec::new(),
            test,
            next: 0,
            dispatch: None,
            compile,
            programs: Vec::new(),
            last_program: 0,
            earlier_contents: Vec::new(),
            assignments: Vec::new(),
            ubo_element: 0,
            attributes: BTreeMap::new(),
            buffers: BTreeMap::new(),
            queried: None,
            units: TextureUnits::default(),
            drawn: window.clone(),
            read: window.clone(),
            window,
            state: INITIAL_STATE,
            raster,
        }
    }

    pub fn select(&mut self, selection: Selection) {
        self.raster.selection = selection;
    }

    pub fn framebuffer(&self) -> &Framebuffer {
        &self.drawn
    }

    pub fn storage_buffer(&self, binding_point: u32) -> Option<&[u8]> {
        let &buffer = self.buffers.get(&BufferName::Storage(binding_point))?;
        Some(&self.context.resources.buffers[buffer])
    }

    /// The command that [`step`](Self::step) will run, or has just failed on.
    pub fn next_statement(&self) -> Option<&Statement> {
        self.test.commands.get(self.next)
    }

    pub fn progress(&self) -> f32 {
        if self.next_statement().is_none() {
            1.0
        } else {
            let part = self.dispatch.as_ref().map_or(0.0, Dispatch::progress);
            (self.next as f32 + part) / self.test.commands.len() as f32
        }
    }

    /// Runs all commands. Probes that fail do not stop it; see [`probes`](Self::probes).
    pub fn run(&mut self) -> Result<()> {
        while self.step()? {}
        Ok(())
    }

    /// Runs one command or a slice of one, and tells whether there was any. A test that never draws
    /// is compiled at its end.
    pub fn step(&mut self) -> Result<bool> {
        let Some(Statement { line, command, .. }) = self.next_statement().cloned() else {
            if self.programs.is_empty() {
                self.program_for(PipelineState::default())?;
            }
            return Ok(false);
        };
        self.execute(command, line)?;
        self.next += usize::from(self.dispatch.is_none());
        Ok(true)
    }

    fn execute(&mut self, command: Command, line: u32) -> Result<()> {
        let resources = &mut self.context.resources;
        if command.runs_shaders() {
            // Transform feedback lasts for one draw.
            resources.capture = CaptureState::default();
        }
        match command {
            Command::Uniform { name, value } => {
                self.assignments.push(Assignment { name, value, block_element: self.ubo_element });
            }
            Command::VertexAttrib { name, value } => {
                self.attributes.insert(name, value);
            }
            Command::UboArrayIndex(element) => self.ubo_element = element,
            Command::Clear => self.clear(),
            Command::DrawRect(rect) => self.draw_rect(&rect)?,
            Command::DrawArrays { mode, first, count, instances } => {
                self.draw_arrays(mode, first..first + count, instances)?;
            }
            Command::DrawCaptured { mode, first, count } => {
                self.draw_captured(mode, first..first + count)?;
            }
            Command::Compute(workgroups) => self.dispatch(workgroups)?,
            Command::Texture { unit, texture } => self.units.create(unit, &texture, resources)?,
            Command::TexParameter(target, parameter) => {
                self.units.set(target, parameter, resources)
            }
            Command::ImageTexture { unit, format } => {
                self.units.bind_image(unit, &format, resources)?
            }
            Command::Framebuffer { draw, read, attachments } => {
                self.bind_framebuffer(draw, read, &attachments)?
            }
            Command::Blit { depth } => self.blit(depth),
            Command::Buffer { buffer, bytes } => self.create_buffer(buffer, bytes as usize)?,
            Command::BufferData { buffer, offset, scalar, bits } => {
                let bytes = self.buffer_bytes(buffer, offset, scalar.bytes())?;
                bytes.copy_from_slice(&bits.to_le_bytes()[..scalar.bytes()]);
            }
            Command::Probe(probe) => {
                let failure = self.probe(&probe)?;
                self.probes.push(ProbeResult { line, failure });
            }
            other => self.set_state(other),
        }
        Ok(())
    }

    fn set_state(&mut self, command: Command) {
        let Self { state, raster, .. } = self;
        match command {
            Command::ClearColor(color) => state.clear_color = Some(color),
            Command::ClearDepth(depth) => state.clear_depth = Some(depth),
            Command::Ortho(sides) => {
                let [width, height] = self.drawn.size.map(|extent| extent as f32);
                state.projection = built_ins::ortho(sides.unwrap_or([0.0, width, 0.0, height]));
            }
            Command::Frustum(sides) => state.projection = built_ins::frustum(sides),
            Command::ClipPlane { index, plane } => state.clip_planes[index as usize] = plane,
            Command::Enable(capability, on) => self.enable(capability, on),
            Command::DepthFunc(compare) => {
                state.depth_func = compare;
                if let Some(test) = &mut raster.depth_test {
                    *test = compare;
                }
            }
            Command::FlatShading(flat) => state.flat_shading = flat,
            Command::ProvokingVertexFirst(first) => state.provoking_last = !first,
            Command::PolygonMode { front, back, mode } => {
                for (face, is_chosen) in raster.polygon_modes.iter_mut().zip([back, front]) {
                    if is_chosen {
                        *face = mode;
                    }
                }
            }
            Command::Viewport { index, rect } => raster.viewports[index as usize] = rect,
            Command::PatchVertices(count) => state.patch_vertices = count.max(1),
            Command::DefaultOuterLevels(levels) => state.outer_levels = levels,
            Command::DefaultInnerLevels(levels) => state.inner_levels = levels,
            Command::Tolerance(tolerance) => state.tolerance = tolerance,
            _ => {}
        }
    }

    fn enable(&mut self, capability: Capability, on: bool) {
        let raster = &mut self.raster;
        match capability {
            Capability::ClipPlane(plane) if on => raster.clip_enables |= 1 << plane,
            Capability::ClipPlane(plane) => raster.clip_enables &= !(1 << plane),
            Capability::ProgramPointSize => raster.program_point_size = on,
            Capability::VertexProgramTwoSide => self.state.two_sided_color = on,
            Capability::DepthTest => {
                raster.depth_test = on.then_some(self.state.depth_func);
                self.ensure_depth();
            }
            Capability::DepthClamp => raster.depth_clamp = on,
            Capability::CullFace => raster.cull_back_faces = on,
            Capability::RasterizerDiscard => self.state.rasterizer_discard = on,
            Capability::PointSprite | Capability::Multisample => {}
        }
    }

    fn create_buffer(&mut self, name: BufferName, bytes: usize) -> Result<()> {
        let resources = &mut self.context.resources;
        let buffer = *self.buffers.entry(name).or_insert_with(|| resources.add_buffer(Vec::new()));
        // A buffer that is replaced does not count against the limit.
        resources.buffers[buffer] = Vec::new();
        check_buffer_room(resources, bytes as u64)?;
        resources.buffers[buffer] = vec![0; bytes];
        Ok(())
    }

    fn buffer_bytes(&mut self, name: BufferName, offset: u32, size: usize) -> Result<&mut [u8]> {
        let Some(&buffer) = self.buffers.get(&name) else {
            return Err(Diagnostic::error("no command has made that buffer"));
        };
        let bytes = self.context.resources.buffers[buffer].get_mut(offset as usize..);
        let outside = || Diagnostic::error(format!("byte {offset} is outside the buffer"));
        bytes.and_then(|bytes| bytes.get_mut(..size)).ok_or_else(outside)
    }
}
