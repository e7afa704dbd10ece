//! Describes the shaders' buffers, images and samplers as a [`Layout`], for whoever binds and fills them.

use std::collections::BTreeMap;

use core_pipeline::{
    Binding, BufferLayout, BufferRole, DescriptorKind, Element, ImageDim, Layout, Member,
    ScalarKind,
};
use core_source::Diagnostic;

use super::{descriptor_arrays, size_of};
use crate::{BaseType, Dim, ImageType, ImageUse, Mode, Shader, Type, Variable, limits};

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
    // Arrays of structs are listed element by element, so huge ones are cut short.
    let max_members = if opengl.is_empty() { 256 } else { 16384 };
    let (mut bindings, mut push_constants) =
        (BTreeMap::<(u32, u32), Binding>::new(), BufferLayout::default());
    let mut initial_room = limits::DEFAULT_UNIFORM_BYTES as usize;
    for (shader, var) in
        shaders.iter().flat_map(|shader| shader.variables.iter().map(move |(_, var)| (shader, var)))
    {
        let refuse = |problem: String| {
            shader.trace.error(var.id.unwrap_or_default(), format!("`{}` {problem}", var.name))
        };
        if var.mode == Mode::PushConst {
            add_to_buffer(&mut push_constants, var, &var.ty, "", max_members);
            initialise(&mut push_constants.initial, var, &var.ty, &mut initial_room)
                .map_err(refuse)?;
        }
        let (lengths, ty) = descriptor_arrays(var);
        let Some(kind) = descriptor_kind(var.mode, &ty) else { continue };
        let length = |length: &u32| if *length == 0 { UNSIZED_DESCRIPTOR_ARRAY } else { *length };
        let count = lengths.iter().map(length).fold(1, u32::saturating_mul);
        if var.desc_set >= limits::DESCRIPTOR_SETS || count > limits::DESCRIPTORS {
            let (sets, descriptors) = (limits::DESCRIPTOR_SETS, limits::DESCRIPTORS);
            return Err(refuse(format!(
                "is past the limit of {sets} sets or {descriptors} descriptors a binding"
            )));
        }
        let (set, number) = (var.desc_set, var.binding.unwrap_or(0));
        let gl = opengl.get(number as usize);
        let binding = bindings.entry((set, number)).or_insert_with(|| new_binding(var, kind, gl));
        binding.kind = common_kind(binding.kind, kind).ok_or_else(|| {
            refuse(format!("shares set {set}, binding {number} with a descriptor of another type"))
        })?;
        if count > binding.count {
            binding.count = count;
            binding.elements =
                elements(&binding.name, &lengths, &ty, if gl.is_some() { count } else { 1 }, gl);
        }
        if var.mode != Mode::Uniform {
            let is_block = binding.role == BufferRole::Block && matches!(ty, Type::Struct(_));
            add_to_buffer(
                &mut binding.buffer,
                var,
                &ty,
                if is_block { "" } else { &var.name },
                max_members,
            );
            initialise(&mut binding.buffer.initial, var, &ty, &mut initial_room).map_err(refuse)?;
        } else if let (Type::Image(image), Some(element)) = (&ty, binding.elements.first_mut()) {
            element.image.get_or_insert(image_type(image));
        }
    }
    Ok(Layout { bindings: bindings.into_values().collect(), push_constants })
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
    let (set, binding, buffer) = (var.desc_set, var.binding.unwrap_or(0), BufferLayout::default());
    Binding {
        set,
        binding,
        kind,
        count: 0,
        name: name.to_owned(),
        role,
        buffer,
        elements: Vec::new(),
    }
}

fn descriptor_kind(mode: Mode, ty: &Type) -> Option<DescriptorKind> {
    Some(match (mode, ty) {
        (Mode::Ubo, _) => DescriptorKind::UniformBuffer,
        (Mode::Ssbo, _) => DescriptorKind::StorageBuffer,
        (Mode::Uniform, Type::Sampler) => DescriptorKind::Sampler,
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

/// HLSL puts a texture and its sampler on one binding, which is then a combined one.
fn common_kind(first: DescriptorKind, second: DescriptorKind) -> Option<DescriptorKind> {
    use DescriptorKind::{CombinedImageSampler, SampledImage, Sampler};
    let can_combine = |kind| matches!(kind, Sampler | SampledImage | CombinedImageSampler);
    if first == second {
        Some(first)
    } else {
        (can_combine(first) && can_combine(second)).then_some(CombinedImageSampler)
    }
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

/// Each `[]` in `name` takes one index, and the indices left over follow it.
fn elements(
    name: &str,
    lengths: &[u32],
    ty: &Type,
    count: u32,
    gl: Option<&GlBinding>,
) -> Vec<Element> {
    let element = |flat: u32| {
        let (mut name, mut rest, mut stride) = (name.to_owned(), flat, count);
        for length in lengths.iter().filter(|_| gl.is_some()) {
            stride = if *length == 0 { 1 } else { (stride / length).max(1) };
            let index = format!("[{}]", rest / stride);
            name = if name.contains("[]") { name.replacen("[]", &index, 1) } else { name + &index };
            rest %= stride;
        }
        let gl_binding =
            gl.and_then(|gl| gl.declared).map_or(0, |first| first.saturating_add(flat));
        Element {
            name,
            gl_binding,
            image: if let Type::Image(image) = ty { Some(image_type(image)) } else { None },
        }
    };
    (0..count).map(element).collect()
}

fn add_to_buffer(
    buffer: &mut BufferLayout,
    var: &Variable,
    ty: &Type,
    name: &str,
    max_members: usize,
) {
    buffer.size = buffer.size.max(var.offset.saturating_add(size_of(ty)));
    let mut walk = MemberWalk { members: Vec::new(), location: var.uniform_location, max_members };
    walk.add(name.to_owned(), ty, var.offset);
    // Another stage may have described the same bytes already.
    let has_initializer = var.initializer.is_some();
    for member in walk.members {
        let position = buffer.members.partition_point(|known| known.offset < member.offset);
        let mut at_offset =
            buffer.members[position..].iter_mut().take_while(|known| known.offset == member.offset);
        match at_offset.find(|known| known.name == member.name) {
            Some(known) => {
                known.array_length = known.array_length.max(member.array_length);
                known.has_initializer |= has_initializer;
            }
            None => buffer.members.insert(position, Member { has_initializer, ..member }),
        }
    }
}

/// Writes the variable's initial value, if it has one. What that adds to `bytes` is taken from `room`.
fn initialise(
    bytes: &mut Vec<u8>,
    var: &Variable,
    ty: &Type,
    room: &mut usize,
) -> Result<(), String> {
    let Some(scalars) = &var.initializer else { return Ok(()) };
    let length = bytes.len().max(var.offset.saturating_add(size_of(ty)) as usize);
    let excess = || {
        format!(
            "takes initialised buffers past the limit of {} bytes",
            limits::DEFAULT_UNIFORM_BYTES
        )
    };
    *room = room.checked_sub(length - bytes.len()).ok_or_else(excess)?;
    bytes.resize(length, 0);
    write_scalars(bytes, var.offset, ty, &mut scalars.iter().copied());
    Ok(())
}

struct MemberWalk {
    members: Vec<Member>,
    location: Option<u32>,
    max_members: usize,
}

impl MemberWalk {
    fn add(&mut self, name: String, ty: &Type, offset: u32) {
        let (leaf, array) = match ty {
            Type::Struct(structure) => {
                for field in &structure.fields {
                    let name = if name.is_empty() {
                        field.name.clone()
                    } else {
                        format!("{name}.{}", field.name)
                    };
                    self.add(name, &field.ty, offset.saturating_add(field.offset.unwrap_or(0)));
                }
                return;
            }
            Type::Array(array) if array.length == 0 && matches!(array.element, Type::Struct(_)) => {
                let first = self.members.len();
                self.add(format!("{name}[]"), &array.element, offset);
                for member in
                    self.members[first..].iter_mut().filter(|member| member.array_length.is_none())
                {
                    (member.array_length, member.array_stride) =
                        (Some(0), array.stride.unwrap_or(0));
                }
                return;
            }
            Type::Array(array) if matches!(array.element, Type::Array(_) | Type::Struct(_)) => {
                for index in 0..array.length.clamp(1, self.max_members as u32) {
                    if self.members.len() >= self.max_members {
                        break;
                    }
                    let offset =
                        offset.saturating_add(index.saturating_mul(array.stride.unwrap_or(0)));
                    self.add(format!("{name}[{index}]"), &array.element, offset);
                }
                return;
            }
            Type::Array(array) => (&array.element, Some(array)),
            leaf => (leaf, None),
        };
        let (location, array_length) = (self.location, array.map(|array| array.length));
        self.location = location.map(|location| location.saturating_add(array_length.unwrap_or(1)));
        let (scalar, columns, rows, layout) = match *leaf {
            Type::Vector(scalar, rows) => (scalar, 1, rows, None),
            Type::Matrix { scalar, columns, rows, layout } => (scalar, columns, rows, layout),
            _ => return,
        };
        self.members.push(Member {
            name,
            offset,
            kind: scalar_kind(scalar.base),
            bit_size: scalar.bytes() as u8 * 8,
            rows,
            columns,
            matrix_stride: layout.map_or(0, |layout| layout.stride),
            row_major: layout.is_some_and(|layout| layout.row_major),
            array_length,
            array_stride: array.and_then(|array| array.stride).unwrap_or(0),
            location,
            has_initializer: false,
        });
    }
}

fn write_scalars(
    bytes: &mut [u8],
    offset: u32,
    ty: &Type,
    scalars: &mut impl Iterator<Item = u64>,
) {
    if let Type::Vector(scalar, components) = ty {
        let own = scalars
            .take(usize::from(*components))
            .flat_map(|bits| bits.to_le_bytes().into_iter().take(scalar.bytes() as usize));
        return own
            .zip(bytes.iter_mut().skip(offset as usize))
            .for_each(|(byte, target)| *target = byte);
    }
    for (index, child) in (0..ty.length()).filter_map(|index| Some((index, ty.child(index)?))) {
        let distance = match ty {
            Type::Struct(structure) => structure.fields[index as usize].offset,
            Type::Array(array) => array.stride.map(|stride| stride.saturating_mul(index)),
            Type::Matrix { layout, .. } => layout.map(|layout| layout.stride.saturating_mul(index)),
            _ => None,
        };
        write_scalars(bytes, offset.saturating_add(distance.unwrap_or(0)), &child, scalars);
    }
}
