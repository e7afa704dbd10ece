//! Works out the two sides of a rule for given values, where the rule speaks of those values.

use core_listing::Trace;

use crate::rules::build::{self, Maker};
use crate::rules::{Condition, Expr, Facts, Parsed, Precision, Term};
use crate::{AluOp, BaseType, Builder, Function, Op, Src, eval};

#[derive(Clone, Copy, PartialEq)]
pub struct Number {
    pub value: u64,
    pub bits: u8,
}

impl Number {
    pub fn float(value: f32, bits: u8) -> Self {
        Number { value: eval::from_float(value, bits), bits }
    }

    pub fn integer(value: u64, bits: u8) -> Self {
        Number { value: value & eval::mask(bits), bits }
    }

    fn as_float(self) -> f64 {
        eval::to_double(self.value, self.bits)
    }

    pub fn describe(self, is_float: bool) -> String {
        let signed = eval::to_signed(self.value, self.bits);
        match self.bits {
            1 => (self.value != 0).to_string(),
            64 if is_float => format!("{:?}", self.as_float()),
            16 | 32 if is_float => format!("{:?}", self.as_float() as f32),
            _ if (0..1000).contains(&signed) => signed.to_string(),
            _ => format!("{signed} ({:#x})", self.value),
        }
    }
}

pub struct Evaluator {
    precision: Precision,
    /// The pattern's `0.0` is to be -0.
    has_negative_zero: bool,
    is_in_pattern: bool,
    /// Conditions speak of instructions, so this has one constant, which takes each value in turn.
    func: Function,
    constant: Src,
    facts: Facts,
}

impl Evaluator {
    pub fn new(precision: Precision, has_negative_zero: bool) -> Self {
        let mut b = Builder::new(Function::default(), Trace::default());
        let constant = b.uint(0);
        let facts = Facts::default();
        Self {
            precision,
            has_negative_zero,
            is_in_pattern: true,
            func: b.finish(),
            constant,
            facts,
        }
    }

    /// `None` if the rule promises nothing for these values of its variables.
    pub fn both_sides(
        &mut self,
        rule: &Parsed,
        values: &[Number],
        bits: u8,
    ) -> Option<[Number; 2]> {
        self.is_in_pattern = true;
        let expected = build::expr(self, &rule.pattern, values, bits)?;
        self.is_in_pattern = false;
        Some([expected, build::replacement(self, rule, values.into(), bits)?])
    }

    /// Whether a value that meets the condition can be this number when the shader runs.
    fn may_hold(&mut self, condition: Condition, number: Number) -> bool {
        use Condition::*;
        match condition {
            // These are about the code, and not about its values.
            Once | Fusable | Varying | NoProduct => return true,
            // A range says nothing of NaN.
            NonNegative | AtMostOne | Unit | Whole if number.as_float().is_nan() => return true,
            _ => {}
        }
        let instr = &mut self.func[self.constant.value];
        instr.op = Op::Const([number.value, 0, 0, 0]);
        instr.shape.bits = number.bits;
        self.facts.holds(&self.func, condition, self.constant)
    }

    fn is_out_of_scope(&self, op: AluOp, srcs: &[Number]) -> bool {
        let mut floats =
            srcs.iter().zip(op.info().inputs).filter(|(_, it)| it.base == BaseType::Float);
        let wants_finite = self.precision == Precision::Finite;
        is_undefined(op, srcs) || (wants_finite && floats.any(|(it, _)| !it.as_float().is_finite()))
    }
}

impl Maker for Evaluator {
    type Value = Number;

    fn bits(&self, number: Number) -> u8 {
        number.bits
    }

    fn constant(&mut self, value: u64, bits: u8) -> Number {
        Number { value, bits }
    }

    fn operation(&mut self, op: AluOp, srcs: &[Number]) -> Option<Number> {
        if self.is_in_pattern && self.is_out_of_scope(op, srcs) {
            return None;
        }
        let bits = srcs[op.sizing_input()].bits;
        let values = std::array::from_fn(|index| srcs.get(index).map_or(0, |src| src.value));
        Some(Number::integer(self.func.evaluate(op, bits, values), op.info().output.bits_or(bits)))
    }

    fn finish(&mut self, expr: &Expr, mut number: Number) -> Option<Number> {
        if self.is_in_pattern && self.has_negative_zero && matches!(expr.term, Term::Float(0.0)) {
            number = Number::float(-0.0, number.bits);
        }
        expr.conditions.iter().all(|&condition| self.may_hold(condition, number)).then_some(number)
    }
}

/// Whether the source language leaves the operation undefined for these values of its sources.
fn is_undefined(op: AluOp, srcs: &[Number]) -> bool {
    use AluOp::*;
    let bits = srcs[0].bits;
    match (op, srcs) {
        (Udiv | Idiv | Umod | Imod | Irem, [_, divisor]) => divisor.value == 0,
        (BitfieldInsert | UbitfieldExtract | IbitfieldExtract, [.., offset, width]) => {
            offset.value + width.value > bits.into()
        }
        (F2u64, [a]) => !(0.0..1e19).contains(&a.as_float()),
        (F2u32, [a]) if bits == 64 => !(0.0..4e9).contains(&a.as_float()),
        (F2i32, [a]) if bits == 64 => !(-2e9..2e9).contains(&a.as_float()),
        (F2i64, [a]) if bits == 64 => !(-9e18..9e18).contains(&a.as_float()),
        (F2i64 | FrexpSig | FrexpExp, [a]) => !a.as_float().is_finite(),
        (Fpow, [base, power]) => {
            let base = base.as_float();
            let power = power.as_float();
            base < 0.0 || base.is_nan() || !power.is_finite() || (power <= 0.0 && !base.is_normal())
        }
        (Ldexp, [_, exponent]) => eval::to_signed(exponent.value, 32).abs() > 120,
        _ => false,
    }
}
