//! Two `.shader_test` files with the same commands are also run on those, since their author chose
//! that data and state for a reason. What they draw is compared exactly as bisection compares it.

use std::rc::Rc;

use bisect::{Allowance, Run, compare};
use core_pipeline::PipelineState;
use run_data::{Divergence, Inputs};
use runner::{Subject, Workload};
use shader_test::Command;
use sim::{Program, Result};
use sim_nir::{Perturb, PerturbLevel, RunOptions};

use crate::side::Side;

pub fn first_difference(sides: &[Side; 2], inputs: &Inputs) -> Option<Divergence> {
    let subjects = sides.each_ref().map(|side| &side.subject);
    let commands = [commands_of(subjects[0])?, commands_of(subjects[1])?];
    if commands[0] != commands[1] || !commands[0].iter().any(|command| command.runs_shaders()) {
        return None;
    }
    let runs = subjects.map(|subject| run(subject, inputs, &|state| subject.program(state)));
    if runs.iter().any(|run| run.error.is_some()) {
        return failure(subjects, &runs);
    }
    // Measuring the rounding takes several runs, which equal results don't need.
    compare(&runs[0], &runs[1], &[]).mismatch?;
    let [first, second] = subjects.map(|subject| {
        let perturbed =
            |perturb| run(subject, inputs, &|state| interpreted(subject, state, perturb));
        Allowance::measure(Rc::new(perturbed(None)), PerturbLevel::Rounding, |it| {
            perturbed(Some(it))
        })
    });
    let mismatch = compare(&runs[0], &runs[1], &[&first, &second]).mismatch?;
    let difference = mismatch.differences.into_iter().next()?;
    Some(Divergence {
        what: format!("under the test's commands, {}", difference.place),
        values: [difference.expected, difference.found],
        ..Divergence::default()
    })
}

fn commands_of(subject: &Subject) -> Option<Vec<&Command>> {
    let statements = &subject.front.test.as_ref()?.commands;
    Some(statements.iter().map(|statement| &statement.command).collect())
}

/// It is a difference if the emulator objects to just one of them.
fn failure(subjects: [&Subject; 2], runs: &[Run; 2]) -> Option<Divergence> {
    let objects = |run: &Run| run.error.as_ref().is_some_and(crate::comparer::is_objection);
    let is_one_sided = runs.iter().any(objects) && runs.iter().any(|run| run.error.is_none());
    is_one_sided.then(|| Divergence {
        what: "running the test's commands".to_owned(),
        values: [0, 1]
            .map(|side| crate::comparer::ending(subjects[side], runs[side].error.as_ref())),
        ..Divergence::default()
    })
}

fn run(
    subject: &Subject,
    inputs: &Inputs,
    program: &dyn Fn(&PipelineState) -> Result<Program>,
) -> Run {
    Workload::new(subject, inputs, Box::new(program)).map_or_else(Run::failed, Run::observe)
}

fn interpreted(
    subject: &Subject,
    state: &PipelineState,
    perturb: Option<Perturb>,
) -> Result<Program> {
    let lowered = &subject.build(state)?.lowered;
    let stand_in = subject.stand_in(&lowered.shaders)?;
    let run_options = RunOptions { perturb, ..RunOptions::default() };
    subject.interpreted(&lowered.shaders, &lowered.pipeline, stand_in.as_deref(), run_options)
}
