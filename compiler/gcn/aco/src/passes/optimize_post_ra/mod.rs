//! Tidies the scalar code around exec and m0, which only shows its waste once registers and branches are known.

mod breaks;

use core_session::{PassInfo, pass};
use gcn_isa::Opcode::*;
use gcn_isa::{Flags, Reg, RegisterSet};

use super::lower_branches::find_edges;
use crate::analysis::registers::LiveRegisters;
use crate::assembler::opposite_branch;
use crate::{Attributes, Definition, Instruction, Operand, Program, Wave, legality};

pub const PASS: PassInfo = pass!(
    optional "optimize_post_ra",
    "Drops writes of exec and of SGPRs that nothing reads, and lets instructions write exec or m0 themselves."
);

/// How far back the instruction that makes a copied value is looked for.
const REACH: usize = 8;

pub fn run(program: &mut Program) -> bool {
    let live = LiveRegisters::new(program);
    let mut changed = false;
    for block in program.block_ids() {
        changed |= breaks::shorten(program, block, &live).is_some();
        changed |= breaks::shorten_last(program, block, &live).is_some();
        changed |= branch_on_earlier_scc(&mut program[block].instructions, &live).is_some();
    }
    let live = if changed {
        find_edges(program);
        LiveRegisters::new(program)
    } else {
        live
    };
    for block in program.block_ids() {
        let mut after = live.at_end(program, block);
        let mut instructions = std::mem::take(&mut program[block].instructions);
        let mut dropped = Vec::new();
        for index in (0..instructions.len()).rev() {
            let Some((instr, earlier)) = instructions[..=index].split_last_mut() else { break };
            if instr.is_salu() {
                changed |= drop_unused_save(program.wave, instr, &after);
                if is_dead(instr, &after)
                    || fold_into_producer(program, earlier, instr, &after).is_some()
                {
                    dropped.push(index);
                    changed = true;
                    continue;
                }
            }
            live.step_back(&mut after, instr);
        }
        let mut indices = 0..;
        instructions.retain(|_| {
            let index = indices.next();
            dropped.pop_if(|first| Some(*first) == index).is_none()
        });
        program[block].instructions = instructions;
    }
    changed
}

fn is_dead(instr: &Instruction, after: &RegisterSet) -> bool {
    let is_unread = |result: &Definition| {
        !after.has_any(result.range())
            && !matches!(result.reg, Some(Reg::FLAT_SCRATCH | Reg::FLAT_SCRATCH_HI) if result.temp().is_none())
    };
    !instr.definitions.is_empty() && instr.definitions.iter().all(is_unread)
}

/// `s_and_saveexec` whose saved mask is never restored is a plain `s_and`.
fn drop_unused_save(wave: Wave, instr: &mut Instruction, after: &RegisterSet) -> bool {
    let applies =
        instr.is(wave.op(s_and_saveexec_b64)) && !after.has_any(instr.definitions[0].range());
    if applies {
        instr.op = wave.op(s_and_b64).into();
        instr.operands.push(wave.exec());
        instr.definitions.swap_remove(0);
    }
    applies
}

/// Lets the instruction that makes a value write exec or m0, in place of `copy`, which only moves the value there.
fn fold_into_producer(
    program: &Program,
    earlier: &mut [Instruction],
    copy: &Instruction,
    after: &RegisterSet,
) -> Option<()> {
    let (&target, &value) = (copy.definitions.first()?, copy.operands.first()?);
    let narrows = copy.is(program.wave.op(s_and_b64))
        && copy.operands[1].is_register(Reg::EXEC)
        && !after.has_any(copy.definitions[1].range());
    let is_special = matches!(target.reg, Some(Reg::EXEC | Reg::M0));
    (is_special
        && (narrows || copy.is(s_mov_b32) || copy.is(s_mov_b64))
        && !after.has_any(value.range()))
    .then_some(())?;
    let touches = |instr: &Instruction, registers: std::ops::Range<usize>| {
        registers
            .into_iter()
            .any(|register| instr.reads(Reg(register as u16)) || instr.writes(Reg(register as u16)))
    };
    let is_involved = |instr: &Instruction| {
        touches(instr, value.range())
            || touches(instr, target.range())
            || instr.target().is_some()
            || (target.reg == Some(Reg::EXEC) && instr.depends_on_exec())
    };
    let producer = earlier.iter_mut().rev().take(REACH).find(|instr| is_involved(instr))?;
    (producer.definitions.first()?.range() == value.range() && value.is_sgpr()).then_some(())?;
    match producer
        .opcode()?
        .writing_exec()
        .filter(|_| target.reg == Some(Reg::EXEC) && !producer.is_dpp())
    {
        // A comparison's bits for inactive lanes are clear, so narrowing exec and replacing it are the same.
        Some(cmpx) if program.chip.cmpx_writes_only_exec => {
            (producer.op, producer.definitions[0]) = (cmpx.into(), target)
        }
        Some(cmpx) if legality::is_legal(program.chip, producer) => {
            producer.op = cmpx.into();
            producer.definitions.push(target);
        }
        None if !narrows && can_write_anywhere(producer) => producer.definitions[0] = target,
        _ => return None,
    }
    program.trace.merge(producer.id, copy.id);
    Some(())
}

fn can_write_anywhere(instr: &Instruction) -> bool {
    instr.is_salu()
        && !instr.has_flag(Flags::TIED | Flags::MERGES | Flags::WRITES_EXEC)
        && !instr.has(Attributes::RELOCATED)
}

/// Drops the comparison from `x = ...; s_cmp_eq x, 0; s_cbranch_scc`, where making `x` has already tested it.
fn branch_on_earlier_scc(instructions: &mut Vec<Instruction>, live: &LiveRegisters) -> Option<()> {
    let end = instructions
        .iter()
        .rposition(|instr| instr.is(s_cbranch_scc0) || instr.is(s_cbranch_scc1))?;
    let [.., producer, compare, branch] = &mut instructions[..=end] else { return None };
    let tests_zero = (compare.is(s_cmp_eq_u32) || compare.is(s_cmp_eq_i32))
        && compare.operands[1] == Operand::ZERO;
    (tests_zero
        && producer.tests_its_result()
        && producer.definitions[0].reg == compare.operands[0].reg)
        .then_some(())?;
    (!live.at_start(branch.target()?).has_any(compare.definitions[0].range())).then_some(())?;
    branch.op = opposite_branch(branch.opcode()?)?.into();
    instructions.remove(end - 1);
    Some(())
}
