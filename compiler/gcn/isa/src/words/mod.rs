//! Instructions to machine words and back. Both directions, and the tooltips, read one table of bit layouts.

mod decode;
mod dual;
mod encode;
mod layout;

use core_listing::BitField;

pub use decode::{DecodeError, decode};
pub use dual::decode_dual;
pub use encode::{EncodeError, encode};

use crate::{Chip, Format, Generation, Opcode, Reg};

// Codes of a source field that say that an extra word follows.
const SRC_DPP8: u32 = 233;
const SRC_DPP8_FETCH_INACTIVE: u32 = 234;
const SRC_SDWA: u32 = 249;
const SRC_DPP16: u32 = 250;
const SRC_LITERAL: u32 = 255;

/// The scalar address field of a global or scratch instruction that has none, where there is no null register.
const NO_SCALAR_ADDRESS: u32 = 0x7f;

/// Converts between [`Reg`]'s numbers and the chip's, in either direction.
fn renumber(code: u32, chip: &Chip) -> u32 {
    let is_m0_or_null = code == Reg::M0.0.into() || code == Reg::NULL.0.into();
    match chip.generation {
        Generation::Gfx8 | Generation::Gfx9 | Generation::Gfx10_3 => code,
        // The two numbers differ in their lowest bit, and are exchanged.
        Generation::Gfx11 => code ^ u32::from(is_m0_or_null),
    }
}

/// Where the opcodes of a short vector format start among VOP3's.
fn vop3_base(format: Format, generation: Generation) -> u16 {
    match format {
        Format::Vop2 => 0x100,
        Format::Vop1 => match generation {
            Generation::Gfx8 | Generation::Gfx9 => 0x140,
            Generation::Gfx10_3 | Generation::Gfx11 => 0x180,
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
    let (own, extra) = (reader.layout, reader.extension);
    let first_extra_bit = 32 * own.words;
    let places = own.places(chip).map(|(field, first, bits)| (field.into(), first, bits));
    let extra_places = extra.iter().flat_map(|layout| layout.places(chip));
    let mut fields: Vec<BitField> = places
        .chain(
            extra_places.map(|(field, first, bits)| (field.into(), first + first_extra_bit, bits)),
        )
        .map(|(name, first_bit, bits): (&'static str, u8, u8)| BitField {
            name: name.into(),
            first_bit,
            bits,
            value: layout::extract(words, first_bit, bits),
        })
        .collect();
    let described = usize::from(own.words) + usize::from(extra.is_some());
    let name = if own.format == Some(Format::Mimg) { "addresses" } else { "literal" };
    fields.extend((described..words.len()).map(|index| BitField {
        name: name.into(),
        first_bit: 32 * index as u8,
        bits: 32,
        value: words[index],
    }));
    fields.sort_by_key(|field| field.first_bit);
    fields
}
