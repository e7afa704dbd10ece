//! The wave debugger: runs the machine code, and records all that one wave does.

use std::rc::Rc;

use core_pipeline::{Api, Part, PipelineState};
use core_source::Diagnostic;
use run_data::{Debugged, Inputs, RunRequest, Watch, WaveTrace};
use shader_test::Command;
use sim::{Result, Selection};

use crate::subject::Subject;
use crate::workload::{Workload, active_test};

/// Records the wave of the machine code that runs `watch`; in a test, that of the last draw which
/// does.
pub fn debug(request: &RunRequest, watch: Watch) -> Debugged {
    match record(request, watch) {
        Ok(debugged) => debugged,
        Err(error) => Debugged { error: Some(error), ..Debugged::default() },
    }
}

fn record(request: &RunRequest, watch: Watch) -> Result<Debugged> {
    let subject = Rc::new(Subject::new(&RunRequest { interpret: false, ..request.clone() })?);
    let writer = match watch {
        Watch::Pixel(pixel) if subject.is_compute() => Some(find_writer(request, pixel)?),
        _ => None,
    };
    let watch = writer.map_or(watch, Watch::Invocation);
    let mut workload = watching(&subject, &request.inputs, watch)?;

    // A wave that an error stopped is the one most worth stepping through.
    let mut error = workload.finish().err();
    let Some(trace) = workload.context().trace.take() else {
        let absent = Diagnostic::warning("no wave runs that pixel or invocation");
        return Err(error.unwrap_or(absent));
    };
    if error.is_none() && differs_from_listing(&subject, &workload, &trace) {
        error = Some(Diagnostic::warning(
            "the test's state, such as its clip planes, gives this wave other code than the \
             listing shows",
        ));
    }
    Ok(Debugged { writer, error, trace: Some(trace) })
}

/// The listing is compiled for the user's state, and a test's draw for the state of its commands.
fn differs_from_listing(subject: &Subject, workload: &Workload, trace: &WaveTrace) -> bool {
    let Workload::Test(runner) = workload else { return false };
    let Some(drawn) = runner.last_state() else { return false };
    let Some(step) = trace.steps.first() else { return false };
    code_of(subject, drawn, step.part) != code_of(subject, &subject.options.state, step.part)
}

fn code_of(subject: &Subject, state: &PipelineState, part: Part) -> Option<Vec<u8>> {
    let built = subject.build(state).ok()?;
    let executable = built.executables.iter().find(|it| it.parts.contains(&part))?;
    Some(executable.code.clone())
}

/// A compute shader may write a pixel of its image from any invocation, so only a run can tell from
/// which.
fn find_writer(request: &RunRequest, pixel: [u32; 2]) -> Result<[u32; 3]> {
    let subject = Rc::new(Subject::new(&RunRequest { interpret: true, ..request.clone() })?);
    let [_, height] = request.inputs.size;
    if let Workload::Scene(mut scene) = Workload::shared(&subject, &request.inputs)?
        && let Some(writer) = scene.find_writer(in_rows_of(pixel, height, scene.api()))?
    {
        return Ok(writer);
    }
    let warning = Diagnostic::warning("no invocation writes that pixel");
    Err(warning.with_help("more workgroups may reach it"))
}

/// The page counts rows from the top, and OpenGL from the bottom.
fn in_rows_of([x, y]: [u32; 2], height: u32, api: Api) -> [u32; 2] {
    if api == Api::OpenGl && y < height { [x, height - 1 - y] } else { [x, y] }
}

/// A workload that will record the wave of `watch`.
fn watching(subject: &Rc<Subject>, inputs: &Inputs, watch: Watch) -> Result<Workload<'static>> {
    let watch_in = |[_, height]: [u32; 2], api: Api| match watch {
        Watch::Pixel(pixel) => Watch::Pixel(in_rows_of(pixel, height, api)),
        other => other,
    };
    let mut workload = Workload::shared(subject, inputs)?;
    match &mut workload {
        Workload::Scene(scene) => scene.watch(watch_in(inputs.size, scene.api())),
        Workload::Test(runner) => {
            let watch = watch_in(runner.framebuffer().size, Api::OpenGl);
            runner.context.watch = Some(watch);
            // Other pixels matter only where a later draw can read them.
            if !switches_framebuffers(subject) {
                runner.select(Selection::around(watch));
            }
        }
    }
    Ok(workload)
}

fn switches_framebuffers(subject: &Subject) -> bool {
    let Some(test) = active_test(&subject.front) else { return false };
    test.commands.iter().any(|statement| matches!(statement.command, Command::Framebuffer { .. }))
}
