//! Predicts which values will be in VGPRs, which a loop's phis must know before its body is
//! selected.
//!
//! A divergent value always is. A uniform one is too if only the vector unit can compute it, as
//! with any float, or if it comes from such a value. A wrong guess about a uniform value costs a
//! copy and nothing more.

use nir::{Access, AluOp, Exit, Function, Instr, Intrinsic, Node, Op, Region, Src, Value};

use crate::emit::Emitter;

/// Each round carries what is known round one more back edge.
const ROUNDS: usize = 2;

pub fn predict_vgprs(function: &Function) -> Vec<bool> {
    let mut prediction = Prediction { function, in_vgprs: vec![false; function.instrs.len()] };
    if super::has_control_flow(function) {
        for _ in 0..ROUNDS {
            prediction.region(&function.body);
        }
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
                Node::Loop(nir_loop) => {
                    self.join(&nir_loop.header_phis, &nir_loop.initial);
                    self.region(&nir_loop.body);
                    nir_loop.for_each_back_edge(&mut |exit: &Exit| {
                        self.join(&nir_loop.header_phis, &exit.args)
                    });
                    nir_loop.for_each_break(&mut |exit: &Exit| {
                        self.join(&nir_loop.exit_phis, &exit.args)
                    });
                }
            }
        }
    }

    /// A phi is in a VGPR if any path brings it one.
    fn join(&mut self, phis: &[Value], incoming: &[Src]) {
        for (phi, src) in phis.iter().zip(incoming) {
            self.in_vgprs[phi.index()] |=
                self.function[*phi].divergent || self.in_vgprs[src.value.index()];
        }
    }

    fn needs_vgpr(&self, instr: &Instr) -> bool {
        use AluOp::*;
        if instr.divergent {
            return true;
        }
        match &instr.op {
            Op::Alu(Fneg | Fabs | Fsat | Fsign | F2f32) | Op::Tex(_) => true,
            Op::Alu(op) => {
                let has_vector_source =
                    instr.srcs.iter().any(|src| self.in_vgprs[src.value.index()]);
                has_vector_source || !Emitter::has_scalar_form(*op)
            }
            // The scalar cache is used only for memory that nothing writes.
            Op::Intrinsic(Intrinsic::LoadSsbo | Intrinsic::LoadGlobal, indices) => {
                !indices.access.contains(Access::CAN_REORDER)
            }
            Op::Intrinsic(Intrinsic::LoadShared | Intrinsic::ImageLoad, _) => true,
            _ => false,
        }
    }
}
