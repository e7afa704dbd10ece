//! What a run left in its framebuffers, images and buffers.

use core_source::Diagnostic;
use runner::Workload;
use shader_test::Command;
use sim::{Budget, Plane, Result, Tally};

/// Later results of a long test are not kept once the earlier ones take this many words.
const MAX_KEPT_WORDS: usize = 1 << 23;

/// The results at one point of a run.
pub struct Observation {
    /// One for each framebuffer attachment, image and buffer.
    pub planes: Vec<Plane>,
    /// An undefined value may have reached any part of it.
    pub is_tainted: bool,
    /// What was written since the observation before.
    tally: Tally,
}

impl Observation {
    /// What part of the results so many texels or words are, from 0 to 1.
    pub fn share(&self, count: usize) -> f32 {
        let size: usize = self.planes.iter().map(Plane::size).sum();
        // Some places may never be written, and some many times.
        let results = size.min(self.tally.written as usize).max(1);
        (count as f32 / results as f32).min(1.0)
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

    /// Runs the workload to its end. A run that fails keeps nothing but its error and its budget.
    pub fn observe(mut workload: Workload) -> Self {
        let mut run = Self::default();
        match run.follow(&mut workload) {
            Ok(()) => run.warnings = std::mem::take(&mut workload.context().warnings),
            Err(error) => run = Self::failed(error),
        }
        run.budget = workload.context().budget;
        run
    }

    /// Looks at the results before each probe or clear that follows a draw, and at the end.
    fn follow(&mut self, workload: &mut Workload) -> Result<()> {
        // A scene has no commands, and draws when it is finished.
        let mut has_news = matches!(workload, Workload::Scene(_));
        while let Some(command) = workload.next_command() {
            if has_news && matches!(command, Command::Probe(_) | Command::Clear) {
                self.look_at(workload);
                has_news = false;
            }
            has_news |= command.runs_shaders();
            workload.step()?;

            // A clear wipes out undefined values, unless there is another plane to hold them.
            let has_one_plane = self.observations.last().is_none_or(|it| it.planes.len() == 1);
            if command == Command::Clear && has_one_plane {
                workload.context().saw_undefined = false;
            }
        }
        workload.finish()?;
        if has_news {
            self.look_at(workload);
        }
        Ok(())
    }

    fn look_at(&mut self, workload: &mut Workload) {
        if self.kept_words >= MAX_KEPT_WORDS {
            self.dropped += 1;
            return;
        }
        let planes = workload.planes();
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
