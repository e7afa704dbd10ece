//! The hazards of GFX8 and GFX9, each of which needs a number of wait states.

use gcn_isa::{Fields, Format, Hazard, Opcode, Reg};

use super::{Past, Remedy, Verdict, overlap, writes_any};
use crate::{Instruction, Operand};

pub(super) fn remedy(past: &Past, instr: &Instruction) -> Option<Remedy> {
    let valu_writes =
        |operand: Operand| move |earlier: &Instruction| earlier.is_valu() && writes_any(earlier, &operand.range());
    let salu_writes_m0 = |earlier: &Instruction| earlier.is_salu() && earlier.writes(Reg::M0);
    let mut missing = 0;
    let mut check = |hazard, trigger: &dyn Fn(&Instruction) -> bool| {
        missing = missing_wait_states(past, hazard, trigger).max(missing)
    };
    if instr.is_vmem() {
        let scalars = instr.operands.iter().filter(|operand| operand.is_sgpr());
        scalars.for_each(|&operand| check(Hazard::ValuSgprThenVmem, &valu_writes(operand)));
    }
    if instr.is_dpp() {
        check(Hazard::ValuVgprThenDpp, &valu_writes(instr.operands[0]));
        check(Hazard::ValuExecThenDpp, &valu_writes(past.program.wave.exec()));
    }
    match instr.opcode()? {
        Opcode::v_readlane_b32 | Opcode::v_writelane_b32 => {
            check(Hazard::ValuSgprThenLaneSelect, &valu_writes(instr.operands[1]));
        }
        Opcode::s_sendmsg => check(Hazard::SaluM0ThenMessage, &salu_writes_m0),
        opcode if opcode.info().format == Format::Vintrp => check(Hazard::SaluM0ThenInterp, &salu_writes_m0),
        _ => {}
    }
    if instr.is_valu() {
        let overwrites = |data: Operand| instr.definitions.iter().any(|result| overlap(result.range(), &data.range()));
        check(Hazard::WideStoreThenOverwrite, &|earlier| wide_store_data(earlier).is_some_and(overwrites));
    }
    (missing > 0).then(|| Remedy::before(Instruction::immediate(Opcode::s_nop, u16::from(missing) - 1)))
}

fn wide_store_data(instr: &Instruction) -> Option<Operand> {
    let index = match instr.format().filter(|_| instr.writes_memory())? {
        Format::Mubuf | Format::Mtbuf if !instr.operands[2].is_sgpr() => 3,
        Format::Mimg | Format::Flat | Format::Global | Format::Scratch => 2,
        _ => return None,
    };
    instr.operands.get(index).copied().filter(|data| data.size() > 2)
}

fn missing_wait_states(past: &Past, hazard: Hazard, trigger: &dyn Fn(&Instruction) -> bool) -> u8 {
    let needed = hazard.info().wait_states;
    if !past.program.chip.has_hazard(hazard) {
        return 0;
    }
    let mut missing = 0;
    let is_complete = past.search(needed, |left, earlier| {
        if trigger(earlier) {
            missing = missing.max(*left);
            return Verdict::Settled;
        }
        let states = match earlier.fields {
            Fields::Imm(extra) if earlier.is(Opcode::s_nop) => extra as u8 + 1,
            _ => 1,
        };
        *left = left.saturating_sub(states);
        if *left == 0 { Verdict::Settled } else { Verdict::Harmless }
    });
    if is_complete { missing } else { needed }
}
