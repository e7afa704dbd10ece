//! Draws the buffers of a Shadertoy project, frame after frame.
//!
//! A frame draws Buffers A to D and then the Image tab. A channel that holds a buffer gets what
//! that drew last: in this frame if it comes earlier, and else in the frame before. Nothing reads
//! the Image tab, so that is drawn only in the frame that is shown.
//!
//! ```text
//! frame 0    frame 1    frame 2
//! A B        A B        A B Image      the Image tab, at frame 2
//! A B        A B        A B            Buffer B, at frame 2
//! ```
//!
//! The last pass of each row is the subject's own scene. This file draws all those before it.

use core_pipeline::{Api, Options};
use core_source::{Diagnostic, Language};
use run_data::{Inputs, RunRequest};
use shadertoy::{BUFFERS, Project, Tab};
use sim::scene::Scene;
use sim::{Result, Texture};

use crate::subject::Subject;

pub struct Feedback {
    /// The tab that the subject compiled.
    pub shown: Tab,
    /// The project's buffers, in order.
    pub buffers: Vec<u8>,
    passes: Vec<Pass>,
    /// What each buffer drew last, with its bottom row first.
    textures: [Option<Texture>; BUFFERS],
    /// What those were drawn with.
    inputs: Inputs,
    /// How many passes have been drawn, over all frames.
    drawn: u64,
    /// Whether the scene of the next pass is part of the way through its picture.
    is_drawing: bool,
}

struct Pass {
    /// With no other pass among its sources.
    request: RunRequest,
    /// `None` until it has been compiled.
    scene: Option<Scene>,
}

/// The request for one tab alone. The other passes stay as files that nothing includes, so that a
/// span means the same file in every tab.
pub fn request_for(request: &RunRequest, project: &Project, tab: Tab) -> RunRequest {
    let mut sources = request.sources.clone();
    for &(_, file) in project.tabs.iter().filter(|&&(other, _)| other != tab) {
        sources[file].language = Some(Language::GlslHeader);
    }
    let options = Options { entry: None, ..request.options.clone() };
    RunRequest { sources, options, ..request.clone() }
}

impl Feedback {
    pub fn new(request: &RunRequest, project: &Project) -> Self {
        let buffers = project.buffers();
        let pass = |&index: &u8| Pass {
            request: request_for(request, project, Tab::Buffer(index)),
            scene: None,
        };
        Self {
            shown: project.chosen(request.options.entry.as_deref()).unwrap_or(Tab::Image),
            passes: buffers.iter().map(pass).collect(),
            buffers,
            textures: Default::default(),
            inputs: Inputs::default(),
            drawn: 0,
            is_drawing: false,
        }
    }

    pub fn textures(&self) -> &[Option<Texture>] {
        &self.textures
    }

    /// How many passes come before the one that is shown.
    fn goal(&self, inputs: &Inputs) -> u64 {
        let earlier = self.buffers.iter().filter(|&&index| Tab::Buffer(index) < self.shown);
        u64::from(inputs.playback.frame) * self.passes.len() as u64 + earlier.count() as u64
    }

    /// Goes on from what has been drawn if these inputs would have drawn the same, and else starts
    /// again from frame 0.
    pub fn aim_at(&mut self, inputs: &Inputs) -> Result<()> {
        inputs.playback.check_length()?;
        if *inputs == self.inputs {
            return Ok(());
        }
        let begun_frames = self.drawn.div_ceil(self.passes.len().max(1) as u64) as u32;
        let can_go_on =
            self.drawn <= self.goal(inputs) && inputs.agrees_before(&self.inputs, begun_frames);
        if !can_go_on {
            self.textures = Default::default();
            self.drawn = 0;
        }
        self.inputs = inputs.clone();
        self.is_drawing = false;
        Ok(())
    }

    /// The share of the way to the shown pass, counting that as one more.
    pub fn progress(&self, of_shown: f32) -> f32 {
        let drawing = self.next_pass().filter(|_| self.is_drawing);
        let scene = drawing.and_then(|at| self.passes[at].scene.as_ref());
        let done = self.drawn as f32 + scene.map_or(of_shown, Scene::progress);
        done / (self.goal(&self.inputs) + 1) as f32
    }

    fn next_pass(&self) -> Option<usize> {
        let is_due = self.drawn < self.goal(&self.inputs);
        is_due.then(|| (self.drawn % self.passes.len() as u64) as usize)
    }

    /// Does a little of the work, and gives the steps that it took; `None` if there was none left.
    pub fn step(&mut self) -> Result<Option<u64>> {
        let Some(at) = self.next_pass() else { return Ok(None) };
        let tab = Tab::Buffer(self.buffers[at]);
        let frame = (self.drawn / self.passes.len() as u64) as u32;
        let stepped = self.step_pass(at, frame).map(Some);
        stepped.map_err(|error| {
            self.is_drawing = false;
            Diagnostic { message: format!("{tab}, frame {frame}: {error}"), ..error }
        })
    }

    fn step_pass(&mut self, at: usize, frame: u32) -> Result<u64> {
        let buffer = usize::from(self.buffers[at]);
        let mut scene = match self.passes[at].scene.take() {
            Some(scene) if self.is_drawing => scene,
            earlier => self.start_pass(at, frame, earlier)?,
        };
        scene.context.budget = sim::Budget::OPEN_ENDED;
        scene.context.is_lenient = true;
        self.is_drawing = scene.step()?;
        let steps = scene.context.budget.spent();
        if !self.is_drawing {
            self.textures[buffer] = Some(bottom_up(scene.take_target(), scene.api()));
            self.drawn += 1;
        }
        self.passes[at].scene = Some(scene);
        Ok(steps)
    }

    fn start_pass(&self, at: usize, frame: u32, earlier: Option<Scene>) -> Result<Scene> {
        let tab = Tab::Buffer(self.buffers[at]);
        let mut inputs = self.inputs.for_tab(&tab.to_string(), &self.buffers);
        inputs.playback.frame = frame;
        let mut scene = match earlier {
            Some(scene) => scene.restarted(inputs, &self.textures)?,
            None => {
                let subject = Subject::new(&self.passes[at].request)?;
                Scene::of_tab(subject.program(&subject.options.state)?, inputs, &self.textures)?
            }
        };
        self.prepare(tab, &mut scene);
        Ok(scene)
    }

    /// A buffer holds floats, and where it discards a pixel that stays as it was.
    pub fn prepare(&self, tab: Tab, scene: &mut Scene) {
        if let Tab::Buffer(index) = tab {
            let earlier = self.textures[usize::from(index)].clone();
            scene.draw_floats_over(earlier.map(|texture| bottom_up(texture, scene.api())));
        }
    }
}

/// Turns the rows of a Vulkan target into the order of a channel, or back.
fn bottom_up(mut texture: Texture, api: Api) -> Texture {
    if api == Api::Vulkan {
        let level = &mut texture.levels[0];
        level.texels = level.texels.rchunks(level.size[0] as usize).flatten().copied().collect();
    }
    texture
}
