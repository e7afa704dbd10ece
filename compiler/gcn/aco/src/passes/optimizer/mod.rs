//! Peephole optimisation on SSA form, in two passes made of named rules.
//!
//! A rule looks at one instruction and at those that define its operands, and proposes a replacement for that one
//! instruction alone. The replacement is taken if some encoding fits it. What it no longer uses is left for
//! dead-code elimination, so a rule that misjudges its gain still cannot break the program.

mod addresses;
mod booleans;
mod copies;
mod floats;
mod halves;
mod three_operands;

use core_listing::InstrId;
use core_session::{PassInfo, pass};
use gcn_isa::Opcode;
use smallvec::SmallVec;

use crate::analysis::count_uses;
use crate::analysis::exec_regions::ExecRegions;
use crate::{BlockId, Instruction, Operand, Program, Pseudo, Temp, legality};

pub const PROPAGATE: PassInfo = pass!(
    optional "propagate_operands",
    "Folds constants, SGPRs, negations, absolute values and address offsets into the instructions that use them."
);
pub const COMBINE: PassInfo = pass!(
    optional "combine_instructions",
    "Merges pairs of instructions into one: multiply-adds, three-operand forms, clamps and inverted comparisons."
);

struct Rule {
    /// What a remark says that the rule did; empty if that is not worth one.
    did: &'static str,
    apply: fn(&Optimizer, &Instruction) -> Option<Instruction>,
}

const fn rule(
    did: &'static str,
    apply: fn(&Optimizer, &Instruction) -> Option<Instruction>,
) -> Rule {
    Rule { did, apply }
}

const PROPAGATION_RULES: &[Rule] = &[
    rule("", copies::see_through_vectors),
    rule("the value was already uniform, so no lane needs to be read", copies::read_uniform_lane),
    rule("a negation or absolute value became a source modifier", floats::fold_sign),
    rule("a constant part of the address moved into the instruction", addresses::fold_offset),
    rule("the address is uniform, so it needs no VGPR", addresses::use_scalar_address),
    rule("an operation with a constant was trivial", booleans::drop_identity),
    rule("a uniform boolean is tested directly", booleans::test_directly),
];

const COMBINATION_RULES: &[Rule] = &[
    rule("a multiplication and an addition became one multiply-add", floats::fuse_multiply_add),
    rule(
        "a clamp to [0, 1], a scale or a negation became a modifier",
        floats::fold_output_modifier,
    ),
    rule("a product with a boolean became a selection", floats::select_instead_of_multiply),
    rule("conversions from half precision became part of a multiply-add", halves::read_halves),
    rule("a conversion to half precision became part of a multiply-add", halves::write_half),
    rule("a minimum and a maximum became a median", three_operands::clamp_with_median),
    rule("two operations became one with three operands", three_operands::fuse),
    rule("a negation was folded into a comparison or a logic operation", booleans::fold_not),
    rule(
        "a comparison has no bits for inactive lanes, so they need not be cleared",
        booleans::drop_exec_mask,
    ),
    rule("a boolean is added as a carry", booleans::add_as_carry),
];

pub fn propagate(program: &mut Program) -> bool {
    let changed = Optimizer::new(program).run(PROPAGATION_RULES);
    copies::separate(program);
    changed
}

pub fn combine(program: &mut Program) -> bool {
    Optimizer::new(program).run(COMBINATION_RULES)
}

#[derive(Clone, Copy)]
struct Place {
    block: BlockId,
    index: u32,
    exec_region: u32,
}

struct Optimizer<'a> {
    program: &'a mut Program,
    /// For each temporary that has been passed: where it is defined, and what it is a copy of.
    places: Vec<Option<Place>>,
    copy_of: Vec<Option<Operand>>,
    uses: Vec<u32>,
    /// How many of those uses are floating-point additions.
    sums: Vec<u32>,
    regions: ExecRegions,
    /// That of the block in hand.
    loop_depth: u32,
}

impl<'a> Optimizer<'a> {
    fn new(program: &'a mut Program) -> Self {
        let (count, uses) = (program.temps.count(), count_uses(program));
        let mut sums = vec![0; count];
        let additions =
            program.instructions().filter(|instr| floats::signs_of_sum(instr).is_some());
        additions.flat_map(Instruction::sources).for_each(|term| sums[term.index()] += 1);
        Self {
            program,
            places: vec![None; count],
            copy_of: vec![None; count],
            uses,
            sums,
            regions: ExecRegions::default(),
            loop_depth: 0,
        }
    }

    fn run(mut self, rules: &[Rule]) -> bool {
        /// Bounds the work on one instruction, whatever the rules do.
        const MAX_REWRITES: usize = 6;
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

    fn apply_a_rule(&mut self, rules: &[Rule], block: BlockId, index: usize) -> bool {
        let old = &self.program[block].instructions[index];
        if old.operands.is_empty() || old.is_phi() || old.uses_reserved_registers() {
            return false;
        }
        let proposal = |rule: &Rule| {
            (rule.apply)(self, old).filter(|new| self.is_legal(new)).map(|new| (new, rule.did))
        };
        let Some((mut new, did)) = rules.iter().find_map(proposal) else { return false };
        let absorbed = old.sources().filter(|&source| new.sources().all(|kept| kept != source));
        let absorbed =
            absorbed.filter_map(|source| self.producer(source.into()).map(|producer| producer.id));
        let parents: SmallVec<[InstrId; 4]> = [old.id].into_iter().chain(absorbed).collect();
        new.id = self.program.trace.derive_from(&parents);
        if !did.is_empty() {
            self.program.trace.remark(new.id, || format!("{}: {did}", new.op.name()));
        }
        new.sources().for_each(|source| self.uses[source.index()] += 1);
        let old = std::mem::replace(&mut self.program[block].instructions[index], new);
        let was_sum = floats::signs_of_sum(&old).is_some();
        for source in old.sources() {
            self.sums[source.index()] = self.sums[source.index()].saturating_sub(was_sum.into());
            self.release(source);
        }
        true
    }

    /// Counts one use less. An instruction that thereby dies no longer counts as a user either.
    fn release(&mut self, temp: Temp) {
        let mut released = SmallVec::<[Temp; 8]>::from_slice(&[temp]);
        while let Some(temp) = released.pop() {
            let uses = &mut self.uses[temp.index()];
            let was_last = std::mem::replace(uses, uses.saturating_sub(1)) == 1;
            let is_dead = |instr: &&Instruction| {
                was_last
                    && !instr.has_side_effects()
                    && instr.results().all(|result| !self.is_used(result))
            };
            released.extend(
                self.producer(temp.into())
                    .filter(is_dead)
                    .into_iter()
                    .flat_map(Instruction::sources),
            );
        }
    }

    fn record(&mut self, block: BlockId, index: usize) {
        let instr = &self.program[block].instructions[index];
        let place = Place { block, index: index as u32, exec_region: self.regions.current };
        instr.results().for_each(|result| self.places[result.index()] = Some(place));
        if instr.is(Pseudo::Copy) {
            // A register such as exec may hold something else by the time of the use.
            let pairs =
                instr.results().zip(&instr.operands).filter(|(_, source)| source.reg.is_none());
            pairs.for_each(|(copy, &source)| self.copy_of[copy.index()] = Some(source));
            // A copied comparison may be a ballot, whose bits for inactive lanes count. An extra use keeps it whole.
            let is_comparison =
                |producer: &Instruction| producer.format() == Some(gcn_isa::Format::Vopc);
            if let Some(mask) = instr.operands[0]
                .temp()
                .filter(|&mask| self.producer(mask.into()).is_some_and(is_comparison))
            {
                self.uses[mask.index()] += 1;
            }
        }
        self.regions.pass(instr);
    }

    fn is_legal(&self, instr: &Instruction) -> bool {
        let exists = |opcode: Opcode| {
            opcode.exists_on(self.program.chip) || opcode.info().format == gcn_isa::Format::Scratch
        };
        instr.opcode().is_none_or(exists) && legality::is_legal(self.program.chip, instr)
    }

    fn is_used(&self, temp: Temp) -> bool {
        self.uses[temp.index()] > 0
    }

    /// Whether only the instruction's first result is used, and not its carry or SCC.
    fn has_one_result(&self, instr: &Instruction) -> bool {
        instr.results().skip(1).all(|result| !self.is_used(result))
    }

    /// The instruction that defines `operand`, as any of its results.
    fn producer(&self, operand: Operand) -> Option<&Instruction> {
        let place = self.places[operand.temp()?.index()]?;
        Some(&self.program[place.block].instructions[place.index as usize])
    }

    /// The plain lane-by-lane instruction whose first result `operand` is, so that it could be repeated here.
    fn computation(&self, operand: Operand) -> Option<&Instruction> {
        self.producer(operand).filter(|instr| {
            instr.result() == operand.temp()
                && instr.valu().extension == gcn_isa::Extension::None
                && !instr.crosses_lanes()
                && instr
                    .operands
                    .iter()
                    .all(|operand| !matches!(operand.value, crate::Value::Register(_)))
        })
    }

    /// The same, if nothing else needs that instruction.
    fn sole_computation(&self, operand: Operand) -> Option<&Instruction> {
        self.computation(operand).filter(|instr| {
            operand.temp().is_some_and(|temp| self.uses[temp.index()] == 1)
                && self.has_one_result(instr)
        })
    }

    /// Whether `operand` is made before the loop in hand, where repeating its computation would keep more values alive.
    fn is_loop_invariant(&self, operand: Operand) -> bool {
        let place = operand.temp().and_then(|temp| self.places[temp.index()]);
        place.is_some_and(|place| self.program[place.block].loop_depth < self.loop_depth)
    }

    /// The constant or SGPR that had to be copied to make `operand`, or else `operand`.
    fn origin(&self, operand: Operand) -> Operand {
        operand
            .temp()
            .and_then(|temp| self.copy_of[temp.index()])
            .filter(|source| !source.is_undefined())
            .unwrap_or(operand)
    }

    fn constant(&self, operand: Operand) -> Option<u32> {
        self.origin(operand).constant()
    }
}

/// Another instruction with the results of `old`, as far as it has them.
fn replacing(old: &Instruction, opcode: Opcode, operands: &[Operand]) -> Instruction {
    let count = opcode.info().defs.len() + usize::from(opcode.has(gcn_isa::Flags::WRITES_SCC));
    let mut new =
        Instruction::new(opcode, operands).with(old.attributes & crate::Attributes::PRECISE);
    new.definitions.extend(old.definitions.iter().copied().take(count));
    new
}

/// A copy that makes the first result of `old`.
fn copy_instead(old: &Instruction, value: Operand) -> Option<Instruction> {
    Some(Instruction::copy(
        old.result()?,
        Operand { reg: value.reg.filter(|_| value.temp().is_none()), ..value },
    ))
}
