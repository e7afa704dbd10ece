//! Evaluates the integer expression of an `#if` or a `#line`, after macro expansion.

use core_source::Span;

use crate::limits::MAX_CONDITION_NESTING;
use crate::report::{Report, Reported};
use crate::token::{Token, TokenKind, parse_integer};

/// What a name means that is left over once macros are expanded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Names {
    AreZero,
    AreErrors,
    /// `true` is 1 and the others are 0. The expression may then also have C's `?:`.
    AreAsInC,
}

/// Gives 0 after an error.
pub fn evaluate(tokens: &[Token], directive: Span, names: Names, report: &mut Report) -> i64 {
    let mut evaluator = Evaluator { tokens, directive, names, depth: 0, report };
    evaluator.whole_line().unwrap_or(0)
}

struct Evaluator<'a> {
    /// Those not yet read.
    tokens: &'a [Token],
    directive: Span,
    names: Names,
    depth: usize,
    report: &'a mut Report,
}

impl Evaluator<'_> {
    fn fail(&mut self, span: Span, message: impl Into<String>) -> Result<i64, Reported> {
        self.report.error(span, message);
        Err(Reported)
    }

    fn whole_line(&mut self) -> Result<i64, Reported> {
        let value = self.conditional(true)?;
        match self.tokens.first() {
            Some(Token { text, span, .. }) => {
                self.fail(*span, format!("expected an operator, but found `{text}`"))
            }
            None => Ok(value),
        }
    }

    fn conditional(&mut self, is_live: bool) -> Result<i64, Reported> {
        let condition = self.binary(0, is_live)?;
        let [question, rest @ ..] = self.tokens else { return Ok(condition) };
        if !question.is("?") || self.names != Names::AreAsInC {
            return Ok(condition);
        }
        self.tokens = rest;
        self.depth += 1;
        let if_true = self.conditional(is_live && condition != 0)?;
        if !self.tokens.split_off_first().is_some_and(|colon| colon.is(":")) {
            return self.fail(question.span, "this `?` has no `:`");
        }
        let if_false = self.conditional(is_live && condition == 0)?;
        self.depth -= 1;
        Ok(if condition != 0 { if_true } else { if_false })
    }

    /// Precedence climbing: reads operators as long as they bind at least as tightly as
    /// `min_precedence`. `is_live` is false in the operand that `&&` or `||` skips, where nothing
    /// is an error but syntax.
    fn binary(&mut self, min_precedence: u8, is_live: bool) -> Result<i64, Reported> {
        let mut left = self.unary(is_live)?;
        while let [operator, rest @ ..] = self.tokens
            && let Some((precedence, apply)) = binary_operator(&operator.text)
            && precedence >= min_precedence
        {
            self.tokens = rest;
            let is_skipped = (operator.is("&&") && left == 0) || (operator.is("||") && left != 0);
            let right = self.binary(precedence + 1, is_live && !is_skipped)?;
            let divides_by_zero = right == 0 && (operator.is("/") || operator.is("%"));
            if divides_by_zero && is_live {
                return self.fail(operator.span, "this divides by zero");
            }
            left = if divides_by_zero { 0 } else { apply(left, right) };
        }
        Ok(left)
    }

    fn unary(&mut self, is_live: bool) -> Result<i64, Reported> {
        let Some(Token { kind, text, span, .. }) = self.tokens.split_off_first() else {
            return self.fail(self.directive, "this directive's expression is incomplete");
        };
        self.depth += 1;
        if self.depth > MAX_CONDITION_NESTING {
            let message = format!("this nests deeper than the limit of {MAX_CONDITION_NESTING}");
            return self.fail(*span, message);
        }
        let value = match &**text {
            "+" => self.unary(is_live)?,
            "-" => self.unary(is_live)?.wrapping_neg(),
            "~" => !self.unary(is_live)?,
            "!" => i64::from(self.unary(is_live)? == 0),
            "(" => {
                let value = self.conditional(is_live)?;
                if !self.tokens.split_off_first().is_some_and(|close| close.is(")")) {
                    return self.fail(*span, "this `(` is never closed");
                }
                value
            }
            "true" if self.names == Names::AreAsInC => 1,
            _ if *kind == TokenKind::Word => {
                if self.names == Names::AreErrors && is_live {
                    return self.fail(*span, format!("`{text}` is not a macro"));
                }
                0
            }
            _ => {
                let suffixes = if self.names == Names::AreAsInC { "uUlL" } else { "uU" };
                let digits = text.trim_end_matches(|letter| suffixes.contains(letter));
                let Some(value) = parse_integer(digits) else {
                    let message = format!("the preprocessor needs an integer here, not `{text}`");
                    return self.fail(*span, message);
                };
                value as i64
            }
        };
        self.depth -= 1;
        Ok(value)
    }
}

type Operation = fn(i64, i64) -> i64;

/// The operator's precedence, and what it computes.
fn binary_operator(text: &str) -> Option<(u8, Operation)> {
    Some(match text {
        "||" => (1, |a, b| i64::from(a != 0 || b != 0)),
        "^^" => (2, |a, b| i64::from((a != 0) != (b != 0))),
        "&&" => (3, |a, b| i64::from(a != 0 && b != 0)),
        "|" => (4, |a, b| a | b),
        "^" => (5, |a, b| a ^ b),
        "&" => (6, |a, b| a & b),
        "==" => (7, |a, b| i64::from(a == b)),
        "!=" => (7, |a, b| i64::from(a != b)),
        "<" => (8, |a, b| i64::from(a < b)),
        ">" => (8, |a, b| i64::from(a > b)),
        "<=" => (8, |a, b| i64::from(a <= b)),
        ">=" => (8, |a, b| i64::from(a >= b)),
        "<<" => (9, |a, b| a.wrapping_shl(b as u32)),
        ">>" => (9, |a, b| a.wrapping_shr(b as u32)),
        "+" => (10, i64::wrapping_add),
        "-" => (10, i64::wrapping_sub),
        "*" => (11, i64::wrapping_mul),
        "/" => (11, i64::wrapping_div),
        "%" => (11, i64::wrapping_rem),
        _ => return None,
    })
}
