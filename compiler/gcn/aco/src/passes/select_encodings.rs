//! Picks the shortest encoding that each ALU instruction's registers allow.

use core_session::{PassInfo, pass};
use gcn_isa::{Action, Chip, Extension, Fields, Flags, Format, Opcode, Reg, Type, Valu};

use crate::legality::{self, literal};
use crate::{Attributes, Instruction, Program};

pub const PASS: PassInfo = pass!(
    "select_encodings",
    "Chooses one-word encodings where it can, by exchanging sources and by using the accumulating and constant forms."
);

/// A multiply-add, then its forms that add to the destination, multiply by a literal, and add a literal.
const MULTIPLY_ADDS: [(Opcode, Opcode, Option<[Opcode; 2]>); 5] = {
    use Opcode::*;
    [
        (v_mad_f32, v_mac_f32, Some([v_madmk_f32, v_madak_f32])),
        (v_fma_f32, v_fmac_f32, Some([v_fmamk_f32, v_fmaak_f32])),
        (v_mad_f16, v_mac_f16, Some([v_madmk_f16, v_madak_f16])),
        (v_fma_f16, v_fmac_f16, Some([v_fmamk_f16, v_fmaak_f16])),
        (v_fma_legacy_f32, v_fmac_legacy_f32, None),
    ]
};

pub fn run(program: &mut Program) -> bool {
    let chip = program.chip;
    for instr in program.instructions_mut() {
        let Some(opcode) = instr.opcode() else { continue };
        match opcode.format(chip) {
            Format::Vop3 => shorten_multiply_add(chip, instr, opcode),
            format if format.is_short_valu() && opcode.has_vop3() => {
                let vop3 = !make_short(chip, instr, opcode);
                instr.set_valu(Valu { vop3, ..instr.valu() });
            }
            Format::Sop1 | Format::Sop2 | Format::Sopc if !instr.has(Attributes::RELOCATED) => {
                shorten_scalar(instr, opcode);
            }
            _ => {}
        }
    }
    true
}

/// GFX11's short 16-bit forms spend the top bit of a register's number on picking its half.
fn may_be_short(chip: &Chip, instr: &Instruction, opcode: Opcode) -> bool {
    let info = opcode.info();
    let has_halves = || {
        chip.short_forms_name_halves && info.srcs.iter().chain(info.defs).any(|ty| ty.bits() == 16)
    };
    let mut registers = instr
        .operands
        .iter()
        .map(|operand| operand.reg)
        .chain([instr.definitions.first().and_then(|result| result.reg)]);
    !(legality::needs_long_form(instr.valu())
        || (registers.any(|reg| reg >= Some(Reg::vgpr(128))) && has_halves()))
}

/// False if only VOP3 will do.
fn make_short(chip: &Chip, instr: &mut Instruction, opcode: Opcode) -> bool {
    if instr.valu().extension != Extension::None {
        return true;
    }
    let info = opcode.info();
    let reads = instr.operands.iter().map(|operand| operand.reg).zip(info.srcs);
    let writes = instr.definitions.iter().map(|result| result.reg).zip(info.defs);
    let implied = if opcode.has(Flags::WRITES_EXEC) && chip.cmpx_writes_only_exec {
        Reg::EXEC
    } else {
        Reg::VCC
    };
    if !may_be_short(chip, instr, opcode)
        || reads.chain(writes).any(|(reg, &ty)| ty == Type::Mask && reg != Some(implied))
    {
        return false;
    }
    if info.format == Format::Vop1 || instr.operands[1].is_vgpr() {
        return true;
    }
    let Some(commuted) = legality::commuted(chip, opcode).filter(|_| instr.operands[0].is_vgpr())
    else {
        return false;
    };
    instr.op = commuted.into();
    instr.operands.swap(0, 1);
    true
}

fn shorten_multiply_add(chip: &Chip, instr: &mut Instruction, opcode: Opcode) {
    let Some(&(_, accumulating, with_literal)) = MULTIPLY_ADDS.iter().find(|row| row.0 == opcode)
    else {
        return;
    };
    if !accumulating.exists_on(chip) || !may_be_short(chip, instr, opcode) || instr.is_dpp() {
        return;
    }
    let is_literal = [0, 1, 2].map(|index| literal(instr, opcode, index).is_some());
    let is_vgpr = [0, 1, 2].map(|index| instr.operands[index].is_vgpr());
    let has_vgpr_factor = is_vgpr[0] || is_vgpr[1];
    let (short, exchange) = match (with_literal, is_literal) {
        _ if has_vgpr_factor && instr.operands[2].reg == instr.definitions[0].reg => {
            (accumulating, !is_vgpr[1])
        }
        (Some([_, add]), [false, false, true]) if has_vgpr_factor => (add, !is_vgpr[1]),
        (Some([multiply, _]), [first, second, false]) if first != second && is_vgpr[2] => {
            (multiply, first)
        }
        _ => return,
    };
    instr.op = short.into();
    if exchange {
        instr.operands.swap(0, 1);
    }
}

/// Moves a literal that fits 16 bits into the instruction's own word.
fn shorten_scalar(instr: &mut Instruction, opcode: Opcode) -> Option<()> {
    let last = instr.operands.len().checked_sub(1)?;
    let value =
        literal(instr, opcode, last).filter(|_| last == 0 || instr.operands[0].is_sgpr())?;
    let in_place = instr.operands[0].reg == instr.definitions[0].reg;
    let mut fits = i16::try_from(value as i32).is_ok();
    let short = match (opcode, opcode.info().action) {
        (Opcode::s_mov_b32, _) => Opcode::s_movk_i32,
        (Opcode::s_mul_i32, _) if in_place => Opcode::s_mulk_i32,
        (Opcode::s_add_i32 | Opcode::s_add_u32, _) if in_place && instr.definitions[1].dead => {
            Opcode::s_addk_i32
        }
        (_, Action::Compare(holds)) => {
            let ty = opcode.info().srcs[0];
            fits = if ty.is_signed() { fits } else { value <= 0xffff };
            Opcode::comparison(Format::Sopk, holds, ty)?
        }
        _ => return None,
    };
    if fits {
        (instr.op, instr.fields) = (short.into(), Fields::Imm(value as u16));
        instr.operands.pop();
    }
    Some(())
}
