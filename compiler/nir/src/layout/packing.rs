//! Gives an explicit layout to types that have none, and measures those that have.

use crate::{Field, MatrixLayout, Mode, ScalarType, Type, VEC4_BYTES, Variable};

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    /// Everything is aligned to its scalars only.
    Tight,
    /// Every vector has 16 bytes of its own. Images and samplers take no room.
    Slots,
}

/// A shared variable's type with offsets and strides, and its size. Only a block has those of its
/// own. The scalars of any other are packed one after another.
pub fn shared_layout(var: &Variable) -> (Type, u32) {
    if var.is_shared_block {
        return (var.ty.clone(), size_of(&var.ty));
    }
    Packing::Tight.lay_out(&var.ty)
}

impl Packing {
    /// The type with all offsets and strides filled in, and its size.
    pub fn lay_out(self, ty: &Type) -> (Type, u32) {
        match ty {
            Type::Vector(scalar, components) => {
                (ty.clone(), self.vector_size(*scalar, *components))
            }
            &Type::Matrix { scalar, columns, rows, .. } => {
                let stride = self.vector_size(scalar, rows);
                let layout = Some(MatrixLayout { stride, row_major: false });
                (Type::Matrix { scalar, columns, rows, layout }, stride * u32::from(columns))
            }
            Type::Array(array) => {
                let (element, size) = self.lay_out(&array.element);
                (Type::array(element, array.length, Some(size)), size.saturating_mul(array.length))
            }
            Type::Struct(structure) => {
                let mut fields = Vec::new();
                let mut end = 0;
                for field in &structure.fields {
                    let (ty, size) = self.lay_out(&field.ty);
                    let offset = align_for(&ty, end);
                    end = offset.saturating_add(size);
                    fields.push(Field { name: field.name.clone(), ty, offset: Some(offset) });
                }
                // Padding at the end keeps every element of an array of these aligned.
                (Type::structure(&structure.name, fields), align_for(ty, end))
            }
            Type::AtomicUint => (Type::scalar(ScalarType::UINT), 4),
            Type::Image(_) | Type::Sampler | Type::AccelerationStructure | Type::RayQuery => {
                (ty.clone(), 0)
            }
        }
    }

    fn vector_size(self, scalar: ScalarType, components: u8) -> u32 {
        let size = scalar.bytes() * u32::from(components);
        match self {
            Packing::Tight => size,
            Packing::Slots => size.next_multiple_of(VEC4_BYTES),
        }
    }
}

/// The first offset from `offset` on at which a value of type `ty` may lie.
fn align_for(ty: &Type, offset: u32) -> u32 {
    offset.checked_next_multiple_of(widest_scalar(ty, 1)).unwrap_or(u32::MAX)
}

/// The size in bytes of the widest scalar in a type. Images, samplers and atomic counters count as
/// `opaque_bytes`.
pub fn widest_scalar(ty: &Type, opaque_bytes: u32) -> u32 {
    match ty.without_arrays() {
        Type::Struct(structure) => {
            let fields = structure.fields.iter();
            fields.map(|field| widest_scalar(&field.ty, opaque_bytes)).max().unwrap_or(1)
        }
        other => other.scalar_type().map_or(opaque_bytes, ScalarType::bytes),
    }
}

/// The bytes that a type with an explicit layout covers, without an unsized array at its end.
pub fn size_of(ty: &Type) -> u32 {
    match *ty {
        Type::Vector(scalar, components) => scalar.bytes() * u32::from(components),
        Type::Matrix { columns, rows, layout: Some(layout), .. } => {
            let vectors = if layout.row_major { rows } else { columns };
            layout.stride.saturating_mul(vectors.into())
        }
        Type::Array(ref array) => array.stride.unwrap_or(0).saturating_mul(array.length),
        Type::Struct(ref structure) => {
            let end = |field: &Field| field.offset.unwrap_or(0).saturating_add(size_of(&field.ty));
            structure.fields.iter().map(end).max().unwrap_or(0)
        }
        _ => 0,
    }
}

/// The lengths of a variable's arrays of descriptors, outermost first, and what one descriptor
/// holds.
pub fn descriptor_arrays(var: &Variable) -> (Vec<u32>, Type) {
    let mut lengths = Vec::new();
    let mut ty = &var.ty;
    // An array with a stride lies inside one buffer.
    while let Type::Array(array) = ty
        && (array.stride.is_none() || var.mode == Mode::Uniform)
    {
        lengths.push(array.length);
        ty = &array.element;
    }
    (lengths, ty.clone())
}
