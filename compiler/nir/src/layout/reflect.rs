//! Describes the shaders' buffers, images and samplers as a [`Layout`], for whoever binds and fills
//! them.

use std::collections::BTreeMap;

use core_pipeline::{
    Binding, BufferLayout, BufferRole, DescriptorKind, Element, ImageDim, Layout, ScalarKind,
};
use core_source::Diagnostic;

use super::descriptor_arrays;
use super::members::BufferDescriber;
use crate::{BaseType, BindingRef, Dim, ImageType, ImageUse, Mode, Shader, Type, Variable, limits};

/// The length given to an array of descriptors that the shader declares without one.
const UNSIZED_DESCRIPTOR_ARRAY: u32 = 1024;

/// What OpenGL knows about a binding that its variables no longer say.
pub struct GlBinding {
    pub role: BufferRole,
    /// The declared binding point of the first element; the others follow it.
    pub declared: Option<u32>,
}

pub fn scalar_kind(base: BaseType) -> ScalarKind {
    match base {
        BaseType::Float => ScalarKind::Float,
        BaseType::Int => ScalarKind::Int,
        BaseType::Uint => ScalarKind::Uint,
        BaseType::Bool => ScalarKind::Bool,
    }
}

/// `opengl` has an entry for each binding, or none for Vulkan.
pub fn reflect(shaders: &[Shader], opengl: &[GlBinding]) -> Result<Layout, Diagnostic> {
    let mut reflector = Reflector {
        opengl,
        buffers: BufferDescriber::new(!opengl.is_empty()),
        bindings: BTreeMap::new(),
        push_constants: BufferLayout::default(),
    };
    for shader in shaders {
        for var in shader.variables.values() {
            if let Err(problem) = reflector.add(var) {
                return Err(var.error(&shader.trace, format!("`{}` {problem}", var.name)));
            }
        }
    }
    let bindings = reflector.bindings.into_values().collect();
    Ok(Layout { bindings, push_constants: reflector.push_constants })
}

struct Reflector<'a> {
    opengl: &'a [GlBinding],
    buffers: BufferDescriber,
    bindings: BTreeMap<BindingRef, Binding>,
    push_constants: BufferLayout,
}

impl Reflector<'_> {
    /// Merges a variable into what others have said of its binding. An error completes a sentence
    /// that begins with the variable's name.
    fn add(&mut self, var: &Variable) -> Result<(), String> {
        if var.mode == Mode::PushConst {
            return self.buffers.add(&mut self.push_constants, var, &var.ty, "");
        }
        let (lengths, ty) = descriptor_arrays(var);
        let Some(kind) = descriptor_kind(var.mode, &ty) else { return Ok(()) };
        let count = descriptor_count(&lengths);
        if var.desc_set >= limits::DESCRIPTOR_SETS || count > limits::DESCRIPTORS {
            return Err(format!(
                "is past the limit of {} sets or {} descriptors a binding",
                limits::DESCRIPTOR_SETS,
                limits::DESCRIPTORS
            ));
        }

        let place = var.binding_ref();
        let gl = self.opengl.get(place.binding as usize);
        let binding = self.bindings.entry(place).or_insert_with(|| new_binding(var, kind, gl));
        // Of different kinds, only a texture and a sampler still share a binding here.
        if binding.kind != kind {
            binding.kind = DescriptorKind::CombinedImageSampler;
        }
        let image = if let Type::Image(image) = &ty { Some(image_type(image)) } else { None };
        if count > binding.count {
            binding.count = count;
            binding.elements = match gl {
                Some(gl) => opengl_elements(&binding.name, &lengths, image, gl),
                // In Vulkan the first element speaks for all.
                None => vec![Element { name: binding.name.clone(), gl_binding: 0, image }],
            };
        }

        if var.mode == Mode::Uniform {
            // The binding's first variable may have been the sampler that goes with this image.
            if let Some(element) = binding.elements.first_mut() {
                element.image = element.image.or(image);
            }
            return Ok(());
        }
        // The members of a block go by their own names alone.
        let is_block = binding.role == BufferRole::Block && matches!(ty, Type::Struct(_));
        let prefix = if is_block { "" } else { &var.name };
        self.buffers.add(&mut binding.buffer, var, &ty, prefix)
    }
}

fn descriptor_count(lengths: &[u32]) -> u32 {
    let or_default = |&length: &u32| if length == 0 { UNSIZED_DESCRIPTOR_ARRAY } else { length };
    lengths.iter().map(or_default).fold(1, u32::saturating_mul)
}

/// A block is known by the name of its type.
pub fn resource_name(var: &Variable) -> &str {
    match var.ty.without_arrays() {
        Type::Struct(block) if !block.name.is_empty() => &block.name,
        _ => &var.name,
    }
}

fn new_binding(var: &Variable, kind: DescriptorKind, gl: Option<&GlBinding>) -> Binding {
    let role = gl.map_or(BufferRole::Block, |gl| gl.role);
    let name = match role {
        BufferRole::Block => resource_name(var),
        BufferRole::DefaultUniforms => "default uniforms",
        BufferRole::AtomicCounters => "atomic counters",
    };
    Binding {
        set: var.desc_set,
        binding: var.binding_ref().binding,
        declared: gl.map_or(var.binding_ref().binding, |gl| gl.declared.unwrap_or(0)),
        kind,
        count: 0,
        name: name.to_owned(),
        role,
        buffer: BufferLayout::default(),
        elements: Vec::new(),
    }
}

pub fn descriptor_kind(mode: Mode, ty: &Type) -> Option<DescriptorKind> {
    Some(match (mode, ty) {
        (Mode::Ubo, _) => DescriptorKind::UniformBuffer,
        (Mode::Ssbo, _) => DescriptorKind::StorageBuffer,
        (Mode::Uniform, Type::Sampler) => DescriptorKind::Sampler,
        (Mode::Uniform, Type::AccelerationStructure) => DescriptorKind::AccelerationStructure,
        (Mode::Uniform, Type::Image(image)) => match (image.dim, image.usage) {
            (Dim::Subpass | Dim::SubpassMs, _) => DescriptorKind::InputAttachment,
            (Dim::Buffer, ImageUse::Storage) => DescriptorKind::StorageTexelBuffer,
            (Dim::Buffer, _) => DescriptorKind::UniformTexelBuffer,
            (_, ImageUse::Storage) => DescriptorKind::StorageImage,
            (_, ImageUse::Sampled) => DescriptorKind::SampledImage,
            (_, ImageUse::Combined) => DescriptorKind::CombinedImageSampler,
        },
        _ => return None,
    })
}

fn image_type(image: &ImageType) -> core_pipeline::ImageType {
    let dim = match image.dim {
        Dim::D1 => ImageDim::D1,
        Dim::D2 | Dim::Ms => ImageDim::D2,
        Dim::D3 => ImageDim::D3,
        Dim::Cube => ImageDim::Cube,
        Dim::Rect => ImageDim::Rect,
        Dim::Buffer => ImageDim::Buffer,
        Dim::Subpass | Dim::SubpassMs => ImageDim::Subpass,
    };
    let multisampled = matches!(image.dim, Dim::Ms | Dim::SubpassMs);
    core_pipeline::ImageType {
        dim,
        arrayed: image.arrayed,
        multisampled,
        shadow: image.shadow,
        kind: scalar_kind(image.texel),
    }
}

/// In OpenGL each element of an array has a name and a binding point of its own.
fn opengl_elements(
    name: &str,
    lengths: &[u32],
    image: Option<core_pipeline::ImageType>,
    gl: &GlBinding,
) -> Vec<Element> {
    let count = descriptor_count(lengths);
    let element = |flat: u32| Element {
        name: element_name(name, lengths, count, flat),
        gl_binding: gl.declared.map_or(0, |first| first.saturating_add(flat)),
        image,
    };
    (0..count).map(element).collect()
}

/// The name of element `flat` of `count`. Each `[]` in `name` takes one index, and the indices left
/// over follow it.
fn element_name(name: &str, lengths: &[u32], count: u32, flat: u32) -> String {
    let mut name = name.to_owned();
    let mut rest = flat;
    let mut stride = count;
    for &length in lengths {
        stride = stride.checked_div(length).unwrap_or(1).max(1);
        let index = format!("[{}]", rest / stride);
        name = if name.contains("[]") { name.replacen("[]", &index, 1) } else { name + &index };
        rest %= stride;
    }
    name
}
