//! Plays a scene on a browser's GPU, by turning each frame into commands that WebGPU and WebGL 2
//! can both carry out.
//!
//! Every decision is made here, and all data is that of the emulator's scene, so the two draw the
//! same picture. The page's TypeScript only makes each API's calls. A frame is:
//!
//! ```text
//! for each buffer of a Shadertoy project:   its shaders -> its target -> its channel, and mipmaps
//! the shaders that are shown             -> their target
//! all targets                            -> the screen, which the page reads back
//! ```
//!
//! A shader's loops may make only so many iterations (see the crate `translate`). The limit starts
//! low, and rises for as long as pixels need more and frames stay short.

mod chores;
pub mod command;
mod pass;
mod program;
mod texels;

use core_pipeline::Api;
use core_source::Diagnostic;
use run_data::{Inputs, Limits, RunRequest};
use runner::Subject;
use shadertoy::Tab;
use sim::Result;

use chores::{Chore, Chores};
use command::{Device, Format, Frame, Usage};
use pass::{Pass, channel_name};
use program::Program;

/// The names of a buffer and a texture that all passes share.
const LIMITS: &str = "limits";
const SCREEN: &str = "screen";

const FIRST_ITERATIONS: u32 = 1 << 8;
const MAX_ITERATIONS: u32 = 1 << 24;
const GROWTH: u32 = 4;
/// The limit does not rise after a longer frame, since the next could take `GROWTH` times as long.
/// Windows resets a GPU that is busy for two seconds.
const MAX_MILLISECONDS_TO_GROW: f64 = 400.0;

pub struct Player {
    /// In the order in which they are drawn.
    passes: Vec<Pass>,
    /// The index of the one whose target is the picture.
    shown: usize,
    /// Of a Shadertoy project.
    buffers: Vec<u8>,
    chores: Chores,
    /// What the targets were drawn with; `None` if they must be made anew.
    inputs: Option<Inputs>,
    /// How many frames the buffers have been through.
    drawn_frames: u32,
    iterations: u32,
}

impl Player {
    /// An error says why no browser's GPU can draw it.
    pub fn new(request: &RunRequest) -> Result<Self> {
        let subject = Subject::new(request)?;
        let project = subject.front.project.as_ref();
        let shown_tab = project.and_then(|it| it.chosen(request.options.entry.as_deref()));
        let buffers = project.map(shadertoy::Project::buffers).unwrap_or_default();

        let mut passes = Vec::new();
        for tab in buffers.iter().map(|&index| Tab::Buffer(index)) {
            let Some(project) = project else { break };
            let of_tab = Subject::new(&runner::request_for(request, project, tab))?;
            passes.push(Pass::new(Program::new(&tab.to_string(), &of_tab)?, Some(tab)));
        }
        let among_buffers = passes.iter().position(|pass| pass.tab == shown_tab);
        let shown = among_buffers.unwrap_or(passes.len());
        if among_buffers.is_none() {
            passes.push(Pass::new(Program::new("Image", &subject)?, shown_tab));
        }
        Ok(Self {
            passes,
            shown,
            buffers,
            chores: Chores::default(),
            inputs: None,
            drawn_frames: 0,
            iterations: FIRST_ITERATIONS,
        })
    }

    /// Call before the first frame on another device, which holds nothing.
    pub fn change_device(&mut self) {
        for pass in &mut self.passes {
            pass.forget();
        }
        self.chores = Chores::default();
        self.inputs = None;
    }

    /// The frame that the inputs ask for. A project's buffers build on all earlier frames, so there
    /// it may be only the next on the way.
    pub fn next_frame(&mut self, device: Device, inputs: &Inputs) -> Result<Frame> {
        sim::scene::parts::check_size(inputs)?;
        let mut frame = Frame { screen: SCREEN.to_owned(), size: inputs.size, ..Frame::default() };
        let limits = Limits { iterations: self.iterations, height: inputs.size[1] };
        frame.fill_buffer(LIMITS, Usage::Uniform, &limits.to_bytes());
        if !self.can_go_on(inputs) {
            self.make_targets(&mut frame, device, inputs);
        }
        self.inputs = Some(inputs.clone());

        let goal = inputs.playback.frame;
        if self.buffers.is_empty() {
            self.draw_passes(&mut frame, device, inputs, goal)?;
        } else if self.drawn_frames <= goal {
            inputs.playback.check_length()?;
            self.draw_passes(&mut frame, device, inputs, self.drawn_frames)?;
            self.drawn_frames += 1;
        }
        frame.is_goal = self.buffers.is_empty() || self.drawn_frames > goal;

        let mut targets: Vec<_> = self.passes.iter().map(|pass| (pass.target(), 0)).collect();
        targets.swap(0, self.shown);
        let show =
            Chore::Show { flips: self.passes[self.shown].program.pipeline.api == Api::OpenGl };
        self.chores.draw(&mut frame, device, show, &targets, (SCREEN.to_owned(), 0))?;
        Ok(frame)
    }

    /// Call if the last frame, which took so long to draw, has pixels that ran out of iterations.
    /// Unless this fails, the next frame tries again with more.
    pub fn raise_limit(&mut self, milliseconds: f64) -> Result<()> {
        // In the first frame, a driver may still be compiling.
        let is_slow = milliseconds > MAX_MILLISECONDS_TO_GROW && self.iterations > FIRST_ITERATIONS;
        if is_slow || self.iterations >= MAX_ITERATIONS {
            return Err(Diagnostic::error(format!(
                "a pixel was still in a loop after {} iterations, and more could freeze the screen",
                self.iterations
            )));
        }
        self.iterations *= GROWTH;
        self.inputs = None;
        Ok(())
    }

    /// Whether the targets fit these inputs, and hold what the earlier frames would have drawn.
    fn can_go_on(&self, inputs: &Inputs) -> bool {
        let Some(earlier) = &self.inputs else { return false };
        if self.buffers.is_empty() {
            return earlier.size == inputs.size;
        }
        self.drawn_frames <= inputs.playback.frame.saturating_add(1)
            && inputs.agrees_before(earlier, self.drawn_frames)
    }

    fn make_targets(&mut self, frame: &mut Frame, device: Device, inputs: &Inputs) {
        frame.make_target(SCREEN, Format::Rgba8Unorm, 1);
        for pass in &self.passes {
            frame.make_target(&pass.target(), device.float_format(), 1);
        }
        for &buffer in &self.buffers {
            let levels = self.level_count(buffer, inputs);
            frame.make_target(&channel_name(buffer), device.float_format(), levels);
        }
        self.drawn_frames = 0;
    }

    /// Of a buffer's channel.
    fn level_count(&self, buffer: u8, inputs: &Inputs) -> u32 {
        let wants_mipmaps =
            |pass: &Pass| pass.wants_mipmaps(buffer, &pass.own_inputs(inputs, &self.buffers));
        let [width, height] = inputs.size;
        if self.passes.iter().any(wants_mipmaps) { width.max(height).ilog2() + 1 } else { 1 }
    }

    fn draw_passes(
        &mut self,
        frame: &mut Frame,
        device: Device,
        inputs: &Inputs,
        number: u32,
    ) -> Result<()> {
        for index in 0..self.passes.len() {
            let pass = &mut self.passes[index];
            let mut own_inputs = pass.own_inputs(inputs, &self.buffers);
            own_inputs.playback.frame = number;
            pass.draw(frame, device, own_inputs, &self.buffers)?;

            // A buffer may read what it drew last, and no draw can read its own target.
            let Some(Tab::Buffer(buffer)) = pass.tab else { continue };
            let copy = Chore::Copy { flips: pass.program.pipeline.api == Api::Vulkan };
            let level = |level| (channel_name(buffer), level);
            self.chores.draw(frame, device, copy, &[(pass.target(), 0)], level(0))?;
            for coarser in 1..self.level_count(buffer, inputs) {
                self.chores.draw(
                    frame,
                    device,
                    Chore::Halve,
                    &[level(coarser - 1)],
                    level(coarser),
                )?;
            }
        }
        Ok(())
    }
}
