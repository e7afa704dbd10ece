//! Works out a source's language and stage, from its name and its text.

use core_pipeline::Stage;
use core_source::{Content, Diagnostic, Language, Source};

const STAGE_SUFFIXES: [(Stage, &[&str]); 6] = [
    (Stage::Vertex, &["vert", "vs", "vsh", "glslv", "vertex"]),
    (Stage::TessControl, &["tesc", "tcs"]),
    (Stage::TessEval, &["tese", "tes"]),
    (Stage::Geometry, &["geom", "gs", "gsh", "glslg", "geometry"]),
    (Stage::Fragment, &["frag", "fs", "fsh", "glslf", "fragment"]),
    (Stage::Compute, &["comp", "cs", "csh", "compute"]),
];
const UNSUPPORTED_STAGE_SUFFIXES: [&str; 8] =
    ["rgen", "rchit", "rahit", "rmiss", "rint", "rcall", "mesh", "task"];
const HEADER_SUFFIXES: [&str; 3] = ["h", "glslh", "inc"];
/// A line that starts so is WGSL.
const WGSL_STARTS: [&str; 5] = ["@vertex", "@fragment", "@compute", "@workgroup_size", "@group("];

/// The name without its folders, on any system.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The parts of a file's name between dots, in lower case, the last first.
fn suffixes(path: &str) -> impl Iterator<Item = String> {
    file_name(path).rsplit('.').map(str::to_lowercase)
}

/// `a.frag`, `a.FRAG`, `a.frag.glsl`, `a.fs` and `frag.glsl` all name a fragment shader.
pub(crate) fn stage_in_name(path: &str) -> Option<Stage> {
    for suffix in suffixes(path).take(2) {
        for (stage, known) in STAGE_SUFFIXES {
            if known.contains(&suffix.as_str()) {
                return Some(stage);
            }
        }
    }
    None
}

/// The user's word counts most, then the name, then the text. `all` are the inputs that may
/// `#include` this one.
pub(crate) fn language_of(source: &Source, all: &[Source]) -> Result<Language, Diagnostic> {
    let Content::Text(text) = &source.content else { return Ok(Language::SpirvBinary) };
    if let Some(chosen) = source.language
        && chosen != Language::SpirvBinary
    {
        return Ok(chosen);
    }
    let suffix = suffixes(&source.name).next().unwrap_or_default();
    if !source.pasted
        && let Some(named) = language_of_suffix(&suffix)?
    {
        return Ok(named);
    }
    if let Some(shown) = language_of_text(text) {
        return Ok(shown);
    }
    let is_header = source.stage.is_none()
        && (HEADER_SUFFIXES.contains(&suffix.as_str()) || is_included(source, all));
    Ok(if is_header { Language::GlslHeader } else { Language::Glsl })
}

fn language_of_suffix(suffix: &str) -> Result<Option<Language>, Diagnostic> {
    match suffix {
        "spvasm" => Ok(Some(Language::SpirvAssembly)),
        "wgsl" => Ok(Some(Language::Wgsl)),
        "nir" => Ok(Some(Language::Nir)),
        "shader_test" => Ok(Some(Language::ShaderTest)),
        "spv" => {
            let message = "this file is text, though its name says that it is a SPIR-V binary";
            let help =
                "rename it: .spvasm for SPIR-V assembly, or .vert, .frag, .comp and so on for GLSL";
            Err(Diagnostic::error(message).with_help(help))
        }
        _ if UNSUPPORTED_STAGE_SUFFIXES.contains(&suffix) => {
            Err(Diagnostic::error("ray-tracing, task and mesh shaders are not supported"))
        }
        _ => Ok(None),
    }
}

/// `None` for GLSL, which is whatever shows no sign of another language.
fn language_of_text(text: &str) -> Option<Language> {
    // A test holds GLSL, so this comes before the look for `#version`.
    if outside_comments(text).any(shader_test::is_shader_test) {
        return Some(Language::ShaderTest);
    }
    if text.lines().any(|line| line.trim_start().starts_with("#version")) {
        return None;
    }
    let starts_a_line = |start: &str| {
        let mut lines = outside_comments(text).flat_map(str::lines);
        lines.any(|line| line.trim_start().starts_with(start))
    };
    if starts_a_line("OpCapability ") {
        Some(Language::SpirvAssembly)
    } else if starts_a_line("shader: MESA_SHADER_") {
        Some(Language::Nir)
    } else if WGSL_STARTS.into_iter().any(starts_a_line) {
        Some(Language::Wgsl)
    } else {
        None
    }
}

/// The pieces of a text between `/* */` comments, in which a shader may quote any other language.
pub(crate) fn outside_comments(text: &str) -> impl Iterator<Item = &str> {
    text.split("*/").filter_map(|piece| piece.split("/*").next())
}

/// Whether another input includes a file of this name, from whatever folder.
fn is_included(source: &Source, all: &[Source]) -> bool {
    let own_name = file_name(&source.name);
    let others = all.iter().filter(|other| other.name != source.name);
    let mut included = others.flat_map(|other| included_names(other.content.text()));
    included.any(|path| path.rsplit('/').next() == Some(own_name))
}

/// The names in a text's `#include` lines, whether or not a condition hides them.
pub fn included_names(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let directive = line.trim_start().strip_prefix('#')?;
        let argument = directive.trim_start().strip_prefix("include")?;
        let quoted = argument.trim_start().strip_prefix(['"', '<'])?;
        quoted.split(['"', '>']).next()
    })
}
