//! The operators that compute in 8 and 16 bits. A 16-bit float only ever holds a whole number up to
//! 2048, or a quarter of one, so that no result depends on rounding.

use crate::operators::{Operator, op};
use crate::program::{Element, Shape};

/// What narrow variables look like. Most are vectors, which can be packed.
pub const SHAPES: [Shape; 7] = [
    Shape::Scalar,
    Shape::Scalar,
    Shape::Vector(2),
    Shape::Vector(2),
    Shape::Vector(3),
    Shape::Vector(4),
    Shape::Array(5),
];

/// An operation on both halves of some dwords, each by itself.
fn each_half(dwords: [u32; 3], apply: fn(i16, i16, i16) -> i16) -> u32 {
    let at = |shift: u32| {
        let [a, b, c] = dwords.map(|dword| (dword >> shift) as i16);
        u32::from(apply(a, b, c) as u16) << shift
    };
    at(0) | at(16)
}

/// From `uint`s to a `uint`.
pub static SCALAR: [Operator; 22] = [
    op("pack32(unpackUint2x16($a) * unpackUint2x16($b) + unpackUint2x16($c).yx)", |a, b, c| {
        each_half([a, b, c.rotate_left(16)], |a, b, c| a.wrapping_mul(b).wrapping_add(c))
    }),
    op("pack32(unpackUint2x16($a) - u16vec2(uvec2($b, $c)))", |a, b, c| {
        each_half([a, b & 0xffff | c << 16, 0], |a, b, _| a.wrapping_sub(b))
    }),
    op("pack32(u16vec2(max(unpackInt2x16(int($a)), -unpackInt2x16(int($b)).xx)))", |a, b, _| {
        each_half([a, (b & 0xffff) * 0x1_0001, 0], |a, b, _| a.max(b.wrapping_neg()))
    }),
    op("pack32(u16vec2(abs(unpackInt2x16(int($a))) + i16vec2(-3, 700)))", |a, _, _| {
        each_half([a, 700 << 16 | 0xfffd, 0], |a, b, _| a.wrapping_abs().wrapping_add(b))
    }),
    op("pack32(unpackUint2x16($a) >> (unpackUint2x16($b) & 15us))", |a, b, _| {
        each_half([a, b, 0], |a, b, _| (a as u16 >> (b & 15)) as i16)
    }),
    op("pack32(u16vec2(unpackInt2x16(int($a)) >> 8s) ^ unpackUint2x16($b) << 3us)", |a, b, _| {
        each_half([a, b, 0], |a, b, _| a >> 8 ^ b << 3)
    }),
    op("pack32(unpackUint2x16($a).yx)", |a, _, _| a.rotate_left(16)),
    op("pack32(unpack8($a).wzyx + unpack8($b))", |a, b, _| {
        let [a, b] = [a.to_be_bytes(), b.to_le_bytes()];
        u32::from_le_bytes([0, 1, 2, 3].map(|byte| a[byte].wrapping_add(b[byte])))
    }),
    op("uint(int(int8_t($a >> 8)) * int(int16_t($b >> 16)))", |a, b, _| {
        (i32::from((a >> 8) as i8) * i32::from((b >> 16) as i16)) as u32
    }),
    op("uint(clamp(int16_t($a >> 16), -900s, 5000s))", |a, _, _| {
        ((a >> 16) as i16).clamp(-900, 5000) as u32
    }),
    op("uint(min(min(uint16_t($a), uint16_t($b >> 16)), uint16_t($c)))", |a, b, c| {
        (a & 0xffff).min(b >> 16).min(c & 0xffff)
    }),
    op("uint(int16_t($a >> 16) < int16_t($b))", |a, b, _| (((a >> 16) as i16) < b as i16).into()),
    op("uint(uint16_t($a) / (uint16_t($b >> 16) | 1us))", |a, b, _| (a & 0xffff) / (b >> 16 | 1)),
    op("uint(int(float16_t(int8_t($a >> 16)) * 3.0hf))", |a, _, _| {
        (i32::from((a >> 16) as i8) * 3) as u32
    }),
    op(
        "pack32(u16vec2(f16vec2(unpackUint2x16($a & 0x1f001fu)) * f16vec2(uvec2($b, $c) & 31u) \
         + f16vec2(5, 1000)))",
        |a, b, c| ((a & 31) * (b & 31) + 5) | ((a >> 16 & 31) * (c & 31) + 1000) << 16,
    ),
    op(
        "pack32(u16vec2(abs(f16vec2(unpackUint2x16($a & 0xff00ffu)) \
         - f16vec2(unpackUint2x16($b & 0xff00ffu)).yx)))",
        |a, b, _| each_half([a, b.rotate_left(16), 0], |a, b, _| ((a & 255) - (b & 255)).abs()),
    ),
    op(
        "packFloat2x16(clamp(f16vec2(uvec2($a, $b) & 7u) * 0.5hf - 1.25hf, 0.0hf, 1.0hf))",
        |a, b, _| {
            let half = |it: u32| [0, 0, 0, 0x3400, 0x3a00, 0x3c00, 0x3c00, 0x3c00][it as usize & 7];
            half(a) | half(b) << 16
        },
    ),
    op("pack32(u16vec2(floor(f16vec2(unpackUint2x16($a & 0x3ff03ffu)) * 0.25hf)))", |a, _, _| {
        each_half([a, 0, 0], |a, _, _| (a & 1023) / 4)
    }),
    op("uint(dot(f16vec3(uvec3($a, $b, $c) & 63u), f16vec3(1, 2, 4)))", |a, b, c| {
        (a & 63) + 2 * (b & 63) + 4 * (c & 63)
    }),
    // A half with these bits is a whole number from 1024 to 2047.
    op(
        "uint(float(unpackFloat2x16($a & 0x3ff0000u | 0x64000000u).y) * float($b & 255u))",
        |a, b, _| (1024 + (a >> 16 & 1023)) * (b & 255),
    ),
    op(
        "(packFloat2x16(f16vec2(vec2(uvec2($a, $b) & 255u) * 3.0 + 1024.0)) & 0x3ff03ffu)",
        |a, b, _| ((a & 255) * 3) | ((b & 255) * 3) << 16,
    ),
    op("uint(-min(-float16_t($a & 511u), -float16_t($b >> 23)))", |a, b, _| (a & 511).max(b >> 23)),
];

static HALF_VECTORS: [Operator; 5] = [
    op("abs($a - $b)", |a, b, _| a.abs_diff(b)),
    op("1023.0hf - min($a, $b)", |a, b, _| 1023 - a.min(b)),
    op("floor(($a + $b) * 0.5hf)", |a, b, _| a.midpoint(b)),
    op("min(fract($a * 0.125hf) * 64.0hf + $b, 1023.0hf)", |a, b, _| ((a & 7) * 8 + b).min(1023)),
    op("$b", |_, b, _| b),
];

static INTEGER_VECTORS: [Operator; 5] = [
    op("$a + $b", |a, b, _| a + b),
    op("$a * $b - $a", |a, b, _| (a * b).wrapping_sub(a)),
    op("max($a, $b) + $b", |a, b, _| a.max(b) + b),
    op("($a ^ $b) + $a", |a, b, _| (a ^ b) + a),
    op("$b", |_, b, _| b),
];

/// The operators on two whole vectors of this type, if it is a narrow one.
pub fn vector_operators(element: Element) -> Option<&'static [Operator]> {
    match element {
        Element::Half => Some(&HALF_VECTORS),
        Element::Short | Element::Byte => Some(&INTEGER_VECTORS),
        _ => None,
    }
}
