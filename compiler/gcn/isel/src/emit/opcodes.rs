//! Which instruction does which of NIR's operations.

use aco::Opcode::{self, *};
use gcn_isa::{Action, AtomicOp, Chip, Flags, Format};
use nir::AluOp::{self, *};

/// The instructions that do one operation alone.
#[derive(Clone, Copy)]
pub struct Row {
    pub scalar: Option<Opcode>,
    pub vector: Opcode,
    /// The vector instruction for 16-bit floats.
    pub half: Option<Opcode>,
}

const fn integer(scalar: Opcode, vector: Opcode) -> Row {
    Row { scalar: Some(scalar), vector, half: None }
}

/// The scalar unit of these chips has no floating point.
const fn float(vector: Opcode, half: Opcode) -> Row {
    Row { scalar: None, vector, half: Some(half) }
}

const fn vector(vector: Opcode) -> Row {
    Row { scalar: None, vector, half: None }
}

pub fn row(op: AluOp) -> Option<Row> {
    Some(match op {
        Fadd => float(v_add_f32, v_add_f16),
        Fsub => float(v_sub_f32, v_sub_f16),
        Fmul => float(v_mul_f32, v_mul_f16),
        Fmulz => vector(v_mul_legacy_f32),
        Ffma => float(v_fma_f32, v_fma_f16),
        Fmin => float(v_min_f32, v_min_f16),
        Fmax => float(v_max_f32, v_max_f16),
        Frcp => float(v_rcp_f32, v_rcp_f16),
        Frsq => float(v_rsq_f32, v_rsq_f16),
        Fsqrt => float(v_sqrt_f32, v_sqrt_f16),
        Fexp2 => float(v_exp_f32, v_exp_f16),
        Flog2 => float(v_log_f32, v_log_f16),
        FsinAmd => float(v_sin_f32, v_sin_f16),
        FcosAmd => float(v_cos_f32, v_cos_f16),
        Ffloor => float(v_floor_f32, v_floor_f16),
        Fceil => float(v_ceil_f32, v_ceil_f16),
        Ftrunc => float(v_trunc_f32, v_trunc_f16),
        FroundEven => float(v_rndne_f32, v_rndne_f16),
        Ffract => float(v_fract_f32, v_fract_f16),
        Ldexp => vector(v_ldexp_f32),
        FrexpSig => vector(v_frexp_mant_f32),
        FrexpExp => vector(v_frexp_exp_i32_f32),

        Flt => float(v_cmp_lt_f32, v_cmp_lt_f16),
        Fge => float(v_cmp_ge_f32, v_cmp_ge_f16),
        Feq => float(v_cmp_eq_f32, v_cmp_eq_f16),
        Fneu => float(v_cmp_neq_f32, v_cmp_neq_f16),
        Ilt => integer(s_cmp_lt_i32, v_cmp_lt_i32),
        Ige => integer(s_cmp_ge_i32, v_cmp_ge_i32),
        Ult => integer(s_cmp_lt_u32, v_cmp_lt_u32),
        Uge => integer(s_cmp_ge_u32, v_cmp_ge_u32),
        Ieq => integer(s_cmp_eq_i32, v_cmp_eq_i32),
        Ine => integer(s_cmp_lg_i32, v_cmp_lg_i32),

        Iadd => integer(s_add_u32, v_add_u32),
        Isub => integer(s_sub_i32, v_sub_u32),
        Imul => integer(s_mul_i32, v_mul_lo_u32),
        ImulHigh => integer(s_mul_hi_i32, v_mul_hi_i32),
        UmulHigh => integer(s_mul_hi_u32, v_mul_hi_u32),
        Imin => integer(s_min_i32, v_min_i32),
        Imax => integer(s_max_i32, v_max_i32),
        Umin => integer(s_min_u32, v_min_u32),
        Umax => integer(s_max_u32, v_max_u32),
        Inot => integer(s_not_b32, v_not_b32),
        Iand => integer(s_and_b32, v_and_b32),
        Ior => integer(s_or_b32, v_or_b32),
        Ixor => integer(s_xor_b32, v_xor_b32),
        Ishl => integer(s_lshl_b32, v_lshlrev_b32),
        Ishr => integer(s_ashr_i32, v_ashrrev_i32),
        Ushr => integer(s_lshr_b32, v_lshrrev_b32),
        Ubfe => vector(v_bfe_u32),
        Ibfe => vector(v_bfe_i32),
        Bfm => integer(s_bfm_b32, v_bfm_b32),
        BitfieldSelect => vector(v_bfi_b32),
        BitfieldReverse => integer(s_brev_b32, v_bfrev_b32),
        BitCount => integer(s_bcnt1_i32_b32, v_bcnt_u32_b32),
        FindLsb => integer(s_ff1_i32_b32, v_ffbl_b32),
        UfindMsbRev => integer(s_flbit_i32_b32, v_ffbh_u32),
        IfindMsbRev => integer(s_flbit_i32, v_ffbh_i32),

        F2i32 => vector(v_cvt_i32_f32),
        F2u32 => vector(v_cvt_u32_f32),
        I2f32 => vector(v_cvt_f32_i32),
        U2f32 => vector(v_cvt_f32_u32),
        F2f16 => vector(v_cvt_f16_f32),
        UnpackHalf2x16SplitX => vector(v_cvt_f32_f16),
        _ => return None,
    })
}

/// The plain instruction of a memory format that does `action`, with exactly these flags.
pub fn memory_opcode(format: Format, action: Action, flags: Flags) -> Option<Opcode> {
    let matches = |opcode: &Opcode| {
        let info = opcode.info();
        (info.format, info.action, info.flags) == (format, action, flags)
    };
    // The memory instructions are the last in the table.
    Opcode::ALL[s_load_dword as usize..].iter().copied().find(matches)
}

/// The atomic instruction of a format, if the chip has it. Only LDS has separate ones that return
/// nothing.
pub fn atomic_opcode(
    chip: &Chip,
    format: Format,
    op: AtomicOp,
    wide: bool,
    returns: bool,
) -> Option<Opcode> {
    let matches = |opcode: &Opcode| {
        let info = opcode.info();
        (info.format, info.action) == (format, Action::Atomic(op))
            && (format == Format::Mimg || opcode.has(Flags::WIDE) == wide)
            && (format != Format::Ds || info.defs.is_empty() != returns)
    };
    Opcode::ALL.iter().copied().filter(matches).find(|opcode| opcode.exists_on(chip))
}
