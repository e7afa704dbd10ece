//! Gives every temporary its registers.
//!
//! In SSA form, walking the blocks in order meets each definition before its uses, and taking any free register there
//! never needs more than the peak demand. Only vectors, which need consecutive registers, can find the file too
//! fragmented; then a parallel copy moves other values aside. Where predecessors leave a value in different places, a
//! phi of that value joins them.

mod checker;
mod file;
mod hints;
mod placement;

use core_session::{PassInfo, pass};
use core_source::{Diagnostic, Severity};
use gcn_isa::{Reg, Type};

pub use checker::check;
use file::RegisterFile;
use hints::Hints;

use crate::analysis::liveness::Liveness;
use crate::analysis::occupancy;
use crate::analysis::per_block::PerBlock;
use crate::legality;
use crate::writer::Writer;
use crate::{BlockId, Cfg, Definition, Demand, Instruction, Operand, Phase, Program, Pseudo, Temp};

pub const PASS: PassInfo = pass!(
    "register_allocation",
    "Assigns registers, placing values so that phis, vectors and short encodings need as few copies as possible."
);

pub fn run(program: &mut Program, live: &Liveness) -> Result<bool, Diagnostic> {
    let limit = occupancy::register_limit(program);
    let reserved = u32::from(program.reserved_vgprs);
    let arguments = program.blocks[0].instructions[0]
        .definitions
        .iter()
        .filter(|argument| argument.class().is_vgpr());
    let launched = arguments.map(|argument| argument.range().end as i32 - 256).max().unwrap_or(0);
    let vgprs =
        occupancy::allocated_vgprs(program, live.peak.vgprs.max(launched) as u32 + reserved)
            - reserved;
    let mut allocator = Allocator {
        file: RegisterFile::new(Demand {
            vgprs: (vgprs as i32).min(limit.vgprs),
            sgprs: limit.sgprs,
        }),
        homes: vec![Reg(0); program.temps.count()],
        hints: Hints::new(program),
        writer: Writer::new(program),
        step: Step::default(),
        entries: PerBlock::default(),
        exits: PerBlock::default(),
        now: 0,
        limit,
        live,
        program,
    };
    for block in allocator.program.block_ids() {
        allocator.allocate_block(block).ok_or_else(|| {
            Diagnostic::new(
                Severity::Invalid,
                format!("register allocation failed in {block}; --validate may tell why"),
            )
        })?;
    }
    allocator.program.block_ids().for_each(|block| allocator.connect(block));
    program.statistics.demand = live.peak;
    program.phase = Phase::Allocated;
    Ok(true)
}

/// What is under way for the current instruction.
#[derive(Clone, Default)]
struct Step {
    /// Operands that have left the file, since results may take their place, but that need one until then.
    dying: Vec<Temp>,
    /// Results, which are in the file although they do not exist yet.
    results: Vec<Temp>,
    /// Values that must move first, and from where.
    moved: Vec<(Temp, Reg)>,
}

impl Step {
    fn clear(&mut self) {
        self.dying.clear();
        self.results.clear();
        self.moved.clear();
    }
}

struct Allocator<'a> {
    program: &'a mut Program,
    live: &'a Liveness,
    limit: Demand,
    file: RegisterFile,
    /// Where each live temporary is.
    homes: Vec<Reg>,
    hints: Hints,
    writer: Writer,
    step: Step,
    /// For each block, the registers of its live-in and of its live-out temporaries.
    entries: PerBlock<Reg>,
    exits: PerBlock<Reg>,
    /// The number of the current instruction within the program.
    now: u32,
}

impl Allocator<'_> {
    fn allocate_block(&mut self, block: BlockId) -> Option<()> {
        let mut instructions = self.writer.start(&mut self.program[block].instructions);
        let phi_count = instructions.iter().take_while(|instr| instr.is_phi()).count();
        self.enter(block, &mut instructions[..phi_count])?;
        for instr in instructions {
            if !instr.is_phi() {
                self.allocate_instruction(instr)?;
            } else if !instr.definitions[0].dead {
                self.writer.keep(instr);
            }
            self.now += 1;
        }
        self.program[block].instructions = self.writer.finish();
        self.exits
            .push(self.live.live_out[block.index()].iter().map(|temp| self.homes[temp.index()]));
        Some(())
    }

    fn home_after(&self, block: BlockId, temp: Temp) -> Option<Reg> {
        let index = self.live.live_out[block.index()].binary_search(&temp).ok()?;
        Some(self.exits.get(block)?[index])
    }

    /// Starts from the last predecessor's layout: that is the empty side of an `if`, which should stay empty.
    fn enter(&mut self, block: BlockId, phis: &mut [Instruction]) -> Option<()> {
        self.file.clear();
        self.step.clear();
        let live_in = &self.live.live_in[block.index()];
        for &temp in live_in {
            let pred =
                *self.program[block].preds(Cfg::of(temp)).iter().rfind(|&&pred| pred < block)?;
            self.occupy(temp, self.home_after(pred, temp)?);
        }
        let mut unplaced = Vec::new();
        for phi in phis.iter().filter(|phi| !phi.definitions[0].dead) {
            let result = phi.result()?;
            let edges = phi.operands.iter().zip(self.program[block].preds(Cfg::of_phi(phi))).rev();
            let mut homes =
                edges.filter_map(|(operand, &pred)| self.home_after(pred, operand.temp()?));
            match homes.find(|&reg| self.file.is_free(reg, result.class())) {
                Some(reg) => self.define(result, reg),
                None => unplaced.push(result),
            }
        }
        for result in unplaced {
            // Moving a value here costs nothing yet: `connect` will find that it needs a phi.
            self.step.clear();
            self.place(result, None)?;
        }
        phis.iter_mut().for_each(|phi| self.note_homes(phi));
        self.entries.push(live_in.iter().map(|temp| self.homes[temp.index()]));
        Some(())
    }

    fn allocate_instruction(&mut self, mut instr: Instruction) -> Option<()> {
        self.writer.origin = instr.id;
        self.require_vcc(&mut instr);
        self.copy_pinned_operands(&mut instr)?;
        self.step.clear();
        if !instr.clobbers_early() {
            self.release_operands(&instr);
        }
        self.place_results(&instr)?;
        self.write_moves();
        self.note_homes(&mut instr);
        if instr.is(Pseudo::CreateVector) {
            self.leave_parts_in_place(&mut instr);
        }
        if instr.clobbers_early() {
            self.release_operands(&instr);
        }
        let unused = instr.definitions.iter().filter(|definition| definition.dead);
        unused.filter_map(|definition| definition.temp()).for_each(|temp| self.vacate(temp));
        self.writer.keep(instr);
        Some(())
    }

    fn require_vcc(&self, instr: &mut Instruction) {
        let Some(info) = instr.opcode().map(|opcode| opcode.info()) else { return };
        if info.defs.last() == Some(&Type::Mask) || info.srcs.last() == Some(&Type::Mask) {
            let fixed = legality::needs_vcc(self.program.chip, instr).then_some(Reg::VCC);
            let reads = instr
                .operands
                .iter_mut()
                .zip(info.srcs)
                .map(|(operand, ty)| (&mut operand.reg, ty));
            let writes = instr
                .definitions
                .iter_mut()
                .zip(info.defs)
                .map(|(result, ty)| (&mut result.reg, ty));
            reads
                .chain(writes)
                .filter(|(_, ty)| **ty == Type::Mask)
                .for_each(|(reg, _)| *reg = reg.or(fixed));
        }
    }

    /// Copies an operand that must be in vcc and is not, or that the result would overwrite while it is still needed.
    fn copy_pinned_operands(&mut self, instr: &mut Instruction) -> Option<()> {
        let tied = instr.tied_operand();
        for index in 0..instr.operands.len() {
            let operand = instr.operands[index];
            let Some(temp) = operand.temp() else { continue };
            let misplaced = operand.reg == Some(Reg::VCC) && self.homes[temp.index()] != Reg::VCC;
            if misplaced || (tied == Some(index) && !operand.kill) {
                let copy = self.program.temps.make(temp.class());
                self.homes.push(Reg(0));
                self.hints.add_alias(instr.result().filter(|_| !misplaced));
                instr.operands[index] = Operand { kill: true, reg: operand.reg, ..copy.into() };
                let kill = operand.kill && !instr.sources().any(|other| other == temp);
                let result = Definition::from(copy);
                let result = if misplaced { result.fixed(Reg::VCC) } else { result };
                let copy = Instruction::copy(result, Operand { kill, ..temp.into() });
                self.allocate_instruction(copy.with_id(self.program.trace.derive(instr.id)))?;
            }
        }
        Some(())
    }

    fn release_operands(&mut self, instr: &Instruction) {
        for temp in instr
            .operands
            .iter()
            .filter(|operand| operand.kill)
            .filter_map(|operand| operand.temp())
        {
            if self.homes[temp.index()] != Reg::SCC && !self.step.dying.contains(&temp) {
                self.vacate(temp);
                self.step.dying.push(temp);
            }
        }
    }

    fn place_results(&mut self, instr: &Instruction) -> Option<()> {
        for definition in &instr.definitions {
            match (definition.temp(), definition.reg) {
                (Some(temp), Some(Reg::SCC)) => self.homes[temp.index()] = Reg::SCC,
                (Some(temp), Some(reg)) => self.place_at(temp, reg)?,
                _ => {}
            }
        }
        let mut offset = 0;
        for (index, definition) in instr.definitions.iter().enumerate() {
            let (Some(temp), None) = (definition.temp(), definition.reg) else { continue };
            let home_of =
                |operand: usize| Some(self.homes[instr.operands[operand].temp()?.index()]);
            if let Some(reg) = instr.tied_operand().filter(|_| index == 0).and_then(home_of) {
                self.define(temp, reg);
            } else if instr.is(Pseudo::SplitVector) {
                let part = home_of(0).or(instr.operands[0].reg).map(|first| Reg(first.0 + offset));
                offset += temp.size() as u16;
                match part {
                    // Nothing is ever written to an unused part.
                    Some(reg) if definition.dead => self.homes[temp.index()] = reg,
                    Some(reg) if instr.operands[0].kill && self.file.is_free(reg, temp.class()) => {
                        self.define(temp, reg)
                    }
                    _ => self.place(temp, None)?,
                }
            } else if instr.is(Pseudo::CreateVector) {
                self.place_vector(temp, &instr.operands)?;
            } else {
                self.place(temp, Some(instr))?;
            }
        }
        Some(())
    }

    fn write_moves(&mut self) {
        let mut copy = Instruction::new(Pseudo::Copy, &[]);
        for &(temp, from) in
            self.step.moved.iter().filter(|(temp, from)| self.homes[temp.index()] != *from)
        {
            copy.operands.push(Operand::from(temp).fixed(from));
            copy.definitions.push(Definition::from(temp).fixed(self.homes[temp.index()]));
        }
        if !copy.operands.is_empty() {
            let count = copy.operands.len();
            self.program.trace.remark(self.writer.origin, || {
                format!("moved {count} live values aside to make room for this result")
            });
            self.writer.add(copy);
        }
    }

    /// A part that lives on has been copied out of its vector's way, but the original may be just where it is wanted.
    fn leave_parts_in_place(&self, vector: &mut Instruction) {
        let mut wanted = vector.definitions[0].range().start;
        for part in &mut vector.operands {
            let moved =
                self.step.moved.iter().find(|(temp, from)| {
                    part.temp() == Some(*temp) && usize::from(from.0) == wanted
                });
            let registers = wanted..wanted + part.size();
            let overwrites = |&(temp, _): &(Temp, Reg)| {
                file::span(self.homes[temp.index()], temp.class())
                    .any(|register| registers.contains(&register))
            };
            if let Some(&(_, from)) = moved.filter(|_| !self.step.moved.iter().any(overwrites)) {
                part.reg = Some(from);
            }
            wanted = registers.end;
        }
    }

    fn note_homes(&self, instr: &mut Instruction) {
        for operand in &mut instr.operands {
            operand.reg = operand.temp().map(|temp| self.homes[temp.index()]).or(operand.reg);
        }
        for definition in &mut instr.definitions {
            definition.reg =
                definition.temp().map(|temp| self.homes[temp.index()]).or(definition.reg);
        }
    }

    fn occupy(&mut self, temp: Temp, reg: Reg) {
        self.homes[temp.index()] = reg;
        self.file.fill(reg, temp);
    }

    fn define(&mut self, temp: Temp, reg: Reg) {
        self.occupy(temp, reg);
        self.step.results.push(temp);
        self.hints.note_home(temp, reg);
    }

    fn vacate(&mut self, temp: Temp) {
        self.file.remove(self.homes[temp.index()], temp);
    }

    /// Tells the block's phis where their operands are, and adds one for each value that arrives somewhere else.
    fn connect(&mut self, block: BlockId) {
        let mut instructions = std::mem::take(&mut self.program[block].instructions);
        for phi in instructions.iter_mut().take_while(|instr| instr.is_phi()) {
            let preds = self.program[block].preds(Cfg::of_phi(phi));
            for (operand, &pred) in phi.operands.iter_mut().zip(preds) {
                operand.reg = operand.temp().and_then(|temp| self.home_after(pred, temp));
            }
        }
        let mut joins = Vec::new();
        for (&temp, &home) in self.live.live_in[block.index()].iter().zip(&self.entries[block]) {
            let preds = self.program[block].preds(Cfg::of(temp));
            if preds.iter().any(|&pred| self.home_after(pred, temp) != Some(home)) {
                let mut phi = Instruction::new(Cfg::of(temp).phi(), &[])
                    .defining(Definition::from(temp).fixed(home));
                phi.operands.extend(
                    preds
                        .iter()
                        .map(|&pred| Operand { reg: self.home_after(pred, temp), ..temp.into() }),
                );
                joins.push(phi.with_id(self.program.trace.abi("register allocation")));
            }
        }
        instructions.splice(0..0, joins);
        self.program[block].instructions = instructions;
    }
}
