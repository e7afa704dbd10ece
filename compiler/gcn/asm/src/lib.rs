//! An assembler for GCN and RDNA code in LLVM's syntax.
//!
//! It knows no instruction by itself. A mnemonic finds a row of the opcode table, the row says
//! which operands follow, and the encoder makes the words and refuses what they cannot hold.
//!
//! A good order to read it in is `tokens`, `program`, `parser`, `operands`, and then `instruction`.

mod constants;
mod directives;
mod expression;
mod instruction;
mod operands;
mod parser;
mod program;
mod tokens;

use core_listing::Listing;
use core_pipeline::Target;
use core_source::{Diagnostic, Span};
use gcn_isa::{Chip, Instruction, Reg};

pub const MAX_TEXT_BYTES: usize = 8 << 20;
pub const MAX_CODE_BYTES: usize = 1 << 20;
/// Reading stops after so many errors.
pub const MAX_ERRORS: usize = 20;

type Result<T = (), Error = Diagnostic> = std::result::Result<T, Error>;

/// Machine code, and where in the text each of its instructions stands.
#[derive(Clone, Debug)]
pub struct Assembly {
    pub chip: &'static Chip,
    pub wave_size: u8,
    /// Instructions and data; a whole number of words.
    pub code: Vec<u8>,
    /// In the order of their addresses.
    pub instructions: Vec<Placed>,
}

/// An instruction, with its place in the code and in the text.
#[derive(Clone, Debug)]
pub struct Placed {
    /// Its bytes in the code.
    pub bytes: std::ops::Range<usize>,
    /// Counted from 1.
    pub line: u32,
    pub span: Span,
    /// One, or the two halves of a VOPD instruction.
    pub parts: Vec<Instruction>,
}

/// Assembles `text`, or gives its errors in the order of their lines. Spans are of file 0.
pub fn assemble(text: &str, target: Target, wave_size: u8) -> Result<Assembly, Vec<Diagnostic>> {
    let refusal = |message: String| Err(vec![Diagnostic::error(message)]);
    let Some(chip) = Chip::of(target) else {
        return refusal(format!("the assembler is for GCN and RDNA, and {target} is an R600 chip"));
    };
    if wave_size != 64 && !(wave_size == 32 && chip.has_wave32) {
        return refusal(format!("{target} has no waves of {wave_size} lanes"));
    }
    if text.len() > MAX_TEXT_BYTES {
        return refusal(format!("the assembly is over the limit of {} MiB", MAX_TEXT_BYTES >> 20));
    }
    program::assemble(text, &instruction::Machine::new(chip, wave_size))
}

impl Assembly {
    /// The size of the code without the data that follows its last instruction.
    pub fn code_bytes(&self) -> usize {
        self.instructions.last().map_or(0, |last| last.bytes.end)
    }

    /// The instruction that holds the byte at `address`.
    pub fn instruction_at(&self, address: usize) -> Option<&Placed> {
        let index = self.instructions.partition_point(|placed| placed.bytes.end <= address);
        self.instructions.get(index).filter(|placed| placed.bytes.contains(&address))
    }

    /// The code as the disassembler lists it.
    pub fn listing(&self) -> Listing {
        let wave_size = self.wave_size.into();
        gcn_isa::disassemble(&self.code, self.code_bytes(), self.chip, wave_size).listing(&[])
    }

    /// How many VGPRs there are up to the highest that the code names.
    pub fn used_vgprs(&self) -> usize {
        self.used_registers(Reg::is_vgpr)
    }

    pub fn used_sgprs(&self) -> usize {
        self.used_registers(|reg| reg < Reg::sgpr(self.chip.sgpr_limit))
    }

    fn used_registers(&self, is_of_file: impl Fn(Reg) -> bool) -> usize {
        let parts = self.instructions.iter().flat_map(|placed| &placed.parts);
        let mut count = 0;
        for operand in parts.flat_map(|part| part.defs.iter().chain(&part.srcs)) {
            if let Some(first) = operand.reg().filter(|&reg| is_of_file(reg)) {
                count = count.max(first.index() + operand.range().len());
            }
        }
        count
    }
}
