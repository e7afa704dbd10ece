//! The vector ALU, for operands of up to 32 bits.
//!
//! An instruction runs in three steps, each a loop over all lanes: its sources are *staged* with
//! their modifiers applied (`operands.rs`), a *kernel* computes the results (`kernels.rs`), and the
//! active lanes of those are written back. These loops are hot.

use std::cmp::Ordering;
use std::num::FpCategory;

use gcn_isa::Opcode::*;
use gcn_isa::{Action, Chip, Condition, Extension, Flags, Format, Instruction, Reg, Type};
use half::f16;

use super::cross_lane::apply_dpp;
use super::kernels::{Kernel, kernel};
use super::operands::{Destination, Half, Origin, Source, is_packed};
use super::{Core, STAGED_RESULT};
use crate::program::{Op, first_register};
use crate::registers::{MAX_LANES, Scalar, Vector};

/// Everything about a vector instruction that can be worked out before it runs.
pub struct Plan {
    /// `None` for a comparison.
    kernel: Option<Kernel>,
    source_count: usize,
    /// The whole instruction, or the low half of a packed one.
    low: Part,
    high: Option<Part>,
    dpp: Option<Extension>,
}

struct Part {
    sources: [Source; 3],
    destination: Destination,
}

impl Plan {
    /// `None` if the emulator lacks the instruction.
    pub fn new(instruction: &Instruction, chip: &Chip) -> Option<Plan> {
        let opcode = instruction.opcode;
        let info = opcode.info();
        let valu = instruction.valu();
        // Its kernel takes both halves of each source as they are, so cannot modify one.
        if opcode == v_dot2_f32_f16
            && (valu.neg | valu.neg_hi | valu.opsel != 0 || valu.opsel_hi != 7)
        {
            return None;
        }
        let saturates = valu.clamp && !info.defs[0].is_float() && !info.srcs[0].is_float();
        let is_comparison = info.format == Format::Vopc;
        let is_dpp = matches!(valu.extension, Extension::Dpp16(_) | Extension::Dpp8 { .. });
        let part = |half| Part {
            sources: [0, 1, 2].map(|index| Source::new(instruction, index, half)),
            destination: Destination::new(instruction, half, chip),
        };
        Some(Plan {
            kernel: if is_comparison { None } else { Some(kernel(opcode, saturates)?) },
            source_count: info.srcs.len(),
            low: part(Half::Low),
            high: is_packed(opcode).then(|| part(Half::High)),
            dpp: is_dpp.then_some(valu.extension),
        })
    }
}

impl Core<'_, '_> {
    pub(super) fn vector(&mut self, op: &Op, plan: &Plan) {
        let (written, mask) = self.compute(op, plan, &plan.low);
        if let Some(mask) = mask {
            self.write_lane_mask(op, mask, written);
        }
        if plan.kernel.is_none() {
            return;
        }
        let vgpr = first_register(op.def(0));
        let Some(high) = &plan.high else {
            let register = &mut self.wave.registers.vgprs[vgpr];
            return plan.low.destination.write(&self.staging[STAGED_RESULT], written, register);
        };
        // The high half must still see the sources as they were, so the low one is written late.
        let low_result = self.staging[STAGED_RESULT];
        self.compute(op, plan, high);
        let register = &mut self.wave.registers.vgprs[vgpr];
        plan.low.destination.write(&low_result, written, register);
        high.destination.write(&self.staging[STAGED_RESULT], written, register);
    }

    /// Leaves the result in the last staging register. Gives the lanes to write, and the mask that
    /// comes out, if any.
    fn compute(&mut self, op: &Op, plan: &Plan, part: &Part) -> (u64, Option<Scalar>) {
        let Part { sources, destination } = part;
        let registers = &self.wave.registers;
        let mut written = self.exec;
        // Inactive lanes are computed too, up to the last active one: that is quicker than skipping
        // them.
        let count = MAX_LANES - self.exec.leading_zeros() as usize;
        let [staged @ .., result] = &mut *self.staging;
        let mut inputs: [&Vector; 3] = [&Vector::UNWRITTEN; 3];
        for (index, (source, staged)) in sources[..plan.source_count].iter().zip(staged).enumerate()
        {
            inputs[index] = match (source.origin, plan.dpp) {
                (Origin::Vgpr(vgpr), Some(dpp)) if index == 0 => {
                    written = apply_dpp(dpp, &registers.vgprs[vgpr], self.exec, staged);
                    source.modify(&mut staged.values[..count]);
                    staged
                }
                // A plain VGPR needs no copy.
                (Origin::Vgpr(vgpr), _) if !source.is_modified => &registers.vgprs[vgpr],
                _ => {
                    source.stage(registers, count, staged);
                    staged
                }
            };
        }
        let values = inputs.map(|input| &input.values[..count]);
        result.poison =
            inputs[..plan.source_count].iter().fold(0, |poison, input| poison | input.poison);
        let Some(kernel) = plan.kernel else {
            let mask = Scalar { value: compare(op, values[0], values[1]), poison: result.poison };
            return (written, Some(mask));
        };
        kernel(values, &mut result.values[..count]);
        destination.finish(&mut result.values[..count]);
        // A select passes on only the poison of the side that it takes.
        if let (v_cndmask_b32, Origin::Mask(reg)) = (op.opcode(), sources[2].origin) {
            let mask = registers.mask(reg);
            result.poison =
                mask.poison | inputs[0].poison & !mask.value | inputs[1].poison & mask.value;
        }
        let has_carry = op.info.defs.len() == 2;
        (written, has_carry.then(|| Scalar { value: carries(op, values), poison: result.poison }))
    }

    /// Writes a comparison's or a carry's mask. Lanes that were not `written` get zeros.
    pub(super) fn write_lane_mask(&mut self, op: &Op, mask: Scalar, written: u64) {
        let mask = mask & written.into();
        self.write_scalar(op.def(op.info.defs.len() - 1), mask);
        if op.has(Flags::WRITES_EXEC) {
            self.wave.registers.set_mask(Reg::EXEC, mask);
        }
    }
}

/// The mask of the lanes for whose two values `holds` is true.
#[inline]
fn mask_of(a: &[u32], b: &[u32], holds: impl Fn(u32, u32) -> bool) -> u64 {
    a.iter().zip(b).rev().fold(0, |mask, (&a, &b)| mask << 1 | u64::from(holds(a, b)))
}

/// Whether a condition holds for two values in this order; `None` if they are unordered.
#[inline]
pub fn holds(condition: Condition, order: Option<Ordering>) -> bool {
    // The condition has a bit for each outcome: less, equal, greater and unordered.
    let outcome = order.map_or(3, |order| order as i8 + 1);
    condition as u8 >> outcome & 1 != 0
}

fn compare(op: &Op, a: &[u32], b: &[u32]) -> u64 {
    let Action::Compare(condition) = op.info.action else {
        // `v_cmp_class`, whose second source has a bit for each class that passes.
        return mask_of(a, b, |a, classes| classes >> class(a, op.info.srcs[0]) & 1 != 0);
    };
    match op.info.srcs[0] {
        Type::F32 | Type::F16 => mask_of(a, b, |a, b| {
            holds(condition, f32::from_bits(a).partial_cmp(&f32::from_bits(b)))
        }),
        Type::I32 | Type::I16 => {
            mask_of(a, b, |a, b| holds(condition, Some((a as i32).cmp(&(b as i32)))))
        }
        _ => mask_of(a, b, |a, b| holds(condition, Some(a.cmp(&b)))),
    }
}

/// 0 and 1 are signalling and quiet NaNs; then come the numbers from -infinity (2) up to +infinity
/// (9).
fn class(bits: u32, ty: Type) -> u32 {
    let (category, is_negative, is_quiet) = match ty {
        Type::F16 => (f16::from_bits(bits as u16).classify(), bits >> 15 != 0, bits >> 9 & 1),
        _ => (f32::from_bits(bits).classify(), bits >> 31 != 0, bits >> 22 & 1),
    };
    let magnitude = match category {
        FpCategory::Nan => return is_quiet,
        FpCategory::Zero => 0,
        FpCategory::Subnormal => 1,
        FpCategory::Normal => 2,
        FpCategory::Infinite => 3,
    };
    if is_negative { 5 - magnitude } else { 6 + magnitude }
}

/// The mask of the lanes in which an addition carries, or a subtraction borrows.
fn carries(op: &Op, [a, b, carry_in]: [&[u32]; 3]) -> u64 {
    let mut mask = 0;
    for lane in 0..a.len() {
        let a = u64::from(a[lane]);
        let b = u64::from(b[lane]);
        let carry = if op.info.srcs.len() == 3 { u64::from(carry_in[lane]) } else { 0 };
        let carry_out = match op.opcode() {
            v_add_co_u32 | v_addc_co_u32 => a + b + carry > u64::from(u32::MAX),
            v_sub_co_u32 | v_subb_co_u32 => b + carry > a,
            // The reversed subtractions.
            _ => a + carry > b,
        };
        mask |= u64::from(carry_out) << lane;
    }
    mask
}
