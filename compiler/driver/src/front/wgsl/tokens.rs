//! Splits WGSL into tokens, for the checks and edits that come before naga.

use std::ops::Range;

/// Words and single other characters, without comments.
pub fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    const LINE_BREAKS: [char; 7] = ['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let (mut at, mut open_comments) = (0, 0);
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &text[at..]);
            let first = rest.chars().next()?;
            if rest.starts_with("/*") {
                (at, open_comments) = (at + 2, open_comments + 1);
            } else if open_comments > 0 && rest.starts_with("*/") {
                (at, open_comments) = (at + 2, open_comments - 1);
            } else if open_comments > 0 || first.is_whitespace() {
                at += first.len_utf8();
            } else if rest.starts_with("//") {
                at += rest.find(LINE_BREAKS).unwrap_or(rest.len());
            } else {
                at +=
                    (rest.len() - rest.trim_start_matches(is_in_word).len()).max(first.len_utf8());
                return Some(start..at);
            }
        }
    })
}
