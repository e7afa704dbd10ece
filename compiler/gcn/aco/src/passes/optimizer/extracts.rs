//! Lets instructions read a byte or a half of a register themselves, in place of a shift, a mask or
//! a bit-field extract before them.
//!
//! [`sub_dword`] knows which instructions can. The pass comes after the other rules, which
//! therefore see only whole registers.
//!
//! ```example fold_extracts
//! v1: %11 = v_lshrrev_b32 16, %10
//! v1: %12 = v_add_f16 %10, %11
//! =>
//! ...
//! v1: %12 = v_add_f16 %10, hi(%10)
//! ```

use core_session::{PassInfo, pass};
use gcn_isa::Opcode::*;
use gcn_isa::{Select, Type};

use super::bytes::Field;
use super::floats::Term;
use super::{Optimizer, Rule, rule};
use crate::properties::{UNMASKED, WHOLE_OPERANDS};
use crate::{Extract, Instruction, Operand, Program, legality, sub_dword};

pub const PASS: PassInfo = pass!(
    optional "fold_extracts",
    "Lets instructions pick a byte or a half of a register themselves, with op_sel or SDWA."
)
.needs(&[UNMASKED, WHOLE_OPERANDS])
.ends(&[WHOLE_OPERANDS]);

const RULES: &[Rule] = &[rule("it picks a byte or a half of its operand by itself", fold_extract)];

const SELECTS: [Select; 6] =
    [Select::Byte0, Select::Byte1, Select::Byte2, Select::Byte3, Select::Word0, Select::Word1];

pub fn run(program: &mut Program) -> bool {
    Optimizer::new(program).run(RULES)
}

fn fold_extract(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    for index in 0..instr.operands.len() {
        let Some(operand) = operand_in_place(optimizer, instr, index) else { continue };
        // An extraction is left as it is, so that its own readers can take it over.
        if aligned_field(optimizer, instr).is_some() {
            return None;
        }
        let mut folded = instr.clone();
        folded.operands[index] = operand;
        if optimizer.is_legal(&folded) {
            return Some(folded);
        }
    }
    None
}

/// Whether SDWA could take `operand` straight from the VGPR that it was extracted from.
pub(super) fn is_free_with_sdwa(optimizer: &Optimizer, operand: Operand) -> bool {
    let is_aligned = |extraction| aligned_field(optimizer, extraction).is_some();
    optimizer.program.chip.has_sdwa
        && operand.is_vgpr()
        && optimizer.computation(operand).is_some_and(is_aligned)
}

/// Operand `index` as a part of the register that it was extracted from.
fn operand_in_place(optimizer: &Optimizer, instr: &Instruction, index: usize) -> Option<Operand> {
    let old = instr.operands[index];
    let is_narrow = sub_dword::reads_16_bits(instr, index);
    if !is_narrow {
        // A sign modifier and a float both belong to the whole dword.
        let ty = legality::source_type(instr.opcode().filter(|_| instr.is_valu())?, index);
        let is_integer = matches!(ty, Type::B32 | Type::I32 | Type::U32);
        if !is_integer || index >= 2 || !Term::of(instr, index).is_plain() {
            return None;
        }
    }
    let (field, select) = aligned_field(optimizer, optimizer.computation(old)?)?;
    if field.value.temp().is_none() || field.value.is_vgpr() != old.is_vgpr() {
        return None;
    }
    let extract = match select {
        Select::Word0 if is_narrow => Extract::NONE,
        Select::Word1 if is_narrow => Extract::HIGH_HALF,
        _ => Extract { select, sign_extends: field.is_signed },
    };
    Some(field.value.unfixed().extracting(extract))
}

/// What `instr` extracts, if that is one of a register's bytes or halves.
fn aligned_field(optimizer: &Optimizer, instr: &Instruction) -> Option<(Field, Select)> {
    let mut field = Field::read_by(optimizer, instr).or_else(|| other_field(optimizer, instr))?;
    if let Some(inner) = Field::held_by(optimizer, field.value) {
        field = field.within(inner)?;
    }
    let select = SELECTS.into_iter().find(|select| select.bits() == (field.first, field.width))?;
    (!field.value.has_extract()).then_some((field, select))
}

/// The fields that no rule rewrites: those of the scalar unit, and of a shift that keeps the sign.
fn other_field(optimizer: &Optimizer, instr: &Instruction) -> Option<Field> {
    let constant = |position: usize| optimizer.constant(instr.operands[position]);
    let opcode = instr.opcode()?;
    let (position, first, width) = match opcode {
        v_ashrrev_i32 => (1, constant(0)? % 32, 32 - constant(0)? % 32),
        s_lshr_b32 | s_ashr_i32 => (0, constant(1)? % 32, 32 - constant(1)? % 32),
        s_bfe_u32 | s_bfe_i32 => (0, constant(1)? % 32, constant(1)? >> 16),
        s_and_b32 if matches!(constant(1)?, 0xff | 0xffff) => (0, 0, constant(1)?.count_ones()),
        _ => return None,
    };
    let is_signed = matches!(opcode, v_ashrrev_i32 | s_ashr_i32 | s_bfe_i32);
    Some(Field { value: instr.operands[position], first, width, is_signed })
}
