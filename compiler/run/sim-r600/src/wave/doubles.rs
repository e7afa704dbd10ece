//! The ALU instructions on doubles, whose slots each read or give one dword.
//! [`AluOp::is_double`] says which.

use core_pipeline::float::from_double;
use r600_isa::{Alu, AluOp, Src, Unit};
use sim::{Result, float};

use super::alu::Issue;
use super::{Environment, Wave};
use crate::lanes::Lanes;

/// The bits of the result. One of 32 bits counts as a low dword.
type Operation = fn([f64; 3]) -> u64;

fn operation(op: AluOp) -> Option<Operation> {
    use AluOp::*;
    Some(match op {
        Add64 => |[a, b, _]| double(a + b),
        Mul64 => |[a, b, _]| double(a * b),
        Fma64 => |[a, b, c]| double(libm::fma(a, b, c)),
        Min64 => |[a, b, _]| double(libm::fminimum_num(a, b)),
        Max64 => |[a, b, _]| double(libm::fmaximum_num(a, b)),
        Fract64 => |[a, ..]| double(a - a.floor()),
        Recip64 => |[a, ..]| double(1.0 / a),
        Recipsqrt64 => |[a, ..]| double(1.0 / a.sqrt()),
        Sqrt64 => |[a, ..]| double(a.sqrt()),
        Sete64 => |[a, b, _]| boolean(a == b),
        Setne64 => |[a, b, _]| boolean(a != b),
        Setgt64 => |[a, b, _]| boolean(a > b),
        Setge64 => |[a, b, _]| boolean(a >= b),
        Flt64ToFlt32 => |[a, ..]| float::flush(from_double(a, 32) as u32).into(),
        // The float is where a high dword would be.
        Flt32ToFlt64 => |[a, ..]| double(f32::from_bits((a.to_bits() >> 32) as u32).into()),
        _ => return None,
    })
}

fn double(value: f64) -> u64 {
    from_double(value, 64)
}

fn boolean(holds: bool) -> u64 {
    if holds { u64::MAX } else { 0 }
}

impl Wave<'_> {
    /// The dword of the result that belongs to the instruction's slot.
    pub(super) fn evaluate_double(
        &self,
        alu: &Alu,
        issue: Issue,
        env: &Environment,
        staged: &mut Lanes,
    ) -> Result<Lanes> {
        let not_emulated = || self.error(format_args!("{} is not emulated", alu.op.name()));
        let operation = operation(alu.op).ok_or_else(not_emulated)?;
        if alu.clamp || alu.scale != r600_isa::OutputScale::None {
            return Err(self.error("an output modifier on a double is not emulated"));
        }

        let mut result = Lanes::from_fn(|_| 0);
        let mut operands = [[0; 3]; 64];
        for (index, dwords) in self.double_sources(alu, issue)?.into_iter().enumerate() {
            for src in dwords {
                let dword = self.source(src, issue, env, staged)?;
                result.taint |= dword.taint;
                for (operands, bits) in operands.iter_mut().zip(dword.bits) {
                    operands[index] = operands[index] << 32 | u64::from(bits);
                }
            }
        }
        let shift = 32 * (alu.slot as usize % 2);
        for (bits, operands) in result.bits.iter_mut().zip(operands) {
            *bits = (operation(operands.map(f64::from_bits)) >> shift) as u32;
        }
        Ok(result)
    }

    /// The high and the low dword of each operand.
    fn double_sources<'g>(&self, alu: &'g Alu, issue: Issue<'g>) -> Result<Vec<[&'g Src; 2]>> {
        let slot = alu.slot as usize;
        let slots = match alu.op.unit(self.shader.chip) {
            Unit::Replicated => return Ok(vec![[&alu.srcs[0], &alu.srcs[1]]]),
            Unit::AllFour => [slot.min(2), 3],
            Unit::Vector => [slot & !1, slot | 1],
            _ => return Err(self.error("a double in the t slot is not emulated")),
        };
        let in_slot = |slot: usize| {
            let found = issue.group.instrs.iter().find(|other| other.slot as usize == slot);
            found.ok_or_else(|| self.error(format_args!("{} lacks a slot", alu.op.name())))
        };
        let high = in_slot(slots[0])?.sources();
        let low = in_slot(slots[1])?.sources();
        Ok(high.iter().zip(low).map(|(high, low)| [high, low]).collect())
    }
}
