//! Lists the storage buffers, a page of each.

use std::collections::BTreeMap;

use core_pipeline::{DescriptorKind, Pipeline};
use run_data::{BufferTable, Inputs, ROWS_IN_PAGE};

use crate::Resources;
use crate::contents::{self, View};

/// By a buffer's key, the first row to list. The others are listed from their starts.
pub type FirstRows = BTreeMap<String, u32>;

/// A test may draw thousands of times, so before each draw only so much of a buffer is copied.
const KEPT_BYTES: usize = 256 << 10;

pub(crate) fn starts(resources: &Resources) -> Vec<Vec<u8>> {
    resources.buffers.iter().map(|bytes| bytes[..bytes.len().min(KEPT_BYTES)].to_vec()).collect()
}

/// `before` has the buffers as they were earlier, or their [`starts`].
pub(crate) fn of_storage(
    pipeline: &Pipeline,
    inputs: &Inputs,
    first_rows: &FirstRows,
    before: &[Vec<u8>],
    resources: &Resources,
) -> Vec<BufferTable> {
    let layout = &pipeline.layout;
    let mut tables = Vec::new();
    for binding in layout.bindings.iter().filter(|it| it.kind == DescriptorKind::StorageBuffer) {
        let Some(view) = View::of(binding, contents::input(layout, binding, inputs)) else {
            continue;
        };
        let buffer = resources.descriptor(binding.set, binding.binding, 0).buffer;
        let before = before.get(buffer).map_or(&[][..], Vec::as_slice);
        let after = &resources.buffers[buffer];
        let key = contents::key(layout, binding);
        let row_count = view.row_count(after.len());
        let first_row = first_rows.get(&key).map_or(0, |&row| row.min(row_count.saturating_sub(1)));
        let page = first_row..first_row.saturating_add(ROWS_IN_PAGE);
        tables.push(BufferTable {
            key,
            name: binding.name.clone(),
            bytes: after.len() as u32,
            length: view.unsized_length(after.len()),
            is_changed: !after.starts_with(before),
            first_row,
            rows: page.map_while(|index| view.row(index, before, after)).collect(),
            row_count,
        });
    }
    tables
}
