//! Gives an explicit layout to types that have none, and measures those that have.

use crate::{Field, MatrixLayout, Mode, ScalarType, Type, Variable};

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    /// Everything is aligned to its scalars only.
    Tight,
    /// Every vector has 16 bytes of its own. Images and samplers take no room.
    Slots,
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
                let mut end = 0u32;
                let fields = structure.fields.iter().map(|field| {
                    let (ty, size) = self.lay_out(&field.ty);
                    let offset = round_up(end, alignment(&ty));
                    end = offset.saturating_add(size);
                    Field { name: field.name.clone(), ty, offset: Some(offset) }
                });
                (Type::structure(&structure.name, fields.collect()), round_up(end, alignment(ty)))
            }
            Type::AtomicUint => (Type::scalar(ScalarType::UINT), 4),
            Type::Image(_) | Type::Sampler => (ty.clone(), 0),
        }
    }

    fn vector_size(self, scalar: ScalarType, components: u8) -> u32 {
        (scalar.bytes() * u32::from(components)).next_multiple_of(if self == Packing::Slots {
            16
        } else {
            1
        })
    }
}

fn round_up(size: u32, alignment: u32) -> u32 {
    size.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

fn alignment(ty: &Type) -> u32 {
    match ty.without_arrays() {
        Type::Struct(structure) => {
            structure.fields.iter().map(|field| alignment(&field.ty)).max().unwrap_or(1)
        }
        other => other.scalar_type().map_or(1, ScalarType::bytes),
    }
}

/// The bytes that a type with an explicit layout covers, without an unsized array at its end.
pub fn size_of(ty: &Type) -> u32 {
    match ty {
        Type::Vector(scalar, components) => scalar.bytes() * u32::from(*components),
        Type::Matrix { columns, rows, layout, .. } => layout.map_or(0, |layout| {
            layout.stride.saturating_mul(u32::from(if layout.row_major { *rows } else { *columns }))
        }),
        Type::Array(array) => array.stride.unwrap_or(0).saturating_mul(array.length),
        Type::Struct(s) => s
            .fields
            .iter()
            .map(|f| f.offset.unwrap_or(0).saturating_add(size_of(&f.ty)))
            .max()
            .unwrap_or(0),
        _ => 0,
    }
}

/// The lengths of a variable's arrays of descriptors, outermost first, and what one descriptor holds.
pub fn descriptor_arrays(var: &Variable) -> (Vec<u32>, Type) {
    let (mut lengths, mut ty) = (Vec::new(), &var.ty);
    while let Type::Array(array) = ty
        && (array.stride.is_none() || var.mode == Mode::Uniform)
    {
        lengths.push(array.length);
        ty = &array.element;
    }
    (lengths, ty.clone())
}
