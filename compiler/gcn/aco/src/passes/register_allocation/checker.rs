//! Proves that an allocation keeps the program's dataflow, knowing nothing of how it was made.
//!
//! It runs the program symbolically: each half of each register holds its share of "dword `n` of
//! temporary `t`", and keeps that at a join only if every predecessor agrees. Then every operand
//! must find its own dwords in the registers, or the half of one, that it names.

use std::ops::Range;

use gcn_isa::Reg;

use crate::validate::{Objection, Place};
use crate::{
    BlockId, BlockMap, Cfg, Definition, FIRST_VGPR, Instruction, Operand, Phase, Program, Pseudo,
    REGISTER_COUNT, RegClass, Temp,
};

/// A temporary and the number of one of its dwords. None if unknown.
type Content = Option<(Temp, u8)>;

/// The halves of the registers of one file, as far as any has been written.
#[derive(Clone, Default, PartialEq)]
struct Contents(Vec<Content>);

impl Contents {
    fn get(&self, half: usize) -> Content {
        self.0.get(half).copied().flatten()
    }

    fn write(&mut self, definition: Definition) {
        for (half, dword) in halves(definition.range(), definition.class()) {
            if half >= self.0.len() {
                self.0.resize(half + 1, None);
            }
            self.0[half] = definition.temp().map(|temp| (temp, dword));
        }
    }

    /// Objects unless the operand's registers hold the temporary that it names.
    fn check_read(&self, operand: Operand, reader: Place) -> Result<(), Objection> {
        let Some(temp) = operand.temp() else { return Ok(()) };
        let Some(reg) = operand.reg else {
            return Err(reader.objection(format!("{temp} has no register")));
        };
        for (half, dword) in halves(operand.range(), temp.class()) {
            let finding = match self.get(half) {
                Some(content) if content == (temp, dword) => continue,
                Some((other, _)) if other == temp => "holds another part of it".to_owned(),
                Some((other, _)) => format!("holds {other} here"),
                None => "may not hold it".to_owned(),
            };
            let reg = Reg(reg.0 + u16::from(dword));
            return Err(reader.objection(format!("{temp} is read from {reg}, which {finding}")));
        }
        Ok(())
    }

    /// Forgets whatever `other` does not agree with.
    fn meet(&mut self, other: &Self) {
        for (half, content) in self.0.iter_mut().enumerate() {
            if *content != other.get(half) {
                *content = None;
            }
        }
    }
}

/// The halves of its file that a value takes, each with the number of the value's dword there.
fn halves(registers: Range<usize>, class: RegClass) -> impl Iterator<Item = (usize, u8)> {
    registers.zip(0..).flat_map(move |(register, dword)| {
        class.halves().map(move |half| (2 * (register % FIRST_VGPR) + half, dword))
    })
}

pub fn check(program: &Program) -> Result<(), Objection> {
    for (id, block) in &program.blocks {
        for (index, instr) in block.instructions.iter().enumerate() {
            let here = Place { block: id, index };
            check_constraints(instr).map_err(|problem| here.objection(problem))?;
        }
    }
    // Out of SSA form, a value may be read under another name than it was written with.
    if program.phase != Phase::Allocated {
        return Ok(());
    }
    check_file(program, Cfg::Logical)?;
    check_file(program, Cfg::Linear)
}

/// The results that are really written. An unused part of a split vector is not.
fn written(instr: &Instruction) -> impl Iterator<Item = Definition> {
    let is_split = instr.is(Pseudo::SplitVector);
    instr.definitions.iter().copied().filter(move |result| !(is_split && result.dead))
}

/// What the encoding asks of one instruction's registers.
fn check_constraints(instr: &Instruction) -> Result<(), String> {
    let name = instr.op.name();
    for (index, result) in written(instr).enumerate() {
        let class = result.class();
        let range = result.range();
        let is_in_file =
            |reg: &Reg| reg.is_vgpr() == class.is_vgpr() && range.end <= REGISTER_COUNT;
        let Some(reg) = result.reg.filter(is_in_file) else {
            return Err(format!("a result of {name} has no register of its class"));
        };
        let alignment = class.alignment();
        if result.temp().is_some() && !reg.index().is_multiple_of(alignment) {
            return Err(format!(
                "a result of class {class} must start at a multiple of {alignment}"
            ));
        }
        let overlaps = |other: Range<usize>| other.start < range.end && range.start < other.end;
        let collides = |other: Definition| {
            let shares_half = |half| other.class().halves().contains(&half);
            overlaps(other.range()) && class.halves().any(shares_half)
        };
        if written(instr).take(index).any(collides) {
            return Err(format!("two results of {name} share a register"));
        }
        if instr.clobbers_early() && instr.operands.iter().any(|it| overlaps(it.range())) {
            return Err(format!("{name} overwrites an operand that it still needs"));
        }
    }
    match instr.tied_operand() {
        Some(tied) if instr.operands[tied].reg != instr.definitions[0].reg => {
            Err(format!("the tied operand of {name} is not where its result goes"))
        }
        _ => Ok(()),
    }
}

/// Checks the file that flows along `cfg`. Contents only shrink from round to round, so an early
/// failure is real.
fn check_file(program: &Program, cfg: Cfg) -> Result<(), Objection> {
    let in_file = |reg: Option<Reg>| reg.is_none_or(|reg| reg.is_vgpr() == (cfg == Cfg::Logical));
    let mut exits = program.block_map(None);
    let mut next = BlockId::ENTRY;
    while next < program.end() {
        let block = next;
        next = block.next();
        let mut contents = contents_on_entry(program, block, cfg, &exits)?;
        for (index, instr) in program[block].instructions.iter().enumerate() {
            if !instr.is_phi() {
                for &operand in instr.operands.iter().filter(|operand| in_file(operand.reg)) {
                    contents.check_read(operand, Place { block, index })?;
                }
            }
            // A wave that jumps to an epilog never comes back.
            if !instr.is(Pseudo::JumpToEpilog) {
                for result in written(instr).filter(|result| in_file(result.reg)) {
                    contents.write(result);
                }
            }
        }
        if exits[block].as_ref() != Some(&contents) {
            exits[block] = Some(contents);
            // After a back edge, the loop is run again.
            for &succ in program[block].succs(cfg) {
                next = next.min(succ);
            }
        }
    }
    Ok(())
}

/// What all predecessors that have been visited agree on. Also checks the phis' operands in each.
fn contents_on_entry(
    program: &Program,
    block: BlockId,
    cfg: Cfg,
    exits: &BlockMap<Option<Contents>>,
) -> Result<Contents, Objection> {
    let mut entry: Option<Contents> = None;
    for (edge, &pred) in program[block].preds(cfg).iter().enumerate() {
        let Some(exit) = &exits[pred] else { continue };
        for (index, phi) in program[block].phis().iter().enumerate() {
            if Cfg::of_phi(phi) == cfg {
                exit.check_read(phi.operands[edge], Place { block, index })?;
            }
        }
        match &mut entry {
            Some(entry) => entry.meet(exit),
            None => entry = Some(exit.clone()),
        }
    }
    Ok(entry.unwrap_or_default())
}
