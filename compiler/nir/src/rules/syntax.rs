//! Parses `pattern => replacement`, for the tables and for a user's rules alike.

use std::borrow::Cow;

use strum::VariantNames;

use super::matcher::MAX_VARIABLES;
use super::prefilter::Outline;
use super::sizes::SIZES;
use super::{Condition, Expr, Parsed, Precision, Term};
use crate::{AluOp, BaseType};

const SHORT_NAMES: [(&str, AluOp); 3] = [
    ("lo", AluOp::Unpack64_2x32SplitX),
    ("hi", AluOp::Unpack64_2x32SplitY),
    ("join", AluOp::Pack64_2x32Split),
];

/// Matching and building recurse once for each level.
const MAX_NESTING: usize = 12;

/// Why a rule cannot be used.
#[derive(Debug)]
pub struct Mistake<'a> {
    /// The slice of the text that is at fault. It is empty where something is missing.
    pub text: &'a str,
    pub message: String,
}

pub(super) type Parse<'a, T> = Result<T, Mistake<'a>>;

pub(super) fn mistake<'a, T>(text: &'a str, message: impl Into<String>) -> Parse<'a, T> {
    Err(Mistake { text, message: message.into() })
}

pub(super) fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub(super) fn opcode_named(name: &str) -> Option<AluOp> {
    let short = SHORT_NAMES.iter().find(|(short, _)| *short == name);
    short.map(|&(_, op)| op).or_else(|| AluOp::from_name(name))
}

struct Parser<'a> {
    rest: &'a str,
    /// The pattern's variables, and then the named parts of the replacement.
    names: Vec<&'a str>,
    is_in_pattern: bool,
    nesting: usize,
}

pub(super) fn parse<'a>(
    name: Cow<'a, str>,
    precision: Precision,
    text: &'a str,
) -> Parse<'a, Parsed<'a>> {
    let mut parser = Parser { rest: text, names: Vec::new(), is_in_pattern: true, nesting: 0 };
    let mut needs = None;
    if parser.eat("[") {
        needs = Some(opcode(parser.word())?);
        parser.expect("]")?;
    }
    let pattern = parser.pattern()?;
    let variables = parser.names.len();
    parser.expect("=>")?;
    let replacement = parser.replacement()?;
    if !parser.rest.trim().is_empty() {
        return mistake(parser.rest.trim(), "the rule has ended before this");
    }
    parser.names.truncate(variables);
    Ok(Parsed {
        name,
        precision,
        text,
        needs,
        outline: Outline::of_pattern(&pattern),
        pattern,
        variables: parser.names,
        replacement,
        only_at: None,
    })
}

fn opcode(name: &str) -> Parse<'_, AluOp> {
    match opcode_named(name) {
        Some(op) if op.is_vec() || op.dot_length().is_some() => {
            mistake(name, format!("`{name}` works on vectors, and rules see only scalars"))
        }
        Some(op) => Ok(op),
        None => mistake(name, format!("there is no opcode `{name}`")),
    }
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        let Some(rest) = self.rest.trim_start().strip_prefix(token) else { return false };
        self.rest = rest;
        true
    }

    /// The next character, as the place of a mistake.
    fn here(&self) -> &'a str {
        let rest = self.rest.trim_start();
        &rest[..rest.chars().next().map_or(0, char::len_utf8)]
    }

    fn expect(&mut self, token: &str) -> Parse<'a, ()> {
        if self.eat(token) { Ok(()) } else { mistake(self.here(), format!("expected `{token}`")) }
    }

    fn word(&mut self) -> &'a str {
        let start = self.rest.trim_start();
        self.rest = start.trim_start_matches(|c: char| {
            c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-')
        });
        &start[..start.len() - self.rest.len()]
    }

    /// What has been read since the parser stood at `start`.
    fn since(&self, start: &'a str) -> &'a str {
        start[..start.len() - self.rest.len()].trim_start()
    }

    fn pattern(&mut self) -> Parse<'a, Expr> {
        let start = self.rest;
        let pattern = self.expr(None)?;
        if pattern.args().is_empty() {
            let message = "a pattern starts with an opcode, as in `fmul(a, 2.0) => fadd(a, a)`";
            return mistake(self.since(start), message);
        }
        if pattern.conditions.iter().any(|&condition| condition != Condition::Once) {
            return mistake(
                self.since(start),
                "the outermost opcode takes no condition but `once`",
            );
        }
        Ok(pattern)
    }

    /// The named parts in order, then the result.
    fn replacement(&mut self) -> Parse<'a, Vec<Expr>> {
        self.is_in_pattern = false;
        let mut parts = Vec::new();
        loop {
            let start = self.rest;
            let name = self.word();
            if !self.eat("=") {
                self.rest = start;
                parts.push(self.expr(None)?);
                return Ok(parts);
            }
            if !is_name(name) || self.names.contains(&name) {
                return mistake(name, "a part needs a name that the rule does not have yet");
            }
            parts.push(self.expr(None)?);
            self.expect(";")?;
            self.names.push(name);
        }
    }

    /// `wanted` is what the opcode around it reads it as.
    fn expr(&mut self, wanted: Option<BaseType>) -> Parse<'a, Expr> {
        let start = self.rest;
        let constant = self.eat("#");
        let word = self.word();
        if word.is_empty() {
            return mistake(self.here(), "expected a name, a number or an opcode");
        }
        let bits = self.size()?;
        let conditions = self.conditions()?;
        let head = self.since(start);
        if !self.is_in_pattern && (constant || !conditions.is_empty()) {
            return mistake(head, "only a pattern can have `#` or a condition");
        }
        let term =
            if self.eat("(") { self.call(word)? } else { self.leaf(word, constant, wanted)? };
        if constant && !matches!(term, Term::Variable { .. }) {
            return mistake(head, "`#` goes before a name, which then matches any constant");
        }
        Ok(Expr { term, bits, conditions })
    }

    fn size(&mut self) -> Parse<'a, Option<u8>> {
        if !self.eat("@") {
            return Ok(None);
        }
        let word = self.word();
        match word.parse() {
            Ok(bits) if SIZES.contains(&bits) => Ok(Some(bits)),
            _ => mistake(word, "a size is 1, 8, 16, 32 or 64"),
        }
    }

    fn conditions(&mut self) -> Parse<'a, Vec<Condition>> {
        let mut conditions = Vec::new();
        while self.eat(":") {
            let word = self.word();
            let Ok(condition) = word.parse() else {
                let all = Condition::VARIANTS.join(", ");
                return mistake(word, format!("there is no condition `{word}`, only {all}"));
            };
            conditions.push(condition);
        }
        Ok(conditions)
    }

    /// Goes on after the opening bracket.
    fn call(&mut self, name: &'a str) -> Parse<'a, Term> {
        let op = opcode(name)?;
        if self.nesting == MAX_NESTING {
            return mistake(name, format!("opcodes nest at most {MAX_NESTING} deep"));
        }
        self.nesting += 1;
        let inputs = op.info().inputs;
        let mut args = Vec::with_capacity(inputs.len());
        for input in inputs {
            args.push(self.expr(Some(input.base))?);
            let is_last = args.len() == inputs.len();
            let (right, wrong) = if is_last { (")", ",") } else { (",", ")") };
            if self.here() == wrong {
                let plural = if inputs.len() == 1 { "" } else { "s" };
                return mistake(name, format!("`{name}` takes {} source{plural}", inputs.len()));
            }
            self.expect(right)?;
        }
        self.nesting -= 1;
        Ok(Term::Op(op, args))
    }

    fn leaf(&mut self, word: &'a str, constant: bool, wanted: Option<BaseType>) -> Parse<'a, Term> {
        match word {
            "true" => Ok(Term::Integer(-1)),
            "false" => Ok(Term::Integer(0)),
            _ if is_name(word) => Ok(Term::Variable { index: self.index_of(word)?, constant }),
            _ => number(word, wanted),
        }
    }

    /// The position of a name. A pattern adds those that are new.
    fn index_of(&mut self, name: &'a str) -> Parse<'a, usize> {
        if let Some(index) = self.names.iter().position(|known| *known == name) {
            return Ok(index);
        }
        if !self.is_in_pattern {
            return mistake(name, format!("the pattern has no `{name}`"));
        }
        if self.names.len() == MAX_VARIABLES {
            return mistake(name, format!("a pattern has at most {MAX_VARIABLES} names"));
        }
        self.names.push(name);
        Ok(self.names.len() - 1)
    }
}

/// NIR's values are only bits, so nothing later would notice `2` in the place of `2.0`.
fn number(word: &str, wanted: Option<BaseType>) -> Parse<'_, Term> {
    if let Some(digits) = word.strip_prefix("0x")
        && let Ok(bits) = u64::from_str_radix(digits, 16)
    {
        return Ok(Term::Integer(bits as i64));
    }
    if let Ok(integer) = word.parse() {
        if integer != 0 && wanted == Some(BaseType::Float) {
            return mistake(word, format!("a float goes here, so write `{word}.0`"));
        }
        return Ok(Term::Integer(integer));
    }
    match word.parse() {
        Ok(_) if wanted == Some(BaseType::Int) => mistake(word, "an integer goes here"),
        Ok(float) if word.contains(['.', 'e']) => Ok(Term::Float(float)),
        _ => mistake(word, format!("`{word}` is neither a name nor a number")),
    }
}
