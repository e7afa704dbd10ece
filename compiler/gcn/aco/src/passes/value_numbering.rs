//! Reuses the result of an earlier instruction that computes the same thing.

use std::hash::{BuildHasher, Hash, Hasher};

use core_session::{PassInfo, pass};
use gcn_isa::{Class, Reg};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::dominance::Dominance;
use crate::analysis::exec_regions::ExecRegions;
use crate::{Attributes, BlockId, BlockKind, Cfg, Instruction, Program, Pseudo, Temp, Value};

pub const PASS: PassInfo = pass!(optional "value_numbering", "Replaces an instruction with the result of an equal one that has already run.");

#[derive(Clone, Copy)]
struct Earlier {
    block: BlockId,
    index: usize,
    /// The block after its innermost loop. Lanes left that loop at different times, so the result is stale there.
    valid_until: BlockId,
    exec_region: u32,
}

pub fn run(program: &mut Program) -> bool {
    let trees = Cfg::BOTH.map(|cfg| Dominance::new(program, cfg));
    let mut known: FxHashMap<u64, Earlier> =
        FxHashMap::with_capacity_and_hasher(program.temps.count(), FxBuildHasher);
    let mut renamed: Vec<Option<Temp>> = vec![None; program.temps.count()];
    let (mut regions, mut loop_exits, mut changed) = (ExecRegions::default(), Vec::new(), false);
    for block in program.block_ids() {
        regions.enter(program, block);
        loop_exits.retain(|&exit| exit > block);
        loop_exits
            .extend(program[block].is(BlockKind::LOOP_HEADER).then(|| program.loop_exit(block)));
        let valid_until = loop_exits.last().copied().unwrap_or(BlockId(u32::MAX));
        let mut kept = 0;
        for index in 0..program[block].instructions.len() {
            rename(&mut program[block].instructions[index], &renamed);
            let instr = &program[block].instructions[index];
            let here = Earlier { block, index: kept, valid_until, exec_region: regions.current };
            regions.pass(instr);
            if let Some((copy, source)) = plain_copy(instr) {
                (renamed[copy.index()], changed) = (Some(source), true);
                continue;
            }
            if is_pure(instr) {
                let earlier = known.entry(hash(instr)).or_insert(here);
                let is_available = (earlier.block, earlier.index) != (block, kept)
                    && block < earlier.valid_until
                    && trees.iter().all(|tree| tree.dominates(earlier.block, block))
                    && (earlier.exec_region == here.exec_region || !needs_same_exec(instr));
                if is_available
                    && is_same(&program[earlier.block].instructions[earlier.index], instr)
                {
                    merge(program, *earlier, (block, index), &mut renamed);
                    changed = true;
                    continue;
                }
                *earlier = here;
            }
            if kept < index {
                program[block].instructions.swap(kept, index);
            }
            kept += 1;
        }
        program[block].instructions.truncate(kept);
    }
    for block in program.blocks.iter_mut().filter(|block| block.is(BlockKind::LOOP_HEADER)) {
        block
            .instructions
            .iter_mut()
            .take_while(|instr| instr.is_phi())
            .for_each(|phi| rename(phi, &renamed));
    }
    changed
}

fn rename(instr: &mut Instruction, renamed: &[Option<Temp>]) {
    for operand in &mut instr.operands {
        if let Some(new) = operand.temp().and_then(|old| renamed[old.index()]) {
            operand.value = Value::Temp(new);
        }
    }
}

fn plain_copy(instr: &Instruction) -> Option<(Temp, Temp)> {
    let (copy, source) =
        (instr.result().filter(|_| instr.is(Pseudo::Copy))?, instr.operands[0].temp()?);
    (copy.class() == source.class()).then_some((copy, source))
}

fn is_pure(instr: &Instruction) -> bool {
    let reads_clock = instr.operands.is_empty()
        && matches!(instr.class(), Some(Class::Smem | Class::Message | Class::Salu));
    !(instr.has_side_effects() || instr.is_phi() || instr.uses_reserved_registers() || reads_clock)
        && instr.storage.is_empty()
}

/// Most results are still right for any subset of the lanes that they were made for, and so are those of whole quads.
fn needs_same_exec(instr: &Instruction) -> bool {
    (instr.crosses_lanes() && !instr.has(Attributes::NEEDS_WQM)) || instr.reads(Reg::EXEC)
}

fn hash(instr: &Instruction) -> u64 {
    let mut hasher = FxBuildHasher.build_hasher();
    (instr.op, instr.fields, instr.definitions[0].class()).hash(&mut hasher);
    instr.operands.iter().for_each(|operand| operand.value.hash(&mut hasher));
    hasher.finish()
}

fn is_same(a: &Instruction, b: &Instruction) -> bool {
    let shape = |result: &crate::Definition| (result.class(), result.reg);
    (a.op, a.fields, &a.operands) == (b.op, b.fields, &b.operands)
        && a.definitions.iter().map(shape).eq(b.definitions.iter().map(shape))
}

fn merge(
    program: &mut Program,
    earlier: Earlier,
    (block, index): (BlockId, usize),
    renamed: &mut [Option<Temp>],
) {
    let (kept, removed) =
        (&program[earlier.block].instructions[earlier.index], &program[block].instructions[index]);
    removed.results().zip(kept.results()).for_each(|(old, new)| renamed[old.index()] = Some(new));
    program.trace.merge(kept.id, removed.id);
    if let Some(opcode) = removed.opcode() {
        program.trace.remark(removed.id, || {
            format!("{opcode} is not repeated: an earlier one has the same result")
        });
    }
    let promised = kept.attributes & removed.attributes & Attributes::NUW;
    let attributes = ((kept.attributes | removed.attributes) - Attributes::NUW) | promised;
    program[earlier.block].instructions[earlier.index].attributes = attributes;
}
