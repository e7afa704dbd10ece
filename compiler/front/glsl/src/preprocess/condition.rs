//! Evaluates the integer expression of an `#if`, after macro expansion.

use core_source::Span;

use crate::limits::MAX_NESTING;
use crate::report::Report;
use crate::syntax::ast::BinaryOp::{self, *};
use crate::syntax::literal::parse_digits;
use crate::token::{Token, TokenKind};

type Outcome = Result<i64, (Span, String)>;

/// With `strict`, as in GLSL ES, a name that is not a macro is an error rather than 0.
pub fn evaluate(tokens: &[Token], directive: Span, strict: bool, report: &mut Report) -> i64 {
    let mut evaluator = Evaluator { tokens, directive, strict, depth: 0 };
    let outcome = evaluator.binary(0, true).and_then(|value| match evaluator.tokens.first() {
        Some(extra) => {
            Err((extra.span, format!("expected an operator, but found `{}`", extra.text)))
        }
        None => Ok(value),
    });
    outcome.unwrap_or_else(|(span, message)| {
        report.error(span, message);
        0
    })
}

struct Evaluator<'a> {
    tokens: &'a [Token],
    directive: Span,
    strict: bool,
    depth: usize,
}

impl Evaluator<'_> {
    /// `live` is false in the operand that `&&` or `||` skips, where nothing is an error but syntax.
    fn binary(&mut self, min_precedence: u8, live: bool) -> Outcome {
        let mut left = self.unary(live)?;
        while let Some(token) = self.tokens.first()
            && let Some((op, precedence)) =
                BinaryOp::parse(&token.text).filter(|&(_, it)| it >= min_precedence)
        {
            self.tokens = &self.tokens[1..];
            let skipped = (op == And && left == 0) || (op == Or && left != 0);
            let right = self.binary(precedence + 1, live && !skipped)?;
            left = match apply(op, left, right) {
                None if live => return Err((token.span, "this divides by zero".into())),
                value => value.unwrap_or(0),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Outcome {
        let Some(token) = self.tokens.split_off_first() else {
            return Err((self.directive, "this directive's expression is incomplete".into()));
        };
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err((token.span, format!("this nests deeper than the limit of {MAX_NESTING}")));
        }
        let value = match (&*token.text, token.kind) {
            ("+", _) => self.unary(live)?,
            ("-", _) => self.unary(live)?.wrapping_neg(),
            ("~", _) => !self.unary(live)?,
            ("!", _) => i64::from(self.unary(live)? == 0),
            ("(", _) => {
                let value = self.binary(0, live)?;
                let close = self.tokens.split_off_first().filter(|close| close.is(")"));
                close.map(|_| value).ok_or((token.span, "this `(` is never closed".to_owned()))?
            }
            (name, TokenKind::Word) if self.strict && live => {
                return Err((token.span, format!("`{name}` is not a macro")));
            }
            (_, TokenKind::Word) => 0,
            (text, _) => match parse_digits(text.trim_end_matches(['u', 'U'])) {
                Some((value, _)) => value as i64,
                None => {
                    return Err((
                        token.span,
                        format!("the preprocessor needs an integer here, not `{text}`"),
                    ));
                }
            },
        };
        self.depth -= 1;
        Ok(value)
    }
}

fn apply(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    Some(match op {
        Div | Rem if b == 0 => return None,
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        Div => a.wrapping_div(b),
        Rem => a.wrapping_rem(b),
        Shl => a.wrapping_shl(b as u32),
        Shr => a.wrapping_shr(b as u32),
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        Less => (a < b).into(),
        Greater => (a > b).into(),
        LessEqual => (a <= b).into(),
        GreaterEqual => (a >= b).into(),
        Equal => (a == b).into(),
        NotEqual => (a != b).into(),
        And => (a != 0 && b != 0).into(),
        Or => (a != 0 || b != 0).into(),
        Xor => ((a != 0) != (b != 0)).into(),
    })
}
