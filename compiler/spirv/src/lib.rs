//! SPIR-V text and binaries, and their translation to NIR.

mod module;
mod reflect;
mod to_nir;

pub use reflect::{Reflection, reflect};
pub use to_nir::{PASS, spirv_to_nir};

type Result<T, E = base::Diagnostic> = std::result::Result<T, E>;
