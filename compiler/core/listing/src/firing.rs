//! The record that an algebraic rule leaves. Unlike a remark, there is one for every use.

use core_source::Span;

/// A rule has replaced an instruction.
#[derive(Clone, Debug, PartialEq)]
pub struct Firing {
    pub rule: String,
    /// Where the instruction came from.
    pub span: Option<Span>,
}
