//! Makes the program's blocks and instructions of what the lines say.

use aco::reading::{self, Milestone, source_type};
use aco::{
    Attributes, Block, BlockId, BlockMap, Cfg, Definition, Extract, Half, Instruction, Op, Operand,
    Program, Pseudo, RegClass, Value,
};
use core_scan::{Number, Result, try_each};
use core_source::{Diagnostic, Span};
use gcn_isa::{Action, Format, Reg, Type};
use rustc_hash::FxHashMap;

use crate::listing::{Edges, ListedBlock};
use crate::operands::{WrittenOperand, WrittenResult, WrittenValue, can_hold};
use crate::statement::Statement;

/// For each block, where an error about it or its edges belongs.
pub type Labels = BlockMap<Option<Span>>;

pub fn build(
    original: &Program,
    blocks: Vec<ListedBlock>,
    milestone: Milestone,
) -> Result<(Program, Labels), Vec<Diagnostic>> {
    let mut program = original.clone();
    program.blocks.clear();
    let labels = add_blocks(&mut program, &blocks, milestone).map_err(|error| vec![error])?;
    let classes = find_classes(blocks.iter().flat_map(|block| &block.statements));
    let mut builder = Builder { program: &mut program, classes, milestone };
    let statements = blocks
        .into_iter()
        .flat_map(|block| block.statements.into_iter().map(move |statement| (block.id, statement)));
    try_each(statements, |(block, statement)| builder.add(block, statement))?;
    Ok((program, labels))
}

fn add_blocks(
    program: &mut Program,
    blocks: &[ListedBlock],
    milestone: Milestone,
) -> Result<Labels> {
    let is_machine_code = milestone >= Milestone::BranchesLowered;
    let mut labels = Labels::new();
    for listed in blocks {
        // A listing of machine code leaves out the empty blocks that nothing leads to.
        if listed.id != program.end() && !is_machine_code {
            let message = format!("expected {}: the blocks are numbered in order", program.end());
            return Err(Diagnostic::error(message).at(listed.label));
        }
        while program.end() <= listed.id {
            program.blocks.push(Block::default());
        }
        labels[listed.id] = Some(listed.edges.as_ref().map_or(listed.label, |edges| edges.span));
    }
    if blocks.is_empty() {
        return Err(Diagnostic::error("the text has no blocks"));
    }

    for listed in blocks {
        match &listed.edges {
            Some(edges) => add_edges(program, listed.id, edges, is_machine_code)?,
            None if is_machine_code => {}
            None => {
                let error = Diagnostic::error(format!("{} lacks its line of edges", listed.id));
                let example = "/* logical preds: BB0, / linear preds: BB0, / kind: uniform, */";
                return Err(error.at(listed.label).with_help(format!("it looks like `{example}`")));
            }
        }
    }
    Ok(labels)
}

/// Linear successors come from the branches, and in machine code so do the predecessors.
fn add_edges(program: &mut Program, id: BlockId, edges: &Edges, is_machine_code: bool) -> Result {
    program[id].kind = edges.kind;
    if is_machine_code {
        // No pass reads these any more, so an edit need not keep them right.
        let end = program.end();
        let known = edges.logical_preds.iter().copied().filter(|&pred| pred < end);
        for pred in itertools::Itertools::unique(known) {
            program.add_edge(Cfg::Logical, pred, id);
        }
        return Ok(());
    }
    for preds in [&edges.logical_preds, &edges.linear_preds] {
        if !preds.is_sorted_by(|earlier, later| earlier < later) {
            let message = "predecessors are listed once each, in rising order";
            return Err(Diagnostic::error(message).at(edges.span));
        }
        for &pred in preds {
            check_exists(program, pred, edges.span)?;
        }
    }
    for &pred in &edges.logical_preds {
        program.add_edge(Cfg::Logical, pred, id);
    }
    program[id].linear_preds.extend_from_slice(&edges.linear_preds);
    Ok(())
}

fn check_exists(program: &Program, block: BlockId, span: Span) -> Result {
    if block >= program.end() {
        return Err(Diagnostic::error(format!("there is no {block}")).at(span));
    }
    Ok(())
}

/// The class of each temporary that has a definition, by its number.
type Classes = FxHashMap<u32, RegClass>;

fn find_classes<'a>(statements: impl Iterator<Item = &'a Statement> + Clone) -> Classes {
    let mut classes = Classes::default();
    for result in statements.clone().flat_map(|statement| &statement.results) {
        if result.number != 0 {
            classes.entry(result.number).or_insert(result.class);
        }
    }
    // Until a value has a register, only its readers show which half it is to take.
    for operand in statements.flat_map(|statement| &statement.operands) {
        if let WrittenValue::Temp(number) = operand.value
            && operand.reg.is_none()
            && operand.extract == Extract::HIGH_HALF
            && let Some(class) = classes.get_mut(&number).filter(|class| class.half().is_some())
        {
            *class = RegClass::of_half(Half::High);
        }
    }
    classes
}

struct Builder<'a> {
    program: &'a mut Program,
    classes: Classes,
    milestone: Milestone,
}

impl Builder<'_> {
    fn add(&mut self, block: BlockId, statement: Statement) -> Result {
        let Statement { mut instr, results, operands, targets, span } = statement;
        instr.id = self.program.trace.at(Some(span));
        for result in &results {
            let definition = self.definition(result).map_err(|error| error.at(result.span))?;
            instr.definitions.push(definition);
        }
        for (index, written) in operands.iter().enumerate() {
            let ty = self.operand_type(&instr, index, operands.len());
            let value = self.value(written, ty).map_err(|error| error.at(written.span))?;
            let plain = Operand { value, reg: written.reg, ..Operand::ZERO };
            instr.operands.push(plain.extracting(written.extract));
        }

        if instr.is_pseudo_branch() {
            let count = instr.operands.len() + 1;
            if targets.len() != count {
                let blocks = if count == 1 { "one block" } else { "two blocks" };
                return Err(
                    Diagnostic::error(format!("{} names {blocks}", instr.op.name())).at(span)
                );
            }
            for &target in &targets {
                check_exists(self.program, target, span)?;
            }
            // Where it goes if its operand is zero is written first, but is the second successor.
            self.program[block].linear_succs = targets.into_iter().rev().collect();
        }
        self.program[block].instructions.push(instr);
        Ok(())
    }

    fn definition(&mut self, result: &WrittenResult) -> Result<Definition> {
        let &WrittenResult { number, class, reg, .. } = result;
        if number == 0 {
            let reg = reg.ok_or_else(needs_register)?;
            return Ok(match class.half() {
                Some(half) => Definition::half(reg, half),
                None => Definition::register(reg, class.size()),
            });
        }
        let class = self.class_of(number, Some(class), reg)?;
        let mut definition = Definition::from(self.program.temps.numbered(number, class));
        definition.reg = reg;
        Ok(definition)
    }

    /// The class of a temporary that is written with the class `shown`, or in a register of it.
    fn class_of(&self, number: u32, shown: Option<RegClass>, reg: Option<Reg>) -> Result<RegClass> {
        let Some(&defined) = self.classes.get(&number) else {
            return Err(Diagnostic::error(format!("%{number} is never defined")));
        };
        let agrees = match (shown, reg) {
            (None, None) => true,
            // A register also says which half it is.
            (Some(shown), Some(_)) => shown == defined,
            _ => can_hold(shown, defined),
        };
        if !agrees {
            let here = shown.map_or("a scalar".to_owned(), |class| class.to_string());
            let is_other_half = shown.and_then(RegClass::half).and(defined.half()).is_some();
            return Err(Diagnostic::error(if is_other_half {
                format!("%{number} is defined in the other half of a register")
            } else {
                format!("%{number} is defined as {defined}, but is {here} here")
            }));
        }
        Ok(defined)
    }

    /// What an operand holds, as far as its place in the instruction tells.
    fn operand_type(&self, instr: &Instruction, index: usize, count: usize) -> Type {
        let of_size = |size| if size == 2 { Type::B64 } else { Type::B32 };
        let of_result = |index| instr.definitions.get(index).map_or(1, |it: &Definition| it.size());
        if instr.has(Attributes::SWITCHES_EXEC) && index + 2 >= count {
            return Type::Mask;
        }
        match instr.op {
            Op::Machine(_) if instr.action() == Action::Branch => Type::Mask,
            Op::Machine(_) if instr.format() == Some(Format::Global) && index == 1 => Type::B64,
            Op::Machine(opcode) => source_type(opcode, index),
            _ if instr.is_phi() => of_size(of_result(0)),
            Op::Pseudo(Pseudo::Copy) => of_size(of_result(index)),
            Op::Pseudo(Pseudo::SplitVector) => {
                of_size(instr.definitions.iter().map(|it| it.size()).sum())
            }
            Op::Pseudo(Pseudo::BranchIfZero | Pseudo::Discard | Pseudo::Demote) => Type::Mask,
            Op::Pseudo(Pseudo::Bpermute) if index == 2 => Type::Mask,
            Op::Pseudo(Pseudo::JumpToEpilog) if index == 0 => Type::B64,
            Op::Pseudo(Pseudo::JumpToEpilog) => of_size(of_result(index - 1)),
            Op::Pseudo(Pseudo::Pack) => Type::F16,
            Op::Pseudo(_) => Type::B32,
        }
    }

    fn value(&mut self, written: &WrittenOperand, ty: Type) -> Result<Value> {
        let &WrittenOperand { value, class: shown, reg, .. } = written;
        let is_pair = ty.dwords(self.program.wave.lanes()) == 2;
        let class = shown.unwrap_or(if is_pair { RegClass::S2 } else { RegClass::S1 });
        match value {
            WrittenValue::Temp(0) => reg.map(|_| Value::Register(class)).ok_or_else(needs_register),
            WrittenValue::Temp(number) => {
                // Out of SSA form, a name may have lost its definition: that of a phi or a copy.
                let is_orphan = self.milestone >= Milestone::OutOfSsa
                    && reg.is_some()
                    && !self.classes.contains_key(&number);
                let class = if is_orphan { class } else { self.class_of(number, shown, reg)? };
                Ok(Value::Temp(self.program.temps.numbered(number, class)))
            }
            WrittenValue::Undefined => shown.map(Value::Undefined).ok_or_else(|| {
                Diagnostic::error("`undef` needs a class before it, as in `v1: undef`")
            }),
            WrittenValue::Label(block) => {
                check_exists(self.program, block, written.span).map(|()| Value::Label(block))
            }
            WrittenValue::Number(number) => constant(number, class, ty),
        }
    }
}

fn needs_register() -> Diagnostic {
    Diagnostic::error("%0 stands for a register itself, so it needs one, as in `%0:exec`")
}

/// A float is taken in the operand's own precision.
fn constant(number: Number, class: RegClass, ty: Type) -> Result<Value> {
    let operand = match (class, number) {
        (RegClass::S1, Number::Integer(value)) => Some(Operand::c32(value as u32)),
        (RegClass::S1, Number::Float(value)) if ty == Type::F16 => {
            Some(Operand::c32(half::f16::from_f64(value).to_bits().into()))
        }
        (RegClass::S1, Number::Float(value)) => Some(Operand::f32(value as f32)),
        (RegClass::S2, Number::Integer(value)) => i32::try_from(value).ok().map(Operand::c64),
        (RegClass::S2, Number::Float(value)) => Operand::inline_double(value.to_bits()),
        _ => return Err(Diagnostic::error("the class of a constant is s1 or s2")),
    };
    let too_wide = || {
        Diagnostic::error("a 64-bit operand cannot be this constant")
            .with_help("make it of two dwords with p_create_vector")
    };
    Ok(operand.ok_or_else(too_wide)?.value)
}

/// Derives the linear graph of machine code, and the loops that it has.
pub fn connect_machine_code(program: &mut Program, original: &Program) {
    reading::connect_branches(program);
    // For each block that a branch goes back to, the last block that does so.
    let mut loop_ends = Vec::new();
    for (id, block) in &mut program.blocks {
        loop_ends.extend(block.linear_preds.iter().copied().max().filter(|&last| last >= id));
        // The original still knows of loops that have lost their back edges.
        let as_written = original.blocks.get(id).map_or(0, |block| block.loop_depth);
        block.loop_depth = as_written.max(loop_ends.len() as u32);
        if block.linear_succs.iter().any(|&succ| succ <= id) {
            loop_ends.retain(|&last| last > id);
        }
    }
}
