//! Which operands an instruction can be encoded with.
//!
//! The IR does not say which encoding an instruction has. It is legal if some encoding fits,
//! perhaps with its first two sources exchanged; `select_encodings` picks one once registers are
//! known.
//!
//! Each operand must fit its own [`Slot`]. Together they must also share two things. An instruction
//! has room for one *literal*, a constant in a word of its own; small integers and a few floats are
//! *inline* and need none. And a vector instruction gets its SGPRs and its literal over the
//! *constant bus*, which carries one value on GCN and two on RDNA.

use gcn_isa::{Chip, Extension, Flags, Format, Opcode, Reg, Type, Valu};
use smallvec::SmallVec;

use crate::sub_dword::{self, Way};
use crate::{Instruction, Operand, Value};

/// What one operand position takes, whatever the others hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Vgpr,
    Sgpr,
    SgprOrInline,
    SgprOrZero,
    /// An SGPR or any constant.
    Scalar,
    /// Any register or an inline constant.
    NoLiteral,
    Any,
}

/// Whether the IR may use `opcode` for this chip. Where scratch instructions are missing,
/// `lower_to_hw_instr` makes buffer accesses of them.
pub fn is_available(chip: &Chip, opcode: Opcode) -> bool {
    opcode.exists_on(chip) || opcode.info().format == Format::Scratch
}

/// GFX8's 32-bit additions and subtractions always write a carry.
pub fn with_carry_if_needed(chip: &Chip, opcode: Opcode) -> Opcode {
    match opcode {
        _ if opcode.exists_on(chip) => opcode,
        Opcode::v_add_u32 => Opcode::v_add_co_u32,
        Opcode::v_sub_u32 => Opcode::v_sub_co_u32,
        Opcode::v_subrev_u32 => Opcode::v_subrev_co_u32,
        _ => opcode,
    }
}

/// An operand that the opcode does not list, such as SCC or m0, counts as one dword.
pub fn source_type(opcode: Opcode, index: usize) -> Type {
    opcode.info().srcs.get(index).copied().unwrap_or(Type::B32)
}

pub fn slot(chip: &Chip, instr: &Instruction, opcode: Opcode, index: usize) -> Slot {
    // Later passes get these operands into SCC, m0 or exec, from any scalar.
    let is_hidden = matches!(instr.operands[index].reg, Some(Reg::SCC | Reg::M0));
    if is_hidden || index >= instr.own_operands().len() {
        return Slot::Scalar;
    }
    match (opcode.info().format, index) {
        // The arguments of an epilog, which the words do not name.
        (_, 1..) if opcode == Opcode::s_setpc_b64 => Slot::Any,
        (Format::Sopk | Format::Smem, _) => Slot::Sgpr,
        // The old value of the destination.
        (Format::Sop2, 2) if opcode.has(Flags::TIED) => Slot::Sgpr,
        (Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopp, _) => Slot::Scalar,
        // The descriptors of a buffer, an image and a sampler.
        (Format::Mubuf | Format::Mtbuf, 0) | (Format::Mimg, 0 | 1) => Slot::Sgpr,
        // The part of an address that all lanes share.
        (Format::Mubuf | Format::Mtbuf, 2) if chip.buffer_soffset_takes_constants => {
            Slot::SgprOrInline
        }
        (Format::Mubuf | Format::Mtbuf, 2) => Slot::SgprOrZero,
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
    let is_accumulator = opcode.has(Flags::TIED) && index + 1 == sources;
    // Both of these are the old value of the destination.
    if is_accumulator || index >= sources {
        return Slot::Vgpr;
    }
    if source_type(opcode, index) == Type::Mask {
        return Slot::Sgpr;
    }
    match (opcode, index) {
        _ if opcode.class() == gcn_isa::Class::Matrix => Slot::Vgpr,
        // The value whose lanes are read.
        (v_readfirstlane_b32 | v_readlane_b32, 0) => Slot::Vgpr,
        (v_permlane16_b32 | v_permlanex16_b32 | v_permlane64_b32, 0) => Slot::Vgpr,
        // The numbers of the lanes, and the value that is written to one.
        (v_readlane_b32 | v_writelane_b32, _) => Slot::SgprOrInline,
        (v_permlane16_b32 | v_permlanex16_b32, _) => Slot::Scalar,
        _ if opcode.is_pseudo_scalar() => Slot::Scalar,
        _ => match instr.valu().extension {
            Extension::None => Slot::Any,
            Extension::Sdwa(_) if chip.sdwa_takes_scalars => Slot::NoLiteral,
            _ => Slot::Vgpr,
        },
    }
}

/// A constant as the machine operand of type `ty`. Of 64 bits, only a few have one.
pub fn encode_constant(operand: Operand, ty: Type) -> Option<gcn_isa::Operand> {
    match operand.value {
        Value::Constant(bits) => gcn_isa::Operand::constant(bits.into(), ty),
        Value::DoubleConstant(high) => gcn_isa::Operand::inline(u64::from(high) << 32, ty),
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

/// Whether operand `index` is legal on its own.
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
        Value::Constant(_) | Value::WideConstant(_) | Value::DoubleConstant(_) => {
            match encode_constant(operand, source_type(opcode, index)) {
                Some(gcn_isa::Operand::Literal(_)) => matches!(slot, Slot::Scalar | Slot::Any),
                Some(inline) if slot == Slot::SgprOrZero => inline == gcn_isa::Operand::ZERO,
                Some(_) => !matches!(slot, Slot::Vgpr | Slot::Sgpr),
                None => false,
            }
        }
    }
}

/// Whether the encoding can leave the operand out.
fn is_optional(opcode: Opcode, index: usize) -> bool {
    match opcode.info().format {
        Format::Exp => true,
        Format::Smem | Format::Mubuf | Format::Mtbuf | Format::Flat | Format::Global => index == 1,
        Format::Scratch => index <= 1,
        Format::Mimg => index == 1 || index == 2,
        _ => false,
    }
}

/// Whether some encoding has these operands. Any registers will do for a pseudo-instruction.
pub fn is_legal(chip: &Chip, instr: &Instruction) -> bool {
    if !sub_dword::is_legal(chip, instr) {
        return false;
    }
    let Some(opcode) = instr.opcode() else { return true };
    (0..instr.operands.len()).all(|index| fits_slot(chip, instr, opcode, index))
        && shares_legally(chip, instr, opcode)
}

/// Whether the operands together stay within the one literal and the constant bus.
pub fn shares_legally(chip: &Chip, instr: &Instruction, opcode: Opcode) -> bool {
    let format = opcode.info().format;
    // A short vector encoding has one place for a literal; the others may use it several times.
    let literal_may_repeat = format.is_salu() || chip.vop3_takes_literal;
    // The index of an operand that is the literal, and its word.
    let mut found_literal: Option<(usize, u32)> = None;
    let mut distinct_sgprs = SmallVec::<[(Value, Option<Reg>); 4]>::new();
    for (index, operand) in instr.own_operands().iter().enumerate() {
        if let Some(word) = literal(instr, opcode, index) {
            if found_literal.is_some_and(|(_, earlier)| earlier != word || !literal_may_repeat) {
                return false;
            }
            found_literal = Some((index, word));
        } else if operand.is_sgpr() && !distinct_sgprs.contains(&(operand.value, operand.reg)) {
            distinct_sgprs.push((operand.value, operand.reg));
        }
    }

    // A lane's number in m0 does not count against the constant bus.
    let lane_is_in_m0 = opcode == Opcode::v_writelane_b32 && instr.operands[1].reg == Some(Reg::M0);
    if !format.is_valu() || lane_is_in_m0 {
        return true;
    }
    let on_the_bus = distinct_sgprs.len() + usize::from(found_literal.is_some());
    if on_the_bus > constant_bus_limit(chip, opcode) {
        return false;
    }
    match found_literal {
        Some((index, _)) => chip.vop3_takes_literal || short_form_holds(chip, instr, opcode, index),
        None => true,
    }
}

fn constant_bus_limit(chip: &Chip, opcode: Opcode) -> usize {
    match opcode {
        // The 64-bit shifts take one scalar even on RDNA.
        Opcode::v_lshlrev_b64 | Opcode::v_lshrrev_b64 | Opcode::v_ashrrev_i64 => 1,
        _ => chip.constant_bus_limit.into(),
    }
}

/// Whether a one-word encoding can have the literal that is operand `index`.
fn short_form_holds(chip: &Chip, instr: &Instruction, opcode: Opcode, index: usize) -> bool {
    if needs_long_form(instr.valu()) {
        return false;
    }
    if opcode.has(Flags::LITERAL_1 | Flags::LITERAL_2) {
        return true;
    }
    let is_vgpr = |index: usize| instr.operands.get(index).is_none_or(|operand| operand.is_vgpr());
    match (opcode, index) {
        // It can become v_madak, which adds a literal, or v_madmk, which multiplies by one.
        (Opcode::v_mad_f32 | Opcode::v_mad_f16, 2) => is_vgpr(0) || is_vgpr(1),
        (Opcode::v_mad_f32 | Opcode::v_mad_f16, _) => is_vgpr(2),
        _ if !opcode.format(chip).is_short_valu() => false,
        // The second source of a short form is always a VGPR.
        (_, 0) => is_vgpr(1),
        (_, 1) => is_vgpr(0) && commuted(chip, opcode).is_some(),
        _ => false,
    }
}

/// Whether a modifier is set that the one-word encodings have no room for.
pub fn needs_long_form(valu: Valu) -> bool {
    let has_modifier = (valu.neg | valu.abs | valu.opsel | valu.omod) != 0 || valu.clamp;
    has_modifier && valu.extension == Extension::None
}

/// The opcode that gives the same result with its first two sources exchanged.
pub fn commuted(chip: &Chip, opcode: Opcode) -> Option<Opcode> {
    opcode.commuted().filter(|other| other.exists_on(chip))
}

/// Whether only a short encoding fits, so that any lane mask that it reads or writes must be vcc.
pub fn needs_vcc(chip: &Chip, instr: &Instruction) -> bool {
    let Some(opcode) = instr.opcode() else { return false };
    if !opcode.info().format.is_short_valu() {
        return false;
    }
    if instr.valu().extension != Extension::None {
        return true;
    }
    if sub_dword::way(chip, instr, opcode) == Some(Way::Sdwa) {
        return !(opcode.info().format == Format::Vopc && chip.sdwa_takes_scalars);
    }
    let is_literal = |index| literal(instr, opcode, index).is_some();
    !chip.vop3_takes_literal && (0..instr.operands.len()).any(is_literal)
}
