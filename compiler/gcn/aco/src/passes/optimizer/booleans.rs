//! Rules for lane masks, uniform booleans and other scalar logic.

use gcn_isa::Opcode::{self, *};
use gcn_isa::{Fields, Format, Reg};

use super::{Optimizer, copy_instead, replacing};
use crate::{BlockKind, Instruction, Operand, Pseudo};

/// An operation, the same with its second operand negated, and with its result negated.
const LOGIC: [(Opcode, Opcode, Opcode); 6] = [
    (s_and_b32, s_andn2_b32, s_nand_b32),
    (s_or_b32, s_orn2_b32, s_nor_b32),
    (s_xor_b32, s_xnor_b32, s_xnor_b32),
    (s_and_b64, s_andn2_b64, s_nand_b64),
    (s_or_b64, s_orn2_b64, s_nor_b64),
    (s_xor_b64, s_xnor_b64, s_xnor_b64),
];

/// How many logic operations deep a mask is examined.
const MAX_DEPTH: u8 = 4;

/// `x`, if `value` is `~x`.
fn negated(optimizer: &Optimizer, value: Operand) -> Option<Operand> {
    let not = optimizer.computation(value)?;
    matches!(not.opcode()?, s_not_b32 | s_not_b64).then(|| not.operands[0])
}

/// Simplifies scalar logic with a constant that has no bit set, or all.
pub(super) fn drop_identity(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    if !instr.is_salu() || !optimizer.has_one_result(instr) {
        return None;
    }
    let [a, b, ..] = instr.operands[..] else { return None };
    let constants = [a, b].map(|operand| optimizer.origin(operand).signed_constant());
    let value = match (instr.opcode()?, constants) {
        (s_cselect_b32 | s_cselect_b64, _) if instr.operands[2].constant()? != 0 => a,
        (s_cselect_b32 | s_cselect_b64, _) => b,
        (s_and_b32 | s_and_b64, [Some(0), _] | [_, Some(-1)]) => a,
        (s_and_b32 | s_and_b64, [_, Some(0)] | [Some(-1), _]) => b,
        (s_or_b32 | s_or_b64, [Some(-1), _] | [_, Some(0)]) => a,
        (s_or_b32 | s_or_b64, [_, Some(-1)] | [Some(0), _]) => b,
        (s_xor_b32 | s_xor_b64, [_, Some(0)]) => a,
        (s_xor_b32 | s_xor_b64, [Some(0), _]) => b,
        (s_andn2_b32 | s_andn2_b64, [Some(0), _] | [_, Some(0)]) => a,
        (s_andn2_b32, [Some(-1), _]) => return Some(replacing(instr, s_not_b32, &[b])),
        (s_andn2_b64, [Some(-1), _]) => return Some(replacing(instr, s_not_b64, &[b])),
        _ => return None,
    };
    copy_instead(instr, value)
}

/// `mask`, if the instruction is `mask & exec`.
fn masked_with_exec(optimizer: &Optimizer, and: &Instruction) -> Option<Operand> {
    if !and.is(optimizer.program.wave.op(s_and_b64)) {
        return None;
    }
    let exec_side = (0..2).find(|&side| and.operands[side].is_register(Reg::EXEC))?;
    Some(and.operands[1 - exec_side])
}

/// An operand in SCC may be any scalar, and is true unless zero. So it need not be compared, nor
/// made a mask first.
pub(super) fn test_directly(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let index = instr.operands.iter().position(|operand| operand.reg == Some(Reg::SCC))?;
    let test = optimizer.producer(instr.operands[index])?;
    let is_scc = test.definitions.last()?.temp() == instr.operands[index].temp();
    let condition = match test.opcode()? {
        // c != 0
        s_cmp_lg_u32 | s_cmp_lg_i32 if test.operands[1] == Operand::ZERO => test.operands[0],
        // c ? 1 : 0
        s_cselect_b32 if test.operands[0].constant()? != 0 && test.operands[1] == Operand::ZERO => {
            test.operands[2]
        }
        // ((c ? -1 : 0) & exec) != 0
        _ if is_scc => {
            let wave = optimizer.program.wave;
            let select = optimizer.computation(masked_with_exec(optimizer, test)?)?;
            let all_or_none = [wave.constant(true), wave.constant(false)];
            if !select.is(wave.op(s_cselect_b64)) || select.operands[..2] != all_or_none {
                return None;
            }
            select.operands[2]
        }
        _ => return None,
    };
    let mut direct = instr.clone();
    direct.operands[index] = Operand::from(condition.temp()?).fixed(Reg::SCC);
    Some(direct)
}

/// Gets rid of a negation, by changing the instruction that reads it or the one that it reads.
pub(super) fn fold_not(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let operands = &instr.operands;
    match instr.opcode()? {
        v_cndmask_b32 if instr.fields == Fields::None => {
            let condition = negated(optimizer, operands[2])?;
            Some(replacing(instr, v_cndmask_b32, &[operands[1], operands[0], condition]))
        }
        // The negation of a uniform boolean.
        s_cmp_eq_u32 | s_cmp_eq_i32 if operands[1] == Operand::ZERO => {
            invert_comparison(optimizer, instr)
        }
        s_not_b32 | s_not_b64 if optimizer.has_one_result(instr) => {
            invert_comparison(optimizer, instr).or_else(|| invert_logic(optimizer, instr))
        }
        opcode if instr.is_salu() => {
            let &(_, with_not, _) = LOGIC.iter().find(|row| row.0 == opcode)?;
            if let Some(second) = negated(optimizer, operands[1]) {
                return Some(replacing(instr, with_not, &[operands[0], second]));
            }
            let first = negated(optimizer, operands[0])?;
            Some(replacing(instr, with_not, &[operands[1], first]))
        }
        _ => None,
    }
}

/// `!(a < b)` becomes the inverse comparison.
fn invert_comparison(optimizer: &Optimizer, not: &Instruction) -> Option<Instruction> {
    let comparison = optimizer.sole_computation(not.operands[0])?;
    let inverse = comparison.opcode()?.inverse()?;
    // Both results must be in SCC, or neither.
    if comparison.definitions[0].reg != not.definitions[0].reg {
        return None;
    }
    Some(replacing(not, inverse, &comparison.operands).with_fields(comparison.fields))
}

/// `~(a & b)` becomes `s_nand`, and likewise for or and xor.
fn invert_logic(optimizer: &Optimizer, not: &Instruction) -> Option<Instruction> {
    let inner = optimizer.sole_computation(not.operands[0])?;
    let &(.., inverted) = LOGIC.iter().find(|row| inner.is(row.0))?;
    Some(replacing(not, inverted, &inner.operands))
}

/// Whether a mask is known to have no bits for the lanes that are inactive here.
fn is_within_exec(optimizer: &Optimizer, mask: Operand, depth: u8) -> bool {
    let Some(instr) = optimizer.producer(mask) else { return false };
    if depth == 0 || instr.result() != mask.temp() {
        return false;
    }
    let has_same_exec = optimizer.has_same_exec(mask);
    let within = |index: usize| {
        let operand = instr.operands[index];
        (has_same_exec && operand.is_register(Reg::EXEC))
            || is_within_exec(optimizer, operand, depth - 1)
    };
    match instr.opcode() {
        Some(s_and_b32 | s_and_b64) => within(0) || within(1),
        Some(s_or_b32 | s_or_b64 | s_xor_b32 | s_xor_b64) => within(0) && within(1),
        Some(s_andn2_b32 | s_andn2_b64) => within(0),
        // A comparison clears the bits of inactive lanes.
        _ => has_same_exec && instr.format() == Some(Format::Vopc),
    }
}

/// `mask`, if the instruction is `mask & exec` and that changes nothing.
fn needlessly_masked(optimizer: &Optimizer, and: &Instruction) -> Option<Operand> {
    masked_with_exec(optimizer, and).filter(|&mask| is_within_exec(optimizer, mask, MAX_DEPTH))
}

/// Drops an `s_and` with exec that clears no bits, whether its result or its SCC is used.
pub(super) fn drop_exec_mask(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    if !instr.is(Pseudo::BranchIfZero) {
        let mask = needlessly_masked(optimizer, instr)?;
        return if optimizer.has_one_result(instr) { copy_instead(instr, mask) } else { None };
    }
    // A branch can test vcc as well as SCC.
    let condition = instr.operands[0];
    if condition.reg != Some(Reg::SCC) || !optimizer.has_same_exec(condition) {
        return None;
    }
    let mask = needlessly_masked(optimizer, optimizer.producer(condition)?)?;
    let block = &optimizer.program[optimizer.place(condition)?.block];
    let is_only_use = optimizer.uses[condition.temp()?.id()] == 1;
    if block.is(BlockKind::BRANCH) || !is_only_use || !optimizer.is_comparison(mask) {
        return None;
    }
    Some(Instruction::new(Pseudo::BranchIfZero, &[mask.fixed(Reg::VCC)]))
}

/// `x + (mask ? 1 : 0)`, where the old addition has a carry to spare.
pub(super) fn add_as_carry(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    if !instr.is(v_add_co_u32) || !optimizer.has_one_result(instr) || instr.valu().clamp {
        return None;
    }
    for side in 0..2 {
        if let Some(select) = optimizer.sole_computation(instr.operands[side])
            && select.is(v_cndmask_b32)
            && select.operands[..2] == [Operand::ZERO, Operand::c32(1)]
        {
            let operands = [Operand::ZERO, instr.operands[1 - side], select.operands[2]];
            return Some(replacing(instr, v_addc_co_u32, &operands));
        }
    }
    None
}
