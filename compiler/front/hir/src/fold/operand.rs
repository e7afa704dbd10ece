//! A numeric constant as the folding reads it, and the operators on one of its components.

use crate::expr::Expr;
use crate::operator::{BinaryOp, UnaryOp};
use crate::scalar::Scalar;
use crate::types::Numeric;

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub shape: Numeric,
    pub scalars: &'a [u64],
}

impl<'a> Operand<'a> {
    pub fn of(expr: &'a Expr) -> Option<Operand<'a>> {
        Some(Operand { shape: expr.ty.numeric()?, scalars: expr.constant.as_ref()? })
    }

    /// A scalar beside a vector stands for each of its components, so any index will do for it.
    pub fn bits(self, index: usize) -> u64 {
        self.scalars[index.min(self.scalars.len() - 1)]
    }

    pub fn real(self, index: usize) -> f64 {
        self.shape.scalar.real(self.bits(index))
    }

    pub fn integer(self, index: usize) -> i128 {
        self.shape.scalar.integer(self.bits(index))
    }

    pub fn reals(self) -> Vec<f64> {
        self.scalars.iter().map(|&bits| self.shape.scalar.real(bits)).collect()
    }

    pub fn converted(self, to: Scalar) -> impl Iterator<Item = u64> {
        self.scalars.iter().map(move |&bits| self.shape.scalar.convert(bits, to))
    }
}

pub fn unary(op: UnaryOp, scalar: Scalar, bits: u64) -> u64 {
    match op {
        UnaryOp::Plus => bits,
        UnaryOp::Negate if scalar.is_float() => {
            let sign_bit = 1 << (scalar.bits() - 1);
            bits ^ sign_bit
        }
        UnaryOp::Negate => scalar.encode_integer(-scalar.integer(bits)),
        UnaryOp::Not => bits ^ 1,
        UnaryOp::BitNot => scalar.encode_integer(!scalar.integer(bits)),
    }
}

/// Component `index` of `left op right`.
pub fn binary(op: BinaryOp, left: Operand, right: Operand, index: usize) -> u64 {
    let scalar = left.shape.scalar;
    if scalar.is_float() {
        binary_real(op, scalar, left.real(index), right.real(index))
    } else {
        binary_integer(op, scalar, left.integer(index), right.integer(index))
    }
}

fn binary_real(op: BinaryOp, scalar: Scalar, a: f64, b: f64) -> u64 {
    scalar.encode_real(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        _ => return compare(op, a, b),
    })
}

fn binary_integer(op: BinaryOp, scalar: Scalar, a: i128, b: i128) -> u64 {
    // Division by zero and shifts past the width are undefined.
    let shift = b as u32 % scalar.bits();
    scalar.encode_integer(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b).unwrap_or(0),
        BinaryOp::Rem => a.checked_rem(b).unwrap_or(0),
        BinaryOp::Shl => a << shift,
        BinaryOp::Shr => a >> shift,
        BinaryOp::BitAnd | BinaryOp::And => a & b,
        BinaryOp::BitOr | BinaryOp::Or => a | b,
        BinaryOp::BitXor | BinaryOp::Xor => a ^ b,
        _ => return compare(op, a, b),
    })
}

fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> u64 {
    u64::from(match op {
        BinaryOp::Less => a < b,
        BinaryOp::Greater => a > b,
        BinaryOp::LessEqual => a <= b,
        BinaryOp::GreaterEqual => a >= b,
        BinaryOp::Equal => a == b,
        _ => a != b,
    })
}
