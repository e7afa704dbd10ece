//! The table of intrinsics: every instruction that touches something other than its sources.
//!
//! Each row names the sources in order and the fields of [`Indices`] that matter. `element` picks
//! from an array of descriptors, `offset` is in bytes for memory and in slots for inputs and
//! outputs, and `base` is a constant added to a memory offset.

use bitflags::bitflags;

use crate::{IndexKind, Mode};

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct IntrinsicFlags: u16 {
        const HAS_RESULT = 1;
        /// It has no side effect.
        const CAN_ELIMINATE = 1 << 1;
        /// Its result depends on nothing that changes while the shader runs.
        const CAN_REORDER = 1 << 2;
        /// The result is the same in all lanes. Without this or `DIVERGENT` it follows the sources.
        const UNIFORM = 1 << 3;
        const DIVERGENT = 1 << 4;
        /// A system value: something that the hardware tells the shader.
        const SYSTEM_VALUE = 1 << 5;
        /// It reads the other pixels of the quad, so helper lanes must run.
        const QUAD = 1 << 6;
        /// It writes memory that outlives the shader.
        const WRITES_MEMORY = 1 << 7;
        /// It never reaches a back end.
        const LOWERED = 1 << 8;
    }
}

/// One row of the table.
#[derive(Debug)]
pub struct IntrinsicInfo {
    pub name: &'static str,
    pub srcs: &'static [&'static str],
    pub indices: &'static [IndexKind],
    pub flags: IntrinsicFlags,
    pub about: &'static str,
}

// Short names for the table's flags. `CON` is for convergent and `DIV` for divergent, as in a dump.
const RESULT: u16 = IntrinsicFlags::HAS_RESULT.bits();
const LOAD: u16 = RESULT | IntrinsicFlags::CAN_ELIMINATE.bits();
const PURE: u16 = LOAD | IntrinsicFlags::CAN_REORDER.bits();
const SYSTEM: u16 = PURE | IntrinsicFlags::SYSTEM_VALUE.bits();
const CON: u16 = IntrinsicFlags::UNIFORM.bits();
const DIV: u16 = IntrinsicFlags::DIVERGENT.bits();
const QUAD: u16 = IntrinsicFlags::QUAD.bits();
const WRITE: u16 = IntrinsicFlags::WRITES_MEMORY.bits();
const ATOMIC: u16 = RESULT | DIV;
const LOWERED: u16 = IntrinsicFlags::LOWERED.bits();

/// Makes both the enum and its table from one list of rows.
macro_rules! intrinsics {
    ($(
        $op:ident $name:literal ($($src:ident),*) {$($index:ident)*} [$($flag:ident)*]
        $about:literal;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Intrinsic {
            $(#[doc = $about] $op,)*
        }

        impl Intrinsic {
            pub const ALL: &[Intrinsic] = &[$(Intrinsic::$op),*];
        }

        static TABLE: &[IntrinsicInfo] = &[$(IntrinsicInfo {
            name: $name,
            srcs: &[$(stringify!($src)),*],
            indices: &[$(IndexKind::$index),*],
            flags: IntrinsicFlags::from_bits_retain(0 $(| $flag)*),
            about: $about,
        }),*];
    };
}

intrinsics! {
    // System values, 32-bit scalars unless the text says otherwise.
    LoadVertexId "load_vertex_id" () {} [SYSTEM DIV]
        "The vertex's index, with the draw's first vertex added.";
    LoadInstanceId "load_instance_id" () {} [SYSTEM DIV]
        "The instance's number, counted from zero.";
    LoadBaseVertex "load_base_vertex" () {} [SYSTEM CON]
        "The draw's first vertex or vertex offset.";
    LoadBaseInstance "load_base_instance" () {} [SYSTEM CON] "The draw's first instance.";
    LoadDrawId "load_draw_id" () {} [SYSTEM CON] "The draw's number within a multi-draw.";
    LoadViewIndex "load_view_index" () {} [SYSTEM CON] "The view being rendered, with multiview.";
    LoadPrimitiveId "load_primitive_id" () {} [SYSTEM DIV]
        "The number of the patch or input primitive. A fragment shader reads an input instead.";
    LoadInvocationId "load_invocation_id" () {} [SYSTEM DIV]
        "The output vertex of a tessellation control shader, or the instance of a geometry \
         shader.";
    LoadPatchVerticesIn "load_patch_vertices_in" () {} [SYSTEM CON]
        "The number of vertices in the input patch.";
    LoadTessCoord "load_tess_coord" () {} [SYSTEM DIV LOWERED]
        "The vertex's position in the patch, as three floats.";
    LoadTessCoordXy "load_tess_coord_xy" () {} [SYSTEM DIV]
        "The two floats of the position in the patch that the tessellator gives.";
    LoadFragCoord "load_frag_coord" () {} [SYSTEM DIV]
        "The fragment's window position, depth and 1/w, as four floats.";
    LoadFrontFace "load_front_face" () {} [SYSTEM DIV]
        "Whether the primitive faces the viewer, as a boolean.";
    LoadPointCoord "load_point_coord" () {} [SYSTEM DIV]
        "The fragment's position within a point, as two floats.";
    LoadSampleId "load_sample_id" () {} [SYSTEM DIV] "The number of the sample being shaded.";
    LoadSamplePos "load_sample_pos" () {} [SYSTEM DIV]
        "The sample's position within the pixel, as two floats.";
    LoadSampleMaskIn "load_sample_mask_in" () {} [SYSTEM DIV]
        "A bit for each sample that the fragment covers.";
    LoadFullyCovered "load_fully_covered" () {} [SYSTEM DIV]
        "Whether the primitive covers all of the pixel's square, as a boolean.";
    LoadFragShadingRate "load_frag_shading_rate" () {} [SYSTEM DIV]
        "How many pixels the fragment covers, as SPIR-V's shading-rate flags.";
    LoadBarycentricCoord "load_barycentric_coord" () {Interpolation} [SYSTEM DIV]
        "The weights of the primitive's three vertices at the pixel's centre, as three floats.";
    LoadBarycentricCoordCentroid "load_barycentric_coord_centroid" () {Interpolation} [SYSTEM DIV]
        "The weights of the primitive's three vertices within the covered part of the pixel.";
    LoadBarycentricCoordSample "load_barycentric_coord_sample" () {Interpolation} [SYSTEM DIV]
        "The weights of the primitive's three vertices at the sample being shaded.";
    LoadHelperInvocation "load_helper_invocation" () {} [SYSTEM DIV]
        "Whether this lane began as a helper, as a boolean.";
    LoadLocalInvocationId "load_local_invocation_id" () {} [SYSTEM DIV]
        "The invocation's x, y and z within its workgroup.";
    LoadLocalInvocationIndex "load_local_invocation_index" () {} [SYSTEM DIV]
        "The invocation's number within its workgroup.";
    LoadGlobalInvocationId "load_global_invocation_id" () {} [SYSTEM DIV LOWERED]
        "The invocation's x, y and z within the dispatch.";
    LoadWorkgroupId "load_workgroup_id" () {} [SYSTEM CON]
        "The workgroup's x, y and z within the dispatch.";
    LoadWorkgroupIndex "load_workgroup_index" () {} [SYSTEM CON]
        "A mesh workgroup's number within its grid, counted along x, then y, then z.";
    LoadNumWorkgroups "load_num_workgroups" () {} [SYSTEM CON]
        "The dispatch's size in workgroups: x, y and z.";
    LoadWorkgroupSize "load_workgroup_size" () {} [SYSTEM CON LOWERED]
        "The workgroup's size: x, y and z.";
    LoadSubgroupSize "load_subgroup_size" () {} [SYSTEM CON LOWERED]
        "The number of lanes in a wave.";
    LoadSubgroupInvocation "load_subgroup_invocation" () {} [SYSTEM DIV]
        "This lane's number within its wave.";
    LoadSubgroupId "load_subgroup_id" () {} [SYSTEM CON] "This wave's number within its workgroup.";
    LoadNumSubgroups "load_num_subgroups" () {} [SYSTEM CON LOWERED]
        "The number of waves in a workgroup.";
    LoadSubgroupEqMask "load_subgroup_eq_mask" () {} [SYSTEM DIV LOWERED]
        "A ballot of this lane alone.";
    LoadSubgroupGeMask "load_subgroup_ge_mask" () {} [SYSTEM DIV LOWERED]
        "A ballot of this lane and those above.";
    LoadSubgroupGtMask "load_subgroup_gt_mask" () {} [SYSTEM DIV LOWERED]
        "A ballot of the lanes above this one.";
    LoadSubgroupLeMask "load_subgroup_le_mask" () {} [SYSTEM DIV LOWERED]
        "A ballot of this lane and those below.";
    LoadSubgroupLtMask "load_subgroup_lt_mask" () {} [SYSTEM DIV LOWERED]
        "A ballot of the lanes below this one.";

    // Access through derefs.
    LoadParam "load_param" () {Base} [PURE LOWERED] "The function's parameter number base.";
    LoadDeref "load_deref" (deref) {Access} [LOAD LOWERED]
        "Reads a scalar or vector from a variable.";
    StoreDeref "store_deref" (deref, value) {WriteMask Access} [LOWERED]
        "Writes a scalar or vector to a variable.";
    LoadDerefOffset "load_deref_offset" (deref, offset) {Base Access Align} [LOAD LOWERED]
        "Reads a scalar so many bytes after a place in a buffer or in shared memory.";
    StoreDerefOffset "store_deref_offset" (deref, value, offset) {Base Access Align} [LOWERED]
        "Writes a scalar so many bytes after a place in a buffer or in shared memory.";
    DerefAtomic "deref_atomic" (deref, data) {Access AtomicOp} [ATOMIC LOWERED]
        "Updates a variable or atomic counter in one step and gives its old value.";
    DerefAtomicSwap "deref_atomic_swap" (deref, compare, data) {Access AtomicOp} [ATOMIC LOWERED]
        "Replaces a variable if it has the expected value, and gives its old value.";
    DerefBufferArrayLength "deref_buffer_array_length" (deref) {Access} [PURE LOWERED]
        "The length of the run-time array that the deref points at.";
    DerefAddress "deref_address" (deref) {} [PURE LOWERED]
        "The 64-bit address of a deref in global memory.";
    InterpDerefAtCentroid "interp_deref_at_centroid" (deref) {} [PURE DIV LOWERED]
        "Interpolates an input within the covered part of the pixel.";
    InterpDerefAtSample "interp_deref_at_sample" (deref, sample) {} [PURE DIV QUAD LOWERED]
        "Interpolates an input at one sample.";
    InterpDerefAtOffset "interp_deref_at_offset" (deref, offset) {} [PURE DIV QUAD LOWERED]
        "Interpolates an input at an offset from the pixel's centre.";
    ImageDerefLoad "image_deref_load" (deref, coord, sample) {Image Access Type} [LOAD LOWERED]
        "Reads a texel of a storage image.";
    ImageDerefSparseLoad "image_deref_sparse_load" (deref, coord, sample)
        {Image Access Type} [LOAD LOWERED]
        "Reads a texel of a storage image, and a residency code after it.";
    ImageDerefStore "image_deref_store" (deref, coord, sample, value)
        {Image Access Type} [WRITE LOWERED]
        "Writes a texel of a storage image.";
    ImageDerefAtomic "image_deref_atomic" (deref, coord, sample, data)
        {Image Access AtomicOp} [ATOMIC WRITE LOWERED]
        "Updates a texel in one step and gives its old value.";
    ImageDerefAtomicSwap "image_deref_atomic_swap" (deref, coord, sample, compare, data)
        {Image Access AtomicOp} [ATOMIC WRITE LOWERED]
        "Replaces a texel if it has the expected value, and gives its old value.";
    ImageDerefFragmentMask "image_deref_fragment_mask" (deref, coord) {Image Access} [PURE LOWERED]
        "Four bits for each sample of a texel, which say which stored fragment it has.";
    ImageDerefFragmentLoad "image_deref_fragment_load" (deref, coord, sample)
        {Image Access Type} [PURE LOWERED]
        "Reads one stored fragment of a multisampled texel.";
    ImageDerefSize "image_deref_size" (deref) {Image Access} [PURE LOWERED]
        "A storage image's size, then its layers.";
    ImageDerefSamples "image_deref_samples" (deref) {Image Access} [PURE LOWERED]
        "A storage image's samples per texel.";

    // Inputs and outputs, after lower_io.
    LoadBarycentricPixel "load_barycentric_pixel" () {Interpolation} [SYSTEM DIV]
        "The two interpolation weights at the pixel's centre.";
    LoadBarycentricCentroid "load_barycentric_centroid" () {Interpolation} [SYSTEM DIV]
        "The two interpolation weights within the covered part of the pixel.";
    LoadBarycentricSample "load_barycentric_sample" () {Interpolation} [SYSTEM DIV]
        "The two interpolation weights at the sample being shaded.";
    LoadBarycentricAtSample "load_barycentric_at_sample" (sample) {Interpolation} [SYSTEM DIV QUAD]
        "The two interpolation weights at a chosen sample.";
    LoadBarycentricAtOffset "load_barycentric_at_offset" (offset) {Interpolation} [SYSTEM DIV QUAD]
        "The two interpolation weights at an offset from the pixel's centre.";
    LoadInput "load_input" (offset) {Io Type} [PURE DIV]
        "Reads a vertex attribute, a per-patch input or a flat fragment input.";
    LoadInterpolatedInput "load_interpolated_input" (barycentrics, offset) {Io Type} [PURE DIV]
        "Interpolates a fragment input with the given weights.";
    LoadPerVertexInput "load_per_vertex_input" (vertex, offset) {Io Type} [PURE DIV]
        "Reads an input of one vertex of the patch or primitive.";
    LoadOutput "load_output" (offset) {Io Type} [LOAD DIV]
        "Reads back a per-patch output of a tessellation control shader.";
    LoadPerVertexOutput "load_per_vertex_output" (vertex, offset) {Io Type} [LOAD DIV]
        "Reads back a per-vertex output of a tessellation control or mesh shader.";
    LoadPerPrimitiveOutput "load_per_primitive_output" (primitive, offset) {Io Type} [LOAD DIV]
        "Reads back an output of one of a mesh shader's primitives.";
    StoreOutput "store_output" (value, offset) {Io WriteMask Type Stream} [] "Writes an output.";
    StorePerVertexOutput "store_per_vertex_output" (value, vertex, offset) {Io WriteMask Type} []
        "Writes a per-vertex output of a tessellation control or mesh shader.";
    StorePerPrimitiveOutput "store_per_primitive_output" (value, primitive, offset)
        {Io WriteMask Type} []
        "Writes an output of one of a mesh shader's primitives.";
    SetVertexAndPrimitiveCount "set_vertex_and_primitive_count" (vertices, primitives) {} []
        "Says how large the meshlet is. What counts is what the workgroup's first invocation says.";
    LaunchMeshWorkgroups "launch_mesh_workgroups" (grid) {} []
        "Says how many mesh workgroups are to run in x, y and z, once this task workgroup has \
         ended. What counts is what its first invocation says.";
    EmitVertex "emit_vertex" () {Stream} []
        "Makes a vertex of the outputs written so far, which are undefined afterwards.";
    EndPrimitive "end_primitive" () {Stream} [] "Ends the strip of vertices emitted so far.";

    // Memory, after lower_explicit_io.
    LoadUbo "load_ubo" (element, offset) {Binding Base Access Align} [PURE]
        "Reads from a uniform buffer.";
    LoadPushConstant "load_push_constant" (offset) {Base Range Align} [PURE]
        "Reads push constants, within range bytes from base.";
    LoadConstant "load_constant" (offset) {Base Range Align} [PURE]
        "Reads the shader's own constant data, within range bytes from base.";
    LoadSsbo "load_ssbo" (element, offset) {Binding Base Access Align} [LOAD]
        "Reads from a storage buffer.";
    StoreSsbo "store_ssbo" (value, element, offset) {Binding Base Access Align} [WRITE]
        "Writes to a storage buffer.";
    SsboAtomic "ssbo_atomic" (element, offset, data) {Binding Base Access AtomicOp} [ATOMIC WRITE]
        "Updates a storage buffer in one step and gives the old value.";
    SsboAtomicSwap "ssbo_atomic_swap" (element, offset, compare, data)
        {Binding Base Access AtomicOp} [ATOMIC WRITE]
        "Replaces a value in a storage buffer if it is the expected one, and gives the old value.";
    GetSsboSize "get_ssbo_size" (element) {Binding Access} [PURE]
        "A storage buffer's size in bytes.";
    LoadShared "load_shared" (offset) {Base Range Access Align} [LOAD]
        "Reads the workgroup's shared memory, from an array of range bytes if that is known.";
    StoreShared "store_shared" (value, offset) {Base Range Access Align} []
        "Writes the workgroup's shared memory, in an array of range bytes if that is known.";
    SharedAtomic "shared_atomic" (offset, data) {Base AtomicOp} [ATOMIC]
        "Updates shared memory in one step and gives the old value.";
    SharedAtomicSwap "shared_atomic_swap" (offset, compare, data) {Base AtomicOp} [ATOMIC]
        "Replaces a value in shared memory if it is the expected one, and gives the old value.";
    LoadTaskPayload "load_task_payload" (offset) {Base Access Align} [LOAD]
        "Reads what a task workgroup hands to its mesh workgroups.";
    StoreTaskPayload "store_task_payload" (value, offset) {Base Access Align} []
        "Writes what a task workgroup hands to its mesh workgroups.";
    TaskPayloadAtomic "task_payload_atomic" (offset, data) {Base AtomicOp} [ATOMIC]
        "Updates the payload in one step and gives the old value.";
    TaskPayloadAtomicSwap "task_payload_atomic_swap" (offset, compare, data)
        {Base AtomicOp} [ATOMIC]
        "Replaces a value in the payload if it is the expected one, and gives the old value.";
    LoadScratch "load_scratch" (offset) {Base Range Align} [LOAD DIV]
        "Reads the invocation's private memory, in the array of range bytes at base.";
    StoreScratch "store_scratch" (value, offset) {Base Range Align} []
        "Writes the invocation's private memory, in the array of range bytes at base.";
    LoadGlobal "load_global" (address) {Base Access Align} [LOAD]
        "Reads memory at a 64-bit address.";
    StoreGlobal "store_global" (value, address) {Base Access Align} [WRITE]
        "Writes memory at a 64-bit address.";
    GlobalAtomic "global_atomic" (address, data) {Base Access AtomicOp} [ATOMIC WRITE]
        "Updates memory at an address in one step and gives the old value.";
    GlobalAtomicSwap "global_atomic_swap" (address, compare, data)
        {Base Access AtomicOp} [ATOMIC WRITE]
        "Replaces the value at an address if it is the expected one, and gives the old value.";

    // Images. The coordinates end with the layer; a cube's third is 6 * layer + face. Without
    // multisampling, sample is the mip level of a load or a store, and an atomic ignores it.
    ImageLoad "image_load" (element, coord, sample) {Binding Image Access Type} [LOAD]
        "Reads a texel of a storage image or input attachment.";
    ImageSparseLoad "image_sparse_load" (element, coord, sample) {Binding Image Access Type} [LOAD]
        "Reads a texel of a storage image, and a residency code after it.";
    ImageStore "image_store" (element, coord, sample, value) {Binding Image Access Type} [WRITE]
        "Writes a texel of a storage image.";
    ImageAtomic "image_atomic" (element, coord, sample, data)
        {Binding Image Access AtomicOp} [ATOMIC WRITE]
        "Updates a texel in one step and gives its old value.";
    ImageAtomicSwap "image_atomic_swap" (element, coord, sample, compare, data)
        {Binding Image Access AtomicOp} [ATOMIC WRITE]
        "Replaces a texel if it has the expected value, and gives its old value.";
    ImageFragmentMask "image_fragment_mask" (element, coord) {Binding Image Access} [PURE]
        "Four bits for each sample of a texel, which say which stored fragment it has.";
    ImageFragmentLoad "image_fragment_load" (element, coord, sample)
        {Binding Image Access Type} [PURE]
        "Reads one stored fragment of a multisampled texel.";
    CubeFace "cube_face" (direction) {} [PURE DIV]
        "Where a direction hits a cube: s and t from the face's centre, twice the major axis, and \
         the face.";
    ImageSize "image_size" (element) {Binding Image Access} [PURE]
        "A storage image's size, then its layers.";
    ImageSamples "image_samples" (element) {Binding Image Access} [PURE]
        "A storage image's samples per texel.";
    IsSparseTexelsResident "is_sparse_texels_resident" (code) {} [PURE LOWERED]
        "Whether a residency code says that all texels were in memory; it is zero if so.";

    // Ray queries, and what lower_ray_queries makes of them.
    RqInitialize "rq_initialize"
        (deref, structure, flags, cull_mask, origin, t_min, direction, t_max) {} [LOWERED]
        "Starts a ray query on a new ray through an acceleration structure.";
    RqProceed "rq_proceed" (deref) {} [RESULT DIV LOWERED]
        "Searches on. True if it stops at a candidate for the shader to judge, and false at the end.";
    RqTerminate "rq_terminate" (deref) {} [LOWERED] "Ends a ray query's search.";
    RqConfirmIntersection "rq_confirm_intersection" (deref) {} [LOWERED]
        "Commits the candidate triangle as the ray's nearest hit so far.";
    RqGenerateIntersection "rq_generate_intersection" (deref, t) {} [LOWERED]
        "Commits a hit on the candidate procedural shape, at a distance along the ray.";
    RqLoad "rq_load" (deref) {RayValue} [LOAD DIV LOWERED]
        "Asks a ray query about its ray, its candidate or its committed hit.";
    LoadAccelerationStructure "load_acceleration_structure" (element) {Binding} [PURE]
        "The 64-bit address that an acceleration structure's descriptor holds.";
    BvhIntersectRay "bvh64_intersect_ray_amd" (node, t_max, origin, direction, inverse_direction)
        {} [LOAD DIV]
        "Tests a ray against one node. Four boxes give the children that it hits, nearest first; \
         a triangle gives the distance, a divisor and two barycentrics.";

    // Synchronisation and the end of a fragment.
    Barrier "barrier" () {Barrier} []
        "Waits for the other invocations in a scope, orders memory accesses, or both.";
    BeginInvocationInterlock "begin_invocation_interlock" () {} []
        "Waits until the earlier fragments of this pixel have left their ordered section.";
    EndInvocationInterlock "end_invocation_interlock" () {} []
        "Leaves the ordered section, so that the pixel's next fragment may enter it.";
    ShaderClock "shader_clock" () {} [LOAD CON]
        "A count of cycles that this wave can compare with its others, as two dwords.";
    DeviceClock "device_clock" () {} [LOAD CON]
        "A time that runs at a constant rate and is the same for all waves, as two dwords.";
    Demote "demote" () {} [] "Discards the fragment, but keeps its lane running as a helper.";
    DemoteIf "demote_if" (condition) {} []
        "Discards the fragment if the condition holds, but keeps its lane running as a helper.";
    Terminate "terminate" () {} [] "Discards the fragment and stops its lane.";
    TerminateIf "terminate_if" (condition) {} []
        "Discards the fragment and stops its lane if the condition holds.";
    IsHelperInvocation "is_helper_invocation" () {} [LOAD DIV]
        "Whether this lane is a helper by now.";

    // Derivatives.
    Ddx "ddx" (value) {} [PURE QUAD] "How a value changes from one pixel to the next in x.";
    Ddy "ddy" (value) {} [PURE QUAD] "How a value changes from one pixel to the next in y.";
    DdxFine "ddx_fine" (value) {} [PURE QUAD]
        "How a value changes in x, within this pixel's row of the quad.";
    DdyFine "ddy_fine" (value) {} [PURE QUAD]
        "How a value changes in y, within this pixel's column of the quad.";
    DdxCoarse "ddx_coarse" (value) {} [PURE QUAD]
        "How a value changes in x, once for the whole quad.";
    DdyCoarse "ddy_coarse" (value) {} [PURE QUAD]
        "How a value changes in y, once for the whole quad.";

    // Subgroups. A ballot is four dwords or one 64-bit integer at first, and one integer of a bit
    // per lane when lowered.
    Elect "elect" () {} [LOAD DIV] "True in the first active lane only.";
    FirstInvocation "first_invocation" () {} [LOAD CON] "The number of the first active lane.";
    VoteAny "vote_any" (condition) {} [LOAD CON] "Whether the condition holds in some active lane.";
    VoteAll "vote_all" (condition) {} [LOAD CON]
        "Whether the condition holds in every active lane.";
    VoteIeq "vote_ieq" (value) {} [LOAD CON LOWERED]
        "Whether an integer or boolean is the same in every active lane.";
    VoteFeq "vote_feq" (value) {} [LOAD CON LOWERED]
        "Whether a float is the same in every active lane.";
    Ballot "ballot" (condition) {} [LOAD CON]
        "A bit for each active lane in which the condition holds.";
    InverseBallot "inverse_ballot" (ballot) {} [LOAD DIV LOWERED] "This lane's bit of a ballot.";
    BallotBitfieldExtract "ballot_bitfield_extract" (ballot, lane) {} [PURE LOWERED]
        "One lane's bit of a ballot.";
    BallotBitCountReduce "ballot_bit_count_reduce" (ballot) {} [PURE LOWERED]
        "The number of lanes in a ballot.";
    BallotBitCountInclusive "ballot_bit_count_inclusive" (ballot) {} [PURE DIV LOWERED]
        "The number of lanes in a ballot up to and including this one.";
    BallotBitCountExclusive "ballot_bit_count_exclusive" (ballot) {} [PURE DIV]
        "The number of lanes in a ballot below this one.";
    BallotFindLsb "ballot_find_lsb" (ballot) {} [PURE LOWERED] "The lowest lane in a ballot.";
    BallotFindMsb "ballot_find_msb" (ballot) {} [PURE LOWERED] "The highest lane in a ballot.";
    ReadInvocation "read_invocation" (value, lane) {} [LOAD CON]
        "A value as one lane has it; all lanes name the same lane.";
    ReadFirstInvocation "read_first_invocation" (value) {} [LOAD CON]
        "A value as the first active lane has it.";
    Shuffle "shuffle" (value, lane) {} [LOAD]
        "A value as another lane has it; each lane names its own.";
    ShuffleXor "shuffle_xor" (value, mask) {} [LOAD LOWERED]
        "A value from the lane whose number differs in the given bits.";
    ShuffleUp "shuffle_up" (value, delta) {} [LOAD LOWERED] "A value from so many lanes below.";
    ShuffleDown "shuffle_down" (value, delta) {} [LOAD LOWERED] "A value from so many lanes above.";
    QuadBroadcast "quad_broadcast" (value, lane) {} [LOAD QUAD]
        "A value as one lane of the quad has it.";
    QuadSwapHorizontal "quad_swap_horizontal" (value) {} [LOAD QUAD]
        "A value from the other lane in the quad's row.";
    QuadSwapVertical "quad_swap_vertical" (value) {} [LOAD QUAD]
        "A value from the other lane in the quad's column.";
    QuadSwapDiagonal "quad_swap_diagonal" (value) {} [LOAD QUAD]
        "A value from the opposite lane of the quad.";
    QuadVoteAny "quad_vote_any" (condition) {} [LOAD DIV QUAD]
        "Whether the condition holds in some active lane of the quad.";
    QuadSwizzle "quad_swizzle" (value, mask) {} [LOAD DIV]
        "A value from the lane of the quad that two bits of the constant mask name for this one, \
         or 0 if that is inactive.";
    MaskedSwizzle "masked_swizzle" (value, mask) {} [LOAD DIV]
        "A value from another lane, or 0 if that is inactive. The constant mask has five bits \
         each to keep, set and flip in the lane's number.";
    Reduce "reduce" (value) {Reduction ClusterSize} [LOAD]
        "Combines a value over the active lanes of each cluster; size 0 is the whole wave.";
    InclusiveScan "inclusive_scan" (value) {Reduction} [LOAD DIV]
        "Combines a value over the active lanes up to and including this one.";
    ExclusiveScan "exclusive_scan" (value) {Reduction} [LOAD DIV]
        "Combines a value over the active lanes below this one.";
    CmatMuladdAmd "cmat_muladd_amd" (a, more_a, b, more_b, c, more_c) {Matrix} [LOAD DIV]
        "A times B plus C, for matrices that are spread over the wave. Each comes as this lane's \
         first four registers of it, and then any others.";
}

impl Intrinsic {
    #[inline]
    pub fn info(self) -> &'static IntrinsicInfo {
        &TABLE[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.info().name
    }

    pub fn from_name(name: &str) -> Option<Intrinsic> {
        Intrinsic::ALL.iter().copied().find(|intrinsic| intrinsic.name() == name)
    }

    pub fn has(self, flags: IntrinsicFlags) -> bool {
        self.info().flags.contains(flags)
    }

    pub(crate) fn has_index(self, kind: IndexKind) -> bool {
        self.info().indices.contains(&kind)
    }

    pub(crate) fn is_derivative(self) -> bool {
        use Intrinsic::*;
        matches!(self, Ddx | Ddy | DdxFine | DdyFine | DdxCoarse | DdyCoarse)
    }

    /// Whether this is a lowered access to an input or to an output.
    pub fn io_mode(self) -> Option<Mode> {
        use Intrinsic::*;
        match self {
            LoadInput | LoadInterpolatedInput | LoadPerVertexInput => Some(Mode::ShaderIn),
            LoadPerPrimitiveOutput | StorePerPrimitiveOutput => Some(Mode::ShaderOut),
            LoadOutput | LoadPerVertexOutput | StoreOutput | StorePerVertexOutput => {
                Some(Mode::ShaderOut)
            }
            _ => None,
        }
    }

    /// The position of the source that the table calls `name`.
    pub fn src_position(self, name: &str) -> Option<usize> {
        self.info().srcs.iter().position(|src| *src == name)
    }
}
