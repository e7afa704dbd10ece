//! Runs the steps of a [sync point](crate::alignment): bounds the error of each operation, and
//! picks the value that goes on.
//!
//! This is running error analysis: each value travels with a bound on how far it may be off. A
//! result's bound is the operation's own rounding, plus what the errors of its operands can do to
//! it. Expressions between sync points are short, so the worst case stays small.

use std::f32::consts::TAU;

use nir::eval::{self, from_double, to_double, to_float};
use nir::{AluOp, BaseType, ScalarType};
use sim::mask::lanes;

use super::precision::{double_error_scale, error_scale, is_defined, is_ordinary, rounding_error};
use super::{Register, Wave};
use crate::bytecode::{ErrorBound, SyncPoint};

/// The value could be anything. This is the only error that an integer or a boolean can have.
const UNKNOWN: f32 = f32::INFINITY;

/// The least error of a float, for underflow and the sign of zero.
fn least_error(bits: u8) -> f32 {
    if bits == 16 { 1e-6 } else { 1e-30 }
}

fn distance(first: u64, second: u64, bits: u8) -> f32 {
    (to_double(first, bits) - to_double(second, bits)).abs() as f32
}

impl Wave {
    pub(super) fn bound(&mut self, step: &ErrorBound) {
        let mut errors = Register::zeros(0);
        for lane in lanes(self.readable()) {
            let srcs = step.srcs.map(|src| self.wide(src, lane));
            let src_errors = step.errors.map(|error| self[error].float(lane));
            let error = step.error(srcs, src_errors, self.wide(step.result, lane));
            let error = if error.is_nan() { UNKNOWN } else { error };
            errors.values[lane] = error.to_bits();
        }
        self[step.dst] = errors;
    }

    pub(super) fn synchronise(&mut self, step: &SyncPoint) {
        let mut values = std::array::from_fn(|lane| self.wide(step.later, lane));
        for lane in lanes(self.readable()) {
            let earlier = self.wide(step.earlier, lane);
            let [earlier_error, later_error] = step.errors.map(|error| self[error].float(lane));
            let distance = distance(earlier, values[lane], step.bits);
            let allowed = earlier_error + later_error;
            let is_near = allowed > 0.0 && distance <= allowed;
            // A float that had a bound must not become a NaN. Other types have no errors but none
            // and unknown.
            let is_free =
                earlier_error == UNKNOWN || (later_error == UNKNOWN && earlier_error == 0.0);
            if is_near || is_free {
                values[lane] = earlier;
            }
        }
        self.set_wide(step.dst, &values, self.wide_poison(step.later));
    }
}

impl ErrorBound {
    /// A size of 0 in an opcode's signature stands for that of the operation.
    fn bits_of(&self, ty: ScalarType) -> u8 {
        if ty.bits == 0 { self.bits } else { ty.bits }
    }

    /// How far `result` may be off, if each source may be off by its entry in `errors`.
    #[inline]
    fn error(&self, srcs: [u64; 4], errors: [f32; 4], result: u64) -> f32 {
        use AluOp::*;
        if self.op == Bcsel {
            let chosen = if srcs[0] != 0 { 1 } else { 2 };
            return if errors[0] > 0.0 { UNKNOWN } else { errors[chosen] };
        }
        // NIR itself defines shifts by any count, and its passes count on that.
        if !matches!(self.op, Ishl | Ishr | Ushr) && !is_defined(self.op, self.bits, srcs) {
            return UNKNOWN;
        }
        if !self.may_round && errors == [0.0; 4] {
            return 0.0;
        }
        let info = self.op.info();
        let floats = srcs.map(|src| to_float(src, self.bits));
        for ((input, float), error) in info.inputs.iter().zip(floats).zip(errors) {
            let is_bounded =
                if input.base == BaseType::Float { is_ordinary(float) } else { error == 0.0 };
            if !is_bounded || error == UNKNOWN {
                return UNKNOWN;
            }
        }
        let inherited = self.inherited(srcs, floats, errors, result);
        if info.output.base != BaseType::Float {
            return inherited;
        }
        let bits = self.bits_of(info.output);
        let value = to_float(result, bits);
        let scale = if self.bits == 64 {
            double_error_scale(self.op, srcs, f64::from_bits(result)).map(|scale| scale as f32)
        } else {
            error_scale(self.op, floats, value)
        };
        let mut own = rounding_error(scale.unwrap_or(0.0), bits);
        // An operation that is exact here may not be so on operands that are a little off.
        if inherited > least_error(bits) {
            own = own.max(rounding_error(value, bits));
        }
        if is_ordinary(value) { (own + inherited).max(least_error(bits)) } else { UNKNOWN }
    }

    /// How far the operands' errors can move the result.
    #[inline]
    fn inherited(
        &self,
        srcs: [u64; 4],
        [a, b, ..]: [f32; 4],
        errors: [f32; 4],
        result: u64,
    ) -> f32 {
        use AluOp::*;
        let [a_error, b_error, c_error, _] = errors;
        let in_product = || a.abs() * b_error + (b.abs() + b_error) * a_error;
        let ranges_overlap = || errors != [0.0; 4] && (a - b).abs() <= a_error + b_error;
        match self.op {
            // None of these has a slope above 1.
            Fneg | Fabs | Fsat | Fsin | Fcos => a_error,
            // These take whole turns, not radians.
            FsinAmd | FcosAmd => TAU * a_error,
            Fadd | Fsub => a_error + b_error,
            Fmin | Fmax => a_error.max(b_error),
            Fmul | Fmulz => in_product(),
            Ffma => in_product() + c_error,
            // These repeat, so the two ends of a wide range say nothing of its middle.
            Ffract | Fmod | Frem => a_error + self.at_ends(srcs, errors, result),
            // The divisor may be zero.
            Frcp | Frsq if a_error >= a.abs() => UNKNOWN,
            Fdiv if b_error >= b.abs() => UNKNOWN,
            Flt | Fge | Feq | Fneu if ranges_overlap() => UNKNOWN,
            _ => self.at_ends(srcs, errors, result),
        }
    }

    /// Tries both ends of each operand's range, one operand at a time.
    fn at_ends(&self, srcs: [u64; 4], errors: [f32; 4], result: u64) -> f32 {
        let output = self.op.info().output;
        let change = |moved: u64| match output.base {
            _ if moved == result => 0.0,
            BaseType::Float => {
                let distance = distance(moved, result, self.bits_of(output));
                if distance.is_nan() { UNKNOWN } else { distance }
            }
            _ => UNKNOWN,
        };
        let mut total = 0.0;
        for (operand, error) in errors.into_iter().enumerate().filter(|(_, error)| *error > 0.0) {
            let [below, above] = [-error, error].map(|offset| {
                let mut moved = srcs;
                let end = to_double(srcs[operand], self.bits) + f64::from(offset);
                moved[operand] = from_double(end, self.bits);
                if moved == srcs { 0.0 } else { change(eval::alu(self.op, self.bits, moved)) }
            });
            total += below.max(above);
        }
        total
    }
}
