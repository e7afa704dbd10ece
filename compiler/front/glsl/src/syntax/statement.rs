//! Parses statements.

use core_source::Span;
use preprocess::{Reported, TokenKind};

use super::ast::{Condition, Expr, Loop, Name, Stmt, StmtKind};
use super::{Parsed, Parser};
use crate::extension::Extension::*;
use crate::gate::{Gate, with};

const ATTRIBUTES: Gate = with(&[
    EXT_control_flow_attributes,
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
                self.report.error(open, "this `{` is never closed");
                break;
            }
            let start = self.at;
            match self.statement() {
                Ok(statement) => statements.push(statement),
                Err(Reported) => self.recover(start),
            }
        }
        Ok((statements, self.previous_span()))
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        let start = self.peek(0).span;
        let kind = self.nested(|parser| match parser.symbol() {
            "{" => parser.compound(),
            "[" if parser.peek(1).is("[") => parser.attributed(),
            "if" => parser.if_chain(),
            "switch" => parser.switch(),
            "case" | "default" => parser.label(),
            "for" => parser.for_loop(),
            "while" => parser.while_loop(),
            "do" => parser.do_loop(),
            "break" | "continue" | "discard" | "terminateInvocation" | "demote" | "return" => {
                parser.jump()
            }
            _ => parser.simple_statement(),
        })?;
        Ok(Stmt { kind, span: self.span_since(start) })
    }

    fn compound(&mut self) -> Parsed<StmtKind> {
        let (statements, _) = self.braced_statements()?;
        Ok(StmtKind::Block(statements))
    }

    fn attributed(&mut self) -> Parsed<StmtKind> {
        let attributes = self.attributes()?;
        let statement = self.statement()?;
        Ok(StmtKind::Attributed(attributes, Box::new(statement)))
    }

    /// The body of an `if` or a loop. Its braces do not count as one more level of nesting.
    fn body(&mut self) -> Parsed<Stmt> {
        let start = self.peek(0).span;
        if !self.peek(0).is("{") {
            return self.statement();
        }
        let kind = self.compound()?;
        Ok(Stmt { kind, span: self.span_since(start) })
    }

    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        if self.eat(";") {
            return Ok(StmtKind::Empty);
        }
        if self.starts_declaration() {
            return Ok(StmtKind::Declaration(Box::new(self.declaration(false)?)));
        }
        let expr = self.expression()?;
        self.expect_semicolon()?;
        Ok(StmtKind::Expr(expr))
    }

    /// `[[a, b(1)]]`: the names.
    pub(super) fn attributes(&mut self) -> Parsed<Vec<Name>> {
        if !self.language.has(ATTRIBUTES) {
            let message = format!("an attribute {}", self.language.explain(ATTRIBUTES));
            self.report.error(self.peek(0).span, message);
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

    fn bracketed(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        let expr = self.expression()?;
        self.expect(")")?;
        Ok(expr)
    }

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

    fn switch(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let selector = self.bracketed()?;
        let (body, _) = self.braced_statements()?;
        Ok(StmtKind::Switch(selector, body))
    }

    fn label(&mut self) -> Parsed<StmtKind> {
        let value = if self.advance().is("case") { Some(self.expression()?) } else { None };
        self.expect(":")?;
        Ok(StmtKind::Label(value))
    }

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

    fn for_loop(&mut self) -> Parsed<StmtKind> {
        self.advance();
        self.expect("(")?;
        let start = self.peek(0).span;
        let kind = self.simple_statement()?;
        let init = Some(Stmt { kind, span: self.span_since(start) });
        let condition = if self.peek(0).is(";") { None } else { Some(self.condition()?) };
        self.expect(";")?;
        let step = if self.peek(0).is(")") { None } else { Some(self.expression()?) };
        self.expect(")")?;
        let body = self.body()?;
        Ok(StmtKind::Loop(Box::new(Loop { init, condition, step, body, tests_first: true })))
    }

    fn while_loop(&mut self) -> Parsed<StmtKind> {
        self.advance();
        self.expect("(")?;
        let condition = Some(self.condition()?);
        self.expect(")")?;
        let body = self.body()?;
        Ok(StmtKind::Loop(Box::new(Loop {
            init: None,
            condition,
            step: None,
            body,
            tests_first: true,
        })))
    }

    fn do_loop(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let body = self.body()?;
        self.expect("while")?;
        let condition = Some(Condition::Expr(self.bracketed()?));
        self.expect_semicolon()?;
        Ok(StmtKind::Loop(Box::new(Loop {
            init: None,
            condition,
            step: None,
            body,
            tests_first: false,
        })))
    }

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
