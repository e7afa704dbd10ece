//! A buffer as rows: one for each scalar, vector or matrix, with its name.
//!
//! A row is found by arithmetic on the block's type, so the last page of a long buffer takes no
//! longer than the first.

use core_pipeline::DataType;
use itertools::Itertools;
use run_data::BufferRow;

use super::view::{Place, View, add_places, count, field_name};

fn count_rows(ty: &DataType, unsized_length: u32) -> u64 {
    count(ty, unsized_length, |_| 1)
}

impl<'a> View<'a> {
    /// In a buffer of this size.
    pub fn row_count(&self, size: usize) -> u32 {
        count_rows(self.ty, self.length(size)).try_into().unwrap_or(u32::MAX)
    }

    /// `None` past the last.
    pub fn row(&self, index: u32, before: &[u8], after: &[u8]) -> Option<BufferRow> {
        let unsized_length = self.length(after.len());
        let mut skipped = u64::from(index);
        let mut name = String::new();
        let mut offset = 0u32;
        let mut ty = self.ty;
        if skipped >= count_rows(ty, unsized_length) {
            return None;
        }
        loop {
            match ty {
                DataType::Value(_) => break,
                DataType::Array { stride, element, .. } => {
                    let rows = count_rows(element, unsized_length);
                    let index = (skipped / rows) as u32;
                    name += &format!("[{index}]");
                    offset = offset.saturating_add(index.saturating_mul(*stride));
                    skipped %= rows;
                    ty = element;
                }
                DataType::Struct(fields) => {
                    for field in fields {
                        let rows = count_rows(&field.ty, unsized_length);
                        if skipped < rows {
                            name = field_name(&name, &field.name);
                            offset = offset.saturating_add(field.offset);
                            ty = &field.ty;
                            break;
                        }
                        skipped -= rows;
                    }
                }
            }
        }
        let mut places = Vec::new();
        add_places(ty, offset as usize, None, &mut places);
        Some(BufferRow { name, offset, before: show(&places, before), after: show(&places, after) })
    }

    /// The offset and the type of the row with this name, in a buffer of this size.
    pub(super) fn locate(&self, name: &str, size: usize) -> Option<(usize, &'a DataType)> {
        locate(self.ty, name, self.length(size))
    }
}

fn show(places: &[Place], bytes: &[u8]) -> String {
    let number =
        |&Place { offset, ty }: &Place| Some(ty.show(bytes.get(offset..)?.get(..ty.size())?));
    places.iter().filter_map(number).join(", ")
}

/// `path` is what is left of the name.
fn locate<'a>(ty: &'a DataType, path: &str, unsized_length: u32) -> Option<(usize, &'a DataType)> {
    let inside = |start: u32, inner, rest| {
        let (offset, value) = locate(inner, rest, unsized_length)?;
        Some((offset.checked_add(start as usize)?, value))
    };
    match ty {
        DataType::Value(_) => path.is_empty().then_some((0, ty)),
        DataType::Array { length, stride, element } => {
            let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
            let length = if *length == 0 { unsized_length } else { *length };
            let index: u32 = index.parse().ok().filter(|&index| index < length)?;
            inside(index.checked_mul(*stride)?, element, rest)
        }
        DataType::Struct(fields) => fields.iter().find_map(|field| {
            let rest = path.strip_prefix('.').unwrap_or(path).strip_prefix(&*field.name)?;
            let is_whole_name =
                field.name.is_empty() || rest.is_empty() || rest.starts_with(['.', '[']);
            inside(field.offset, &field.ty, Some(rest).filter(|_| is_whole_name)?)
        }),
    }
}
