//! The dot products of small integers that are packed into a dword.

use crate::AluOp;
use crate::eval::{mask, to_signed};

/// How a dot product reads its two factors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackedDot {
    /// Of each component: 8 or 16.
    pub bits: u8,
    pub are_signed: [bool; 2],
}

const OPCODES: [(AluOp, PackedDot); 5] = [
    (AluOp::Sdot4x8Iadd, PackedDot { bits: 8, are_signed: [true, true] }),
    (AluOp::Udot4x8Uadd, PackedDot { bits: 8, are_signed: [false, false] }),
    (AluOp::Sudot4x8Iadd, PackedDot { bits: 8, are_signed: [true, false] }),
    (AluOp::Sdot2x16Iadd, PackedDot { bits: 16, are_signed: [true, true] }),
    (AluOp::Udot2x16Uadd, PackedDot { bits: 16, are_signed: [false, false] }),
];

impl PackedDot {
    /// `None` if the opcode is no such product.
    pub fn of(op: AluOp) -> Option<PackedDot> {
        OPCODES.iter().find(|(known, _)| *known == op).map(|&(_, dot)| dot)
    }

    pub fn opcode(self) -> Option<AluOp> {
        OPCODES.iter().find(|(_, known)| *known == self).map(|&(op, _)| op)
    }

    /// Where each component starts.
    pub fn first_bits(self) -> impl Iterator<Item = u32> {
        (0..32).step_by(self.bits.into())
    }

    /// The sum of the products, without rounding or wrapping.
    pub(crate) fn evaluate(self, factors: [u64; 2]) -> i64 {
        let component = |side: usize, first_bit: u32| {
            let field = factors[side] >> first_bit & mask(self.bits);
            if self.are_signed[side] { to_signed(field, self.bits) } else { field as i64 }
        };
        self.first_bits().map(|first_bit| component(0, first_bit) * component(1, first_bit)).sum()
    }
}
