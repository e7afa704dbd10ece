//! The one way to change part of a signal's value.
//!
//! Leptos's own `write` and `update` lock the signal while the change is worked out, and the page
//! dies if anything reads it meanwhile. Memos make that easy to miss, so clippy.toml forbids both.

use leptos::prelude::*;

pub trait Edit<T> {
    /// Changes a copy, and stores that if it differs. Does nothing to a signal whose pane has gone.
    fn edit(self, change: impl FnOnce(&mut T));
}

impl<T: Clone + PartialEq + Send + Sync + 'static> Edit<T> for RwSignal<T> {
    fn edit(self, change: impl FnOnce(&mut T)) {
        let Some(mut value) = self.try_get_untracked() else { return };
        untrack(|| change(&mut value));
        if self.with_untracked(|old| *old != value) {
            self.set(value);
        }
    }
}
