//! Sorts the loads and stores of each block into groups that may be merged freely.
//!
//! A group's loads can all happen at its first, and its stores at its last, because nothing in between may touch
//! the same memory.

use rustc_hash::FxHashMap;

use crate::analysis::address::{Address, Space, Stem, is_fence};
use crate::{Function, Node, Region, Value};

/// More groups than this in writable memory close the oldest, which keeps the pass linear.
const MAX_OPEN: usize = 32;

/// Accesses with one stem, all loads or all stores, in program order.
pub type Group = Vec<(Value, Address)>;

#[derive(Default)]
struct Grouper {
    groups: Vec<Group>,
    read_only: FxHashMap<Stem, usize>,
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
                node.regions().for_each(|inner| self.region(func, inner));
                continue;
            };
            let instr = &func[*value];
            if instr.intrinsic().is_none_or(|(intrinsic, _)| intrinsic.io_mode().is_some()) {
                continue;
            }
            match Address::of(func, instr) {
                Some(address) => self.add(*value, address),
                None if is_fence(instr) => self.writable.clear(),
                None => {}
            }
        }
        self.end_block();
    }

    fn add(&mut self, value: Value, address: Address) {
        let fresh = self.groups.len();
        let group = match address.stem.space {
            Space::ReadOnly => *self.read_only.entry(address.stem).or_insert(fresh),
            _ => self.writable_group(&address).unwrap_or_else(|| {
                self.writable.drain(..self.writable.len().saturating_sub(MAX_OPEN));
                self.writable.push(fresh);
                fresh
            }),
        };
        self.groups.resize_with(self.groups.len().max(group + 1), Group::new);
        self.groups[group].push((value, address));
    }

    /// Closes the groups that the access conflicts with, and gives the one that it belongs to.
    fn writable_group(&mut self, address: &Address) -> Option<usize> {
        let is_store = address.stored.is_some();
        let is_own =
            |first: &Address| first.stem == address.stem && first.stored.is_some() == is_store;
        self.writable.retain(|group| {
            let first = &self.groups[*group][0].1;
            let may_overlap = first.stem == address.stem || first.stem.may_overlap(&address.stem);
            is_own(first) || !may_overlap || (!is_store && first.stored.is_none())
        });
        self.writable.iter().copied().find(|group| is_own(&self.groups[*group][0].1))
    }
}
