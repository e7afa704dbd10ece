//! Runs that take the liberties which the APIs give a compiler, to find the results that can't be relied on.
//!
//! A float result that is not exact is moved by a few units in the last place, and a result that the source language
//! leaves open is undefined. Whatever then changes in the output may also change under a correct optimisation.

use nir::eval::{from_float, to_float, to_signed};
use nir::{AluOp, BaseType};

/// Seed 0 moves every result up and seed 1 down. The others go either way, but treat equal values of a step alike.
#[derive(Clone, Copy, Debug)]
pub struct Doubt(pub u32);

impl Doubt {
    /// For the step at `position` on the tape.
    pub(super) fn at(self, position: usize) -> Self {
        if self.0 < 2 { self } else { Self(self.0.wrapping_add((position as u32) << 8)) }
    }

    /// Stands for an undefined colour channel or depth. It is black for some seeds and bright for others.
    pub fn garbage(self) -> u32 {
        (self.0 & 1) * 1f32.to_bits()
    }

    /// Moves `value` by the error of a calculation with terms as large as `scale`.
    pub(super) fn nudge(self, value: f32, scale: f32, bits: u8) -> f32 {
        let mixed = (value.to_bits() ^ self.0.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0x9e37_79b1);
        let is_up = if self.0 < 2 { self.0 == 0 } else { (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> 31 == 0 };
        let error = scale.abs() * if bits == 16 { 1.0 / 1024.0 } else { 2.0 * f32::EPSILON };
        if is_up { value + error } else { value - error }
    }

    /// What the operation might give in place of `result`; `None` if that could be anything.
    pub(super) fn result(self, op: AluOp, bits: u8, srcs: [u64; 4], result: u64) -> Option<u64> {
        if op.info().inputs[0].base != BaseType::Float {
            return integer_is_defined(op, bits, srcs).then_some(result);
        }
        let floats = srcs.map(|src| to_float(src, bits));
        if !float_is_defined(op, floats) {
            return None;
        }
        let value = to_float(result, bits);
        let Some(scale) = self.error_scale(op, floats, value) else { return Some(result) };
        // An optimiser may assume that arithmetic gives no NaN or infinity, and hardware may flush denormals.
        (value == 0.0 || value.is_normal()).then(|| from_float(self.nudge(value, scale, bits), bits))
    }

    /// `None` for the operations that never round.
    fn error_scale(self, op: AluOp, [a, b, c, _]: [f32; 4], value: f32) -> Option<f32> {
        use AluOp::*;
        let [x, y, z] = [a, b, c].map(f64::from);
        let unless_exact = |exact: f64, scale: f32| if exact == f64::from(value) { 0.0 } else { scale };
        let divides_exactly = b.to_bits() << 9 == 0;
        Some(match op {
            Fadd => unless_exact(x + y, value),
            Fsub => unless_exact(x - y, value),
            Fmul | Fmulz => unless_exact(x * y, value),
            Ffma => unless_exact(x * y + z, (a * b).abs().max(value.abs())),
            Flrp if c == 0.0 => 0.0,
            Flrp => a.abs().max(b.abs()).max(value.abs()),
            Fdiv | Fmod | Frem if divides_exactly => 0.0,
            Fmod | Frem if is_nearly_whole(a / b) => b.abs() / f32::EPSILON,
            Fmod | Frem => a,
            Fdiv | Frcp | Frsq | Fsqrt | Fexp2 => value,
            Flog2 => value.abs().max(1.0),
            Fpow => value * (1.0 + libm::log2f(value.max(f32::MIN_POSITIVE)).abs() + b.abs()),
            Fsin | Fcos | FsinAmd | FcosAmd => 1.0 + a.abs(),
            Ldexp => 0.0,
            _ => return None,
        })
    }
}

/// A remainder jumps where the quotient is so near a whole number that rounding decides.
fn is_nearly_whole(quotient: f32) -> bool {
    quotient != 0.0 && (quotient - libm::roundf(quotient)).abs() <= quotient.abs() * 4.0 * f32::EPSILON
}

fn float_is_defined(op: AluOp, [a, b, ..]: [f32; 4]) -> bool {
    use AluOp::*;
    let range = libm::exp2f(op.info().output.bits.into());
    match op {
        Fpow => a > 0.0 || (a == 0.0 && b > 0.0),
        F2i8 | F2i16 | F2i32 | F2i64 => a >= -range / 2.0 && a < range / 2.0,
        F2u8 | F2u16 | F2u32 | F2u64 => a > -1.0 && a < range,
        FrexpSig | FrexpExp => a == 0.0 || a.is_normal(),
        Fmin | Fmax => !a.is_nan() && !b.is_nan(),
        Fsat | Fsign => !a.is_nan(),
        _ => true,
    }
}

fn integer_is_defined(op: AluOp, bits: u8, [a, b, c, d]: [u64; 4]) -> bool {
    use AluOp::*;
    let size = u64::from(bits);
    match op {
        Udiv | Umod => b != 0,
        Idiv | Imod | Irem => b != 0 && !(to_signed(b, bits) == -1 && a == 1 << (bits - 1)),
        Ishl | Ishr | Ushr => b < size,
        UbitfieldExtract | IbitfieldExtract => b + c <= size,
        BitfieldInsert => c + d <= size,
        _ => true,
    }
}
