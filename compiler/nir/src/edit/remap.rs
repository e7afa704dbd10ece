//! Replaces the uses of a value.
//!
//! There are no lists of uses. Definitions come before their uses in walk order, so one walk can
//! note a replacement and apply it to every later source.

use crate::{Function, Src, Value, ValueMap};

/// The values that have been replaced so far.
#[derive(Default)]
pub struct Remap(ValueMap<Option<Src>>);

impl Remap {
    /// Later sources are to read `new` in place of `old`, which is a value of `func`.
    pub fn set(&mut self, func: &Function, old: Value, new: Src) {
        // A walk that replaces nothing allocates nothing.
        if self.0.is_empty() {
            self.0 = func.value_map();
        }
        self.0[old] = Some(new);
    }

    /// Like [`Remap::set`], where `new` has the same components as `old` in the same order.
    pub fn rename(&mut self, func: &Function, old: Value, new: Value) {
        self.set(func, old, Src::new(new, 4));
    }

    /// Components past the replacement's swizzle keep their numbers, which lets a long vector
    /// replace another.
    #[inline]
    pub fn apply(&self, src: &mut Src) {
        if let Some(Some(new)) = self.0.get(src.value) {
            src.value = new.value;
            for channel in &mut src.swizzle[..usize::from(src.components)] {
                *channel = new.swizzle.get(usize::from(*channel)).copied().unwrap_or(*channel);
            }
        }
    }

    #[inline]
    pub fn apply_all(&self, srcs: &mut [Src]) {
        if self.0.is_empty() {
            return;
        }
        for src in srcs {
            self.apply(src);
        }
    }
}
