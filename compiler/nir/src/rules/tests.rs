//! Runs both sides of every rule, at every size that it fits, on special values and random ones.

use core_listing::Trace;

use super::apply::{Named, build, build_expr};
use super::*;
use crate::{BaseType, Builder, CompilerOptions, Function, Src, eval};

const TRIALS: usize = 400;
/// Each variable takes each of these, in every combination with the others.
const SPECIAL_FLOATS: [f32; 8] =
    [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 1.0, -1.0, -0.5];
/// Values at which a change in the order of operations shows. Only exact rules must get these
/// right.
const EXTREME_FLOATS: [f32; 6] = [-1e-30, 1e-30, 65504.0, 3e38, -3e38, 16777216.0];

/// With constants for the variables, folding does all the work.
struct Folder(Facts);

impl Rewriter for Folder {
    fn options(&self) -> &CompilerOptions {
        &CompilerOptions::MINIMAL
    }

    fn facts(&self) -> &Facts {
        &self.0
    }

    fn make(&mut self, _: &mut Builder, op: AluOp, _: &[Src]) -> Option<Src> {
        panic!("{op:?} of constants was not folded")
    }
}

/// A linear congruential generator, so that every run tries the same values.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.0.rotate_left(32) % bound
    }

    fn value(&mut self, variable: &Variable, precision: Precision) -> u64 {
        let bits = variable.bits;
        if variable.is_float {
            let value = match self.below(3) {
                0 if precision == Precision::Exact => EXTREME_FLOATS[self.below(6) as usize],
                1 => [1.0, 2.0, 3.0, -1.0, -4.0][self.below(5) as usize],
                _ => {
                    (self.below(4000) as f32 + 100.0)
                        / [1024.0, -1024.0, 4096.0][self.below(3) as usize]
                }
            };
            // A double also gets digits that no float has.
            let is_long = bits == 64 && self.below(2) == 0;
            let low_digits = if is_long { self.below(1 << 29) } else { 0 };
            return eval::from_float(value, bits) | low_digits;
        }
        let power = 1u64 << self.below(bits.into());
        let choices = [
            self.below(4),
            self.below(70),
            power,
            power - 1,
            self.below(u64::MAX),
            self.below(u64::MAX) % power,
        ];
        let value = choices[self.below(choices.len() as u64) as usize];
        (if self.below(4) == 0 { value.wrapping_neg() } else { value }) & eval::mask(bits)
    }
}

#[derive(Clone, Default)]
struct Variable {
    bits: u8,
    is_float: bool,
    conditions: Vec<Condition>,
}

/// A size of zero stands for one that is not known.
fn known(bits: u8) -> Option<u8> {
    (bits != 0).then_some(bits)
}

/// Gives the pattern's variables sizes, with `free` wherever there is a choice. `None` if that does
/// not fit.
fn assign_sizes(
    expr: &Expr,
    wanted: Option<u8>,
    is_float: bool,
    free: u8,
    variables: &mut [Variable],
) -> Option<u8> {
    use AluOp::{Fcos, Fexp2, Flog2, Fpow, Fsin};
    let bits = match &expr.term {
        Term::Op(op, args) => {
            let info = op.info();
            let of_result = if info.output.bits == 0 { wanted } else { None };
            let of_args = size_of_unsized_args(*op, args, variables);
            let unsized_bits = expr.bits.or(of_result).or(of_args).unwrap_or(free);
            for (arg, input) in args.iter().zip(info.inputs) {
                let bits = input.bits_or(unsized_bits);
                let is_float = input.base == BaseType::Float;
                let exists = match bits {
                    1 => input.bits == 1 || op.takes_booleans(),
                    8 => !is_float,
                    64 => !matches!(op, Fexp2 | Flog2 | Fpow | Fsin | Fcos),
                    _ => true,
                };
                if !exists {
                    return None;
                }
                assign_sizes(arg, Some(bits), is_float, free, variables)?;
            }
            info.output.bits_or(unsized_bits)
        }
        Term::Variable { index, .. } => {
            let variable = &mut variables[*index];
            variable.bits = known(variable.bits).or(expr.bits).or(wanted)?;
            variable.is_float |= is_float;
            // The test gives every variable a constant.
            let conditions = expr.conditions.iter();
            variable
                .conditions
                .extend(conditions.filter(|&&condition| condition != Condition::Varying));
            variable.bits
        }
        Term::Integer(_) | Term::Float(_) => wanted?,
    };
    wanted.is_none_or(|wanted| wanted == bits).then_some(bits)
}

fn size_of_unsized_args(op: AluOp, args: &[Expr], variables: &[Variable]) -> Option<u8> {
    let mut unsized_args = args.iter().zip(op.info().inputs).filter(|(_, input)| input.bits == 0);
    unsized_args.find_map(|(arg, _)| match arg.term {
        Term::Op(inner, _) => known(inner.info().output.bits),
        Term::Variable { index, .. } => arg.bits.or(known(variables[index].bits)),
        _ => None,
    })
}

/// Whether the source language leaves the operation undefined for these values of its sources.
fn is_undefined(op: AluOp, bits: u8, values: &[u64]) -> bool {
    use AluOp::*;
    let float = |value: &u64| eval::to_double(*value, bits);
    match (op, values) {
        (Udiv | Idiv | Umod | Imod | Irem, [_, divisor]) => *divisor == 0,
        (BitfieldInsert | UbitfieldExtract | IbitfieldExtract, [.., offset, width]) => {
            offset + width > bits.into()
        }
        (F2u64, [a]) => !(0.0..1e19).contains(&float(a)),
        (F2u32, [a]) if bits == 64 => !(0.0..4e9).contains(&float(a)),
        (F2i32, [a]) if bits == 64 => !(-2e9..2e9).contains(&float(a)),
        (F2i64, [a]) if bits == 64 => !(-9e18..9e18).contains(&float(a)),
        (F2i64, [a]) => !float(a).is_finite(),
        (Fpow, [a, ..]) if float(a) < 0.0 || float(a).is_nan() => true,
        (Fpow, [a, power]) => {
            !float(power).is_finite() || (float(power) <= 0.0 && !float(a).is_normal())
        }
        (FrexpSig | FrexpExp, [a]) => !float(a).is_finite(),
        (Ldexp, [_, exponent]) => eval::to_signed(*exponent, 32).abs() > 120,
        _ => false,
    }
}

fn floats_agree(precision: Precision, bits: u8, expected: u64, got: u64) -> bool {
    let is_identical = expected == got;
    let expected = eval::to_double(expected, bits);
    let got = eval::to_double(got, bits);
    if is_identical || (expected.is_nan() && got.is_nan()) {
        return true;
    }
    let tolerance = match bits {
        16 => 0.05,
        32 => 1e-4,
        _ => 1e-12,
    };
    match precision {
        Precision::Exact => false,
        Precision::Inexact if expected == 0.0 && got == 0.0 => false,
        Precision::Finite if !expected.is_finite() => true,
        _ => expected.is_finite() && (expected - got).abs() <= tolerance * expected.abs().max(1.0),
    }
}

/// A rule with many floats gets only a sample of their special values.
const MAX_COMBINATIONS: usize = 20_000;

/// Values for all the variables: random ones, then every combination of special floats.
fn cases(variables: &[Variable], precision: Precision, random: &mut Random) -> Vec<Vec<u64>> {
    let floats = variables.iter().filter(|variable| variable.is_float).count() as u32;
    let all_combinations =
        if precision == Precision::Finite { 0 } else { SPECIAL_FLOATS.len().pow(floats) };
    let combinations = all_combinations.min(MAX_COMBINATIONS);
    let mut cases = Vec::new();
    for _ in 0..TRIALS + combinations {
        let case: Vec<u64> =
            variables.iter().map(|variable| random.value(variable, precision)).collect();
        cases.push(case);
    }
    // The number of a combination has one digit for each float.
    for (number, case) in cases[TRIALS..].iter_mut().enumerate() {
        // Where there are too many, a large prime scatters the sample over all the digits.
        let mut digits = number * 1_000_003 % all_combinations;
        for (value, variable) in case.iter_mut().zip(variables) {
            if variable.is_float {
                *value =
                    eval::from_float(SPECIAL_FLOATS[digits % SPECIAL_FLOATS.len()], variable.bits);
                digits /= SPECIAL_FLOATS.len();
            }
        }
    }
    cases
}

/// A pattern's `0.0` also matches -0, so this turns them all into that. Says whether there was one.
fn negate_zeros(expr: &mut Expr) -> bool {
    match &mut expr.term {
        Term::Float(value) if *value == 0.0 => {
            *value = -0.0;
            true
        }
        Term::Op(_, args) => {
            let mut found = false;
            for arg in args {
                found |= negate_zeros(arg);
            }
            found
        }
        _ => false,
    }
}

/// How many cases were compared, or the first in which the sides differ.
fn check(rule: &'static Rule) -> Result<usize, String> {
    let mut parsed = syntax::parse(rule);
    let compared = compare_sides(&parsed)?;
    if negate_zeros(&mut parsed.pattern) {
        compare_sides(&parsed).map_err(|problem| format!("with -0 in the pattern, {problem}"))?;
    }
    Ok(compared)
}

fn compare_sides(parsed: &Parsed) -> Result<usize, String> {
    let Term::Op(root, _) = parsed.pattern.term else {
        return Err("the pattern has no opcode".to_owned());
    };
    let precision = parsed.rule.precision;
    let mut random = Random(1);
    let mut compared = 0;
    for free in [1, 8, 16, 32, 64] {
        let mut variables = vec![Variable::default(); parsed.variables];
        let Some(bits) = assign_sizes(&parsed.pattern, None, false, free, &mut variables) else {
            continue;
        };
        let selects_floats =
            root == AluOp::Bcsel && variables.iter().any(|variable| variable.is_float);
        let is_float = bits >= 16 && (root.info().output.base == BaseType::Float || selects_floats);
        for values in cases(&variables, precision, &mut random) {
            let mut b = Builder::new(Function::default(), Trace::default());
            let mut folder = Folder(Facts::default());
            let named: Named = values
                .iter()
                .zip(&variables)
                .map(|(value, variable)| b.constant(&[*value], variable.bits))
                .collect();
            let holds = |(variable, src): (&Variable, &Src)| {
                variable.conditions.iter().all(|condition| may_hold(&b.func, *condition, *src))
            };
            if !variables.iter().zip(&named).all(holds)
                || is_undefined(root, variables[0].bits, &values)
            {
                continue;
            }
            let expected = build_expr(&mut folder, &mut b, &parsed.pattern, &named, bits).unwrap();
            let got = build(&mut folder, &mut b, parsed, named, bits).unwrap();
            let [expected_bits, got_bits] =
                [expected, got].map(|src| b.func.constant(src).unwrap());
            let agree = expected_bits == got_bits
                || (is_float && floats_agree(precision, bits, expected_bits, got_bits));
            if b.bits(got) != bits || !agree {
                return Err(format!(
                    "at {free} bits, {values:x?} gives {got_bits:#x} instead of {expected_bits:#x}"
                ));
            }
            compared += 1;
        }
    }
    Ok(compared)
}

/// Whether a value that meets the condition can be this constant when the shader runs. A range says
/// nothing of NaN.
fn may_hold(func: &Function, condition: Condition, src: Src) -> bool {
    use Condition::*;
    let is_range = matches!(condition, NonNegative | AtMostOne | Unit | Whole);
    let is_nan = || eval::to_float(func.constant(src).unwrap(), func.bits(src)).is_nan();
    (is_range && is_nan()) || Facts::default().holds(func, condition, src)
}

#[test]
fn every_rule_keeps_its_promise() {
    use lowering::*;
    let optimising = [
        float::RULES,
        integer::RULES,
        dots::ACCUMULATE,
        dots::LOWERING,
        logic::RULES,
        late::CHAINS,
        late::FUSION,
        late::RULES,
    ];
    let lowering =
        [FLOAT, BLEND, TURNS, FRACT_TURNS, CENTERED_TURNS, CENTERED_RADIANS, INT64, OTHER];
    let doubles = [
        doubles::NEWTON,
        doubles::NEWTON_WITH_DENORMALS,
        doubles::ROUNDING,
        doubles::EXPONENTS,
        doubles::CONVERSIONS,
    ];
    let problem = |rule: &'static Rule| match check(rule) {
        Ok(compared) if compared >= 10 => None,
        Ok(compared) => Some(format!("{}: only {compared} cases fit", rule.text)),
        Err(problem) => Some(format!("{}: {problem}", rule.text)),
    };
    let problems: Vec<String> = optimising
        .into_iter()
        .chain(lowering)
        .chain(doubles)
        .flatten()
        .filter_map(problem)
        .collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn rules_that_break_their_promise_are_caught() {
    const BROKEN: &[Rule] = rules! {
        loses_nan: inexact "fmul(a, frcp(a)) => 1.0";
        trusts_a_range: inexact "fmax(a:non_negative, 0.0) => a";
        loses_a_sign: "fneg(fadd(a, b)) => fadd(fneg(a), fneg(b))";
        rounds_off_a_sign: inexact "fadd(a, 0.0) => a";
        takes_either_zero: "fmin(fmax(a, 0.0), 1.0) => fsat(a)";
        rounds: "fadd(fadd(a, b), c) => fadd(a, fadd(b, c))";
    };
    for rule in BROKEN.iter().chain(integer::WRONG) {
        assert!(check(rule).is_err(), "{}", rule.name);
    }
}
