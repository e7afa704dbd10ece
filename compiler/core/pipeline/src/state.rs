//! What the stages of a pipeline share: the resource layout, and the fixed-function state that changes their code.

pub mod feedback;

use serde::{Deserialize, Serialize};

use self::feedback::Feedback;
use crate::Api;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pipeline {
    pub api: Api,
    pub layout: Layout,
    /// With `topology` and `patch_control_points` filled in.
    pub state: PipelineState,
    /// In location order. Each has 32 bits a component; all are tightly packed, per vertex, in one buffer.
    pub attributes: Vec<Attribute>,
    pub vertex_stride: u32,
    /// In location order. Each has four 32-bit channels.
    pub color_targets: Vec<ColorTarget>,
    /// Some stage has a ray query.
    #[serde(default)]
    pub traces_rays: bool,
    /// It has a mesh shader, so a draw is a grid of workgroups and has no vertices.
    #[serde(default)]
    pub draws_meshlets: bool,
    #[serde(default)]
    pub feedback: Feedback,
}

impl Pipeline {
    /// Whether it draws a mesh, or traces rays against one.
    pub fn uses_mesh(&self) -> bool {
        !self.attributes.is_empty() || self.traces_rays
    }

    pub fn is_last_vertex_provoking(&self) -> bool {
        self.api == Api::OpenGl && !self.state.provoking_vertex_first
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ScalarKind {
    #[default]
    Float,
    Int,
    Uint,
    Bool,
}

/// One location of a vertex input; a matrix or an array has several with one name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub name: String,
    pub location: u8,
    pub kind: ScalarKind,
    /// In dwords.
    pub components: u8,
    pub offset: u32,
    /// Each of its numbers has 64 bits, and so takes two components.
    #[serde(default)]
    pub is_wide: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ColorTarget {
    pub location: u8,
    pub kind: ScalarKind,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// Sorted by set, then binding.
    pub bindings: Vec<Binding>,
    pub push_constants: BufferLayout,
}

impl Layout {
    pub fn index_of(&self, set: u32, binding: u32) -> Option<usize> {
        self.bindings.binary_search_by_key(&(set, binding), |entry| (entry.set, entry.binding)).ok()
    }

    pub fn binding(&self, set: u32, binding: u32) -> Option<&Binding> {
        self.index_of(set, binding).map(|index| &self.bindings[index])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DescriptorKind {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
    AccelerationStructure,
}

impl DescriptorKind {
    /// Whether it is an image of any kind, or a sampler.
    pub fn is_image_or_sampler(self) -> bool {
        !matches!(self, Self::UniformBuffer | Self::StorageBuffer | Self::AccelerationStructure)
    }
}

/// What OpenGL calls a buffer that the layout holds as a plain uniform or storage buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum BufferRole {
    #[default]
    Block,
    /// All the loose uniforms of the pipeline.
    DefaultUniforms,
    AtomicCounters,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub set: u32,
    /// Its place in the set, which no other binding has.
    pub binding: u32,
    /// The number that users know it by. Bindings of different kinds may have the same.
    pub declared: u32,
    pub kind: DescriptorKind,
    /// The number of descriptors; an unsized array has 1024.
    pub count: u32,
    /// The variable's name, or a block's type name.
    pub name: String,
    pub role: BufferRole,
    /// The contents of a buffer; empty for other kinds.
    pub buffer: BufferLayout,
    /// One for each descriptor in OpenGL. In Vulkan there is one, which stands for all.
    pub elements: Vec<Element>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Element {
    /// As OpenGL names it, such as `lights[1].shadow`.
    pub name: String,
    /// The texture unit, image unit or buffer binding point that it starts on.
    pub gl_binding: u32,
    pub image: Option<ImageType>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImageDim {
    D1,
    #[default]
    D2,
    D3,
    Cube,
    Rect,
    Buffer,
    Subpass,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ImageType {
    pub dim: ImageDim,
    pub arrayed: bool,
    pub multisampled: bool,
    pub shadow: bool,
    pub kind: ScalarKind,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BufferLayout {
    /// In bytes, without an unsized array at the end.
    pub size: u32,
    pub members: Vec<Member>,
    /// The type of the whole block. Several blocks on one binding are views of the same bytes.
    #[serde(default)]
    pub views: Vec<DataType>,
    /// The initialisers of loose uniforms; bytes past the end are zero.
    pub initial: Vec<u8>,
}

/// The type of what a buffer holds, as a tree. Data from a file is laid out by it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum DataType {
    /// A scalar, vector or matrix. The member has no name, offset or array length of its own.
    Value(Member),
    Array {
        /// 0 for an array that runs to the end of the buffer.
        length: u32,
        stride: u32,
        element: Box<DataType>,
    },
    /// In the order of their offsets.
    Struct(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    /// From the start of the structure.
    pub offset: u32,
    pub ty: DataType,
}

/// A scalar, vector or matrix in a buffer, or an array of one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// The path from the block, such as `lights[1].colour`, without the last array index.
    pub name: String,
    pub offset: u32,
    pub kind: ScalarKind,
    pub bit_size: u8,
    pub rows: u8,
    pub columns: u8,
    pub matrix_stride: u32,
    pub row_major: bool,
    /// `Some(0)` for an unsized array.
    pub array_length: Option<u32>,
    pub array_stride: u32,
    /// The location of a loose uniform.
    pub location: Option<u32>,
    /// [`BufferLayout::initial`] holds a value that the shader gave it, even if that is zero.
    #[serde(default)]
    pub has_initializer: bool,
}

/// The primitives that reach the first stage, after strips and fans are taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topology {
    Points,
    Lines,
    LinesAdjacency,
    Triangles,
    TrianglesAdjacency,
    Patches,
}

/// How the one value of a depth texture fills four channels in old GLSL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DepthTextureMode {
    #[default]
    Luminance,
    Intensity,
    Alpha,
    Red,
}

/// The state that a draw sets and the compiler must know. What is unset is inferred from the shaders.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct PipelineState {
    pub topology: Option<Topology>,
    pub patch_control_points: Option<u8>,
    /// The views that multiview draws, as bits.
    pub view_mask: Option<u32>,
    /// OpenGL's enabled clip planes, as bits. The planes are the loose uniform `gl_ClipPlane`.
    pub clip_planes: u8,
    pub two_sided_color: bool,
    pub flat_shading: bool,
    /// Flat outputs come from a primitive's first vertex in OpenGL too, as they always do in Vulkan.
    pub provoking_vertex_first: bool,
    /// Samplers that have a depth texture bound, by their names in the source.
    pub depth_texture_modes: Vec<(String, DepthTextureMode)>,
}
