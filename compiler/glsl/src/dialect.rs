//! Tells from a text's words which API, and which stage, it was written for.

use base::{Api, FileId, SourceFile, Stage};

use crate::builtin::variables::{Meaning, VARIABLES};
use crate::builtin::{Stages, functions};
use crate::extension::Extension::*;
use crate::language::with;
use crate::limits::MAX_SOURCE_BYTES;
use crate::preprocess::{Preprocessed, preprocess};
use crate::report::Report;
use crate::syntax::keywords::builtin_type;
use crate::token::{Token, TokenKind, tokenize};
use crate::types::{Image, ImageKind, Type};
use crate::{Options, Unit};

/// The API that the units need, or `None` if they might be for either.
pub fn infer(files: &[SourceFile], units: &[Unit], options: &Options) -> Option<Api> {
    if options.api.is_some() || options.shader_test {
        return options.api.or(Some(Api::OpenGl));
    }
    let mut api = None;
    for unit in units {
        let source = preprocess(files, unit, options, Api::OpenGl, &mut Report::default());
        if source.language.since(140, 310) && needs_vulkan(&source) {
            return Some(Api::Vulkan);
        } else if !source.language.since(450, 310) || source.language.compatibility {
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
        text if before.is("uniform") => matches!(
            builtin_type(text),
            Some((Type::Sampler | Type::Image(Image { kind: ImageKind::Texture, .. }), ..))
        ),
        _ => false,
    };
    source.language.has(with(&[
        EXT_buffer_reference,
        EXT_debug_printf,
        EXT_multiview,
        EXT_samplerless_texture_functions,
    ])) || source.tokens.array_windows().any(is_vulkan_word)
}

/// The stage that a text must be for, if its words leave no real doubt.
pub fn guess_stage(text: &str) -> Option<Stage> {
    let end = text.floor_char_boundary(MAX_SOURCE_BYTES);
    let tokens = tokenize(text, FileId::default(), 0..end, &mut Report::default());
    let mut words: Vec<&str> =
        tokens.iter().filter(|token| token.kind == TokenKind::Word).map(|token| &*token.text).collect();
    words.sort_unstable();
    words.dedup();
    let mut stages = words.iter().fold(Stages::all(), |stages, word| stages & stages_of_word(word));
    if tokens.array_windows().any(|[open, word, equals]| open.is("(") && word.is("vertices") && equals.is("=")) {
        stages &= Stages::TESC;
    }
    // The stages between the vertex and the fragment shader cannot do without a word of their own.
    let candidates = match stages & (Stages::VERT | Stages::FRAG) {
        usual if usual.is_empty() => stages,
        usual if usual.bits().count_ones() == 2 && has_own_output(&tokens) => Stages::FRAG,
        usual => usual,
    };
    Stage::ALL.into_iter().find(|&stage| candidates.includes(stage) && candidates.bits().count_ones() == 1)
}

/// Whether there is a global `out`. With no `gl_Position` in the text, that makes it a fragment shader.
fn has_own_output(tokens: &[Token]) -> bool {
    tokens.array_windows().any(|[out, _, _, end]| out.is("out") && end.is(";"))
}

fn stages_of_word(word: &str) -> Stages {
    match word {
        "discard" | "mainImage" => Stages::FRAG,
        "attribute" => Stages::VERT,
        "gl_in" => Stages::TESC | Stages::TESE | Stages::GEOM,
        "gl_out" => Stages::TESC,
        "max_vertices" => Stages::GEOM,
        "local_size_x" | "local_size_y" | "local_size_x_id" | "gl_WorkGroupSize" => Stages::COMP,
        "equal_spacing" | "fractional_even_spacing" | "fractional_odd_spacing" => Stages::TESE,
        _ => {
            let rows = VARIABLES.iter().filter(|builtin| builtin.name == word && builtin.meaning != Meaning::Uniform);
            let stages =
                rows.map(|it| it.reads | it.writes | if it.per_vertex { Stages::TESC } else { Stages::empty() });
            stages.reduce(|a, b| a | b).unwrap_or_else(|| functions::stages(word))
        }
    }
}
