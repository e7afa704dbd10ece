//! The constants in the two pipelines' code. Chance would never hit the 12345 that a branch waits
//! for, nor the very value at which `<` and `<=` part, so some data is drawn from these.

use std::collections::BTreeSet;

use fastrand::Rng;
use nir::{BaseType, Op};

use crate::side::Side;

/// Bits are taken for a float if they make one of such a size, and else for an integer.
const USUAL_FLOATS: std::ops::Range<f32> = 1e-12..1e12;

/// Lists of constants, none of them empty. Each list is as likely to be drawn from, so that the
/// few constants that matter most are not lost among the rest.
#[derive(Default)]
pub struct Pools(Vec<Vec<u32>>);

impl Pools {
    pub fn pick(&self, rng: &mut Rng) -> Option<u32> {
        if self.0.is_empty() {
            return None;
        }
        // A range of `usize` would give other numbers in wasm.
        let pool = &self.0[rng.u32(..self.0.len() as u32) as usize];
        Some(pool[rng.u32(..pool.len() as u32) as usize])
    }
}

#[derive(Default)]
pub struct Constants {
    pub floats: Pools,
    pub integers: Pools,
}

#[derive(Default)]
struct Found {
    all: BTreeSet<u32>,
    compared: BTreeSet<u32>,
}

impl Constants {
    pub fn of(sides: &[Side; 2]) -> Self {
        let [first, second] = sides.each_ref().map(find);
        let lists = [
            &first.all | &second.all,
            &first.compared | &second.compared,
            // What only one side has is likely to be what was edited.
            &first.all ^ &second.all,
            &first.compared ^ &second.compared,
        ];
        let mut constants = Self::default();
        for list in lists {
            let is_float = |bits: &u32| USUAL_FLOATS.contains(&f32::from_bits(*bits).abs());
            let floats = list.iter().copied().filter(|bits| is_float(bits) || *bits == 0);
            constants.floats.0.push(floats.collect());
            constants.integers.0.push(list.into_iter().filter(|bits| !is_float(bits)).collect());
        }
        constants.floats.0.retain(|pool| !pool.is_empty());
        constants.integers.0.retain(|pool| !pool.is_empty());
        constants
    }
}

fn find(side: &Side) -> Found {
    let mut found = Found::default();
    for shader in side.own_shaders() {
        let function = shader.main();
        function.for_each_instr(|_, instr| {
            // The indices of derefs would crowd out the rest.
            if matches!(instr.op, Op::Deref(_)) {
                return;
            }
            let compares = instr.alu().is_some_and(|op| op.info().output.base == BaseType::Bool);
            let scalars = instr.srcs.iter().flat_map(|src| src.scalars());
            for scalar in scalars.filter(|&scalar| function.bits(scalar) == 32) {
                let Some(bits) = function.constant(scalar) else { continue };
                found.all.insert(bits as u32);
                if compares {
                    found.compared.insert(bits as u32);
                }
            }
        });
    }
    found
}
