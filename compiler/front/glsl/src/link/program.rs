//! OpenGL's rules for a program as a whole: its versions, its stages, and the built-ins that each
//! stage must write.

use core_pipeline::Stage;
use hir::{Program, Storage, Variable};
use preprocess::Report;

use crate::api::{Options, Separation};
use crate::language::Version;
use crate::shader::Shader;

const EXCLUSIVE_OUTPUTS: [(&str, &str); 3] = [
    ("gl_FragColor", "gl_FragData"),
    ("gl_ClipVertex", "gl_ClipDistance"),
    ("gl_ClipVertex", "gl_CullDistance"),
];

/// Desktop versions may be mixed, but one of GLSL ES goes only with itself. Gives the newest
/// version among the units, which is the one whose link rules hold.
pub fn check_versions(units: &[Shader], report: &mut Report) -> Version {
    // A toy's version is our choice, and Vulkan compiles each stage alone.
    let mut bound = units.iter().filter(|unit| !unit.is_toy && !unit.language.is_vulkan());
    if let Some(first) = bound.next() {
        let one = first.language.version;
        let clashes = |other: Version| one != other && (one.es || other.es);
        if let Some(unit) = bound.find(|unit| clashes(unit.language.version)) {
            let message = format!("{} cannot be linked with {one}", unit.language.version);
            report.conflict(unit.span, message, first.span);
        }
    }
    let versions = units.iter().map(|unit| unit.language.version);
    versions.max_by_key(|version| version.number).unwrap_or(Version::GLSL_110)
}

/// Files may be any part of a pipeline, but a test that is not separable is all of its program.
pub fn check_stages(shaders: &[&Shader], options: &Options, report: &mut Report) {
    if !options.shader_test || options.separation != Separation::None {
        return;
    }
    let is_missing = |stage: &&Stage| shaders.iter().all(|shader| shader.stage != **stage);
    for shader in shaders {
        let needs: &[Stage] = match shader.stage {
            Stage::TessControl => &[Stage::Vertex, Stage::TessEval],
            Stage::TessEval if shader.language.is_es() => &[Stage::Vertex, Stage::TessControl],
            Stage::TessEval | Stage::Geometry => &[Stage::Vertex],
            _ => &[],
        };
        if let Some(missing) = needs.iter().find(is_missing) {
            let stage = shader.stage.long_name();
            let missing = missing.long_name();
            let message = format!("a {stage} shader must be linked with a {missing} shader");
            let help = "add one, or put `SSO ENABLED` under `[require]`";
            report.error_with_help(shader.span, message, help);
        }
    }
}

fn written_output<'p>(program: &'p Program, shader: &Shader, name: &str) -> Option<&'p Variable> {
    shader.find(Storage::Output, name, program).filter(|output| output.is_written)
}

pub fn check_position(program: &Program, shader: &Shader, version: Version, report: &mut Report) {
    let must_write = shader.stage == Stage::Vertex && !version.since(140, 100);
    if must_write && written_output(program, shader, "gl_Position").is_none() {
        let message = format!("in {version}, the vertex shader must write `gl_Position`");
        report.error(shader.span, message);
    }
}

pub fn check_exclusive_outputs(program: &Program, shader: &Shader, report: &mut Report) {
    for (one, other) in EXCLUSIVE_OUTPUTS {
        if let Some(first) = written_output(program, shader, one)
            && let Some(second) = written_output(program, shader, other)
        {
            let message = format!("a shader cannot write both `{one}` and `{other}`");
            report.conflict(second.span, message, first.span);
        }
    }
}

/// In GLSL ES 1.00, a fragment's built-in can only be as invariant as the vertex output that it
/// comes from.
pub fn check_invariant_builtins(
    program: &Program,
    vertex: &Shader,
    fragment: &Shader,
    report: &mut Report,
) {
    if fragment.language.version != Version::WEBGL_1 || vertex.all_invariant {
        return;
    }
    let invariant = |shader: &Shader, storage, name| {
        shader.find(storage, name, program).filter(|variable| variable.qualifiers.invariant)
    };
    for (input, output) in [("gl_FragCoord", "gl_Position"), ("gl_PointCoord", "gl_PointSize")] {
        if let Some(read) = invariant(fragment, Storage::Input, input)
            && invariant(vertex, Storage::Output, output).is_none()
        {
            report.error(read.span, format!("`{input}` can only be `invariant` if `{output}` is"));
        }
    }
}
