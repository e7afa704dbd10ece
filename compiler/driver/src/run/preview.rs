//! The page's preview, which runs in slices, and its wave debugger.

use std::rc::Rc;

use core_pipeline::Api;
use core_source::Diagnostic;
use run_data::{Debugged, Inputs, Preview, RunRequest, Watch};
use shader_test::Command;
use sim::{Result, Selection};

use super::subject::Subject;
use super::workload::{Workload, active_test, test_uniforms};

/// About 30 ms of an emulator's work.
const SLICE_STEPS: u64 = 150_000;

/// A run that is made a slice at a time.
pub struct Previewer {
    subject: Rc<Subject>,
    inputs: Inputs,
    /// Or the error that kept it from starting.
    workload: Result<Workload<'static>>,
    error: Option<Diagnostic>,
    is_done: bool,
}

fn start(subject: &Rc<Subject>, inputs: &Inputs) -> Result<Workload<'static>> {
    let compiled = Rc::clone(subject);
    Workload::new(subject, inputs, Box::new(move |state| compiled.program(state)))
}

impl Previewer {
    pub fn new(request: &RunRequest) -> Result<Self> {
        let subject = Rc::new(Subject::new(request)?);
        let workload = Ok(start(&subject, &request.inputs)?);
        Ok(Self { subject, inputs: request.inputs.clone(), workload, error: None, is_done: false })
    }

    /// Starts again on other inputs. A scene is not compiled again for that.
    pub fn restart(&mut self, inputs: Inputs) {
        self.workload = match std::mem::replace(
            &mut self.workload,
            Err(Diagnostic::error("the preview has no inputs")),
        ) {
            Ok(Workload::Scene(scene)) => {
                scene.restarted(inputs.clone()).map(|scene| Workload::Scene(Box::new(scene)))
            }
            _ => start(&self.subject, &inputs),
        };
        (self.inputs, self.error, self.is_done) = (inputs, None, false);
    }

    /// Does one slice of the work, and gives all that is known by now.
    pub fn advance(&mut self) -> Preview {
        let workload = match &mut self.workload {
            Ok(workload) => workload,
            Err(error) => {
                return Preview {
                    progress: 1.0,
                    diagnostics: vec![error.clone()],
                    ..Preview::default()
                };
            }
        };
        let stop_at = workload.context().budget.spent() + SLICE_STEPS;
        while !self.is_done && workload.context().budget.spent() < stop_at {
            self.is_done = !workload.step().unwrap_or_else(|error| {
                self.error = Some(error);
                false
            });
        }
        let diagnostics = workload.context().warnings.iter().chain(&self.error).cloned().collect();
        let mut preview =
            Preview { picture: workload.picture(), diagnostics, ..Preview::default() };
        match workload {
            Workload::Test(runner) => {
                (preview.progress, preview.probes) = (runner.progress(), runner.probes.clone());
                preview.uniforms = active_test(&self.subject.front)
                    .map(|test| test_uniforms(test, &self.inputs))
                    .unwrap_or_default();
            }
            Workload::Scene(scene) => {
                preview.progress = scene.progress();
                preview.uniforms = scene.uniforms().to_vec();
                preview.unlisted_uniforms = scene.unlisted_uniforms();
            }
        }
        if self.is_done {
            preview.buffers = workload.buffer_tables();
        }
        preview.progress = if self.is_done { 1.0 } else { preview.progress.min(0.999) };
        preview
    }
}

/// Records the wave of the machine code that runs `watch`; in a test, that of the last draw which does.
pub fn debug(request: &RunRequest, watch: Watch) -> Debugged {
    record(request, watch)
        .unwrap_or_else(|error| Debugged { error: Some(error), ..Debugged::default() })
}

fn record(request: &RunRequest, watch: Watch) -> Result<Debugged> {
    let subject = Rc::new(Subject::new(&RunRequest { interpret: false, ..request.clone() })?);
    let writer = match watch {
        Watch::Pixel(pixel) if subject.is_compute() => Some(find_writer(request, pixel)?),
        _ => None,
    };
    let mut workload =
        watching(&subject, &request.inputs, writer.map_or(watch, Watch::Invocation))?;
    let error = workload.finish().err();
    let Some(trace) = workload.context().trace.take() else {
        return Err(
            error.unwrap_or_else(|| Diagnostic::warning("no wave runs that pixel or invocation"))
        );
    };
    let other_code = || {
        let Workload::Test(runner) = &workload else { return None };
        let part = trace.steps.first()?.part;
        let code = |state| {
            Some(
                subject
                    .build(state)
                    .ok()?
                    .executables
                    .into_iter()
                    .find(|code| code.parts.contains(&part))?
                    .code,
            )
        };
        let message = "the test's state, such as its clip planes, gives this wave other code than the listing shows";
        (code(runner.last_state()?) != code(&subject.options.state))
            .then(|| Diagnostic::warning(message))
    };
    Ok(Debugged { writer, error: error.or_else(other_code), trace: Some(trace) })
}

/// A compute shader may write a pixel of its image from any invocation, so only a run can tell from which.
fn find_writer(request: &RunRequest, pixel: [u32; 2]) -> Result<[u32; 3]> {
    let subject = Rc::new(Subject::new(&RunRequest { interpret: true, ..request.clone() })?);
    let writer = match start(&subject, &request.inputs)? {
        Workload::Scene(mut scene) => {
            scene.find_writer(in_rows_of(pixel, request.inputs.size[1], scene.api()))?
        }
        Workload::Test(_) => None,
    };
    writer.ok_or_else(|| {
        Diagnostic::warning("no invocation writes that pixel")
            .with_help("more workgroups may reach it")
    })
}

/// The page counts rows from the top, and OpenGL from the bottom.
fn in_rows_of([x, y]: [u32; 2], height: u32, api: Api) -> [u32; 2] {
    if api == Api::OpenGl && y < height { [x, height - 1 - y] } else { [x, y] }
}

fn watching(subject: &Rc<Subject>, inputs: &Inputs, watch: Watch) -> Result<Workload<'static>> {
    let turned = |height: u32, api: Api| match watch {
        Watch::Pixel(pixel) => Watch::Pixel(in_rows_of(pixel, height, api)),
        other => other,
    };
    let mut workload = start(subject, inputs)?;
    match &mut workload {
        Workload::Scene(scene) => scene.watch(turned(inputs.size[1], scene.api())),
        Workload::Test(runner) => {
            let watch = turned(runner.framebuffer().size[1], Api::OpenGl);
            runner.context.watch = Some(watch);
            // Other pixels matter only where a later draw can read them.
            let mut commands =
                active_test(&subject.front).into_iter().flat_map(|test| &test.commands);
            if !commands.any(|statement| matches!(statement.command, Command::Framebuffer { .. })) {
                runner.select(Selection::around(watch));
            }
        }
    }
    Ok(workload)
}
