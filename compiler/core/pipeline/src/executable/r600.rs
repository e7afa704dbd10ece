//! What the driver must set up to run one R600 program: registers, resource tables and the links between stages.
//!
//! A wave has 64 lanes. Every GPR channel that no [`Preload`] or [`PixelInput`] names starts unwritten.
//!
//! A pipeline's executables come in the order in which they run, the fetch shader first:
//!
//! | API stages          | Hardware stages                         |
//! |---------------------|-----------------------------------------|
//! | vert                | `Vs`                                    |
//! | vert geom           | `Es`, `Gs`, `Vs` (the copy shader)      |
//! | vert tesc tese      | `Ls`, `Hs`, `Vs`                        |
//! | vert tesc tese geom | `Ls`, `Hs`, `Es`, `Gs`, `Vs` (the copy) |

use serde::{Deserialize, Serialize};

use crate::Slot;
use crate::feedback::FeedbackBuffers;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub stage: HardwareStage,
    /// The GPRs below this number exist, and so do the clause temporaries 124 to 127.
    pub gprs: u32,
    /// Entries of the control-flow stack, four elements each. `CALL_FS` needs one.
    pub stack_entries: u32,
    pub preloads: Vec<Preload>,
    /// What kcache reads, by bank. Reads past a buffer's end give zero.
    pub constant_buffers: Vec<Bound<Buffer>>,
    /// What texture and buffer fetches read, by resource id.
    pub resources: Vec<Bound<Resource>>,
    pub samplers: Vec<Bound<Descriptor>>,
    /// What `MEM_RAT` works on, by RAT id. Only `Ps` and `Cs` have any, and a `Ps`'s colour targets take the first ids.
    pub rats: Vec<Bound<Rat>>,
    /// The words of the global data share, which the driver fills before a draw and saves after it.
    #[serde(default)]
    pub counters: Vec<Counter>,
    /// The words of [`Buffer::Driver`].
    pub driver_constants: Vec<DriverValue>,
    /// The bytes of [`Buffer::ShaderData`].
    pub shader_data: Vec<u8>,
    /// Each lane's scratch memory, in vec4s. `MEM_SCRATCH` and `READ_SCRATCH` address it by a base or an index.
    pub scratch_vec4s: u32,
    /// Of a work group; for `Ls`, `Hs` and the evaluation shader, of a group of [`Tessellation::patches_per_group`].
    pub lds_bytes: u32,
    pub vertex_outputs: VertexOutputs,
    /// On `Vs`. `MEM_STREAM` writes go to word `array_base` of the vertex's record, wherever the hardware puts that.
    #[serde(default)]
    pub feedback: FeedbackBuffers,
    pub pixel: Pixel,
    /// On `Es`: a lane's `MEM_RING` writes go to word `array_base` of its own item of this many words.
    pub ring_item_words: u32,
    /// On `Gs`.
    pub geometry: Option<Geometry>,
    /// On `Hs`.
    pub tessellation: Option<Tessellation>,
    /// On `Cs`. Lanes take the invocations in order, x fastest.
    pub workgroup_size: [u32; 3],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum HardwareStage {
    /// The subroutine that `CALL_FS` runs. It works on its caller's GPRs. From Evergreen on it has resource ids of
    /// its own; on RV770 it has those that follow its caller's.
    Fetch,
    /// A vertex shader that writes to LDS, for tessellation.
    Ls,
    Hs,
    /// A vertex or evaluation shader that writes to the ring that a geometry shader reads.
    Es,
    Gs,
    /// Whatever exports positions and parameters.
    #[default]
    Vs,
    Ps,
    Cs,
}

impl HardwareStage {
    pub fn name(self) -> &'static str {
        ["FS", "LS", "HS", "ES", "GS", "VS", "PS", "CS"][self as usize]
    }
}

/// A GPR channel (0 to 3) that the hardware fills before the first instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preload {
    pub gpr: u8,
    pub chan: u8,
    pub value: SystemValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SystemValue {
    /// With the first vertex added.
    VertexId,
    InstanceId,
    /// `Ls`: the lane's patch within its group, times the input patch's size, plus its vertex within the patch.
    RelativeVertexId,
    /// The number of the patch or input primitive. A `Vs` that asks for it runs once for each corner of each primitive.
    PrimitiveId,
    /// The patch's place in its group.
    RelativePatchId,
    /// `Hs`: the output vertex. `Gs`: the instance.
    InvocationId,
    /// `Hs`: the byte address in the tessellation factor buffer of the group's first patch.
    TessFactorBase,
    /// u (0) and v (1), as floats.
    TessCoord(u8),
    /// `Gs`: the word offset in [`Buffer::InputRing`] of this input vertex's item. In a triangle strip with adjacency,
    /// the odd triangles come turned: vertex `n` is given as vertex `(n + 4) % 6`.
    VertexOffset(u8),
    /// The copy shader: the word offset in [`Buffer::InputRing`] of its vertex, with the stream in bits 30 and 31.
    CopyOffset,
    /// The weight of vertex 1 (`0`, called i) or of vertex 2 (`1`, called j).
    Barycentric(Interpolator, u8),
    /// As floats. The last component is w, not 1 / w.
    FragCoord(u8),
    /// 1.0 for front faces and -1.0 for back faces.
    Face,
    /// The covered samples of the whole pixel, even when the shader runs once for each sample.
    SampleMask,
    SampleId,
    LocalId(u8),
    WorkgroupId(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Interpolator {
    /// Without perspective correction.
    pub linear: bool,
    pub location: SampleLocation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SampleLocation {
    Sample,
    Center,
    Centroid,
}

/// The ids from `id` to `id + count - 1`, which stand for consecutive elements of an array of descriptors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bound<T> {
    pub id: u32,
    pub count: u32,
    pub to: T,
}

impl<T> Bound<T> {
    /// What `id` is bound to, and how many elements past that it lies.
    pub fn find(table: &[Self], id: u32) -> Option<(&T, u32)> {
        table
            .iter()
            .find(|row| (row.id..row.id + row.count).contains(&id))
            .map(|row| (&row.to, id - row.id))
    }
}

/// An element of a binding of the [`Layout`](crate::Layout).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Descriptor {
    pub set: u32,
    pub binding: u32,
    pub element: u32,
}

/// The atomic counter at a byte offset of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counter {
    pub buffer: Descriptor,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Buffer {
    /// A buffer that nothing writes while the shader runs, which the caches may therefore keep.
    Descriptor(Descriptor),
    /// A storage buffer that may change. Its resource is marked uncached, and is fetched from in texture clauses.
    Uncached(Descriptor),
    PushConstants,
    /// [`Config::driver_constants`].
    Driver,
    /// [`Config::shader_data`].
    ShaderData,
    /// The pipeline's one vertex buffer.
    Vertices,
    /// The ring that the stage before wrote. Its resource has four 32-bit components.
    InputRing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resource {
    /// For `VFETCH`, at byte `index * stride + offset`, wrapping at 32 bits.
    /// Words past the end, and components that the format lacks,
    /// read as zero. `GET_BUFFER_RESINFO` gives the size in bytes.
    Buffer { buffer: Buffer, stride: u32 },
    /// A texture or storage image. A texel buffer is read with `VFETCH`, by texel and in its own format,
    /// and `GET_BUFFER_RESINFO` gives its size in texels. The texture cache does not see what RATs write.
    ///
    /// Layers are in z, also for 1D arrays, and already rounded. A cube takes s and t from 1 to 2, and in z the face
    /// plus 8 times the layer; but `LD` takes 6 times the layer plus the face. `GET_TEXTURE_RESINFO` gives the size
    /// as the API does, but for the number of cubes. A comparison's outcome is in all four components. Cypress's
    /// gathers give the API's four texels in y, z, x and w; Cayman's give them in order. A gather of integers starts
    /// at the nearest texel, which is half a texel further on than the API says.
    ///
    /// From Evergreen on, a multisampled texel keeps each distinct colour once, as a *fragment*. `LD` with `MOD` 1
    /// gives its FMASK, with four bits for each sample that name the sample's fragment; a plain `LD` takes that in w.
    Image(Descriptor),
    /// Where a RAT's operations that return leave the old value, in the RAT's format: at the index in their data's y.
    /// Compilers use `64 * (256 * SE_ID + HW_WAVE_ID) + lane`, and read it back before the next such operation.
    Returned(Rat),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rat {
    /// A storage buffer as an array of words. The index is in x. `STORE_TYPED` stores the one word in x,
    /// and `STORE_RAW` each masked channel `c` at the index plus `c`, past the cache in which atomics work.
    Buffer(Descriptor),
    /// A storage image or texel buffer. The coordinates are as for `LD`; those that the image lacks are zero.
    Image(Descriptor),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DriverValue {
    Constant(u32),
    BaseVertex,
    BaseInstance,
    DrawId,
    ViewIndex,
    NumWorkgroups(u8),
    /// The number of vertices in an input patch.
    PatchVertices,
    /// The number of texels in a texel buffer, which RV770 cannot ask for.
    TexelCount(Descriptor),
    /// All ones if a texel buffer's format has this channel, or else zero. RV770 leaves junk in the others.
    ChannelMask(Descriptor, u8),
    /// One, as the texel buffer's format has it, if the format has no alpha; or else zero.
    MissingAlpha(Descriptor),
    /// The number of cubes in a cube array.
    CubeCount(Descriptor),
    /// 1 if the draw is a triangle strip with adjacency, or else 0.
    IsAdjacencyStrip,
    /// A float from 0 to 1: where in its pixel a sample lies, along x (0) or y (1).
    SamplePosition {
        sample: u8,
        axis: u8,
    },
}

/// What a `Vs` exports. Position export 60 is the position. Export 61 has the point size in x, the layer in z and
/// the viewport in w, and is there only if one of those is. The exports after those are the distances, four each.
///
/// The last position export and the last parameter export must be `EXPORT_DONE`, and there must be one of each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VertexOutputs {
    /// What each parameter export holds.
    pub parameters: Vec<Slot>,
    pub point_size: bool,
    pub layer: bool,
    pub viewport: bool,
    /// Which of the eight distances clip, and which cull.
    pub clip_mask: u8,
    pub cull_mask: u8,
}

/// Pixel export `n` goes to colour target `n`; masked components are not written. Export 61 has the depth in x, the
/// stencil reference in y and the sample mask in z. The last export must be `EXPORT_DONE`, and there must be one
/// to a colour target. On RV770 every target below an exported one must be exported too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pixel {
    /// On Evergreen and Cayman, the source `Param n` is input `n`.
    pub inputs: Vec<PixelInput>,
    /// Export 0 goes to every colour target.
    pub broadcast_color: bool,
    /// The shader runs once for each sample.
    pub per_sample: bool,
}

/// The parameter that has the same slot, or else (0, 0, 0, 0). The hardware itself makes `PointCoord`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PixelInput {
    pub slot: Slot,
    /// RV770 interpolates before the shader starts, into all four channels of this GPR.
    pub gpr: Option<u8>,
    /// How it does so; `None` is flat.
    pub interpolator: Option<Interpolator>,
}

/// A lane is one instance of one input primitive, and has an item of `max_vertices * vertex_words[s]` words in the
/// ring of each stream `s`. `MEM_RING` writes go to word `array_base + 4 * index` of it, and are dropped past its
/// end. The lane's `n`th `EMIT_VERTEX` on a stream makes a vertex of the words from `n * vertex_words[s]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Geometry {
    pub invocations: u32,
    pub max_vertices: u32,
    pub vertex_words: [u32; 4],
    /// 1 for points, 2 for line strips, 3 for triangle strips.
    pub output_primitive_vertices: u32,
}

/// Patches run in groups that share one block of LDS: `Ls` with a lane per input vertex (none is shared between
/// patches), then `Hs` with `vertices_out` lanes per patch, then the evaluation shader with a lane per domain point.
///
/// A patch's factors lie at `TessFactorBase + RelativePatchId * 4 * n`: the outer ones, then the inner ones, `n` in
/// all (2, 4 or 6). For isolines the two are swapped: the detail comes before the density.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tessellation {
    pub domain: Domain,
    pub spacing: Spacing,
    /// As the shaders declare it.
    pub counter_clockwise: bool,
    pub point_mode: bool,
    pub vertices_out: u32,
    /// The most patches in a group. Their `Hs` lanes fit one wave.
    pub patches_per_group: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Domain {
    #[default]
    Triangles,
    Quads,
    Isolines,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spacing {
    #[default]
    Equal,
    FractionalEven,
    FractionalOdd,
}
