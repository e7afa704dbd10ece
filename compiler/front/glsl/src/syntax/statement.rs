//! Parses statements.

use core_source::Span;
use preprocess::{Reported, TokenKind};

use super::ast::{Condition, Expr, Loop, Name, Stmt, StmtKind};
use super::declaration::Scope;
use super::{Parse, Parsed, Parser};
use crate::extension::Extension::*;
use crate::gate::{Gate, with};

const ATTRIBUTES: Gate = with(&[
    EXT_control_flow_attributes,
    EXT_function_control_attributes,
    EXT_maximal_reconvergence,
    EXT_subgroup_uniform_control_flow,
]);

impl Parser<'_> {
    /// `{ ... }`: the statements, and the closing brace.
    pub(super) fn braced_statements(&mut self) -> Parsed<(Vec<Stmt>, Span)> {
        let open = self.peek(0).span;
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.eat("}") {
            if self.at_end() {
                self.cursor.report.error(open, "this `{` is never closed");
                break;
            }
            let start = self.cursor.at;
            match self.statement() {
                Ok(statement) => statements.push(statement),
                Err(Reported) => self.recover(start),
            }
        }
        Ok((statements, self.previous_span()))
    }

    /// A statement that reaches over all that `parse` reads.
    fn spanned(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<StmtKind>) -> Parsed<Stmt> {
        let start = self.peek(0).span;
        let kind = parse(self)?;
        Ok(Stmt { kind, span: self.span_since(start) })
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        // The first token says which kind it is.
        let parse = match self.symbol() {
            "{" => Self::compound,
            "[" if self.peek(1).is("[") => Self::attributed,
            "if" => Self::if_chain,
            "switch" => Self::switch,
            "case" | "default" => Self::label,
            "for" => Self::for_loop,
            "while" => Self::while_loop,
            "do" => Self::do_loop,
            "break" | "continue" | "discard" | "terminateInvocation" | "demote" | "return" => {
                Self::jump
            }
            _ => Self::simple_statement,
        };
        self.nested(|parser| parser.spanned(parse))
    }

    fn compound(&mut self) -> Parsed<StmtKind> {
        let (statements, _) = self.braced_statements()?;
        Ok(StmtKind::Block(statements))
    }

    /// `[[unroll]] statement`
    fn attributed(&mut self) -> Parsed<StmtKind> {
        let attributes = self.attributes()?;
        let statement = self.statement()?;
        Ok(StmtKind::Attributed(attributes, Box::new(statement)))
    }

    /// The body of an `if` or a loop. Its braces do not count as one more level of nesting.
    fn body(&mut self) -> Parsed<Stmt> {
        if self.next_is("{") { self.spanned(Self::compound) } else { self.statement() }
    }

    /// An expression or a declaration with its `;`, or a `;` alone.
    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        if self.eat(";") {
            return Ok(StmtKind::Empty);
        }
        if self.starts_declaration() {
            let declaration = self.declaration(Scope::Local)?;
            return Ok(StmtKind::Declaration(Box::new(declaration)));
        }
        let expr = self.expression()?;
        self.expect_semicolon()?;
        Ok(StmtKind::Expr(expr))
    }

    /// `[[a, b(1)]]`: the names.
    pub(super) fn attributes(&mut self) -> Parsed<Vec<Name>> {
        if !self.language.has(ATTRIBUTES) {
            let message = format!("an attribute {}", self.language.explain(ATTRIBUTES));
            self.cursor.report.error(self.peek(0).span, message);
        }
        self.expect("[")?;
        self.expect("[")?;
        let names = self.list("]", Self::attribute)?;
        self.expect("]")?;
        Ok(names)
    }

    fn attribute(&mut self) -> Parsed<Name> {
        if self.peek(0).kind != TokenKind::Word {
            return self.unexpected("the name of an attribute");
        }
        let name = self.take_name();
        // No attribute that we obey takes arguments, so they are read and dropped.
        if self.eat("(") {
            self.list(")", Self::assignment)?;
        }
        Ok(name)
    }

    /// `(expression)`
    fn bracketed(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        let expr = self.expression()?;
        self.expect(")")?;
        Ok(expr)
    }

    /// `if (a) b else if (c) d else e`. A loop reads the arms, so that a long ladder is not deep.
    fn if_chain(&mut self) -> Parsed<StmtKind> {
        let mut arms = Vec::new();
        while self.eat("if") {
            let condition = self.bracketed()?;
            arms.push((condition, self.body()?));
            if !self.eat("else") {
                return Ok(StmtKind::If(arms, None));
            }
        }
        Ok(StmtKind::If(arms, Some(Box::new(self.body()?))))
    }

    /// `switch (a) { ... }`. Its labels are read as statements.
    fn switch(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let selector = self.bracketed()?;
        let (body, _) = self.braced_statements()?;
        Ok(StmtKind::Switch(selector, body))
    }

    /// `case a:` or `default:`
    fn label(&mut self) -> Parsed<StmtKind> {
        let value = if self.advance().is("case") { Some(self.expression()?) } else { None };
        self.expect(":")?;
        Ok(StmtKind::Label(value))
    }

    /// A loop's `i < n`, or `bool more = f()`.
    fn condition(&mut self) -> Parsed<Condition> {
        if !self.starts_declaration() {
            return Ok(Condition::Expr(self.expression()?));
        }
        let mut variables = self.parameter()?;
        self.expect("=")?;
        match variables.declarators.first_mut() {
            Some(declarator) => declarator.initializer = Some(self.initializer()?),
            None => return self.fail(variables.ty.span, "this declaration needs a name"),
        }
        Ok(Condition::Declaration(variables))
    }

    /// `for (init; condition; step) body`
    fn for_loop(&mut self) -> Parsed<StmtKind> {
        self.advance();
        self.expect("(")?;
        let init = Some(self.spanned(Self::simple_statement)?);
        let condition = self.optional(";", Self::condition)?;
        self.expect(";")?;
        let step = self.optional(")", Self::expression)?;
        self.expect(")")?;
        let body = self.body()?;
        Ok(StmtKind::Loop(Box::new(Loop { init, condition, step, body, tests_first: true })))
    }

    /// `while (condition) body`
    fn while_loop(&mut self) -> Parsed<StmtKind> {
        self.advance();
        self.expect("(")?;
        let condition = Some(self.condition()?);
        self.expect(")")?;
        let body = self.body()?;
        let repeat = Loop { init: None, condition, step: None, body, tests_first: true };
        Ok(StmtKind::Loop(Box::new(repeat)))
    }

    /// `do body while (condition);`
    fn do_loop(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let body = self.body()?;
        self.expect("while")?;
        let condition = Some(Condition::Expr(self.bracketed()?));
        self.expect_semicolon()?;
        let repeat = Loop { init: None, condition, step: None, body, tests_first: false };
        Ok(StmtKind::Loop(Box::new(repeat)))
    }

    /// `break;`, `return a;` and their like.
    fn jump(&mut self) -> Parsed<StmtKind> {
        let kind = match &*self.advance().text {
            "break" => StmtKind::Break,
            "continue" => StmtKind::Continue,
            "discard" | "terminateInvocation" => StmtKind::Discard,
            "demote" => StmtKind::Demote,
            _ if matches!(self.symbol(), ";" | "}") => StmtKind::Return(None),
            _ => StmtKind::Return(Some(self.expression()?)),
        };
        self.expect_semicolon()?;
        Ok(kind)
    }
}
