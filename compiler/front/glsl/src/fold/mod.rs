//! Evaluates constant expressions. Where GLSL leaves a result undefined, any value will do, but never a panic.

mod functions;
mod matrix;

use crate::hir::{Constant, Expr, ExprKind};
use crate::scalar::Scalar;
use crate::syntax::ast::{BinaryOp, UnaryOp};
use crate::types::{Numeric, Type};

/// A numeric constant.
#[derive(Clone, Copy)]
struct Operand<'a> {
    shape: Numeric,
    bits: &'a [u64],
}

impl<'a> Operand<'a> {
    fn of(expr: &'a Expr) -> Option<Operand<'a>> {
        Some(Operand { shape: expr.ty.numeric()?, bits: expr.constant.as_ref()? })
    }

    /// A scalar has every component.
    fn bits(self, index: usize) -> u64 {
        self.bits[index.min(self.bits.len() - 1)]
    }

    fn real(self, index: usize) -> f64 {
        self.shape.scalar.real(self.bits(index))
    }

    fn integer(self, index: usize) -> i128 {
        self.shape.scalar.integer(self.bits(index))
    }

    fn reals(self) -> Vec<f64> {
        (0..self.bits.len()).map(|index| self.real(index)).collect()
    }
}

/// The value of an expression of type `ty`, if its operands are constant and its kind has one.
pub fn evaluate(kind: &ExprKind, operands: &[&Expr], ty: &Type) -> Option<Constant> {
    let values: Vec<&Constant> =
        operands.iter().map(|operand| operand.constant.as_ref()).collect::<Option<_>>()?;
    match (kind, operands) {
        (ExprKind::Member(index), [whole]) => part(values[0], &whole.ty, *index),
        (ExprKind::Index, [whole, index]) => {
            part(values[0], &whole.ty, index.integer()?.try_into().ok()?)
        }
        (ExprKind::Swizzle(components), _) => {
            Some(components.iter().map(|&it| values[0][usize::from(it)]).collect())
        }
        (ExprKind::Conditional, _) => Some(values[if values[0][0] != 0 { 1 } else { 2 }].clone()),
        (ExprKind::Sequence, _) => values.last().copied().cloned(),
        (ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual)), [left, _]) => Some(
            [u64::from(are_equal(values[0], values[1], &left.ty) == (*op == BinaryOp::Equal))]
                .into(),
        ),
        (ExprKind::Construct, _) if ty.numeric().is_none() => {
            Some(values.iter().flat_map(|it| it.iter().copied()).collect())
        }
        _ => {
            let operands: Vec<Operand> =
                operands.iter().map(|operand| Operand::of(operand)).collect::<Option<_>>()?;
            numeric(kind, &operands, ty.numeric()?).map(Constant::from)
        }
    }
}

fn numeric(kind: &ExprKind, operands: &[Operand], result: Numeric) -> Option<Vec<u64>> {
    let components = 0..result.count();
    Some(match (kind, operands) {
        (ExprKind::Convert, [a]) => {
            a.bits.iter().map(|&bits| a.shape.scalar.convert(bits, result.scalar)).collect()
        }
        (ExprKind::Construct, _) => construct(operands, result),
        (ExprKind::Unary(op), [a]) => {
            a.bits.iter().map(|&bits| unary(*op, result.scalar, bits)).collect()
        }
        (ExprKind::Binary(BinaryOp::Mul), [a, b]) if is_matrix_product(a.shape, b.shape) => {
            matrix::product(*a, *b, result)
        }
        (ExprKind::Binary(op), [a, b]) => {
            components.map(|index| binary(*op, *a, *b, index)).collect()
        }
        (ExprKind::Intrinsic(intrinsic, _), [_, ..]) => {
            functions::evaluate(*intrinsic, operands, result)?
        }
        _ => return None,
    })
}

/// Whether `a * b` is the product of linear algebra rather than one by components.
pub fn is_matrix_product(a: Numeric, b: Numeric) -> bool {
    (a.is_matrix() || b.is_matrix()) && !a.is_scalar() && !b.is_scalar()
}

/// Where the member, element, column or component `index` lies among the scalars of `ty`.
pub fn part_range(ty: &Type, index: u32) -> std::ops::Range<usize> {
    let size = |index| ty.part(index).summary().scalars as usize;
    let start = if ty.as_struct().is_some() {
        (0..index).map(size).sum()
    } else {
        size(0).saturating_mul(index as usize)
    };
    start..start.saturating_add(size(index))
}

fn part(whole: &[u64], ty: &Type, index: u32) -> Option<Constant> {
    whole.get(part_range(ty, index)).map(Constant::from)
}

fn are_equal(a: &[u64], b: &[u64], ty: &Type) -> bool {
    match ty {
        Type::Numeric(Numeric { scalar, .. }) if scalar.is_float() => {
            a.iter().zip(b).all(|(&a, &b)| scalar.real(a) == scalar.real(b))
        }
        Type::Numeric(_) => a == b,
        _ => (0..ty.part_count().unwrap_or(0)).all(|index| {
            let range = part_range(ty, index);
            a.get(range.clone())
                .zip(b.get(range))
                .is_some_and(|(a, b)| are_equal(a, b, &ty.part(index)))
        }),
    }
}

fn construct(operands: &[Operand], result: Numeric) -> Vec<u64> {
    let cells =
        (0..result.columns).flat_map(|column| (0..result.rows).map(move |row| (column, row)));
    let diagonal = |value, (column, row): (u8, u8)| if column == row { value } else { 0 };
    match operands {
        [only] if only.shape.is_scalar() && result.is_matrix() => {
            cells.map(|cell| diagonal(only.bits[0], cell)).collect()
        }
        [only] if only.shape.is_scalar() => vec![only.bits[0]; result.count()],
        [Operand { shape, bits }] if shape.is_matrix() && result.is_matrix() => cells
            .map(|(column, row)| match column < shape.columns && row < shape.rows {
                true => shape
                    .scalar
                    .convert(bits[usize::from(column * shape.rows + row)], result.scalar),
                false => diagonal(result.scalar.encode_real(1.0), (column, row)),
            })
            .collect(),
        _ => {
            let scalars = operands.iter().flat_map(|it| {
                it.bits.iter().map(|&bits| it.shape.scalar.convert(bits, result.scalar))
            });
            scalars.take(result.count()).collect()
        }
    }
}

fn unary(op: UnaryOp, scalar: Scalar, bits: u64) -> u64 {
    match op {
        UnaryOp::Plus => bits,
        UnaryOp::Negate if scalar.is_float() => bits ^ 1 << (scalar.bits() - 1),
        UnaryOp::Negate => scalar.encode_integer(-scalar.integer(bits)),
        UnaryOp::Not => bits ^ 1,
        UnaryOp::BitNot => scalar.encode_integer(!scalar.integer(bits)),
    }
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

fn binary(op: BinaryOp, left: Operand, right: Operand, index: usize) -> u64 {
    let scalar = left.shape.scalar;
    if scalar.is_float() {
        let (a, b) = (left.real(index), right.real(index));
        return scalar.encode_real(match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div => a / b,
            _ => return compare(op, a, b),
        });
    }
    let (a, b) = (left.integer(index), right.integer(index));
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
