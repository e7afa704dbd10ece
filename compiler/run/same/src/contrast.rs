//! Judges one pair of values that are not the same bits.
//!
//! As in bisection, what rounding may do is measured by runs that perturb every inexact result. Both
//! sides are perturbed: whichever of them rounding has pushed over some edge is likely to be pushed
//! back in a few runs.

use sim::tolerance::{allowed_by, distance, hidden_in_picture};
use sim_nir::rounding_error;

use crate::results::{Number, Place, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Judgement {
    Agrees,
    /// They are far apart, but rounding can move them as far.
    Unstable,
    /// The first side's language leaves the value open.
    Undefined,
    Wrong,
}

#[derive(Clone)]
pub struct Suspect {
    pub place: Place,
    pub values: [Value; 2],
    /// How far the perturbed runs have moved either value.
    spread: f32,
    /// A perturbed run has found no value on the first side, or one on the second where it had none.
    may_be_open: bool,
}

impl Suspect {
    pub fn new(place: Place, values: [Value; 2]) -> Self {
        Self { place, values, spread: 0.0, may_be_open: false }
    }

    /// Takes in what a side gives here in a plain and in a perturbed run.
    pub fn learn(&mut self, side: usize, plain: Value, perturbed: Value) {
        match (side, plain, perturbed) {
            (_, Some(plain), Some(perturbed)) => {
                self.spread = self.spread.max(gap(plain, perturbed))
            }
            (0, _, None) | (1, None, Some(_)) => self.may_be_open = true,
            // The second side is not excused for being undefined where the first is not.
            _ => {}
        }
    }

    pub fn judge(&self) -> Judgement {
        let unexplained = if self.may_be_open { Judgement::Undefined } else { Judgement::Wrong };
        let Some(first) = self.values[0] else { return Judgement::Undefined };
        let Some(second) = self.values[1] else { return unexplained };
        let gap = gap(first, second);
        if gap > allowed_by(self.spread + own_error(first).max(own_error(second))) {
            unexplained
        } else if gap > hidden_in_picture(first.bits) {
            Judgement::Unstable
        } else {
            Judgement::Agrees
        }
    }
}

/// The last rounding of a float. No run shows it where a compiler has worked the value out.
fn own_error(number: Number) -> f32 {
    let value = f32::from_bits(number.bits);
    if number.is_float() && value.is_finite() {
        rounding_error(value, number.scalar.bits)
    } else {
        0.0
    }
}

fn gap(first: Number, second: Number) -> f32 {
    let [a, b] = [first, second].map(|number| f32::from_bits(number.bits));
    if first.is_float() && second.is_float() {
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
