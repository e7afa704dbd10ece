//! Collects diagnostics, and words the parts that many of them share.

use core_source::{Diagnostic, Span};

use crate::limits::MAX_ERRORS;

/// An error that is already in the [`Report`].
pub struct Reported;

/// Among more names than this, looking for a similar one would take longer than compiling.
const MOST_SUGGESTIONS: usize = 5000;

#[derive(Clone, Default)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    errors: usize,
}

impl Report {
    pub fn push(&mut self, mut diagnostic: Diagnostic) {
        if self.is_full() {
            return;
        }
        // Messages put "a" before any type's name, and `int`, `ivec2` and `image2D` need "an".
        diagnostic.message = diagnostic.message.replace(" a `i", " an `i");
        if diagnostic.message.starts_with("a `i") {
            diagnostic.message.insert(1, 'n');
        }
        let too_many_warnings = !diagnostic.is_error() && self.diagnostics.len() >= MAX_ERRORS;
        if !too_many_warnings && !self.diagnostics.contains(&diagnostic) {
            self.errors += usize::from(diagnostic.is_error());
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::error(message).at(span));
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::warning(message).at(span));
    }

    pub fn error_with_help(
        &mut self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.push(Diagnostic::error(message).at(span).with_help(help));
    }

    /// An error about two declarations that cannot both stand.
    pub fn conflict(&mut self, span: Span, message: impl Into<String>, other: Span) {
        self.push(
            Diagnostic::error(message)
                .at(span)
                .with_related(other, "the other declaration is here"),
        );
    }

    /// An error after which nothing more is worth saying.
    pub fn fatal(&mut self, span: Span, message: impl Into<String>) {
        self.error(span, message);
        self.errors = MAX_ERRORS;
    }

    /// An error about a name that does not exist, which suggests the nearest that does.
    pub fn unknown<'a>(
        &mut self,
        span: Span,
        message: String,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) {
        if self.is_full() {
            return;
        }
        let tolerance = name.len().div_ceil(4).min(3);
        let similar = known.into_iter().filter(|it| {
            *it != name && it.len().abs_diff(name.len()) <= tolerance && it.len() < 80
        });
        let similar: Vec<&str> = similar.take(MOST_SUGGESTIONS + 1).collect();
        let distance = |it: &str| strsim::osa_distance(&it.to_lowercase(), &name.to_lowercase());
        let nearest = similar
            .iter()
            .filter(|_| similar.len() <= MOST_SUGGESTIONS)
            .map(|it| (distance(it), it))
            .min();
        match nearest.filter(|&(distance, _)| distance <= tolerance && distance < name.len()) {
            Some((_, suggestion)) => {
                self.error_with_help(span, message, format!("did you mean `{suggestion}`?"))
            }
            None => self.error(span, message),
        }
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn is_full(&self) -> bool {
        self.errors >= MAX_ERRORS
    }

    /// The diagnostics in the order of the source.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.diagnostics
            .sort_by_key(|diagnostic| diagnostic.span.map(|span| (span.file, span.start)));
        self.diagnostics
    }
}

/// "1 argument", "2 arguments".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
