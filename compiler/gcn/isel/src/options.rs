//! What instruction selection asks of the NIR passes.

use core_pipeline::Target;
use nir::AluOp::{self, *};
use nir::{Angles, CompilerOptions};

const ALU: &[AluOp] = &[
    Fsign,
    Fsub,
    Fmulz,
    Ffma,
    Ldexp,
    FrexpSig,
    FrexpExp,
    Iabs,
    Isign,
    Ubfe,
    Ibfe,
    Bfm,
    BitfieldSelect,
    BitfieldReverse,
    BitCount,
    FindLsb,
    UfindMsbRev,
    IfindMsbRev,
    B2f16,
    F2f16Rtz,
];

const ALU16: &[AluOp] = &[
    Bcsel, Fneg, Fabs, Fsat, Fadd, Fsub, Fmul, Ffma, Fmin, Fmax, Frcp, Frsq, Fsqrt, Fexp2, Flog2,
    FsinAmd, FcosAmd, Ffloor, Fceil, Ftrunc, FroundEven, Ffract, Flt, Fge, Feq, Fneu, B2f16,
];

const ALU64: &[AluOp] = &[Iadd, Isub, Imul, Ishl, Ishr, Ushr];

pub fn nir_options(target: Target) -> CompilerOptions {
    CompilerOptions {
        alu: ALU,
        alu16: ALU16,
        alu64: ALU64,
        fuse_ffma: true,
        // GFX8's sine and cosine give zero beyond 256 turns.
        angles: if target == Target::Gfx803 { Angles::FractTurns } else { Angles::Turns },
        max_uniform_load: 16,
        indirect_tess_io: true,
        constant_data: true,
        lower_txd_cube: true,
        // RDNA has the registers to keep many fetches in flight.
        fetch_unroll_factor: if target >= Target::Gfx1030 { 4 } else { 1 },
        ..CompilerOptions::MINIMAL
    }
}
