//! The vector ALU, for instructions with a 64-bit integer operand.

use gcn_isa::Opcode::*;
use gcn_isa::{Action, Operand, Type};
use sim::mask::lanes;

use super::vector::holds;
use super::{Core, Outcome, not_emulated};
use crate::program::{Op, registers_of};
use crate::registers::{Scalar, Word};

impl Core<'_, '_> {
    /// One lane of an operand of one or two dwords.
    pub(super) fn read_lane(&self, operand: Operand, ty: Type, lane: usize) -> Scalar {
        if !operand.is_vgpr() {
            return self.read_scalar(operand, ty);
        }
        let mut value = 0;
        let mut poison = false;
        for vgpr in self.wave.registers.vgprs[registers_of(operand)].iter().rev() {
            let word = vgpr.get(lane);
            value = value << 32 | u64::from(word.value);
            poison |= word.poison;
        }
        Scalar::new(value, poison)
    }

    /// These are rare, so they run a lane at a time, in 128 bits that hold any of their values.
    pub(super) fn wide(&mut self, op: &Op) -> Outcome {
        let has_double = op.info.srcs.iter().chain(op.info.defs).any(|&ty| ty == Type::F64);
        if has_double || op.instruction.valu().clamp {
            return Err(not_emulated());
        }
        let mut mask = Scalar::from(0);
        for lane in lanes(self.exec) {
            let mut values = [0; 3];
            let mut poison = false;
            for (index, &ty) in op.info.srcs.iter().enumerate() {
                let source = self.read_lane(op.src(index), ty, lane);
                poison |= source.poison != 0;
                values[index] = match ty {
                    Type::I64 => i128::from(source.value as i64),
                    Type::I32 => i128::from(source.value as i32),
                    _ => source.value.into(),
                };
            }
            let [a, b, c] = values;
            let (result, bit) = match (op.opcode(), op.info.action) {
                (_, Action::Compare(condition)) => (0, holds(condition, Some(a.cmp(&b)))),
                (v_lshlrev_b64, _) => (b << (a & 63), false),
                (v_lshrrev_b64 | v_ashrrev_i64, _) => (b >> (a & 63), false),
                (v_mad_u64_u32 | v_mad_i64_i32, _) => {
                    let sum = a * b + c;
                    (sum, sum >> 64 & 1 != 0)
                }
                _ => return Err(not_emulated()),
            };
            mask =
                mask | Scalar { value: u64::from(bit) << lane, poison: u64::from(poison) << lane };
            if op.info.defs[0] != Type::Mask {
                let vgprs = &mut self.wave.registers.vgprs[registers_of(op.def(0))];
                for (half, vgpr) in vgprs.iter_mut().enumerate() {
                    vgpr.set(lane, Word { value: (result >> (32 * half)) as u32, poison });
                }
            }
        }
        if op.info.defs.contains(&Type::Mask) {
            self.write_lane_mask(op, mask, self.exec);
        }
        Ok(())
    }
}
