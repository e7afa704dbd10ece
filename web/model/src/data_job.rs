//! The messages that turn files into data for a run, and a run's buffers into files.

use std::collections::BTreeMap;

use core_source::Source;
use run_data::{Inputs, RunRequest};
use serde::{Deserialize, Serialize};
pub use serde_bytes::ByteBuf;

/// What a file is meant for. Buffers and textures go by their keys in [`Inputs`].
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Slot {
    Buffer(String),
    Texture(String),
    Mesh,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum DataJob {
    /// With the first row to list of each buffer.
    Preview(RunRequest, BTreeMap<String, u32>),
    /// The key of a buffer, and the name of the file to make of it.
    Save(RunRequest, String, String),
    /// Names and bytes. A mesh may have several files.
    Read(Slot, Vec<(String, ByteBuf)>),
    /// The name and the bytes of an export of Shadertoy's.
    ReadToys(String, ByteBuf),
}

#[derive(Serialize, Deserialize)]
pub enum DataReply {
    /// Inputs that have the file in its slot and nothing else, and the bytes of their blobs.
    Read(Box<Inputs>, Vec<ByteBuf>),
    /// The name, the tabs and the channels of each.
    Toys(Vec<(String, Vec<Source>, Inputs)>),
}
