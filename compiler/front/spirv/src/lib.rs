//! SPIR-V text and binaries, and their translation to NIR.
//!
//! Every source language becomes SPIR-V, so this crate is the one way into the compiler.
//!
//! - `module` splits a binary into instructions. Everything that reads a binary starts there.
//! - `to_nir` translates one entry point.
//! - `text` assembles and disassembles.
//! - `reflect` lists what the user may choose in a module, and finds the source embedded in it.

mod embedded_source;
mod entry_point;
mod module;
mod reflect;
mod text;
mod to_nir;

pub use entry_point::entry_stage;
pub use reflect::{Reflection, reflect};
pub use text::{assemble, disassemble};
pub use to_nir::{PASS, spec_constant_values, spirv_to_nir};

type Result<T, E = core_source::Diagnostic> = std::result::Result<T, E>;
