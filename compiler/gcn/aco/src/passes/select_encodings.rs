//! Picks the shortest encoding that each ALU instruction's registers allow.
//!
//! Most vector opcodes have a form of two words (VOP3) that takes any operands, and one of one word
//! whose second source is a VGPR, whose lane mask is vcc, and that has no modifiers. A multiply-add
//! has a short form only if it adds to its own destination or has a literal. This is also where a
//! byte or a half of a register becomes `op_sel`, SDWA or a D16 opcode.
//!
//! ```example select_encodings
//! v1: %12:v[4] = v_fma_f32 %9:v[2], %10:v[3], %11:v[4]  // 8 bytes
//! =>
//! v1: %12:v[4] = v_fmac_f32 %9:v[2], %10:v[3], %11:v[4]  // 4 bytes: v4 += v2 * v3
//! ```

use core_session::{PassInfo, pass};
use gcn_isa::{Action, Chip, Extension, Fields, Flags, Format, Opcode, Reg, Type, Valu};

use crate::legality::{self, literal};
use crate::properties::{BRANCHING, ENCODED};
use crate::sub_dword::{self, Way};
use crate::{Attributes, Extract, Half, Instruction, Operand, Program};

pub const PASS: PassInfo = pass!(
    "select_encodings",
    "Chooses one-word encodings where it can, by exchanging sources and by using the \
     accumulating and constant forms."
)
.makes(&[ENCODED])
.ends(&[BRANCHING]);

/// A multiply-add, then its forms that add to the destination, multiply by a literal, and add a
/// literal.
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
        let way = sub_dword::way(chip, instr, opcode).unwrap_or(Way::Plain);
        match opcode.format(chip) {
            // SDWA extends the short form, and takes any of its sources from any register.
            _ if way == Way::Sdwa => {}
            Format::Vop3 => shorten_multiply_add(chip, instr, opcode),
            format if format.is_short_valu() && opcode.has_vop3() => {
                let vop3 = !make_short(chip, instr, opcode);
                instr.set_valu(Valu { vop3, ..instr.valu() });
            }
            Format::Sop1 | Format::Sop2 | Format::Sopc if !instr.has(Attributes::RELOCATED) => {
                shorten_scalar(chip, instr, opcode);
            }
            _ => {}
        }
        // Only now, since an extract follows its operand when the sources are exchanged.
        sub_dword::encode(instr, way);
    }
    true
}

/// Whether the modifiers and the numbers of the registers allow a short form.
fn may_be_short(chip: &Chip, instr: &Instruction, opcode: Opcode) -> bool {
    if legality::needs_long_form(instr.valu()) {
        return false;
    }
    // GFX11's short 16-bit forms spend the top bit of a register's number on picking its half.
    let info = opcode.info();
    let names_halves =
        chip.short_forms_name_halves && info.srcs.iter().chain(info.defs).any(|ty| ty.bits() == 16);
    if !names_halves {
        return sub_dword::way(chip, instr, opcode) != Some(Way::OpSel);
    }
    if instr.operands.iter().any(|operand: &Operand| operand.has_extract() && operand.is_sgpr()) {
        return false;
    }
    let sources = instr.operands.iter().filter_map(|operand| operand.reg);
    let destination = instr.definitions.first().and_then(|result| result.reg);
    sources.chain(destination).all(|reg| reg < Reg::vgpr(128))
}

/// Exchanges the sources if that helps. False if only VOP3 will do.
fn make_short(chip: &Chip, instr: &mut Instruction, opcode: Opcode) -> bool {
    // DPP and SDWA extend the short form.
    if instr.valu().extension != Extension::None {
        return true;
    }
    let info = opcode.info();
    let writes_only_exec = opcode.has(Flags::WRITES_EXEC) && chip.cmpx_writes_only_exec;
    let implied_mask = if writes_only_exec { Reg::EXEC } else { Reg::VCC };
    let reads = instr.operands.iter().map(|operand| operand.reg).zip(info.srcs);
    let writes = instr.definitions.iter().map(|result| result.reg).zip(info.defs);
    let names_other_mask =
        reads.chain(writes).any(|(reg, &ty)| ty == Type::Mask && reg != Some(implied_mask));
    if names_other_mask || !may_be_short(chip, instr, opcode) {
        return false;
    }
    if info.format == Format::Vop1 || instr.operands[1].is_vgpr() {
        return true;
    }
    if instr.operands[0].is_vgpr()
        && let Some(commuted) = legality::commuted(chip, opcode)
    {
        instr.op = commuted.into();
        instr.operands.swap(0, 1);
        return true;
    }
    false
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
    let written = Extract::of(sub_dword::written_half(instr).unwrap_or(Half::Low));
    let addend = instr.operands[2];
    let adds_to_destination = addend.reg == instr.definitions[0].reg && addend.extract == written;
    // The second factor must be the VGPR, or else the literal where that is a factor.
    let (short, exchange_factors) = match (with_literal, is_literal) {
        _ if has_vgpr_factor && adds_to_destination => (accumulating, !is_vgpr[1]),
        (Some([_, add]), [false, false, true]) if has_vgpr_factor => (add, !is_vgpr[1]),
        (Some([multiply, _]), [false, true, false]) if is_vgpr[2] => (multiply, false),
        (Some([multiply, _]), [true, false, false]) if is_vgpr[2] => (multiply, true),
        _ => return,
    };
    instr.op = short.into();
    if exchange_factors {
        instr.operands.swap(0, 1);
    }
}

/// Moves a last operand that is a literal of 16 bits into the instruction's own word.
fn shorten_scalar(chip: &Chip, instr: &mut Instruction, opcode: Opcode) {
    if let Some(last) = instr.operands.len().checked_sub(1)
        && (last == 0 || instr.operands[0].is_sgpr())
        && let Some(value) = literal(instr, opcode, last)
        && let Some(short) = form_with_constant(instr, opcode, value)
        && short.exists_on(chip)
    {
        instr.op = short.into();
        instr.fields = Fields::Imm(value as u16);
        instr.operands.pop();
    }
}

/// The SOPK opcode that does the same, if it can hold `value`. That format names only one register.
fn form_with_constant(instr: &Instruction, opcode: Opcode, value: u32) -> Option<Opcode> {
    let fits_signed = i16::try_from(value as i32).is_ok();
    if let Action::Compare(condition) = opcode.info().action {
        let ty = opcode.info().srcs[0];
        let fits = if ty.is_signed() { fits_signed } else { u16::try_from(value).is_ok() };
        return if fits { Opcode::comparison(Format::Sopk, condition, ty) } else { None };
    }
    let in_place = instr.operands[0].reg == instr.definitions[0].reg;
    match opcode {
        _ if !fits_signed => None,
        Opcode::s_mov_b32 => Some(Opcode::s_movk_i32),
        Opcode::s_mul_i32 if in_place => Some(Opcode::s_mulk_i32),
        // Its SCC is the signed overflow and not the carry, so that must be unused.
        Opcode::s_add_i32 | Opcode::s_add_u32 if in_place && instr.definitions[1].dead => {
            Some(Opcode::s_addk_i32)
        }
        _ => None,
    }
}
