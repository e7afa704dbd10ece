//! The functions that the hardware lacks, built from polynomials, `exp2` and `log2`.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use nir::AluOp::{Fadd, Fcos, Flt, Fmax, Fmin, Fmul, Fsign, Fsin};
use nir::{Builder, Src};

/// acos(x) / sqrt(1 - x) on [0, 1], lowest power first. The error in acos is under 5e-5.
const ACOS: [f32; 4] = [FRAC_PI_2, -0.213_301, 0.077_980_48, -0.021_640_95];
/// atan(x) / x on [0, 1] in powers of x², after Abramowitz and Stegun 4.4.47. The error is about 1e-5.
const ATAN: [f32; 5] = [0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1];

fn polynomial(b: &mut Builder, x: Src, coefficients: &[f32]) -> Src {
    let highest = b.float(coefficients[coefficients.len() - 1], b.bits(x));
    coefficients.iter().rev().skip(1).fold(highest, |sum, &coefficient| {
        let scaled = b.fmul(sum, x);
        b.alu_float(Fadd, scaled, coefficient)
    })
}

pub fn subtract_from(b: &mut Builder, constant: f32, x: Src) -> Src {
    let constant = b.float(constant, b.bits(x));
    b.fsub(constant, x)
}

fn with_sign_of(b: &mut Builder, size: Src, x: Src) -> Src {
    let (is_negative, negated) = (b.alu_float(Flt, x, 0.0), b.fneg(size));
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
    let (sine, cosine) = (b.alu(Fsin, &[x]), b.alu(Fcos, &[x]));
    b.fdiv(sine, cosine)
}

fn acos_of_size(b: &mut Builder, x: Src) -> Src {
    let size = b.fabs(x);
    let (rest, factor) = (subtract_from(b, 1.0, size), polynomial(b, size, &ACOS));
    let root = b.fsqrt(rest);
    b.fmul(root, factor)
}

pub fn asin(b: &mut Builder, x: Src) -> Src {
    let complement = acos_of_size(b, x);
    let size = subtract_from(b, FRAC_PI_2, complement);
    with_sign_of(b, size, x)
}

pub fn acos(b: &mut Builder, x: Src) -> Src {
    let angle = acos_of_size(b, x);
    let (is_negative, mirrored) = (b.alu_float(Flt, x, 0.0), subtract_from(b, PI, angle));
    b.bcsel(is_negative, mirrored, angle)
}

/// The angle of a point in the first quadrant. Dividing the smaller coordinate by the larger keeps the ratio in [0, 1].
fn first_quadrant_angle(b: &mut Builder, y: Src, x: Src) -> Src {
    let (smaller, larger) = (b.fmin(x, y), b.fmax(x, y));
    let ratio = b.fdiv(smaller, larger);
    // At the origin the ratio is NaN, which this turns into 0.
    let ratio = b.fsat(ratio);
    let square = b.fmul(ratio, ratio);
    let factor = polynomial(b, square, &ATAN);
    let angle = b.fmul(factor, ratio);
    let (is_steep, complement) = (b.flt(x, y), subtract_from(b, FRAC_PI_2, angle));
    b.bcsel(is_steep, complement, angle)
}

pub fn atan(b: &mut Builder, x: Src) -> Src {
    let (size, one) = (b.fabs(x), b.float(1.0, b.bits(x)));
    let angle = first_quadrant_angle(b, size, one);
    with_sign_of(b, angle, x)
}

pub fn atan2(b: &mut Builder, y: Src, x: Src) -> Src {
    let (height, width) = (b.fabs(y), b.fabs(x));
    let angle = first_quadrant_angle(b, height, width);
    let (is_left, mirrored) = (b.alu_float(Flt, x, 0.0), subtract_from(b, PI, angle));
    let size = b.bcsel(is_left, mirrored, angle);
    with_sign_of(b, size, y)
}

/// sinh with `Fsub`, cosh with `Fadd`.
pub fn hyperbolic(b: &mut Builder, x: Src, combine: nir::AluOp) -> Src {
    let negated = b.fneg(x);
    let powers = [exp(b, x), exp(b, negated)];
    let sum = b.alu(combine, &powers);
    b.alu_float(Fmul, sum, 0.5)
}

pub fn tanh(b: &mut Builder, x: Src) -> Src {
    // Past this the result is ±1 in any float, and the power would overflow a 16-bit one.
    let limit = if b.bits(x) == 16 { 4.5 } else { 10.0 };
    let x = b.alu_float(Fmax, x, -limit);
    let x = b.alu_float(Fmin, x, limit);
    let exponent = b.alu_float(Fmul, x, 2.0 * LOG2_E);
    let power = b.fexp2(exponent);
    let (above, below) = (b.alu_float(Fadd, power, -1.0), b.alu_float(Fadd, power, 1.0));
    b.fdiv(above, below)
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
    let (size, sign) = (b.fabs(x), b.alu(Fsign, &[x]));
    let size = area(b, size, 1.0);
    b.fmul(size, sign)
}

pub fn atanh(b: &mut Builder, x: Src) -> Src {
    let (above, below) = (b.alu_float(Fadd, x, 1.0), subtract_from(b, 1.0, x));
    let ratio = b.fdiv(above, below);
    let twice = log(b, ratio);
    b.alu_float(Fmul, twice, 0.5)
}
