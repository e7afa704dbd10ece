//! What the NIR passes must know about these chips.

use core_pipeline::Target;
use nir::AluOp::{self, *};
use nir::{Angles, CompilerOptions};
use r600_isa::Chip;

use crate::ir::WAVE_SIZE;

/// The optional operations that the chips have. NIR's passes lower the others.
const BASIC_ALU: &[AluOp] = &[Ffma, Fmulz, Fdot2, Fdot3, Fdot4];
const ALU_WITH_BIT_OPERATIONS: &[AluOp] = &[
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
    F2f64,
];

/// The operations on doubles. The last three are for chips that have their roots.
const DOUBLE_ALU: &[AluOp] = &[
    Fneg, Fabs, Fadd, Fmul, Ffma, Fmin, Fmax, Ffract, Flt, Fge, Feq, Fneu, F2f32, Frcp, Frsq, Fsqrt,
];

fn double_alu(chip: &Chip) -> &'static [AluOp] {
    match (chip.has_doubles, chip.has_double_roots) {
        (false, _) => &[],
        (true, false) => &DOUBLE_ALU[..DOUBLE_ALU.len() - 3],
        (true, true) => DOUBLE_ALU,
    }
}

pub fn nir_options(target: Target) -> CompilerOptions {
    let chip = Chip::of(target).expect("the target is an R600 chip");
    CompilerOptions {
        alu: if chip.has_bit_operations { ALU_WITH_BIT_OPERATIONS } else { BASIC_ALU },
        alu64: double_alu(chip),
        sized_types: false,
        fuse_ffma: true,
        angles: Angles::CenteredTurns,
        subgroup_size: WAVE_SIZE,
        indirect_tess_io: true,
        max_select_scalars: 16,
        constant_data: true,
        lower_rect: false,
        lower_txd_cube: true,
        // A branch costs clauses and leaves groups half empty, so much is worth flattening.
        flatten_limit: 200,
        // Mesa flattens round a uniform only in its linker, whose limit is the usual one.
        flatten_limit_with_ubo: Some(8),
        flatten_limit_with_push_constants: 8,
        max_unroll_iterations: 255,
        hoist_invariants: false,
        ..CompilerOptions::MINIMAL
    }
}
