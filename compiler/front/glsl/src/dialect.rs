//! Tells from a text's words which API it was written for, and which version if it does not say.

use core_pipeline::Api;
use core_source::SourceFile;

use crate::extension::VULKAN_ONLY;
use crate::language::with;
use crate::preprocess::Preprocessed;
use crate::syntax::keywords::builtin_type;
use crate::token::Token;
use crate::units::Units;
use crate::{Dialect, Options, Unit, Version};

/// The units, and the API that they need, or `None` if they might be for either.
pub fn preprocess_and_infer<'a>(
    files: &'a [SourceFile],
    units: &'a [Unit],
    options: &'a Options,
) -> (Units<'a>, Option<Api>) {
    let given = options.api.or(options.shader_test.then_some(Api::OpenGl));
    let default_version =
        options.default_version.filter(|version| version.exists()).unwrap_or(Version::GLSL_110);
    let dialect = Dialect { api: given.unwrap_or(Api::OpenGl), default_version };
    let units = Units::preprocess(files, units, options, dialect);
    let api = given.or_else(|| infer(&units));
    (units, api)
}

/// The dialects to try, the likelier first. Text with no `#version` is GLSL 1.10 to a desktop driver, and GLSL ES 1.00
/// to a browser.
pub fn versions(units: &Units, options: &Options) -> Vec<Dialect> {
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

fn infer(units: &Units) -> Option<Api> {
    let mut api = None;
    for source in &units.sources {
        if source.language.since(140, 310) && needs_vulkan(source) {
            return Some(Api::Vulkan);
        } else if !source.language.since(450, 310)
            || source.language.compatibility
            || source.toy.is_some()
        {
            api = Some(Api::OpenGl);
        }
    }
    api
}

fn needs_vulkan(source: &Preprocessed) -> bool {
    let is_vulkan_word = |[before, word, after]: &[Token; 3]| match &*word.text {
        "gl_VertexIndex" | "gl_InstanceIndex" => true,
        "set" => matches!(&*before.text, "(" | ",") && after.is("="),
        "push_constant" | "constant_id" | "input_attachment_index" | "local_size_x_id" => {
            matches!(&*before.text, "(" | ",")
        }
        text if before.is("uniform") => builtin_type(text).is_some_and(|(ty, ..)| ty.is_separate()),
        _ => false,
    };
    source.language.has(with(VULKAN_ONLY)) || source.tokens.array_windows().any(is_vulkan_word)
}
