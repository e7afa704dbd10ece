//! How an instruction reaches a byte or a half of a register.
//!
//! The IR says only what is meant: an operand has an [`Extract`], and a result may have a class of
//! half a register. The chips have three ways to encode that, and each fits only some opcodes:
//!
//! | Way | Reaches | Where |
//! |---|---|---|
//! | `op_sel` | The high half of a 16-bit operand | Packed and three-source opcodes from GFX9 on, all 16-bit ones from GFX11 on |
//! | SDWA | Any byte or half, of an operand of any size | One-word opcodes without a literal, before GFX11 |
//! | D16 | Either half, in a load or a store | From GFX9 on |

use gcn_isa::{
    Action, Chip, Data, Extension, Flags, Format, Narrow, Opcode, Sdwa, Select, Type, Unused,
};

use crate::legality::{literal, source_type};
use crate::{Extract, Half, Instruction, Operand, Pseudo};

/// The bit of `op_sel` that is for the result.
const OPSEL_RESULT: u8 = 1 << 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// The instruction needs nothing special.
    Plain,
    OpSel,
    Sdwa,
    /// With the opcode that it becomes.
    D16(Opcode),
}

/// The half of a register that the instruction writes, if not a whole one.
pub fn written_half(instr: &Instruction) -> Option<Half> {
    instr.definitions.first()?.class().half()
}

/// Whether it computes two 16-bit results side by side.
pub fn is_packed(opcode: Opcode) -> bool {
    let info = opcode.info();
    info.format == Format::Vop3p && matches!(info.defs, [Type::PkF16 | Type::PkI16])
}

/// Whether all but the low 16 bits of operand `index` are ignored.
pub fn reads_16_bits(instr: &Instruction, index: usize) -> bool {
    let Some(opcode) = instr.opcode() else { return instr.is(Pseudo::Pack) };
    let info = opcode.info();
    if index >= info.srcs.len() {
        return false;
    }
    if let Action::Store(Data::Small(_)) = info.action {
        return index + 1 == info.srcs.len();
    }
    let valu = instr.valu();
    let has = |mask: u8| mask >> index & 1 != 0;
    if opcode.has(Flags::MIX) {
        has(valu.opsel_hi) && !has(valu.opsel)
    } else if is_packed(opcode) {
        !has(valu.opsel | valu.opsel_hi)
    } else {
        instr.is_valu() && info.srcs[index].bits() == 16 && !has(valu.opsel)
    }
}

/// Whether the instruction's extracts and its result's class can be encoded or lowered.
pub fn is_legal(chip: &Chip, instr: &Instruction) -> bool {
    match instr.opcode() {
        Some(opcode) => way(chip, instr, opcode).is_some(),
        None if instr.is(Pseudo::Pack) => picks_only_high_halves(instr),
        None => !instr.operands.iter().any(|operand| operand.has_extract()),
    }
}

/// None if there is no way.
pub fn way(chip: &Chip, instr: &Instruction, opcode: Opcode) -> Option<Way> {
    let has_extract = instr.operands.iter().any(|operand| operand.has_extract());
    let written = written_half(instr);
    if !has_extract && written.is_none() {
        return Some(Way::Plain);
    }
    if !opcode.info().format.is_valu() {
        return d16_opcode(chip, instr, opcode).map(Way::D16);
    }
    let is_encoded = matches!(instr.valu().extension, Extension::Sdwa(_));
    if is_encoded && !has_extract {
        return Some(Way::Plain);
    }
    let extracts_constant = |operand: &Operand| operand.has_extract() && operand.is_constant();
    if is_encoded || instr.crosses_lanes() || instr.operands.iter().any(extracts_constant) {
        return None;
    }

    let writes_16_bits = opcode.info().defs.first().is_some_and(|ty| ty.bits() == 16);
    let keeps_the_rest = written.is_none() || writes_16_bits && opcode.keeps_other_half(chip);
    if keeps_the_rest && !has_extract && written == Some(Half::Low) {
        return Some(Way::Plain);
    }
    let has_opsel = opcode.info().format == Format::Vop3p || opcode.picks_halves(chip);
    if keeps_the_rest && has_opsel && picks_only_high_halves(instr) {
        return Some(Way::OpSel);
    }
    fits_sdwa(chip, instr, opcode).then_some(Way::Sdwa)
}

fn picks_only_high_halves(instr: &Instruction) -> bool {
    instr.operands.iter().enumerate().all(|(index, operand)| {
        !operand.has_extract()
            || operand.extract == Extract::HIGH_HALF && reads_16_bits(instr, index)
    })
}

fn fits_sdwa(chip: &Chip, instr: &Instruction, opcode: Opcode) -> bool {
    let valu = instr.valu();
    let is_comparison = opcode.info().format == Format::Vopc;
    // GFX9 gave the extension word a scale, and a comparison's clamp bit to its mask.
    let has_room_for_modifiers =
        (valu.omod == 0 || chip.sdwa_takes_scalars) && !(is_comparison && valu.clamp);
    let fits = |(index, operand): (usize, &Operand)| {
        let ty = source_type(opcode, index);
        if ty == Type::Mask {
            return !operand.has_extract();
        }
        let can_sign_extend = !ty.is_float() && opcode != Opcode::v_cndmask_b32;
        (operand.is_vgpr() || chip.sdwa_takes_scalars && literal(instr, opcode, index).is_none())
            && (can_sign_extend || !operand.extract.sign_extends)
    };
    opcode.has_sdwa(chip)
        && !opcode.has(Flags::TIED)
        && has_room_for_modifiers
        && instr.operands.iter().enumerate().all(fits)
}

/// The load into one half of a register, or the store from the high one.
fn d16_opcode(chip: &Chip, instr: &Instruction, opcode: Opcode) -> Option<Opcode> {
    let info = opcode.info();
    let flags = match (info.action, written_half(instr)) {
        (Action::Load(Data::Small(Narrow::I16)), _) => return None,
        (Action::Load(Data::Small(_)), Some(Half::Low)) => Flags::D16 | Flags::MERGES,
        (Action::Load(Data::Small(_)), Some(Half::High)) => Flags::D16_HI | Flags::MERGES,
        (Action::Store(Data::Small(_)), None) => Flags::D16_HI,
        _ => return None,
    };
    if !picks_only_high_halves(instr) {
        return None;
    }
    Opcode::ALL.iter().copied().find(|other| {
        let theirs = other.info();
        (theirs.format, theirs.action, theirs.flags) == (info.format, info.action, flags)
            && other.exists_on(chip)
    })
}

/// Moves the extracts and the result's half into the instruction's opcode and fields.
pub fn encode(instr: &mut Instruction, way: Way) {
    match way {
        Way::Plain => return,
        Way::OpSel => encode_opsel(instr),
        Way::Sdwa => encode_sdwa(instr),
        Way::D16(opcode) => instr.op = opcode.into(),
    }
    for operand in &mut instr.operands {
        operand.extract = Extract::NONE;
    }
}

fn encode_opsel(instr: &mut Instruction) {
    let mut valu = instr.valu();
    for (index, operand) in instr.operands.iter().enumerate() {
        let bit = u8::from(operand.has_extract()) << index;
        valu.opsel |= bit;
        if instr.opcode().is_some_and(is_packed) {
            valu.opsel_hi |= bit;
        }
    }
    if written_half(instr) == Some(Half::High) {
        if instr.has_flag(Flags::MIX) {
            instr.op = Opcode::v_fma_mixhi_f16.into();
        } else {
            valu.opsel |= OPSEL_RESULT;
        }
    }
    instr.set_valu(valu);
}

fn encode_sdwa(instr: &mut Instruction) {
    let extracts =
        [0, 1].map(|index| instr.operands.get(index).map_or(Extract::NONE, |it| it.extract));
    let (dst, dst_unused) = match written_half(instr) {
        None => (Select::Dword, Unused::Pad),
        Some(Half::Low) => (Select::Word0, Unused::Preserve),
        Some(Half::High) => (Select::Word1, Unused::Preserve),
    };
    let mut valu = instr.valu();
    valu.extension = Extension::Sdwa(Sdwa {
        src: extracts.map(|extract| extract.select),
        sign_extend: extracts.map(|extract| extract.sign_extends),
        dst,
        dst_unused,
    });
    instr.set_valu(valu);
}
