//! An interpreter for NIR as it stands after any pass.
//!
//! Each shader is first turned into a flat [`tape`] of scalar steps (`translate`), with calls expanded and derefs
//! worked out, by code that shares nothing with the passes that it is there to check. Whole waves then run the tape
//! under an exec mask (`execute`), launched by `stages`. Every value knows which of its lanes are undefined, and
//! one that decides a branch, a store or an output gives a warning.
//!
//! A [`Manner`] makes a run take liberties, or follow the rounding of an earlier form of the shader (`pairing`).

mod execute;
mod interface;
mod manner;
mod pairing;
mod stages;
mod tape;
mod translate;

pub use manner::{Doubt, Liberties, Manner};
pub use pairing::can_follow;
pub use stages::{Interpreter, fragment_inputs, fragment_traits};
