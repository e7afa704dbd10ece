//! Proves that an allocation keeps the program's dataflow, knowing nothing of how it was made.
//!
//! It runs the program symbolically: each register holds "dword `n` of temporary `t`", and keeps that at a join only if
//! every predecessor agrees. Then every operand must find its own dwords in the registers that it names.

use gcn_isa::Reg;

use crate::{BlockId, Cfg, Definition, Instruction, Operand, Program, Pseudo, Temp};

type Content = Option<(Temp, u8)>;

/// The registers of one file, as far as any has been written.
#[derive(Clone, Default, PartialEq)]
struct Contents(Vec<Content>);

impl Contents {
    fn get(&self, register: usize) -> Content {
        self.0.get(register % 256).copied().flatten()
    }

    fn write(&mut self, definition: Definition) {
        for (dword, register) in definition.range().enumerate() {
            self.0.resize(self.0.len().max(register % 256 + 1), None);
            self.0[register % 256] = definition.temp().map(|temp| (temp, dword as u8));
        }
    }

    fn holds(&self, operand: Operand) -> bool {
        let Some(temp) = operand.temp() else { return true };
        operand.reg.is_some()
            && operand
                .range()
                .enumerate()
                .all(|(dword, register)| self.get(register) == Some((temp, dword as u8)))
    }

    fn meet(&mut self, other: &Self) {
        self.0
            .iter_mut()
            .enumerate()
            .filter(|(register, own)| **own != other.get(*register))
            .for_each(|(_, own)| *own = None);
    }
}

pub fn check(program: &Program) -> Result<(), String> {
    program.instructions().try_for_each(check_constraints)?;
    Cfg::BOTH.into_iter().try_for_each(|cfg| check_file(program, cfg))
}

fn check_constraints(instr: &Instruction) -> Result<(), String> {
    let name = instr.op.name();
    let is_unused_part = |result: &Definition| result.dead && instr.is(Pseudo::SplitVector);
    for (index, result) in
        instr.definitions.iter().enumerate().filter(|(_, result)| !is_unused_part(result))
    {
        let (class, range) = (result.class(), result.range());
        let Some(reg) =
            result.reg.filter(|reg| reg.is_vgpr() == class.is_vgpr() && range.end <= 512)
        else {
            return Err(format!("a result of {name} has no register of its class"));
        };
        let overlaps =
            |other: std::ops::Range<usize>| other.start < range.end && range.start < other.end;
        if result.temp().is_some() && !reg.index().is_multiple_of(class.alignment()) {
            return Err(format!("a result of {name} is misaligned"));
        }
        if instr.definitions[..index]
            .iter()
            .any(|other| !is_unused_part(other) && overlaps(other.range()))
        {
            return Err(format!("two results of {name} share a register"));
        }
        if instr.clobbers_early() && instr.operands.iter().any(|operand| overlaps(operand.range()))
        {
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

/// Checks the file that flows along `cfg`. Contents only shrink from round to round, so an early failure is real.
fn check_file(program: &Program, cfg: Cfg) -> Result<(), String> {
    let in_file = |reg: Option<Reg>| reg.is_none_or(|reg| reg.is_vgpr() == (cfg == Cfg::Logical));
    let mut exits: Vec<Option<Contents>> = vec![None; program.blocks.len()];
    let mut next = 0;
    while next < program.blocks.len() {
        let block = BlockId::new(next);
        next += 1;
        let phis: Vec<&Instruction> =
            program[block].phis().iter().filter(|phi| Cfg::of_phi(phi) == cfg).collect();
        let mut entry: Option<Contents> = None;
        for (edge, pred) in program[block].preds(cfg).iter().enumerate() {
            let Some(exit) = &exits[pred.index()] else { continue };
            phis.iter().try_for_each(|phi| expect(exit, phi.operands[edge], phi, block))?;
            entry.get_or_insert_with(|| exit.clone()).meet(exit);
        }
        let mut contents = entry.unwrap_or_default();
        for instr in &program[block].instructions {
            let mut read =
                instr.operands.iter().filter(|operand| in_file(operand.reg) && !instr.is_phi());
            read.try_for_each(|&operand| expect(&contents, operand, instr, block))?;
            let writes_nothing = |result: &Definition| {
                instr.is(Pseudo::JumpToEpilog) || (result.dead && instr.is(Pseudo::SplitVector))
            };
            let written = instr
                .definitions
                .iter()
                .filter(|result| in_file(result.reg) && !writes_nothing(result));
            written.for_each(|&result| contents.write(result));
        }
        if exits[block.index()].as_ref() != Some(&contents) {
            exits[block.index()] = Some(contents);
            next = program[block].succs(cfg).iter().fold(next, |next, succ| next.min(succ.index()));
        }
    }
    Ok(())
}

fn expect(
    contents: &Contents,
    operand: Operand,
    reader: &Instruction,
    block: BlockId,
) -> Result<(), String> {
    match operand.temp() {
        Some(temp) if !contents.holds(operand) => Err(format!(
            "{} in {block} reads {temp} from a register that may not hold it",
            reader.op.name()
        )),
        _ => Ok(()),
    }
}
