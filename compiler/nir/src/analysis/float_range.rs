//! Bounds on a float, found by looking a few instructions back.
//!
//! The bounds speak only of numbers, so whether the value can be NaN is tracked beside them.
//! `sqrt(a)` is never below zero, yet `max(sqrt(a), 0)` is not idle: it turns the NaN of a negative
//! `a` into 0.

use crate::{AluOp, Function, Shape, Src, eval};

/// How many instructions back the search goes. Each level can double the work.
const DEPTH: u32 = 5;

#[derive(Clone, Copy, Debug)]
pub struct Range {
    /// Zeros of both signs count as equal.
    pub low: f32,
    pub high: f32,
    /// It has no fraction.
    pub whole: bool,
    pub may_be_nan: bool,
}

impl Range {
    const ANY: Range = Range::numbers(f32::NEG_INFINITY, f32::INFINITY).or_nan_if(true);
    const NON_NEGATIVE: Range = Range::numbers(0.0, f32::INFINITY);
    const UNIT: Range = Range::numbers(0.0, 1.0);

    const fn numbers(low: f32, high: f32) -> Range {
        Range { low, high, whole: false, may_be_nan: false }
    }

    const fn whole_numbers(low: f32, high: f32) -> Range {
        Range { whole: true, ..Range::numbers(low, high) }
    }

    const fn or_nan_if(self, condition: bool) -> Range {
        Range { may_be_nan: self.may_be_nan || condition, ..self }
    }

    fn of_constant(value: f32) -> Range {
        if value.is_nan() {
            return Range::ANY;
        }
        Range { whole: value == libm::truncf(value), ..Range::numbers(value, value) }
    }

    pub fn is_within(self, low: f32, high: f32) -> bool {
        self.low >= low && self.high <= high
    }

    /// Neither zero, infinite nor NaN.
    pub fn is_ordinary(self) -> bool {
        self.is_finite() && !self.may_be_zero()
    }

    fn is_finite(self) -> bool {
        !self.may_be_nan && !self.may_be_infinite()
    }

    fn may_be_infinite(self) -> bool {
        self.low.is_infinite() || self.high.is_infinite()
    }

    /// The chips flush denormals, so those count as zero.
    fn may_be_zero(self) -> bool {
        self.low < f32::MIN_POSITIVE && self.high > -f32::MIN_POSITIVE
    }

    /// The range of an operation that is monotonic in each source, and so has its extremes at the
    /// corners.
    fn combine(self, other: Range, operation: fn(f32, f32) -> f32) -> Range {
        let mut low = f32::INFINITY;
        let mut high = f32::NEG_INFINITY;
        for first in [self.low, self.high] {
            for second in [other.low, other.high] {
                // Next to zero times infinity lie products of zero, and the other corners give the
                // rest.
                let corner = operation(first, second);
                let corner = if corner.is_nan() { 0.0 } else { corner };
                low = low.min(corner);
                high = high.max(corner);
            }
        }
        Range {
            low,
            high,
            whole: self.whole && other.whole,
            may_be_nan: self.may_be_nan || other.may_be_nan,
        }
    }

    fn add(self, other: Range) -> Range {
        let may_cancel_infinities =
            (self.low + other.high).is_nan() || (self.high + other.low).is_nan();
        self.combine(other, |a, b| a + b).or_nan_if(may_cancel_infinities)
    }

    fn multiply(self, other: Range) -> Range {
        let may_be_zero_times_infinity = (self.may_be_zero() && other.may_be_infinite())
            || (other.may_be_zero() && self.may_be_infinite());
        self.combine(other, |a, b| a * b).or_nan_if(may_be_zero_times_infinity)
    }

    fn square(self) -> Range {
        let size = self.abs();
        Range { low: size.low * size.low, high: size.high * size.high, ..self }
    }

    fn negate(self) -> Range {
        Range { low: -self.high, high: -self.low, ..self }
    }

    fn abs(self) -> Range {
        Range { low: self.low.max(-self.high).max(0.0), high: self.high.max(-self.low), ..self }
    }

    /// A maximum ignores a NaN source, so only a source that is a number bounds it from below.
    fn max(self, other: Range) -> Range {
        let mut range = self.union(other);
        for source in [self, other].into_iter().filter(|source| !source.may_be_nan) {
            range.low = range.low.max(source.low);
            range.may_be_nan = false;
        }
        range
    }

    fn min(self, other: Range) -> Range {
        self.negate().max(other.negate()).negate()
    }

    fn union(self, other: Range) -> Range {
        Range {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            whole: self.whole && other.whole,
            may_be_nan: self.may_be_nan || other.may_be_nan,
        }
    }
}

pub fn of(func: &Function, src: Src) -> Range {
    range_within(func, src, DEPTH)
}

fn range_within(func: &Function, src: Src, depth: u32) -> Range {
    let instr = &func[func.chase(src).value];
    if let Some(bits) = func.constant(src) {
        let value = eval::to_double(bits, instr.shape.bits);
        // The bounds are floats, which not every double is.
        let fits = f64::from(value as f32) == value;
        return if fits { Range::of_constant(value as f32) } else { Range::ANY };
    }
    if depth == 0 || instr.shape != Shape::WORD {
        return Range::ANY;
    }
    match instr.alu() {
        // Two factors that are the same cannot differ in sign.
        Some(AluOp::Fmul) if instr.srcs[0] == instr.srcs[1] => {
            range_within(func, instr.srcs[0], depth - 1).square()
        }
        Some(op) => {
            of_operation(op, |position| range_within(func, instr.srcs[position], depth - 1))
        }
        None => Range::ANY,
    }
}

/// `source` gives the range of the source at a position.
fn of_operation(op: AluOp, source: impl Fn(usize) -> Range) -> Range {
    use AluOp::*;
    const TWO_TO_THE_64: f32 = u64::MAX as f32;
    match op {
        Fsat => Range::UNIT,
        B2f32 => Range::whole_numbers(0.0, 1.0),
        U2f32 => Range::whole_numbers(0.0, TWO_TO_THE_64),
        I2f32 => Range::whole_numbers(-TWO_TO_THE_64, TWO_TO_THE_64),
        Fsign => Range::whole_numbers(-1.0, 1.0),
        Ffract => Range::UNIT.or_nan_if(!source(0).is_finite()),
        Fsin | Fcos | FsinAmd | FcosAmd => {
            Range::numbers(-1.0, 1.0).or_nan_if(!source(0).is_finite())
        }
        Fexp2 => Range::NON_NEGATIVE.or_nan_if(source(0).may_be_nan),
        Fsqrt => {
            let square = source(0);
            Range::NON_NEGATIVE.or_nan_if(square.may_be_nan || square.low < 0.0)
        }
        Frsq => {
            // The root of -0 is -0, and its reciprocal is -infinity.
            let square = source(0);
            if square.low > 0.0 {
                Range::NON_NEGATIVE.or_nan_if(square.may_be_nan)
            } else {
                Range::ANY
            }
        }
        Ffloor | Fceil | Ftrunc | FroundEven => {
            let inner = source(0);
            Range {
                low: libm::floorf(inner.low),
                high: libm::ceilf(inner.high),
                whole: true,
                ..inner
            }
        }
        Fabs => source(0).abs(),
        Fneg => source(0).negate(),
        Fadd => source(0).add(source(1)),
        Fmul => source(0).multiply(source(1)),
        Fmin => source(0).min(source(1)),
        Fmax => source(0).max(source(1)),
        Bcsel => source(1).union(source(2)),
        _ => Range::ANY,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BaseType;

    const VALUES: [f32; 12] = [
        f32::NEG_INFINITY,
        -3e38,
        -2.0,
        -0.5,
        -1e-30,
        -0.0,
        0.0,
        0.25,
        1.0,
        3e38,
        f32::INFINITY,
        f32::NAN,
    ];

    fn contains(range: Range, value: f32) -> bool {
        if value.is_nan() {
            return range.may_be_nan;
        }
        range.low <= value && value <= range.high && (!range.whole || value == libm::truncf(value))
    }

    /// Every range between two of the values, with each of the values that it holds.
    fn ranges_and_members() -> Vec<(Range, f32)> {
        let mut pairs = Vec::new();
        for (position, low) in VALUES.into_iter().enumerate() {
            for high in &VALUES[position..] {
                let range = Range::of_constant(low).union(Range::of_constant(*high));
                for value in VALUES {
                    if contains(range, value) {
                        pairs.push((range, value));
                    }
                }
            }
        }
        pairs
    }

    #[test]
    fn every_result_lies_in_its_range() {
        let pairs = ranges_and_members();
        let takes_floats =
            |op: &&AluOp| op.info().inputs.iter().all(|input| input.base == BaseType::Float);
        let is_understood =
            |op: &&AluOp| of_operation(**op, |_| Range::of_constant(1.0)).low.is_finite();
        for &op in AluOp::ALL.iter().filter(takes_floats).filter(is_understood) {
            let seconds = if op.info().inputs.len() == 1 { &pairs[..1] } else { &pairs[..] };
            for &(first_range, first) in &pairs {
                for &(second_range, second) in seconds {
                    let range = of_operation(op, |position| [first_range, second_range][position]);
                    let bits =
                        eval::alu(op, 32, [first.to_bits().into(), second.to_bits().into(), 0, 0]);
                    let result = eval::to_float(bits, 32);
                    assert!(
                        contains(range, result),
                        "{op:?} of {first} and {second} is {result}, not in {range:?}"
                    );
                }
            }
        }
        for (range, value) in pairs {
            assert!(contains(range.square(), value * value));
        }
    }
}
