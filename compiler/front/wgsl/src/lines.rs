//! Gets line numbers into naga's SPIR-V cheaply.
//!
//! For each statement naga counts the line breaks before it, so its time grows with the number of
//! statements times the length of the file. That more than doubles the time of a whole compilation
//! at 10,000 lines, and comes to a minute or so for the largest file that the limits allow.
//!
//! So naga is shown a single blank line instead, in which each real place has a column. The
//! `OpLine`s that it writes are then put right, and the real text is embedded.

use line_index::{LineCol, LineIndex};
use naga::{Module, Span};

use crate::walk::each_statement;
use crate::words::{HEADER_WORDS, instructions, push_instruction, string_operands};

const OP_SOURCE_CONTINUED: u32 = 2;
const OP_SOURCE: u32 = 3;
const OP_LINE: u32 = 8;
/// Well within what one instruction holds.
const CHUNK_BYTES: usize = 1 << 16;

pub struct BlankLine<'a> {
    text: &'a str,
    /// The real place of each column. These count from 0, and SPIR-V from 1.
    places: Vec<LineCol>,
}

impl<'a> BlankLine<'a> {
    /// Moves the module's statements onto the blank line.
    pub fn new(module: &mut Module, text: &'a str) -> Self {
        let lines = LineIndex::new(text);
        let mut places = Vec::new();
        each_statement(module, &mut |_, span| {
            let Some(span) = span else { return };
            let start = span.to_range().map_or(0, |range| range.start as u32);
            let place = lines.try_line_col(start.into()).unwrap_or(LineCol { line: 0, col: 0 });
            if places.last() != Some(&place) {
                places.push(place);
            }
            let end = places.len() as u32;
            *span = Span::new(end - 1, end);
        });
        Self { text, places }
    }

    /// What naga is to take for the source.
    pub fn source(&self) -> String {
        " ".repeat(self.places.len())
    }

    /// Turns columns back into places, and embeds the real text.
    pub fn restore(&self, words: &[u32]) -> Vec<u32> {
        let mut restored = words[..HEADER_WORDS].to_vec();
        for (opcode, instruction) in instructions(words) {
            match (opcode, instruction) {
                (OP_LINE, &[_, file, _line, column]) => {
                    let LineCol { line, col } = self.places[column as usize - 1];
                    push_instruction(&mut restored, OP_LINE, &[file, line + 1, col + 1]);
                }
                (OP_SOURCE, &[_, language, version, file, ..]) => {
                    self.embed_text(&[language, version, file], &mut restored);
                }
                // The rest of the blank line.
                (OP_SOURCE_CONTINUED, _) => {}
                _ => restored.extend(instruction),
            }
        }
        restored
    }

    /// `OpSource` takes the first chunk of the text, and an `OpSourceContinued` each later one.
    fn embed_text(&self, source_operands: &[u32], words: &mut Vec<u32>) {
        let mut rest = self.text;
        let mut next_chunk = || {
            let (chunk, after) = rest.split_at(rest.floor_char_boundary(CHUNK_BYTES));
            rest = after;
            (!chunk.is_empty()).then(|| string_operands(chunk))
        };
        if let Some(first) = next_chunk() {
            push_instruction(words, OP_SOURCE, &[source_operands, &first].concat());
        }
        while let Some(chunk) = next_chunk() {
            push_instruction(words, OP_SOURCE_CONTINUED, &chunk);
        }
    }
}
