//! What one worker has made of its share of a draw or a dispatch, on its own copy of the memory.

use std::ops::Range;

use core_source::Diagnostic;
use serde::{Deserialize, Serialize};

/// A buffer or a texture, by its place among those of the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Storage {
    Buffer(u32),
    /// Its first level, with 16 bytes for each texel.
    Texture(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    pub storage: Storage,
    pub bytes: Range<u32>,
}

/// It counts only if it read nothing that an earlier share wrote.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    /// At least all that it read.
    pub reads: Vec<Extent>,
    /// Exactly what it wrote.
    pub writes: Vec<Extent>,
    /// The bytes of `writes`, one extent after another.
    pub written: Vec<u8>,
    pub steps: u64,
    pub longest_wave: u64,
    pub warnings: Vec<Diagnostic>,
    pub saw_undefined: bool,
    /// It met an error or read the clock, so it must be run again in its turn.
    pub is_void: bool,
}
