//! Decodes VOPD, which packs two simple vector instructions into one in wave32.
//!
//! The back end makes none and the emulator runs none, but Mesa's code has them, for the
//! disassembler and `lint` to read.

use super::layout::extract;
use super::{SRC_LITERAL, operand_of_code};
use crate::{Chip, Fields, Flags, Instruction, Opcode, Operand, Reg};

/// What the top six bits of the first word hold.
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
            SRC_LITERAL => literal,
            code => operand_of_code(code, 1, chip),
        };
        let second = Operand::vgprs(field(first_bit + 9, 8) as u16, 1);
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
    // The halves are called X and Y. X has its sources in the first word, and Y in the second.
    let x_result = field(56, 8);
    // One result is even and the other odd, so the words leave the last bit of the second out.
    let y_result = field(49, 7) << 1 | !x_result & 1;
    let x = half(field(22, 4), x_result, 0)?;
    let y = half(field(17, 5), y_result, 32)?;
    let halves = [x, y];
    let has_literal = halves
        .iter()
        .flat_map(|half| &half.srcs)
        .any(|source| matches!(source, Operand::Literal(_)));
    let length = 2 + usize::from(has_literal);
    (length <= words.len()).then_some((halves, length))
}
