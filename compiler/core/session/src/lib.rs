//! What a pass is, and the [`Session`] that runs passes.

mod ir;
mod order;
mod pass;
mod replacer;
mod session;

pub use ir::{DeferredListing, Ir, IrKind};
pub use order::{Arrangement, Order, Turn};
pub use pass::{PassInfo, PassRef, PassRole, Property};
pub use replacer::Replacer;
pub use session::{Event, Observer, Session};
