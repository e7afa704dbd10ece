//! Reads and writes the members of buffers, where the layout's reflection says they are.

use std::ops::Range;

use core_pipeline::{Member, ScalarKind};
use half::f16;

/// Past the end of any buffer, and still safe to add to where `usize` has 32 bits.
const MAX_OFFSET: u64 = (u32::MAX >> 1) as u64;

/// The bytes of one component of one array element.
fn place(member: &Member, element: u32, column: u32, row: u32) -> Range<usize> {
    let size = match member.kind {
        ScalarKind::Bool => 4,
        _ => u64::from(member.bit_size.max(8) / 8),
    };
    let (major, minor) =
        if member.row_major && member.columns > 1 { (row, column) } else { (column, row) };
    let start = u64::from(member.offset)
        + u64::from(element) * u64::from(member.array_stride)
        + u64::from(major) * u64::from(member.matrix_stride)
        + u64::from(minor) * size;
    let start = start.min(MAX_OFFSET) as usize;
    start..start + size as usize
}

/// Those of every component, column by column.
pub(crate) fn places(member: &Member, element: u32) -> impl Iterator<Item = Range<usize>> {
    let rows = u32::from(member.rows.max(1));
    let columns = u32::from(member.columns.max(1));
    (0..columns * rows).map(move |at| place(member, element, at / rows, at % rows))
}

/// Stores raw components. Those that fall outside the buffer are dropped.
pub(crate) fn write_bits(
    buffer: &mut [u8],
    member: &Member,
    element: u32,
    bits: impl IntoIterator<Item = u64>,
) {
    for (range, bits) in places(member, element).zip(bits) {
        if let Some(bytes) = buffer.get_mut(range) {
            bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
        }
    }
}

/// Stores numbers, converted to the member's type.
pub(crate) fn write(
    buffer: &mut [u8],
    member: &Member,
    element: u32,
    values: impl IntoIterator<Item = f64>,
) {
    let encode = |value: f64| match (member.kind, member.bit_size) {
        (ScalarKind::Float, 16) => f16::from_f64(value).to_bits().into(),
        (ScalarKind::Float, 64) => value.to_bits(),
        (ScalarKind::Float, _) => (value as f32).to_bits().into(),
        (ScalarKind::Bool, _) => u64::from(value != 0.0),
        (ScalarKind::Int, _) => value as i64 as u64,
        (ScalarKind::Uint, _) => value as u64,
    };
    write_bits(buffer, member, element, values.into_iter().map(encode));
}

/// The components that lie inside the buffer.
pub(crate) fn read(buffer: &[u8], member: &Member, element: u32) -> Vec<f64> {
    let decode = |bytes: &[u8]| {
        let bits = little_endian(bytes);
        let spare = 64 - 8 * bytes.len();
        match (member.kind, bytes.len()) {
            (ScalarKind::Float, 2) => f16::from_bits(bits as u16).to_f64(),
            (ScalarKind::Float, 8) => f64::from_bits(bits),
            (ScalarKind::Float, _) => f32::from_bits(bits as u32).into(),
            (ScalarKind::Int, _) => ((bits << spare) as i64 >> spare) as f64,
            _ => bits as f64,
        }
    };
    places(member, element).filter_map(|range| buffer.get(range)).map(decode).collect()
}

pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// `path[]` stands for an element of an unsized array of structures.
pub fn element_name(member: &Member, element: u32) -> String {
    match member.array_length {
        None => member.name.clone(),
        Some(_) if member.name.contains("[]") => {
            member.name.replacen("[]", &format!("[{element}]"), 1)
        }
        Some(_) => format!("{}[{element}]", member.name),
    }
}
