//! Floats and halves in a wave whose mode register is not the usual one.
//!
//! The usual mode rounds to nearest, and its kernels run on all lanes at once. Any other goes lane
//! by lane here. A half is held as the float that equals it, as everywhere in the vector ALU.

use core_pipeline::float::{Denormals, FloatControls, FloatMode, from_double, to_double};
use gcn_isa::Opcode::{self, *};
use gcn_isa::{Action, Chip, Format, Type};
use sim::mask::lanes;
use sim::simd::{Kernel, Lanes};

use super::compare::holds_for_floats;

/// The result in double precision, of sources that are given as bits.
type Arithmetic = fn(FloatMode, [u32; 3]) -> f64;

pub struct Controlled {
    opcode: Opcode,
    controls: FloatControls,
    source_types: [Type; 3],
    result_type: Type,
}

fn real(bits: u32) -> f64 {
    f32::from_bits(bits).into()
}

/// The opcodes whose rounding follows the mode.
fn arithmetic(opcode: Opcode) -> Option<Arithmetic> {
    Some(match opcode {
        v_add_f32 | v_add_f16 | v_pk_add_f16 => |mode, [a, b, _]| sum(mode, real(a), real(b)),
        v_sub_f32 | v_sub_f16 => |mode, [a, b, _]| sum(mode, real(a), -real(b)),
        v_subrev_f32 | v_subrev_f16 => |mode, [a, b, _]| sum(mode, real(b), -real(a)),
        // A double holds the product of two floats exactly.
        v_mul_f32 | v_mul_f16 | v_pk_mul_f16 => |_, [a, b, _]| real(a) * real(b),
        v_mul_legacy_f32 => |_, [a, b, _]| legacy_product(a, b),
        v_fma_f32 | v_fmac_f32 | v_fmamk_f32 | v_fmaak_f32 | v_fma_f16 | v_fmac_f16
        | v_fmamk_f16 | v_fmaak_f16 | v_pk_fma_f16 | v_pk_fmac_f16 | v_fma_mix_f32
        | v_fma_mixlo_f16 | v_fma_mixhi_f16 => {
            |mode, [a, b, c]| sum(mode, real(a) * real(b), real(c))
        }
        v_fma_legacy_f32 | v_fmac_legacy_f32 => {
            |mode, [a, b, c]| sum(mode, legacy_product(a, b), real(c))
        }
        v_mad_f32 | v_mac_f32 | v_madmk_f32 | v_madak_f32 => {
            |mode, [a, b, c]| sum(mode, rounded(mode, real(a) * real(b), 32), real(c))
        }
        v_mad_legacy_f32 => {
            |mode, [a, b, c]| sum(mode, rounded(mode, legacy_product(a, b), 32), real(c))
        }
        v_ldexp_f32 | v_ldexp_f16 => |mode, [a, power, _]| mode.scale(real(a), power as i32),
        v_cvt_f16_f32 => |_, [a, ..]| real(a),
        v_cvt_f32_i32 | v_cvt_f16_i16 => |_, [a, ..]| f64::from(a as i32),
        v_cvt_f32_u32 | v_cvt_f16_u16 => |_, [a, ..]| f64::from(a),
        _ => return None,
    })
}

fn sum(mode: FloatMode, a: f64, b: f64) -> f64 {
    mode.multiply_add(a, 1.0, b)
}

fn legacy_product(a: u32, b: u32) -> f64 {
    if real(a) == 0.0 || real(b) == 0.0 { 0.0 } else { real(a) * real(b) }
}

fn rounded(mode: FloatMode, value: f64, bits: u8) -> f64 {
    to_double(mode.encode(value, bits), bits)
}

/// Runs a kernel in the wave's mode.
#[inline(always)]
pub fn run(
    kernel: Kernel,
    controlled: Option<&Controlled>,
    sources: [&Lanes; 3],
    results: &mut Lanes,
    exec: u64,
) {
    match controlled {
        Some(controlled) => controlled.run(kernel, sources, results, exec),
        None => kernel(sources, results, exec),
    }
}

impl Controlled {
    /// `None` in the usual mode. The types are those of one half of a packed instruction.
    pub fn new(
        opcode: Opcode,
        source_types: [Type; 3],
        result_type: Type,
        mut controls: FloatControls,
        chip: &Chip,
    ) -> Option<Self> {
        let info = opcode.info();
        let tells_class = info.format == Format::Vopc && !matches!(info.action, Action::Compare(_));
        let meets_floats = result_type.is_float() || source_types[0].is_float();
        if controls.are_default() || tells_class || !meets_floats {
            return None;
        }
        match opcode {
            v_mad_f32 | v_mac_f32 | v_madmk_f32 | v_madak_f32 | v_mad_legacy_f32 => {
                controls.single.denormals = Denormals::Flush;
            }
            v_min_f32 | v_max_f32 | v_min3_f32 | v_max3_f32 | v_med3_f32
                if !chip.min_and_max_flush =>
            {
                controls.single.denormals = Denormals::Preserve;
            }
            _ => {}
        }
        Some(Self { opcode, controls, source_types, result_type })
    }

    pub fn keeps_denormal_floats(&self) -> bool {
        self.controls.single.preserves()
    }

    /// Runs a kernel, and mends what it gives.
    #[inline(never)]
    fn run(&self, kernel: Kernel, sources: [&Lanes; 3], results: &mut Lanes, exec: u64) {
        let [a, b, c] = [0, 1, 2]
            .map(|index| sources[index].map(|bits| self.flushed(bits, self.source_types[index])));
        kernel([&a, &b, &c], results, exec);
        for lane in lanes(exec) {
            results[lane] = self.finished(results[lane], [a[lane], b[lane], c[lane]]);
        }
    }

    fn flushed(&self, bits: u32, ty: Type) -> u32 {
        let size = ty.bits() as u8;
        let is_flushed = ty.is_float() && self.controls.of(size).flushes();
        if is_flushed { self.as_float(real(bits), size) } else { bits }
    }

    fn finished(&self, nearest: u32, sources: [u32; 3]) -> u32 {
        // The kernel of a comparison always flushes.
        if let Action::Compare(condition) = self.opcode.info().action
            && self.keeps_denormal_floats()
        {
            let holds = holds_for_floats(condition, real(sources[0]), real(sources[1]));
            return if holds { u32::MAX } else { 0 };
        }
        if self.opcode == v_cvt_pkrtz_f16_f32 {
            let half = |bits: u32| self.controls.half.flushed(bits.into(), 16) as u32;
            return half(nearest & 0xffff) | half(nearest >> 16) << 16;
        }
        let size = self.result_type.bits() as u8;
        let mode = self.controls.of(size);
        match arithmetic(self.opcode) {
            Some(arithmetic) if mode.truncates() => self.as_float(arithmetic(mode, sources), size),
            _ => self.flushed(nearest, self.result_type),
        }
    }

    /// Rounds and flushes a number as one of so many bits.
    fn as_float(&self, value: f64, bits: u8) -> u32 {
        from_double(rounded(self.controls.of(bits), value, bits), 32) as u32
    }
}
