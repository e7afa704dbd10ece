//! Whole programs: machine words to a listing with labels.

use std::collections::{BTreeMap, BTreeSet};

use core_listing::{Block, Line, Listing, TokenKind};

use crate::words::{bit_fields, dual_bit_fields};
use crate::{Action, Chip, Instruction, decode, decode_dual, print, print_dual};

/// An instruction in its place, or one word that is not an instruction.
#[derive(Clone, Debug)]
pub struct Decoded {
    /// Its words, as indices into the code.
    pub words: std::ops::Range<usize>,
    pub instruction: Option<Instruction>,
    /// Or else the two halves of a VOPD instruction.
    pub dual: Option<Box<[Instruction; 2]>>,
}

impl Decoded {
    /// What starts at word `start` of the code, or past its end.
    fn at(code: &[u32], start: usize, chip: &Chip, wave_size: u32) -> Decoded {
        let words = code.get(start..).unwrap_or_default();
        let mut item = Decoded { words: start..start + 1, instruction: None, dual: None };
        if let Ok((instruction, length)) = decode(words, chip, wave_size) {
            item.words.end = start + length;
            item.instruction = Some(instruction);
        } else if let Some((halves, length)) = decode_dual(words, chip).filter(|_| wave_size == 32)
        {
            item.words.end = start + length;
            item.dual = Some(Box::new(halves));
        }
        item
    }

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
    wave_size: u32,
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
    let mut items = Vec::new();
    let mut next = 0;
    while next < words.len() {
        let item = Decoded::at(code, next, chip, wave_size);
        next = item.words.end;
        items.push(item);
    }
    Disassembly { chip, wave_size, words, items }
}

impl Disassembly {
    /// Assembly that `llvm-mc` turns back into the same bytes.
    pub fn text(&self) -> String {
        self.print(&[], false).to_string()
    }

    /// The same with tokens, words, bit fields and tooltips. Each instruction's line has its byte
    /// address.
    ///
    /// `blocks` gives ids to the blocks that start at those word indices; other branch targets get
    /// new ids.
    pub fn listing(&self, blocks: &[(u32, usize)]) -> Listing {
        self.print(blocks, true)
    }

    /// The block id of every word that needs a label.
    fn labels(&self, blocks: &[(u32, usize)]) -> BTreeMap<usize, u32> {
        // A branch into the middle of an instruction gets no label, and is printed as a distance.
        let starts_item =
            |word: &usize| self.items.binary_search_by_key(word, |item| item.words.start).is_ok();
        let mut labels: BTreeMap<usize, u32> = blocks
            .iter()
            .map(|&(id, word)| (word, id))
            .filter(|(word, _)| starts_item(word))
            .collect();

        let targets = self.items.iter().filter_map(Decoded::target).filter(starts_item);
        let unnamed: BTreeSet<usize> = targets.filter(|word| !labels.contains_key(word)).collect();
        let first_free_id = blocks.iter().map(|(id, _)| id + 1).max().unwrap_or(1);
        labels.extend(unnamed.into_iter().zip(first_free_id..));
        labels
    }

    fn print(&self, blocks: &[(u32, usize)], detailed: bool) -> Listing {
        let labels = self.labels(blocks);
        let mut listing = Listing::default();
        listing.lines.reserve(self.items.len() + labels.len());
        let mut block = None;
        for item in &self.items {
            if let Some(&id) = labels.get(&item.words.start) {
                begin_block(&mut listing, id);
                block = Some(id);
            }
            let words = &self.words[item.words.clone()];
            let address = Some(4 * item.words.start as u32);
            let mut line = Line { block, address, ..Line::default() };
            line.pad_to(4);
            if let Some(instruction) = &item.instruction {
                let target = item.target().and_then(|word| labels.get(&word)).copied();
                print(instruction, self.chip, target, &mut line);
                if detailed {
                    let mnemonic = line.text_of(line.tokens[0]);
                    listing.explain(mnemonic, instruction.opcode.info().about);
                    line.fields = bit_fields(words, self.chip);
                    line.matrix = instruction.matrix_product(self.chip, self.wave_size);
                }
            } else if let Some(halves) = &item.dual {
                print_dual(halves, self.chip, &mut line);
                let mnemonics = line.tokens.iter().filter(|token| token.kind == TokenKind::Opcode);
                for (&mnemonic, half) in mnemonics.zip(halves.iter()).filter(|_| detailed) {
                    listing.explain(line.text_of(mnemonic), half.opcode.info().about);
                }
                if detailed {
                    listing.explain("::", crate::dual::ABOUT);
                    line.fields = dual_bit_fields(words);
                }
            } else {
                line.token(TokenKind::Keyword, ".long").plain(" ");
                line.token(TokenKind::Constant, format_args!("{:#010x}", words[0]));
            }
            line.words = words.to_vec();
            listing.push(line);
        }
        if detailed {
            listing.explain_all(&[TokenKind::Modifier], &crate::explain_sub_dword);
        }
        listing
    }
}

fn begin_block(listing: &mut Listing, id: u32) {
    let label = format!("BB{id}");
    let first_line = listing.lines.len() as u32;
    let line = listing.push(Line { block: Some(id), ..Line::default() });
    line.token(TokenKind::Block(id), &label).plain(":");
    listing.blocks.push(Block { id, label, first_line, ..Block::default() });
}
