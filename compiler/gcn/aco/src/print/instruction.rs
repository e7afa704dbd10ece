//! Prints one instruction, as in `v1: %7:v[0] = v_add_f32 %3:v[1], -%4:s[2] clamp`.
//!
//! Each result has its class before it. The registers follow a temporary once they are known.

use std::fmt::{self, Display};

use core_listing::{Access, Line, Registers, TokenKind};
use gcn_isa::Reg;

use super::fields;
use super::names::SPECIAL_REGISTERS;
use crate::{
    Attributes, Block, BlockId, Extract, Half, Instruction, Operand, Pseudo, RegClass, Value,
};

/// The codes of the inline constants that are floats.
const FIRST_INLINE_FLOAT: u8 = 240;
const INLINE_INVERSE_TWO_PI: u8 = 248;
/// Only so many operands can be negated or made absolute.
const MODIFIABLE_OPERANDS: usize = 3;

pub fn instruction(line: &mut Line, instr: &Instruction, block: &Block) {
    line.plain("\t");
    definitions(line, instr);
    line.token(TokenKind::Opcode, instr.op.name());
    operands(line, instr);
    if instr.is_pseudo_branch() {
        // Where it goes if its operand is zero comes first.
        for (index, &succ) in block.linear_succs.iter().rev().enumerate() {
            line.plain(if index == 0 { " " } else { ", " });
            label(line, succ);
        }
    }
    fields::modifiers(line, instr);
}

pub fn label(line: &mut Line, block: BlockId) {
    line.token(TokenKind::Block(block.as_u32()), block);
}

fn definitions(line: &mut Line, instr: &Instruction) {
    for (index, definition) in instr.definitions.iter().enumerate() {
        line.plain(if index == 0 { " " } else { ",  " });
        line.token(TokenKind::Type, definition.class()).plain(": ");
        if index == 0 && instr.has(Attributes::PRECISE) {
            line.token(TokenKind::Modifier, "(precise)");
        }
        if index == 0 && instr.has(Attributes::NUW) {
            line.token(TokenKind::Modifier, "(nuw)");
        }
        match definition.temp() {
            Some(temp) => line.token(TokenKind::Def(temp.id().as_u32()), temp),
            None => line.plain("%0"),
        };
        if let Some(reg) = definition.reg {
            register(line, reg, definition.class(), Access::Write, definition.temp().is_some());
        }
    }
    if !instr.definitions.is_empty() {
        line.plain(" = ");
    }
}

fn operands(line: &mut Line, instr: &Instruction) {
    let valu = instr.valu();
    for (index, &source) in instr.operands.iter().enumerate() {
        let is_set = |bits: u8| index < MODIFIABLE_OPERANDS && bits >> index & 1 != 0;
        let (before, after) = match (is_set(valu.neg), is_set(valu.abs)) {
            (false, false) => ("", ""),
            (false, true) => ("|", "|"),
            (true, true) => ("-|", "|"),
            // A minus sign would read as part of the constant.
            (true, false) if source.is_constant() => ("neg(", ")"),
            (true, false) => ("-", ""),
        };
        line.plain(if index == 0 { " " } else { ", " }).plain(before);
        if has_hidden_size(instr, source) {
            line.token(TokenKind::Type, source.class()).plain(": ");
        }
        extracted_operand(line, source);
        line.plain(after);
    }
}

/// Whether the operand has two dwords, and neither it nor its instruction tells so.
fn has_hidden_size(instr: &Instruction, operand: Operand) -> bool {
    let takes_any_size = instr.is(Pseudo::CreateVector) || instr.is(Pseudo::Spill);
    let has_no_range = operand.is_constant() || operand.reg.and_then(special_name).is_some();
    takes_any_size && has_no_range && operand.size() == 2
}

/// As in `hi(%5)`, `ubyte2(%5)` or `sword0(%5)`.
fn extracted_operand(line: &mut Line, source: Operand) {
    let Extract { select, sign_extends } = source.extract;
    match source.extract {
        Extract::NONE => return operand(line, source),
        Extract::HIGH_HALF => line.token(TokenKind::Modifier, "hi"),
        _ => {
            let sign = if sign_extends { 's' } else { 'u' };
            line.token(TokenKind::Modifier, format!("{sign}{select:?}").to_lowercase())
        }
    };
    line.plain("(");
    operand(line, source);
    line.plain(")");
}

fn operand(line: &mut Line, operand: Operand) {
    match operand.value {
        Value::Temp(temp) => line.token(TokenKind::Use(temp.id().as_u32()), temp),
        Value::Register(_) => line.plain("%0"),
        Value::Undefined(class) => {
            line.token(TokenKind::Type, class).plain(": ").token(TokenKind::Keyword, "undef")
        }
        Value::Label(block) => line.token(TokenKind::Block(block.as_u32()), block),
        Value::Constant(bits) => line.token(TokenKind::Constant, Constant(bits)),
        Value::DoubleConstant(high) => {
            line.token(TokenKind::Constant, format!("{:?}", f64::from_bits(u64::from(high) << 32)))
        }
        Value::WideConstant(value) => line.token(TokenKind::Constant, WideConstant(value)),
    };
    if let Some(reg) = operand.reg {
        let follows_temp = matches!(operand.value, Value::Temp(_));
        register(line, reg, operand.class(), Access::Read, follows_temp);
    }
}

fn register(line: &mut Line, reg: Reg, class: RegClass, access: Access, follows_temp: bool) {
    let size = class.size();
    let file = if reg.is_vgpr() { 'v' } else { 's' };
    let first = reg.index();
    let registers = Registers::of_gcn(reg.is_vgpr(), first, size);
    let start = line.plain(":").text.len();
    if let Some(name) = special_name(reg) {
        line.token(TokenKind::Register, name);
    } else if reg.is_ttmp() {
        line.token(TokenKind::Register, reg);
    } else if let Some(half) = class.half() {
        let bits = if half == Half::Low { "0:16" } else { "16:32" };
        line.token(TokenKind::Register, format_args!("{file}[{first}][{bits}]"));
        line.naming(registers, access);
    } else if size == 1 {
        line.token(TokenKind::Register, format_args!("{file}[{first}]")).naming(registers, access);
    } else {
        let last = first + size - 1;
        line.token(TokenKind::Register, format_args!("{file}[{first}-{last}]"));
        line.naming(registers, access);
    }
    // The temporary says which value is meant, and its register only where that is kept.
    if follows_temp {
        line.numbering_from(start);
    }
}

fn special_name(reg: Reg) -> Option<&'static str> {
    let (name, _) = SPECIAL_REGISTERS.iter().find(|(_, special)| *special == reg)?;
    Some(name)
}

/// Inline constants print as what they mean, and literals in hexadecimal.
struct Constant(u32);

impl Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use gcn_isa::Operand::Inline;
        let bits = self.0;
        match gcn_isa::Operand::constant32(bits) {
            Inline(INLINE_INVERSE_TWO_PI) => write!(f, "1/(2*PI)"),
            Inline(FIRST_INLINE_FLOAT..) => write!(f, "{:.1}", f32::from_bits(bits)),
            Inline(_) => write!(f, "{}", bits as i32),
            _ => write!(f, "{bits:#x}"),
        }
    }
}

/// A constant of two dwords, whose sign tells what the upper one holds.
struct WideConstant(i32);

impl Display for WideConstant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            inline @ -16..=64 => write!(f, "{inline}"),
            negative @ ..0 => write!(f, "-{:#x}", negative.unsigned_abs()),
            positive => write!(f, "{positive:#x}"),
        }
    }
}
