//! Runs the machine code in a log of RADV, and compares it with the SPIR-V in the same log.
//!
//! To run the code, one must know where it expects its descriptors, push constants and varyings.
//! The log does not say, since those follow from the application's pipeline layout and from
//! linking. But the log's NIR shows which places the code reads, the source shows which things it
//! needs, and RADV keeps both in the same order. So where the two lists are equally long, the
//! layout is certain. Otherwise it is guessed, and a guess may show agreement but never a fault.
//! The machine code itself has no say in the layout, since it is what is on trial.
//!
//! | File | Job |
//! |---|---|
//! | `modules` | Finds the SPIR-V that a shader was made of |
//! | `needs` | Lists what that source reads and writes |
//! | `nir_dump`, `aco_dump` | Read Mesa's NIR, and the registers that a wave starts with |
//! | `code` | Finds the chip, the wave size and the bytes |
//! | `choice` | What is known only in part |
//! | `loads`, `descriptors`, `arguments`, `varyings`, `colours` | Work out the layout |
//! | `doubts` | What else the log leaves open |
//! | `launch` | Makes an engine of the code and a layout |
//! | `case` | Puts those together for one shader, and gives its verdict |

mod aco_dump;
mod arguments;
mod case;
mod choice;
mod code;
mod colours;
mod descriptors;
mod doubts;
mod launch;
mod loads;
mod modules;
mod needs;
mod nir_dump;
mod varyings;

use std::collections::VecDeque;

use core_pipeline::Stage;
use core_session::IrKind;
use core_source::Diagnostic;
use mesa_log::{Log, LogShader, LogStep};
use run_data::{DriverRun, DriverRunRequest};

use crate::case::Case;
use crate::code::Machines;
use crate::modules::Modules;

/// Why a shader cannot be run, in words that follow "cannot tell:".
type Obstacle = String;

const HOW_TO_LOG: &str = "make the log with RADV_DEBUG=shaders,spirv";

/// Runs the shaders of a log one after another, a slice of the work at a time.
pub struct LogRunner {
    log: Log,
    text: String,
    request: DriverRunRequest,
    machines: Machines,
    modules: Modules,
    /// The indices of the shaders that have yet to start.
    waiting: VecDeque<usize>,
    total: usize,
    running: Option<Case>,
}

impl LogRunner {
    /// `log` was read from `text`. Fails if it has no shader of a kind that can be run.
    pub fn new(log: Log, text: String, request: DriverRunRequest) -> Result<Self, Diagnostic> {
        let is_wanted = |&index: &usize| match request.shader {
            Some(wanted) => index == wanted,
            None => !log.shaders[index].internal && runnable_stage(&log.shaders[index]).is_some(),
        };
        let waiting: VecDeque<usize> = (0..log.shaders.len()).filter(is_wanted).collect();
        if waiting.is_empty() {
            let error = Diagnostic::error("the log has no compute or fragment shader to run");
            return Err(error.with_help(HOW_TO_LOG));
        }
        Ok(Self {
            machines: Machines::new(&log, &text, request.target)?,
            modules: Modules::new(&log, &text),
            total: waiting.len(),
            running: None,
            waiting,
            request,
            text,
            log,
        })
    }

    pub fn is_done(&self) -> bool {
        self.running.is_none() && self.waiting.is_empty()
    }

    /// Does a slice of the work, and gives a shader's verdict if that has ended its run.
    pub fn advance(&mut self) -> Option<DriverRun> {
        let Some(case) = &mut self.running else {
            let index = self.waiting.pop_front()?;
            return Case::open(self, index)
                .map(|case| self.running = Some(case))
                .err()
                .map(|it| *it);
        };
        let run = case.advance()?;
        self.running = None;
        Some(run)
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        let left_of_running = self.running.as_ref().map_or(0.0, |case| 1.0 - case.progress());
        1.0 - (self.waiting.len() as f32 + left_of_running) / self.total as f32
    }

    pub fn log(&self) -> &Log {
        &self.log
    }
}

/// The stage of a compute or a fragment shader. A SPIR-V module names the stages of all its entry
/// points, so the latest step that names any is asked.
fn runnable_stage(shader: &LogShader) -> Option<Stage> {
    let step = shader.steps.iter().rfind(|step| !step.stages.is_empty())?;
    match step.stages[..] {
        [stage @ (Stage::Compute | Stage::Fragment)] => Some(stage),
        _ => None,
    }
}

fn last_step(shader: &LogShader, kind: IrKind) -> Option<&LogStep> {
    shader.steps.iter().rfind(|step| step.kind == kind)
}

/// Such as `1 input` or `3 inputs`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
