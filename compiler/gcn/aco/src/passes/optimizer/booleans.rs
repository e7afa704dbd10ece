//! Rules for lane masks, uniform booleans and other scalar logic.

use gcn_isa::Opcode::{self, *};
use gcn_isa::{Format, Reg};

use super::{Optimizer, copy_instead, replacing};
use crate::{BlockKind, Instruction, Operand, Pseudo};

/// An operation, the same with its second operand negated, and with its result negated.
type Forms = (Opcode, Opcode, Opcode);

/// For each width: not, then the forms of and, or and xor.
const LOGIC: [(Opcode, [Forms; 3]); 2] = [
    (
        s_not_b32,
        [
            (s_and_b32, s_andn2_b32, s_nand_b32),
            (s_or_b32, s_orn2_b32, s_nor_b32),
            (s_xor_b32, s_xnor_b32, s_xnor_b32),
        ],
    ),
    (
        s_not_b64,
        [
            (s_and_b64, s_andn2_b64, s_nand_b64),
            (s_or_b64, s_orn2_b64, s_nor_b64),
            (s_xor_b64, s_xnor_b64, s_xnor_b64),
        ],
    ),
];

fn negated(optimizer: &Optimizer, value: Operand) -> Option<Operand> {
    let not = optimizer.computation(value)?;
    matches!(not.opcode()?, s_not_b32 | s_not_b64).then(|| not.operands[0])
}

pub(super) fn drop_identity(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let opcode = instr.opcode().filter(|_| {
        instr.is_salu() && instr.operands.len() >= 2 && optimizer.has_one_result(instr)
    })?;
    let (a, b) = (instr.operands[0], instr.operands[1]);
    let [first, second] = [a, b].map(|operand| optimizer.origin(operand).signed_constant());
    let value = match (opcode, first, second) {
        (s_cselect_b32 | s_cselect_b64, ..) => {
            if instr.operands[2].constant()? != 0 {
                a
            } else {
                b
            }
        }
        (s_and_b32 | s_and_b64, Some(0), _) | (s_and_b32 | s_and_b64, _, Some(-1)) => a,
        (s_and_b32 | s_and_b64, _, Some(0)) | (s_and_b32 | s_and_b64, Some(-1), _) => b,
        (s_or_b32 | s_or_b64, Some(-1), _)
        | (s_or_b32 | s_or_b64 | s_xor_b32 | s_xor_b64, _, Some(0)) => a,
        (s_or_b32 | s_or_b64, _, Some(-1))
        | (s_or_b32 | s_or_b64 | s_xor_b32 | s_xor_b64, Some(0), _) => b,
        (s_andn2_b32 | s_andn2_b64, Some(0), _) | (s_andn2_b32 | s_andn2_b64, _, Some(0)) => a,
        (s_andn2_b32, Some(-1), _) => return Some(replacing(instr, s_not_b32, &[b])),
        (s_andn2_b64, Some(-1), _) => return Some(replacing(instr, s_not_b64, &[b])),
        _ => return None,
    };
    copy_instead(instr, value)
}

/// The mask whose active lanes `value` is, or that SCC tells of, if `value` is a result of `s_and` with exec.
fn masked_with_exec(optimizer: &Optimizer, and: &Instruction) -> Option<Operand> {
    and.is(optimizer.program.wave.op(s_and_b64)).then_some(())?;
    (0..2)
        .find(|&side| and.operands[side].is_register(Reg::EXEC))
        .map(|side| and.operands[1 - side])
}

/// An operand in SCC may be any scalar, and is true unless zero. So it need not be compared, nor made a mask first.
pub(super) fn test_directly(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let index = instr.operands.iter().position(|operand| operand.reg == Some(Reg::SCC))?;
    let test = optimizer.producer(instr.operands[index])?;
    let is_scc = test.definitions.last()?.temp() == instr.operands[index].temp();
    let condition = match test.opcode()? {
        s_cmp_lg_u32 | s_cmp_lg_i32 if test.operands[1] == Operand::ZERO => test.operands[0],
        s_cselect_b32 if test.operands[0].constant()? != 0 && test.operands[1] == Operand::ZERO => {
            test.operands[2]
        }
        _ if is_scc => {
            let spread = optimizer.computation(masked_with_exec(optimizer, test)?)?;
            let wave = optimizer.program.wave;
            let is_spread = spread.is(wave.op(s_cselect_b64))
                && spread.operands[..2] == [wave.constant(true), wave.constant(false)];
            is_spread.then(|| spread.operands[2])?
        }
        _ => return None,
    };
    let mut direct = instr.clone();
    direct.operands[index] = Operand::from(condition.temp()?).fixed(Reg::SCC);
    Some(direct)
}

pub(super) fn fold_not(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    let opcode = instr.opcode()?;
    let inverted = |value: Operand| {
        let comparison = optimizer.sole_computation(value)?;
        let inverse = comparison.opcode()?.inverse()?;
        let is_alike = comparison.definitions[0].reg == instr.definitions[0].reg;
        is_alike
            .then(|| replacing(instr, inverse, &comparison.operands).with_fields(comparison.fields))
    };
    match opcode {
        v_cndmask_b32 if instr.fields == gcn_isa::Fields::None => Some(replacing(
            instr,
            opcode,
            &[instr.operands[1], instr.operands[0], negated(optimizer, instr.operands[2])?],
        )),
        s_cmp_eq_u32 | s_cmp_eq_i32 if instr.operands[1] == Operand::ZERO => {
            inverted(instr.operands[0])
        }
        s_not_b32 | s_not_b64 if optimizer.has_one_result(instr) => inverted(instr.operands[0])
            .or_else(|| {
                let inner = optimizer.sole_computation(instr.operands[0])?;
                let (_, rows) = LOGIC.iter().find(|(not, _)| *not == opcode)?;
                Some(replacing(instr, rows.iter().find(|row| inner.is(row.0))?.2, &inner.operands))
            }),
        _ if instr.is_salu() => {
            let &(_, with_not, _) =
                LOGIC.iter().flat_map(|(_, rows)| rows).find(|row| row.0 == opcode)?;
            let fold = |side: usize| {
                Some([instr.operands[1 - side], negated(optimizer, instr.operands[side])?])
            };
            Some(replacing(instr, with_not, &fold(1).or_else(|| fold(0))?))
        }
        _ => None,
    }
}

/// Whether a mask is known to have no bits for the lanes that are inactive here.
fn is_within_exec(optimizer: &Optimizer, mask: Operand, depth: u8) -> bool {
    let Some(instr) =
        optimizer.producer(mask).filter(|instr| depth > 0 && instr.result() == mask.temp())
    else {
        return false;
    };
    let place = mask.temp().and_then(|temp| optimizer.places[temp.index()]);
    let has_same_exec = place.is_some_and(|place| place.exec_region == optimizer.regions.current);
    let within = |index: usize| {
        let operand = instr.operands[index];
        (has_same_exec && operand.is_register(Reg::EXEC))
            || is_within_exec(optimizer, operand, depth - 1)
    };
    match instr.opcode() {
        Some(s_and_b32 | s_and_b64) => within(0) || within(1),
        Some(s_or_b32 | s_or_b64 | s_xor_b32 | s_xor_b64) => within(0) && within(1),
        Some(s_andn2_b32 | s_andn2_b64) => within(0),
        _ => has_same_exec && instr.format() == Some(Format::Vopc),
    }
}

pub(super) fn drop_exec_mask(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    const MAX_DEPTH: u8 = 4;
    let clean_mask = |and| {
        masked_with_exec(optimizer, and).filter(|&mask| is_within_exec(optimizer, mask, MAX_DEPTH))
    };
    if !instr.is(Pseudo::BranchIfZero) {
        return copy_instead(instr, clean_mask(instr).filter(|_| optimizer.has_one_result(instr))?);
    }
    // A branch can test vcc as well as SCC.
    let condition = instr.operands[0].temp().filter(|_| instr.operands[0].reg == Some(Reg::SCC))?;
    let place = optimizer.places[condition.index()]
        .filter(|place| place.exec_region == optimizer.regions.current)?;
    let mask = clean_mask(optimizer.producer(condition.into())?)
        .filter(|_| !optimizer.program[place.block].is(BlockKind::BRANCH))?;
    let is_comparison = optimizer.producer(mask)?.format() == Some(Format::Vopc);
    (is_comparison && optimizer.uses[condition.index()] == 1)
        .then(|| Instruction::new(Pseudo::BranchIfZero, &[mask.fixed(Reg::VCC)]))
}

/// `x + (mask ? 1 : 0)`, where the old addition has a carry to spare.
pub(super) fn add_as_carry(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    (instr.is(v_add_co_u32) && optimizer.has_one_result(instr) && !instr.valu().clamp)
        .then_some(())?;
    (0..2).find_map(|side| {
        let bit =
            optimizer.sole_computation(instr.operands[side]).filter(|bit| bit.is(v_cndmask_b32))?;
        let is_bit = bit.operands[..2] == [Operand::ZERO, Operand::c32(1)];
        is_bit.then(|| {
            replacing(
                instr,
                v_addc_co_u32,
                &[Operand::ZERO, instr.operands[1 - side], bit.operands[2]],
            )
        })
    })
}
