//! Floats without a suffix. HLSL computes with them in 64 bits, and rounds only the result, so
//! `1e40 / 1e30` is finite. Each has a node of 32 bits, and the checker keeps its full value.

use core_source::Span;
use hir::BinaryOp::{self, *};
use hir::Scalar;

use super::{Checker, Value};
use crate::types::Element;

impl Checker<'_> {
    pub(super) fn float_literal(&mut self, value: f64, span: Span) -> Value {
        let literal = self.literal(Element::LITERAL_FLOAT, Scalar::Float.encode_real(value), span);
        if !self.is_slang() {
            self.wide_literals.insert(literal.id, value);
        }
        literal
    }

    /// Its value in 64 bits, if it is made only of numbers without suffixes and is a float.
    pub(super) fn wide_literal(&self, value: &Value) -> Option<f64> {
        // A cast to `float` keeps the node, and changes only the type.
        let is_literal = value.ty == Element::LITERAL_FLOAT.into();
        self.wide_literals.get(&value.id).copied().filter(|_| is_literal)
    }

    /// `None` unless both operands are literals, and at least one is a float.
    pub(super) fn fold_float_literals(
        &mut self,
        op: BinaryOp,
        left: &Value,
        right: &Value,
        span: Span,
    ) -> Option<Value> {
        self.wide_literal(left).or(self.wide_literal(right))?;
        let real = |value| {
            let integer = self.integer_literal(value).map(|integer| integer as f64);
            self.wide_literal(value).or(integer)
        };
        let (a, b) = (real(left)?, real(right)?);
        let holds = match op {
            Add => return Some(self.float_literal(a + b, span)),
            Sub => return Some(self.float_literal(a - b, span)),
            Mul => return Some(self.float_literal(a * b, span)),
            Div => return Some(self.float_literal(a / b, span)),
            Rem => return Some(self.float_literal(a % b, span)),
            Equal => a == b,
            NotEqual => a != b,
            Less => a < b,
            Greater => a > b,
            LessEqual => a <= b,
            GreaterEqual => a >= b,
            _ => return None,
        };
        Some(self.number(Element::BOOL, holds.into(), span))
    }
}
