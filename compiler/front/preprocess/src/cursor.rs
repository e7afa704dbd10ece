//! What recursive-descent parsers of C-like languages share: a position among the tokens, a bound
//! on nesting, and how to carry on after an error.

use std::rc::Rc;

use core_source::Span;
use rustc_hash::FxHashSet;

use crate::report::{Report, Reported};
use crate::token::{Token, TokenKind};

pub type Parsed<T> = Result<T, Reported>;

/// The state of a parser that does not depend on its language.
pub struct Cursor<'a> {
    tokens: &'a [Token],
    /// What is seen past the last token.
    end: &'a Token,
    /// The index of the next token.
    pub at: usize,
    pub depth: usize,
    /// The greatest depth in the operand being parsed, which each suffix after it pushes one level
    /// down.
    pub deepest: usize,
    max_depth: usize,
    /// Names in text that was skipped after an error. One of them may have been declared there.
    pub skipped_names: FxHashSet<Rc<str>>,
    pub report: &'a mut Report,
}

impl<'a> Cursor<'a> {
    pub fn new(
        tokens: &'a [Token],
        end: &'a Token,
        max_depth: usize,
        report: &'a mut Report,
    ) -> Self {
        let skipped_names = FxHashSet::default();
        Cursor { tokens, end, at: 0, depth: 0, deepest: 0, max_depth, skipped_names, report }
    }
}

/// A parser supplies its cursor, and gets the rest.
pub trait Parse<'a>: Sized {
    /// What messages call the language.
    const LANGUAGE: &'static str;

    fn cursor(&self) -> &Cursor<'a>;

    fn cursor_mut(&mut self) -> &mut Cursor<'a>;

    /// Whether the next token is this keyword or punctuation.
    fn sees(&self, symbol: &str) -> bool {
        self.peek(0).is(symbol)
    }

    /// What to say of the next token, if it is a word that the language does not allow at all.
    fn explain_word(&self) -> Option<String> {
        None
    }

    fn peek(&self, ahead: usize) -> &'a Token {
        let cursor = self.cursor();
        cursor.tokens.get(cursor.at + ahead).unwrap_or(cursor.end)
    }

    /// Parsing also ends once the report takes no more errors.
    fn at_end(&self) -> bool {
        self.peek(0).kind == TokenKind::End || self.cursor().report.is_full()
    }

    fn advance(&mut self) -> &'a Token {
        let token = self.peek(0);
        let cursor = self.cursor_mut();
        cursor.at = (cursor.at + 1).min(cursor.tokens.len());
        token
    }

    fn previous_span(&self) -> Span {
        let cursor = self.cursor();
        cursor.tokens.get(cursor.at.wrapping_sub(1)).unwrap_or(cursor.end).span
    }

    fn span_since(&self, start: Span) -> Span {
        start.to(self.previous_span())
    }

    /// Passes over the next token if it is this keyword or punctuation, and says whether it was.
    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.sees(symbol);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { self.unexpected(&format!("`{symbol}`")) }
    }

    /// A `;` that is missing at the end of a line is reported where it belongs, and parsing goes on
    /// as if it were there.
    fn expect_semicolon(&mut self) -> Parsed<()> {
        if self.eat(";") {
            return Ok(());
        }
        if !self.peek(0).starts_line && !self.peek(0).is("}") {
            return self.unexpected("`;`");
        }
        let previous = self.previous_span();
        self.cursor_mut().report.error(previous, "a `;` is missing after this");
        Ok(())
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        self.cursor_mut().report.error(span, message);
        Err(Reported)
    }

    fn unexpected<T>(&mut self, wanted: &str) -> Parsed<T> {
        let Token { kind, text, span, .. } = self.peek(0);
        let message = match kind {
            TokenKind::End => format!("expected {wanted}, but the shader ends here"),
            TokenKind::Stray if text.starts_with('"') => "this string is never closed".to_owned(),
            TokenKind::Stray => {
                let character = text.escape_debug();
                format!("the character `{character}` has no meaning in {}", Self::LANGUAGE)
            }
            _ => self
                .explain_word()
                .unwrap_or_else(|| format!("expected {wanted}, but found `{text}`")),
        };
        self.fail(*span, message)
    }

    /// Notes that the tree gets this deep, unless that is past the limit.
    fn reach(&mut self, depth: usize) -> Parsed<()> {
        let span = self.peek(0).span;
        let cursor = self.cursor_mut();
        cursor.deepest = cursor.deepest.max(depth);
        if depth <= cursor.max_depth {
            return Ok(());
        }
        let message = format!("this nests deeper than the limit of {} levels", cursor.max_depth);
        cursor.report.fatal(span, message);
        Err(Reported)
    }

    /// Parses something one level down. All recursion goes through here, which bounds the stack of
    /// the parser and of every later walk of the tree.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(self.cursor().depth + 1)?;
        self.cursor_mut().depth += 1;
        let parsed = parse(self);
        self.cursor_mut().depth -= 1;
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
            // Only a list in braces may end with a comma.
            let is_trailing_comma = close == "}" && self.peek(0).is("}");
            if !is_trailing_comma {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    /// Skips the rest of the statement or declaration that began at `start`.
    fn recover(&mut self, start: usize) {
        // It starts again from the beginning, so as to know which braces are open.
        let failed_at = std::mem::replace(&mut self.cursor_mut().at, start);
        let mut braces = 0usize;
        // The two in `for (a; b; c)` end no statement.
        let mut header_semicolons = if self.peek(0).is("for") { 2 } else { 0 };
        while !self.at_end() {
            // This brace closes what the statement is in.
            if self.peek(0).is("}") && braces == 0 && self.cursor().at > start {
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
                    self.cursor_mut().skipped_names.insert(token.text.clone());
                }
                _ => {}
            }
            let next = self.peek(0);
            // After a `}`, more on the same line is likely part of it, as in `struct { ... } s;`.
            let ends = token.is(";") || (token.is("}") && next.starts_line);
            if ends && braces == 0 && self.cursor().at > failed_at && !next.is("else") {
                return;
            }
        }
    }
}
