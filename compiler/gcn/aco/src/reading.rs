//! What a reader of listings needs of this crate's insides: the printer's words, the validator, and
//! how far a pass has brought a program. The reader is the crate `aco-text`.

use core_session::PassInfo;

pub use crate::analysis::lifetimes::is_crowded;
pub use crate::analysis::liveness::Liveness;
pub use crate::analysis::occupancy::register_limit;
pub use crate::legality::{is_available, source_type};
pub use crate::passes::register_allocation::check as check_allocation;
use crate::passes::*;
pub use crate::print::names;
pub use crate::validate::{Culprit, Objection, Place, check};
use crate::{PASSES, Program};

/// The passes after which a program must look different. These are finer steps than
/// [`Phase`](crate::Phase), of which the passes themselves have no need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Milestone {
    Selected,
    PhisLowered,
    ExecMasked,
    SpecialRegistersLowered,
    Spilled,
    Allocated,
    OutOfSsa,
    Lowered,
    BranchesLowered,
    Encoded,
    WaitsInserted,
}

/// Each milestone but the first, with the pass that reaches it.
const MILESTONES: [(Milestone, &PassInfo); 10] = [
    (Milestone::PhisLowered, &lower_phis::PASS),
    (Milestone::ExecMasked, &insert_exec_mask::PASS),
    (Milestone::SpecialRegistersLowered, &lower_special_registers::PASS),
    (Milestone::Spilled, &spill::PASS),
    (Milestone::Allocated, &register_allocation::PASS),
    (Milestone::OutOfSsa, &ssa_elimination::PASS),
    (Milestone::Lowered, &lower_to_hw::PASS),
    (Milestone::BranchesLowered, &lower_branches::PASS),
    (Milestone::Encoded, &select_encodings::PASS),
    (Milestone::WaitsInserted, &insert_waitcnt::PASS),
];

/// None for instruction selection, which comes before them all.
fn position(pass: &PassInfo) -> Option<usize> {
    PASSES.iter().position(|other| other.name == pass.name)
}

impl Milestone {
    /// The last that a program has reached once `pass` has run.
    pub fn after(pass: &PassInfo) -> Self {
        let reached = MILESTONES.iter().rfind(|(_, own)| position(own) <= position(pass));
        reached.map_or(Self::Selected, |&(milestone, _)| milestone)
    }

    /// The name of the pass that reaches it.
    pub fn pass_name(self) -> &'static str {
        let row = MILESTONES.iter().find(|(milestone, _)| *milestone == self);
        row.map_or("instruction selection", |(_, pass)| pass.name)
    }
}

/// Derives the linear graph of a program in [`Phase::Machine`] from its branches.
pub fn connect_branches(program: &mut Program) {
    program.rebuild_linear_cfg();
}
