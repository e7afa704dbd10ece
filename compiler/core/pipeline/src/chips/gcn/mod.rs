//! What can differ between GCN and RDNA chips, apart from their opcodes.

mod matrix;
mod rows;

pub use matrix::*;
pub use rows::*;

use super::{FamilyPart, Target};

/// The key to a chip's encodings and register layouts, which several chips may share.
///
/// It has no order, and is matched without a wildcard, so that a new generation inherits nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    Gfx8,
    Gfx9,
    Gfx10_3,
    Gfx11,
    Gfx12,
}

impl Generation {
    pub const ALL: [Generation; 5] =
        [Self::Gfx8, Self::Gfx9, Self::Gfx10_3, Self::Gfx11, Self::Gfx12];
}

/// The GCN and RDNA part of a row of the chip table.
#[derive(Debug, PartialEq, Eq)]
pub struct Chip {
    /// LLVM's name for it.
    pub name: &'static str,
    pub generation: Generation,
    /// It has the instructions of another row, and differs in little but its sizes.
    pub is_variant: bool,

    // Waves and registers
    pub has_wave32: bool,
    /// Mesa's `max_waves` counts waves of this many lanes, so a wider one counts as several.
    pub lanes_per_counted_wave: u32,
    /// SGPRs that a wave can name, not counting vcc.
    pub sgpr_limit: u16,
    pub vgpr_limit: u16,
    /// SGPRs in one SIMD.
    pub physical_sgprs: u16,
    /// The step in which a wave gets SGPRs.
    pub sgpr_granule: u16,
    /// A wave can use every SGPR, however few it asked for.
    pub gives_waves_all_sgprs: bool,
    /// What special registers such as vcc take from a wave's SGPRs.
    pub hidden_sgprs: u32,
    /// The same, for a wave that has scratch memory.
    pub hidden_sgprs_with_scratch: u32,
    /// VGPRs in one SIMD, in wave64. Wave32 has twice as many.
    pub physical_vgprs_wave64: u16,
    /// The step in which a wave64 gets VGPRs. A wave32's is twice as large.
    pub vgpr_granule_wave64: u16,
    /// A wave can hand back its VGPRs before its last stores have finished.
    pub deallocates_vgprs: bool,
    /// An operand can be `null`, which reads as zero and drops what is written.
    pub has_null_register: bool,
    /// The scalar ALU has floating point.
    pub has_scalar_floats: bool,
    pub max_waves_per_simd: u16,
    pub simds_per_cu: u16,
    /// Compute units come in pairs, and a workgroup can spread over both.
    pub has_workgroup_processors: bool,

    // The vector ALU
    /// How many different SGPRs and literals one vector instruction can read. 64-bit shifts can
    /// read only one.
    pub constant_bus_limit: u8,
    pub vop3_takes_literal: bool,
    /// `op_sel` is legal on any VOP3 opcode, even where LLVM cannot assemble it.
    pub vop3_always_takes_opsel: bool,
    /// In a one-word instruction, the top bit of a 16-bit operand's VGPR number picks the high
    /// half.
    pub short_forms_name_halves: bool,
    pub half_writes: HalfWrites,
    /// The multiply-adds of mixed precision do not flush denormal halves.
    pub mix_keeps_denormals: bool,
    /// Minimum, maximum and median flush denormals when the mode says so. Otherwise they never do.
    pub min_and_max_flush: bool,
    /// A vector addition need not write a carry.
    pub has_carryless_add: bool,
    /// Sine and cosine take any angle. Otherwise they give zero beyond 256 turns.
    pub sine_reduces_range: bool,
    /// `v_cmpx` writes exec alone. Otherwise it writes a mask as well.
    pub cmpx_writes_only_exec: bool,
    /// In wave32, two simple vector instructions can be packed into one.
    pub has_vopd: bool,
    /// The first half of such a pair must not overwrite a source of the second.
    pub dual_writes_x_first: bool,
    /// Its halves may read one bank if they read the same register, or are both moves.
    pub dual_shares_banks: bool,
    pub has_sdwa: bool,
    /// SDWA sources can be SGPRs and constants, and SDWA comparisons can write any SGPR.
    pub sdwa_takes_scalars: bool,
    /// SDWA works on opcodes that add to their destination.
    pub sdwa_accumulates: bool,

    // Moves between lanes
    /// DPP can shift a whole wave, and broadcast from one row of 16 lanes to the next.
    pub dpp_crosses_rows: bool,
    /// DPP has a bit that lets it read inactive lanes.
    pub dpp_fetches_inactive: bool,
    /// Comparisons have a DPP form.
    pub has_dpp_compare: bool,
    /// Two-word instructions have a DPP form.
    pub has_vop3_dpp: bool,
    /// In an LDS permute, each half of a wave64 reaches only its own lanes.
    pub permutes_within_32_lanes: bool,

    // Timing
    /// A SIMD has 32 lanes and issues every cycle. Otherwise it has 16, and issues every fourth.
    pub has_simd32: bool,
    /// A second ALU lets the simplest operations of a wave64 issue in one cycle.
    pub has_second_alu: bool,
    /// Transcendentals run beside other vector instructions.
    pub overlaps_transcendentals: bool,
    /// How many times as long as one on floats an instruction on doubles keeps the ALU busy.
    pub double_slowdown: u32,
    pub latencies: Latencies,

    // Memory
    /// The upper half of 32-bit addresses: 0 if the chip lacks the upper half of the address space.
    pub address_high: u32,
    /// `s_getpc_b64` leaves the bits above an address's 48 clear, where they should repeat its
    /// sign.
    pub getpc_zero_extends: bool,
    /// The most LDS that one workgroup can have.
    pub lds_bytes: u32,
    /// The step in which a workgroup gets LDS.
    pub lds_granule: u32,
    /// LDS addresses are checked against m0, which must be set first.
    pub lds_needs_m0: bool,
    /// `ds_cmpst` takes the new value before the one to compare with.
    pub lds_compare_swap_data_first: bool,
    /// A scalar load can have both a register offset and a constant one.
    pub smem_has_two_offsets: bool,
    /// Bits of a scalar load say which offsets it has. Otherwise it has both, and the register may
    /// be `null`.
    pub smem_flags_its_offsets: bool,
    /// A scalar load from an address can have a negative offset.
    pub smem_offset_is_signed: bool,
    pub smem_offset_max: u32,
    pub buffer_offset_max: u32,
    /// A buffer access's scalar offset can be an inline constant. Otherwise `null` stands for zero.
    pub buffer_soffset_takes_constants: bool,
    /// The constant offsets of global and scratch instructions.
    pub global_offset_range: (i32, i32),
    /// An access names the scope that must see it, and has a temporal hint, in place of `glc`,
    /// `slc` and `dlc`.
    pub has_cache_scopes: bool,
    /// A load needs `dlc` as well as `glc` to see other waves' stores.
    pub coherent_loads_need_dlc: bool,
    /// A store that other waves must see is marked `glc`.
    pub coherent_stores_need_glc: bool,
    /// Stores are worth putting in a hard clause.
    pub clauses_take_stores: bool,

    // Scratch memory
    /// The step in which a wave gets scratch memory, in bytes.
    pub scratch_granule: u32,
    /// Without them, scratch memory is reached through a buffer descriptor.
    pub has_scratch_instructions: bool,
    /// A scratch instruction can do with its constant offset alone.
    pub has_addressless_scratch: bool,
    /// A scratch instruction can add a VGPR and an SGPR.
    pub scratch_takes_two_addresses: bool,
    /// The scratch address is the operand `flat_scratch`, rather than a hardware register.
    pub has_flat_scratch_sgprs: bool,
    /// A wave starts with its scratch address in place.
    pub sets_up_scratch: bool,

    // Buffers and images
    /// A buffer's size counts bytes even if it has a stride.
    pub buffer_records_are_bytes: bool,
    /// A buffer's descriptor chooses how its bounds are checked.
    pub has_oob_select: bool,
    /// With no such choice, an indexed access to a buffer that has a stride is checked by its
    /// index.
    pub bounds_strided_buffers_by_index: bool,
    /// A buffer's descriptor must have its `RESOURCE_LEVEL` bit set.
    pub needs_resource_level: bool,
    /// A wide access need only be aligned to a dword.
    pub splits_wide_buffer_accesses: bool,
    /// An image instruction names its dimensions. Otherwise the descriptor does.
    pub image_instructions_have_dim: bool,
    /// How many separate address operands an image instruction can have; 1 where they must be one
    /// range.
    pub max_image_addresses: u8,
    /// The last separate address can be a range that holds all the rest.
    pub last_image_address_is_range: bool,
    /// Two 16-bit channels of a texel share a register.
    pub packs_d16: bool,
    /// A 1D image is a 2D image of one row.
    pub stores_1d_as_2d: bool,
    /// Multisampled images are compressed, and an FMASK says where each sample is.
    pub has_fmask: bool,
    /// A gather from an integer texture looks half a texel further along both axes than one from
    /// floats.
    pub shifts_integer_gathers: bool,
    /// The sum of a cube array's layer and face is clamped, so a negative layer would change the
    /// face.
    pub clamps_cube_layer_with_face: bool,

    // Geometry
    pub has_ngg: bool,
    /// The hardware VS and GS stages that NGG replaces still exist.
    pub has_legacy_geometry: bool,
    /// A hull or geometry wave first runs the shader before it.
    pub merges_stages: bool,
    /// How many SGPRs the driver can fill for a graphics stage.
    pub graphics_user_sgprs: usize,
    /// The instance is in the last of a vertex's four VGPRs.
    pub instance_id_comes_last: bool,
    /// A merged hull wave with no control lanes gets its vertex VGPRs two registers lower.
    pub shifts_vertex_vgprs: bool,
    /// A hull wave is told its place in the group, and its vertices are not told theirs.
    pub has_hull_wave_id: bool,
    /// The ring of tessellation factors starts with a control word.
    pub has_tess_control_word: bool,
    /// `s_sendmsg` has `MSG_GS_ALLOC_REQ`.
    pub has_gs_alloc_message: bool,
    /// NGG: the bits from one vertex of a packed primitive to the next.
    pub primitive_vertex_bits: u32,
    /// A geometry thread gets its vertices as packed primitives, so three VGPRs do in place of
    /// five.
    pub packs_gs_vertices_in_threes: bool,
    /// A passthrough NGG group gets room for its exports without asking.
    pub allocates_for_passthrough: bool,
    /// Parameters are stored to memory rather than exported.
    pub has_attribute_ring: bool,
    /// Pixel waves may start before the attribute ring is written, so its stores must have finished
    /// before the positions are exported.
    pub stores_attributes_first: bool,
    /// The viewport index is exported in the upper half of the layer's channel.
    pub packs_viewport_with_layer: bool,
    /// With no parameter to wait for, pixel waves start as soon as the positions are exported.
    pub rasterises_early: bool,
    pub has_mesh_shaders: bool,
    /// A mesh workgroup is told its x, y and z. Otherwise it is launched as one vertex, whose id is
    /// its number.
    pub has_mesh_workgroup_ids: bool,
    /// How many task workgroups can be waiting for their meshlets to be drawn; a power of two.
    pub task_ring_entries: u32,
    /// Where the layer starts in the second channel of a mesh shader's primitive.
    pub primitive_layer_shift: u32,

    // Pixels
    /// A pixel wave can be told which vertex of each triangle provokes, and gets per-vertex inputs
    /// in the API's order.
    pub reports_provoking_vertex: bool,
    /// Parameters are loaded from LDS into VGPRs, and interpolated there.
    pub interpolates_in_registers: bool,
    pub has_variable_rate_shading: bool,
    /// An exported shading rate has x above y.
    pub swaps_shading_rate_fields: bool,
    /// An export's `vm` bit makes exec say which pixels live. Otherwise the last export does.
    pub has_export_valid_mask: bool,
    /// There is an export target that takes nothing. Otherwise MRT0 stands in.
    pub has_null_export: bool,
    /// An export says that it holds halves, and has an enable bit for each half.
    pub has_compressed_exports: bool,
    /// The two colours of dual-source blending must be exchanged between lanes.
    pub swizzles_dual_source: bool,
    /// How a pixel wave waits for the earlier ones that overlap it, if it can.
    pub interlock: Option<Interlock>,
    /// A pixel shader can be given the samples that have passed the depth test.
    pub has_post_depth_coverage: bool,
    /// A pixel shader can be told whether the primitive covers all of its pixel.
    pub has_inner_coverage: bool,
    /// Every kind of gather has forms that take a level of detail or a bias.
    pub gathers_at_any_level: bool,
    pub cycle_counter: CycleCounter,

    // Compute
    /// The three local ids arrive in one VGPR.
    pub packs_local_ids: bool,
    /// The workgroup's SGPR has the wave's index in a field of its own, from bit 20.
    pub has_wave_id_field: bool,
    /// The ids of the workgroup and of the wave arrive in the trap handler's SGPRs.
    pub has_ids_in_trap_sgprs: bool,

    // Waits and hazards. The rules in `gcn_isa::hazard::RULES` explain each hazard.
    /// In the order in which assembly lists them.
    pub wait_counters: &'static [WaitCounter],
    /// A load in flight owns its VGPRs even in the lanes that it skips.
    pub loads_own_all_lanes: bool,
    /// Vector memory loads of one kind write their VGPRs in the order of their issue.
    pub loads_write_in_order: bool,
    /// A plain sample that needs no filtering may take a short cut, and overtake other samples.
    pub accelerates_point_samples: bool,
    /// Some results are not there for the next few instructions, and nothing stalls for them.
    pub has_wait_state_hazards: bool,
    /// A write of one half of vcc does not update vccz.
    pub has_stale_vccz: bool,
    pub has_m0_interp_hazard: bool,
    pub has_float_atomic_denorm_hazard: bool,
    pub has_trans_use_hazard: bool,
    pub has_partial_forwarding_hazard: bool,
    pub has_mask_write_hazard: bool,
    pub has_cmpx_permlane_hazard: bool,
    pub has_lds_direct_hazards: bool,
    /// A parameter load has a bit that waits until memory instructions have read their VGPRs.
    pub parameter_loads_wait_for_vmem: bool,
    pub has_sgpr_read_hazard: bool,
    /// A wave that exports must run at a raised priority, and drop it after each run of exports.
    pub needs_export_priority: bool,
}

impl Chip {
    /// Whether a wave watches a register to enter an interlock, and sends a message to leave it.
    pub fn polls_for_interlock(&self) -> bool {
        matches!(self.interlock, Some(Interlock::PackerInMode | Interlock::PackerRegister))
    }
    /// `None` for a chip of another family.
    pub fn of(target: Target) -> Option<&'static Chip> {
        match target.row().part {
            FamilyPart::Gcn(chip) => Some(chip),
            FamilyPart::R600(_) => None,
        }
    }

    /// Every GCN and RDNA chip, oldest first.
    pub fn all() -> impl Iterator<Item = &'static Chip> {
        Target::ALL.into_iter().filter_map(Self::of)
    }

    /// Those that are no variant of another, and so cover all the code that there is.
    pub fn designs() -> impl Iterator<Item = &'static Chip> {
        Self::all().filter(|chip| !chip.is_variant)
    }

    pub fn physical_vgprs(&self, wave_size: u32) -> u16 {
        self.physical_vgprs_wave64 * (64 / wave_size) as u16
    }

    pub fn vgpr_granule(&self, wave_size: u32) -> u16 {
        self.vgpr_granule_wave64 * (64 / wave_size) as u16
    }

    pub fn has_counter(&self, counter: Counter) -> bool {
        self.wait_counters.iter().any(|own| own.counter == counter)
    }
}

/// What a 16-bit result does to the other half of its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HalfWrites {
    Clear,
    DependsOnOpcode,
    Keep,
}

/// Rough cycles from issue to result for each class of instruction, with nothing else running and
/// warm caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Latencies {
    pub salu: u32,
    pub scalar_float: u32,
    pub valu: u32,
    pub valu64: u32,
    pub quarter_rate: u32,
    pub transcendental: u32,
    pub double: u32,
    pub smem: u32,
    pub lds: u32,
    pub vmem: u32,
    pub export: u32,
    pub branch: u32,
    pub other: u32,
}

/// A count of operations in flight. Displays as its name in `s_waitcnt`.
///
/// RDNA 4 gives the last three kinds of operation counters of their own, and calls what is left of
/// the others `loadcnt`, `dscnt` and `storecnt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumCount)]
pub enum Counter {
    /// Vector memory loads, and stores too on a chip without [`Counter::Vs`].
    #[strum(to_string = "vmcnt")]
    Vm,
    /// Exports and `lds_param_load`.
    #[strum(to_string = "expcnt")]
    Exp,
    /// LDS, and scalar loads and messages too on a chip without [`Counter::Km`].
    #[strum(to_string = "lgkmcnt")]
    Lgkm,
    /// Vector memory stores.
    #[strum(to_string = "vscnt")]
    Vs,
    /// Image instructions that have a sampler.
    #[strum(to_string = "samplecnt")]
    Sample,
    /// Ray tests.
    #[strum(to_string = "bvhcnt")]
    Bvh,
    /// Scalar loads and messages.
    #[strum(to_string = "kmcnt")]
    Km,
}

/// One of a chip's wait counters.
#[derive(Debug, PartialEq, Eq)]
pub struct WaitCounter {
    pub counter: Counter,
    /// Its largest count. A wait for that many waits for nothing.
    pub max: u8,
    /// Where the count lies in the operand of `s_waitcnt`: the first bit and the width of each
    /// piece, lowest piece first. Empty if only an instruction of its own waits for it.
    pub pieces: &'static [(u8, u8)],
}

impl WaitCounter {
    pub fn is_in_waitcnt(&self) -> bool {
        !self.pieces.is_empty()
    }
}

/// A *packer* gathers quads into waves and numbers them. An older wave that overlaps others names
/// its packer, and watches which wave is the next to leave the ordered section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interlock {
    /// It polls, after naming its packer in two bits of the mode register.
    PackerInMode,
    /// It polls, after naming its packer in a register for that.
    PackerRegister,
    /// It sleeps in `s_wait_event`, with this operand, until the others have exported.
    Event(u16),
}

/// Where a wave reads how many cycles have passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CycleCounter {
    /// With `s_memtime`, which is as slow as a load.
    ScalarCache,
    /// In a hardware register of 20 bits.
    ShortRegister,
    /// In two hardware registers.
    RegisterPair,
}
