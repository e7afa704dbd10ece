//! Parses the text of a rule. The tables are part of the program, so a mistake in one is a panic that any test meets.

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
    names: Vec<&'static str>,
}

pub fn parse(rule: &'static Rule) -> Parsed {
    let mut parser = Parser { rule, rest: rule.text, names: Vec::new() };
    let needs = parser.eat("[").then(|| {
        let name = parser.word();
        parser.expect("]");
        parser.opcode(name)
    });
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
    let is_complete =
        parser.rest.is_empty() && parser.names.len() == variables + replacement.len() - 1;
    assert!(is_complete, "rule {}: text is left over, or a name is not bound", rule.name);
    Parsed {
        rule,
        needs,
        outline: super::outline::Outline::of_pattern(&pattern),
        pattern,
        variables,
        replacement,
    }
}

impl Parser {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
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

    fn parsed<T: std::str::FromStr>(&self, word: &str) -> T {
        word.parse()
            .unwrap_or_else(|_| panic!("rule {}: `{word}` makes no sense there", self.rule.name))
    }

    fn suffix<T: std::str::FromStr>(&mut self, mark: &str) -> Option<T> {
        let word = self.eat(mark).then(|| self.word())?;
        Some(self.parsed(word))
    }

    fn opcode(&self, name: &str) -> AluOp {
        let short = SHORT_NAMES.iter().find(|(short, _)| *short == name).map(|(_, op)| *op);
        short
            .or_else(|| AluOp::from_name(name))
            .unwrap_or_else(|| panic!("rule {}: no opcode `{name}`", self.rule.name))
    }

    fn expr(&mut self) -> Expr {
        let (constant, word) = (self.eat("#"), self.word());
        let bits = self.suffix("@");
        let conditions = std::iter::from_fn(|| self.suffix(":")).collect();
        if !self.eat("(") {
            return Expr { term: self.leaf(word, constant), bits, conditions };
        }
        let op = self.opcode(word);
        let ends = (1..=op.info().inputs.len()).rev().map(|left| if left == 1 { ")" } else { "," });
        let args = ends.map(|end| (self.expr(), self.expect(end)).0).collect();
        Expr { term: Term::Op(op, args), bits, conditions }
    }

    fn leaf(&mut self, word: &'static str, constant: bool) -> Term {
        match word {
            "true" => Term::Integer(-1),
            "false" => Term::Integer(0),
            _ if word.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                let index =
                    self.names.iter().position(|name| *name == word).unwrap_or(self.names.len());
                self.names.extend((index == self.names.len()).then_some(word));
                Term::Variable { index, constant }
            }
            _ if word.contains('.') => Term::Float(self.parsed(word)),
            _ => {
                let hexadecimal =
                    word.strip_prefix("0x").and_then(|digits| i64::from_str_radix(digits, 16).ok());
                Term::Integer(hexadecimal.unwrap_or_else(|| self.parsed(word)))
            }
        }
    }
}
