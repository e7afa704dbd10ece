//! The decoder. It takes any words at all, and gives an error for those that are no instruction in
//! the table.
//!
//! The top bits of the first word tell the format, and so where the opcode's number lies. The
//! opcode's row then tells how many operands there are, and how many registers each takes.

mod alu;
mod memory;

use std::cell::Cell;
use std::sync::LazyLock;

use super::layout::{self, Field, Layout};
use super::*;
use crate::{Action, Cache, CacheScope, Encoding, Fields, Instruction, Operand, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the word {0:08x} is no known instruction")]
    Unknown(u32),
    #[error("the code ends inside an instruction")]
    Truncated,
}

/// Decodes the instruction that `words` starts with, and says how many words it has.
pub fn decode(
    words: &[u32],
    chip: &Chip,
    wave_size: u32,
) -> Result<(Instruction, usize), DecodeError> {
    let reader = Reader::open(words, chip, wave_size)?;
    let instruction = reader.instruction().ok_or(DecodeError::Unknown(words[0]))?;
    let length = reader.fixed_words() + reader.trailing_words.get();
    if length > words.len() { Err(DecodeError::Truncated) } else { Ok((instruction, length)) }
}

type Numbering = Vec<((Format, u16), Opcode)>;

/// For each generation, the opcodes sorted by format and number.
static BY_NUMBER: LazyLock<[Numbering; Generation::ALL.len()]> = LazyLock::new(|| {
    Generation::ALL.map(|generation| {
        let mut entries = Vec::new();
        for &opcode in Opcode::ALL {
            let Some(Encoding { format, number, .. }) = opcode.encoding_in(generation) else {
                continue;
            };
            entries.push(((format, number), opcode));
            // A short opcode is also found under the number of its VOP3 form.
            if format.is_short_valu() && opcode.has_vop3() {
                entries.push(((Format::Vop3, vop3_base(format, generation) + number), opcode));
            }
        }
        entries.sort_unstable();
        entries
    })
});

/// Reads the fields of one instruction, whose opcode it has found.
pub(super) struct Reader<'a> {
    words: &'a [u32],
    chip: &'a Chip,
    wave_size: u32,
    format: Format,
    opcode: Opcode,
    pub layout: &'static Layout,
    pub extension: Option<&'static Layout>,
    /// A literal or extra image addresses, once they have been met.
    trailing_words: Cell<usize>,
}

impl<'a> Reader<'a> {
    pub fn open(words: &'a [u32], chip: &'a Chip, wave_size: u32) -> Result<Self, DecodeError> {
        let first = *words.first().ok_or(DecodeError::Truncated)?;
        let unknown = DecodeError::Unknown(first);
        let mut layout = Layout::recognise(first, chip).ok_or(unknown)?;
        let field = |field| {
            layout.place(field, chip).map_or(0, |(at, bits)| layout::extract(words, at, bits))
        };
        // Flat, scratch and global instructions share one layout, and so do RDNA 4's buffers.
        let format = match field(Field::Segment) {
            _ if field(Field::Typed) != 0 => Format::Mtbuf,
            SEGMENT_FLAT => layout.format.ok_or(unknown)?,
            SEGMENT_SCRATCH => Format::Scratch,
            _ => Format::Global,
        };
        let table = &BY_NUMBER[chip.generation as usize];
        // RDNA 2 has more opcodes for memory than its field has room for, and keeps their top bit
        // elsewhere.
        let low_bits = layout.place(Field::Op, chip).map_or(0, |(_, bits)| bits);
        let number = field(Field::OpHigh) << low_bits | field(Field::Op);
        let key = (format, number as u16);
        let row = table.binary_search_by_key(&key, |&(key, _)| key).map_err(|_| unknown)?;
        let (_, opcode) = table[row];
        if !opcode.exists_on(chip) {
            return Err(unknown);
        }
        let extension = match field(Field::Src0) {
            _ if !format.is_valu() => None,
            SRC_DPP16 => Some(&layout::DPP16),
            SRC_DPP8 | SRC_DPP8_FETCH_INACTIVE => Some(&layout::DPP8),
            SRC_SDWA if format == Format::Vopc => Some(&layout::SDWA_COMPARE),
            SRC_SDWA => Some(&layout::SDWA),
            _ => None,
        };
        if format == Format::Vop3 && has_carry_out(opcode) {
            layout = &layout::VOP3B;
        }
        let reader = Reader {
            words,
            chip,
            wave_size,
            format,
            opcode,
            layout,
            extension,
            trailing_words: 0.into(),
        };
        if words.len() < reader.fixed_words() { Err(DecodeError::Truncated) } else { Ok(reader) }
    }

    fn fixed_words(&self) -> usize {
        usize::from(self.layout.words) + usize::from(self.extension.is_some())
    }

    /// A field's value; 0 if this layout lacks it.
    fn get(&self, field: Field) -> u32 {
        self.layout
            .place(field, self.chip)
            .map_or(0, |(first, bits)| layout::extract(self.words, first, bits))
    }

    fn flag(&self, field: Field) -> bool {
        self.get(field) != 0
    }

    fn signed(&self, field: Field) -> i32 {
        let bits = self.layout.place(field, self.chip).map_or(32, |(_, bits)| bits);
        let spare = 32 - bits;
        (self.get(field) << spare) as i32 >> spare
    }

    /// A field of the extension word.
    fn extra(&self, field: Field) -> u8 {
        self.wide_extra(field) as u8
    }

    fn wide_extra(&self, field: Field) -> u32 {
        let place = self.extension.and_then(|layout| layout.place(field, self.chip));
        place.map_or(0, |(first, bits)| {
            layout::extract(self.words, first + 32 * self.layout.words, bits)
        })
    }

    fn literal(&self) -> Operand {
        self.trailing_words.set(1);
        Operand::Literal(self.words.get(self.fixed_words()).copied().unwrap_or(0))
    }

    /// The operand of type `ty` that a source field's code names.
    fn operand(&self, code: u32, ty: Type) -> Operand {
        if code == SRC_LITERAL {
            return self.literal();
        }
        operand_of_code(code, ty.dwords(self.wave_size), self.chip)
    }

    fn vgprs(&self, field: Field, dwords: u8) -> Operand {
        if dwords == 0 { Operand::Off } else { Operand::vgprs(self.get(field) as u16, dwords) }
    }

    fn src_dwords(&self, index: usize) -> u8 {
        self.opcode.info().srcs.get(index).map_or(0, |ty| ty.dwords(self.wave_size))
    }

    /// The size of the result. An atomic through the vector memory unit has one only with `glc`.
    fn def_dwords(&self) -> u8 {
        let info = self.opcode.info();
        let silent =
            self.format.is_vmem() && matches!(info.action, Action::Atomic(_)) && !self.cache().glc;
        info.defs.first().filter(|_| !silent).map_or(0, |ty| ty.dwords(self.wave_size))
    }

    fn cache(&self) -> Cache {
        let hint = self.get(Field::Hint) as u8;
        let is_atomic = matches!(self.opcode.info().action, Action::Atomic(_));
        let returns = is_atomic && hint & 1 != 0;
        Cache {
            glc: self.flag(Field::Glc) || returns,
            slc: self.flag(Field::Slc),
            dlc: self.flag(Field::Dlc),
            scope: CacheScope::ALL[self.get(Field::Scope) as usize],
            hint: hint - u8::from(returns),
        }
    }

    /// Keeps as many operands as the row lists, and no absent result.
    fn build(&self, defs: &[Operand], srcs: &[Operand], fields: Fields) -> Instruction {
        let info = self.opcode.info();
        let results =
            defs.iter().take(info.defs.len()).take_while(|def| **def != Operand::Off).count();
        Instruction::new(self.opcode, &defs[..results], &srcs[..info.srcs.len()], fields)
    }

    /// The operands of the row's types whose codes are `codes`.
    fn typed<const N: usize>(&self, types: &[Type], codes: [u32; N]) -> [Operand; N] {
        std::array::from_fn(|index| {
            types.get(index).map_or(Operand::Off, |&ty| self.operand(codes[index], ty))
        })
    }

    fn instruction(&self) -> Option<Instruction> {
        Some(match self.format {
            Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopp | Format::Sopk => {
                self.scalar()
            }
            Format::Vop1
            | Format::Vop2
            | Format::Vopc
            | Format::Vop3
            | Format::Vop3p
            | Format::Vinterp => self.vector()?,
            Format::Vintrp | Format::Ldsdir => self.interpolation(),
            Format::Smem => self.smem(),
            Format::Ds => self.lds(),
            Format::Mubuf | Format::Mtbuf => self.buffer(),
            Format::Mimg => self.image(),
            Format::Flat | Format::Global | Format::Scratch => self.flat(),
            Format::Exp => self.export(),
        })
    }
}
