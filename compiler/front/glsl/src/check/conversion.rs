//! Implicit conversions, and which of two is the better.

use core_source::Diagnostic;

use super::{Checked, Checker};
use crate::hir::{Expr, ExprId, ExprKind};
use crate::language::{IMPLICIT_CONVERSIONS, INT_TO_UINT};
use crate::limits::MAX_VALUE_SCALARS;
use crate::qualifiers::Memory;
use crate::report::Reported;
use crate::scalar::{Class, Scalar};
use crate::types::{Contents, Type};

/// Whether converting `from` to `a` is better than converting it to `b`. Often neither is better.
pub fn is_better(from: &Type, a: &Type, b: &Type) -> bool {
    let (Some(from), Some(a), Some(b)) = (from.numeric(), a.numeric(), b.numeric()) else {
        return false;
    };
    let (from, a, b) = (from.scalar, a.scalar, b.scalar);
    let is_promotion =
        |to: Scalar| from.bits() < 32 && to.bits() == 32 && (to == Scalar::Int || from.is_float());
    match (a == from, b == from) {
        (_, true) => false,
        (true, _) => true,
        _ if is_promotion(a) != is_promotion(b) => is_promotion(a),
        _ => a.is_float() == b.is_float() && a.bits() < b.bits(),
    }
}

impl Checker<'_> {
    pub(super) fn converts_scalar(&self, from: Scalar, to: Scalar) -> bool {
        let is_wider = to.bits() > from.bits();
        from == to
            || self.language.converts(IMPLICIT_CONVERSIONS)
                && match (from.class(), to.class()) {
                    (Class::Bool, _) | (_, Class::Bool) => false,
                    (Class::Float, class) => class == Class::Float && is_wider,
                    (_, Class::Float) => to.bits() >= from.bits(),
                    (Class::Signed, Class::Unsigned) => {
                        is_wider
                            || (to.bits() == from.bits() && self.language.converts(INT_TO_UINT))
                    }
                    _ => is_wider,
                }
    }

    pub(super) fn converts(&self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::Numeric(from), Type::Numeric(to)) => {
                from.with_scalar(to.scalar) == *to && self.converts_scalar(from.scalar, to.scalar)
            }
            _ => from == to,
        }
    }

    /// The numeric `expr` with each component converted to `scalar`.
    pub(super) fn with_scalar(&mut self, expr: ExprId, scalar: Scalar) -> ExprId {
        match self.program[expr].ty.numeric() {
            Some(from) if from.scalar != scalar => self.node(
                ExprKind::Convert,
                vec![expr],
                from.with_scalar(scalar).into(),
                self.program[expr].span,
            ),
            _ => expr,
        }
    }

    /// `expr` as a value of type `to`, if GLSL converts it unasked.
    pub(super) fn coerce(&mut self, expr: ExprId, to: &Type) -> Checked<ExprId> {
        if to.is_error() {
            return Err(Reported);
        }
        self.whole_value(expr)?;
        let Expr { ty, span, .. } = &self.program[expr];
        if self.converts(ty, to) {
            return Ok(to.numeric().map_or(expr, |to| self.with_scalar(expr, to.scalar)));
        }
        let error = Diagnostic::error(format!("expected a `{to}`, but this is a `{ty}`")).at(*span);
        self.report.push(match (ty.numeric(), to.numeric()) {
            (Some(from), Some(wanted)) if from.count() >= wanted.count() || from.is_scalar() => {
                error.with_help(format!("convert it with `{to}(...)`"))
            }
            (Some(_), Some(_)) => {
                error.with_help(format!("give the missing components, as in `{to}(..., 1.0)`"))
            }
            _ => error,
        });
        Err(Reported)
    }

    /// Checks that `expr` can be read, copied or compared as a whole.
    pub(super) fn whole_value(&mut self, expr: ExprId) -> Checked<()> {
        let Expr { ty, span, .. } = &self.program[expr];
        let problem = if *ty == Type::Void {
            "this is `void`, so it has no value".to_owned()
        } else if ty.contains(Contents::OPAQUE) {
            format!("a `{ty}` can only be passed to a function")
        } else if ty.block().is_some() {
            "a block cannot be used as a whole; use its members".to_owned()
        } else if ty.contains(Contents::UNSIZED) {
            "an array without a size cannot be used as a whole".to_owned()
        } else if ty.summary().scalars > MAX_VALUE_SCALARS {
            format!(
                "this holds more than the limit of {MAX_VALUE_SCALARS} scalars for a value that is used as a whole"
            )
        } else if self.memory_qualifiers(expr).contains(Memory::WRITEONLY) {
            "this is `writeonly`, so it cannot be read".to_owned()
        } else {
            return Ok(());
        };
        self.fail(*span, problem)
    }
}
