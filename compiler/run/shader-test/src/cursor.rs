//! Reads the words and numbers of one line, as leniently as piglit's `scanf` formats do.

use std::str::FromStr;

use crate::Scalar;
use crate::require::MAX_EXTENT;

/// The result of reading; the error is a message for the user.
pub type Parsed<T> = Result<T, String>;

/// More than any float needs.
const MAX_DIGITS: usize = 256;

/// What is left of a line.
pub struct Cursor<'a> {
    rest: &'a str,
}

/// Punctuation counts as space, so `(0.5, 1)` and `0.5 1` are the same.
fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '(' | ')' | ',' | ';')
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str) -> Self {
        Self { rest: line }
    }

    fn next_word(&mut self) -> &'a str {
        let text = self.rest.trim_start_matches(is_separator);
        let (word, rest) = text.split_at(text.find(is_separator).unwrap_or(text.len()));
        self.rest = rest;
        word
    }

    pub fn at_end(&self) -> bool {
        self.rest.chars().all(is_separator)
    }

    /// Consumes the words of `phrase` if they come next.
    pub fn eat(&mut self, phrase: &str) -> bool {
        let mut ahead = Cursor::new(self.rest);
        let found = phrase.split(' ').all(|word| ahead.next_word() == word);
        if found {
            self.rest = ahead.rest;
        }
        found
    }

    /// The next word. `what` names it in the error, as "a type" does.
    pub fn word(&mut self, what: &str) -> Parsed<&'a str> {
        match self.next_word() {
            "" => Err(format!("expected {what}")),
            word => Ok(word),
        }
    }

    /// One of the names of the enum `T`.
    pub fn name<T: FromStr>(&mut self, what: &str) -> Parsed<T> {
        let word = self.word(what)?;
        word.parse().map_err(|_| format!("expected {what}, found `{word}`"))
    }

    /// As in piglit, a suffix ends the number, and a hexadecimal one gives the float's bits.
    pub fn float(&mut self) -> Parsed<f32> {
        self.real(|bits| u32::try_from(bits).ok().map(f32::from_bits))
    }

    fn double(&mut self) -> Parsed<f64> {
        self.real(|bits| Some(f64::from_bits(bits)))
    }

    fn real<T: std::str::FromStr>(&mut self, from_bits: fn(u64) -> Option<T>) -> Parsed<T> {
        let word = self.word("a number")?;
        let value = match word.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok().and_then(from_bits),
            None => {
                // The longest start of the word that is a number.
                let mut lengths = (1..=word.len().min(MAX_DIGITS)).rev();
                lengths.find_map(|length| word.get(..length)?.parse().ok())
            }
        };
        value.ok_or_else(|| format!("expected a number, found `{word}`"))
    }

    /// Decimal, hexadecimal or octal. As in C, a suffix or fraction ends the number.
    pub fn integer(&mut self) -> Parsed<i64> {
        let word = self.word("an integer")?;
        let unsigned = word.trim_start_matches(['-', '+']);
        let (radix, digits) = match unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X")) {
            Some(digits) => (16, digits),
            None if unsigned.starts_with('0') => (8, unsigned),
            None => (10, unsigned),
        };
        let length = digits.find(|c: char| !c.is_digit(radix)).unwrap_or(digits.len());
        let Ok(magnitude) = u64::from_str_radix(&digits[..length], radix) else {
            return Err(format!("expected an integer, found `{word}`"));
        };
        // The largest unsigned numbers wrap round, which keeps their bits.
        let value = magnitude as i64;
        Ok(if word.starts_with('-') { value.wrapping_neg() } else { value })
    }

    pub fn unsigned(&mut self) -> Parsed<u32> {
        let value = self.integer()?;
        u32::try_from(value).map_err(|_| format!("{value} is out of range"))
    }

    /// An unsigned number of at most `limit`.
    pub fn at_most(&mut self, limit: u32, what: &str) -> Parsed<u32> {
        let value = self.unsigned()?;
        if value > limit {
            return Err(format!("{what} is {value}, and the limit is {limit}"));
        }
        Ok(value)
    }

    /// A width, height or depth.
    pub fn extent(&mut self) -> Parsed<u32> {
        match self.at_most(MAX_EXTENT, "the size")? {
            0 => Err("a size must be at least 1".to_owned()),
            extent => Ok(extent),
        }
    }

    pub fn floats<const N: usize>(&mut self) -> Parsed<[f32; N]> {
        let mut values = [0.0; N];
        for value in &mut values {
            *value = self.float()?;
        }
        Ok(values)
    }

    /// The bits of one value of type `scalar`.
    pub fn bits(&mut self, scalar: Scalar) -> Parsed<u64> {
        Ok(match scalar {
            Scalar::Float => self.float()?.to_bits().into(),
            Scalar::Int | Scalar::Uint => (self.integer()? as u32).into(),
            Scalar::Int64 | Scalar::Uint64 => self.integer()? as u64,
            Scalar::Double => self.double()?.to_bits(),
        })
    }
}
