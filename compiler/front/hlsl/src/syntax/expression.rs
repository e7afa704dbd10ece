//! Parses expressions. Each function reads one level of precedence, from the comma down to the
//! atoms, except that `binary` reads all the binary operators by precedence climbing.

use core_source::Span;
use hir::{BinaryOp, UnaryOp};
use preprocess::{Parse, Parsed, TokenKind};

use super::Parser;
use super::ast::{Expr, ExprKind, Modifiers, Name, Segment, TemplateArgument, TypeBase, TypeName};
use super::literal::{parse_number, split_swizzle};
use crate::types::Element;

impl Parser<'_> {
    /// An expression that reaches from `start` to the last token read.
    fn finish(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span_since(start) }
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let first = self.assignment()?;
        if !self.sees(",") {
            return Ok(first);
        }
        let start = first.span;
        let mut items = vec![first];
        while self.eat(",") {
            items.push(self.assignment()?);
        }
        Ok(self.finish(start, ExprKind::Sequence(items)))
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        let target = self.conditional()?;
        self.assignment_to(target)
    }

    /// `target` itself unless an assignment operator follows.
    fn assignment_to(&mut self, target: Expr) -> Parsed<Expr> {
        let op = match self.peek(0).text.strip_suffix('=') {
            Some("") => None,
            Some(op) if self.peek(0).kind == TokenKind::Punctuation => op.parse().ok(),
            _ => return Ok(target),
        };
        self.advance();
        let value = self.nested(Self::assignment)?;
        Ok(self.finish(target.span, ExprKind::Assign(Box::new(target), op, Box::new(value))))
    }

    pub(super) fn conditional(&mut self) -> Parsed<Expr> {
        let first = self.binary(0)?;
        if self.sees("?") { self.ladder(first) } else { Ok(first) }
    }

    /// `a ? b : c ? d : e`, of which `a` has been read.
    fn ladder(&mut self, mut operand: Expr) -> Parsed<Expr> {
        let start = operand.span;
        let mut arms = Vec::new();
        while self.eat("?") {
            arms.push((operand, self.nested(Self::expression)?));
            self.expect(":")?;
            operand = self.nested(|parser| parser.binary(0))?;
        }
        let last = self.assignment_to(operand)?;
        Ok(self.finish(start, ExprKind::Conditional(arms, Box::new(last))))
    }

    fn binary_operator(&self) -> Option<BinaryOp> {
        match self.peek(0).text.parse().ok()? {
            BinaryOp::Xor => None,
            BinaryOp::Greater | BinaryOp::Shr if self.in_template_arguments => None,
            op => Some(op),
        }
    }

    /// Reads operators as long as they bind at least as tightly as `min_precedence`.
    fn binary(&mut self, min_precedence: u8) -> Parsed<Expr> {
        let first = self.unary()?;
        let mut rest = Vec::new();
        while let Some(op) = self.binary_operator()
            && op.precedence() >= min_precedence
        {
            self.advance();
            rest.push((op, self.nested(|parser| parser.binary(op.precedence() + 1))?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(self.finish(first.span, ExprKind::Chain(Box::new(first), rest)))
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let make: fn(Box<Expr>) -> ExprKind = match &*self.peek(0).text {
            "+" => |operand| ExprKind::Unary(UnaryOp::Plus, operand),
            "-" => |operand| ExprKind::Unary(UnaryOp::Negate, operand),
            "!" => |operand| ExprKind::Unary(UnaryOp::Not, operand),
            "~" => |operand| ExprKind::Unary(UnaryOp::BitNot, operand),
            "++" => |target| ExprKind::Step { target, op: BinaryOp::Add, postfix: false },
            "--" => |target| ExprKind::Step { target, op: BinaryOp::Sub, postfix: false },
            "*" if self.is_slang() => ExprKind::Dereference,
            "&" if self.is_slang() => return self.refuse("addresses taken with `&`"),
            "no_diff" if self.is_slang() => {
                self.advance();
                return self.nested(Self::unary);
            }
            "(" if self.starts_cast() => return self.nested(Self::cast),
            _ => return self.postfix(),
        };
        let start = self.advance().span;
        let operand = self.nested(Self::unary)?;
        Ok(self.finish(start, make(Box::new(operand))))
    }

    /// Whether the `(` that comes next has a type in it.
    fn starts_cast(&self) -> bool {
        let Some(close) = self.skip_type(1).filter(|&end| self.peek(end).is(")")) else {
            return false;
        };
        let last = self.peek(close - 1);
        let next = self.peek(close + 1);
        match next.kind {
            // Only a cast can stand straight before an operand.
            TokenKind::Word | TokenKind::Number => true,
            _ if !matches!(&*next.text, "(" | "{" | "+" | "-" | "!" | "~" | "++" | "--" | "*") => {
                false
            }
            _ => last.kind != TokenKind::Word || self.names.is_type(&last.text),
        }
    }

    fn cast(&mut self) -> Parsed<Expr> {
        let start = self.advance().span;
        let ty = Box::new(self.bracketed(Self::type_name)?);
        self.expect(")")?;
        let operand = Box::new(self.unary()?);
        Ok(self.finish(start, ExprKind::Cast(ty, operand)))
    }

    /// An operand with its suffixes. This is a loop and not recursion, but each suffix still pushes
    /// all before it one level down in the tree, which counts against the limit.
    fn postfix(&mut self) -> Parsed<Expr> {
        let outer = std::mem::replace(&mut self.cursor.deepest, self.cursor.depth);
        let mut expr = self.primary()?;
        while matches!(&*self.peek(0).text, "[" | "(" | "." | "++" | "--")
            || self.is_pair(0, "-", ">")
        {
            self.reach(self.cursor.deepest + 1)?;
            expr = self.bracketed(|parser| parser.suffix(Box::new(expr)))?;
        }
        self.cursor.deepest = self.cursor.deepest.max(outer);
        Ok(expr)
    }

    fn suffix(&mut self, base: Box<Expr>) -> Parsed<Expr> {
        let start = base.span;
        let kind = match &*self.advance().text {
            "[" => {
                let index = self.expression()?;
                self.expect("]")?;
                ExprKind::Index(base, Box::new(index))
            }
            "(" => {
                if let ExprKind::Path(path) = &base.kind {
                    self.called_names.insert(path.last().name.text.clone());
                }
                ExprKind::Call(base, self.arguments()?)
            }
            "++" => ExprKind::Step { target: base, op: BinaryOp::Add, postfix: true },
            "--" => ExprKind::Step { target: base, op: BinaryOp::Sub, postfix: true },
            // `a->b` means what `a.b` does, since a pointer has no members of its own.
            dot_or_arrow => {
                self.cursor.at += usize::from(dot_or_arrow == "-");
                self.member(base)?
            }
        };
        Ok(self.finish(start, kind))
    }

    /// What follows a `.`: a name, which may have that of a base class before it.
    fn member(&mut self, object: Box<Expr>) -> Parsed<ExprKind> {
        let start = self.peek(0).span;
        let is_template = self.is_member_template();
        let name_length = if is_template { self.skip_angles(1).unwrap_or(1) } else { 1 };
        if !self.is_pair(name_length, ":", ":") {
            return Ok(ExprKind::Field(object, Box::new(self.segment(is_template)?)));
        }
        let mut path = self.path(false)?;
        let Some(member) = path.segments.pop().filter(|_| !path.segments.is_empty()) else {
            return self.unexpected("`::`");
        };
        let base = TypeName {
            modifiers: Modifiers::empty(),
            base: TypeBase::Named(path),
            pointers: 0,
            dimensions: Vec::new(),
            span: self.span_since(start),
        };
        let object = self.finish(object.span, ExprKind::AsBase(object, Box::new(base)));
        Ok(ExprKind::Field(Box::new(object), Box::new(member)))
    }

    /// The rest of a list whose `(` has been read.
    pub(super) fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        if self.eat(")") { Ok(Vec::new()) } else { self.list(")", Self::assignment) }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.peek(0).span;
        let kind = if self.eat("(") {
            let inner = self.bracketed(Self::expression)?;
            self.expect(")")?;
            inner.kind
        } else if self.eat("{") {
            self.bracketed(Self::braced_list)?
        } else {
            self.atom()?
        };
        Ok(self.finish(start, kind))
    }

    fn braced_list(&mut self) -> Parsed<ExprKind> {
        let items = if self.eat("}") { Vec::new() } else { self.list("}", Self::assignment)? };
        Ok(ExprKind::List(items))
    }

    fn atom(&mut self) -> Parsed<ExprKind> {
        let token = self.peek(0);
        let kind = match (token.kind, &*token.text) {
            (TokenKind::Number, _) => return self.number(),
            (TokenKind::String, _) => return Ok(self.string()),
            (_, "true") => ExprKind::Literal(Element::BOOL, 1),
            (_, "false") => ExprKind::Literal(Element::BOOL, 0),
            (_, "this") => ExprKind::This,
            (_, "nullptr") if self.is_slang() => ExprKind::Null,
            (_, "sizeof") => return self.nested(Self::size_of),
            // `unsigned int(x)`
            (_, "unsigned") if self.modifier_at(0).is_some() => {
                return self.nested(Self::conversion_with_modifier);
            }
            _ if self.is_identifier(0) || self.is_pair(0, ":", ":") => {
                return self.path(false).map(ExprKind::Path);
            }
            _ => return self.unexpected("an expression"),
        };
        self.advance();
        Ok(kind)
    }

    fn conversion_with_modifier(&mut self) -> Parsed<ExprKind> {
        let ty = Box::new(self.type_name()?);
        Ok(ExprKind::Cast(ty, Box::new(self.primary()?)))
    }

    fn size_of(&mut self) -> Parsed<ExprKind> {
        self.advance();
        self.expect("(")?;
        let operand: TemplateArgument = self.bracketed(Self::template_argument)?;
        self.expect(")")?;
        Ok(ExprKind::SizeOf(Box::new(operand)))
    }

    /// Strings that follow each other are one.
    fn string(&mut self) -> ExprKind {
        let mut text = String::new();
        while self.peek(0).kind == TokenKind::String {
            text += self.advance().text.trim_matches('"');
        }
        ExprKind::String(text.into())
    }

    fn number(&mut self) -> Parsed<ExprKind> {
        let token = self.advance();
        if token.is("1.") && self.sees("#") && self.peek(1).text.starts_with("INF") {
            self.cursor.at += 2;
            return Ok(ExprKind::Literal(Element::LITERAL_FLOAT, f64::INFINITY.to_bits()));
        }
        let (digits, swizzle) = split_swizzle(&token.text).unwrap_or((&token.text, ""));
        let literal = match parse_number(digits) {
            Ok((element, bits)) => ExprKind::Literal(element, bits),
            Err(message) => return self.fail(token.span, message),
        };
        if swizzle.is_empty() {
            return Ok(literal);
        }
        let span = token.span;
        let letters = Segment { name: Name { text: swizzle.into(), span }, arguments: None };
        Ok(ExprKind::Field(Box::new(Expr { kind: literal, span }), Box::new(letters)))
    }
}
