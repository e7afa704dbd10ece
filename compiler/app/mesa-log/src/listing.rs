//! Makes a listing of one dump: its blocks and their edges, machine words, VLIW slots and register demand.

use core_listing::{Block, Line, Listing, Pressure, Token, TokenKind, VliwSlot};

use crate::Glossary;
use crate::sections::Dialect;
use crate::tokens::{block_label, numbered, tokenize, words};

#[derive(Default)]
struct Lister {
    listing: Listing,
    /// The ALU groups so far.
    groups: u32,
}

pub fn list(text: &str, dialect: Dialect, glossary: Glossary) -> Listing {
    let mut lister = Lister::default();
    for text in text.lines() {
        let mut line = Line { text: text.to_owned(), ..Line::default() };
        match dialect {
            Dialect::Nir => lister.nir(&mut line),
            Dialect::Aco => lister.aco(&mut line),
            Dialect::Gcn => lister.gcn(&mut line),
            Dialect::Sfn => lister.sfn(&mut line),
            Dialect::Bytecode => lister.bytecode(&mut line),
            Dialect::Spirv => tokenize(&mut line, dialect),
            Dialect::Statistics => {}
        }
        line.block = lister.listing.blocks.last().map(|block| block.id);
        lister.listing.push(line);
    }
    lister.listing.explain_all(&[TokenKind::Opcode, TokenKind::BlockKind], glossary);
    find_loops(&mut lister.listing.blocks);
    lister.listing
}

/// A loop reaches from a block to the last of those after it that jump back to it.
fn find_loops(blocks: &mut [Block]) {
    let mut last_ids: Vec<u32> = Vec::new();
    for block in blocks {
        while last_ids.pop_if(|last| *last < block.id).is_some() {}
        let preds = block.logical_preds.iter().chain(&block.linear_preds);
        last_ids.extend(preds.filter(|&&pred| pred >= block.id).max());
        block.loop_depth = last_ids.len() as u32;
    }
}

/// The text between two markers; the second may be missing.
fn between<'a>(text: &'a str, from: &str, to: &str) -> &'a str {
    text.split_once(from).map_or("", |(_, rest)| rest.split(to).next().unwrap_or(rest))
}

fn machine_word(text: &str) -> Option<u32> {
    u32::from_str_radix(text, 16).ok().filter(|_| text.len() == 8)
}

fn slot_of(label: &str) -> Option<u8> {
    ["x:", "y:", "z:", "w:", "t:"].iter().position(|slot| *slot == label).map(|slot| slot as u8)
}

impl Lister {
    fn start_block(&mut self, id: u32, label: String) -> &mut Block {
        let (first_line, index) = (self.listing.lines.len() as u32, self.listing.blocks.len());
        self.listing.blocks.push(Block { id, label, first_line, ..Block::default() });
        &mut self.listing.blocks[index]
    }

    fn start_clause(&mut self, kind: &str) {
        let id = self.listing.blocks.len() as u32 + 1;
        self.start_block(id, format!("block {id}")).kinds.push(kind.to_owned().into());
    }

    fn nir(&mut self, line: &mut Line) {
        tokenize(line, Dialect::Nir);
        let text = line.text.trim_start();
        line.divergent = text
            .contains(" = ")
            .then(|| {
                [("div ", true), ("con ", false)].into_iter().find(|row| text.starts_with(row.0))
            })
            .flatten()
            .map(|row| row.1);
        if let Some(id) = numbered(between(text, "block ", ":"), "b") {
            let preds = words(between(text, "preds:", ","))
                .filter_map(|(_, word)| numbered(word, "b"))
                .collect();
            self.start_block(id, format!("b{id}")).logical_preds = preds;
        }
    }

    fn aco(&mut self, line: &mut Line) {
        let text = line.text.trim();
        if let Some(id) = block_label(text) {
            self.start_block(id, text.to_owned());
        }
        if let Some(block) =
            self.listing.blocks.last_mut().filter(|_| text.starts_with("/* logical preds:"))
        {
            let preds = |graph| {
                words(between(text, graph, "/")).filter_map(|(_, word)| block_label(word)).collect()
            };
            (block.logical_preds, block.linear_preds) =
                (preds("logical preds:"), preds("linear preds:"));
            for kind in between(text, "kind:", "*/")
                .split(',')
                .map(str::trim)
                .filter(|kind| !kind.is_empty())
            {
                let start = (kind.as_ptr().addr() - line.text.as_ptr().addr()) as u32;
                line.tokens.push(Token {
                    kind: TokenKind::BlockKind,
                    start,
                    end: start + kind.len() as u32,
                });
                block.kinds.push(kind.to_owned().into());
            }
            return;
        }
        let demand = (
            between(text, "(", "vgpr").trim().parse(),
            between(text, "vgpr,", "sgpr)").trim().parse(),
        );
        if let (Ok(vector), Ok(scalar)) = demand {
            line.pressure = Some(Pressure { vector, scalar });
        }
        tokenize(line, Dialect::Aco);
    }

    /// The words move from the comment to their own column, as in our own listings.
    fn gcn(&mut self, line: &mut Line) {
        if let Some(id) = line
            .text
            .trim()
            .strip_suffix(':')
            .and_then(|label| block_label(label.trim_start_matches('.')))
        {
            self.start_block(id, format!("BB{id}"));
        }
        if let Some((code, comment)) = line.text.rsplit_once(';')
            && let Some(words) =
                comment.split_whitespace().map(machine_word).collect::<Option<Vec<_>>>()
        {
            line.words = words;
            line.text.truncate(code.trim_end().len());
        }
        tokenize(line, Dialect::Gcn);
    }

    fn sfn(&mut self, line: &mut Line) {
        match line.text.trim() {
            "BLOCK START" => self.start_clause("block"),
            "ALU_GROUP_BEGIN" => self.groups += 1,
            text => {
                line.vliw = text
                    .split(' ')
                    .next()
                    .and_then(slot_of)
                    .map(|slot| VliwSlot { group: self.groups, slot })
            }
        }
        tokenize(line, Dialect::Sfn);
        let colon = line.text.find(" : ").unwrap_or(0) as u32;
        let written = line
            .tokens
            .iter()
            .filter(|token| token.kind == TokenKind::Register && token.start < colon);
        line.results = Some(written.count() as u8);
    }

    /// A line is an address, its words, and for an ALU instruction perhaps a group number and then a slot.
    fn bytecode(&mut self, line: &mut Line) {
        let mut fields = line.text.split_whitespace().peekable();
        let Some(address) = fields.next().and_then(|field| field.parse::<u32>().ok()) else {
            return;
        };
        let words: Vec<u32> =
            std::iter::from_fn(|| fields.next_if(|field| machine_word(field).is_some()))
                .filter_map(machine_word)
                .collect();
        let Some(&first) = fields.peek().filter(|_| !words.is_empty()) else { return };
        let (start, is_control_flow) =
            (first.as_ptr().addr() - line.text.as_ptr().addr(), !line.text.starts_with(' '));
        if is_control_flow {
            self.start_clause(first);
        } else if first.parse::<u32>().is_ok() {
            self.groups += 1;
        }
        line.vliw =
            fields.take(3).find_map(slot_of).map(|slot| VliwSlot { group: self.groups, slot });
        let indent = if is_control_flow {
            0
        } else if slot_of(first).is_some() {
            8
        } else {
            7usize.saturating_sub(first.len()).max(2)
        };
        (line.address, line.words) = (Some(address.saturating_mul(4)), words);
        line.text = format!("{:indent$}{}", "", line.text[start..].trim_end());
        tokenize(line, Dialect::Bytecode);
    }
}
