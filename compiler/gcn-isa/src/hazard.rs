//! Sequences that the hardware gets wrong unless the compiler separates them.
//!
//! The chip table says which apply where. The back end inserts the remedies and the emulator checks for them.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hazard {
    ValuSgprThenVmem,
    ValuSgprThenLaneSelect,
    ValuVgprThenDpp,
    ValuExecThenDpp,
    SaluM0ThenMessage,
    SaluM0ThenInterp,
    WideStoreThenOverwrite,
    CmpxThenPermlane,
    ValuThenParamLoad,
    VmemThenParamLoad,
    TransThenUse,
    PartialForwarding,
    MaskReadThenSaluWrite,
}

pub struct HazardInfo {
    pub trigger: &'static str,
    pub remedy: &'static str,
    /// How many instructions must lie between the two, `s_nop N` counting as N + 1; 0 if the remedy is another.
    pub wait_states: u8,
}

impl Hazard {
    pub fn info(self) -> HazardInfo {
        const NOPS: &str = "s_nop or other instructions between them";
        const VA_VDST: &str = "s_waitcnt_depctr with va_vdst 0";
        let (trigger, remedy, wait_states) = match self {
            Self::ValuSgprThenVmem => ("a VALU instruction writes an SGPR that a vector memory one reads", NOPS, 5),
            Self::ValuSgprThenLaneSelect => {
                ("a VALU instruction writes the SGPR that picks the lane of v_readlane or v_writelane", NOPS, 4)
            }
            Self::ValuVgprThenDpp => ("a VALU instruction writes a VGPR that DPP reads from other lanes", NOPS, 2),
            Self::ValuExecThenDpp => ("a VALU instruction writes exec before a DPP instruction", NOPS, 5),
            Self::SaluM0ThenMessage => ("a scalar instruction writes m0 before s_sendmsg", NOPS, 1),
            Self::SaluM0ThenInterp => ("a scalar instruction writes m0 before v_interp", NOPS, 1),
            Self::WideStoreThenOverwrite => {
                ("a VALU instruction overwrites the data of a store of over 64 bits that has no SGPR offset", NOPS, 1)
            }
            Self::CmpxThenPermlane => {
                ("v_permlane is the next VALU instruction after v_cmpx", "a VALU instruction other than v_nop", 0)
            }
            Self::ValuThenParamLoad => (
                "lds_param_load overwrites a VGPR that one of the last 15 VALU instructions uses",
                "a wait_vdst no larger than the number of VALU instructions since, or 0 if one was transcendental",
                0,
            ),
            Self::VmemThenParamLoad => (
                "lds_param_load overwrites a VGPR that a memory instruction may not have read yet",
                "a VALU instruction, an export, a wait for that access, or s_waitcnt_depctr with vm_vsrc 0",
                0,
            ),
            Self::TransThenUse => (
                "a VALU instruction reads a transcendental's result with under 5 VALU instructions between, \
                 none of them transcendental",
                VA_VDST,
                0,
            ),
            Self::PartialForwarding => (
                "in wave64, a VALU instruction reads two VGPRs written on either side of a scalar write to exec, \
                 under 3 VALU instructions apart and under 5 before it",
                VA_VDST,
                0,
            ),
            Self::MaskReadThenSaluWrite => (
                "in wave64, a VALU instruction reads an SGPR as a lane mask, then a scalar one writes it, \
                 then it is read again",
                "s_waitcnt_depctr with sa_sdst 0, or a VALU instruction that reads another SGPR before the write",
                0,
            ),
        };
        HazardInfo { trigger, remedy, wait_states }
    }
}
