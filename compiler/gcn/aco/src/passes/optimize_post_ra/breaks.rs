//! Shortens the mask arithmetic of a divergent `break`.

use gcn_isa::Opcode::{self, *};
use gcn_isa::Reg;

use crate::analysis::registers::LiveRegisters;
use crate::{BlockId, Instruction, Operand, Program};

fn blocks_after(program: &Program, block: BlockId) -> impl Iterator<Item = BlockId> + use<> {
    (block.index() + 1..program.blocks.len()).map(BlockId::new)
}

/// The block with code that `block` falls into, if nothing else leads there.
fn sole_follower(program: &Program, block: BlockId) -> Option<BlockId> {
    let mut chain = blocks_after(program, block)
        .take_while(|&next| program[next].linear_preds[..] == [BlockId(next.0 - 1)]);
    chain.find(|&next| !program[next].instructions.is_empty())
}

/// `if (c) break;` saves exec, narrows it, takes that from the saved mask, tests, and restores. One `s_andn2` will do.
pub fn shorten(program: &mut Program, block: BlockId, live: &LiveRegisters) -> Option<()> {
    let wave = program.wave;
    let is = |instr: &Instruction, wide: Opcode, first: Option<Reg>| {
        instr.is(wave.op(wide)) && instr.operands[0].reg == first
    };
    let save =
        program[block].instructions.last().filter(|last| last.is(wave.op(s_and_saveexec_b64)))?;
    let (saved, condition) = (save.definitions[0].reg, save.operands[0]);
    let breaking = sole_follower(program, block)?;
    let merge = sole_follower(program, breaking)?;
    let ([remove, test], restore) =
        (&program[breaking].instructions[..], &program[merge].instructions[0])
    else {
        return None;
    };
    (is(remove, s_andn2_b64, saved)
        && remove.operands[1].is_register(Reg::EXEC)
        && test.is(s_cbranch_scc0))
    .then_some(())?;
    let remaining = remove.definitions[0];
    (is(restore, s_mov_b64, remaining.reg) && restore.writes_exec()).then_some(())?;
    let mut after_restore = live.at_end(program, merge);
    program[merge].instructions[1..]
        .iter()
        .rev()
        .for_each(|instr| live.step_back(&mut after_restore, instr));
    let at_exit = live.at_start(test.target()?);
    let masks = [save.definitions[0].range(), remaining.range()];
    let is_needed =
        masks.into_iter().any(|mask| after_restore.has_any(mask.clone()) || at_exit.has_any(mask));
    (!is_needed && !at_exit.has_any(wave.exec().range())).then_some(())?;
    program[block].instructions.pop();
    program[merge].instructions.remove(0);
    let remove = &mut program[breaking].instructions[0];
    remove.definitions[0] = wave.set_exec();
    remove.operands = [wave.exec(), Operand { kill: false, ..condition }].into_iter().collect();
    Some(())
}

/// A `break` that ends a loop's body takes its lanes from the saved mask and tests; then exec is restored, and the
/// loop goes round. Taking them from exec itself leaves one instruction and one branch.
pub fn shorten_last(program: &mut Program, block: BlockId, live: &LiveRegisters) -> Option<()> {
    let wave = program.wave;
    let [.., remove, test] = &program[block].instructions[..] else { return None };
    (remove.is(wave.op(s_andn2_b64))
        && remove.operands[1].is_register(Reg::EXEC)
        && test.is(s_cbranch_scc0))
    .then_some(())?;
    let next_with_code = |after: BlockId| {
        blocks_after(program, after).find(|&next| !program[next].instructions.is_empty())
    };
    let latch = next_with_code(block)?;
    let [restore, jump] = &program[latch].instructions[..] else { return None };
    let (mask, exit, header) =
        (remove.definitions[0], test.target()?, jump.target().filter(|_| jump.is(s_branch))?);
    let restores_mask = restore.is(wave.op(s_mov_b64))
        && restore.writes_exec()
        && restore.operands[0].reg == mask.reg;
    (restores_mask
        && remove.operands[0].reg == mask.reg
        && exit > latch
        && exit <= next_with_code(latch)?)
    .then_some(())?;
    // Other ways in must have no lane active, so that they take none from the mask.
    let skips_break = |pred: &BlockId| {
        let last = program[*pred].instructions.last();
        (block..latch).contains(pred)
            || (*pred < block && last.is_some_and(|last| last.is(s_cbranch_execz)))
    };
    (block.0 + 1..=latch.0)
        .all(|between| program[BlockId(between)].linear_preds.iter().all(skips_break))
        .then_some(())?;
    let (at_header, at_exit) = (live.at_start(header), live.at_start(exit));
    let is_needed = at_header.has_any(mask.range())
        || at_header.has_any(remove.definitions[1].range())
        || at_exit.has_any(mask.range())
        || at_exit.has_any(wave.exec().range());
    (!is_needed).then_some(())?;
    let length = program[block].instructions.len();
    let mut tail = program[block].instructions.split_off(length - 2);
    tail[0].definitions[0] = wave.set_exec();
    (tail[1].op, tail[1].operands[0]) = (s_cbranch_scc1.into(), Operand::label(header));
    program[latch].instructions = tail;
    Some(())
}
