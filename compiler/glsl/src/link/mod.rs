//! Joins the units of each stage, then the stages of the pipeline.

mod agreement;
mod calls;
mod clashes;
mod sizes;
mod stage;
mod uniforms;
mod varyings;

use base::Stage;
pub use calls::check_recursion;

use crate::Options;
use crate::hir::{FunctionId, Program, Shader, Variable};
use crate::report::Report;
use crate::types::Type;

pub struct LinkedStage {
    pub shader: Shader,
    pub main: FunctionId,
}

pub fn link(program: &mut Program, mut units: Vec<Shader>, options: &Options, report: &mut Report) -> Vec<LinkedStage> {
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
    let shaders: Vec<&Shader> = stages.iter().map(|stage| &stage.shader).collect();
    if !report.has_errors() {
        uniforms::link_uniforms(program, &shaders, options.shader_test, report);
        varyings::link_varyings(program, &shaders, report);
        agreement::check_colors(program, &shaders, report);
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
            a.members.len() == b.members.len() && pairs.all(|(a, b)| a.name == b.name && is_same_type(&a.ty, &b.ty))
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
