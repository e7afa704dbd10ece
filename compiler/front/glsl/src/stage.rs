//! Tells which stage a text is for: by its `#pragma shader_stage`, or else by its words.

use core_pipeline::{Api, Stage};
use core_source::{Diagnostic, FileId, SourceFile};
use rustc_hash::FxHashSet;

use crate::builtin::variables::{Meaning, VARIABLES};
use crate::builtin::{Stages, functions};
use crate::limits::Spent;
use crate::report::Report;
use crate::shadertoy::ENTRY_POINTS;
use crate::token::{Token, TokenKind, tokenize};
use crate::units::Units;
use crate::{Dialect, Options, Unit, Version};

/// The stage that glslc's `#pragma shader_stage` gives a file. Macros and includes have a say in that.
pub fn declared_stage(
    files: &[SourceFile],
    file: FileId,
    options: &Options,
) -> Result<Option<Stage>, Diagnostic> {
    if !files.iter().any(|file| file.text.contains("shader_stage")) {
        return Ok(None);
    }
    // The preprocessor does the same for every stage, so long as the text is no toy.
    let unit = [Unit { file, range: 0..files[file.index()].text.len(), stage: Stage::Vertex }];
    let dialect =
        Dialect { api: options.api.unwrap_or(Api::Vulkan), default_version: Version::GLSL_110 };
    let units = Units::preprocess(files, &unit, options, dialect);
    let stage = units.sources.first().and_then(|source| source.declared_stage);
    // An error may be the reason that no stage was found, and is then more use than a question about the stage.
    let has_pragma = files[file.index()].text.contains("shader_stage");
    match units.report.finish().into_iter().find(Diagnostic::is_error) {
        Some(error) if stage.is_none() && has_pragma => Err(error),
        _ => Ok(stage),
    }
}

/// The stage that a text must be for, if its words leave no real doubt.
pub fn guess_stage(text: &str) -> Option<Stage> {
    let mut report = Report::default();
    let tokens =
        tokenize(text, FileId::default(), 0..text.len(), &mut Spent::default(), &mut report);
    if report.is_full() {
        // Any stage will do for a text that is past a limit, so that compiling gets to say so.
        return Some(Stage::Fragment);
    }
    let words: FxHashSet<&str> = tokens
        .iter()
        .filter(|token| token.kind == TokenKind::Word)
        .map(|token| &*token.text)
        .collect();
    let mut stages = words.iter().fold(Stages::all(), |stages, word| stages & stages_of_word(word));
    if tokens
        .array_windows()
        .any(|[open, word, equals]| open.is("(") && word.is("vertices") && equals.is("="))
    {
        stages &= Stages::TESC;
    }
    // The stages between the vertex and the fragment shader cannot do without a word of their own.
    let candidates = match stages & (Stages::VERT | Stages::FRAG) {
        usual if usual.is_empty() => stages,
        usual if usual.bits().count_ones() == 2 && has_own_output(&tokens) => Stages::FRAG,
        usual => usual,
    };
    Stage::ALL
        .into_iter()
        .find(|&stage| candidates.includes(stage) && candidates.bits().count_ones() == 1)
}

/// Whether there is a global `out`. With no `gl_Position` in the text, that makes it a fragment shader.
fn has_own_output(tokens: &[Token]) -> bool {
    tokens.array_windows().any(|[out, _, _, end]| out.is("out") && end.is(";"))
}

fn stages_of_word(word: &str) -> Stages {
    match word {
        "discard" => Stages::FRAG,
        _ if ENTRY_POINTS.contains(&word) => Stages::FRAG,
        "attribute" => Stages::VERT,
        "gl_in" => Stages::TESC | Stages::TESE | Stages::GEOM,
        "gl_out" => Stages::TESC,
        "max_vertices" => Stages::GEOM,
        "local_size_x" | "local_size_y" | "local_size_x_id" | "gl_WorkGroupSize" => Stages::COMP,
        "equal_spacing" | "fractional_even_spacing" | "fractional_odd_spacing" => Stages::TESE,
        _ => {
            let rows = VARIABLES
                .iter()
                .filter(|builtin| builtin.name == word && builtin.meaning != Meaning::Uniform);
            let stages = rows.map(|it| {
                it.reads | it.writes | if it.per_vertex { Stages::TESC } else { Stages::empty() }
            });
            stages.reduce(|a, b| a | b).unwrap_or_else(|| functions::stages(word))
        }
    }
}
