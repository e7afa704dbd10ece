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

    fn original<'b>(&'b self, b: &'b Builder, value: Value) -> &'b Instr {
        &self.source.unwrap_or(&b.func)[value]
    }

    fn value(&mut self, b: &mut Builder, value: Value) -> Value {
        let original = self.original(b, value);
        let mut copy = Instr { srcs: Srcs::from_slice(&original.srcs), ..*original };
        copy.id = b.trace.derive(copy.id);
        self.values.apply_all(&mut copy.srcs);
        if let Op::Deref(Deref::Var(var)) = &mut copy.op {
            *var = self.variables.get(var).copied().unwrap_or(*var);
        }
        let copy = b.func.add(copy);
        self.values.reserve(self.source.unwrap_or(&b.func));
        self.values.set(value, Src::new(copy, 4));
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

    pub fn nodes(&mut self, b: &mut Builder, nodes: &[Node]) {
        for node in nodes {
            let copy = match node {
                Node::Instr(value) => match self.original(b, *value).op {
                    Op::Intrinsic(Intrinsic::LoadParam, indices) => {
                        self.values.set(*value, self.args[indices.base as usize]);
                        continue;
                    }
                    _ => Node::Instr(self.value(b, *value)),
                },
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
