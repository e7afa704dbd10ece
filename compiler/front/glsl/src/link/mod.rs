//! Joins the units of each stage, then the stages of the pipeline.
//!
//! In OpenGL a stage may be made of several units, which share their globals and functions by name.
//! The stages share their uniforms by name too, and an input finds its output by name or by
//! location. SPIR-V has none of that, so the linker settles it here: it gives every array a size
//! and every input, output and loose uniform a location. In Vulkan the source mostly has done so
//! already, and few of the rules apply.

mod agreement;
mod bindings;
mod calls;
mod clashes;
mod entry_point;
mod feedback;
mod locations;
mod matching;
mod per_vertex;
mod program;
mod reach;
mod sizes;
mod stage;
mod uniforms;
mod varyings;

use core_pipeline::Stage;
use hir::{EntryPoint, Program, Storage};
use preprocess::Report;

use crate::api::{Options, Separation};
use crate::shader::Shader;
pub use calls::check_recursion;
use stage::LinkedStage;

/// An entry point for each stage, in the order of the pipeline, or `None` after an error.
pub fn link(
    program: &mut Program,
    mut units: Vec<Shader>,
    options: &Options,
    report: &mut Report,
) -> Option<Vec<EntryPoint>> {
    // The version whose rules hold between the stages. There is none if they are linked apart.
    let version = match options.separation {
        Separation::Stages => None,
        _ => Some(program::check_versions(&units, report)),
    };
    let mut stages = Vec::new();
    for stage in Stage::ALL {
        let units = units.extract_if(.., |unit| unit.stage == stage).collect();
        if let Some(linked) = stage::link_stage(program, units, report) {
            stages.push(linked);
        }
    }
    if let [_, .., last] = &stages[..]
        && last.shader.stage == Stage::Compute
    {
        report.error(last.shader.span, "a compute shader cannot be linked with other stages");
    }
    if report.has_errors() {
        return None;
    }

    let shaders: Vec<&Shader> = stages.iter().map(|stage| &stage.shader).collect();
    uniforms::link_uniforms(program, &shaders, options, report);
    varyings::link_varyings(program, &stages, version, report);
    matching::check_colors(program, &shaders, report);
    program::check_stages(&shaders, options, report);
    if options.separation != Separation::Stages {
        for [producer, consumer] in shaders.array_windows() {
            per_vertex::check_stages(producer, consumer, options.separation, report);
            program::check_invariant_builtins(program, producer, consumer, report);
        }
    }
    let is_whole_program = options.shader_test || stages.len() > 1;
    for shader in shaders {
        let version = version.unwrap_or(shader.language.version);
        if is_whole_program {
            program::check_position(program, shader, version, report);
        }
        program::check_exclusive_outputs(program, shader, report);
        feedback::lay_out(program, shader, report);
        // The pragma comes last, since only what is declared `invariant` has to match.
        if shader.all_invariant {
            for id in shader.globals_in(Storage::Output, program) {
                program[id].qualifiers.invariant = true;
            }
        }
    }
    if report.has_errors() {
        return None;
    }
    let describe = |LinkedStage { shader, main }| entry_point::describe(program, shader, main);
    Some(stages.into_iter().map(describe).collect())
}
