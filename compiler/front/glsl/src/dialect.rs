//! Tells from a text's words which API it was written for, and which version if it does not say.

use core_pipeline::Api;
use core_source::SourceFile;
use preprocess::Token;

use crate::api::{Dialect, Options, Unit};
use crate::language::Version;
use crate::source::Preprocessed;
use crate::type_names::builtin_type;
use crate::units::Units;

/// The units, and the API that they need, or `None` if they might be for either.
pub fn preprocess_and_infer<'a>(
    files: &'a [SourceFile],
    units: &'a [Unit],
    options: &'a Options,
) -> (Units<'a>, Option<Api>) {
    let implied = if options.shader_test { Some(Api::OpenGl) } else { None };
    let given = options.api.or(implied);
    let default_version =
        options.default_version.filter(|version| version.exists()).unwrap_or(Version::GLSL_110);
    let dialect = Dialect { api: given.unwrap_or(Api::OpenGl), default_version };
    let units = Units::preprocess(files, units, options, dialect);
    let api = given.or_else(|| infer(&units));
    (units, api)
}

/// The dialects to try, the likelier first. Text with no `#version` is GLSL 1.10 to a desktop
/// driver, and GLSL ES 1.00 to a browser.
pub fn versions_to_try(units: &Units, options: &Options) -> Vec<Dialect> {
    let is_open = options.default_version.is_none() && !options.shader_test;
    let webgl = Dialect { default_version: Version::WEBGL_1, ..units.dialect };
    if !is_open || units.sources.iter().all(|source| source.has_version) {
        vec![units.dialect]
    } else if units.hints_at_es() {
        vec![webgl, units.dialect]
    } else {
        vec![units.dialect, webgl]
    }
}

/// One unit that needs Vulkan decides for all. Failing that, so does one that needs OpenGL.
fn infer(units: &Units) -> Option<Api> {
    if units.sources.iter().any(needs_vulkan) {
        Some(Api::Vulkan)
    } else if units.sources.iter().any(needs_opengl) {
        Some(Api::OpenGl)
    } else {
        None
    }
}

/// Whether nothing but an old version speaks for OpenGL.
pub fn allows_vulkan(units: &Units, options: &Options) -> bool {
    let allows = |source: &Preprocessed| {
        source.language.since(140, 310) && !source.language.compatibility && source.toy.is_none()
    };
    options.api.is_none() && !options.shader_test && units.sources.iter().all(allows)
}

fn needs_opengl(source: &Preprocessed) -> bool {
    !source.language.since(450, 310) || source.language.compatibility || source.toy.is_some()
}

fn needs_vulkan(source: &Preprocessed) -> bool {
    // Vulkan takes no version before these.
    source.language.since(140, 310)
        && (source.language.extensions.needs_vulkan()
            || source.tokens.array_windows().any(is_vulkan_word))
}

fn is_vulkan_word([before, word, after]: &[Token; 3]) -> bool {
    let could_be_in_layout = || before.is("(") || before.is(",");
    match &*word.text {
        "gl_VertexIndex" | "gl_InstanceIndex" => true,
        "set" => could_be_in_layout() && after.is("="),
        "push_constant" | "constant_id" | "input_attachment_index" | "local_size_x_id" => {
            could_be_in_layout()
        }
        text => before.is("uniform") && builtin_type(text).is_some_and(|it| it.ty.is_separate()),
    }
}
