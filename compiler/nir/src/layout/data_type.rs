//! Describes the type of a buffer's block as a tree, which stays small however long its arrays are.

use core_pipeline::{BufferLayout, DataType, Field, Member};

use super::reflect::scalar_kind;
use crate::Type;

/// Adds a variable that is a whole block, or else one with this `name` among others in the buffer.
pub fn add_view(buffer: &mut BufferLayout, ty: &Type, name: &str, offset: u32) {
    let Some(ty) = data_type(ty) else { return };
    if name.is_empty() {
        if !buffer.views.contains(&ty) {
            buffer.views.push(ty);
        }
        return;
    }
    if buffer.views.is_empty() {
        buffer.views.push(DataType::Struct(Vec::new()));
    }
    // Another stage may have added it already.
    if let DataType::Struct(fields) = &mut buffer.views[0]
        && let Err(place) = fields.binary_search_by_key(&offset, |field| field.offset)
    {
        fields.insert(place, Field { name: name.to_owned(), offset, ty });
    }
}

/// `None` for what does not lie in a buffer, such as a sampler.
fn data_type(ty: &Type) -> Option<DataType> {
    match ty {
        Type::Struct(structure) => {
            let mut fields = Vec::new();
            for field in &structure.fields {
                if let Some(ty) = data_type(&field.ty) {
                    let offset = field.offset.unwrap_or(0);
                    fields.push(Field { name: field.name.clone(), offset, ty });
                }
            }
            fields.sort_by_key(|field| field.offset);
            Some(DataType::Struct(fields))
        }
        Type::Array(array) => Some(DataType::Array {
            length: array.length,
            stride: array.stride.unwrap_or(0),
            element: Box::new(data_type(&array.element)?),
        }),
        _ => value(ty).map(DataType::Value),
    }
}

/// A scalar, vector or matrix, with no name or place yet.
pub fn value(ty: &Type) -> Option<Member> {
    let (scalar, columns, rows, layout) = match *ty {
        Type::Vector(scalar, rows) => (scalar, 1, rows, None),
        Type::Matrix { scalar, columns, rows, layout } => (scalar, columns, rows, layout),
        _ => return None,
    };
    Some(Member {
        kind: scalar_kind(scalar.base),
        bit_size: scalar.bytes() as u8 * 8,
        rows,
        columns,
        matrix_stride: layout.map_or(0, |layout| layout.stride),
        row_major: layout.is_some_and(|layout| layout.row_major),
        ..Member::default()
    })
}
