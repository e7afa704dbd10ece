//! Floating point on the scalar unit, where it takes more than a row of `emit/opcodes.rs`.
//!
//! A scalar instruction has no modifiers, so a sign or a clamp costs instructions of its own.

use aco::{Opcode, Operand};
use nir::AluOp::{self, *};

use super::alu::{HALF_MINUS_ONE, HALF_ONE};
use crate::emit::Emitter;

/// Whether [`recipe`] does an operation whose operands have so many bits.
pub fn has_recipe(op: AluOp, bits: u8) -> bool {
    matches!((op, bits), (Fneg | Fabs | Fsat, _) | (Ffma, 16) | (F2f16Rtz, 32))
}

pub fn recipe(e: &mut Emitter, op: AluOp, bits: u8, operands: &[Operand]) -> Operand {
    use Opcode::*;
    let x = operands[0];
    match (op, bits) {
        // A product, so that the optimiser can make a modifier of it for a vector instruction.
        (Fneg, 16) => e.salu(s_mul_f16, &[HALF_MINUS_ONE.into(), x]),
        (Fneg, _) => e.salu(s_mul_f32, &[Operand::f32(-1.0), x]),
        (Fabs, _) => e.and(x, (1u32 << (bits - 1)) - 1),
        // The maximum comes first, so that a NaN becomes zero.
        (Fsat, 16) => {
            let positive = e.salu(s_max_f16, &[Operand::ZERO, x]);
            e.salu(s_min_f16, &[HALF_ONE.into(), positive])
        }
        (Fsat, _) => {
            let positive = e.salu(s_max_f32, &[Operand::ZERO, x]);
            e.salu(s_min_f32, &[Operand::f32(1.0), positive])
        }
        (Ffma, _) => e.salu(s_fmac_f16, operands),
        (F2f16Rtz, _) => e.salu(s_cvt_pk_rtz_f16_f32, &[x, Operand::ZERO]),
        _ => unreachable!("{} has no scalar recipe", op.name()),
    }
}
