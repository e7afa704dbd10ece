//! Parses statements.

use std::rc::Rc;

use core_source::Span;
use preprocess::{Parse, Parsed, Reported};

use super::Parser;
use super::ast::{
    Attribute, Block, Declaration, Expr, ExprKind, Loop, Path, Stmt, StmtKind, Variables,
};

fn plain_statement(kind: StmtKind, span: Span) -> Stmt {
    Stmt { kind, attributes: Vec::new(), span }
}

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Block> {
        let statements = self.scoped(|parser| parser.braced(Self::statement_or_skip))?;
        Ok(Block { statements, end: self.previous_span() })
    }

    fn statement_or_skip(&mut self, statements: &mut Vec<Stmt>) {
        let start = self.cursor.at;
        match self.statement() {
            Ok(statement) => statements.push(statement),
            Err(Reported) => self.skip_after_error(start),
        }
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        let attributes = self.attributes()?;
        let first = self.peek(0);
        let kind = match &*first.text {
            "if" | "switch" | "while" if self.header_declares() => {
                return self.scoped(|parser| parser.declaring_statement(attributes));
            }
            "{" => self.block().map(|block| StmtKind::Block(block.statements)),
            "if" => self.header().and_then(|condition| self.if_chain(condition)),
            "switch" => self.header().and_then(|selector| self.switch(selector)),
            "for" => self.scoped(Self::for_loop),
            "while" | "do" => self.while_loop(),
            _ => return self.simple_statement(attributes),
        };
        Ok(Stmt { kind: kind?, attributes, span: first.span })
    }

    /// One that has no statements in it.
    fn simple_statement(&mut self, attributes: Vec<Attribute>) -> Parsed<Stmt> {
        let start = self.peek(0).span;
        let kind = if self.sees("case") || self.sees("default") {
            self.label()?
        } else if self.is_slang() && self.sees("defer") {
            return self.refuse("`defer` statements");
        } else if self.starts_declaration() {
            self.declaration(attributes)?.map_or(StmtKind::Empty, StmtKind::Declaration)
        } else {
            let kind = self.jump_or_expression()?;
            self.expect_semicolon()?;
            kind
        };
        Ok(plain_statement(kind, self.span_since(start)))
    }

    fn label(&mut self) -> Parsed<StmtKind> {
        let value = if self.advance().is("case") { Some(self.conditional()?) } else { None };
        self.expect(":")?;
        Ok(StmtKind::Label(value))
    }

    fn jump_or_expression(&mut self) -> Parsed<StmtKind> {
        Ok(if self.sees(";") {
            StmtKind::Empty
        } else if self.eat("break") {
            StmtKind::Break
        } else if self.eat("continue") {
            StmtKind::Continue
        } else if self.eat("discard") {
            StmtKind::Discard
        } else if self.eat("return") {
            StmtKind::Return(self.expression_before(";")?)
        } else {
            StmtKind::Expr(self.expression()?)
        })
    }

    /// A declaration starts with a keyword, or with a type that a name follows.
    fn starts_declaration(&self) -> bool {
        let has_keyword = matches!(
            &*self.peek(0).text,
            "struct" | "class" | "enum" | "typedef" | "using" | "static_assert" | "_Static_assert"
        );
        let names_variable = |end| self.is_identifier(end) || self.peek(end).is("const");
        has_keyword
            || self.modifier_at(0).is_some()
            || self.skip_type(0).is_some_and(names_variable)
    }

    fn expression_before(&mut self, end: &str) -> Parsed<Option<Expr>> {
        if self.sees(end) { Ok(None) } else { self.expression().map(Some) }
    }

    /// Passes over a keyword, and reads the `( ... )` after it.
    fn header(&mut self) -> Parsed<Expr> {
        self.advance();
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")")?;
        Ok(condition)
    }

    /// Whether the keyword that comes next has a declaration in its brackets: `if (int n = f())`.
    fn header_declares(&self) -> bool {
        let names_variable = |end| self.is_identifier(end) && self.peek(end + 1).is("=");
        self.peek(1).is("(") && self.skip_type(2).is_some_and(names_variable)
    }

    /// `if (int n = f()) ...` means `{ int n = f(); if (n) ... }`, and a `switch` likewise.
    /// A `while` declares its variable anew in each round.
    fn declaring_statement(&mut self, attributes: Vec<Attribute>) -> Parsed<Stmt> {
        let keyword = self.advance();
        let span = keyword.span;
        self.expect("(")?;
        let ty = self.type_name()?;
        let declarator = self.declarator()?;
        self.expect(")")?;
        let name = declarator.name.clone();
        self.names.declare_variable(&name.text);
        let value = Expr { span: name.span, kind: ExprKind::Path(Path::of(name)) };
        let variables = Variables { attributes: Vec::new(), ty, declarators: vec![declarator] };
        let declaration = Declaration::Variables(Rc::new(variables));
        let declaration = plain_statement(StmtKind::Declaration(declaration), span);
        if keyword.is("while") {
            let leave = Box::new(plain_statement(StmtKind::Break, span));
            let test = StmtKind::If(vec![(value, self.body()?)], Some(leave));
            let round = StmtKind::Block(vec![declaration, plain_statement(test, span)]);
            let body = plain_statement(round, span);
            let endless = Loop { init: None, condition: None, step: None, body, tests_first: true };
            return Ok(Stmt { kind: StmtKind::Loop(Box::new(endless)), attributes, span });
        }
        let kind = if keyword.is("if") { self.if_chain(value)? } else { self.switch(value)? };
        let both = vec![declaration, Stmt { kind, attributes, span }];
        Ok(plain_statement(StmtKind::Block(both), span))
    }

    fn body(&mut self) -> Parsed<Stmt> {
        // A block counts as a level by itself.
        if self.sees("{") { self.statement() } else { self.scoped(Self::statement) }
    }

    /// The first condition has been read.
    fn if_chain(&mut self, mut condition: Expr) -> Parsed<StmtKind> {
        let mut arms = Vec::new();
        loop {
            arms.push((condition, self.body()?));
            if !self.eat("else") {
                return Ok(StmtKind::If(arms, None));
            }
            if !self.sees("if") || self.header_declares() {
                return Ok(StmtKind::If(arms, Some(Box::new(self.body()?))));
            }
            condition = self.header()?;
        }
    }

    fn switch(&mut self, selector: Expr) -> Parsed<StmtKind> {
        Ok(StmtKind::Switch(selector, self.block()?.statements))
    }

    fn for_loop(&mut self) -> Parsed<StmtKind> {
        self.advance();
        self.expect("(")?;
        let init = Some(self.simple_statement(Vec::new())?);
        let condition = self.expression_before(";")?;
        self.expect(";")?;
        let step = self.expression_before(")")?;
        self.expect(")")?;
        let body = self.statement()?;
        Ok(StmtKind::Loop(Box::new(Loop { init, condition, step, body, tests_first: true })))
    }

    fn while_loop(&mut self) -> Parsed<StmtKind> {
        let tests_first = !self.eat("do");
        let mut condition = if tests_first { Some(self.header()?) } else { None };
        let body = self.body()?;
        if !tests_first {
            if !self.sees("while") {
                return self.unexpected("`while`");
            }
            condition = Some(self.header()?);
            self.expect_semicolon()?;
        }
        Ok(StmtKind::Loop(Box::new(Loop { init: None, condition, step: None, body, tests_first })))
    }
}
