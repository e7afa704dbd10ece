//! The RDNA 4 chips, as far as they differ from RDNA 3. [`Chip`] explains each field.

use super::{GFX1100, separate};
use crate::chips::gcn::Counter::{Bvh, Exp, Km, Lgkm, Sample, Vm, Vs};
use crate::chips::gcn::{Chip, CycleCounter, Generation, Interlock};

/// Navi 48. Its memory offsets have 24 bits, but Mesa 25 keeps to RDNA 3's limits.
pub static GFX1201: Chip = Chip {
    name: "gfx1201",
    generation: Generation::Gfx12,
    // Waves and registers
    has_scalar_floats: true,
    // Dual issue
    dual_writes_x_first: true,
    dual_shares_banks: true,
    // Moves between lanes
    permutes_within_32_lanes: false,
    // Memory
    getpc_zero_extends: true,
    buffer_soffset_takes_constants: false,
    has_cache_scopes: true,
    // Buffers and images
    max_image_addresses: 4,
    // Geometry
    instance_id_comes_last: false,
    primitive_vertex_bits: 9,
    packs_gs_vertices_in_threes: true,
    stores_attributes_first: false,
    // Compute
    has_wave_id_field: false,
    has_ids_in_trap_sgprs: true,
    // Waits and hazards
    wait_counters: &[
        separate(Exp, 7),
        separate(Lgkm, 63),
        separate(Vm, 63),
        separate(Vs, 63),
        separate(Sample, 63),
        separate(Bvh, 7),
        separate(Km, 31),
    ],
    loads_write_in_order: false,
    has_trans_use_hazard: false,
    has_partial_forwarding_hazard: false,
    has_mask_write_hazard: false,
    parameter_loads_wait_for_vmem: true,
    has_sgpr_read_hazard: true,
    interlock: Some(Interlock::Event(2)),
    cycle_counter: CycleCounter::RegisterPair,
    ..GFX1100
};

/// Navi 44.
pub static GFX1200: Chip = Chip { name: "gfx1200", is_variant: true, ..GFX1201 };
