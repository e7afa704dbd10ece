//! What a run left in its framebuffers, images and buffers.

use core_source::Diagnostic;
use shader_test::Command;
use sim::{Budget, Plane, Selection, Tally};

use super::workload::Workload;

/// Later results of a long test are not kept once the earlier ones take this many words.
const MAX_KEPT_WORDS: usize = 1 << 23;

/// The results at one point of a run.
pub struct Observation {
    pub planes: Vec<Plane>,
    /// An undefined value may have reached any part of it.
    pub is_tainted: bool,
    /// Since the observation before.
    tally: Tally,
}

impl Observation {
    /// What part of the results so many texels or words are, from 0 to 1.
    pub fn share(&self, count: usize) -> f32 {
        // A place may be written many times.
        let places: usize = self.planes.iter().map(Plane::size).sum();
        (count as f32 / places.min(self.tally.written as usize).max(1) as f32).min(1.0)
    }

    pub fn undefined_share(&self) -> f32 {
        (self.tally.undefined as f32 / self.tally.written.max(1) as f32).min(1.0)
    }
}

#[derive(Default)]
pub struct Run {
    pub observations: Vec<Observation>,
    /// How many more there were, which took too much memory to keep.
    pub dropped: usize,
    pub warnings: Vec<Diagnostic>,
    pub error: Option<Diagnostic>,
    /// As the run left it.
    pub budget: Budget,
    kept_words: usize,
}

impl Run {
    pub fn failed(error: Diagnostic) -> Self {
        Self { error: Some(error), ..Self::default() }
    }

    fn stopped(error: Diagnostic, workload: &mut Workload) -> Self {
        Self { budget: workload.context().budget, ..Self::failed(error) }
    }

    /// Looks at the results before each probe or clear that follows a draw, and at the end.
    pub fn observe(mut workload: Workload, selection: Selection, budget: Budget) -> Self {
        let mut run = Self::default();
        workload.context().budget = budget;
        match &mut workload {
            Workload::Test(runner) => runner.select(selection),
            Workload::Scene(scene) => scene.select(selection),
        }
        let mut has_drawn = matches!(workload, Workload::Scene(_));
        while let Some(command) = workload.next_command() {
            if matches!(command, Command::Probe(_) | Command::Clear)
                && std::mem::take(&mut has_drawn)
            {
                run.look_at(&mut workload);
            }
            has_drawn |= command.runs_shaders();
            if let Err(error) = workload.step() {
                return Self::stopped(error, &mut workload);
            }
            if command == Command::Clear
                && run.observations.last().is_none_or(|last| last.planes.len() == 1)
            {
                workload.context().saw_undefined = false;
            }
        }
        if let Err(error) = workload.finish() {
            return Self::stopped(error, &mut workload);
        }
        if has_drawn {
            run.look_at(&mut workload);
        }
        let context = workload.context();
        Self { warnings: std::mem::take(&mut context.warnings), budget: context.budget, ..run }
    }

    fn look_at(&mut self, workload: &mut Workload) {
        if self.kept_words >= MAX_KEPT_WORDS {
            self.dropped += 1;
            return;
        }
        let planes = match workload {
            Workload::Test(runner) => runner.planes(),
            Workload::Scene(scene) => scene.planes(),
        };
        self.kept_words += planes.iter().map(Plane::kept_words).sum::<usize>();
        let context = workload.context();
        let tally = std::mem::take(&mut context.tally);
        self.observations.push(Observation { planes, is_tainted: context.saw_undefined, tally });
    }

    pub fn plane(&self, observation: usize, plane: usize) -> Option<&Plane> {
        self.observations.get(observation)?.planes.get(plane)
    }

    /// The observations before which the shaders wrote something.
    fn written(&self) -> impl Iterator<Item = usize> {
        (0..self.observations.len()).filter(|&at| self.observations[at].tally.written > 0)
    }

    pub fn has_results(&self) -> bool {
        self.written().next().is_some()
    }

    /// The mean of a figure over the observations that have results.
    pub fn mean_of_written(&self, figure: impl Fn(usize) -> f32) -> f32 {
        self.written().map(figure).sum::<f32>() / self.written().count().max(1) as f32
    }
}
