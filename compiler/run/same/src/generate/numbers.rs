//! Random numbers. No one distribution both keeps a shader's loops and indices in range and reaches
//! its corners, so each round has a style.

use fastrand::Rng;
use half::f16;
use nir::{BaseType, ScalarType};

use super::Constants;
use crate::layout::Role;

/// Sums and products of these are exact, and often equal, which tells `<` from `<=`.
const COARSE_FLOATS: [f32; 8] = [0.0, 1.0, -1.0, 0.5, -0.5, 2.0, 0.25, 1.0];

#[derive(Clone, Copy, PartialEq)]
enum Floats {
    /// From 0 to 1, with matrices near the identity, so that coordinates stay in view.
    Tame,
    /// From 0 to 4.
    Positive,
    /// From -2 to 2.
    Signed,
    /// Of either sign, from about 0.01 to 1000.
    Wide,
    Coarse,
    /// Half of them are the shaders' own constants, or near one.
    FromCode,
}

#[derive(Clone, Copy, PartialEq)]
enum Integers {
    /// From 0 to 2, as flags and modes are.
    Tiny,
    /// Below 8, as the indices of short arrays are.
    Small,
    /// Up to a few hundred, as counts of invocations are, and sometimes negative.
    Medium,
    /// Half of them are the shaders' own constants, or next to one.
    FromCode,
    /// Any bits, as packed data and seeds have.
    Bits,
    /// The bits of floats, which raw buffers hold.
    FloatBits,
}

/// The rounds go through these again and again. The likeliest to run well come first.
const STYLES: [(Floats, Integers); 16] = [
    (Floats::Tame, Integers::Small),
    (Floats::Signed, Integers::Medium),
    (Floats::Coarse, Integers::Tiny),
    (Floats::FromCode, Integers::FromCode),
    (Floats::Positive, Integers::Medium),
    (Floats::Signed, Integers::Tiny),
    (Floats::Wide, Integers::Small),
    (Floats::Signed, Integers::Bits),
    (Floats::Tame, Integers::FromCode),
    (Floats::FromCode, Integers::Small),
    (Floats::Coarse, Integers::Medium),
    (Floats::Positive, Integers::FloatBits),
    (Floats::Signed, Integers::FromCode),
    (Floats::Tame, Integers::Tiny),
    (Floats::FromCode, Integers::Medium),
    (Floats::Wide, Integers::FromCode),
];

#[derive(Clone)]
pub struct Numbers<'a> {
    pub rng: Rng,
    /// Numbers that fit the dispatch, which some shaders work only with.
    pub counts: [u32; 3],
    floats: Floats,
    integers: Integers,
    constants: &'a Constants,
}

impl<'a> Numbers<'a> {
    pub fn for_round(round: u32, constants: &'a Constants) -> Self {
        let (floats, integers) = STYLES[round as usize % STYLES.len()];
        Self { rng: Rng::with_seed(round.into()), counts: [0; 3], floats, integers, constants }
    }

    /// Another sequence in the same style.
    pub fn fork(&mut self) -> Self {
        Self { rng: self.rng.fork(), ..*self }
    }

    pub fn is_extreme(&self) -> bool {
        !matches!(self.integers, Integers::Tiny | Integers::Small) || self.floats == Floats::Wide
    }

    /// Whether the round's floats are meant to arrive exactly as they are, which filtering and
    /// interpolation would prevent.
    pub fn wants_exact_values(&self) -> bool {
        matches!(self.floats, Floats::Coarse | Floats::FromCode)
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize]
    }

    pub fn between(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.rng.f32()
    }

    pub fn float(&mut self, role: Role) -> f32 {
        match (self.floats, role) {
            (Floats::Tame, Role::InMatrix { is_on_diagonal }) => {
                f32::from(is_on_diagonal) + self.between(-0.15, 0.15)
            }
            (Floats::Tame, _) => self.between(0.0, 1.0),
            (Floats::Positive, _) => self.between(0.0, 2.0) * self.between(0.0, 2.0),
            (Floats::Signed, _) => self.between(-2.0, 2.0),
            (Floats::Wide, _) => {
                self.pick(&[1.0, 1.0, -1.0]) * libm::exp2f(self.between(-7.0, 10.0))
            }
            (Floats::Coarse, _) => self.pick(&COARSE_FLOATS),
            (Floats::FromCode, _) => match self.constants.floats.pick(&mut self.rng) {
                Some(bits) if self.rng.bool() => {
                    f32::from_bits(bits) * self.pick(&[1.0, 1.0, 1.0, 1.0, -1.0, 0.999, 1.001, 1.5])
                }
                _ => self.between(-1.0, 1.5),
            },
        }
    }

    fn integer(&mut self, is_signed: bool, role: Role) -> u32 {
        // A number that stands alone is more likely a count than data.
        let is_data = role != Role::Single || self.one_in(4);
        match self.integers {
            Integers::Tiny => self.rng.u32(..=2),
            Integers::Small => self.rng.u32(..8),
            Integers::FromCode => match self.constants.integers.pick(&mut self.rng) {
                Some(bits) if self.rng.bool() => {
                    bits.saturating_add_signed(self.pick(&[0, 0, 1, -1]))
                }
                _ => self.rng.u32(..8),
            },
            Integers::Bits if is_data => self.rng.u32(..),
            Integers::FloatBits if is_data => self.between(-2.0, 2.0).to_bits(),
            Integers::Medium if !is_data && self.rng.bool() => {
                let counts = self.counts;
                self.pick(&counts)
            }
            _ => {
                let bound = self.pick(&[16, 64, 300]);
                let size = self.rng.u32(..bound);
                if is_signed && self.one_in(4) { size.wrapping_neg() } else { size }
            }
        }
    }

    /// A number of any type. Bits beyond its size may be set.
    pub fn bits(&mut self, scalar: ScalarType, role: Role) -> u64 {
        match (scalar.base, scalar.bits) {
            (BaseType::Float, 16) => f16::from_f32(self.float(role)).to_bits().into(),
            (BaseType::Float, 64) => f64::from(self.float(role)).to_bits(),
            (BaseType::Float, _) => self.float(role).to_bits().into(),
            (BaseType::Bool, _) => self.rng.bool().into(),
            (_, 64) if self.integers == Integers::Bits => self.rng.u64(..),
            (BaseType::Int, _) => i64::from(self.integer(true, role) as i32) as u64,
            (BaseType::Uint, _) => self.integer(false, role).into(),
        }
    }
}
