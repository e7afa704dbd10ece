//! The tools that passes change a shader with.

mod clone;
pub mod jumps;
mod path;
mod rewrite;

pub use clone::Cloner;
pub use path::{Path, Step, for_each_vector};
pub use rewrite::{
    Change, Remap, edit_function, edit_main, rewrite, rewrite_constructs, rewrite_function,
    rewrite_rarely,
};
