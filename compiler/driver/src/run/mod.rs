//! Runs what the compiler makes: tests, previews, the wave debugger, verification and reduction.

mod allowance;
mod bisect;
mod export;
mod fixed_function;
mod preview;
mod reduce;
mod results;
mod subject;
mod workload;

use core_source::{Diagnostic, Severity};

#[doc(hidden)]
pub use bisect::bisect;
#[doc(hidden)]
pub use export::export_shader_test;
#[doc(hidden)]
pub use preview::{Previewer, debug};
#[doc(hidden)]
pub use reduce::{Check, Reducer};
#[doc(hidden)]
pub use run_data::*;
pub use run_data::{Inputs, Outcome, RunRequest};

use subject::Subject;

/// Runs the `.shader_test` among the request's sources.
pub fn run_test(request: &RunRequest) -> Outcome {
    let subject = Subject::unchecked(request);
    let Some(test) = subject.front.test.clone() else {
        let error =
            subject.refusal().unwrap_or_else(|| Diagnostic::error("this is not a .shader_test"));
        return Outcome::Fail(subject.describe(&error));
    };
    if test.expects_link_error() {
        return match subject.refusal().or_else(|| subject.build(&request.options.state).err()) {
            Some(error) if error.severity == Severity::Error => Outcome::Pass,
            Some(error) => stopped_by(&subject, &error, None),
            None => {
                Outcome::Fail("the shaders link, and the test says that they must not".to_owned())
            }
        };
    }
    let cannot_draw =
        || workload::active_test(&subject.front).and(subject.check_first_stage().err());
    if let Some(error) = subject.refusal().or_else(cannot_draw) {
        return stopped_by(&subject, &error, None);
    }
    let mut runner = sim::gl::Runner::new(test, Box::new(|state| subject.program(state)));
    let result = runner.run();
    let failure =
        runner.probes.iter().find_map(|probe| Some((probe.line, probe.failure.as_ref()?)));
    match (failure, result) {
        (Some((line, failure)), _) => {
            let warning = runner
                .context
                .warnings
                .first()
                .map(|warning| format!(" ({})", subject.describe(warning)));
            Outcome::Fail(format!("line {line}: {failure}{}", warning.unwrap_or_default()))
        }
        (None, Err(error)) => {
            stopped_by(&subject, &error, runner.next_statement().map(|statement| statement.line))
        }
        (None, Ok(())) => Outcome::Pass,
    }
}

/// `line` is that of the command that was running.
fn stopped_by(subject: &Subject, error: &Diagnostic, line: Option<u32>) -> Outcome {
    let message = subject.describe(error);
    match line {
        _ if error.severity == Severity::ChipLimit => Outcome::Skip(message),
        Some(line) if message == error.message => Outcome::Fail(format!("line {line}: {message}")),
        _ => Outcome::Fail(message),
    }
}
