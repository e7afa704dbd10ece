//! Branches, loops and phis.
//!
//! A phi becomes a variable: each edge that leads to it assigns the variable, and the phi's place
//! reads it into a fresh register. Assignments thus never read a variable, and their order does not
//! matter.

use nir::{If, Jump, Loop, Node, Region};

use super::Selector;
use super::emit::{Selected, vector};
use crate::ir::{End, Reg, Src};

/// The variables of a loop's header phis, and of its exit phis.
struct OpenLoop {
    header: Vec<Reg>,
    exit: Vec<Reg>,
}

#[derive(Default)]
pub struct State {
    loops: Vec<OpenLoop>,
    /// How many `if`s and loops are open.
    pub depth: u32,
}

impl Selector<'_> {
    pub(super) fn region(&mut self, region: &Region) -> Selected {
        let own_loads = self.gather_slot_loads(region);
        let outer_loads = std::mem::replace(&mut self.slot_loads, own_loads);
        for node in &region.nodes {
            match node {
                Node::Instr(value) => self.instr(*value)?,
                Node::If(branch) => self.branch(branch)?,
                Node::Loop(repeat) => self.repeat(repeat)?,
            }
        }
        self.slot_loads = outer_loads;
        Ok(())
    }

    /// A boolean with its negations taken off, and whether their number was odd.
    pub(super) fn condition(&self, src: nir::Src) -> (Src, bool) {
        let mut src = self.function.chase(src);
        let mut inverted = false;
        while self.function[src.value].alu() == Some(nir::AluOp::Inot) {
            src = self.function.chase(self.function[src.value].srcs[0]);
            inverted = !inverted;
        }
        (self.src(src), inverted)
    }

    /// A register for each dword of each phi.
    fn variables(&mut self, phis: &[nir::Value]) -> Vec<Reg> {
        let wide = phis.iter().filter(|&&phi| self.function[phi].shape.bits == 64).count();
        (0..phis.len() + wide).map(|_| self.out.reg()).collect()
    }

    /// What a jump hands to those registers.
    fn dwords_of(&self, args: &[nir::Src]) -> Vec<Src> {
        let mut dwords = Vec::new();
        for &arg in args {
            dwords.push(self.src(arg));
            if self.function.bits(arg) == 64 {
                dwords.push(self.high(arg));
            }
        }
        dwords
    }

    fn assign_all(&mut self, variables: &[Reg], args: &[nir::Src]) {
        for (&variable, value) in variables.iter().zip(self.dwords_of(args)) {
            self.out.assign(variable, value);
        }
    }

    fn read_phis(&mut self, phis: &[nir::Value], variables: &[Reg]) {
        let mut variables = variables.iter();
        for &phi in phis {
            self.out.origin = self.function[phi].id;
            let mut read = || variables.next().map(|&variable| self.out.copy(variable.into()));
            self.values[phi.index()] = vector(read());
            if self.function[phi].shape.bits == 64 {
                self.high_dwords.insert(phi, vector(read()));
            }
        }
    }

    /// A region and its exit. `next` are the variables of the phis that it falls through to.
    fn nested(&mut self, region: &Region, next: &[Reg], owner: nir::InstrId) -> Selected {
        self.control.depth += 1;
        self.region(region)?;
        self.control.depth -= 1;
        self.out.origin = region.exit.id.unwrap_or(owner);
        let (variables, end) = match (region.exit.jump, self.control.loops.last()) {
            (Jump::Fallthrough, _) => (next.to_vec(), None),
            (Jump::Break, Some(open)) => (open.exit.clone(), Some(End::Break)),
            (Jump::Continue, Some(open)) => (open.header.clone(), Some(End::Continue)),
            _ => {
                let message = "a jump that leads nowhere reached the R600 back end";
                return Err(self.out.internal_error(message));
            }
        };
        self.assign_all(&variables, &region.exit.args);
        if let Some(end) = end {
            self.out.end_block(end);
        }
        self.out.origin = owner;
        Ok(())
    }

    /// Whether a side does nothing but hand values to phis. Constants take no instruction here.
    fn is_idle(&self, side: &Region) -> bool {
        let is_constant = |node: &Node| match *node {
            Node::Instr(value) => {
                matches!(self.function[value].op, nir::Op::Const(_) | nir::Op::Undef)
            }
            _ => false,
        };
        side.falls_through() && side.nodes.iter().all(is_constant)
    }

    fn branch(&mut self, branch: &If) -> Selected {
        self.out.origin = branch.id;
        let (condition, inverted) = self.condition(branch.condition);
        // The side that has work goes first, so that an idle one may need no `ELSE`.
        let swapped = self.is_idle(&branch.then) && !self.is_idle(&branch.otherwise);
        let [mut first, mut second] = branch.sides();
        if swapped {
            std::mem::swap(&mut first, &mut second);
        }
        let variables = self.variables(&branch.phis);
        let is_idle = self.is_idle(second);
        let copies =
            if is_idle { self.hoist_constants(second, &variables, branch.id)? } else { Vec::new() };

        self.out.begin_if(condition, inverted != swapped);
        self.nested(first, &variables, branch.id)?;
        if !is_idle {
            self.out.end_block(End::Else);
            self.nested(second, &variables, branch.id)?;
        } else if !copies.is_empty() {
            self.out.end_block(End::Else);
            for (variable, value) in copies {
                self.out.assign(variable, value);
            }
        }
        self.out.end_block(End::Merge);
        self.read_phis(&branch.phis, &variables);
        Ok(())
    }

    /// Assigns the constants that an idle side hands to phis before the branch, where they fill
    /// free slots. Gives the assignments that are left for the side itself.
    fn hoist_constants(
        &mut self,
        side: &Region,
        variables: &[Reg],
        owner: nir::InstrId,
    ) -> Selected<Vec<(Reg, Src)>> {
        self.region(side)?;
        self.out.origin = owner;
        let mut copies = Vec::new();
        for (&variable, value) in variables.iter().zip(self.dwords_of(&side.exit.args)) {
            if value.constant().is_some() {
                self.out.assign(variable, value);
            } else {
                copies.push((variable, value));
            }
        }
        Ok(copies)
    }

    fn repeat(&mut self, repeat: &Loop) -> Selected {
        self.out.origin = repeat.id;
        let header = self.variables(&repeat.header_phis);
        let exit = self.variables(&repeat.exit_phis);
        self.assign_all(&header, &repeat.initial);
        self.out.begin_loop(self.might_trap_helpers(repeat));
        if let Some(discarded) = self.discarded_before_end_of(repeat) {
            self.out.because(
                "a discarded pixel's lane runs on, so it must leave loops that might not end \
                 for it",
            );
            self.out.begin_if(discarded.into(), false);
            for &variable in &exit {
                self.out.assign(variable, Src::ZERO);
            }
            self.out.end_block(End::Break);
            self.out.end_block(End::Merge);
        }
        self.read_phis(&repeat.header_phis, &header);
        self.control.loops.push(OpenLoop { header: header.clone(), exit: exit.clone() });
        self.nested(&repeat.body, &header, repeat.id)?;
        self.control.loops.pop();
        self.out.end_block(End::Repeat);
        self.read_phis(&repeat.exit_phis, &exit);
        Ok(())
    }
}
