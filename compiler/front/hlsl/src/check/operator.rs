//! Unary and binary operators. In HLSL all work component by component, even `*` on matrices and
//! `==` on vectors.

use core_source::Span;
use hir::BinaryOp::{self, *};
use hir::{ExprKind, Intrinsic, Scalar, UnaryOp};
use rspirv::spirv::Op;

use super::{Checked, Checker, Value};
use crate::syntax::ast;
use crate::types::{Element, Numeric, Shape, Ty};

fn compares(op: BinaryOp) -> bool {
    matches!(op, Equal | NotEqual | Less | Greater | LessEqual | GreaterEqual)
}

impl Checker<'_> {
    pub(super) fn unary_expression(
        &mut self,
        op: UnaryOp,
        operand: &ast::Expr,
        span: Span,
    ) -> Checked<Value> {
        let operand = self.expression(operand)?;
        let mut ty = match operand.ty {
            Ty::Struct(_) => return self.overloaded(&op.to_string(), &[operand], span),
            Ty::CooperativeMatrix(matrix) if op == UnaryOp::Negate => {
                return Ok(self.negate_matrix(&operand, matrix, span));
            }
            Ty::Pointer(..) if op == UnaryOp::Not => Element::BOOL.into(),
            _ => self.numeric_of(&operand)?,
        };
        ty.element = if op == UnaryOp::Not { Element::BOOL } else { ty.element.promoted() };
        if op == UnaryOp::BitNot && ty.element.scalar.is_float() {
            return self
                .fail(span, format!("`~` needs integers, not a `{}`", self.spell(&operand.ty)));
        }
        match (op, self.wide_literal(&operand)) {
            (UnaryOp::Negate, Some(value)) => return Ok(self.float_literal(-value, span)),
            (UnaryOp::Plus, Some(_)) => return Ok(operand),
            _ => {}
        }
        match (op, self.integer_literal(&operand)) {
            (UnaryOp::Negate, Some(value)) => return Ok(self.literal_of(-value, span)),
            (UnaryOp::BitNot, Some(value)) if ty.element.scalar == Scalar::Int => {
                return Ok(self.literal_of(!value, span));
            }
            _ => {}
        }
        let operand = self.cast(&operand, &ty.into(), span)?;
        self.by_rows(&[operand], ty, span, |checker, rows, ty| {
            Ok(checker.operation(ExprKind::Unary(op), vec![rows[0].id], ty, span))
        })
    }

    /// The value of a constant that is made only of integers without suffixes.
    pub(super) fn integer_literal(&self, value: &Value) -> Option<i128> {
        value.ty.numeric().filter(|numeric| numeric.element.is_literal())?;
        self.program[value.id].folded_integer()
    }

    fn literal_of(&mut self, value: i128, span: Span) -> Value {
        self.number(Element::of_integer_literal(value), value, span)
    }

    pub(super) fn chain(
        &mut self,
        first: &ast::Expr,
        rest: &[(BinaryOp, ast::Expr)],
    ) -> Checked<Value> {
        let mut left = self.expression(first);
        for (index, (op, written)) in rest.iter().enumerate() {
            let check = |checker: &mut Self| checker.operand(*op, written);
            let right =
                if matches!(op, And | Or) { self.skippable(check) } else { self.contained(check) };
            left = match (left, right) {
                (Ok(left), Ok(right)) => {
                    self.next_in_chain(*op, left, &right, index > 0, first.span.to(written.span))
                }
                (Err(reported), _) | (_, Err(reported)) => Err(reported),
            };
        }
        left
    }

    fn operand(&mut self, op: BinaryOp, written: &ast::Expr) -> Checked<Value> {
        let value = self.expression(written)?;
        match value.ty {
            Ty::Pointer(..) if matches!(op, And | Or) => {
                self.cast(&value, &Element::BOOL.into(), written.span)
            }
            _ => Ok(value),
        }
    }

    fn next_in_chain(
        &mut self,
        op: BinaryOp,
        mut left: Value,
        right: &Value,
        is_later: bool,
        span: Span,
    ) -> Checked<Value> {
        // The lowering walks a chain with a loop only as long as it is of plain operators.
        if is_later && !matches!(self.program[left.id].kind, ExprKind::Binary(_)) {
            left = self.snapshot(&left);
        }
        self.binary(op, &left, right, span)
    }

    pub fn binary(
        &mut self,
        op: BinaryOp,
        left: &Value,
        right: &Value,
        span: Span,
    ) -> Checked<Value> {
        if let Some(matrix) = self.matrix_operator(op, left, right, span)? {
            return Ok(matrix);
        }
        let (a, b) = match (&left.ty, &right.ty) {
            (Ty::Numeric(a), Ty::Numeric(b)) => (*a, *b),
            (Ty::Pointer(..) | Ty::Null, _) => return self.pointer_operator(op, left, right, span),
            _ => return self.overloaded(&op.to_string(), &[left.clone(), right.clone()], span),
        };
        if let Some(folded) = self.fold_float_literals(op, left, right, span) {
            return Ok(folded);
        }
        let needs_integers = matches!(op, Shl | Shr | BitAnd | BitOr | BitXor);
        let has_floats = a.element.scalar.is_float() || b.element.scalar.is_float();
        let Some(shape) = a.shape.common(b.shape).filter(|_| !(needs_integers && has_floats))
        else {
            return self.no_operator(&op.to_string(), &[left.clone(), right.clone()], span);
        };
        let are_booleans = a.element == Element::BOOL && b.element == Element::BOOL;
        let (op, element) = match op {
            And | Or => (op, Element::BOOL),
            BitAnd | BitOr | Equal | NotEqual if are_booleans => (op, Element::BOOL),
            BitXor if are_booleans => (NotEqual, Element::BOOL),
            Shl | Shr if !a.element.is_literal() || b.element.scalar.bits() < 64 => {
                (op, a.element.promoted())
            }
            _ => (op, a.element.common(b.element).promoted()),
        };
        // Literals are exact, so `1 << 32` does not wrap round.
        let is_exact = self.integer_literal(left).and(self.integer_literal(right)).is_some()
            && element.is_literal()
            && element.scalar != Scalar::Uint64;
        let element = if is_exact { Scalar::Int64.into() } else { element };

        let mut operands = Vec::new();
        for (value, own) in [(left, a), (right, b)] {
            let stays_scalar = own.shape == Shape::Scalar && op != Rem;
            operands.push(self.convert(
                value,
                &element.shaped(if stays_scalar { own.shape } else { shape }).into(),
            )?);
        }
        let result = if compares(op) { Element::BOOL } else { element }.shaped(shape);
        let may_skip = shape.count() == 1 && self.short_circuits();
        let value = self.by_rows(&operands, result, span, |checker, rows, ty| {
            Ok(checker.on_vectors(op, rows, element, ty, may_skip, span))
        })?;
        Ok(match self.program[value.id].folded_integer() {
            Some(exact) if is_exact && shape == Shape::Scalar => self.literal_of(exact, span),
            _ => value,
        })
    }

    fn on_vectors(
        &mut self,
        op: BinaryOp,
        operands: &[Value],
        element: Element,
        result: Numeric,
        may_skip: bool,
        span: Span,
    ) -> Value {
        let mut ids: Vec<_> = operands.iter().map(|operand| operand.id).collect();
        if matches!(op, Shl | Shr) {
            // HLSL takes a shift's amount modulo the width, which SPIR-V leaves undefined.
            let mask = self.number(element, (element.scalar.bits() - 1).into(), span).id;
            ids[1] = self
                .operation(
                    ExprKind::Binary(BitAnd),
                    vec![ids[1], mask],
                    operands[1].ty.clone(),
                    span,
                )
                .id;
        }
        let intrinsic = match op {
            Rem if element.scalar.is_float() => Intrinsic::Core(Op::FRem),
            BitAnd if element == Element::BOOL => Intrinsic::Componentwise(And),
            BitOr if element == Element::BOOL => Intrinsic::Componentwise(Or),
            And | Or if !may_skip => Intrinsic::Componentwise(op),
            _ if compares(op) && result.shape.count() > 1 => Intrinsic::Componentwise(op),
            _ => return self.operation(ExprKind::Binary(op), ids, result, span),
        };
        self.intrinsic(intrinsic, ids, result, span)
    }

    fn pointer_operator(
        &mut self,
        op: BinaryOp,
        left: &Value,
        right: &Value,
        span: Span,
    ) -> Checked<Value> {
        let integer = Ty::from(Element::from(Scalar::Uint64));
        let address = self.cast(left, &integer, span)?;
        let other = self.cast(right, &integer, span)?;
        match &left.ty {
            _ if compares(op) || matches!(op, And | Or) => self.binary(op, &address, &other, span),
            Ty::Pointer(pointee, _) if matches!(op, Add | Sub) && right.ty.numeric().is_some() => {
                let stride = self.natural_size(pointee);
                let stride = self.uint(stride, span);
                let bytes = self.binary(Mul, &other, &stride, span)?;
                let moved = self.binary(op, &address, &bytes, span)?;
                self.cast(&moved, &left.ty, span)
            }
            _ => self.no_operator(&op.to_string(), &[left.clone(), right.clone()], span),
        }
    }

    pub(super) fn no_operator<T>(
        &mut self,
        op: &str,
        operands: &[Value],
        span: Span,
    ) -> Checked<T> {
        let types: Vec<_> =
            operands.iter().map(|it| format!("a `{}`", self.spell(&it.ty))).collect();
        self.fail(span, format!("`{op}` cannot take {}", types.join(" and ")))
    }
}
