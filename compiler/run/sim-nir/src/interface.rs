//! How stages hand each other inputs and outputs: in records that have four words for each slot of the pipeline.

use std::collections::BTreeSet;

use core_pipeline::Slot;
use nir::{Mode, Shader};

/// 32 bits, or nothing defined.
pub type Word = Option<u32>;

/// More than any array of slots can cover.
const MAX_RANGE: u32 = 256;

/// The slots that a shader's inputs or outputs cover, whether they are variables or intrinsics by now.
pub fn slots_of(shader: &Shader, mode: Mode) -> BTreeSet<Slot> {
    let mut slots = BTreeSet::new();
    let mut add = |first: Option<Slot>, count: u32| {
        slots.extend(
            first
                .into_iter()
                .flat_map(|first| (0..count.clamp(1, MAX_RANGE)).map(move |at| first.offset(at))),
        );
    };
    for function in &shader.functions {
        function.for_each_instr(|_, instr| match instr.op {
            nir::Op::Deref(nir::Deref::Var(var)) if shader.variables[var].mode == mode => {
                add(shader.variables[var].location, shader.variables[var].slot_count());
            }
            nir::Op::Intrinsic(intrinsic, indices) if intrinsic.io_mode() == Some(mode) => {
                add(indices.slot, indices.range);
            }
            _ => {}
        });
    }
    slots
}

/// Sorted, so that the slots of an array stay together.
pub struct Interface(Vec<Slot>);

impl Interface {
    pub fn new(shaders: &[&Shader]) -> Self {
        let used = shaders.iter().flat_map(|shader| {
            [Mode::ShaderIn, Mode::ShaderOut].map(|mode| slots_of(shader, mode))
        });
        let mut slots: BTreeSet<Slot> = used.flatten().collect();
        slots.insert(Slot::Position);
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
        if let Some(first) = self.word(slot) {
            record[first..first + 4].iter_mut().zip(words).for_each(|(word, value)| *word = value);
        }
    }
}
