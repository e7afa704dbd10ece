//! Words the parser's errors, and finds a place from which to go on after one.

use core_source::Span;
use preprocess::{Reported, Token, TokenKind};

use super::keywords::Word;
use super::{Parsed, Parser};

impl Parser<'_> {
    pub(super) fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        self.report.error(span, message);
        Err(Reported)
    }

    /// Reports that the next token is not what the grammar wants, or a likelier cause if it has one.
    pub(super) fn unexpected<T>(&mut self, wanted: &str) -> Parsed<T> {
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

    /// A `;` that is missing at the end of a line is reported where it belongs, and parsing goes on
    /// as if it were there.
    pub(super) fn expect_semicolon(&mut self) -> Parsed<()> {
        if self.eat(";") {
            return Ok(());
        }
        if !self.peek(0).starts_line && !self.next_is("}") {
            return self.unexpected("`;`");
        }
        self.report.error(self.previous_span(), "a `;` is missing after this");
        Ok(())
    }

    /// Skips the rest of the statement or declaration that began at `start`.
    pub(super) fn recover(&mut self, start: usize) {
        // It starts again from the beginning, so as to know which braces are open.
        let failed_at = std::mem::replace(&mut self.at, start);
        let mut braces = 0usize;
        // The two in `for (a; b; c)` end no statement.
        let mut header_semicolons = if self.next_is("for") { 2 } else { 0 };
        while !self.at_end() {
            // This brace closes what the statement is in.
            if self.next_is("}") && braces == 0 && self.at > start {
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
            // After a `}`, more on the same line is likely part of it, as in `struct { ... } s;`.
            let ends = token.is(";") || (token.is("}") && next.starts_line);
            if ends && braces == 0 && self.at > failed_at && !next.is("else") {
                return;
            }
        }
    }
}
