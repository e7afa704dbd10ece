//! The steps and phases in which [`crate::pipeline`] is written, and how each of them runs.
//!
//! Because the pipeline is data, the list of passes is read off the same text that runs them.

use core_pipeline::{Pipeline, Stage};
use core_session::{Arrangement, PassInfo, Session};
use core_source::Diagnostic;

use crate::lower::index;
use crate::order::Places;
use crate::pass::{Context, Outcome, PairChanges, PairPass, Pass};
use crate::rules::Rulebook;
use crate::{CompilerOptions, Shader, layout, limits};

/// Rules could undo one another for ever, so each repetition has a limit. Real shaders need a
/// handful of rounds.
const MAX_ROUNDS: usize = 24;

pub type Steps = &'static [Step];

/// Something that happens to one stage.
pub enum Step {
    Run(&'static Pass),
    /// Refuses the shader, or else does nothing.
    Check(fn(&Shader) -> Result<(), Diagnostic>),
    All(Steps),
    When(fn(&Shader, &Context) -> bool, Steps),
    /// Runs the first steps, and then the second if the first changed something.
    IfChanged(Steps, Steps),
    /// Goes round the steps until a whole lap has changed nothing.
    UntilStable(Steps),
}

/// A pass over two neighbouring stages, and the steps that follow on each stage that it changed.
pub struct PairStep {
    pub pass: &'static PairPass,
    pub then: Steps,
}

/// Something that happens to all the stages before the next phase begins.
pub enum Phase {
    EachStage(Steps),
    /// For each pair of neighbouring stages, from the first pair to the last.
    Forwards(&'static [PairStep]),
    /// The same from the last pair to the first.
    Backwards(&'static [PairStep]),
}

/// Appends each pass that the steps mention, as often as they mention it.
pub fn list_steps(steps: Steps, passes: &mut Vec<&'static PassInfo>) {
    for step in steps {
        match *step {
            Step::Run(pass) => passes.push(&pass.info),
            Step::Check(_) => {}
            Step::All(steps) | Step::When(_, steps) | Step::UntilStable(steps) => {
                list_steps(steps, passes);
            }
            Step::IfChanged(first, second) => {
                list_steps(first, passes);
                list_steps(second, passes);
            }
        }
    }
}

pub fn list_phase(phase: &Phase, passes: &mut Vec<&'static PassInfo>) {
    match *phase {
        Phase::EachStage(steps) => list_steps(steps, passes),
        Phase::Forwards(pair_steps) | Phase::Backwards(pair_steps) => {
            for step in pair_steps {
                passes.push(&step.pass.info);
                list_steps(step.then, passes);
            }
        }
    }
}

/// Runs steps that need to know nothing about the pipeline or the chip.
pub fn run_unlinked(
    steps: Steps,
    shader: &mut Shader,
    session: &mut Session,
) -> Result<(), Diagnostic> {
    let options = &CompilerOptions::MINIMAL;
    let pipeline = &Pipeline::default();
    let mut runner =
        Runner { options, pipeline, rules: &Rulebook::default(), order: None, session };
    runner.stage(steps, std::slice::from_mut(shader), 0)
}

/// Runs phases on the stages of one pipeline.
pub struct Runner<'a, 's> {
    pub options: &'a CompilerOptions,
    pub pipeline: &'a Pipeline,
    pub rules: &'a Rulebook<'a>,
    /// Unset for steps whose order the user cannot change.
    pub order: Option<(&'a Places, &'a Arrangement)>,
    pub session: &'a mut Session<'s>,
}

impl Runner<'_, '_> {
    pub fn phase(&mut self, phase: &Phase, shaders: &mut [Shader]) -> Result<(), Diagnostic> {
        match *phase {
            Phase::EachStage(steps) => {
                for position in 0..shaders.len() {
                    self.stage(steps, shaders, position)?;
                }
            }
            Phase::Forwards(steps) => {
                for consumer in 1..shaders.len() {
                    self.pair(steps, shaders, consumer)?;
                }
            }
            Phase::Backwards(steps) => {
                for consumer in (1..shaders.len()).rev() {
                    self.pair(steps, shaders, consumer)?;
                }
            }
        }
        Ok(())
    }

    /// Runs the steps on the stage at `consumer` and the one before it.
    fn pair(
        &mut self,
        steps: &'static [PairStep],
        shaders: &mut [Shader],
        consumer: usize,
    ) -> Result<(), Diagnostic> {
        let producer = consumer - 1;
        if !are_neighbours(shaders[producer].stage(), shaders[consumer].stage()) {
            return Ok(());
        }
        for &PairStep { pass, then } in steps {
            let mut changed = PairChanges::default();
            if self.session.begin(&pass.info) {
                let (earlier, later) = shaders.split_at_mut(consumer);
                changed = (pass.run)(&mut earlier[producer], &mut later[0], self.pipeline)?;
            }
            self.session.finish_partly(&pass.info, &mut shaders[producer], changed.producer)?;
            self.session.finish(&pass.info, &mut shaders[consumer], changed.consumer)?;

            if changed.producer {
                self.stage(then, shaders, producer)?;
            }
            if changed.consumer {
                self.stage(then, shaders, consumer)?;
            }
        }
        Ok(())
    }

    pub fn stage(
        &mut self,
        steps: Steps,
        shaders: &mut [Shader],
        position: usize,
    ) -> Result<(), Diagnostic> {
        let context = Context {
            options: self.options,
            pipeline: self.pipeline,
            target: self.session.target,
            switches: self.session.options,
            rules: self.rules,
            feeds_rasterizer: layout::last_before_raster(shaders) == Some(position),
        };
        let shader = &mut shaders[position];
        StageRunner { shader, context, order: self.order, session: self.session }.steps(steps)?;
        Ok(())
    }
}

/// Whether the second stage reads what the first writes. The two tessellation stages only go
/// together.
fn are_neighbours(producer: Stage, consumer: Stage) -> bool {
    consumer != Stage::Compute && (producer == Stage::TessControl) == (consumer == Stage::TessEval)
}

/// Runs steps on one stage. Each method says whether anything changed.
struct StageRunner<'a, 's> {
    shader: &'a mut Shader,
    context: Context<'a>,
    order: Option<(&'a Places, &'a Arrangement)>,
    session: &'a mut Session<'s>,
}

impl StageRunner<'_, '_> {
    fn steps(&mut self, steps: Steps) -> Outcome {
        let mut changed = false;
        for step in steps {
            changed |= self.step(step)?;
        }
        Ok(changed)
    }

    fn step(&mut self, step: &Step) -> Outcome {
        match *step {
            Step::Run(pass) => self.place(step, pass),
            Step::Check(check) => check(self.shader).map(|()| false),
            Step::All(steps) => self.steps(steps),
            Step::When(holds, steps) if holds(self.shader, &self.context) => self.steps(steps),
            Step::When(..) => Ok(false),
            Step::IfChanged(first, second) => {
                let changed = self.steps(first)?;
                if changed {
                    self.steps(second)?;
                }
                Ok(changed)
            }
            Step::UntilStable(steps) => self.until_stable(steps),
        }
    }

    /// The quiet lap may begin at any step, so this stops in the middle of the list.
    fn until_stable(&mut self, steps: Steps) -> Outcome {
        let mut changed = false;
        let mut steps_since_change = 0;
        for step in steps.iter().cycle().take(MAX_ROUNDS * steps.len()) {
            steps_since_change += 1;
            if self.step(step)? {
                changed = true;
                steps_since_change = 0;
            }
            if steps_since_change == steps.len() {
                return Ok(changed);
            }
        }
        self.context.rules.check_settled(MAX_ROUNDS)?;
        Ok(changed)
    }

    /// Runs what belongs at a step's place: its own pass, unless the user has arranged otherwise.
    fn place(&mut self, step: &Step, own: &'static Pass) -> Outcome {
        let Some((places, arrangement)) = self.order else { return self.pass(own) };
        let Some(slot) = places.slot_of(step) else { return self.pass(own) };
        let mut changed = false;
        for turn in arrangement.at(slot) {
            self.session.enter_place(&turn.place);
            changed |= self.pass(places.pass_at(turn.slot))?;
        }
        Ok(changed)
    }

    fn pass(&mut self, pass: &'static Pass) -> Outcome {
        let changed = self.session.run(&pass.info, self.shader, |shader, _| {
            let changed = (pass.run)(shader, &self.context)?;
            limits::check_size(shader)?;
            Ok(changed)
        })?;
        if changed && pass.leaves_gaps && index::is_overdue(self.shader.main()) {
            self.pass(&index::PASS)?;
        }
        Ok(changed)
    }
}
