//! What each ALU opcode computes. Constant folding, the rule tests and the interpreter all use
//! this.
//!
//! Values are zero-extended bit patterns. `bits` is the size of the source that
//! [`AluOp::sizing_input`] names. Where the result is undefined, as for a division by zero, some
//! value comes out and nothing panics.

mod controlled;
mod double;

pub use controlled::alu_under;
pub use core_pipeline::float::{from_double, to_double};
use half::f16;

use crate::AluOp;

/// Applies an operation to any number of lanes, so that the opcode is looked at only once.
pub trait Lanes {
    type Output;

    /// `operation` maps one lane's sources to its result; it ignores the sources that the opcode
    /// lacks.
    fn apply(self, operation: impl Fn([u64; 4]) -> u64) -> Self::Output;
}

impl Lanes for [u64; 4] {
    type Output = u64;

    #[inline]
    fn apply(self, operation: impl Fn([u64; 4]) -> u64) -> u64 {
        operation(self)
    }
}

/// One component of one lane.
pub fn alu(op: AluOp, bits: u8, srcs: [u64; 4]) -> u64 {
    dispatch(op, bits, srcs)
}

/// `fdotN` of the pairs of components.
#[inline]
pub fn dot(bits: u8, pairs: impl IntoIterator<Item = (u64, u64)>) -> u64 {
    if bits == 64 {
        return double::dot(pairs);
    }
    let products = pairs.into_iter().map(|(a, b)| to_float(a, bits) * to_float(b, bits));
    from_float(products.reduce(|sum, product| sum + product).unwrap_or(0.0), bits)
}

/// The value with all of its `bits` set.
#[inline]
pub fn mask(bits: u8) -> u64 {
    u64::MAX >> (64 - bits)
}

#[inline]
pub fn to_signed(value: u64, bits: u8) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

/// A double is rounded; [`to_double`] keeps it whole.
#[inline]
pub fn to_float(value: u64, bits: u8) -> f32 {
    match bits {
        16 => f16::from_bits(value as u16).to_f32(),
        64 => f64::from_bits(value) as f32,
        _ => f32::from_bits(value as u32),
    }
}

const QUIET_NAN: f32 = f32::from_bits(0x7fc0_0000);

/// Every NaN becomes the same one, since processors differ in which they make.
#[inline]
pub fn from_float(value: f32, bits: u8) -> u64 {
    let value = if value.is_nan() { QUIET_NAN } else { value };
    match bits {
        16 => f16::from_f32(value).to_bits().into(),
        64 => from_double(value.into(), 64),
        _ => value.to_bits().into(),
    }
}

/// Hands `lanes` the function of one component. For `vecN` that is a copy and for `fdotN` one
/// product: see [`dot`].
#[inline]
pub fn dispatch<L: Lanes>(op: AluOp, bits: u8, lanes: L) -> L::Output {
    use AluOp::*;
    if bits == 64
        && let Some(operation) = double::operation(op)
    {
        return lanes.apply(operation);
    }
    let all = mask(bits);
    let sign_bit = 1 << (bits - 1);
    let signed = move |value| to_signed(value, bits);
    let float = move |value| to_float(value, bits);
    // The count of a shift wraps round at the size of the value.
    let count = move |value: u64| value as u32 & (u32::from(bits) - 1);

    // Sources and result are bits, taken as they are.
    macro_rules! raw {
        (|$($src:ident),*| $result:expr) => { lanes.apply(move |[$($src,)* ..]| $result as u64) };
    }
    // The same, but the result is cut to the sources' size.
    macro_rules! int {
        (|$($src:ident),*| $result:expr) => {
            lanes.apply(move |[$($src,)* ..]| $result as u64 & all)
        };
    }
    // Sources and result are floats of one size.
    macro_rules! float {
        (|$($src:ident),*| $result:expr) => {
            lanes.apply(move |[$($src,)* ..]| {
                $(let $src = float($src);)*
                from_float($result, bits)
            })
        };
    }

    match op {
        Mov | Vec2 | Vec3 | Vec4 | U2u64 => lanes.apply(|[a, ..]| a),
        Bcsel => lanes.apply(|[condition, a, b, _]| if condition != 0 { a } else { b }),

        Fneg => int!(|a| a ^ sign_bit),
        Fabs => int!(|a| a & !sign_bit),
        Fsat => float!(|a| if a > 0.0 { a.min(1.0) } else { 0.0 }),
        Fsign => float!(|a| f32::from(i8::from(a > 0.0) - i8::from(a < 0.0))),
        Fadd => float!(|a, b| a + b),
        Fsub => float!(|a, b| a - b),
        Fmul | Fdot2 | Fdot3 | Fdot4 => float!(|a, b| a * b),
        Fmulz => float!(|a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
        Ffma => float!(|a, b, c| libm::fmaf(a, b, c)),
        Fdiv => float!(|a, b| a / b),
        Fmod => float!(|a, b| a - b * libm::floorf(a / b)),
        Frem => float!(|a, b| a - b * libm::truncf(a / b)),
        Flrp => float!(|a, b, t| a * (1.0 - t) + b * t),
        Fmin => float!(|a, b| minimum(a, b)),
        Fmax => float!(|a, b| maximum(a, b)),
        Frcp => float!(|a| 1.0 / a),
        Frsq => float!(|a| 1.0 / libm::sqrtf(a)),
        Fsqrt => float!(|a| libm::sqrtf(a)),
        Fexp2 => float!(|a| libm::exp2f(a)),
        Flog2 => float!(|a| libm::log2f(a)),
        Fpow => float!(|a, b| libm::powf(a, b)),
        Fsin => float!(|a| libm::sinf(a)),
        Fcos => float!(|a| libm::cosf(a)),
        FsinAmd => float!(|a| libm::sin(radians(a)) as f32),
        FcosAmd => float!(|a| libm::cos(radians(a)) as f32),
        Ffloor => float!(|a| libm::floorf(a)),
        Fceil => float!(|a| libm::ceilf(a)),
        Ftrunc => float!(|a| libm::truncf(a)),
        FroundEven => float!(|a| libm::rintf(a)),
        Ffract => float!(|a| a - libm::floorf(a)),
        Ldexp => int!(|a, exponent| from_float(scale(float(a), exponent as i32), bits)),
        FrexpSig => float!(|a| libm::frexpf(a).0),
        FrexpExp => raw!(|a| libm::frexpf(float(a)).1 as u32),
        Fquantize2f16 => float!(|a| quantize_to_half(a)),

        Flt => raw!(|a, b| float(a) < float(b)),
        Fge => raw!(|a, b| float(a) >= float(b)),
        Feq => raw!(|a, b| float(a) == float(b)),
        Fneu => raw!(|a, b| float(a) != float(b)),
        Ilt => raw!(|a, b| signed(a) < signed(b)),
        Ige => raw!(|a, b| signed(a) >= signed(b)),
        Ult => raw!(|a, b| a < b),
        Uge => raw!(|a, b| a >= b),
        Ieq => raw!(|a, b| a == b),
        Ine => raw!(|a, b| a != b),

        Ineg => int!(|a| a.wrapping_neg()),
        Iabs => int!(|a| signed(a).wrapping_abs()),
        Isign => int!(|a| signed(a).signum()),
        Iadd => int!(|a, b| a.wrapping_add(b)),
        Isub => int!(|a, b| a.wrapping_sub(b)),
        Imul => int!(|a, b| a.wrapping_mul(b)),
        Umul24 => int!(|a, b| (a & 0xff_ffff) * (b & 0xff_ffff)),
        ImulHigh => int!(|a, b| (i128::from(signed(a)) * i128::from(signed(b))) >> bits),
        UmulHigh => int!(|a, b| (u128::from(a) * u128::from(b)) >> bits),
        UaddCarry => raw!(|a, b| a.wrapping_add(b) & all < a),
        UsubBorrow => raw!(|a, b| a < b),
        IaddSat => int!(|a, b| (a as i32).saturating_add(b as i32)),
        UaddSat => int!(|a, b| (a as u32).saturating_add(b as u32)),
        Sdot4x8Iadd | Udot4x8Uadd | Sudot4x8Iadd | Sdot2x16Iadd | Udot2x16Uadd => {
            let dot = crate::PackedDot::of(op).expect("these are the packed dot products");
            int!(|a, b, c| dot.evaluate([a, b]).wrapping_add_unsigned(c))
        }
        Idiv => int!(|a, b| if b == 0 { 0 } else { signed(a).wrapping_div(signed(b)) }),
        Udiv => int!(|a, b| a.checked_div(b).unwrap_or(0)),
        Imod => int!(|a, b| modulo(signed(a), signed(b))),
        Irem => int!(|a, b| signed(a).checked_rem(signed(b)).unwrap_or(0)),
        Umod => int!(|a, b| a.checked_rem(b).unwrap_or(0)),
        Imin => int!(|a, b| signed(a).min(signed(b))),
        Imax => int!(|a, b| signed(a).max(signed(b))),
        Umin => int!(|a, b| a.min(b)),
        Umax => int!(|a, b| a.max(b)),

        Inot => int!(|a| !a),
        Iand => int!(|a, b| a & b),
        Ior => int!(|a, b| a | b),
        Ixor => int!(|a, b| a ^ b),
        Ishl => int!(|a, b| a << count(b)),
        Ishr => int!(|a, b| signed(a) >> count(b)),
        Ushr => int!(|a, b| a >> count(b)),
        BitfieldInsert => int!(|base, insert, offset, width| {
            let field = low_bits(width) << count(offset);
            base & !field | insert << count(offset) & field
        }),
        UbitfieldExtract => int!(|a, offset, width| a >> count(offset) & low_bits(width)),
        IbitfieldExtract => {
            int!(|a, offset, width| signed_field(signed(a) >> count(offset), width))
        }
        Ubfe => int!(|a, offset, width| a >> count(offset) & low_bits(width & 31)),
        Ibfe => int!(|a, offset, width| signed_field(signed(a) >> count(offset), width & 31)),
        Bfm => int!(|width, offset| low_bits(width & 31) << count(offset)),
        BitfieldSelect => int!(|field, insert, base| field & insert | !field & base),
        BitfieldReverse => int!(|a| a.reverse_bits() >> (64 - bits)),
        BitCount => raw!(|a| a.count_ones()),
        FindLsb => raw!(|a| if a == 0 { u32::MAX } else { a.trailing_zeros() }),
        UfindMsb => raw!(|a| a.checked_ilog2().unwrap_or(u32::MAX)),
        IfindMsb => raw!(|a| signed(a).max(!signed(a)).checked_ilog2().unwrap_or(u32::MAX)),
        UfindMsbRev => raw!(|a| a.checked_ilog2().map_or(u32::MAX, |bit| 31 - bit)),
        IfindMsbRev => {
            raw!(|a| signed(a).max(!signed(a)).checked_ilog2().map_or(u32::MAX, |bit| 31 - bit))
        }

        F2f16 => convert_float(lanes, bits, |a| from_float(a, 16)),
        F2f16Rtz => convert_float(lanes, bits, half_towards_zero),
        F2f32 => convert_float(lanes, bits, |a| from_float(a, 32)),
        F2f64 => convert_float(lanes, bits, |a| from_float(a, 64)),
        F2i8 => convert_float(lanes, bits, |a| (a as i32 as u8).into()),
        F2i16 => convert_float(lanes, bits, |a| (a as i32 as u16).into()),
        F2i32 => convert_float(lanes, bits, |a| (a as i32 as u32).into()),
        F2i64 => convert_float(lanes, bits, |a| a as i64 as u64),
        F2u8 => convert_float(lanes, bits, |a| (a as u32 as u8).into()),
        F2u16 => convert_float(lanes, bits, |a| (a as u32 as u16).into()),
        F2u32 => convert_float(lanes, bits, |a| (a as u32).into()),
        F2u64 => convert_float(lanes, bits, |a| a as u64),
        I2f16 => lanes.apply(move |[a, ..]| from_float(signed(a) as f32, 16)),
        I2f32 => raw!(|a| (signed(a) as f32).to_bits()),
        I2f64 => raw!(|a| (signed(a) as f64).to_bits()),
        U2f16 => lanes.apply(|[a, ..]| from_float(a as f32, 16)),
        U2f32 | B2f32 => raw!(|a| (a as f32).to_bits()),
        U2f64 | B2f64 => raw!(|a| (a as f64).to_bits()),
        I2i8 | U2u8 => raw!(|a| a as u8),
        I2i16 => raw!(|a| signed(a) as u16),
        I2i32 => raw!(|a| signed(a) as u32),
        I2i64 => raw!(|a| signed(a)),
        U2u16 | Unpack32_2x16SplitX => raw!(|a| a as u16),
        U2u32 | B2i32 | Unpack64_2x32SplitX => raw!(|a| a as u32),
        B2f16 => lanes.apply(|[a, ..]| a * u64::from(f16::ONE.to_bits())),

        PackHalf2x16Split => {
            lanes.apply(move |[a, b, ..]| from_float(float(a), 16) | from_float(float(b), 16) << 16)
        }
        UnpackHalf2x16SplitX => int!(|a| from_float(to_float(a, 16), 32)),
        UnpackHalf2x16SplitY => int!(|a| from_float(to_float(a >> 16, 16), 32)),
        Pack32_2x16Split | Pack64_2x32Split => {
            lanes.apply(move |[low, high, ..]| low | high << (bits & 63))
        }
        Unpack32_2x16SplitY | Unpack64_2x32SplitY => int!(|a| a >> (bits / 2)),
    }
}

/// A NaN is ignored, and -0 counts as less than 0.
#[inline]
fn minimum(a: f32, b: f32) -> f32 {
    if b.is_nan() || a < b || (a == b && a.is_sign_negative()) { a } else { b }
}

#[inline]
fn maximum(a: f32, b: f32) -> f32 {
    if b.is_nan() || a > b || (a == b && b.is_sign_negative()) { a } else { b }
}

/// Past this exponent, every float has long since become zero or infinite.
const MAX_SCALE: i32 = 512;

#[inline]
fn scale(value: f32, exponent: i32) -> f32 {
    libm::ldexpf(value, exponent.clamp(-MAX_SCALE, MAX_SCALE))
}

/// Whole turns are dropped first, which is exact, and far quicker than `libm` is with a large
/// angle.
fn radians(turns: f32) -> f64 {
    let fraction = if turns.abs() < 1.0 { turns } else { turns - libm::rintf(turns) };
    f64::from(fraction) * std::f64::consts::TAU
}

#[inline]
fn convert_float<L: Lanes>(lanes: L, bits: u8, convert: impl Fn(f32) -> u64) -> L::Output {
    lanes.apply(move |[a, ..]| convert(to_float(a, bits)))
}

#[inline]
fn low_bits(width: u64) -> u64 {
    if width >= 64 { u64::MAX } else { (1 << width) - 1 }
}

#[inline]
fn signed_field(shifted: i64, width: u64) -> i64 {
    if width == 0 { 0 } else { to_signed(shifted as u64, width.min(64) as u8) }
}

/// The remainder that has the sign of `b`.
#[inline]
fn modulo(a: i64, b: i64) -> i64 {
    let remainder = a.checked_rem(b).unwrap_or(0);
    if remainder != 0 && (remainder < 0) != (b < 0) { remainder + b } else { remainder }
}

fn half_towards_zero(value: f32) -> u64 {
    let nearest = from_float(value, 16);
    let went_outwards = to_float(nearest, 16).abs() > value.abs();
    // The next smaller float in size has the next smaller bits.
    nearest - u64::from(went_outwards)
}

fn quantize_to_half(value: f32) -> f32 {
    if value.abs() < f16::MIN_POSITIVE.to_f32() {
        0f32.copysign(value)
    } else {
        f16::from_f32(value).to_f32()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use AluOp::*;

    #[test]
    fn opcodes_give_their_known_results() {
        let f = |value: f32| u64::from(value.to_bits());
        let i = |value: i32| u64::from(value as u32);
        let cases = [
            (Imod, [i(-7), 3, 0, 0], 2),
            (Irem, [i(-7), 3, 0, 0], i(-1)),
            (Idiv, [i(i32::MIN), i(-1), 0, 0], i(i32::MIN)),
            (Ishr, [i(-8), 33, 0, 0], i(-4)),
            (ImulHigh, [i(-2), 3, 0, 0], i(-1)),
            (IfindMsb, [i(-1), 0, 0, 0], i(-1)),
            (IfindMsb, [i(-5), 0, 0, 0], 2),
            (IbitfieldExtract, [0xf0, 4, 4, 0], i(-1)),
            (BitfieldInsert, [0xffff, 0x12, 4, 8], 0xf12f),
            (FroundEven, [f(2.5), 0, 0, 0], f(2.0)),
            (Fmin, [f(1.0), f(f32::NAN), 0, 0], f(1.0)),
            (Fsat, [f(f32::NAN), 0, 0, 0], 0),
            (Fmulz, [0, f(f32::INFINITY), 0, 0], 0),
            (F2f16Rtz, [f(-1.9999), 0, 0, 0], 0xbfff),
            (F2f16Rtz, [f(1e9), 0, 0, 0], 0x7bff),
            (F2u32, [f(-3.0), 0, 0, 0], 0),
            (PackHalf2x16Split, [f(1.0), f(-2.0), 0, 0], 0xc000_3c00),
        ];
        for (op, srcs, expected) in cases {
            assert_eq!(alu(op, 32, srcs), expected, "{op:?} of {srcs:x?}");
        }
    }
}
