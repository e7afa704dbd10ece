//! Unary, binary and conditional operators.

use core_source::{Diagnostic, Span};
use hir::BinaryOp::{self, *};
use hir::{Contents, ExprId, ExprKind, MatrixOp, Numeric, Scalar, Traits, Type, UnaryOp};
use preprocess::Reported;

use super::{Checked, Checker};
use crate::gate::{GPU_SHADER4, IMPLICIT_CONVERSIONS, V120};
use crate::syntax::ast;
use crate::type_names::spell;

/// Each arm of a ladder of `?:` nests one level deeper, so a longer ladder is left to selects.
const MAX_BRANCHING_ARMS: usize = 32;

/// The shape of `a op b`, where both have one scalar type.
fn result_shape(op: BinaryOp, a: Numeric, b: Numeric) -> Option<Numeric> {
    let needs_integers = matches!(op, Rem | BitAnd | BitOr | BitXor);
    match op {
        _ if a.scalar == Scalar::Bool || (needs_integers && !a.scalar.is_integer()) => None,
        Less | Greater | LessEqual | GreaterEqual => {
            (a.is_scalar() && b.is_scalar()).then_some(a.with_scalar(Scalar::Bool))
        }
        _ if a.is_scalar() => Some(b),
        _ if b.is_scalar() => Some(a),
        // The products of linear algebra. A vector on the left is a row.
        Mul if a.is_matrix() => {
            (a.columns == b.rows).then_some(Numeric { columns: b.columns, ..a })
        }
        Mul if b.is_matrix() => (a.rows == b.rows).then_some(Numeric::vector(a.scalar, b.columns)),
        _ => (a == b).then_some(a),
    }
}

/// A shift takes any two integer types, and shifts by one amount or by one for each component.
fn can_shift(value: &Type, amount: &Type) -> bool {
    let Some((value, amount)) = value.numeric().zip(amount.numeric()) else { return false };
    value.scalar.is_integer()
        && amount.scalar.is_integer()
        && (amount.is_scalar() || amount.rows == value.rows)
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
        let ty = self.type_of(operand);
        if op == UnaryOp::BitNot {
            self.require(GPU_SHADER4, span, "the operator `~`");
        }
        if let (UnaryOp::Negate, Type::CooperativeMatrix(_)) = (op, &ty) {
            return Ok(self.matrix_node(MatrixOp::Negate, vec![operand], ty, span));
        }
        let fits = ty.numeric().is_some_and(|numeric| match op {
            UnaryOp::Plus | UnaryOp::Negate => numeric.scalar != Scalar::Bool,
            UnaryOp::Not => ty == Type::BOOL,
            UnaryOp::BitNot => numeric.scalar.is_integer(),
        });
        if !fits {
            return self.fail(span, format!("`{op}` cannot be applied to a `{}`", spell(&ty)));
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
        match (op, &self.program[left].ty, &self.program[right].ty) {
            (Sub, &Type::Reference(id, _), &Type::Reference(other, _)) if id == other => {
                return self.reference_distance(id, left, right, span);
            }
            (Add | Sub, &Type::Reference(id, _), _) => {
                return self.offset_reference(op, id, left, right, span);
            }
            (Add, _, &Type::Reference(id, _)) => {
                return self.offset_reference(op, id, right, left, span);
            }
            _ => {}
        }
        if let Some((matrix, other)) = self.matrix_operands(op, left, right) {
            let ty = self.type_of(matrix);
            return Ok(self.matrix_node(MatrixOp::Arithmetic(op), vec![matrix, other], ty, span));
        }
        let (left, right, ty) = self.binary_operands(op, left, right, span)?;
        Ok(self.node(ExprKind::Binary(op), vec![left, right], ty, span))
    }

    /// The operands after conversion, and the type of the result.
    pub(super) fn binary_operands(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Checked<(ExprId, ExprId, Type)> {
        self.whole_values(left, right)?;
        let is_on_bits = matches!(op, Rem | BitAnd | BitOr | BitXor | Shl | Shr);
        if is_on_bits && !self.language.has(GPU_SHADER4) {
            self.require(GPU_SHADER4, span, &format!("the operator `{op}`"));
        }
        match op {
            And | Or | Xor => {
                let left = self.expect_bool(left);
                let right = self.expect_bool(right);
                return Ok((left?, right?, Type::BOOL));
            }
            Shl | Shr => {
                if can_shift(&self.program[left].ty, &self.program[right].ty) {
                    return Ok((left, right, self.type_of(left)));
                }
            }
            _ => {
                let (left, right) = self.balance(left, right);
                if let Some(ty) = self.balanced_result(op, left, right, span) {
                    return Ok((left, right, ty));
                }
            }
        }
        self.report_operands(op, left, right, span);
        Err(Reported)
    }

    /// Converts the operands to one scalar type, where that is allowed.
    fn balance(&mut self, left: ExprId, right: ExprId) -> (ExprId, ExprId) {
        let Some((a, b)) = self.program[left].ty.numeric().zip(self.program[right].ty.numeric())
        else {
            return (left, right);
        };
        let takes_both =
            |to| self.converts_scalar(a.scalar, to) && self.converts_scalar(b.scalar, to);
        let has_half = a.scalar == Scalar::Half || b.scalar == Scalar::Half;
        let common = if takes_both(a.scalar) {
            a.scalar
        } else if takes_both(b.scalar) {
            b.scalar
        } else if has_half && takes_both(Scalar::Float) {
            // Neither of a `float16_t` and an `int` converts to the other.
            Scalar::Float
        } else {
            return (left, right);
        };
        (self.with_scalar(left, common), self.with_scalar(right, common))
    }

    /// The type of `left op right`, if the operator takes them as they now are.
    fn balanced_result(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<Type> {
        let a = self.type_of(left);
        let b = self.type_of(right);
        if matches!(op, Equal | NotEqual) {
            if a.contains(Contents::ARRAY) {
                self.require(V120, span, "comparing arrays");
            }
            let incomparable = Contents::REFERENCE | Contents::SPECIALISED | Contents::COOPERATIVE;
            let can_compare = a == b && !a.contains(incomparable);
            return can_compare.then_some(Type::BOOL);
        }
        let a = a.numeric()?;
        let b = b.numeric()?;
        if a.scalar != b.scalar {
            return None;
        }
        result_shape(op, a, b).map(Type::from)
    }

    fn report_operands(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) {
        let a = &self.program[left].ty;
        let b = &self.program[right].ty;
        let message = format!("`{op}` cannot be applied to a `{}` and a `{}`", spell(a), spell(b));
        let mut error = Diagnostic::error(message).at(span);
        if let Some((a, b)) = a.numeric().zip(b.numeric()) {
            error.help = self.operator_help(op, a, b);
        }
        self.report.push(error);
    }

    /// What was probably meant.
    fn operator_help(&self, op: BinaryOp, a: Numeric, b: Numeric) -> Option<String> {
        let mixes_classes = a.scalar.is_float() != b.scalar.is_float();
        Some(match op {
            Rem if a.scalar.is_float() || b.scalar.is_float() => {
                "for floats, use `mod(x, y)`".into()
            }
            BitXor if a.scalar.is_float() => "for a power, use `pow(x, y)`".into(),
            Less | Greater | LessEqual | GreaterEqual if !a.is_scalar() => {
                "vectors are compared with `lessThan`, `greaterThan` and their like".into()
            }
            _ if mixes_classes && !self.language.converts(IMPLICIT_CONVERSIONS) => format!(
                "{} never converts integers to floats; write `1.0` for `1`, or use `float(...)`",
                self.language.version
            ),
            _ => return None,
        })
    }

    /// `a ? b : c ? d : e`. The parts are checked from the left, and the nodes made from the right.
    pub(super) fn ladder(
        &mut self,
        arms: &[(ast::Expr, ast::Expr)],
        last: &ast::Expr,
        span: Span,
    ) -> Checked<ExprId> {
        let mut checked = Vec::new();
        for (condition, result) in arms {
            // The outermost choice has the whole span, with any brackets around it.
            let span = if checked.is_empty() { span } else { condition.span.to(last.span) };
            checked.push((self.condition(condition), self.expression(result), span));
        }
        let mut rest = self.expression(last)?;
        while let Some((condition, result, span)) = checked.pop() {
            let condition = condition?;
            let result = result?;
            if arms.len() <= MAX_BRANCHING_ARMS {
                self.guard_unless_trivial(result);
                self.guard_unless_trivial(rest);
            }
            rest = self.conditional(condition, result, rest, span)?;
        }
        Ok(rest)
    }

    /// Like glslang, we select only between variables and constants. Anything else gets a branch,
    /// and whether that stays is for the optimiser to say, as it is in the driver.
    fn guard_unless_trivial(&mut self, arm: ExprId) {
        let expr = &mut self.program[arm];
        if expr.constant.is_none() && !matches!(expr.kind, ExprKind::Variable(_)) {
            expr.traits |= Traits::GUARDED;
        }
    }

    fn conditional(
        &mut self,
        condition: ExprId,
        if_true: ExprId,
        if_false: ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let (if_true, if_false) = self.balance(if_true, if_false);
        let ty = self.type_of(if_true);
        if ty != self.program[if_false].ty {
            let message = format!(
                "the two results of `?:` must have one type, but they are a `{}` and a `{}`",
                spell(&ty),
                self.spell_type_of(if_false)
            );
            return self.fail(span, message);
        }
        if ty != Type::Void {
            self.whole_values(if_true, if_false)?;
        }
        if ty.is_array() {
            self.require(V120, span, "choosing between arrays");
        }
        Ok(self.node(ExprKind::Conditional, vec![condition, if_true, if_false], ty, span))
    }
}
