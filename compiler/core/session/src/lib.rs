//! What a pass is, and the [`Session`] that runs passes.

mod ir;
mod pass;
mod replacer;
mod session;

pub use ir::{DeferredListing, Ir, IrKind};
pub use pass::{PassInfo, PassRef, PassRole};
pub use replacer::Replacer;
pub use session::{Event, Observer, Session};
