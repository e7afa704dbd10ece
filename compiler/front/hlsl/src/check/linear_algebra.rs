//! `mul`, `dot`, `transpose` and `determinant`.

use core_source::Span;
use hir::{BinaryOp, ExprKind, Intrinsic};
use rspirv::spirv::{GlslStd450Op as Ext, Op};

use super::{Checked, Checker, Value};
use crate::types::{Element, Shape};

impl Checker<'_> {
    /// A vector counts as a row on the left, and as a column on the right.
    pub(super) fn multiply(&mut self, left: &Value, right: &Value, span: Span) -> Checked<Value> {
        let a = self.numeric_of(left)?;
        let b = self.numeric_of(right)?;
        let (a_shape, b_shape, result) = match (a.shape, b.shape) {
            (Shape::Scalar, _) | (_, Shape::Scalar) => {
                return self.binary(BinaryOp::Mul, left, right, span);
            }
            (Shape::Vector(_), Shape::Vector(_)) => return self.dot(left, right, span),
            (Shape::Vector(size), Shape::Matrix(rows, columns)) => (
                Shape::Vector(size.min(rows)),
                Shape::Matrix(size.min(rows), columns),
                Shape::Vector(columns),
            ),
            (Shape::Matrix(rows, columns), Shape::Vector(size)) => (
                Shape::Matrix(rows, size.min(columns)),
                Shape::Vector(size.min(columns)),
                Shape::Vector(rows),
            ),
            (Shape::Matrix(rows, m), Shape::Matrix(n, columns)) => (
                Shape::Matrix(rows, m.min(n)),
                Shape::Matrix(m.min(n), columns),
                Shape::Matrix(rows, columns),
            ),
        };
        let element = a.element.common(b.element).promoted();
        let left = self.convert(left, &element.shaped(a_shape).into())?;
        let right = self.convert(right, &element.shaped(b_shape).into())?;
        let is_native = |shape: Shape| shape.is_grid() || matches!(shape, Shape::Vector(2..));
        if element.scalar.is_float() && is_native(a_shape) && is_native(b_shape) {
            // The tree's matrices are transposed, and the transpose of a product swaps its factors.
            return Ok(self.operation(
                ExprKind::Binary(BinaryOp::Mul),
                vec![right.id, left.id],
                element.shaped(result),
                span,
            ));
        }
        let rows = self.vectors_of(&left, span)?;
        let columns =
            if let Shape::Matrix(..) = b_shape { self.transpose(&right, span)? } else { right };
        let columns = self.vectors_of(&columns, span)?;
        let mut cells = Vec::new();
        for row in &rows {
            for column in &columns {
                cells.push(self.dot(row, column, span)?);
            }
        }
        self.compose(cells, &element.shaped(result).into(), span)
    }

    /// A matrix's rows, or a vector by itself.
    fn vectors_of(&mut self, value: &Value, span: Span) -> Checked<Vec<Value>> {
        match self.numeric_of(value)?.shape {
            Shape::Matrix(..) => self.parts(value, span),
            _ => Ok(vec![self.reusable(value)]),
        }
    }

    pub(super) fn dot(&mut self, left: &Value, right: &Value, span: Span) -> Checked<Value> {
        let a = self.numeric_of(left)?;
        let b = self.numeric_of(right)?;
        let element = a.element.common(b.element).promoted();
        let Some(shape) = a.shape.common(b.shape).filter(|shape| !shape.is_grid()) else {
            return self.fail(span, "`dot` takes vectors, not matrices");
        };
        let ty = element.vector(shape.count()).into();
        let left = self.convert(left, &ty)?;
        let right = self.convert(right, &ty)?;
        if element.scalar.is_float() && shape.count() > 1 {
            return Ok(self.intrinsic(
                Intrinsic::Core(Op::Dot),
                vec![left.id, right.id],
                element,
                span,
            ));
        }
        let products = self.binary(BinaryOp::Mul, &left, &right, span)?;
        self.reduce(BinaryOp::Add, &products, span)
    }

    /// Puts the operator between all the numbers of a value.
    pub(super) fn reduce(&mut self, op: BinaryOp, value: &Value, span: Span) -> Checked<Value> {
        let scalars = self.scalars(value, span)?;
        let mut result = scalars[0].clone();
        for scalar in &scalars[1..] {
            result = self.binary(op, &result, scalar, span)?;
        }
        Ok(result)
    }

    pub(super) fn transpose(&mut self, matrix: &Value, span: Span) -> Checked<Value> {
        let numeric = self.numeric_of(matrix)?;
        let Shape::Matrix(rows, columns) = numeric.shape else {
            return self.fail(
                span,
                format!("`transpose` takes a matrix, not a `{}`", self.spell(&matrix.ty)),
            );
        };
        let result = numeric.element.shaped(Shape::Matrix(columns, rows));
        if numeric.shape.is_grid() && numeric.element.scalar.is_float() {
            return Ok(self.intrinsic(
                Intrinsic::Core(Op::Transpose),
                vec![matrix.id],
                result,
                span,
            ));
        }
        let cells = self.scalars(matrix, span)?;
        let column = |first: u8| cells.iter().skip(first.into()).step_by(columns.into()).cloned();
        self.compose((0..columns).flat_map(column).collect(), &result.into(), span)
    }

    pub(super) fn determinant(&mut self, matrix: &Value, span: Span) -> Checked<Value> {
        let numeric = self.numeric_of(matrix)?;
        let element =
            if numeric.element.scalar.is_float() { numeric.element } else { Element::FLOAT };
        match numeric.shape {
            Shape::Matrix(1, 1) => self.cast(matrix, &element.into(), span),
            Shape::Matrix(rows, columns) if rows == columns => {
                let matrix = self.convert(matrix, &numeric.with_element(element).into())?;
                Ok(self.intrinsic(
                    Intrinsic::Math(Ext::Determinant),
                    vec![matrix.id],
                    element,
                    span,
                ))
            }
            _ => self.fail(
                span,
                format!("`determinant` takes a square matrix, not a `{}`", self.spell(&matrix.ty)),
            ),
        }
    }
}
