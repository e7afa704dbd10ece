//! What machine code that the user has written needs of the hardware: GPRs and stack entries.

use r600_isa::{Alu, AluClauseOp, CfKind, CfOp};

use crate::ir::{Op, Program};

/// The GPRs that a wave needs even if `code` does not name them: those that the hardware and the
/// fetch shader fill, and the arrays of `original` if `code` may index them.
pub fn unnamed_gprs(original: &Program, code: &r600_isa::Program) -> u32 {
    let regs = &original.regs;
    let mut gprs: Vec<u8> = original.config.preloads.iter().map(|preload| preload.gpr).collect();
    for call in original.instrs().filter(|instr| matches!(instr.op, Op::CallFetch)) {
        gprs.extend(call.dsts.iter().flatten().filter_map(|&reg| regs[reg].gpr));
    }
    let is_relative = |alu: &Alu| alu.dst_relative || alu.sources().iter().any(|src| src.relative);
    if code.alu_groups().flat_map(|group| &group.instrs).any(is_relative) {
        gprs.extend(regs.all().filter(|&reg| regs[reg].indexed).filter_map(|reg| regs[reg].gpr));
    }
    u32::from(gprs.into_iter().max().unwrap_or(0)) + 1
}

/// Control flow nests, so the instructions in their order show how deep the stack gets. A `JUMP` or
/// an `ELSE` pops only in place of a pop that it skips.
pub fn stack_entries(code: &r600_isa::Program) -> u32 {
    let mut loops = 0_u32;
    let mut pushes = 0_u32;
    let mut most = 0;
    for cf in &code.cf {
        match &cf.kind {
            CfKind::Alu(clause) => match clause.op {
                AluClauseOp::AluPushBefore => pushes += 1,
                AluClauseOp::AluPopAfter => pushes = pushes.saturating_sub(1),
                AluClauseOp::AluPop2After => pushes = pushes.saturating_sub(2),
                _ => {}
            },
            CfKind::Flow(flow) => match flow.op {
                CfOp::Push => pushes += 1,
                CfOp::Pop => pushes = pushes.saturating_sub(flow.pop_count.into()),
                CfOp::LoopStart | CfOp::LoopStartDx10 | CfOp::LoopStartNoAl => loops += 1,
                CfOp::LoopEnd => loops = loops.saturating_sub(1),
                CfOp::Call | CfOp::CallFs => most = most.max(1),
                _ => {}
            },
            _ => {}
        }
        if loops + pushes > 0 {
            most = most.max(code.chip.stack_entries(loops, pushes));
        }
    }
    most
}
