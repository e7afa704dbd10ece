//! What the user points at, and which lines in other panes are its relatives.

use std::borrow::Cow;
use std::ops::Range;

use core_source::Span;
use model::lazy_listing::LazyListing;

/// A long selection lights up the relatives of its first lines only.
const MOST_ROWS: usize = 200;

#[derive(Clone, PartialEq)]
pub enum Focus {
    /// A stretch of source text. Its relatives are the instructions that start in it.
    Source(Span),
    /// Some instructions. Their relatives share a source span, or the reason for which the ABI
    /// added them.
    Code { spans: Vec<Span>, reasons: Vec<Cow<'static, str>> },
}

impl Focus {
    pub fn of_rows(listing: &LazyListing, rows: Range<usize>) -> Self {
        let mut spans = Vec::new();
        let mut reasons = Vec::new();
        for origin in rows.take(MOST_ROWS).filter_map(|row| listing.origin(row)) {
            spans.extend(&origin.spans);
            if origin.spans.is_empty() {
                reasons.extend(origin.reason.clone());
            }
        }
        Self::Code { spans, reasons }
    }

    /// Whether the row is one of the relatives.
    pub fn highlights(&self, listing: &LazyListing, row: usize) -> bool {
        match self {
            Self::Source(text) => listing.starts_in(row, *text),
            Self::Code { spans, reasons } => {
                let Some(origin) = listing.origin(row) else { return false };
                origin.spans.iter().any(|span| spans.contains(span))
                    || origin.reason.as_ref().is_some_and(|reason| reasons.contains(reason))
            }
        }
    }

    /// The source text to light up.
    pub fn spans(&self) -> &[Span] {
        match self {
            Self::Source(_) => &[],
            Self::Code { spans, .. } => spans,
        }
    }
}
