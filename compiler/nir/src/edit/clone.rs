//! Copies code, for inlining and unrolling.

use rustc_hash::FxHashMap;

use super::Remap;
use crate::{
    Builder, Deref, Exit, Function, If, Instr, Intrinsic, Loop, Node, Op, Region, Src, Srcs, Value,
    VarId,
};

/// Copies nodes into a builder. Values that it has not copied or been told about stay as they are.
#[derive(Default)]
pub struct Cloner<'a> {
    /// The function that the nodes belong to, if it is not the one being built.
    pub source: Option<&'a Function>,
    /// What stands for each `load_param`.
    pub args: &'a [Src],
    /// The copy of each local variable.
    pub variables: FxHashMap<VarId, VarId>,
    pub values: Remap,
}

impl Cloner<'_> {
    pub fn src(&self, mut src: Src) -> Src {
        self.values.apply(&mut src);
        src
    }

    pub fn srcs(&self, srcs: &[Src]) -> Vec<Src> {
        srcs.iter().map(|src| self.src(*src)).collect()
    }

    fn source<'b>(&'b self, b: &'b Builder) -> &'b Function {
        self.source.unwrap_or(&b.func)
    }

    /// Copies an instruction without placing it. Later copies will read the new one.
    fn value(&mut self, b: &mut Builder, value: Value) -> Value {
        let original = &self.source(b)[value];
        let mut copy = Instr { srcs: Srcs::from_slice(&original.srcs), ..*original };
        copy.id = b.trace.derive(copy.id);
        self.values.apply_all(&mut copy.srcs);
        if let Op::Deref(Deref::Var(var)) = &mut copy.op
            && let Some(local) = self.variables.get(var)
        {
            *var = *local;
        }
        let copy = b.func.add(copy);
        self.values.rename(self.source.unwrap_or(&b.func), value, copy);
        copy
    }

    fn phis(&mut self, b: &mut Builder, phis: &[Value]) -> Vec<Value> {
        phis.iter().map(|phi| self.value(b, *phi)).collect()
    }

    pub fn exit(&self, b: &Builder, exit: &Exit) -> Exit {
        Exit {
            jump: exit.jump,
            args: self.srcs(&exit.args),
            id: exit.id.map(|id| b.trace.derive(id)),
        }
    }

    fn region(&mut self, b: &mut Builder, region: &Region) -> Region {
        b.region(region.nodes.len(), |b| {
            self.nodes(b, &region.nodes);
            b.end_with(self.exit(b, &region.exit));
        })
    }

    /// Appends a copy of each node to the builder.
    pub fn nodes(&mut self, b: &mut Builder, nodes: &[Node]) {
        for node in nodes {
            // Fields are evaluated as written, which is program order: definitions before uses.
            let copy = match node {
                Node::Instr(value) => {
                    if let Op::Intrinsic(Intrinsic::LoadParam, indices) = self.source(b)[*value].op
                    {
                        let arg = self.args[indices.base as usize];
                        self.values.set(self.source.unwrap_or(&b.func), *value, arg);
                        continue;
                    }
                    Node::Instr(self.value(b, *value))
                }
                Node::If(branch) => Node::If(Box::new(If {
                    condition: self.src(branch.condition),
                    then: self.region(b, &branch.then),
                    otherwise: self.region(b, &branch.otherwise),
                    phis: self.phis(b, &branch.phis),
                    id: b.trace.derive(branch.id),
                    ..**branch
                })),
                Node::Loop(repeat) => Node::Loop(Box::new(Loop {
                    initial: self.srcs(&repeat.initial),
                    header_phis: self.phis(b, &repeat.header_phis),
                    body: self.region(b, &repeat.body),
                    exit_phis: self.phis(b, &repeat.exit_phis),
                    id: b.trace.derive(repeat.id),
                    ..**repeat
                })),
            };
            b.nodes.push(copy);
        }
    }
}
