//! Perturbs the results of a run that has a [`Perturb`].
//!
//! This is the idea of Monte Carlo arithmetic: move each inexact result by about its rounding
//! error, and run the shader a few times. An output that then moves far is one that two correct
//! compilers may disagree on. A result that the language leaves open is not moved, but undefined.

use nir::AluOp;
use nir::eval::{from_float, to_float};

use super::precision::{
    double_error_scale, error_scale, is_defined, is_ordinary, rounding_error, takes_floats,
};
use crate::{Perturb, PerturbLevel};

const ALWAYS_UP: u32 = 0;
const ALWAYS_DOWN: u32 = 1;

impl Perturb {
    /// Stands for an undefined colour channel or depth. It is black for some seeds and bright for
    /// others.
    pub(crate) fn garbage(self) -> u32 {
        (self.seed & 1) * 1f32.to_bits()
    }

    /// For the step at `position` in the bytecode.
    pub(super) fn at(self, position: usize, is_left_to_hardware: bool) -> Perturbation {
        let moving =
            if is_left_to_hardware { PerturbLevel::Hardware } else { PerturbLevel::Rounding };
        let seed = match self.seed {
            ALWAYS_UP | ALWAYS_DOWN => self.seed,
            // Each step gets a seed of its own.
            other => other.wrapping_add((position as u32) << 8),
        };
        Perturbation {
            seed,
            moves: self.level >= moving,
            wants_ordinary: self.level >= PerturbLevel::Hardware,
            is_always_defined: self.level == PerturbLevel::RoundingThroughNans,
        }
    }
}

/// What is done to the results of one step.
#[derive(Clone, Copy)]
pub(super) struct Perturbation {
    seed: u32,
    /// The step's inexact results are moved.
    moves: bool,
    /// A NaN, an infinity or a denormal is undefined.
    wants_ordinary: bool,
    /// What would be undefined keeps its plain result.
    is_always_defined: bool,
}

/// Scatters the bits of a value and a seed. The factors are just large odd numbers.
#[inline]
fn hash(bits: u32, seed: u32) -> u32 {
    let mixed = (bits ^ seed.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0x9e37_79b1);
    (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35)
}

impl Perturbation {
    /// Moves `value` by the error of a calculation with terms as large as `scale`. Equal values are
    /// treated alike, as they are by a real rounding.
    pub fn nudge(self, value: f32, scale: f32, bits: u8) -> f32 {
        if !self.moves {
            return value;
        }
        value + self.factor(value.to_bits()) * rounding_error(scale, bits)
    }

    /// By how many rounding errors the value with these bits moves, and which way.
    fn factor(self, bits: u32) -> f32 {
        let random = hash(bits, self.seed);
        // From 0.5 to 1.5. Moves of one size could land a shader's hash on the same value in every
        // run.
        let size = 0.5 + (random >> 8 & 0xff) as f32 / 256.0;
        match self.seed {
            ALWAYS_UP => 1.0,
            ALWAYS_DOWN => -1.0,
            _ if random >> 31 == 0 => size,
            _ => -size,
        }
    }

    /// What the operation might give in place of `result`; `None` if that could be anything.
    #[inline]
    pub fn result(self, op: AluOp, bits: u8, srcs: [u64; 4], result: u64) -> Option<u64> {
        self.moved(op, bits, srcs, result).or(self.is_always_defined.then_some(result))
    }

    #[inline]
    fn moved(self, op: AluOp, bits: u8, srcs: [u64; 4], result: u64) -> Option<u64> {
        if !is_defined(op, bits, srcs) {
            return None;
        }
        if !self.wants_ordinary || !takes_floats(op) {
            return Some(result);
        }
        if bits == 64 {
            return self.moved_double(op, srcs, result);
        }
        let value = to_float(result, bits);
        // The fraction of a tiny negative number rounds to 1, which some chips give and others stay
        // below.
        if op == AluOp::Ffract && value == 1.0 {
            return None;
        }
        let Some(scale) = error_scale(op, srcs.map(|src| to_float(src, bits)), value) else {
            return Some(result);
        };
        is_ordinary(value).then(|| from_float(self.nudge(value, scale, bits), bits))
    }

    fn moved_double(self, op: AluOp, srcs: [u64; 4], result: u64) -> Option<u64> {
        let value = f64::from_bits(result);
        if op == AluOp::Ffract && value == 1.0 {
            return None;
        }
        let Some(scale) = double_error_scale(op, srcs, value) else { return Some(result) };
        let factor = if self.moves { self.factor((result ^ result >> 32) as u32) } else { 0.0 };
        let moved = value + f64::from(factor * rounding_error(1.0, 64)) * scale.abs();
        value.is_finite().then_some(moved.to_bits())
    }
}
