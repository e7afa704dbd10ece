//! Structured control flow: a tree of regions.
//!
//! A value is visible later in its own region and in the regions nested there. The only way out of
//! a region is a phi, so the IR is always in loop-closed SSA form, and a walk in program order
//! meets each definition before its uses.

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
    /// To the end of the `If`, back to the top of the `Loop`, or out of the function: whichever
    /// owns the region.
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
    /// Visible in the body: first `initial`, then the arguments of each `continue` or of the body's
    /// end.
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
    /// An `if` with nothing in it yet.
    pub(crate) fn new(condition: Src, hint: Hint, id: InstrId) -> If {
        If {
            condition,
            then: Region::default(),
            otherwise: Region::default(),
            phis: Vec::new(),
            hint,
            id,
            divergent: false,
        }
    }

    pub fn sides(&self) -> [&Region; 2] {
        [&self.then, &self.otherwise]
    }

    pub fn sides_mut(&mut self) -> [&mut Region; 2] {
        [&mut self.then, &mut self.otherwise]
    }

    /// The exits that lead to the phis: those of the sides that do not jump.
    pub(crate) fn merge_edges(&self) -> impl Iterator<Item = &Exit> {
        self.sides().into_iter().filter(|side| side.falls_through()).map(|side| &side.exit)
    }

    pub(crate) fn merge_edges_mut(&mut self) -> impl Iterator<Item = &mut Exit> {
        self.sides_mut().into_iter().filter(|side| side.falls_through()).map(|side| &mut side.exit)
    }
}

impl Node {
    /// The regions directly inside this node.
    pub fn regions(&self) -> impl Iterator<Item = &Region> {
        let (first, second) = match self {
            Node::Instr(_) => (None, None),
            Node::If(branch) => (Some(&branch.then), Some(&branch.otherwise)),
            Node::Loop(repeat) => (Some(&repeat.body), None),
        };
        first.into_iter().chain(second)
    }

    pub fn regions_mut(&mut self) -> impl Iterator<Item = &mut Region> {
        let (first, second) = match self {
            Node::Instr(_) => (None, None),
            Node::If(branch) => (Some(&mut branch.then), Some(&mut branch.otherwise)),
            Node::Loop(repeat) => (Some(&mut repeat.body), None),
        };
        first.into_iter().chain(second)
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
            match node {
                Node::Instr(value) => visit(*value),
                Node::If(branch) => {
                    branch.then.for_each_value(visit);
                    branch.otherwise.for_each_value(visit);
                    for &phi in &branch.phis {
                        visit(phi);
                    }
                }
                Node::Loop(repeat) => {
                    for &phi in &repeat.header_phis {
                        visit(phi);
                    }
                    repeat.body.for_each_value(visit);
                    for &phi in &repeat.exit_phis {
                        visit(phi);
                    }
                }
            }
        }
    }

    /// Every instruction, phis included, in program order.
    pub(crate) fn values(&self) -> Vec<Value> {
        let mut values = Vec::with_capacity(self.nodes.len());
        self.for_each_value(&mut |value| values.push(value));
        values
    }

    /// The sides of its own `if`s and the bodies of its own loops.
    pub fn inner_regions(&self) -> impl Iterator<Item = &Region> {
        self.nodes.iter().flat_map(Node::regions)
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
                Node::Instr(_) => {}
                Node::If(branch) => {
                    visit(branch.condition);
                    branch.then.for_each_control_src(visit);
                    branch.otherwise.for_each_control_src(visit);
                }
                Node::Loop(repeat) => {
                    for &src in &repeat.initial {
                        visit(src);
                    }
                    repeat.body.for_each_control_src(visit);
                }
            }
        }
        for &src in &self.exit.args {
            visit(src);
        }
    }

    /// Removes the instructions that `keep` rejects, here and in nested regions, and says whether
    /// there were any.
    pub fn retain_instrs(&mut self, keep: &mut impl FnMut(Value) -> bool) -> bool {
        let old_length = self.nodes.len();
        let mut removed_inside = false;
        self.nodes.retain_mut(|node| {
            if let Node::Instr(value) = node {
                return keep(*value);
            }
            for inner in node.regions_mut() {
                removed_inside |= inner.retain_instrs(keep);
            }
            true
        });
        removed_inside || self.nodes.len() < old_length
    }

    /// Visits this region's exit and those of the `if`s in it: all that can belong to the enclosing
    /// loop.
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
    /// A loop with nothing in it yet.
    pub(crate) fn new(hint: Hint, id: InstrId) -> Loop {
        Loop {
            header_phis: Vec::new(),
            initial: Vec::new(),
            body: Region::default(),
            exit_phis: Vec::new(),
            hint,
            id,
            divergent_break: false,
            divergent_continue: false,
        }
    }

    /// Whether the end of the body is the only way back to the top.
    pub(crate) fn has_single_back_edge(&self) -> bool {
        self.body.falls_through() && !self.body.has_jump(Jump::Continue)
    }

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
