//! What instruction selection asks of the NIR passes.

use core_pipeline::Target;
use gcn_isa::{Chip, Opcode};
use nir::AluOp::{self, *};
use nir::{Angles, CompilerOptions, RayTests};

/// The 32-bit operations that NIR would otherwise lower to simpler ones.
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
    IaddSat,
    UaddSat,
    Sdot4x8Iadd,
    Udot4x8Uadd,
    Sudot4x8Iadd,
    Sdot2x16Iadd,
    Udot2x16Uadd,
    FindLsb,
    UfindMsbRev,
    IfindMsbRev,
    B2f16,
    F2f16Rtz,
    F2f64,
    I2f64,
    U2f64,
];

/// The operations that are kept at 16 bits.
const ALU16: &[AluOp] = &[
    Bcsel, Fneg, Fabs, Fsat, Fadd, Fsub, Fmul, Ffma, Fmin, Fmax, Frcp, Frsq, Fsqrt, Fexp2, Flog2,
    FsinAmd, FcosAmd, Ffloor, Fceil, Ftrunc, FroundEven, Ffract, Flt, Fge, Feq, Fneu, B2f16, Ineg,
    Iabs, Iadd, Isub, Imul, Imin, Imax, Umin, Umax, Inot, Iand, Ior, Ixor, Ishl, Ishr, Ushr, Ilt,
    Ige, Ult, Uge, Ieq, Ine, I2f16, U2f16, F2i16, F2u16,
];

/// The operations that are kept at 8 bits: conversions, and those whose low bits do not depend on
/// the ones above.
const ALU8: &[AluOp] =
    &[Bcsel, Ineg, Iadd, Isub, Imul, Inot, Iand, Ior, Ixor, U2u16, I2i16, I2f16, U2f16];

/// The operations that are done on two 16-bit components at once. The chips have packed shifts too,
/// but RADV does not use them.
const PACKED16: &[AluOp] = &[
    Fneg, Fabs, Fsat, Fadd, Fsub, Fmul, Ffma, Fmin, Fmax, Ineg, Iabs, Iadd, Isub, Imul, Imin, Imax,
    Umin, Umax,
];

/// The operations that are kept at 64 bits: those that addresses are made with, and those on
/// doubles. The chips' reciprocals and roots of doubles are only estimates, so NIR spells those out.
const ALU64: &[AluOp] = &[
    Iadd, Isub, Imul, Ishl, Ishr, Ushr, Fneg, Fabs, Fsat, Fadd, Fsub, Fmul, Ffma, Fmin, Fmax,
    Ffloor, Fceil, Ftrunc, FroundEven, Ffract, Ldexp, FrexpSig, FrexpExp, Flt, Fge, Feq, Fneu,
    F2f32, F2i32, F2u32,
];

pub fn nir_options(target: Target) -> CompilerOptions {
    let chip = Chip::of(target).expect("the target is a GCN or RDNA chip");
    let has_ray_test = Opcode::image_bvh64_intersect_ray.exists_on(chip);
    CompilerOptions {
        alu: ALU,
        alu16: ALU16,
        alu8: ALU8,
        packed16: if Opcode::v_pk_add_f16.exists_on(chip) { PACKED16 } else { &[] },
        images16: chip.packs_d16,
        derivatives16: Opcode::image_sample_d_g16.exists_on(chip),
        alu64: ALU64,
        fuse_ffma: true,
        // Where there is an unfused multiply-add, that is the fast one.
        keep_ffma: !Opcode::v_mad_f32.exists_on(chip),
        angles: if chip.sine_reduces_range { Angles::Turns } else { Angles::FractTurns },
        max_uniform_load: 16,
        indirect_tess_io: true,
        numbers_mesh_workgroups: !chip.has_mesh_workgroup_ids,
        constant_data: true,
        lower_txd_cube: true,
        max_unroll_for_loads: 128,
        ray_tests: Some(if has_ray_test { RayTests::Instruction } else { RayTests::Software }),
        ..CompilerOptions::MINIMAL
    }
}
