//! A cursor over the tokens of one statement, and the small things that all statements are made of.

use std::fmt::Display;
use std::ops::RangeInclusive;

use core_source::{Diagnostic, Span};
use gcn_isa::Chip;

use crate::Result;
use crate::expression::Symbols;
use crate::instruction::Machine;
use crate::tokens::{Kind, Token};

/// A 16-bit field takes a signed or an unsigned number.
pub const ANY_16_BITS: RangeInclusive<i64> = i16::MIN as i64..=u16::MAX as i64;

pub struct Parser<'p, 'a> {
    /// Never empty.
    tokens: &'p [Token<'a>],
    next: usize,
    pub machine: &'p Machine,
    pub chip: &'static Chip,
    pub symbols: &'p mut Symbols<'a>,
    /// Where the statement's bytes will go.
    pub address: usize,
    /// The modifiers that have been read.
    modifiers: Vec<String>,
}

impl<'p, 'a> Parser<'p, 'a> {
    pub fn new(
        tokens: &'p [Token<'a>],
        machine: &'p Machine,
        symbols: &'p mut Symbols<'a>,
        address: usize,
    ) -> Self {
        let chip = machine.chip;
        Parser { tokens, next: 0, machine, chip, symbols, address, modifiers: Vec::new() }
    }

    pub fn peek(&self, ahead: usize) -> Option<Token<'a>> {
        self.tokens.get(self.next + ahead).copied()
    }

    pub fn sees(&self, ahead: usize, text: &str) -> bool {
        self.peek(ahead).is_some_and(|token| token.is(text))
    }

    pub fn is_at_end(&self) -> bool {
        self.peek(0).is_none()
    }

    pub fn skip(&mut self, count: usize) {
        self.next = self.tokens.len().min(self.next + count);
    }

    pub fn skip_rest(&mut self) {
        self.next = self.tokens.len();
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.sees(0, text);
        self.skip(is_there.into());
        is_there
    }

    /// Reads the `name(` that opens a call.
    pub fn eat_call(&mut self, name: &str) -> bool {
        let is_there = self.sees(0, name) && self.sees(1, "(");
        self.skip(2 * usize::from(is_there));
        is_there
    }

    pub fn expect(&mut self, text: &str) -> Result {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("`{text}`"))) }
    }

    pub fn expect_end(&self) -> Result {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// The next token, which must be of this kind.
    pub fn take(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        let token = self.peek(0).filter(|token| token.kind == kind);
        let token = token.ok_or_else(|| self.expected(what))?;
        self.skip(1);
        Ok(token)
    }

    /// The place of the token that was read last.
    pub fn last(&self) -> Span {
        self.tokens[self.next.saturating_sub(1)].span
    }

    /// The place of the next token, or else of the last.
    pub fn here(&self) -> Span {
        self.peek(0).map_or(self.last(), |token| token.span)
    }

    pub fn expected(&self, what: impl Display) -> Diagnostic {
        let message = match self.peek(0) {
            Some(token) => format!("expected {what}, found `{:.40}`", token.text),
            None => format!("expected {what} after this"),
        };
        error(self.here(), message)
    }

    /// An error about all that has been read from `start` on.
    pub fn error_since(&self, start: Span, message: impl Into<String>) -> Diagnostic {
        error(start.to(self.last()), message)
    }

    /// A constant expression that lies in `range`.
    pub fn number(&mut self, range: RangeInclusive<i64>) -> Result<i64> {
        let start = self.here();
        let number = self.constant()?;
        if range.contains(&number) {
            return Ok(number);
        }
        let (least, most) = range.into_inner();
        Err(self.error_since(start, format!("{number} is not from {least} to {most}")))
    }

    /// The index of the next word among `names`.
    pub fn choice(&mut self, names: &[impl AsRef<str>]) -> Result<usize> {
        let Some(index) = names.iter().position(|name| self.sees(0, name.as_ref())) else {
            let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
            return Err(self.expected(format_args!("one of {}", names.join(", "))));
        };
        self.skip(1);
        Ok(index)
    }

    /// The name of the next modifier, in lower case. The caller reads its value, if it has one.
    pub fn modifier(&mut self) -> Result<Option<String>> {
        if self.is_at_end() {
            return Ok(None);
        }
        self.eat(",");
        let name = self.take(Kind::Word, "a modifier or the end of the line")?;
        let name = name.text.to_ascii_lowercase();
        if self.modifiers.contains(&name) {
            return Err(error(self.last(), format!("`{name}` is given twice")));
        }
        self.modifiers.push(name.clone());
        Ok(Some(name))
    }

    /// The error for a modifier whose name has just been read.
    pub fn unknown_modifier(&self, name: &str) -> Diagnostic {
        let chip = self.chip.name;
        error(self.last(), format!("`{name:.40}` is no modifier of this instruction on {chip}"))
    }

    /// The `:number` of a modifier.
    pub fn value(&mut self, range: RangeInclusive<i64>) -> Result<i64> {
        self.expect(":")?;
        self.number(range)
    }

    /// The `:[a,b,...]` of a modifier, as fields of `width` bits with the first lowest.
    pub fn packed_list(&mut self, width: usize, lengths: RangeInclusive<usize>) -> Result<u32> {
        self.expect(":")?;
        self.expect("[")?;
        let mut packed = 0;
        for index in 0..*lengths.end() {
            if index >= *lengths.start() && self.sees(0, "]") {
                break;
            }
            if index > 0 {
                self.expect(",")?;
            }
            packed |= (self.number(0..=(1 << width) - 1)? as u32) << (index * width);
        }
        self.expect("]")?;
        Ok(packed)
    }
}

pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).at(span)
}
