//! The vector ALU, for operands of up to 32 bits.
//!
//! An instruction runs in three steps, each a loop over all lanes: its sources are *staged* with
//! their modifiers applied (`operands.rs`), a *kernel* computes the results (`kernels.rs`), and the
//! active lanes of those are written back. All that can be decided beforehand is in its [`Plan`].

use core_pipeline::float::FloatControls;
use gcn_isa::Opcode::*;
use gcn_isa::{Chip, Flags, Format, Instruction, Reg};
use sim::simd::{self, Kernel};

use super::Core;
use super::compare::mask_kernel;
use super::cross_lane::Dpp;
use super::float_mode::{Controlled, run};
use super::kernels::kernel;
use super::operands::{Destination, Half, Origin, Source, is_packed};
use crate::program::{Op, first_register};
use crate::registers::{Scalar, Vector};

/// Room for the sources and the results of a vector instruction.
pub struct Staging {
    pub sources: [Vector; 3],
    pub result: Vector,
    /// Nonzero in the lanes whose bit of a mask is set.
    flags: Vector,
}

impl Staging {
    pub const EMPTY: Staging = Staging {
        sources: [Vector::UNWRITTEN; 3],
        result: Vector::UNWRITTEN,
        flags: Vector::UNWRITTEN,
    };
}

/// Everything about a vector instruction that can be worked out before it runs.
pub struct Plan {
    /// `None` for a comparison.
    kernel: Option<Kernel>,
    /// That of a comparison or of a carry.
    mask_kernel: Option<Kernel>,
    /// The VGPR of the result.
    vgpr: usize,
    source_count: usize,
    /// The mask by which a select chooses.
    selector: Option<Reg>,
    /// It replaces one byte of its third source.
    inserts_byte: bool,
    /// The whole instruction, or the low half of a packed one.
    low: Part,
    high: Option<Box<Part>>,
    dpp: Option<Box<Dpp>>,
    controlled: Option<Box<Controlled>>,
}

struct Part {
    sources: [Source; 3],
    destination: Destination,
}

impl Plan {
    /// `None` if the emulator lacks the instruction.
    pub fn new(instruction: &Instruction, controls: FloatControls, chip: &Chip) -> Option<Plan> {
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
        let part = |half| Part {
            sources: [0, 1, 2].map(|index| Source::new(instruction, index, half)),
            destination: Destination::new(instruction, half, chip),
        };
        let kernel = if is_comparison { None } else { Some(kernel(opcode, saturates)?) };
        let mut low = part(Half::Low);
        let source_types = low.sources.map(|source| source.ty);
        let controlled = Controlled::new(opcode, source_types, low.destination.ty, controls, chip);
        if controlled.as_ref().is_some_and(Controlled::keeps_denormal_floats) {
            low.destination.keep_denormals();
        }
        let selector = match low.sources[2].origin {
            Origin::Mask(reg) if opcode == v_cndmask_b32 => Some(reg),
            _ => None,
        };
        Some(Plan {
            kernel,
            mask_kernel: mask_kernel(opcode),
            vgpr: instruction.defs.first().map_or(0, |&result| first_register(result)),
            source_count: info.srcs.len(),
            selector,
            inserts_byte: opcode == v_cvt_pk_u8_f32,
            low,
            high: is_packed(opcode).then(|| Box::new(part(Half::High))),
            dpp: Dpp::new(valu.extension).map(Box::new),
            controlled: controlled.map(Box::new),
        })
    }
}

impl Core<'_, '_> {
    #[inline(always)]
    pub(super) fn vector(&mut self, op: &Op, plan: &Plan) {
        let written = self.compute(plan, &plan.low);
        if plan.mask_kernel.is_some() {
            let Staging { flags, result, .. } = &*self.staging;
            let value = simd::mask_where(&flags.values, written, |flag| flag != 0);
            self.write_lane_mask(op, Scalar { value, poison: result.poison }, written);
        }
        if let Some(high) = &plan.high {
            self.finish_packed(plan, high, written);
        } else if plan.kernel.is_some() {
            let register = &mut self.wave.registers.vgprs[plan.vgpr];
            plan.low.destination.write(&mut self.staging.result, written, register);
        }
    }

    /// Both halves of a VOPD instruction read their sources before either writes.
    pub(super) fn dual(&mut self, [x, y]: &[Plan; 2]) {
        let written = self.compute(x, &x.low);
        let mut x_result = self.staging.result;
        self.compute(y, &y.low);
        let vgprs = &mut self.wave.registers.vgprs;
        x.low.destination.write(&mut x_result, written, &mut vgprs[x.vgpr]);
        y.low.destination.write(&mut self.staging.result, written, &mut vgprs[y.vgpr]);
    }

    /// The high half must still see the sources as they were, so the low one is written late.
    fn finish_packed(&mut self, plan: &Plan, high: &Part, written: u64) {
        let mut low_result = self.staging.result;
        self.compute(plan, high);
        let register = &mut self.wave.registers.vgprs[plan.vgpr];
        plan.low.destination.write(&mut low_result, written, register);
        high.destination.write(&mut self.staging.result, written, register);
    }

    /// Leaves the results in the staging registers, and gives the lanes to write.
    #[inline(always)]
    fn compute(&mut self, plan: &Plan, part: &Part) -> u64 {
        let exec = self.exec;
        let registers = &self.wave.registers;
        let Staging { sources: [first, second, third], result, flags } = &mut *self.staging;
        let mut written = exec;
        let a = match (&plan.dpp, part.sources[0].origin) {
            (Some(dpp), Origin::Vgpr(vgpr)) => {
                written = dpp.apply(&registers.vgprs[vgpr], exec, second);
                if second.poison != 0 && self.context.is_lenient {
                    dpp.excuse_inactive_lanes(exec, second, self.context);
                }
                part.sources[0].modify(second, exec, first)
            }
            _ => part.sources[0].read(registers, exec, first),
        };
        // A source that the instruction lacks repeats the first.
        let count = plan.source_count;
        let b = if count > 1 { part.sources[1].read(registers, exec, second) } else { a };
        let c = if count > 2 { part.sources[2].read(registers, exec, third) } else { a };

        result.poison = a.poison | b.poison | c.poison;
        // A select passes on only the poison of the side that it takes.
        if let Some(selector) = plan.selector {
            let mask = registers.mask(selector);
            result.poison = mask.poison | a.poison & !mask.value | b.poison & mask.value;
        }
        // RADV builds a word byte by byte in an unwritten register. As with any write to a part,
        // what is defined in part is no poison.
        if plan.inserts_byte {
            result.poison = (a.poison | b.poison) & c.poison;
        }
        let values = [&a.values, &b.values, &c.values];
        if let Some(kernel) = plan.mask_kernel {
            run(kernel, plan.controlled.as_deref(), values, &mut flags.values, exec);
        }
        if let Some(kernel) = plan.kernel {
            run(kernel, plan.controlled.as_deref(), values, &mut result.values, exec);
        }
        if let Some(meter) = &mut self.context.meter
            && part.destination.is_float
        {
            meter.look_for_nans(&result.values, written & !result.poison & !self.wave.helpers);
        }
        written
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
