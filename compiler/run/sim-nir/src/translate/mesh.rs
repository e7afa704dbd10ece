//! The counts that a task or mesh shader leaves for its stage: the size of a launch or a meshlet.
//!
//! Each invocation keeps them in private memory, and the stage reads those of the first.

use nir::Instr;

use super::Translator;
use crate::bytecode::{Place, Scalar, Space, ZERO};

const COUNTS: u32 = 3;

impl Translator<'_> {
    /// They are zero until the shader sets them.
    pub(super) fn declare_counts(&mut self) {
        if !self.shader.stage().is_mesh_shading() {
            return;
        }
        self.code.counts_word = Some(self.code.private_words);
        self.code.private_words += COUNTS;
        self.store_counts(&[ZERO.into(); COUNTS as usize]);
    }

    pub(super) fn set_counts(&mut self, instr: &Instr) -> Vec<Scalar> {
        let counts: Vec<Scalar> = instr.srcs.iter().flat_map(|&src| self.scalars(src)).collect();
        self.store_counts(&counts);
        Vec::new()
    }

    fn store_counts(&mut self, counts: &[Scalar]) {
        let Some(first) = self.code.counts_word else { return };
        for (word, &count) in (first..).zip(counts) {
            self.store(Place::at(Space::Private, 4 * word), 4, count);
        }
    }
}
