//! Shortens the mask arithmetic of a divergent `break`.

use cranelift_entity::iter_entity_range;
use gcn_isa::Opcode::*;
use gcn_isa::Reg;

use crate::analysis::registers::LiveRegisters;
use crate::{BlockId, Definition, Instruction, Operand, Program, Wave};

fn next_with_code(program: &Program, block: BlockId) -> Option<BlockId> {
    let mut later = iter_entity_range(block.next()..program.end());
    later.find(|&next| !program[next].instructions.is_empty())
}

/// The block with code that `block` falls into, if nothing else leads there.
fn sole_follower(program: &Program, block: BlockId) -> Option<BlockId> {
    let later = iter_entity_range(block.next()..program.end());
    let mut chain = later.take_while(|&next| program[next].linear_preds[..] == [next.previous()]);
    chain.find(|&next| !program[next].instructions.is_empty())
}

/// Whether the two take the active lanes out of a mask, and branch if that leaves none.
fn is_break(wave: Wave, remove: &Instruction, test: &Instruction) -> bool {
    remove.is(wave.op(s_andn2_b64))
        && remove.operands[1].is_register(Reg::EXEC)
        && test.is(s_cbranch_scc0)
}

fn restores_exec(wave: Wave, instr: &Instruction, mask: Definition) -> bool {
    instr.is(wave.op(s_mov_b64)) && instr.writes_exec() && instr.operands[0].reg == mask.reg
}

/// `if (c) break;` needs no saved mask:
///
/// ```text
/// saved = s_and_saveexec c
/// remaining = s_andn2 saved, exec    =>    exec = s_andn2 exec, c
/// s_cbranch_scc0 exit                      s_cbranch_scc0 exit
/// exec = s_mov remaining
/// ```
///
/// None if `block` does not start this pattern.
pub fn shorten(program: &mut Program, block: BlockId, live: &LiveRegisters) -> Option<()> {
    let wave = program.wave;
    let save = program[block].instructions.last()?;
    if !save.is(wave.op(s_and_saveexec_b64)) {
        return None;
    }
    let saved = save.definitions[0];
    let condition = Operand { kill: false, ..save.operands[0] };

    let breaking = sole_follower(program, block)?;
    let [remove, test] = &program[breaking].instructions[..] else { return None };
    if !is_break(wave, remove, test) || remove.operands[0].reg != saved.reg {
        return None;
    }
    let remaining = remove.definitions[0];
    let merge = sole_follower(program, breaking)?;
    if !restores_exec(wave, &program[merge].instructions[0], remaining) {
        return None;
    }

    // Neither mask will be written any more, and exec will be empty at the exit.
    let at_exit = live.at_start(test.target()?);
    let needed = live.before(program, merge, 1) | *at_exit;
    if needed.has_any(saved.range())
        || needed.has_any(remaining.range())
        || at_exit.has_any(wave.exec().range())
    {
        return None;
    }

    program[block].instructions.pop();
    program[merge].instructions.remove(0);
    let remove = &mut program[breaking].instructions[0];
    remove.definitions[0] = wave.set_exec();
    remove.operands[0] = wave.exec();
    remove.operands[1] = condition;
    Some(())
}

/// A `break` that ends a loop's body needs only one branch:
///
/// ```text
/// mask = s_andn2 mask, exec
/// s_cbranch_scc0 exit          =>    exec = s_andn2 mask, exec
/// exec = s_mov mask                  s_cbranch_scc1 header
/// s_branch header
/// ```
///
/// None if `block` does not start this pattern.
pub fn shorten_last(program: &mut Program, block: BlockId, live: &LiveRegisters) -> Option<()> {
    let wave = program.wave;
    let [.., remove, test] = &program[block].instructions[..] else { return None };
    if !is_break(wave, remove, test) || remove.operands[0].reg != remove.definitions[0].reg {
        return None;
    }
    let mask = remove.definitions[0];
    let scc = remove.definitions[1];
    let exit = test.target()?;

    let latch = next_with_code(program, block)?;
    let [restore, jump] = &program[latch].instructions[..] else { return None };
    let falls_into_exit = latch < exit && exit <= next_with_code(program, latch)?;
    if !restores_exec(wave, restore, mask) || !jump.is(s_branch) || !falls_into_exit {
        return None;
    }
    let header = jump.target()?;

    // Other ways in must have no lane active, so that they take none from the mask.
    for between in iter_entity_range(block.next()..latch.next()) {
        for &pred in &program[between].linear_preds {
            let comes_empty = pred < block && program[pred].ends_in(s_cbranch_execz);
            if !comes_empty && !(block..latch).contains(&pred) {
                return None;
            }
        }
    }
    let at_header = live.at_start(header);
    let at_exit = live.at_start(exit);
    let is_needed = at_header.has_any(mask.range())
        || at_header.has_any(scc.range())
        || at_exit.has_any(mask.range())
        || at_exit.has_any(wave.exec().range());
    if is_needed {
        return None;
    }

    let mut test = program[block].instructions.pop()?;
    let mut remove = program[block].instructions.pop()?;
    remove.definitions[0] = wave.set_exec();
    test.op = s_cbranch_scc1.into();
    test.operands[0] = Operand::label(header);
    program[latch].instructions = vec![remove, test];
    Some(())
}
