//! Hands out spill slots, a dword each, and reuses those whose value has died.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

#[derive(Default)]
pub struct Slots {
    pub count: u32,
    /// By size: the place until which each run of slots is needed, and its first slot.
    taken: BTreeMap<usize, BinaryHeap<Reverse<(u32, u32)>>>,
}

impl Slots {
    /// `size` slots that nothing else has had or will have.
    pub fn fresh(&mut self, size: usize) -> u32 {
        self.count += size as u32;
        self.count - size as u32
    }

    pub fn can_reuse(&self, size: usize, from: u32) -> bool {
        self.taken
            .get(&size)
            .and_then(BinaryHeap::peek)
            .is_some_and(|Reverse((until, _))| *until < from)
    }

    /// `size` slots for the places `from..=until`. Calls must come in the order of `from`.
    pub fn take(&mut self, size: usize, from: u32, until: u32) -> u32 {
        let reused = self.can_reuse(size, from).then(|| self.taken.get_mut(&size)?.pop()).flatten();
        let first = reused.map_or_else(|| self.fresh(size), |Reverse((_, first))| first);
        self.taken.entry(size).or_default().push(Reverse((until, first)));
        first
    }
}
