//! Compiles a pipeline for a profile, which needs more of the compilation than its code.

use core_pipeline::PipelineState;
use core_session::{Event, Session};
use core_source::Diagnostic;
use profile::{Origins, Profiler};
use sim::{Program, Result};
use sim_nir::RunOptions;

use crate::subject::Subject;

/// As [`Subject::program`], with the emulator under the profiler.
pub fn program(subject: &Subject, state: &PipelineState, profiler: &Profiler) -> Result<Program> {
    let options = subject.options_for(state);
    let mut origins = Origins::default();
    let mut observe = |event: &Event| origins.observe(event);
    let mut session = Session::new(subject.target, &options).observed_by(&mut observe);
    let mut lowered = compile::link(&subject.front, &mut session)?;
    let unoptimised = lowered.shaders.clone();
    let executables = subject.compile_linked(&mut lowered, &mut session)?;

    let stand_in = subject.stand_in(&lowered.shaders)?;
    let emulated = subject.emulated(&lowered, &executables, stand_in.as_deref())?;
    Ok(profiler.attach(emulated, &executables, origins, |auditor| {
        // The search for races and other defects would be of the original.
        if subject.front.has_late_copy() {
            return Err(Diagnostic::warning("a copy has no unoptimised form to search"));
        }
        let run_options = RunOptions { auditor: Some(&auditor), ..RunOptions::default() };
        let stand_in = subject.stand_in(&unoptimised)?;
        subject.interpreted(&unoptimised, &lowered.pipeline, stand_in.as_deref(), run_options)
    }))
}
