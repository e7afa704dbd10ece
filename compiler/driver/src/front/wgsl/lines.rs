//! Gets line numbers into naga's SPIR-V without its scan of the source for each statement, which takes quadratic time.
//!
//! naga is shown a single blank line instead, in which each real place has a column. The words are then put right.

use naga::{Module, Span};

use super::walk::{HEADER_WORDS, each_statement, instructions, with_string};

const OP_SOURCE_CONTINUED: u32 = 2;
const OP_SOURCE: u32 = 3;
const OP_LINE: u32 = 8;
/// Well within what one instruction holds.
const CHUNK_BYTES: usize = 1 << 16;

pub struct BlankLine<'a> {
    text: &'a str,
    line_starts: Vec<u32>,
    /// The real line and column of each column.
    places: Vec<[u32; 2]>,
}

impl<'a> BlankLine<'a> {
    /// Moves the module's statements onto the blank line.
    pub fn new(module: &mut Module, text: &'a str) -> Self {
        let line_starts = std::iter::once(0)
            .chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1))
            .collect();
        let mut this = Self { text, line_starts, places: Vec::new() };
        each_statement(module, &mut |_, span| {
            if let Some(span) = span {
                *span = this.column_for(*span);
            }
        });
        this
    }

    fn column_for(&mut self, span: Span) -> Span {
        let start = span.to_range().map_or(0, |range| range.start as u32);
        let line = self.line_starts.partition_point(|&first| first <= start);
        let place = [line as u32, start - self.line_starts[line - 1] + 1];
        if self.places.last() != Some(&place) {
            self.places.push(place);
        }
        let end = self.places.len() as u32;
        Span::new(end - 1, end)
    }

    pub fn source(&self) -> String {
        " ".repeat(self.places.len())
    }

    /// Turns columns back into places, and embeds the real text.
    pub fn restore(&self, words: &[u32]) -> Vec<u32> {
        let mut restored = words[..HEADER_WORDS].to_vec();
        for (opcode, instruction) in instructions(words) {
            match (opcode, instruction) {
                (OP_LINE, &[first, file, _, column]) => restored
                    .extend([[first, file], self.places[column as usize - 1]].as_flattened()),
                (OP_SOURCE, &[_, language, version, file, ..]) => {
                    embed(self.text, &[language, version, file], &mut restored)
                }
                (OP_SOURCE_CONTINUED, _) => {}
                _ => restored.extend(instruction),
            }
        }
        restored
    }
}

fn embed(mut text: &str, source_operands: &[u32], words: &mut Vec<u32>) {
    let (mut opcode, mut operands) = (OP_SOURCE, source_operands);
    while !text.is_empty() {
        let chunk;
        (chunk, text) = text.split_at(text.floor_char_boundary(CHUNK_BYTES));
        words.extend(with_string(opcode, operands, chunk));
        (opcode, operands) = (OP_SOURCE_CONTINUED, &[]);
    }
}
