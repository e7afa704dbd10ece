//! A pixel shader's access to the attributes of its primitives.
//!
//! For each channel of an attribute the hardware keeps three numbers: P0, the value at the first
//! vertex, and P10 and P20, by how much the second and the third vertex differ from it. The value
//! at a pixel is `P0 + i * P10 + j * P20`, which takes two instructions.

use gcn_isa::Opcode::*;
use gcn_isa::{Fields, Interp};
use sim::float::SIGN;
use sim::mask::whole_quads;
use sim::simd::fused_multiply_add;

use super::{Core, Outcome, Staging, not_emulated};
use crate::program::{Op, first_register};
use crate::registers::{GARBAGE, Vector};

/// The mask of the first lane of every quad.
const FIRST_OF_EACH_QUAD: u64 = 0x1111_1111_1111_1111;

/// What a pixel wave gets as its primitive mask, and must put into m0 to interpolate.
pub const PRIM_MASK: u32 = 0x2a5a_0000;

/// What the hardware has put into LDS for one pixel wave.
#[derive(Default)]
pub struct Attributes {
    /// The attributes of each primitive.
    pub count: usize,
    /// By primitive, attribute and channel: P0, P10 and P20.
    pub planes: Vec<[[u32; 3]; 4]>,
    /// For each quad, where its primitive starts in `planes`.
    pub first_of_quad: [usize; 16],
}

/// The places of the three numbers, and of garbage after them.
const P0: usize = 0;
const P10: usize = 1;
const P20: usize = 2;
const NOTHING: usize = 3;

impl Attributes {
    /// Gives the four lanes of each quad those of its primitive's numbers that `pick` names.
    #[inline(always)]
    fn spread(&self, interp: Interp, target: &mut Vector, pick: [usize; 4]) {
        let numbers_from = |first: usize| {
            let planes = &self.planes[first + usize::from(interp.attribute)];
            let [p0, p10, p20] = planes[usize::from(interp.channel)];
            pick.map(|which| [p0, p10, p20, GARBAGE][which])
        };
        let quads = target.values.as_chunks_mut().0;
        // Mostly the whole wave is of one primitive.
        if self.planes.len() == self.count {
            return quads.fill(numbers_from(0));
        }
        for (lanes, &first) in quads.iter_mut().zip(&self.first_of_quad) {
            *lanes = numbers_from(first);
        }
    }
}

impl Core<'_, '_> {
    #[inline(never)]
    pub(super) fn interpolate(&mut self, op: &Op) -> Outcome {
        let Fields::Interp(interp) = op.instruction.fields else {
            return self.interpolate_in_registers(op);
        };
        self.check_attribute(interp)?;
        let attributes = self.attributes;
        let vgprs = &mut self.wave.registers.vgprs;
        let Staging { sources: [slopes, bases, _], result, .. } = &mut *self.staging;
        let [weight, sum] = [0, 1].map(|index| &vgprs[first_register(op.src(index))]);
        let sources = &[weight, sum][..op.info.srcs.len()];
        result.poison = sources.iter().fold(0, |poison, source| poison | source.poison);
        let spread = |target: &mut Vector, pick| attributes.spread(interp, target, pick);
        match op.opcode() {
            v_interp_p1_f32 => {
                spread(slopes, [P10; 4]);
                spread(bases, [P0; 4]);
                fused_multiply_add(
                    &slopes.values,
                    &weight.values,
                    &bases.values,
                    &mut result.values,
                    self.exec,
                );
            }
            v_interp_p2_f32 => {
                spread(slopes, [P20; 4]);
                fused_multiply_add(
                    &slopes.values,
                    &weight.values,
                    &sum.values,
                    &mut result.values,
                    self.exec,
                );
            }
            v_interp_mov_f32 => {
                spread(result, [[P10, P20, P0, P0][usize::from(interp.parameter & 3)]; 4]);
            }
            _ => spread(result, [P0, P10, P20, NOTHING]),
        }
        let mut written = self.exec;
        if op.opcode() == lds_param_load {
            // It fills whole quads, but has nothing for their fourth lanes.
            written = whole_quads(written);
            result.poison = FIRST_OF_EACH_QUAD << 3;
        }
        vgprs[first_register(op.def(0))].merge(&result.values, result.poison, written);
        Ok(())
    }

    fn check_attribute(&self, interp: Interp) -> Outcome {
        if self.m0()? != PRIM_MASK {
            return Err("m0 does not hold the wave's primitive mask".to_owned());
        }
        if usize::from(interp.attribute) >= self.attributes.count {
            return Err(format!("the wave has only {} attributes", self.attributes.count));
        }
        Ok(())
    }

    /// GFX11, where `lds_param_load` has left P0, P10 and P20 in the first three lanes of each
    /// quad.
    fn interpolate_in_registers(&mut self, op: &Op) -> Outcome {
        let valu = op.instruction.valu();
        if valu.clamp || !matches!(op.opcode(), v_interp_p10_f32_inreg | v_interp_p2_f32_inreg) {
            return Err(not_emulated());
        }
        let vgprs = &mut self.wave.registers.vgprs;
        let Staging { sources: staged, result, .. } = &mut *self.staging;
        let sources: [&Vector; 3] = [0, 1, 2].map(|index| &vgprs[first_register(op.src(index))]);
        let is_first_step = op.opcode() == v_interp_p10_f32_inreg;
        let slope_lane = if is_first_step { 1 } else { 2 };
        // The lane of its own quad that each lane reads of each source.
        let own = [0, 1, 2, 3];
        let picks = [[slope_lane; 4], own, if is_first_step { [0; 4] } else { own }];
        for (index, (staged, pick)) in staged.iter_mut().zip(picks).enumerate() {
            let sign = if valu.neg >> index & 1 != 0 { SIGN } else { 0 };
            let quads = sources[index].values.as_chunks::<4>().0;
            for (lanes, quad) in staged.values.as_chunks_mut().0.iter_mut().zip(quads) {
                *lanes = if pick == own { *quad } else { [quad[pick[0]]; 4] }.map(|it| it ^ sign);
            }
        }
        let [slopes, weights, bases] = &*staged;
        fused_multiply_add(
            &slopes.values,
            &weights.values,
            &bases.values,
            &mut result.values,
            self.exec,
        );
        // Poison in a lane that the whole quad reads spreads to the whole quad.
        let shared = |index: usize, lane: usize| {
            whole_quads(sources[index].poison & FIRST_OF_EACH_QUAD << lane)
        };
        let base_poison = if is_first_step { shared(2, 0) } else { sources[2].poison };
        let poison = shared(0, slope_lane) | sources[1].poison | base_poison;
        vgprs[first_register(op.def(0))].merge(&result.values, poison, self.exec);
        Ok(())
    }
}
