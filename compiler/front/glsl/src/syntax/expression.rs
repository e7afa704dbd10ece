//! Parses expressions. Each function reads one level of precedence, from the comma down to the
//! atoms, except that `binary` reads all the binary operators by precedence climbing.

use core_source::Span;
use hir::{BinaryOp, Scalar, UnaryOp};
use preprocess::{Token, TokenKind};

use super::ast::{Expr, ExprKind, TypeName, TypeSpecifier};
use super::keywords::Word;
use super::literal::parse_number;
use super::{Parse, Parsed, Parser};
use crate::gate::V120;
use crate::limits::MAX_NESTING;

impl Parser<'_> {
    /// An expression that reaches from `start` to the last token read.
    fn finish(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span_since(start) }
    }

    /// `a, b, c`, or one of them alone.
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let first = self.assignment()?;
        if !self.next_is(",") {
            return Ok(first);
        }
        let start = first.span;
        let mut items = vec![first];
        while self.eat(",") {
            items.push(self.assignment()?);
        }
        Ok(self.finish(start, ExprKind::Sequence(items)))
    }

    /// What follows the `=` of a declaration: an expression, or `{ a, b }`.
    pub(super) fn initializer(&mut self) -> Parsed<Expr> {
        let start = self.peek(0).span;
        if !self.eat("{") {
            return self.assignment();
        }
        let items = if self.eat("}") {
            Vec::new()
        } else {
            self.nested(|parser| parser.list("}", Self::initializer))?
        };
        Ok(self.finish(start, ExprKind::List(items)))
    }

    /// `a = b` or `a += b`, which group rightwards.
    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        let target = self.conditional()?;
        self.assignment_to(target)
    }

    /// `target` itself unless an assignment operator follows.
    fn assignment_to(&mut self, target: Expr) -> Parsed<Expr> {
        // The comparisons, which end in `=` too, have been read by now.
        let op = match self.symbol().strip_suffix('=') {
            Some("") => None,
            Some(op) => op.parse().ok(),
            None => return Ok(target),
        };
        self.advance();
        let value = self.nested(Self::assignment)?;
        let start = target.span;
        let kind = ExprKind::Assign(Box::new(target), op, Box::new(value));
        Ok(self.finish(start, kind))
    }

    /// An expression with no assignment or comma at its top, such as the size of an array.
    pub(super) fn conditional(&mut self) -> Parsed<Expr> {
        let first = self.binary(0)?;
        if self.next_is("?") { self.ladder(first) } else { Ok(first) }
    }

    /// `a ? b : c ? d : e`, of which `a` has been read.
    fn ladder(&mut self, mut operand: Expr) -> Parsed<Expr> {
        let start = operand.span;
        let mut arms = Vec::new();
        while self.eat("?") {
            let if_true = self.nested(Self::expression)?;
            arms.push((operand, if_true));
            self.expect(":")?;
            operand = self.nested(|parser| parser.binary(0))?;
        }
        let last = self.assignment_to(operand)?;
        Ok(self.finish(start, ExprKind::Conditional(arms, Box::new(last))))
    }

    /// Reads operators as long as they bind at least as tightly as `min_precedence`.
    pub(super) fn binary(&mut self, min_precedence: u8) -> Parsed<Expr> {
        let first = self.unary()?;
        let mut rest = Vec::new();
        while let Ok(op) = self.symbol().parse::<BinaryOp>()
            && op.precedence() >= min_precedence
        {
            self.advance();
            // The right operand takes only what binds more tightly, so `a - b - c` groups leftwards.
            let operand = self.nested(|parser| parser.binary(op.precedence() + 1))?;
            rest.push((op, operand));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(self.finish(first.span, ExprKind::Chain(Box::new(first), rest)))
    }

    /// `-a`, `++a` and their like.
    fn unary(&mut self) -> Parsed<Expr> {
        let make: fn(Box<Expr>) -> ExprKind = match self.symbol() {
            "+" => |operand| ExprKind::Unary(UnaryOp::Plus, operand),
            "-" => |operand| ExprKind::Unary(UnaryOp::Negate, operand),
            "!" => |operand| ExprKind::Unary(UnaryOp::Not, operand),
            "~" => |operand| ExprKind::Unary(UnaryOp::BitNot, operand),
            "++" => |target| ExprKind::Step { target, op: BinaryOp::Add, postfix: false },
            "--" => |target| ExprKind::Step { target, op: BinaryOp::Sub, postfix: false },
            _ => return self.postfix(),
        };
        let start = self.advance().span;
        let operand = self.nested(Self::unary)?;
        Ok(self.finish(start, make(Box::new(operand))))
    }

    /// An operand with its suffixes. This is a loop and not recursion, but each suffix still pushes
    /// all before it one level down in the tree, which counts against the limit.
    fn postfix(&mut self) -> Parsed<Expr> {
        let outer_deepest = self.cursor.deepest;
        self.cursor.deepest = self.cursor.depth;
        let mut expr = self.primary()?;
        while matches!(self.symbol(), "[" | "." | "++" | "--") {
            self.reach(self.cursor.deepest + 1)?;
            expr = self.nested(|parser| parser.suffix(Box::new(expr)))?;
        }
        self.cursor.deepest = self.cursor.deepest.max(outer_deepest);
        Ok(expr)
    }

    /// One of `[index]`, `.name`, `.name(arguments)`, `++` and `--`.
    fn suffix(&mut self, base: Box<Expr>) -> Parsed<Expr> {
        let start = base.span;
        let kind = match &*self.advance().text {
            "[" => {
                let index = self.expression()?;
                self.expect("]")?;
                ExprKind::Index(base, Box::new(index))
            }
            "." => {
                let name = self.identifier()?;
                if self.next_is("(") {
                    ExprKind::Method(base, name, self.arguments()?)
                } else {
                    ExprKind::Field(base, name)
                }
            }
            "++" => ExprKind::Step { target: base, op: BinaryOp::Add, postfix: true },
            _ => ExprKind::Step { target: base, op: BinaryOp::Sub, postfix: true },
        };
        Ok(self.finish(start, kind))
    }

    /// `(expression)`, a call or an atom.
    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.peek(0).span;
        let kind = if self.eat("(") {
            let inner = self.nested(Self::expression)?;
            self.expect(")")?;
            inner.kind
        } else if self.starts_call() {
            self.call()?
        } else {
            self.atom()?
        };
        Ok(self.finish(start, kind))
    }

    fn starts_call(&self) -> bool {
        matches!(self.word(0), Some(Word::Type(_)))
            || matches!(self.symbol(), "nonuniformEXT" | "unsigned" | "coopmat" | "vector")
            || (self.is_identifier(0) && self.peek(self.skip_brackets(1)).is("("))
    }

    /// `f(a, b)` or `vec2[2](a, b)`. Both are read as a type with arguments.
    fn call(&mut self) -> Parsed<ExprKind> {
        // This keyword is a qualifier, but can also be called like a function.
        let callee = if self.symbol() == "nonuniformEXT" {
            let name = self.take_name();
            TypeSpecifier { span: name.span, name: TypeName::Named(name), dimensions: Vec::new() }
        } else {
            self.type_specifier()?
        };
        Ok(ExprKind::Call(Box::new(callee), self.arguments()?))
    }

    /// A literal or a name.
    fn atom(&mut self) -> Parsed<ExprKind> {
        let token = self.peek(0);
        let kind = match token.kind {
            TokenKind::Number => self.number(token)?,
            TokenKind::String => ExprKind::String,
            _ if token.is("true") => ExprKind::Literal(Scalar::Bool, 1),
            _ if token.is("false") => ExprKind::Literal(Scalar::Bool, 0),
            _ if self.is_identifier(0) => return Ok(ExprKind::Name(self.take_name())),
            _ => return self.unexpected("an expression"),
        };
        self.advance();
        Ok(kind)
    }

    fn number(&mut self, token: &Token) -> Parsed<ExprKind> {
        let (scalar, bits) = match parse_number(&token.text, &self.language) {
            Ok(number) => number,
            Err(message) => return self.fail(token.span, message),
        };
        // Drivers take this suffix in versions from before it was specified.
        if scalar == Scalar::Float && token.text.ends_with(['f', 'F']) && !self.language.has(V120) {
            let message = format!("the suffix `f` {}", self.language.explain(V120));
            self.cursor.report.warning(token.span, message);
        }
        Ok(ExprKind::Literal(scalar, bits))
    }

    /// `(a, b)`
    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.expect("(")?;
        if self.eat_empty_list() {
            return Ok(Vec::new());
        }
        self.nested(|parser| parser.list(")", Self::assignment))
    }

    /// Passes over the rest of `()` or `(void)`, and says whether that came next.
    pub(super) fn eat_empty_list(&mut self) -> bool {
        if self.next_is("void") && self.peek(1).is(")") {
            self.advance();
        }
        self.eat(")")
    }

    /// How far ahead the first token is that follows any `[...]` groups at `ahead`.
    pub(super) fn skip_brackets(&self, mut ahead: usize) -> usize {
        let mut open = 0usize;
        loop {
            let token = self.peek(ahead);
            match &*token.text {
                "[" if open <= MAX_NESTING => open += 1,
                "]" if open > 0 => open -= 1,
                // Brackets that nest too deeply or are never closed must not cost a long search.
                "[" | ";" => return ahead,
                _ if open == 0 || token.kind == TokenKind::End => return ahead,
                _ => {}
            }
            ahead += 1;
        }
    }
}
