//! The buffers, textures and samplers that shaders can reach.

use std::collections::BTreeMap;

use core_pipeline::Pipeline;
use core_pipeline::bvh::ADDRESS_MASK;

use crate::{CaptureState, Sampler, Texel, Texture};

/// One element of a binding, as indices into the lists of [`Resources`]. Those that its kind lacks
/// are 0.
///
/// Texel buffers and input attachments are textures, and an acceleration structure is a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Descriptor {
    pub buffer: usize,
    pub texture: usize,
    pub sampler: usize,
}

/// Index 0 of each list is what unbound descriptors get: an empty buffer, a black texture and a
/// plain sampler.
#[derive(Clone, Debug)]
pub struct Resources {
    pub buffers: Vec<Vec<u8>>,
    pub textures: Vec<Texture>,
    pub samplers: Vec<Sampler>,
    /// By set and binding: as many descriptors as the layout's binding has.
    pub descriptors: BTreeMap<(u32, u32), Vec<Descriptor>>,
    pub push_constants: Vec<u8>,
    /// Laid out as [`core_pipeline::Pipeline::attributes`] says, and indexed by vertex id.
    pub vertex_buffer: Vec<u8>,
    pub capture: CaptureState,
}

impl Default for Resources {
    fn default() -> Self {
        Self {
            buffers: vec![Vec::new()],
            textures: vec![Texture::unbound()],
            samplers: vec![Sampler::default()],
            descriptors: BTreeMap::new(),
            push_constants: Vec::new(),
            vertex_buffer: Vec::new(),
            capture: CaptureState::default(),
        }
    }
}

impl Resources {
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> usize {
        self.buffers.push(bytes);
        self.buffers.len() - 1
    }

    pub fn add_texture(&mut self, texture: Texture) -> usize {
        self.textures.push(texture);
        self.textures.len() - 1
    }

    pub fn add_sampler(&mut self, sampler: Sampler) -> usize {
        self.samplers.push(sampler);
        self.samplers.len() - 1
    }

    pub fn binding(&self, set: u32, binding: u32) -> &[Descriptor] {
        self.descriptors.get(&(set, binding)).map_or(&[], Vec::as_slice)
    }

    /// An element past the binding's end is unbound.
    pub fn descriptor(&self, set: u32, binding: u32, element: u32) -> Descriptor {
        self.binding(set, binding).get(element as usize).copied().unwrap_or_default()
    }

    /// Whether a shader can reach the texture.
    pub(crate) fn is_bound(&self, texture: usize) -> bool {
        texture == 0 || self.descriptors.values().flatten().any(|bound| bound.texture == texture)
    }

    /// The device address of a buffer's first byte. Each buffer has 4 GiB to itself; address 0 is
    /// the empty one's.
    pub fn address_of(buffer: usize) -> u64 {
        (buffer as u64) << 32
    }

    /// The buffer and the offset that a device address stands for. The offset may be past the
    /// buffer's end.
    pub fn resolve(&self, address: u64) -> Option<(usize, u32)> {
        let buffer = ((address & ADDRESS_MASK) >> 32) as usize;
        (1..self.buffers.len()).contains(&buffer).then_some((buffer, address as u32))
    }
}

/// A vertex buffer of `count` vertices. `value` is given an attribute's place in the pipeline's
/// list, and a vertex.
pub(crate) fn pack_vertices(
    pipeline: &Pipeline,
    count: u32,
    value: impl Fn(usize, u32) -> Texel,
) -> Vec<u8> {
    let stride = pipeline.vertex_stride as usize;
    let mut buffer = vec![0; count as usize * stride];
    for (bytes, vertex) in buffer.chunks_exact_mut(stride.max(1)).zip(0..) {
        for (index, attribute) in pipeline.attributes.iter().enumerate() {
            let words = bytes[attribute.offset as usize..].chunks_exact_mut(4);
            for (word, bits) in words.take(attribute.components.into()).zip(value(index, vertex)) {
                word.copy_from_slice(&bits.to_le_bytes());
            }
        }
    }
    buffer
}
