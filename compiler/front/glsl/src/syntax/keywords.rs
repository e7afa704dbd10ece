//! Which words are keywords, type names or reserved. That depends on the version and the
//! extensions.

use hir::Type;

use crate::extension::Extension::*;
use crate::gate::*;
use crate::language::Language;
use crate::type_names::builtin_type;

#[derive(Clone, Debug)]
pub enum Word {
    Identifier,
    Keyword,
    Type(Type),
    /// Not to be used. With a gate, another version has it as a keyword.
    Reserved(Option<Gate>),
}

const LAYOUT: Gate = since(140, 300).or(&[
    ARB_explicit_attrib_location,
    ARB_compute_shader,
    ARB_conservative_depth,
    ARB_enhanced_layouts,
    ARB_explicit_uniform_location,
    ARB_fragment_coord_conventions,
    ARB_separate_shader_objects,
    ARB_shader_atomic_counters,
    ARB_shader_image_load_store,
    ARB_shader_storage_buffer_object,
    ARB_shading_language_420pack,
    ARB_tessellation_shader,
    ARB_uniform_buffer_object,
    EXT_separate_shader_objects,
]);
const MEMORY: Gate =
    since(420, 310).or(&[ARB_shader_image_load_store, ARB_shader_storage_buffer_object]);

/// Words, where they are keywords, and where they are reserved if they are not keywords.
const KEYWORDS: &[(&str, Gate, Gate)] = &[
    ("const uniform in out inout struct true false", ALWAYS, ALWAYS),
    ("if else for while do break continue return discard", ALWAYS, ALWAYS),
    ("attribute varying", ALWAYS, ALWAYS),
    ("switch default", V130, ALWAYS),
    ("case smooth", V130, ABSENT),
    ("flat", GPU_SHADER4, since(130, 100)),
    (
        "noperspective",
        since(130, NEVER).or(&[NV_shader_noperspective_interpolation, EXT_gpu_shader4]),
        V130,
    ),
    ("centroid", V120.or(&[EXT_gpu_shader4]), ABSENT),
    ("unsigned", SHADER4_ONLY, ALWAYS),
    ("invariant", since(120, 100), ABSENT),
    ("lowp mediump highp precision", since(130, 100), since(120, 100)),
    ("layout", LAYOUT, ABSENT),
    ("patch", TESSELLATION, since(NEVER, 300)),
    ("sample", SAMPLE_INTERPOLATION, since(NEVER, 300)),
    ("precise", GPU_SHADER5, since(NEVER, 310)),
    ("buffer", STORAGE_BLOCKS, ABSENT),
    ("shared", COMPUTE, ABSENT),
    ("perprimitiveEXT taskPayloadSharedEXT", MESH_SHADING, ABSENT),
    ("coherent restrict readonly writeonly", MEMORY, since(NEVER, 300)),
    ("volatile", MEMORY, ALWAYS),
    ("__explicitInterpAMD", EXPLICIT_VERTICES, ABSENT),
    ("pervertexEXT", BARYCENTRICS, ABSENT),
    ("pervertexNV", with(&[NV_fragment_shader_barycentric]), ABSENT),
    ("terminateInvocation", with(&[EXT_terminate_invocation]), ABSENT),
    ("demote", DEMOTE, ABSENT),
    ("nontemporal", with(&[EXT_nontemporal_keyword]), ABSENT),
    ("vector", LONG_VECTORS, ABSENT),
    ("spirv_instruction spirv_by_reference spirv_literal spirv_type", SPIRV_INTRINSICS, ABSENT),
    ("spirv_decorate spirv_decorate_id spirv_decorate_string", SPIRV_INTRINSICS, ABSENT),
    ("spirv_execution_mode spirv_execution_mode_id spirv_storage_class", SPIRV_INTRINSICS, ABSENT),
    ("nonuniformEXT", NON_UNIFORM, ABSENT),
    ("devicecoherent queuefamilycoherent workgroupcoherent", MEMORY_SCOPES, ABSENT),
    ("subgroupcoherent nonprivate", MEMORY_SCOPES, ABSENT),
    ("coopmat", COOPERATIVE_MATRICES, ABSENT),
];

/// Words that are keywords in no version that we take, and where they are reserved.
const RESERVED: &[(&str, Gate)] = &[
    ("asm class union enum typedef template this goto", ALWAYS),
    ("inline noinline public static extern external", ALWAYS),
    ("interface long short half fixed input output sizeof cast namespace using", ALWAYS),
    ("hvec2 hvec3 hvec4 fvec2 fvec3 fvec4 sampler3DRect", ALWAYS),
    ("superp", since(130, 100)),
    ("common partition active filter", V130),
    ("image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow", V130),
    ("subroutine", since(400, 300)),
    ("resource", since(420, 300)),
];

/// What `GL_EXT_ray_tracing` has beyond the types and constants that ray queries share with it.
const RAY_PIPELINE_WORDS: &[&str] = &[
    "rayPayloadEXT rayPayloadInEXT hitAttributeEXT callableDataEXT callableDataInEXT",
    "traceRayEXT executeCallableEXT reportIntersectionEXT ignoreIntersectionEXT terminateRayEXT",
    "gl_LaunchIDEXT gl_LaunchSizeEXT gl_InstanceCustomIndexEXT gl_GeometryIndexEXT",
    "gl_WorldRayOriginEXT gl_WorldRayDirectionEXT gl_ObjectRayOriginEXT gl_ObjectRayDirectionEXT",
    "gl_RayTminEXT gl_RayTmaxEXT gl_IncomingRayFlagsEXT gl_HitTEXT gl_HitKindEXT",
    "gl_ObjectToWorldEXT gl_WorldToObjectEXT gl_ObjectToWorld3x4EXT gl_WorldToObject3x4EXT",
    "gl_HitTriangleVertexPositionsEXT shadercallcoherent",
];

/// Reserved until GLSL 1.50, after which they are only names of layouts.
const EARLY_RESERVED: [(&str, Gate); 2] = [("packed", ALWAYS), ("row_major", since(130, NEVER))];

/// Whether `word` is among `words`, which have spaces between them.
/// The keywords of all versions.
pub fn all() -> impl Iterator<Item = &'static str> {
    KEYWORDS.iter().flat_map(|(words, ..)| words.split(' '))
}

fn lists(words: &str, word: &str) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == word.as_bytes())
}

/// Where `word` is a keyword, and where it is reserved.
fn keyword_gates(word: &str) -> Option<(Gate, Gate)> {
    let &(_, gate, reserved) = KEYWORDS.iter().find(|(words, ..)| lists(words, word))?;
    Some((gate, reserved))
}

pub fn classify(word: &str, language: &Language) -> Word {
    let (meaning, gate, reserved) = if let Some((gate, reserved)) = keyword_gates(word) {
        (Word::Keyword, gate, reserved)
    } else if let Some(builtin) = builtin_type(word) {
        // A toy that is compiled for Vulkan may still call a variable `sampler`.
        if builtin.ty.is_separate() && language.webgl {
            return Word::Identifier;
        }
        (Word::Type(builtin.ty), builtin.gate, builtin.reserved)
    } else if is_only_reserved(word, language) {
        return Word::Reserved(None);
    } else {
        return Word::Identifier;
    };
    if language.has(gate) {
        meaning
    } else if language.has(reserved) {
        Word::Reserved(Some(gate))
    } else {
        Word::Identifier
    }
}

fn is_only_reserved(word: &str, language: &Language) -> bool {
    let reserves = |&(words, gate): &(&str, Gate)| lists(words, word) && language.has(gate);
    RESERVED.iter().any(reserves)
        || (language.has(with(&[EXT_ray_tracing])) && is_for_ray_pipelines(word))
        || (!language.since(150, 300) && EARLY_RESERVED.iter().any(reserves))
}

pub fn is_for_ray_pipelines(word: &str) -> bool {
    RAY_PIPELINE_WORDS.iter().any(|words| lists(words, word))
}

/// What it would take for `word` to be a keyword or a type.
pub fn gate_of(word: &str) -> Option<Gate> {
    match keyword_gates(word) {
        Some((gate, _)) => Some(gate),
        None => Some(builtin_type(word)?.gate),
    }
}
