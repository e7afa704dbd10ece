//! Which instruction does which of NIR's operations.

use aco::Opcode::{self, *};
use gcn_isa::{Action, AtomicOp, Chip, Flags, Format};
use nir::AluOp::{self, *};

/// The instructions that do one operation alone.
#[derive(Clone, Copy)]
pub struct Row {
    pub dword: Forms,
    /// For 16-bit floats.
    pub half: Option<Forms>,
}

/// One instruction on each unit.
#[derive(Clone, Copy)]
pub struct Forms {
    scalar: Option<Opcode>,
    pub vector: Opcode,
}

impl Forms {
    /// The one that goes from SGPRs to an SGPR, if this chip has it.
    pub fn scalar(self, chip: &Chip) -> Option<Opcode> {
        self.scalar.filter(|opcode| opcode.exists_on(chip))
    }
}

const fn both(scalar: Opcode, vector: Opcode) -> Row {
    Row { dword: Forms { scalar: Some(scalar), vector }, half: None }
}

const fn vector(vector: Opcode) -> Row {
    Row { dword: Forms { scalar: None, vector }, half: None }
}

/// An operation on floats, and the same on halves.
const fn float(dword: Row, half: Row) -> Row {
    Row { dword: dword.dword, half: Some(half.dword) }
}

pub fn row(op: AluOp) -> Option<Row> {
    Some(match op {
        Fadd => float(both(s_add_f32, v_add_f32), both(s_add_f16, v_add_f16)),
        Fsub => float(both(s_sub_f32, v_sub_f32), both(s_sub_f16, v_sub_f16)),
        Fmul => float(both(s_mul_f32, v_mul_f32), both(s_mul_f16, v_mul_f16)),
        Fmulz => vector(v_mul_legacy_f32),
        Ffma => float(vector(v_fma_f32), vector(v_fma_f16)),
        Fmin => float(both(s_min_f32, v_min_f32), both(s_min_f16, v_min_f16)),
        Fmax => float(both(s_max_f32, v_max_f32), both(s_max_f16, v_max_f16)),
        Frcp => float(both(v_s_rcp_f32, v_rcp_f32), both(v_s_rcp_f16, v_rcp_f16)),
        Frsq => float(both(v_s_rsq_f32, v_rsq_f32), both(v_s_rsq_f16, v_rsq_f16)),
        Fsqrt => float(both(v_s_sqrt_f32, v_sqrt_f32), both(v_s_sqrt_f16, v_sqrt_f16)),
        Fexp2 => float(both(v_s_exp_f32, v_exp_f32), both(v_s_exp_f16, v_exp_f16)),
        Flog2 => float(both(v_s_log_f32, v_log_f32), both(v_s_log_f16, v_log_f16)),
        FsinAmd => float(vector(v_sin_f32), vector(v_sin_f16)),
        FcosAmd => float(vector(v_cos_f32), vector(v_cos_f16)),
        Ffloor => float(both(s_floor_f32, v_floor_f32), both(s_floor_f16, v_floor_f16)),
        Fceil => float(both(s_ceil_f32, v_ceil_f32), both(s_ceil_f16, v_ceil_f16)),
        Ftrunc => float(both(s_trunc_f32, v_trunc_f32), both(s_trunc_f16, v_trunc_f16)),
        FroundEven => float(both(s_rndne_f32, v_rndne_f32), both(s_rndne_f16, v_rndne_f16)),
        Ffract => float(vector(v_fract_f32), vector(v_fract_f16)),
        Ldexp => vector(v_ldexp_f32),
        FrexpSig => vector(v_frexp_mant_f32),
        FrexpExp => vector(v_frexp_exp_i32_f32),

        Flt => float(both(s_cmp_lt_f32, v_cmp_lt_f32), both(s_cmp_lt_f16, v_cmp_lt_f16)),
        Fge => float(both(s_cmp_ge_f32, v_cmp_ge_f32), both(s_cmp_ge_f16, v_cmp_ge_f16)),
        Feq => float(both(s_cmp_eq_f32, v_cmp_eq_f32), both(s_cmp_eq_f16, v_cmp_eq_f16)),
        Fneu => float(both(s_cmp_neq_f32, v_cmp_neq_f32), both(s_cmp_neq_f16, v_cmp_neq_f16)),
        Ilt => both(s_cmp_lt_i32, v_cmp_lt_i32),
        Ige => both(s_cmp_ge_i32, v_cmp_ge_i32),
        Ult => both(s_cmp_lt_u32, v_cmp_lt_u32),
        Uge => both(s_cmp_ge_u32, v_cmp_ge_u32),
        Ieq => both(s_cmp_eq_i32, v_cmp_eq_i32),
        Ine => both(s_cmp_lg_i32, v_cmp_lg_i32),

        Iadd => both(s_add_u32, v_add_u32),
        Isub => both(s_sub_i32, v_sub_u32),
        Imul => both(s_mul_i32, v_mul_lo_u32),
        ImulHigh => both(s_mul_hi_i32, v_mul_hi_i32),
        UmulHigh => both(s_mul_hi_u32, v_mul_hi_u32),
        Imin => both(s_min_i32, v_min_i32),
        Imax => both(s_max_i32, v_max_i32),
        Umin => both(s_min_u32, v_min_u32),
        Umax => both(s_max_u32, v_max_u32),
        Inot => both(s_not_b32, v_not_b32),
        Iand => both(s_and_b32, v_and_b32),
        Ior => both(s_or_b32, v_or_b32),
        Ixor => both(s_xor_b32, v_xor_b32),
        Ishl => both(s_lshl_b32, v_lshlrev_b32),
        Ishr => both(s_ashr_i32, v_ashrrev_i32),
        Ushr => both(s_lshr_b32, v_lshrrev_b32),
        Ubfe => vector(v_bfe_u32),
        Ibfe => vector(v_bfe_i32),
        Bfm => both(s_bfm_b32, v_bfm_b32),
        BitfieldSelect => vector(v_bfi_b32),
        BitfieldReverse => both(s_brev_b32, v_bfrev_b32),
        BitCount => both(s_bcnt1_i32_b32, v_bcnt_u32_b32),
        FindLsb => both(s_ff1_i32_b32, v_ffbl_b32),
        UfindMsbRev => both(s_flbit_i32_b32, v_ffbh_u32),
        IfindMsbRev => both(s_flbit_i32, v_ffbh_i32),

        F2i32 => both(s_cvt_i32_f32, v_cvt_i32_f32),
        F2u32 => both(s_cvt_u32_f32, v_cvt_u32_f32),
        I2f32 => both(s_cvt_f32_i32, v_cvt_f32_i32),
        U2f32 => both(s_cvt_f32_u32, v_cvt_f32_u32),
        F2f16 => both(s_cvt_f16_f32, v_cvt_f16_f32),
        UnpackHalf2x16SplitX => both(s_cvt_f32_f16, v_cvt_f32_f16),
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
