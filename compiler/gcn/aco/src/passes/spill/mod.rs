//! Lowers the demand for registers to what the chip has or the user's [`budget`] allows, and sets
//! up scratch memory if anything uses it.
//!
//! A spilled value is saved once, where it is defined. It is reloaded before its first use in each
//! block, and stays for the block's later uses unless registers run out again. SGPRs are saved in
//! the lanes of reserved VGPRs, and then VGPRs in scratch memory.
//!
//! ```example spill gfx900
//! v4: %94 = buffer_load_dwordx4
//! ...
//! buffer_store_dwordx4 %9, %7, 0, %94
//! =>
//! v4: %94 = buffer_load_dwordx4
//! scratch_store_dwordx4 v1: undef, %152, %94 storage:spill
//! ...
//! v4: %155 = scratch_load_dwordx4 v1: undef, %156 storage:spill
//! buffer_store_dwordx4 %9, %7, 0, %155
//! ```
//!
//! The value to spill is the one that is needed last. That is Belady's rule for paging; Braun and
//! Hack apply it to registers in "Register Spilling and Live-Range Splitting for SSA-Form
//! Programs".

mod access;
pub mod budget;
mod rewrite;
mod slots;
mod survey;
mod victims;

use core_pipeline::BudgetFile;
use core_pipeline::executable::gcn::{Arg, HwStage};
use core_session::{PassInfo, pass};
use core_source::Diagnostic;

use crate::analysis::lifetimes::Lifetimes;
use crate::analysis::liveness::Liveness;
use crate::analysis::occupancy;
use crate::{BlockId, Instruction, Program, Pseudo, RegClass};

pub const PASS: PassInfo = pass!(
    "spill",
    "Where more values are live than there are registers, keeps those that are needed last in \
     VGPR lanes or in memory."
);

/// Kept free for what alignment wastes, and while spilling for addresses and for values on their
/// way between slots.
const SGPR_SLACK: i32 = 5;
const SPILLING_SLACK: i32 = 8;
/// What one instruction may need, with the slack.
const MIN_VGPRS: i32 = 24;

/// The demand counts values in vcc and in SCC, which take none of the numbered SGPRs.
const SGPRS_OUTSIDE_FILE: i32 = 3;

/// For each file that has a budget, the registers of it that spilling leaves free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slack {
    vgprs: Option<i32>,
    sgprs: Option<i32>,
}

impl Slack {
    /// The demand above which a file of `limit` registers is spilled, and that which is aimed at.
    fn threshold_and_goal(self, is_vgpr: bool, limit: i32) -> (i32, i32) {
        match if is_vgpr { self.vgprs } else { self.sgprs } {
            Some(0) if !is_vgpr => (limit + SGPRS_OUTSIDE_FILE, limit),
            Some(slack) => (limit - slack, limit - slack),
            None if is_vgpr => (limit, limit - SPILLING_SLACK),
            None => (limit - SGPR_SLACK, limit - SGPR_SLACK - SPILLING_SLACK),
        }
    }
}

pub(crate) fn file_of(is_vgpr: bool) -> BudgetFile {
    if is_vgpr { BudgetFile::Vgprs } else { BudgetFile::Sgprs }
}

/// `live` is the exact liveness where that is affordable. It is left up to date or else empty.
pub fn run(
    program: &mut Program,
    live: &mut Option<Liveness>,
    slack: Slack,
) -> Result<bool, Diagnostic> {
    let mut changed = false;
    // SGPRs come first, because spilling them takes VGPRs.
    for is_vgpr in [false, true] {
        let limit = occupancy::register_limit(program).in_file(is_vgpr);
        let (threshold, goal) = slack.threshold_and_goal(is_vgpr, limit);
        let peak = match live {
            Some(live) => live.peak.in_file(is_vgpr),
            None => Lifetimes::new(program).peak(program).in_file(is_vgpr),
        };
        if peak > threshold {
            let survey = survey::Survey::new(program);
            let victims = victims::choose(program, live.as_ref(), &survey, is_vgpr, goal);
            rewrite::rewrite(program, &survey, &victims, is_vgpr);
            check_room_for_vgprs(program)?;
            let is_needed_again = live.is_some() && !is_vgpr;
            *live = if is_needed_again { Some(Liveness::new(program)) } else { None };
            changed = true;
        }
    }
    if program.config.scratch_bytes > 0 && program.is_epilog() {
        return Err(Diagnostic::chip_limit("an epilog has no scratch memory to spill to"));
    }
    if program.config.scratch_bytes > 0 && !program.chip.sets_up_scratch {
        init_scratch(program).ok_or_else(|| {
            Diagnostic::chip_limit("scratch memory is needed, but the launch does not provide any")
        })?;
        *live = None;
        changed = true;
    }
    Ok(changed)
}

/// Lane masks have no other home than the lanes of reserved VGPRs.
fn check_room_for_vgprs(program: &Program) -> Result<(), Diagnostic> {
    // A budget is checked by trying it.
    if program.budget.vgprs.is_some() || occupancy::register_limit(program).vgprs >= MIN_VGPRS {
        return Ok(());
    }
    let mut spills = program.instructions().rev().filter(|instr| instr.is(Pseudo::Spill));
    let message = format!(
        "the shader has more lane masks and uniform values to spill than {}'s VGPRs hold",
        program.target
    );
    let error = Diagnostic::chip_limit(message)
        .with_help("each level of divergent control flow keeps a mask, so nest less deeply");
    Err(error.at(spills.find_map(|spill| program.trace.span(spill.id))))
}

/// Adds the set-up right after `p_startpgm`. None if a launch value that it needs is missing.
fn init_scratch(program: &mut Program) -> Option<()> {
    let base =
        if program.config.stage == HwStage::Compute { Arg::ScratchBase } else { Arg::RingTable };
    let operands = [program.argument(base)?.into(), program.argument(Arg::ScratchOffset)?.into()];
    let init = Instruction::new(Pseudo::InitScratch, &operands)
        .with_id(program.trace.abi("scratch set-up"));
    let init = init.defining(program.temps.make(RegClass::S2)).defining(program.temps.scc());
    program[BlockId::ENTRY].instructions.insert(1, init);
    Some(())
}
