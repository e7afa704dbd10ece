//! Decodes VOPD, which packs two simple vector instructions into one in wave32.
//!
//! The back end makes none and the emulator runs none, but Mesa's code has them, and `lint` must know what they touch.

use super::layout::extract;
use super::{SRC_LITERAL, renumber};
use crate::{Chip, Fields, Flags, Instruction, Opcode, Operand, Reg};

const MARK: u32 = 0b11_0010;

fn opcode(number: u32) -> Option<Opcode> {
    Some(match number {
        0 => Opcode::v_fmac_f32,
        1 => Opcode::v_fmaak_f32,
        2 => Opcode::v_fmamk_f32,
        3 => Opcode::v_mul_f32,
        4 => Opcode::v_add_f32,
        5 => Opcode::v_sub_f32,
        6 => Opcode::v_subrev_f32,
        7 => Opcode::v_mul_legacy_f32,
        8 => Opcode::v_mov_b32,
        9 => Opcode::v_cndmask_b32,
        10 => Opcode::v_max_f32,
        11 => Opcode::v_min_f32,
        16 => Opcode::v_add_u32,
        17 => Opcode::v_lshlrev_b32,
        18 => Opcode::v_and_b32,
        _ => return None,
    })
}

/// The two halves of the VOPD instruction that `words` starts with, and how many words it has.
pub fn decode_dual(words: &[u32], chip: &Chip) -> Option<([Instruction; 2], usize)> {
    let field = |first, bits| extract(words, first, bits);
    if !chip.has_vopd || field(26, 6) != MARK {
        return None;
    }
    let half = |number: u32, result: u32, first_bit: u8| {
        let opcode = opcode(number)?;
        let literal = Operand::Literal(field(64, 32));
        let result = Operand::vgprs(result as u16, 1);
        let first = match field(first_bit, 9) {
            code @ (128..=208 | 240..=248) => Operand::Inline(code as u8),
            SRC_LITERAL => literal,
            code => Operand::Reg(Reg(renumber(code, chip) as u16), 1),
        };
        let second = Operand::vgprs(field(first_bit + 9, 8) as u16, 1);
        let sources = match () {
            () if opcode.has(Flags::LITERAL_1) => [first, literal, second],
            () if opcode.has(Flags::LITERAL_2) => [first, second, literal],
            () if opcode.has(Flags::TIED) => [first, second, result],
            () => [first, second, Operand::Reg(Reg::VCC, 1)],
        };
        Some(Instruction::new(
            opcode,
            &[result],
            &sources[..opcode.info().srcs.len()],
            Fields::None,
        ))
    };
    let x_result = field(56, 8);
    // One result is even and the other odd, so the words leave the last bit of the second out.
    let y_result = field(49, 7) << 1 | !x_result & 1;
    let halves = [half(field(22, 4), x_result, 0)?, half(field(17, 5), y_result, 32)?];
    let has_literal = halves
        .iter()
        .flat_map(|half| &half.srcs)
        .any(|source| matches!(source, Operand::Literal(_)));
    let length = 2 + usize::from(has_literal);
    (length <= words.len()).then_some((halves, length))
}
