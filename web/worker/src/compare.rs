//! Makes the listing for a pane that shows a diff, be it of our own output or of a log.

use core_listing::Listing;
use model::diff::{self, Program, Relation};
use model::lazy_listing::{Comparison, LazyListing};

/// `comparison` has the labels and the figures, and gets the changes.
pub fn diff_listing(
    old: Program,
    new: Program,
    relation: Relation,
    comparison: Comparison,
) -> LazyListing {
    let (both, changes) = diff::compare(old, new, relation);
    let comparison = Comparison { changes, ..comparison };
    LazyListing { comparison: Some(comparison), ..LazyListing::new(&both) }
}

/// The listing as it is, where there is nothing to compare it with.
pub fn uncompared(listing: &Listing, why: &str) -> LazyListing {
    let comparison = Comparison { remarks: vec![why.to_owned()], ..Comparison::default() };
    LazyListing { comparison: Some(comparison), ..LazyListing::new(listing) }
}

/// The name, the old value and the new value of each figure that both have, and that differs.
pub fn differing(old: Vec<(String, u32)>, new: Vec<(String, u32)>) -> Vec<(String, u32, u32)> {
    let mut differing = Vec::new();
    for (name, value) in new {
        if let Some(&(_, was)) = old.iter().find(|(old_name, _)| *old_name == name)
            && was != value
        {
            differing.push((name, was, value));
        }
    }
    differing
}
