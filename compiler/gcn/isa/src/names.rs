//! The words that assembly has for the values of fields. The printer and the assembler share them.

use std::ops::RangeInclusive;

use crate::immediate::{dpp, export_target as target};
use crate::{Action, CacheScope, Reg, Select, Unused};

/// Each with its size in dwords. Where a register has two sizes, the wider comes first.
pub const SPECIAL_REGISTERS: [(&str, Reg, u8); 12] = [
    ("vcc", Reg::VCC, 2),
    ("vcc_lo", Reg::VCC, 1),
    ("vcc_hi", Reg::VCC_HI, 1),
    ("exec", Reg::EXEC, 2),
    ("exec_lo", Reg::EXEC, 1),
    ("exec_hi", Reg::EXEC_HI, 1),
    ("m0", Reg::M0, 1),
    ("null", Reg::NULL, 1),
    ("src_vccz", Reg::VCCZ, 1),
    ("src_execz", Reg::EXECZ, 1),
    ("src_pops_exiting_wave_id", Reg::POPS_EXITING_WAVE_ID, 1),
    ("src_scc", Reg::SCC, 1),
];

// These are in the order of their codes.
pub const SELECTS: [(&str, Select); 7] = [
    ("BYTE_0", Select::Byte0),
    ("BYTE_1", Select::Byte1),
    ("BYTE_2", Select::Byte2),
    ("BYTE_3", Select::Byte3),
    ("WORD_0", Select::Word0),
    ("WORD_1", Select::Word1),
    ("DWORD", Select::Dword),
];
pub const UNUSED: [(&str, Unused); 3] = [
    ("UNUSED_PAD", Unused::Pad),
    ("UNUSED_SEXT", Unused::SignExtend),
    ("UNUSED_PRESERVE", Unused::Preserve),
];
pub const DIMS: [&str; 8] =
    ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
pub const INTERPOLATION_PARAMETERS: [&str; 3] = ["p10", "p20", "p0"];
pub const CHANNELS: [&str; 4] = ["x", "y", "z", "w"];
/// What an instruction can depend on, for `s_delay_alu`.
#[rustfmt::skip]
pub const DELAY_DEPENDENCIES: [&str; 12] = [
    "NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4",
    "TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1",
    "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
];
/// How far on its second instruction is.
pub const DELAY_SKIPS: [&str; 6] = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];

/// DPP's patterns other than `quad_perm`: the name, the numbers that can follow it, and the control
/// of the first of them.
pub const DPP_PATTERNS: [(&str, Option<RangeInclusive<u16>>, u16); 13] = [
    ("row_shl", Some(1..=15), dpp::ROW_SHL + 1),
    ("row_shr", Some(1..=15), dpp::ROW_SHR + 1),
    ("row_ror", Some(1..=15), dpp::ROW_ROR + 1),
    ("row_share", Some(0..=15), dpp::ROW_SHARE),
    ("row_xmask", Some(0..=15), dpp::ROW_XMASK),
    ("row_mirror", None, dpp::ROW_MIRROR),
    ("row_half_mirror", None, dpp::ROW_HALF_MIRROR),
    ("wave_shl", Some(1..=1), dpp::WAVE_SHL1),
    ("wave_rol", Some(1..=1), dpp::WAVE_ROL1),
    ("wave_shr", Some(1..=1), dpp::WAVE_SHR1),
    ("wave_ror", Some(1..=1), dpp::WAVE_ROR1),
    ("row_bcast", Some(15..=15), dpp::ROW_BCAST15),
    ("row_bcast", Some(31..=31), dpp::ROW_BCAST31),
];

/// `None` for a code that is no target on any chip.
pub fn export_target(code: u8) -> Option<String> {
    Some(match code {
        ..target::MRTZ => format!("mrt{code}"),
        target::MRTZ => "mrtz".to_owned(),
        target::NULL => "null".to_owned(),
        target::POS0..=target::POS4 => format!("pos{}", code - target::POS0),
        target::PRIM => "prim".to_owned(),
        target::DUAL_SRC_BLEND0 => "dual_src_blend0".to_owned(),
        target::DUAL_SRC_BLEND1 => "dual_src_blend1".to_owned(),
        target::PARAM0.. => format!("param{}", code - target::PARAM0),
        _ => return None,
    })
}

/// RDNA 4's temporal hints by their code: regular, non-temporal and high-priority data, a last use
/// and a write-back. Where there are two, the first is for the near caches and the second for the
/// last.
const LOAD_HINTS: [&str; 8] = ["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", "RESERVED"];
const STORE_HINTS: [&str; 8] = ["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"];
/// With the bit that asks for the old value, which a cascading atomic cannot have.
const ATOMIC_HINTS: [&str; 8] =
    ["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "RESERVED", "CASCADE_NT", "RESERVED"];
/// At system scope, this hint of a load or a store passes all caches by.
const BYPASS: u8 = 3;

/// Such as `TH_LOAD_NT`.
pub fn temporal_hint(code: u8, action: Action, scope: CacheScope) -> String {
    let (access, names) = match action {
        Action::Atomic(_) => ("ATOMIC", ATOMIC_HINTS),
        Action::Store(_) => ("STORE", STORE_HINTS),
        _ => ("LOAD", LOAD_HINTS),
    };
    let bypasses =
        code == BYPASS && scope == CacheScope::System && !matches!(action, Action::Atomic(_));
    let name = if bypasses { "BYPASS" } else { names[usize::from(code & 7)] };
    format!("TH_{access}_{name}")
}
