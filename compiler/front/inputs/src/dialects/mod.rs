//! Names the dialect of a text that is in none of our languages, so that it gets one useful message
//! and not thirty errors.
//!
//! The table is only asked about a file that has already failed, so a shader that compiles is never
//! misjudged. And a sign must be something that explains the failure, so that a slip in plain GLSL
//! keeps its own error.

mod table;

use core_source::{Diagnostic, FileId, SourceFile, Span};

use crate::recognise::outside_comments;
use table::DIALECTS;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A file that was refused.
pub struct Failure<'a> {
    name: &'a str,
    text: &'a str,
    /// Its lines without comments, indentation or a byte-order mark.
    code: Vec<&'a str>,
    /// The text that each error points at.
    blamed: Vec<&'a str>,
    has_defines: bool,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
}

impl Failure<'_> {
    fn suffix(&self) -> String {
        self.name.rsplit('.').next().unwrap_or_default().to_lowercase()
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.code.iter().copied()
    }

    /// Whether a line starts with one of these.
    fn has_line(&self, starts: &[&str]) -> bool {
        self.lines().any(|line| starts.iter().any(|start| line.starts_with(start)))
    }

    fn has_word(&self, wanted: &[&str]) -> bool {
        self.lines().flat_map(words).any(|word| wanted.contains(&word))
    }

    /// Whether an error points at one of these, as it does at an undeclared name.
    fn blames(&self, wanted: &[&str]) -> bool {
        self.blamed.iter().any(|text| wanted.contains(text))
    }

    fn has_version(&self) -> bool {
        self.has_line(&["#version"])
    }

    fn is_hlsl(&self) -> bool {
        let is_named_so = ["hlsl", "hlsli", "slang", "fx"].contains(&self.suffix().as_str());
        is_named_so || crate::hlsl_signs::language_of_text(self.text).is_some()
    }
}

pub(crate) fn lines_of_code(text: &str) -> Vec<&str> {
    let lines = outside_comments(text.trim_start_matches(BYTE_ORDER_MARK)).flat_map(str::lines);
    lines.map(|line| line.split("//").next().unwrap_or(line).trim()).collect()
}

/// Replaces the diagnostics of each file that failed because it is in another dialect.
pub fn explain(files: &[SourceFile], has_defines: bool, diagnostics: &mut Vec<Diagnostic>) {
    for (index, SourceFile { name, text }) in files.iter().enumerate() {
        let file = FileId(index as u32);
        let is_here =
            |diagnostic: &Diagnostic| diagnostic.span.is_some_and(|span| span.file == file);
        let errors = diagnostics.iter().filter(|it| it.is_error() && is_here(it));
        let blamed: Vec<&str> = errors.filter_map(|error| text.get(error.span?.range())).collect();
        if blamed.is_empty() {
            continue;
        }

        let failure = Failure { name, text, code: lines_of_code(text), blamed, has_defines };
        let Some(dialect) = DIALECTS.iter().find(|dialect| (dialect.shows_in)(&failure)) else {
            continue;
        };
        let message = format!("this is {}, which is not compiled directly", dialect.name);
        let error = Diagnostic::error(message).with_help(dialect.advice);
        diagnostics.retain(|diagnostic| !is_here(diagnostic));
        diagnostics.push(error.at(Span::whole_file(file)));
    }
}
