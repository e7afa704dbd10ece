//! The RDNA 3 chips. [`Chip`] explains each field.

use super::{RDNA_LATENCIES, packed, separate};
use crate::chips::gcn::Counter::{Exp, Lgkm, Vm, Vs};
use crate::chips::gcn::{Chip, Generation, HalfWrites};

/// Navi 31.
pub static GFX1100: Chip = Chip {
    name: "gfx1100",
    generation: Generation::Gfx11,
    is_variant: false,
    // Waves and registers
    has_wave32: true,
    lanes_per_counted_wave: 32,
    sgpr_limit: 106,
    vgpr_limit: 256,
    physical_sgprs: 128 * 16,
    sgpr_granule: 128,
    gives_waves_all_sgprs: true,
    hidden_sgprs: 0,
    hidden_sgprs_with_scratch: 0,
    physical_vgprs_wave64: 768,
    vgpr_granule_wave64: 12,
    deallocates_vgprs: true,
    has_null_register: true,
    has_scalar_floats: false,
    max_waves_per_simd: 16,
    simds_per_cu: 2,
    has_workgroup_processors: true,
    // The vector ALU
    constant_bus_limit: 2,
    vop3_takes_literal: true,
    vop3_always_takes_opsel: true,
    short_forms_name_halves: true,
    half_writes: HalfWrites::Keep,
    mix_keeps_denormals: true,
    min_and_max_flush: true,
    has_carryless_add: true,
    sine_reduces_range: true,
    cmpx_writes_only_exec: true,
    has_vopd: true,
    has_sdwa: false,
    sdwa_takes_scalars: false,
    sdwa_accumulates: false,
    // Moves between lanes
    dpp_crosses_rows: false,
    dpp_fetches_inactive: true,
    has_dpp_compare: true,
    has_vop3_dpp: true,
    permutes_within_32_lanes: true,
    // Timing
    has_simd32: true,
    has_second_alu: true,
    overlaps_transcendentals: true,
    double_slowdown: 32,
    latencies: RDNA_LATENCIES,
    // Memory
    address_high: 0xffff_8000,
    getpc_zero_extends: false,
    lds_bytes: 65536,
    lds_granule: 1024,
    lds_needs_m0: false,
    lds_compare_swap_data_first: true,
    smem_has_two_offsets: true,
    smem_flags_its_offsets: false,
    smem_offset_is_signed: true,
    smem_offset_max: 0xf_ffff,
    buffer_offset_max: 4095,
    buffer_soffset_takes_constants: true,
    global_offset_range: (-4096, 4095),
    has_cache_scopes: false,
    coherent_loads_need_dlc: false,
    coherent_stores_need_glc: false,
    clauses_take_stores: true,
    // Scratch memory
    scratch_granule: 256,
    has_scratch_instructions: true,
    has_addressless_scratch: true,
    scratch_takes_two_addresses: true,
    has_flat_scratch_sgprs: false,
    sets_up_scratch: true,
    // Buffers and images
    buffer_records_are_bytes: false,
    has_oob_select: true,
    bounds_strided_buffers_by_index: false,
    needs_resource_level: false,
    splits_wide_buffer_accesses: true,
    image_instructions_have_dim: true,
    max_image_addresses: 5,
    last_image_address_is_range: true,
    packs_d16: true,
    stores_1d_as_2d: false,
    has_fmask: false,
    shifts_integer_gathers: false,
    clamps_cube_layer_with_face: false,
    // Geometry
    has_ngg: true,
    has_legacy_geometry: false,
    merges_stages: true,
    graphics_user_sgprs: 32,
    instance_id_comes_last: true,
    shifts_vertex_vgprs: false,
    has_hull_wave_id: true,
    has_tess_control_word: false,
    has_gs_alloc_message: true,
    primitive_vertex_bits: 10,
    packs_gs_vertices_in_threes: false,
    allocates_for_passthrough: true,
    has_attribute_ring: true,
    stores_attributes_first: true,
    packs_viewport_with_layer: true,
    rasterises_early: true,
    // Pixels
    reports_provoking_vertex: true,
    interpolates_in_registers: true,
    has_variable_rate_shading: true,
    swaps_shading_rate_fields: true,
    has_export_valid_mask: false,
    has_null_export: false,
    has_compressed_exports: false,
    swizzles_dual_source: true,
    // Compute
    packs_local_ids: true,
    has_wave_id_field: true,
    has_ids_in_trap_sgprs: false,
    // Waits and hazards
    wait_counters: &[
        packed(Vm, 63, &[(10, 6)]),
        packed(Exp, 7, &[(0, 3)]),
        packed(Lgkm, 63, &[(4, 6)]),
        separate(Vs, 63),
    ],
    loads_own_all_lanes: true,
    loads_write_in_order: true,
    accelerates_point_samples: false,
    has_wait_state_hazards: false,
    has_stale_vccz: false,
    has_m0_interp_hazard: false,
    has_float_atomic_denorm_hazard: false,
    has_trans_use_hazard: true,
    has_partial_forwarding_hazard: true,
    has_mask_write_hazard: true,
    has_cmpx_permlane_hazard: true,
    has_lds_direct_hazards: true,
    parameter_loads_wait_for_vmem: false,
    has_sgpr_read_hazard: false,
    needs_export_priority: false,
};

/// Navi 32.
pub static GFX1101: Chip = Chip { name: "gfx1101", is_variant: true, ..GFX1100 };

/// Navi 33, which has the small register file.
pub static GFX1102: Chip = Chip {
    name: "gfx1102",
    is_variant: true,
    physical_vgprs_wave64: 512,
    vgpr_granule_wave64: 8,
    ..GFX1100
};

/// Phoenix.
pub static GFX1103: Chip = Chip { name: "gfx1103", ..GFX1102 };
