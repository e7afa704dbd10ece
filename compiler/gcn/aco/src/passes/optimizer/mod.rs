//! Peephole optimisation on SSA form, in three passes made of rules. `propagate.rs`, `combine.rs`
//! and `extracts.rs` list theirs, and this file applies them.
//!
//! A rule looks at one instruction and at those that define its operands, and proposes a
//! replacement for that one instruction alone. The replacement is taken if some encoding fits it.
//! What it no longer uses is left for dead-code elimination, so a rule that misjudges its gain
//! still cannot break the program.

mod addresses;
mod booleans;
mod bytes;
pub mod combine;
mod copies;
pub mod extracts;
mod floats;
mod halves;
mod packed;
pub mod propagate;
mod three_operands;

use core_listing::InstrId;
use gcn_isa::{Extension, Flags, Format, Opcode};
use smallvec::SmallVec;

use crate::analysis::count_uses;
use crate::analysis::exec_regions::{ExecRegion, ExecRegions};
use crate::{
    Attributes, BlockId, Instruction, Operand, Program, Pseudo, Temp, TempMap, Value, legality,
};

/// Bounds the work on one instruction, whatever the rules do.
const MAX_REWRITES: usize = 6;

struct Rule {
    /// What a remark says that the rule did; empty if that is not worth one.
    remark: &'static str,
    apply: fn(&Optimizer, &Instruction) -> Option<Instruction>,
}

const fn rule(
    remark: &'static str,
    apply: fn(&Optimizer, &Instruction) -> Option<Instruction>,
) -> Rule {
    Rule { remark, apply }
}

/// Where a temporary is defined.
#[derive(Clone, Copy)]
struct Place {
    block: BlockId,
    index: u32,
    exec_region: ExecRegion,
}

/// Walks the program once, and tells the rules about what it has passed.
struct Optimizer<'a> {
    program: &'a mut Program,
    places: TempMap<Option<Place>>,
    copy_of: TempMap<Option<Operand>>,
    /// How many operands read each temporary. Kept up to date as rules apply.
    uses: TempMap<u32>,
    /// How many of those uses are floating-point additions.
    uses_in_sums: TempMap<u32>,
    regions: ExecRegions,
    /// That of the current block.
    loop_depth: u32,
}

impl<'a> Optimizer<'a> {
    fn new(program: &'a mut Program) -> Self {
        let mut uses_in_sums = program.temps.map(0);
        for sum in program.instructions().filter(|instr| floats::signs_of_sum(instr).is_some()) {
            for term in sum.sources() {
                uses_in_sums[term.id()] += 1;
            }
        }
        Self {
            places: program.temps.map(None),
            copy_of: program.temps.map(None),
            uses: count_uses(program),
            uses_in_sums,
            regions: ExecRegions::default(),
            loop_depth: 0,
            program,
        }
    }

    fn run(mut self, rules: &[Rule]) -> bool {
        let mut changed = false;
        for block in self.program.block_ids() {
            self.regions.enter(self.program, block);
            self.loop_depth = self.program[block].loop_depth;
            for index in 0..self.program[block].instructions.len() {
                for _ in 0..MAX_REWRITES {
                    changed |= self.forward_copies(block, index);
                    if !self.apply_a_rule(rules, block, index) {
                        break;
                    }
                    changed = true;
                }
                self.record(block, index);
            }
        }
        changed
    }

    /// Applies the first rule that has a legal proposal. False if none has.
    fn apply_a_rule(&mut self, rules: &[Rule], block: BlockId, index: usize) -> bool {
        let old = &self.program[block].instructions[index];
        if old.operands.is_empty() || old.is_phi() || old.uses_reserved_registers() {
            return false;
        }
        for rule in rules {
            if let Some(mut new) = (rule.apply)(self, old)
                && self.is_legal(&new)
            {
                new.id = self.id_of_replacement(old, &new);
                if !rule.remark.is_empty() {
                    self.program
                        .trace
                        .remark(new.id, || format!("{}: {}", new.op.name(), rule.remark));
                }
                self.replace(block, index, new);
                return true;
            }
        }
        false
    }

    /// The replacement derives from the old instruction, and from those whose work it has taken
    /// over.
    fn id_of_replacement(&self, old: &Instruction, new: &Instruction) -> InstrId {
        let mut parents = SmallVec::<[InstrId; 4]>::from_slice(&[old.id]);
        for source in old.sources() {
            let is_still_read = new.sources().any(|kept| kept == source);
            if !is_still_read && let Some(absorbed) = self.producer(source.into()) {
                parents.push(absorbed.id);
            }
        }
        self.program.trace.derive_from(&parents)
    }

    fn replace(&mut self, block: BlockId, index: usize, new: Instruction) {
        // The new uses count first, so that a value that both read never seems dead.
        for source in new.sources() {
            self.uses[source.id()] += 1;
        }
        let old = std::mem::replace(&mut self.program[block].instructions[index], new);
        let was_sum = floats::signs_of_sum(&old).is_some();
        for source in old.sources() {
            if was_sum {
                let sums = &mut self.uses_in_sums[source.id()];
                *sums = sums.saturating_sub(1);
            }
            self.release(source);
        }
    }

    /// Counts one use less. An instruction that thereby dies no longer counts as a user either.
    fn release(&mut self, temp: Temp) {
        let mut worklist = SmallVec::<[Temp; 8]>::from_slice(&[temp]);
        while let Some(temp) = worklist.pop() {
            let uses = self.uses[temp.id()];
            self.uses[temp.id()] = uses.saturating_sub(1);
            if uses == 1
                && let Some(producer) = self.producer(temp.into())
                && !producer.has_side_effects()
                && producer.results().all(|result| !self.is_used(result))
            {
                worklist.extend(producer.sources());
            }
        }
    }

    /// Notes what the rules will want to know about a finished instruction.
    fn record(&mut self, block: BlockId, index: usize) {
        let instr = &self.program[block].instructions[index];
        let place = Place { block, index: index as u32, exec_region: self.regions.current };
        for result in instr.results() {
            self.places[result.id()] = Some(place);
        }
        if instr.is(Pseudo::Copy) {
            for (copy, &source) in instr.results().zip(&instr.operands) {
                // A register such as exec may hold something else by the time of the use.
                if source.reg.is_none() {
                    self.copy_of[copy.id()] = Some(source);
                }
            }
            // A copied comparison may be a ballot, whose bits for inactive lanes count. An extra
            // use keeps it whole.
            if let Some(mask) = instr.operands[0].temp()
                && self.is_comparison(mask.into())
            {
                self.uses[mask.id()] += 1;
            }
        }
        self.regions.step_over(instr);
    }

    fn is_legal(&self, instr: &Instruction) -> bool {
        let chip = self.program.chip;
        instr.opcode().is_none_or(|opcode| legality::is_available(chip, opcode))
            && legality::is_legal(chip, instr)
    }

    fn is_used(&self, temp: Temp) -> bool {
        self.uses[temp.id()] > 0
    }

    /// Whether only the instruction's first result is used, and not its carry or SCC.
    fn has_one_result(&self, instr: &Instruction) -> bool {
        instr.results().skip(1).all(|result| !self.is_used(result))
    }

    /// None for a byte or a half of a value, which no instruction has made as such.
    fn place(&self, operand: Operand) -> Option<Place> {
        if operand.has_extract() {
            return None;
        }
        self.places[operand.temp()?.id()]
    }

    /// The instruction that defines `operand`, as any of its results.
    fn producer(&self, operand: Operand) -> Option<&Instruction> {
        let place = self.place(operand)?;
        Some(&self.program[place.block].instructions[place.index as usize])
    }

    /// Whether `operand` is the result of a vector comparison.
    fn is_comparison(&self, operand: Operand) -> bool {
        self.producer(operand).is_some_and(|producer| producer.format() == Some(Format::Vopc))
    }

    /// Whether `operand` was made with the lanes that are active here.
    fn has_same_exec(&self, operand: Operand) -> bool {
        self.place(operand).is_some_and(|place| place.exec_region == self.regions.current)
    }

    /// The plain lane-by-lane instruction whose first result `operand` is, so that it could be
    /// repeated here.
    fn computation(&self, operand: Operand) -> Option<&Instruction> {
        let instr = self.producer(operand)?;
        let is_repeatable = instr.result() == operand.temp()
            && instr.valu().extension == Extension::None
            && !instr.crosses_lanes()
            && !instr.operands.iter().any(|source| matches!(source.value, Value::Register(_)));
        is_repeatable.then_some(instr)
    }

    /// The same, if nothing else needs that instruction.
    fn sole_computation(&self, operand: Operand) -> Option<&Instruction> {
        if self.uses[operand.temp()?.id()] != 1 {
            return None;
        }
        self.computation(operand).filter(|instr| self.has_one_result(instr))
    }

    /// Whether `operand` is made before the current loop, where repeating its computation would
    /// keep more values alive.
    fn is_loop_invariant(&self, operand: Operand) -> bool {
        self.place(operand)
            .is_some_and(|place| self.program[place.block].loop_depth < self.loop_depth)
    }

    /// The constant or SGPR that had to be copied to make `operand`, or else `operand`.
    fn origin(&self, operand: Operand) -> Operand {
        match operand.temp().and_then(|temp| self.copy_of[temp.id()]) {
            Some(source) if !source.is_undefined() && !operand.has_extract() => source,
            _ => operand,
        }
    }

    fn constant(&self, operand: Operand) -> Option<u32> {
        self.origin(operand).constant()
    }
}

/// Another instruction with the results of `old`, as far as it has them.
fn replacing(old: &Instruction, opcode: Opcode, operands: &[Operand]) -> Instruction {
    let result_count = opcode.info().defs.len() + usize::from(opcode.has(Flags::WRITES_SCC));
    let results = old.definitions.iter().copied().take(result_count);
    let precision = old.attributes & Attributes::PRECISE;
    Instruction::new(opcode, operands).with(precision).defining_all(results)
}

/// A copy that makes the first result of `old`.
fn copy_instead(old: &Instruction, value: Operand) -> Option<Instruction> {
    // A temporary was tied to a register only for the sake of the old instruction.
    let source = if value.temp().is_some() { value.unfixed() } else { value };
    Some(Instruction::copy(old.result()?, source))
}
