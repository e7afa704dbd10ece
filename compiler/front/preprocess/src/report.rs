//! Collects a front end's diagnostics, and words the parts that many of them share.

use core_source::{Diagnostic, Span};

use crate::limits::MAX_ERRORS;

/// An error that is already in the [`Report`], so that the caller need only give up.
pub struct Reported;

/// Among more names than this, looking for a similar one would take longer than compiling.
const MAX_CANDIDATES: usize = 5000;
/// Names this long are never suggested, since comparing two takes quadratic time.
const TOO_LONG_TO_SUGGEST: usize = 80;

#[derive(Clone, Default)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    errors: usize,
    has_tolerated: bool,
}

impl Report {
    /// Adds the diagnostic, unless there are too many or it repeats an earlier one.
    pub fn push(&mut self, mut diagnostic: Diagnostic) {
        if self.is_full() {
            return;
        }
        // Messages put "a" before any type's name, and one such as `int` needs "an".
        diagnostic.message = diagnostic.message.replace(" a `i", " an `i");
        if diagnostic.message.starts_with("a `i") {
            diagnostic.message.insert(1, 'n');
        }
        let too_many_warnings = !diagnostic.is_error() && self.diagnostics.len() >= MAX_ERRORS;
        if too_many_warnings || self.diagnostics.contains(&diagnostic) {
            return;
        }
        if diagnostic.is_error() {
            self.errors += 1;
        }
        self.diagnostics.push(diagnostic);
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::error(message).at(span));
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::warning(message).at(span));
    }

    /// A warning about what the language forbids, and its usual compiler takes all the same.
    pub fn tolerate(&mut self, span: Span, message: impl Into<String>, help: &str) {
        self.has_tolerated = true;
        self.push(Diagnostic::warning(message).at(span).with_help(help));
    }

    pub fn has_tolerated(&self) -> bool {
        self.has_tolerated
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
        let error = Diagnostic::error(message).at(span);
        self.push(error.with_related(other, "the other declaration is here"));
    }

    /// An error after which nothing more is worth saying. It fills the report, which is the sign
    /// for every step to stop.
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
        match nearest_name(name, known) {
            Some(nearest) => {
                self.error_with_help(span, message, format!("did you mean `{nearest}`?"));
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
        let position = |diagnostic: &Diagnostic| diagnostic.span.map(|it| (it.file, it.start));
        self.diagnostics.sort_by_key(position);
        self.diagnostics
    }
}

/// The known name that `name` is most likely a slip for, by edit distance and ignoring case.
fn nearest_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // One slip is allowed in four letters, and three at most.
    let tolerance = name.len().div_ceil(4).min(3);
    let could_match = |other: &&str| {
        *other != name
            && other.len().abs_diff(name.len()) <= tolerance
            && other.len() < TOO_LONG_TO_SUGGEST
    };
    let candidates: Vec<&str> =
        known.into_iter().filter(could_match).take(MAX_CANDIDATES + 1).collect();
    if candidates.len() > MAX_CANDIDATES {
        return None;
    }
    let lower = name.to_lowercase();
    let with_distance =
        |other: &'a str| (strsim::osa_distance(&other.to_lowercase(), &lower), other);
    // A tie goes to the first in the alphabet, so the order of `known` does not matter.
    let (distance, nearest) = candidates.into_iter().map(with_distance).min()?;
    (distance <= tolerance && distance < name.len()).then_some(nearest)
}

/// "1 argument", "2 arguments".
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// All the values, or an error if any is one. Unlike `collect`, it does not stop at the first
/// error, so that one mistake does not hide the next.
pub fn check_all<T>(
    results: impl Iterator<Item = Result<T, Reported>>,
) -> Result<Vec<T>, Reported> {
    let results: Vec<_> = results.collect();
    results.into_iter().collect()
}
