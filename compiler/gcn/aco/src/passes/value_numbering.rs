//! Value numbering: reuses the result of an earlier instruction that computes the same thing.
//!
//! One walk keeps a hash table of the instructions so far. The earlier one must dominate the later
//! in both graphs. Operands are renamed before the look-up, so a whole chain goes at once:
//!
//! ```example value_numbering
//! s2: %12 = p_create_vector %4, 0xffff8000
//! s4: %13 = s_load_dwordx4 %12
//! ...
//! s2: %16 = p_create_vector %4, 0xffff8000  // the same as %12
//! s4: %17 = s_load_dwordx4 %16  // and so the same as %13
//! s1: %18 = s_buffer_load_dword %17
//! =>
//! s2: %12 = p_create_vector %4, 0xffff8000
//! s4: %13 = s_load_dwordx4 %12
//! ...
//! s1: %18 = s_buffer_load_dword %13
//! ```

use std::hash::{BuildHasher, Hash, Hasher};

use core_session::{PassInfo, pass};
use gcn_isa::{Class, Reg};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::dominance::Dominance;
use crate::analysis::exec_regions::{ExecRegion, ExecRegions};
use crate::properties::{UNMASKED, WHOLE_OPERANDS};
use crate::{
    Attributes, BlockId, BlockKind, Cfg, Definition, Instruction, Program, Pseudo, Temp, TempMap,
    Value,
};

pub const PASS: PassInfo = pass!(
    optional "value_numbering",
    "Replaces an instruction with the result of an equal one that has already run."
)
.needs(&[UNMASKED, WHOLE_OPERANDS]);

/// Where an instruction is, and what decides who may reuse its result.
#[derive(Clone, Copy)]
struct Site {
    block: BlockId,
    index: usize,
    /// The block after its innermost loop. Lanes left that loop at different times, so the result
    /// is stale there.
    valid_until: BlockId,
    exec_region: ExecRegion,
}

struct Numbering {
    trees: [Dominance; 2],
    /// For each hash, the latest instruction that was kept.
    by_hash: FxHashMap<u64, Site>,
    /// What stands for the results of the instructions that were removed.
    renamed: TempMap<Option<Temp>>,
    regions: ExecRegions,
}

pub fn run(program: &mut Program) -> bool {
    let count_before = program.instruction_count();
    let mut numbering = Numbering {
        trees: Cfg::BOTH.map(|cfg| Dominance::new(program, cfg)),
        by_hash: FxHashMap::with_capacity_and_hasher(program.temps.count(), FxBuildHasher),
        renamed: program.temps.map(None),
        regions: ExecRegions::default(),
    };
    let mut loop_exits = Vec::new();
    for block in program.block_ids() {
        loop_exits.retain(|&exit| exit > block);
        if program[block].is(BlockKind::LOOP_HEADER) {
            loop_exits.push(program.loop_exit(block));
        }
        let valid_until = loop_exits.last().copied().unwrap_or(program.end());
        numbering.visit(program, block, valid_until);
    }

    // The walk met these phis before the values that their back edges bring.
    for header in program.blocks.values_mut().filter(|block| block.is(BlockKind::LOOP_HEADER)) {
        for phi in header.phis_mut() {
            numbering.rename_operands(phi);
        }
    }
    program.instruction_count() < count_before
}

impl Numbering {
    /// Moves the instructions that stay to the front of the block, and cuts off the rest.
    fn visit(&mut self, program: &mut Program, block: BlockId, valid_until: BlockId) {
        self.regions.enter(program, block);
        let mut kept = 0;
        for index in 0..program[block].instructions.len() {
            self.rename_operands(&mut program[block].instructions[index]);
            let instr = &program[block].instructions[index];
            let site = Site { block, index: kept, valid_until, exec_region: self.regions.current };
            self.regions.step_over(instr);

            if let Some((copy, source)) = plain_copy(instr) {
                self.renamed[copy.id()] = Some(source);
            } else if let Some(earlier) = self.find_or_insert(program, instr, site) {
                let kept = &program[earlier.block].instructions[earlier.index];
                let attributes = self.merge(program, kept, instr);
                program[earlier.block].instructions[earlier.index].attributes = attributes;
            } else {
                if kept < index {
                    program[block].instructions.swap(kept, index);
                }
                kept += 1;
            }
        }
        program[block].instructions.truncate(kept);
    }

    fn rename_operands(&self, instr: &mut Instruction) {
        for operand in &mut instr.operands {
            if let Some(new) = operand.temp().and_then(|old| self.renamed[old.id()]) {
                operand.value = Value::Temp(new);
            }
        }
    }

    /// An equal instruction whose result is available at `site`. Failing that, `instr` is entered
    /// in the table.
    fn find_or_insert(
        &mut self,
        program: &Program,
        instr: &Instruction,
        site: Site,
    ) -> Option<Site> {
        if !is_pure(instr) {
            return None;
        }
        let key = hash(instr);
        let earlier = self.by_hash.insert(key, site)?;
        let is_available = site.block < earlier.valid_until
            && self.trees.iter().all(|tree| tree.dominates(earlier.block, site.block))
            && (earlier.exec_region == site.exec_region || !needs_same_exec(instr));
        if !is_available || !is_same(&program[earlier.block].instructions[earlier.index], instr) {
            return None;
        }
        self.by_hash.insert(key, earlier);
        Some(earlier)
    }

    /// Lets `kept` stand for `removed`, and returns the attributes that it needs to serve both.
    fn merge(
        &mut self,
        program: &Program,
        kept: &Instruction,
        removed: &Instruction,
    ) -> Attributes {
        for (old, new) in removed.results().zip(kept.results()) {
            self.renamed[old.id()] = Some(new);
        }
        program.trace.merge(kept.id, removed.id);
        if let Some(opcode) = removed.opcode() {
            program.trace.remark(removed.id, || {
                format!("{opcode} is not repeated: an earlier one has the same result")
            });
        }
        // A requirement of either holds for both, but a promise only if both made it.
        let requirements = (kept.attributes | removed.attributes) - Attributes::NUW;
        let promises = kept.attributes & removed.attributes & Attributes::NUW;
        requirements | promises
    }
}

/// The result and the source of a copy within one register file.
fn plain_copy(instr: &Instruction) -> Option<(Temp, Temp)> {
    if !instr.is(Pseudo::Copy) {
        return None;
    }
    let copy = instr.result()?;
    let source = instr.operands[0].temp()?;
    (copy.class() == source.class()).then_some((copy, source))
}

/// Whether its results depend on nothing but its operands and the active lanes.
fn is_pure(instr: &Instruction) -> bool {
    let reads_clock = instr.operands.is_empty()
        && matches!(instr.class(), Some(Class::Smem | Class::Message | Class::Salu));
    let reads_writable_memory = !instr.storage.is_empty();
    !instr.has_side_effects()
        && !instr.is_phi()
        && !instr.uses_reserved_registers()
        && !reads_clock
        && !reads_writable_memory
}

/// Most results are still right for any subset of the lanes that they were made for, and so are
/// those of whole quads.
fn needs_same_exec(instr: &Instruction) -> bool {
    (instr.crosses_lanes() && !instr.has(Attributes::NEEDS_WQM)) || instr.reads(Reg::EXEC)
}

fn hash(instr: &Instruction) -> u64 {
    let mut hasher = FxBuildHasher.build_hasher();
    (instr.op, instr.fields, instr.definitions[0].class()).hash(&mut hasher);
    for operand in &instr.operands {
        operand.value.hash(&mut hasher);
    }
    hasher.finish()
}

fn is_same(a: &Instruction, b: &Instruction) -> bool {
    let shape = |result: &Definition| (result.class(), result.reg);
    a.op == b.op
        && a.fields == b.fields
        && a.operands == b.operands
        && a.definitions.iter().map(shape).eq(b.definitions.iter().map(shape))
}
