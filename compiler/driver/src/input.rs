//! Works out what a file is, from its content and its name.

use core_pipeline::Stage;
use core_source::{Content, Diagnostic, Language, Source};

pub const MAX_SOURCE_BYTES: usize = 8 << 20;

const SPIRV_MAGIC: u32 = 0x0723_0203;

const STAGE_SUFFIXES: [(Stage, &[&str]); 6] = [
    (Stage::Vertex, &["vert", "vs", "vsh", "glslv", "vertex"]),
    (Stage::TessControl, &["tesc", "tcs"]),
    (Stage::TessEval, &["tese", "tes"]),
    (Stage::Geometry, &["geom", "gs", "gsh", "glslg", "geometry"]),
    (Stage::Fragment, &["frag", "fs", "fsh", "glslf", "fragment"]),
    (Stage::Compute, &["comp", "cs", "csh", "compute"]),
];
const WGSL_STARTS: [&str; 5] = ["@vertex", "@fragment", "@compute", "@workgroup_size", "@group("];
const UNSUPPORTED_STAGES: [&str; 8] =
    ["rgen", "rchit", "rahit", "rmiss", "rint", "rcall", "mesh", "task"];

/// Reads a file's bytes as a SPIR-V binary or as text in UTF-8 or, with a byte-order mark, UTF-16.
pub fn open_file(name: &str, bytes: Vec<u8>) -> Result<Source, Diagnostic> {
    let refuse =
        |what: &str, help: &str| Err(Diagnostic::error(format!("{name} {what}")).with_help(help));
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(too_large(name));
    }
    if spirv_words(&bytes).is_some() {
        return Ok(Source::binary(name, bytes));
    }
    if bytes.starts_with(b"DXBC") || bytes.starts_with(b"BC\xc0\xde") {
        return refuse(
            "is DXIL or DXBC, which is Direct3D's bytecode",
            "compile the HLSL with `dxc -spirv` instead",
        );
    }
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let text = text.trim_end_matches('\0');
    if let Some((before, _)) = text.split_once('\0') {
        let line = before.matches('\n').count() + 1;
        let help = "if it is text in UTF-16 without a byte-order mark, save it as UTF-8";
        return refuse(
            &format!("is neither text nor a SPIR-V binary: line {line} has a zero byte"),
            help,
        );
    }
    Ok(Source::text(
        name,
        if text.contains('\n') { text.to_owned() } else { text.replace('\r', "\n") },
    ))
}

pub(crate) fn too_large(name: &str) -> Diagnostic {
    Diagnostic::error(format!("{name} is over the limit of {} MiB", MAX_SOURCE_BYTES >> 20))
}

/// The words of a SPIR-V binary in either byte order, without a partial last one.
pub(crate) fn spirv_words(bytes: &[u8]) -> Option<impl Iterator<Item = u32>> {
    let orders = [u32::from_le_bytes, u32::from_be_bytes];
    let read = orders
        .into_iter()
        .find(|read| bytes.first_chunk().is_some_and(|&first| read(first) == SPIRV_MAGIC))?;
    Some(bytes.as_chunks().0.iter().map(move |&word| read(word)))
}

/// The parts of a file's name between dots, in lower case, the last first.
fn suffixes(name: &str) -> Vec<String> {
    let file_name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    file_name.rsplit('.').map(str::to_lowercase).collect()
}

/// `a.frag`, `a.FRAG`, `a.frag.glsl`, `a.fs` and `frag.glsl` all name a fragment shader.
pub(crate) fn stage_in_name(name: &str) -> Option<Stage> {
    let stage_of = |suffix: &String| {
        STAGE_SUFFIXES.iter().find(|row| row.1.contains(&&**suffix)).map(|row| row.0)
    };
    suffixes(name).iter().take(2).find_map(stage_of)
}

pub(crate) fn language_of(source: &Source, all: &[Source]) -> Result<Language, Diagnostic> {
    let text = match (&source.content, source.language) {
        (Content::Binary(_), _) => return Ok(Language::SpirvBinary),
        (Content::Text(_), Some(language)) if language != Language::SpirvBinary => {
            return Ok(language);
        }
        (Content::Text(text), _) => text,
    };
    let suffixes = suffixes(&source.name);
    let starts_a_line = |start: &str| {
        outside_comments(text).flat_map(str::lines).any(|line| line.trim_start().starts_with(start))
    };
    let has_version = text.lines().any(|line| line.trim_start().starts_with("#version"));
    let refuse = |what: &str, help: &str| Err(Diagnostic::error(what).with_help(help));
    let suffix = if source.pasted { "" } else { &suffixes[0] };
    Ok(match suffix {
        "spvasm" => Language::SpirvAssembly,
        "wgsl" => Language::Wgsl,
        "nir" => Language::Nir,
        "shader_test" => Language::ShaderTest,
        "spv" => {
            return refuse(
                "this file is text, though its name says that it is a SPIR-V binary",
                "rename it: .spvasm for SPIR-V assembly, or .vert, .frag, .comp and so on for GLSL",
            );
        }
        suffix if UNSUPPORTED_STAGES.contains(&suffix) => {
            return Err(Diagnostic::error("ray-tracing, task and mesh shaders are not supported"));
        }
        _ if outside_comments(text).any(shader_test::is_shader_test) => Language::ShaderTest,
        _ if !has_version && starts_a_line("OpCapability ") => Language::SpirvAssembly,
        _ if !has_version && starts_a_line("shader: MESA_SHADER_") => Language::Nir,
        _ if !has_version && WGSL_STARTS.into_iter().any(starts_a_line) => Language::Wgsl,
        _ if is_header(source, all, &suffixes[0]) => Language::GlslHeader,
        _ => Language::Glsl,
    })
}

/// The pieces of a text between `/* */` comments, in which a shader may quote any other language.
pub(crate) fn outside_comments(text: &str) -> impl Iterator<Item = &str> {
    text.split("*/").filter_map(|piece| piece.split("/*").next())
}

fn is_header(source: &Source, all: &[Source], suffix: &str) -> bool {
    let file_name = source.name.rsplit(['/', '\\']).next().unwrap_or_default();
    let includes_it = |other: &Source| match &other.content {
        Content::Text(text) => {
            included_names(text).any(|name| name.rsplit('/').next() == Some(file_name))
        }
        Content::Binary(_) => false,
    };
    let mut others = all.iter().filter(|other| other.name != source.name);
    source.stage.is_none() && (["h", "glslh", "inc"].contains(&suffix) || others.any(includes_it))
}

/// The names in a text's `#include` lines, whether or not a condition hides them.
pub fn included_names(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let rest =
            line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
        rest.strip_prefix(['"', '<'])?.split(['"', '>']).next()
    })
}

/// A SPIR-V binary as assembly text that can be edited. Any other source, or a damaged binary, stays as it is.
pub fn to_editable(source: Source) -> Source {
    let Content::Binary(bytes) = &source.content else { return source };
    let module = core_source::SpirvModule {
        words: spirv_words(bytes).into_iter().flatten().collect(),
        ..Default::default()
    };
    let Some(listing) = spirv::disassemble(&module).ok().filter(|_| bytes.len() % 4 == 0) else {
        return source;
    };
    let text = Source::text(
        format!("{}.spvasm", source.name.trim_end_matches(".spv")),
        listing.to_string(),
    );
    Source { stage: source.stage, ..text }
}
