//! Splits text into tokens. Comments and line continuations end here.

use std::ops::Range;
use std::rc::Rc;

use core_source::{FileId, Span};
use rustc_hash::FxHashMap;

use crate::limits::{Budget, MAX_SOURCE_BYTES, MAX_TOKEN_BYTES, MAX_TOKENS};
use crate::report::Report;
use crate::token::{Token, TokenKind};

const PUNCTUATION: &[u8] = b"()[]{}.,;:?+-*/%<>=!~&|^#";
/// Ctrl-Z, which editors from the days of DOS put at the end of a file.
const END_OF_FILE_MARK: char = '\x1a';
const BYTE_ORDER_MARK: char = '\u{feff}';

/// The tokens in `range` of a file's text. A text that is past a limit gives none at all.
pub fn tokenize(
    text: &str,
    file: FileId,
    range: Range<usize>,
    budget: &mut Budget,
    report: &mut Report,
) -> Vec<Token> {
    let mut text = text.get(..range.end).unwrap_or(text);
    let has_loose_ends = budget.has_loose_ends;
    if has_loose_ends && text.trim_ascii_end().ends_with(END_OF_FILE_MARK) {
        text = text.trim_ascii_end().trim_end_matches(END_OF_FILE_MARK);
    }
    let bytes = text.as_bytes();
    let mut lexer =
        Lexer { bytes, file, at: range.start, line: 1, has_loose_ends, spelling: Vec::new() };
    if text.get(range.start..).is_some_and(|rest| rest.starts_with(BYTE_ORDER_MARK)) {
        lexer.at += BYTE_ORDER_MARK.len_utf8();
    }
    budget.source_bytes += range.len();
    match lexer.tokens(budget, report) {
        Ok(tokens) => {
            budget.tokens += tokens.len();
            tokens
        }
        Err(excess) => {
            report.fatal(lexer.span_from(lexer.at), excess);
            Vec::new()
        }
    }
}

/// Tokens for text that the compiler itself supplies, all blamed on `span`.
pub fn tokenize_synthetic(text: &str, span: Span) -> Vec<Token> {
    tokenize_at(text, span, &mut Budget::new("text"))
}

/// Tokens for text that is in no file, all blamed on `span`. Mistakes in it are not reported.
pub(crate) fn tokenize_at(text: &str, span: Span, budget: &mut Budget) -> Vec<Token> {
    let mut tokens = tokenize(text, span.file, 0..text.len(), budget, &mut Report::default());
    for token in &mut tokens {
        token.span = span;
    }
    tokens
}

/// Lets all tokens that are spelt alike share one string.
struct Interner {
    /// Most tokens are of one character, and need no hashing.
    characters: [Option<Rc<str>>; 256],
    longer: FxHashMap<Vec<u8>, Rc<str>>,
}

impl Interner {
    fn new() -> Interner {
        Interner { characters: [const { None }; 256], longer: FxHashMap::default() }
    }

    fn intern(&mut self, spelling: &[u8]) -> Rc<str> {
        let new_text = || Rc::<str>::from(String::from_utf8_lossy(spelling));
        if let [only] = *spelling {
            return self.characters[usize::from(only)].get_or_insert_with(new_text).clone();
        }
        if let Some(text) = self.longer.get(spelling) {
            return text.clone();
        }
        let text = new_text();
        self.longer.insert(spelling.to_vec(), text.clone());
        text
    }
}

struct Lexer<'a> {
    bytes: &'a [u8],
    file: FileId,
    at: usize,
    line: u32,
    has_loose_ends: bool,
    /// The token being scanned. It is not a slice of `bytes`, since a continuation may cut it.
    spelling: Vec<u8>,
}

impl Lexer<'_> {
    /// All the tokens, or a message about the limit that was passed.
    fn tokens(&mut self, budget: &Budget, report: &mut Report) -> Result<Vec<Token>, String> {
        let language = budget.language_name;
        if budget.source_bytes > MAX_SOURCE_BYTES {
            let mebibytes = MAX_SOURCE_BYTES >> 20;
            return Err(format!("the {language} is longer than the limit of {mebibytes} MiB"));
        }
        let tokens_left = MAX_TOKENS.saturating_sub(budget.tokens);
        let mut interner = Interner::new();
        let mut tokens = Vec::new();
        loop {
            let previous_end = self.at;
            let starts_line = self.skip_blanks(report) || tokens.is_empty();
            let start = self.at;
            let line = self.line;
            let Some(kind) = self.scan() else { return Ok(tokens) };
            if tokens.len() == tokens_left {
                return Err(format!(
                    "the {language} has more than the limit of {MAX_TOKENS} tokens"
                ));
            }
            if self.spelling.len() > MAX_TOKEN_BYTES {
                return Err(format!(
                    "this is longer than the limit of {MAX_TOKEN_BYTES} characters for one token"
                ));
            }
            tokens.push(Token {
                kind,
                text: interner.intern(&self.spelling),
                span: self.span_from(start),
                line,
                starts_line,
                follows_space: start != previous_end,
                frozen: false,
            });
        }
    }

    fn span_from(&self, start: usize) -> Span {
        Span::new(self.file, start..self.at)
    }

    /// A backslash at the end of a line joins it to the next, even in the middle of a token.
    /// Gives the first position from `at` on that is past such continuations, and their number.
    fn skip_continuations(&self, mut at: usize) -> (usize, u32) {
        let mut lines = 0;
        while self.bytes.get(at) == Some(&b'\\') {
            let mut end = at + 1;
            while self.has_loose_ends && matches!(self.bytes.get(end), Some(b' ' | b'\t')) {
                end += 1;
            }
            match self.bytes[end..] {
                [b'\r', b'\n', ..] => at = end + 2,
                [b'\n' | b'\r', ..] => at = end + 1,
                _ => break,
            }
            lines += 1;
        }
        (at, lines)
    }

    fn peek(&self, ahead: usize) -> Option<u8> {
        let (mut at, _) = self.skip_continuations(self.at);
        for _ in 0..ahead {
            (at, _) = self.skip_continuations(at + 1);
        }
        self.bytes.get(at).copied()
    }

    fn advance(&mut self) -> Option<u8> {
        let (at, lines) = self.skip_continuations(self.at);
        let byte = self.bytes.get(at).copied();
        self.at = (at + 1).min(self.bytes.len());
        self.line += lines + u32::from(byte == Some(b'\n'));
        byte
    }

    /// Moves the next byte into the token's spelling.
    fn take(&mut self) {
        if let Some(byte) = self.advance() {
            self.spelling.push(byte);
        }
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) {
        while self.peek(0).is_some_and(&wanted) {
            self.take();
        }
    }

    /// Skips white space and comments, and says whether a line ended among them. As in C, the end
    /// of a line inside `/* */` does not count.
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

    /// Reads one token into `spelling`. Gives `None` at the end of the text.
    fn scan(&mut self) -> Option<TokenKind> {
        self.spelling.clear();
        let first = self.peek(0)?;
        let kind = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                self.take_while(continues_word);
                TokenKind::Word
            }
            b'0'..=b'9' => self.scan_number(),
            b'.' if self.peek(1).is_some_and(|byte| byte.is_ascii_digit()) => self.scan_number(),
            b'"' => self.scan_string(),
            _ if PUNCTUATION.contains(&first) => self.scan_punctuation(first),
            _ => {
                self.take();
                self.take_while(continues_utf8_character);
                TokenKind::Stray
            }
        };
        Some(kind)
    }

    /// Many characters can be doubled, as in `&&`, or take a `=`, as in `&=`. Only the shifts do
    /// both.
    fn scan_punctuation(&mut self, first: u8) -> TokenKind {
        self.take();
        let is_doubled = self.peek(0) == Some(first) && b"<>&|^+-#".contains(&first);
        if is_doubled {
            self.take();
        }
        let takes_equals: &[u8] = if is_doubled { b"<>" } else { b"<>=!+-*/%&|^" };
        if self.peek(0) == Some(b'=') && takes_equals.contains(&first) {
            self.take();
        }
        TokenKind::Punctuation
    }

    fn scan_number(&mut self) -> TokenKind {
        self.take_while(|byte| byte.is_ascii_digit());
        if self.peek(0) == Some(b'.') {
            self.take();
            self.take_while(|byte| byte.is_ascii_digit());
        }
        if matches!(self.peek(0), Some(b'e' | b'E')) && matches!(self.peek(1), Some(b'+' | b'-')) {
            self.take();
            self.take();
        }
        // The exponent's digits, hexadecimal digits and any suffix.
        self.take_while(continues_word);
        TokenKind::Number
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
                Some(b'\\') => {
                    self.take();
                    self.take();
                }
                Some(_) => self.take(),
            }
        }
    }
}

fn continues_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn continues_utf8_character(byte: u8) -> bool {
    byte & 0b1100_0000 == 0b1000_0000
}
