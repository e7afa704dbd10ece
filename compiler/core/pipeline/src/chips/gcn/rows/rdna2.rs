//! The RDNA 2 chips. [`Chip`] explains each field.

use super::{RDNA_LATENCIES, packed, separate};
use crate::chips::gcn::Counter::{Exp, Lgkm, Vm, Vs};
use crate::chips::gcn::{Chip, CycleCounter, Generation, HalfWrites, Interlock};

/// Navi 21.
pub static GFX1030: Chip = Chip {
    name: "gfx1030",
    generation: Generation::Gfx10_3,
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
    physical_vgprs_wave64: 512,
    vgpr_granule_wave64: 8,
    deallocates_vgprs: false,
    has_null_register: true,
    has_scalar_floats: false,
    max_waves_per_simd: 16,
    simds_per_cu: 2,
    has_workgroup_processors: true,
    // The vector ALU
    constant_bus_limit: 2,
    vop3_takes_literal: true,
    vop3_always_takes_opsel: true,
    short_forms_name_halves: false,
    half_writes: HalfWrites::Keep,
    mix_keeps_denormals: true,
    min_and_max_flush: true,
    has_carryless_add: true,
    sine_reduces_range: true,
    cmpx_writes_only_exec: true,
    has_vopd: false,
    dual_writes_x_first: false,
    dual_shares_banks: false,
    has_sdwa: true,
    sdwa_takes_scalars: true,
    sdwa_accumulates: false,
    // Moves between lanes
    dpp_crosses_rows: false,
    dpp_fetches_inactive: true,
    has_dpp_compare: false,
    has_vop3_dpp: false,
    permutes_within_32_lanes: true,
    // Timing
    has_simd32: true,
    has_second_alu: false,
    overlaps_transcendentals: false,
    double_slowdown: 16,
    latencies: RDNA_LATENCIES,
    // Memory
    address_high: 0xffff_8000,
    getpc_zero_extends: false,
    lds_bytes: 65536,
    lds_granule: 1024,
    lds_needs_m0: false,
    lds_compare_swap_data_first: false,
    smem_has_two_offsets: true,
    smem_flags_its_offsets: false,
    smem_offset_is_signed: true,
    smem_offset_max: 0xf_ffff,
    buffer_offset_max: 4095,
    buffer_soffset_takes_constants: true,
    global_offset_range: (-2048, 2047),
    has_cache_scopes: false,
    coherent_loads_need_dlc: true,
    coherent_stores_need_glc: true,
    clauses_take_stores: false,
    // Scratch memory
    scratch_granule: 1024,
    has_scratch_instructions: true,
    has_addressless_scratch: true,
    scratch_takes_two_addresses: false,
    has_flat_scratch_sgprs: false,
    sets_up_scratch: false,
    // Buffers and images
    buffer_records_are_bytes: false,
    has_oob_select: true,
    bounds_strided_buffers_by_index: false,
    needs_resource_level: true,
    splits_wide_buffer_accesses: true,
    image_instructions_have_dim: true,
    max_image_addresses: 13,
    last_image_address_is_range: false,
    packs_d16: true,
    stores_1d_as_2d: false,
    has_fmask: true,
    shifts_integer_gathers: false,
    clamps_cube_layer_with_face: false,
    // Geometry
    has_ngg: true,
    has_legacy_geometry: true,
    merges_stages: true,
    graphics_user_sgprs: 32,
    instance_id_comes_last: true,
    shifts_vertex_vgprs: false,
    has_hull_wave_id: false,
    has_tess_control_word: false,
    has_gs_alloc_message: true,
    primitive_vertex_bits: 10,
    packs_gs_vertices_in_threes: false,
    allocates_for_passthrough: false,
    has_attribute_ring: false,
    stores_attributes_first: false,
    packs_viewport_with_layer: true,
    rasterises_early: true,
    has_mesh_shaders: true,
    has_mesh_workgroup_ids: false,
    task_ring_entries: 1024,
    primitive_layer_shift: 17,
    // Pixels
    reports_provoking_vertex: true,
    interpolates_in_registers: false,
    has_variable_rate_shading: true,
    swaps_shading_rate_fields: false,
    has_export_valid_mask: true,
    has_null_export: true,
    has_compressed_exports: true,
    swizzles_dual_source: false,
    interlock: Some(Interlock::PackerRegister),
    has_post_depth_coverage: true,
    has_inner_coverage: true,
    gathers_at_any_level: true,
    cycle_counter: CycleCounter::ShortRegister,
    // Compute
    packs_local_ids: false,
    has_wave_id_field: true,
    has_ids_in_trap_sgprs: false,
    // Waits and hazards
    wait_counters: &[
        packed(Vm, 63, &[(0, 4), (14, 2)]),
        packed(Exp, 7, &[(4, 3)]),
        packed(Lgkm, 63, &[(8, 6)]),
        separate(Vs, 63),
    ],
    loads_own_all_lanes: false,
    loads_write_in_order: true,
    accelerates_point_samples: false,
    has_wait_state_hazards: false,
    has_stale_vccz: false,
    has_m0_interp_hazard: false,
    has_float_atomic_denorm_hazard: true,
    has_trans_use_hazard: false,
    has_partial_forwarding_hazard: false,
    has_mask_write_hazard: false,
    has_cmpx_permlane_hazard: false,
    has_lds_direct_hazards: false,
    parameter_loads_wait_for_vmem: false,
    has_sgpr_read_hazard: false,
    needs_export_priority: false,
};

/// Navi 22.
pub static GFX1031: Chip = Chip { name: "gfx1031", is_variant: true, ..GFX1030 };

/// Navi 23. It and the later chips spare a passthrough NGG group one message.
pub static GFX1032: Chip =
    Chip { name: "gfx1032", is_variant: true, allocates_for_passthrough: true, ..GFX1030 };

/// Van Gogh, which is older than Navi 23.
pub static GFX1033: Chip =
    Chip { name: "gfx1033", is_variant: true, task_ring_entries: 256, ..GFX1030 };

/// Navi 24.
pub static GFX1034: Chip = Chip { name: "gfx1034", ..GFX1032 };

/// Rembrandt.
pub static GFX1035: Chip = Chip { name: "gfx1035", ..GFX1032 };
