//! The words of VOPD, which packs two vector instructions into one. [`crate::dual`] says which.

use core_listing::BitField;

use super::layout::extract;
use super::{SRC_LITERAL, operand_of_code, renumber};
use crate::dual::{literal, number_of, opcode_of, result};
use crate::{Chip, Fields, Flags, Instruction, Operand, Reg};

/// A field's name, its first bit and its width.
type Place = (&'static str, u8, u8);

/// Where the parts of one half lie.
struct HalfLayout {
    opcode: Place,
    first_source: Place,
    second_source: Place,
}

const X: HalfLayout = HalfLayout {
    opcode: ("opx", 22, 4),
    first_source: ("srcx0", 0, 9),
    second_source: ("vsrcx1", 9, 8),
};
const Y: HalfLayout = HalfLayout {
    opcode: ("opy", 17, 5),
    first_source: ("srcy0", 32, 9),
    second_source: ("vsrcy1", 41, 8),
};
const X_RESULT: Place = ("vdstx", 56, 8);
/// One result is even and the other odd, so the words leave the last bit of Y's out.
const Y_RESULT: Place = ("vdsty", 49, 7);
const LITERAL: Place = ("literal", 64, 32);
const ENCODING: Place = ("encoding", 26, 6);
/// What [`ENCODING`] holds.
const MARK: u32 = 0b11_0010;

/// The two halves of the VOPD instruction that `words` starts with, and how many words it has.
pub fn decode_dual(words: &[u32], chip: &Chip) -> Option<([Instruction; 2], usize)> {
    let field = |(_, first, bits): Place| extract(words, first, bits);
    if !chip.has_vopd || field(ENCODING) != MARK {
        return None;
    }
    let half = |layout: HalfLayout, result: u32| {
        let opcode = opcode_of(field(layout.opcode))?;
        let literal = Operand::Literal(field(LITERAL));
        let result = Operand::vgprs(result as u16, 1);
        let first = match field(layout.first_source) {
            SRC_LITERAL => literal,
            code => operand_of_code(code, 1, chip),
        };
        let second = Operand::vgprs(field(layout.second_source) as u16, 1);
        let sources = if opcode.has(Flags::LITERAL_1) {
            [first, literal, second]
        } else if opcode.has(Flags::LITERAL_2) {
            [first, second, literal]
        } else if opcode.has(Flags::TIED) {
            [first, second, result]
        } else {
            [first, second, Operand::Reg(Reg::VCC, 1)]
        };
        let sources = &sources[..opcode.info().srcs.len()];
        Some(Instruction::new(opcode, &[result], sources, Fields::None))
    };
    let x_result = field(X_RESULT);
    let y_result = field(Y_RESULT) << 1 | !x_result & 1;
    let halves = [half(X, x_result)?, half(Y, y_result)?];
    let length = 2 + usize::from(halves.iter().any(|half| literal(half).is_some()));
    (length <= words.len()).then_some((halves, length))
}

/// Appends the words of the halves that [`crate::dual::Half::pair`] gave.
pub fn encode_dual([x, y]: [&Instruction; 2], chip: &Chip, code: &mut Vec<u32>) {
    let mut words = [0; 2];
    let mut put = |(_, first, _): Place, value: u32| {
        words[usize::from(first / 32)] |= value << (first % 32);
    };
    put(ENCODING, MARK);
    put(X_RESULT, result(x) as u32);
    put(Y_RESULT, result(y) as u32 >> 1);
    for (half, layout) in [(x, X), (y, Y)] {
        put(layout.opcode, number_of(half.opcode).expect("a half has a dual opcode"));
        let first_source = match half.src(0) {
            Operand::Reg(reg, _) => renumber(reg.0.into(), chip),
            Operand::Inline(code) => code.into(),
            Operand::Literal(_) | Operand::Off => SRC_LITERAL,
        };
        put(layout.first_source, first_source);
        // A move has no second source, and `v_fmamk_f32` has its literal in between.
        let second_source = half.srcs.iter().skip(1).find_map(|source| source.reg());
        put(layout.second_source, second_source.map_or(0, |reg| reg.index() as u32));
    }
    code.extend(words);
    code.extend(literal(x).or(literal(y)));
}

/// The named fields of a VOPD instruction, from the lowest bit.
pub(crate) fn dual_bit_fields(words: &[u32]) -> Vec<BitField> {
    let halves = [X, Y].map(|half| [half.opcode, half.first_source, half.second_source]);
    let shared = [ENCODING, X_RESULT, Y_RESULT, LITERAL];
    let mut fields = Vec::new();
    for (name, first_bit, bits) in halves.into_iter().flatten().chain(shared) {
        if usize::from(first_bit / 32) < words.len() {
            let value = extract(words, first_bit, bits);
            fields.push(BitField { name: name.into(), first_bit, bits, value });
        }
    }
    fields.sort_by_key(|field| field.first_bit);
    fields
}
