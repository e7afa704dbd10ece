//! The control-flow program: an instruction for each clause, and the jumps and stack operations
//! between them.
//!
//! ```text
//! if      ALU_PUSH_BEFORE … PRED_SET     saves the active mask and narrows it
//!         JUMP @else                     skips the side if no lane takes it
//! else    ELSE @end POP:1
//! endif   POP, or ALU_POP_AFTER
//!
//! loop    LOOP_START_DX10 @after         skips the loop if no lane enters it
//!         LOOP_BREAK @end                takes the active lanes out
//! end     LOOP_END @body                 goes round again while any lane is left
//! ```

use core_listing::{InstrId, Trace};
use core_pipeline::executable::r600::HardwareStage;
use r600_isa::{AluClause, AluClauseOp, Cf, CfKind, CfOp, Export, FetchClause, Flow, Group, RatOp};

use super::clauses::Encoder;
use crate::ir::{Block, Class, End, Instr, Op, Program, Spaces};

/// The most GPRs that one export can send.
const MAX_BURST: u8 = 16;

/// Where a line of the disassembly comes from.
#[derive(Clone, Copy, Default)]
pub struct LineOrigin {
    pub id: InstrId,
    /// Its place among the program's instructions, if it is one of them.
    pub position: Option<usize>,
}

pub struct Output {
    pub code: r600_isa::Program,
    pub lines: Vec<LineOrigin>,
    pub stack_entries: u32,
}

/// The addresses of a loop's instructions that need a target once its end is known.
struct OpenLoop {
    start: usize,
    breaks_and_continues: Vec<usize>,
}

struct Translator<'a> {
    out: Output,
    encoder: Encoder<'a>,
    trace: &'a Trace,
    is_pixel_shader: bool,
    /// The place among the program's instructions of the current block's first.
    position: usize,
    /// The `JUMP` or `ELSE` of each open `if` that still needs its target.
    ifs: Vec<usize>,
    loops: Vec<OpenLoop>,
    /// Some jump lands after the last instruction, which therefore can't take on a pop, a burst or
    /// the end bit.
    at_label: bool,
    /// What the program writes anywhere, and what may have been written since the last `WAIT_ACK`.
    written: Spaces,
    unacknowledged: Spaces,
}

/// The memory that the instruction writes in the background, so that a read must wait for it.
fn acknowledged_writes(instr: &Instr) -> Spaces {
    if matches!(instr.op, Op::Memory(_) | Op::Rat(_)) {
        instr.writes & (Spaces::MEMORY | Spaces::SCRATCH)
    } else {
        Spaces::empty()
    }
}

pub fn translate(program: &Program, trace: &Trace) -> Output {
    let mut translator = Translator {
        out: Output {
            code: r600_isa::Program { chip: program.chip, cf: Vec::new() },
            lines: Vec::new(),
            stack_entries: 0,
        },
        encoder: Encoder { chip: program.chip, regs: &program.regs },
        trace,
        is_pixel_shader: program.config.stage == HardwareStage::Ps,
        position: 0,
        ifs: Vec::new(),
        loops: Vec::new(),
        at_label: false,
        written: program.instrs().map(acknowledged_writes).collect(),
        unacknowledged: Spaces::empty(),
    };
    for (index, block) in program.blocks.iter().enumerate() {
        translator.clause(block);
        translator.position += block.instrs.len();
        // Coalescing often leaves an `else` side without its copies, and then it needs no `ELSE`.
        let is_empty_side = |next: &Block| next.instrs.is_empty() && next.end == End::Merge;
        let starts_empty_else =
            block.end == End::Else && program.blocks.get(index + 1).is_some_and(is_empty_side);
        if !starts_empty_else {
            translator.end(block);
        }
    }
    // The fetch shader returns to its caller instead.
    if program.config.stage != HardwareStage::Fetch {
        translator.end_program();
    }
    translator.out
}

impl Translator<'_> {
    fn next_address(&self) -> usize {
        self.out.code.cf.len()
    }

    fn push(&mut self, kind: CfKind, id: InstrId, position: Option<usize>) -> &mut Cf {
        let address = self.next_address();
        self.at_label = false;
        self.out.lines.push(LineOrigin { id, position });
        self.out.code.cf.push(kind.into());
        &mut self.out.code.cf[address]
    }

    /// Adds an instruction that has no target yet, and gives its address.
    fn flow(&mut self, op: CfOp, id: InstrId) -> usize {
        let address = self.next_address();
        self.push(CfKind::Flow(Flow { op, ..Flow::default() }), id, None);
        address
    }

    /// Completes the instruction at `address`, with where it jumps and how many masks it pops then.
    fn set_target(&mut self, address: usize, target: usize, pop_count: u8) {
        self.at_label |= target == self.next_address();
        if let CfKind::Flow(flow) = &mut self.out.code.cf[address].kind {
            flow.target = target as u32;
            flow.pop_count = pop_count;
        }
    }

    /// The last instruction, if everything that reaches the next one has just run it.
    fn last(&mut self) -> Option<&mut Cf> {
        if self.at_label { None } else { self.out.code.cf.last_mut() }
    }

    fn clause(&mut self, block: &Block) {
        match block.class {
            Some(Class::Alu) => self.alu_clause(block),
            Some(Class::Tex) => self.fetch_clause(CfOp::Tex, block),
            Some(Class::Vtx) => self.fetch_clause(CfOp::Vtx, block),
            Some(Class::Gds) => self.fetch_clause(CfOp::Gds, block),
            Some(Class::Cf) | None => {
                for (instr, position) in block.instrs.iter().zip(self.position..) {
                    self.instruction(instr, position);
                }
            }
        }
    }

    fn alu_clause(&mut self, block: &Block) {
        let mut clause = AluClause { kcache: block.kcache, ..AluClause::default() };
        let mut lines = Vec::new();
        let mut positions = self.position..;
        for instrs in block.groups() {
            let group = self.encoder.group(instrs, &block.kcache);
            for instr in instrs {
                lines.push(LineOrigin { id: instr.id, position: positions.next() });
            }
            // Each literal has a line too.
            lines.extend(std::iter::repeat_n(LineOrigin::default(), group.literals.len()));
            clause.groups.push(group);
        }

        let opens_if = block.end == End::If;
        let id = if opens_if { block.end_id } else { self.trace.abi("a clause header") };
        if opens_if {
            if self.loops.len() > 1 && self.encoder.chip.push_before_fails_in_nested_loops {
                let push = self.flow(CfOp::Push, id);
                self.set_target(push, push + 1, 0);
            } else {
                clause.op = AluClauseOp::AluPushBefore;
            }
        }
        if clause.needs_extension() {
            self.push(CfKind::AluExtension(clause.kcache), id, None);
        }
        self.push(CfKind::Alu(clause), id, None);
        self.out.lines.extend(lines);
    }

    fn wait_for_writes(&mut self) {
        let id = self.trace.abi("earlier writes must reach memory before they are read");
        self.flow(CfOp::WaitAck, id);
        self.unacknowledged = Spaces::empty();
    }

    fn fetch_clause(&mut self, op: CfOp, block: &Block) {
        if block.instrs.iter().any(|instr| instr.reads.intersects(self.unacknowledged)) {
            self.wait_for_writes();
        }
        let mut clause = FetchClause { op, ..FetchClause::default() };
        let mut lines = Vec::new();
        for (instr, position) in block.instrs.iter().zip(self.position..) {
            for fetch in self.encoder.fetches(instr) {
                clause.fetches.push(fetch);
                lines.push(LineOrigin { id: instr.id, position: Some(position) });
            }
        }

        // Helper lanes must not change counters, and `ClearIfValid` finds them by leaving them out.
        let changes_counters = op == CfOp::Gds && self.is_pixel_shader;
        let finds_helpers =
            block.instrs.iter().any(|instr| matches!(instr.op, Op::ClearIfValid(_)));
        let header = self.push(CfKind::Fetch(clause), self.trace.abi("a clause header"), None);
        header.valid_pixel_mode = changes_counters || finds_helpers;
        self.out.lines.extend(lines);
    }

    /// An instruction that is in no clause.
    fn instruction(&mut self, instr: &Instr, position: usize) {
        let Some(kind) = self.encoder.control_flow(instr) else { return };
        if let CfKind::Export(next) = &kind
            && let Some(Cf { kind: CfKind::Export(last), .. }) = self.last()
            && extend_burst(last, next)
        {
            return;
        }
        let mut skips_helpers = false;
        if let CfKind::Rat(rat) = &kind {
            if rat.op.returns() && self.unacknowledged.contains(Spaces::MEMORY) {
                self.wait_for_writes();
            }
            // Helper lanes must not write, but they read as the others do.
            skips_helpers = self.is_pixel_shader && rat.op != RatOp::NopRtn;
        }

        let is_marked = self.encoder.chip.marks_writes && !acknowledged_writes(instr).is_empty();
        let cf = self.push(kind, instr.id, Some(position));
        cf.valid_pixel_mode = skips_helpers;
        // On a write, this bit is `MARK`.
        cf.whole_quad_mode = is_marked;
        match cf.op() {
            Some(CfOp::WaitAck) => self.unacknowledged = Spaces::empty(),
            Some(CfOp::CallFs) => self.need_stack(1),
            _ => self.unacknowledged |= acknowledged_writes(instr),
        }
    }

    fn need_stack(&mut self, entries: u32) {
        self.out.stack_entries = self.out.stack_entries.max(entries);
    }

    fn end(&mut self, block: &Block) {
        let id = block.end_id;
        match block.end {
            End::Next => return,
            End::If => {
                let jump = self.flow(CfOp::Jump, id);
                self.ifs.push(jump);
            }
            End::Else => {
                let otherwise = self.flow(CfOp::Else, id);
                if let Some(jump) = self.ifs.pop() {
                    self.set_target(jump, otherwise, 0);
                }
                self.ifs.push(otherwise);
            }
            End::Merge => self.end_if(id),
            End::Loop => {
                let start = self.flow(CfOp::LoopStartDx10, id);
                self.out.code.cf[start].valid_pixel_mode = block.skips_helpers;
                self.loops.push(OpenLoop { start, breaks_and_continues: Vec::new() });
            }
            End::Break => self.leave_iteration(CfOp::LoopBreak, id),
            End::Continue => self.leave_iteration(CfOp::LoopContinue, id),
            End::Repeat => self.end_loop(id),
        }
        // Other paths may lead here, with any of the program's writes still under way.
        self.unacknowledged = self.written;
        self.need_stack(
            self.encoder.chip.stack_entries(self.loops.len() as u32, self.ifs.len() as u32),
        );
    }

    fn leave_iteration(&mut self, op: CfOp, id: InstrId) {
        let jump = self.flow(op, id);
        if let Some(innermost) = self.loops.last_mut() {
            innermost.breaks_and_continues.push(jump);
        }
    }

    fn end_if(&mut self, id: InstrId) {
        // A plain ALU clause can do the pop, unless it ends in a kill.
        if let Some(Cf { kind: CfKind::Alu(clause), .. }) = self.last()
            && clause.op == AluClauseOp::Alu
            && !clause.groups.last().is_some_and(Group::kills)
        {
            clause.op = AluClauseOp::AluPopAfter;
        } else {
            let pop = self.flow(CfOp::Pop, id);
            self.set_target(pop, pop + 1, 1);
        }
        // The jump over the last side skips that pop, so it pops for itself.
        if let Some(jump) = self.ifs.pop() {
            self.set_target(jump, self.next_address(), 1);
        }
    }

    fn end_loop(&mut self, id: InstrId) {
        let end = self.flow(CfOp::LoopEnd, id);
        let Some(OpenLoop { start, breaks_and_continues }) = self.loops.pop() else { return };
        for jump in breaks_and_continues {
            self.set_target(jump, end, 0);
        }
        self.set_target(end, start + 1, 0);
        self.set_target(start, end + 1, 0);
    }

    fn end_program(&mut self) {
        let id = self.trace.abi("the end of the program");
        if !self.encoder.chip.end_of_program_bit {
            self.flow(CfOp::CfEnd, id);
            return;
        }
        // An ALU clause's instruction has no room for the bit, and a call must have one to return
        // to.
        let last_op = self.last().and_then(|last| last.op());
        if matches!(last_op, None | Some(CfOp::CallFs)) {
            self.flow(CfOp::Nop, id);
        }
        if let Some(last) = self.last() {
            last.end_of_program = true;
        }
    }
}

/// Makes `last` do `next` as well, if that exports the next GPR to the next target in the same way.
fn extend_burst(last: &mut Export, next: &Export) -> bool {
    let length = last.burst + 1;
    let follows = Export {
        done: next.done,
        base: last.base + u16::from(length),
        gpr: last.gpr + length,
        burst: 0,
        ..*last
    };
    let extends = follows == *next && length < MAX_BURST;
    if extends {
        last.burst = length;
        last.done = next.done;
    }
    extends
}
