//! What the source languages promise of an ALU operation: where it is defined, and how closely it
//! is rounded.

use nir::eval::{to_double, to_signed};
use nir::{AluOp, BaseType};

const LEAST_NORMAL_HALF: f32 = 1.0 / 16384.0;

/// The error of a calculation with terms as large as `scale`: a few units in the last place.
#[inline]
pub fn rounding_error(scale: f32, bits: u8) -> f32 {
    let relative = match bits {
        // The steps between denormals do not shrink, and ordinary data reaches those of 16 bits.
        16 if scale != 0.0 && scale.abs() < LEAST_NORMAL_HALF => return LEAST_NORMAL_HALF / 1024.0,
        16 => 1.0 / 1024.0,
        64 => 2.0 * f64::EPSILON as f32,
        _ => 2.0 * f32::EPSILON,
    };
    scale.abs() * relative
}

/// The `scale` of an operation that gave `value`; `None` for the operations that never round.
#[inline]
pub fn error_scale(op: AluOp, [a, b, c, _]: [f32; 4], value: f32) -> Option<f32> {
    use AluOp::*;
    // Doubles have room to show whether the float's result was rounded.
    let [x, y, z] = [a, b, c].map(f64::from);
    let unless_exact = |exact: f64, scale: f32| if exact == f64::from(value) { 0.0 } else { scale };
    // Without its sign and its exponent, a power of two has no bits.
    let divides_exactly = b.to_bits() << 9 == 0;
    Some(match op {
        Fadd => unless_exact(x + y, value),
        Fsub => unless_exact(x - y, value),
        Fmul | Fmulz => unless_exact(x * y, value),
        Ffma => {
            // The product may be rounded on its own, even where the whole is exact.
            let of_product = if f64::from(a * b) == x * y { 0.0 } else { (a * b).abs() };
            unless_exact(x * y + z, value.abs()).max(of_product)
        }
        Flrp if c == 0.0 => 0.0,
        Flrp => a.abs().max(b.abs()) * c.abs().max(1.0),
        Fdiv | Fmod | Frem if divides_exactly => 0.0,
        // The error is then as large as the divisor.
        Fmod | Frem if is_nearly_whole(a / b) => b.abs() / f32::EPSILON,
        Fmod | Frem => a,
        Fdiv | Frcp | Frsq | Fsqrt => value,
        Fexp2 => value * (1.0 + a.abs()),
        Flog2 => value.abs().max(1.0),
        Fpow => value * (1.0 + libm::log2f(value.max(f32::MIN_POSITIVE)).abs() + b.abs()),
        Fsin | Fcos | FsinAmd | FcosAmd => 1.0 + a.abs(),
        Ldexp => 0.0,
        _ => return None,
    })
}

/// The same for doubles, whose operands are given as bits.
pub fn double_error_scale(op: AluOp, srcs: [u64; 4], value: f64) -> Option<f64> {
    use AluOp::*;
    let [a, b, c, _] = srcs.map(f64::from_bits);
    // What a sum lost shows when a term is taken off again, and what a product lost when it is
    // fused with its own negation.
    let of_sum = |a: f64, b: f64| if value - a == b && value - b == a { 0.0 } else { value.abs() };
    let of_product = if libm::fma(a, b, -(a * b)) == 0.0 { 0.0 } else { (a * b).abs() };
    let divides_exactly = srcs[1] << 12 == 0;
    let is_nearly_whole = |it: f64| (it - libm::round(it)).abs() < it.abs() * 4.0 * f64::EPSILON;
    Some(match op {
        Fadd => of_sum(a, b),
        Fsub => of_sum(a, -b),
        Fmul => of_product,
        Ffma => of_sum(a * b, c).max(of_product),
        Flrp => a.abs().max(b.abs()) * c.abs().max(1.0),
        Fdiv | Fmod | Frem if divides_exactly => 0.0,
        Fmod | Frem if is_nearly_whole(a / b) => b.abs() / f64::EPSILON,
        Fmod | Frem => a,
        Fdiv | Frcp | Frsq | Fsqrt => value,
        Ldexp => 0.0,
        _ => return None,
    })
}

/// A remainder jumps where the quotient is so near a whole number that rounding decides.
fn is_nearly_whole(quotient: f32) -> bool {
    quotient != 0.0
        && (quotient - libm::roundf(quotient)).abs() <= quotient.abs() * 4.0 * f32::EPSILON
}

/// Whether the source languages say what the operation gives for these operands.
#[inline]
pub fn is_defined(op: AluOp, bits: u8, [a, b, c, d]: [u64; 4]) -> bool {
    use AluOp::*;
    let size = u64::from(bits);
    let float = |src| to_double(src, bits);
    let range = || libm::exp2(op.info().output.bits.into());
    match op {
        Fpow => float(a) > 0.0 || (float(a) == 0.0 && float(b) > 0.0),
        F2i8 | F2i16 | F2i32 | F2i64 => float(a) >= -range() / 2.0 && float(a) < range() / 2.0,
        F2u8 | F2u16 | F2u32 | F2u64 => float(a) > -1.0 && float(a) < range(),
        FrexpSig | FrexpExp => {
            if bits == 64 {
                float(a).is_finite()
            } else {
                is_ordinary(float(a) as f32)
            }
        }
        Fmin | Fmax => !float(a).is_nan() && !float(b).is_nan(),
        Fsat | Fsign => !float(a).is_nan(),
        Udiv | Umod => b != 0,
        Idiv | Imod | Irem => b != 0 && !(to_signed(b, bits) == -1 && a == 1 << (bits - 1)),
        Ishl | Ishr | Ushr => b < size,
        UbitfieldExtract | IbitfieldExtract => b + c <= size,
        BitfieldInsert => c + d <= size,
        _ => true,
    }
}

/// An optimiser may assume that arithmetic meets no NaN or infinity, and hardware may flush
/// denormals.
#[inline]
pub fn is_ordinary(value: f32) -> bool {
    value == 0.0 || value.is_normal()
}

#[inline]
pub fn takes_floats(op: AluOp) -> bool {
    op.info().inputs[0].base == BaseType::Float
}
