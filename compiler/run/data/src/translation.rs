//! What is asked of the translator that writes a pipeline's shaders for a browser's GPU.

use core_pipeline::Pipeline;
use serde::{Deserialize, Serialize};

/// The number at which every program finds its [`Limits`].
pub const LIMITS_SLOT: u32 = 0;

/// What a pixel gets in place of its colour if its loops ran out of iterations. No picture is
/// likely to have these numbers, and even 16-bit floats hold them exactly.
pub const OVERRUN_COLOUR: [f32; 4] = [-60000.0, 59008.0, -57024.0, 55008.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WebApi {
    #[serde(rename = "WebGPU")]
    WebGpu,
    #[serde(rename = "WebGL 2")]
    WebGl,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TranslationJob {
    pub api: WebApi,
    pub pipeline: Pipeline,
    pub vertex: StageCode,
    pub fragment: StageCode,
    pub resources: Vec<GpuResource>,
    /// Whether the draw has a depth buffer.
    pub has_depth: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageCode {
    pub spirv: Vec<u32>,
    pub entry_point: String,
    /// The id of each specialisation constant, and the bits of its components.
    pub spec_constants: Vec<(u32, Vec<u32>)>,
}

/// One descriptor, or the push constants. Neither API has sets or arrays of descriptors that we
/// could count on, so each has a number of its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GpuResource {
    /// An index into the layout's bindings; `None` for the push constants.
    pub binding: Option<usize>,
    pub element: u32,
    /// That of a buffer or a texture.
    pub slot: u32,
    pub sampler_slot: u32,
    /// Of a buffer.
    pub bytes: u32,
    /// Whether a buffer is bound as storage, and not as uniforms.
    pub is_storage: bool,
}

/// The uniforms that the translator adds to the shaders' own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// How many iterations a pixel may make, in all its loops together.
    pub iterations: u32,
    /// Of the picture.
    pub height: u32,
}

impl Limits {
    pub const BYTES: u32 = 16;
    pub const ITERATIONS_OFFSET: u32 = 0;
    pub const HEIGHT_OFFSET: u32 = 4;

    pub fn to_bytes(self) -> Vec<u8> {
        [self.iterations, self.height, 0, 0].into_iter().flat_map(u32::to_le_bytes).collect()
    }
}
