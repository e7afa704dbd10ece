//! Floating point from SGPRs to an SGPR, which RDNA 3.5 introduced.
//!
//! Each instruction gives the same bits as its twin on the vector ALU, so it runs as one lane of
//! that.

use core_pipeline::float::FloatControls;
use gcn_isa::Opcode::{self, *};
use gcn_isa::{Chip, Fields, Instruction, Type, Valu};
use sim::simd::{self, Kernel};

use super::Core;
use super::compare::mask_kernel;
use super::float_mode::{Controlled, run};
use super::kernels::kernel;
use super::operands::{Destination, Half, Source};
use crate::program::Op;
use crate::registers::{Vector, Word};

const FIRST_LANE: u64 = 1;

pub struct Plan {
    kernel: Kernel,
    sources: [Source; 3],
    /// `None` for a comparison, which sets SCC.
    destination: Option<Destination>,
    controlled: Option<Box<Controlled>>,
}

impl Plan {
    /// `None` if the emulator lacks the instruction.
    pub fn new(instruction: &Instruction, controls: FloatControls, chip: &Chip) -> Option<Plan> {
        let sources = |of| [0, 1, 2].map(|index| Source::new(of, index, Half::Low));
        let control = |opcode, sources: [Source; 3], result| {
            Controlled::new(opcode, sources.map(|it| it.ty), result, controls, chip).map(Box::new)
        };
        if let Some(kernel) = mask_kernel(instruction.opcode) {
            let sources = sources(instruction);
            let controlled = control(instruction.opcode, sources, Type::Mask);
            return Some(Plan { kernel, sources, destination: None, controlled });
        }
        let mut twin = instruction.clone();
        twin.opcode = vector_twin(instruction.opcode)?;
        if instruction.opcode == s_cvt_hi_f32_f16 {
            twin.fields = Fields::Valu(Valu { opsel: 1, ..Valu::default() });
        }
        let kernel = kernel(twin.opcode, false)?;
        let sources = sources(&twin);
        let mut destination = Destination::new(&twin, Half::Low, chip);
        let controlled = control(twin.opcode, sources, destination.ty);
        if controlled.as_deref().is_some_and(Controlled::keeps_denormal_floats) {
            destination.keep_denormals();
        }
        Some(Plan { kernel, sources, destination: Some(destination), controlled })
    }
}

impl Core<'_, '_> {
    #[inline(never)]
    pub(super) fn scalar_float(&mut self, op: &Op, plan: &Plan) {
        let registers = &self.wave.registers;
        let [first, second, third] = &mut self.staging.sources;
        let a = plan.sources[0].read(registers, FIRST_LANE, first);
        let b = plan.sources[1].read(registers, FIRST_LANE, second);
        let c = plan.sources[2].read(registers, FIRST_LANE, third);
        let result = &mut self.staging.result;
        let values = [&a.values, &b.values, &c.values];
        run(plan.kernel, plan.controlled.as_deref(), values, &mut result.values, FIRST_LANE);
        let value = result.values[0];
        let poison = a.poison | b.poison | c.poison != 0;

        let Some(destination) = plan.destination else {
            self.wave.registers.scc = Word { value: (value != 0).into(), poison };
            return;
        };
        if let Some(meter) = &mut self.context.meter
            && destination.is_float
            && !poison
        {
            simd::fill(&mut result.values, value);
            meter.look_for_nans(&result.values, self.exec & !self.wave.helpers);
        }
        // A half has zeros above it.
        let mut register = Vector::UNWRITTEN;
        register.values[0] = 0;
        destination.write(result, FIRST_LANE, &mut register);
        self.write_scalar(op.def(0), Word { value: register.values[0], poison }.into());
    }
}

fn vector_twin(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        s_add_f32 => v_add_f32,
        s_sub_f32 => v_sub_f32,
        s_mul_f32 => v_mul_f32,
        s_min_f32 => v_min_f32,
        s_max_f32 => v_max_f32,
        s_fmac_f32 => v_fmac_f32,
        s_ceil_f32 => v_ceil_f32,
        s_floor_f32 => v_floor_f32,
        s_trunc_f32 => v_trunc_f32,
        s_rndne_f32 => v_rndne_f32,
        s_add_f16 => v_add_f16,
        s_sub_f16 => v_sub_f16,
        s_mul_f16 => v_mul_f16,
        s_min_f16 => v_min_f16,
        s_max_f16 => v_max_f16,
        s_fmac_f16 => v_fmac_f16,
        s_ceil_f16 => v_ceil_f16,
        s_floor_f16 => v_floor_f16,
        s_trunc_f16 => v_trunc_f16,
        s_rndne_f16 => v_rndne_f16,
        s_fmaak_f32 => v_fmaak_f32,
        s_fmamk_f32 => v_fmamk_f32,
        s_cvt_f32_i32 => v_cvt_f32_i32,
        s_cvt_f32_u32 => v_cvt_f32_u32,
        s_cvt_i32_f32 => v_cvt_i32_f32,
        s_cvt_u32_f32 => v_cvt_u32_f32,
        s_cvt_f16_f32 => v_cvt_f16_f32,
        s_cvt_f32_f16 | s_cvt_hi_f32_f16 => v_cvt_f32_f16,
        s_cvt_pk_rtz_f16_f32 => v_cvt_pkrtz_f16_f32,
        v_s_exp_f32 => v_exp_f32,
        v_s_log_f32 => v_log_f32,
        v_s_rcp_f32 => v_rcp_f32,
        v_s_rsq_f32 => v_rsq_f32,
        v_s_sqrt_f32 => v_sqrt_f32,
        v_s_exp_f16 => v_exp_f16,
        v_s_log_f16 => v_log_f16,
        v_s_rcp_f16 => v_rcp_f16,
        v_s_rsq_f16 => v_rsq_f16,
        v_s_sqrt_f16 => v_sqrt_f16,
        _ => return None,
    })
}
