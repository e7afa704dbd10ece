//! Gives descriptors of different kinds that share a binding each a place of its own.
//!
//! Direct3D numbers its constant buffers, textures, samplers and writable resources apart, and DXC
//! keeps only the number. So `b0`, `t0`, `s0` and `u0` all arrive with binding 0. The first kind in
//! the order below keeps the number, and the others move to the end of the set.

use std::collections::{BTreeMap, BTreeSet};

use core_pipeline::DescriptorKind;

use super::descriptor_arrays;
use super::reflect::descriptor_kind;
use crate::{BindingRef, Shader, Variable};

/// Descriptors of one class may alias each other on a binding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    StorageBuffer,
    ReadOnlyView,
    StorageImage,
    StorageTexelBuffer,
    UniformTexelBuffer,
    /// A texture and a sampler on one binding are a combined descriptor, as they are for RADV.
    TextureOrSampler,
    InputAttachment,
    UniformBuffer,
    AccelerationStructure,
}

fn class_of(var: &Variable) -> Option<Class> {
    use DescriptorKind::*;
    Some(match descriptor_kind(var.mode, &descriptor_arrays(var).1)? {
        StorageBuffer if var.read_only_view => Class::ReadOnlyView,
        StorageBuffer => Class::StorageBuffer,
        StorageImage => Class::StorageImage,
        StorageTexelBuffer => Class::StorageTexelBuffer,
        UniformTexelBuffer => Class::UniformTexelBuffer,
        Sampler | SampledImage | CombinedImageSampler => Class::TextureOrSampler,
        InputAttachment => Class::InputAttachment,
        UniformBuffer => Class::UniformBuffer,
        AccelerationStructure => Class::AccelerationStructure,
    })
}

/// Gives each new place, with the number that its descriptors were declared with.
pub fn separate(shaders: &mut [Shader]) -> BTreeMap<BindingRef, u32> {
    let variables = shaders.iter().flat_map(|shader| shader.variables.values());
    let uses: BTreeSet<_> =
        variables.filter_map(|var| Some((var.binding_ref(), class_of(var)?))).collect();
    let mut taken: BTreeSet<BindingRef> = uses.iter().map(|(place, _)| *place).collect();
    // The uses are sorted, so the last number of each set is the one that stays in this map.
    let mut last: BTreeMap<u32, u32> = taken.iter().map(|it| (it.desc_set, it.binding)).collect();

    let mut moves = BTreeMap::new();
    let mut previous = None;
    for (place, class) in uses {
        if previous.replace(place) != Some(place) {
            continue;
        }
        let mut new = BindingRef { binding: last[&place.desc_set], ..place };
        while !taken.insert(new) {
            new.binding = new.binding.wrapping_add(1);
        }
        last.insert(new.desc_set, new.binding);
        moves.insert((place, class), new);
    }

    for var in shaders.iter_mut().flat_map(|shader| shader.variables.values_mut()) {
        if let Some(new) = class_of(var).and_then(|class| moves.get(&(var.binding_ref(), class))) {
            var.binding = Some(new.binding);
        }
    }
    moves.into_iter().map(|((old, _), new)| (new, old.binding)).collect()
}
