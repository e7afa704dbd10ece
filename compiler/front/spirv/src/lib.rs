//! SPIR-V text and binaries, and their translation to NIR.

mod module;
mod reflect;
mod text;
mod to_nir;

pub use reflect::{Reflection, reflect};
pub use text::{assemble, disassemble};
pub use to_nir::{PASS, entry_stage, spirv_to_nir};

type Result<T, E = core_source::Diagnostic> = std::result::Result<T, E>;
