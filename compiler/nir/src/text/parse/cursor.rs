//! Reads the tokens of one line.

use std::str::FromStr;

use crate::eval;
use crate::text::fields::Field;
use crate::text::names::is_name_char;

pub type Parsed<T> = Result<T, String>;

/// How much of the line an error quotes.
const QUOTED_CHARS: usize = 20;

/// What is left of a line. To look ahead, read from a copy.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn is_at(&self, token: &str) -> bool {
        self.rest.trim_start().starts_with(token)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let Some(rest) = self.rest.trim_start().strip_prefix(token) else { return false };
        self.rest = rest;
        true
    }

    /// The error for finding something other than `what` here.
    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found: String = self.rest.trim().chars().take(QUOTED_CHARS).collect();
        if found.is_empty() {
            return Err(format!("expected {what} before the end of the line"));
        }
        Err(format!("expected {what} at `{found}`"))
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    pub fn end(&self) -> Parsed<()> {
        if self.rest.trim().is_empty() { Ok(()) } else { self.expected("the end of the line") }
    }

    pub fn take_while(&mut self, accept: impl Fn(char) -> bool) -> &'a str {
        let start = self.rest.trim_start();
        self.rest = start.trim_start_matches(accept);
        &start[..start.len() - self.rest.len()]
    }

    pub fn name(&mut self) -> &'a str {
        self.take_while(is_name_char)
    }

    pub fn eat_name(&mut self, expected: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.name() == expected;
        if found {
            *self = ahead;
        }
        found
    }

    /// A number, or the name of an enum's variant.
    pub fn value<T: FromStr>(&mut self, what: &str) -> Parsed<T> {
        let before = *self;
        let word = self.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
        word.parse().or_else(|_| before.expected(what))
    }

    /// The value after `mark`, if that comes next.
    pub fn value_after<T: FromStr>(&mut self, mark: &str, what: &str) -> Parsed<Option<T>> {
        if self.eat(mark) { self.value(what).map(Some) } else { Ok(None) }
    }

    /// Items between commas, up to and including `close`; an empty `close` stands for wherever the
    /// commas end.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        let is_empty = if close.is_empty() { self.end().is_ok() } else { self.is_at(close) };
        if !is_empty {
            items.push(item(self)?);
            while self.eat(",") {
                items.push(item(self)?);
            }
        }
        self.expect(close)?;
        Ok(items)
    }

    /// `(key=value, ..)`, if it is there.
    pub fn fields<'f, T: 'f>(
        &mut self,
        known: impl Iterator<Item = &'f Field<T>> + Clone,
        owner: &mut T,
    ) -> Parsed<()> {
        if self.eat("(") {
            self.list(")", |cursor| {
                let key = cursor.name();
                cursor.expect("=")?;
                let text = cursor.take_while(|c| c != ',' && c != ')');
                set_field(known.clone(), owner, key, text)
            })?;
        }
        Ok(())
    }

    /// The bits of a constant. Anything after an `=` only explains them.
    pub fn constant(&mut self, bits: u8) -> Parsed<u64> {
        let before = *self;
        let explained = self.take_while(|c| !matches!(c, ',' | ')' | '}'));
        let text = explained.split('=').next().unwrap_or_default().trim();
        let value = if let Ok(boolean) = text.parse::<bool>() {
            Some(boolean.into())
        } else if let Some(digits) = text.strip_prefix("0x") {
            u64::from_str_radix(digits, 16).ok()
        } else if text.contains('.') {
            text.parse().ok().map(|float| eval::from_double(float, bits))
        } else {
            text.parse::<i64>().ok().map(|integer| integer as u64 & eval::mask(bits))
        };
        value.map_or_else(|| before.expected("a constant"), Ok)
    }
}

pub fn set_field<'f, T: 'f>(
    known: impl IntoIterator<Item = &'f Field<T>>,
    owner: &mut T,
    key: &str,
    text: &str,
) -> Parsed<()> {
    let Some(field) = known.into_iter().find(|field| field.key == key) else {
        return Err(format!("there is no `{key}` here"));
    };
    let text = text.trim();
    (field.read)(owner, text).ok_or_else(|| format!("`{key}` cannot be `{text}`"))
}
