//! Predicts which values will be in VGPRs, which a loop's phis must know before its body is selected.
//!
//! A divergent value always is. A uniform one is too if only the vector unit can compute it, as with any float, or if it
//! comes from such a value. A wrong guess about a uniform value costs a copy and nothing more.

use nir::{Access, AluOp, Exit, Function, Instr, Intrinsic, Node, Op, Region, Src, Value};

use crate::emit::Emitter;

/// Each round carries what is known round one more back edge.
const ROUNDS: usize = 2;

pub fn predict_vgprs(function: &Function) -> Vec<bool> {
    let mut prediction = Prediction { function, in_vgprs: vec![false; function.instrs.len()] };
    if function.body.nodes.iter().any(|node| !matches!(node, Node::Instr(_))) {
        (0..ROUNDS).for_each(|_| prediction.region(&function.body));
    }
    prediction.in_vgprs
}

struct Prediction<'a> {
    function: &'a Function,
    in_vgprs: Vec<bool>,
}

impl Prediction<'_> {
    fn region(&mut self, region: &Region) {
        for node in &region.nodes {
            match node {
                Node::Instr(value) => {
                    self.in_vgprs[value.index()] = self.needs_vgpr(&self.function[*value])
                }
                Node::If(branch) => {
                    for side in branch.sides() {
                        self.region(side);
                        if side.falls_through() {
                            self.join(&branch.phis, &side.exit.args);
                        }
                    }
                }
                Node::Loop(repeat) => {
                    self.join(&repeat.header_phis, &repeat.initial);
                    self.region(&repeat.body);
                    repeat.for_each_back_edge(&mut |exit: &Exit| {
                        self.join(&repeat.header_phis, &exit.args)
                    });
                    repeat.for_each_break(&mut |exit: &Exit| {
                        self.join(&repeat.exit_phis, &exit.args)
                    });
                }
            }
        }
    }

    fn join(&mut self, phis: &[Value], incoming: &[Src]) {
        for (phi, src) in phis.iter().zip(incoming) {
            self.in_vgprs[phi.index()] |=
                self.function[*phi].divergent || self.in_vgprs[src.value.index()];
        }
    }

    fn needs_vgpr(&self, instr: &Instr) -> bool {
        use AluOp::*;
        instr.divergent
            || match &instr.op {
                Op::Alu(Fneg | Fabs | Fsat | Fsign | F2f32) | Op::Tex(_) => true,
                Op::Alu(op) => {
                    !Emitter::has_scalar_form(*op)
                        || instr.srcs.iter().any(|src| self.in_vgprs[src.value.index()])
                }
                Op::Intrinsic(Intrinsic::LoadSsbo | Intrinsic::LoadGlobal, indices) => {
                    !indices.access.contains(Access::CAN_REORDER)
                }
                Op::Intrinsic(intrinsic, _) => {
                    matches!(intrinsic, Intrinsic::LoadShared | Intrinsic::ImageLoad)
                }
                _ => false,
            }
    }
}
