//! Tells which stage a text is for: by its `#pragma shader_stage`, or else by its words.

use core_pipeline::{Api, Stage};
use core_source::{Diagnostic, FileId, SourceFile};
use hir::Builtin;
use preprocess::{Report, Token, TokenKind};
use rustc_hash::FxHashSet;

use crate::api::{Dialect, Options, Unit};
use crate::builtin::{Stages, functions, variables};
use crate::language::Version;
use crate::shadertoy::ENTRY_POINTS;
use crate::source::tokenize_alone;
use crate::units::Units;

/// The stage that glslc's `#pragma shader_stage` gives a file. Macros and includes have a say in
/// that.
pub fn declared_stage(
    files: &[SourceFile],
    file: FileId,
    options: &Options,
) -> Result<Option<Stage>, Diagnostic> {
    let names_pragma = |file: &SourceFile| file.text.contains("shader_stage");
    if !files.iter().any(names_pragma) {
        return Ok(None);
    }
    let source = &files[file.index()];
    // The preprocessor does the same for every stage, so long as the text is no toy.
    let unit = [Unit { file, range: 0..source.text.len(), stage: Stage::Vertex }];
    let api = options.api.unwrap_or(Api::Vulkan);
    let dialect = Dialect { api, default_version: Version::GLSL_110 };
    let units = Units::preprocess(files, &unit, options, dialect);
    let stage = units.sources.first().and_then(|source| source.declared_stage);
    // An error may be the reason that no stage was found, and is then more use than a question
    // about the stage.
    match units.report.finish().into_iter().find(Diagnostic::is_error) {
        Some(error) if stage.is_none() && names_pragma(source) => Err(error),
        _ => Ok(stage),
    }
}

/// The stage that a text must be for, if its words leave no real doubt.
pub fn guess_stage(text: &str) -> Option<Stage> {
    let mut report = Report::default();
    let tokens = tokenize_alone(text, &mut report);
    if report.is_full() {
        // Any stage will do for a text that is past a limit, so that compiling gets to say so.
        return Some(Stage::Fragment);
    }
    let mut stages = Stages::all();
    let mut seen = FxHashSet::default();
    for token in &tokens {
        if token.kind == TokenKind::Word && seen.insert(&*token.text) {
            stages &= stages_of_word(&token.text);
        }
    }
    if seen.contains("GL_EXT_mesh_shader") {
        stages &= Stages::TASK | Stages::MESH | Stages::FRAG;
    } else {
        stages -= Stages::TASK | Stages::MESH;
    }
    if gives_patch_size(&tokens) {
        stages &= Stages::TESC;
    }
    // The other stages cannot do without a word of their own, which would have ruled these out.
    let usual = Stages::VERT | Stages::FRAG;
    if stages.contains(usual) && has_own_output(&tokens) {
        stages = Stages::FRAG;
    } else if stages.intersects(usual) {
        stages &= usual;
    }
    match stages.list()[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// Whether there is a `layout(vertices = ...)`.
fn gives_patch_size(tokens: &[Token]) -> bool {
    tokens
        .array_windows()
        .any(|[open, word, equals]| open.is("(") && word.is("vertices") && equals.is("="))
}

/// Whether there is a global `out`. With no `gl_Position` in the text, that makes it a fragment
/// shader.
fn has_own_output(tokens: &[Token]) -> bool {
    tokens.array_windows().any(|[out, _type, _name, end]| out.is("out") && end.is(";"))
}

/// The stages in which this word can stand.
fn stages_of_word(word: &str) -> Stages {
    match word {
        "discard" => Stages::FRAG,
        _ if ENTRY_POINTS.contains(&word) => Stages::FRAG,
        "attribute" => Stages::VERT,
        "gl_in" => Stages::TESC | Stages::TESE | Stages::GEOM,
        "gl_out" => Stages::TESC,
        "max_vertices" => Stages::GEOM | Stages::MESH,
        "max_primitives" => Stages::MESH,
        "local_size_x" | "local_size_y" | "local_size_x_id" | "gl_WorkGroupSize" => Stages::GROUPED,
        "equal_spacing" | "fractional_even_spacing" | "fractional_odd_spacing" => Stages::TESE,
        _ => stages_of_variable(word).unwrap_or_else(|| functions::stages(word)),
    }
}

/// `None` unless the word names a built-in input or output.
fn stages_of_variable(word: &str) -> Option<Stages> {
    let mut stages = Stages::empty();
    for row in variables::named(word).filter(|row| row.meaning != Builtin::Uniform) {
        stages |= row.reads | row.writes;
        if row.per_vertex {
            // A control shader has it as a member of `gl_in` and `gl_out`, and a mesh shader likewise.
            stages |= Stages::TESC | Stages::MESH;
        }
    }
    if crate::builtin::mesh::PRIMITIVE_MEMBERS.iter().any(|row| row.name == word) {
        stages |= Stages::MESH;
    }
    if stages.is_empty() { None } else { Some(stages) }
}
