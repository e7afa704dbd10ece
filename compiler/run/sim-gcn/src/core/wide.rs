//! The vector ALU, for instructions with a 64-bit operand.

use gcn_isa::Opcode::*;
use gcn_isa::{Action, Operand, Type};
use sim::mask::lanes;

use super::compare::holds;
use super::{Core, Outcome, double, not_emulated};
use crate::program::{Op, first_register, registers_of};
use crate::registers::{MAX_LANES, Scalar, Vector};

/// An operand of one or two dwords.
pub struct WideLanes {
    values: [u64; MAX_LANES],
    /// The poisoned lanes of a vector operand, and the poisoned bits of a scalar one.
    poisoned_lanes: u64,
    poisoned_bits: u64,
}

impl WideLanes {
    pub fn get(&self, lane: usize) -> Scalar {
        let whole = Scalar::new(self.values[lane], self.poisoned_lanes >> lane & 1 != 0);
        Scalar { poison: whole.poison | self.poisoned_bits, ..whole }
    }

    fn poison(&self) -> u64 {
        if self.poisoned_bits == 0 { self.poisoned_lanes } else { u64::MAX }
    }
}

impl Core<'_, '_> {
    pub(super) fn read_wide(&self, operand: Operand, ty: Type) -> WideLanes {
        if !operand.is_vgpr() {
            let Scalar { value, poison } = self.read_scalar(operand, ty);
            return WideLanes {
                values: [value; MAX_LANES],
                poisoned_lanes: 0,
                poisoned_bits: poison,
            };
        }
        let mut wide = WideLanes { values: [0; MAX_LANES], poisoned_lanes: 0, poisoned_bits: 0 };
        for vgpr in self.wave.registers.vgprs[registers_of(operand)].iter().rev() {
            for (value, &word) in wide.values.iter_mut().zip(&vgpr.values) {
                *value = *value << 32 | u64::from(word);
            }
            wide.poisoned_lanes |= vgpr.poison;
        }
        wide
    }

    #[inline(never)]
    pub(super) fn wide(&mut self, op: &Op) -> Outcome {
        if op.instruction.valu().clamp {
            return Err(not_emulated());
        }
        let is_signed = op.info.srcs[0] == Type::I64;
        match (op.opcode(), op.info.action) {
            (_, Action::Compare(condition)) if is_signed => {
                self.run_wide(op, |a, b, _| (0, holds(condition, (a as i64).cmp(&(b as i64)))))
            }
            (_, Action::Compare(condition)) => {
                self.run_wide(op, |a, b, _| (0, holds(condition, a.cmp(&b))))
            }
            (v_lshlrev_b64, _) => self.run_wide(op, |a, b, _| (b << (a & 63), false)),
            (v_lshrrev_b64, _) => self.run_wide(op, |a, b, _| (b >> (a & 63), false)),
            (v_ashrrev_i64, _) => {
                self.run_wide(op, |a, b, _| ((b as i64 >> (a & 63)) as u64, false))
            }
            (v_mad_u64_u32, _) => self.run_wide(op, |a, b, c| (a * b).overflowing_add(c)),
            (v_mad_i64_i32, _) => self.run_wide(op, |a, b, c| {
                let sum = i128::from(a as i32) * i128::from(b as i32) + i128::from(c as i64);
                (sum as u64, sum < 0)
            }),
            _ => return Err(not_emulated()),
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn double(&mut self, op: &Op, plan: &double::Plan) {
        self.run_wide(op, |a, b, c| plan.run([a, b, c]));
        if let Some(meter) = &mut self.context.meter
            && op.info.defs[0] == Type::F64
        {
            let [low, high] =
                [0, 1].map(|it| &self.wave.registers.vgprs[first_register(op.def(0)) + it]);
            let floats = sim::float::narrowed_doubles(&low.values, &high.values);
            meter.look_for_nans(&floats, self.exec & !high.poison & !self.wave.helpers);
        }
    }

    /// `operation` gives a lane's result, and its bit of the mask.
    fn run_wide(&mut self, op: &Op, operation: impl Fn(u64, u64, u64) -> (u64, bool)) {
        let source =
            |index| self.read_wide(op.src(index), *op.info.srcs.get(index).unwrap_or(&Type::B32));
        let (a, b, c) = (source(0), source(1), source(2));
        let poison = a.poison() | b.poison() | c.poison();
        let [low, high, _]: &mut [Vector; 3] = &mut self.staging.sources;
        let mut mask = 0;
        for lane in lanes(self.exec) {
            let (result, bit) = operation(a.values[lane], b.values[lane], c.values[lane]);
            low.values[lane] = result as u32;
            high.values[lane] = (result >> 32) as u32;
            mask |= u64::from(bit) << lane;
        }
        if op.info.defs[0] != Type::Mask {
            let vgprs = &mut self.wave.registers.vgprs[registers_of(op.def(0))];
            for (vgpr, half) in vgprs.iter_mut().zip([low, high]) {
                vgpr.merge(&half.values, poison, self.exec);
            }
        }
        if op.info.defs.contains(&Type::Mask) {
            self.write_lane_mask(op, Scalar { value: mask, poison }, self.exec);
        }
    }
}
