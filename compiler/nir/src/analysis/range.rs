//! Bounds on a value, found by looking a few instructions back.

use crate::{AluOp, Function, Intrinsic, Op, Src, eval};

const DEPTH: u32 = 5;

/// The largest that an integer can be, read as unsigned.
pub fn upper_bound(func: &Function, workgroup_size: Option<[u32; 3]>, src: Src) -> u64 {
    Integers { func, workgroup_size }.bound(src, DEPTH)
}

struct Integers<'a> {
    func: &'a Function,
    workgroup_size: Option<[u32; 3]>,
}

impl Integers<'_> {
    fn bound(&self, src: Src, depth: u32) -> u64 {
        let src = self.func.chase(src);
        let (instr, channel) = (&self.func[src.value], usize::from(src.swizzle[0]));
        let all = eval::mask(instr.shape.bits);
        let bound = match instr.op {
            Op::Const(values) => Some(values[channel]),
            Op::Intrinsic(intrinsic, _) => self.of_system_value(intrinsic, channel),
            Op::Alu(op) if depth > 0 && instr.shape.components == 1 => self.of_operation(op, &instr.srcs, depth - 1),
            _ => None,
        };
        bound.filter(|bound| *bound <= all).unwrap_or(all)
    }

    fn of_system_value(&self, intrinsic: Intrinsic, channel: usize) -> Option<u64> {
        use Intrinsic::*;
        let count = match intrinsic {
            LoadLocalInvocationId => (*self.workgroup_size?.get(channel)?).into(),
            LoadLocalInvocationIndex => {
                self.workgroup_size?.iter().try_fold(1u64, |product, size| product.checked_mul((*size).into()))?
            }
            LoadSubgroupInvocation | FirstInvocation | BallotBitCountExclusive | LoadSubgroupId => 64,
            LoadInvocationId => 128,
            LoadSampleId | LoadViewIndex => 32,
            _ => return None,
        };
        count.checked_sub(1)
    }

    /// `None` if the operation may wrap round, or is not understood.
    fn of_operation(&self, op: AluOp, srcs: &[Src], depth: u32) -> Option<u64> {
        use AluOp::*;
        let of = |position: usize| self.bound(srcs[position], depth);
        let (bits, constant) = (self.func.bits(srcs[0]), |position: usize| self.func.constant(srcs[position]));
        let count = || constant(1).map(|count| count % u64::from(bits));
        let non_negative = |bound: u64| Some(bound).filter(|bound| *bound <= eval::mask(bits) >> 1);
        match op {
            B2i32 | UaddCarry | UsubBorrow => Some(1),
            BitCount => Some(bits.into()),
            U2u8 | U2u16 | U2u32 | U2u64 => Some(of(0)),
            Iand | Umin => Some(of(0).min(of(1))),
            Umax => Some(of(0).max(of(1))),
            Imin => Some(non_negative(of(0))?.min(non_negative(of(1))?)),
            Imax => match (non_negative(of(0)), non_negative(of(1))) {
                (Some(first), Some(second)) => Some(first.max(second)),
                (first, second) => first.or(second).map(|_| eval::mask(bits) >> 1),
            },
            Ior | Ixor => u64::MAX.checked_shr((of(0) | of(1)).leading_zeros()).or(Some(0)),
            Bcsel => Some(of(1).max(of(2))),
            Iadd => of(0).checked_add(of(1)),
            Imul | Umul24 => of(0).checked_mul(of(1)),
            Ishl => of(0).checked_mul(1 << count()?),
            Ushr => Some(of(0) >> count().unwrap_or(0)),
            Ishr => Some(non_negative(of(0))? >> count().unwrap_or(0)),
            Udiv => of(0).checked_div(constant(1)?),
            Umod => constant(1)?.checked_sub(1),
            UmulHigh if bits == 32 => Some((of(0) * of(1)) >> 32),
            Ubfe => Some((1 << (constant(2)? & 31)) - 1),
            _ => None,
        }
    }
}

/// What a float lies within, unless it is NaN.
#[derive(Clone, Copy)]
pub struct Interval {
    pub low: f32,
    pub high: f32,
    /// It has no fraction.
    pub whole: bool,
}

impl Interval {
    const ANY: Interval = Interval::new(f32::NEG_INFINITY, f32::INFINITY, false);
    const NON_NEGATIVE: Interval = Interval::new(0.0, f32::INFINITY, false);
    const UNIT: Interval = Interval::new(0.0, 1.0, false);

    const fn new(low: f32, high: f32, whole: bool) -> Interval {
        Interval { low, high, whole }
    }

    pub fn is_within(self, low: f32, high: f32) -> bool {
        self.low >= low && self.high <= high
    }

    /// The interval of an operation that is monotonic in each source. A NaN corner, as from zero times infinity, adds nothing.
    fn combine(self, other: Interval, operation: fn(f32, f32) -> f32) -> Interval {
        let corners = [self.low, self.high].map(|own| [other.low, other.high].map(|other| operation(own, other)));
        let corners = corners.as_flattened().iter().map(|corner| if corner.is_nan() { 0.0 } else { *corner });
        let (low, high) = corners.fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), c| (low.min(c), high.max(c)));
        Interval::new(low, high, self.whole && other.whole)
    }

    fn union(self, other: Interval) -> Interval {
        Interval::new(self.low.min(other.low), self.high.max(other.high), self.whole && other.whole)
    }

    fn abs(self) -> Interval {
        Interval::new(self.low.max(-self.high).max(0.0), self.high.max(-self.low), self.whole)
    }
}

pub fn of_float(func: &Function, src: Src) -> Interval {
    float_interval(func, src, DEPTH)
}

fn float_interval(func: &Function, src: Src, depth: u32) -> Interval {
    use AluOp::*;
    let instr = &func[func.chase(src).value];
    if let Some(value) =
        func.constant(src).map(|value| eval::to_float(value, instr.shape.bits)).filter(|value| !value.is_nan())
    {
        return Interval::new(value, value, value == libm::truncf(value));
    }
    let Some(op) = instr.alu().filter(|_| depth > 0 && instr.shape == crate::Shape::WORD) else { return Interval::ANY };
    let of = |position: usize| float_interval(func, instr.srcs[position], depth - 1);
    let multiply = |a, b| a * b;
    match op {
        Fsat | Ffract => Interval::UNIT,
        B2f32 => Interval { whole: true, ..Interval::UNIT },
        U2f32 => Interval { whole: true, ..Interval::NON_NEGATIVE },
        I2f32 => Interval { whole: true, ..Interval::ANY },
        Fsqrt | Frsq | Fexp2 => Interval::NON_NEGATIVE,
        Fsign => Interval::new(-1.0, 1.0, true),
        Fsin | Fcos | FsinAmd | FcosAmd => Interval::new(-1.0, 1.0, false),
        Ffloor | Fceil | Ftrunc | FroundEven => {
            let inner = of(0);
            Interval::new(libm::floorf(inner.low), libm::ceilf(inner.high), true)
        }
        Fabs => of(0).abs(),
        Fneg => of(0).combine(Interval::new(-1.0, -1.0, true), multiply),
        Fadd => of(0).combine(of(1), |a, b| a + b),
        Fmul if instr.srcs[0] == instr.srcs[1] => {
            let size = of(0).abs();
            size.combine(size, multiply)
        }
        Fmul => of(0).combine(of(1), multiply),
        // These ignore a NaN source, so only a constant bounds the result on its own side.
        Fmin | Fmax => {
            let (either, limit) =
                (of(0).union(of(1)), (0..2).find(|position| func.constant(instr.srcs[*position]).is_some()));
            match (op, limit.map(of)) {
                (Fmin, Some(limit)) => Interval { high: limit.high, ..either },
                (_, Some(limit)) => Interval { low: limit.low, ..either },
                (_, None) => either,
            }
        }
        Bcsel => of(1).union(of(2)),
        _ => Interval::ANY,
    }
}
