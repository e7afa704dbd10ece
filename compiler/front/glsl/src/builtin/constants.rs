//! The built-in constants, which give the implementation's limits.

pub use hir::limits::MAX_MESHLET_ELEMENTS;

use crate::extension::Extension::*;
use crate::gate::*;

pub const MAX_PATCH_VERTICES: u32 = 32;
pub const MAX_CLIP_DISTANCES: u32 = 8;
pub const MAX_TEXTURE_COORDS: u32 = 8;
pub const MAX_DRAW_BUFFERS: u32 = 8;
pub const MAX_VERTEX_ATTRIBS: u32 = 32;
pub const MAX_VERTEX_STREAMS: u32 = 4;
pub const MAX_GEOMETRY_VERTICES: u32 = 256;
pub const MAX_GEOMETRY_INVOCATIONS: u32 = 32;
pub const MAX_WORKGROUP_SIZE: u32 = 1024;
pub const MAX_COUNTER_BINDINGS: u32 = 8;
/// The bytes of one atomic counter.
pub const COUNTER_BYTES: u32 = 4;
/// OpenGL's bindings of any other kind.
pub const MAX_BINDINGS: u32 = 192;
pub const MAX_XFB_BUFFERS: u32 = 4;
pub const MAX_XFB_COMPONENTS: u32 = 128;

/// Names between spaces, without their `gl_`, and the value of each.
type Row = (&'static str, &'static [u32]);

const GROUPS: &[(Gate, &[Row])] = &[
    (
        ALWAYS,
        &[
            ("MaxVertexAttribs", &[MAX_VERTEX_ATTRIBS]),
            ("MaxVertexTextureImageUnits MaxTextureImageUnits", &[32]),
            ("MaxCombinedTextureImageUnits", &[MAX_BINDINGS]),
            ("MaxDrawBuffers", &[MAX_DRAW_BUFFERS]),
        ],
    ),
    (
        DESKTOP,
        &[
            ("MaxVertexUniformComponents MaxFragmentUniformComponents", &[16384]),
            ("MaxVaryingFloats", &[128]),
        ],
    ),
    (
        DESKTOP.only(Scope::Legacy),
        &[
            ("MaxLights MaxTextureUnits", &[8]),
            ("MaxClipPlanes", &[MAX_CLIP_DISTANCES]),
            ("MaxTextureCoords", &[MAX_TEXTURE_COORDS]),
        ],
    ),
    (
        since(410, 100),
        &[
            ("MaxVertexUniformVectors MaxFragmentUniformVectors", &[4096]),
            ("MaxVaryingVectors", &[32]),
        ],
    ),
    (since(NEVER, 300), &[("MaxVertexOutputVectors MaxFragmentInputVectors", &[32])]),
    (since(130, NEVER), &[("MaxVaryingComponents", &[128])]),
    (GPU_SHADER4, &[("MinProgramTexelOffset", &[-8i32 as u32]), ("MaxProgramTexelOffset", &[7])]),
    (CLIP_DISTANCE, &[("MaxClipDistances", &[MAX_CLIP_DISTANCES])]),
    (CULL_DISTANCE, &[("MaxCullDistances MaxCombinedClipAndCullDistances", &[MAX_CLIP_DISTANCES])]),
    (
        GEOMETRY,
        &[
            ("MaxVertexOutputComponents MaxFragmentInputComponents", &[128]),
            ("MaxGeometryInputComponents MaxGeometryOutputComponents", &[128]),
            ("MaxGeometryVaryingComponents", &[128]),
            ("MaxGeometryTextureImageUnits", &[32]),
            ("MaxGeometryOutputVertices", &[MAX_GEOMETRY_VERTICES]),
            ("MaxGeometryTotalOutputComponents", &[1024]),
            ("MaxGeometryUniformComponents", &[16384]),
        ],
    ),
    (
        TESSELLATION,
        &[
            ("MaxPatchVertices", &[MAX_PATCH_VERTICES]),
            ("MaxTessGenLevel", &[64]),
            ("MaxTessControlInputComponents MaxTessControlOutputComponents", &[128]),
            ("MaxTessEvaluationInputComponents MaxTessEvaluationOutputComponents", &[128]),
            ("MaxTessControlTextureImageUnits MaxTessEvaluationTextureImageUnits", &[32]),
            ("MaxTessControlUniformComponents MaxTessEvaluationUniformComponents", &[16384]),
            ("MaxTessControlTotalOutputComponents", &[4096]),
            ("MaxTessPatchComponents", &[120]),
        ],
    ),
    (VIEWPORT_ARRAYS, &[("MaxViewports", &[16])]),
    (
        since(420, 310).or(&[ARB_shader_atomic_counters]),
        &[
            ("MaxVertexAtomicCounters MaxFragmentAtomicCounters", &[4096]),
            ("MaxGeometryAtomicCounters MaxCombinedAtomicCounters", &[4096]),
            ("MaxTessControlAtomicCounters MaxTessEvaluationAtomicCounters", &[4096]),
            ("MaxAtomicCounterBindings", &[MAX_COUNTER_BINDINGS]),
        ],
    ),
    (
        since(420, 310),
        &[
            ("MaxVertexAtomicCounterBuffers MaxFragmentAtomicCounterBuffers", &[8]),
            ("MaxTessControlAtomicCounterBuffers MaxTessEvaluationAtomicCounterBuffers", &[8]),
            ("MaxGeometryAtomicCounterBuffers MaxCombinedAtomicCounterBuffers", &[8]),
            ("MaxAtomicCounterBufferSize", &[16384]),
        ],
    ),
    (
        IMAGES,
        &[
            ("MaxImageUnits MaxImageSamples MaxCombinedImageUniforms", &[8]),
            ("MaxVertexImageUniforms MaxFragmentImageUniforms MaxGeometryImageUniforms", &[8]),
            ("MaxTessControlImageUniforms MaxTessEvaluationImageUniforms", &[8]),
            ("MaxCombinedImageUnitsAndFragmentOutputs MaxCombinedShaderOutputResources", &[16]),
        ],
    ),
    (
        COMPUTE,
        &[
            ("MaxComputeWorkGroupCount", &[65535; 3]),
            ("MaxComputeWorkGroupSize", &[MAX_WORKGROUP_SIZE; 3]),
            ("MaxComputeUniformComponents", &[1024]),
            ("MaxComputeTextureImageUnits", &[16]),
            (
                "MaxComputeImageUniforms MaxComputeAtomicCounters MaxComputeAtomicCounterBuffers",
                &[8],
            ),
        ],
    ),
    (
        SHADING_RATE,
        &[
            ("ShadingRateFlag2VerticalPixelsEXT", &[1]),
            ("ShadingRateFlag4VerticalPixelsEXT", &[2]),
            ("ShadingRateFlag2HorizontalPixelsEXT", &[4]),
            ("ShadingRateFlag4HorizontalPixelsEXT", &[8]),
        ],
    ),
    // These two groups have the numbers that SPIR-V has.
    (
        MEMORY_SCOPES,
        &[
            ("ScopeDevice", &[1]),
            ("ScopeWorkgroup", &[2]),
            ("ScopeSubgroup", &[3]),
            ("ScopeInvocation", &[4]),
            ("ScopeQueueFamily", &[5]),
            ("SemanticsRelaxed StorageSemanticsNone", &[0]),
            ("SemanticsAcquire", &[0x2]),
            ("SemanticsRelease", &[0x4]),
            ("SemanticsAcquireRelease", &[0x8]),
            ("SemanticsMakeAvailable", &[0x2000]),
            ("SemanticsMakeVisible", &[0x4000]),
            ("SemanticsVolatile", &[0x8000]),
            ("StorageSemanticsBuffer", &[0x40]),
            ("StorageSemanticsShared", &[0x100]),
            ("StorageSemanticsImage", &[0x800]),
            ("StorageSemanticsOutput", &[0x1000]),
        ],
    ),
    (
        COOPERATIVE_MATRICES,
        &[
            ("MatrixUseA CooperativeMatrixLayoutRowMajor", &[0]),
            ("MatrixUseB CooperativeMatrixLayoutColumnMajor", &[1]),
            ("MatrixUseAccumulator", &[2]),
            ("MatrixOperandsSaturatingAccumulation", &[0x10]),
        ],
    ),
    (SAMPLE_SHADING, &[("MaxSamples", &[8])]),
    (
        ENHANCED_LAYOUTS,
        &[
            ("MaxTransformFeedbackBuffers", &[MAX_XFB_BUFFERS]),
            ("MaxTransformFeedbackInterleavedComponents", &[MAX_XFB_COMPONENTS]),
        ],
    ),
];

/// The components of the `int` or `ivec3` constant with this name, and where it exists.
pub fn find(name: &str) -> Option<(&'static [u32], Gate)> {
    let name = name.strip_prefix("gl_")?;
    for &(gate, rows) in GROUPS {
        for &(names, value) in rows {
            if names.split(' ').any(|known| known == name) {
                return Some((value, gate));
            }
        }
    }
    None
}
