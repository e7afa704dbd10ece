//! Lists the start of each storage buffer, member by member.

use core_pipeline::{Binding, DescriptorKind, Member, Pipeline, ScalarKind};
use run_data::{BufferRow, BufferTable};

use crate::{Resources, reflection};

const MAX_ROWS: usize = 4096;
const LISTED_BYTES: usize = 256 << 10;

/// As much of each buffer as a table shows.
pub(crate) fn starts(resources: &Resources) -> Vec<Vec<u8>> {
    resources.buffers.iter().map(|bytes| bytes[..bytes.len().min(LISTED_BYTES)].to_vec()).collect()
}

/// `before` is what [`starts`] gave earlier.
pub(crate) fn of_storage(
    pipeline: &Pipeline,
    resources: &Resources,
    before: &[Vec<u8>],
) -> Vec<BufferTable> {
    let storage = pipeline
        .layout
        .bindings
        .iter()
        .filter(|binding| binding.kind == DescriptorKind::StorageBuffer);
    let table = |binding: &Binding| {
        let buffer = resources.descriptor(binding.set, binding.binding, 0).buffer;
        let (before, after) =
            (before.get(buffer).map_or(&[][..], Vec::as_slice), &resources.buffers[buffer]);
        let row = |(offset, member, element)| BufferRow {
            name: reflection::element_name(member, element),
            offset,
            before: show(before, member, element),
            after: show(after, member, element),
        };
        let rows = first_elements(binding, after.len().min(LISTED_BYTES) as u32)
            .into_iter()
            .map(row)
            .collect();
        let bytes = after.len() as u32;
        let row_count = binding
            .buffer
            .members
            .iter()
            .map(|member| elements_before(member, bytes) as usize)
            .sum();
        BufferTable { name: binding.name.clone(), bytes, rows, row_count }
    };
    storage.map(table).collect()
}

/// How many of the member's elements start below the offset `end`.
fn elements_before(member: &Member, end: u32) -> u32 {
    let room = end.saturating_sub(member.offset).div_ceil(member.array_stride.max(1));
    match member.array_length {
        Some(0) => room,
        length => room.min(length.unwrap_or(1)),
    }
}

/// Each with its offset, which is below `end`, in the order of their offsets.
fn first_elements(binding: &Binding, end: u32) -> Vec<(u32, &Member, u32)> {
    let mut rows = Vec::new();
    for member in &binding.buffer.members {
        for element in (0..elements_before(member, end)).take(MAX_ROWS) {
            rows.push((member.offset + element * member.array_stride, member, element));
        }
    }
    rows.sort_by_key(|row| row.0);
    rows.truncate(MAX_ROWS);
    rows
}

fn show(buffer: &[u8], member: &Member, element: u32) -> String {
    let number = |value: f64| {
        if member.kind == ScalarKind::Float {
            format!("{:?}", value as f32)
        } else {
            value.to_string()
        }
    };
    reflection::read(buffer, member, element).into_iter().map(number).collect::<Vec<_>>().join(", ")
}
