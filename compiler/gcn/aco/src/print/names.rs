//! The words that listings have for registers and fields. The printer and the reader share them.

use gcn_isa::Reg;

use crate::Attributes;
use crate::builder::NO_EXPORT_WAIT;

pub const SPECIAL_REGISTERS: [(&str, Reg); 7] = [
    ("vcc", Reg::VCC),
    ("vcc_hi", Reg::VCC_HI),
    ("m0", Reg::M0),
    ("null", Reg::NULL),
    ("exec", Reg::EXEC),
    ("exec_hi", Reg::EXEC_HI),
    ("scc", Reg::SCC),
];
/// By the value of `omod`.
pub const OUTPUT_SCALES: [&str; 4] = ["", "*2", "*4", "*0.5"];
/// By the value of an image's `dim`.
pub const DIMENSIONS: [&str; 8] =
    ["1d", "2d", "3d", "cube", "1darray", "2darray", "2dmsaa", "2darraymsaa"];
/// The attributes that have one word each.
pub const ATTRIBUTES: [(&str, Attributes); 4] = [
    ("needs_wqm", Attributes::NEEDS_WQM),
    ("disable_wqm", Attributes::DISABLE_WQM),
    ("switches_exec", Attributes::SWITCHES_EXEC),
    ("relocated", Attributes::RELOCATED),
];
/// The values of `wait_exp` and `wait_vdst` that wait for nothing, and so are left out.
pub const UNLISTED_WAIT_EXP: u8 = NO_EXPORT_WAIT;
pub const UNLISTED_WAIT_VDST: u8 = 15;
