//! One change to a text, which the reducer tries and then keeps or throws away.

use std::ops::Range;

/// Replacements of ranges of bytes, in the order of the text.
#[derive(Clone, Debug, Default)]
pub struct Edit(Vec<(Range<usize>, String)>);

impl Edit {
    pub fn removing(ranges: impl IntoIterator<Item = Range<usize>>) -> Self {
        Self(ranges.into_iter().map(|range| (range, String::new())).collect())
    }

    pub fn remove(range: Range<usize>) -> Self {
        Self(vec![(range, String::new())])
    }

    /// Adds a replacement, which must come after the others.
    pub fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.0.push((range, text.into()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first byte that it changes.
    pub fn start(&self) -> usize {
        self.0.first().map_or(0, |(range, _)| range.start)
    }

    /// A line that a removal leaves blank goes too.
    pub fn apply(&self, text: &str) -> String {
        let mut text = text.to_owned();
        // From the end, so that the earlier ranges stay where they are.
        for (range, replacement) in self.0.iter().rev() {
            let lines = whole_lines(&text, range);
            let left = [&text[lines.start..range.start], replacement, &text[range.end..lines.end]];
            let leaves_blank_line = left.iter().all(|piece| piece.trim().is_empty())
                && !text[range.clone()].ends_with('\n');
            let replaced = if leaves_blank_line { lines } else { range.clone() };
            text.replace_range(replaced, replacement);
        }
        text
    }
}

/// Widens a range to the start of its first line, and past the next line break.
fn whole_lines(text: &str, range: &Range<usize>) -> Range<usize> {
    let start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[range.end..].find('\n').map_or(text.len(), |newline| range.end + newline + 1);
    start..end
}
