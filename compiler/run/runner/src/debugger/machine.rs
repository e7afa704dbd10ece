//! Runs the machine code, and records the wave of the watched invocation.

use std::rc::Rc;

use core_pipeline::{Api, Part, PipelineState};
use core_source::Diagnostic;
use run_data::{Goal, Inputs, Register, RunRequest, Watch};
use shader_test::Command;
use sim::{Budget, Result, Selection};

use super::tape::Tape;
use crate::subject::Subject;
use crate::workload::{Workload, active_test};

/// What the first run of the machine code has shown.
pub struct MachineRun {
    pub tape: Tape,
    /// What stopped it, or else what the user should know.
    pub error: Option<Diagnostic>,
    /// That of its last draw.
    pub state: PipelineState,
    /// Enough for the same run on code that is not optimised.
    pub source_budget: Budget,
}

impl MachineRun {
    /// In a test, it records the last draw that runs `watch`.
    pub fn new(subject: &Rc<Subject>, inputs: &Inputs, watch: Watch) -> Result<Self> {
        let mut workload = Workload::shared(subject, inputs)?;
        let usual_budget = workload.context().budget;
        aim(&mut workload, subject, inputs, watch);
        // A wave that an error stopped is the one most worth stepping through.
        let mut error = workload.finish().err();
        let trace = workload.context().trace.take();
        let Some(trace) = trace.filter(|trace| trace.length > 0) else {
            let absent = Diagnostic::warning("no wave runs that pixel or invocation");
            return Err(error.unwrap_or(absent));
        };
        // A loop that may be endless gets no more room.
        let source_budget =
            if error.is_some() { usual_budget } else { workload.context().budget.with_headroom() };

        // The listing is compiled for the user's state, and a test's draw for that of its commands.
        let listed = &subject.options.state;
        let state = match &workload {
            Workload::Test(runner) => runner.last_state().unwrap_or(listed).clone(),
            Workload::Scene(_) => listed.clone(),
        };
        if error.is_none()
            && let Some((part, _)) = trace.step_at(0).map(|step| step.address)
            && code_of(subject, &state, part) != code_of(subject, listed, part)
        {
            error = Some(Diagnostic::warning(
                "the test's state, such as its clip planes, gives this wave other code than the \
                 listing shows",
            ));
        }

        let subject = Rc::clone(subject);
        let inputs = inputs.clone();
        let replay = move |goal: Goal| {
            let mut workload = Workload::shared(&subject, &inputs).ok()?;
            aim(&mut workload, &subject, &inputs, watch);
            workload.context().goal = goal;
            // It ends as the first run did, whose error is known.
            let _ = workload.finish();
            workload.context().trace.take()
        };
        Ok(Self { tape: Tape::new(trace, Box::new(replay)), error, state, source_budget })
    }
}

/// Those that have been written by a position, in the order in which they are shown.
pub fn registers_at(tape: &mut Tape, position: u32) -> Vec<Register> {
    let last_step = position.checked_sub(1).and_then(|last| tape.at(last).step_at(last));
    let just_written: Vec<u32> =
        last_step.iter().flat_map(|step| &step.writes).map(|write| write.register).collect();
    let trace = tape.at(position);
    let contents = trace.registers_at(position);
    let register = |(name, number): (&String, u32)| {
        let contents = (*contents.get(number as usize)?)?.clone();
        Some(Register { name: name.clone(), contents, is_new: just_written.contains(&number) })
    };
    let mut registers: Vec<Register> =
        trace.registers.iter().zip(0..).filter_map(register).collect();
    // Vector registers come first, and by the length of their names `v9` comes before `v10`.
    registers.sort_by_cached_key(|Register { name, contents, .. }| {
        (contents.values.len() == 1, name.chars().next(), name.len(), name.clone())
    });
    registers
}

fn code_of(subject: &Subject, state: &PipelineState, part: Part) -> Option<Vec<u8>> {
    let built = subject.build(state).ok()?;
    let executable = built.executables.iter().find(|it| it.parts.contains(&part))?;
    Some(executable.code.clone())
}

/// A compute shader may write a pixel of its image from any invocation, so only a run can tell from
/// which.
pub fn find_writer(request: &RunRequest, pixel: [u32; 2]) -> Result<[u32; 3]> {
    let mut interpreted = RunRequest { interpret: true, ..request.clone() };
    // The interpreter cannot run a copy of machine code, so this is the original's writer.
    interpreted.sources.retain(|source| !source.is_copy());
    let subject = Rc::new(Subject::new(&interpreted)?);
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
pub fn in_rows_of([x, y]: [u32; 2], height: u32, api: Api) -> [u32; 2] {
    if api == Api::OpenGl && y < height { [x, height - 1 - y] } else { [x, y] }
}

/// Makes a workload run only what `watch` needs, and record its wave.
pub fn aim(workload: &mut Workload, subject: &Subject, inputs: &Inputs, watch: Watch) {
    let watch_in = |[_, height]: [u32; 2], api: Api| match watch {
        Watch::Pixel(pixel) => Watch::Pixel(in_rows_of(pixel, height, api)),
        other => other,
    };
    workload.context().is_lenient = true;
    match workload {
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
}

fn switches_framebuffers(subject: &Subject) -> bool {
    let Some(test) = active_test(&subject.front) else { return false };
    test.commands.iter().any(|statement| matches!(statement.command, Command::Framebuffer { .. }))
}
