//! The way from the front ends' output to machine code, for one chip.

use core_pipeline::{Executable, Family, Pipeline, Target};
use core_session::Session;
use core_source::Diagnostic;
use nir::Shader;

use crate::front::{Code, Front, StageInput};

/// The stages of a pipeline as a back end gets them.
pub(crate) struct Lowered {
    pub shaders: Vec<Shader>,
    pub pipeline: Pipeline,
}

pub(crate) fn translate(input: &StageInput, session: &mut Session) -> Result<Shader, Diagnostic> {
    let (pass, shader) = match &input.code {
        Code::Spirv { module, entry } => {
            (&spirv::PASS, spirv::spirv_to_nir(module, entry.as_deref(), session))
        }
        Code::Nir { text, index } => {
            session.begin(&nir::PARSE);
            (
                &nir::PARSE,
                nir::parse(text, input.file, &session.trace)
                    .map(|mut shaders| shaders.swap_remove(*index)),
            )
        }
    };
    let shader = shader.map_err(|error| error.at(input.whole_file()))?;
    session.finish(pass, &shader, true).map_err(|error| error.at(input.whole_file()))?;
    Ok(shader)
}

/// Translates every stage to NIR, in pipeline order, and links them.
pub(crate) fn link(front: &Front, session: &mut Session) -> Result<Lowered, Diagnostic> {
    let mut shaders = Vec::new();
    for stage in &front.stages {
        let mut shader = translate(stage, session)?;
        nir::pipeline::finish_front_end(&mut shader, session)?;
        shaders.push(shader);
    }
    let pipeline = nir::link::assign_layout(&mut shaders, front.api, session)?;
    Ok(Lowered { shaders, pipeline })
}

/// Links the stages and runs all the NIR passes.
pub(crate) fn lower(front: &Front, session: &mut Session) -> Result<Lowered, Diagnostic> {
    let mut lowered = link(front, session)?;
    optimise(&mut lowered, session)?;
    Ok(lowered)
}

pub(crate) fn optimise(linked: &mut Lowered, session: &mut Session) -> Result<(), Diagnostic> {
    nir::pipeline::run(&mut linked.shaders, &linked.pipeline, &nir_options(session.target), session)
}

fn nir_options(target: Target) -> nir::CompilerOptions {
    match target.family() {
        Family::Gcn => aco_isel::nir_options(target),
        Family::R600 => r600::nir_options(target),
    }
}

/// Runs the back end.
pub(crate) fn generate(
    lowered: &Lowered,
    session: &mut Session,
) -> Result<Vec<Executable>, Diagnostic> {
    let Lowered { shaders, pipeline } = lowered;
    match session.target.family() {
        Family::Gcn => {
            let programs = aco_isel::select(shaders, pipeline, session)?;
            programs.into_iter().map(|program| aco::compile(program, session)).collect()
        }
        Family::R600 => r600::compile(shaders, pipeline, session),
    }
}
