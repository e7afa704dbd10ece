//! An assembler for the R600 family. It reads code as the disassembler lists it.
//!
//! A listing shows numbers that follow from the rest: each clause's length and address, each
//! group's literals, and where an `if` or a loop jumps. They are all worked out again, so a line
//! can be added or taken away without a change to any other.
//!
//! It knows no instruction by itself: a mnemonic finds its row in the tables of `r600-isa`. A good
//! order to read it in is `lines`, then `control`, `alu` and `fetch`, then `groups` and `jumps`.

mod alu;
mod control;
mod fetch;
mod groups;
mod jumps;
mod lines;
mod operands;
mod program;

use std::ops::Range;

use core_listing::{Listing, RegisterFile};
use core_pipeline::Target;
use core_scan::Text;
use core_source::{Diagnostic, FileId, Span};
use r600_isa::{Chip, Program};

pub use core_scan::{MAX_ERRORS, MAX_TEXT_BYTES};

pub const MAX_CODE_BYTES: usize = 1 << 20;

/// Machine code, and where in the text each of its instructions stands.
#[derive(Clone, Debug)]
pub struct Assembly {
    pub program: Program,
    pub code: Vec<u8>,
    /// One for each line of the [`listing`](Self::listing), so literals too.
    pub instructions: Vec<Placed>,
    /// The most entries that its `if`s, loops and calls keep on the control-flow stack.
    pub stack_entries: u32,
}

/// An instruction or a literal, with its place in the code and in the text.
#[derive(Clone, Debug)]
pub struct Placed {
    pub bytes: Range<usize>,
    /// Counted from 1.
    pub line: u32,
    pub span: Span,
}

/// Assembles `text`, or gives its errors in the order of their lines. Spans are of file 0.
pub fn assemble(text: &str, target: Target) -> Result<Assembly, Vec<Diagnostic>> {
    let Some(chip) = Chip::of(target) else {
        return Err(vec![Diagnostic::error(format!("{target} is no R600 chip"))]);
    };
    let text = Text::new(text, FileId(0), &[]).map_err(|error| vec![error])?;
    program::assemble(lines::read(&text, chip)?, chip)
}

impl Assembly {
    /// The code as the disassembler lists it.
    pub fn listing(&self) -> Listing {
        r600_isa::disassemble(&self.program)
    }

    /// The instruction or the literal that holds the byte at `address`.
    pub fn instruction_at(&self, address: usize) -> Option<&Placed> {
        self.instructions.iter().find(|placed| placed.bytes.contains(&address))
    }

    /// How many instructions it has, of all three kinds.
    pub fn instruction_count(&self) -> usize {
        let literals: usize = self.program.alu_groups().map(|group| group.literals.len()).sum();
        self.instructions.len() - literals
    }

    /// How many GPRs there are up to the highest that the code names. Clause temporaries do not
    /// count, and neither does what only `AR` reaches.
    pub fn used_gprs(&self) -> usize {
        let listing = self.listing();
        let named = listing.lines.iter().flat_map(|line| &line.registers);
        let gprs = named.map(|access| access.registers).filter(|it| it.file == RegisterFile::Gpr);
        gprs.map(|gprs| (gprs.first + gprs.count) as usize).max().unwrap_or(0)
    }
}
