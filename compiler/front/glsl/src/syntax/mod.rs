//! A recursive-descent parser. It needs no symbol table, and carries on after an error: it skips to
//! the end of the statement or declaration, so that one run shows several mistakes.
//!
//! This file has the cursor over the tokens. The grammar is in [`declaration`], [`statement`] and
//! [`expression`], with a function for each rule, whose comment shows the text that it reads. A
//! function that returns `Err(Reported)` has already put its message in the report.

pub mod ast;
mod declaration;
mod errors;
mod expression;
pub mod keywords;
mod literal;
mod statement;
mod words;

use std::rc::Rc;

use core_source::Span;
use preprocess::{Report, Reported, Token, TokenKind};
use rustc_hash::FxHashSet;

use crate::language::Language;
use crate::limits::MAX_NESTING;
use crate::source::Preprocessed;
use ast::{Declaration, Name};
use declaration::Scope;
use keywords::Word;
use words::Words;

pub struct SyntaxTree {
    pub declarations: Vec<Declaration>,
    /// Names in text that was skipped after an error. One of them may have been declared there.
    pub skipped_names: FxHashSet<Rc<str>>,
}

pub fn parse(source: &Preprocessed, report: &mut Report) -> SyntaxTree {
    let mut end = Token::new(TokenKind::End, "the end of the shader", source.end);
    end.starts_line = true;
    let mut parser = Parser {
        tokens: &source.tokens,
        end: &end,
        at: 0,
        depth: 0,
        deepest: 0,
        words: Words::classify(source),
        language: source.language,
        skipped_names: FxHashSet::default(),
        report,
    };
    let mut declarations = Vec::new();
    while !parser.at_end() {
        let start = parser.at;
        if parser.eat(";") {
            continue;
        }
        match parser.declaration(Scope::Global) {
            Ok(declaration) => declarations.push(declaration),
            Err(Reported) => parser.recover(start),
        }
    }
    SyntaxTree { declarations, skipped_names: parser.skipped_names }
}

type Parsed<T> = Result<T, Reported>;

struct Parser<'a> {
    tokens: &'a [Token],
    /// What is seen past the last token.
    end: &'a Token,
    /// The index of the next token.
    at: usize,
    /// How many levels down in the tree the parser is.
    depth: usize,
    /// The greatest depth in the operand being parsed, which each suffix after it pushes one level
    /// down.
    deepest: usize,
    words: Words,
    language: Language,
    skipped_names: FxHashSet<Rc<str>>,
    report: &'a mut Report,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &'a Token {
        self.tokens.get(self.at + ahead).unwrap_or(self.end)
    }

    fn next_is(&self, text: &str) -> bool {
        self.peek(0).is(text)
    }

    /// Parsing also ends once the report takes no more errors.
    fn at_end(&self) -> bool {
        self.at >= self.tokens.len() || self.report.is_full()
    }

    fn advance(&mut self) -> &'a Token {
        let token = self.peek(0);
        self.at = (self.at + 1).min(self.tokens.len());
        token
    }

    fn previous_span(&self) -> Span {
        self.tokens.get(self.at.wrapping_sub(1)).unwrap_or(self.end).span
    }

    fn span_since(&self, start: Span) -> Span {
        start.to(self.previous_span())
    }

    /// What a token means, if it is a word.
    fn word(&self, ahead: usize) -> Option<&Word> {
        self.words.meaning(self.at + ahead)
    }

    fn is_identifier(&self, ahead: usize) -> bool {
        matches!(self.word(ahead), Some(Word::Identifier))
    }

    /// The next token's text if it is a keyword or punctuation here, or else nothing.
    fn symbol(&self) -> &'a str {
        let token = self.peek(0);
        if token.kind == TokenKind::Punctuation || matches!(self.word(0), Some(Word::Keyword)) {
            &token.text
        } else {
            ""
        }
    }

    /// Passes over the next token if it is this keyword or punctuation, and says whether it was.
    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.next_is(symbol) && self.symbol() == symbol;
        if found {
            self.at += 1;
        }
        found
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { self.unexpected(&format!("`{symbol}`")) }
    }

    fn take_name(&mut self) -> Name {
        let token = self.advance();
        Name::new(&token.text, token.span)
    }

    fn identifier(&mut self) -> Parsed<Name> {
        let Token { text, span, starts_line, .. } = self.peek(0);
        match self.word(0) {
            Some(Word::Identifier) => Ok(self.take_name()),
            // At the start of a line it more likely begins the next declaration.
            Some(Word::Keyword | Word::Type(_)) if !starts_line => {
                self.fail(*span, format!("`{text}` is a keyword, so it cannot be used as a name"))
            }
            _ => self.unexpected("a name"),
        }
    }

    /// Notes that the tree gets this deep, unless that is past the limit.
    fn reach(&mut self, depth: usize) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth <= MAX_NESTING {
            return Ok(());
        }
        let message = format!("this nests deeper than the limit of {MAX_NESTING} levels");
        self.report.fatal(self.peek(0).span, message);
        Err(Reported)
    }

    /// Parses something one level down. All recursion goes through here, which bounds the stack of
    /// the parser and of every later walk of the tree.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// An item that may be left out, in which case `follower` comes next.
    fn optional<T>(
        &mut self,
        follower: &str,
        item: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        if self.next_is(follower) { Ok(None) } else { item(self).map(Some) }
    }

    /// Items between commas, up to and including `close`.
    fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while !self.eat(close) {
            if !self.eat(",") {
                return self.unexpected(&format!("`,` or `{close}`"));
            }
            // Only a list in braces may end with a comma.
            let is_trailing_comma = close == "}" && self.next_is("}");
            if !is_trailing_comma {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }
}
