//! The GPRs that machine code needs, where the user has written it.

use r600_isa::Alu;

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
