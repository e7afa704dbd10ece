//! A recursive-descent parser for HLSL and Slang. It carries on after an error.
//!
//! As in C++, some text cannot be parsed without knowing what its names are: `(a) - b` is a cast if
//! `a` is a type, and `a < b > (c)` a call if `a` is a template. So the parser keeps that much of a
//! symbol table, in `names`.

pub mod ast;
mod declaration;
mod expression;
mod function;
mod literal;
mod names;
mod statement;
mod type_name;

pub use names::KEYWORDS;
use std::rc::Rc;

use core_source::Span;
use hir::limits::MAX_NESTING;
use preprocess::{Cursor, Parse, Parsed, Report, Reported, Token, TokenKind, tokenize_synthetic};
use rustc_hash::FxHashSet;

use crate::directives::Preprocessed;
use crate::{Dialect, unsupported};
use ast::{Block, Declaration, Expr, Modifiers, Name};
use names::Names;

pub struct SyntaxTree {
    pub declarations: Vec<Declaration>,
    /// Names in text that was skipped after an error. One of them may have been declared there.
    pub skipped_names: FxHashSet<Rc<str>>,
    /// The names that are called somewhere, and so are not likely to be entry points.
    pub called_names: FxHashSet<Rc<str>>,
    /// The calls of `DispatchMesh`, which are all that tells an amplification from a compute shader.
    pub mesh_dispatches: Vec<core_source::Span>,
}

pub fn parse(source: &Preprocessed, dialect: Dialect, report: &mut Report) -> SyntaxTree {
    let end = end_token(source.end);
    let mut parser = Parser::new(&source.tokens, &end, dialect, report);
    parser.matrix_packing = &source.matrix_packing;
    if dialect == Dialect::Slang {
        parser.names.declare_ahead(&source.tokens);
    }
    let mut declarations = Vec::new();
    while !parser.at_end() {
        parser.declaration_or_skip(&mut declarations);
    }
    let Parser { cursor, called_names, .. } = parser;
    let dispatches = source.tokens.iter().filter(|token| token.is("DispatchMesh"));
    let mesh_dispatches = dispatches.map(|token| token.span).collect();
    SyntaxTree { declarations, skipped_names: cursor.skipped_names, called_names, mesh_dispatches }
}

/// A built-in function that is written in HLSL.
pub enum Formula {
    Expr(Expr),
    Block(Block),
}

/// All of the formula is blamed on `span`, which is that of its call.
pub fn parse_formula(text: &str, span: Span, report: &mut Report) -> Parsed<Formula> {
    let tokens = tokenize_synthetic(text, span);
    let end = end_token(span);
    let mut parser = Parser::new(&tokens, &end, Dialect::Hlsl, report);
    if parser.sees("{") {
        parser.block().map(Formula::Block)
    } else {
        parser.expression().map(Formula::Expr)
    }
}

fn end_token(span: Span) -> Token {
    let mut end = Token::new(TokenKind::End, "the end of the shader", span);
    end.starts_line = true;
    end
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    dialect: Dialect,
    names: Names,
    called_names: FxHashSet<Rc<str>>,
    matrix_packing: &'a [(usize, Modifiers)],
    /// A `>` ends the expression, since that is the argument of a template.
    in_template_arguments: bool,
    /// The next token is a `>>` whose first half has closed a template's arguments.
    is_half_closed: bool,
}

impl<'a> Parse<'a> for Parser<'a> {
    const LANGUAGE: &'static str = "HLSL";

    fn cursor(&self) -> &Cursor<'a> {
        &self.cursor
    }

    fn cursor_mut(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }
}

impl<'a> Parser<'a> {
    fn new(tokens: &'a [Token], end: &'a Token, dialect: Dialect, report: &'a mut Report) -> Self {
        Parser {
            cursor: Cursor::new(tokens, end, MAX_NESTING, report),
            dialect,
            names: Names::default(),
            called_names: FxHashSet::default(),
            matrix_packing: &[],
            in_template_arguments: false,
            is_half_closed: false,
        }
    }

    fn is_slang(&self) -> bool {
        self.dialect == Dialect::Slang
    }

    fn is_identifier(&self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        token.kind == TokenKind::Word && !names::is_keyword(&token.text)
    }

    /// The lexer knows no `::` or `->`, so each is two tokens with no space between them.
    fn is_pair(&self, ahead: usize, first: &str, second: &str) -> bool {
        let next = self.peek(ahead + 1);
        self.peek(ahead).is(first) && next.is(second) && !next.follows_space
    }

    fn eat_pair(&mut self, first: &str, second: &str) -> bool {
        let found = self.is_pair(0, first, second);
        if found {
            self.cursor.at += 2;
        }
        found
    }

    fn take_name(&mut self) -> Name {
        let token = self.advance();
        Name { text: token.text.clone(), span: token.span }
    }

    fn identifier(&mut self) -> Parsed<Name> {
        let Token { kind, text, span, starts_line, .. } = self.peek(0);
        if self.is_identifier(0) {
            Ok(self.take_name())
        } else if *kind == TokenKind::Word && !starts_line {
            self.fail(*span, format!("`{text}` is a keyword, so it cannot be used as a name"))
        } else {
            self.unexpected("a name")
        }
    }

    /// An error that names a feature of the next token's, which this compiler lacks.
    fn refuse<T>(&mut self, feature: &str) -> Parsed<T> {
        let span = self.peek(0).span;
        self.cursor.report.push(unsupported(self.dialect, feature, span));
        Err(Reported)
    }

    /// Parses something in brackets, where a `>` is an operator again.
    fn bracketed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.in_template_arguments, false);
        let parsed = self.nested(parse);
        self.in_template_arguments = outer;
        parsed
    }

    /// Parses something one level down, whose names end with it.
    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let mark = self.names.mark();
        let parsed = self.nested(parse);
        self.names.forget_since(mark);
        parsed
    }

    /// Passes over the next token, which is `open`, and all up to its `close`.
    fn skip_group(&mut self, open: &str, close: &str) -> Parsed<()> {
        let start = self.peek(0).span;
        self.expect(open)?;
        let mut depth = 1usize;
        while depth > 0 {
            if self.at_end() {
                return self.fail(start, format!("this `{open}` is never closed with `{close}`"));
            }
            let token = self.advance();
            depth = depth + usize::from(token.is(open)) - usize::from(token.is(close));
        }
        Ok(())
    }

    /// The items up to a `}`, whose `{` comes next. `item` carries on after its own errors.
    fn braced<T>(&mut self, item: fn(&mut Self, &mut Vec<T>)) -> Parsed<Vec<T>> {
        let open = self.peek(0).span;
        self.expect("{")?;
        let mut items = Vec::new();
        while !self.eat("}") {
            if self.at_end() {
                return self.fail(open, "this `{` is never closed with `}`");
            }
            item(self, &mut items);
        }
        Ok(items)
    }

    fn skip_after_error(&mut self, start: usize) {
        self.in_template_arguments = false;
        self.is_half_closed = false;
        self.recover(start);
    }
}
