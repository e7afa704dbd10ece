//! Makes a listing of one dump: its blocks and their edges, machine words, VLIW slots and register
//! demand.

use core_listing::{Block, Line, Listing, Pressure, Token, TokenKind, VliwSlot};

use crate::Glossary;
use crate::operands::{find_addresses, find_numbering, find_registers};
use crate::sections::Dialect;
use crate::tokens::{block_label, machine_word, numbered, offset_in, tokenize, words};

/// Where an R600 ALU instruction's slot starts, which leaves room for a group's number before it.
const SLOT_COLUMN: usize = 8;

#[derive(Default)]
struct Lister {
    listing: Listing,
    /// The ALU groups so far.
    groups: u32,
}

pub fn list<'a>(
    lines: impl Iterator<Item = &'a str>,
    dialect: Dialect,
    glossary: Glossary,
) -> Listing {
    let mut lister = Lister::default();
    for text in lines {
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
        find_registers(&mut line, dialect);
        find_numbering(&mut line);
        line.block = lister.listing.blocks.last().map(|block| block.id);
        lister.listing.push(line);
    }
    lister.listing.explain_all(&[TokenKind::Opcode, TokenKind::BlockKind], glossary);
    find_loops(&mut lister.listing.blocks);
    lister.listing
}

/// A loop reaches from a block to the last of those after it that jump back to it.
fn find_loops(blocks: &mut [Block]) {
    // The last block of each loop that is open, from the outermost in.
    let mut loop_ends: Vec<u32> = Vec::new();
    for block in blocks {
        while loop_ends.last().is_some_and(|&end| end < block.id) {
            loop_ends.pop();
        }
        let preds = block.logical_preds.iter().chain(&block.linear_preds);
        if let Some(&end) = preds.filter(|&&pred| pred >= block.id).max() {
            loop_ends.push(end);
        }
        block.loop_depth = loop_ends.len() as u32;
    }
}

/// The text between two markers; the second may be missing.
fn between<'a>(text: &'a str, from: &str, to: &str) -> &'a str {
    text.split_once(from).map_or("", |(_, rest)| rest.split(to).next().unwrap_or(rest))
}

/// Reads `/* logical preds: BB0, / linear preds: BB0, / kind: uniform, export_end, */`.
fn read_aco_block_comment(line: &mut Line, block: &mut Block) {
    let preds = |heading| {
        let list = between(&line.text, heading, "/");
        words(list).filter_map(|(_, word)| block_label(word)).collect()
    };
    block.logical_preds = preds("logical preds:");
    block.linear_preds = preds("linear preds:");

    let kinds = between(&line.text, "kind:", "*/").split(',').map(str::trim);
    for kind in kinds.filter(|kind| !kind.is_empty()) {
        let start = offset_in(&line.text, kind) as u32;
        let end = start + kind.len() as u32;
        line.tokens.push(Token { kind: TokenKind::BlockKind, start, end });
        block.kinds.push(kind.to_owned().into());
    }
}

fn slot_of(label: &str) -> Option<u8> {
    ["x:", "y:", "z:", "w:", "t:"].iter().position(|slot| *slot == label).map(|slot| slot as u8)
}

impl Lister {
    fn start_block(&mut self, id: u32, label: String) -> &mut Block {
        let first_line = self.listing.lines.len() as u32;
        let index = self.listing.blocks.len();
        self.listing.blocks.push(Block { id, label, first_line, ..Block::default() });
        &mut self.listing.blocks[index]
    }

    fn start_clause(&mut self, kind: &str) {
        let id = self.listing.blocks.len() as u32 + 1;
        self.start_block(id, format!("block {id}")).kinds.push(kind.to_owned().into());
    }

    /// Reads `div 32 %4 = fadd %2, %3` and `con block b1:  // preds: b0, succs: b2`.
    fn nir(&mut self, line: &mut Line) {
        tokenize(line, Dialect::Nir);
        let text = line.text.trim_start();
        if text.contains(" = ") {
            line.divergent = match text.split_once(' ') {
                Some(("div", _)) => Some(true),
                Some(("con", _)) => Some(false),
                _ => None,
            };
        }
        if let Some(id) = numbered(between(text, "block ", ":"), "b") {
            let list = between(text, "preds:", ",");
            let preds = words(list).filter_map(|(_, word)| numbered(word, "b")).collect();
            self.start_block(id, format!("b{id}")).logical_preds = preds;
        }
    }

    /// An instruction may start with its register demand, as in `(  3 vgpr,   2 sgpr)`.
    fn aco(&mut self, line: &mut Line) {
        let text = line.text.trim();
        if let Some(id) = block_label(text) {
            self.start_block(id, text.to_owned());
        }
        if text.starts_with("/* logical preds:")
            && let Some(block) = self.listing.blocks.last_mut()
        {
            return read_aco_block_comment(line, block);
        }
        if let Ok(vector) = between(text, "(", "vgpr").trim().parse()
            && let Ok(scalar) = between(text, "vgpr,", "sgpr)").trim().parse()
        {
            line.pressure = Some(Pressure { vector, scalar });
            // One more live value would otherwise change every line that it lives across.
            let end = line.text.find("sgpr)").unwrap_or_default();
            line.numbering.push(0..end as u32);
        }
        tokenize(line, Dialect::Aco);
    }

    /// The words move from the comment to their own column, as in our own listings.
    fn gcn(&mut self, line: &mut Line) {
        if let Some(label) = line.text.trim().strip_suffix(':')
            && let Some(id) = block_label(label.trim_start_matches('.'))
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
                let slot = text.split(' ').next().and_then(slot_of);
                line.vliw = slot.map(|slot| VliwSlot { group: self.groups, slot });
            }
        }
        tokenize(line, Dialect::Sfn);
    }

    /// A line is an address, its words, and for an ALU instruction perhaps a group number and then
    /// a slot.
    fn bytecode(&mut self, line: &mut Line) {
        let mut fields = line.text.split_whitespace().peekable();
        let Some(Ok(address_in_words)) = fields.next().map(str::parse::<u32>) else { return };
        let mut words = Vec::new();
        while let Some(word) = fields.peek().and_then(|field| machine_word(field)) {
            words.push(word);
            fields.next();
        }
        let Some(&first) = fields.peek().filter(|_| !words.is_empty()) else { return };

        // Only the instructions inside a clause are indented.
        let is_control_flow = !line.text.starts_with(' ');
        if is_control_flow {
            self.start_clause(first);
        } else if first.parse::<u32>().is_ok() {
            self.groups += 1;
        }
        let slot = fields.take(3).find_map(slot_of);
        line.vliw = slot.map(|slot| VliwSlot { group: self.groups, slot });

        // The address and the words move to their own columns, and the slots line up in the rest.
        let indent = if is_control_flow {
            0
        } else if slot_of(first).is_some() {
            SLOT_COLUMN
        } else {
            SLOT_COLUMN.saturating_sub(first.len() + 1).max(2)
        };
        let instruction = line.text[offset_in(&line.text, first)..].trim_end();
        line.text = format!("{:indent$}{instruction}", "");
        line.address = Some(address_in_words.saturating_mul(4));
        line.words = words;
        tokenize(line, Dialect::Bytecode);
        find_addresses(line);
    }
}
