//! A part of the layout that the log may leave open.

use itertools::Itertools;

/// The most layouts that are tried for one shader.
pub const MOST_OPTIONS: usize = 256;

#[derive(Clone)]
pub struct Choice<T> {
    /// The likeliest first.
    pub options: Vec<T>,
    /// Why the truth may be none of them. Without a doubt, code that is wrong under every option
    /// is wrong.
    pub doubt: Option<String>,
}

impl<T: Clone> Choice<T> {
    pub fn certain(only: T) -> Self {
        Self { options: vec![only], doubt: None }
    }

    /// `options` are all that are possible.
    pub fn one_of(options: impl IntoIterator<Item = T>) -> Self {
        let mut options = options.into_iter();
        let first = options.by_ref().take(MOST_OPTIONS).collect();
        let doubt = options.next().map(|_| format!("the log allows over {MOST_OPTIONS} layouts"));
        Self { options: first, doubt }
    }

    pub fn guess(options: impl IntoIterator<Item = T>, doubt: String) -> Self {
        Self { doubt: Some(doubt), ..Self::one_of(options) }
    }

    /// Every pair of an option of this and one of `other`.
    pub fn and<U: Clone, V: Clone>(self, other: Choice<U>, join: impl Fn(T, U) -> V) -> Choice<V> {
        let pairs = self.options.into_iter().cartesian_product(other.options);
        let mut both = Choice::one_of(pairs.map(|(first, second)| join(first, second)));
        both.doubt = self.doubt.or(other.doubt).or(both.doubt);
        both
    }

    /// Leaves out the options for which `change` gives nothing.
    pub fn filter_map<U>(self, change: impl FnMut(T) -> Option<U>) -> Choice<U> {
        Choice { options: self.options.into_iter().filter_map(change).collect(), doubt: self.doubt }
    }
}

impl<T: Clone> Choice<Vec<T>> {
    /// Which things of the source are in `count` places of the code, in their order. `needed` are
    /// those that our optimiser has left, and `declared` all that Mesa's may have.
    pub fn in_order(count: usize, needed: &[T], declared: &[T], doubt: String) -> Self {
        if needed.len() == count {
            return Self::certain(needed.to_vec());
        }
        let subsets = [needed, declared].map(|all| all.iter().cloned().combinations(count));
        Self::guess(subsets.into_iter().flatten(), doubt)
    }

    pub fn followed_by(self, other: Self) -> Self {
        self.and(other, |first, second| [first, second].concat())
    }
}
