//! Hazards and waits: the dependencies that the hardware leaves to the compiler.
//!
//! Every one has the same shape. A first instruction opens a *window* on some registers, and a
//! second must not touch them until the window has closed:
//!
//! ```text
//! buffer_load_dword v2, ...      opens a window on v2
//! s_waitcnt vmcnt(0)             closes it
//! v_add_f32 v3, v2, v2           would read the old v2 if it were still open
//! ```
//!
//! [`RULES`] has a row for each. An [`Access`] is an instruction as the rules see it, and a
//! [`Tracker`] keeps the open windows along a path. The passes that insert waits and guards, the
//! emulator and `lint` all ask a tracker, and know no rule themselves.

mod access;
mod conflict;
mod kind;
mod lead_up;
mod rule;
mod table;
mod tracker;

pub use access::Access;
pub use conflict::{Conflict, Remedy};
pub use kind::Kind;
pub use rule::{Rule, RuleSet};
pub use table::RULES;
pub use tracker::{Lanes, Tracker};
