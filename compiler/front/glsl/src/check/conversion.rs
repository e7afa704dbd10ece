//! Implicit conversions, and which of two is the better.

use core_source::Diagnostic;
use hir::{Class, Contents, Expr, ExprId, ExprKind, Memory, Scalar, Type};
use preprocess::Reported;

use super::{Checked, Checker};
use crate::gate::{IMPLICIT_CONVERSIONS, INT_TO_UINT};
use crate::limits::MAX_VALUE_SCALARS;
use crate::type_names::spell;

/// Whether converting `from` to `a` is better than converting it to `b`. Often neither is better.
///
/// No conversion is best. Next comes a promotion, which makes a small type an `int` or a `float`.
/// Otherwise the narrower of two floats wins, or of two integers.
pub fn is_better(from: &Type, a: &Type, b: &Type) -> bool {
    if a == from || b == from {
        return b != from;
    }
    let scalars = [from, a, b].map(|ty| ty.numeric().map(|numeric| numeric.scalar));
    let [Some(from), Some(a), Some(b)] = scalars else { return false };
    let is_promotion =
        |to: Scalar| from.bits() < 32 && to.bits() == 32 && (to == Scalar::Int || from.is_float());
    if is_promotion(a) != is_promotion(b) {
        return is_promotion(a);
    }
    a.is_float() == b.is_float() && a.bits() < b.bits()
}

impl Checker<'_> {
    /// Whether GLSL converts the one to the other unasked.
    pub(super) fn converts_scalar(&self, from: Scalar, to: Scalar) -> bool {
        if from == to {
            return true;
        }
        if !self.language.converts(IMPLICIT_CONVERSIONS) {
            return false;
        }
        match (from.class(), to.class()) {
            (Class::Bool, _) | (_, Class::Bool) => false,
            (Class::Float, Class::Signed | Class::Unsigned) => false,
            (Class::Signed | Class::Unsigned, Class::Float) => to.bits() >= from.bits(),
            (Class::Signed, Class::Unsigned) if to.bits() == from.bits() => {
                self.language.converts(INT_TO_UINT)
            }
            _ => to.bits() > from.bits(),
        }
    }

    /// The same for whole types, of which only the numeric convert, and never in shape.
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
        let Expr { ty, span, .. } = &self.program[expr];
        match ty.numeric() {
            Some(from) if from.scalar != scalar => {
                self.node(ExprKind::Convert, vec![expr], from.with_scalar(scalar).into(), *span)
            }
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
        if !self.converts(ty, to) {
            self.report.push(mismatch(ty, to).at(*span));
            return Err(Reported);
        }
        Ok(match to.numeric() {
            Some(to) => self.with_scalar(expr, to.scalar),
            None => expr,
        })
    }

    /// Checks that `expr` can be read, copied or compared as a whole.
    pub(super) fn whole_value(&mut self, expr: ExprId) -> Checked<()> {
        let Expr { ty, span, .. } = &self.program[expr];
        let summary = ty.summary();
        let problem = if *ty == Type::Void {
            "this is `void`, so it has no value".to_owned()
        } else if summary.contents.contains(Contents::OPAQUE) {
            format!("a `{}` can only be passed to a function", spell(ty))
        } else if ty.block().is_some() {
            "a block cannot be used as a whole; use its members".to_owned()
        } else if summary.contents.contains(Contents::UNSIZED) {
            "an array without a size cannot be used as a whole".to_owned()
        } else if summary.scalars > MAX_VALUE_SCALARS {
            format!(
                "this holds more than the limit of {MAX_VALUE_SCALARS} scalars for a value that is \
                 used as a whole"
            )
        } else if self.memory_qualifiers(expr).contains(Memory::WRITEONLY) {
            let problem = "this is `writeonly`, so it cannot be read";
            if self.context.passes_to_builtin {
                self.forbid(*span, problem);
                return Ok(());
            }
            problem.to_owned()
        } else {
            return Ok(());
        };
        self.fail(*span, problem)
    }

    /// The same for two operands. A mistake in the first does not hide one in the second.
    pub(super) fn whole_values(&mut self, first: ExprId, second: ExprId) -> Checked<()> {
        let first = self.whole_value(first);
        self.whole_value(second)?;
        first
    }
}

fn mismatch(found: &Type, expected: &Type) -> Diagnostic {
    let name = spell(expected);
    let error = Diagnostic::error(format!("expected a `{name}`, but this is a `{}`", spell(found)));
    let Some((found, expected)) = found.numeric().zip(expected.numeric()) else { return error };
    if found.is_scalar() || found.count() >= expected.count() {
        error.with_help(format!("convert it with `{name}(...)`"))
    } else {
        error.with_help(format!("give the missing components, as in `{name}(..., 1.0)`"))
    }
}
