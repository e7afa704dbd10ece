//! What the opcodes compute in a shader that has float controls.

use core_pipeline::float::{FloatControls, FloatMode};

use super::{alu, to_double, to_signed};
use crate::AluOp::{self, *};
use crate::BaseType;

/// As [`alu`], but it flushes denormals and rounds as `controls` say.
#[inline]
pub fn alu_under(controls: FloatControls, op: AluOp, bits: u8, srcs: [u64; 4]) -> u64 {
    if controls.are_default() { alu(op, bits, srcs) } else { controlled(controls, op, bits, srcs) }
}

fn controlled(controls: FloatControls, op: AluOp, bits: u8, mut srcs: [u64; 4]) -> u64 {
    // These convert halves that their types do not show.
    let convert = |op, bits, value| controlled(controls, op, bits, [value, 0, 0, 0]);
    match op {
        PackHalf2x16Split => {
            return convert(F2f16, 32, srcs[0]) | convert(F2f16, 32, srcs[1]) << 16;
        }
        UnpackHalf2x16SplitX => return convert(F2f32, 16, srcs[0] & 0xffff),
        UnpackHalf2x16SplitY => return convert(F2f32, 16, srcs[0] >> 16),
        _ => {}
    }

    let info = op.info();
    for (src, input) in srcs.iter_mut().zip(info.inputs) {
        if input.base == BaseType::Float {
            let size = input.bits_or(bits);
            *src = controls.of(size).flushed(*src, size);
        }
    }
    if info.output.base != BaseType::Float {
        return alu(op, bits, srcs);
    }
    let size = info.output.bits_or(bits);
    let mode = controls.of(size);
    if mode.truncates()
        && let Some(value) = as_double(mode, op, bits, srcs)
    {
        return mode.encode(value, size);
    }
    mode.flushed(alu(op, bits, srcs), size)
}

/// The result in double precision, for the operations that must be correctly rounded. The rest,
/// such as division, may be a few units off whatever the mode.
fn as_double(mode: FloatMode, op: AluOp, bits: u8, srcs: [u64; 4]) -> Option<f64> {
    let [a, b, c, _] = srcs.map(|src| to_double(src, bits));
    Some(match op {
        Fadd => mode.multiply_add(a, 1.0, b),
        Fsub => mode.multiply_add(a, 1.0, -b),
        Fmulz if a == 0.0 || b == 0.0 => 0.0,
        Fmul | Fmulz => mode.multiply_add(a, b, -0.0),
        Ffma => mode.multiply_add(a, b, c),
        Ldexp => mode.scale(a, srcs[1] as i32),
        F2f16 | F2f32 => a,
        I2f16 | I2f32 | I2f64 => integer(mode, to_signed(srcs[0], bits).into()),
        U2f16 | U2f32 | U2f64 => integer(mode, srcs[0].into()),
        _ => return None,
    })
}

/// Each dword of a 64-bit integer fits a double, so only their sum is rounded.
fn integer(mode: FloatMode, value: i128) -> f64 {
    const DWORD: f64 = (1u64 << 32) as f64;
    mode.multiply_add((value >> 32) as i64 as f64, DWORD, f64::from(value as u32))
}
