//! What a driver must know to launch a GCN or RDNA program: the contract between the compiler and the hardware.
//!
//! Instruction selection fills everything but the register counts and the scratch size, which are known only after
//! register allocation. The emulator launches waves from this alone. The conventions are RADV's, so the same data can
//! describe a program that Mesa compiled.

use serde::{Deserialize, Serialize};

pub use super::mesh::MeshShading;
use crate::Slot;
use crate::feedback::FeedbackBuffers;
use crate::float::FloatControls;

/// The launch configuration of one program.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    pub stage: HwStage,
    /// The mode register, in which halves and doubles have one setting between them.
    pub float_controls: FloatControls,
    /// Vector registers allocated to each lane.
    pub vgprs: u32,
    /// Scalar registers allocated to each wave.
    pub sgprs: u32,
    /// LDS of one workgroup.
    pub lds_bytes: u32,
    /// Private memory of one lane.
    pub scratch_bytes: u32,
    /// The registers that hold a value at launch. All others are unwritten.
    pub args: Vec<Argument>,
    /// The upper half of every 32-bit address: descriptor sets, push constants, vertex buffers and the epilog.
    pub address_high: u32,
    /// Where the descriptors that the program reads lie in their sets.
    pub bindings: Vec<BindingPlace>,
    /// The attributes that the vertex shader fetches.
    pub attributes: Vec<AttributePlace>,
    /// The size of a compute, task or mesh shader's workgroup.
    pub workgroup_size: [u32; 3],
    /// What `exp pos0` and the following targets carry.
    pub positions: Vec<PositionExport>,
    /// What `exp param0` and the following targets carry; on GFX11, the entries of the attribute ring.
    pub params: Vec<ParamExport>,
    /// What a pixel shader finds in `attr0` and the following attributes.
    pub ps_inputs: Vec<PsInput>,
    /// The format of `exp mrt0` and the following targets.
    pub colors: Vec<ColorExport>,
    /// The pixel shader runs once for each sample.
    pub per_sample: bool,
    /// Depth and stencil are tested before the pixel shader runs.
    pub early_fragment_tests: bool,
    /// Present in a hull shader and its epilog.
    pub tess: Option<Tessellation>,
    /// Present in every program of a pipeline's legacy geometry path: ES, GS and the copy shader.
    pub legacy_gs: Option<LegacyGeometry>,
    /// Present in an NGG program that has input primitives.
    pub ngg: Option<Ngg>,
    /// Present in the NGG program of a mesh shader.
    pub mesh: Option<MeshShading>,
    /// Present in the program that holds the evaluation shader.
    pub tessellator: Option<TessellatorMode>,
    /// In the program that holds the geometry shader: the vertices of each output primitive, 1 to 3.
    pub gs_output_vertices: u32,
    /// In the program that stores to them: the buffers of transform feedback.
    pub feedback: FeedbackBuffers,
}

impl Config {
    /// Where `arg` is at launch, if the program takes it.
    pub fn find(&self, arg: Arg) -> Option<&Argument> {
        self.args.iter().find(|argument| argument.arg == arg)
    }
}

/// The stage of the hardware that runs a program. The API stages in it are listed by its `Executable`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum HwStage {
    /// GFX8: a vertex shader that leaves its outputs in LDS for the hull shader's workgroup.
    Local,
    /// Tessellation control; from GFX9 merged with the vertex shader.
    Hull,
    /// GFX8: a vertex or evaluation shader that leaves its outputs in the ES-GS ring.
    Export,
    /// A legacy geometry shader; from GFX9 merged with the stage before it.
    Geometry,
    /// A legacy stage that exports vertices: a vertex shader, an evaluation shader or the GS copy shader.
    Vertex,
    /// A primitive shader: the last one or two vertex stages, which export primitives as well as vertices.
    Ngg,
    Pixel,
    #[default]
    Compute,
    /// Writes the tessellation factors. Never launched: the hull shader jumps to it.
    HullEpilog,
    /// Exports the colours. Never launched: the pixel shader jumps to it.
    PixelEpilog,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RegisterFile {
    Scalar,
    Vector,
}

/// One launch value, in `dwords` registers from `register` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    pub arg: Arg,
    pub file: RegisterFile,
    pub register: u16,
    pub dwords: u8,
}

/// The meaning of a launch register. `[a:b]` are bits, and an address is 32-bit unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arg {
    // User SGPRs, written by the driver.
    /// The 64-bit address of the table of [`Ring`]s.
    RingTable,
    /// Compute shaders have this in place of the table: the two words of [`Ring::Scratch`] themselves.
    ScratchBase,
    /// The address of a descriptor set; see [`BindingPlace`].
    DescriptorSet(u8),
    /// The address of an array with the address of every set, for when they don't all fit into user SGPRs.
    DescriptorSetTable,
    /// The address of the push constants.
    PushConstants,
    /// The push constants' dword of this number.
    InlinePushConstant(u8),
    /// The address of an array of buffer descriptors; see [`AttributePlace`].
    VertexBuffers,
    /// The draw's first vertex or vertex offset. `VertexId` doesn't include it.
    BaseVertex,
    /// The draw's first instance. `InstanceId` doesn't include it.
    StartInstance,
    DrawId,
    ViewIndex,
    /// Three dwords: the size of the dispatch.
    NumWorkgroups,
    /// The 64-bit address of those three dwords.
    NumWorkgroupsAddress,
    /// The address of an array with the descriptors of the four feedback buffers. While nothing is captured, their
    /// sizes are zero.
    FeedbackBuffers,
    /// GFX12: the 64-bit address of two dwords for each feedback buffer: the ordered id of the workgroup whose turn it
    /// is, and the bytes that are taken.
    FeedbackCounters,
    /// How many entries of the task rings have been used before this dispatch's first workgroup, or
    /// before the one that launched this mesh workgroup.
    TaskRingEntry,
    /// The address of the epilog's first instruction.
    EpilogAddress,
    /// Switches for queries, and RADV's other pixel and NGG state words. Zero is the plain case.
    DriverState,

    // System SGPRs, written by the hardware.
    /// This wave's byte offset into [`Ring::Scratch`].
    ScratchOffset,
    /// `[7:0]` lanes of the first stage, `[15:8]` lanes of the second (NGG: primitives), `[23:16]` the wave's id for GS
    /// messages, `[27:24]` its index in the workgroup, `[31:28]` the workgroup's waves. The exec mask is undefined at
    /// launch, and a merged program sets it from these counts.
    MergedWaveInfo,
    /// NGG: `[11:0]` the workgroup's *ordered id*, its place in the draw; `[20:12]` its vertices (with a geometry shader,
    /// the most that it can emit); `[30:22]` its input primitives (times the GS invocations).
    GsGroupInfo,
    /// In a legacy hardware VS: `[22:16]` how many of its first lanes are captured, `[25:24]` the stream of its vertices.
    FeedbackConfig,
    /// The record of this wave's first vertex, counted from each buffer's [`Arg::FeedbackOffset`].
    FeedbackIndex,
    /// Where the feedback buffer of this number was filled to, in dwords.
    FeedbackOffset(u8),
    /// The hull workgroup's byte offset into [`Ring::TessOffchip`], given to it and to the waves that evaluate its patches.
    TessOffchipOffset,
    /// The hull workgroup's byte offset into [`Ring::TessFactors`].
    TessFactorOffset,
    /// GFX11: `[2:0]` the hull wave's index in its workgroup.
    HullWaveId,
    /// GFX8: this ES wave's byte offset into the ES-GS ring.
    EsGsOffset,
    /// This legacy GS wave's byte offset into the GS-VS ring.
    GsVsOffset,
    /// GFX8: what `m0` must hold for GS messages.
    GsWaveId,
    /// GFX11: `[14:0]` the workgroup's offset into [`Ring::Attributes`], in units of 512 bytes.
    AttributeRingOffset,
    /// What `m0` must hold for interpolation.
    PrimMask,
    /// Two bits for each quad of a pixel wave: which of the hardware's vertices of its triangle is the provoking one.
    ProvokingVertex,
    /// For fragment interlock: `[9:0]` the wave's id, `[25:16]` that of the newest wave that it
    /// overlaps, `[29:28]` its packer, and `[31]` whether it overlaps any.
    Collision,
    /// One coordinate (0 to 2) of the compute workgroup's id.
    WorkgroupId(u8),
    /// `[5:0]` the compute workgroup's waves; this wave's index in `[11:6]`, and from GFX10.3 in `[24:20]`.
    WorkgroupInfo,
    /// GFX12, in `ttmp7`: the workgroup's y in `[15:0]` and its z in `[31:16]`. Its x is in `ttmp9`.
    PackedWorkgroupIds,
    /// GFX12, in `ttmp8`: `[29:25]` the compute wave's index in its workgroup.
    ComputeWaveInfo,

    /// From GFX11: a mesh workgroup's x in `[15:0]` and its y in `[31:16]`. Its z is in `[31:16]` of
    /// [`Arg::AttributeRingOffset`].
    MeshWorkgroupIds,
    /// GFX10.3, in a VGPR of the first thread only: a mesh workgroup's number in its grid.
    MeshWorkgroupIndex,

    // VGPRs of the vertex and evaluation shaders.
    VertexId,
    InstanceId,
    /// Before a hull shader, up to GFX10.3: the vertex's index in the workgroup, patch after patch.
    LocalVertexIndex,
    /// In a legacy hardware VS: the primitive that the vertex belongs to.
    VertexPrimitiveId,
    /// `u` (0) or `v` (1), a float.
    TessCoord(u8),
    /// The patch's index in its hull workgroup.
    TessRelPatchId,
    /// The patch's `gl_PrimitiveID`, in control and evaluation shaders. A merged program has no need of both.
    PatchId,

    // VGPRs of the control and geometry shaders.
    /// `[7:0]` the patch's index in the workgroup, `[12:8]` `gl_InvocationID`.
    HullRelIds,
    /// GFX8: where input vertex `n` starts in the ES-GS ring, in dwords (its wave's offset / 4 + its lane).
    GsVertexOffset(u8),
    /// From GFX9: the workgroup's threads that ran input vertices `2n` (`[15:0]`) and `2n + 1` (`[31:16]`).
    GsVertexPair(u8),
    /// GFX12: the threads that ran input vertices `3n` to `3n + 2`, in `[7:0]`, `[16:9]` and `[25:18]`. The first also
    /// has `gl_InvocationID` in `[31:27]`.
    GsVertexTriple(u8),
    /// NGG in pass-through mode: the primitive, packed as `exp prim` takes it (see [`Ngg`]).
    PackedPrimitive,
    GsPrimitiveId,
    /// `[6:0]` `gl_InvocationID`.
    GsInvocationId,
    /// The copy shader: where its vertex starts in the GS-VS ring, in dwords; see [`LegacyGeometry`].
    CopyVertexOffset,

    // VGPRs of the pixel shader.
    /// Two floats, `i` and `j`: the weights of the primitive's second and third vertex.
    Barycentric(Barycentric),
    /// Three floats: `i/w`, `j/w` and `1/w`.
    PullModel,
    /// One float of the position: `x` and `y` in pixels (centres at a half), `z`, and `w` (not yet its reciprocal).
    FragPosition(u8),
    /// A float, greater than zero on a front face.
    FrontFace,
    /// `[3:2]` and `[5:4]` the shading rate's logarithm in x and y, `[11:8]` the sample, `[28:16]` the layer.
    Ancillary,
    SampleCoverage,
    /// In the place of `SampleCoverage`: not 0 if the primitive covers all of the pixel.
    InnerCoverage,
    /// `[15:0]` the pixel's column, `[31:16]` its row.
    PixelPosition,

    // VGPRs of the compute shader.
    /// One coordinate (0 to 2) of the local invocation id.
    LocalId(u8),
    /// GFX11: all three, ten bits each.
    PackedLocalIds,

    /// The value of this number that a main program hands to its epilog.
    EpilogInput(u8),
    /// A register that the hardware skips, or fills with something that the program doesn't read.
    Unused,
}

/// Where and how barycentric coordinates are evaluated, in the order of their registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Barycentric {
    PerspectiveSample,
    PerspectiveCenter,
    PerspectiveCentroid,
    LinearSample,
    LinearCenter,
    LinearCentroid,
}

/// An entry of the table at [`Arg::RingTable`]: a 16-byte buffer descriptor unless it says otherwise.
///
/// A *swizzled* ring interleaves the elements of several indices: with element size `e` and index stride `n`, byte
/// `offset` of `index` is at `base + soffset + (index / n) * stride * n + (offset / e) * e * n + (index % n) * e + offset % e`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ring {
    /// Only the first two words: the address of private memory, with the swizzle bit set.
    Scratch = 0,
    /// GFX8, written by the ES. Swizzled with `e` = 4, `n` = 64 and stride 0; the lane is the index.
    EsGsWrite = 1,
    /// The same memory, plain, read by the GS.
    EsGsRead = 2,
    /// The GS-VS ring, plain, read by the copy shader.
    GsVsRead = 3,
    /// The same memory, swizzled with `e` = 4 and `n` = 16; the lane is the index. The GS sets stride and record count.
    GsVsWrite = 4,
    /// Plain; see [`Tessellation`].
    TessFactors = 5,
    /// Plain. Takes the control shader's outputs to the evaluation shader, in a layout that only those two know.
    TessOffchip = 6,
    /// Plain, as are the next two; see [`MeshShading`]. Each task workgroup fills one entry.
    TaskDraw = 7,
    TaskPayload = 8,
    /// The outputs of a mesh shader that do not fit in LDS. `[11:0]` of [`Arg::GsGroupInfo`] pick the entry.
    MeshScratch = 9,
    /// GFX11. Swizzled with `e` = 16 and `n` = 32. The program sets the stride to 16 bytes for each parameter, and stores
    /// parameter `p` of the vertex (or primitive) of thread `t` at index `t`, offset `16 * p`.
    Attributes = 10,
    /// No descriptor: from here on, two floats for each sample position of the 1, 2, 4 and 8 sample patterns in turn.
    SamplePositions = 11,
}

impl Ring {
    /// The entry's byte offset in the table.
    pub const fn offset(self) -> u32 {
        self as u32 * 16
    }
}

/// Where one binding's descriptors lie. Element `i` starts at byte `offset + i * stride` of the set, with its buffer
/// descriptor (16 bytes; texel buffers too) or image descriptor (32 bytes), or its sampler if it has nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BindingPlace {
    pub set: u32,
    pub binding: u32,
    pub offset: u32,
    pub stride: u32,
    /// Where in the element its sampler descriptor (16 bytes) is.
    pub sampler_offset: Option<u32>,
    /// Up to GFX10.3, where in the element a multisampled image's FMASK descriptor is. Zeros mean that it has none.
    pub fmask_offset: Option<u32>,
}

/// Where the vertex shader finds an attribute: `components` 32-bit values at byte `offset` of the record that the
/// vertex index selects (`idxen`), in the buffer whose descriptor is entry `buffer` at [`Arg::VertexBuffers`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AttributePlace {
    pub location: u32,
    pub buffer: u32,
    pub offset: u32,
    pub components: u32,
}

/// The content of one position export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PositionExport {
    Position,
    /// `x` the point size, `y` the shading rate, `z` the layer. The viewport is `w` on GFX8, and later `z[19:16]`.
    Misc {
        point_size: bool,
        shading_rate: bool,
        layer: bool,
        viewport: bool,
    },
    /// Distances `first..first + 4` of the clip distances followed by the cull distances. The masks say, for each
    /// channel, which of the two it is.
    Distances {
        first: u8,
        clip_mask: u8,
        cull_mask: u8,
    },
}

/// One parameter: the four components of a slot. Channels that nothing reads may be left unwritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ParamExport {
    pub slot: Slot,
    /// From GFX10.3: exported by the primitive's thread rather than by those of its vertices.
    pub per_primitive: bool,
}

/// One attribute of the pixel shader: the parameter with the same slot, or zeros if there is none.
///
/// `Slot::PointCoord` is made by the rasteriser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PsInput {
    pub slot: Slot,
    pub mode: PsInputMode,
}

/// What the three values of an attribute (`P0`, `P10`, `P20`) are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PsInputMode {
    /// The first vertex's value, and the second's and third's differences from it.
    Interpolated,
    /// The provoking vertex's bits, and two zeros.
    Flat,
    /// The bits of each of the three vertices; from GFX10.3 on, starting with the provoking one.
    PerVertex,
}

/// The format of one colour export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColorExport {
    /// The colour attachment that it goes to. Targets are numbered without gaps, so it may differ from the target's.
    pub attachment: u32,
    /// The second source of dual-source blending.
    pub second_source: bool,
    pub format: ColorFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColorFormat {
    /// Four channels of 32 bits, of the attachment's own type.
    Abgr32,
    /// Four halves in two registers.
    AbgrFloat16,
}

/// How patches are grouped into hull workgroups.
///
/// Thread `p * input_vertices + v` runs the vertex shader for vertex `v` of patch `p`, and thread
/// `p * output_vertices + i` runs invocation `i` of its control shader. On GFX8 the LS waves come first and leave their
/// LDS to the hull waves.
///
/// Patch `p`'s factors are `outer_factors + inner_factors` floats, outer first, at
/// `TessFactorOffset + 4 * p * (outer_factors + inner_factors)`. The two factors of isolines are swapped. On GFX8 they
/// all lie four bytes later, after a control word, `0x8000_0000`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tessellation {
    /// The most patches in a workgroup.
    pub patches: u32,
    pub input_vertices: u32,
    pub output_vertices: u32,
    pub outer_factors: u32,
    pub inner_factors: u32,
    /// How much of [`Ring::TessOffchip`] a workgroup uses.
    pub offchip_bytes: u32,
}

/// How the tessellator divides a patch, in the API's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TessellatorMode {
    pub domain: TessDomain,
    pub spacing: TessSpacing,
    pub clockwise: bool,
    pub point_mode: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TessDomain {
    Triangles,
    Quads,
    Isolines,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TessSpacing {
    Equal,
    FractionalEven,
    FractionalOdd,
}

/// The sizes of the legacy geometry path.
///
/// A GS wave has `4 * max_vertices * wave size * (sum of stream_dwords)` bytes of the GS-VS ring, stream after stream.
/// Within a stream, with `stride = 4 * max_vertices * stream_dwords`, vertex `v` of lane `l` starts at byte
/// `(l / 16) * stride * 16 + v * 64 + (l % 16) * 4`, and its dwords are `max_vertices * 64` bytes apart. The hardware
/// counts each lane's vertices and cuts from the `GS_OP_EMIT` and `GS_OP_CUT` messages, then runs the copy shader on
/// the vertices of stream 0, and of each stream that is captured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LegacyGeometry {
    /// The size of an input vertex. A GFX8 ES wave has 64 times this of the ES-GS ring; later chips keep it in LDS.
    pub es_vertex_dwords: u32,
    /// From GFX9: the most input vertices in a workgroup.
    pub group_vertices: u32,
    /// From GFX9: the most GS threads (primitives times invocations) in a workgroup.
    pub group_primitives: u32,
    pub invocations: u32,
    pub max_vertices: u32,
    /// The size of an output vertex of each stream.
    pub stream_dwords: [u32; 4],
}

/// How vertices and primitives are grouped into NGG workgroups.
///
/// The first wave announces the group's output with `MSG_GS_ALLOC_REQ` (`m0`: `[10:0]` vertices, `[22:12]`
/// primitives). Thread `t` then exports vertex `t` and primitive `t`. A primitive names its vertices' threads in bits
/// `[8:0]`, `[18:10]` and `[28:20]` (on GFX12 `[7:0]`, `[16:9]` and `[25:18]`), and bit 31 makes it null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ngg {
    /// The most input vertices in a workgroup.
    pub group_vertices: u32,
    /// The most input primitives (times the GS invocations) in a workgroup.
    pub group_primitives: u32,
    /// With a geometry shader, its `max_vertices`; otherwise 1. A workgroup has as many threads as the larger of its
    /// input vertices and this many for each of its primitives.
    pub threads_per_primitive: u32,
    /// With a geometry shader, its invocations; otherwise 1.
    pub invocations: u32,
    /// The input primitives are the output. On GFX11 the program then sends no `MSG_GS_ALLOC_REQ`.
    pub passthrough: bool,
}
