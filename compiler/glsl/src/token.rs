//! Splits text into preprocessing tokens. Comments and line continuations end here.

use std::ops::Range;
use std::rc::Rc;

use base::{FileId, Span};
use rustc_hash::FxHashSet;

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

/// Longer ones come first, so that the first match is the longest.
const LONG_PUNCTUATION: [&str; 22] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "##",
];
const SHORT_PUNCTUATION: &[u8] = b"()[]{}.,;:?+-*/%<>=!~&|^#";

pub fn tokenize(text: &str, file: FileId, range: Range<usize>, report: &mut Report) -> Vec<Token> {
    let text = text.get(..range.end).unwrap_or(text);
    let mut lexer = Lexer { bytes: text.as_bytes(), file, at: range.start, line: 1, spelling: Vec::new() };
    if text.get(range.start..).is_some_and(|rest| rest.starts_with('\u{feff}')) {
        lexer.at += '\u{feff}'.len_utf8();
    }
    let mut spellings = FxHashSet::<Rc<str>>::default();
    let mut tokens = Vec::new();
    loop {
        let before = lexer.at;
        let starts_line = lexer.skip_blanks(report) || tokens.is_empty();
        let (start, line) = (lexer.at, lexer.line);
        let Some(kind) = lexer.scan() else { return tokens };
        let spelling = String::from_utf8_lossy(&lexer.spelling);
        let text = spellings.get(&*spelling).cloned().unwrap_or_else(|| {
            let text = Rc::<str>::from(&*spelling);
            spellings.insert(text.clone());
            text
        });
        let span = lexer.span_from(start);
        tokens.push(Token { kind, text, span, line, starts_line, follows_space: start != before, frozen: false });
    }
}

/// Tokens for text that the compiler itself supplies, all blamed on `span`.
pub fn tokenize_synthetic(text: &str, span: Span) -> Vec<Token> {
    let mut tokens = tokenize(text, span.file, 0..text.len(), &mut Report::default());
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
    fn span_from(&self, start: usize) -> Span {
        Span { file: self.file, start: start as u32, end: self.at as u32 }
    }

    /// The first position from `at` on that is not in a line continuation, and the lines passed.
    fn splice(&self, mut at: usize) -> (usize, u32) {
        let mut lines = 0;
        loop {
            match self.bytes.get(at..) {
                Some([b'\\', b'\r', b'\n', ..]) => at += 3,
                Some([b'\\', b'\n' | b'\r', ..]) => at += 2,
                _ => return (at, lines),
            }
            lines += 1;
        }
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
        } else if first.is_ascii_digit() || (first == b'.' && self.peek(1).is_some_and(|byte| byte.is_ascii_digit())) {
            self.scan_number();
            TokenKind::Number
        } else if first == b'"' {
            self.scan_string()
        } else if SHORT_PUNCTUATION.contains(&first) {
            let is_next = |text: &&&str| text.bytes().enumerate().all(|(ahead, byte)| self.peek(ahead) == Some(byte));
            let length = LONG_PUNCTUATION.iter().find(is_next).map_or(1, |text| text.len());
            (0..length).for_each(|_| self.take());
            TokenKind::Punctuation
        } else {
            self.take();
            self.take_while(|byte| byte & 0xc0 == 0x80); // The rest of a UTF-8 sequence.
            TokenKind::Stray
        })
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
