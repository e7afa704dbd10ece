//! The chips of the R600 family. [`Chip`] explains each field.

use super::{Chip, Generation};

const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;
const W: usize = 3;

/// R700.
pub static RV770: Chip = Chip {
    name: "rv770",
    generation: Generation::R700,
    // The ALU
    trans_slot: true,
    has_bit_operations: false,
    has_doubles: false,
    has_double_roots: false,
    mova_sets_index: false,
    nop_after_relative_write: true,
    truncate_before_conversion: false,
    kcache_sets: 2,
    // Control flow
    end_of_program_bit: true,
    push_before_fails_in_nested_loops: false,
    stack_reserve: 0,
    stack_reserve_for_pushes: 2,
    // Fetches
    vertex_cache: true,
    buffer_fetches_in_texture_clauses: false,
    max_fetches_per_clause: 16,
    resources: 160,
    first_vertex_buffer: 160,
    has_index_registers: false,
    has_buffer_size_query: false,
    fmask: false,
    fine_derivatives: false,
    fills_texel_buffer_channels: false,
    gather_order: [Y, Z, X, W],
    // Writes to memory
    has_lds: false,
    has_gds_counters: false,
    numbered_counters: true,
    has_rats: false,
    marks_writes: false,
    raw_stores: false,
    needs_image_bounds_checks: false,
    compare_channel: W,
    // Stages
    has_geometry_instances_and_streams: false,
    interpolates_in_alu: false,
    hangs_on_skipped_color_target: true,
};

/// Evergreen.
pub static CYPRESS: Chip = Chip {
    name: "cypress",
    generation: Generation::Evergreen,
    // The ALU
    trans_slot: true,
    has_bit_operations: true,
    has_doubles: true,
    has_double_roots: false,
    mova_sets_index: false,
    nop_after_relative_write: false,
    truncate_before_conversion: true,
    kcache_sets: 4,
    // Control flow
    end_of_program_bit: true,
    push_before_fails_in_nested_loops: false,
    stack_reserve: 0,
    stack_reserve_for_pushes: 1,
    // Fetches
    vertex_cache: true,
    buffer_fetches_in_texture_clauses: true,
    max_fetches_per_clause: 16,
    resources: 176,
    first_vertex_buffer: 0,
    has_index_registers: true,
    has_buffer_size_query: true,
    fmask: true,
    fine_derivatives: true,
    fills_texel_buffer_channels: true,
    gather_order: [Y, Z, X, W],
    // Writes to memory
    has_lds: true,
    has_gds_counters: true,
    numbered_counters: true,
    has_rats: true,
    marks_writes: true,
    raw_stores: true,
    needs_image_bounds_checks: false,
    compare_channel: W,
    // Stages
    has_geometry_instances_and_streams: true,
    interpolates_in_alu: true,
    hangs_on_skipped_color_target: false,
};

/// Northern Islands.
pub static CAYMAN: Chip = Chip {
    name: "cayman",
    generation: Generation::Cayman,
    // The ALU
    trans_slot: false,
    has_bit_operations: true,
    has_doubles: true,
    has_double_roots: true,
    mova_sets_index: true,
    nop_after_relative_write: false,
    truncate_before_conversion: false,
    kcache_sets: 4,
    // Control flow
    end_of_program_bit: false,
    push_before_fails_in_nested_loops: true,
    stack_reserve: 2,
    stack_reserve_for_pushes: 0,
    // Fetches
    vertex_cache: false,
    buffer_fetches_in_texture_clauses: true,
    max_fetches_per_clause: 16,
    resources: 176,
    first_vertex_buffer: 0,
    has_index_registers: true,
    has_buffer_size_query: true,
    fmask: true,
    fine_derivatives: true,
    fills_texel_buffer_channels: true,
    gather_order: [X, Y, Z, W],
    // Writes to memory
    has_lds: true,
    has_gds_counters: true,
    numbered_counters: false,
    has_rats: true,
    marks_writes: true,
    raw_stores: false,
    needs_image_bounds_checks: true,
    compare_channel: Z,
    // Stages
    has_geometry_instances_and_streams: true,
    interpolates_in_alu: true,
    hangs_on_skipped_color_target: false,
};
