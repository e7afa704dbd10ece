//! Gates, which say which versions and extensions of GLSL have a feature. Those that several
//! modules need are named here.

use crate::extension::Extension::{self, *};

/// Where a feature can exist at all, whatever the version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Everywhere,
    Vulkan,
    OpenGl,
    Compatibility,
    /// In the compatibility profile, and elsewhere before GLSL 4.20 and ES 3.00.
    Legacy,
}

/// The first desktop and ES versions that have a feature, and the extensions that add it to earlier
/// ones.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    pub desktop: u16,
    pub es: u16,
    pub extensions: &'static [Extension],
    pub scope: Scope,
}

/// The version in which a feature comes if it never does.
pub const NEVER: u16 = u16::MAX;

/// A feature that came with these versions of desktop GLSL and of GLSL ES.
pub const fn since(desktop: u16, es: u16) -> Gate {
    Gate { desktop, es, extensions: &[], scope: Scope::Everywhere }
}

/// A feature that only an extension gives.
pub const fn with(extensions: &'static [Extension]) -> Gate {
    since(NEVER, NEVER).or(extensions)
}

impl Gate {
    /// The same versions, and these extensions in place of any that it had.
    pub const fn or(self, extensions: &'static [Extension]) -> Gate {
        Gate { extensions, ..self }
    }

    pub const fn only(self, scope: Scope) -> Gate {
        Gate { scope, ..self }
    }
}

pub const ALWAYS: Gate = since(110, 100);
pub const ABSENT: Gate = since(NEVER, NEVER);
pub const DESKTOP: Gate = since(110, NEVER);
pub const V120: Gate = since(120, 300);
pub const V130: Gate = since(130, 300);
pub const VULKAN: Gate = ALWAYS.only(Scope::Vulkan);
pub const COMPATIBILITY: Gate = DESKTOP.only(Scope::Compatibility);
pub const LEGACY: Gate = ALWAYS.only(Scope::Legacy);

pub const ARRAYS_OF_ARRAYS: Gate = since(430, 310).or(&[ARB_arrays_of_arrays]);
pub const ATOMIC_COUNTERS: Gate =
    since(420, 310).or(&[ARB_shader_atomic_counters]).only(Scope::OpenGl);
pub const ATTRIBUTE_LOCATIONS: Gate =
    since(330, 300).or(&[ARB_explicit_attrib_location, EXT_separate_shader_objects]);
pub const BARYCENTRICS: Gate = with(&[EXT_fragment_shader_barycentric]);
pub const BUFFER_REFERENCE: Gate = with(&[EXT_buffer_reference]);
pub const CLIP_DISTANCE: Gate = since(130, NEVER).or(&[EXT_clip_cull_distance]);
pub const COMPUTE: Gate = since(430, 310).or(&[ARB_compute_shader]);
pub const COOPERATIVE_MATRICES: Gate = with(&[KHR_cooperative_matrix]);
pub const COORD_CONVENTIONS: Gate = since(150, NEVER).or(&[ARB_fragment_coord_conventions]);
pub const CONSERVATIVE_DEPTH: Gate =
    since(420, NEVER).or(&[ARB_conservative_depth, EXT_conservative_depth]);
pub const CUBE_ARRAYS: Gate =
    since(400, 320).or(&[ARB_texture_cube_map_array, EXT_texture_cube_map_array]);
pub const CULL_DISTANCE: Gate = since(450, NEVER).or(&[ARB_cull_distance, EXT_clip_cull_distance]);
pub const DEMOTE: Gate = with(&[EXT_demote_to_helper_invocation]);
pub const DOUBLE: Gate =
    since(400, NEVER).or(&[ARB_gpu_shader_fp64, EXT_shader_explicit_arithmetic_types_float64]);
pub const ENHANCED_LAYOUTS: Gate = since(440, NEVER).or(&[ARB_enhanced_layouts]);
pub const EXTERNAL_SAMPLERS: Gate = with(&[OES_EGL_image_external, OES_EGL_image_external_essl3]);
pub const GEOMETRY: Gate = since(150, 320).or(&[EXT_geometry_shader]);
/// What GLSL 1.30 took over from the extension: integer operators, unsigned types, flat varyings
/// and more.
pub const GPU_SHADER4: Gate = V130.or(&[EXT_gpu_shader4]);
pub const SHADER4_ONLY: Gate = with(&[EXT_gpu_shader4]);
pub const GPU_SHADER5: Gate = since(400, 320).or(&[ARB_gpu_shader5, EXT_gpu_shader5]);
pub const IMAGES: Gate = since(420, 310).or(&[ARB_shader_image_load_store]);
pub const IMPLICIT_CONVERSIONS: Gate = since(120, NEVER).or(&[EXT_shader_implicit_conversions]);
pub const INT_TO_UINT: Gate = since(400, NEVER).or(&[
    ARB_gpu_shader5,
    MESA_shader_integer_functions,
    EXT_shader_implicit_conversions,
]);
pub const IO_BLOCKS: Gate = since(150, 320).or(&[EXT_shader_io_blocks]);
pub const MEMORY_SCOPES: Gate = with(&[KHR_memory_scope_semantics]);
pub const MESH_SHADING: Gate = with(&[EXT_mesh_shader]);
pub const LONG_VECTORS: Gate = with(&[EXT_long_vector]);
pub const OVR_MULTIVIEW: Gate = with(&[OVR_multiview]);
pub const NON_UNIFORM: Gate = with(&[EXT_nonuniform_qualifier]);
/// The conveniences of GLSL 4.20, such as initialisers in braces and swizzles of scalars.
pub const PACK_420: Gate = since(420, NEVER).or(&[ARB_shading_language_420pack]);
pub const PRIMITIVE_CULLING: Gate = with(&[EXT_ray_flags_primitive_culling]);
pub const RAY_QUERIES: Gate = with(&[EXT_ray_query]);
/// What ray queries share with ray-tracing pipelines.
pub const RAYS: Gate = with(&[EXT_ray_query, EXT_ray_tracing]);
pub const SAMPLE_INTERPOLATION: Gate =
    since(400, 320).or(&[ARB_gpu_shader5, OES_shader_multisample_interpolation]);
pub const SAMPLE_SHADING: Gate = since(400, 320).or(&[ARB_sample_shading, OES_sample_variables]);
pub const SHADING_RATE: Gate = with(&[EXT_fragment_shading_rate]);
pub const SIZED_TYPES: Gate = with(&[
    EXT_shader_explicit_arithmetic_types_float16,
    EXT_shader_explicit_arithmetic_types_float32,
    EXT_shader_explicit_arithmetic_types_float64,
    EXT_shader_explicit_arithmetic_types_int8,
    EXT_shader_explicit_arithmetic_types_int16,
    EXT_shader_explicit_arithmetic_types_int32,
    EXT_shader_explicit_arithmetic_types_int64,
]);
pub const SHARED_BLOCKS: Gate = with(&[EXT_shared_memory_block]);
pub const SPIRV_INTRINSICS: Gate = with(&[EXT_spirv_intrinsics]);
pub const STORAGE_BLOCKS: Gate = since(430, 310).or(&[ARB_shader_storage_buffer_object]);
pub const STREAMS: Gate = since(400, NEVER).or(&[ARB_gpu_shader5]);
pub const SUBGROUPS: Gate = with(&[KHR_shader_subgroup_basic]);
pub const TESSELLATION: Gate =
    since(400, 320).or(&[ARB_tessellation_shader, EXT_tessellation_shader]);
pub const UNIFORM_BLOCKS: Gate = since(140, 300).or(&[ARB_uniform_buffer_object]);
pub const VARYING_LOCATIONS: Gate =
    since(410, 310).or(&[ARB_separate_shader_objects, EXT_separate_shader_objects]);
pub const VIEWPORT_ARRAYS: Gate = since(410, NEVER).or(&[ARB_viewport_array, OES_viewport_array]);
pub const COMPUTE_DERIVATIVES: Gate =
    with(&[KHR_compute_shader_derivatives, NV_compute_shader_derivatives]);
pub const EXPLICIT_VERTICES: Gate = with(&[AMD_shader_explicit_vertex_parameter]);
