//! Runs both sides of every rule, at every size that it fits, on edge values and random ones.

use base::Trace;

use super::apply::{Named, build, build_expr};
use super::*;
use crate::{BaseType, Builder, CompilerOptions, Function, Src, eval};

const TRIALS: usize = 250;
const FLOAT_EDGES: [f32; 14] =
    [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, -2.5, 1e-3, 65504.0, 3e38, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];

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

struct Random(u64);

impl Random {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.0.rotate_left(32) % bound
    }

    /// Inexact rules only promise something for ordinary floats.
    fn value(&mut self, variable: &Variable, ordinary: bool) -> u64 {
        let bits = variable.bits;
        if variable.is_float {
            let value = match self.below(3) {
                0 if !ordinary => FLOAT_EDGES[self.below(FLOAT_EDGES.len() as u64) as usize],
                1 => [1.0, 2.0, 3.0, -1.0, -4.0][self.below(5) as usize],
                _ => (self.below(4000) as f32 + 100.0) / [1024.0, -1024.0, 4096.0][self.below(3) as usize],
            };
            return eval::from_float(value, bits);
        }
        let power = 1u64 << self.below(bits.into());
        let choices =
            [self.below(4), self.below(70), power, power - 1, self.below(u64::MAX), self.below(u64::MAX) % power];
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

/// Gives the pattern's variables sizes, with `free` wherever there is a choice. `None` if that does not fit.
fn assign_sizes(expr: &Expr, wanted: Option<u8>, is_float: bool, free: u8, variables: &mut [Variable]) -> Option<u8> {
    let bits = match &expr.term {
        Term::Op(op, args) => {
            let (info, sized_result) = (op.info(), Some(op.info().output.bits).filter(|bits| *bits != 0));
            let declared = args.iter().zip(info.inputs).find_map(|(arg, input)| match arg.term {
                Term::Op(inner, _) if input.bits == 0 => Some(inner.info().output.bits).filter(|bits| *bits != 0),
                Term::Variable { index, .. } if input.bits == 0 => {
                    arg.bits.or(Some(variables[index].bits).filter(|bits| *bits != 0))
                }
                _ => None,
            });
            let own = expr.bits.or(wanted.filter(|_| sized_result.is_none())).or(declared).unwrap_or(free);
            for (arg, input) in args.iter().zip(info.inputs) {
                let bits = if input.bits == 0 { own } else { input.bits };
                let is_float = input.base == BaseType::Float;
                let takes_booleans =
                    input.bits == 1 || matches!(op.name(), "bcsel" | "inot" | "iand" | "ior" | "ixor" | "ieq" | "ine");
                (if is_float { matches!(bits, 16 | 32) } else { bits != 1 || takes_booleans }).then_some(())?;
                assign_sizes(arg, Some(bits), is_float, free, variables)?;
            }
            sized_result.unwrap_or(own)
        }
        Term::Variable { index, .. } => {
            let variable = &mut variables[*index];
            variable.bits = Some(variable.bits).filter(|bits| *bits != 0).or(expr.bits).or(wanted)?;
            variable.is_float |= is_float;
            variable.conditions.extend(expr.condition.filter(|condition| *condition != Condition::Varying));
            variable.bits
        }
        Term::Integer(_) | Term::Float(_) => wanted?,
    };
    wanted.is_none_or(|wanted| wanted == bits).then_some(bits)
}

/// Whether the source language leaves the operation undefined for these values of its sources.
fn is_undefined(op: AluOp, bits: u8, values: &[u64]) -> bool {
    use AluOp::*;
    match (op, values) {
        (Udiv | Idiv | Umod | Imod | Irem, [_, divisor]) => *divisor == 0,
        (BitfieldInsert | UbitfieldExtract | IbitfieldExtract, [.., offset, width]) => offset + width > bits.into(),
        (F2u64 | Fpow, [a, ..]) => eval::to_float(*a, bits) < 0.0,
        (Ldexp, [_, exponent]) => eval::to_signed(*exponent, 32).abs() > 120,
        _ => false,
    }
}

fn agree(rule: &Rule, is_float: bool, bits: u8, expected: u64, got: u64) -> bool {
    if !is_float || !matches!(bits, 16 | 32) {
        return expected == got;
    }
    let [expected, got] = [expected, got].map(|value| eval::to_float(value, bits));
    let tolerance = if bits == 16 { 0.05 } else { 1e-4 };
    let is_close = !expected.is_finite() || (expected - got).abs() <= tolerance * expected.abs().max(1.0);
    expected == got || (expected.is_nan() && got.is_nan()) || (rule.precision != Precision::Exact && is_close)
}

/// How many cases were compared, or the first in which the sides differ.
fn check(rule: &'static Rule) -> Result<usize, String> {
    let (parsed, mut random, mut compared) = (syntax::parse(rule), Random(1), 0);
    let Term::Op(root, _) = parsed.pattern.term else { return Err("the pattern has no opcode".to_owned()) };
    for free in [1, 8, 16, 32, 64] {
        let mut variables = vec![Variable::default(); parsed.variables];
        let Some(bits) = assign_sizes(&parsed.pattern, None, false, free, &mut variables) else { continue };
        let is_float = root.info().output.base == BaseType::Float
            || (root == AluOp::Bcsel && variables.iter().all(|v| v.is_float));
        for _ in 0..TRIALS {
            let (mut b, mut folder) = (Builder::new(Function::default(), Trace::default()), Folder(Facts::default()));
            let values: Vec<u64> =
                variables.iter().map(|variable| random.value(variable, rule.precision != Precision::Exact)).collect();
            let named: Named =
                values.iter().zip(&variables).map(|(value, variable)| b.constant(&[*value], variable.bits)).collect();
            let holds = |(variable, src): (&Variable, &Src)| {
                variable.conditions.iter().all(|c| folder.0.holds(&b.func, *c, *src))
            };
            if !variables.iter().zip(&named).all(holds) || is_undefined(root, variables[0].bits, &values) {
                continue;
            }
            let expected = build_expr(&mut folder, &mut b, &parsed.pattern, &named, bits).unwrap();
            let got = build(&mut folder, &mut b, &parsed, named, bits).unwrap();
            let [expected_bits, got_bits] = [expected, got].map(|src| b.func.constant(src).unwrap());
            if b.bits(got) != bits || !agree(rule, is_float, bits, expected_bits, got_bits) {
                return Err(format!("at {free} bits, {values:x?} gives {got_bits:#x} instead of {expected_bits:#x}"));
            }
            compared += 1;
        }
    }
    Ok(compared)
}

#[test]
fn every_rule_keeps_its_promise() {
    use lowering::*;
    let optimising = [float::RULES, integer::RULES, logic::RULES, late::FUSION, late::RULES];
    let lowering = [FLOAT, TURNS, FRACT_TURNS, CENTERED_TURNS, CENTERED_RADIANS, INT64, OTHER];
    let problem = |rule: &'static Rule| match check(rule) {
        Ok(compared) if compared >= 10 => None,
        Ok(compared) => Some(format!("{}: only {compared} cases fit", rule.text)),
        Err(problem) => Some(format!("{}: {problem}", rule.text)),
    };
    let problems: Vec<String> = optimising.into_iter().chain(lowering).flatten().filter_map(problem).collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn the_deliberately_wrong_rule_is_caught() {
    assert!(check(&integer::WRONG[0]).is_err());
}
