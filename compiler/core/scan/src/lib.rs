//! What the readers of listings share: comments, lines, words and numbers.
//!
//! A listing has one instruction on each line, and punctuation that means different things in
//! different places. So there are no tokens. A reader says what it expects next, and the
//! [`Scanner`] takes that from the line.

mod scanner;
mod text;

use core_source::Diagnostic;

pub use scanner::{Number, Scanner};
pub use text::Text;

pub const MAX_TEXT_BYTES: usize = 8 << 20;
/// Reading stops after so many errors.
pub const MAX_ERRORS: usize = 20;

pub type Result<T = (), Error = Diagnostic> = std::result::Result<T, Error>;

/// Does `step` on each item. Gives the errors, if there are any, up to [`MAX_ERRORS`].
pub fn try_each<T>(
    items: impl IntoIterator<Item = T>,
    step: impl FnMut(T) -> Result,
) -> Result<(), Vec<Diagnostic>> {
    let outcomes = items.into_iter().map(step);
    let errors: Vec<Diagnostic> = outcomes.filter_map(Result::err).take(MAX_ERRORS).collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Adds the name that `word` may be a slip for to `error`, if one is near enough.
pub fn suggest<Name: AsRef<str>>(
    error: Diagnostic,
    word: &str,
    names: impl IntoIterator<Item = Name>,
) -> Diagnostic {
    const MAX_SLIPS: usize = 2;
    let distance = |name: &Name| strsim::osa_distance(&name.as_ref().to_ascii_lowercase(), word);
    let has_like_length = |name: &Name| name.as_ref().len().abs_diff(word.len()) <= MAX_SLIPS;
    match names.into_iter().filter(has_like_length).min_by_key(distance) {
        Some(name) if distance(&name) <= MAX_SLIPS => {
            error.with_help(format!("did you mean `{}`?", name.as_ref()))
        }
        _ => error,
    }
}
