//! Parses the text of a rule. The tables are part of the program, so a mistake in one is a panic
//! that any test meets.

use std::str::FromStr;

use super::prefilter::Outline;
use super::{Expr, Parsed, Rule, Term};
use crate::AluOp;

const SHORT_NAMES: [(&str, AluOp); 3] = [
    ("lo", AluOp::Unpack64_2x32SplitX),
    ("hi", AluOp::Unpack64_2x32SplitY),
    ("join", AluOp::Pack64_2x32Split),
];

struct Parser {
    rule: &'static Rule,
    rest: &'static str,
    /// The pattern's variables, and then the named parts of the replacement.
    names: Vec<&'static str>,
}

pub fn parse(rule: &'static Rule) -> Parsed {
    let mut parser = Parser { rule, rest: rule.text, names: Vec::new() };
    let mut needs = None;
    if parser.eat("[") {
        let name = parser.word();
        needs = Some(parser.opcode(name));
        parser.expect("]");
    }
    let pattern = parser.expr();
    let variables = parser.names.len();
    parser.expect("=>");
    let mut replacement = Vec::new();
    while parser.rest.contains('=') {
        let name = parser.word();
        parser.expect("=");
        replacement.push(parser.expr());
        parser.expect(";");
        parser.names.push(name);
    }
    replacement.push(parser.expr());
    // A name that only the replacement has would have been added as a variable.
    let is_complete =
        parser.rest.is_empty() && parser.names.len() == variables + replacement.len() - 1;
    assert!(is_complete, "rule {}: text is left over, or a name is not bound", rule.name);
    Parsed { rule, needs, outline: Outline::of_pattern(&pattern), pattern, variables, replacement }
}

impl Parser {
    fn eat(&mut self, token: &str) -> bool {
        let Some(rest) = self.rest.trim_start().strip_prefix(token) else { return false };
        self.rest = rest;
        true
    }

    fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "rule {}: expected `{token}` at `{}`", self.rule.name, self.rest);
    }

    fn word(&mut self) -> &'static str {
        let start = self.rest.trim_start();
        self.rest = start.trim_start_matches(|c: char| {
            c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-')
        });
        &start[..start.len() - self.rest.len()]
    }

    fn parsed<T: FromStr>(&self, word: &str) -> T {
        let Ok(value) = word.parse() else {
            panic!("rule {}: `{word}` makes no sense there", self.rule.name)
        };
        value
    }

    /// What follows `mark`, if that comes next.
    fn suffix<T: FromStr>(&mut self, mark: &str) -> Option<T> {
        if !self.eat(mark) {
            return None;
        }
        let word = self.word();
        Some(self.parsed(word))
    }

    fn opcode(&self, name: &str) -> AluOp {
        if let Some(&(_, op)) = SHORT_NAMES.iter().find(|(short, _)| *short == name) {
            return op;
        }
        AluOp::from_name(name)
            .unwrap_or_else(|| panic!("rule {}: no opcode `{name}`", self.rule.name))
    }

    fn expr(&mut self) -> Expr {
        let constant = self.eat("#");
        let word = self.word();
        let bits = self.suffix("@");
        let mut conditions = Vec::new();
        while let Some(condition) = self.suffix(":") {
            conditions.push(condition);
        }
        if !self.eat("(") {
            return Expr { term: self.leaf(word, constant), bits, conditions };
        }
        let op = self.opcode(word);
        let mut args = vec![self.expr()];
        while args.len() < op.info().inputs.len() {
            self.expect(",");
            args.push(self.expr());
        }
        self.expect(")");
        Expr { term: Term::Op(op, args), bits, conditions }
    }

    fn leaf(&mut self, word: &'static str, constant: bool) -> Term {
        match word {
            "true" => Term::Integer(-1),
            "false" => Term::Integer(0),
            _ if word.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                Term::Variable { index: self.index_of(word), constant }
            }
            _ if word.contains('.') => Term::Float(self.parsed(word)),
            _ => {
                let hexadecimal =
                    word.strip_prefix("0x").and_then(|digits| i64::from_str_radix(digits, 16).ok());
                Term::Integer(hexadecimal.unwrap_or_else(|| self.parsed(word)))
            }
        }
    }

    /// The position of a name, which is added if it is new.
    fn index_of(&mut self, name: &'static str) -> usize {
        if let Some(index) = self.names.iter().position(|known| *known == name) {
            return index;
        }
        self.names.push(name);
        self.names.len() - 1
    }
}
