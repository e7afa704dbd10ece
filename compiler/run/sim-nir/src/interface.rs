//! How stages hand each other inputs and outputs.
//!
//! A *record* holds the values of one vertex: four words for each slot that any stage of the
//! pipeline uses. All stages lay records out alike, so one's outputs are the next one's inputs.

use std::collections::BTreeSet;

use core_pipeline::Slot;
use nir::{Mode, Shader};

/// 32 bits, or nothing defined.
pub type Word = Option<u32>;

/// More than any array of slots can cover.
const MAX_RANGE: u32 = 256;

/// The slots that a shader's inputs or outputs cover, whether they are variables or intrinsics by
/// now.
pub fn slots_of(shader: &Shader, mode: Mode) -> BTreeSet<Slot> {
    let mut slots = BTreeSet::new();
    let mut add = |first: Option<Slot>, count: u32| {
        let Some(first) = first else { return };
        slots.extend((0..count.clamp(1, MAX_RANGE)).map(|at| first.offset(at)));
    };
    for function in &shader.functions {
        function.for_each_instr(|_, instr| match instr.op {
            nir::Op::Deref(nir::Deref::Var(var)) if shader.variables[var].mode == mode => {
                let variable = &shader.variables[var];
                add(variable.location, variable.slot_count());
            }
            nir::Op::Intrinsic(intrinsic, indices) if intrinsic.io_mode() == Some(mode) => {
                add(indices.slot, indices.range);
            }
            _ => {}
        });
    }
    slots
}

/// The slots of a record. They are sorted, so that those of an array stay together.
pub struct Interface(Vec<Slot>);

impl Interface {
    pub fn new(shaders: &[&Shader]) -> Self {
        // The rasteriser reads a position, whether or not a shader writes one.
        let mut slots = BTreeSet::from([Slot::Position]);
        for shader in shaders {
            slots.extend(slots_of(shader, Mode::ShaderIn));
            slots.extend(slots_of(shader, Mode::ShaderOut));
        }
        Self(slots.into_iter().collect())
    }

    /// The length of a record.
    pub fn words(&self) -> usize {
        4 * self.0.len()
    }

    /// Where a slot starts in a record, if some stage uses it.
    pub fn word(&self, slot: Slot) -> Option<usize> {
        self.0.binary_search(&slot).ok().map(|index| 4 * index)
    }

    pub fn read(&self, record: &[Word], slot: Slot) -> [Word; 4] {
        self.word(slot).map_or([None; 4], |first| std::array::from_fn(|at| record[first + at]))
    }

    pub fn write(&self, record: &mut [Word], slot: Slot, words: impl IntoIterator<Item = Word>) {
        let Some(first) = self.word(slot) else { return };
        for (word, value) in record[first..first + 4].iter_mut().zip(words) {
            *word = value;
        }
    }
}
