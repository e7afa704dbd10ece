//! Works out a source's language and stage, from its name and its text.

use core_pipeline::Stage;
use core_source::{Content, Diagnostic, Language, Source};

use crate::hlsl_signs;

const STAGE_SUFFIXES: [(Stage, &[&str]); 8] = [
    (Stage::Vertex, &["vert", "vs", "vsh", "glslv", "vertex"]),
    (Stage::TessControl, &["tesc", "tcs"]),
    (Stage::TessEval, &["tese", "tes"]),
    (Stage::Geometry, &["geom", "gs", "gsh", "glslg", "geometry"]),
    (Stage::Task, &["task"]),
    (Stage::Mesh, &["mesh"]),
    (Stage::Fragment, &["frag", "fs", "fsh", "glslf", "fragment"]),
    (Stage::Compute, &["comp", "cs", "csh", "compute"]),
];
const UNSUPPORTED_STAGE_SUFFIXES: [&str; 6] = ["rgen", "rchit", "rahit", "rmiss", "rint", "rcall"];
const HEADER_SUFFIXES: [&str; 3] = ["h", "glslh", "inc"];
pub(crate) const HLSL_HEADER_SUFFIXES: [&str; 5] = ["hlsli", "fxh", "hlslh", "ush", "cginc"];
/// A line that starts so is WGSL.
const WGSL_STARTS: [&str; 5] = ["@vertex", "@fragment", "@compute", "@workgroup_size", "@group("];

/// A line that starts so ends a program of machine code.
const ASSEMBLY_ENDS: [&str; 3] = ["s_endpgm", "EXPORT_DONE ", "CF_END"];

/// The name without its folders, on any system.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The parts of a file's name between dots, in lower case, the last first.
pub(crate) fn suffixes(path: &str) -> impl Iterator<Item = String> {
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

/// Whether the name has `mesh` or `task` where it may be an everyday word, as in `mesh.glsl`.
pub(crate) fn has_ambiguous_stage(path: &str) -> bool {
    let ends_in_stage = suffixes(path).next().is_some_and(|last| stage_in_name(&last).is_some());
    !ends_in_stage && stage_in_name(path).is_some_and(Stage::is_mesh_shading)
}

/// The user's word counts most, then the name, then the text. `all` are the inputs that may
/// `#include` this one.
pub(crate) fn language_of(source: &Source, all: &[Source]) -> Result<Language, Diagnostic> {
    let own = own_language(source)?;
    let is_settled = source.language.is_some() || source.stage.is_some();
    if is_settled || !matches!(own, Language::Glsl | Language::Hlsl | Language::Slang) {
        return Ok(own);
    }
    if let Some(includer) = includer_of(source, all) {
        return Ok(header_language(includer));
    }
    let is_named_header = |source: &Source, known: &[&str]| {
        suffixes(&source.name).next().is_some_and(|suffix| known.contains(&suffix.as_str()))
    };
    // An `.hlsli` that is opened by itself may well have an entry point.
    let is_shader = |other: &Source| {
        !is_named_header(other, &HLSL_HEADER_SUFFIXES)
            && !other.language.is_some_and(Language::is_header)
    };
    let is_header = is_named_header(source, &HEADER_SUFFIXES)
        || (is_named_header(source, &HLSL_HEADER_SUFFIXES) && all.iter().any(is_shader));
    Ok(if is_header { header_language(source) } else { own })
}

/// What the files are that this one includes.
pub fn header_language(includer: &Source) -> Language {
    match own_language(includer) {
        Ok(Language::Hlsl | Language::Slang | Language::HlslHeader) => Language::HlslHeader,
        _ => Language::GlslHeader,
    }
}

/// The language, as far as the source shows it by itself.
pub(crate) fn own_language(source: &Source) -> Result<Language, Diagnostic> {
    let Content::Text(text) = &source.content else { return Ok(Language::SpirvBinary) };
    if source.is_copy() {
        return Ok(Language::Copy);
    }
    if let Some(chosen) = source.language
        && chosen != Language::SpirvBinary
    {
        return Ok(chosen);
    }
    let suffix = suffixes(&source.name).next().unwrap_or_default();
    let named = match suffix.as_str() {
        _ if source.pasted => None,
        // `language_of_suffix` also picks a folder's shaders, where most such files are for a CPU.
        "s" => Some(Language::Assembly),
        suffix => language_of_suffix(suffix)?,
    };
    // libretro's shaders are GLSL in files named `.slang`. Slang too may have a `#version`.
    let mut code = crate::dialects::lines_of_code(text).into_iter();
    let is_glsl = code.find(|line| !line.is_empty()).is_some_and(|it| it.starts_with("#version"))
        && hlsl_signs::language_of_text(text).is_none();
    let named =
        named.filter(|named| !(is_glsl && matches!(named, Language::Hlsl | Language::Slang)));
    Ok(named.or_else(|| language_of_text(text)).unwrap_or(Language::Glsl))
}

pub(crate) fn language_of_suffix(suffix: &str) -> Result<Option<Language>, Diagnostic> {
    match suffix {
        "spvasm" => Ok(Some(Language::SpirvAssembly)),
        "wgsl" => Ok(Some(Language::Wgsl)),
        "slang" => Ok(Some(Language::Slang)),
        "hlsl" | "fx" | "usf" => Ok(Some(Language::Hlsl)),
        _ if HLSL_HEADER_SUFFIXES.contains(&suffix) => Ok(Some(Language::Hlsl)),
        "nir" => Ok(Some(Language::Nir)),
        "shader_test" => Ok(Some(Language::ShaderTest)),
        "spv" => {
            let message = "this file is text, though its name says that it is a SPIR-V binary";
            let help =
                "rename it: .spvasm for SPIR-V assembly, or .vert, .frag, .comp and so on for GLSL";
            Err(Diagnostic::error(message).with_help(help))
        }
        _ if UNSUPPORTED_STAGE_SUFFIXES.contains(&suffix) => {
            Err(Diagnostic::error("ray-tracing shaders are not supported"))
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
    // Assembly may carry the GLSL that it was made from, inside an `OpSource`.
    let is_first_sign = |line: &&str| line.starts_with("#version") || line.starts_with("OpSource ");
    let first_sign = text.lines().map(str::trim_start).find(is_first_sign);
    if first_sign.is_some_and(|line| line.starts_with("#version")) {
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
    } else if ASSEMBLY_ENDS.into_iter().any(starts_a_line) {
        Some(Language::Assembly)
    } else if WGSL_STARTS.into_iter().any(starts_a_line) {
        Some(Language::Wgsl)
    } else {
        hlsl_signs::language_of_text(text)
    }
}

/// The pieces of a text between `/* */` comments, in which a shader may quote any other language.
pub(crate) fn outside_comments(text: &str) -> impl Iterator<Item = &str> {
    text.split("*/").filter_map(|piece| piece.split("/*").next())
}

/// Another input that includes a file of this name, from whatever folder and in whatever case.
fn includer_of<'a>(source: &Source, all: &'a [Source]) -> Option<&'a Source> {
    let is_own = |path: &String| file_name(path).eq_ignore_ascii_case(file_name(&source.name));
    let mut others = all.iter().filter(|other| other.name != source.name);
    others.find(|other| included_names(other.content.text()).iter().any(is_own))
}

/// The names in a text's `#include` lines, whether or not a condition hides them, and those of the
/// files that its lines of Slang's `import` could mean.
pub fn included_names(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for line in text.trim_start_matches('\u{feff}').lines().map(str::trim_start) {
        names.extend(included_name(line).map(str::to_owned));
        let line = line.strip_prefix("__exported ").unwrap_or(line);
        if let Some(rest) = line.strip_prefix("import ").or(line.strip_prefix("__include "))
            && let Some((module, _)) = rest.split_once(';')
        {
            names.extend(preprocess::module_paths(module.trim()));
        }
    }
    names
}

fn included_name(line: &str) -> Option<&str> {
    let argument = line.strip_prefix('#')?.trim_start().strip_prefix("include")?;
    argument.trim_start().strip_prefix(['"', '<'])?.split(['"', '>']).next()
}
