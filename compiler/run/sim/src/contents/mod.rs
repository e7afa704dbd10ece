//! What a buffer holds, seen through the type that the shader declares for it.
//!
//! A file has numbers one after another, and a buffer has them where its layout rules put them.
//! For `struct { vec3 position; uint id; vec2 speed; } bodies[]`:
//!
//! ```text
//! file     x y z id u v  x y z id u v ...
//! buffer   x y z id u v . .  x y z id u v . . ...
//! ```
//!
//! `view` says where each number lies, `fill` makes a buffer from the user's input, and `rows`
//! lists one by the names of its values.

mod fill;
mod rows;
mod view;

use core_pipeline::{Binding, BufferRole, DescriptorKind, Layout};
use run_data::{BufferInput, Inputs};

pub use fill::{apply_edit, filled, given_length, given_size};
pub use view::View;

/// The blocks that a user can fill.
pub fn blocks(layout: &Layout) -> impl Iterator<Item = &Binding> {
    layout.bindings.iter().filter(|binding| {
        matches!(binding.kind, DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer)
            && binding.role != BufferRole::DefaultUniforms
    })
}

/// `SET.BINDING`, as the shader declares them.
pub fn number(binding: &Binding) -> String {
    format!("{}.{}", binding.set, binding.declared)
}

/// A block's key in [`Inputs::buffers`]: its number, unless others have that too. Then a lone
/// storage buffer keeps the number, and the rest go by their names.
pub fn key(layout: &Layout, binding: &Binding) -> String {
    let is_storage = |it: &Binding| it.kind == DescriptorKind::StorageBuffer;
    let is_rival = |other: &Binding| {
        (other.set, other.declared) == (binding.set, binding.declared)
            && other.binding != binding.binding
            && (is_storage(other) || !is_storage(binding))
    };
    if blocks(layout).any(is_rival) { binding.name.clone() } else { number(binding) }
}

pub fn input<'a>(
    layout: &Layout,
    binding: &Binding,
    inputs: &'a Inputs,
) -> Option<&'a BufferInput> {
    if inputs.buffers.is_empty() || binding.role == BufferRole::DefaultUniforms {
        return None;
    }
    inputs.buffers.get(&key(layout, binding))
}

/// Such as `0.1 (Weights)`.
pub fn title(binding: &Binding) -> String {
    match &*binding.name {
        "" => number(binding),
        name => format!("{} ({name})", number(binding)),
    }
}

/// The `index`th number of the generator SplitMix64. Links hold only the seed, so this must never
/// change.
pub(crate) fn random(seed: u32, index: u64) -> u32 {
    let mut state = (u64::from(seed) << 32).wrapping_add(index).wrapping_add(1);
    state = state.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((state ^ state >> 31) >> 32) as u32
}
