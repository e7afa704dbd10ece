//! Arithmetic on doubles that rounds towards zero, which Rust's own cannot.
//!
//! The exact result is worked out in integers, and its lower bits are dropped.

/// The exponent of the last bit of a denormal.
const LEAST_EXPONENT: i32 = f64::MIN_EXP - DIGITS;
const DIGITS: i32 = f64::MANTISSA_DIGITS as i32;

/// `digits * 2^exponent`.
#[derive(Clone, Copy)]
struct Exact {
    digits: i128,
    exponent: i32,
}

impl Exact {
    fn of(finite: f64) -> Self {
        let (fraction, exponent) = libm::frexp(finite);
        let digits = libm::ldexp(fraction, DIGITS) as i64;
        Self { digits: digits.into(), exponent: exponent - DIGITS }
    }

    fn times(self, other: Self) -> Self {
        Self { digits: self.digits * other.digits, exponent: self.exponent + other.exponent }
    }

    /// The same number with its digits as far up as leaves room for a sign and a carry.
    fn raised(self) -> Self {
        let room = self.digits.unsigned_abs().leading_zeros() - 2;
        Self { digits: self.digits << room, exponent: self.exponent - room as i32 }
    }

    fn plus(self, other: Self) -> Self {
        let mut terms = [self.raised(), other.raised()];
        terms.sort_by_key(|term| term.exponent);
        let [small, large] = terms;
        let distance = (large.exponent - small.exponent).min(127);
        let aligned = small.digits >> distance;
        // The lowest bit stands for all that were shifted out. It lies far below those of the
        // result, yet makes a difference borrow from them as it should.
        let sticky = i128::from(aligned << distance != small.digits);
        Self { digits: large.digits + (aligned | sticky), exponent: large.exponent }
    }

    fn truncated(self) -> f64 {
        let size = self.digits.unsigned_abs();
        let length = (u128::BITS - size.leading_zeros()) as i32;
        let dropped = (length - DIGITS).max(LEAST_EXPONENT - self.exponent).max(0);
        let kept = size.checked_shr(dropped as u32).unwrap_or(0) as u64;
        let value = libm::ldexp(kept as f64, self.exponent + dropped).min(f64::MAX);
        if self.digits < 0 { -value } else { value }
    }
}

pub fn multiply_add(a: f64, b: f64, c: f64) -> f64 {
    let needs_no_rounding = a == 0.0 || b == 0.0 || ![a, b, c].into_iter().all(f64::is_finite);
    if needs_no_rounding {
        return libm::fma(a, b, c);
    }
    let product = Exact::of(a).times(Exact::of(b));
    let sum = if c == 0.0 { product } else { product.plus(Exact::of(c)) };
    sum.truncated()
}

pub fn scale(value: f64, exponent: i32) -> f64 {
    /// Past this exponent, every double has long since become zero or the greatest.
    const MAX_SCALE: i32 = 4096;
    if value == 0.0 || !value.is_finite() {
        return value;
    }
    let factor = Exact { digits: 1, exponent: exponent.clamp(-MAX_SCALE, MAX_SCALE) };
    Exact::of(value).times(factor).truncated()
}
