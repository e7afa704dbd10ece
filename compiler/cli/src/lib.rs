//! The commands behind the `shaderscope` and `spirv2nir` binaries. This is the only crate of the compiler that does I/O.

#![doc(hidden)]

pub mod arguments;
pub mod bisect;
pub mod compile;
pub mod disasm;
pub mod export;
pub mod failure;
pub mod files;
mod json;
pub mod link;
pub mod lint;
pub mod output;
pub mod passes;
pub mod reduce;
pub mod report;
pub mod test;

/// The compiler makes many short-lived lists, which the C library's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
