//! Runs a `.shader_test`, and says whether it passes.

use core_source::{Diagnostic, Severity};
use run_data::{Outcome, RunRequest};
use sim::gl::Runner;

use crate::subject::{Subject, check_first_stage};
use crate::workload::active_test;

/// Runs the `.shader_test` among the request's sources.
pub fn run_test(request: &RunRequest) -> Outcome {
    let subject = Subject::unchecked(request);
    let refusal = subject.front.first_error();
    let Some(test) = &subject.front.test else {
        return Outcome::Fail(match refusal {
            Some(error) => subject.describe(error),
            None => "this is not a .shader_test".to_owned(),
        });
    };
    if test.expects_link_error() {
        return expect_link_error(&subject);
    }
    if let Some(error) = refusal {
        return stopped_by(&subject, error, None);
    }
    // A test that never draws may leave out any stage.
    if active_test(&subject.front).is_some()
        && let Err(error) = check_first_stage(&subject.front)
    {
        return stopped_by(&subject, &error, None);
    }

    let mut runner = Runner::new(test.clone(), Box::new(|state| subject.program(state)));
    let result = runner.run();
    // A failed probe does not stop the run, so it came before any error that did.
    if let Some(failure) = first_failed_probe(&subject, &runner) {
        return Outcome::Fail(failure);
    }
    match result {
        Ok(()) => Outcome::Pass,
        Err(error) => {
            let line = runner.next_statement().map(|statement| statement.line);
            stopped_by(&subject, &error, line)
        }
    }
}

/// Some of OpenGL's link errors only show once the front end is done, so this compiles all the way.
fn expect_link_error(subject: &Subject) -> Outcome {
    let refusal = subject.front.first_error().cloned();
    match refusal.or_else(|| subject.build(&subject.options.state).err()) {
        Some(error) if error.severity == Severity::Error => Outcome::Pass,
        Some(error) => stopped_by(subject, &error, None),
        None => Outcome::Fail("the shaders link, and the test says that they must not".to_owned()),
    }
}

fn first_failed_probe(subject: &Subject, runner: &Runner) -> Option<String> {
    let probe = runner.probes.iter().find(|probe| probe.failure.is_some())?;
    let mut message = format!("line {}: {}", probe.line, probe.failure.as_ref()?);
    // A warning, such as that of an undefined value, may be the reason.
    if let Some(warning) = runner.context.warnings.first() {
        message += &format!(" ({})", subject.describe(warning));
    }
    Some(message)
}

/// `line` is that of the command that was running. It serves an error that has no place of its own.
fn stopped_by(subject: &Subject, error: &Diagnostic, line: Option<u32>) -> Outcome {
    let message = subject.describe(error);
    if error.severity == Severity::ChipLimit {
        return Outcome::Skip(message);
    }
    match line {
        Some(line) if subject.position_of(error).is_none() => {
            Outcome::Fail(format!("line {line}: {message}"))
        }
        _ => Outcome::Fail(message),
    }
}
