//! A unit's tokens, before preprocessing and after it.

use std::rc::Rc;

use core_pipeline::Stage;
use core_source::{FileId, SourceFile, Span};
use preprocess::{Budget, Report, Token, tokenize};

use crate::api::Unit;
use crate::extension::ExtensionSet;
use crate::language::Language;

/// What a pipeline's units may use of the preprocessor's limits.
pub fn new_budget() -> Budget {
    Budget::new("GLSL")
}

/// The tokens of a text that is not yet part of any compilation.
pub fn tokenize_alone(text: &str, report: &mut Report) -> Vec<Token> {
    tokenize(text, FileId::default(), 0..text.len(), &mut new_budget(), report)
}

/// The tokens of a [`Unit`], as they were written.
pub struct Text {
    pub stage: Stage,
    pub tokens: Vec<Token>,
    /// An empty span after the last of them.
    pub end: Span,
    /// Whether the tokens came without errors.
    pub is_sound: bool,
}

impl Text {
    pub fn read(
        files: &[SourceFile],
        unit: &Unit,
        budget: &mut Budget,
        report: &mut Report,
    ) -> Text {
        let text = files.get(unit.file.index()).map_or("", |file| &file.text);
        let up_to_end = text.get(..unit.range.end).unwrap_or(text);
        let end = up_to_end.trim_end().len().max(unit.range.start);
        let errors_before = report.error_count();
        let tokens = tokenize(text, unit.file, unit.range.clone(), budget, report);
        let is_sound = report.error_count() == errors_before;
        Text { stage: unit.stage, tokens, end: Span::new(unit.file, end..end), is_sound }
    }
}

/// The tokens for the parser, and what the unit's directives said.
#[derive(Clone)]
pub struct Preprocessed {
    pub stage: Stage,
    /// Shared, since a unit is copied for each dialect that it is tried in.
    pub tokens: Rc<Vec<Token>>,
    /// With every extension that holds for any part of the unit.
    pub language: Language,
    /// The index of a token, and the extensions that hold from it on. The first is for token 0.
    pub extension_changes: Vec<(usize, ExtensionSet)>,
    /// An empty span at the end of the unit.
    pub end: Span,
    /// Whether the tokens came without errors.
    pub is_sound: bool,
    /// Whether its version is settled, by `#version` or by its being a Shadertoy.
    pub has_version: bool,
    /// Whether the text is GLSL ES, or has words that GLSL 1.10 lacks and GLSL ES 1.00 has.
    pub hints_at_es: bool,
    /// Where the entry point is named, if this is a Shadertoy.
    pub toy: Option<Span>,
    /// The sampler types that `#pragma shadertoy_channel` gives a toy's channels.
    pub channel_types: [Option<&'static str>; 4],
    /// What `#pragma shader_stage` says.
    pub declared_stage: Option<Stage>,
    /// Where `#pragma STDGL invariant(all)` stands.
    pub all_invariant: Option<Span>,
    /// Where `#pragma use_vulkan_memory_model` stands.
    pub memory_model: Option<Span>,
    /// The first `#extension` that follows code, in a version that forbids that.
    pub late_extension: Option<Span>,
    /// Whether the tokens might be different for the other API.
    pub depends_on_api: bool,
}

impl Preprocessed {
    pub fn prepend(&mut self, mut tokens: Vec<Token>) {
        for (start, _) in &mut self.extension_changes[1..] {
            *start += tokens.len();
        }
        tokens.extend_from_slice(&self.tokens);
        self.tokens = tokens.into();
    }
}
