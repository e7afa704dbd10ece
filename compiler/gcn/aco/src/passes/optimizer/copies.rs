//! Lets instructions read the source of a copy, and turns vectors that are only taken apart again
//! into copies.

use gcn_isa::{Chip, Opcode};

use super::{Optimizer, copy_instead};
use crate::writer::Writer;
use crate::{BlockId, Instruction, Op, Operand, Program, Pseudo, Temp, legality};

impl Optimizer<'_> {
    /// Replaces each operand that is a copy with its source, where the instruction can take that.
    pub(super) fn forward_copies(&mut self, block: BlockId, index: usize) -> bool {
        let chip = self.program.chip;
        let mut changed = false;
        for position in 0..self.program[block].instructions[index].operands.len() {
            let instr = &mut self.program[block].instructions[index];
            let old = instr.operands[position];
            let Some(copy) = old.temp() else { continue };
            let Some(source) = self.copy_of[copy.id()] else { continue };
            // Legality depends on all the operands together, so the change is tried and undone.
            instr.operands[position].value = source.value;
            if !accepts(chip, instr, copy, source) {
                instr.operands[position] = old;
                continue;
            }
            if let Some(temp) = source.temp() {
                self.uses[temp.id()] += 1;
            }
            self.release(copy);
            changed = true;
        }
        changed
    }
}

/// Whether `instr` is still legal, now that it reads `source` in place of `copy`.
fn accepts(chip: &Chip, instr: &Instruction, copy: Temp, source: Operand) -> bool {
    if source.temp().is_some_and(|temp| temp.class() == copy.class()) {
        return true;
    }
    match instr.op {
        Op::Machine(_) => !source.is_undefined() && legality::is_legal(chip, instr),
        Op::Pseudo(Pseudo::Copy | Pseudo::CreateVector | Pseudo::JumpToEpilog) => true,
        // The registers of their operands must be in the same file as their results.
        Op::Pseudo(Pseudo::Phi | Pseudo::SplitVector) => !source.is_sgpr(),
        Op::Pseudo(Pseudo::Discard | Pseudo::Demote | Pseudo::BranchIfZero) => source.is_constant(),
        Op::Pseudo(_) => false,
    }
}

pub(super) fn see_through_vectors(
    optimizer: &Optimizer,
    instr: &Instruction,
) -> Option<Instruction> {
    let has_one_part = instr.operands.len() == 1 && instr.definitions.len() == 1;
    match instr.op {
        Op::Pseudo(Pseudo::CreateVector | Pseudo::SplitVector) if has_one_part => {
            copy_instead(instr, instr.operands[0])
        }
        Op::Pseudo(Pseudo::CreateVector) => undo_split(optimizer, instr),
        Op::Pseudo(Pseudo::SplitVector) => undo_create(optimizer, instr),
        _ => None,
    }
}

/// A vector of all the parts of another, in order, is a copy of that.
fn undo_split(optimizer: &Optimizer, create: &Instruction) -> Option<Instruction> {
    let split = optimizer.producer(create.operands[0])?;
    let parts = create.operands.iter().map(|part| part.temp());
    if !split.is(Pseudo::SplitVector) || !parts.eq(split.results().map(Some)) {
        return None;
    }
    let whole = split.operands[0];
    whole.temp().and_then(|_| copy_instead(create, whole))
}

/// The parts of a constant, or of a vector that was put together, are copies of what went in.
fn undo_create(optimizer: &Optimizer, split: &Instruction) -> Option<Instruction> {
    let whole = split.operands[0];
    let operands = match optimizer.producer(whole) {
        Some(create) if create.is(Pseudo::CreateVector) => create.operands.clone(),
        _ if whole.is_constant() || whole.is_undefined() => whole.dwords().collect(),
        _ => return None,
    };
    let sizes = operands.iter().map(|part| part.size());
    let lines_up = sizes.eq(split.definitions.iter().map(|part| part.size()));
    if !lines_up || operands.iter().any(|part| part.reg.is_some()) {
        return None;
    }
    Some(Instruction { op: Pseudo::Copy.into(), operands, ..split.clone() })
}

/// Every lane of a VGPR that was copied from a scalar holds that scalar.
pub(super) fn read_uniform_lane(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    if !matches!(instr.opcode()?, Opcode::v_readfirstlane_b32 | Opcode::v_readlane_b32) {
        return None;
    }
    let source = optimizer.origin(instr.operands[0]);
    if source.is_vgpr() { None } else { copy_instead(instr, source) }
}

/// Makes a copy of its own for each part of a vector, so that the unused ones can go.
pub(super) fn separate(program: &mut Program) {
    let is_multiple = |instr: &Instruction| instr.is(Pseudo::Copy) && instr.definitions.len() > 1;
    let mut writer = Writer::new(program);
    for block in program.blocks.values_mut() {
        if !block.instructions.iter().any(is_multiple) {
            continue;
        }
        for instr in writer.start(block) {
            if is_multiple(&instr) {
                writer.origin = instr.id;
                for (&result, &source) in instr.definitions.iter().zip(&instr.operands) {
                    writer.add(Instruction::copy(result, source));
                }
            } else {
                writer.keep(instr);
            }
        }
        writer.finish(block);
    }
}
