//! Calls, branches, loops and their phis.
//!
//! A call is expanded in place. A phi is a register that each way to it copies a value into.

use std::collections::BTreeMap;

use nir::{AluOp, Function, If, Jump, Loop, Node, Region, Src, Value};
use sim::Result;

use super::{Activation, Meaning, Translator};
use crate::bytecode::*;
use crate::options::{PerturbLevel, left_to_hardware};

const MAX_STEPS: usize = 2_000_000;
const MAX_REGISTERS: u32 = 400_000;
const MAX_NESTING: usize = 1024;

/// Where the jumps of a region lead, and the phis there.
#[derive(Clone, Copy, Default)]
struct Targets<'a> {
    fallthrough: &'a [Value],
    /// The innermost loop, with its frame.
    innermost: Option<(usize, &'a Loop)>,
}

impl<'a> Translator<'a> {
    fn open_frame(&mut self) -> Result<usize> {
        self.depth += 1;
        self.code.frame_count = self.code.frame_count.max(self.depth);
        if self.depth > MAX_NESTING {
            return Err(self.too_large("deep a nesting"));
        }
        Ok(self.depth - 1)
    }

    fn close_frame(&mut self) {
        self.depth -= 1;
        self.emit(Step::Control(Control::Join { frame: self.depth }));
    }

    /// Makes the jump at `from` lead to the next step.
    fn patch_jump(&mut self, from: usize) {
        use Control::{Else, If, SkipIfIdle};
        let here = self.code.steps.len();
        if let Step::Control(If { to, .. } | Else { to, .. } | SkipIfIdle { to }) =
            &mut self.code.steps[from]
        {
            *to = here;
        }
    }

    pub(super) fn call(&mut self, callee: &'a Function, arguments: Vec<Meaning>) -> Result<()> {
        let frame = self.open_frame()?;
        let values = vec![Meaning::Nothing; callee.instrs.len()];
        let perturbs_hardware =
            self.run_options.perturb.is_some_and(|perturb| perturb.level >= PerturbLevel::Hardware);
        let is_left_to_hardware =
            if perturbs_hardware { left_to_hardware(callee) } else { Vec::new() };
        let is_audited = self.run_options.auditor.is_some();
        let components_read = if is_audited { callee.components_read() } else { Vec::new() };
        let activation =
            Activation { values, arguments, is_left_to_hardware, components_read, frame };
        let caller = std::mem::replace(&mut self.function, callee);
        let caller_activation = std::mem::replace(&mut self.activation, activation);

        self.emit(Step::Control(Control::Enter { frame }));
        for &local in &callee.locals {
            self.begin_local(local)?;
        }
        self.region(&callee.body, Targets::default())?;
        self.close_frame();

        self.function = caller;
        self.activation = caller_activation;
        Ok(())
    }

    fn region(&mut self, region: &'a Region, targets: Targets<'a>) -> Result<()> {
        let outer_registers = self.scoped.len();
        let outer_estimates = self.estimates.count();
        let mut skips = Vec::new();
        let is_loop = targets.innermost.is_some_and(|(_, it)| std::ptr::eq(&it.body, region));
        self.enter_scope(region, is_loop)?;
        for node in &region.nodes {
            match node {
                Node::Instr(value) if self.inspector.is_some() => {
                    self.inspected_instruction(*value)?
                }
                Node::Instr(value) => self.instruction(*value)?,
                Node::If(branch) => self.branch(branch, targets)?,
                Node::Loop(repeat) => self.repeat(repeat)?,
            }
            // Every lane may have left by a jump inside the construct.
            if !matches!(node, Node::Instr(_)) {
                skips.push(self.emit(Step::Control(Control::SkipIfIdle { to: 0 })));
            }
            if self.code.steps.len() > MAX_STEPS || self.code.register_count > MAX_REGISTERS {
                return Err(self.too_large("many instructions"));
            }
        }
        if let Some(jump) = region.exit.id {
            self.enter_line(jump);
        }
        self.exit(region, targets)?;
        self.leave_scope();
        for skip in skips {
            self.patch_jump(skip);
        }
        // No value outlives its region, so its registers can be used again.
        self.free.extend(self.scoped.drain(outer_registers..));
        self.estimates.truncate(outer_estimates);
        Ok(())
    }

    /// The end of a region: the copies to the phis at its target, then the jump.
    fn exit(&mut self, region: &Region, targets: Targets<'a>) -> Result<()> {
        let (phis, jump): (&[Value], _) = match (region.exit.jump, targets.innermost) {
            (Jump::Fallthrough, _) => (targets.fallthrough, None),
            (Jump::Return, _) => (&[], Some(Control::Leave { frame: self.activation.frame })),
            (Jump::Break, Some((frame, repeat))) => {
                (&repeat.exit_phis, Some(Control::Leave { frame }))
            }
            (Jump::Continue, Some((frame, repeat))) => {
                (&repeat.header_phis, Some(Control::Continue { frame }))
            }
            (_, None) => return Err(self.invalid("a jump outside any loop")),
        };
        self.pass_to_phis(phis, &region.exit.args);
        if let Some(jump) = jump {
            self.emit(Step::Control(jump));
        }
        Ok(())
    }

    fn define_phis(&mut self, phis: &[Value]) {
        for &phi in phis {
            let shape = self.function[phi].shape;
            let scalars = (0..shape.components).map(|_| self.new_scalar(shape.bits)).collect();
            self.activation.values[phi.index()] = Meaning::Scalars(scalars);
        }
    }

    /// All phis change at once (a parallel copy), so one that feeds another is saved first.
    fn pass_to_phis(&mut self, phis: &[Value], args: &[Src]) {
        let mut copies = BTreeMap::new();
        for (&phi, &arg) in phis.iter().zip(args) {
            let dsts = self.scalars(self.function.src(phi));
            for (dst, src) in dsts.into_iter().zip(self.scalars(arg)) {
                for (dst, src) in [(dst.low, src.low), (dst.high, src.high)] {
                    // The high half of a narrow value is `ZERO`, which must not be written.
                    if dst != src && dst >= FIXED_REGISTERS {
                        copies.insert(dst, src);
                    }
                }
            }
        }
        let mut safe_copies = Vec::new();
        for (&dst, &src) in &copies {
            let is_overwritten = copies.contains_key(&src);
            safe_copies
                .push((dst, if is_overwritten { self.alu(AluOp::Mov, &[src]) } else { src }));
        }
        for (dst, src) in safe_copies {
            self.emit(Step::Copy { dst, src });
        }
    }

    fn branch(&mut self, branch: &'a If, targets: Targets<'a>) -> Result<()> {
        self.id = branch.id;
        self.enter_line(branch.id);
        self.define_phis(&branch.phis);
        let frame = self.open_frame()?;
        let condition = self.word(branch.condition);
        let targets = Targets { fallthrough: &branch.phis, ..targets };
        let starts = [Control::If { frame, condition, to: 0 }, Control::Else { frame, to: 0 }];
        for (side, start) in branch.sides().into_iter().zip(starts) {
            let skip = self.emit(Step::Control(start));
            self.region(side, targets)?;
            self.patch_jump(skip);
        }
        self.close_frame();
        Ok(())
    }

    fn repeat(&mut self, repeat: &'a Loop) -> Result<()> {
        self.id = repeat.id;
        self.define_phis(&repeat.exit_phis);
        self.define_phis(&repeat.header_phis);
        self.pass_to_phis(&repeat.header_phis, &repeat.initial);
        let frame = self.open_frame()?;
        let top = self.emit(Step::Control(Control::Enter { frame })) + 1;
        let targets =
            Targets { fallthrough: &repeat.header_phis, innermost: Some((frame, repeat)) };
        self.region(&repeat.body, targets)?;
        self.id = repeat.id;
        self.emit(Step::Control(Control::Repeat { frame, to: top }));
        self.close_frame();
        Ok(())
    }
}
