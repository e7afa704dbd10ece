//! Splits the text into statements, one a line, and those into tokens. Comments end here.

use core_source::{Diagnostic, FileId, Span};

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A mnemonic, a register, a label and the like. It may have dots, as `.text` and `v1.h` do.
    Word,
    /// Whatever starts with a digit, such as `0x10`, `1.5e-3` or `2D`.
    Number,
    /// With its quotes.
    Quoted,
    /// Any other character, or one of [`PAIRS`].
    Sign,
}

/// A line is held whole while it is read, so this bounds the memory that it takes.
const MAX_LINE_TOKENS: usize = 1 << 16;
const PAIRS: [&str; 3] = ["::", "<<", ">>"];
const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub line: u32,
}

impl Token<'_> {
    /// Only the names that the user makes up have a letter case.
    pub fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }
}

pub struct Lexer<'a> {
    text: &'a str,
    offset: usize,
    line: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Lexer { text, offset: 0, line: 1 }
    }

    /// The tokens of the next line that has any; none at the end of the text.
    pub fn statement(&mut self) -> Result<Vec<Token<'a>>> {
        let mut tokens = Vec::new();
        loop {
            let rest = &self.text[self.offset..];
            let Some(first) = rest.chars().next() else { return Ok(tokens) };
            if first == '\n' && !tokens.is_empty() {
                return Ok(tokens);
            }
            if first.is_whitespace() || first == BYTE_ORDER_MARK {
                self.advance(first.len_utf8());
            } else if first == ';' || rest.starts_with("//") || first == '#' && tokens.is_empty() {
                self.advance(rest.find('\n').unwrap_or(rest.len()));
            } else if let Some(comment) = rest.strip_prefix("/*") {
                let Some(length) = comment.find("*/") else {
                    return Err(Diagnostic::error("this comment has no end").at(self.span(2)));
                };
                self.advance("/*".len() + length + "*/".len());
            } else if tokens.len() == MAX_LINE_TOKENS {
                let message = format!("the line is over the limit of {MAX_LINE_TOKENS} tokens");
                return Err(Diagnostic::error(message).at(self.span(first.len_utf8())));
            } else {
                let (kind, length) = measure(first, rest);
                let span = self.span(length);
                tokens.push(Token { kind, text: &rest[..length], span, line: self.line });
                self.advance(length);
            }
        }
    }

    fn span(&self, length: usize) -> Span {
        Span::new(FileId::default(), self.offset..self.offset + length)
    }

    fn advance(&mut self, length: usize) {
        let passed = &self.text.as_bytes()[self.offset..][..length];
        self.line += passed.iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.offset += length;
    }
}

/// The kind and the length of the token that `text` starts with.
fn measure(first: char, text: &str) -> (Kind, usize) {
    let is_digit = |it: char| it.is_ascii_digit();
    if is_digit(first) || first == '.' && text[1..].starts_with(is_digit) {
        let length = word_length(text);
        // The sign of an exponent is part of the number, but `0x1e-3` is a difference.
        let is_hex = text[..length].contains(['x', 'X']);
        let has_exponent = text[..length].ends_with(['e', 'E']) && !is_hex;
        return match text[length..].strip_prefix(['+', '-']) {
            Some(exponent) if has_exponent => (Kind::Number, length + 1 + word_length(exponent)),
            _ => (Kind::Number, length),
        };
    }
    if first == '"' {
        let end = text[1..].find(['"', '\n']).map_or(text.len(), |length| 1 + length);
        return (Kind::Quoted, end + usize::from(text[end..].starts_with('"')));
    }
    match word_length(text) {
        0 if PAIRS.iter().any(|pair| text.starts_with(pair)) => (Kind::Sign, 2),
        0 => (Kind::Sign, first.len_utf8()),
        length => (Kind::Word, length),
    }
}

fn word_length(text: &str) -> usize {
    let is_of_word = |it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '.' | '$' | '@');
    text.find(|it| !is_of_word(it)).unwrap_or(text.len())
}
