//! What a run left in its framebuffers, images and buffers, and where two runs differ in a way that counts.

use base::Diagnostic;
use base::run::{Difference, Picture};
use shader_test::Command;
use sim::{Budget, Plane, Selection};

use super::Effort;
use crate::run::workload::Workload;

const MAX_LISTED: usize = 8;
/// Later results of a long test are not kept once the earlier ones take this many words.
const MAX_KEPT_WORDS: usize = 1 << 23;

#[derive(Default)]
pub struct Run {
    pub observations: Vec<Vec<Plane>>,
    /// For each observation, whether an undefined value may have reached any part of it.
    tainted: Vec<bool>,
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

    pub fn is_undefined(&self) -> bool {
        !self.warnings.is_empty()
    }

    /// Looks at the results before each probe or clear that follows a draw, and at the end.
    pub fn observe(mut workload: Workload, effort: Effort) -> Self {
        let mut run = Self::default();
        workload.context().budget = effort.budget;
        match &mut workload {
            Workload::Test(runner) => runner.select(Selection { stride: effort.stride, ..Selection::ALL }),
            Workload::Scene(scene) => scene.select(Selection { stride: effort.stride, ..Selection::ALL }),
        }
        let mut has_drawn = matches!(workload, Workload::Scene(_));
        while let Some(command) = workload.next_command() {
            if matches!(command, Command::Probe(_) | Command::Clear) && std::mem::take(&mut has_drawn) {
                run.look_at(&mut workload);
            }
            has_drawn |= command.runs_shaders();
            if let Err(error) = workload.step() {
                return Self::stopped(error, &mut workload);
            }
            if command == Command::Clear && run.observations.last().is_none_or(|planes| planes.len() == 1) {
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
        if self.kept_words < MAX_KEPT_WORDS {
            let planes = match workload {
                Workload::Test(runner) => runner.planes(),
                Workload::Scene(scene) => scene.planes(),
            };
            self.kept_words += planes.iter().map(Plane::kept_words).sum::<usize>();
            self.observations.push(planes);
            self.tainted.push(workload.context().saw_undefined);
        }
    }
}

pub struct Mismatch {
    pub count: usize,
    pub differences: Vec<Difference>,
    pub expected: Option<Picture>,
    pub found: Option<Picture>,
}

/// Whether undefined values have spoilt no more of an observation than their own pixels.
fn is_reliable(at: usize, reference: &Run, doubts: &[Run]) -> bool {
    std::iter::once(reference).chain(doubts).all(|run| run.tainted.get(at) == Some(&false))
}

/// How much of the results, from 0 to 1, may be anything at all.
pub fn share_in_doubt(reference: &Run, doubts: &[Run]) -> f32 {
    let planes = reference.observations.iter().enumerate().flat_map(|(at, planes)| {
        planes.iter().enumerate().map(move |(plane, expected)| match is_reliable(at, reference, doubts) {
            true => expected.unstable_share(&alternatives(doubts, at, plane)),
            false => 1.0,
        })
    });
    let shares: Vec<f32> = planes.collect();
    shares.iter().sum::<f32>() / shares.len().max(1) as f32
}

fn alternatives(doubts: &[Run], observation: usize, plane: usize) -> Vec<&Plane> {
    doubts.iter().filter_map(|doubt| doubt.observations[observation].get(plane)).collect()
}

/// The first plane in which `run` differs from `reference` by more than the `doubts` can explain.
pub fn compare(reference: &Run, doubts: &[Run], run: &Run) -> Option<Mismatch> {
    let observations = reference.observations.iter().zip(&run.observations).enumerate();
    observations.filter(|(at, _)| is_reliable(*at, reference, doubts)).find_map(|(at, (expected, found))| {
        expected.iter().zip(found).enumerate().find_map(|(plane, (expected, found))| {
            let (count, differences) = expected.differences(found, &alternatives(doubts, at, plane), MAX_LISTED);
            (count > 0).then(|| Mismatch { count, differences, expected: expected.picture(), found: found.picture() })
        })
    })
}
