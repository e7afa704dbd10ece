//! The extensions that GLSL's `#extension` accepts, and sets of them.

use strum::EnumCount;

use crate::FEATURES;
pub use crate::table::Extension;

impl Extension {
    pub fn from_name(name: &str) -> Option<Extension> {
        name.strip_prefix("GL_")?.parse().ok()
    }

    pub fn name(self) -> String {
        format!("GL_{}", <&str>::from(self))
    }

    /// Whether GLSL ES has it, or if `es` is false, desktop GLSL.
    pub fn exists_in(self, es: bool) -> bool {
        let name: &str = self.into();
        if es {
            !name.starts_with("ARB_") && !name.starts_with("AMD_") && self != Self::EXT_gpu_shader4
        } else {
            !name.starts_with("OES_") && self != Self::EXT_shadow_samplers
        }
    }

    /// Whether a shader that enables it is for Vulkan.
    pub fn is_vulkan_only(self) -> bool {
        FEATURES.iter().any(|feature| feature.vulkan_glsl.contains(&self))
    }

    /// Its byte in an [`ExtensionSet`], and its bit in that byte.
    fn position(self) -> (usize, u8) {
        let index = self as usize;
        (index / 8, 1 << (index % 8))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ExtensionSet([u8; Extension::COUNT.div_ceil(8)]);

impl ExtensionSet {
    pub fn contains(self, extension: Extension) -> bool {
        let (byte, bit) = extension.position();
        self.0[byte] & bit != 0
    }

    /// Whether it has an extension that only Vulkan's GLSL has.
    pub fn needs_vulkan(self) -> bool {
        let mut vulkan_only = FEATURES.iter().flat_map(|feature| feature.vulkan_glsl);
        vulkan_only.any(|&extension| self.contains(extension))
    }

    /// Adds the extension, and all that it implies.
    pub fn insert(&mut self, extension: Extension) {
        let (byte, bit) = extension.position();
        self.0[byte] |= bit;
        for &implied in extension.implied() {
            self.insert(implied);
        }
    }

    pub fn union(self, other: ExtensionSet) -> ExtensionSet {
        ExtensionSet(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    pub fn remove(&mut self, extension: Extension) {
        let (byte, bit) = extension.position();
        self.0[byte] &= !bit;
    }
}
