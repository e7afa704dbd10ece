//! Conversions to and from 16-bit floats, which RV770 must do with integer arithmetic.

use r600_isa::AluOp::{self, *};

use super::emit::Emitter;
use crate::ir::Src;

/// The difference between the two exponent biases, in a float's exponent field.
const REBIAS: u32 = 112 << 23;
const FLOAT_INFINITY: u32 = 0x7f80_0000;
const HALF_INFINITY: u32 = 0x7c00;
const HALF_NAN: u32 = 0x7e00;
const SMALLEST_NORMAL_HALF: u32 = 0x400;
/// A float has this many more bits of fraction.
const EXTRA_BITS: u32 = 13;

impl Emitter {
    /// An operation whose second source is a constant.
    fn with(&mut self, op: AluOp, value: Src, constant: u32) -> Src {
        self.alu(op, &[value, Src::int(constant)])
    }

    /// Converts the low 16 bits.
    pub fn half_to_float(&mut self, half: Src) -> Src {
        if Flt16ToFlt32.exists_on(self.chip()) {
            return self.alu(Flt16ToFlt32, &[half]);
        }
        let magnitude = self.with(AndInt, half, 0x7fff);
        let is_special = self.with(SetgeUint, magnitude, HALF_INFINITY);
        let is_normal = self.with(SetgeUint, magnitude, SMALLEST_NORMAL_HALF);
        // Infinity and NaN need twice the rebias to reach the top exponent.
        let rebias = self.select(is_special, Src::int(2 * REBIAS), Src::int(REBIAS));
        let shifted = self.with(LshlInt, magnitude, EXTRA_BITS);
        let normal = self.alu(AddInt, &[shifted, rebias]);
        let steps = self.alu(UintToFlt, &[magnitude]);
        let denormal = self.alu(MulIeee, &[steps, Src::float(1.0 / (1 << 24) as f32)]);
        let unsigned = self.select(is_normal, normal, denormal);
        let sign = self.with(AndInt, half, 0x8000);
        let sign = self.with(LshlInt, sign, 16);
        self.alu(OrInt, &[unsigned, sign])
    }

    /// Rounds to nearest even.
    pub fn float_to_half(&mut self, float: Src) -> Src {
        if Flt32ToFlt16.exists_on(self.chip()) {
            return self.alu(Flt32ToFlt16, &[float]);
        }
        let magnitude = self.with(AndInt, float, 0x7fff_ffff);
        // Just under half a step is added, and the last bit that is kept: a tie then rounds up only
        // from odd.
        let kept = self.with(LshrInt, magnitude, EXTRA_BITS);
        let is_odd = self.with(AndInt, kept, 1);
        let nearly_rounded = self.with(AddInt, magnitude, 0xfff_u32.wrapping_sub(REBIAS));
        let rounded = self.alu(AddInt, &[nearly_rounded, is_odd]);
        let normal = self.with(LshrInt, rounded, EXTRA_BITS);
        let normal = self.with(MinUint, normal, HALF_INFINITY);
        // Beside 0.5, a float's last place is a denormal half's step, so the addition does the
        // rounding.
        let beside_half = self.alu(Add, &[magnitude, Src::float(0.5)]);
        let denormal = self.with(SubInt, beside_half, 0.5f32.to_bits());
        let is_normal =
            self.with(SetgeUint, magnitude, REBIAS + (SMALLEST_NORMAL_HALF << EXTRA_BITS));
        let is_nan = self.with(SetgtUint, magnitude, FLOAT_INFINITY);
        let other = self.select(is_nan, Src::int(HALF_NAN), normal);
        let unsigned = self.select(is_normal, other, denormal);
        let sign = self.with(LshrInt, float, 16);
        let sign = self.with(AndInt, sign, 0x8000);
        self.alu(OrInt, &[unsigned, sign])
    }
}
