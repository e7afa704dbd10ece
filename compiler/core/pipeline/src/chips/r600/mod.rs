//! What can differ between chips of the R600 family, apart from their opcodes.

mod rows;

pub use rows::*;

use super::{FamilyPart, Target};

/// The key to a chip's encodings and register layouts, which several chips may share.
///
/// It has no order, and is matched without a wildcard, so that a new generation inherits nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    R700,
    Evergreen,
    Cayman,
}

impl Generation {
    pub const ALL: [Generation; 3] = [Self::R700, Self::Evergreen, Self::Cayman];
}

/// The R600 part of a row of the chip table. Channels are numbered from 0 for x.
#[derive(Debug, PartialEq, Eq)]
pub struct Chip {
    pub name: &'static str,
    pub generation: Generation,

    // The ALU
    /// Has the fifth, transcendental slot.
    pub trans_slot: bool,
    /// Has bit fields, bit counts, carries and 24-bit multiplication.
    pub has_bit_operations: bool,
    /// Has double precision, with its comparisons, in neighbouring slots. Mesa offers 64-bit
    /// integers on the same chips.
    pub has_doubles: bool,
    /// Neighbouring slots also do the reciprocal and the roots of a double.
    pub has_double_roots: bool,
    /// `MOVA_INT` can write the index registers itself, so there is no `SET_CF_IDX0`.
    pub mova_sets_index: bool,
    /// A group that writes through `AR` must be followed by one that does nothing.
    pub nop_after_relative_write: bool,
    /// `FLT_TO_INT` and `FLT_TO_UINT` follow the rounding mode, so a `TRUNC` must come first.
    pub truncate_before_conversion: bool,
    /// How many windows into constant buffers an ALU clause can lock.
    pub kcache_sets: usize,

    // Control flow
    /// Ends a program with a bit in its last instruction rather than with `CF_END`.
    pub end_of_program_bit: bool,
    /// `ALU_PUSH_BEFORE` misbehaves inside nested loops, where a separate `PUSH` must be used.
    pub push_before_fails_in_nested_loops: bool,
    /// Stack elements that the hardware takes for itself, if the stack is used at all.
    pub stack_reserve: u32,
    /// Those that it takes besides once anything is pushed.
    pub stack_reserve_for_pushes: u32,

    // Fetches
    /// Has vertex-fetch clauses. Without them, buffer fetches go in texture clauses.
    pub vertex_cache: bool,
    /// A texture clause may hold buffer fetches too, which then go through the texture cache.
    pub buffer_fetches_in_texture_clauses: bool,
    pub max_fetches_per_clause: usize,
    /// How many textures and buffers one stage can fetch from.
    pub resources: u32,
    /// The id of the fetch shader's first resource.
    pub first_vertex_buffer: u32,
    /// A register can choose a resource, a sampler or a constant buffer.
    pub has_index_registers: bool,
    /// Has `GET_BUFFER_RESINFO`.
    pub has_buffer_size_query: bool,
    /// Multisampled textures are compressed, and an FMASK says where each sample's colour is.
    pub fmask: bool,
    /// `GET_GRADIENTS_*` can give each row or column of the quad its own result.
    pub fine_derivatives: bool,
    /// A fetch from a texel buffer gives 0, 0, 1 for the green, blue and alpha that its format
    /// lacks.
    pub fills_texel_buffer_channels: bool,
    /// Where a gather puts the four texels that the API calls x, y, z and w.
    pub gather_order: [usize; 4],

    // Writes to memory
    /// Has the local data share, which compute and tessellation shaders need.
    pub has_lds: bool,
    /// Atomic counters can live in the global data share.
    pub has_gds_counters: bool,
    /// A GDS operation names its counter by a field and an index register, rather than by an
    /// address in a source.
    pub numbered_counters: bool,
    /// Has random access targets, through which shaders write buffers and images.
    pub has_rats: bool,
    /// A write asks for its acknowledgement with the `MARK` bit.
    pub marks_writes: bool,
    /// Has `STORE_RAW`, which stores up to four words at once. On Cayman, LLVM uses another opcode
    /// in its place.
    pub raw_stores: bool,
    /// A RAT operation outside its image is not harmless, so the shader must check the coordinates.
    pub needs_image_bounds_checks: bool,
    /// The channel in which a RAT compare-and-swap takes the value to compare with.
    pub compare_channel: usize,

    // Stages
    /// A geometry shader can have several invocations and several streams.
    pub has_geometry_instances_and_streams: bool,
    /// A pixel shader starts with barycentrics and interpolates by itself. Otherwise it starts with
    /// finished inputs.
    pub interpolates_in_alu: bool,
    /// Hangs if a colour target gets no export while a higher one does.
    pub hangs_on_skipped_color_target: bool,
}

impl Chip {
    /// GPRs from this one up are the clause temporaries `T0` to `T3`.
    pub const FIRST_CLAUSE_TEMP: u8 = 124;
    pub const GPR_ADDRESSES: u8 = 128;
    /// A wave of 64 takes four cycles to pass through a SIMD's 16 lanes.
    pub const GROUP_CYCLES: u32 = 4;
    /// It takes sixteen to pass through the four texture units.
    pub const FETCH_CYCLES: u32 = 16;
    /// About how many cycles a wave waits after a clause of fetches.
    pub const FETCH_LATENCY: u32 = 320;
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

    /// `None` for a chip of another family.
    pub fn of(target: Target) -> Option<&'static Chip> {
        match target.row().part {
            FamilyPart::R600(chip) => Some(chip),
            FamilyPart::Gcn(_) => None,
        }
    }

    /// The stack entries needed inside `loops` loops and `pushes` pushes. An entry has four
    /// elements; a loop takes a whole entry and a push one element.
    pub fn stack_entries(&self, loops: u32, pushes: u32) -> u32 {
        if loops + pushes == 0 {
            return 0;
        }
        let mut elements = 4 * loops + pushes + self.stack_reserve;
        if pushes > 0 {
            elements += self.stack_reserve_for_pushes;
        }
        elements.div_ceil(4)
    }
}
