//! Sorts the lines of the text into labels, edges and instructions.

use aco::{Attributes, BlockId, BlockKind};
use core_scan::{Result, Scanner, Text, suggest, try_each};
use core_source::{Diagnostic, Span};
use gcn_isa::Chip;

use crate::operands;
use crate::statement::{self, Statement};

/// How the comment under a label starts. It is the one comment that means something.
pub const EDGES_OPENING: &str = "/* logical preds:";
const TITLE_OPENING: &str = "aco shader stage:";

pub struct ListedBlock {
    pub id: BlockId,
    pub label: Span,
    pub edges: Option<Edges>,
    pub statements: Vec<Statement>,
}

/// What the comment under a label says.
pub struct Edges {
    pub logical_preds: Vec<BlockId>,
    pub linear_preds: Vec<BlockId>,
    pub kind: BlockKind,
    pub span: Span,
}

pub fn read(text: &Text, chip: &Chip) -> Result<Vec<ListedBlock>, Vec<Diagnostic>> {
    let mut blocks = Vec::new();
    try_each(text.lines().filter(|line| !line.is_at(TITLE_OPENING)), |mut line| {
        read_line(&mut line, chip, &mut blocks)?;
        line.expect_end()
    })?;
    Ok(blocks)
}

fn read_line(line: &mut Scanner, chip: &Chip, blocks: &mut Vec<ListedBlock>) -> Result {
    let start = line.position();
    if let Some(id) = operands::label(line)? {
        line.eat(":");
        return start_block(blocks, id, line.span_from(start));
    }
    let Some(block) = blocks.last_mut() else {
        // One error will do for all the lines up to the next label.
        start_block(blocks, BlockId::ENTRY, line.span_from(start))?;
        return Err(line.expected("the label `BB0`"));
    };
    if line.is_at(EDGES_OPENING) {
        let edges = read_edges(line)?;
        if block.edges.replace(edges).is_some() {
            return Err(line.error_from(start, format!("{} has its edges already", block.id)));
        }
        return Ok(());
    }
    if line.eat("::") {
        let no_partner = || line.error_from(start, "`::` needs an instruction above it");
        let first_half = block.statements.last_mut().ok_or_else(no_partner)?;
        first_half.instr.attributes |= Attributes::PAIRED;
    }
    block.statements.push(statement::read(line, chip)?);
    Ok(())
}

fn start_block(blocks: &mut Vec<ListedBlock>, id: BlockId, label: Span) -> Result {
    let previous = blocks.last().map(|block| block.id);
    blocks.push(ListedBlock { id, label, edges: None, statements: Vec::new() });
    match previous {
        Some(previous) if previous >= id => {
            let message = format!("{id} follows {previous}, but the numbers must rise");
            Err(Diagnostic::error(message).at(label))
        }
        _ => Ok(()),
    }
}

/// `/* logical preds: BB0, / linear preds: BB0, / kind: uniform, */`
fn read_edges(line: &mut Scanner) -> Result<Edges> {
    let start = line.position();
    line.expect(EDGES_OPENING)?;
    let logical_preds = operands::labels(line)?;
    line.expect("/")?;
    line.expect("linear preds:")?;
    let linear_preds = operands::labels(line)?;
    line.expect("/")?;
    line.expect("kind:")?;
    let mut kind = BlockKind::empty();
    while !line.eat("*/") {
        kind |= read_kind(line)?;
        line.eat(",");
    }
    Ok(Edges { logical_preds, linear_preds, kind, span: line.span_from(start) })
}

fn read_kind(line: &mut Scanner) -> Result<BlockKind> {
    let mismatch = line.expected("a kind of block or `*/`");
    let name = line.take_while(|next| next.is_ascii_alphabetic() || "-_".contains(next));
    match BlockKind::DESCRIPTIONS.iter().find(|(_, known, _)| *known == name) {
        Some(&(kind, ..)) => Ok(kind),
        None => Err(suggest(mismatch, name, BlockKind::DESCRIPTIONS.map(|(_, known, _)| known))),
    }
}
