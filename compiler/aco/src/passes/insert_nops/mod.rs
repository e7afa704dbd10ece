//! Separates the sequences that the hardware gets wrong; [`gcn_isa::Hazard`] lists their triggers and remedies.
//!
//! Each check looks backwards from an instruction, along every path, for the other half of its trigger.

mod gcn;
mod rdna3;

use std::ops::Range;

use base::{PassInfo, pass};

use crate::writer::Writer;
use crate::{BlockId, Instruction, Program};

pub const PASS: PassInfo =
    pass!("insert_nops", "Inserts s_nop or s_waitcnt_depctr where the hardware does not notice a dependency itself.");

pub fn run(program: &mut Program) -> bool {
    if program.chip.hazards.is_empty() {
        return false;
    }
    let mut changed = program.level().is_rdna() && rdna3::separate_mask_writes(program);
    let mut writer = Writer::new(program);
    for block in program.block_ids() {
        // The old instructions stay in place meanwhile, for searches that come round a loop.
        let mut remedies = Vec::new();
        for (index, instr) in program[block].instructions.iter().enumerate() {
            let past = Past { program, block, index, remedies: &remedies };
            let remedy =
                if program.level().is_rdna() { rdna3::remedy(&past, instr) } else { gcn::remedy(&past, instr) };
            remedies.extend(remedy.map(|remedy| (index, remedy)));
        }
        if remedies.is_empty() {
            continue;
        }
        changed = true;
        let mut remedies = remedies.into_iter().peekable();
        for (index, mut instr) in writer.start(&mut program[block].instructions).into_iter().enumerate() {
            writer.origin = instr.id;
            if let Some((_, remedy)) = remedies.next_if(|&(at, _)| at == index) {
                remedy.before.into_iter().for_each(|before| writer.add(before));
                instr = remedy.instead.unwrap_or(instr);
            }
            writer.keep(instr);
        }
        program[block].instructions = writer.finish();
    }
    changed
}

struct Remedy {
    before: Option<Instruction>,
    instead: Option<Instruction>,
}

impl Remedy {
    fn before(instr: Instruction) -> Self {
        Self { before: Some(instr), instead: None }
    }
}

/// What a search makes of one earlier instruction.
enum Verdict {
    Harmless,
    /// Nothing before it on this path matters.
    Settled,
}

/// Everything that may have run before one instruction.
struct Past<'a> {
    program: &'a Program,
    block: BlockId,
    index: usize,
    /// Those found so far for the current block, by the index of their instruction.
    remedies: &'a [(usize, Remedy)],
}

impl Past<'_> {
    /// Shows `visit` the earlier instructions, latest first, with a state for each path. False if it had to give up.
    fn search<S: Copy>(&self, mut state: S, mut visit: impl FnMut(&mut S, &Instruction) -> Verdict) -> bool {
        const MAX_STEPS: usize = 256;
        let mut steps = 0;
        let mut settles = |state: &mut S, instr: &Instruction| matches!(visit(state, instr), Verdict::Settled);
        let mut remedies = self.remedies.iter().rev().peekable();
        for (index, instr) in self.program[self.block].instructions[..self.index].iter().enumerate().rev() {
            let remedy = remedies.next_if(|(at, _)| *at == index).map(|(_, remedy)| remedy);
            let instr = remedy.and_then(|remedy| remedy.instead.as_ref()).unwrap_or(instr);
            let before = remedy.and_then(|remedy| remedy.before.as_ref());
            steps += 1;
            if steps > MAX_STEPS
                || settles(&mut state, instr)
                || before.is_some_and(|before| settles(&mut state, before))
            {
                return steps <= MAX_STEPS;
            }
        }
        let mut paths: Vec<(BlockId, S)> =
            self.program[self.block].linear_preds.iter().map(|&pred| (pred, state)).collect();
        while let Some((block, mut state)) = paths.pop() {
            let mut earlier = self.program[block].instructions.iter().rev();
            let is_settled = earlier.any(|instr| {
                steps += 1;
                steps > MAX_STEPS || settles(&mut state, instr)
            });
            steps += 1;
            if steps > MAX_STEPS {
                return false;
            }
            paths.extend(self.program[block].linear_preds.iter().filter(|_| !is_settled).map(|&pred| (pred, state)));
        }
        true
    }
}

fn overlap(a: Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

fn writes_any(instr: &Instruction, registers: &Range<usize>) -> bool {
    instr.definitions.iter().any(|result| overlap(result.range(), registers))
}

fn reads_any(instr: &Instruction, registers: &Range<usize>) -> bool {
    instr.operands.iter().any(|operand| overlap(operand.range(), registers))
}
