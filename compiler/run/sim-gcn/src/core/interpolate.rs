//! A pixel shader's access to the attributes of its primitives.

use gcn_isa::Opcode::*;
use gcn_isa::{Fields, Interp, Operand, Reg};
use sim::mask::whole_quads;

use super::kernels::fma;
use super::{Core, Outcome, not_emulated};
use crate::program::{Op, span};
use crate::registers::{GARBAGE, Vector};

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
        let (attributes, vgprs) = (self.attributes, &mut self.wave.registers.vgprs);
        let (result, mut written) = (&mut self.staging[3], self.exec);
        let [weight, sum] = [0, 1].map(|index| &vgprs[span(op.src(index)).0]);
        result.poison = [weight, sum][..op.info.srcs.len()]
            .iter()
            .fold(0, |poison, source| poison | source.poison);
        for (quad, values) in result.values.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            if self.exec >> (4 * quad) & 15 == 0 {
                continue;
            }
            let planes =
                attributes.planes[attributes.first_of_quad[quad] + usize::from(interp.attribute)];
            let [p0, p10, p20] = planes[usize::from(interp.channel)];
            let step = |slope, lane, base| {
                fma(
                    f32::from_bits(slope),
                    f32::from_bits(weight.values[4 * quad + lane]),
                    f32::from_bits(base),
                )
                .to_bits()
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
        if op.opcode() == lds_param_load {
            written = whole_quads(written);
            result.poison = 0x8888_8888_8888_8888;
        }
        vgprs[span(op.def(0)).0].merge(&result.values, result.poison, written);
        Ok(())
    }

    fn check_attribute(&self, interp: Interp) -> Outcome {
        if self.defined_scalar(Operand::Reg(Reg::M0, 1), "m0")? != PRIM_MASK.into() {
            return Err("m0 does not hold the wave's primitive mask".to_owned());
        }
        if usize::from(interp.attribute) >= self.attributes.count {
            return Err(format!("the wave has only {} attributes", self.attributes.count));
        }
        Ok(())
    }

    /// GFX11, where `lds_param_load` has left P0, P10 and P20 in the first three lanes of each quad.
    fn interpolate_in_registers(&mut self, op: &Op) -> Outcome {
        let valu = op.instruction.valu();
        if valu.clamp || !matches!(op.opcode(), v_interp_p10_f32_inreg | v_interp_p2_f32_inreg) {
            return Err(not_emulated());
        }
        let (vgprs, result) = (&mut self.wave.registers.vgprs, &mut self.staging[3]);
        let sources: [&Vector; 3] = [0, 1, 2].map(|index| &vgprs[span(op.src(index)).0]);
        let is_first_step = op.opcode() == v_interp_p10_f32_inreg;
        let slope_lane = if is_first_step { 1 } else { 2 };
        let read = |index: usize, lane: usize| {
            f32::from_bits(sources[index].values[lane] ^ u32::from(valu.neg >> index & 1) << 31)
        };
        for lane in 0..64 - self.exec.leading_zeros() as usize {
            let base = read(2, if is_first_step { lane & !3 } else { lane });
            result.values[lane] =
                fma(read(0, lane & !3 | slope_lane), read(1, lane), base).to_bits();
        }
        let shared = |index: usize, lane: usize| {
            whole_quads(sources[index].poison & 0x1111_1111_1111_1111_u64 << lane)
        };
        let base_poison = if is_first_step { shared(2, 0) } else { sources[2].poison };
        let poison = shared(0, slope_lane) | sources[1].poison | base_poison;
        vgprs[span(op.def(0)).0].merge(&result.values, poison, self.exec);
        Ok(())
    }
}
