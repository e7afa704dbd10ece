//! The WMMA instructions, which multiply matrices that are spread over a wave.

use crate::chip::{MatrixProduct, MatrixTypes};
use crate::{Chip, Instruction, Opcode, Valu};

const OPCODES: [(Opcode, MatrixTypes); 3] = [
    (Opcode::v_wmma_f32_16x16x16_f16, MatrixTypes::HalvesToFloats),
    (Opcode::v_wmma_f16_16x16x16_f16, MatrixTypes::HalvesToHalves),
    (Opcode::v_wmma_i32_16x16x16_iu8, MatrixTypes::BytesToIntegers),
];

impl Opcode {
    /// The instruction that multiplies matrices of these types.
    pub fn multiplying(types: MatrixTypes) -> Opcode {
        let row = OPCODES.iter().find(|&&(_, known)| known == types);
        row.expect("every kind of product has an instruction").0
    }

    /// `None` if it multiplies no matrices.
    pub fn matrix_types(self) -> Option<MatrixTypes> {
        OPCODES.iter().find(|&&(opcode, _)| opcode == self).map(|&(_, types)| types)
    }

    /// For how long a matrix product keeps the vector ALU busy. It does not work in passes.
    pub fn matrix_cycles(self, chip: &Chip) -> Option<u32> {
        Some(chip.matrix_unit()?.cycles(self.matrix_types()?))
    }

    /// Whether `neg_lo` says which of its two factors are signed, and negates nothing.
    pub fn has_sign_bits(self) -> bool {
        matches!(self, Opcode::v_dot4_i32_iu8 | Opcode::v_wmma_i32_16x16x16_iu8)
    }
}

impl Valu {
    /// The modifiers of a dot product or a matrix product.
    pub fn of_product(opcode: Opcode, [a_is_signed, b_is_signed]: [bool; 2], clamp: bool) -> Valu {
        let sign_bits = u8::from(a_is_signed) | u8::from(b_is_signed) << 1;
        let neg = if opcode.has_sign_bits() { sign_bits } else { 0 };
        Valu { neg, opsel_hi: 0b111, clamp, ..Valu::default() }
    }
}

impl Instruction {
    /// What it computes, if it is a matrix product.
    pub fn matrix_product(&self, chip: &Chip, wave_size: u32) -> Option<MatrixProduct> {
        let valu = self.valu();
        let sign_bits = if self.opcode.has_sign_bits() { valu.neg } else { 0 };
        Some(MatrixProduct {
            types: self.opcode.matrix_types()?,
            unit: chip.matrix_unit()?,
            wave_size: wave_size as u8,
            a_is_signed: sign_bits & 1 != 0,
            b_is_signed: sign_bits & 2 != 0,
            saturates: valu.clamp,
        })
    }
}
