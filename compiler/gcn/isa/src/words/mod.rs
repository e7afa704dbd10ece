//! Instructions to machine words and back. Both directions, and the tooltips, read one table of bit
//! layouts.

mod decode;
mod dual;
mod encode;
mod layout;

use core_listing::BitField;

pub use decode::{DecodeError, decode};
pub(crate) use dual::dual_bit_fields;
pub use dual::{decode_dual, encode_dual};
pub use encode::{EncodeError, encode, encode_as_written};

use crate::operand::inline;
use crate::{Chip, Format, Generation, Opcode, Operand, Reg};

// Codes of a source field that say that an extra word follows.
const SRC_DPP8: u32 = 233;
const SRC_DPP8_FETCH_INACTIVE: u32 = 234;
const SRC_SDWA: u32 = 249;
const SRC_DPP16: u32 = 250;
const SRC_LITERAL: u32 = 255;

/// The scalar address field of a global or scratch instruction that has none, where there is no
/// null register.
const NO_SCALAR_ADDRESS: u32 = 0x7f;

// Values of the field that tells the three formats with one layout apart.
const SEGMENT_FLAT: u32 = 0;
const SEGMENT_SCRATCH: u32 = 1;
const SEGMENT_GLOBAL: u32 = 2;

/// The inline constant, or the `dwords` registers, that a source field's code names.
fn operand_of_code(code: u32, dwords: u8, chip: &Chip) -> Operand {
    match u8::try_from(code) {
        Ok(code @ inline::ZERO..=inline::MINUS_SIXTEEN) => Operand::Inline(code),
        Ok(code @ inline::FIRST_FLOAT..=inline::LAST_FLOAT) => Operand::Inline(code),
        _ => Operand::Reg(Reg(renumber(code, chip) as u16), dwords),
    }
}

/// Converts between [`Reg`]'s numbers and the chip's, in either direction.
fn renumber(code: u32, chip: &Chip) -> u32 {
    let is_m0_or_null = code == Reg::M0.0.into() || code == Reg::NULL.0.into();
    match chip.generation {
        Generation::Gfx8 | Generation::Gfx9 | Generation::Gfx10_3 => code,
        // The two numbers differ in their lowest bit, and are exchanged.
        Generation::Gfx11 | Generation::Gfx12 => code ^ u32::from(is_m0_or_null),
    }
}

/// Where the opcodes of a short vector format start among VOP3's.
fn vop3_base(format: Format, generation: Generation) -> u16 {
    match format {
        Format::Vop2 => 0x100,
        Format::Vop1 => match generation {
            Generation::Gfx8 | Generation::Gfx9 => 0x140,
            Generation::Gfx10_3 | Generation::Gfx11 | Generation::Gfx12 => 0x180,
        },
        _ => 0,
    }
}

/// Whether its VOP3 form has a field for a second, scalar result in place of `abs` and `opsel`.
fn has_carry_out(opcode: Opcode) -> bool {
    opcode.info().defs.get(1) == Some(&crate::Type::Mask)
}

/// The named fields of the instruction that `words` are; none if it is not one that we know.
pub(crate) fn bit_fields(words: &[u32], chip: &Chip) -> Vec<BitField> {
    let Ok(reader) = decode::Reader::open(words, chip, 64) else { return Vec::new() };
    let mut fields = Vec::new();
    let mut add = |name: &'static str, first_bit, bits| {
        let value = layout::extract(words, first_bit, bits);
        fields.push(BitField { name: name.into(), first_bit, bits, value });
    };
    let mut word = 0;
    for layout in [reader.layout].into_iter().chain(reader.extension) {
        for (field, first, bits) in layout.places(chip) {
            add(field.into(), 32 * word + first, bits);
        }
        word += layout.words;
    }
    let rest = if reader.layout.format == Some(Format::Mimg) { "addresses" } else { "literal" };
    for word in word..words.len() as u8 {
        add(rest, 32 * word, 32);
    }
    fields.sort_by_key(|field| field.first_bit);
    fields
}

/// The field of each source of an LDS instruction.
fn lds_source_fields(opcode: crate::Opcode) -> [layout::Field; 3] {
    use layout::Field::{Addr, Data, Data1};
    if opcode.uses_gs_register() { [Data, Data1, Addr] } else { [Addr, Data, Data1] }
}
