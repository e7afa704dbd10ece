//! Integer expressions, and the labels and symbols that they name.

use std::collections::HashMap;

use crate::Result;
use crate::parser::{Parser, error};
use crate::tokens::{Kind, Token};

/// How deep brackets and signs may nest.
const MAX_DEPTH: usize = 64;
/// The binary operators, from the loosest to the tightest. The order is GNU's, and not C's.
const PRECEDENCE: [&[&str]; 3] = [&["+", "-"], &["|", "^", "&"], &["*", "/", "%", "<<", ">>"]];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Constant,
    /// It depends on a label or on a later line. As an operand it always takes a literal, so that
    /// no instruction's size depends on it.
    Late,
    /// The same, and the first pass has not come to that line yet.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub number: i64,
    /// The labels that were added, less those subtracted: 1 for an address, 0 for a plain number.
    pub labels: i64,
    pub certainty: Certainty,
}

impl Value {
    fn constant(number: i64) -> Value {
        Value { number, labels: 0, certainty: Certainty::Constant }
    }

    pub fn address(address: usize) -> Value {
        Value { number: address as i64, labels: 1, certainty: Certainty::Late }
    }

    const UNKNOWN: Value = Value { number: 0, labels: 0, certainty: Certainty::Unknown };
}

#[derive(Clone, Copy)]
struct Symbol {
    /// `.set` can change a symbol. The lines above all of its definitions see the first.
    first: Value,
    latest: Value,
    is_label: bool,
}

#[derive(Default)]
pub struct Symbols<'a> {
    defined: HashMap<&'a str, Symbol>,
    /// In the second pass, all that the first one defined.
    ahead: Option<HashMap<&'a str, Symbol>>,
    /// The first pass met a name before its definition.
    pub needs_second_pass: bool,
}

impl<'a> Symbols<'a> {
    pub fn for_second_pass(self) -> Self {
        Symbols { ahead: Some(self.defined), ..Symbols::default() }
    }

    pub fn define(&mut self, name: Token<'a>, value: Value, is_label: bool) -> Result {
        let mut symbol = Symbol { first: value, latest: value, is_label };
        if let Some(earlier) = self.defined.get(name.text) {
            if is_label || earlier.is_label {
                return Err(error(name.span, format!("`{:.40}` is already defined", name.text)));
            }
            symbol.first = earlier.first;
        }
        self.defined.insert(name.text, symbol);
        Ok(())
    }

    fn value_of(&mut self, name: Token) -> Result<Value> {
        if let Some(symbol) = self.defined.get(name.text) {
            return Ok(symbol.latest);
        }
        let Some(ahead) = &self.ahead else {
            self.needs_second_pass = true;
            return Ok(Value::UNKNOWN);
        };
        let problem = match ahead.get(name.text).map(|symbol| symbol.first) {
            None => "is no register, and no label or symbol has this name",
            Some(Value { certainty: Certainty::Unknown, .. }) => {
                "is defined further down, by what comes later still"
            }
            Some(value) => return Ok(Value { certainty: Certainty::Late, ..value }),
        };
        Err(error(name.span, format!("`{:.40}` {problem}", name.text)))
    }
}

impl Parser<'_, '_> {
    pub fn expression(&mut self) -> Result<Value> {
        self.binary(0, 0)
    }

    /// An expression with no operator outside brackets, for use between `|` and `|`.
    pub fn term(&mut self) -> Result<Value> {
        self.unary(0)
    }

    /// An expression whose value can decide the size or the form of what is assembled.
    pub fn constant(&mut self) -> Result<i64> {
        let start = self.here();
        let value = self.expression()?;
        if value.certainty != Certainty::Constant {
            return Err(self.error_since(start, "expected a number, or a symbol that is set above"));
        }
        Ok(value.number)
    }

    fn binary(&mut self, level: usize, depth: usize) -> Result<Value> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.unary(depth) };
        let start = self.here();
        let mut left = self.binary(level + 1, depth)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            let right = self.binary(level + 1, depth)?;
            left = apply(operator, left, right).map_err(|why| self.error_since(start, why))?;
        }
        Ok(left)
    }

    fn unary(&mut self, depth: usize) -> Result<Value> {
        if depth > MAX_DEPTH {
            let message = format!("the expression nests deeper than the limit of {MAX_DEPTH}");
            return Err(error(self.here(), message));
        }
        let start = self.here();
        // -x is 0 - x, and ~x is -1 ^ x.
        for (sign, left, operator) in [("-", 0, "-"), ("+", 0, "+"), ("~", -1, "^")] {
            if self.eat(sign) {
                let value = apply(operator, Value::constant(left), self.unary(depth + 1)?);
                return value.map_err(|why| self.error_since(start, why));
            }
        }
        if self.eat("(") {
            let value = self.binary(0, depth + 1)?;
            self.expect(")")?;
            return Ok(value);
        }
        if self.eat(".") {
            return Ok(Value::address(self.address));
        }
        if let Some(name) = self.peek(0).filter(|token| token.kind == Kind::Word) {
            self.skip(1);
            return self.symbols.value_of(name);
        }
        let digits = self.take(Kind::Number, "a value")?;
        let wrong = || error(start, format!("`{:.40}` is no integer of 64 bits", digits.text));
        integer(digits.text).map(Value::constant).ok_or_else(wrong)
    }
}

fn integer(text: &str) -> Option<i64> {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    u64::from_str_radix(digits, radix).ok().map(|bits| bits as i64)
}

fn apply(operator: &str, left: Value, right: Value) -> Result<Value, &'static str> {
    let certainty = left.certainty.max(right.certainty);
    if certainty == Certainty::Unknown {
        return Ok(Value::UNKNOWN);
    }
    let labels = match operator {
        "+" => left.labels.wrapping_add(right.labels),
        "-" => left.labels.wrapping_sub(right.labels),
        _ if left.labels == 0 && right.labels == 0 => 0,
        _ => return Err("an address can only be added to or subtracted"),
    };
    let a = left.number;
    let b = right.number;
    let number = match operator {
        "/" | "%" if b == 0 => return Err("this divides by zero"),
        "<<" | ">>" if !(0..64).contains(&b) => return Err("a shift is by 0 to 63 bits"),
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a.wrapping_div(b),
        "%" => a.wrapping_rem(b),
        "<<" => a << b,
        ">>" => (a as u64 >> b) as i64,
        "|" => a | b,
        "&" => a & b,
        _ => a ^ b,
    };
    Ok(Value { number, labels, certainty })
}
