//! Gives every temporary its registers.
//!
//! In SSA form, walking the blocks in order meets each definition before its uses, and taking any
//! free register there never needs more than the peak demand. Only vectors, which need consecutive
//! registers, can find the file too fragmented; then a parallel copy moves other values aside.
//! Where predecessors leave a value in different places, a phi of that value joins them. The theory
//! is in Hack, Grund and Goos, "Register Allocation for Programs in SSA-Form".
//!
//! ```example register_allocation
//! v1: %12 = v_fract_f32 %10
//! v1: %13 = v_fract_f32 %11
//! v4: %18 = image_sample_lz
//! v1: %19,  v1: %20,  v1: %21,  v1: %22 = p_split_vector %18
//! =>
//! v1: %12:v[2] = v_fract_f32 %10:v[2]  // it takes the place of its operand, which dies
//! v1: %13:v[3] = v_fract_f32 %11:v[3]
//! v4: %18:v[0-3] = image_sample_lz  // its coordinates die here, so v2 and v3 are free again
//! v1: %19:v[0],  v1: %20:v[1],  v1: %21:v[2],  v1: %22:v[3] = p_split_vector %18:v[0-3]
//! ```
//!
//! A value of class `v2b` takes only its own half of a register, and another may take the rest.
//!
//! A value's *home* is the first register that it is in at the moment. `hints` says which home
//! would save a copy, `rotation` which to try otherwise, `placement` finds one, and `checker`
//! proves the outcome right.

mod checker;
mod file;
mod hints;
mod placement;
mod rotation;
mod splits;

use core_session::{PassInfo, pass};
use core_source::{Diagnostic, Severity};
use gcn_isa::{Class, Reg, Type};

pub use checker::check;
use file::RegisterFile;
use hints::Hints;
use rotation::Rotation;

use crate::analysis::allowance::{self, Counted};
use crate::analysis::lifetimes::Position;
use crate::analysis::liveness::Liveness;
use crate::analysis::occupancy;
use crate::analysis::per_block::PerBlock;
use crate::legality;
use crate::writer::Writer;
use crate::{
    BlockId, Cfg, Definition, Demand, FIRST_VGPR, Instruction, Operand, Phase, Program, Pseudo,
    Temp, TempMap,
};

pub const PASS: PassInfo = pass!(
    "register_allocation",
    "Assigns registers, placing values so that phis, vectors and short encodings need as few \
     copies as possible."
);

pub fn run(program: &mut Program, live: &Liveness) -> Result<bool, Diagnostic> {
    let limit = occupancy::register_limit(program);
    let demand = Counted::new(program, live).peak;
    let vgprs = initial_vgprs(program, demand);
    let rotation = Rotation::new(program);
    let mut allocator = Allocator {
        file: RegisterFile::new(Demand { vgprs, sgprs: limit.sgprs }),
        homes: program.temps.map(Reg(0)),
        hints: Hints::new(program),
        writer: Writer::new(program),
        step: Step::default(),
        entries: PerBlock::default(),
        exits: PerBlock::default(),
        now: 0,
        rotation,
        limit,
        live,
        program,
    };
    for block in allocator.program.block_ids() {
        if allocator.allocate_block(block).is_none() {
            let message = format!("register allocation failed in {block}; --validate may tell why");
            return Err(Diagnostic::new(Severity::Invalid, message));
        }
    }
    // Only now is it known where the back edges leave their values.
    for block in allocator.program.block_ids() {
        allocator.connect(block);
    }
    program.offered_vgprs = allocator.file.bound.vgprs as u16;
    program.statistics.demand = demand;
    program.phase = Phase::Allocated;
    Ok(true)
}

/// All the VGPRs that cost no wave, given the peak demand and the launch values.
fn initial_vgprs(program: &Program, mut demand: Demand) -> i32 {
    let start = &program[BlockId::ENTRY].instructions[0];
    for argument in start.definitions.iter().filter(|argument| argument.class().is_vgpr()) {
        demand.vgprs = demand.vgprs.max((argument.range().end - FIRST_VGPR) as i32);
    }
    allowance::vgprs_at(program, allowance::waves_at(program, demand))
}

/// What is under way for the current instruction.
#[derive(Clone, Default)]
struct Step {
    /// Operands that have left the file, since results may take their place, but that need one
    /// until then.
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

/// Its methods return `None` if they find no registers, which spilling should have ruled out.
struct Allocator<'a> {
    program: &'a mut Program,
    live: &'a Liveness,
    limit: Demand,
    file: RegisterFile,
    /// Where each live temporary is.
    homes: TempMap<Reg>,
    hints: Hints,
    rotation: Rotation,
    writer: Writer,
    step: Step,
    /// For each block, the registers of its live-in and of its live-out temporaries.
    entries: PerBlock<Reg>,
    exits: PerBlock<Reg>,
    /// The current instruction.
    now: Position,
}

impl Allocator<'_> {
    fn allocate_block(&mut self, block: BlockId) -> Option<()> {
        let mut instructions = self.writer.start(&mut self.program[block]);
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
        self.writer.finish(&mut self.program[block]);
        self.exits.push(self.live.live_out[block].iter().map(|temp| self.homes[temp.id()]));
        Some(())
    }

    /// None if the block has not been allocated yet, or the value does not leave it.
    fn home_after(&self, block: BlockId, temp: Temp) -> Option<Reg> {
        let index = self.live.live_out[block].binary_search(&temp).ok()?;
        Some(self.exits.get(block)?[index])
    }

    /// Starts from the last predecessor's layout: that is the empty side of an `if`, which should
    /// stay empty.
    fn enter(&mut self, block: BlockId, phis: &mut [Instruction]) -> Option<()> {
        self.file.clear();
        self.rotation.restart();
        self.step.clear();
        let live_in = &self.live.live_in[block];
        for &temp in live_in {
            let preds = self.program[block].preds(Cfg::of(temp));
            let pred = *preds.iter().rfind(|&&pred| pred < block)?;
            self.occupy(temp, self.home_after(pred, temp)?);
        }
        // A phi saves a copy where one of its operands is. Those that can go there choose first.
        let mut unplaced = Vec::new();
        for phi in phis.iter().filter(|phi| !phi.definitions[0].dead) {
            let result = phi.result()?;
            let free_home = self.program[block]
                .phi_edges(phi)
                .rev()
                .filter_map(|(operand, pred)| self.home_after(pred, operand.temp()?))
                .find(|&reg| self.file.is_free(reg, result.class()));
            match free_home {
                Some(reg) => self.define(result, reg),
                None => unplaced.push(result),
            }
        }
        for result in unplaced {
            // Moving a value here costs nothing yet: `connect` will find that it needs a phi.
            self.step.clear();
            self.place(result, None)?;
        }
        for phi in phis {
            self.note_homes(phi);
            if !phi.definitions[0].dead {
                let result = phi.result()?;
                self.hints.note_phi_home(result, self.homes[result.id()]);
            }
        }
        self.entries.push(live_in.iter().map(|temp| self.homes[temp.id()]));
        Some(())
    }

    fn allocate_instruction(&mut self, mut instr: Instruction) -> Option<()> {
        self.writer.origin = instr.id;
        self.require_vcc(&mut instr);
        self.copy_pinned_operands(&mut instr)?;
        self.step.clear();
        // Killed operands leave first, so that the results can take their registers.
        if !instr.clobbers_early() {
            self.release_operands(&instr);
        }
        self.rotation.note_results(&instr);
        self.place_results(&instr)?;
        self.write_moves();
        self.note_homes(&mut instr);
        if instr.class() == Some(Class::Export) {
            self.rotation.note_export(&instr);
        }
        if instr.is(Pseudo::CreateVector) {
            self.leave_parts_in_place(&mut instr);
        }
        if instr.clobbers_early() {
            self.release_operands(&instr);
        }
        for definition in &instr.definitions {
            if definition.dead
                && let Some(unused) = definition.temp()
            {
                self.vacate(unused);
            }
        }
        self.writer.keep(instr);
        Some(())
    }

    /// Ties the lane masks to vcc, if the instruction has only a short encoding.
    fn require_vcc(&self, instr: &mut Instruction) {
        let Some(info) = instr.opcode().map(|opcode| opcode.info()) else { return };
        let has_mask =
            info.defs.last() == Some(&Type::Mask) || info.srcs.last() == Some(&Type::Mask);
        if !has_mask || !legality::needs_vcc(self.program.chip, instr) {
            return;
        }
        let reads = instr.operands.iter_mut().map(|operand| &mut operand.reg).zip(info.srcs);
        let writes = instr.definitions.iter_mut().map(|result| &mut result.reg).zip(info.defs);
        for (reg, &ty) in reads.chain(writes) {
            if ty == Type::Mask && reg.is_none() {
                *reg = Some(Reg::VCC);
            }
        }
    }

    /// Copies an operand that must be in vcc and is not, or that the result would overwrite while
    /// it is still needed.
    fn copy_pinned_operands(&mut self, instr: &mut Instruction) -> Option<()> {
        let tied = instr.tied_operand();
        for index in 0..instr.operands.len() {
            let operand = instr.operands[index];
            let Some(temp) = operand.temp() else { continue };
            let misplaced = operand.reg == Some(Reg::VCC) && self.homes[temp.id()] != Reg::VCC;
            let would_be_lost = tied == Some(index) && instr.loses_tied_operand();
            if !misplaced && !would_be_lost {
                continue;
            }
            let copied = self.program.temps.make(temp.class());
            let mut result = Definition::from(copied);
            if misplaced {
                result.reg = Some(Reg::VCC);
                self.hints.add(copied, None);
            } else {
                self.hints.add(copied, instr.result());
            }
            instr.operands[index] = Operand { kill: true, reg: operand.reg, ..copied.into() };
            // The original dies in the copy, unless another operand reads it too.
            let kill = operand.kill && !instr.sources().any(|other| other == temp);
            let copy = Instruction::copy(result, Operand { kill, ..temp.into() });
            self.allocate_instruction(copy.with_id(self.program.trace.derive(instr.id)))?;
        }
        Some(())
    }

    fn release_operands(&mut self, instr: &Instruction) {
        for temp in instr.killed_sources() {
            if self.homes[temp.id()] != Reg::SCC && !self.step.dying.contains(&temp) {
                self.vacate(temp);
                self.step.dying.push(temp);
            }
        }
    }

    fn place_results(&mut self, instr: &Instruction) -> Option<()> {
        // The results that have no choice come first. SCC is no part of the file.
        for definition in &instr.definitions {
            match (definition.temp(), definition.reg) {
                (Some(temp), Some(Reg::SCC)) => self.homes[temp.id()] = Reg::SCC,
                (Some(temp), Some(reg)) => self.place_at(temp, reg)?,
                _ => {}
            }
        }
        let mut offset = 0;
        for (index, definition) in instr.definitions.iter().enumerate() {
            let (Some(temp), None) = (definition.temp(), definition.reg) else { continue };
            if index == 0
                && let Some(tied) = instr.tied_operand()
                && let Some(source) = instr.operands[tied].temp()
            {
                self.define(temp, self.homes[source.id()]);
            } else if instr.is(Pseudo::SplitVector) {
                self.place_part(temp, definition.dead, instr.operands[0], offset)?;
                offset += temp.size() as u16;
            } else if instr.is(Pseudo::CreateVector) {
                self.place_vector(temp, &instr.operands)?;
            } else if instr.is(Pseudo::Pack) {
                self.place_pair(temp, instr)?;
            } else {
                self.place(temp, Some(instr))?;
            }
        }
        Some(())
    }

    /// A part of a vector that dies can stay where it is.
    fn place_part(&mut self, part: Temp, is_dead: bool, whole: Operand, offset: u16) -> Option<()> {
        let Some(first) = self.home_of(whole) else { return self.place(part, None) };
        let reg = Reg(first.0 + offset);
        if is_dead {
            // Nothing is ever written to an unused part.
            self.homes[part.id()] = reg;
        } else if whole.kill && self.file.is_free(reg, part.class()) {
            self.define(part, reg);
        } else {
            self.place(part, None)?;
        }
        Some(())
    }

    /// Adds the copy that takes evicted values to their new homes.
    fn write_moves(&mut self) {
        let mut copy = Instruction::new(Pseudo::Copy, &[]);
        let has_moved = |(temp, from): &&(Temp, Reg)| self.homes[temp.id()] != *from;
        for &(temp, from) in self.step.moved.iter().filter(has_moved) {
            copy.operands.push(Operand::from(temp).fixed(from));
            copy.definitions.push(Definition::from(temp).fixed(self.homes[temp.id()]));
        }
        if !copy.operands.is_empty() {
            let count = copy.operands.len();
            self.program.trace.remark(self.writer.origin, || {
                format!("moved {count} live values aside to make room for this result")
            });
            let copy = copy.with_id(self.program.trace.derive(self.writer.origin));
            splits::note_moves(self.program, &copy, self.writer.origin, &self.step.results);
            self.writer.keep(copy);
        }
    }

    /// A part that lives on has been copied out of its vector's way, but the original may be just
    /// where it is wanted.
    fn leave_parts_in_place(&self, vector: &mut Instruction) {
        let moved = &self.step.moved;
        let mut next = vector.definitions[0].range().start;
        for part in &mut vector.operands {
            let wanted = next..next + part.size();
            next = wanted.end;
            let first = Reg(wanted.start as u16);
            let was_there = part.temp().is_some_and(|temp| moved.contains(&(temp, first)));
            let overwrites = |&(temp, _): &(Temp, Reg)| {
                let mut new_registers = file::span(self.homes[temp.id()], temp.class());
                new_registers.any(|register| wanted.contains(&register))
            };
            if was_there && !moved.iter().any(overwrites) {
                part.reg = Some(first);
            }
        }
    }

    fn home_of(&self, operand: Operand) -> Option<Reg> {
        match operand.temp() {
            Some(temp) => Some(self.homes[temp.id()]),
            None => operand.reg,
        }
    }

    /// Writes the registers into the instruction.
    fn note_homes(&self, instr: &mut Instruction) {
        for operand in &mut instr.operands {
            operand.reg = self.home_of(*operand);
        }
        for definition in &mut instr.definitions {
            definition.reg = self.home_of(definition.read());
            definition.shares_register = definition.class().half().is_some()
                && definition.reg.is_some_and(|reg| self.file.is_shared(reg));
        }
    }

    fn occupy(&mut self, temp: Temp, reg: Reg) {
        self.homes[temp.id()] = reg;
        self.file.fill(reg, temp);
    }

    fn define(&mut self, temp: Temp, reg: Reg) {
        self.occupy(temp, reg);
        self.step.results.push(temp);
        self.hints.note_home(temp, reg);
    }

    fn vacate(&mut self, temp: Temp) {
        self.file.remove(self.homes[temp.id()], temp);
    }

    /// Tells the block's phis where their operands are, and adds one for each value that arrives
    /// somewhere else.
    fn connect(&mut self, block: BlockId) {
        let mut instructions = std::mem::take(&mut self.program[block].instructions);
        for phi in instructions.iter_mut().take_while(|instr| instr.is_phi()) {
            let preds = self.program[block].preds(Cfg::of_phi(phi));
            for (operand, &pred) in phi.operands.iter_mut().zip(preds) {
                operand.reg = operand.temp().and_then(|temp| self.home_after(pred, temp));
            }
        }
        let mut joins = Vec::new();
        for (&temp, &home) in self.live.live_in[block].iter().zip(&self.entries[block]) {
            let preds = self.program[block].preds(Cfg::of(temp));
            if preds.iter().any(|&pred| self.home_after(pred, temp) != Some(home)) {
                let result = Definition::from(temp).fixed(home);
                let mut phi = Instruction::new(Cfg::of(temp).phi(), &[]).defining(result);
                for &pred in preds {
                    phi.operands.push(Operand { reg: self.home_after(pred, temp), ..temp.into() });
                }
                let phi = phi.with_id(self.program.trace.abi("register allocation"));
                splits::note_join(self.program, &phi);
                joins.push(phi);
            }
        }
        instructions.splice(0..0, joins);
        self.program[block].instructions = instructions;
    }
}
