//! What a [`Doubt`] makes of each result.

use nir::AluOp;
use nir::eval::{from_float, to_float};

use super::precision::{error_scale, is_defined, is_ordinary, rounding_error, takes_floats};
use crate::{Doubt, Liberties};

impl Doubt {
    /// Stands for an undefined colour channel or depth. It is black for some seeds and bright for others.
    pub(crate) fn garbage(self) -> u32 {
        (self.seed & 1) * 1f32.to_bits()
    }

    /// For the step at `position` on the tape.
    pub(super) fn at(self, position: usize, is_left_to_hardware: bool) -> StepDoubt {
        let moves = self.liberties
            >= if is_left_to_hardware { Liberties::Hardware } else { Liberties::Rounding };
        let seed =
            if self.seed < 2 { self.seed } else { self.seed.wrapping_add((position as u32) << 8) };
        StepDoubt { seed, moves, wants_ordinary: self.liberties >= Liberties::Hardware }
    }
}

#[derive(Clone, Copy)]
pub(super) struct StepDoubt {
    seed: u32,
    /// The step's inexact results are moved.
    moves: bool,
    /// A NaN, an infinity or a denormal is undefined.
    wants_ordinary: bool,
}

impl StepDoubt {
    /// Moves `value` by the error of a calculation with terms as large as `scale`. Equal values are treated alike.
    pub fn nudge(self, value: f32, scale: f32, bits: u8) -> f32 {
        if !self.moves {
            return value;
        }
        let mixed =
            (value.to_bits() ^ self.seed.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0x9e37_79b1);
        let mixed = (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35);
        // Steps of one size could land a hash on the same value in every run.
        let size = 0.5 + (mixed >> 8 & 0xff) as f32 / 256.0;
        let factor = match self.seed {
            0 => 1.0,
            1 => -1.0,
            _ if mixed >> 31 == 0 => size,
            _ => -size,
        };
        value + factor * rounding_error(scale, bits)
    }

    /// What the operation might give in place of `result`; `None` if that could be anything.
    #[inline]
    pub fn result(self, op: AluOp, bits: u8, srcs: [u64; 4], result: u64) -> Option<u64> {
        if !is_defined(op, bits, srcs) {
            return None;
        }
        if !self.wants_ordinary || !takes_floats(op) {
            return Some(result);
        }
        let value = to_float(result, bits);
        // The fraction of a tiny negative number rounds to 1, which some chips give and others stay below.
        if op == AluOp::Ffract && value == 1.0 {
            return None;
        }
        let Some(scale) = error_scale(op, srcs.map(|src| to_float(src, bits)), value) else {
            return Some(result);
        };
        is_ordinary(value).then(|| from_float(self.nudge(value, scale, bits), bits))
    }
}
