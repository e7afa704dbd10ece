//! Constant folding: the value of one node, from the values of its operands.
//!
//! Floats are computed as `f64` and integers as `i128`, and then rounded or wrapped to their type.
//! Where a result is undefined any value will do, but never a panic.

mod functions;
mod linear_algebra;
mod operand;
mod packing;

use crate::expr::{Constant, Expr, ExprKind};
use crate::operator::BinaryOp;
use crate::scalar::Scalar;
use crate::types::{Numeric, Type};
use operand::Operand;

/// The value of an expression of type `ty`, if its operands are constant and its kind has one.
pub fn evaluate(kind: &ExprKind, operands: &[&Expr], ty: &Type) -> Option<Constant> {
    let values: Vec<&Constant> =
        operands.iter().map(|operand| operand.constant.as_ref()).collect::<Option<_>>()?;
    match (kind, operands) {
        (ExprKind::Member(index), [whole]) => part(values[0], &whole.ty, *index),
        (ExprKind::Index, [whole, index]) => {
            let index = u32::try_from(index.integer()?).ok()?;
            part(values[0], &whole.ty, index)
        }
        (ExprKind::Swizzle(components), _) => {
            Some(components.iter().map(|&component| values[0][usize::from(component)]).collect())
        }
        (ExprKind::Conditional, _) => {
            let holds = values[0][0] != 0;
            let chosen = if holds { values[1] } else { values[2] };
            Some(chosen.clone())
        }
        (ExprKind::Sequence, _) => values.last().copied().cloned(),
        (ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual)), [left, _]) => {
            let equal = are_equal(values[0], values[1], &left.ty);
            let holds = if *op == BinaryOp::Equal { equal } else { !equal };
            Some([u64::from(holds)].into())
        }
        // A buffer reference's value is its address.
        (ExprKind::Convert, [from]) if is_address(&from.ty) && is_address(ty) => {
            Some(values[0].clone())
        }
        // An array or a structure is just its parts in a row.
        (ExprKind::Construct, _) if ty.numeric().is_none() => {
            Some(values.iter().flat_map(|part| part.iter().copied()).collect())
        }
        _ => {
            let operands: Vec<Operand> =
                operands.iter().map(|operand| Operand::of(operand)).collect::<Option<_>>()?;
            numeric(kind, &operands, ty.numeric()?).map(Constant::from)
        }
    }
}

fn numeric(kind: &ExprKind, operands: &[Operand], result: Numeric) -> Option<Vec<u64>> {
    Some(match (kind, operands) {
        (ExprKind::Convert, [a]) => a.converted(result.scalar).collect(),
        (ExprKind::Construct, _) => construct(operands, result),
        (ExprKind::Unary(op), [a]) => {
            a.scalars.iter().map(|&bits| operand::unary(*op, result.scalar, bits)).collect()
        }
        (ExprKind::Binary(BinaryOp::Mul), [a, b]) if a.shape.has_matrix_product_with(b.shape) => {
            linear_algebra::product(*a, *b, result)
        }
        (ExprKind::Binary(op), [a, b]) => {
            (0..result.count()).map(|index| operand::binary(*op, *a, *b, index)).collect()
        }
        (ExprKind::Intrinsic(intrinsic, _), [_, ..]) => {
            functions::evaluate(*intrinsic, operands, result)?
        }
        _ => return None,
    })
}

fn is_address(ty: &Type) -> bool {
    matches!(ty, Type::Reference(..)) || ty.as_scalar() == Some(Scalar::Uint64)
}

fn part(whole: &[u64], ty: &Type, index: u32) -> Option<Constant> {
    whole.get(ty.part_range(index)).map(Constant::from)
}

fn are_equal(a: &[u64], b: &[u64], ty: &Type) -> bool {
    match ty {
        // Bits will not do for floats: 0 equals -0, and a NaN equals nothing.
        Type::Numeric(Numeric { scalar, .. }) if scalar.is_float() => {
            a.iter().zip(b).all(|(&a, &b)| scalar.real(a) == scalar.real(b))
        }
        Type::Numeric(_) => a == b,
        _ => (0..ty.part_count().unwrap_or(0)).all(|index| {
            let range = ty.part_range(index);
            let parts = a.get(range.clone()).zip(b.get(range));
            parts.is_some_and(|(a, b)| are_equal(a, b, &ty.part(index)))
        }),
    }
}

fn construct(operands: &[Operand], result: Numeric) -> Vec<u64> {
    match *operands {
        [only] if only.shape.is_scalar() && !result.is_matrix() => {
            vec![only.bits(0); result.count()]
        }
        [only] if only.shape.is_scalar() => diagonal_matrix(only.bits(0), result),
        [only] if only.shape.is_matrix() && result.is_matrix() => resize_matrix(only, result),
        _ => {
            let scalars = operands.iter().flat_map(|operand| operand.converted(result.scalar));
            scalars.take(result.count()).collect()
        }
    }
}

fn diagonal_matrix(value: u64, shape: Numeric) -> Vec<u64> {
    let mut cells = vec![0; shape.count()];
    for index in 0..shape.columns.min(shape.rows) {
        cells[usize::from(index * shape.rows + index)] = value;
    }
    cells
}

/// Lays `source` over the identity matrix.
fn resize_matrix(source: Operand, result: Numeric) -> Vec<u64> {
    let mut cells = diagonal_matrix(result.scalar.encode_real(1.0), result);
    let shape = source.shape;
    for column in 0..shape.columns.min(result.columns) {
        for row in 0..shape.rows.min(result.rows) {
            let bits = source.bits(usize::from(column * shape.rows + row));
            cells[usize::from(column * result.rows + row)] =
                shape.scalar.convert(bits, result.scalar);
        }
    }
    cells
}
