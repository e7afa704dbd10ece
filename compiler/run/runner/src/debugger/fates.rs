//! Finds the pass that removed the code of an operation in the source.
//!
//! An instruction lives on in those that are made from it, and in those that it is merged into. So
//! an operation is gone with the first pass after which none of its descendants is left.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use core_listing::{InstrId, Lineage};
use nir::{Op, Shader};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fate {
    pass: &'static str,
    /// The pass worked its value out.
    is_folded: bool,
}

impl Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let how = if self.is_folded { ", which made a constant of it" } else { "" };
        write!(f, "optimised away in {}{how}", self.pass)
    }
}

/// When each instruction of a stage was there. A time is an index into `passes`.
#[derive(Default)]
pub struct Sightings {
    /// Those that changed the stage, in order.
    passes: Vec<&'static str>,
    /// Only of instructions that do some work.
    last_seen: FxHashMap<InstrId, usize>,
    first_seen_as_constant: FxHashMap<InstrId, usize>,
}

impl Sightings {
    /// Takes the stage as a pass has left it.
    pub fn add(&mut self, pass: &'static str, shader: &Shader) {
        let now = self.passes.len();
        self.passes.push(pass);
        shader.main().for_each_instr(|_, instr| match instr.op {
            Op::Const(_) => {
                self.first_seen_as_constant.entry(instr.id).or_insert(now);
            }
            Op::Alu(op) if op.is_copy() => {}
            Op::Undef | Op::Deref(_) => {}
            _ => {
                self.last_seen.insert(instr.id, now);
            }
        });
    }

    /// Takes pairs of an operation and an instruction that does its work, and gives the fate of
    /// each operation that the last NIR lacks.
    pub fn fates(
        &self,
        lineage: &Lineage,
        instructions: impl Iterator<Item = (u32, InstrId)>,
    ) -> FxHashMap<u32, Fate> {
        let last_descendants = self.last_descendants(lineage);
        let mut foldings: FxHashMap<InstrId, usize> = FxHashMap::default();
        for (&constant, &time) in &self.first_seen_as_constant {
            for ancestor in lineage.ancestors(constant) {
                let latest = foldings.entry(ancestor).or_default();
                *latest = time.max(*latest);
            }
        }

        // For each operation: when it was first missing, and whether a constant took its place.
        let mut ends: FxHashMap<u32, (usize, bool)> = FxHashMap::default();
        for (operation, id) in instructions {
            let Some(&last) = last_descendants.get(&id) else { continue };
            let end = (last + 1, foldings.get(&id) == Some(&(last + 1)));
            let latest = ends.entry(operation).or_insert(end);
            *latest = end.max(*latest);
        }
        let fate = |(operation, (time, is_folded)): (u32, (usize, bool))| {
            Some((operation, Fate { pass: self.passes.get(time)?, is_folded }))
        };
        ends.into_iter().filter_map(fate).collect()
    }

    /// For each instruction, when it or a descendant was last seen.
    fn last_descendants(&self, lineage: &Lineage) -> FxHashMap<InstrId, usize> {
        let mut latest_first: Vec<_> = self.last_seen.iter().collect();
        latest_first.sort_by_key(|&(_, time)| Reverse(time));
        let mut times = FxHashMap::default();
        for (&id, &time) in latest_first {
            let mut pending = vec![id];
            while let Some(id) = pending.pop() {
                if let std::collections::hash_map::Entry::Vacant(unknown) = times.entry(id) {
                    unknown.insert(time);
                    pending.extend(lineage.parents(id));
                }
            }
        }
        times
    }
}
