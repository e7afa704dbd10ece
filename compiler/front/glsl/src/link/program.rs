//! OpenGL's rules for a program as a whole: its versions, its stages, and the built-ins that each stage must write.

use core_pipeline::Stage;

use super::LinkedStage;
use crate::hir::{Program, Shader, Storage, Variable};
use crate::language::{NEVER, Version};
use crate::report::Report;
use crate::{Options, Separation};

/// The newest version among the units, which is the one whose link rules hold.
pub fn check_versions(units: &[Shader], report: &mut Report) -> Version {
    // A toy's version is our choice, and Vulkan compiles each stage alone.
    let mut bound = units.iter().filter(|unit| !unit.is_toy && !unit.language.is_vulkan());
    if let Some(first) = bound.next() {
        let one = first.language.version;
        let clashes = |other: Version| one != other && (one.es || other.es);
        if let Some(unit) = bound.find(|unit| clashes(unit.language.version)) {
            report.conflict(
                unit.span,
                format!("{} cannot be linked with {one}", unit.language.version),
                first.span,
            );
        }
    }
    let versions = units.iter().map(|unit| unit.language.version);
    versions.max_by_key(|version| version.number).unwrap_or(Version::GLSL_110)
}

/// Files may be any part of a pipeline, but a test that is not separable is all of its program.
pub fn check_stages(stages: &[LinkedStage], options: &Options, report: &mut Report) {
    if !options.shader_test || options.separation != Separation::None {
        return;
    }
    for LinkedStage { shader, .. } in stages {
        let needs: &[Stage] = match shader.stage {
            Stage::TessControl => &[Stage::Vertex, Stage::TessEval],
            Stage::TessEval if shader.language.is_es() => &[Stage::Vertex, Stage::TessControl],
            Stage::TessEval | Stage::Geometry => &[Stage::Vertex],
            _ => &[],
        };
        if let Some(missing) =
            needs.iter().find(|&&needed| stages.iter().all(|it| it.shader.stage != needed))
        {
            let message = format!(
                "a {} shader must be linked with a {} shader",
                shader.stage.long_name(),
                missing.long_name()
            );
            report.error_with_help(
                shader.span,
                message,
                "add one, or put `SSO ENABLED` under `[require]`",
            );
        }
    }
}

fn builtin<'p>(
    program: &'p Program,
    shader: &Shader,
    storage: Storage,
    name: &str,
) -> Option<&'p Variable> {
    shader
        .globals
        .iter()
        .map(|&id| &program[id])
        .find(|it| it.storage == storage && &*it.name == name)
}

/// Which outputs a stage must write, and which it cannot write together.
pub fn check_written(
    program: &Program,
    shader: &Shader,
    version: Version,
    is_whole: bool,
    report: &mut Report,
) {
    let written = |name| builtin(program, shader, Storage::Output, name).filter(|it| it.is_written);
    if shader.stage == Stage::Vertex
        && is_whole
        && !version.since(140, 100)
        && written("gl_Position").is_none()
    {
        report.error(
            shader.span,
            format!("in {version}, the vertex shader must write `gl_Position`"),
        );
    }
    let exclusive = [
        ("gl_FragColor", "gl_FragData"),
        ("gl_ClipVertex", "gl_ClipDistance"),
        ("gl_ClipVertex", "gl_CullDistance"),
    ];
    for (one, other) in exclusive {
        if let (Some(first), Some(second)) = (written(one), written(other)) {
            report.conflict(
                second.span,
                format!("a shader cannot write both `{one}` and `{other}`"),
                first.span,
            );
        }
    }
}

/// In GLSL ES 1.00, a fragment's built-in can only be as invariant as the vertex output that it comes from.
pub fn check_invariant_builtins(
    program: &Program,
    vertex: &Shader,
    fragment: &Shader,
    report: &mut Report,
) {
    if !fragment.language.is_es() || fragment.language.since(NEVER, 300) {
        return;
    }
    for (input, output) in [("gl_FragCoord", "gl_Position"), ("gl_PointCoord", "gl_PointSize")] {
        let is_invariant = |variable: &&Variable| variable.qualifiers.invariant;
        let Some(read) = builtin(program, fragment, Storage::Input, input).filter(is_invariant)
        else {
            continue;
        };
        if !vertex.all_invariant
            && builtin(program, vertex, Storage::Output, output).filter(is_invariant).is_none()
        {
            report.error(read.span, format!("`{input}` can only be `invariant` if `{output}` is"));
        }
    }
}
