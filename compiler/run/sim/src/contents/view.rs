//! Where each number of a block lies.

use core_pipeline::{Binding, DataType};
use run_data::{BufferContents, BufferInput, Column, NumberType, Table};

use crate::reflection;

/// One of the types that the shader gives a buffer.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) ty: &'a DataType,
    /// The array that the block ends with, which is most of most buffers.
    pub(super) array: Option<Array<'a>>,
    /// In bytes, without an array that has no size.
    pub(super) fixed_size: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Array<'a> {
    /// The array itself, as a node of the block's type.
    node: &'a DataType,
    pub offset: u32,
    pub stride: u32,
    /// 0 if it runs to the end of the buffer.
    pub length: u32,
    pub element: &'a DataType,
}

/// One number in a buffer.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub offset: usize,
    pub ty: NumberType,
}

/// The places of a block's numbers, in the order of their declarations.
pub(super) struct Places {
    /// Those before the last array.
    pub head: Vec<Place>,
    /// Those of its first element.
    pub element: Vec<Place>,
    pub stride: usize,
}

impl Places {
    /// With `length` elements in the last array.
    pub fn all(&self, length: u32) -> impl Iterator<Item = Place> {
        let of_element = move |index: usize| {
            let moved = move |it: &Place| Place { offset: it.offset + index * self.stride, ..*it };
            self.element.iter().map(moved)
        };
        self.head.iter().copied().chain((0..length as usize).flat_map(of_element))
    }
}

impl<'a> View<'a> {
    /// A shader may declare a buffer several times, as floats and as `vec4`s, say. The view with
    /// the file's own type of number suits it best, and then the one with the smallest elements.
    pub fn of(binding: &'a Binding, input: Option<&BufferInput>) -> Option<Self> {
        let file_type = input.and_then(|input| input.source.file()?.table.as_ref()?.only_type());
        Self::all(binding).min_by_key(|view| {
            let differs = file_type.is_some() && only_type(view.ty) != file_type;
            (differs, view.array.map(|array| array.stride))
        })
    }

    pub(super) fn all(binding: &'a Binding) -> impl Iterator<Item = Self> {
        let fixed_size = binding.buffer.size;
        binding.buffer.views.iter().map(move |ty| Self { ty, array: last_array(ty, 0), fixed_size })
    }

    /// Whether the shader sees nothing but 16-bit floats in the buffer.
    pub(crate) fn has_only_halves(binding: &'a Binding) -> bool {
        let mut views = Self::all(binding).peekable();
        views.peek().is_some() && views.all(|view| only_type(view.ty) == Some(NumberType::Float16))
    }

    pub(super) fn unsized_array(&self) -> Option<Array<'a>> {
        self.array.filter(|array| array.length == 0)
    }

    /// In bytes, with so many elements in an array that has no size.
    pub fn size(&self, unsized_length: u32) -> u64 {
        let end = |array: Array| {
            u64::from(array.offset) + u64::from(unsized_length) * u64::from(array.stride)
        };
        self.unsized_array().map_or(0, end).max(self.fixed_size.into())
    }

    /// How many whole elements a buffer of this size has in its array without a size.
    pub fn unsized_length(&self, size: usize) -> Option<u32> {
        let array = self.unsized_array()?;
        Some((size as u32).saturating_sub(array.offset) / array.stride.max(1))
    }

    /// How many elements the last array has in a buffer of this size.
    pub(super) fn length(&self, size: usize) -> u32 {
        self.unsized_length(size).unwrap_or(self.array.map_or(0, |array| array.length))
    }

    pub(super) fn places(&self) -> Places {
        let mut places = Places { head: Vec::new(), element: Vec::new(), stride: 0 };
        add_places(self.ty, 0, self.array.map(|array| array.node), &mut places.head);
        if let Some(array) = self.array {
            add_places(array.element, array.offset as usize, None, &mut places.element);
            places.stride = array.stride as usize;
        }
        places
    }

    /// Takes the numbers out of a buffer. `shape` is kept if it fits them.
    pub fn contents(&self, mut bytes: Vec<u8>, shape: Option<&[u32]>) -> BufferContents {
        let length = self.length(bytes.len());
        bytes.resize(bytes.len().max(self.size(length) as usize), 0);
        let places = self.places();
        let mut numbers = Vec::new();
        for Place { offset, ty } in places.all(length) {
            numbers.extend_from_slice(
                bytes.get(offset..offset + ty.size()).unwrap_or(&[0; 8][..ty.size()]),
            );
        }

        let mut table = Table { columns: Vec::new(), shape: vec![length] };
        match self.array {
            Some(array) if places.head.is_empty() => {
                add_columns(array.element, "", length, &mut table.columns);
            }
            // The whole block is one record.
            _ => {
                add_columns(self.ty, "", length, &mut table.columns);
                table.shape = Vec::new();
            }
        }
        if let (Some(ty), Some(shape)) = (table.only_type(), shape) {
            let reshaped = Table::plain(ty, shape.to_vec());
            if reshaped.numbers() == table.numbers() && shape.len() > 1 {
                table = reshaped;
            }
        }
        BufferContents { bytes, table, numbers }
    }
}

fn last_array(ty: &DataType, offset: u32) -> Option<Array<'_>> {
    match ty {
        DataType::Value(_) => None,
        &DataType::Array { length, stride, ref element } => {
            Some(Array { node: ty, offset, stride, length, element })
        }
        DataType::Struct(fields) => {
            let last = fields.last()?;
            last_array(&last.ty, offset.saturating_add(last.offset))
        }
    }
}

/// The type of all its numbers, if they have the same.
pub(super) fn only_type(ty: &DataType) -> Option<NumberType> {
    match ty {
        DataType::Value(value) => Some(NumberType::of(value.kind, value.bit_size)),
        DataType::Array { element, .. } => only_type(element),
        DataType::Struct(fields) => {
            let first = only_type(&fields.first()?.ty)?;
            fields[1..].iter().all(|field| only_type(&field.ty) == Some(first)).then_some(first)
        }
    }
}

/// How much a type holds, where each of its scalars, vectors and matrices counts as `weigh` says.
pub(super) fn count(ty: &DataType, unsized_length: u32, weigh: fn(u8) -> u8) -> u64 {
    match ty {
        DataType::Value(value) => weigh(value.rows.max(1) * value.columns.max(1)).into(),
        DataType::Array { length, element, .. } => {
            let length = if *length == 0 { unsized_length } else { *length };
            count(element, unsized_length, weigh).saturating_mul(length.into())
        }
        DataType::Struct(fields) => {
            let counts = fields.iter().map(|field| count(&field.ty, unsized_length, weigh));
            counts.fold(0, u64::saturating_add)
        }
    }
}

pub(super) fn count_numbers(ty: &DataType, unsized_length: u32) -> u64 {
    count(ty, unsized_length, |components| components)
}

pub(super) fn add_places(
    ty: &DataType,
    offset: usize,
    left_out: Option<&DataType>,
    places: &mut Vec<Place>,
) {
    match ty {
        _ if left_out.is_some_and(|node| std::ptr::eq(node, ty)) => {}
        DataType::Value(value) => {
            let ty = NumberType::of(value.kind, value.bit_size);
            for bytes in reflection::places(value, 0) {
                places.push(Place { offset: offset.saturating_add(bytes.start), ty });
            }
        }
        DataType::Array { length, stride, element } => {
            for index in 0..*length {
                let offset = offset.saturating_add(index.saturating_mul(*stride) as usize);
                add_places(element, offset, left_out, places);
            }
        }
        DataType::Struct(fields) => {
            for field in fields {
                add_places(
                    &field.ty,
                    offset.saturating_add(field.offset as usize),
                    left_out,
                    places,
                );
            }
        }
    }
}

/// The name of a structure's field. Some compilers wrap a buffer in a field that has none.
pub(super) fn field_name(outer: &str, field: &str) -> String {
    let dot = if outer.is_empty() || field.is_empty() { "" } else { "." };
    format!("{outer}{dot}{field}")
}

/// A column for each field. An array of one type of number is one column.
pub(super) fn add_columns(
    ty: &DataType,
    name: &str,
    unsized_length: u32,
    columns: &mut Vec<Column>,
) {
    match (ty, only_type(ty)) {
        (DataType::Struct(fields), _) => {
            for field in fields {
                add_columns(&field.ty, &field_name(name, &field.name), unsized_length, columns);
            }
        }
        (_, Some(number_type)) => {
            let count = count_numbers(ty, unsized_length) as u32;
            columns.push(Column { name: name.to_owned(), ty: number_type, count });
        }
        (DataType::Array { length, element, .. }, None) => {
            for index in 0..if *length == 0 { unsized_length } else { *length } {
                add_columns(element, &format!("{name}[{index}]"), unsized_length, columns);
            }
        }
        (DataType::Value(_), None) => {}
    }
}
