//! What the float opcodes compute on doubles.

use super::from_double;
use crate::AluOp::{self, *};

/// Maps one lane's sources to its result.
type Operation = fn([u64; 4]) -> u64;

/// `None` for an opcode that takes no floats, or only moves a sign. No API has powers or angles in
/// double precision, so those have the precision of a float.
pub fn operation(op: AluOp) -> Option<Operation> {
    // The sources are doubles, and the result is bits.
    macro_rules! raw {
        (|$($src:ident),*| $result:expr) => {
            |[$($src,)* ..]| {
                $(let $src = f64::from_bits($src);)*
                $result as u64
            }
        };
    }
    // The result is a double too.
    macro_rules! double {
        (|$($src:ident),*| $result:expr) => { raw!(|$($src),*| from_double($result, 64)) };
    }

    Some(match op {
        Fsat => double!(|a| if a > 0.0 { a.min(1.0) } else { 0.0 }),
        Fsign => double!(|a| f64::from(i8::from(a > 0.0) - i8::from(a < 0.0))),
        Fadd => double!(|a, b| a + b),
        Fsub => double!(|a, b| a - b),
        Fmul | Fdot2 | Fdot3 | Fdot4 => double!(|a, b| a * b),
        Ffma => double!(|a, b, c| libm::fma(a, b, c)),
        Fdiv => double!(|a, b| a / b),
        Fmod => double!(|a, b| a - b * libm::floor(a / b)),
        Frem => double!(|a, b| a - b * libm::trunc(a / b)),
        Flrp => double!(|a, b, t| a * (1.0 - t) + b * t),
        Fmin => double!(|a, b| libm::fminimum_num(a, b)),
        Fmax => double!(|a, b| libm::fmaximum_num(a, b)),
        Frcp => double!(|a| 1.0 / a),
        Frsq => double!(|a| 1.0 / libm::sqrt(a)),
        Fsqrt => double!(|a| libm::sqrt(a)),
        Ffloor => double!(|a| libm::floor(a)),
        Fceil => double!(|a| libm::ceil(a)),
        Ftrunc => double!(|a| libm::trunc(a)),
        FroundEven => double!(|a| libm::rint(a)),
        Ffract => double!(|a| a - libm::floor(a)),
        Ldexp => |[a, power, ..]| from_double(libm::ldexp(f64::from_bits(a), power as i32), 64),
        FrexpSig => double!(|a| libm::frexp(a).0),
        FrexpExp => raw!(|a| libm::frexp(a).1 as u32),

        Flt => raw!(|a, b| a < b),
        Fge => raw!(|a, b| a >= b),
        Feq => raw!(|a, b| a == b),
        Fneu => raw!(|a, b| a != b),

        F2f16 => raw!(|a| from_double(a, 16)),
        F2f32 => raw!(|a| from_double(a, 32)),
        F2f64 => double!(|a| a),
        F2i8 => raw!(|a| a as i32 as u8),
        F2i16 => raw!(|a| a as i32 as u16),
        F2i32 => raw!(|a| a as i32 as u32),
        F2i64 => raw!(|a| a as i64),
        F2u8 => raw!(|a| a as u32 as u8),
        F2u16 => raw!(|a| a as u32 as u16),
        F2u32 => raw!(|a| a as u32),
        F2u64 => raw!(|a| a),
        _ => return None,
    })
}

pub fn dot(pairs: impl IntoIterator<Item = (u64, u64)>) -> u64 {
    let products = pairs.into_iter().map(|(a, b)| f64::from_bits(a) * f64::from_bits(b));
    from_double(products.reduce(|sum, product| sum + product).unwrap_or(0.0), 64)
}
