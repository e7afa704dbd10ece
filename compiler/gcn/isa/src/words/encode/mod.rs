//! The encoder. Whatever the words cannot hold is an error, never dropped. Unused bits are as LLVM
//! has them.

use super::layout::{self, Field, Layout};
use super::*;
use crate::{Action, Cache, Extension, Fields, Flags, Instruction, Operand, Valu, check_operands};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{opcode} cannot be encoded: {reason}")]
pub struct EncodeError {
    pub opcode: Opcode,
    pub reason: String,
}

/// Appends the words of `instruction` to `code`.
pub fn encode(
    instruction: &Instruction,
    chip: &Chip,
    code: &mut Vec<u32>,
) -> Result<(), EncodeError> {
    write(instruction, chip, false, code)
}

/// The same for an assembler: image addresses that were written as a list keep their longer form
/// even if they are neighbours, since a branch may count on the length.
pub fn encode_as_written(
    instruction: &Instruction,
    chip: &Chip,
    code: &mut Vec<u32>,
) -> Result<(), EncodeError> {
    write(instruction, chip, true, code)
}

fn write(
    instruction: &Instruction,
    chip: &Chip,
    keeps_lists: bool,
    code: &mut Vec<u32>,
) -> Result<(), EncodeError> {
    let opcode = instruction.opcode;
    let error = |reason| EncodeError { opcode, reason };
    let encoding = opcode.encoding(chip).ok_or_else(|| error(format!("{} lacks it", chip.name)))?;
    check_operands(instruction, chip).map_err(|reason| error(reason.to_owned()))?;

    // A short opcode is *promoted* when it is written in the VOP3 form, under another number.
    let promoted = encoding.format.is_short_valu() && instruction.valu().vop3;
    let format = if promoted { Format::Vop3 } else { encoding.format };
    let layout = if format == Format::Vop3 && has_carry_out(opcode) {
        &layout::VOP3B
    } else {
        Layout::of(opcode, format, chip)
    };
    let start = code.len();
    let mut writer = Writer {
        instruction,
        chip,
        keeps_lists,
        layout,
        code,
        start,
        literal: None,
        problem: None,
    };
    writer.begin(layout);
    writer.put(Field::Encoding, layout.marks[chip.generation as usize].unwrap_or(0));
    let base = if promoted { vop3_base(encoding.format, chip.generation) } else { 0 };
    let number = base + encoding.number;
    let low_bits = layout.place(Field::Op, chip).map_or(0, |(_, bits)| bits);
    writer.put(Field::Op, number & ((1 << low_bits) - 1));
    writer.put(Field::OpHigh, number >> low_bits);
    writer.operands(format);

    let Writer { literal, problem, .. } = writer;
    if let Some(reason) = problem {
        code.truncate(start);
        return Err(error(reason));
    }
    code.extend(literal);
    Ok(())
}

/// Fills in the fields of one instruction.
struct Writer<'a> {
    instruction: &'a Instruction,
    chip: &'a Chip,
    /// See [`encode_as_written`].
    keeps_lists: bool,
    /// The layout being filled, and the index of its first word in `code`.
    layout: &'static Layout,
    start: usize,
    code: &'a mut Vec<u32>,
    /// The word that will follow the instruction.
    literal: Option<u32>,
    /// The first thing that went wrong. Writing goes on regardless, so no step has a result to
    /// check.
    problem: Option<String>,
}

/// The instruction's fields if they are of this kind, or else the defaults.
macro_rules! fields {
    ($writer:ident, $kind:ident) => {
        match $writer.instruction.fields {
            Fields::$kind(fields) => fields,
            other => {
                $writer.require(other == Fields::None, "its fields are of another format");
                Default::default()
            }
        }
    };
}

// After the macro, which they use.
mod alu;
mod memory;

impl Writer<'_> {
    /// Appends the zeroed words of a layout, into which fields go from now on.
    fn begin(&mut self, layout: &'static Layout) {
        self.layout = layout;
        self.start = self.code.len();
        self.code.resize(self.start + usize::from(layout.words), 0);
    }

    fn require(&mut self, holds: bool, otherwise: &str) {
        if !holds {
            self.problem.get_or_insert_with(|| otherwise.to_owned());
        }
    }

    /// Sets a field. Zero is no error even in a field that the layout lacks.
    fn put(&mut self, field: Field, value: impl Into<u32>) {
        let value = value.into();
        if value == 0 {
            return;
        }
        match self.layout.place(field, self.chip) {
            Some((first, bits)) if value >> bits == 0 => {
                self.code[self.start + usize::from(first / 32)] |= value << (first % 32);
            }
            _ => {
                let name: &str = field.into();
                self.require(false, &format!("this form has no room for {name} = {value}"));
            }
        }
    }

    fn put_signed(&mut self, field: Field, value: i32) {
        let bits = self.layout.place(field, self.chip).map_or(1, |(_, bits)| bits);
        self.require(matches!(value >> (bits - 1), 0 | -1), "the offset is out of range");
        self.put(field, value as u32 & ((1 << bits) - 1));
    }

    /// The code of a register or constant; 0 for `Off`.
    fn code_of(&mut self, operand: Operand) -> u32 {
        match operand {
            Operand::Off => 0,
            Operand::Reg(reg, _) => renumber(reg.0.into(), self.chip),
            Operand::Inline(code) => code.into(),
            Operand::Literal(word) => {
                let first = *self.literal.get_or_insert(word);
                self.require(first == word, "it has two literals");
                SRC_LITERAL
            }
        }
    }

    /// A field that holds an operand's whole code.
    fn any(&mut self, field: Field, operand: Operand) {
        let code = self.code_of(operand);
        self.put(field, code);
    }

    /// A field that holds only the number of a VGPR.
    fn vgpr(&mut self, field: Field, operand: Operand) {
        self.require(operand.is_vgpr() || operand == Operand::Off, "an operand must be a VGPR");
        self.put(field, operand.range().start as u32 & 255);
    }

    /// A field that counts SGPRs in steps of `step`.
    fn sgprs(&mut self, field: Field, operand: Operand, step: u32) {
        let code = self.code_of(operand);
        self.require(code.is_multiple_of(step), "a descriptor or address is not aligned");
        self.put(field, code / step);
    }

    fn cache(&mut self, cache: Cache) {
        let is_atomic = matches!(self.instruction.opcode.info().action, Action::Atomic(_));
        // Where there are hints, the lowest bit of an atomic's asks for the old value.
        let glc = if is_atomic && self.chip.has_cache_scopes { Field::Hint } else { Field::Glc };
        self.put(glc, cache.glc);
        self.put(Field::Hint, cache.hint);
        self.put(Field::Scope, cache.scope as u8);
        self.put(Field::Slc, cache.slc);
        self.put(Field::Dlc, cache.dlc);
        self.require(!(cache.dlc && is_atomic), "an atomic takes no dlc");
    }

    /// A source that the opcode's row lists, so not SCC or m0 after them.
    fn src(&self, index: usize) -> Operand {
        if index < self.instruction.opcode.info().srcs.len() {
            self.instruction.src(index)
        } else {
            Operand::Off
        }
    }

    fn def(&self, index: usize) -> Operand {
        if index < self.instruction.opcode.info().defs.len() {
            self.instruction.def(index)
        } else {
            Operand::Off
        }
    }

    /// One field holds both the result and the data.
    fn shared_data(&mut self, data: Operand) {
        let result = self.def(0);
        let agree = result == Operand::Off || data == Operand::Off || result.reg() == data.reg();
        self.require(agree, "its result and its data must be the same register");
        self.vgpr(Field::Data, if result == Operand::Off { data } else { result });
    }

    fn operands(&mut self, format: Format) {
        match format {
            Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopp => self.scalar(),
            Format::Sopk => self.sopk(),
            Format::Vop1 | Format::Vop2 | Format::Vopc => self.short_vector(format),
            Format::Vop3 | Format::Vop3p | Format::Vinterp => self.long_vector(format),
            Format::Vintrp | Format::Ldsdir => self.interpolation(format),
            Format::Smem => self.smem(),
            Format::Ds => self.lds(),
            Format::Mubuf | Format::Mtbuf => self.buffer(format),
            Format::Mimg => self.image(),
            Format::Flat | Format::Global | Format::Scratch => self.flat(format),
            Format::Exp => self.export(),
        }
    }
}
