//! A list for each block, all in one allocation.

use std::ops::{Index, IndexMut, Range};

use crate::BlockId;

pub struct PerBlock<T> {
    items: Vec<T>,
    /// Where each block's items end.
    ends: Vec<usize>,
}

impl<T> Default for PerBlock<T> {
    fn default() -> Self {
        Self { items: Vec::new(), ends: Vec::new() }
    }
}

impl<T> PerBlock<T> {
    /// Adds the list of the next block.
    pub fn push(&mut self, items: impl Iterator<Item = T>) -> &mut [T] {
        let start = self.items.len();
        self.items.extend(items);
        self.ends.push(self.items.len());
        &mut self.items[start..]
    }

    /// `None` until the block's list has been added.
    pub fn get(&self, block: BlockId) -> Option<&[T]> {
        (block.index() < self.ends.len()).then(|| &self[block])
    }

    /// All the lists, one after the other.
    pub fn into_items(self) -> impl Iterator<Item = T> {
        self.items.into_iter()
    }

    fn range(&self, block: BlockId) -> Range<usize> {
        block.index().checked_sub(1).map_or(0, |previous| self.ends[previous])
            ..self.ends[block.index()]
    }
}

impl<T> Index<BlockId> for PerBlock<T> {
    type Output = [T];

    fn index(&self, block: BlockId) -> &[T] {
        &self.items[self.range(block)]
    }
}

impl<T> IndexMut<BlockId> for PerBlock<T> {
    fn index_mut(&mut self, block: BlockId) -> &mut [T] {
        let range = self.range(block);
        &mut self.items[range]
    }
}
