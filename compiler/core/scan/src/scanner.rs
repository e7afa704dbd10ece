//! Takes words, numbers and punctuation from one line. Spaces between them mean nothing.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

use core_source::{Diagnostic, Span};

use crate::{Result, Text};

/// A message quotes no more characters of the text.
const MAX_QUOTED: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    /// It has a point or an exponent.
    Float(f64),
}

/// A place in a line. It sees the text in lower case. To look ahead, scan a copy.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    text: &'a Text<'a>,
    /// Where the next thing starts, after any spaces.
    position: usize,
    /// Where the last thing that was taken ends.
    taken_until: usize,
    end: usize,
    /// Counted from 1.
    pub line: u32,
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a Text<'a>, bytes: Range<usize>, line: u32) -> Self {
        let position = bytes.start;
        let mut scanner = Self { text, position, taken_until: position, end: bytes.end, line };
        scanner.take(0);
        scanner
    }

    pub fn rest(&self) -> &'a str {
        &self.text.plain[self.position..self.end]
    }

    pub fn is_at_end(&self) -> bool {
        self.position == self.end
    }

    pub fn is_at(&self, prefix: &str) -> bool {
        self.rest().starts_with(prefix)
    }

    pub fn is_at_digit(&self) -> bool {
        self.rest().starts_with(|next: char| next.is_ascii_digit())
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, later) = self.rest().split_at(length);
        self.taken_until = self.position + length;
        self.position = self.end - later.trim_start().len();
        taken
    }

    pub fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        self.take(rest.find(|next| !belongs(next)).unwrap_or(rest.len()))
    }

    /// Takes `prefix` if it comes next, whatever follows it.
    pub fn eat(&mut self, prefix: &str) -> bool {
        let is_there = self.is_at(prefix);
        if is_there {
            self.take(prefix.len());
        }
        is_there
    }

    pub fn expect(&mut self, prefix: &str) -> Result {
        if self.eat(prefix) { Ok(()) } else { Err(self.expected(format_args!("`{prefix}`"))) }
    }

    pub fn expect_end(&self) -> Result {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// Letters, digits and underscores. Empty if none comes next.
    pub fn peek_word(&self) -> &'a str {
        let mut ahead = *self;
        ahead.take_while(is_in_word)
    }

    /// An error says that `what` was expected.
    pub fn word(&mut self, what: &str) -> Result<&'a str> {
        match self.peek_word() {
            "" => Err(self.expected(what)),
            word => Ok(self.take(word.len())),
        }
    }

    /// Takes `word`, in either case, if it is the whole of the next word.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let is_there = self.peek_word().eq_ignore_ascii_case(word);
        if is_there {
            self.take(word.len());
        }
        is_there
    }

    /// Takes the next word if it names one of `choices`.
    pub fn eat_choice<T, Name: AsRef<str>>(
        &mut self,
        choices: impl IntoIterator<Item = (Name, T)>,
    ) -> Option<T> {
        let (_, chosen) = choices.into_iter().find(|(name, _)| self.eat_word(name.as_ref()))?;
        Some(chosen)
    }

    /// Sets the flag that the next word names, if it is one of `flags`.
    pub fn eat_flag<const N: usize>(&mut self, flags: [(&str, &mut bool); N]) -> bool {
        let Some(flag) = self.eat_choice(flags) else { return false };
        *flag = true;
        true
    }

    /// Takes `name:` if that comes next.
    pub fn eat_key(&mut self, name: &str) -> Result<bool> {
        let is_there = self.eat_word(name);
        if is_there {
            self.expect(":")?;
        }
        Ok(is_there)
    }

    /// Takes `name:7` if that comes next, and sets `value`.
    pub fn eat_setting<T>(
        &mut self,
        name: &str,
        range: RangeInclusive<T>,
        value: &mut T,
    ) -> Result<bool>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let is_there = self.eat_key(name)?;
        if is_there {
            *value = self.integer("this value", range)?;
        }
        Ok(is_there)
    }

    /// Takes `prefix` if a digit follows it at once, as in `BB3` or `R12`.
    pub fn eat_before_digit(&mut self, prefix: &str) -> bool {
        let after = self.rest().strip_prefix(prefix).unwrap_or_default();
        after.starts_with(|next: char| next.is_ascii_digit()) && self.eat(prefix)
    }

    /// Decimal, or after `0x` or `0o` hexadecimal or octal. Letters may follow it at once.
    pub fn integer<T>(&mut self, what: &str, range: RangeInclusive<T>) -> Result<T>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let start = self.position;
        let is_negative = self.eat("-");
        let prefixes = [("0x", 16), ("0o", 8)];
        let prefixed = prefixes.into_iter().find(|(prefix, _)| self.eat(prefix));
        let radix = prefixed.map_or(10, |(_, radix)| radix);
        if !self.rest().starts_with(|next: char| next.is_digit(radix)) {
            return Err(self.expected(what));
        }
        let magnitude = i64::from_str_radix(self.take_while(|next| next.is_digit(radix)), radix);
        let value = magnitude.ok().map(|value| if is_negative { -value } else { value });
        match value.and_then(|value| T::try_from(value).ok()) {
            Some(value) if range.contains(&value) => Ok(value),
            _ => {
                let (low, high) = range.into_inner();
                Err(self.error_from(start, format!("{what} must be from {low} to {high}")))
            }
        }
    }

    /// A float, or an integer that fits 32 bits with or without a sign.
    pub fn number(&mut self) -> Result<Number> {
        let rest = self.rest();
        let is_in_float = |next: char| next.is_ascii_digit() || ".e+-".contains(next);
        let spelling = &rest[..rest.find(|next| !is_in_float(next)).unwrap_or(rest.len())];
        if spelling.contains(['.', 'e'])
            && let Ok(value) = spelling.parse()
        {
            self.take(spelling.len());
            return Ok(Number::Float(value));
        }
        self.integer("a number", i32::MIN.into()..=u32::MAX.into()).map(Number::Integer)
    }

    /// Where the next thing starts, for [`span_from`](Self::span_from).
    pub fn position(&self) -> usize {
        self.position
    }

    /// All that has been taken since the scanner was at `start`.
    pub fn span_from(&self, start: usize) -> Span {
        Span::new(self.text.file, start..self.taken_until.max(start))
    }

    /// The same as the user wrote it, for a message.
    pub fn quote_from(&self, start: usize) -> String {
        self.text.original[self.span_from(start).range()].chars().take(MAX_QUOTED).collect()
    }

    pub fn error_from(&self, start: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span_from(start))
    }

    /// An error at whatever comes next.
    pub fn expected(&self, what: impl Display) -> Diagnostic {
        let Some(next) = self.rest().chars().next() else {
            let last = self.text.plain.floor_char_boundary(self.end.saturating_sub(1));
            let error = Diagnostic::error(format!("expected {what} before the end of the line"));
            return error.at(Span::new(self.text.file, last..self.end));
        };
        let mut ahead = *self;
        ahead.take(self.peek_word().len().max(next.len_utf8()));
        let found = ahead.quote_from(self.position);
        ahead.error_from(self.position, format!("expected {what}, but found `{found}`"))
    }
}
