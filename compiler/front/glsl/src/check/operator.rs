//! Unary, binary and conditional operators, and assignment.

use core_source::{Diagnostic, Span};

use super::{Checked, Checker};
use crate::extension::Extension::EXT_buffer_reference2;
use crate::hir::{ExprId, ExprKind, Traits};
use crate::language::{GPU_SHADER4, V120, with};
use crate::memory_layout::Rules;
use crate::qualifiers::Key;
use crate::report::Reported;
use crate::scalar::Scalar;
use crate::syntax::ast::BinaryOp::{self, *};
use crate::syntax::ast::{self, UnaryOp};
use crate::types::{Contents, Numeric, Type};

/// The shape of `a op b`, where both have one scalar type.
fn result_shape(op: BinaryOp, a: Numeric, b: Numeric) -> Option<Numeric> {
    let is_bitwise = matches!(op, Rem | BitAnd | BitOr | BitXor);
    match op {
        _ if a.scalar == Scalar::Bool || (is_bitwise && !a.scalar.is_integer()) => None,
        Less | Greater | LessEqual | GreaterEqual => {
            (a.is_scalar() && b.is_scalar()).then_some(a.with_scalar(Scalar::Bool))
        }
        _ if a.is_scalar() => Some(b),
        _ if b.is_scalar() => Some(a),
        Mul if a.is_matrix() => {
            (a.columns == b.rows).then_some(Numeric { columns: b.columns, ..a })
        }
        Mul if b.is_matrix() => (a.rows == b.rows).then_some(Numeric::vector(a.scalar, b.columns)),
        _ => (a == b).then_some(a),
    }
}

impl Checker<'_> {
    pub(super) fn unary(
        &mut self,
        op: UnaryOp,
        operand: &ast::Expr,
        span: Span,
    ) -> Checked<ExprId> {
        let operand = self.expression(operand)?;
        self.whole_value(operand)?;
        let ty = self.program[operand].ty.clone();
        if op == UnaryOp::BitNot {
            self.require(GPU_SHADER4, span, "the operator `~`");
        }
        let fits = ty.numeric().is_some_and(|numeric| match op {
            UnaryOp::Plus | UnaryOp::Negate => numeric.scalar != Scalar::Bool,
            UnaryOp::Not => ty == Type::BOOL,
            UnaryOp::BitNot => numeric.scalar.is_integer(),
        });
        if !fits {
            return self.fail(span, format!("`{op}` cannot be applied to a `{ty}`"));
        }
        Ok(self.node(ExprKind::Unary(op), vec![operand], ty, span))
    }

    pub(super) fn chain(
        &mut self,
        first: &ast::Expr,
        rest: &[(BinaryOp, ast::Expr)],
    ) -> Checked<ExprId> {
        let mut left = self.expression(first);
        for (op, written) in rest {
            left = match (left, self.expression(written)) {
                (Ok(left), Ok(right)) => self.binary(*op, left, right, first.span.to(written.span)),
                _ => Err(Reported),
            };
        }
        left
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        if let (Add | Sub, &Type::Reference(index, _)) = (op, &self.program[left].ty) {
            return self.offset_reference(op, index, left, right, span);
        }
        let (left, right, ty) = self.binary_operands(op, left, right, span)?;
        Ok(self.node(ExprKind::Binary(op), vec![left, right], ty, span))
    }

    /// The operands after conversion, and the type of the result.
    fn binary_operands(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Checked<(ExprId, ExprId, Type)> {
        self.whole_value(left).and(self.whole_value(right))?;
        if matches!(op, Rem | BitAnd | BitOr | BitXor | Shl | Shr)
            && !self.language.has(GPU_SHADER4)
        {
            self.require(GPU_SHADER4, span, &format!("the operator `{}`", op.spelling()));
        }
        let (a, b) = (self.program[left].ty.clone(), self.program[right].ty.clone());
        let result = match op {
            And | Or | Xor => {
                return self
                    .expect_bool(left)
                    .and(self.expect_bool(right))
                    .map(|_| (left, right, Type::BOOL));
            }
            Shl | Shr => {
                let fits = |(a, b): (Numeric, Numeric)| {
                    a.scalar.is_integer()
                        && b.scalar.is_integer()
                        && (b.is_scalar() || a.rows == b.rows)
                };
                a.numeric().zip(b.numeric()).is_some_and(fits).then(|| (left, right, a.clone()))
            }
            _ => {
                let (left, right) = self.balance(left, right);
                self.balanced_result(op, left, right, span).map(|ty| (left, right, ty))
            }
        };
        result.ok_or_else(|| self.report_operands(op, &a, &b, span))
    }

    /// Converts one operand to the other's scalar type, where that is allowed.
    fn balance(&mut self, left: ExprId, right: ExprId) -> (ExprId, ExprId) {
        let Some((a, b)) = self.program[left].ty.numeric().zip(self.program[right].ty.numeric())
        else {
            return (left, right);
        };
        let takes_both = |to: &Scalar| {
            self.converts_scalar(a.scalar, *to) && self.converts_scalar(b.scalar, *to)
        };
        let mixed = (a.scalar == Scalar::Half || b.scalar == Scalar::Half).then_some(Scalar::Float);
        match [a.scalar, b.scalar].into_iter().chain(mixed).find(takes_both) {
            Some(scalar) => (self.with_scalar(left, scalar), self.with_scalar(right, scalar)),
            None => (left, right),
        }
    }

    fn balanced_result(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<Type> {
        let (a, b) = (self.program[left].ty.clone(), self.program[right].ty.clone());
        if matches!(op, Equal | NotEqual) {
            if a.contains(Contents::ARRAY) {
                self.require(V120, span, "comparing arrays");
            }
            return (a == b && !a.contains(Contents::REFERENCE | Contents::SPECIALISED))
                .then_some(Type::BOOL);
        }
        let (a, b) = a.numeric().zip(b.numeric()).filter(|(a, b)| a.scalar == b.scalar)?;
        result_shape(op, a, b).map(Type::from)
    }

    fn report_operands(&mut self, op: BinaryOp, a: &Type, b: &Type, span: Span) -> Reported {
        let error = Diagnostic::error(format!(
            "`{}` cannot be applied to a `{a}` and a `{b}`",
            op.spelling()
        ))
        .at(span);
        self.report.push(match (op, a.numeric().zip(b.numeric())) {
            (Rem, Some((a, b))) if a.scalar.is_float() || b.scalar.is_float() => {
                error.with_help("for floats, use `mod(x, y)`")
            }
            (BitXor, Some((a, _))) if a.scalar.is_float() => error.with_help("for a power, use `pow(x, y)`"),
            (Less | Greater | LessEqual | GreaterEqual, Some((a, _))) if !a.is_scalar() => {
                error.with_help("vectors are compared with `lessThan`, `greaterThan` and their like")
            }
            (_, Some((a, b)))
                if a.scalar.is_float() != b.scalar.is_float()
                    && !self.language.converts(crate::language::IMPLICIT_CONVERSIONS) =>
            {
                error.with_help(format!(
                    "{} never converts integers to floats; write `1.0` for `1`, or use `float(...)`",
                    self.language.version
                ))
            }
            _ => error,
        });
        Reported
    }

    /// `reference + n` moves on by `n` whole blocks.
    pub(super) fn offset_reference(
        &mut self,
        op: BinaryOp,
        index: usize,
        reference: ExprId,
        count: ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        self.require(with(&[EXT_buffer_reference2]), span, "arithmetic on a buffer reference");
        let Some(referent) = self.program.references[index]
            .as_ref()
            .filter(|it| !it.block.summary.contents.contains(Contents::UNSIZED))
        else {
            return self.fail(span, "arithmetic needs a reference to a block of known size");
        };
        let layout = &referent.qualifiers.layout;
        let size = Rules::of_block(layout).place_members(&referent.block).1.size;
        let size = size.next_multiple_of(layout.number(Key::ReferenceAlign).unwrap_or(16).into());
        if !self.program[count].ty.as_scalar().is_some_and(Scalar::is_integer) {
            return self.fail(span, "only an integer can be added to a buffer reference");
        }
        let address_type = Type::from(Scalar::Uint64);
        let factors = vec![
            self.with_scalar(count, Scalar::Uint64),
            self.constant(address_type.clone(), [size].into(), span),
        ];
        let bytes = self.node(ExprKind::Binary(Mul), factors, address_type.clone(), span);
        let address = self.node(ExprKind::Convert, vec![reference], address_type.clone(), span);
        let moved = self.node(ExprKind::Binary(op), vec![address, bytes], address_type, span);
        Ok(self.node(ExprKind::Convert, vec![moved], self.program[reference].ty.clone(), span))
    }

    pub(super) fn ladder(
        &mut self,
        arms: &[(ast::Expr, ast::Expr)],
        last: &ast::Expr,
        span: Span,
    ) -> Checked<ExprId> {
        let checked: Vec<_> = arms
            .iter()
            .map(|(condition, result)| (self.condition(condition), self.expression(result)))
            .collect();
        let mut rest = self.expression(last)?;
        for (index, (condition, result)) in checked.into_iter().enumerate().rev() {
            let span = if index == 0 { span } else { arms[index].0.span.to(last.span) };
            rest = self.conditional(condition?, result?, rest, span)?;
        }
        Ok(rest)
    }

    fn conditional(
        &mut self,
        condition: ExprId,
        if_true: ExprId,
        if_false: ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let (if_true, if_false) = self.balance(if_true, if_false);
        let (ty, other) = (self.program[if_true].ty.clone(), &self.program[if_false].ty);
        if ty != *other {
            return self.fail(
                span,
                format!("the two results of `?:` must have one type, but they are a `{ty}` and a `{other}`"),
            );
        }
        if ty != Type::Void {
            self.whole_value(if_true).and(self.whole_value(if_false))?;
        }
        if ty.is_array() {
            self.require(V120, span, "choosing between arrays");
        }
        Ok(self.node(ExprKind::Conditional, vec![condition, if_true, if_false], ty, span))
    }

    pub(super) fn assignment(
        &mut self,
        target: &ast::Expr,
        op: Option<BinaryOp>,
        value: &ast::Expr,
        span: Span,
    ) -> Checked<ExprId> {
        let (target, value) = (self.expression(target), self.expression(value));
        let (target, mut value) = (target?, value?);
        self.write_to(target)?;
        let ty = self.program[target].ty.clone();
        match op {
            Some(op)
                if matches!(ty, Type::Reference(..))
                    && !self.program[target].traits.contains(Traits::GUARDED) =>
            {
                value = self.binary(op, target, value, span)?;
            }
            Some(op) => return self.update(target, op, value, false, span),
            None if ty.is_array() => self.require(V120, span, "assigning a whole array"),
            None => {}
        }
        let value = self.coerce(value, &ty)?;
        Ok(self.node(ExprKind::Assign, vec![target, value], ty, span))
    }

    pub(super) fn step(
        &mut self,
        target: &ast::Expr,
        op: BinaryOp,
        postfix: bool,
        span: Span,
    ) -> Checked<ExprId> {
        let target = self.expression(target)?;
        let ty = &self.program[target].ty;
        let Some(Numeric { scalar, .. }) =
            ty.numeric().filter(|numeric| numeric.scalar != Scalar::Bool)
        else {
            return self
                .fail(span, format!("`{0}{0}` cannot be applied to a `{ty}`", op.spelling()));
        };
        self.write_to(target)?;
        let one = self.constant(scalar.into(), [scalar.encode_integer(1)].into(), span);
        self.update(target, op, one, postfix, span)
    }

    fn update(
        &mut self,
        target: ExprId,
        op: BinaryOp,
        value: ExprId,
        yields_previous: bool,
        span: Span,
    ) -> Checked<ExprId> {
        let (_, value, result) = self.binary_operands(op, target, value, span)?;
        let ty = self.program[target].ty.clone();
        if result != ty {
            return self.fail(
                span,
                format!(
                    "`{}=` gives a `{result}` here, which cannot be stored in a `{ty}`",
                    op.spelling()
                ),
            );
        }
        Ok(self.node(ExprKind::Update { op, yields_previous }, vec![target, value], ty, span))
    }
}
