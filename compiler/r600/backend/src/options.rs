//! What the NIR passes must know about these chips.

use core_pipeline::Target;
use nir::AluOp::{self, *};
use nir::{Angles, CompilerOptions};

const RV770_ALU: &[AluOp] = &[Ffma, Fmulz, Fdot2, Fdot3, Fdot4];
const EVERGREEN_ALU: &[AluOp] = &[
    Ffma,
    Fmulz,
    Fdot2,
    Fdot3,
    Fdot4,
    Umul24,
    UaddCarry,
    UsubBorrow,
    Ubfe,
    Ibfe,
    Bfm,
    BitfieldSelect,
    BitfieldReverse,
    BitCount,
    FindLsb,
    UfindMsbRev,
    IfindMsbRev,
];

pub fn nir_options(target: Target) -> CompilerOptions {
    CompilerOptions {
        alu: if target == Target::Rv770 { RV770_ALU } else { EVERGREEN_ALU },
        sized_types: false,
        fuse_ffma: true,
        angles: Angles::CenteredTurns,
        subgroup_size: 64,
        indirect_tess_io: true,
        max_select_scalars: 16,
        constant_data: true,
        lower_rect: false,
        lower_txd_cube: true,
        // A branch costs clauses and leaves groups half empty, so much is worth flattening.
        flatten_limit: 24,
        ..CompilerOptions::MINIMAL
    }
}
