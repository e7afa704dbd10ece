//! What a pass is, and the `Session` that runs passes.

mod pass;
mod session;

pub use pass::{Ir, IrKind, PassInfo, PassRef};
pub use session::{Event, Observer, Session};
