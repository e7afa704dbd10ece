//! Hands out spill slots, a dword each, and reuses those whose value has died.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::analysis::lifetimes::Position;

#[derive(Default)]
pub struct Slots {
    pub count: u32,
    /// By size: the position until which each run of slots is needed, and its first slot. The run
    /// that is free soonest is on top.
    taken: BTreeMap<usize, BinaryHeap<Reverse<(Position, u32)>>>,
}

impl Slots {
    /// `size` slots that nothing else has had or will have.
    pub fn fresh(&mut self, size: usize) -> u32 {
        let first = self.count;
        self.count += size as u32;
        first
    }

    pub fn can_reuse(&self, size: usize, from: Position) -> bool {
        let soonest = self.taken.get(&size).and_then(BinaryHeap::peek);
        soonest.is_some_and(|&Reverse((until, _))| until < from)
    }

    /// `size` slots for the positions `from..=until`. Calls must come in the order of `from`.
    pub fn take(&mut self, size: usize, from: Position, until: Position) -> u32 {
        let first = if self.can_reuse(size, from)
            && let Some(Reverse((_, first))) = self.taken.entry(size).or_default().pop()
        {
            first
        } else {
            self.fresh(size)
        };
        self.taken.entry(size).or_default().push(Reverse((until, first)));
        first
    }
}
