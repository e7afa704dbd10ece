//! The vector ALU, for operands of up to 32 bits.

use std::cmp::Ordering;
use std::num::FpCategory;

use gcn_isa::Opcode::{self, *};
use gcn_isa::{Action, Chip, Extension, Flags, Format, Instruction, Reg, Type};
use half::f16;

use super::Core;
use super::cross_lane::apply_dpp;
use super::kernels::{Kernel, kernel};
use super::operands::{Destination, Half, Origin, Source, is_packed};
use crate::program::{Op, span};
use crate::registers::{Scalar, Vector};

/// Everything about a vector instruction that can be worked out before it runs.
pub struct Plan {
    /// `None` for a comparison.
    kernel: Option<Kernel>,
    source_count: usize,
    /// Two for a packed instruction, else one.
    parts: Vec<([Source; 3], Destination)>,
    dpp: Option<Extension>,
}

impl Plan {
    pub fn new(instruction: &Instruction, chip: &Chip) -> Option<Plan> {
        let (opcode, valu, info) =
            (instruction.opcode, instruction.valu(), instruction.opcode.info());
        // These round each half as they like, and take no modifiers here.
        if opcode == v_dot2_f32_f16
            && (valu.neg | valu.neg_hi | valu.opsel != 0 || valu.opsel_hi != 7)
        {
            return None;
        }
        let saturates = valu.clamp && !info.defs[0].is_float() && !info.srcs[0].is_float();
        let halves = &[Half::Low, Half::High][..1 + usize::from(is_packed(opcode))];
        let part = |&half| {
            (
                [0, 1, 2].map(|index| Source::new(instruction, index, half)),
                Destination::new(instruction, half, chip),
            )
        };
        Some(Plan {
            kernel: if info.format == Format::Vopc {
                None
            } else {
                Some(kernel(opcode, saturates)?)
            },
            source_count: info.srcs.len(),
            parts: halves.iter().map(part).collect(),
            dpp: Some(valu.extension)
                .filter(|it| matches!(it, Extension::Dpp16(_) | Extension::Dpp8 { .. })),
        })
    }
}

impl Core<'_, '_> {
    pub(super) fn vector(&mut self, op: &Op, plan: &Plan) {
        let mut low_half = None;
        for (index, (sources, destination)) in plan.parts.iter().enumerate() {
            let (written, mask) = self.compute(op, plan, sources, destination);
            if let Some(mask) = mask {
                self.write_lane_mask(op, mask, written);
            }
            if index + 1 < plan.parts.len() {
                // The high half must still see the sources as they were.
                low_half = Some(Box::new((self.staging[3], destination)));
            } else if plan.kernel.is_some() {
                let register = &mut self.wave.registers.vgprs[span(op.def(0)).0];
                low_half.iter().for_each(|low| low.1.write(&low.0, written, register));
                destination.write(&self.staging[3], written, register);
            }
        }
    }

    /// Leaves the result in the last staging register. Gives the lanes to write, and the mask that comes out, if any.
    fn compute(
        &mut self,
        op: &Op,
        plan: &Plan,
        sources: &[Source; 3],
        to: &Destination,
    ) -> (u64, Option<Scalar>) {
        let (registers, mut written) = (&self.wave.registers, self.exec);
        let count = 64 - written.leading_zeros() as usize;
        let [staged @ .., result] = &mut *self.staging;
        let mut inputs: [&Vector; 3] = [&Vector::UNWRITTEN; 3];
        for (index, (source, staged)) in
            sources.iter().zip(staged).enumerate().take(plan.source_count)
        {
            inputs[index] = match (source.origin, plan.dpp) {
                (Origin::Vgpr(vgpr), Some(dpp)) if index == 0 => {
                    written = apply_dpp(dpp, &registers.vgprs[vgpr], self.exec, staged);
                    source.modify(&mut staged.values[..count]);
                    staged
                }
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
            return (
                written,
                Some(Scalar { value: compare(op, values[0], values[1]), poison: result.poison }),
            );
        };
        kernel(values, &mut result.values[..count]);
        to.finish(&mut result.values[..count]);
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

#[inline]
fn mask_of(a: &[u32], b: &[u32], holds: impl Fn(u32, u32) -> bool) -> u64 {
    a.iter().zip(b).rev().fold(0, |mask, (&a, &b)| mask << 1 | u64::from(holds(a, b)))
}

/// Whether a comparison that holds for `outcomes` does so for `order`.
#[inline]
pub fn holds(outcomes: u8, order: Option<Ordering>) -> bool {
    outcomes >> order.map_or(3, |order| order as i8 + 1) & 1 != 0
}

fn compare(op: &Op, a: &[u32], b: &[u32]) -> u64 {
    let Action::Compare(condition) = op.info.action else {
        return mask_of(a, b, |a, classes| classes >> class(a, op.info.srcs[0]) & 1 != 0);
    };
    let outcomes = condition as u8;
    match op.info.srcs[0] {
        Type::F32 | Type::F16 => {
            mask_of(a, b, |a, b| holds(outcomes, f32::from_bits(a).partial_cmp(&f32::from_bits(b))))
        }
        Type::I32 | Type::I16 => {
            mask_of(a, b, |a, b| holds(outcomes, Some((a as i32).cmp(&(b as i32)))))
        }
        _ => mask_of(a, b, |a, b| holds(outcomes, Some(a.cmp(&b)))),
    }
}

/// 0 and 1 are signalling and quiet NaNs; then come the numbers from -infinity (2) up to +infinity (9).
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

fn carries(op: &Op, [a, b, carry_in]: [&[u32]; 3]) -> u64 {
    let opcode: Opcode = op.opcode();
    (0..a.len()).rev().fold(0, |mask, lane| {
        let (a, b) = (u64::from(a[lane]), u64::from(b[lane]));
        let carry = if op.info.srcs.len() == 3 { u64::from(carry_in[lane]) } else { 0 };
        let carry_out = match opcode {
            v_add_co_u32 | v_addc_co_u32 => a + b + carry > u64::from(u32::MAX),
            v_sub_co_u32 | v_subb_co_u32 => b + carry > a,
            _ => a + carry > b,
        };
        mask << 1 | u64::from(carry_out)
    })
}
