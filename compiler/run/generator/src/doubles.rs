//! The operators that compute in doubles. Their values are whole numbers, or simple fractions, with
//! more digits than a float has, so that a result is exact only if no dword is lost on the way.

use crate::operators::{Operator, op};

const DWORD: u64 = 1 << 32;

/// From `uint`s to a `uint`.
pub static DOUBLES: [Operator; 14] = [
    op("uint((double($a) + double($b)) * 0.5lf)", |a, b, _| a.midpoint(b)),
    op("uint(abs(double($a) - double($b)))", |a, b, _| a.abs_diff(b)),
    op("uint(mod(double($a) * double($b & 65535u) + double($c), 4294967296.0lf))", |a, b, c| {
        a.wrapping_mul(b & 65535).wrapping_add(c)
    }),
    op("uint(floor(double($a) * double($b >> 12) / 4294967296.0lf))", |a, b, _| {
        (u64::from(a) * u64::from(b >> 12) / DWORD) as u32
    }),
    op("uint(int(trunc(double(int($a)) * -0.25lf)))", |a, _, _| -(a as i32 / 4) as u32),
    op("uint(ceil(double($a) * 0.125lf))", |a, _, _| a.div_ceil(8)),
    op("uint(fract(double($a) * 0.0625lf) * 16.0lf)", |a, _, _| a & 15),
    op("uint(-min(-double($a), -double($b)))", |a, b, _| a.max(b)),
    op("uint(round(sqrt(double($a))))", |a, _, _| f64::from(a).sqrt().round() as u32),
    op("uint(floor((double($a) + 0.5lf) / double($b | 1u)))", |a, b, _| a / (b | 1)),
    op("uint(ldexp(double($a), -int($b & 31u)))", |a, b, _| a >> (b & 31)),
    op("unpackDouble2x32(double($a) + 0.5lf).x", |a, _, _| (f64::from(a) + 0.5).to_bits() as u32),
    op("(double($a) < double($b) + 0.5lf ? $c : uint(float(double($c & 4095u))))", |a, b, c| {
        if a <= b { c } else { c & 4095 }
    }),
    op("uint(dot(dvec3(uvec3($a, $b, $c)), dvec3(0.5, 0.25, 0.125)))", |a, b, c| {
        ((4 * u64::from(a) + 2 * u64::from(b) + u64::from(c)) / 8) as u32
    }),
];
