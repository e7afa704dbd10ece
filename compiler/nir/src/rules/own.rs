//! Reads a user's own rules: one on each line, as in the tables.
//!
//! ```text
//! // A name, `late` and a precision may come first. So may the tables' quotes and semicolon.
//! fmul(a, 2.0) => fadd(a, a)
//! halve: late inexact "fmul(fadd(a, a), 0.5) => a";
//! ```
//!
//! Whatever this lets through is safe to apply, but it need not be true: see [`check`](super::check).

use std::borrow::Cow;

use super::sizes::MAX_OPEN_SIZES;
use super::syntax::{self, Mistake, Parse, is_name, mistake, opcode_named};
use super::{Expr, Parsed, Precision, Term};

pub const MAX_OWN_RULES: usize = 64;
pub const MAX_RULES_BYTES: usize = 64 << 10;
const MAX_RULE_BYTES: usize = 1000;
/// The matcher tries each of them both ways round.
const MAX_COMMUTATIVE: usize = 8;

pub struct OwnRule<'a> {
    pub parsed: Parsed<'a>,
    /// It belongs to `opt_algebraic_late`, where no built-in rule of the loop can undo it.
    pub is_late: bool,
}

/// A line that is neither empty nor a comment.
pub struct RuleLine<'a> {
    /// From 1.
    pub number: u32,
    pub rule: Result<OwnRule<'a>, Mistake<'a>>,
}

/// A mistake spoils only its own line. One that passes a limit is the last to be read.
pub fn read_own_rules(text: &str) -> Vec<RuleLine<'_>> {
    if text.len() > MAX_RULES_BYTES {
        let message = format!("the rules are over the limit of {MAX_RULES_BYTES} bytes");
        return vec![RuleLine { number: 1, rule: mistake(&text[..0], message) }];
    }
    let mut lines: Vec<RuleLine> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let line = line.split_once("//").map_or(line, |(rule, _)| rule).trim();
        if line.is_empty() {
            continue;
        }
        if lines.len() == MAX_OWN_RULES {
            let message = format!("there can be at most {MAX_OWN_RULES} rules");
            lines.push(RuleLine { number, rule: mistake(line, message) });
            break;
        }
        let mut rule = read_line(line, number);
        if let Ok(OwnRule { parsed, .. }) = &rule
            && lines.iter().flat_map(|it| &it.rule).any(|it| it.parsed.name == parsed.name)
        {
            rule = mistake(line, format!("an earlier rule is called `{}` too", parsed.name));
        }
        lines.push(RuleLine { number, rule });
    }
    lines
}

fn read_line(line: &str, number: u32) -> Parse<'_, OwnRule<'_>> {
    if line.len() > MAX_RULE_BYTES {
        return mistake(line, format!("the rule is over the limit of {MAX_RULE_BYTES} bytes"));
    }
    let (name, mut rest) = split_name(line);
    let name = name.map_or_else(|| format!("line_{number}").into(), Cow::Borrowed);
    let mut is_late = false;
    let mut precision = Precision::Exact;
    while let Some((word, after)) = rest.trim_start().split_once([' ', '\t', '"']) {
        match word.parse() {
            Ok(named) => precision = named,
            Err(_) if word == "late" => is_late = true,
            Err(_) => break,
        }
        rest = after;
    }
    let text = rest.trim_end_matches(';').trim().trim_matches('"');

    let mut parsed = syntax::parse(name, precision, text)?;
    if count_commutative(&parsed.pattern) > MAX_COMMUTATIVE {
        let message = format!("a pattern has at most {MAX_COMMUTATIVE} commutative opcodes");
        return mistake(text, message);
    }
    limit_sizes(&mut parsed)?;
    Ok(OwnRule { parsed, is_late })
}

/// `double: fmul(..)` has a name, but in `fmul:once(..)` the colon starts a condition.
fn split_name(line: &str) -> (Option<&str>, &str) {
    match line.split_once(':') {
        Some((name, rest))
            if is_name(name) && (rest.starts_with(' ') || opcode_named(name).is_none()) =>
        {
            (Some(name), rest)
        }
        _ => (None, line),
    }
}

fn count_commutative(expr: &Expr) -> usize {
    let own = matches!(expr.term, Term::Op(op, _) if op.is_commutative());
    usize::from(own) + expr.args().iter().map(count_commutative).sum::<usize>()
}

/// Lets the rule apply only at the sizes that suit both its sides, so that `@32` may be left out.
fn limit_sizes<'a>(parsed: &mut Parsed<'a>) -> Parse<'a, ()> {
    let (pattern, replacement) = parsed.text.split_once("=>").unwrap_or_default();
    let Some(mut sizings) = parsed.pattern_sizings() else {
        let message = format!("more than {MAX_OPEN_SIZES} sizes are open; fix some, as in `a@32`");
        return mistake(pattern.trim(), message);
    };
    let Some(first) = sizings.first() else {
        return mistake(pattern.trim(), "the sizes in the pattern do not fit together");
    };
    let problem = match parsed.replacement_size(first) {
        Some(bits) => format!(
            "the replacement is a {bits}-bit value, where the pattern is a {}-bit one",
            first.result
        ),
        None => "the sizes in the replacement do not fit together".to_owned(),
    };
    sizings.retain(|sizing| parsed.replacement_size(sizing) == Some(sizing.result));
    if sizings.is_empty() {
        return mistake(replacement.trim(), problem);
    }
    parsed.only_at = Some(sizings);
    Ok(())
}
