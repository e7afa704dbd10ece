//! Lowers the demand for registers to what the chip has, and sets up scratch memory if anything uses it.
//!
//! A spilled value is saved once, where it is defined, and reloaded before each later use. SGPRs are saved in the
//! lanes of reserved VGPRs, and then VGPRs in scratch memory.

mod rewrite;
mod slots;
mod victims;

use base::executable::gcn::{Arg, HwStage};
use base::{Diagnostic, PassInfo, pass};
use gcn_isa::GfxLevel;

use crate::analysis::liveness::Liveness;
use crate::analysis::occupancy;
use crate::{Instruction, Program, Pseudo, RegClass};

pub const PASS: PassInfo = pass!(
    "spill",
    "Where more values are live than there are registers, keeps those that are needed last in VGPR lanes or in memory."
);

/// Kept free for what alignment wastes, and while spilling for addresses and for values on their way between slots.
const SGPR_SLACK: i32 = 5;
const SPILLING_SLACK: i32 = 8;

/// Keeps `live` up to date.
pub fn run(program: &mut Program, live: &mut Liveness) -> Result<bool, Diagnostic> {
    let mut changed = false;
    for is_vgpr in [false, true] {
        let limit = occupancy::register_limit(program).in_file(is_vgpr) - if is_vgpr { 0 } else { SGPR_SLACK };
        let peak = live.peak.in_file(is_vgpr);
        if peak > limit {
            let survey = victims::Survey::new(program, live);
            let spilled_from = victims::choose(program, live, &survey, is_vgpr, limit - SPILLING_SLACK);
            rewrite::rewrite(program, &survey, &spilled_from, is_vgpr, peak);
            *live = Liveness::new(program);
            changed = true;
        }
    }
    if program.config.scratch_bytes > 0 && program.level() < GfxLevel::Gfx11 {
        init_scratch(program)
            .ok_or_else(|| Diagnostic::error("scratch memory is needed, but the launch does not provide any"))?;
        *live = Liveness::new(program);
        changed = true;
    }
    Ok(changed)
}

fn init_scratch(program: &mut Program) -> Option<()> {
    let base = if program.config.stage == HwStage::Compute { Arg::ScratchBase } else { Arg::RingTable };
    let operands = [program.argument(base)?.into(), program.argument(Arg::ScratchOffset)?.into()];
    let init = Instruction::new(Pseudo::InitScratch, &operands).with_id(program.trace.abi("scratch set-up"));
    let init = init.defining(program.temps.make(RegClass::S2)).defining(program.temps.scc());
    program.blocks[0].instructions.insert(1, init);
    Some(())
}
