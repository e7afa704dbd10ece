//! Whole programs: machine words to a listing with labels.

use std::collections::BTreeMap;

use core_listing::{Block, Line, Listing, TokenKind};

use crate::words::bit_fields;
use crate::{Action, Chip, Instruction, decode, print};

/// An instruction in its place, or one word that is not an instruction.
#[derive(Clone, Debug)]
pub struct Decoded {
    /// Its words, as indices into the code.
    pub words: std::ops::Range<usize>,
    pub instruction: Option<Instruction>,
}

impl Decoded {
    /// The index of the word that it branches to.
    pub fn target(&self) -> Option<usize> {
        let branch =
            self.instruction.as_ref().filter(|it| it.opcode.info().action == Action::Branch)?;
        self.words.end.checked_add_signed((branch.imm() as i16).into())
    }
}

#[derive(Clone, Debug)]
pub struct Disassembly {
    pub chip: &'static Chip,
    pub words: Vec<u32>,
    pub items: Vec<Decoded>,
}

/// Decodes `bytes`, of which the first `code_len` are instructions and the rest constant data.
pub fn disassemble(
    bytes: &[u8],
    code_len: usize,
    chip: &'static Chip,
    wave_size: u32,
) -> Disassembly {
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let code = &words[..words.len().min(code_len / 4)];
    let (mut items, mut next) = (Vec::new(), 0);
    while next < words.len() {
        let decoded = code.get(next..).and_then(|rest| decode(rest, chip, wave_size).ok());
        let length = decoded.as_ref().map_or(1, |(_, length)| *length);
        items.push(Decoded {
            words: next..next + length,
            instruction: decoded.map(|(instruction, _)| instruction),
        });
        next += length;
    }
    Disassembly { chip, words, items }
}

impl Disassembly {
    /// Assembly that `llvm-mc` turns back into the same bytes.
    pub fn text(&self) -> String {
        self.print(&[], false).to_string()
    }

    /// The same with tokens, words, bit fields and tooltips. Each instruction's line has its byte address.
    ///
    /// `blocks` gives ids to the blocks that start at those word indices; other branch targets get new ids.
    pub fn listing(&self, blocks: &[(u32, usize)]) -> Listing {
        self.print(blocks, true)
    }

    /// The block id of every word that needs a label.
    fn labels(&self, blocks: &[(u32, usize)]) -> BTreeMap<usize, u32> {
        let mut labels: BTreeMap<usize, u32> =
            blocks.iter().map(|&(id, word)| (word, id)).collect();
        let first_free = blocks.iter().map(|block| block.0 + 1).max().unwrap_or(1);
        let starts_item =
            |word: &usize| self.items.binary_search_by_key(word, |item| item.words.start).is_ok();
        let mut targets: Vec<usize> =
            self.items.iter().filter_map(Decoded::target).filter(starts_item).collect();
        targets.retain(|word| !labels.contains_key(word));
        targets.sort_unstable();
        targets.dedup();
        labels.extend(targets.into_iter().zip(first_free..));
        labels.retain(|word, _| starts_item(word));
        labels
    }

    fn print(&self, blocks: &[(u32, usize)], detailed: bool) -> Listing {
        let labels = self.labels(blocks);
        let (mut listing, mut block) = (Listing::default(), None);
        listing.lines.reserve(self.items.len() + labels.len());
        for item in &self.items {
            if let Some(&id) = labels.get(&item.words.start) {
                let (label, first_line) = (format!("BB{id}"), listing.lines.len() as u32);
                block = Some(id);
                listing
                    .push(Line { block, ..Line::default() })
                    .token(TokenKind::Block(id), &label)
                    .plain(":");
                listing.blocks.push(Block { id, label, first_line, ..Block::default() });
            }
            let words = &self.words[item.words.clone()];
            let address = Some(4 * item.words.start as u32);
            let mut line = Line { block, address, ..Line::default() };
            line.pad_to(4);
            match &item.instruction {
                Some(instruction) => {
                    print(
                        instruction,
                        self.chip,
                        item.target().and_then(|word| labels.get(&word)).copied(),
                        &mut line,
                    );
                    if detailed {
                        listing
                            .explain(line.text_of(line.tokens[0]), instruction.opcode.info().about);
                        line.fields = bit_fields(words, self.chip);
                        line.results = Some(
                            instruction
                                .defs
                                .iter()
                                .filter(|def| **def != crate::Operand::Off)
                                .count() as u8,
                        );
                    }
                }
                None => {
                    line.token(TokenKind::Keyword, ".long").plain(" ");
                    line.token(TokenKind::Constant, format_args!("{:#010x}", words[0]));
                }
            }
            line.words = words.to_vec();
            listing.push(line);
        }
        listing
    }
}
