//! Building `if`s, loops and jumps.
//!
//! `push_if` and `push_loop` set the current region aside and start one inside the new construct.
//! The matching `pop` finishes the construct and goes back.

use super::Builder;
use crate::{AluOp, Exit, Hint, If, Jump, Loop, Node, Op, Region, Shape, Src, Srcs, Value};

/// A construct that is still being filled, with the state of the region around it.
pub(super) struct Open {
    node: Node,
    in_else: bool,
    outer_nodes: Vec<Node>,
    outer_ending: Option<(usize, Exit)>,
}

impl Builder {
    /// Whether the current region has ended in a jump. Whatever is added to it after that is
    /// dropped.
    pub fn has_jumped(&self) -> bool {
        self.ending.is_some()
    }

    /// Ends the current region with a `break`, `continue` or `return`; `args` go to the phis there.
    pub fn jump(&mut self, jump: Jump, args: &[Src]) {
        if !self.has_jumped() {
            let id = Some(self.new_id());
            self.end_with(Exit { jump, args: args.to_vec(), id });
        }
    }

    /// Gives the region that was being filled, without what was added after its jump.
    pub(super) fn take_region(&mut self) -> Region {
        let mut nodes = std::mem::take(&mut self.nodes);
        let (length, exit) = self.ending.take().unwrap_or((nodes.len(), Exit::default()));
        nodes.truncate(length);
        Region { nodes, exit }
    }

    /// Ends the current region with an exit that already exists.
    pub(crate) fn end_with(&mut self, exit: Exit) {
        self.ending.get_or_insert((self.nodes.len(), exit));
    }

    /// Builds a region apart from the current one.
    pub(crate) fn region(&mut self, capacity: usize, fill: impl FnOnce(&mut Builder)) -> Region {
        let outer_nodes = std::mem::replace(&mut self.nodes, Vec::with_capacity(capacity));
        let outer_ending = self.ending.take();
        fill(self);
        let region = self.take_region();
        self.nodes = outer_nodes;
        self.ending = outer_ending;
        region
    }

    /// Moves what has been built so far to the start of a region.
    pub(crate) fn prepend_to(&mut self, region: &mut Region) {
        region.nodes.splice(0..0, self.nodes.drain(..));
    }

    /// Adds to the end of a region, before its exit.
    pub(crate) fn append<T>(
        &mut self,
        region: &mut Region,
        fill: impl FnOnce(&mut Builder) -> T,
    ) -> T {
        std::mem::swap(&mut self.nodes, &mut region.nodes);
        let result = fill(self);
        std::mem::swap(&mut self.nodes, &mut region.nodes);
        result
    }

    /// Places a value that was a phi here as an ALU instruction, so that its uses need not change.
    pub(crate) fn redefine(&mut self, phi: Value, op: AluOp, srcs: &[Src]) {
        self.func[phi].op = Op::Alu(op);
        self.func[phi].srcs = Srcs::from_slice(srcs);
        self.nodes.push(Node::Instr(phi));
    }

    /// Turns phis that have one way in left into copies.
    pub(crate) fn copy_into_phis(&mut self, phis: &[Value], args: &[Src]) {
        for (&phi, &arg) in phis.iter().zip(args) {
            self.redefine(phi, AluOp::Mov, &[arg]);
        }
    }

    /// Appends a region that always runs. If it falls through, its arguments become the values of
    /// `phis`.
    pub(crate) fn splice(&mut self, mut region: Region, phis: &[Value]) {
        self.nodes.append(&mut region.nodes);
        if region.falls_through() {
            self.copy_into_phis(phis, &region.exit.args)
        } else {
            self.end_with(region.exit)
        }
    }

    fn open(&mut self, node: Node) {
        let outer_nodes = std::mem::take(&mut self.nodes);
        let outer_ending = self.ending.take();
        self.open.push(Open { node, in_else: false, outer_nodes, outer_ending });
    }

    /// Gives the innermost construct, whether it was in its `else`, and the region just filled.
    fn close(&mut self) -> (Node, bool, Region) {
        let region = self.take_region();
        let open = self.open.pop().expect("every pop follows a push");
        self.nodes = open.outer_nodes;
        self.ending = open.outer_ending;
        (open.node, open.in_else, region)
    }

    /// Makes a phi for some `If` or `Loop` to list.
    pub fn phi(&mut self, shape: Shape) -> Value {
        self.create(Op::Phi, &[], shape)
    }

    fn phis_like(&mut self, values: &[Src]) -> Vec<Value> {
        values.iter().map(|value| self.phi(self.shape(*value))).collect()
    }

    fn srcs_of(&self, values: &[Value]) -> Vec<Src> {
        values.iter().map(|value| self.func.src(*value)).collect()
    }

    pub fn push_if(&mut self, condition: Src, hint: Hint) {
        let branch = If::new(condition, hint, self.new_id());
        self.open(Node::If(Box::new(branch)));
    }

    pub fn push_else(&mut self) {
        let region = self.take_region();
        let Some(Open { node: Node::If(branch), in_else, .. }) = self.open.last_mut() else {
            unreachable!("push_else follows push_if")
        };
        branch.then = region;
        *in_else = true;
    }

    pub fn pop_if(&mut self) {
        self.pop_if_with(&[], &[]);
    }

    /// Ends an `if` with a phi for each pair of values.
    pub fn pop_if_with(&mut self, then_values: &[Src], else_values: &[Src]) -> Vec<Src> {
        let (Node::If(mut branch), in_else, region) = self.close() else {
            unreachable!("pop_if follows push_if")
        };
        if in_else {
            branch.otherwise = region;
        } else {
            branch.then = region;
        }
        for (side, values) in branch.sides_mut().into_iter().zip([then_values, else_values]) {
            if side.falls_through() {
                side.exit.args = values.to_vec();
            }
        }
        branch.phis = self.phis_like(then_values);
        let results = self.srcs_of(&branch.phis);
        self.nodes.push(Node::If(branch));
        results
    }

    pub fn push_loop(&mut self, hint: Hint) {
        self.push_loop_with(&[], hint);
    }

    /// Starts a loop and gives a header phi for each initial value.
    pub fn push_loop_with(&mut self, initial: &[Src], hint: Hint) -> Vec<Src> {
        let mut repeat = Loop::new(hint, self.new_id());
        repeat.initial = initial.to_vec();
        repeat.header_phis = self.phis_like(initial);
        let results = self.srcs_of(&repeat.header_phis);
        self.open(Node::Loop(Box::new(repeat)));
        results
    }

    pub fn pop_loop(&mut self) {
        self.pop_loop_with(&[]);
    }

    /// Ends a loop with the header phis' next values, and gives an exit phi for each argument of
    /// its `break`s.
    pub fn pop_loop_with(&mut self, next: &[Src]) -> Vec<Src> {
        let (Node::Loop(mut repeat), _, mut body) = self.close() else {
            unreachable!("pop_loop follows push_loop")
        };
        match body.exit.jump {
            Jump::Fallthrough => body.exit.args = next.to_vec(),
            Jump::Continue => body.exit.jump = Jump::Fallthrough,
            Jump::Break | Jump::Return => {}
        }
        repeat.body = body;
        // All the breaks have arguments of the same shapes, so any one will do.
        let mut leaving: &[Src] = &[];
        repeat.for_each_break(&mut |exit| leaving = &exit.args);
        repeat.exit_phis = self.phis_like(leaving);
        let results = self.srcs_of(&repeat.exit_phis);
        self.nodes.push(Node::Loop(repeat));
        results
    }

    /// `if condition { break }` and the like.
    pub fn jump_if(&mut self, condition: Src, jump: Jump, args: &[Src]) {
        self.push_if(condition, Hint::None);
        self.jump(jump, args);
        self.pop_if();
    }

    /// `if index == position { .. }`.
    pub(crate) fn if_index_is(
        &mut self,
        index: Src,
        position: u32,
        then: impl FnOnce(&mut Builder),
    ) {
        let is_this = self.alu_imm(AluOp::Ieq, index, position.into());
        self.push_if(is_this, Hint::None);
        then(self);
        self.pop_if();
    }
}
