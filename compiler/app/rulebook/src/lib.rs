//! Helps a user to change the compiler: judges their algebraic rules, tells which rules fire on a
//! shader, and finds the places that a pass can move to.
//!
//! Compiling needs none of this. It applies the user's rules without asking whether they are true.

mod firings;
mod judge;
mod moves;

pub use compile::changes::{check_order, orders};
pub use firings::{Firings, RuleUse, firings};
pub use judge::{BuiltIn, JudgedRule, Verdict, built_in_rules, judge, wrong_rules};
pub use moves::{Destination, Mover};
pub use nir::rules::MAX_RULES_BYTES;
