//! The rows of the table, in the order of docs/features.md.
//!
//! A row has a name, its chips, and then any of these lists, in this order:
//!
//! | List | An entry |
//! |---|---|
//! | `glsl` | An extension without its `GL_`. `A + B` says that enabling `A` enables `B` too |
//! | `vulkan_glsl` | The same, for an extension that only Vulkan's GLSL has |
//! | `capabilities` | A capability of SPIR-V, and after `in` the extension that it needs |
//! | `spirv_extensions` | An extension of SPIR-V that has no capability |

use rspirv::spirv::Capability;
use strum::{EnumCount, EnumIter, EnumString, IntoStaticStr};

use crate::chips::{ALL, GCN, gcn_and_r600_if, gcn_if};
use crate::{Feature, Refused};

/// Declares [`Extension`] along with the rows, so that each name is written once.
macro_rules! features {
    ($($name:literal on $chips:expr => {
        $(glsl: [$($glsl:ident $(+ $implied:ident)*),+ $(,)?],)?
        $(vulkan_glsl: [$($vulkan:ident $(+ $vulkan_implied:ident)*),+ $(,)?],)?
        $(capabilities: [$($capability:ident $(in $needed:literal)?),+ $(,)?],)?
        $(spirv_extensions: [$($spirv:literal),+ $(,)?],)?
    })*) => {
        /// An extension of GLSL, named as in the source but for the leading `GL_`.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, EnumIter, EnumString, IntoStaticStr)]
        pub enum Extension {
            $($($($glsl,)+)? $($($vulkan,)+)?)*
        }

        impl Extension {
            /// The extensions that this one enables as well.
            pub fn implied(self) -> &'static [Extension] {
                match self {
                    $(
                        $($(Self::$glsl => &[$(Self::$implied),*],)+)?
                        $($(Self::$vulkan => &[$(Self::$vulkan_implied),*],)+)?
                    )*
                }
            }
        }

        pub static FEATURES: &[Feature] = &[$(Feature {
            name: $name,
            chips: $chips,
            glsl: &[$($(Extension::$glsl),+)?],
            vulkan_glsl: &[$($(Extension::$vulkan),+)?],
            capabilities: &[$($((Capability::$capability, optional!($($needed)?))),+)?],
            spirv_extensions: &[$($($spirv),+)?],
        }),*];
    };
}

macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

pub static REFUSED: &[Refused] = &[
    Refused { name: "ray-tracing pipelines", glsl_part: "_ray_tracing" },
    Refused { name: "NVIDIA mesh shaders: use GL_EXT_mesh_shader", glsl_part: "NV_mesh_shader" },
];

features! {
    // The language.
    "Core language" on ALL => {
        glsl: [
            ARB_ES3_1_compatibility, ARB_arrays_of_arrays, ARB_compatibility, ARB_enhanced_layouts,
            ARB_explicit_attrib_location, ARB_explicit_uniform_location,
            ARB_separate_shader_objects, ARB_shader_bit_encoding, ARB_shader_precision,
            ARB_shading_language_420pack, ARB_shading_language_packing, ARB_uniform_buffer_object,
            EXT_gpu_shader4, EXT_separate_shader_objects, EXT_shader_implicit_conversions,
            EXT_shader_integer_mix, EXT_shader_io_blocks, KHR_vulkan_glsl,
            MESA_shader_integer_functions,
            OES_shader_io_blocks + EXT_shader_io_blocks,
            EXT_shader_explicit_arithmetic_types_float32,
        ],
        capabilities: [Matrix, Shader],
    }
    "Includes" on ALL => {
        glsl: [
            ARB_shading_language_include, GOOGLE_cpp_style_line_directive,
            GOOGLE_include_directive,
        ],
    }
    "Initialisers" on ALL => {
        glsl: [EXT_null_initializer, EXT_shader_non_constant_global_initializers],
    }
    "Hints" on ALL => {
        glsl: [
            EXT_control_flow_attributes,
            EXT_control_flow_attributes2 + EXT_control_flow_attributes,
            EXT_expect_assume, EXT_function_control_attributes, EXT_nontemporal_keyword,
        ],
        capabilities: [ExpectAssumeKHR in "SPV_KHR_expect_assume"],
    }
    "SPIR-V by number" on ALL => {
        vulkan_glsl: [EXT_spirv_intrinsics],
    }
    "Composites of constants and of copies" on ALL => {
        glsl: [EXT_spec_constant_composites],
        capabilities: [ReplicatedCompositesEXT in "SPV_EXT_replicated_composites"],
    }
    "`vector<T, N>`, up to 4 components" on ALL => {
        glsl: [EXT_long_vector],
    }
    "Debug printing, which prints nothing" on ALL => {
        vulkan_glsl: [EXT_debug_printf],
        spirv_extensions: ["SPV_KHR_non_semantic_info"],
    }
    "Shader model 5" on gcn_and_r600_if(|chip| chip.has_index_registers) => {
        glsl: [ARB_gpu_shader5, EXT_gpu_shader5, OES_gpu_shader5 + EXT_gpu_shader5],
        capabilities: [
            ImageGatherExtended, InterpolationFunction, UniformBufferArrayDynamicIndexing,
            SampledImageArrayDynamicIndexing, StorageBufferArrayDynamicIndexing,
            StorageImageArrayDynamicIndexing, InputAttachmentArrayDynamicIndexing,
            UniformTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayDynamicIndexing,
        ],
    }

    // Stages, and their inputs and outputs.
    "Compute shaders" on gcn_and_r600_if(|chip| chip.has_lds) => {
        glsl: [ARB_compute_shader],
    }
    "Geometry shaders" on ALL => {
        glsl: [
            EXT_geometry_point_size,
            EXT_geometry_shader + EXT_shader_io_blocks,
            OES_geometry_point_size,
            OES_geometry_shader + EXT_geometry_shader,
        ],
        capabilities: [Geometry, GeometryPointSize],
    }
    "Task and mesh shaders" on gcn_if(|chip| chip.has_mesh_shaders) => {
        vulkan_glsl: [EXT_mesh_shader],
        capabilities: [MeshShadingEXT in "SPV_EXT_mesh_shader"],
    }
    "Tessellation" on gcn_and_r600_if(|chip| chip.has_lds) => {
        glsl: [
            ARB_tessellation_shader, EXT_tessellation_point_size,
            EXT_tessellation_shader + EXT_shader_io_blocks,
            OES_tessellation_point_size,
            OES_tessellation_shader + EXT_tessellation_shader,
        ],
        capabilities: [Tessellation, TessellationPointSize],
    }
    "Transform feedback and vertex streams" on ALL => {
        capabilities: [GeometryStreams, TransformFeedback],
    }
    "Clip and cull distances" on ALL => {
        glsl: [ARB_cull_distance, EXT_clip_cull_distance],
        capabilities: [ClipDistance, CullDistance],
    }
    "Layers and viewports" on ALL => {
        glsl: [
            AMD_vertex_shader_layer, AMD_vertex_shader_viewport_index, ARB_fragment_layer_viewport,
            ARB_shader_viewport_layer_array, ARB_viewport_array, OES_viewport_array,
        ],
        capabilities: [
            MultiViewport, ShaderLayer, ShaderViewportIndex,
            ShaderViewportIndexLayerEXT in "SPV_EXT_shader_viewport_index_layer",
        ],
    }
    "Draw parameters" on ALL => {
        glsl: [ARB_draw_instanced, ARB_shader_draw_parameters, EXT_draw_instanced],
        capabilities: [DrawParameters in "SPV_KHR_shader_draw_parameters"],
    }
    "Multiview" on ALL => {
        glsl: [OVR_multiview, OVR_multiview2 + OVR_multiview],
        vulkan_glsl: [EXT_multiview],
        capabilities: [MultiView in "SPV_KHR_multiview"],
    }
    "Device groups" on ALL => {
        vulkan_glsl: [EXT_device_group],
        capabilities: [DeviceGroup in "SPV_KHR_device_group"],
    }

    // Fragment shaders.
    "Fragment inputs and outputs" on ALL => {
        glsl: [
            AMD_conservative_depth + ARB_conservative_depth,
            ARB_conservative_depth, ARB_draw_buffers, ARB_fragment_coord_conventions,
            EXT_conservative_depth, EXT_draw_buffers, EXT_frag_depth,
            NV_shader_noperspective_interpolation, OES_standard_derivatives,
        ],
    }
    "Dual-source blending" on ALL => {
        glsl: [EXT_blend_func_extended],
    }
    "Sample shading" on ALL => {
        glsl: [ARB_sample_shading, OES_sample_variables, OES_shader_multisample_interpolation],
        capabilities: [SampleRateShading],
    }
    "Fine derivatives" on gcn_and_r600_if(|chip| chip.fine_derivatives) => {
        glsl: [ARB_derivative_control],
        capabilities: [DerivativeControl],
    }
    "Demotion and termination" on ALL => {
        glsl: [EXT_demote_to_helper_invocation, EXT_terminate_invocation],
        capabilities: [DemoteToHelperInvocation in "SPV_EXT_demote_to_helper_invocation"],
        spirv_extensions: ["SPV_KHR_terminate_invocation"],
    }
    "Stencil export" on ALL => {
        glsl: [AMD_shader_stencil_export, ARB_shader_stencil_export],
        capabilities: [StencilExportEXT in "SPV_EXT_shader_stencil_export"],
    }
    "Fragment interlock" on gcn_if(|chip| chip.interlock.is_some()) => {
        glsl: [
            ARB_fragment_shader_interlock,
            NV_fragment_shader_interlock + ARB_fragment_shader_interlock,
        ],
        capabilities: [
            FragmentShaderPixelInterlockEXT in "SPV_EXT_fragment_shader_interlock",
            FragmentShaderSampleInterlockEXT in "SPV_EXT_fragment_shader_interlock",
        ],
    }
    "Early and late fragment tests" on ALL => {
        glsl: [AMD_shader_early_and_late_fragment_tests],
        spirv_extensions: ["SPV_AMD_shader_early_and_late_fragment_tests"],
    }
    "Fully covered fragments" on gcn_if(|chip| chip.has_inner_coverage) => {
        glsl: [NV_conservative_raster_underestimation],
        capabilities: [FragmentFullyCoveredEXT in "SPV_EXT_fragment_fully_covered"],
    }
    "Explicit vertex parameters" on GCN => {
        glsl: [AMD_shader_explicit_vertex_parameter],
        spirv_extensions: ["SPV_AMD_shader_explicit_vertex_parameter"],
    }
    "Post-depth coverage" on gcn_if(|chip| chip.has_post_depth_coverage) => {
        glsl: [ARB_post_depth_coverage, EXT_post_depth_coverage],
        capabilities: [SampleMaskPostDepthCoverage in "SPV_KHR_post_depth_coverage"],
    }
    "Barycentric coordinates" on GCN => {
        glsl: [
            EXT_fragment_shader_barycentric,
            NV_fragment_shader_barycentric + EXT_fragment_shader_barycentric,
        ],
        capabilities: [FragmentBarycentricKHR in "SPV_KHR_fragment_shader_barycentric"],
    }
    "Variable-rate shading" on gcn_if(|chip| chip.has_variable_rate_shading) => {
        glsl: [EXT_fragment_shading_rate],
        capabilities: [FragmentShadingRateKHR in "SPV_KHR_fragment_shading_rate"],
    }

    // Numbers.
    "8- and 16-bit types" on GCN => {
        glsl: [
            AMD_gpu_shader_half_float + EXT_shader_explicit_arithmetic_types_float16,
            AMD_gpu_shader_int16 + EXT_shader_explicit_arithmetic_types_int16,
            EXT_shader_16bit_storage, EXT_shader_8bit_storage,
            EXT_shader_explicit_arithmetic_types
                + EXT_shader_explicit_arithmetic_types_float16
                + EXT_shader_explicit_arithmetic_types_float32
                + EXT_shader_explicit_arithmetic_types_float64
                + EXT_shader_explicit_arithmetic_types_int16
                + EXT_shader_explicit_arithmetic_types_int32
                + EXT_shader_explicit_arithmetic_types_int64
                + EXT_shader_explicit_arithmetic_types_int8,
            EXT_shader_explicit_arithmetic_types_float16,
            EXT_shader_explicit_arithmetic_types_int16, EXT_shader_explicit_arithmetic_types_int32,
            EXT_shader_explicit_arithmetic_types_int8,
        ],
        capabilities: [
            Float16, Int8, Int16,
            StorageBuffer16BitAccess in "SPV_KHR_16bit_storage",
            UniformAndStorageBuffer16BitAccess, StoragePushConstant16,
            StorageInputOutput16 in "SPV_KHR_16bit_storage",
            StorageBuffer8BitAccess in "SPV_KHR_8bit_storage",
            UniformAndStorageBuffer8BitAccess, StoragePushConstant8,
        ],
    }
    "64-bit integers" on gcn_and_r600_if(|chip| chip.has_doubles) => {
        glsl: [
            AMD_gpu_shader_int64 + EXT_shader_explicit_arithmetic_types_int64,
            ARB_gpu_shader_int64 + EXT_shader_explicit_arithmetic_types_int64,
            EXT_shader_explicit_arithmetic_types_int64,
        ],
        capabilities: [Int64],
    }
    "Doubles" on gcn_and_r600_if(|chip| chip.has_doubles) => {
        glsl: [
            ARB_gpu_shader_fp64, ARB_vertex_attrib_64bit,
            EXT_shader_explicit_arithmetic_types_float64,
        ],
        capabilities: [Float64],
    }
    "Float controls" on GCN => {
        capabilities: [
            DenormPreserve in "SPV_KHR_float_controls",
            DenormFlushToZero in "SPV_KHR_float_controls",
            SignedZeroInfNanPreserve in "SPV_KHR_float_controls",
            RoundingModeRTE in "SPV_KHR_float_controls",
            RoundingModeRTZ in "SPV_KHR_float_controls",
            FloatControls2 in "SPV_KHR_float_controls2",
        ],
    }
    "Minimum, maximum and median of three" on ALL => {
        glsl: [AMD_shader_trinary_minmax],
        spirv_extensions: ["SPV_AMD_shader_trinary_minmax"],
    }
    "Clocks" on GCN => {
        glsl: [ARB_shader_clock, EXT_shader_realtime_clock],
        capabilities: [ShaderClockKHR in "SPV_KHR_shader_clock"],
    }
    "AMD's cube faces and time" on GCN => {
        glsl: [AMD_gcn_shader],
        spirv_extensions: ["SPV_AMD_gcn_shader"],
    }

    // Memory.
    "Scalar block layout" on ALL => {
        glsl: [EXT_scalar_block_layout],
    }
    "Storage buffers and images" on gcn_and_r600_if(|chip| chip.has_rats) => {
        glsl: [
            ARB_shader_image_load_store, ARB_shader_image_size, ARB_shader_storage_buffer_object,
            EXT_shader_image_load_formatted, NV_image_formats, OES_shader_image_atomic,
        ],
        capabilities: [
            Image1D, ImageRect, ImageBuffer, ImageCubeArray, StorageImageExtendedFormats,
            StorageImageReadWithoutFormat, StorageImageWriteWithoutFormat,
        ],
    }
    "Blocks of shared memory" on gcn_and_r600_if(|chip| chip.has_lds) => {
        vulkan_glsl: [EXT_shared_memory_block],
        capabilities: [
            WorkgroupMemoryExplicitLayoutKHR in "SPV_KHR_workgroup_memory_explicit_layout",
            WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR,
        ],
    }
    "Multisampled storage images" on GCN => {
        capabilities: [ImageMSArray, StorageImageMultisample],
    }
    "Atomic counters" on gcn_and_r600_if(|chip| chip.has_rats) => {
        glsl: [ARB_shader_atomic_counter_ops, ARB_shader_atomic_counters],
        capabilities: [AtomicStorage, AtomicStorageOps in "SPV_KHR_shader_atomic_counter_ops"],
    }
    "64-bit atomics" on GCN => {
        glsl: [EXT_shader_atomic_int64, NV_shader_atomic_int64 + EXT_shader_atomic_int64],
        capabilities: [Int64Atomics],
    }
    "64-bit images" on GCN => {
        glsl: [EXT_shader_image_int64],
        capabilities: [Int64ImageEXT in "SPV_EXT_shader_image_int64"],
    }
    "Float atomics" on GCN => {
        glsl: [
            EXT_shader_atomic_float, EXT_shader_atomic_float2,
            NV_shader_atomic_float + EXT_shader_atomic_float,
        ],
        capabilities: [
            AtomicFloat32AddEXT in "SPV_EXT_shader_atomic_float_add",
            AtomicFloat32MinMaxEXT in "SPV_EXT_shader_atomic_float_min_max",
            AtomicFloat64AddEXT in "SPV_EXT_shader_atomic_float_add",
            AtomicFloat64MinMaxEXT in "SPV_EXT_shader_atomic_float_min_max",
        ],
    }
    "Buffer device addresses" on GCN => {
        vulkan_glsl: [
            EXT_buffer_reference,
            EXT_buffer_reference2 + EXT_buffer_reference,
            EXT_buffer_reference_uvec2 + EXT_buffer_reference,
        ],
        capabilities: [PhysicalStorageBufferAddresses in "SPV_KHR_physical_storage_buffer"],
    }
    "Variable pointers" on gcn_and_r600_if(|chip| chip.has_rats) => {
        capabilities: [VariablePointers, VariablePointersStorageBuffer],
    }
    "Integer dot products" on ALL => {
        glsl: [EXT_integer_dot_product],
        capabilities: [
            DotProduct in "SPV_KHR_integer_dot_product", DotProductInputAll,
            DotProductInput4x8Bit, DotProductInput4x8BitPacked,
        ],
    }
    "Cooperative matrices" on gcn_if(|chip| chip.matrix_unit().is_some()) => {
        vulkan_glsl: [KHR_cooperative_matrix],
        capabilities: [CooperativeMatrixKHR in "SPV_KHR_cooperative_matrix"],
    }
    "Vulkan's memory model" on gcn_and_r600_if(|chip| chip.has_rats) => {
        vulkan_glsl: [KHR_memory_scope_semantics],
        capabilities: [
            VulkanMemoryModel in "SPV_KHR_vulkan_memory_model", VulkanMemoryModelDeviceScope,
        ],
    }

    // Textures.
    "Kinds of texture and look-up" on ALL => {
        glsl: [
            ARB_shader_texture_image_samples, ARB_shader_texture_lod, ARB_texture_multisample,
            ARB_texture_query_levels, ARB_texture_query_lod, ARB_texture_rectangle,
            EXT_shader_texture_lod, EXT_optional_input_attachment_index,
            EXT_shadow_samplers, EXT_texture_array, EXT_texture_buffer,
            EXT_texture_query_lod, EXT_texture_shadow_lod, OES_EGL_image_external,
            OES_EGL_image_external_essl3, OES_texture_3D,
            OES_texture_buffer + EXT_texture_buffer,
            OES_texture_storage_multisample_2d_array,
        ],
        vulkan_glsl: [EXT_samplerless_texture_functions],
        capabilities: [Sampled1D, SampledRect, SampledBuffer, InputAttachment, ImageQuery],
    }
    "Gathers and cube arrays" on gcn_and_r600_if(|chip| chip.has_index_registers) => {
        glsl: [
            ARB_texture_cube_map_array, ARB_texture_gather, EXT_texture_cube_map_array,
            OES_texture_cube_map_array + EXT_texture_cube_map_array,
        ],
        capabilities: [SampledCubeArray],
    }
    "Texel offsets that are not constant" on GCN => {
        glsl: [EXT_texture_offset_non_const],
    }
    "Gathers at a level of detail" on gcn_if(|chip| chip.gathers_at_any_level) => {
        glsl: [AMD_texture_gather_bias_lod],
        capabilities: [ImageGatherBiasLodAMD in "SPV_AMD_texture_gather_bias_lod"],
    }
    "Mip levels of storage images" on GCN => {
        glsl: [AMD_shader_image_load_store_lod],
        capabilities: [ImageReadWriteLodAMD in "SPV_AMD_shader_image_load_store_lod"],
    }
    "Fragment masks" on gcn_if(|chip| chip.has_fmask) => {
        glsl: [AMD_shader_fragment_mask],
        capabilities: [FragmentMaskAMD in "SPV_AMD_shader_fragment_mask"],
    }
    "Sparse textures" on GCN => {
        glsl: [ARB_sparse_texture2, ARB_sparse_texture_clamp],
        capabilities: [MinLod, SparseResidency],
    }
    // The extensions for ray tracing have types and constants that ray queries use too.
    "Ray queries" on GCN => {
        vulkan_glsl: [
            EXT_ray_flags_primitive_culling, EXT_ray_query, EXT_ray_tracing,
            EXT_ray_tracing_position_fetch, NV_ray_tracing,
        ],
        capabilities: [
            RayQueryKHR in "SPV_KHR_ray_query", RayTracingKHR in "SPV_KHR_ray_tracing",
            RayTraversalPrimitiveCullingKHR in "SPV_KHR_ray_query",
            RayQueryPositionFetchKHR in "SPV_KHR_ray_tracing_position_fetch",
            RayTracingPositionFetchKHR in "SPV_KHR_ray_tracing_position_fetch",
        ],
    }
    "Non-uniform descriptor indexing" on GCN => {
        glsl: [EXT_nonuniform_qualifier],
        capabilities: [
            ShaderNonUniform in "SPV_EXT_descriptor_indexing",
            RuntimeDescriptorArray in "SPV_EXT_descriptor_indexing",
            UniformBufferArrayNonUniformIndexing, SampledImageArrayNonUniformIndexing,
            StorageBufferArrayNonUniformIndexing, StorageImageArrayNonUniformIndexing,
            InputAttachmentArrayNonUniformIndexing, UniformTexelBufferArrayNonUniformIndexing,
            StorageTexelBufferArrayNonUniformIndexing,
        ],
    }

    // Subgroups.
    "Subgroup operations" on GCN => {
        glsl: [
            KHR_shader_subgroup_basic,
            KHR_shader_subgroup_arithmetic + KHR_shader_subgroup_basic,
            KHR_shader_subgroup_ballot + KHR_shader_subgroup_basic,
            KHR_shader_subgroup_clustered + KHR_shader_subgroup_basic,
            KHR_shader_subgroup_quad + KHR_shader_subgroup_basic,
            KHR_shader_subgroup_shuffle + KHR_shader_subgroup_basic,
            KHR_shader_subgroup_shuffle_relative + KHR_shader_subgroup_basic,
            KHR_shader_subgroup_vote + KHR_shader_subgroup_basic,
            EXT_shader_subgroup_extended_types_float16
                + EXT_shader_explicit_arithmetic_types_float16,
            EXT_shader_subgroup_extended_types_int16 + EXT_shader_explicit_arithmetic_types_int16,
            EXT_shader_subgroup_extended_types_int64 + EXT_shader_explicit_arithmetic_types_int64,
            EXT_shader_subgroup_extended_types_int8 + EXT_shader_explicit_arithmetic_types_int8,
        ],
        capabilities: [
            GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot,
            GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered,
            GroupNonUniformQuad,
        ],
    }
    "Subgroup rotation" on GCN => {
        glsl: [KHR_shader_subgroup_rotate + KHR_shader_subgroup_basic],
        capabilities: [GroupNonUniformRotateKHR in "SPV_KHR_subgroup_rotate"],
    }
    "Ballots and votes" on GCN => {
        glsl: [ARB_shader_ballot, ARB_shader_group_vote, EXT_shader_group_vote],
        capabilities: [SubgroupBallotKHR, SubgroupVoteKHR in "SPV_KHR_subgroup_vote"],
    }
    "AMD's ballot operations" on GCN => {
        glsl: [AMD_shader_ballot],
        capabilities: [Groups in "SPV_AMD_shader_ballot"],
    }
    "Quad control" on GCN => {
        vulkan_glsl: [EXT_shader_quad_control + KHR_shader_subgroup_basic],
        capabilities: [QuadControlKHR in "SPV_KHR_quad_control"],
    }
    "Derivatives in compute shaders" on GCN => {
        glsl: [KHR_compute_shader_derivatives, NV_compute_shader_derivatives],
        capabilities: [
            ComputeDerivativeGroupLinearKHR in "SPV_KHR_compute_shader_derivatives",
            ComputeDerivativeGroupQuadsKHR in "SPV_KHR_compute_shader_derivatives",
        ],
    }
    "Reconvergence" on ALL => {
        glsl: [EXT_maximal_reconvergence, EXT_subgroup_uniform_control_flow],
        spirv_extensions: [
            "SPV_KHR_maximal_reconvergence",
            "SPV_KHR_subgroup_uniform_control_flow",
        ],
    }
}
