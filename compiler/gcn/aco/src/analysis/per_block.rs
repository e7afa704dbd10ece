//! A list for each block, all in one allocation.

use std::ops::{Index, IndexMut, Range};

use cranelift_entity::PrimaryMap;

use crate::BlockId;

pub struct PerBlock<T> {
    items: Vec<T>,
    ranges: PrimaryMap<BlockId, Range<usize>>,
}

impl<T> Default for PerBlock<T> {
    fn default() -> Self {
        Self { items: Vec::new(), ranges: PrimaryMap::new() }
    }
}

impl<T> PerBlock<T> {
    /// Adds the list of the next block.
    pub fn push(&mut self, items: impl Iterator<Item = T>) -> &mut [T] {
        let start = self.items.len();
        self.items.extend(items);
        self.ranges.push(start..self.items.len());
        &mut self.items[start..]
    }

    /// `None` until the block's list has been added.
    pub fn get(&self, block: BlockId) -> Option<&[T]> {
        let range = self.ranges.get(block)?;
        Some(&self.items[range.clone()])
    }

    /// All the lists, one after the other.
    pub fn into_items(self) -> impl Iterator<Item = T> {
        self.items.into_iter()
    }
}

impl<T> Index<BlockId> for PerBlock<T> {
    type Output = [T];

    fn index(&self, block: BlockId) -> &[T] {
        &self.items[self.ranges[block].clone()]
    }
}

impl<T> IndexMut<BlockId> for PerBlock<T> {
    fn index_mut(&mut self, block: BlockId) -> &mut [T] {
        &mut self.items[self.ranges[block].clone()]
    }
}
