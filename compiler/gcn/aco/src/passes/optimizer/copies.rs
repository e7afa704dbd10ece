//! Lets instructions read the source of a copy, and turns vectors that are only taken apart again into copies.

use gcn_isa::Opcode;

use super::{Optimizer, copy_instead};
use crate::writer::Writer;
use crate::{BlockId, Instruction, Op, Operand, Program, Pseudo, legality};

impl Optimizer<'_> {
    /// Replaces each operand that is a copy with its source, where the instruction can take that.
    pub(super) fn forward_copies(&mut self, block: BlockId, index: usize) -> bool {
        let (chip, mut changed) = (self.program.chip, false);
        for position in 0..self.program[block].instructions[index].operands.len() {
            let instr = &mut self.program[block].instructions[index];
            let old = instr.operands[position];
            let Some((copy, source)) =
                old.temp().and_then(|temp| Some((temp, self.copy_of[temp.index()]?)))
            else {
                continue;
            };
            instr.operands[position].value = source.value;
            let is_alike = source.temp().is_some_and(|temp| temp.class() == copy.class());
            let fits = match instr.op {
                _ if is_alike => true,
                Op::Machine(_) => !source.is_undefined() && legality::is_legal(chip, instr),
                Op::Pseudo(
                    Pseudo::Copy
                    | Pseudo::CreateVector
                    | Pseudo::SplitVector
                    | Pseudo::JumpToEpilog,
                ) => true,
                Op::Pseudo(Pseudo::Phi) => !source.is_sgpr(),
                Op::Pseudo(Pseudo::Discard | Pseudo::Demote | Pseudo::BranchIfZero) => {
                    source.is_constant()
                }
                Op::Pseudo(_) => false,
            };
            let splits_across_files =
                instr.is(Pseudo::SplitVector) && source.is_sgpr() && !is_alike;
            if !fits || splits_across_files {
                instr.operands[position] = old;
                continue;
            }
            source.temp().into_iter().for_each(|temp| self.uses[temp.index()] += 1);
            self.release(copy);
            changed = true;
        }
        changed
    }
}

pub(super) fn see_through_vectors(
    optimizer: &Optimizer,
    instr: &Instruction,
) -> Option<Instruction> {
    let first = instr.operands[0];
    match instr.op {
        Op::Pseudo(Pseudo::CreateVector | Pseudo::SplitVector)
            if instr.operands.len() == 1 && instr.definitions.len() == 1 =>
        {
            copy_instead(instr, first)
        }
        Op::Pseudo(Pseudo::CreateVector) => {
            let split =
                optimizer.producer(first).filter(|producer| producer.is(Pseudo::SplitVector))?;
            let is_whole =
                split.results().map(Some).eq(instr.operands.iter().map(|part| part.temp()));
            copy_instead(instr, split.operands[0])
                .filter(|_| is_whole && split.operands[0].temp().is_some())
        }
        Op::Pseudo(Pseudo::SplitVector) => {
            let mut copy = Instruction { op: Pseudo::Copy.into(), ..instr.clone() };
            copy.operands = match optimizer.producer(first) {
                Some(vector) if vector.is(Pseudo::CreateVector) => vector.operands.clone(),
                _ if first.is_constant() || first.is_undefined() => {
                    (0..first.size()).map(|dword| first.dword(dword)).collect()
                }
                _ => return None,
            };
            let lines_up = copy
                .operands
                .iter()
                .map(|part| part.size())
                .eq(copy.definitions.iter().map(|part| part.size()));
            (lines_up && copy.operands.iter().all(|part| part.reg.is_none())).then_some(copy)
        }
        _ => None,
    }
}

pub(super) fn read_uniform_lane(optimizer: &Optimizer, instr: &Instruction) -> Option<Instruction> {
    matches!(instr.opcode()?, Opcode::v_readfirstlane_b32 | Opcode::v_readlane_b32).then_some(())?;
    copy_instead(
        instr,
        Some(optimizer.origin(instr.operands[0])).filter(|source| !source.is_vgpr())?,
    )
}

/// Makes a copy of its own for each part of a vector, so that the unused ones can go.
pub(super) fn separate(program: &mut Program) {
    let is_multiple = |instr: &Instruction| instr.is(Pseudo::Copy) && instr.definitions.len() > 1;
    let mut writer = Writer::new(program);
    for block in
        program.blocks.iter_mut().filter(|block| block.instructions.iter().any(is_multiple))
    {
        for instr in writer.start(&mut block.instructions) {
            if is_multiple(&instr) {
                writer.origin = instr.id;
                let pairs = instr.definitions.iter().zip(&instr.operands);
                pairs.for_each(|(&result, &source): (_, &Operand)| {
                    writer.add(Instruction::copy(result, source))
                });
            } else {
                writer.keep(instr);
            }
        }
        block.instructions = writer.finish();
    }
}
