//! The operators of generated programs: each as GLSL, and as the Rust that gives the same result
//! for every input.
//!
//! Floats hold small integers or their halves only, so no result depends on rounding or on fused
//! operations.

pub struct Operator {
    /// `$a`, `$b` and `$c` stand for the operands.
    pub glsl: &'static str,
    pub apply: fn(u32, u32, u32) -> u32,
}

pub const OPERANDS: [&str; 3] = ["$a", "$b", "$c"];

impl Operator {
    pub fn arity(&self) -> usize {
        OPERANDS.iter().filter(|operand| self.glsl.contains(*operand)).count()
    }
}

pub const fn op(glsl: &'static str, apply: fn(u32, u32, u32) -> u32) -> Operator {
    Operator { glsl, apply }
}

pub static BOTH: Operator = op("($a && $b)", |a, b, _| a & b);
pub static AND: Operator = op("($a & $b)", |a, b, _| a & b);
pub static ADD: Operator = op("($a + $b)", |a, b, _| a.wrapping_add(b));
/// Folds a value into a running hash.
pub static HASH: Operator = op("($a * 31u + $b)", |a, b, _| a.wrapping_mul(31).wrapping_add(b));

/// From `uint`s to a `uint`.
pub static ARITHMETIC: [Operator; 36] = [
    op("($a + $b)", |a, b, _| a.wrapping_add(b)),
    op("($a - $b)", |a, b, _| a.wrapping_sub(b)),
    op("($a * $b)", |a, b, _| a.wrapping_mul(b)),
    op("($a * $b + $c)", |a, b, c| a.wrapping_mul(b).wrapping_add(c)),
    op("($a + $b + $c)", |a, b, c| a.wrapping_add(b).wrapping_add(c)),
    op("(($a & 65535u) * ($b >> 16))", |a, b, _| (a & 65535) * (b >> 16)),
    op("($a / ($b | 1u))", |a, b, _| a / (b | 1)),
    op("($a % (($b & 63u) + 1u))", |a, b, _| a % ((b & 63) + 1)),
    op("($a / 7u + $b % 10u)", |a, b, _| a / 7 + b % 10),
    op("uint(int($a) / int(($b & 15u) + 1u))", |a, b, _| (a as i32 / ((b & 15) + 1) as i32) as u32),
    op("($a & $b)", |a, b, _| a & b),
    op("($a | $b)", |a, b, _| a | b),
    op("($a ^ $b)", |a, b, _| a ^ b),
    op("($a & ~$b | $c)", |a, b, c| a & !b | c),
    op("(~$a)", |a, _, _| !a),
    op("uint(-int($a))", |a, _, _| a.wrapping_neg()),
    op("($a << ($b & 31u))", |a, b, _| a << (b & 31)),
    op("($a >> ($b & 31u))", |a, b, _| a >> (b & 31)),
    op("(($a << 3) + $b)", |a, b, _| (a << 3).wrapping_add(b)),
    op("($a >> 5 & 255u)", |a, _, _| a >> 5 & 255),
    op("uint(int($a) >> ($b & 31u))", |a, b, _| (a as i32 >> (b & 31)) as u32),
    op("min($a, $b)", |a, b, _| a.min(b)),
    op("max(min($a, $b), $c)", |a, b, c| a.min(b).max(c)),
    op("uint(max(int($a), int($b)))", |a, b, _| (a as i32).max(b as i32) as u32),
    op("uint(clamp(int($a), -5, 300))", |a, _, _| (a as i32).clamp(-5, 300) as u32),
    op("uint(abs(int($a) >> 1) * sign(int($b)))", |a, b, _| {
        ((a as i32 >> 1).abs() * (b as i32).signum()) as u32
    }),
    op("uint(float($a & 1023u) * float($b & 1023u) + float($c & 255u))", |a, b, c| {
        (a & 1023) * (b & 1023) + (c & 255)
    }),
    op("uint(int(float($a & 4095u) - float($b & 4095u)))", |a, b, _| {
        (a & 4095).wrapping_sub(b & 4095)
    }),
    op("uint(abs(float($a & 255u) - float($b & 255u)) * 2.0)", |a, b, _| {
        (a & 255).abs_diff(b & 255) * 2
    }),
    op("uint(floor(float($a & 4095u) * 0.25))", |a, _, _| (a & 4095) / 4),
    op("uint(fract(float($a & 255u) * 0.125) * 8.0)", |a, _, _| a & 7),
    op("uint(clamp(float($a & 7u) * 0.5 - 1.0, 0.0, 1.0) * 4.0)", |a, _, _| {
        ((a & 7).clamp(2, 4) - 2) * 2
    }),
    op("uint(-min(-float($a & 511u), -float($b & 511u)))", |a, b, _| (a & 511).max(b & 511)),
    op("uint(step(float($a & 15u), float($b & 15u)))", |a, b, _| (b & 15 >= a & 15).into()),
    op("uint(dot(vec3(uvec3($a, $b, $c) & 255u), vec3(1.0, 2.0, 4.0)))", |a, b, c| {
        (a & 255) + 2 * (b & 255) + 4 * (c & 255)
    }),
    op("uint((mat2(1.0, 2.0, 3.0, 4.0) * vec2(uvec2($a, $b) & 63u)).y)", |a, b, _| {
        2 * (a & 63) + 4 * (b & 63)
    }),
];

/// From `uint`s to a `bool`. Most look at a few bits only, so that both outcomes are common.
pub static COMPARISONS: [Operator; 10] = [
    op("($a < $b)", |a, b, _| (a < b).into()),
    op("(int($a) >= int($b))", |a, b, _| (a as i32 >= b as i32).into()),
    op("(($a & 1u) == 0u)", |a, _, _| (a & 1 == 0).into()),
    op("(($a & 3u) == ($b & 3u))", |a, b, _| (a & 3 == b & 3).into()),
    op("(($a & 6u) != 0u)", |a, _, _| (a & 6 != 0).into()),
    op("(($a & 15u) > 10u)", |a, _, _| (a & 15 > 10).into()),
    op("bool($a & 4u)", |a, _, _| (a & 4 != 0).into()),
    op("(float($a & 31u) <= float($b & 31u))", |a, b, _| (a & 31 <= b & 31).into()),
    op("(uvec2($a, $b) % 2u == uvec2(1))", |a, b, _| a & b & 1),
    op("any(lessThan(uvec3($a, $b, $c) & 7u, uvec3(2)))", |a, b, c| {
        [a, b, c].iter().any(|it| it & 7 < 2).into()
    }),
];

/// From `bool`s to a `bool`.
pub static LOGIC: [Operator; 5] = [
    op("($a && $b)", |a, b, _| a & b),
    op("($a || $b)", |a, b, _| a | b),
    op("($a ^^ $b)", |a, b, _| a ^ b),
    op("(!$a)", |a, _, _| a ^ 1),
    op("($a ? $b : $c)", |a, b, c| if a != 0 { b } else { c }),
];
