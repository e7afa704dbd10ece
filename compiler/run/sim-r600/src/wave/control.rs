//! Control-flow instructions and the stack of active masks.
//!
//! A wave has one program counter. An `if` pushes the mask of active lanes and narrows it, and a
//! jump is taken only when no lane is left. A lane that leaves a loop or its iteration is *parked*
//! in the loop's entry, so that no pop inside the loop wakes it.

use r600_isa::{AluClause, AluClauseOp, Cf, CfKind, CfOp, Fetch, FetchClause};
use sim::{Result, Work};

use super::{Environment, Status, Wave, Workspace};

/// `saved` are the lanes that were active before.
enum Entry {
    Push { saved: u64 },
    Loop { saved: u64, broken: u64, continued: u64 },
}

#[derive(Default)]
pub struct Flow {
    pub pc: usize,
    /// The group at which an ALU clause goes on after a barrier.
    pub resume_at: Option<usize>,
    stack: Vec<Entry>,
    /// Where the fetch shader returns to.
    return_to: Option<usize>,
}

impl Flow {
    /// The lanes that wait for the end of the innermost loop or of its iteration.
    fn parked(&self) -> u64 {
        let parked = |entry: &Entry| match entry {
            Entry::Loop { broken, continued, .. } => Some(broken | continued),
            Entry::Push { .. } => None,
        };
        self.stack.iter().rev().find_map(parked).unwrap_or(0)
    }
}

const VECTOR_ACCESS: Work = Work::Memory { dwords: 4 };

enum Next {
    Following,
    Jump(usize),
    End,
}

impl<'a> Wave<'a> {
    pub(super) fn run_control_flow(
        &mut self,
        env: &mut Environment<'a>,
        workspace: &mut Workspace,
    ) -> Result<Status> {
        loop {
            let running = self.running;
            let cf = running
                .program
                .cf
                .get(self.flow.pc)
                .ok_or_else(|| self.error("the program runs off its end"))?;
            if let Some(meter) = &mut env.context.meter {
                meter.enter(&running.executable);
            }
            if self.flow.resume_at.is_none() {
                let is_store = matches!(cf.kind, CfKind::Memory(_) | CfKind::Rat(_));
                let work = if is_store { VECTOR_ACCESS } else { Work::Plain };
                self.step(self.flow.pc as u32, work.steps(self.active), env.context)?;
            }
            if cf.barrier {
                self.in_flight = [0; 4];
            }
            let next = self.execute(cf, env, workspace)?;
            if self.flow.resume_at.is_some() {
                return Ok(Status::AtBarrier);
            }
            let ends_program = cf.end_of_program && running.chip.end_of_program_bit;
            match next {
                Next::Jump(target) => self.flow.pc = target,
                Next::Following if !ends_program => self.flow.pc += 1,
                _ if !self.flow.stack.is_empty() => {
                    return Err(self.error("the program ends inside an if or a loop"));
                }
                _ => return self.check_exports_done().map(|()| Status::Finished),
            }
        }
    }

    fn execute(
        &mut self,
        cf: &Cf,
        env: &mut Environment<'a>,
        workspace: &mut Workspace,
    ) -> Result<Next> {
        let lanes = if cf.valid_pixel_mode { self.active & self.valid } else { self.active };
        match &cf.kind {
            CfKind::Flow(flow) => return self.branch(flow, lanes, env),
            CfKind::AluExtension(_) => {}
            CfKind::Alu(clause) => self.alu_instruction(clause, env, workspace)?,
            CfKind::Fetch(clause) => self.fetch_clause(clause, lanes, env)?,
            CfKind::Export(export) => self.export(export, env.context)?,
            CfKind::Memory(write) => self.write_memory(write, lanes, env.context)?,
            CfKind::Rat(rat) => self.write_rat(rat, lanes, env.context)?,
        }
        Ok(Next::Following)
    }

    /// A clause that stops at a barrier is entered twice, but pushes and pops only once.
    fn alu_instruction(
        &mut self,
        clause: &AluClause,
        env: &mut Environment,
        workspace: &mut Workspace,
    ) -> Result<()> {
        if clause.op == AluClauseOp::AluPushBefore && self.flow.resume_at.is_none() {
            if self.shader.chip.push_before_fails_in_nested_loops && self.loops() > 1 {
                return Err(self.error("on this chip ALU_PUSH_BEFORE fails inside nested loops"));
            }
            self.push(Entry::Push { saved: self.active })?;
        }
        self.alu_clause(clause, env, workspace)?;
        match clause.op {
            AluClauseOp::AluPopAfter if self.flow.resume_at.is_none() => self.pop(1),
            AluClauseOp::AluPop2After if self.flow.resume_at.is_none() => self.pop(2),
            _ => Ok(()),
        }
    }

    fn fetch_clause(
        &mut self,
        clause: &FetchClause,
        lanes: u64,
        env: &mut Environment,
    ) -> Result<()> {
        if matches!(clause.op, CfOp::TexAck | CfOp::VtxAck) {
            self.acknowledge();
        }
        let mut prepared = super::sampling::Prepared::default();
        for (fetch, slot) in clause.fetches.iter().zip((clause.address..).step_by(2)) {
            let work = if matches!(fetch, Fetch::Tex(_)) { Work::Texture } else { VECTOR_ACCESS };
            self.step(slot, work.steps(self.active), env.context)?;
            match fetch {
                Fetch::Tex(tex) => self.texture(tex, lanes, &mut prepared, env.context)?,
                Fetch::Vtx(vtx) => self.fetch_buffer(vtx, clause.op, lanes, env)?,
                Fetch::Scratch(read) => self.read_scratch(read, lanes, env.context)?,
                Fetch::Gds(gds) if gds.tess_factor => self.write_tess_factor(gds, lanes, env)?,
                Fetch::Gds(gds) => self.access_counter(gds, lanes, env.context)?,
            }
        }
        Ok(())
    }

    fn loops(&self) -> u32 {
        self.flow.stack.iter().filter(|entry| matches!(entry, Entry::Loop { .. })).count() as u32
    }

    fn push(&mut self, entry: Entry) -> Result<()> {
        self.flow.stack.push(entry);
        let loops = self.loops();
        self.need_stack(self.shader.chip.stack_entries(loops, self.flow.stack.len() as u32 - loops))
    }

    fn need_stack(&self, entries: u32) -> Result<()> {
        let declared = self.shader.config.stack_entries;
        if declared < entries {
            return Err(self.error(format!(
                "the stack needs {entries} entries, but the program declares {declared}"
            )));
        }
        Ok(())
    }

    fn pop(&mut self, count: u8) -> Result<()> {
        for _ in 0..count {
            let Some(Entry::Push { saved }) = self.flow.stack.pop() else {
                return Err(self.error("a pop has no push to match"));
            };
            self.active = saved & !self.flow.parked();
        }
        Ok(())
    }

    /// `lanes` are the active ones, without the helpers if the instruction is in valid-pixel mode.
    fn branch(
        &mut self,
        flow: &r600_isa::Flow,
        lanes: u64,
        env: &mut Environment<'a>,
    ) -> Result<Next> {
        let jump = Next::Jump(flow.target as usize);
        if flow.condition != 0 {
            return Err(self.error("conditions other than the active mask are not emulated"));
        }
        match flow.op {
            CfOp::Nop => {}
            CfOp::CfEnd => return Ok(Next::End),
            CfOp::Push => self.push(Entry::Push { saved: self.active })?,
            CfOp::Pop => self.pop(flow.pop_count)?,
            CfOp::Jump | CfOp::Else => {
                if flow.op == CfOp::Else {
                    let Some(Entry::Push { saved }) = self.flow.stack.last() else {
                        return Err(self.error("ELSE has no push to match"));
                    };
                    self.active = saved & !self.active & !self.flow.parked();
                }
                if self.active == 0 {
                    return self.pop(flow.pop_count).map(|()| jump);
                }
            }
            CfOp::LoopStartDx10 => {
                // In valid-pixel mode, helper lanes start as if they had left the loop.
                let left_out = self.active & !lanes;
                self.left_out |= left_out;
                if lanes == 0 {
                    return Ok(jump);
                }
                self.push(Entry::Loop { saved: self.active, broken: left_out, continued: 0 })?;
                self.active = lanes;
            }
            CfOp::LoopBreak | CfOp::LoopContinue if self.park(flow.op)? => return Ok(jump),
            CfOp::LoopBreak | CfOp::LoopContinue => {}
            CfOp::LoopEnd if self.end_iteration()? => return Ok(jump),
            CfOp::LoopEnd => {}
            CfOp::CallFs if self.flow.return_to.is_none() => {
                self.need_stack(1)?;
                self.running = env
                    .fetch_shader
                    .ok_or_else(|| self.error("CALL_FS has no fetch shader to call"))?;
                self.flow.return_to = Some(self.flow.pc + 1);
                return Ok(Next::Jump(0));
            }
            CfOp::Ret => {
                let target = self
                    .flow
                    .return_to
                    .take()
                    .ok_or_else(|| self.error("RET has no call to match"))?;
                self.running = self.shader;
                return Ok(Next::Jump(target));
            }
            CfOp::EmitVertex | CfOp::EmitCutVertex | CfOp::CutVertex => self.emit(flow),
            CfOp::Kill => self.valid &= !self.active,
            CfOp::WaitAck => self.acknowledge(),
            op => return Err(self.error(format!("{} is not emulated", op.name()))),
        }
        Ok(Next::Following)
    }

    /// Takes the active lanes out of the iteration. True if that leaves none, so that the wave
    /// skips to the loop's end.
    fn park(&mut self, op: CfOp) -> Result<bool> {
        let active = std::mem::take(&mut self.active);
        for (depth, entry) in self.flow.stack.iter_mut().enumerate().rev() {
            let Entry::Loop { saved, broken, continued } = entry else { continue };
            if op == CfOp::LoopBreak {
                *broken |= active;
            } else {
                *continued |= active;
            }
            let is_over = *saved & !*broken & !*continued == 0;
            if is_over {
                self.flow.stack.truncate(depth + 1);
            }
            return Ok(is_over);
        }
        Err(self.error(format!("{} is outside any loop", op.name())))
    }

    /// True if some lane goes round again.
    fn end_iteration(&mut self) -> Result<bool> {
        let Some(Entry::Loop { saved, broken, .. }) = self.flow.stack.pop() else {
            return Err(self.error("LOOP_END has no loop to match"));
        };
        let remaining = saved & !broken;
        if remaining == 0 {
            self.active = saved;
            return Ok(false);
        }
        self.active = remaining;
        self.flow.stack.push(Entry::Loop { saved, broken, continued: 0 });
        Ok(true)
    }
}
