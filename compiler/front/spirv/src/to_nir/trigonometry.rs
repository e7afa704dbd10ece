//! The functions that the hardware lacks, built from polynomials, `exp2` and `log2`.
//!
//! Each gives NaN for NaN, and the inverse functions and `tanh` keep the sign of a zero.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use nir::AluOp::{Fadd, Fcos, Feq, Fge, Flt, Fmax, Fmin, Fmul, Fsign, Fsin, Ilt};
use nir::{Builder, Src};

/// acos(x) / sqrt(1 - x) on [0, 1], lowest power first. The error in acos is under 5e-5.
const ACOS: [f32; 4] = [FRAC_PI_2, -0.213_301, 0.077_980_48, -0.021_640_95];
/// asin(x) / x near 0 in powers of x²: the start of its Taylor series.
const ASIN: [f32; 3] = [1.0, 1.0 / 6.0, 3.0 / 40.0];
/// atan(x) / x on [0, 1] in powers of x², after Abramowitz and Stegun 4.4.47. The error is about
/// 1e-5.
const ATAN: [f32; 5] = [0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1];

/// By Horner's rule. The coefficients have the lowest power first.
fn polynomial(b: &mut Builder, x: Src, coefficients: &[f32]) -> Src {
    let highest = coefficients.len() - 1;
    let mut sum = b.float(coefficients[highest], b.bits(x));
    for &coefficient in coefficients[..highest].iter().rev() {
        let coefficient = b.float(coefficient, b.bits(x));
        sum = b.multiply_add(sum, x, coefficient);
    }
    sum
}

pub fn subtract_from(b: &mut Builder, constant: f32, x: Src) -> Src {
    let constant = b.float(constant, b.bits(x));
    b.fsub(constant, x)
}

/// Negates `size` if `x` has its sign bit set. A comparison of floats would miss -0.
pub fn with_sign_of(b: &mut Builder, size: Src, x: Src) -> Src {
    let is_negative = b.alu_imm(Ilt, x, 0);
    let negated = b.fneg(size);
    b.bcsel(is_negative, negated, size)
}

pub fn exp(b: &mut Builder, x: Src) -> Src {
    let power = b.alu_float(Fmul, x, LOG2_E);
    b.fexp2(power)
}

pub fn log(b: &mut Builder, x: Src) -> Src {
    let power = b.flog2(x);
    b.alu_float(Fmul, power, LN_2)
}

pub fn tan(b: &mut Builder, x: Src) -> Src {
    let sine = b.alu(Fsin, &[x]);
    let cosine = b.alu(Fcos, &[x]);
    b.fdiv(sine, cosine)
}

/// acos(|x|).
fn acos_of_size(b: &mut Builder, x: Src) -> Src {
    let size = b.fabs(x);
    let rest = subtract_from(b, 1.0, size);
    let factor = polynomial(b, size, &ACOS);
    let root = b.fsqrt(rest);
    b.fmul(root, factor)
}

pub fn asin(b: &mut Builder, x: Src) -> Src {
    let complement = acos_of_size(b, x);
    let angle = subtract_from(b, FRAC_PI_2, complement);
    let far = with_sign_of(b, angle, x);
    // Near zero that subtraction cancels, and the error would be large beside the result.
    let square = b.fmul(x, x);
    let factor = polynomial(b, square, &ASIN);
    let near = b.fmul(x, factor);
    let size = b.fabs(x);
    let is_near = b.alu_float(Flt, size, 0.25);
    b.bcsel(is_near, near, far)
}

pub fn acos(b: &mut Builder, x: Src) -> Src {
    let angle = acos_of_size(b, x);
    let is_negative = b.alu_float(Flt, x, 0.0);
    let mirrored = subtract_from(b, PI, angle);
    b.bcsel(is_negative, mirrored, angle)
}

/// The angle of a line in the first quadrant. `ratio` is its slope, or if it `is_steep` the
/// reciprocal: at most 1.
fn first_quadrant_angle(b: &mut Builder, ratio: Src, is_steep: Src) -> Src {
    let square = b.fmul(ratio, ratio);
    let factor = polynomial(b, square, &ATAN);
    let angle = b.fmul(factor, ratio);
    let complement = subtract_from(b, FRAC_PI_2, angle);
    b.bcsel(is_steep, complement, angle)
}

pub fn atan(b: &mut Builder, x: Src) -> Src {
    let slope = b.fabs(x);
    let is_steep = b.alu_float(Fge, slope, 1.0);
    let reciprocal = b.frcp(slope);
    let ratio = b.bcsel(is_steep, reciprocal, slope);
    let angle = first_quadrant_angle(b, ratio, is_steep);
    with_sign_of(b, angle, x)
}

pub fn atan2(b: &mut Builder, y: Src, x: Src) -> Src {
    let height = b.fabs(y);
    let width = b.fabs(x);
    // Selects keep a NaN, which a minimum and a maximum would drop.
    let is_steep = b.flt(width, height);
    let smaller = b.bcsel(is_steep, width, height);
    let larger = b.bcsel(is_steep, height, width);
    let ratio = proper_fraction(b, smaller, larger);
    let angle = first_quadrant_angle(b, ratio, is_steep);
    let is_left = b.alu_float(Flt, x, 0.0);
    let mirrored = subtract_from(b, PI, angle);
    let size = b.bcsel(is_left, mirrored, angle);
    with_sign_of(b, size, y)
}

/// `smaller / larger`, also where that is infinity over infinity or zero over zero: those give 1
/// and 0.
fn proper_fraction(b: &mut Builder, smaller: Src, larger: Src) -> Src {
    // The reciprocal of the largest floats is a denormal, which the chips flush to zero.
    let is_huge = b.alu_float(Fge, larger, 16384.0);
    let quarter = b.float(0.25, b.bits(larger));
    let one = b.float(1.0, b.bits(larger));
    let scale = b.bcsel(is_huge, quarter, one);
    let numerator = b.fmul(smaller, scale);
    let denominator = b.fmul(larger, scale);
    let quotient = b.fdiv(numerator, denominator);
    let are_equal = b.alu(Feq, &[smaller, larger]);
    let zero_or_one = b.alu(Fsign, &[larger]);
    b.bcsel(are_equal, zero_or_one, quotient)
}

/// sinh with `Fsub`, cosh with `Fadd`.
pub fn hyperbolic(b: &mut Builder, x: Src, combine: nir::AluOp) -> Src {
    let negated = b.fneg(x);
    let powers = [exp(b, x), exp(b, negated)];
    let sum = b.alu(combine, &powers);
    b.alu_float(Fmul, sum, 0.5)
}

/// (e²ˣ - 1) / (e²ˣ + 1).
pub fn tanh(b: &mut Builder, x: Src) -> Src {
    // Past this the result is ±1 in any float, and the power would overflow a 16-bit one.
    let limit = if b.bits(x) == 16 { 4.5 } else { 10.0 };
    let raised = b.alu_float(Fmax, x, -limit);
    let clamped = b.alu_float(Fmin, raised, limit);
    let exponent = b.alu_float(Fmul, clamped, 2.0 * LOG2_E);
    let power = b.fexp2(exponent);
    let above = b.alu_float(Fadd, power, -1.0);
    let below = b.alu_float(Fadd, power, 1.0);
    let quotient = b.fdiv(above, below);
    // The clamp has dropped a NaN, which fails this test. So do values so small that tanh(x) rounds
    // to x.
    let size = b.fabs(x);
    let is_sizeable = b.alu_float(Fge, size, 1.0 / 4096.0);
    b.bcsel(is_sizeable, quotient, x)
}

/// log(x + sqrt(x² + offset)), which is acosh for an offset of -1.
pub fn area(b: &mut Builder, x: Src, offset: f32) -> Src {
    let square = b.fmul(x, x);
    let shifted = b.alu_float(Fadd, square, offset);
    let root = b.fsqrt(shifted);
    let sum = b.fadd(x, root);
    log(b, sum)
}

pub fn asinh(b: &mut Builder, x: Src) -> Src {
    // For a negative x the sum in `area` would cancel, so the sign is put back afterwards.
    let size = b.fabs(x);
    let sign = b.alu(Fsign, &[x]);
    let size = area(b, size, 1.0);
    b.fmul(size, sign)
}

/// log((1 + x) / (1 - x)) / 2.
pub fn atanh(b: &mut Builder, x: Src) -> Src {
    let above = b.alu_float(Fadd, x, 1.0);
    let below = subtract_from(b, 1.0, x);
    let ratio = b.fdiv(above, below);
    let twice = log(b, ratio);
    b.alu_float(Fmul, twice, 0.5)
}
