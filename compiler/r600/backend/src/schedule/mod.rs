//! Scheduling: turns each block into clauses, and ALU clauses into groups.
//!
//! An R600 program is a list of *clauses*, each a run of one kind of instruction: arithmetic (ALU),
//! or *fetches* from textures and buffers. An ALU clause is a list of *groups*, each up to five
//! instructions that issue together, in the *slots* x, y, z, w and t. A register has four
//! *channels*, x to w.
//!
//! This is a list scheduler. An instruction is *ready* once all that it depends on has been placed.
//! Each round takes the ready fetches. If there are none, ALU groups are packed until no ALU
//! instruction is ready. Exports and memory writes come last. While many registers are live, only
//! what is next in the source may add to them.
//!
//! Slots x to w each write only their own channel, so packing a group also gives its results their
//! channels. The next group can read them from `PV`, and the result of slot t from `PS`.
//!
//! ```example schedule_clauses
//! INTERP_LOAD_P0 S0.x : Param0.x
//! INTERP_LOAD_P0 S1.y : Param0.y
//! ADD S2 : S0.x S1.y  // the result, a colon, and the sources
//! SQRT_IEEE S3 : S0.x
//! MAX_DX10 S4 : S2 S3
//! EXPORT_DONE : S4 _ _ _ PIXEL 0
//! =>
//! BLOCK 2 ALU (was 1)  // block 1 has become two
//!   1 x: INTERP_LOAD_P0 S0.x : Param0.x
//!     y: INTERP_LOAD_P0 S1.y : Param0.y
//!   2 z: ADD S2.z : PV.x PV.y
//!     t: SQRT_IEEE S3.z : PV.x  // only slot t has square roots
//!   3 x: MAX_DX10 S4.x : PV.z PS
//! BLOCK 3 CF (was 1)
//!   EXPORT_DONE : S4.x _ _ _ PIXEL 0
//! ```
//!
//! Every block that it makes takes its id from one counter, so ids are unique and rise in program
//! order. Register allocation relies on that to find the values that stay within one clause.

mod alu;
mod clause;
pub mod graph;
mod group;
mod pressure;
mod ready;
mod shape;

pub use clause::covers;
use core_listing::Trace;
use core_session::PassInfo;
use core_source::Diagnostic;
use cranelift_entity::PrimaryMap;
use graph::NodeId;
use pressure::Pressure;
use r600_isa::Chip;
use ready::Ready;
pub use shape::opcode;

use crate::ir::{Block, Class, Instr, Op, Phase, Program, Registers};

pub static PASS: PassInfo = core_session::pass!(
    "schedule_clauses",
    "Forms clauses and packs ALU groups within the slot, read-port, literal and kcache limits; renumbers the blocks."
)
.with_role(core_session::PassRole::Scheduler);

/// With this many registers live, only what is next in the source may add to them.
const PRESSURE_LIMIT: u32 = 24;

/// In a small budget of GPRs, that holds from so many for each of them on.
const PRESSURE_PER_GPR: u32 = 2;

/// How far past the oldest unscheduled instruction counts as next in the source.
const SOURCE_WINDOW: u32 = 8;

struct Scheduler<'a> {
    chip: &'static Chip,
    regs: &'a mut Registers,
    trace: &'a Trace,
    pressure: Pressure,
    pressure_limit: u32,
    /// The input block's instructions, and which of them can go.
    instrs: PrimaryMap<NodeId, Instr>,
    ready: Ready,
    /// The clauses made of the input block so far.
    clauses: Vec<Block>,
    /// Counts ALU groups, to tell which was the one before.
    groups: u32,
}

/// With `stale_ids`, a deliberate fault, a block takes its input block's id or the previous id plus
/// one.
pub fn run(program: &mut Program, stale_ids: bool, trace: &Trace) -> Result<bool, Diagnostic> {
    let mut scheduler = Scheduler {
        chip: program.chip,
        pressure: Pressure::new(program),
        pressure_limit: PRESSURE_LIMIT.min(PRESSURE_PER_GPR * u32::from(program.gpr_limit)),
        regs: &mut program.regs,
        trace,
        instrs: PrimaryMap::new(),
        ready: Ready::default(),
        clauses: Vec::new(),
        groups: 0,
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
    /// The clauses that one block's instructions become.
    fn block(&mut self, instrs: Vec<Instr>) -> Result<Vec<Block>, Diagnostic> {
        self.instrs = instrs.into_iter().collect();
        self.ready = Ready::new(&self.instrs, self.chip);

        // Each round makes clauses at the first of three steps that has anything ready.
        while let Some(oldest) = self.ready.oldest() {
            let remaining = self.ready.remaining();
            self.fetch_clause(Class::Vtx);
            self.fetch_clause(Class::Tex);
            if self.ready.remaining() == remaining {
                self.alu_clauses();
            }
            if self.ready.remaining() == remaining {
                self.fetch_clause(Class::Gds);
                self.control_flow();
            }
            if self.ready.remaining() == remaining {
                let message = "the R600 scheduler found no group for this instruction";
                return Err(self.trace.error(self.instrs[oldest].id, message));
            }
        }
        // Even an empty block has an end, which some block must carry.
        if self.clauses.is_empty() {
            self.push_clause(Class::Cf, Vec::new());
        }
        Ok(std::mem::take(&mut self.clauses))
    }

    fn push_clause(&mut self, class: Class, instrs: Vec<Instr>) {
        self.clauses.push(Block { instrs, class: Some(class), ..Block::default() });
    }

    fn pressure_is_high(&self) -> bool {
        self.pressure.live() >= self.pressure_limit
    }

    /// Whether the instruction should wait until fewer registers are live.
    fn holds_back(&self, node: NodeId) -> bool {
        let is_far_after = |oldest: NodeId| node.as_u32() > oldest.as_u32() + SOURCE_WINDOW;
        self.pressure_is_high()
            && self.ready.oldest().is_some_and(is_far_after)
            && self.pressure.grows(&self.instrs[node])
    }

    /// Places a fetch or a control-flow instruction. Its results go to any channels, through its
    /// swizzle.
    fn issue(&mut self, node: NodeId) -> Instr {
        let instr = self.instrs[node].clone();
        for reg in instr.written() {
            self.regs[reg].chan = self.pressure.channels_for(Some(reg), self.regs).first().copied();
        }
        self.pressure.issue(&instr, self.regs);
        self.ready.take(node, self.groups);
        instr
    }

    fn fetch_clause(&mut self, class: Class) {
        // This one needs a clause of its own, which runs in valid-pixel mode.
        let stands_alone = |instr: &Instr| matches!(instr.op, Op::ClearIfValid(_));
        let mut instrs = Vec::new();
        let mut nodes = Vec::new();
        let mut fetch_count = 0;
        while let Some(node) = self.ready.first_of(class)
            && !self.holds_back(node)
        {
            let instr = &self.instrs[node];
            // Each operand after the first, for gradients or offsets, takes a fetch of its own.
            fetch_count += instr.srcs.len().div_ceil(4).max(1);
            let clashes =
                instrs.first().is_some_and(|first| stands_alone(first) || stands_alone(instr));
            if clashes || fetch_count > self.chip.max_fetches_per_clause {
                break;
            }
            instrs.push(self.issue(node));
            nodes.push(node);
        }
        // No fetch can use the result of another in its clause.
        for node in nodes {
            self.ready.complete(node, self.groups);
        }
        if !instrs.is_empty() {
            self.push_clause(class, instrs);
        }
    }

    fn control_flow(&mut self) {
        let mut instrs = Vec::new();
        while let Some(node) = self.ready.first_of(Class::Cf) {
            instrs.push(self.issue(node));
            self.ready.complete(node, self.groups);
        }
        if !instrs.is_empty() {
            self.push_clause(Class::Cf, instrs);
        }
    }
}
