//! What differs between the three chips, as one table row each.

use base::Target;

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
    /// Ends a program with a bit in its last instruction rather than with `CF_END`.
    pub end_of_program_bit: bool,
    /// `MOVA_INT` can write the index registers itself, so there is no `SET_CF_IDX0`.
    pub mova_sets_index: bool,
    /// `ALU_PUSH_BEFORE` misbehaves inside nested loops, where a separate `PUSH` must be used.
    pub push_before_fails_in_nested_loops: bool,
    /// A group that writes through `AR` must be followed by one that does nothing.
    pub nop_after_relative_write: bool,
    /// `FLT_TO_INT` follows the rounding mode, so a `TRUNC` must come first.
    pub truncate_before_conversion: bool,
    /// The channel in which a RAT compare-and-swap takes the value to compare with.
    pub compare_channel: Chan,
    /// Where a gather puts the four texels that the API calls x, y, z and w.
    pub gather_order: [Chan; 4],
    /// How many windows into constant buffers an ALU clause can lock.
    pub kcache_sets: usize,
    pub max_fetches_per_clause: usize,
    /// Stack elements that the hardware takes for itself: always, and once anything is pushed.
    stack_reserve: (u32, u32),
}

const RV770: ChipInfo = ChipInfo {
    name: "rv770",
    evergreen: false,
    trans_slot: true,
    vertex_cache: true,
    end_of_program_bit: true,
    mova_sets_index: false,
    push_before_fails_in_nested_loops: false,
    nop_after_relative_write: true,
    truncate_before_conversion: false,
    compare_channel: Chan::W,
    gather_order: [Chan::Y, Chan::Z, Chan::X, Chan::W],
    kcache_sets: 2,
    max_fetches_per_clause: 16,
    stack_reserve: (0, 2),
};
const CYPRESS: ChipInfo = ChipInfo {
    name: "cypress",
    evergreen: true,
    nop_after_relative_write: false,
    truncate_before_conversion: true,
    kcache_sets: 4,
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
    pub const RESOURCES: u32 = 176;
    pub const RATS: u32 = 12;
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
