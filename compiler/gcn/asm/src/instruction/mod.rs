//! Finds an instruction's opcode by its mnemonic, and hands the rest of the line to the reader of
//! its format.

mod buffer_format;
mod cache;
mod dual;
mod extension;
mod graphics;
mod image;
mod immediates;
mod memory;
mod scalar;
mod swizzle;
mod vector;

use std::collections::HashMap;

use core_source::{Diagnostic, Span};
use gcn_isa::{Action, AtomicOp, Chip, Format, Instruction, Opcode, Type};

use crate::Result;
use crate::parser::{Parser, error};
use crate::tokens::Kind;

/// What code is assembled for.
pub struct Machine {
    pub chip: &'static Chip,
    pub wave_size: u8,
    mnemonics: HashMap<&'static str, Opcode>,
}

impl Machine {
    pub fn new(chip: &'static Chip, wave_size: u8) -> Machine {
        let opcodes = || Opcode::ALL.iter().copied().filter(|opcode| opcode.exists_on(chip));
        let mut mnemonics = HashMap::new();
        for opcode in opcodes().filter(|&opcode| keeps_its_meaning(opcode)) {
            mnemonics.extend(Chip::designs().map(|other| (opcode.mnemonic(other), opcode)));
        }
        // The chip's own names come last, and so win.
        mnemonics.extend(opcodes().map(|opcode| (opcode.mnemonic(chip), opcode)));
        Machine { chip, wave_size, mnemonics }
    }

    fn dwords(&self, ty: Type) -> u8 {
        ty.dwords(self.wave_size.into())
    }
}

/// Whether another chip's name for it is safe to take. A vector opcode that was renamed may round
/// otherwise, and LDS's compare-and-swap had its operands exchanged.
fn keeps_its_meaning(opcode: Opcode) -> bool {
    let info = opcode.info();
    let is_lds_swap =
        info.format == Format::Ds && info.action == Action::Atomic(AtomicOp::CompareSwap);
    !info.format.is_valu() && !is_lds_swap
}

/// The form that a mnemonic's suffix asks for.
#[derive(Clone, Copy, PartialEq)]
enum Suffix {
    None,
    Short,
    Long,
    Dpp,
    LongDpp,
    Sdwa,
}

const SUFFIXES: [(&str, Suffix); 6] = [
    ("", Suffix::None),
    ("_e32", Suffix::Short),
    ("_e64", Suffix::Long),
    ("_e64_dpp", Suffix::LongDpp),
    ("_dpp", Suffix::Dpp),
    ("_sdwa", Suffix::Sdwa),
];

impl Parser<'_, '_> {
    /// The instruction, or the two halves of a VOPD one, and the words.
    pub fn instruction(&mut self) -> Result<(Vec<Instruction>, Vec<u32>)> {
        let mnemonic = self.take(Kind::Word, "an instruction, a label or a directive")?;
        let name = mnemonic.text.to_ascii_lowercase();
        if name.starts_with("v_dual_") {
            return self.dual(mnemonic);
        }
        let (opcode, suffix) = self.look_up(&name, mnemonic.span)?;
        let format = opcode.info().format;
        if format.is_valu() {
            let (instruction, words) = self.vector(opcode, suffix, mnemonic.span)?;
            return Ok((vec![instruction], words));
        }
        if !matches!(suffix, Suffix::None | Suffix::Short) {
            return Err(error(mnemonic.span, "this form of the instruction is not supported"));
        }
        let instruction = match format {
            Format::Smem => self.smem(opcode),
            Format::Ds => self.lds(opcode),
            Format::Mubuf | Format::Mtbuf => self.buffer(opcode),
            Format::Flat | Format::Global | Format::Scratch => self.flat(opcode),
            Format::Mimg => self.image(opcode),
            Format::Vintrp | Format::Ldsdir => self.interpolation(opcode),
            Format::Exp => self.export(opcode),
            _ => self.scalar(opcode),
        }?;
        self.expect_end()?;
        let words = self.encode(&instruction, mnemonic.span)?;
        Ok((vec![instruction], words))
    }

    fn look_up(&self, name: &str, span: Span) -> Result<(Opcode, Suffix)> {
        for (text, suffix) in SUFFIXES {
            let stem = name.strip_suffix(text);
            if let Some(&opcode) = stem.and_then(|stem| self.machine.mnemonics.get(stem)) {
                return Ok((opcode, suffix));
            }
        }
        let chip = self.chip.name;
        Err(match Opcode::from_name(name) {
            Some(opcode) if opcode.exists_on(self.chip) => {
                error(span, format!("{chip} has no `{name:.40}`"))
                    .with_help(format!("its nearest is `{}`", opcode.mnemonic(self.chip)))
            }
            Some(opcode) => {
                let chips = Chip::designs().filter(|chip| opcode.exists_on(chip));
                let chips: Vec<&str> = chips.map(|chip| chip.name).collect();
                error(span, format!("{chip} has no `{name:.40}`"))
                    .with_help(format!("these chips have it: {}", chips.join(", ")))
            }
            None => error(span, format!("`{name:.40}` is no instruction that the assembler knows")),
        })
    }

    /// `start` is the place of the mnemonic.
    fn encode(&self, instruction: &Instruction, start: Span) -> Result<Vec<u32>> {
        let mut words = Vec::new();
        gcn_isa::encode_as_written(instruction, self.chip, &mut words)
            .map_err(|refusal| self.cannot_encode(start, &refusal.reason))?;
        Ok(words)
    }

    fn cannot_encode(&self, start: Span, reason: &str) -> Diagnostic {
        self.error_since(start, format!("{} cannot encode this: {reason}", self.chip.name))
    }
}
