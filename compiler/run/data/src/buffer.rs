//! What the user puts into a buffer.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Blob, NumberType};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BufferInput {
    pub source: BufferSource,
    /// How many elements an array without a size gets, unless a file says.
    pub length: Option<u32>,
    /// Values that go on top of the source, as they were typed: `0, 1.5, 2` for `bodies[3].speed`.
    pub edits: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BufferSource {
    #[default]
    MadeUp,
    Zeros,
    /// The numbers count up from 0.
    Ramp,
    /// Floats from -1 to 1 and integers from 0 to 99, which follow from this seed.
    Noise(u32),
    File(BufferFile),
}

impl BufferSource {
    pub fn file(&self) -> Option<&BufferFile> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BufferFile {
    /// Without its folders.
    pub name: String,
    /// What `data` holds. Without this it is the buffer's own bytes, padding included.
    pub table: Option<Table>,
    pub data: Blob,
}

/// Describes an array of records that are packed without padding, with the last index running
/// fastest. It is laid out by the buffer's type at each run, and so follows edits of the shader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The parts of a record. A plain array has one, of one number.
    pub columns: Vec<Column>,
    pub shape: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: NumberType,
    /// How many numbers it has in each record.
    pub count: u32,
}

impl Table {
    /// An array of numbers of one type.
    pub fn plain(ty: NumberType, shape: Vec<u32>) -> Self {
        Self { columns: vec![Column { name: String::new(), ty, count: 1 }], shape }
    }

    pub fn records(&self) -> u64 {
        self.shape.iter().map(|&extent| u64::from(extent)).fold(1, u64::saturating_mul)
    }

    pub fn numbers_in_record(&self) -> u64 {
        self.columns.iter().map(|column| u64::from(column.count)).sum()
    }

    pub fn numbers(&self) -> u64 {
        self.records().saturating_mul(self.numbers_in_record())
    }

    /// For each value of the first index.
    pub fn numbers_in_row(&self) -> u64 {
        self.numbers() / u64::from(self.shape.first().copied().unwrap_or(1).max(1))
    }

    /// In bytes.
    pub fn size(&self) -> u64 {
        let of_column = |column: &Column| u64::from(column.count) * column.ty.size() as u64;
        self.records().saturating_mul(self.columns.iter().map(of_column).sum())
    }

    /// The type of all its numbers, if they have the same.
    pub fn only_type(&self) -> Option<NumberType> {
        let first = self.columns.first()?.ty;
        self.columns.iter().all(|column| column.ty == first).then_some(first)
    }

    /// The type of each number of a record.
    pub fn record_types(&self) -> impl Iterator<Item = NumberType> + Clone {
        self.columns.iter().flat_map(|it| std::iter::repeat_n(it.ty, it.count as usize))
    }
}

/// A buffer's contents, to be saved in any form.
pub struct BufferContents {
    /// With padding.
    pub bytes: Vec<u8>,
    pub table: Table,
    /// As `table` describes them.
    pub numbers: Vec<u8>,
}
