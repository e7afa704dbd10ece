//! Where each instruction came from, and the listings that show it.

mod listing;
mod remark;
mod text;
mod trace;

pub use listing::*;
pub use remark::Remark;
pub use text::Text;
pub use trace::{InstrId, Origin, Record, Trace};
