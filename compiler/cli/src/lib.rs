//! The commands behind the `shaderscope` and `spirv2nir` binaries.
//!
//! The compiler's other crates do no I/O. Reading files, printing and the exit status are all here.

#![doc(hidden)]

// One file for each command.
pub mod bisect;
pub mod check;
pub mod compile;
pub mod copy;
pub mod disasm;
pub mod dxc;
pub mod export;
pub mod link;
pub mod lint;
pub mod log;
pub mod mark;
pub mod passes;
pub mod reduce;
pub mod report;
pub mod rules;
pub mod run;
pub mod same;
pub mod test;

// What the commands share.
pub mod arguments;
mod assembly;
mod colour;
mod data;
pub mod failure;
pub mod files;
mod includes;
mod json;
mod listings;
pub mod output;
mod profile;
mod requests;
mod table;
pub mod values;
mod watch;

/// The compiler makes many short-lived lists, which the C library's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
