//! Compiles one variant, and measures one run of its machine code.

use std::rc::Rc;

use core_pipeline::{Executable, Stage};
use run_data::{Cost, Dispatch, Inputs, Variant};
use runner::{Built, Profiler, Subject, Thoroughness, Workload};
use sim::Budget;

use crate::results::Results;

/// A run that is made a slice at a time. Its errors are messages, each with its line.
pub struct Measurement {
    subject: Rc<Subject>,
    built: Rc<Built>,
    inputs: Inputs,
    budget: Budget,
    /// `None` until the first slice.
    run: Option<(Workload<'static>, Profiler)>,
}

impl Measurement {
    pub fn new(
        variant: &Variant,
        inputs: &Inputs,
        dispatch: Option<Dispatch>,
    ) -> Result<Self, String> {
        let subject = Subject::new(&variant.run_request(inputs)).map_err(|error| error.message)?;
        let built = subject.build(&variant.options.state).map_err(|it| subject.describe(&it))?;
        let mut inputs = inputs.clone();
        let compute = built.lowered.shaders.iter().find(|shader| shader.stage() == Stage::Compute);
        if let Some((dispatch, shader)) = dispatch.zip(compute) {
            inputs.workgroups = dispatch.workgroups(shader.info.workgroup_size.unwrap_or([1; 3]));
        }
        Ok(Self { subject: Rc::new(subject), built, inputs, budget: Budget::OPEN_ENDED, run: None })
    }

    /// Makes the run fail if it takes more steps than this.
    pub fn with_step_limit(self, steps: u64) -> Self {
        Self { budget: Budget::new(steps, steps), ..self }
    }

    pub fn executables(&self) -> &[Executable] {
        &self.built.executables
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        self.run.as_ref().map_or(0.0, |(workload, _)| workload.progress())
    }

    /// Does one slice of the work, and gives the cost once the run is over.
    pub fn advance(&mut self) -> Result<Option<Cost>, String> {
        self.step().map_err(|error| self.subject.describe(&error))
    }

    fn step(&mut self) -> sim::Result<Option<Cost>> {
        let Some((workload, profiler)) = &mut self.run else {
            self.run = Some(self.start()?);
            return Ok(None);
        };
        let has_worked = workload.step()?;
        Ok((!has_worked).then(|| profiler.profile().total))
    }

    fn start(&self) -> sim::Result<(Workload<'static>, Profiler)> {
        let (mut workload, profiler) =
            Workload::profiled(&self.subject, &self.inputs, Thoroughness::Sample)?;
        workload.context().budget = self.budget;
        // A Shadertoy draws to the screen. Any other shader may have a float target.
        if let Workload::Scene(scene) = &mut workload
            && !self.subject.front.is_shadertoy()
        {
            scene.keep_all_outputs();
        }
        Ok((workload, profiler))
    }

    /// Of a run that is over.
    pub(crate) fn results(&mut self) -> Results {
        let (workload, _) = self.run.as_mut().expect("the run has been made");
        Results::of(workload, &self.inputs)
    }
}
