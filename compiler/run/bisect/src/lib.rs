//! Bisection: runs a pipeline after every pass and on the chip, and names the first pass that goes
//! wrong.
//!
//! A pass is blamed for what its validator, the interpreter or the emulator objects to, or for a
//! change in the results.
//!
//! | File | Job |
//! |---|---|
//! | `sampling` | Decides how much of a picture can be afforded |
//! | `verifier` | Searches for the first fault, and gives the verdict |
//! | `nir_passes`, `chip` | Compare each NIR with the one before, and the chip with the last |
//! | `judgement`, `allowance` | Tell a fault from what the language leaves open |
//! | `coverage` | Keeps account of what could not be compared |
//! | `history` | Compiles, and keeps the NIR as each pass leaves it |
//! | `runs`, `results` | Run one form of the pipeline, and keep what it leaves |

mod allowance;
mod chip;
mod coverage;
mod history;
mod judgement;
mod nir_passes;
mod results;
mod runs;
mod sampling;
mod verifier;

pub use allowance::{Allowance, compare};
pub use results::Run;
pub use runs::Effort;
pub use sampling::bisect;
pub use verifier::{Scope, Verifier};
