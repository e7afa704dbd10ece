//! Puts the user's own buffers, uniforms and textures in place of generated ones.
//!
//! A scene of the first pipeline lays them out, as for any other run. The second pipeline finds
//! them there by the same matching as all other data.

use std::collections::BTreeMap;
use std::ops::Range;

use core_pipeline::{Binding, BufferRole, DescriptorKind, Member};
use run_data::Inputs;
use sim::scene::{Scene, element_key, texture_key};
use sim::{Resources, Result, contents, element_name};
use sim_nir::RunOptions;

use super::{Memory, WINDOW_SIDE};
use crate::matching::Matching;
use crate::side::Side;

const RESOLUTION: &str = "iResolution";
/// With a random size, nearly all pixels would lie outside a toy's picture. The window covers all
/// of the first; only in the others does it show if width and height are confused.
const TOY_RESOLUTIONS: [[u32; 2]; 3] = [[WINDOW_SIDE; 2], [480, 270], [260, 330]];

#[derive(Default)]
pub struct Given {
    /// The scene's.
    resources: Resources,
    buffers: Vec<Binding>,
    /// Bindings, with the element that is given.
    textures: Vec<(Binding, u32)>,
    /// Bytes of a uniform block, or with `None` of the push constants.
    uniforms: Vec<(Option<Binding>, Range<usize>)>,
    /// The most elements that a given buffer has in its array without a size.
    pub longest_array: Option<u32>,
}

impl Given {
    /// At least one. The rounds take turns among them.
    pub fn alternatives(first: &Side, inputs: &Inputs) -> Result<Vec<Self>> {
        if !first.subject.front.is_shadertoy() || inputs.uniforms.contains_key(RESOLUTION) {
            return Ok(vec![Self::new(first, inputs.clone())?]);
        }
        let with_resolution = |[width, height]: [u32; 2]| {
            let mut inputs = inputs.clone();
            inputs.uniforms.insert(RESOLUTION.to_owned(), vec![width.into(), height.into(), 1.0]);
            Self::new(first, inputs)
        };
        TOY_RESOLUTIONS.into_iter().map(with_resolution).collect()
    }

    fn new(first: &Side, inputs: Inputs) -> Result<Self> {
        let pipeline = &first.linked.pipeline;
        let layout = &pipeline.layout;
        let mut given = Self::default();
        given.add_uniforms(None, &layout.push_constants.members, &inputs);
        for binding in &layout.bindings {
            if binding.kind == DescriptorKind::UniformBuffer {
                given.add_uniforms(Some(binding), &binding.buffer.members, &inputs);
            }
            given.add_textures(binding, &inputs);
        }
        for binding in contents::blocks(layout) {
            if let Some(input) = contents::input(layout, binding, &inputs) {
                given.buffers.push(binding.clone());
                given.longest_array =
                    given.longest_array.max(contents::given_length(binding, input));
            }
        }
        if given.buffers.is_empty() && given.textures.is_empty() && given.uniforms.is_empty() {
            return Ok(given);
        }
        let shaders = &first.linked.shaders;
        let program = first.subject.interpreted(shaders, pipeline, None, RunOptions::default())?;
        given.resources =
            Scene::new(program, first.subject.is_compute(), inputs)?.context.resources;
        Ok(given)
    }

    fn add_uniforms(&mut self, binding: Option<&Binding>, members: &[Member], inputs: &Inputs) {
        let block = binding.filter(|binding| binding.role == BufferRole::Block);
        let prefix = block.map_or(String::new(), |block| format!("{}.", block.name));
        for member in members.iter().filter(|_| !inputs.uniforms.is_empty()) {
            for element in 0..member.array_length.unwrap_or(1) {
                if inputs
                    .uniforms
                    .contains_key(&format!("{prefix}{}", element_name(member, element)))
                {
                    self.uniforms.push((binding.cloned(), bytes_of(member, element)));
                }
            }
        }
    }

    fn add_textures(&mut self, binding: &Binding, inputs: &Inputs) {
        let has = |key: String| {
            let input = inputs.textures.get(&key);
            // What another tab of a project would draw is better generated than left black.
            input.is_some_and(|it| !matches!(it.source, run_data::TextureSource::Buffer(_)))
        };
        if !inputs.textures.is_empty() {
            let elements = 0..binding.count.min(super::DISTINCT_ELEMENTS);
            let given =
                elements.filter(|&at| has(texture_key(binding)) || has(element_key(binding, at)));
            self.textures.extend(given.map(|element| (binding.clone(), element)));
        }
    }

    pub fn apply(&self, matching: &Matching, memory: &mut Memory) {
        let Memory { resources, descriptors, .. } = memory;
        let own = |side: usize, binding: &Binding| {
            descriptors[side].get(&(binding.set, binding.binding)).map_or(&[][..], Vec::as_slice)
        };
        let scene =
            |binding: &Binding, at| self.resources.descriptor(binding.set, binding.binding, at);
        let contents = |binding: &Binding| &self.resources.buffers[scene(binding, 0).buffer];
        for binding in &self.buffers {
            for descriptor in own(0, binding).iter().take(super::DISTINCT_ELEMENTS as usize) {
                resources.buffers[descriptor.buffer].clone_from(contents(binding));
            }
        }
        for (binding, element) in &self.textures {
            let from = scene(binding, *element);
            let Some(to) = own(0, binding).get(*element as usize) else { continue };
            // Index 0 is what a binding has if it has no texture, or no sampler.
            if to.texture != 0 {
                resources.textures[to.texture] = self.resources.textures[from.texture].clone();
            }
            if to.sampler != 0 {
                resources.samplers[to.sampler] = self.resources.samplers[from.sampler].clone();
            }
        }
        for (binding, range) in &self.uniforms {
            let Some(binding) = binding else {
                copy(
                    &self.resources.push_constants,
                    range,
                    &mut resources.push_constants,
                    range.start,
                );
                continue;
            };
            let mut starts =
                BTreeMap::from_iter(own(0, binding).iter().map(|it| (it.buffer, range.start)));
            if binding.role == BufferRole::DefaultUniforms
                && let Some(block) = &matching.loose_blocks[1]
                && let Some(start) = matching.loose_offset_in_second(range.start as u32)
            {
                starts.extend(own(1, &block.binding).iter().map(|it| (it.buffer, start as usize)));
            }
            for (buffer, start) in starts {
                copy(contents(binding), range, &mut resources.buffers[buffer], start);
            }
        }
    }
}

/// Those of one element.
fn bytes_of(member: &Member, element: u32) -> Range<usize> {
    let size = match (member.columns, member.row_major) {
        (0 | 1, _) => u32::from(member.rows) * u32::from(member.bit_size / 8),
        (_, true) => u32::from(member.rows) * member.matrix_stride,
        (columns, false) => u32::from(columns) * member.matrix_stride,
    };
    let start = (member.offset + element * member.array_stride) as usize;
    start..start + size as usize
}

/// Copies as much of the range as both have room for.
fn copy(from: &[u8], range: &Range<usize>, to: &mut [u8], start: usize) {
    let bytes = from.iter().skip(range.start).take(range.len());
    for (target, byte) in to.iter_mut().skip(start).zip(bytes) {
        *target = *byte;
    }
}
