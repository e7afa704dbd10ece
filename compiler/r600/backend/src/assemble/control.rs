//! The control-flow program: an instruction for each clause, and the jumps and stack operations between them.
//!
//! ```text
//! if      ALU_PUSH_BEFORE … PRED_SET     saves the active mask and narrows it
//!         JUMP @else                     skips the side if no lane takes it
//! else    ELSE @end POP:1
//! endif   POP, or ALU_POP_AFTER
//! ```

use core_listing::{InstrId, Trace};
use core_pipeline::executable::r600::HardwareStage;
use r600_isa::{AluClause, AluClauseOp, Cf, CfKind, CfOp, Export, FetchClause, Flow, Group, RatOp};

use super::clauses::Encoder;
use crate::ir::{Block, Class, End, Instr, Op, Program, Spaces};

pub struct Output {
    pub code: r600_isa::Program,
    /// For each line of the disassembly, its origin and its place among the program's instructions.
    pub lines: Vec<(InstrId, Option<usize>)>,
    pub stack_entries: u32,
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
    /// Each open loop's start, and its breaks and continues.
    loops: Vec<(usize, Vec<usize>)>,
    /// Some jump lands after the last instruction, which therefore can't take on a pop, a burst or the end bit.
    at_label: bool,
    /// What the program writes anywhere, and what may have been written since the last `WAIT_ACK`.
    written: Spaces,
    unacknowledged: Spaces,
}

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
        let next_is_empty_side = program
            .blocks
            .get(index + 1)
            .is_some_and(|next| next.instrs.is_empty() && next.end == End::Merge);
        if block.end != End::Else || !next_is_empty_side {
            translator.end(block);
        }
    }
    if program.config.stage != HardwareStage::Fetch {
        translator.end_program();
    }
    translator.out
}

impl Translator<'_> {
    fn push(&mut self, kind: CfKind, id: InstrId, index: Option<usize>) -> &mut Cf {
        self.at_label = false;
        self.out.lines.push((id, index));
        let at = self.out.code.cf.len();
        self.out.code.cf.push(kind.into());
        &mut self.out.code.cf[at]
    }

    /// Gives the new instruction's address.
    fn flow(&mut self, op: CfOp, pop_count: u8, id: InstrId) -> usize {
        self.push(CfKind::Flow(Flow { op, pop_count, ..Flow::default() }), id, None);
        self.out.code.cf.len() - 1
    }

    fn aim(&mut self, from: usize, target: usize, pop_count: u8) {
        self.at_label |= target == self.out.code.cf.len();
        if let CfKind::Flow(flow) = &mut self.out.code.cf[from].kind {
            (flow.target, flow.pop_count) = (target as u32, pop_count);
        }
    }

    /// The last instruction, if everything that reaches the next one has just run it.
    fn last(&mut self) -> Option<&mut Cf> {
        self.out.code.cf.last_mut().filter(|_| !self.at_label)
    }

    fn clause(&mut self, block: &Block) {
        match block.class {
            Some(Class::Alu) => self.alu_clause(block),
            Some(Class::Tex) => self.fetch_clause(CfOp::Tex, block),
            Some(Class::Vtx) => self.fetch_clause(CfOp::Vtx, block),
            Some(Class::Gds) => self.fetch_clause(CfOp::Gds, block),
            Some(Class::Cf) | None => block
                .instrs
                .iter()
                .zip(self.position..)
                .for_each(|(instr, index)| self.instruction(instr, index)),
        }
    }

    fn alu_clause(&mut self, block: &Block) {
        let groups = block.instrs.chunk_by(|_, next| next.continues_group());
        let mut clause = AluClause { kcache: block.kcache, ..AluClause::default() };
        clause.groups =
            groups.clone().map(|group| self.encoder.group(group, &block.kcache)).collect();
        let id =
            if block.end == End::If { block.end_id } else { self.trace.abi("a clause header") };
        if block.end == End::If
            && self.loops.len() > 1
            && self.encoder.chip.push_before_fails_in_nested_loops
        {
            let push = self.flow(CfOp::Push, 0, id);
            self.aim(push, push + 1, 0);
        } else if block.end == End::If {
            clause.op = AluClauseOp::AluPushBefore;
        }
        if clause.needs_extension() {
            self.push(CfKind::AluExtension(clause.kcache), id, None);
        }
        let literal_counts: Vec<usize> =
            clause.groups.iter().map(|group| group.literals.len()).collect();
        self.push(CfKind::Alu(clause), id, None);
        let mut indices = self.position..;
        for (group, literals) in groups.zip(literal_counts) {
            self.out.lines.extend(group.iter().map(|instr| (instr.id, indices.next())));
            self.out.lines.extend(std::iter::repeat_n((InstrId::default(), None), literals));
        }
    }

    fn wait_for_writes(&mut self) {
        self.flow(
            CfOp::WaitAck,
            0,
            self.trace.abi("earlier writes must reach memory before they are read"),
        );
        self.unacknowledged = Spaces::empty();
    }

    fn fetch_clause(&mut self, op: CfOp, block: &Block) {
        if block.instrs.iter().any(|instr| instr.reads.intersects(self.unacknowledged)) {
            self.wait_for_writes();
        }
        let (mut fetches, mut lines) = (Vec::new(), Vec::new());
        for (instr, index) in block.instrs.iter().zip(self.position..) {
            fetches.extend(self.encoder.fetches(instr));
            lines.resize(fetches.len(), (instr.id, Some(index)));
        }
        let changes_counters = op == CfOp::Gds && self.is_pixel_shader;
        let header = self.push(
            CfKind::Fetch(FetchClause { op, address: 0, fetches }),
            self.trace.abi("a clause header"),
            None,
        );
        header.valid_pixel_mode = changes_counters
            || block.instrs.iter().any(|instr| matches!(instr.op, Op::ClearIfValid(_)));
        self.out.lines.extend(lines);
    }

    fn instruction(&mut self, instr: &Instr, index: usize) {
        let Some(kind) = self.encoder.control_flow(instr) else { return };
        if let (CfKind::Export(next), Some(Cf { kind: CfKind::Export(last), .. })) =
            (&kind, self.last())
            && extend_burst(last, next)
        {
            return;
        }
        let rat_op = if let CfKind::Rat(rat) = &kind { Some(rat.op) } else { None };
        if rat_op.is_some_and(RatOp::returns) && self.unacknowledged.contains(Spaces::MEMORY) {
            self.wait_for_writes();
        }
        // Helper lanes must not write, but they read as the others do.
        let skips_helpers = self.is_pixel_shader && rat_op.is_some_and(|op| op != RatOp::NopRtn);
        let marks = self.encoder.chip.marks_writes && !acknowledged_writes(instr).is_empty();
        let cf = self.push(kind, instr.id, Some(index));
        cf.valid_pixel_mode = skips_helpers;
        cf.whole_quad_mode = marks;
        match cf.op() {
            Some(CfOp::WaitAck) => self.unacknowledged = Spaces::empty(),
            Some(CfOp::CallFs) => self.out.stack_entries = self.out.stack_entries.max(1),
            _ => self.unacknowledged |= acknowledged_writes(instr),
        }
    }

    fn end(&mut self, block: &Block) {
        let Block { end, end_id: id, .. } = *block;
        match end {
            End::Next => return,
            End::If => {
                let jump = self.flow(CfOp::Jump, 0, id);
                self.ifs.push(jump);
            }
            End::Else => {
                let otherwise = self.flow(CfOp::Else, 1, id);
                self.ifs.pop().into_iter().for_each(|jump| self.aim(jump, otherwise, 0));
                self.ifs.push(otherwise);
            }
            End::Merge => self.end_if(id),
            End::Loop => {
                let start = self.flow(CfOp::LoopStartDx10, 0, id);
                self.out.code.cf[start].valid_pixel_mode = block.skips_helpers;
                self.loops.push((start, Vec::new()));
            }
            End::Break | End::Continue => {
                let jump = self.flow(
                    if end == End::Break { CfOp::LoopBreak } else { CfOp::LoopContinue },
                    0,
                    id,
                );
                self.loops.last_mut().into_iter().for_each(|(_, jumps)| jumps.push(jump));
            }
            End::Repeat => self.end_loop(id),
        }
        self.unacknowledged = self.written;
        let entries =
            self.encoder.chip.stack_entries(self.loops.len() as u32, self.ifs.len() as u32);
        self.out.stack_entries = self.out.stack_entries.max(entries);
    }

    fn end_if(&mut self, id: InstrId) {
        match self.last() {
            Some(Cf {
                kind: CfKind::Alu(clause @ AluClause { op: AluClauseOp::Alu, .. }), ..
            }) if !clause.groups.last().is_some_and(Group::kills) => {
                clause.op = AluClauseOp::AluPopAfter
            }
            _ => {
                let pop = self.flow(CfOp::Pop, 1, id);
                self.aim(pop, pop + 1, 1);
            }
        }
        self.ifs.pop().into_iter().for_each(|jump| self.aim(jump, self.out.code.cf.len(), 1));
    }

    fn end_loop(&mut self, id: InstrId) {
        let end = self.flow(CfOp::LoopEnd, 0, id);
        let Some((start, jumps)) = self.loops.pop() else { return };
        jumps.into_iter().for_each(|jump| self.aim(jump, end, 0));
        self.aim(end, start + 1, 0);
        self.aim(start, end + 1, 0);
    }

    fn end_program(&mut self) {
        let id = self.trace.abi("the end of the program");
        if !self.encoder.chip.end_of_program_bit {
            self.flow(CfOp::CfEnd, 0, id);
            return;
        }
        // An ALU clause's instruction has no room for the bit.
        if self.last().is_none_or(|last| last.op().is_none_or(|op| op == CfOp::CallFs)) {
            self.flow(CfOp::Nop, 0, id);
        }
        self.last().into_iter().for_each(|last| last.end_of_program = true);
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
    let extends = follows == *next && length < 16;
    if extends {
        (last.burst, last.done) = (length, next.done);
    }
    extends
}
