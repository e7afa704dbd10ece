//! The page's preview, which runs in slices so that the picture can be shown as it fills.

use std::rc::Rc;

use core_source::Diagnostic;
use run_data::{Inputs, Preview, RunRequest};
use sim::Result;

use crate::subject::Subject;
use crate::workload::{Workload, active_test, test_uniforms};

/// About 30 ms of an emulator's work.
const SLICE_STEPS: u64 = 150_000;
/// A progress of 1 says that the run is over, so one that is not must stay below it.
const NEARLY_DONE: f32 = 0.999;

/// A run that is made a slice at a time.
pub struct Previewer {
    subject: Rc<Subject>,
    inputs: Inputs,
    /// `None` if it could not be started.
    workload: Option<Workload<'static>>,
    /// What kept the run from starting, or ended it.
    error: Option<Diagnostic>,
    is_done: bool,
}

impl Previewer {
    pub fn new(request: &RunRequest) -> Result<Self> {
        let subject = Rc::new(Subject::new(request)?);
        let workload = Some(Workload::shared(&subject, &request.inputs)?);
        Ok(Self { subject, inputs: request.inputs.clone(), workload, error: None, is_done: false })
    }

    /// Starts again on other inputs, without compiling again.
    pub fn restart(&mut self, inputs: Inputs) {
        let started = match self.workload.take() {
            Some(Workload::Scene(scene)) => {
                scene.restarted(inputs.clone()).map(|scene| Workload::Scene(Box::new(scene)))
            }
            _ => Workload::shared(&self.subject, &inputs),
        };
        self.inputs = inputs;
        self.error = None;
        self.is_done = false;
        match started {
            Ok(workload) => self.workload = Some(workload),
            Err(error) => self.error = Some(error),
        }
    }

    /// Does one slice of the work, and gives all that is known by now.
    pub fn advance(&mut self) -> Preview {
        self.run_slice();
        let mut preview = Preview { progress: 1.0, ..Preview::default() };
        if let Some(workload) = &mut self.workload {
            preview.picture = workload.picture();
            preview.diagnostics = workload.context().warnings.clone();
            if self.is_done {
                preview.buffers = workload.buffer_tables();
            } else {
                preview.progress = workload.progress().min(NEARLY_DONE);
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
                }
            }
        }
        preview.diagnostics.extend(self.error.clone());
        preview
    }

    fn run_slice(&mut self) {
        let Some(workload) = &mut self.workload else { return };
        let stop_at = workload.context().budget.spent() + SLICE_STEPS;
        while !self.is_done && workload.context().budget.spent() < stop_at {
            match workload.step() {
                Ok(has_worked) => self.is_done = !has_worked,
                Err(error) => {
                    self.error = Some(error);
                    self.is_done = true;
                }
            }
        }
    }
}
