//! One draw of the user's shaders, and what the GPU holds for it.
//!
//! All data comes from the emulator's scene. Only what may have changed is sent again.

use std::collections::BTreeMap;

use core_pipeline::{Binding, DescriptorKind, ImageType, Pipeline};
use run_data::{GpuResource, Inputs, LIMITS_SLOT, TextureFilter, TextureSource, WebApi};
use shadertoy::Tab;
use sim::scene::parts::{self, ChannelSizes};
use sim::scene::texture_key;
use sim::{Resources, Result};

use crate::command::{Bound, Command, Device, Draw, Format, Frame, Usage};
use crate::program::Program;
use crate::{LIMITS, texels};

pub struct Pass {
    pub program: Program,
    /// Set in a Shadertoy project.
    pub tab: Option<Tab>,
    held: Held,
}

#[derive(Default)]
struct Held {
    /// What it was all made of.
    inputs: Option<Inputs>,
    resources: Vec<GpuResource>,
    bindings: BTreeMap<u32, Bound>,
    channel_sizes: ChannelSizes,
    index_count: u32,
    has_depth: bool,
    /// The resources and the depth buffer that the program was translated for.
    translated_for: Option<(Vec<GpuResource>, bool)>,
}

/// The texture from which shaders read what a Shadertoy's buffer drew last.
pub fn channel_name(buffer: u8) -> String {
    format!("{}: channel", Tab::Buffer(buffer))
}

fn source<'a>(binding: &Binding, inputs: &'a Inputs) -> Option<&'a TextureSource> {
    inputs.textures.get(&texture_key(binding)).map(|input| &input.source)
}

fn image_type(binding: &Binding) -> Option<ImageType> {
    binding.elements.first()?.image
}

impl Pass {
    pub fn new(program: Program, tab: Option<Tab>) -> Self {
        Self { program, tab, held: Held::default() }
    }

    /// For a GPU that holds nothing.
    pub fn forget(&mut self) {
        self.held = Held::default();
    }

    fn name(&self, part: &str) -> String {
        format!("{}: {part}", self.program.name)
    }

    pub fn target(&self) -> String {
        self.name("target")
    }

    /// `buffers` are those that the project has.
    pub fn own_inputs(&self, inputs: &Inputs, buffers: &[u8]) -> Inputs {
        self.tab.map_or_else(|| inputs.clone(), |tab| inputs.for_tab(&tab.to_string(), buffers))
    }

    /// Whether it reads this buffer of its project through mipmaps.
    pub fn wants_mipmaps(&self, buffer: u8, own_inputs: &Inputs) -> bool {
        let bindings = self.program.pipeline.layout.bindings.iter();
        let mut given =
            bindings.filter_map(|binding| own_inputs.textures.get(&texture_key(binding)));
        given.any(|it| {
            it.source == TextureSource::Buffer(buffer) && it.filter == TextureFilter::Mipmap
        })
    }

    /// Brings the GPU up to date with the pass's own inputs, and draws into its target.
    pub fn draw(
        &mut self,
        frame: &mut Frame,
        device: Device,
        inputs: Inputs,
        buffers: &[u8],
    ) -> Result<()> {
        let earlier = self.held.inputs.take();
        let differs =
            |part: fn(&Inputs) -> Inputs| earlier.as_ref().map(part) != Some(part(&inputs));
        if earlier.is_none() {
            self.held.resources = self.program.resources();
            self.held.bindings.insert(LIMITS_SLOT, Bound::Buffer { name: LIMITS.to_owned() });
        }

        if differs(|it| Inputs {
            size: it.size,
            textures: it.textures.clone(),
            ..Inputs::default()
        }) {
            let pipeline = self.program.pipeline.clone();
            self.held.channel_sizes =
                self.send_textures(frame, device, &pipeline, &inputs, buffers)?;
        } else if earlier.as_ref().map(|it| it.playback.keys_now())
            != Some(inputs.playback.keys_now())
        {
            let mut keyboards = self.program.pipeline.clone();
            let is_keyboard = |it: &Binding| source(it, &inputs) == Some(&TextureSource::Keyboard);
            keyboards.layout.bindings.retain(is_keyboard);
            self.send_textures(frame, device, &keyboards, &inputs, buffers)?;
        }
        if differs(|it| Inputs {
            size: it.size,
            mesh: it.mesh.clone(),
            camera: it.camera,
            ..Inputs::default()
        }) {
            self.send_vertices(frame, device, &inputs)?;
        }
        // Any uniform may follow the time or the mouse, so those go with every frame.
        let is_wanted: fn(DescriptorKind) -> bool =
            if differs(|it| Inputs { buffers: it.buffers.clone(), ..Inputs::default() }) {
                |kind| matches!(kind, DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer)
            } else {
                |kind| kind == DescriptorKind::UniformBuffer
            };
        let filled =
            parts::buffers(&self.program.pipeline, &inputs, self.held.channel_sizes, is_wanted)?;
        self.send_buffers(frame, device, &filled);
        self.send_program(frame, device);
        self.held.inputs = Some(inputs);

        frame.commands.push(Command::Draw(Draw {
            program: self.program.name.clone(),
            target: self.target(),
            level: 0,
            // Where a buffer discards a pixel, that stays as it was.
            clears: !matches!(self.tab, Some(Tab::Buffer(_))),
            depth: self.held.has_depth.then(|| self.name("depth")),
            vertices: (self.program.pipeline.vertex_stride > 0).then(|| self.name("vertices")),
            indices: self.name("indices"),
            index_count: self.held.index_count,
            bindings: self.held.bindings.clone().into_iter().collect(),
        }));
        Ok(())
    }

    /// Those of `wanted`, which is the program's pipeline or a part of that.
    fn send_textures(
        &mut self,
        frame: &mut Frame,
        device: Device,
        wanted: &Pipeline,
        inputs: &Inputs,
        buffers: &[u8],
    ) -> Result<ChannelSizes> {
        let (made, channel_sizes) = parts::textures(wanted, inputs)?;
        // Several descriptors may have one texture.
        let mut names = BTreeMap::new();
        for resource in &self.held.resources {
            let Some(binding) = self.program.binding(resource) else { continue };
            let descriptors = made.binding(binding.set, binding.binding);
            let Some(descriptor) = descriptors.get(resource.element as usize) else { continue };
            let sampler = texels::sampler(&made.samplers[descriptor.sampler]);
            self.held.bindings.insert(resource.sampler_slot, sampler);

            let Some(image) = image_type(binding) else { continue };
            let Some(shape) = texels::shape(image) else { continue };
            let name = match source(binding, inputs) {
                Some(&TextureSource::Buffer(buffer))
                    if buffers.contains(&buffer) && image == ImageType::default() =>
                {
                    channel_name(buffer)
                }
                _ => names
                    .entry(descriptor.texture)
                    .or_insert_with(|| {
                        let name = self.name(&format!("texture {}", resource.slot));
                        let texture = &made.textures[descriptor.texture];
                        texels::send(frame, &name, texture, shape, texels::format(image, device));
                        name
                    })
                    .clone(),
            };
            self.held.bindings.insert(resource.slot, Bound::Texture { name, level: None });
        }
        Ok(channel_sizes)
    }

    fn send_vertices(&mut self, frame: &mut Frame, device: Device, inputs: &Inputs) -> Result<()> {
        let parts::Vertices { mut draw, bytes, tests_depth } =
            parts::vertices(&self.program.pipeline, inputs)?;
        // Flat inputs come from a triangle's last vertex in WebGL, and from its first in WebGPU.
        for triangle in draw.indices.chunks_exact_mut(3) {
            match (draw.provoking_last, device.api) {
                (true, WebApi::WebGpu) => triangle.rotate_right(1),
                (false, WebApi::WebGl) => triangle.rotate_left(1),
                _ => {}
            }
        }
        frame.fill_buffer(&self.name("vertices"), Usage::Vertex, &bytes);
        frame.fill_indices(&self.name("indices"), &draw.indices);
        if tests_depth {
            frame.make_target(&self.name("depth"), Format::Depth32Float, 1);
        }
        self.held.index_count = draw.indices.len() as u32;
        self.held.has_depth = tests_depth;
        Ok(())
    }

    /// The push constants, and every buffer that `filled` has.
    fn send_buffers(&mut self, frame: &mut Frame, device: Device, filled: &Resources) {
        for resource in &mut self.held.resources {
            let binding = self.program.binding(resource);
            let bytes = match binding {
                None => &filled.push_constants,
                Some(binding) => {
                    let descriptors = filled.binding(binding.set, binding.binding);
                    let Some(found) = descriptors.get(resource.element as usize) else { continue };
                    &filled.buffers[found.buffer]
                }
            };
            // WebGL has no storage buffers, but a small one can be read as uniforms.
            resource.is_storage = device.api == WebApi::WebGpu
                && binding.is_some_and(|it| it.kind == DescriptorKind::StorageBuffer);
            resource.bytes = bytes.len() as u32;
            let usage = if resource.is_storage { Usage::Storage } else { Usage::Uniform };
            let name = format!("{}: buffer {}", self.program.name, resource.slot);
            frame.fill_buffer(&name, usage, bytes);
            self.held.bindings.insert(resource.slot, Bound::Buffer { name });
        }
    }

    fn send_program(&mut self, frame: &mut Frame, device: Device) {
        let Held { resources, has_depth, translated_for, .. } = &mut self.held;
        let needed = Some((resources.clone(), *has_depth));
        if *translated_for != needed {
            *translated_for = needed;
            let target = device.float_format();
            frame.commands.push(self.program.command(
                device.api,
                resources.clone(),
                target,
                *has_depth,
            ));
        }
    }
}
