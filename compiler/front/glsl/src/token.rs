//! Splits text into preprocessing tokens. Comments and line continuations end here.

use std::ops::Range;
use std::rc::Rc;

use core_source::{FileId, Span};
use rustc_hash::FxHashMap;

use crate::limits::{MAX_SOURCE_BYTES, MAX_TOKEN_BYTES, MAX_TOKENS, Spent};
use crate::report::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    String,
    Punctuation,
    /// A character that GLSL has no use for. It is an error only if it reaches the parser.
    Stray,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Rc<str>,
    pub span: Span,
    /// What `__LINE__` means here.
    pub line: u32,
    pub starts_line: bool,
    pub follows_space: bool,
    /// Names a macro but was met inside that macro's own expansion, so it never expands.
    pub frozen: bool,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    /// A token in the same place with other text.
    pub fn replaced(&self, kind: TokenKind, text: &str) -> Token {
        Token { kind, text: text.into(), ..self.clone() }
    }
}

const PUNCTUATION: &[u8] = b"()[]{}.,;:?+-*/%<>=!~&|^#";

/// Gives no tokens at all for a text that is past a limit.
pub fn tokenize(
    text: &str,
    file: FileId,
    range: Range<usize>,
    spent: &mut Spent,
    report: &mut Report,
) -> Vec<Token> {
    let text = text.get(..range.end).unwrap_or(text);
    let mut lexer =
        Lexer { bytes: text.as_bytes(), file, at: range.start, line: 1, spelling: Vec::new() };
    if text.get(range.start..).is_some_and(|rest| rest.starts_with('\u{feff}')) {
        lexer.at += '\u{feff}'.len_utf8();
    }
    spent.source_bytes += range.len();
    let tokens = match spent.source_bytes > MAX_SOURCE_BYTES {
        true => Err(format!("the GLSL is longer than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)),
        false => lexer.tokens(MAX_TOKENS.saturating_sub(spent.tokens), report),
    };
    let tokens = tokens
        .map_err(|excess| report.fatal(lexer.span_from(lexer.at), excess))
        .unwrap_or_default();
    spent.tokens += tokens.len();
    tokens
}

/// Tokens for text that the compiler itself supplies, all blamed on `span`.
pub fn tokenize_synthetic(text: &str, span: Span) -> Vec<Token> {
    let mut tokens =
        tokenize(text, span.file, 0..text.len(), &mut Spent::default(), &mut Report::default());
    tokens.iter_mut().for_each(|token| token.span = span);
    tokens
}

struct Lexer<'a> {
    bytes: &'a [u8],
    file: FileId,
    at: usize,
    line: u32,
    spelling: Vec<u8>,
}

impl Lexer<'_> {
    fn tokens(&mut self, most: usize, report: &mut Report) -> Result<Vec<Token>, String> {
        let mut texts = FxHashMap::<Vec<u8>, Rc<str>>::default();
        // Most tokens are of one character, and need no hashing.
        let mut characters: [Option<Rc<str>>; 256] = [const { None }; 256];
        let mut tokens = Vec::new();
        loop {
            let before = self.at;
            let starts_line = self.skip_blanks(report) || tokens.is_empty();
            let (start, line) = (self.at, self.line);
            let Some(kind) = self.scan() else { return Ok(tokens) };
            if tokens.len() == most {
                return Err(format!("the GLSL has more than the limit of {MAX_TOKENS} tokens"));
            } else if self.spelling.len() > MAX_TOKEN_BYTES {
                return Err(format!(
                    "this is longer than the limit of {MAX_TOKEN_BYTES} characters for one token"
                ));
            }
            let new_text = || Rc::<str>::from(String::from_utf8_lossy(&self.spelling));
            let text = match self.spelling[..] {
                [only] => characters[usize::from(only)].get_or_insert_with(new_text).clone(),
                _ => (texts.get(&self.spelling).cloned()).unwrap_or_else(|| {
                    texts.entry(self.spelling.clone()).or_insert_with(new_text).clone()
                }),
            };
            let span = self.span_from(start);
            tokens.push(Token {
                kind,
                text,
                span,
                line,
                starts_line,
                follows_space: start != before,
                frozen: false,
            });
        }
    }

    fn span_from(&self, start: usize) -> Span {
        Span { file: self.file, start: start as u32, end: self.at as u32 }
    }

    /// The first position from `at` on that is not in a line continuation, and the lines passed.
    fn splice(&self, mut at: usize) -> (usize, u32) {
        let mut lines = 0;
        while self.bytes.get(at) == Some(&b'\\') {
            match self.bytes[at + 1..] {
                [b'\r', b'\n', ..] => at += 3,
                [b'\n' | b'\r', ..] => at += 2,
                _ => break,
            }
            lines += 1;
        }
        (at, lines)
    }

    fn peek(&self, ahead: usize) -> Option<u8> {
        let at = (0..ahead).fold(self.splice(self.at).0, |at, _| self.splice(at + 1).0);
        self.bytes.get(at).copied()
    }

    fn advance(&mut self) -> Option<u8> {
        let (at, lines) = self.splice(self.at);
        let byte = self.bytes.get(at).copied();
        self.at = (at + 1).min(self.bytes.len());
        self.line += lines + u32::from(byte == Some(b'\n'));
        byte
    }

    fn take(&mut self) {
        let byte = self.advance();
        self.spelling.extend(byte);
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) {
        while self.peek(0).is_some_and(&wanted) {
            self.take();
        }
    }

    /// Skips white space and comments, and says whether a line ended among them.
    fn skip_blanks(&mut self, report: &mut Report) -> bool {
        let mut line_ended = false;
        loop {
            match self.peek(0) {
                Some(byte @ (b' ' | b'\t' | b'\x0b' | b'\x0c' | b'\r' | b'\n')) => {
                    line_ended |= matches!(byte, b'\r' | b'\n');
                    self.advance();
                }
                Some(b'/') if self.peek(1) == Some(b'/') => {
                    while !matches!(self.peek(0), None | Some(b'\r' | b'\n')) {
                        self.advance();
                    }
                }
                Some(b'/') if self.peek(1) == Some(b'*') => self.skip_block_comment(report),
                _ => return line_ended,
            }
        }
    }

    fn skip_block_comment(&mut self, report: &mut Report) {
        let start = self.at;
        self.advance();
        self.advance();
        let opening = self.span_from(start);
        while let Some(byte) = self.advance() {
            if byte == b'*' && self.peek(0) == Some(b'/') {
                self.advance();
                return;
            }
        }
        report.error(opening, "this comment is never closed with `*/`");
    }

    fn scan(&mut self) -> Option<TokenKind> {
        self.spelling.clear();
        let first = self.peek(0)?;
        Some(if first.is_ascii_alphabetic() || first == b'_' {
            self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            TokenKind::Word
        } else if first.is_ascii_digit()
            || (first == b'.' && self.peek(1).is_some_and(|byte| byte.is_ascii_digit()))
        {
            self.scan_number();
            TokenKind::Number
        } else if first == b'"' {
            self.scan_string()
        } else if PUNCTUATION.contains(&first) {
            self.scan_punctuation(first);
            TokenKind::Punctuation
        } else {
            self.take();
            self.take_while(|byte| byte & 0xc0 == 0x80); // The rest of a UTF-8 sequence.
            TokenKind::Stray
        })
    }

    /// Many characters can be doubled, as in `&&`, or take a `=`, as in `&=`. Only the shifts do both.
    fn scan_punctuation(&mut self, first: u8) {
        self.take();
        let is_doubled = self.peek(0) == Some(first) && b"<>&|^+-#".contains(&first);
        if is_doubled {
            self.take();
        }
        let takes_equals: &[u8] = if is_doubled { b"<>" } else { b"<>=!+-*/%&|^" };
        if self.peek(0) == Some(b'=') && takes_equals.contains(&first) {
            self.take();
        }
    }

    fn scan_number(&mut self) {
        self.take_while(|byte| byte.is_ascii_digit());
        if self.peek(0) == Some(b'.') {
            self.take();
            self.take_while(|byte| byte.is_ascii_digit());
        }
        if matches!((self.peek(0), self.peek(1)), (Some(b'e' | b'E'), Some(b'+' | b'-'))) {
            self.take();
            self.take();
        }
        self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    }

    fn scan_string(&mut self) -> TokenKind {
        self.take();
        loop {
            match self.peek(0) {
                None | Some(b'\r' | b'\n') => return TokenKind::Stray,
                Some(b'"') => {
                    self.take();
                    return TokenKind::String;
                }
                Some(b'\\') => self.take(),
                Some(_) => {}
            }
            self.take();
        }
    }
}
