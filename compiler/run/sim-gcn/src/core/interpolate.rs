//! A pixel shader's access to the attributes of its primitives.
//!
//! For each channel of an attribute the hardware keeps three numbers: P0, the value at the first
//! vertex, and P10 and P20, by how much the second and the third vertex differ from it. The value
//! at a pixel is `P0 + i * P10 + j * P20`, which takes two instructions.

use gcn_isa::Opcode::*;
use gcn_isa::{Fields, Interp};
use sim::mask::whole_quads;

use super::kernels::fma;
use super::{Core, Outcome, STAGED_RESULT, not_emulated};
use crate::program::{Op, first_register};
use crate::registers::{GARBAGE, MAX_LANES, Vector};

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

impl Core<'_, '_> {
    pub(super) fn interpolate(&mut self, op: &Op) -> Outcome {
        let Fields::Interp(interp) = op.instruction.fields else {
            return self.interpolate_in_registers(op);
        };
        self.check_attribute(interp)?;
        let attributes = self.attributes;
        let vgprs = &mut self.wave.registers.vgprs;
        let result = &mut self.staging[STAGED_RESULT];
        let [weight, sum] = [0, 1].map(|index| &vgprs[first_register(op.src(index))]);
        let sources = &[weight, sum][..op.info.srcs.len()];
        result.poison = sources.iter().fold(0, |poison, source| poison | source.poison);
        for (quad, values) in result.values.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            if self.exec >> (4 * quad) & 15 == 0 {
                continue;
            }
            let planes =
                attributes.planes[attributes.first_of_quad[quad] + usize::from(interp.attribute)];
            let [p0, p10, p20] = planes[usize::from(interp.channel)];
            let step = |slope, lane, base| {
                let weight = f32::from_bits(weight.values[4 * quad + lane]);
                fma(f32::from_bits(slope), weight, f32::from_bits(base)).to_bits()
            };
            *values = match op.opcode() {
                v_interp_p1_f32 => [0, 1, 2, 3].map(|lane| step(p10, lane, p0)),
                v_interp_p2_f32 => {
                    [0, 1, 2, 3].map(|lane| step(p20, lane, sum.values[4 * quad + lane]))
                }
                v_interp_mov_f32 => [[p10, p20, p0, p0][usize::from(interp.parameter & 3)]; 4],
                _ => [p0, p10, p20, GARBAGE],
            };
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
        let result = &mut self.staging[STAGED_RESULT];
        let sources: [&Vector; 3] = [0, 1, 2].map(|index| &vgprs[first_register(op.src(index))]);
        let is_first_step = op.opcode() == v_interp_p10_f32_inreg;
        let slope_lane = if is_first_step { 1 } else { 2 };
        let read = |index: usize, lane: usize| {
            f32::from_bits(sources[index].values[lane] ^ u32::from(valu.neg >> index & 1) << 31)
        };
        for lane in 0..MAX_LANES - self.exec.leading_zeros() as usize {
            let quad = lane & !3;
            let slope = read(0, quad + slope_lane);
            let base = read(2, if is_first_step { quad } else { lane });
            result.values[lane] = fma(slope, read(1, lane), base).to_bits();
        }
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
