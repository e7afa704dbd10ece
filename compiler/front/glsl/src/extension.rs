//! The extensions that `#extension` accepts.

use strum::{EnumCount, EnumIter, EnumString, IntoStaticStr};

/// An extension, named as in the source but for the leading `GL_`.
#[allow(non_camel_case_types)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, EnumIter, EnumString, IntoStaticStr)]
pub enum Extension {
    AMD_conservative_depth,
    AMD_gpu_shader_half_float,
    AMD_gpu_shader_int16,
    AMD_gpu_shader_int64,
    AMD_shader_stencil_export,
    AMD_shader_trinary_minmax,
    AMD_vertex_shader_layer,
    AMD_vertex_shader_viewport_index,
    ARB_ES3_1_compatibility,
    ARB_arrays_of_arrays,
    ARB_compatibility,
    ARB_compute_shader,
    ARB_conservative_depth,
    ARB_cull_distance,
    ARB_derivative_control,
    ARB_draw_buffers,
    ARB_draw_instanced,
    ARB_enhanced_layouts,
    ARB_explicit_attrib_location,
    ARB_explicit_uniform_location,
    ARB_fragment_coord_conventions,
    ARB_fragment_layer_viewport,
    ARB_gpu_shader5,
    ARB_gpu_shader_fp64,
    ARB_gpu_shader_int64,
    ARB_post_depth_coverage,
    ARB_sample_shading,
    ARB_separate_shader_objects,
    ARB_shader_atomic_counter_ops,
    ARB_shader_atomic_counters,
    ARB_shader_ballot,
    ARB_shader_bit_encoding,
    ARB_shader_draw_parameters,
    ARB_shader_group_vote,
    ARB_shader_image_load_store,
    ARB_shader_image_size,
    ARB_shader_precision,
    ARB_shader_stencil_export,
    ARB_shader_storage_buffer_object,
    ARB_shader_texture_image_samples,
    ARB_shader_texture_lod,
    ARB_shader_viewport_layer_array,
    ARB_shading_language_420pack,
    ARB_shading_language_include,
    ARB_shading_language_packing,
    ARB_sparse_texture2,
    ARB_sparse_texture_clamp,
    ARB_tessellation_shader,
    ARB_texture_cube_map_array,
    ARB_texture_gather,
    ARB_texture_multisample,
    ARB_texture_query_levels,
    ARB_texture_query_lod,
    ARB_texture_rectangle,
    ARB_uniform_buffer_object,
    ARB_vertex_attrib_64bit,
    ARB_viewport_array,
    EXT_blend_func_extended,
    EXT_buffer_reference,
    EXT_buffer_reference2,
    EXT_buffer_reference_uvec2,
    EXT_clip_cull_distance,
    EXT_conservative_depth,
    EXT_control_flow_attributes,
    EXT_control_flow_attributes2,
    EXT_debug_printf,
    EXT_demote_to_helper_invocation,
    EXT_device_group,
    EXT_draw_buffers,
    EXT_draw_instanced,
    EXT_frag_depth,
    EXT_fragment_shader_barycentric,
    EXT_fragment_shading_rate,
    EXT_geometry_point_size,
    EXT_geometry_shader,
    EXT_gpu_shader4,
    EXT_gpu_shader5,
    EXT_maximal_reconvergence,
    EXT_multiview,
    EXT_nonuniform_qualifier,
    EXT_null_initializer,
    EXT_post_depth_coverage,
    EXT_samplerless_texture_functions,
    EXT_scalar_block_layout,
    EXT_separate_shader_objects,
    EXT_shader_16bit_storage,
    EXT_shader_8bit_storage,
    EXT_shader_atomic_float,
    EXT_shader_atomic_float2,
    EXT_shader_atomic_int64,
    EXT_shader_explicit_arithmetic_types,
    EXT_shader_explicit_arithmetic_types_float16,
    EXT_shader_explicit_arithmetic_types_float32,
    EXT_shader_explicit_arithmetic_types_float64,
    EXT_shader_explicit_arithmetic_types_int16,
    EXT_shader_explicit_arithmetic_types_int32,
    EXT_shader_explicit_arithmetic_types_int64,
    EXT_shader_explicit_arithmetic_types_int8,
    EXT_shader_group_vote,
    EXT_shader_image_load_formatted,
    EXT_shader_implicit_conversions,
    EXT_shader_integer_mix,
    EXT_shader_io_blocks,
    EXT_shader_non_constant_global_initializers,
    EXT_shader_subgroup_extended_types_float16,
    EXT_shader_subgroup_extended_types_int16,
    EXT_shader_subgroup_extended_types_int64,
    EXT_shader_subgroup_extended_types_int8,
    EXT_shader_texture_lod,
    EXT_shadow_samplers,
    EXT_subgroup_uniform_control_flow,
    EXT_terminate_invocation,
    EXT_tessellation_point_size,
    EXT_tessellation_shader,
    EXT_texture_array,
    EXT_texture_buffer,
    EXT_texture_cube_map_array,
    EXT_texture_query_lod,
    EXT_texture_shadow_lod,
    GOOGLE_cpp_style_line_directive,
    GOOGLE_include_directive,
    KHR_shader_subgroup_arithmetic,
    KHR_shader_subgroup_ballot,
    KHR_shader_subgroup_basic,
    KHR_shader_subgroup_clustered,
    KHR_shader_subgroup_quad,
    KHR_shader_subgroup_shuffle,
    KHR_shader_subgroup_shuffle_relative,
    KHR_shader_subgroup_vote,
    KHR_vulkan_glsl,
    MESA_shader_integer_functions,
    NV_fragment_shader_barycentric,
    NV_image_formats,
    NV_shader_atomic_float,
    NV_shader_atomic_int64,
    NV_shader_noperspective_interpolation,
    OES_EGL_image_external,
    OES_EGL_image_external_essl3,
    OES_geometry_point_size,
    OES_geometry_shader,
    OES_gpu_shader5,
    OES_sample_variables,
    OES_shader_image_atomic,
    OES_shader_io_blocks,
    OES_shader_multisample_interpolation,
    OES_standard_derivatives,
    OES_tessellation_point_size,
    OES_tessellation_shader,
    OES_texture_3D,
    OES_texture_buffer,
    OES_texture_cube_map_array,
    OES_texture_storage_multisample_2d_array,
    OES_viewport_array,
}

use Extension::*;

/// Enabling the first of a pair enables the second as well.
const IMPLIED: &[(Extension, Extension)] = &[
    (AMD_conservative_depth, ARB_conservative_depth),
    (AMD_gpu_shader_half_float, EXT_shader_explicit_arithmetic_types_float16),
    (AMD_gpu_shader_int64, EXT_shader_explicit_arithmetic_types_int64),
    (AMD_gpu_shader_int16, EXT_shader_explicit_arithmetic_types_int16),
    (ARB_gpu_shader_int64, EXT_shader_explicit_arithmetic_types_int64),
    (EXT_buffer_reference2, EXT_buffer_reference),
    (EXT_buffer_reference_uvec2, EXT_buffer_reference),
    (EXT_control_flow_attributes2, EXT_control_flow_attributes),
    (EXT_geometry_shader, EXT_shader_io_blocks),
    (EXT_shader_explicit_arithmetic_types, EXT_shader_explicit_arithmetic_types_float16),
    (EXT_shader_explicit_arithmetic_types, EXT_shader_explicit_arithmetic_types_float32),
    (EXT_shader_explicit_arithmetic_types, EXT_shader_explicit_arithmetic_types_float64),
    (EXT_shader_explicit_arithmetic_types, EXT_shader_explicit_arithmetic_types_int16),
    (EXT_shader_explicit_arithmetic_types, EXT_shader_explicit_arithmetic_types_int32),
    (EXT_shader_explicit_arithmetic_types, EXT_shader_explicit_arithmetic_types_int64),
    (EXT_shader_explicit_arithmetic_types, EXT_shader_explicit_arithmetic_types_int8),
    (EXT_shader_subgroup_extended_types_float16, EXT_shader_explicit_arithmetic_types_float16),
    (EXT_shader_subgroup_extended_types_int16, EXT_shader_explicit_arithmetic_types_int16),
    (EXT_shader_subgroup_extended_types_int64, EXT_shader_explicit_arithmetic_types_int64),
    (EXT_shader_subgroup_extended_types_int8, EXT_shader_explicit_arithmetic_types_int8),
    (EXT_tessellation_shader, EXT_shader_io_blocks),
    (KHR_shader_subgroup_arithmetic, KHR_shader_subgroup_basic),
    (KHR_shader_subgroup_ballot, KHR_shader_subgroup_basic),
    (KHR_shader_subgroup_clustered, KHR_shader_subgroup_basic),
    (KHR_shader_subgroup_quad, KHR_shader_subgroup_basic),
    (KHR_shader_subgroup_shuffle, KHR_shader_subgroup_basic),
    (KHR_shader_subgroup_shuffle_relative, KHR_shader_subgroup_basic),
    (KHR_shader_subgroup_vote, KHR_shader_subgroup_basic),
    (NV_fragment_shader_barycentric, EXT_fragment_shader_barycentric),
    (NV_shader_atomic_float, EXT_shader_atomic_float),
    (NV_shader_atomic_int64, EXT_shader_atomic_int64),
    (OES_geometry_shader, EXT_geometry_shader),
    (OES_gpu_shader5, EXT_gpu_shader5),
    (OES_shader_io_blocks, EXT_shader_io_blocks),
    (OES_tessellation_shader, EXT_tessellation_shader),
    (OES_texture_buffer, EXT_texture_buffer),
    (OES_texture_cube_map_array, EXT_texture_cube_map_array),
];

/// A shader that enables one of these is for Vulkan.
pub const VULKAN_ONLY: &[Extension] = &[
    EXT_buffer_reference,
    EXT_buffer_reference2,
    EXT_buffer_reference_uvec2,
    EXT_debug_printf,
    EXT_device_group,
    EXT_multiview,
    EXT_samplerless_texture_functions,
];

impl Extension {
    pub fn from_name(name: &str) -> Option<Extension> {
        name.strip_prefix("GL_")?.parse().ok()
    }

    pub fn name(self) -> String {
        format!("GL_{}", <&str>::from(self))
    }

    /// Whether GLSL ES has it, or if `es` is false, desktop GLSL.
    pub fn exists_in(self, es: bool) -> bool {
        let name: &str = self.into();
        if es {
            !name.starts_with("ARB_") && !name.starts_with("AMD_") && self != EXT_gpu_shader4
        } else {
            !name.starts_with("OES_") && self != EXT_shadow_samplers
        }
    }

    /// Its byte in an [`ExtensionSet`], and its bit in that byte.
    fn position(self) -> (usize, u8) {
        let index = self as usize;
        (index / 8, 1 << (index % 8))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ExtensionSet([u8; Extension::COUNT.div_ceil(8)]);

impl ExtensionSet {
    pub fn contains(self, extension: Extension) -> bool {
        let (byte, bit) = extension.position();
        self.0[byte] & bit != 0
    }

    /// Adds the extension, and all that it implies.
    pub fn insert(&mut self, extension: Extension) {
        let (byte, bit) = extension.position();
        self.0[byte] |= bit;
        for &(cause, implied) in IMPLIED {
            if cause == extension {
                self.insert(implied);
            }
        }
    }

    pub fn union(self, other: ExtensionSet) -> ExtensionSet {
        ExtensionSet(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    pub fn remove(&mut self, extension: Extension) {
        let (byte, bit) = extension.position();
        self.0[byte] &= !bit;
    }
}
