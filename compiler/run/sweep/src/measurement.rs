//! Compiles one variant, and measures one run of its machine code.

use std::rc::Rc;

use core_pipeline::Stage;
use run_data::{Dispatch, Inputs, Variant};
use runner::{Built, Subject, Workload};

use crate::figures::pipeline_figures;
use crate::results::Results;

/// A run that is made a slice at a time. Its errors are messages, each with its line.
pub struct Measurement {
    subject: Rc<Subject>,
    built: Rc<Built>,
    inputs: Inputs,
    /// `None` until the first slice.
    workload: Option<Workload<'static>>,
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
        Ok(Self { subject: Rc::new(subject), built, inputs, workload: None })
    }

    pub fn figures(&self) -> Vec<(String, u64)> {
        pipeline_figures(&self.built.executables)
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        self.workload.as_ref().map_or(0.0, Workload::progress)
    }

    /// Does one slice of the work, and gives the cost once the run is over.
    pub fn advance(&mut self) -> Result<Option<u64>, String> {
        self.step().map_err(|error| self.subject.describe(&error))
    }

    fn step(&mut self) -> sim::Result<Option<u64>> {
        let Some(workload) = &mut self.workload else {
            self.workload = Some(self.start()?);
            return Ok(None);
        };
        let has_worked = workload.step()?;
        Ok((!has_worked).then(|| workload.context().budget.spent()))
    }

    fn start(&self) -> sim::Result<Workload<'static>> {
        let subject = Rc::clone(&self.subject);
        let compile = Box::new(move |state: &_| subject.program(state));
        let mut workload = Workload::new(&self.subject, &self.inputs, compile)?;
        // A Shadertoy draws to the screen. Any other shader may have a float target.
        if let Workload::Scene(scene) = &mut workload
            && !self.subject.front.is_shadertoy()
        {
            scene.keep_all_outputs();
        }
        Ok(workload)
    }

    /// Of a run that is over.
    pub(crate) fn results(&mut self) -> Results {
        let workload = self.workload.as_mut().expect("the run has been made");
        Results::of(workload, &self.inputs)
    }
}
