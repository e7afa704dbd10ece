//! The vector ALU, for instructions that read or give a double.
//!
//! Reciprocals and roots are exact here. The hardware's are only estimates.

use core_pipeline::float::{FloatControls, FloatMode, to_double};
use gcn_isa::Opcode::{self, *};
use gcn_isa::{Action, Instruction, Type, Valu};

use super::compare::{class_of_double, holds_for_floats};

/// What an opcode makes of its sources. An integer source is given as its value.
type Arithmetic = fn(FloatMode, [f64; 3]) -> f64;

pub struct Plan {
    opcode: Opcode,
    modifiers: Valu,
    controls: FloatControls,
    /// `None` for a comparison.
    arithmetic: Option<Arithmetic>,
}

fn arithmetic(opcode: Opcode) -> Option<Arithmetic> {
    Some(match opcode {
        v_add_f64 => |mode, [a, b, _]| mode.multiply_add(a, 1.0, b),
        v_mul_f64 => |mode, [a, b, _]| mode.multiply_add(a, b, -0.0),
        v_fma_f64 => |mode, [a, b, c]| mode.multiply_add(a, b, c),
        v_min_f64 => |_, [a, b, _]| libm::fminimum_num(a, b),
        v_max_f64 => |_, [a, b, _]| libm::fmaximum_num(a, b),
        v_fract_f64 => |_, [a, ..]| fraction(a),
        v_trunc_f64 => |_, [a, ..]| a.trunc(),
        v_ceil_f64 => |_, [a, ..]| a.ceil(),
        v_floor_f64 => |_, [a, ..]| a.floor(),
        v_rndne_f64 => |_, [a, ..]| a.round_ties_even(),
        v_rcp_f64 => |_, [a, ..]| 1.0 / a,
        v_rsq_f64 => |_, [a, ..]| 1.0 / a.sqrt(),
        v_sqrt_f64 => |_, [a, ..]| a.sqrt(),
        v_frexp_mant_f64 => |_, [a, ..]| libm::frexp(a).0,
        v_frexp_exp_i32_f64 => |_, [a, ..]| libm::frexp(a).1.into(),
        v_ldexp_f64 => |mode, [a, power, _]| mode.scale(a, power as i32),
        // Reading the source and encoding the result is all that these do.
        v_cvt_f32_f64 | v_cvt_i32_f64 | v_cvt_u32_f64 => |_, [a, ..]| a,
        v_cvt_f64_f32 | v_cvt_f64_i32 | v_cvt_f64_u32 => |_, [a, ..]| a,
        _ => return None,
    })
}

/// Just below a whole number the difference rounds to 1, which a fraction must not be.
fn fraction(a: f64) -> f64 {
    let fraction = a - a.floor();
    if fraction == 1.0 { 1f64.next_down() } else { fraction }
}

impl Plan {
    /// `None` if the emulator lacks the instruction.
    pub fn new(instruction: &Instruction, controls: FloatControls) -> Option<Plan> {
        let opcode = instruction.opcode;
        let is_comparison = opcode.info().defs[0] == Type::Mask;
        let arithmetic = if is_comparison { None } else { Some(arithmetic(opcode)?) };
        Some(Plan { opcode, modifiers: instruction.valu(), controls, arithmetic })
    }

    /// One lane's result, and its bit of the mask.
    pub fn run(&self, sources: [u64; 3]) -> (u64, bool) {
        let values = [0, 1, 2].map(|index| self.value(index, sources[index]));
        if let Some(arithmetic) = self.arithmetic {
            return (self.encode(arithmetic(self.controls.double, values)), false);
        }
        let passes = match self.opcode.info().action {
            Action::Compare(condition) => holds_for_floats(condition, values[0], values[1]),
            // `v_cmp_class`, whose second source has a bit for each class that passes.
            _ => sources[1] >> class_of_double(self.signed(0, f64::from_bits(sources[0]))) & 1 != 0,
        };
        (0, passes)
    }

    fn value(&self, index: usize, bits: u64) -> f64 {
        match self.opcode.info().srcs.get(index) {
            Some(ty) if ty.is_float() => {
                let size = ty.bits() as u8;
                self.signed(index, to_double(self.controls.of(size).flushed(bits, size), size))
            }
            Some(Type::I32) => f64::from(bits as i32),
            _ => f64::from(bits as u32),
        }
    }

    fn signed(&self, index: usize, value: f64) -> f64 {
        let has = |mask: u8| mask >> index & 1 != 0;
        let size = if has(self.modifiers.abs) { value.abs() } else { value };
        if has(self.modifiers.neg) { -size } else { size }
    }

    fn encode(&self, mut value: f64) -> u64 {
        let (size, may_scale) = match self.opcode.info().defs[0] {
            Type::I32 => return (value as i32 as u32).into(),
            Type::U32 => return (value as u32).into(),
            // The hardware ignores a scale while it keeps denormals.
            Type::F32 => (32, !self.controls.single.preserves()),
            _ => (64, self.controls.double.flushes()),
        };
        if may_scale {
            value *= [1.0, 2.0, 4.0, 0.5][usize::from(self.modifiers.omod)];
        }
        if self.modifiers.clamp {
            value = if value > 0.0 { value.min(1.0) } else { 0.0 };
        }
        let mode = self.controls.of(size);
        let bits = mode.encode(value, size);
        if size == 32 && !mode.preserves() { sim::float::flush(bits as u32).into() } else { bits }
    }
}
