//! Which operands an instruction can be encoded with.
//!
//! The IR does not say which encoding an instruction has. It is legal if some encoding fits, perhaps with its first two
//! sources exchanged; `select_encodings` picks one once registers are known.

use gcn_isa::{Chip, Extension, Flags, Format, Opcode, Reg, Type, Valu};
use smallvec::SmallVec;

use crate::{Instruction, Operand, Value};

/// What one operand position takes, whatever the others hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Vgpr,
    Sgpr,
    SgprOrInline,
    /// An SGPR or any constant.
    Scalar,
    /// Any register or an inline constant.
    NoLiteral,
    Any,
}

pub fn source_type(opcode: Opcode, index: usize) -> Type {
    opcode.info().srcs.get(index).copied().unwrap_or(Type::B32)
}

pub fn slot(chip: &Chip, instr: &Instruction, opcode: Opcode, index: usize) -> Slot {
    if matches!(instr.operands[index].reg, Some(Reg::SCC | Reg::M0)) {
        return Slot::Scalar;
    }
    match (opcode.info().format, index) {
        _ if index >= instr.own_operands().len() => Slot::Scalar,
        // The arguments of an epilog, which the words do not name.
        (_, 1..) if opcode == Opcode::s_setpc_b64 => Slot::Any,
        (Format::Sopk | Format::Smem, _) => Slot::Sgpr,
        (Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopp, _) => Slot::Scalar,
        (Format::Mubuf | Format::Mtbuf, 0) | (Format::Mimg, 0 | 1) => Slot::Sgpr,
        (Format::Mubuf | Format::Mtbuf, 2) => Slot::SgprOrInline,
        (Format::Flat | Format::Global | Format::Scratch, 1) => Slot::Sgpr,
        (Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 | Format::Vop3p, _) => {
            valu_slot(chip, instr, opcode, index)
        }
        _ => Slot::Vgpr,
    }
}

fn valu_slot(chip: &Chip, instr: &Instruction, opcode: Opcode, index: usize) -> Slot {
    use Opcode::*;
    let sources = opcode.info().srcs.len();
    match (opcode, index) {
        _ if index >= sources || (opcode.has(Flags::TIED) && index + 1 == sources) => Slot::Vgpr,
        _ if source_type(opcode, index) == Type::Mask => Slot::Sgpr,
        (
            v_readfirstlane_b32 | v_readlane_b32 | v_permlane16_b32 | v_permlanex16_b32
            | v_permlane64_b32,
            0,
        ) => Slot::Vgpr,
        (v_readlane_b32 | v_writelane_b32, _) => Slot::SgprOrInline,
        (v_permlane16_b32 | v_permlanex16_b32, _) => Slot::Scalar,
        _ => match instr.valu().extension {
            Extension::None => Slot::Any,
            Extension::Sdwa(_) if chip.sdwa_takes_scalars => Slot::NoLiteral,
            _ => Slot::Vgpr,
        },
    }
}

/// A constant as the machine operand of type `ty`. Only small 64-bit integers have one.
pub fn encode_constant(operand: Operand, ty: Type) -> Option<gcn_isa::Operand> {
    match operand.value {
        Value::Constant(bits) => gcn_isa::Operand::constant(bits.into(), ty),
        Value::WideConstant(value) if value >= 0 => gcn_isa::Operand::constant(value as u64, ty),
        Value::WideConstant(value) => gcn_isa::Operand::inline(i64::from(value) as u64, Type::B64),
        _ => None,
    }
}

/// The word that an operand adds after the instruction.
pub fn literal(instr: &Instruction, opcode: Opcode, index: usize) -> Option<u32> {
    let operand = instr.operands[index];
    match encode_constant(operand, source_type(opcode, index)) {
        Some(gcn_isa::Operand::Literal(word)) if operand.reg.is_none() => Some(word),
        _ => None,
    }
}

pub fn fits_slot(chip: &Chip, instr: &Instruction, opcode: Opcode, index: usize) -> bool {
    let operand = instr.operands[index];
    let slot = slot(chip, instr, opcode, index);
    match operand.value {
        Value::Label(_) => true,
        Value::Undefined(_) => is_optional(opcode, index),
        Value::Temp(_) | Value::Register(_) if operand.is_vgpr() => {
            matches!(slot, Slot::Vgpr | Slot::NoLiteral | Slot::Any)
        }
        Value::Temp(_) | Value::Register(_) => slot != Slot::Vgpr,
        Value::Constant(_) | Value::WideConstant(_) => {
            match encode_constant(operand, source_type(opcode, index)) {
                Some(gcn_isa::Operand::Literal(_)) => matches!(slot, Slot::Scalar | Slot::Any),
                Some(_) => !matches!(slot, Slot::Vgpr | Slot::Sgpr),
                None => false,
            }
        }
    }
}

fn is_optional(opcode: Opcode, index: usize) -> bool {
    match opcode.info().format {
        Format::Exp => true,
        Format::Smem | Format::Mubuf | Format::Mtbuf | Format::Flat | Format::Global => index == 1,
        Format::Scratch => index <= 1,
        Format::Mimg => index == 1 || index == 2,
        _ => false,
    }
}

pub fn is_legal(chip: &Chip, instr: &Instruction) -> bool {
    let Some(opcode) = instr.opcode() else { return true };
    (0..instr.operands.len()).all(|index| fits_slot(chip, instr, opcode, index))
        && shares_legally(chip, instr, opcode)
}

/// Whether the operands together stay within the one literal and the constant bus.
pub fn shares_legally(chip: &Chip, instr: &Instruction, opcode: Opcode) -> bool {
    let mut found: Option<(usize, u32)> = None;
    let mut scalars = SmallVec::<[(Value, Option<Reg>); 4]>::new();
    for (index, operand) in instr.own_operands().iter().enumerate() {
        if let Some(word) = literal(instr, opcode, index) {
            // A short encoding has one place for a literal; a long one may use it several times.
            let repeats = opcode.info().format.is_salu() || chip.vop3_takes_literal;
            if found.is_some_and(|(_, earlier)| earlier != word || !repeats) {
                return false;
            }
            found = Some((index, word));
        } else if operand.is_sgpr() && !scalars.contains(&(operand.value, operand.reg)) {
            scalars.push((operand.value, operand.reg));
        }
    }
    if !opcode.info().format.is_valu() {
        return true;
    }
    if opcode == Opcode::v_writelane_b32 && instr.operands[1].reg == Some(Reg::M0) {
        return true;
    }
    let is_wide_shift =
        matches!(opcode, Opcode::v_lshlrev_b64 | Opcode::v_lshrrev_b64 | Opcode::v_ashrrev_i64);
    let limit = if is_wide_shift { 1 } else { usize::from(chip.constant_bus_limit) };
    scalars.len() + usize::from(found.is_some()) <= limit
        && found.is_none_or(|(index, _)| {
            chip.vop3_takes_literal || short_form_holds(chip, instr, opcode, index)
        })
}

/// Whether a one-word encoding can have the literal that is operand `index`.
fn short_form_holds(chip: &Chip, instr: &Instruction, opcode: Opcode, index: usize) -> bool {
    let is_vgpr = |index: usize| instr.operands.get(index).is_none_or(|operand| operand.is_vgpr());
    match (opcode, index) {
        _ if needs_long_form(instr.valu()) => false,
        _ if opcode.has(Flags::LITERAL_1 | Flags::LITERAL_2) => true,
        (Opcode::v_mad_f32 | Opcode::v_mad_f16, 2) => is_vgpr(0) || is_vgpr(1),
        (Opcode::v_mad_f32 | Opcode::v_mad_f16, _) => is_vgpr(2),
        _ if !opcode.format(chip).is_short_valu() => false,
        (_, 0) => is_vgpr(1),
        (_, 1) => is_vgpr(0) && commuted(chip, opcode).is_some(),
        _ => false,
    }
}

/// Whether a modifier is set that the one-word encodings have no room for.
pub fn needs_long_form(valu: Valu) -> bool {
    valu.extension == Extension::None
        && (valu.neg | valu.abs | valu.opsel | valu.omod != 0 || valu.clamp)
}

pub fn commuted(chip: &Chip, opcode: Opcode) -> Option<Opcode> {
    opcode.commuted().filter(|other| other.exists_on(chip))
}

/// Whether only a short encoding fits, so that any lane mask that it reads or writes must be vcc.
pub fn needs_vcc(chip: &Chip, instr: &Instruction) -> bool {
    let Some(opcode) = instr.opcode().filter(|opcode| opcode.info().format.is_short_valu()) else {
        return false;
    };
    let has_literal =
        || (0..instr.operands.len()).any(|index| literal(instr, opcode, index).is_some());
    instr.valu().extension != Extension::None || (!chip.vop3_takes_literal && has_literal())
}
