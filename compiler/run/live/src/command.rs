//! What a GPU is told to do. web/glue/live/commands.ts declares the same types.
//!
//! Programs, buffers and textures have names. A command that makes one replaces any of that name.

use std::ops::Range;

use run_data::{TranslationJob, WebApi};
use serde::Serialize;

/// What the commands are for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Device {
    pub api: WebApi,
    /// If it cannot filter 32-bit floats, textures and targets have 16 bits.
    pub filters_floats: bool,
}

/// The commands that draw one frame.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    pub commands: Vec<Command>,
    /// The bytes that they point into.
    #[serde(skip)]
    pub payload: Vec<u8>,
    /// The texture that then has the picture, with its top row first. Its alpha is 0 wherever a
    /// pixel ran out of iterations, and else 255.
    pub screen: String,
    pub size: [u32; 2],
    /// Whether it is the frame that was asked for, and not one on the way there.
    pub is_goal: bool,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Command {
    Program {
        name: String,
        job: Box<TranslationJob>,
        target: Format,
        is_front_ccw: bool,
    },
    Buffer {
        name: String,
        usage: Usage,
        bytes: Range<usize>,
    },
    Texture {
        name: String,
        format: Format,
        shape: Shape,
        /// Width, height, and depth or layers.
        size: [u32; 3],
        level_count: u32,
        /// None for a target, which starts as zeros.
        levels: Vec<Level>,
    },
    Draw(Draw),
}

#[derive(Debug, Serialize)]
pub struct Level {
    pub size: [u32; 3],
    pub bytes: Range<usize>,
}

/// Of triangles, over the whole of the target.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Draw {
    pub program: String,
    pub target: String,
    pub level: u32,
    /// Whether the target is first made black.
    pub clears: bool,
    /// A texture, which is first cleared to the far plane.
    pub depth: Option<String>,
    pub vertices: Option<String>,
    pub indices: String,
    pub index_count: u32,
    /// By slot. The shaders need not use them all.
    pub bindings: Vec<(u32, Bound)>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Bound {
    Buffer {
        name: String,
    },
    /// With a `level`, shaders see that one alone.
    Texture {
        name: String,
        level: Option<u32>,
    },
    Sampler {
        is_linear: bool,
        has_mipmaps: bool,
        wrap: Wrap,
    },
}

// These four have WebGPU's names.

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Usage {
    Uniform,
    Storage,
    Vertex,
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Rgba8Unorm,
    Rgba16Float,
    Rgba32Float,
    Rgba32Uint,
    Rgba32Sint,
    Depth16Unorm,
    Depth32Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Shape {
    #[serde(rename = "2d")]
    Flat,
    #[serde(rename = "2d-array")]
    Layered,
    #[serde(rename = "3d")]
    Volume,
    #[serde(rename = "cube")]
    Cube,
    #[serde(rename = "cube-array")]
    Cubes,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wrap {
    Repeat,
    MirrorRepeat,
    ClampToEdge,
}

impl Bound {
    pub(crate) const UNFILTERED: Self =
        Self::Sampler { is_linear: false, has_mipmaps: false, wrap: Wrap::ClampToEdge };
}

impl Device {
    pub(crate) fn float_format(self) -> Format {
        if self.filters_floats { Format::Rgba32Float } else { Format::Rgba16Float }
    }
}

impl Frame {
    /// JavaScript can view words only from a multiple of their size, so each piece starts at one.
    pub(crate) fn carry(&mut self, bytes: impl IntoIterator<Item = u8>) -> Range<usize> {
        let start = self.payload.len().next_multiple_of(size_of::<u32>());
        self.payload.resize(start, 0);
        self.payload.extend(bytes);
        start..self.payload.len()
    }

    /// Buffers come in whole rows of 16 bytes, and none may be empty.
    pub(crate) fn fill_buffer(&mut self, name: &str, usage: Usage, bytes: &[u8]) {
        let padding = bytes.len().max(1).next_multiple_of(16) - bytes.len();
        let bytes = self.carry(bytes.iter().copied().chain(std::iter::repeat_n(0, padding)));
        self.commands.push(Command::Buffer { name: name.to_owned(), usage, bytes });
    }

    pub(crate) fn fill_indices(&mut self, name: &str, indices: &[u32]) {
        let bytes: Vec<u8> = indices.iter().flat_map(|index| index.to_le_bytes()).collect();
        self.fill_buffer(name, Usage::Index, &bytes);
    }

    pub(crate) fn make_target(&mut self, name: &str, format: Format, level_count: u32) {
        let [width, height] = self.size;
        self.commands.push(Command::Texture {
            name: name.to_owned(),
            format,
            shape: Shape::Flat,
            size: [width, height, 1],
            level_count,
            levels: Vec::new(),
        });
    }
}
