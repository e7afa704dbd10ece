//! Joins the units of each stage, then the stages of the pipeline.

mod agreement;
mod calls;
mod clashes;
mod feedback;
mod matching;
mod per_vertex;
mod program;
mod reach;
mod sizes;
mod stage;
mod uniforms;
mod varyings;

pub use calls::check_recursion;
use core_pipeline::Stage;

use crate::hir::{FunctionId, Program, Shader, Storage, Variable};
use crate::report::Report;
use crate::types::Type;
use crate::{Options, Separation};

pub struct LinkedStage {
    pub shader: Shader,
    pub main: FunctionId,
}

pub fn link(
    program: &mut Program,
    mut units: Vec<Shader>,
    options: &Options,
    report: &mut Report,
) -> Vec<LinkedStage> {
    let are_apart = options.separation == Separation::Stages;
    // The version whose rules hold between the stages, unless they are linked apart.
    let version = (!are_apart).then(|| program::check_versions(&units, report));
    let mut stages = Vec::new();
    for stage in Stage::ALL {
        let units = units.extract_if(.., |unit| unit.stage == stage).collect();
        stages.extend(stage::link_stage(program, units, report));
    }
    if let [_, .., last] = &stages[..]
        && last.shader.stage == Stage::Compute
    {
        report.error(last.shader.span, "a compute shader cannot be linked with other stages");
    }
    if report.has_errors() {
        return stages;
    }
    let shaders: Vec<&Shader> = stages.iter().map(|stage| &stage.shader).collect();
    uniforms::link_uniforms(program, &shaders, options, report);
    varyings::link_varyings(program, &stages, version, report);
    agreement::check_colors(program, &shaders, report);
    program::check_stages(&stages, options, report);
    for [producer, consumer] in shaders.array_windows().filter(|_| !are_apart) {
        per_vertex::check_stages(producer, consumer, options.separation, report);
        program::check_invariant_builtins(program, producer, consumer, report);
    }
    let is_whole = options.shader_test || stages.len() > 1;
    for shader in shaders {
        program::check_written(
            program,
            shader,
            version.unwrap_or(shader.language.version),
            is_whole,
            report,
        );
        feedback::lay_out(program, shader, report);
        // The pragma comes last, since only what is declared `invariant` has to match.
        for &id in shader.globals.iter().filter(|_| shader.all_invariant) {
            let variable = &mut program[id];
            variable.qualifiers.invariant |= variable.storage == Storage::Output;
        }
    }
    stages
}

/// Whether two declarations have one type. Blocks, unlike structures, are compared member by member.
fn is_same_type(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Array(a, a_length), Type::Array(b, b_length)) => {
            a_length.known().zip(b_length.known()).is_none_or(|(a, b)| a == b) && is_same_type(a, b)
        }
        (Type::Struct(a), Type::Struct(b)) if a != b => {
            let mut pairs = a.members.iter().zip(&b.members);
            a.members.len() == b.members.len()
                && pairs.all(|(a, b)| a.name == b.name && is_same_type(&a.ty, &b.ty))
        }
        _ => a == b,
    }
}

fn report_types_differ(a: &Variable, b: &Variable, report: &mut Report) {
    let (name, a_type, b_type) = (b.link_name(), a.vertex_type(), b.vertex_type());
    let message = match b.ty.block() {
        Some(_) => format!("the declarations of the block `{name}` do not match"),
        None => format!("`{name}` is a `{b_type}` here, but a `{a_type}` in another shader"),
    };
    report.conflict(b.span, message, a.span);
}
