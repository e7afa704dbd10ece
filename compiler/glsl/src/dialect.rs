//! Tells from a text's words which API, and which stage, it was written for.

use base::{Api, FileId, SourceFile, Stage};
use rustc_hash::FxHashSet;

use crate::builtin::variables::{Meaning, VARIABLES};
use crate::builtin::{Stages, functions};
use crate::extension::VULKAN_ONLY;
use crate::language::with;
use crate::limits::Spent;
use crate::preprocess::Preprocessed;
use crate::report::Report;
use crate::syntax::keywords::builtin_type;
use crate::token::{Token, TokenKind, tokenize};
use crate::types::{Image, ImageKind, Type};
use crate::units::Units;
use crate::{Options, Unit};

/// The units, and the API that they need, or `None` if they might be for either.
pub fn preprocess_and_infer<'a>(
    files: &'a [SourceFile],
    units: &'a [Unit],
    options: &'a Options,
) -> (Units<'a>, Option<Api>) {
    let given = options.api.or(options.shader_test.then_some(Api::OpenGl));
    let units = Units::preprocess(files, units, options, given.unwrap_or(Api::OpenGl));
    let api = given.or_else(|| infer(&units));
    (units, api)
}

fn infer(units: &Units) -> Option<Api> {
    let mut api = None;
    for (source, _) in &units.sources {
        if source.language.since(140, 310) && needs_vulkan(source) {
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
    source.language.has(with(VULKAN_ONLY)) || source.tokens.array_windows().any(is_vulkan_word)
}

/// The stage that a text must be for, if its words leave no real doubt.
pub fn guess_stage(text: &str) -> Option<Stage> {
    let mut report = Report::default();
    let tokens = tokenize(text, FileId::default(), 0..text.len(), &mut Spent::default(), &mut report);
    if report.is_full() {
        // Any stage will do for a text that is past a limit, so that compiling gets to say so.
        return Some(Stage::Fragment);
    }
    let words: FxHashSet<&str> =
        tokens.iter().filter(|token| token.kind == TokenKind::Word).map(|token| &*token.text).collect();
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
