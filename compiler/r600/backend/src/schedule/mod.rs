//! Turns each block into clauses, and ALU clauses into groups.
//!
//! A list scheduler: fetches go as soon as they are ready, then ALU groups are packed until no ALU instruction is
//! ready, the longest chain first, and exports and memory writes come last. While many registers are live, it
//! follows the order of the source instead.
//!
//! Every block that it makes takes its id from one counter, so ids are unique and rise in program order.
//! Register allocation relies on that to find the values that stay within one clause.

mod alu;
mod clause;
mod graph;
mod group;
mod pressure;
mod ready;
mod shape;

pub use clause::covers;
use core_listing::Trace;
use core_session::PassInfo;
use core_source::Diagnostic;
use pressure::Pressure;
use r600_isa::{Chip, Kcache};
use ready::Ready;
pub use shape::opcode;

use crate::ir::{Block, Class, Instr, Op, Phase, Program, Registers};

pub static PASS: PassInfo = core_session::pass!(
    "schedule_clauses",
    "Forms clauses and packs ALU groups within the slot, read-port, literal and kcache limits; renumbers the blocks."
)
.with_role(core_session::PassRole::Scheduler);

/// With more registers live than this, only what is next in the source may add to them.
const PRESSURE_LIMIT: u32 = 24;

/// How far past the oldest unscheduled instruction counts as next in the source.
const SOURCE_WINDOW: usize = 8;

struct Scheduler<'a> {
    chip: &'static Chip,
    regs: &'a mut Registers,
    trace: &'a Trace,
    pressure: Pressure,
    /// The input block's instructions, and which of them can go.
    instrs: Vec<Instr>,
    ready: Ready,
    /// Counts ALU groups, to tell which was the one before.
    groups: u32,
    /// The clauses made of the input block so far.
    clauses: Vec<Block>,
}

/// With `stale_ids`, a deliberate fault, a block takes its input block's id or the previous id plus one.
pub fn run(program: &mut Program, stale_ids: bool, trace: &Trace) -> Result<bool, Diagnostic> {
    let (chip, pressure) = (program.chip, Pressure::new(program));
    let (instrs, ready, clauses) = Default::default();
    let mut scheduler = Scheduler {
        chip,
        regs: &mut program.regs,
        trace,
        pressure,
        instrs,
        ready,
        groups: 0,
        clauses,
    };
    let mut next_id = 1;
    for input in std::mem::take(&mut program.blocks) {
        let mut clauses = scheduler.block(input.instrs)?;
        if let Some(last) = clauses.last_mut() {
            last.end = input.end;
            last.end_id = input.end_id;
            last.skips_helpers = input.skips_helpers;
        }
        if stale_ids {
            next_id = input.id;
        }
        for clause in clauses {
            program.blocks.push(Block { id: next_id, old_id: Some(input.id), ..clause });
            next_id += 1;
        }
    }
    program.phase = Phase::Scheduled;
    crate::regalloc::mark_clause_locals(program);
    Ok(true)
}

impl Scheduler<'_> {
    fn block(&mut self, instrs: Vec<Instr>) -> Result<Vec<Block>, Diagnostic> {
        self.ready = Ready::new(&instrs, self.chip);
        self.instrs = instrs;
        while let Some(oldest) = self.ready.oldest() {
            let before = self.ready.remaining();
            [Class::Vtx, Class::Tex].into_iter().for_each(|class| self.fetch_clause(class));
            if self.ready.remaining() == before {
                self.alu_clauses();
            }
            if self.ready.remaining() == before {
                self.fetch_clause(Class::Gds);
                self.control_flow();
            }
            if self.ready.remaining() == before {
                return Err(self.trace.error(
                    self.instrs[oldest].id,
                    "the R600 scheduler found no group for this instruction",
                ));
            }
        }
        if self.clauses.is_empty() {
            self.push_clause(Class::Cf, Vec::new(), Default::default());
        }
        Ok(std::mem::take(&mut self.clauses))
    }

    fn push_clause(&mut self, class: Class, instrs: Vec<Instr>, kcache: [Kcache; 4]) {
        self.clauses.push(Block { instrs, class: Some(class), kcache, ..Block::default() });
    }

    fn is_crowded(&self) -> bool {
        self.pressure.live() >= PRESSURE_LIMIT
    }

    /// Whether the instruction should wait until fewer registers are live.
    fn holds_back(&self, index: usize) -> bool {
        self.is_crowded()
            && self.ready.oldest().is_some_and(|oldest| index > oldest + SOURCE_WINDOW)
            && self.pressure.grows(&self.instrs[index])
    }

    /// Places a fetch or a control-flow instruction. Its results go to any channels, through its swizzle.
    fn issue(&mut self, index: usize) -> Instr {
        let instr = self.instrs[index].clone();
        for reg in instr.written() {
            self.regs[reg].chan = self.pressure.channels_for(Some(reg), self.regs).first().copied();
        }
        self.pressure.issue(&instr, self.regs);
        self.ready.take(index, self.groups);
        instr
    }

    fn fetch_clause(&mut self, class: Class) {
        let (mut instrs, mut indices, mut size) = (Vec::<Instr>::new(), Vec::new(), 0);
        // This one needs a clause of its own, which runs in valid-pixel mode.
        let is_loner = |instr: &Instr| matches!(instr.op, Op::ClearIfValid(_));
        while let Some(index) = self.ready.first_of(class).filter(|&index| !self.holds_back(index))
        {
            let instr = &self.instrs[index];
            // Gradients and offsets are set by fetches of their own.
            size += instr.srcs.len().div_ceil(4).max(1);
            if size > self.chip.max_fetches_per_clause
                || instrs.first().is_some_and(|first| is_loner(first) || is_loner(instr))
            {
                break;
            }
            instrs.push(self.issue(index));
            indices.push(index);
        }
        indices.into_iter().for_each(|index| self.ready.complete(index, self.groups));
        if !instrs.is_empty() {
            self.push_clause(class, instrs, Default::default());
        }
    }

    fn control_flow(&mut self) {
        let mut instrs = Vec::new();
        while let Some(index) = self.ready.first_of(Class::Cf) {
            instrs.push(self.issue(index));
            self.ready.complete(index, self.groups);
        }
        if !instrs.is_empty() {
            self.push_clause(Class::Cf, instrs, Default::default());
        }
    }
}
