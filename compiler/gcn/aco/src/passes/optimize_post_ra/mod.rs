//! Tidies the scalar code around exec and m0, which only shows its waste once registers and
//! branches are known.
//!
//! `insert_exec_mask` writes the same code for every `if` and `break`. Here, after register
//! allocation (RA), a liveness analysis of the physical registers finds the parts of it that
//! nothing needs.
//!
//! ```example optimize_post_ra
//! buffer_store_dword
//! s2: %0:exec,  s1: %13:scc = s_andn2_b64 %11:s[0-1], %0:exec  // for an empty else side
//! s2: %0:exec = s_mov_b64 %0:s[0-1]  // for the code after the if, but there is none
//! s_endpgm
//! =>
//! buffer_store_dword
//! s_endpgm
//! ```

mod breaks;

use core_session::{PassInfo, pass};
use gcn_isa::Opcode::*;
use gcn_isa::{Flags, Reg, RegisterSet};

use crate::analysis::registers::LiveRegisters;
use crate::properties::BRANCHING;
use crate::{Attributes, BlockId, Definition, Instruction, Operand, Program, Wave, legality};

pub const PASS: PassInfo = pass!(
    optional "optimize_post_ra",
    "Drops writes of exec and of SGPRs that nothing reads, and lets instructions write exec or \
     m0 themselves."
)
.needs(&[BRANCHING]);

/// How far back the instruction that makes a copied value is looked for.
const REACH: usize = 8;

pub fn run(program: &mut Program) -> bool {
    let mut live = LiveRegisters::new(program);
    let mut changed = false;
    for block in program.block_ids() {
        changed |= breaks::shorten(program, block, &live).is_some();
        changed |= breaks::shorten_last(program, block, &live).is_some();
        changed |= branch_on_earlier_scc(&mut program[block].instructions, &live).is_some();
    }
    if changed {
        program.rebuild_linear_cfg();
        live = LiveRegisters::new(program);
    }
    for block in program.block_ids() {
        changed |= drop_needless_writes(program, block, &live);
    }
    changed
}

/// Goes backwards, so that what fed only a dropped instruction is dropped too.
fn drop_needless_writes(program: &mut Program, block: BlockId, live: &LiveRegisters) -> bool {
    let mut after = live.at_end(program, block);
    let mut instructions = std::mem::take(&mut program[block].instructions);
    let mut changed = false;
    // From the last to the first.
    let mut dropped = Vec::new();
    for index in (0..instructions.len()).rev() {
        let (earlier, rest) = instructions.split_at_mut(index);
        let instr = &mut rest[0];
        if instr.is_salu() {
            changed |= drop_needless_save(program.wave, earlier, instr, &after);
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

    let mut index = 0;
    instructions.retain(|_| {
        let is_dropped = dropped.pop_if(|first| *first == index).is_some();
        index += 1;
        !is_dropped
    });
    program[block].instructions = instructions;
    changed
}

fn is_dead(instr: &Instruction, after: &RegisterSet) -> bool {
    let is_read = |result: &Definition| {
        // Scratch instructions read their base without naming it.
        let is_scratch_base = result.temp().is_none()
            && matches!(result.reg, Some(Reg::FLAT_SCRATCH | Reg::FLAT_SCRATCH_HI));
        is_scratch_base || after.has_any(result.range())
    };
    !instr.definitions.is_empty() && !instr.definitions.iter().any(is_read)
}

/// `s_and_saveexec` is a plain `s_and` if the saved mask is never restored, or is there already.
fn drop_needless_save(
    wave: Wave,
    earlier: &[Instruction],
    instr: &mut Instruction,
    after: &RegisterSet,
) -> bool {
    if !instr.is(wave.op(s_and_saveexec_b64)) {
        return false;
    }
    let saved = instr.definitions[0];
    let applies = !after.has_any(saved.range()) || holds_exec(wave, earlier, saved);
    if applies {
        instr.op = wave.op(s_and_b64).into();
        instr.operands.push(wave.exec());
        // exec, the last result, takes the place of the saved mask.
        instr.definitions.swap_remove(0);
    }
    applies
}

/// Whether exec was restored from `saved`, as after one `if` of a row, and neither has changed.
fn holds_exec(wave: Wave, earlier: &[Instruction], saved: Definition) -> bool {
    let changes_either = |instr: &&Instruction| {
        instr.writes_exec() || saved.range().any(|number| instr.writes(Reg(number as u16)))
    };
    earlier.iter().rev().take(REACH).find(changes_either).is_some_and(|restore| {
        restore.is(wave.op(s_mov_b64))
            && restore.definitions[0].reg == Some(Reg::EXEC)
            && restore.operands[0].is_sgpr()
            && restore.operands[0].range() == saved.range()
    })
}

/// Lets the instruction that makes a value write exec or m0, in place of `copy`, which only moves
/// the value there.
fn fold_into_producer(
    program: &Program,
    earlier: &mut [Instruction],
    copy: &Instruction,
    after: &RegisterSet,
) -> Option<()> {
    let target = *copy.definitions.first()?;
    let value = *copy.operands.first()?;
    let sets_exec = target.reg == Some(Reg::EXEC);
    let is_special = sets_exec || target.reg == Some(Reg::M0);
    let moves = copy.is(s_mov_b32) || copy.is(s_mov_b64);
    let narrows = copy.is(program.wave.op(s_and_b64))
        && copy.operands[1].is_register(Reg::EXEC)
        && !after.has_any(copy.definitions[1].range());
    if !is_special || !(moves || narrows) || !value.is_sgpr() || after.has_any(value.range()) {
        return None;
    }

    // The target will change earlier, so nothing in between may notice.
    let is_involved = |instr: &Instruction| {
        let mut registers = value.range().chain(target.range()).map(|number| Reg(number as u16));
        registers.any(|reg| instr.reads(reg) || instr.writes(reg))
            || instr.target().is_some()
            || (sets_exec && instr.depends_on_exec())
    };
    let producer = earlier.iter_mut().rev().take(REACH).find(|instr| is_involved(instr))?;
    if producer.definitions.first()?.range() != value.range() {
        return None;
    }

    let cmpx =
        if sets_exec && !producer.is_dpp() { producer.opcode()?.writing_exec() } else { None };
    // A comparison's bits for inactive lanes are clear, so narrowing exec and replacing it are the
    // same.
    match cmpx {
        Some(cmpx) if program.chip.cmpx_writes_only_exec => {
            producer.op = cmpx.into();
            producer.definitions[0] = target;
        }
        Some(cmpx) if legality::is_legal(program.chip, producer) => {
            producer.op = cmpx.into();
            producer.definitions.push(target);
        }
        None if moves && can_write_anywhere(producer) => producer.definitions[0] = target,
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

/// Drops the comparison from `x = ...; s_cmp_eq x, 0; s_cbranch_scc`, where making `x` has already
/// tested it.
fn branch_on_earlier_scc(instructions: &mut Vec<Instruction>, live: &LiveRegisters) -> Option<()> {
    let end = instructions
        .iter()
        .rposition(|instr| instr.is(s_cbranch_scc0) || instr.is(s_cbranch_scc1))?;
    let [.., producer, compare, branch] = &mut instructions[..=end] else { return None };
    let tests_zero = (compare.is(s_cmp_eq_u32) || compare.is(s_cmp_eq_i32))
        && compare.operands[1] == Operand::ZERO;
    if !tests_zero || !producer.tests_its_result() {
        return None;
    }
    let tests_the_result = producer.definitions[0].reg == compare.operands[0].reg;
    let is_read_later = live.at_start(branch.target()?).has_any(compare.definitions[0].range());
    if !tests_the_result || is_read_later {
        return None;
    }
    // The producer's SCC says "not zero".
    branch.op = branch.opposite_branch()?.into();
    instructions.remove(end - 1);
    Some(())
}
