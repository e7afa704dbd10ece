//! Splits WGSL into tokens, for the checks and edits that come before naga.

use std::ops::Range;

/// All that ends a `//` comment in WGSL.
const LINE_BREAKS: [char; 7] = ['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// A word, or a single other character.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    start: usize,
}

impl Token<'_> {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// Leaves out comments, which nest in WGSL.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    let mut open_comments = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = &text[at..];
            let first = rest.chars().next()?;
            if rest.starts_with("/*") {
                open_comments += 1;
                at += "/*".len();
            } else if open_comments > 0 && rest.starts_with("*/") {
                open_comments -= 1;
                at += "*/".len();
            } else if open_comments > 0 || first.is_whitespace() {
                at += first.len_utf8();
            } else if rest.starts_with("//") {
                at += rest.find(LINE_BREAKS).unwrap_or(rest.len());
            } else {
                let length = word_length(rest).max(first.len_utf8());
                let token = Token { text: &rest[..length], start: at };
                at += length;
                return Some(token);
            }
        }
    })
}

/// Of the word that `text` starts with; 0 if it starts with none.
fn word_length(text: &str) -> usize {
    let ends_word = |character: char| !character.is_alphanumeric() && character != '_';
    text.find(ends_word).unwrap_or(text.len())
}
