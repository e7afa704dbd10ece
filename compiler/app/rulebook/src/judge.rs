//! Puts the checker's verdict on each rule into words.

use std::ops::Range;

use itertools::Itertools;
use nir::rules::{self, Counterexample, Mistake, OwnRule, Parsed, Precision, RuleLine};

/// The precisions that a rule can fall back on, each allowing more than the one before.
const WEAKER: [(Precision, &str); 3] = [
    (Precision::Inexact, "it only rounds differently"),
    (Precision::Signless, "it only rounds differently or changes the sign of a zero"),
    (Precision::Finite, "it is near enough for finite numbers"),
];

/// A built-in rule that can be switched off.
pub struct BuiltIn {
    pub name: &'static str,
    /// On one line and with its precision, as a user would type it.
    pub text: String,
}

pub fn built_in_rules() -> Vec<BuiltIn> {
    let describe = |rule: &rules::Rule| {
        let text = rule.text.split_whitespace().join(" ");
        let text = match rule.precision {
            Precision::Exact => text,
            precision => format!("{precision} {text}"),
        };
        BuiltIn { name: rule.name, text }
    };
    rules::optional_rules().map(describe).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It cannot be applied, and so nothing is compiled.
    Unreadable,
    Wrong,
    /// Hardly any of the values that were tried meet its conditions.
    Untested,
    /// No value that was tried shows it to be wrong.
    Holds,
}

/// One line of a user's rules.
#[derive(Clone, Debug, PartialEq)]
pub struct JudgedRule {
    /// From 1.
    pub line: u32,
    /// Empty if it is unreadable.
    pub name: String,
    /// The bytes of the whole text that hold the rule, or else its mistake.
    pub bytes: Range<usize>,
    pub verdict: Verdict,
    /// The mistake, the counterexample, or what was tried.
    pub message: String,
    /// How a wrong rule could be right, or why another may never match.
    pub help: Option<String>,
}

impl JudgedRule {
    /// A sentence for one that is applied and may change results.
    pub fn warning(&self) -> Option<String> {
        let Self { name, message, .. } = self;
        match self.verdict {
            Verdict::Wrong => Some(format!("the rule `{name}` is wrong: {message}")),
            Verdict::Untested => Some(format!("the rule `{name}` may be wrong: {message}")),
            Verdict::Unreadable | Verdict::Holds => None,
        }
    }
}

/// A sentence for each of the rules in [`Options::rules`](core_pipeline::Options::rules) that is
/// wrong, with its counterexample, or that could not be tried. The compiler applies them all the
/// same.
pub fn wrong_rules(text: &str) -> Vec<String> {
    judge(text).iter().filter_map(JudgedRule::warning).collect()
}

pub fn judge(text: &str) -> Vec<JudgedRule> {
    let bytes_of = |slice: &str| {
        let start = slice.as_ptr().addr() - text.as_ptr().addr();
        start..start + slice.len()
    };
    let mut judged = Vec::new();
    for RuleLine { number: line, rule } in rules::read_own_rules(text) {
        judged.push(match rule {
            Ok(OwnRule { parsed, is_late }) => {
                let (verdict, message) = try_out(&parsed);
                let help = match verdict {
                    Verdict::Wrong => weaker_precision(&parsed),
                    _ => why_unmatched(&parsed, is_late),
                };
                let bytes = bytes_of(parsed.text);
                JudgedRule { line, name: parsed.name.into_owned(), bytes, verdict, message, help }
            }
            Err(Mistake { text, message }) => JudgedRule {
                line,
                name: String::new(),
                bytes: bytes_of(text),
                verdict: Verdict::Unreadable,
                message,
                help: None,
            },
        });
    }
    judged
}

fn try_out(rule: &Parsed) -> (Verdict, String) {
    match rules::check(rule, rule.precision) {
        rules::Verdict::Holds { cases, sizes } => {
            let sizes = sizes.iter().join(", ");
            (Verdict::Holds, format!("no difference in {cases} cases, at {sizes} bits"))
        }
        rules::Verdict::Untested => {
            (Verdict::Untested, "hardly any value that was tried meets its conditions".to_owned())
        }
        rules::Verdict::Wrong(example) => (Verdict::Wrong, describe(&example)),
    }
}

fn describe(example: &Counterexample) -> String {
    let Counterexample { variables, bits, has_negative_zero, pattern, replacement } = example;
    let mut given: Vec<_> =
        variables.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    if *has_negative_zero {
        given.push("-0.0 for the pattern's 0.0".to_owned());
    }
    let given =
        if given.is_empty() { String::new() } else { format!("with {} ", given.join(", ")) };
    format!("{given}at {bits} bits, the pattern gives {pattern} and the replacement {replacement}")
}

fn weaker_precision(rule: &Parsed) -> Option<String> {
    let holds = |precision| matches!(rules::check(rule, precision), rules::Verdict::Holds { .. });
    let (word, reason) = WEAKER.into_iter().find(|&(precision, _)| holds(precision))?;
    Some(format!("{reason}, so it passes with `{word}` in front"))
}

/// The late rules bring some of the spelt-out opcodes back, so one of those may yet match.
fn why_unmatched(rule: &Parsed, is_late: bool) -> Option<String> {
    let lowering = rule.forestalled_by().filter(|_| !is_late)?;
    Some(format!("before any of your rules is tried, the compiler has applied `{lowering}`"))
}
