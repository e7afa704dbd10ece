//! Where each field of each format lies, on each generation.
//!
//! Bits are numbered through the whole instruction, so the second word begins at bit 32. The fields
//! have the names that tooltips show.

use core_pipeline::on;
use strum::{EnumCount, IntoStaticStr};

use self::Field::*;
use crate::{Chip, Format, Generation, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[rustfmt::skip]
pub enum Field {
    Encoding, Op, OpHigh, Imm, Sdst, Vdst, Src0, Src1, Src2, Src3, Vsrc1,
    Abs, Neg, NegHi, Opsel, OpselHi, OpselHi2, Clamp, Omod,
    Attribute, Channel, Wait, WaitVmem,
    Base, Data, Data1, Addr, Addr1, Addr2, Addr3, Addr4, Saddr, Resource, Sampler,
    Offset, Offset1, Soffset, HasImm, HasSoffset, HasAddr,
    Glc, Slc, Dlc, Scope, Hint, Gds, Offen, Idxen, Tfe, Lwe, Typed, DataFormat, Segment,
    Dmask, Unorm, R128, Layered, Dim, Nsa, A16, D16,
    Enabled, Target, Compressed, Done, ValidMask, Row,
    Control, FetchInactive, BoundCtrl, BankMask, RowMask, Lanes,
    Neg0, Abs0, Neg1, Abs1, Sel0, Sel1, Sext0, Sext1, Scalar0, Scalar1,
    DstSel, DstUnused, HasSdst,
}

const GENERATIONS: usize = Generation::ALL.len();

/// A field's first bit on each generation that has it, and its width.
struct Place(Field, [Option<u8>; GENERATIONS], u8);

/// As an index: the generation lacks the field.
const NO: u8 = u8::MAX;

/// A field that lies in the same place on every generation.
const fn at(field: Field, first: u8, bits: u8) -> Place {
    Place(field, [Some(first); GENERATIONS], bits)
}

pub struct Layout {
    /// `None` for an extension word.
    pub format: Option<Format>,
    pub words: u8,
    /// What the `Encoding` field holds on each generation.
    pub marks: [Option<u16>; GENERATIONS],
    places: &'static [Place],
    /// For each generation and field, its index in `places`, or [`NO`].
    indices: [[u8; Field::COUNT]; GENERATIONS],
}

impl Layout {
    /// Each field with its first bit and width.
    pub fn places(&self, chip: &Chip) -> impl Iterator<Item = (Field, u8, u8)> + use<> {
        let generation = chip.generation as usize;
        let present =
            move |Place(field, firsts, bits): &Place| Some((*field, firsts[generation]?, *bits));
        self.places.iter().filter_map(present)
    }

    /// A field's first bit and width, if the chip has it in this layout.
    pub fn place(&self, field: Field, chip: &Chip) -> Option<(u8, u8)> {
        let generation = chip.generation as usize;
        let index = self.indices[generation][field as usize];
        let Place(_, firsts, bits) = self.places.get(usize::from(index))?;
        Some((firsts[generation]?, *bits))
    }

    /// The layout in which `opcode` is written as an instruction of `format`.
    pub fn of(opcode: Opcode, format: Format, chip: &Chip) -> &'static Layout {
        let sharing = match format {
            Format::Global | Format::Scratch => Format::Flat,
            Format::Mtbuf => Format::Mubuf,
            _ => format,
        };
        let fits = |layout: &Layout, format| {
            layout.format == Some(format)
                && layout.marks[chip.generation as usize].is_some()
                && (!opcode.samples() || layout.place(Sampler, chip).is_some())
        };
        let find = |format| FORMATS.iter().find(|layout| fits(layout, format));
        find(format).or_else(|| find(sharing)).expect("every format has a layout")
    }

    /// The fields that name the parts of an image's address, where each part has its own.
    pub fn address_fields(&self, chip: &Chip) -> &'static [Field] {
        const ALL: &[Field] = &[Addr, Addr1, Addr2, Addr3, Addr4];
        let count = ALL.iter().take_while(|&&field| self.place(field, chip).is_some()).count();
        if count > 1 { &ALL[..count] } else { &[] }
    }

    /// The layout of an instruction that starts with `word`.
    pub fn recognise(word: u32, chip: &Chip) -> Option<&'static Layout> {
        FORMATS.iter().find(|layout| {
            let found = layout.place(Encoding, chip).map(|(first, _)| (word >> first) as u16);
            found.is_some() && found == layout.marks[chip.generation as usize]
        })
    }
}

/// No field crosses a word boundary. Missing words read as zero.
pub fn extract(words: &[u32], first: u8, bits: u8) -> u32 {
    let word = words.get(usize::from(first / 32)).copied().unwrap_or(0);
    (word >> (first % 32)) & (u32::MAX >> (32 - bits))
}

/// Makes [`Layout::indices`] at compile time, which spares a search for each field.
const fn index(places: &[Place]) -> [[u8; Field::COUNT]; GENERATIONS] {
    let mut indices = [[NO; Field::COUNT]; GENERATIONS];
    let mut step = 0;
    while step < GENERATIONS * places.len() {
        let index = step / GENERATIONS;
        let generation = step % GENERATIONS;
        let Place(field, firsts, _) = &places[index];
        if firsts[generation].is_some() {
            indices[generation][*field as usize] = index as u8;
        }
        step += 1;
    }
    indices
}

const fn layout(
    format: Format,
    words: u8,
    marks: [Option<u16>; GENERATIONS],
    places: &'static [Place],
) -> Layout {
    Layout { format: Some(format), words, marks, places, indices: index(places) }
}

const fn extension(places: &'static [Place]) -> Layout {
    Layout { format: None, words: 1, marks: [None; GENERATIONS], places, indices: index(places) }
}

const fn always(mark: u16) -> [Option<u16>; GENERATIONS] {
    [Some(mark); GENERATIONS]
}

const VOP3_MARKS: [Option<u16>; GENERATIONS] =
    on![Gfx8 Gfx9: 0b11_0100, Gfx10_3 Gfx11 Gfx12: 0b11_0101];

/// Where one mark is a prefix of another, the longer comes first.
#[rustfmt::skip]
static FORMATS: [Layout; 25] = [
    layout(Format::Vop1, 1, always(0b011_1111), &[
        at(Encoding, 25, 7), at(Op, 9, 8), at(Src0, 0, 9), at(Vdst, 17, 8),
    ]),
    layout(Format::Vopc, 1, always(0b011_1110), &[
        at(Encoding, 25, 7), at(Op, 17, 8), at(Src0, 0, 9), at(Vsrc1, 9, 8),
    ]),
    layout(Format::Vop2, 1, always(0), &[
        at(Encoding, 31, 1), at(Op, 25, 6), at(Src0, 0, 9), at(Vsrc1, 9, 8), at(Vdst, 17, 8),
    ]),
    layout(Format::Sop1, 1, always(0x17d), &[
        at(Encoding, 23, 9), at(Op, 8, 8), at(Src0, 0, 8), at(Sdst, 16, 7),
    ]),
    layout(Format::Sopc, 1, always(0x17e), &[
        at(Encoding, 23, 9), at(Op, 16, 7), at(Src0, 0, 8), at(Src1, 8, 8),
    ]),
    layout(Format::Sopp, 1, always(0x17f), &[
        at(Encoding, 23, 9), at(Op, 16, 7), at(Imm, 0, 16),
    ]),
    layout(Format::Sopk, 1, always(0b1011), &[
        at(Encoding, 28, 4), at(Op, 23, 5), at(Imm, 0, 16), at(Sdst, 16, 7),
    ]),
    layout(Format::Sop2, 1, always(0b10), &[
        at(Encoding, 30, 2), at(Op, 23, 7), at(Src0, 0, 8), at(Src1, 8, 8), at(Sdst, 16, 7),
    ]),
    layout(Format::Vop3p, 2, on![Gfx9: 0x1a7, Gfx10_3 Gfx11 Gfx12: 0x198], &[
        at(Encoding, 23, 9), at(Op, 16, 7), at(Vdst, 0, 8), at(NegHi, 8, 3), at(Opsel, 11, 3),
        at(OpselHi2, 14, 1), at(Clamp, 15, 1), at(Src0, 32, 9), at(Src1, 41, 9), at(Src2, 50, 9),
        at(OpselHi, 59, 2), at(Neg, 61, 3),
    ]),
    layout(Format::Vop3, 2, VOP3_MARKS, &[
        at(Encoding, 26, 6), at(Op, 16, 10), at(Vdst, 0, 8), at(Abs, 8, 3),
        Place(Opsel, on![Gfx9 Gfx10_3 Gfx11 Gfx12: 11], 4), at(Clamp, 15, 1), at(Src0, 32, 9),
        at(Src1, 41, 9), at(Src2, 50, 9), at(Omod, 59, 2), at(Neg, 61, 3),
    ]),
    layout(Format::Smem, 2, on![Gfx8 Gfx9: 0b11_0000, Gfx10_3 Gfx11: 0b11_1101], &[
        at(Encoding, 26, 6), at(Op, 18, 8), at(Base, 0, 6), at(Data, 6, 7), at(Offset, 32, 21),
        Place(Glc, on![Gfx8 Gfx9 Gfx10_3: 16, Gfx11: 14], 1),
        Place(Dlc, on![Gfx10_3: 14, Gfx11: 13], 1), Place(HasImm, on![Gfx8 Gfx9: 17], 1),
        Place(HasSoffset, on![Gfx9: 14], 1), Place(Soffset, on![Gfx9 Gfx10_3 Gfx11: 57], 7),
    ]),
    layout(Format::Vintrp, 1, on![Gfx8 Gfx9: 0b11_0101, Gfx10_3: 0b11_0010], &[
        at(Encoding, 26, 6), at(Op, 16, 2), at(Src0, 0, 8), at(Channel, 8, 2), at(Attribute, 10, 6),
        at(Vdst, 18, 8),
    ]),
    layout(Format::Vinterp, 2, on![Gfx11 Gfx12: 0xcd], &[
        at(Encoding, 24, 8), at(Op, 16, 7), at(Vdst, 0, 8), at(Wait, 8, 3), at(Opsel, 11, 4),
        at(Clamp, 15, 1), at(Src0, 32, 9), at(Src1, 41, 9), at(Src2, 50, 9), at(Neg, 61, 3),
    ]),
    layout(Format::Ldsdir, 1, on![Gfx11 Gfx12: 0xce], &[
        at(Encoding, 24, 8), at(Op, 20, 2), at(Vdst, 0, 8), at(Channel, 8, 2), at(Attribute, 10, 6),
        at(Wait, 16, 4), Place(WaitVmem, on![Gfx12: 23], 1),
    ]),
    layout(Format::Ds, 2, always(0b11_0110), &[
        at(Encoding, 26, 6), Place(Op, on![Gfx8 Gfx9: 17, Gfx10_3 Gfx11 Gfx12: 18], 8),
        at(Offset, 0, 8), at(Offset1, 8, 8),
        Place(Gds, on![Gfx8 Gfx9: 16, Gfx10_3 Gfx11: 17], 1), at(Addr, 32, 8),
        at(Data, 40, 8), at(Data1, 48, 8), at(Vdst, 56, 8),
    ]),
    layout(Format::Mubuf, 2, on![Gfx8 Gfx9 Gfx10_3 Gfx11: 0b11_1000], &[
        at(Encoding, 26, 6), at(Op, 18, 8), at(Offset, 0, 12),
        Place(Offen, on![Gfx8 Gfx9 Gfx10_3: 12, Gfx11: 54], 1),
        Place(Idxen, on![Gfx8 Gfx9 Gfx10_3: 13, Gfx11: 55], 1), at(Glc, 14, 1),
        Place(Slc, on![Gfx8 Gfx9: 17, Gfx10_3: 54, Gfx11: 12], 1),
        Place(Dlc, on![Gfx10_3: 15, Gfx11: 13], 1), at(Addr, 32, 8), at(Data, 40, 8),
        at(Resource, 48, 5), Place(Tfe, on![Gfx8 Gfx9 Gfx10_3: 55, Gfx11: 53], 1),
        at(Soffset, 56, 8),
    ]),
    layout(Format::Mtbuf, 2, on![Gfx8 Gfx9 Gfx10_3 Gfx11: 0b11_1010], &[
        at(Encoding, 26, 6), Place(Op, on![Gfx8 Gfx9 Gfx11: 15], 4), Place(Op, on![Gfx10_3: 16], 3),
        Place(OpHigh, on![Gfx10_3: 53], 1), at(Offset, 0, 12),
        Place(Offen, on![Gfx8 Gfx9 Gfx10_3: 12, Gfx11: 54], 1),
        Place(Idxen, on![Gfx8 Gfx9 Gfx10_3: 13, Gfx11: 55], 1), at(Glc, 14, 1),
        Place(Slc, on![Gfx8 Gfx9 Gfx10_3: 54, Gfx11: 12], 1),
        Place(Dlc, on![Gfx10_3: 15, Gfx11: 13], 1), at(DataFormat, 19, 7), at(Addr, 32, 8),
        at(Data, 40, 8), at(Resource, 48, 5), at(Soffset, 56, 8),
    ]),
    layout(Format::Mimg, 2, on![Gfx8 Gfx9 Gfx10_3 Gfx11: 0b11_1100], &[
        at(Encoding, 26, 6), Place(Op, on![Gfx8 Gfx9 Gfx10_3: 18], 7), Place(Op, on![Gfx11: 18], 8),
        Place(OpHigh, on![Gfx10_3: 0], 1), at(Dmask, 8, 4), Place(Nsa, on![Gfx10_3: 1], 2),
        Place(Nsa, on![Gfx11: 0], 1), Place(Dim, on![Gfx10_3: 3, Gfx11: 2], 3),
        Place(Layered, on![Gfx8 Gfx9: 14], 1), Place(R128, on![Gfx10_3 Gfx11: 15], 1),
        Place(Unorm, on![Gfx8 Gfx9 Gfx10_3: 12, Gfx11: 7], 1),
        Place(Glc, on![Gfx8 Gfx9 Gfx10_3: 13, Gfx11: 14], 1),
        Place(Slc, on![Gfx8 Gfx9 Gfx10_3: 25, Gfx11: 12], 1),
        Place(Dlc, on![Gfx10_3: 7, Gfx11: 13], 1),
        Place(Tfe, on![Gfx8 Gfx9 Gfx10_3: 16, Gfx11: 53], 1),
        Place(Lwe, on![Gfx8 Gfx9 Gfx10_3: 17, Gfx11: 54], 1),
        Place(A16, on![Gfx9: 15, Gfx10_3: 62, Gfx11: 16], 1),
        Place(D16, on![Gfx8 Gfx9 Gfx10_3: 63, Gfx11: 17], 1), at(Addr, 32, 8), at(Data, 40, 8),
        at(Resource, 48, 5), Place(Sampler, on![Gfx8 Gfx9 Gfx10_3: 53, Gfx11: 58], 5),
    ]),
    layout(Format::Flat, 2, on![Gfx8 Gfx9 Gfx10_3 Gfx11: 0b11_0111], &[
        at(Encoding, 26, 6), at(Op, 18, 7), Place(Offset, on![Gfx9 Gfx11: 0], 13),
        Place(Offset, on![Gfx10_3: 0], 12), Place(Segment, on![Gfx9 Gfx10_3: 14, Gfx11: 16], 2),
        Place(Glc, on![Gfx8 Gfx9 Gfx10_3: 16, Gfx11: 14], 1),
        Place(Slc, on![Gfx8 Gfx9 Gfx10_3: 17, Gfx11: 15], 1),
        Place(Dlc, on![Gfx10_3: 12, Gfx11: 13], 1), at(Addr, 32, 8), at(Data, 40, 8),
        Place(Saddr, on![Gfx9 Gfx10_3 Gfx11: 48], 7), Place(HasAddr, on![Gfx11: 55], 1),
        at(Vdst, 56, 8),
    ]),
    layout(Format::Exp, 2, on![Gfx8 Gfx9: 0b11_0001, Gfx10_3 Gfx11 Gfx12: 0b11_1110], &[
        at(Encoding, 26, 6), at(Enabled, 0, 4), at(Target, 4, 6),
        Place(Compressed, on![Gfx8 Gfx9 Gfx10_3: 10], 1), at(Done, 11, 1),
        Place(ValidMask, on![Gfx8 Gfx9 Gfx10_3: 12], 1), at(Src0, 32, 8), at(Src1, 40, 8),
        at(Src2, 48, 8), at(Src3, 56, 8), Place(Row, on![Gfx11 Gfx12: 13], 1),
    ]),
    // RDNA 4 lays all memory instructions out anew. AMD calls those of three words VBUFFER, VIMAGE,
    // VSAMPLE and VFLAT. A descriptor's field is two bits wider than here, and counts single SGPRs.
    layout(Format::Smem, 2, on![Gfx12: 0b11_1101], &[
        at(Encoding, 26, 6), at(Op, 13, 6), at(Base, 0, 6), at(Data, 6, 7), at(Scope, 21, 2),
        at(Hint, 23, 2), at(Offset, 32, 24), at(Soffset, 57, 7),
    ]),
    layout(Format::Mubuf, 3, on![Gfx12: 0b11_0001], &[
        at(Encoding, 26, 6), at(Op, 14, 7), at(Typed, 21, 1), at(Soffset, 0, 7), at(Tfe, 22, 1),
        at(Data, 32, 8), at(Resource, 43, 5), at(Scope, 50, 2), at(Hint, 52, 3),
        at(DataFormat, 55, 7), at(Offen, 62, 1), at(Idxen, 63, 1), at(Addr, 64, 8),
        at(Offset, 72, 24),
    ]),
    layout(Format::Mimg, 3, on![Gfx12: 0b11_0100], &[
        at(Encoding, 26, 6), at(Op, 14, 8), at(Dim, 0, 3), at(R128, 4, 1), at(D16, 5, 1),
        at(A16, 6, 1),        at(Dmask, 22, 4), at(Data, 32, 8), at(Resource, 43, 5), at(Scope, 50, 2), at(Hint, 52, 3),
        at(Tfe, 55, 1), at(Addr4, 56, 8), at(Addr, 64, 8), at(Addr1, 72, 8), at(Addr2, 80, 8),
        at(Addr3, 88, 8),
    ]),
    layout(Format::Mimg, 3, on![Gfx12: 0b11_1001], &[
        at(Encoding, 26, 6), at(Op, 14, 8), at(Dim, 0, 3), at(Tfe, 3, 1), at(D16, 5, 1),
        at(A16, 6, 1), at(Unorm, 13, 1), at(Dmask, 22, 4), at(Data, 32, 8), at(Lwe, 40, 1),
        at(Resource, 43, 5), at(Scope, 50, 2), at(Hint, 52, 3), at(Sampler, 57, 5),
        at(Addr, 64, 8), at(Addr1, 72, 8), at(Addr2, 80, 8), at(Addr3, 88, 8),
    ]),
    layout(Format::Flat, 3, on![Gfx12: 0b11_1011], &[
        at(Encoding, 26, 6), at(Op, 14, 8), at(Segment, 24, 2), at(Saddr, 0, 7), at(Vdst, 32, 8),
        at(HasAddr, 49, 1), at(Scope, 50, 2), at(Hint, 52, 3), at(Data, 55, 8), at(Addr, 64, 8),
        at(Offset, 72, 24),
    ]),
];

/// VOP3 with a carry out.
#[rustfmt::skip]
pub static VOP3B: Layout = layout(Format::Vop3, 2, VOP3_MARKS, &[
    at(Encoding, 26, 6), at(Op, 16, 10), at(Vdst, 0, 8), at(Sdst, 8, 7), at(Clamp, 15, 1),
    at(Src0, 32, 9), at(Src1, 41, 9), at(Src2, 50, 9), at(Omod, 59, 2), at(Neg, 61, 3),
]);

#[rustfmt::skip]
pub static DPP16: Layout = extension(&[
    at(Src0, 0, 8), at(Control, 8, 9), Place(FetchInactive, on![Gfx10_3 Gfx11 Gfx12: 18], 1),
    at(BoundCtrl, 19, 1), at(Neg0, 20, 1), at(Abs0, 21, 1), at(Neg1, 22, 1), at(Abs1, 23, 1),
    at(BankMask, 24, 4), at(RowMask, 28, 4),
]);

pub static DPP8: Layout =
    extension(&[at(Src0, 0, 8), Place(Lanes, on![Gfx10_3 Gfx11 Gfx12: 8], 24)]);

#[rustfmt::skip]
pub static SDWA: Layout = extension(&[
    at(Src0, 0, 8), at(DstSel, 8, 3), at(DstUnused, 11, 2), at(Clamp, 13, 1),
    Place(Omod, on![Gfx9 Gfx10_3: 14], 2), at(Sel0, 16, 3), at(Sext0, 19, 1), at(Neg0, 20, 1),
    at(Abs0, 21, 1), Place(Scalar0, on![Gfx9 Gfx10_3: 23], 1), at(Sel1, 24, 3), at(Sext1, 27, 1),
    at(Neg1, 28, 1), at(Abs1, 29, 1), Place(Scalar1, on![Gfx9 Gfx10_3: 31], 1),
]);

/// SDWA on a comparison, which has a scalar result in place of the destination's selection.
#[rustfmt::skip]
pub static SDWA_COMPARE: Layout = extension(&[
    at(Src0, 0, 8), Place(Sdst, on![Gfx9 Gfx10_3: 8], 7), Place(HasSdst, on![Gfx9 Gfx10_3: 15], 1),
    Place(Clamp, on![Gfx8: 13], 1), at(Sel0, 16, 3), at(Sext0, 19, 1), at(Neg0, 20, 1),
    at(Abs0, 21, 1), Place(Scalar0, on![Gfx9 Gfx10_3: 23], 1), at(Sel1, 24, 3), at(Sext1, 27, 1),
    at(Neg1, 28, 1), at(Abs1, 29, 1), Place(Scalar1, on![Gfx9 Gfx10_3: 31], 1),
]);
