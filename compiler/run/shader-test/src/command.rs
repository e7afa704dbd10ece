//! The commands of a `[test]` section, as data.

use std::ops::Range;

use crate::gl_enums::*;

/// A command and where it stands in the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// From 1.
    pub line: u32,
    pub range: Range<usize>,
    pub command: Command,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Uniform {
        name: String,
        value: Value,
    },
    /// The current value of an attribute that has no array.
    VertexAttrib {
        name: String,
        value: Value,
    },
    /// Which block of an array of uniform blocks later `uniform` commands write.
    UboArrayIndex(u32),
    ClearColor([f32; 4]),
    ClearDepth(f32),
    Clear,
    /// Left, right, bottom and top; the window's own if `None`.
    Ortho(Option<[f32; 4]>),
    /// Left, right, bottom, top, near and far.
    Frustum([f32; 6]),
    ClipPlane {
        index: u32,
        plane: [f32; 4],
    },
    Enable(Capability, bool),
    DepthFunc(Compare),
    FlatShading(bool),
    ProvokingVertexFirst(bool),
    PolygonMode {
        front: bool,
        back: bool,
        mode: PolygonMode,
    },
    Viewport {
        index: u32,
        rect: [f32; 4],
    },
    PatchVertices(u32),
    DefaultOuterLevels([f32; 4]),
    DefaultInnerLevels([f32; 2]),
    DrawRect(DrawRect),
    DrawArrays {
        mode: Mode,
        first: u32,
        count: u32,
        instances: u32,
    },
    /// A draw with transform feedback, which fills its buffers from their starts.
    DrawCaptured {
        mode: Mode,
        first: u32,
        count: u32,
    },
    Compute([u32; 3]),
    /// Makes a texture and binds it to `unit`, which becomes the active unit.
    Texture {
        unit: u32,
        texture: NewTexture,
    },
    /// Changes the active unit's texture.
    TexParameter(TextureTarget, TexParameter),
    /// Binds the texture of `unit` to the image unit with the same number.
    ImageTexture {
        unit: u32,
        format: String,
    },
    Framebuffer {
        draw: bool,
        read: bool,
        attachments: Attachments,
    },
    /// Copies the framebuffer being read over the one being drawn.
    Blit {
        depth: bool,
    },
    /// Makes a buffer full of zeros.
    Buffer {
        buffer: BufferName,
        bytes: u32,
    },
    BufferData {
        buffer: BufferName,
        offset: u32,
        scalar: Scalar,
        bits: u64,
    },
    Tolerance([f32; 4]),
    Probe(Probe),
    LinkSuccess,
    LinkError,
    /// Barriers and hints: commands run in order and at full precision here.
    NoEffect,
}

impl Command {
    pub fn runs_shaders(&self) -> bool {
        matches!(
            self,
            Self::DrawRect(_)
                | Self::DrawArrays { .. }
                | Self::DrawCaptured { .. }
                | Self::Compute(_)
        )
    }
}

/// A scalar, vector or matrix, column by column.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub scalar: Scalar,
    pub columns: u32,
    pub rows: u32,
    pub bits: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawRect {
    /// x, y, width and height.
    pub rect: [f32; 4],
    /// `rect` is in pixels, not in clip coordinates.
    pub in_pixels: bool,
    /// The four corners form patches, not a strip.
    pub patch: bool,
    pub texcoords: Option<[f32; 4]>,
    pub instances: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BufferName {
    Storage(u32),
    AtomicCounters(u32),
    Feedback(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Attachments {
    Window,
    /// The textures of these units, one for each colour output.
    Textures(Vec<u32>),
    Layered(u32),
    Slice {
        unit: u32,
        level: u32,
        layer: u32,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct NewTexture {
    pub target: TextureTarget,
    /// Width, height, and depth or layers.
    pub size: [u32; 3],
    pub levels: u32,
    /// The OpenGL name without `GL_`, such as `RGBA8`.
    pub format: String,
    pub pattern: Pattern,
}

/// What a new texture holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    Zero,
    /// Red, green, blue and white quarters.
    Quarters,
    /// Red, green, blue and white layers.
    Layers,
    /// Red, green, blue and white mipmap levels.
    Levels,
    Checkerboard([[f32; 4]; 2]),
    /// Depth that rises from 0 at the left to 1 at the right.
    DepthRamp,
    /// Each texel's x and y, then these two values. With one channel, its number plus the second
    /// value.
    Coordinates([u32; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TexParameter {
    Compare(Compare),
    DepthMode(DepthMode),
    Min { texel: Filter, mip: Option<Filter> },
    Mag(Filter),
    Wrap { axis: usize, mode: Wrap },
    Swizzle { channel: usize, from: Channel },
    LodBias(f32),
    BaseLevel(u32),
    MaxLevel(u32),
    BorderColor([f32; 4]),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Probe {
    /// Checks the first `channels` channels.
    Color {
        area: Area,
        channels: usize,
        expected: [f32; 4],
    },
    /// Checks an integer framebuffer exactly.
    Integer {
        area: Area,
        expected: [u32; 4],
    },
    Depth {
        x: u32,
        y: u32,
        expected: f32,
    },
    Buffer {
        buffer: BufferName,
        offset: u32,
        scalar: Scalar,
        compare: Compare,
        bits: u64,
    },
    /// A float or a double of a feedback buffer, within the red channel's tolerance.
    Captured {
        buffer: BufferName,
        offset: u32,
        scalar: Scalar,
        bits: u64,
    },
    Count {
        what: Count,
        expected: u32,
    },
}

/// A number that OpenGL can be asked for, by its name there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Count {
    /// In stream 0 of the last draw with transform feedback.
    PrimitivesGenerated,
    /// Those of them that the buffers had room for.
    TransformFeedbackPrimitivesWritten,
    /// The outputs that the program captures.
    TransformFeedbackVaryings,
}

/// Pixels to probe. Rectangles are x, y, width and height; relative ones are fractions of the
/// framebuffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Area {
    All,
    Pixel([f32; 2]),
    Rect([f32; 4]),
    RelativePixel([f32; 2]),
    RelativeRect([f32; 4]),
}
