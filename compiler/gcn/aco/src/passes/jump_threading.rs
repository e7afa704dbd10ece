//! Removes the branches that structured control flow leaves behind but the machine does not need.

use core_session::{PassInfo, pass};
use gcn_isa::{Class, Opcode};

use super::lower_branches::{falls_through, find_edges};
use crate::assembler::opposite_branch;
use crate::{Attributes, BlockId, BlockKind, Instruction, Operand, Program};

pub const PASS: PassInfo = pass!(
    optional "jump_threading",
    "Sends branches straight to their final target, and drops those that skip nothing or only a few ALU instructions."
);

/// A taken branch costs about as much as running this many instructions with no lane active.
const MAX_UNSKIPPED: usize = 12;

pub fn run(program: &mut Program) -> bool {
    let mut changed = drop_late_exits(program);
    // Each round can empty blocks, and so lengthen the threads of the next.
    while program.blocks.len() > 1
        && thread_jumps(program) | clear_unreachable(program) | drop_branches(program)
    {
        changed = true;
    }
    if changed {
        find_edges(program);
    }
    changed
}

/// A wave whose last pixel is discarded just before its exports may as well make them, with no lane active.
fn drop_late_exits(program: &mut Program) -> bool {
    let [.., last, exit] = &mut program.blocks[..] else { return false };
    if !exit.is(BlockKind::DISCARD_EARLY_EXIT) || !last.is(BlockKind::EXPORT_END) {
        return false;
    }
    let is_exit = |instr: &Instruction| instr.is(Opcode::s_cbranch_scc0);
    let is_harmless = |instr: &&Instruction| {
        is_alu(instr) || is_exit(instr) || instr.is(Opcode::exp) || instr.is(Opcode::s_endpgm)
    };
    let ends = last.instructions.last().is_some_and(|end| end.is(Opcode::s_endpgm));
    let length = last
        .instructions
        .iter()
        .rev()
        .take(if ends { MAX_UNSKIPPED } else { 0 })
        .take_while(is_harmless)
        .count();
    let tail = last.instructions.split_off(last.instructions.len() - length);
    let changed = tail.iter().any(is_exit);
    last.instructions.extend(tail.into_iter().filter(|instr| !is_exit(instr)));
    changed
}

/// Arithmetic that does no harm with no lane active.
fn is_alu(instr: &Instruction) -> bool {
    (instr.is_salu() || instr.is_valu()) && !instr.needs_active_lane()
}

fn only_jump(instructions: &[Instruction]) -> Option<BlockId> {
    if let [jump] = instructions {
        jump.target().filter(|_| jump.is(Opcode::s_branch))
    } else {
        None
    }
}

fn thread_jumps(program: &mut Program) -> bool {
    let count = program.blocks.len();
    let mut landing: Vec<BlockId> = program.block_ids().collect();
    for index in (0..count - 1).rev() {
        let instructions = &program.blocks[index].instructions;
        landing[index] = match only_jump(instructions) {
            Some(target) if target.index() > index => landing[target.index()],
            // A backward target is threaded in the next round, unless it is itself such a jump and might be this one.
            Some(target)
                if only_jump(&program[target].instructions).is_none()
                    && !program[target].instructions.is_empty() =>
            {
                target
            }
            None if instructions.is_empty() => landing[index + 1],
            _ => landing[index],
        };
    }
    let mut changed = false;
    for block in &mut program.blocks {
        for branch in block.instructions.iter_mut().rev().take(2) {
            if let Some(target) =
                branch.target().filter(|target| landing[target.index()] != *target)
            {
                branch.operands[0] = Operand::label(landing[target.index()]);
                changed = true;
            }
        }
    }
    changed
}

/// A block is reached from an earlier one if at all, since loops are entered at the top.
fn clear_unreachable(program: &mut Program) -> bool {
    let mut is_target = targets(program);
    let (mut is_fallen_into, mut changed) = (true, false);
    for (block, is_target) in program.blocks.iter_mut().zip(&mut is_target) {
        if is_fallen_into || *is_target {
            is_fallen_into = falls_through(block);
        } else {
            changed |= !block.instructions.is_empty();
            block.instructions.clear();
        }
    }
    changed
}

fn targets(program: &Program) -> Vec<bool> {
    let mut is_target = vec![false; program.blocks.len()];
    program
        .instructions()
        .filter_map(Instruction::target)
        .for_each(|target| is_target[target.index()] = true);
    is_target
}

/// Goes backwards, so that an inner branch has gone before the one around it is judged.
fn drop_branches(program: &mut Program) -> bool {
    let (is_target, mut changed) = (targets(program), false);
    // The next block that has instructions, and whether any branch goes to one of those from here to there.
    let (mut next, mut is_entered) = (BlockId::new(program.blocks.len()), false);
    for block in program.block_ids().rev() {
        while let Some((branch, target)) =
            program[block].instructions.last().and_then(|last| Some((last, last.target()?)))
        {
            let leads_onward = |target: BlockId| target > block && target <= next;
            if leads_onward(target) || (may_drop(branch) && is_cheap_to_run(program, block, target))
            {
                if !leads_onward(target) {
                    program.trace.remark(branch.id, || {
                        "this code is short, so it runs masked without a branch; [[dont_flatten]] keeps it".into()
                    });
                }
                program[block].instructions.pop();
            } else if is_entered || !branch_around_jump(program, block, next) {
                break;
            } else {
                changed = true;
                break;
            }
            changed = true;
        }
        if !program[block].instructions.is_empty() {
            (next, is_entered) = (block, false);
        }
        is_entered |= is_target[block.index()];
    }
    changed
}

fn may_drop(branch: &Instruction) -> bool {
    branch.is(Opcode::s_cbranch_execz) && !branch.has(Attributes::VOLATILE)
}

/// Turns a branch over a lone jump into the opposite branch to where that goes.
fn branch_around_jump(program: &mut Program, block: BlockId, next: BlockId) -> bool {
    let Some(far) = program.blocks.get(next.index()).and_then(|next| only_jump(&next.instructions))
    else {
        return false;
    };
    let Some(branch) = program[block].instructions.last() else { return false };
    let (Some(opposite), Some(near)) = (branch.opcode().and_then(opposite_branch), branch.target())
    else {
        return false;
    };
    if near <= next
        || program.blocks[next.index() + 1..near.index()]
            .iter()
            .any(|between| !between.instructions.is_empty())
    {
        return false;
    }
    program[next].instructions.clear();
    if let Some(branch) = program[block].instructions.last_mut() {
        (branch.op, branch.operands[0]) = (opposite.into(), Operand::label(far));
    }
    true
}

/// Whether the code from after `block` to `target` does nothing with no lane active, and is soon over.
fn is_cheap_to_run(program: &Program, block: BlockId, target: BlockId) -> bool {
    let Some(skipped) = program.blocks.get(block.index() + 1..target.index()) else { return false };
    let mut instructions =
        skipped.iter().flat_map(|block| block.instructions.iter().map(move |instr| (block, instr)));
    let is_harmless = |(block, instr): (&crate::Block, &Instruction)| match instr.target() {
        // These test whether lanes are left elsewhere, which code without active lanes does not change.
        Some(target) => {
            let is_break = block.is(BlockKind::BREAK) && !block.is(BlockKind::UNIFORM);
            instr.is(Opcode::s_cbranch_scc0)
                && (is_break || program[target].is(BlockKind::DISCARD_EARLY_EXIT))
        }
        None => is_alu(instr) || instr.class() == Some(Class::Lds),
    };
    instructions.by_ref().take(MAX_UNSKIPPED).all(is_harmless) && instructions.next().is_none()
}
