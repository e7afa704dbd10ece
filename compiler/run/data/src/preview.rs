//! What a run shows: its picture, its uniforms and buffers, and how its probes fared.

use core_pipeline::ScalarKind;
use core_source::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::TextureInput;

/// A table shows so many rows of its buffer at a time.
pub const ROWS_IN_PAGE: u32 = 256;

/// A run as it stands after some slices of work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    /// From 0 to 1; at 1 the run is over.
    pub progress: f32,
    pub picture: Option<Picture>,
    pub uniforms: Vec<Uniform>,
    /// How many more uniforms there are than are listed.
    pub unlisted_uniforms: usize,
    /// Empty until the run is over.
    pub buffers: Vec<BufferTable>,
    pub probes: Vec<ProbeResult>,
    pub slots: Slots,
    /// Warnings, and the error that ended the run.
    pub diagnostics: Vec<Diagnostic>,
}

impl Preview {
    pub fn uses_time(&self) -> bool {
        self.slots.counts_frames || self.uniforms.iter().any(|uniform| uniform.is_clock)
    }
}

/// What the pipeline can be given. It is known even if the run fails on what it was given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Slots {
    /// Each storage buffer's key in [`Inputs::buffers`](crate::Inputs::buffers), and its name.
    pub buffers: Vec<(String, String)>,
    /// The keys of the uniform buffers.
    pub uniform_buffers: Vec<String>,
    pub textures: Vec<TextureSlot>,
    /// The buffers of a Shadertoy project, each of whose frames builds on the one before.
    pub feedback: Vec<u8>,
    pub takes_mesh: bool,
    pub reads_mouse: bool,
    pub counts_frames: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextureSlot {
    /// In [`Inputs::textures`](crate::Inputs::textures).
    pub key: String,
    pub is_channel: bool,
    /// What it gets, whether the user said so or not.
    pub input: TextureInput,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    /// Four bytes a pixel, with the top row first.
    pub rgba: Vec<u8>,
}

/// A value that the user can edit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uniform {
    pub name: String,
    /// Its index, if it is an element of an array; else 0.
    pub element: u32,
    /// It follows [`Inputs::time`](crate::Inputs::time).
    pub is_clock: bool,
    pub kind: ScalarKind,
    pub bit_size: u8,
    pub columns: u8,
    pub rows: u8,
    /// Column by column.
    pub values: Vec<f64>,
}

/// One page of a storage buffer after the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BufferTable {
    /// As in [`Slots::buffers`].
    pub key: String,
    pub name: String,
    pub bytes: u32,
    /// How many elements its array without a size has, if it has one.
    pub length: Option<u32>,
    /// Whether the run changed any of the buffer.
    pub is_changed: bool,
    pub first_row: u32,
    pub rows: Vec<BufferRow>,
    /// How many rows the whole buffer would take.
    pub row_count: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BufferRow {
    /// Such as `particles[3].speed`.
    pub name: String,
    pub offset: u32,
    pub before: String,
    pub after: String,
}

/// A `probe` command compares some pixels or bytes with the values that the test expects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProbeResult {
    /// In the `.shader_test`, from 1.
    pub line: u32,
    /// What was expected and what was found, if they differ.
    pub failure: Option<String>,
}

/// The verdict on a `.shader_test`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Pass,
    Fail(String),
    /// The chip itself can't do what the test needs.
    Skip(String),
}
