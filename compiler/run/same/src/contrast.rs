//! Judges one pair of values that are not the same bits.
//!
//! As in bisection, what rounding may do is measured by runs that perturb every inexact result.
//! Both sides are perturbed: whichever of them rounding has pushed over some edge is likely to be
//! pushed back in a few runs.

use sim::tolerance::{allowed_by, distance, hidden_in_picture};
use sim_nir::rounding_error;

use crate::results::{Number, Place, Value};

/// The part of what a picture would hide by which two values that may be anything still agree.
const CLOSE_ANYWAY: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Judgement {
    Agrees,
    /// They are far apart, but rounding can move them as far.
    Unstable,
    /// The first side's language leaves the value open.
    Undefined,
    Wrong,
}

pub struct Suspect {
    pub place: Place,
    values: [Value; 2],
    /// How far the perturbed runs have moved either value.
    spread: f32,
    /// Rounding decides whether there is a value here at all, as where it decides a `discard`.
    comes_and_goes: bool,
    /// The first value rests on an operation that is undefined for its operands, or on a NaN.
    pub is_open: bool,
}

impl Suspect {
    pub fn new(place: Place, values: [Value; 2]) -> Self {
        let is_open = values[0].is_none_or(|it| it.is_float() && !it.float().is_finite());
        Self { place, values, spread: 0.0, comes_and_goes: false, is_open }
    }

    /// Takes in what a side gives here in a plain and in a perturbed run.
    pub fn learn(&mut self, side: usize, plain: Value, perturbed: Value) {
        match (side, plain, perturbed) {
            (_, Some(plain), Some(moved)) => self.spread = self.spread.max(gap(plain, moved)),
            (0, Some(_), None) | (_, None, Some(_)) => self.comes_and_goes = true,
            // The second side is not excused for being undefined where the first is not.
            _ => {}
        }
    }

    pub fn judge(&self) -> Judgement {
        let unexplained = match (self.is_open, self.comes_and_goes) {
            (true, _) => Judgement::Undefined,
            (false, true) => Judgement::Unstable,
            (false, false) => Judgement::Wrong,
        };
        let [Some(first), Some(second)] = self.values else { return unexplained };
        let gap = gap(first, second);
        let hidden = hidden_in_picture(first.bits);
        if self.is_open {
            // No spread is measured for such a value.
            if gap <= CLOSE_ANYWAY * hidden { Judgement::Agrees } else { unexplained }
        } else if gap > allowed_by(self.spread + own_error(first).max(own_error(second))) {
            unexplained
        } else if gap > hidden {
            Judgement::Unstable
        } else {
            Judgement::Agrees
        }
    }
}

/// The last rounding of a float. No run shows it where a compiler has worked the value out.
fn own_error(number: Number) -> f32 {
    let value = number.float();
    if number.is_float() && value.is_finite() {
        rounding_error(value, number.scalar.bits)
    } else {
        0.0
    }
}

fn gap(first: Number, second: Number) -> f32 {
    let [a, b] = [first, second].map(Number::float);
    if let Some((a, b)) = first.double.zip(second.double)
        && (a - b).is_finite()
    {
        (a - b).abs() as f32
    } else if first.is_float() && second.is_float() {
        // Hardware may flush a denormal.
        let [a, b] = [a, b].map(|value| if value.is_subnormal() { 0 } else { value.to_bits() });
        distance(a, b)
    } else if first.bits == second.bits {
        0.0
    } else if a.is_normal() && b.is_normal() {
        // A raw buffer holds floats as integers.
        distance(first.bits, second.bits)
    } else {
        f32::INFINITY
    }
}
