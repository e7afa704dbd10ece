//! The optional features of shading languages, as one table.
//!
//! A row of [`FEATURES`] says what a feature is called in GLSL and in SPIR-V, and which chips have
//! it. The table has four readers:
//!
//! | Reader | Asks |
//! |---|---|
//! | GLSL's `#extension` | whether it knows a name, and what else that enables |
//! | The lowering to SPIR-V | which `OpExtension` a capability needs |
//! | The SPIR-V reader | whether it takes a capability |
//! | docs/features.md | everything |
//!
//! A chip that lacks a feature refuses it in its back end, at the line that uses it. So a shader
//! that enables an extension and makes no use of it compiles for every chip.

mod amd;
mod chips;
pub mod extension;
mod table;

pub use amd::AmdInstruction;
pub use chips::Chips;
use extension::Extension;
use rspirv::spirv::Capability;
pub use table::{FEATURES, REFUSED};

/// A row of the table.
pub struct Feature {
    pub name: &'static str,
    pub chips: Chips,
    /// The extensions that both OpenGL's and Vulkan's GLSL may enable.
    pub glsl: &'static [Extension],
    /// Those that make a shader Vulkan's.
    pub vulkan_glsl: &'static [Extension],
    /// Each capability, with the extension that it needs in the versions of SPIR-V that we write.
    pub capabilities: &'static [(Capability, Option<&'static str>)],
    /// The extensions of SPIR-V that come without a capability.
    pub spirv_extensions: &'static [&'static str],
}

/// A whole kind of shader that we do not compile. Even `#extension NAME : enable` is an error for
/// it, because all that follows would be one too.
pub struct Refused {
    pub name: &'static str,
    /// What the names of its GLSL extensions have in common.
    pub glsl_part: &'static str,
}

fn find_capability(wanted: Capability) -> Option<&'static (Capability, Option<&'static str>)> {
    let mut capabilities = FEATURES.iter().flat_map(|feature| feature.capabilities);
    capabilities.find(|(capability, _)| *capability == wanted)
}

/// Whether some chip has the capability.
pub fn is_supported(capability: Capability) -> bool {
    find_capability(capability).is_some()
}

/// The extension that a module must declare along with the capability.
pub fn spirv_extension_for(capability: Capability) -> Option<&'static str> {
    find_capability(capability).and_then(|&(_, extension)| extension)
}
