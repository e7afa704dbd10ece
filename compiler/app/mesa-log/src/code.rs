//! Picks the instructions out of GCN and RDNA disassembly, gives them addresses, and follows its
//! labels.

use std::collections::BTreeMap;

use crate::{Destination, LogInstruction};
use core_listing::{Line, TokenKind};

/// Gathers a shader's code. radeonsi prints a prolog, a main part and an epilog, which run one
/// after another.
#[derive(Default)]
pub struct Code {
    pub instructions: Vec<LogInstruction>,
    next_address: u32,
}

impl Code {
    pub fn starting_at(next_address: u32) -> Self {
        Self { instructions: Vec::new(), next_address }
    }

    /// Adds the disassembly of a step, and writes the addresses into its lines.
    pub fn add(&mut self, step: usize, lines: &mut [Line]) {
        let first = self.instructions.len();
        let mut labels = BTreeMap::new();
        for (index, line) in lines.iter_mut().enumerate() {
            let text = line.text.trim();
            if let Some(label) = text.strip_suffix(':').and_then(label_name) {
                labels.insert(label.to_owned(), self.next_address);
            } else if let Some(repeats) = repeats(text) {
                self.repeat_last(repeats);
            } else if !line.words.is_empty() || starts_with_opcode(line) {
                let address = self.next_address;
                line.address = Some(address);
                // A line without its words still needs an address of its own.
                self.next_address = address.saturating_add(4 * line.words.len().max(1) as u32);
                self.instructions.push(LogInstruction {
                    step,
                    line: index,
                    address,
                    count: 1,
                    destination: Destination::InWords,
                });
            }
        }

        // A branch may go forwards, so its label is looked up once all are known.
        for instruction in &mut self.instructions[first..] {
            let last_word = lines[instruction.line].text.split_whitespace().next_back();
            if let Some(label) = last_word.and_then(label_name) {
                instruction.destination =
                    labels.get(label).copied().map_or(Destination::Missing, Destination::At);
            }
        }
    }

    fn repeat_last(&mut self, repeats: u32) {
        if let Some(last) = self.instructions.last_mut().filter(|last| last.count == 1) {
            last.count = repeats.saturating_add(1);
            let bytes = self.next_address - last.address;
            self.next_address = self.next_address.saturating_add(bytes.saturating_mul(repeats));
        }
    }
}

/// ACO writes `BB3`. LLVM writes `.LBB0_3` in a branch, and radeonsi shortens the label itself to
/// `BB0_3`.
pub fn label_name(word: &str) -> Option<&str> {
    let name = word.trim_start_matches(['.', 'L']);
    name.starts_with("BB").then_some(name)
}

/// ACO prints equal instructions once.
pub fn repeats(text: &str) -> Option<u32> {
    text.strip_prefix("(then repeated ")?.strip_suffix(" times)")?.parse().ok()
}

fn starts_with_opcode(line: &Line) -> bool {
    let indent = line.text.len() - line.text.trim_start().len();
    let first = line.tokens.first();
    first.is_some_and(|token| token.kind == TokenKind::Opcode && token.start as usize == indent)
}
