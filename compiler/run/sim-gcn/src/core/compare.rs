//! The kernels whose results become a mask of lanes: comparisons and carries.

use std::cmp::Ordering;
use std::num::FpCategory;

use gcn_isa::Opcode::*;
use gcn_isa::{Action, Condition, Format, Opcode, Type};
use half::f16;
use sim::float::flushed_operand;
use sim::kernel;
use sim::simd::Kernel;

/// The kernel that gives all ones in the lanes whose bit is set; `None` if `opcode` makes no mask.
pub fn mask_kernel(opcode: Opcode) -> Option<Kernel> {
    let info = opcode.info();
    if !matches!(info.format, Format::Vopc | Format::Sopc) {
        return carry(opcode);
    }
    let Action::Compare(condition) = info.action else {
        // `v_cmp_class`, whose second source has a bit for each class that passes.
        return Some(match info.srcs[0] {
            Type::F16 => kernel!(each u32: |a, classes| classes >> class_of_half(a) & 1 != 0),
            _ => kernel!(each u32: |a, classes| classes >> class_of_float(a) & 1 != 0),
        });
    };
    macro_rules! ordered {
        ($ty:ty) => {
            match condition {
                Condition::Lt => kernel!($ty: |a, b| a < b),
                Condition::Le => kernel!($ty: |a, b| a <= b),
                Condition::Gt => kernel!($ty: |a, b| a > b),
                Condition::Ge => kernel!($ty: |a, b| a >= b),
                Condition::Eq => kernel!($ty: |a, b| a == b),
                _ => kernel!($ty: |a, b| a != b),
            }
        };
    }
    // A denormal compares as zero, unless the mode keeps it: see `float_mode.rs`.
    macro_rules! floats {
        (|$a:ident, $b:ident| $test:expr) => {
            kernel!(u32: |$a, $b| {
                let [$a, $b] = [flushed_operand($a), flushed_operand($b)];
                $test
            })
        };
    }
    Some(match info.srcs[0] {
        Type::F32 | Type::F16 => match condition {
            Condition::Ne => floats!(|a, b| (a != b) & !unordered(a, b)),
            Condition::Ordered => floats!(|a, b| !unordered(a, b)),
            Condition::Unordered => floats!(|a, b| unordered(a, b)),
            Condition::NotGe => floats!(|a, b| (a < b) | unordered(a, b)),
            Condition::NotGt => floats!(|a, b| (a <= b) | unordered(a, b)),
            Condition::NotLe => floats!(|a, b| (a > b) | unordered(a, b)),
            Condition::NotLt => floats!(|a, b| (a >= b) | unordered(a, b)),
            Condition::NotNe => floats!(|a, b| (a == b) | unordered(a, b)),
            Condition::Lt => floats!(|a, b| a < b),
            Condition::Le => floats!(|a, b| a <= b),
            Condition::Gt => floats!(|a, b| a > b),
            Condition::Ge => floats!(|a, b| a >= b),
            Condition::Eq => floats!(|a, b| a == b),
            Condition::NotEq => floats!(|a, b| a != b),
        },
        Type::I32 | Type::I16 => ordered!(i32),
        _ => ordered!(u32),
    })
}

/// Whether an addition carries, or a subtraction borrows. The third source is the carry that comes
/// in.
fn carry(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_add_co_u32 => kernel!(u32: |a, b| b > !a),
        v_addc_co_u32 => kernel!(u32: |a, b, c| (b > !a) | (b == !a) & (c != 0)),
        v_sub_co_u32 => kernel!(u32: |a, b| b > a),
        v_subb_co_u32 => kernel!(u32: |a, b, c| (b > a) | (b == a) & (c != 0)),
        v_subrev_co_u32 => kernel!(u32: |a, b| a > b),
        v_subbrev_co_u32 => kernel!(u32: |a, b, c| (a > b) | (a == b) & (c != 0)),
        _ => return None,
    })
}

#[inline(always)]
fn unordered(a: f32, b: f32) -> bool {
    a.is_nan() | b.is_nan()
}

/// Whether a condition holds for two floats, which have no order if either is a NaN.
pub fn holds_for_floats(condition: Condition, a: f64, b: f64) -> bool {
    const UNORDERED: u8 = Condition::Unordered as u8;
    a.partial_cmp(&b).map_or(condition as u8 & UNORDERED != 0, |order| holds(condition, order))
}

/// Whether a condition holds for two integers in this order.
#[inline]
pub fn holds(condition: Condition, order: Ordering) -> bool {
    // The condition has a bit for each outcome: less, equal and greater.
    condition as u8 >> (order as i8 + 1) & 1 != 0
}

fn class_of_half(bits: u32) -> u32 {
    class(f16::from_bits(bits as u16).classify(), bits >> 15 != 0, bits >> 9 & 1)
}

fn class_of_float(bits: u32) -> u32 {
    class(f32::from_bits(bits).classify(), bits >> 31 != 0, bits >> 22 & 1)
}

pub fn class_of_double(value: f64) -> u32 {
    class(value.classify(), value.is_sign_negative(), (value.to_bits() >> 51 & 1) as u32)
}

/// 0 and 1 are signalling and quiet NaNs; then come the numbers from -infinity (2) up to +infinity
/// (9).
fn class(category: FpCategory, is_negative: bool, quiet_bit: u32) -> u32 {
    let magnitude = match category {
        FpCategory::Nan => return quiet_bit,
        FpCategory::Zero => 0,
        FpCategory::Subnormal => 1,
        FpCategory::Normal => 2,
        FpCategory::Infinite => 3,
    };
    if is_negative { 5 - magnitude } else { 6 + magnitude }
}
