//! Tokens, which the preprocessor reads and also hands to the parser.

use std::rc::Rc;

use core_source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword. Only the parser tells them apart.
    Word,
    /// Anything that starts like a number. Only the parser says whether it is a valid one.
    Number,
    String,
    Punctuation,
    /// A character of no use, or an unclosed string. It is an error only if it reaches the parser.
    Stray,
    /// What a parser sees after the last token.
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
    /// It names a macro but was met inside that macro's own expansion, so it never expands.
    /// C preprocessors call such a token "painted blue".
    pub(crate) frozen: bool,
}

impl Token {
    /// A token that was not read from any text.
    pub fn new(kind: TokenKind, text: &str, span: Span) -> Token {
        Token {
            kind,
            text: text.into(),
            span,
            line: 1,
            starts_line: false,
            follows_space: true,
            frozen: false,
        }
    }

    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    /// A token in the same place with other text.
    pub fn replaced(&self, kind: TokenKind, text: &str) -> Token {
        Token { kind, text: text.into(), ..self.clone() }
    }
}

/// The tokens of each line. No line is empty.
pub fn lines(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.chunk_by(|_, next| !next.starts_line)
}

/// The tokens as text, with one space wherever there was any.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text.trim().to_owned()
}

/// The value of a decimal, octal or hexadecimal integer that has no suffix.
pub fn parse_integer(text: &str) -> Option<u64> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', _, ..] => (&text[1..], 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}
