//! Describes what is inside a buffer: the name and place of each member, and the initial bytes.

use core_pipeline::{BufferLayout, Member};

use super::data_type::{add_view, value};
use super::size_of;
use crate::{ArrayType, Type, Variable, limits};

/// Arrays of structs are listed element by element, so huge ones are cut short. OpenGL sets
/// uniforms by name, and needs far more of them listed.
const MAX_MEMBERS_VULKAN: usize = 256;
const MAX_MEMBERS_OPENGL: usize = 16384;

pub struct BufferDescriber {
    max_members: usize,
    /// How many more bytes of initial values all the buffers together may have.
    initial_room: usize,
}

impl BufferDescriber {
    pub fn new(is_opengl: bool) -> Self {
        BufferDescriber {
            max_members: if is_opengl { MAX_MEMBERS_OPENGL } else { MAX_MEMBERS_VULKAN },
            initial_room: limits::DEFAULT_UNIFORM_BYTES as usize,
        }
    }

    /// Adds a variable to its buffer. `ty` is its type without arrays of descriptors, and the names
    /// of its members begin with `prefix`.
    pub fn add(
        &mut self,
        buffer: &mut BufferLayout,
        var: &Variable,
        ty: &Type,
        prefix: &str,
    ) -> Result<(), String> {
        let end = var.offset.saturating_add(size_of(ty));
        buffer.size = buffer.size.max(end);
        add_view(buffer, ty, prefix, var.offset);

        let mut walk = MemberWalk {
            members: Vec::new(),
            location: var.uniform_location,
            has_initializer: var.initializer.is_some(),
            max_members: self.max_members,
        };
        walk.add(prefix.to_owned(), ty, var.offset);
        for member in walk.members {
            merge_member(&mut buffer.members, member);
        }

        if let Some(scalars) = &var.initializer {
            self.grow_initial(&mut buffer.initial, end as usize)?;
            write_scalars(&mut buffer.initial, var.offset, ty, &mut scalars.iter().copied());
        }
        Ok(())
    }

    fn grow_initial(&mut self, bytes: &mut Vec<u8>, length: usize) -> Result<(), String> {
        let added = length.saturating_sub(bytes.len());
        if added > self.initial_room {
            let limit = limits::DEFAULT_UNIFORM_BYTES;
            return Err(format!("takes initialised buffers past the limit of {limit} bytes"));
        }
        self.initial_room -= added;
        bytes.resize(bytes.len() + added, 0);
        Ok(())
    }
}

/// Inserts a member in order of offset, unless another stage has described it already.
fn merge_member(members: &mut Vec<Member>, member: Member) {
    let position = members.partition_point(|known| known.offset < member.offset);
    let mut at_offset =
        members[position..].iter_mut().take_while(|known| known.offset == member.offset);
    match at_offset.find(|known| known.name == member.name) {
        Some(known) => {
            known.array_length = known.array_length.max(member.array_length);
            known.has_initializer |= member.has_initializer;
        }
        None => members.insert(position, member),
    }
}

/// Lists the scalars, vectors and matrices in one variable, and the arrays of them.
struct MemberWalk {
    members: Vec<Member>,
    /// The next member's uniform location, if the variable has one.
    location: Option<u32>,
    has_initializer: bool,
    max_members: usize,
}

impl MemberWalk {
    fn add(&mut self, name: String, ty: &Type, offset: u32) {
        match ty {
            Type::Struct(structure) => {
                let dot = if name.is_empty() { "" } else { "." };
                for field in &structure.fields {
                    let offset = offset.saturating_add(field.offset.unwrap_or(0));
                    self.add(format!("{name}{dot}{}", field.name), &field.ty, offset);
                }
            }
            Type::Array(array) => match array.element {
                Type::Struct(_) if array.length == 0 => self.add_unsized(&name, array, offset),
                Type::Struct(_) | Type::Array(_) => self.add_each_element(&name, array, offset),
                _ => self.add_leaf(name, &array.element, Some(array), offset),
            },
            _ => self.add_leaf(name, ty, None, offset),
        }
    }

    /// A run-time array of structs is listed as a run-time array of each field.
    fn add_unsized(&mut self, name: &str, array: &ArrayType, offset: u32) {
        let first = self.members.len();
        self.add(format!("{name}[]"), &array.element, offset);
        for member in &mut self.members[first..] {
            if member.array_length.is_none() {
                member.array_length = Some(0);
                member.array_stride = array.stride.unwrap_or(0);
            }
        }
    }

    fn add_each_element(&mut self, name: &str, array: &ArrayType, offset: u32) {
        for index in 0..array.length.clamp(1, self.max_members as u32) {
            if self.members.len() >= self.max_members {
                break;
            }
            let distance = index.saturating_mul(array.stride.unwrap_or(0));
            self.add(format!("{name}[{index}]"), &array.element, offset.saturating_add(distance));
        }
    }

    fn add_leaf(&mut self, name: String, leaf: &Type, array: Option<&ArrayType>, offset: u32) {
        let array_length = array.map(|array| array.length);
        // Each element takes a location, even of a sampler, which is not in the buffer.
        let location = self.location;
        self.location = location.map(|location| location.saturating_add(array_length.unwrap_or(1)));
        let Some(value) = value(leaf) else { return };
        self.members.push(Member {
            name,
            offset,
            array_length,
            array_stride: array.and_then(|array| array.stride).unwrap_or(0),
            location,
            has_initializer: self.has_initializer,
            ..value
        });
    }
}

/// Writes a value of type `ty` at `offset`, taking its scalars in the order of an initialiser.
fn write_scalars(
    bytes: &mut [u8],
    offset: u32,
    ty: &Type,
    scalars: &mut impl Iterator<Item = u64>,
) {
    if let Type::Vector(scalar, components) = *ty {
        let size = scalar.bytes() as usize;
        let own_scalars = scalars.take(components.into());
        let own_bytes = own_scalars.flat_map(|bits| bits.to_le_bytes().into_iter().take(size));
        for (byte, target) in own_bytes.zip(bytes.iter_mut().skip(offset as usize)) {
            *target = byte;
        }
        return;
    }
    for (index, child) in ty.children() {
        let distance = match ty {
            Type::Struct(structure) => structure.fields[index as usize].offset,
            Type::Array(array) => array.stride.map(|stride| stride.saturating_mul(index)),
            Type::Matrix { layout, .. } => layout.map(|layout| layout.stride.saturating_mul(index)),
            _ => None,
        };
        write_scalars(bytes, offset.saturating_add(distance.unwrap_or(0)), &child, scalars);
    }
}
