//! Tries a rule: works out both its sides, at every size that it has, on special values and on
//! random ones, and holds it to its [`Precision`].
//!
//! That is a test and no proof. A rule that is wrong for only a few values, none of them special or
//! near one of its own literals, gets through.

mod cases;
mod evaluate;

use itertools::Itertools;

use self::cases::Cases;
use self::evaluate::{Evaluator, Number};
use super::sizes::Sizing;
use super::{Expr, Parsed, Precision, Term};
use crate::{AluOp, BaseType, eval};

/// With fewer cases that meet its conditions, a rule counts as untested.
const FEWEST_CASES: usize = 10;
/// A rule gets as many cases as take about this many operations, or fewer if those cover it.
const EFFORT: usize = 600_000;

pub enum Verdict {
    /// No case has shown a difference. `sizes` are those of the first variable.
    Holds {
        cases: usize,
        sizes: Vec<u8>,
    },
    Wrong(Counterexample),
    /// Hardly any of the values that were tried meet its conditions.
    Untested,
}

/// Values for which the two sides differ, all as text.
pub struct Counterexample {
    /// Each variable's name and value.
    pub variables: Vec<(String, String)>,
    /// The size of the first variable.
    pub bits: u8,
    /// The pattern's `0.0` stands for -0 here.
    pub has_negative_zero: bool,
    pub pattern: String,
    pub replacement: String,
}

impl Sizing {
    /// The size by which a user knows it.
    fn bits(&self) -> u8 {
        self.variables.iter().copied().find(|&bits| bits > 1).unwrap_or(self.result)
    }
}

/// Whether the rule keeps the promise of `precision`, which need not be its own.
pub fn check(rule: &Parsed, precision: Precision) -> Verdict {
    let sizings = rule.only_at.clone().or_else(|| rule.pattern_sizings()).unwrap_or_default();
    let mut parts = Vec::new();
    for side in std::iter::once(&rule.pattern).chain(&rule.replacement) {
        list_parts(side, &mut parts);
    }
    let are_floats = find_floats(rule);
    let gives_float = gives_float(&rule.pattern, &are_floats);
    let budget = EFFORT / parts.len() / sizings.len().max(1);
    // A pattern's `0.0` also matches -0.
    let has_zero = parts.iter().any(|part| matches!(part.term, Term::Float(0.0)));
    let zero_signs: &[bool] = if has_zero { &[false, true] } else { &[false] };

    let mut compared = 0;
    for (&has_negative_zero, sizing) in zero_signs.iter().cartesian_product(&sizings) {
        let mut evaluator = Evaluator::new(precision, has_negative_zero);
        for values in Cases::new(sizing, &are_floats, &parts, precision, budget) {
            let Some([expected, got]) = evaluator.both_sides(rule, &values, sizing.result) else {
                continue;
            };
            let is_float = gives_float && expected.bits >= 16;
            if expected == got || (is_float && floats_agree(precision, expected, got)) {
                compared += 1;
                continue;
            }
            let mut variables = Vec::new();
            for ((name, value), &is_float) in rule.variables.iter().zip(&values).zip(&are_floats) {
                variables.push((name.to_string(), value.describe(is_float)));
            }
            return Verdict::Wrong(Counterexample {
                variables,
                bits: sizing.bits(),
                has_negative_zero,
                pattern: expected.describe(is_float),
                replacement: got.describe(is_float),
            });
        }
    }
    if compared < FEWEST_CASES {
        return Verdict::Untested;
    }
    let sizes = sizings.iter().map(Sizing::bits).sorted().dedup().collect();
    Verdict::Holds { cases: compared, sizes }
}

fn list_parts<'a>(expr: &'a Expr, parts: &mut Vec<&'a Expr>) {
    parts.push(expr);
    for arg in expr.args() {
        list_parts(arg, parts);
    }
}

/// For each variable, whether the pattern reads it as a float.
fn find_floats(rule: &Parsed) -> Vec<bool> {
    fn mark(expr: &Expr, is_float: bool, are_floats: &mut [bool]) {
        match &expr.term {
            Term::Variable { index, .. } => {
                let has_range = expr.conditions.iter().any(|it| it.is_about_floats());
                are_floats[*index] |= is_float || has_range;
            }
            Term::Op(op, args) => {
                for (arg, input) in args.iter().zip(op.info().inputs) {
                    let is_handed_on = matches!(op, AluOp::Bcsel | AluOp::Mov) && input.bits == 0;
                    let is_float = input.base == BaseType::Float || (is_float && is_handed_on);
                    mark(arg, is_float, are_floats);
                }
            }
            Term::Integer(_) | Term::Float(_) => {}
        }
    }
    let mut are_floats = vec![false; rule.variables.len()];
    mark(&rule.pattern, false, &mut are_floats);
    // A select of one float selects another.
    mark(&rule.pattern, gives_float(&rule.pattern, &are_floats), &mut are_floats);
    are_floats
}

fn gives_float(expr: &Expr, are_floats: &[bool]) -> bool {
    match &expr.term {
        Term::Op(AluOp::Bcsel, args) => args[1..].iter().any(|arg| gives_float(arg, are_floats)),
        Term::Op(op, _) => op.info().output.base == BaseType::Float,
        Term::Variable { index, .. } => are_floats[*index],
        Term::Float(_) => true,
        Term::Integer(_) => false,
    }
}

/// For two results that differ in some bit.
fn floats_agree(precision: Precision, expected: Number, got: Number) -> bool {
    let tolerance = match expected.bits {
        16 => 0.05,
        32 => 1e-4,
        _ => 1e-12,
    };
    let expected = eval::to_double(expected.value, expected.bits);
    let got = eval::to_double(got.value, got.bits);
    if expected.is_nan() && got.is_nan() {
        return true;
    }
    match precision {
        Precision::Exact => false,
        Precision::Inexact if expected == 0.0 && got == 0.0 => false,
        Precision::Finite if !expected.is_finite() => true,
        _ => expected.is_finite() && (expected - got).abs() <= tolerance * expected.abs().max(1.0),
    }
}
