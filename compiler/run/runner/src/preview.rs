//! A run that is made in slices, so that its progress and its picture can be shown as it goes.

use std::rc::Rc;

use core_source::Diagnostic;
use itertools::Itertools;
use profile::{Profiler, Thoroughness};
use run_data::{BufferContents, Inputs, Preview, Profile, RunRequest, Share, Slots};
use sim::scene::Scene;
use sim::{Budget, FirstRows, Result, contents};

use crate::interface::Interface;
use crate::subject::{Subject, check_first_stage};
use crate::workload::{Workload, active_test, test_uniforms};

/// About 30 ms of an emulator's work.
const SLICE_STEPS: u64 = 500_000;
/// What a step of a project's buffer counts for at least, since many shade next to nothing.
const LEAST_FEEDBACK_STEPS: u64 = 500;
/// A progress of 1 says that the run is over, so one that is not must stay below it.
const NEARLY_DONE: f32 = 0.999;

pub struct Previewer {
    subject: Rc<Subject>,
    interface: Interface,
    inputs: Inputs,
    /// `None` until a project's buffers have been drawn, and if it could not be started.
    workload: Option<Workload<'static>>,
    /// The workload of the inputs before these, whose code and textures serve again.
    earlier: Option<Workload<'static>>,
    /// What kept the run from starting, or ended it.
    error: Option<Diagnostic>,
    is_done: bool,
    /// Set if the run is profiled, and with the profiler once it has started.
    thoroughness: Option<Thoroughness>,
    profiler: Option<Profiler>,
    /// Which page of each buffer is listed.
    pub first_rows: FirstRows,
}

impl Previewer {
    /// Fails only on the shaders. What is wrong with the inputs comes with the preview.
    pub fn new(request: &RunRequest) -> Result<Self> {
        let subject = Rc::new(Subject::new(request)?);
        check_first_stage(&subject.front)?;
        // A test's commands say which state it is compiled for.
        let interface = match active_test(&subject.front) {
            Some(_) => Interface::with(&subject, request, Default::default())?,
            None => {
                let pipeline = subject.build(&request.options.state)?.lowered.pipeline.clone();
                Interface::with(&subject, request, pipeline)?
            }
        };
        Ok(Self {
            subject,
            interface,
            inputs: request.inputs.clone(),
            workload: None,
            earlier: None,
            error: None,
            is_done: false,
            thoroughness: None,
            profiler: None,
            first_rows: FirstRows::new(),
        })
    }

    /// A run of the machine code that is [profiled](Self::profile).
    pub fn profiled(request: &RunRequest, thoroughness: Thoroughness) -> Result<Self> {
        let plain = Self::new(&RunRequest { interpret: false, ..request.clone() })?;
        Ok(Self { thoroughness: Some(thoroughness), ..plain })
    }

    /// Of the work so far; for a Shadertoy project, that of the tab that is shown.
    pub fn profile(&self) -> Option<Profile> {
        self.profiler.as_ref().map(Profiler::profile)
    }

    /// Runs one of `count` parts of the picture or the dispatch, for another worker's run of the
    /// same request to [accept](Self::accept_part). Take the parts in rising order.
    pub fn run_part(&mut self, index: usize, count: usize) -> Share {
        match self.sharable_scene() {
            Some(scene) => scene.run_part(index, count),
            None => Share { is_void: true, ..Share::default() },
        }
    }

    /// Takes the parts in order from the first, before any slice has run. After the last, or after
    /// the first that gives false, [`advance`](Self::advance) does what is left.
    pub fn accept_part(&mut self, index: usize, count: usize, share: &Share) -> bool {
        let accepted = self.sharable_scene().map(|scene| scene.accept_part(index, count, share));
        matches!(accepted, Some(Ok(true)))
    }

    /// `None` for a test, for a run in the interpreter and for a profile, which stay on one worker.
    /// An error is left for a slice to meet again.
    fn sharable_scene(&mut self) -> Option<&mut Scene> {
        if self.subject.interpret || self.thoroughness.is_some() {
            return None;
        }
        while self.workload.is_none() {
            self.step().ok()?;
        }
        match &mut self.workload {
            Some(Workload::Scene(scene)) => Some(scene),
            _ => None,
        }
    }

    /// Starts again on other inputs, without compiling again. A project's buffers go on from the
    /// frame that they have reached, if they can.
    pub fn restart(&mut self, inputs: Inputs) {
        self.earlier = self.workload.take().or(self.earlier.take());
        self.inputs = inputs;
        self.error = None;
        self.is_done = false;
    }

    pub fn is_toy(&self) -> bool {
        self.subject.front.is_shadertoy()
    }

    /// Does one slice of the work, and gives all that is known by now.
    pub fn advance(&mut self) -> Preview {
        self.run_slice();
        self.preview()
    }

    /// Does one slice of the work, and gives the progress, which is 1 once the run is over.
    pub fn run_slice(&mut self) -> f32 {
        let mut steps = 0;
        while !self.is_done && steps < SLICE_STEPS {
            match self.step() {
                Ok(Some(taken)) => steps += taken,
                Ok(None) => self.is_done = true,
                Err(error) => {
                    self.error = Some(error);
                    self.is_done = true;
                }
            }
        }
        self.progress()
    }

    /// Gives the steps that it took; `None` if there was no work left.
    fn step(&mut self) -> Result<Option<u64>> {
        if let Some(workload) = &mut self.workload {
            let spent = workload.context().budget.spent();
            let has_worked = workload.step()?;
            return Ok(has_worked.then(|| workload.context().budget.spent() - spent));
        }
        if let Some(feedback) = &self.subject.feedback {
            let mut feedback = feedback.borrow_mut();
            feedback.aim_at(&self.inputs)?;
            if let Some(steps) = feedback.step()? {
                return Ok(Some(steps.max(LEAST_FEEDBACK_STEPS)));
            }
        }
        let mut workload = match (self.earlier.take(), self.thoroughness) {
            (_, Some(thoroughness)) => self.start_profile(thoroughness)?,
            (Some(Workload::Scene(scene)), None) => {
                Workload::restarted(*scene, &self.subject, &self.inputs)?
            }
            _ => Workload::shared(&self.subject, &self.inputs)?,
        };
        workload.context().budget = Budget::OPEN_ENDED;
        workload.context().is_lenient = true;
        self.workload = Some(workload);
        Ok(Some(0))
    }

    fn start_profile(&mut self, thoroughness: Thoroughness) -> Result<Workload<'static>> {
        let (workload, profiler) = Workload::profiled(&self.subject, &self.inputs, thoroughness)?;
        self.profiler = Some(profiler);
        Ok(workload)
    }

    fn progress(&self) -> f32 {
        if self.is_done {
            return 1.0;
        }
        let own = self.workload.as_ref().map_or(0.0, Workload::progress);
        let whole = self.subject.feedback.as_ref().map(|feedback| feedback.borrow().progress(own));
        whole.unwrap_or(own).min(NEARLY_DONE)
    }

    /// All that is known by now.
    pub fn preview(&mut self) -> Preview {
        let slots = self.interface.slots(&self.inputs);
        let mut preview = Preview { progress: self.progress(), slots, ..Preview::default() };
        if let Some(workload) = &mut self.workload {
            preview.picture = workload.picture();
            preview.diagnostics = workload.context().warnings.clone();
            if self.is_done {
                preview.buffers = workload.buffer_tables(&self.first_rows);
            }
            match workload {
                Workload::Test(runner) => {
                    preview.probes = runner.probes.clone();
                    if let Some(test) = active_test(&self.subject.front) {
                        preview.uniforms = test_uniforms(test, &self.inputs);
                    }
                }
                Workload::Scene(scene) => {
                    preview.uniforms = scene.uniforms().to_vec();
                    preview.unlisted_uniforms = scene.unlisted_uniforms();
                    preview.diagnostics.extend_from_slice(scene.unused_edits());
                }
            }
        }
        preview.diagnostics.extend(stand_in_warnings(&preview.slots));
        preview.diagnostics.extend(self.error.clone());
        preview
    }

    /// What the buffer with this key holds now. It keeps the shape of the file that it was given.
    pub fn buffer_contents(&mut self, key: &str) -> Result<BufferContents> {
        let absent = || Diagnostic::error(format!("the run has no buffer {key}"));
        let workload = self.workload.as_mut().ok_or_else(absent)?;
        let layout = workload.pipeline().ok_or_else(absent)?.layout.clone();
        let mut blocks = contents::blocks(&layout);
        let binding = blocks.find(|it| contents::key(&layout, it) == key).ok_or_else(absent)?;
        let input = contents::input(&layout, binding, &self.inputs);
        let view = contents::View::of(binding, input).ok_or_else(absent)?;
        let shape = input.and_then(|input| Some(&input.source.file()?.table.as_ref()?.shape[..]));
        let resources = &workload.context().resources;
        let buffer = resources.descriptor(binding.set, binding.binding, 0).buffer;
        Ok(view.contents(resources.buffers[buffer].clone(), shape))
    }
}

/// Says which media a project asked for that we lack.
fn stand_in_warnings(slots: &Slots) -> Option<Diagnostic> {
    let lacking = slots.textures.iter().filter_map(|it| Some((&it.key, it.input.lacks.as_ref()?)));
    let list = lacking.map(|(key, what)| format!("{key} ({what})")).join(", ");
    let warning =
        Diagnostic::warning(format!("stand-ins take the place of media that we lack: {list}"));
    (!list.is_empty()).then(|| warning.with_help("give the channel a PNG or JPEG of your own"))
}
