//! Where each field of each format lies, on each generation.

use strum::{EnumCount, IntoStaticStr};

use self::Field::*;
use crate::{Format, GfxLevel};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[rustfmt::skip]
pub enum Field {
    Encoding, Op, OpHigh, Imm, Sdst, Vdst, Src0, Src1, Src2, Src3, Vsrc1,
    Abs, Neg, NegHi, Opsel, OpselHi, OpselHi2, Clamp, Omod,
    Attribute, Channel, Wait,
    Base, Data, Data1, Addr, Saddr, Resource, Sampler, Offset, Offset1, Soffset, HasImm, HasSoffset, HasAddr,
    Glc, Slc, Dlc, Gds, Offen, Idxen, Tfe, Lwe, DataFormat, Segment,
    Dmask, Unorm, Layered, Dim, Nsa, A16, D16,
    Enabled, Target, Compressed, Done, ValidMask,
    Control, FetchInactive, BoundCtrl, BankMask, RowMask, Lanes,
    Neg0, Abs0, Neg1, Abs1, Sel0, Sel1, Sext0, Sext1, Scalar0, Scalar1, DstSel, DstUnused, HasSdst,
}

/// A field's first bit on each generation, and its width.
struct Place(Field, [u8; 4], u8);

/// The generation lacks the field.
const NO: u8 = u8::MAX;

const fn at(field: Field, first: u8, bits: u8) -> Place {
    Place(field, [first; 4], bits)
}

pub struct Layout {
    /// `None` for an extension word.
    pub format: Option<Format>,
    pub words: u8,
    /// What the `Encoding` field holds on each generation.
    pub marks: [Option<u16>; 4],
    places: &'static [Place],
    /// For each generation and field, its index in `places`, or [`NO`].
    indices: [[u8; Field::COUNT]; 4],
}

impl Layout {
    /// Each field with its first bit and width.
    pub fn places(&self, level: GfxLevel) -> impl Iterator<Item = (Field, u8, u8)> + use<> {
        let present = move |Place(field, firsts, bits): &Place| {
            Some((*field, firsts[level as usize], *bits)).filter(|place| place.1 != NO)
        };
        self.places.iter().filter_map(present)
    }

    pub fn place(&self, field: Field, level: GfxLevel) -> Option<(u8, u8)> {
        let Place(_, firsts, bits) =
            self.places.get(usize::from(self.indices[level as usize][field as usize]))?;
        Some((firsts[level as usize], *bits))
    }

    pub fn of(format: Format) -> &'static Layout {
        let format = if format.is_flat_like() { Format::Flat } else { format };
        FORMATS
            .iter()
            .find(|layout| layout.format == Some(format))
            .expect("every format has a layout")
    }

    /// The layout of an instruction that starts with `word`.
    pub fn recognise(word: u32, level: GfxLevel) -> Option<&'static Layout> {
        FORMATS.iter().find(|layout| {
            let found = layout.place(Encoding, level).map(|(first, _)| (word >> first) as u16);
            found.is_some() && found == layout.marks[level as usize]
        })
    }
}

/// No field crosses a word boundary. Missing words read as zero.
pub fn extract(words: &[u32], first: u8, bits: u8) -> u32 {
    let word = words.get(usize::from(first / 32)).copied().unwrap_or(0);
    (word >> (first % 32)) & (u32::MAX >> (32 - bits))
}

const fn index(places: &[Place]) -> [[u8; Field::COUNT]; 4] {
    let (mut indices, mut step) = ([[NO; Field::COUNT]; 4], 0);
    while step < 4 * places.len() {
        let (Place(field, firsts, _), level) = (&places[step / 4], step % 4);
        if firsts[level] != NO {
            indices[level][*field as usize] = (step / 4) as u8;
        }
        step += 1;
    }
    indices
}

const fn layout(
    format: Format,
    words: u8,
    marks: [Option<u16>; 4],
    places: &'static [Place],
) -> Layout {
    Layout { format: Some(format), words, marks, places, indices: index(places) }
}

const fn extension(places: &'static [Place]) -> Layout {
    Layout { format: None, words: 1, marks: [None; 4], places, indices: index(places) }
}

const fn always(mark: u16) -> [Option<u16>; 4] {
    [Some(mark); 4]
}

const fn gcn_rdna(gcn: u16, rdna: u16) -> [Option<u16>; 4] {
    [Some(gcn), Some(gcn), Some(rdna), Some(rdna)]
}

/// Where one mark is a prefix of another, the longer comes first.
#[rustfmt::skip]
static FORMATS: [Layout; 20] = [
    layout(Format::Vop1, 1, always(0b011_1111), &[at(Encoding, 25, 7), at(Op, 9, 8), at(Src0, 0, 9), at(Vdst, 17, 8)]),
    layout(Format::Vopc, 1, always(0b011_1110), &[at(Encoding, 25, 7), at(Op, 17, 8), at(Src0, 0, 9), at(Vsrc1, 9, 8)]),
    layout(Format::Vop2, 1, always(0), &[
        at(Encoding, 31, 1), at(Op, 25, 6), at(Src0, 0, 9), at(Vsrc1, 9, 8), at(Vdst, 17, 8),
    ]),
    layout(Format::Sop1, 1, always(0x17d), &[at(Encoding, 23, 9), at(Op, 8, 8), at(Src0, 0, 8), at(Sdst, 16, 7)]),
    layout(Format::Sopc, 1, always(0x17e), &[at(Encoding, 23, 9), at(Op, 16, 7), at(Src0, 0, 8), at(Src1, 8, 8)]),
    layout(Format::Sopp, 1, always(0x17f), &[at(Encoding, 23, 9), at(Op, 16, 7), at(Imm, 0, 16)]),
    layout(Format::Sopk, 1, always(0b1011), &[at(Encoding, 28, 4), at(Op, 23, 5), at(Imm, 0, 16), at(Sdst, 16, 7)]),
    layout(Format::Sop2, 1, always(0b10), &[
        at(Encoding, 30, 2), at(Op, 23, 7), at(Src0, 0, 8), at(Src1, 8, 8), at(Sdst, 16, 7),
    ]),
    layout(Format::Vop3p, 2, [None, Some(0x1a7), Some(0x198), Some(0x198)], &[
        at(Encoding, 23, 9), at(Op, 16, 7), at(Vdst, 0, 8), at(NegHi, 8, 3), at(Opsel, 11, 3), at(OpselHi2, 14, 1),
        at(Clamp, 15, 1), at(Src0, 32, 9), at(Src1, 41, 9), at(Src2, 50, 9), at(OpselHi, 59, 2), at(Neg, 61, 3),
    ]),
    layout(Format::Vop3, 2, gcn_rdna(0b11_0100, 0b11_0101), &[
        at(Encoding, 26, 6), at(Op, 16, 10), at(Vdst, 0, 8), at(Abs, 8, 3), Place(Opsel, [NO, 11, 11, 11], 4),
        at(Clamp, 15, 1), at(Src0, 32, 9), at(Src1, 41, 9), at(Src2, 50, 9), at(Omod, 59, 2), at(Neg, 61, 3),
    ]),
    layout(Format::Smem, 2, gcn_rdna(0b11_0000, 0b11_1101), &[
        at(Encoding, 26, 6), at(Op, 18, 8), at(Base, 0, 6), at(Data, 6, 7), at(Offset, 32, 21),
        Place(Glc, [16, 16, 16, 14], 1), Place(Dlc, [NO, NO, 14, 13], 1), Place(HasImm, [17, 17, NO, NO], 1),
        Place(HasSoffset, [NO, 14, NO, NO], 1), Place(Soffset, [NO, 57, 57, 57], 7),
    ]),
    layout(Format::Vintrp, 1, [Some(0b11_0101), Some(0b11_0101), Some(0b11_0010), None], &[
        at(Encoding, 26, 6), at(Op, 16, 2), at(Src0, 0, 8), at(Channel, 8, 2), at(Attribute, 10, 6), at(Vdst, 18, 8),
    ]),
    layout(Format::Vinterp, 2, [None, None, None, Some(0xcd)], &[
        at(Encoding, 24, 8), at(Op, 16, 7), at(Vdst, 0, 8), at(Wait, 8, 3), at(Opsel, 11, 4), at(Clamp, 15, 1),
        at(Src0, 32, 9), at(Src1, 41, 9), at(Src2, 50, 9), at(Neg, 61, 3),
    ]),
    layout(Format::Ldsdir, 1, [None, None, None, Some(0xce)], &[
        at(Encoding, 24, 8), at(Op, 20, 2), at(Vdst, 0, 8), at(Channel, 8, 2), at(Attribute, 10, 6), at(Wait, 16, 4),
    ]),
    layout(Format::Ds, 2, always(0b11_0110), &[
        at(Encoding, 26, 6), Place(Op, [17, 17, 18, 18], 8), at(Offset, 0, 8), at(Offset1, 8, 8),
        Place(Gds, [16, 16, 17, 17], 1), at(Addr, 32, 8), at(Data, 40, 8), at(Data1, 48, 8), at(Vdst, 56, 8),
    ]),
    layout(Format::Mubuf, 2, always(0b11_1000), &[
        at(Encoding, 26, 6), at(Op, 18, 8), at(Offset, 0, 12), Place(Offen, [12, 12, 12, 54], 1),
        Place(Idxen, [13, 13, 13, 55], 1), at(Glc, 14, 1), Place(Slc, [17, 17, 54, 12], 1),
        Place(Dlc, [NO, NO, 15, 13], 1), at(Addr, 32, 8), at(Data, 40, 8), at(Resource, 48, 5),
        Place(Tfe, [55, 55, 55, 53], 1), at(Soffset, 56, 8),
    ]),
    layout(Format::Mtbuf, 2, always(0b11_1010), &[
        at(Encoding, 26, 6), Place(Op, [15, 15, NO, 15], 4), Place(Op, [NO, NO, 16, NO], 3),
        Place(OpHigh, [NO, NO, 53, NO], 1), at(Offset, 0, 12),
        Place(Offen, [12, 12, 12, 54], 1), Place(Idxen, [13, 13, 13, 55], 1), at(Glc, 14, 1),
        Place(Slc, [54, 54, 54, 12], 1), Place(Dlc, [NO, NO, 15, 13], 1), at(DataFormat, 19, 7), at(Addr, 32, 8),
        at(Data, 40, 8), at(Resource, 48, 5), at(Soffset, 56, 8),
    ]),
    layout(Format::Mimg, 2, always(0b11_1100), &[
        at(Encoding, 26, 6), Place(Op, [18, 18, 18, NO], 7), Place(Op, [NO, NO, NO, 18], 8),
        Place(OpHigh, [NO, NO, 0, NO], 1), at(Dmask, 8, 4),
        Place(Nsa, [NO, NO, 1, NO], 2), Place(Nsa, [NO, NO, NO, 0], 1), Place(Dim, [NO, NO, 3, 2], 3),
        Place(Layered, [14, 14, NO, NO], 1), Place(Unorm, [12, 12, 12, 7], 1), Place(Glc, [13, 13, 13, 14], 1),
        Place(Slc, [25, 25, 25, 12], 1), Place(Dlc, [NO, NO, 7, 13], 1), Place(Tfe, [16, 16, 16, 53], 1),
        Place(Lwe, [17, 17, 17, 54], 1), Place(A16, [NO, 15, 62, 16], 1), Place(D16, [63, 63, 63, 17], 1),
        at(Addr, 32, 8), at(Data, 40, 8), at(Resource, 48, 5), Place(Sampler, [53, 53, 53, 58], 5),
    ]),
    layout(Format::Flat, 2, always(0b11_0111), &[
        at(Encoding, 26, 6), at(Op, 18, 7), Place(Offset, [NO, 0, NO, 0], 13), Place(Offset, [NO, NO, 0, NO], 12),
        Place(Segment, [NO, 14, 14, 16], 2), Place(Glc, [16, 16, 16, 14], 1), Place(Slc, [17, 17, 17, 15], 1),
        Place(Dlc, [NO, NO, 12, 13], 1), at(Addr, 32, 8), at(Data, 40, 8), Place(Saddr, [NO, 48, 48, 48], 7),
        Place(HasAddr, [NO, NO, NO, 55], 1), at(Vdst, 56, 8),
    ]),
    layout(Format::Exp, 2, gcn_rdna(0b11_0001, 0b11_1110), &[
        at(Encoding, 26, 6), at(Enabled, 0, 4), at(Target, 4, 6), Place(Compressed, [10, 10, 10, NO], 1),
        at(Done, 11, 1), Place(ValidMask, [12, 12, 12, NO], 1),
        at(Src0, 32, 8), at(Src1, 40, 8), at(Src2, 48, 8), at(Src3, 56, 8),
    ]),
];

/// VOP3 with a carry out.
#[rustfmt::skip]
pub static VOP3B: Layout = layout(Format::Vop3, 2, gcn_rdna(0b11_0100, 0b11_0101), &[
    at(Encoding, 26, 6), at(Op, 16, 10), at(Vdst, 0, 8), at(Sdst, 8, 7), at(Clamp, 15, 1),
    at(Src0, 32, 9), at(Src1, 41, 9), at(Src2, 50, 9), at(Omod, 59, 2), at(Neg, 61, 3),
]);

#[rustfmt::skip]
pub static DPP16: Layout = extension(&[
    at(Src0, 0, 8), at(Control, 8, 9), Place(FetchInactive, [NO, NO, 18, 18], 1), at(BoundCtrl, 19, 1),
    at(Neg0, 20, 1), at(Abs0, 21, 1), at(Neg1, 22, 1), at(Abs1, 23, 1), at(BankMask, 24, 4), at(RowMask, 28, 4),
]);

pub static DPP8: Layout = extension(&[at(Src0, 0, 8), Place(Lanes, [NO, NO, 8, 8], 24)]);

#[rustfmt::skip]
pub static SDWA: Layout = extension(&[
    at(Src0, 0, 8), at(DstSel, 8, 3), at(DstUnused, 11, 2), at(Clamp, 13, 1), Place(Omod, [NO, 14, 14, NO], 2),
    at(Sel0, 16, 3), at(Sext0, 19, 1), at(Neg0, 20, 1), at(Abs0, 21, 1), Place(Scalar0, [NO, 23, 23, NO], 1),
    at(Sel1, 24, 3), at(Sext1, 27, 1), at(Neg1, 28, 1), at(Abs1, 29, 1), Place(Scalar1, [NO, 31, 31, NO], 1),
]);

/// SDWA on a comparison, which has a scalar result in place of the destination's selection.
#[rustfmt::skip]
pub static SDWA_COMPARE: Layout = extension(&[
    at(Src0, 0, 8), Place(Sdst, [NO, 8, 8, NO], 7), Place(HasSdst, [NO, 15, 15, NO], 1),
    Place(Clamp, [13, NO, NO, NO], 1),
    at(Sel0, 16, 3), at(Sext0, 19, 1), at(Neg0, 20, 1), at(Abs0, 21, 1), Place(Scalar0, [NO, 23, 23, NO], 1),
    at(Sel1, 24, 3), at(Sext1, 27, 1), at(Neg1, 28, 1), at(Abs1, 29, 1), Place(Scalar1, [NO, 31, 31, NO], 1),
]);
