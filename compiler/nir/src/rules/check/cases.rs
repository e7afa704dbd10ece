//! The values that a rule is tried on: every combination of special ones, and then random ones.

use super::evaluate::Number;
use crate::rules::sizes::Sizing;
use crate::rules::{Expr, Precision, Term};

const RANDOM_CASES: usize = 400;
/// The plainest come first, since they make the clearest counterexample.
const SPECIAL_FLOATS: [f32; 8] =
    [1.0, -1.0, -0.5, 0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
const SPECIAL_INTEGERS: [i64; 5] = [1, 2, -1, 0, 3];
/// Values at which a change in the order of operations shows. Only exact rules must get these
/// right.
const EXTREME_FLOATS: [f32; 6] = [-1e-30, 1e-30, 65504.0, 3e38, -3e38, 16777216.0];

/// A linear congruential generator, so that every run tries the same values.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.0.rotate_left(32) % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    fn float(&mut self, bits: u8, precision: Precision) -> Number {
        let value = match self.below(3) {
            0 if precision == Precision::Exact => self.pick(&EXTREME_FLOATS),
            1 => self.pick(&[1.0, 2.0, 3.0, -1.0, -4.0]),
            _ => (self.below(4000) as f32 + 100.0) / self.pick(&[1024.0, -1024.0, 4096.0]),
        };
        let mut number = Number::float(value, bits);
        // A double also gets digits that no float has.
        if bits == 64 && self.below(2) == 0 {
            number.value |= self.below(1 << 29);
        }
        number
    }

    fn integer(&mut self, bits: u8) -> Number {
        let power = 1u64 << self.below(bits.into());
        let any = self.below(u64::MAX);
        let choices = [self.below(4), self.below(70), power, power - 1, any, any % power];
        let value = self.pick(&choices);
        Number::integer(if self.below(4) == 0 { value.wrapping_neg() } else { value }, bits)
    }
}

struct Variable {
    bits: u8,
    is_float: bool,
    special: Vec<Number>,
}

/// The values at which arithmetic changes its ways, and those around the rule's own literals.
fn special_values(bits: u8, is_float: bool, parts: &[&Expr]) -> Vec<Number> {
    let mut all = Vec::new();
    let float = |value| Number::float(value, bits);
    let integer = |value: i64| Number::integer(value as u64, bits);
    if is_float {
        all.extend(SPECIAL_FLOATS.map(float));
    } else {
        all.extend(SPECIAL_INTEGERS.map(integer));
        let lowest = i64::MIN >> (64 - bits);
        all.extend([lowest, !lowest].map(integer));
    }
    for part in parts {
        match part.term {
            Term::Float(literal) if is_float => all.extend([literal, literal * 2.0].map(float)),
            Term::Integer(literal) if !is_float => {
                all.extend([0, 1, -1].map(|step| integer(literal.wrapping_add(step))));
            }
            _ => {}
        }
    }
    let mut distinct = Vec::new();
    for number in all {
        if !distinct.contains(&number) {
            distinct.push(number);
        }
    }
    distinct
}

/// Yields a value for each variable.
pub struct Cases {
    variables: Vec<Variable>,
    precision: Precision,
    random: Random,
    /// How many cases have only special values.
    special_cases: usize,
    /// The budget covers only a sample of their combinations.
    is_sample: bool,
    total: usize,
    done: usize,
}

impl Cases {
    /// `parts` are the rule's expressions, and `budget` the most cases that are wanted.
    pub fn new(
        sizing: &Sizing,
        are_floats: &[bool],
        parts: &[&Expr],
        precision: Precision,
        budget: usize,
    ) -> Self {
        let mut variables = Vec::new();
        let mut combinations: usize = 1;
        for (&bits, &is_float) in sizing.variables.iter().zip(are_floats) {
            let is_float = is_float && bits >= 16;
            let special = special_values(bits, is_float, parts);
            combinations = combinations.saturating_mul(special.len());
            variables.push(Variable { bits, is_float, special });
        }
        let random_cases = RANDOM_CASES.min(budget / 2);
        let special_cases = combinations.min(budget - random_cases);
        Cases {
            variables,
            precision,
            random: Random(1),
            special_cases,
            is_sample: special_cases < combinations,
            total: special_cases + random_cases,
            done: 0,
        }
    }
}

impl Iterator for Cases {
    type Item = Vec<Number>;

    fn next(&mut self) -> Option<Vec<Number>> {
        if self.done == self.total {
            return None;
        }
        let is_special = self.done < self.special_cases;
        // The number of a combination has one digit for each variable.
        let mut digits = self.done;
        self.done += 1;
        let mut values = Vec::new();
        for Variable { bits, is_float, special } in &self.variables {
            values.push(match (is_special, is_float) {
                (true, _) if self.is_sample => self.random.pick(special),
                (true, _) => special[digits % special.len()],
                (false, true) => self.random.float(*bits, self.precision),
                (false, false) => self.random.integer(*bits),
            });
            digits /= special.len();
        }
        Some(values)
    }
}
