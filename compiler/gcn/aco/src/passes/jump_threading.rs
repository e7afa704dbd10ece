//! Jump threading: removes the branches that structured control flow leaves behind but the machine
//! does not need.
//!
//! A branch to a block that is empty, or only jumps on, goes straight to where that leads. A branch
//! over nothing goes, and so does one that saves a wave with no active lane only a little work.
//!
//! ```example jump_threading
//! s_cbranch_execz BB2, %0:exec
//! BB1
//! buffer_store_dword
//! s_branch BB3  // skips nothing
//! BB2  // is empty
//! BB3
//! =>
//! s_cbranch_execz BB3, %0:exec
//! BB1
//! buffer_store_dword
//! BB2
//! BB3
//! ```

use core_session::{PassInfo, pass};
use gcn_isa::{Class, Opcode};

use crate::properties::BRANCHING;
use crate::{Attributes, Block, BlockId, BlockKind, BlockMap, Instruction, Operand, Program};

pub const PASS: PassInfo = pass!(
    optional "jump_threading",
    "Sends branches straight to their final target, and drops those that skip nothing or only a \
     few ALU instructions."
)
.needs(&[BRANCHING]);

/// A taken branch costs about as much as running this many instructions with no lane active.
const MAX_UNSKIPPED: usize = 12;

pub fn run(program: &mut Program) -> bool {
    let mut changed = drop_late_exits(program);
    // Each round can empty blocks, and so lengthen the threads of the next.
    let mut may_find_more = program.blocks.len() > 1;
    while may_find_more {
        may_find_more = thread_jumps(program);
        may_find_more |= clear_unreachable(program);
        may_find_more |= drop_branches(program);
        changed |= may_find_more;
    }
    if changed {
        program.rebuild_linear_cfg();
    }
    changed
}

/// A wave whose last pixel is discarded just before its exports may as well make them, with no lane
/// active.
fn drop_late_exits(program: &mut Program) -> bool {
    let mut from_the_end = program.blocks.values_mut().rev();
    let Some(exit) = from_the_end.next() else { return false };
    let Some(last) = from_the_end.next() else { return false };
    let exports_and_ends = last.is(BlockKind::EXPORT_END) && last.ends_in(Opcode::s_endpgm);
    if !exit.is(BlockKind::DISCARD_EARLY_EXIT) || !exports_and_ends {
        return false;
    }
    let is_exit = |instr: &Instruction| instr.is(Opcode::s_cbranch_scc0);
    let is_harmless = |instr: &&Instruction| {
        is_harmless_alu(instr)
            || is_exit(instr)
            || instr.is(Opcode::exp)
            || instr.is(Opcode::s_endpgm)
    };
    let length = last.instructions.iter().rev().take(MAX_UNSKIPPED).take_while(is_harmless).count();
    let mut tail = last.instructions.split_off(last.instructions.len() - length);
    tail.retain(|instr| !is_exit(instr));
    let changed = tail.len() < length;
    last.instructions.append(&mut tail);
    changed
}

/// Arithmetic that does no harm with no lane active.
fn is_harmless_alu(instr: &Instruction) -> bool {
    instr.is_alu() && !instr.needs_active_lane()
}

/// Where the block jumps, if that is all that it does.
fn lone_jump(block: &Block) -> Option<BlockId> {
    match &block.instructions[..] {
        [jump] if jump.is(Opcode::s_branch) => jump.target(),
        _ => None,
    }
}

/// For each block, where a wave that enters it first finds real work.
fn final_targets(program: &Program) -> BlockMap<BlockId> {
    let does_work = |block: &Block| !block.instructions.is_empty() && lone_jump(block).is_none();
    let mut final_target: BlockMap<BlockId> = program.block_ids().map(|id| (id, id)).collect();
    for (id, block) in program.blocks.iter().rev().skip(1) {
        final_target[id] = match lone_jump(block) {
            Some(target) if target > id => final_target[target],
            // A backward target that only leads on might lead back here.
            Some(target) if does_work(&program[target]) => target,
            None if block.instructions.is_empty() => final_target[id.next()],
            _ => id,
        };
    }
    final_target
}

fn thread_jumps(program: &mut Program) -> bool {
    let final_target = final_targets(program);
    let mut changed = false;
    for block in program.blocks.values_mut() {
        // A block ends in at most a conditional branch and a jump.
        for branch in block.instructions.iter_mut().rev().take(2) {
            if let Some(target) = branch.target()
                && final_target[target] != target
            {
                branch.operands[0] = Operand::label(final_target[target]);
                changed = true;
            }
        }
    }
    changed
}

/// Empties the blocks that nothing jumps to or falls into.
fn clear_unreachable(program: &mut Program) -> bool {
    let is_target = branch_targets(program);
    let mut is_fallen_into = true;
    let mut changed = false;
    for (id, block) in &mut program.blocks {
        if is_fallen_into || is_target[id] {
            is_fallen_into = block.falls_through();
        } else {
            changed |= !block.instructions.is_empty();
            block.instructions.clear();
        }
    }
    changed
}

fn branch_targets(program: &Program) -> BlockMap<bool> {
    let mut is_target = program.block_map(false);
    for target in program.instructions().filter_map(Instruction::target) {
        is_target[target] = true;
    }
    is_target
}

/// Goes backwards, so that an inner branch has gone before the one around it is judged.
fn drop_branches(program: &mut Program) -> bool {
    let is_target = branch_targets(program);
    // The next block that has instructions, and whether a branch goes there or to an empty block on
    // the way.
    let mut next = program.end();
    let mut next_is_target = false;
    let mut changed = false;
    for block in program.block_ids().rev() {
        while drop_last_branch(program, block, next) {
            changed = true;
        }
        if !next_is_target {
            changed |= invert_branch_over_jump(program, block, next);
        }
        if !program[block].instructions.is_empty() {
            next = block;
            next_is_target = false;
        }
        next_is_target |= is_target[block];
    }
    changed
}

fn drop_last_branch(program: &mut Program, block: BlockId, next: BlockId) -> bool {
    let Some(branch) = program[block].instructions.last() else { return false };
    let Some(target) = branch.target() else { return false };
    let skips_nothing = block < target && target <= next;
    if !skips_nothing {
        let only_saves_time =
            branch.is(Opcode::s_cbranch_execz) && !branch.has(Attributes::VOLATILE);
        if !only_saves_time || !is_cheap_to_run(program, block, target) {
            return false;
        }
        let why = "this code is short, so it runs masked without a branch; \
                   [[dont_flatten]] keeps it";
        program.trace.remark(branch.id, || why.into());
    }
    program[block].instructions.pop();
    true
}

/// Turns a branch over a lone jump into the opposite branch to where that goes.
fn invert_branch_over_jump(program: &mut Program, block: BlockId, next: BlockId) -> bool {
    if let Some(far) = program.blocks.get(next).and_then(lone_jump)
        && let Some(branch) = program[block].instructions.last()
        && let Some(opposite) = branch.opposite_branch()
        && let Some(near) = branch.target()
        && let Some(between) = program.blocks.get_range(next.next()..near)
        && between.iter().all(|block| block.instructions.is_empty())
        && let Some(branch) = program[block].instructions.last_mut()
    {
        branch.op = opposite.into();
        branch.operands[0] = Operand::label(far);
        program[next].instructions.clear();
        return true;
    }
    false
}

/// Whether the code from after `from` to `target` does nothing with no lane active, and is soon
/// over.
fn is_cheap_to_run(program: &Program, from: BlockId, target: BlockId) -> bool {
    let Some(skipped) = program.blocks.get_range(from.next()..target) else { return false };
    let mut length = 0;
    for block in skipped {
        length += block.instructions.len();
        if length > MAX_UNSKIPPED
            || !block.instructions.iter().all(|it| is_harmless(program, block, it))
        {
            return false;
        }
    }
    true
}

fn is_harmless(program: &Program, block: &Block, instr: &Instruction) -> bool {
    let Some(target) = instr.target() else {
        return is_harmless_alu(instr) || instr.class() == Some(Class::Lds);
    };
    // These test whether lanes are left elsewhere, which code without active lanes does not change.
    let is_break = block.is_divergent(BlockKind::BREAK);
    let is_early_exit = program[target].is(BlockKind::DISCARD_EARLY_EXIT);
    instr.is(Opcode::s_cbranch_scc0) && (is_break || is_early_exit)
}
