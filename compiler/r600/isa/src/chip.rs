//! What differs between the three chips, as one table row each.

use core_pipeline::Target;

use crate::Chan;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chip {
    Rv770,
    Cypress,
    Cayman,
}

#[derive(Debug)]
pub struct ChipInfo {
    pub name: &'static str,
    /// Uses Evergreen's word layouts, and has LDS, RATs, index registers and interpolation in the ALU.
    pub evergreen: bool,
    /// Has the fifth, transcendental slot.
    pub trans_slot: bool,
    /// Has vertex-fetch clauses; without them, buffer fetches go in texture clauses.
    pub vertex_cache: bool,
    /// A texture clause may hold buffer fetches too, which then go through the texture cache.
    pub buffer_fetches_in_texture_clauses: bool,
    /// Ends a program with a bit in its last instruction rather than with `CF_END`.
    pub end_of_program_bit: bool,
    /// `MOVA_INT` can write the index registers itself, so there is no `SET_CF_IDX0`.
    pub mova_sets_index: bool,
    /// `ALU_PUSH_BEFORE` misbehaves inside nested loops, where a separate `PUSH` must be used.
    pub push_before_fails_in_nested_loops: bool,
    /// A group that writes through `AR` must be followed by one that does nothing.
    pub nop_after_relative_write: bool,
    /// `FLT_TO_INT` and `FLT_TO_UINT` follow the rounding mode, so a `TRUNC` must come first.
    pub truncate_before_conversion: bool,
    /// Multisampled textures are compressed, and an FMASK says where each sample's colour is.
    pub fmask: bool,
    /// `GET_GRADIENTS_*` can give each row or column of the quad its own result.
    pub fine_derivatives: bool,
    /// A fetch from a texel buffer gives 0, 0, 1 for the green, blue and alpha that its format lacks.
    pub fills_texel_buffer_channels: bool,
    /// Hangs if a colour target gets no export while a higher one does.
    pub hangs_on_skipped_color_target: bool,
    /// Has `STORE_RAW`, which stores up to four words at once. On Cayman, LLVM uses another opcode in its place.
    pub raw_stores: bool,
    /// A RAT operation outside its image is not harmless, so the shader must check the coordinates.
    pub needs_image_bounds_checks: bool,
    /// A GDS operation names its counter by a field and an index register, rather than by an address in a source.
    pub numbered_counters: bool,
    /// The channel in which a RAT compare-and-swap takes the value to compare with.
    pub compare_channel: Chan,
    /// Where a gather puts the four texels that the API calls x, y, z and w.
    pub gather_order: [Chan; 4],
    /// How many windows into constant buffers an ALU clause can lock.
    pub kcache_sets: usize,
    pub max_fetches_per_clause: usize,
    /// How many textures and buffers one stage can fetch from.
    pub resources: u32,
    /// The id of the fetch shader's first resource.
    pub first_vertex_buffer: u32,
    /// Stack elements that the hardware takes for itself: always, and once anything is pushed.
    stack_reserve: (u32, u32),
}

const RV770: ChipInfo = ChipInfo {
    name: "rv770",
    evergreen: false,
    trans_slot: true,
    vertex_cache: true,
    buffer_fetches_in_texture_clauses: false,
    end_of_program_bit: true,
    mova_sets_index: false,
    push_before_fails_in_nested_loops: false,
    nop_after_relative_write: true,
    truncate_before_conversion: false,
    fmask: false,
    fine_derivatives: false,
    fills_texel_buffer_channels: false,
    hangs_on_skipped_color_target: true,
    raw_stores: false,
    needs_image_bounds_checks: false,
    numbered_counters: true,
    compare_channel: Chan::W,
    gather_order: [Chan::Y, Chan::Z, Chan::X, Chan::W],
    kcache_sets: 2,
    max_fetches_per_clause: 16,
    resources: 160,
    first_vertex_buffer: 160,
    stack_reserve: (0, 2),
};
const CYPRESS: ChipInfo = ChipInfo {
    name: "cypress",
    evergreen: true,
    buffer_fetches_in_texture_clauses: true,
    nop_after_relative_write: false,
    truncate_before_conversion: true,
    fmask: true,
    fine_derivatives: true,
    fills_texel_buffer_channels: true,
    hangs_on_skipped_color_target: false,
    raw_stores: true,
    kcache_sets: 4,
    resources: 176,
    first_vertex_buffer: 0,
    stack_reserve: (0, 1),
    ..RV770
};
const CAYMAN: ChipInfo = ChipInfo {
    name: "cayman",
    trans_slot: false,
    vertex_cache: false,
    end_of_program_bit: false,
    mova_sets_index: true,
    push_before_fails_in_nested_loops: true,
    truncate_before_conversion: false,
    raw_stores: false,
    needs_image_bounds_checks: true,
    numbered_counters: false,
    compare_channel: Chan::Z,
    gather_order: Chan::ALL,
    stack_reserve: (2, 0),
    ..CYPRESS
};

impl Chip {
    pub const ALL: [Chip; 3] = [Chip::Rv770, Chip::Cypress, Chip::Cayman];
    /// GPRs from this one up are the clause temporaries `T0` to `T3`.
    pub const FIRST_CLAUSE_TEMP: u8 = 124;
    pub const GPR_ADDRESSES: u8 = 128;
    /// The most 64-bit slots (instructions and pairs of literals) in one ALU clause.
    pub const MAX_ALU_CLAUSE_SLOTS: usize = 128;
    pub const MAX_LITERALS: usize = 4;
    pub const CONSTANT_BUFFERS: u32 = 16;
    pub const SAMPLERS: u32 = 18;
    /// A pixel shader's colour targets count among them.
    pub const RATS: u32 = 12;
    /// The atomic counters that the global data share holds.
    pub const COUNTERS: usize = 8;
    pub const PARAMETERS: u32 = 32;
    pub const LDS_BYTES: u32 = 32768;

    pub fn of(target: Target) -> Option<Chip> {
        match target {
            Target::Rv770 => Some(Chip::Rv770),
            Target::Cypress => Some(Chip::Cypress),
            Target::Cayman => Some(Chip::Cayman),
            _ => None,
        }
    }

    pub fn info(self) -> &'static ChipInfo {
        [&RV770, &CYPRESS, &CAYMAN][self as usize]
    }

    /// The stack entries needed inside `loops` loops and `pushes` pushes. An entry has four
    /// elements; a loop takes a whole entry and a push one element.
    pub fn stack_entries(self, loops: u32, pushes: u32) -> u32 {
        if loops + pushes == 0 {
            return 0;
        }
        let (always, with_push) = self.info().stack_reserve;
        (4 * loops + pushes + always + if pushes > 0 { with_push } else { 0 }).div_ceil(4)
    }
}
