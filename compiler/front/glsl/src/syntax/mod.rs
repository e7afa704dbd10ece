//! A recursive-descent parser. It needs no symbol table, and carries on after an error.

pub mod ast;
mod declaration;
mod expression;
pub mod keywords;
pub mod literal;
mod statement;

use std::rc::Rc;

use core_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::language::Language;
use crate::limits::MAX_NESTING;
use crate::preprocess::Preprocessed;
use crate::report::{Report, Reported};
use crate::token::{Token, TokenKind};
use ast::{Declaration, Name};
use keywords::Word;

pub struct SyntaxTree {
    pub declarations: Vec<Declaration>,
    /// Names in text that was skipped after an error. One of them may have been declared there.
    pub skipped_names: FxHashSet<Rc<str>>,
}

pub fn parse(source: &Preprocessed, report: &mut Report) -> SyntaxTree {
    let text = "the end of the shader".into();
    let end = Token {
        kind: TokenKind::End,
        text,
        span: source.end,
        line: 0,
        starts_line: true,
        follows_space: true,
        frozen: false,
    };
    let mut meanings = Vec::new();
    let words = classify_words(source, &mut meanings)
        .into_iter()
        .map(|index| Some(&meanings[index?]))
        .collect();
    let skipped_names = FxHashSet::default();
    let mut parser = Parser {
        tokens: &source.tokens,
        end: &end,
        at: 0,
        depth: 0,
        deepest: 0,
        words,
        language: source.language,
        skipped_names,
        report,
    };
    let mut declarations = Vec::new();
    while !parser.at_end() {
        let start = parser.at;
        if parser.eat(";") {
            continue;
        }
        match parser.declaration(true) {
            Ok(declaration) => declarations.push(declaration),
            Err(Reported) => parser.recover(start),
        }
    }
    SyntaxTree { declarations, skipped_names: parser.skipped_names }
}

/// For each token that is a word, the index of its meaning. A word is a keyword only after the `#extension` that makes
/// it one.
fn classify_words(source: &Preprocessed, meanings: &mut Vec<Word>) -> Vec<Option<usize>> {
    let mut indices = Vec::with_capacity(source.tokens.len());
    let ends =
        source.extension_changes.iter().skip(1).map(|change| change.0).chain([source.tokens.len()]);
    for (&(start, extensions), end) in source.extension_changes.iter().zip(ends) {
        let language = Language { extensions, ..source.language };
        let mut known = FxHashMap::default();
        for token in &source.tokens[start..end] {
            let classify = || {
                meanings.push(keywords::classify(&token.text, &language));
                meanings.len() - 1
            };
            indices.push(
                (token.kind == TokenKind::Word)
                    .then(|| *known.entry(&*token.text).or_insert_with(classify)),
            );
        }
    }
    indices
}

type Parsed<T> = Result<T, Reported>;

struct Parser<'a> {
    tokens: &'a [Token],
    end: &'a Token,
    at: usize,
    depth: usize,
    /// The greatest depth in the operand being parsed, which each suffix after it pushes one level down.
    deepest: usize,
    /// What each token means, if it is a word.
    words: Vec<Option<&'a Word>>,
    language: Language,
    skipped_names: FxHashSet<Rc<str>>,
    report: &'a mut Report,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &'a Token {
        self.tokens.get(self.at + ahead).unwrap_or(self.end)
    }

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

    fn word(&self, ahead: usize) -> Option<&Word> {
        *self.words.get(self.at + ahead)?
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

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.peek(0).is(symbol) && self.symbol() == symbol;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { self.unexpected(&format!("`{symbol}`")) }
    }

    /// A `;` that is missing at the end of a line is reported where it belongs, and parsing goes on as if it were there.
    fn expect_semicolon(&mut self) -> Parsed<()> {
        if self.eat(";") {
            return Ok(());
        }
        if !self.peek(0).starts_line && !self.peek(0).is("}") {
            return self.unexpected("`;`");
        }
        self.report.error(self.previous_span(), "a `;` is missing after this");
        Ok(())
    }

    fn take_name(&mut self) -> Name {
        let token = self.advance();
        Name { text: token.text.clone(), span: token.span }
    }

    fn identifier(&mut self) -> Parsed<Name> {
        match self.word(0) {
            Some(Word::Identifier) => Ok(self.take_name()),
            Some(Word::Keyword | Word::Type(_)) if !self.peek(0).starts_line => {
                let token = self.peek(0);
                self.fail(
                    token.span,
                    format!("`{}` is a keyword, so it cannot be used as a name", token.text),
                )
            }
            _ => self.unexpected("a name"),
        }
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        self.report.error(span, message);
        Err(Reported)
    }

    fn unexpected<T>(&mut self, wanted: &str) -> Parsed<T> {
        let Token { kind, text, span, .. } = self.peek(0);
        let message = match (kind, self.word(0)) {
            (TokenKind::End, _) => format!("expected {wanted}, but the shader ends here"),
            (TokenKind::Stray, _) if text.starts_with('"') => {
                "this string is never closed".to_owned()
            }
            (TokenKind::Stray, _) => {
                format!("the character `{}` has no meaning in GLSL", text.escape_debug())
            }
            (_, Some(Word::Reserved(Some(gate)))) => {
                format!("`{text}` is reserved: it {}", self.language.explain(*gate))
            }
            (_, Some(Word::Reserved(None))) if &**text == "subroutine" => {
                "subroutines are not supported".to_owned()
            }
            (_, Some(Word::Reserved(None))) => {
                format!("`{text}` is a reserved word in GLSL, and cannot be used")
            }
            _ => format!("expected {wanted}, but found `{text}`"),
        };
        self.fail(*span, message)
    }

    fn reach(&mut self, depth: usize) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth <= MAX_NESTING {
            return Ok(());
        }
        self.report.fatal(
            self.peek(0).span,
            format!("this nests deeper than the limit of {MAX_NESTING} levels"),
        );
        Err(Reported)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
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
            if close != "}" || !self.peek(0).is("}") {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    /// Skips the rest of the statement or declaration that began at `start`.
    fn recover(&mut self, start: usize) {
        let failed_at = std::mem::replace(&mut self.at, start);
        let mut braces = 0usize;
        let mut header_semicolons = if self.peek(0).is("for") { 2 } else { 0 };
        while !self.at_end() {
            if self.peek(0).is("}") && braces == 0 && self.at > start {
                return;
            }
            let token = self.advance();
            match &*token.text {
                "{" => braces += 1,
                "}" => braces = braces.saturating_sub(1),
                ";" if braces == 0 && header_semicolons > 0 => {
                    header_semicolons -= 1;
                    continue;
                }
                _ if token.kind == TokenKind::Word => {
                    self.skipped_names.insert(token.text.clone());
                }
                _ => {}
            }
            let next = self.peek(0);
            let ends = token.is(";") || (token.is("}") && next.starts_line);
            if ends && braces == 0 && self.at > failed_at && !next.is("else") {
                return;
            }
        }
    }
}
