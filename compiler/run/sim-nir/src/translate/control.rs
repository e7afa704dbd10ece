//! Calls, branches, loops and their phis.

use std::collections::BTreeMap;

use nir::{AluOp, Function, If, Jump, Loop, Node, Region, Src, Value};
use sim::Result;

use super::{Activation, Meaning, Translator};
use crate::manner::{Liberties, left_to_hardware};
use crate::tape::*;

const MAX_STEPS: usize = 2_000_000;
const MAX_REGISTERS: u32 = 400_000;
const MAX_NESTING: usize = 1024;

/// Where the jumps of a region lead, and the phis there.
#[derive(Clone, Copy, Default)]
struct Targets<'a> {
    fallthrough: &'a [Value],
    innermost: Option<(usize, &'a Loop)>,
}

impl<'a> Translator<'a> {
    fn open_frame(&mut self) -> Result<usize> {
        self.depth += 1;
        self.tape.frame_count = self.tape.frame_count.max(self.depth);
        if self.depth > MAX_NESTING {
            Err(self.too_large("deep a nesting"))
        } else {
            Ok(self.depth - 1)
        }
    }

    fn close_frame(&mut self) {
        self.depth -= 1;
        self.emit(Step::Control(Control::Join { frame: self.depth }));
    }

    /// Makes the jump at `from` lead to the next step.
    fn land(&mut self, from: usize) {
        let here = self.tape.steps.len();
        if let Step::Control(
            Control::If { to, .. } | Control::Else { to, .. } | Control::SkipIfIdle { to },
        ) = &mut self.tape.steps[from]
        {
            *to = here;
        }
    }

    pub(super) fn call(&mut self, callee: &'a Function, arguments: Vec<Meaning>) -> Result<()> {
        let frame = self.open_frame()?;
        let values = vec![Meaning::Nothing; callee.instrs.len()];
        let doubts_hardware =
            self.manner.doubt.is_some_and(|doubt| doubt.liberties >= Liberties::Hardware);
        let is_left_to_hardware =
            if doubts_hardware { left_to_hardware(callee) } else { Vec::new() };
        let activation = Activation { values, arguments, is_left_to_hardware, frame };
        let caller = (
            std::mem::replace(&mut self.function, callee),
            std::mem::replace(&mut self.activation, activation),
        );
        self.emit(Step::Control(Control::Enter { frame }));
        callee.locals.iter().try_for_each(|&local| self.begin_local(local))?;
        self.region(&callee.body, Targets::default())?;
        self.close_frame();
        (self.function, self.activation) = caller;
        Ok(())
    }

    fn region(&mut self, region: &'a Region, targets: Targets<'a>) -> Result<()> {
        let outer_registers = self.scoped.len();
        let outer_estimates = self.estimates.count();
        let mut skips = Vec::new();
        for node in &region.nodes {
            match node {
                Node::Instr(value) => self.instruction(*value)?,
                Node::If(branch) => self.branch(branch, targets)?,
                Node::Loop(repeat) => self.repeat(repeat)?,
            }
            if !matches!(node, Node::Instr(_)) {
                skips.push(self.emit(Step::Control(Control::SkipIfIdle { to: 0 })));
            }
            if self.tape.steps.len() > MAX_STEPS || self.tape.register_count > MAX_REGISTERS {
                return Err(self.too_large("many instructions"));
            }
        }
        self.exit(region, targets)?;
        skips.into_iter().for_each(|skip| self.land(skip));
        self.free.extend(self.scoped.drain(outer_registers..));
        self.estimates.truncate(outer_estimates);
        Ok(())
    }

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

    /// All phis change at once, so one that feeds another is saved first.
    fn pass_to_phis(&mut self, phis: &[Value], args: &[Src]) {
        let mut copies = BTreeMap::new();
        for (&phi, &arg) in phis.iter().zip(args) {
            for (dst, src) in
                self.scalars(self.function.src(phi)).into_iter().zip(self.scalars(arg))
            {
                let halves = [(dst.low, src.low), (dst.high, src.high)];
                copies.extend(
                    halves.into_iter().filter(|&(dst, src)| dst != src && dst >= FIXED_REGISTERS),
                );
            }
        }
        let save = |(&dst, &src)| {
            (dst, if copies.contains_key(&src) { self.alu(AluOp::Mov, &[src]) } else { src })
        };
        for (dst, src) in copies.iter().map(save).collect::<Vec<_>>() {
            self.emit(Step::Copy { dst, src });
        }
    }

    fn branch(&mut self, branch: &'a If, targets: Targets<'a>) -> Result<()> {
        self.id = branch.id;
        self.define_phis(&branch.phis);
        let (frame, condition) = (self.open_frame()?, self.word(branch.condition));
        let targets = Targets { fallthrough: &branch.phis, ..targets };
        for (side, step) in branch
            .sides()
            .into_iter()
            .zip([Control::If { frame, condition, to: 0 }, Control::Else { frame, to: 0 }])
        {
            let skip = self.emit(Step::Control(step));
            self.region(side, targets)?;
            self.land(skip);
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
        self.region(
            &repeat.body,
            Targets { fallthrough: &repeat.header_phis, innermost: Some((frame, repeat)) },
        )?;
        self.id = repeat.id;
        self.emit(Step::Control(Control::Repeat { frame, to: top }));
        self.close_frame();
        Ok(())
    }
}
