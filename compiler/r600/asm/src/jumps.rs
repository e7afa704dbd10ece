//! Works out where the jumps go.
//!
//! A listing gives a target as an address, which any new clause makes wrong. But `if`s and loops
//! nest, and that alone says where each of their instructions must go:
//!
//! | Instruction | Target |
//! |---|---|
//! | `JUMP`, `ELSE` with `POP:1` | After the instruction that pops the innermost push |
//! | `JUMP` without | The `ELSE` of that push, or else the instruction that pops it |
//! | `PUSH`, `POP` | The next instruction |
//! | `LOOP_START*` | After its `LOOP_END` |
//! | `LOOP_END` | After its `LOOP_START*` |
//! | `LOOP_BREAK`, `LOOP_CONTINUE` | The `LOOP_END` |
//!
//! A label, as in `JUMP @done`, overrides that.

use core_scan::Result;
use r600_isa::{AluClauseOp, CfKind, CfOp, Chip};
use rustc_hash::FxHashMap;

use crate::control::Address;
use crate::lines::WrittenCf;

/// An entry of the control-flow stack.
struct Frame {
    /// The instruction that pushed it.
    opener: usize,
    is_loop: bool,
    /// The instructions whose target comes with its `ELSE` or its end.
    waiting: Vec<usize>,
}

struct Nesting<'a> {
    program: &'a [WrittenCf<'a>],
    targets: Vec<Option<usize>>,
    frames: Vec<Frame>,
    /// Where in `frames` the loops are.
    loops: Vec<usize>,
}

/// Sets every target, and returns how many stack entries the program needs.
pub fn resolve(program: &mut [WrittenCf], is_as_listed: bool, chip: &Chip) -> Result<u32> {
    let (nested, stack_entries) = follow_nesting(program, chip)?;
    let mut labels = FxHashMap::default();
    for (index, written) in program.iter().enumerate() {
        for &(label, origin) in &written.labels {
            if labels.insert(label, index).is_some() {
                return Err(origin.error("there is such a label above already"));
            }
        }
    }

    let count = program.len();
    for (written, nested) in program.iter_mut().zip(nested) {
        let CfKind::Flow(flow) = &mut written.cf.kind else { continue };
        let origin = written.origin;
        let target = match (written.address, nested) {
            (Address::Label(label), _) => {
                *labels.get(label).ok_or_else(|| origin.error("there is no such label"))?
            }
            // Nothing has moved, so the address is no leftover: it was changed on purpose.
            (Address::Slot(slot), Some(nested)) if is_as_listed && slot as usize != nested => {
                let message =
                    format!("as the program nests, {} goes to @{}", flow.op.name(), 2 * nested);
                let help = "leave the address out; or to go elsewhere, write `@name` here and a \
                    line `name:` there";
                return Err(origin.error(message).with_help(help));
            }
            (_, Some(nested)) => nested,
            _ if flow.op == CfOp::Call => {
                return Err(origin.error("CALL needs a label, as in `CALL @name`"));
            }
            (Address::Slot(slot), None) => slot as usize,
            (Address::Omitted, None) => 0,
        };
        if target >= count && nested.is_some() {
            return Err(origin
                .error("this would go past the end of the program")
                .with_help("add a `NOP` at the end"));
        }
        flow.target = target as u32;
    }
    Ok(stack_entries)
}

fn follow_nesting(program: &[WrittenCf], chip: &Chip) -> Result<(Vec<Option<usize>>, u32)> {
    let targets = vec![None; program.len()];
    let mut nesting = Nesting { program, targets, frames: Vec::new(), loops: Vec::new() };
    let mut stack_entries = 0;
    for (index, written) in program.iter().enumerate() {
        nesting.step(index)?;
        let loops = nesting.loops.len();
        let pushes = nesting.frames.len() - loops;
        let for_call = u32::from(matches!(written.cf.op(), Some(CfOp::Call | CfOp::CallFs)));
        stack_entries =
            stack_entries.max(chip.stack_entries(loops as u32, pushes as u32) + for_call);
    }
    match nesting.frames.last() {
        Some(Frame { opener, is_loop: true, .. }) => {
            Err(program[*opener].origin.error("this loop has no LOOP_END"))
        }
        Some(Frame { opener, .. }) => {
            Err(program[*opener].origin.error("nothing pops what this pushes"))
        }
        None => Ok((nesting.targets, stack_entries)),
    }
}

impl Nesting<'_> {
    fn step(&mut self, index: usize) -> Result {
        let written = &self.program[index];
        let flow = match &written.cf.kind {
            CfKind::Flow(flow) => flow,
            CfKind::Alu(clause) => return self.step_over_clause(index, clause.op),
            _ => return Ok(()),
        };
        match flow.op {
            CfOp::Push => {
                self.targets[index] = Some(index + 1);
                self.open(index, false);
            }
            CfOp::Pop => {
                self.targets[index] = Some(index + 1);
                self.pop(index, flow.pop_count)?;
            }
            // One with a label may stand anywhere.
            CfOp::Jump if matches!(written.address, Address::Label(_)) => {}
            CfOp::Jump => self.innermost_if(index)?.waiting.push(index),
            CfOp::Else => {
                self.start_else(index)?;
                self.innermost_if(index)?.waiting.push(index);
            }
            CfOp::LoopStart | CfOp::LoopStartDx10 | CfOp::LoopStartNoAl => self.open(index, true),
            CfOp::LoopBreak | CfOp::LoopContinue => {
                let &depth =
                    self.loops.last().ok_or_else(|| written.origin.error("this is in no loop"))?;
                self.frames[depth].waiting.push(index);
            }
            CfOp::LoopEnd => self.end_loop(index)?,
            _ => {}
        }
        Ok(())
    }

    fn step_over_clause(&mut self, index: usize, op: AluClauseOp) -> Result {
        match op {
            AluClauseOp::AluPushBefore => self.open(index, false),
            AluClauseOp::AluPopAfter => self.pop(index, 1)?,
            AluClauseOp::AluPop2After => self.pop(index, 2)?,
            AluClauseOp::AluElseAfter => self.start_else(index)?,
            AluClauseOp::Alu | AluClauseOp::AluContinue | AluClauseOp::AluBreak => {}
        }
        Ok(())
    }

    fn open(&mut self, opener: usize, is_loop: bool) {
        if is_loop {
            self.loops.push(self.frames.len());
        }
        self.frames.push(Frame { opener, is_loop, waiting: Vec::new() });
    }

    fn innermost_if(&mut self, index: usize) -> Result<&mut Frame> {
        let origin = self.program[index].origin;
        let frame = self.frames.last_mut().filter(|frame| !frame.is_loop);
        frame.ok_or_else(|| origin.error("no ALU_PUSH_BEFORE or PUSH has started an `if` for this"))
    }

    /// A jump to a clause must not pass its `ALU_EXT` by.
    fn start_of(&self, index: usize) -> usize {
        let previous = index.checked_sub(1).map(|previous| &self.program[previous].cf.kind);
        index - usize::from(matches!(previous, Some(CfKind::AluExtension(_))))
    }

    fn pops(&self, jump: usize) -> bool {
        matches!(self.program[jump].cf.kind, CfKind::Flow(flow) if flow.pop_count > 0)
    }

    fn start_else(&mut self, index: usize) -> Result {
        for jump in std::mem::take(&mut self.innermost_if(index)?.waiting) {
            if self.pops(jump) && !matches!(self.program[jump].address, Address::Label(_)) {
                let error =
                    self.program[jump].origin.error("this jumps to an ELSE, so it must not pop");
                return Err(error.with_help("delete its `POP:`"));
            }
            self.targets[jump] = Some(self.start_of(index));
        }
        Ok(())
    }

    fn pop(&mut self, index: usize, count: u8) -> Result {
        for _ in 0..count {
            for jump in std::mem::take(&mut self.innermost_if(index)?.waiting) {
                self.targets[jump] =
                    Some(if self.pops(jump) { index + 1 } else { self.start_of(index) });
            }
            self.frames.pop();
        }
        Ok(())
    }

    fn end_loop(&mut self, index: usize) -> Result {
        if self.loops.pop().is_none() {
            return Err(self.program[index].origin.error("this is in no loop"));
        }
        let Some(Frame { opener, is_loop, waiting }) = self.frames.pop() else { return Ok(()) };
        if !is_loop {
            return Err(self.program[opener]
                .origin
                .error("nothing pops what this pushes before its loop ends"));
        }
        self.targets[opener] = Some(index + 1);
        self.targets[index] = Some(opener + 1);
        for jump in waiting {
            self.targets[jump] = Some(index);
        }
        Ok(())
    }
}
