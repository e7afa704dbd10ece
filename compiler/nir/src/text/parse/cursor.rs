//! Reads the tokens of one line.

use super::super::fields::Field;
use super::super::names::is_name_char;

pub type Parsed<T> = Result<T, String>;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn is_at(&self, token: &str) -> bool {
        self.rest.trim_start().starts_with(token)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.rest.trim().chars().take(20).collect::<String>() {
            found if found.is_empty() => Err(format!("expected {what} before the end of the line")),
            found => Err(format!("expected {what} at `{found}`")),
        }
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
        *self = if found { ahead } else { *self };
        found
    }

    /// A number, or the name of an enum's variant.
    pub fn value<T: std::str::FromStr>(&mut self, what: &str) -> Parsed<T> {
        let before = *self;
        self.take_while(|c| c.is_ascii_alphanumeric() || c == '_')
            .parse()
            .or_else(|_| before.expected(what))
    }

    /// Items between commas, up to and including `close`; an empty `close` stands for wherever the commas end.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        let is_empty = if close.is_empty() { self.end().is_ok() } else { self.is_at(close) };
        while !is_empty && (items.is_empty() || self.eat(",")) {
            items.push(item(self)?);
        }
        self.expect(close).map(|()| items)
    }

    /// `(key=value, ..)`, if it is there.
    pub fn fields<T>(&mut self, known: &[&Field<T>], owner: &mut T) -> Parsed<()> {
        if self.eat("(") {
            self.list(")", |cursor| {
                let key = cursor.name();
                cursor.expect("=")?;
                set_field(
                    known.iter().copied(),
                    owner,
                    key,
                    cursor.take_while(|c| c != ',' && c != ')'),
                )
            })?;
        }
        Ok(())
    }

    /// The bits of a constant. Anything after an `=` only explains them.
    pub fn constant(&mut self, bits: u8) -> Parsed<u64> {
        let before = *self;
        let text = self
            .take_while(|c| !matches!(c, ',' | ')' | '}'))
            .split('=')
            .next()
            .unwrap_or_default()
            .trim();
        let value = match (text, text.strip_prefix("0x")) {
            ("true" | "false", _) => Some(u64::from(text == "true")),
            (_, Some(digits)) => u64::from_str_radix(digits, 16).ok(),
            _ if text.contains('.') => {
                text.parse().ok().map(|float| crate::eval::from_float(float, bits))
            }
            _ => text.parse::<i64>().ok().map(|integer| integer as u64 & crate::eval::mask(bits)),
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
    let field = known
        .into_iter()
        .find(|field| field.key == key)
        .ok_or_else(|| format!("there is no `{key}` here"))?;
    (field.read)(owner, text.trim()).ok_or_else(|| format!("`{key}` cannot be `{}`", text.trim()))
}
