//! The R600 back end, for RV770, Cypress and Cayman: from NIR to clauses of VLIW groups, and on to machine code.
//!
//! [`compile`] reads top to bottom as the list of passes.

mod assemble;
mod ir;
mod liveness;
mod opt;
mod options;
mod regalloc;
mod schedule;
mod scratch;
mod select;
#[cfg(test)]
mod tests;
mod vectors;

use core_pipeline::{Executable, Fault, Pipeline, Stage};
use core_session::{PassInfo, Session};
use core_source::Diagnostic;
use ir::Program;
use nir::Shader;
use opt::{coalesce, copy_prop, dce, fold_conditions, fold_output_modifiers};
pub use options::nir_options;
use r600_isa::Chip;
use regalloc::spill;

/// In the order in which they run.
pub static PASSES: &[&PassInfo] = &[
    &select::PASS,
    &copy_prop::PASS,
    &fold_conditions::PASS,
    &dce::PASS,
    &fold_output_modifiers::PASS,
    &spill::PASS,
    &coalesce::PASS,
    &vectors::PASS,
    &schedule::PASS,
    &regalloc::PASS,
    &assemble::PASS,
];

/// One executable for each stage, with the fetch shader before a vertex shader and the copy shader after a
/// geometry shader.
pub fn compile(
    shaders: &[Shader],
    pipeline: &Pipeline,
    session: &mut Session,
) -> Result<Vec<Executable>, Diagnostic> {
    let chip = Chip::of(session.target)
        .ok_or_else(|| Diagnostic::error(format!("{} is no R600 chip", session.target)))?;
    let links = select::Links::new(shaders, pipeline, chip)?;
    let mut executables = Vec::new();
    for shader in Stage::ALL.into_iter().filter_map(|stage| links.shader(stage)) {
        session.begin(&select::PASS);
        let main = select::select(shader, &links, pipeline, chip)?;
        let fetch = select::fetch_shader(shader, pipeline, chip)?;
        let copy = (shader.stage() == Stage::Geometry)
            .then(|| select::copy_shader(shader, &links, chip))
            .transpose()?;
        for program in [fetch, Some(main), copy].into_iter().flatten() {
            executables.push(finish(program, session)?);
        }
    }
    Ok(executables)
}

fn finish(mut program: Program, session: &mut Session) -> Result<Executable, Diagnostic> {
    session.finish(&select::PASS, &program, true)?;
    // The fetch shader's results are read by its caller, so to the optimiser it would all look dead.
    if program.parts[0] != core_pipeline::Part::Fetch {
        optimise(&mut program, session)?;
    }
    let program = fit_in_gprs(program, session)?;
    session.begin(&assemble::PASS);
    let assembly = assemble::run(program, &session.trace)?;
    session.finish(&assemble::PASS, &assembly, true)?;
    assembly.executable(session.target)
}

fn optimise(program: &mut Program, session: &mut Session) -> Result<(), Diagnostic> {
    session.run(&copy_prop::PASS, program, |program, _| Ok(copy_prop::run(program)))?;
    session.run(&fold_conditions::PASS, program, |program, session| {
        Ok(fold_conditions::run(program, &session.trace))
    })?;
    session.run(&dce::PASS, program, |program, _| Ok(dce::run(program)))?;
    let fold = |program: &mut Program, session: &mut Session| {
        Ok(fold_output_modifiers::run(program, &session.trace))
    };
    if session.run(&fold_output_modifiers::PASS, program, fold)? {
        session.run(&copy_prop::PASS, program, |program, _| Ok(copy_prop::run(program)))?;
        session.run(&dce::PASS, program, |program, _| Ok(dce::run(program)))?;
    }
    Ok(())
}

/// Schedules and allocates. If the GPRs don't suffice it starts again, spilling more each time.
fn fit_in_gprs(optimised: Program, session: &mut Session) -> Result<Program, Diagnostic> {
    let stale_ids = session.has_fault(Fault::StaleBlockIds);
    for budget in [None].into_iter().chain(spill::BUDGETS.map(Some)) {
        let mut attempt = optimised.clone();
        let program = &mut attempt;
        if let Some(budget) = budget {
            session.run(&spill::PASS, program, |program, session| {
                spill::run(program, budget, &session.trace)
            })?;
        }
        session.run(&coalesce::PASS, program, |program, _| Ok(coalesce::run(program)))?;
        session.run(&vectors::PASS, program, |program, session| {
            Ok(vectors::run(program, &session.trace))
        })?;
        session.run(&schedule::PASS, program, |program, session| {
            schedule::run(program, stale_ids, &session.trace)
        })?;
        session.begin(&regalloc::PASS);
        if regalloc::run(program) {
            session.finish(&regalloc::PASS, program, true)?;
            return Ok(attempt);
        }
    }
    Err(Diagnostic::chip_limit("the shader's inputs and arrays leave too few GPRs to work in"))
}
