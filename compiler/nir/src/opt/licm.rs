//! Moves what is the same in every iteration out of a loop.
//!
//! Each hoisted value holds a register for the whole loop, so only what the hardware keeps in scalar registers moves:
//! uniforms at fixed addresses, and integer arithmetic on them.

use core_session::pass;

use crate::edit::{edit_main, rewrite_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Function, Instr, Intrinsic, Node, Op, Shader};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_licm", "Hoists uniform loads and arithmetic that a loop would repeat in every iteration."),
    run,
};

/// The dwords that may be hoisted out of one loop.
const BUDGET: u8 = 16;

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if !shader.main().body.has_control_flow() {
        return Ok(false);
    }
    let (mut is_invariant, mut changed) = (vec![false; shader.main().instrs.len()], false);
    edit_main(shader, |b, _, body| {
        rewrite_constructs(b, body, &mut |b, mut node| {
            if let Node::Loop(repeat) = &mut node {
                let (mut budget, mut hoisted) = (BUDGET, Vec::new());
                repeat.body.for_each_value(&mut |value| is_invariant[value.index()] = false);
                repeat.body.nodes.retain(|node| {
                    let Node::Instr(value) = *node else { return true };
                    let left = cost(&b.func, &b.func[value], &is_invariant)
                        .and_then(|cost| budget.checked_sub(cost));
                    is_invariant[value.index()] = left.is_some();
                    hoisted.extend(left.map(|_| value));
                    budget = left.unwrap_or(budget);
                    left.is_none()
                });
                changed |= !hoisted.is_empty();
                b.nodes.extend(hoisted.into_iter().map(Node::Instr));
            }
            b.nodes.push(node);
        });
    });
    Ok(changed)
}

/// The registers that hoisting the instruction takes; `None` if it stays.
fn cost(func: &Function, instr: &Instr, is_invariant: &[bool]) -> Option<u8> {
    let is_constant = |src: &crate::Src| matches!(func[src.value].op, Op::Const(_));
    match instr.op {
        Op::Const(_) => Some(0),
        Op::Intrinsic(Intrinsic::LoadUbo | Intrinsic::LoadPushConstant, _)
            if instr.srcs.iter().all(is_constant) =>
        {
            Some(instr.shape.components)
        }
        Op::Alu(
            AluOp::Iadd | AluOp::Ineg | AluOp::Imul | AluOp::Ishl | AluOp::Ishr | AluOp::Ushr,
        ) => instr
            .srcs
            .iter()
            .all(|src| is_constant(src) || is_invariant[src.value.index()])
            .then_some(1),
        _ => None,
    }
}
