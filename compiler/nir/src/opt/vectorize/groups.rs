//! Sorts the loads and stores of each block into groups that may be merged freely.
//!
//! A group's loads can all happen at its first, and its stores at its last, because nothing in
//! between may touch the same memory.

use rustc_hash::FxHashMap;

use crate::analysis::address::{Address, Space, Stem, is_fence};
use crate::{Function, Node, Region, Value};

/// More groups than this in writable memory close the oldest, which keeps the pass linear.
const MAX_OPEN: usize = 32;

/// A load or a store, and what it touches.
#[derive(Clone, Copy)]
pub struct Member {
    pub value: Value,
    pub address: Address,
}

/// Accesses with one stem, all loads or all stores, all of dwords or all smaller, in program order.
pub type Group = Vec<Member>;

#[derive(Default)]
struct Grouper {
    groups: Vec<Group>,
    /// The groups that later accesses may still join. Nothing but the block's end closes one in
    /// read-only memory.
    read_only: FxHashMap<(Stem, bool), usize>,
    writable: Vec<usize>,
}

pub fn find(func: &Function) -> Vec<Group> {
    let mut grouper = Grouper::default();
    grouper.region(func, &func.body);
    grouper.groups
}

impl Grouper {
    fn end_block(&mut self) {
        self.read_only.clear();
        self.writable.clear();
    }

    fn region(&mut self, func: &Function, region: &Region) {
        self.end_block();
        for node in &region.nodes {
            let Node::Instr(value) = node else {
                for inner in node.regions() {
                    self.region(func, inner);
                }
                continue;
            };
            let instr = &func[*value];
            // Inputs and outputs stay scalar.
            if instr.intrinsic().is_none_or(|(intrinsic, _)| intrinsic.io_mode().is_some()) {
                continue;
            }
            match Address::of_any_size(func, instr) {
                Some(address) => self.add(*value, address),
                None if is_fence(instr) => self.writable.clear(),
                None => {}
            }
        }
        self.end_block();
    }

    fn add(&mut self, value: Value, address: Address) {
        let new_group = self.groups.len();
        let group = if address.stem.space == Space::ReadOnly {
            *self.read_only.entry((address.stem, address.is_small())).or_insert(new_group)
        } else if let Some(group) = self.writable_group(&address) {
            group
        } else {
            self.writable.drain(..self.writable.len().saturating_sub(MAX_OPEN));
            self.writable.push(new_group);
            new_group
        };
        if group == new_group {
            self.groups.push(Group::new());
        }
        self.groups[group].push(Member { value, address });
    }

    /// Closes the groups that the access conflicts with, and gives the one that it belongs to.
    fn writable_group(&mut self, address: &Address) -> Option<usize> {
        let kind = |it: &Address| (it.stem, it.is_store(), it.is_small());
        let is_own = |first: &Address| kind(first) == kind(address);
        self.writable.retain(|&group| {
            let first = &self.groups[group][0].address;
            let may_overlap = first.stem == address.stem || first.stem.may_overlap(&address.stem);
            let conflicts = may_overlap && (first.is_store() || address.is_store());
            is_own(first) || !conflicts
        });
        self.writable.iter().copied().find(|&group| is_own(&self.groups[group][0].address))
    }
}
