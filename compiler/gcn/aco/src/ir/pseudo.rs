//! Pseudo-instructions: operations that no chip has, which later passes lower or drop.

use strum::{EnumMessage, IntoStaticStr};

use super::Storage;

/// Each variant's comment is also its tooltip, which must be one line. The long ones are therefore
/// written as `#[doc]` strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, EnumMessage)]
pub enum Pseudo {
    /// Defines the values that are in registers when the wave starts.
    #[strum(serialize = "p_startpgm")]
    Start,
    /// Starts the part of a block that individual lanes run. What lies outside it manages the wave.
    #[strum(serialize = "p_logical_start")]
    LogicalStart,
    /// Ends the part of a block that individual lanes run.
    #[strum(serialize = "p_logical_end")]
    LogicalEnd,
    /// Each lane takes the operand of the logical predecessor that it came from.
    #[strum(serialize = "p_phi")]
    Phi,
    #[doc = "A phi of lane masks: each lane's bit comes from the logical predecessor that the \
             lane came from."]
    #[strum(serialize = "p_boolean_phi")]
    BooleanPhi,
    /// Takes the operand of the linear predecessor that the whole wave came from.
    #[strum(serialize = "p_linear_phi")]
    LinearPhi,
    /// Copies each operand to its definition, all at once.
    #[strum(serialize = "p_parallelcopy")]
    Copy,
    #[doc = "Joins its operands in consecutive registers. Free when the allocator has already put \
             them there."]
    #[strum(serialize = "p_create_vector")]
    CreateVector,
    /// Gives the parts of a vector names of their own. Usually free.
    #[strum(serialize = "p_split_vector")]
    SplitVector,
    #[doc = "Joins two 16-bit values in one VGPR, the first in its low half. Free when both were \
             computed right there."]
    #[strum(serialize = "p_pack")]
    Pack,
    /// Goes to the block's only linear successor.
    #[strum(serialize = "p_branch")]
    Branch,
    /// Goes to the first block named if the operand is zero, and to the second if not.
    #[strum(serialize = "p_cbranch_z")]
    BranchIfZero,
    /// Ends the invocations in the mask.
    #[strum(serialize = "p_discard_if")]
    Discard,
    /// Turns the invocations in the mask into helpers, which still compute but write nothing.
    #[strum(serialize = "p_demote_to_helper")]
    Demote,
    /// The mask of the lanes that are only helpers.
    #[strum(serialize = "p_is_helper")]
    IsHelper,
    /// Ends the wave at once if SCC is clear, because no pixel is left alive.
    #[strum(serialize = "p_exit_early_if_not")]
    ExitEarly,
    /// Orders memory accesses, and may make the waves of a workgroup wait for each other.
    #[strum(serialize = "p_barrier")]
    Barrier(Barrier),
    /// Combines the values of several lanes: a reduction or a scan.
    #[strum(serialize = "p_reduce")]
    Reduce(Reduction),
    #[doc = "Lets every lane of a wave64 read any other, though ds_bpermute_b32 reaches only \
             within each half."]
    #[strum(serialize = "p_bpermute_permlane")]
    Bpermute,
    #[doc = "Loads and interpolates an attribute through a reserved VGPR, since the load writes \
             whole quads."]
    #[strum(serialize = "p_interp_gfx11")]
    Interpolate,
    /// The address of constant data that follows the code.
    #[strum(serialize = "p_constaddr")]
    ConstantAddress,
    /// Points the wave at its scratch memory.
    #[strum(serialize = "p_init_scratch")]
    InitScratch,
    /// Saves SGPRs in lanes of a reserved VGPR.
    #[strum(serialize = "p_spill")]
    Spill,
    /// Reads spilled SGPRs back.
    #[strum(serialize = "p_reload")]
    Reload,
    #[doc = "Jumps to a separately compiled epilog, after moving its arguments to the registers \
             named. The jump ignores exec."]
    #[strum(serialize = "p_jump_to_epilog")]
    JumpToEpilog,
}

impl Pseudo {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reduce(Reduction { kind: ScanKind::Inclusive, .. }) => "p_inclusive_scan",
            Self::Reduce(Reduction { kind: ScanKind::Exclusive, .. }) => "p_exclusive_scan",
            _ => self.into(),
        }
    }

    pub fn about(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }
}

/// A set of invocations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    #[default]
    Invocation,
    Subgroup,
    Workgroup,
    Device,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Barrier {
    /// The memory whose accesses do not cross the barrier.
    pub storage: Storage,
    /// Who must see the earlier accesses as done.
    pub scope: Scope,
    /// Who must arrive before anyone goes on.
    pub exec_scope: Scope,
}

/// How a reduction combines two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Combine {
    IAdd,
    IMul,
    IMin,
    IMax,
    UMin,
    UMax,
    IAnd,
    IOr,
    IXor,
    FAdd,
    FMul,
    FMin,
    FMax,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScanKind {
    /// Every lane gets the total of its cluster, which has this many lanes.
    Cluster(u8),
    /// Every lane gets the total of the lanes up to and including itself.
    Inclusive,
    /// Every lane gets the total of the lanes below it.
    Exclusive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reduction {
    pub combine: Combine,
    /// Floats have 16 or 32 bits. Integers have 8, 16, 32 or 64; narrow ones must come extended to
    /// 32.
    pub bits: u8,
    pub kind: ScanKind,
}
