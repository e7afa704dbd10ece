//! Structured control flow: a tree of regions.
//!
//! A value is visible later in its own region and in the regions nested there. The only way out of a
//! region is a phi, so the IR is always in loop-closed SSA form, and a walk in program order meets each
//! definition before its uses.

use strum::{EnumString, IntoStaticStr};

use crate::{InstrId, Src, Value};

/// Straight-line code with nested constructs, and the way it ends.
#[derive(Clone, Debug, Default)]
pub struct Region {
    pub nodes: Vec<Node>,
    pub exit: Exit,
}

#[derive(Clone, Debug)]
pub enum Node {
    Instr(Value),
    If(Box<If>),
    Loop(Box<Loop>),
}

/// Where control goes at the end of a region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Jump {
    /// To the end of the `If`, back to the top of the `Loop`, or out of the function: whichever owns the region.
    #[default]
    Fallthrough,
    /// Out of the innermost loop.
    Break,
    /// To the top of the innermost loop. A loop's own body says `Fallthrough` instead.
    Continue,
    Return,
}

#[derive(Clone, Debug, Default)]
pub struct Exit {
    pub jump: Jump,
    /// One value for each phi at the destination.
    pub args: Vec<Src>,
    /// The statement that jumps, if there is one.
    pub id: Option<InstrId>,
}

/// What the source asked to be done with a branch or a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Hint {
    #[default]
    None,
    Flatten,
    DontFlatten,
    Unroll,
    DontUnroll,
}

#[derive(Clone, Debug)]
pub struct If {
    pub condition: Src,
    pub then: Region,
    pub otherwise: Region,
    /// Defined after the `if`, from the arguments of the sides that fall through.
    pub phis: Vec<Value>,
    pub hint: Hint,
    pub id: InstrId,
    /// Lanes may take different sides. Set by divergence analysis.
    pub divergent: bool,
}

/// Repeats its body until a `break`.
#[derive(Clone, Debug)]
pub struct Loop {
    /// Visible in the body: first `initial`, then the arguments of each `continue` or of the body's end.
    pub header_phis: Vec<Value>,
    pub initial: Vec<Src>,
    pub body: Region,
    /// Defined after the loop, from the arguments of the `break` that was taken.
    pub exit_phis: Vec<Value>,
    pub hint: Hint,
    pub id: InstrId,
    /// Some lanes may leave while others go on. Set by divergence analysis.
    pub divergent_break: bool,
    /// Some lanes may `continue` while others finish the body. Set by divergence analysis.
    pub divergent_continue: bool,
}

impl If {
    pub fn sides(&self) -> [&Region; 2] {
        [&self.then, &self.otherwise]
    }

    pub fn sides_mut(&mut self) -> [&mut Region; 2] {
        [&mut self.then, &mut self.otherwise]
    }
}

impl Node {
    /// The regions directly inside this node.
    pub fn regions(&self) -> impl Iterator<Item = &Region> {
        match self {
            Node::Instr(_) => [None, None],
            Node::If(branch) => branch.sides().map(Some),
            Node::Loop(repeat) => [Some(&repeat.body), None],
        }
        .into_iter()
        .flatten()
    }

    pub fn regions_mut(&mut self) -> impl Iterator<Item = &mut Region> {
        match self {
            Node::Instr(_) => [None, None],
            Node::If(branch) => branch.sides_mut().map(Some),
            Node::Loop(repeat) => [Some(&mut repeat.body), None],
        }
        .into_iter()
        .flatten()
    }
}

impl Region {
    pub fn falls_through(&self) -> bool {
        self.exit.jump == Jump::Fallthrough
    }

    /// Whether the region does nothing but hand values to phis.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.falls_through()
    }

    /// Visits every instruction, phis included, in program order.
    pub fn for_each_value(&self, visit: &mut impl FnMut(Value)) {
        for node in &self.nodes {
            let values = match node {
                Node::Instr(value) => std::slice::from_ref(value),
                Node::If(branch) => {
                    branch.sides().into_iter().for_each(|side| side.for_each_value(visit));
                    &branch.phis
                }
                Node::Loop(repeat) => {
                    repeat.header_phis.iter().for_each(|phi| visit(*phi));
                    repeat.body.for_each_value(visit);
                    &repeat.exit_phis
                }
            };
            values.iter().for_each(|value| visit(*value));
        }
    }

    pub fn has_control_flow(&self) -> bool {
        self.nodes.iter().any(|node| !matches!(node, Node::Instr(_)))
    }

    pub fn instruction_count(&self) -> usize {
        let mut count = 0;
        self.for_each_value(&mut |_| count += 1);
        count
    }

    /// Visits every source that control flow reads: conditions and the values handed to phis.
    pub fn for_each_control_src(&self, visit: &mut impl FnMut(Src)) {
        for node in &self.nodes {
            match node {
                Node::Instr(_) => continue,
                Node::If(branch) => visit(branch.condition),
                Node::Loop(repeat) => repeat.initial.iter().for_each(|src| visit(*src)),
            }
            node.regions().for_each(|region| region.for_each_control_src(visit));
        }
        self.exit.args.iter().for_each(|src| visit(*src));
    }

    /// Removes the instructions that `keep` rejects, here and in nested regions, and says whether there were any.
    pub fn retain_instrs(&mut self, keep: &mut impl FnMut(Value) -> bool) -> bool {
        let (before, mut removed) = (self.nodes.len(), false);
        self.nodes.retain_mut(|node| match node {
            Node::Instr(value) => keep(*value),
            construct => {
                construct.regions_mut().for_each(|inner| removed |= inner.retain_instrs(keep));
                true
            }
        });
        removed || self.nodes.len() < before
    }

    /// Visits this region's exit and those of the `if`s in it: all that can belong to the enclosing loop.
    pub fn for_each_exit<'a>(&'a self, visit: &mut impl FnMut(&'a Exit)) {
        for node in &self.nodes {
            if let Node::If(branch) = node {
                branch.then.for_each_exit(visit);
                branch.otherwise.for_each_exit(visit);
            }
        }
        visit(&self.exit);
    }

    pub fn for_each_exit_mut(&mut self, visit: &mut impl FnMut(&mut Exit)) {
        for node in &mut self.nodes {
            if let Node::If(branch) = node {
                branch.then.for_each_exit_mut(visit);
                branch.otherwise.for_each_exit_mut(visit);
            }
        }
        visit(&mut self.exit);
    }

    /// Whether some exit outside nested loops is a `jump`.
    pub fn has_jump(&self, jump: Jump) -> bool {
        let mut found = false;
        self.for_each_exit(&mut |exit| found |= exit.jump == jump);
        found
    }
}

impl Loop {
    /// A `continue` at the end of the body is written as falling through.
    pub fn drop_final_continue(&mut self) {
        if self.body.exit.jump == Jump::Continue {
            self.body.exit.jump = Jump::Fallthrough;
        }
    }

    /// Visits the exits that lead back to the top: each `continue`, and the body's end.
    pub fn for_each_back_edge<'a>(&'a self, visit: &mut impl FnMut(&'a Exit)) {
        self.body.for_each_exit(&mut |exit| {
            if exit.jump == Jump::Continue {
                visit(exit);
            }
        });
        if self.body.falls_through() {
            visit(&self.body.exit);
        }
    }

    pub fn for_each_back_edge_mut(&mut self, visit: &mut impl FnMut(&mut Exit)) {
        self.body.for_each_exit_mut(&mut |exit| {
            if exit.jump == Jump::Continue {
                visit(exit);
            }
        });
        if self.body.falls_through() {
            visit(&mut self.body.exit);
        }
    }

    pub fn for_each_break<'a>(&'a self, visit: &mut impl FnMut(&'a Exit)) {
        self.body.for_each_exit(&mut |exit| {
            if exit.jump == Jump::Break {
                visit(exit);
            }
        });
    }

    pub fn for_each_break_mut(&mut self, visit: &mut impl FnMut(&mut Exit)) {
        self.body.for_each_exit_mut(&mut |exit| {
            if exit.jump == Jump::Break {
                visit(exit);
            }
        });
    }
}
