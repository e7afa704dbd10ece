//! Lists the start of each storage buffer, member by member.

use core_pipeline::{Binding, DescriptorKind, Member, Pipeline, ScalarKind};
use itertools::Itertools;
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
    let bindings = pipeline.layout.bindings.iter();
    let mut tables = Vec::new();
    for binding in bindings.filter(|binding| binding.kind == DescriptorKind::StorageBuffer) {
        let buffer = resources.descriptor(binding.set, binding.binding, 0).buffer;
        let before = before.get(buffer).map_or(&[][..], Vec::as_slice);
        tables.push(table(binding, before, &resources.buffers[buffer]));
    }
    tables
}

fn table(binding: &Binding, before: &[u8], after: &[u8]) -> BufferTable {
    let mut rows = Vec::new();
    for (offset, member, element) in first_elements(binding, after.len().min(LISTED_BYTES) as u32) {
        rows.push(BufferRow {
            name: reflection::element_name(member, element),
            offset,
            before: show(before, member, element),
            after: show(after, member, element),
        });
    }
    let bytes = after.len() as u32;
    let members = binding.buffer.members.iter();
    let row_count = members.map(|member| elements_before(member, bytes) as usize).sum();
    BufferTable { name: binding.name.clone(), bytes, rows, row_count }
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
    rows.sort_by_key(|&(offset, ..)| offset);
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
    reflection::read(buffer, member, element).into_iter().map(number).join(", ")
}
