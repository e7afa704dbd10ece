//! The commands with which a lesson sets up a workspace, and the examples and lessons that ship.
//!
//! The page follows a lesson's links with it, and the checker builds an exercise's original with
//! it. Nothing here compiles or runs a shader.

pub mod catalogue;
pub mod fences;
pub mod gallery;
pub mod layout;
pub mod presets;
pub mod script;
