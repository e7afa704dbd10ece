//! Loop-invariant code motion: moves what is the same in every iteration out of a loop.
//!
//! Each hoisted value holds a register for the whole loop, so only what the hardware keeps in
//! scalar registers moves: uniforms at fixed addresses, and integer arithmetic on them. Nothing
//! moves out of an `if` in the loop, where it might never have run.
//!
//! ```example opt_licm
//! loop {
//!     %6 = @load_ubo
//!     %7 = fmul %3, %6
//! =>
//! %6 = @load_ubo
//! loop {
//!     %7 = fmul %3, %6
//! ```

use core_session::pass;

use crate::edit::simplify_constructs;
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Function, Instr, Intrinsic, Loop, Node, Op, Shader, Src, ValueMap};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_licm",
        "Hoists uniform loads and arithmetic that a loop would repeat in every iteration."
    ),
    run,
);

/// The dwords that may be hoisted out of one loop.
const BUDGET: u8 = 16;

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let mut is_hoisted = ValueMap::new();
    Ok(simplify_constructs(shader, |b, mut node| {
        let mut changed = false;
        if let Node::Loop(repeat) = &mut node {
            changed = hoist(b, repeat, &mut is_hoisted);
        }
        b.nodes.push(node);
        changed
    }))
}

/// Moves instructions from the loop's body into the builder, which has yet to get the loop.
fn hoist(b: &mut Builder, repeat: &mut Loop, is_hoisted: &mut ValueMap<bool>) -> bool {
    // What came out of an inner loop is still inside this one.
    repeat.body.for_each_value(&mut |value| is_hoisted[value] = false);
    let old_length = repeat.body.nodes.len();
    let mut budget = BUDGET;
    repeat.body.nodes.retain(|node| {
        if let Node::Instr(value) = *node
            && let Some(cost) = cost(&b.func, &b.func[value], is_hoisted)
            && cost <= budget
        {
            budget -= cost;
            is_hoisted[value] = true;
            b.nodes.push(Node::Instr(value));
            return false;
        }
        true
    });
    repeat.body.nodes.len() < old_length
}

/// The registers that hoisting the instruction takes; `None` if it stays.
fn cost(func: &Function, instr: &Instr, is_hoisted: &ValueMap<bool>) -> Option<u8> {
    use AluOp::*;
    use Intrinsic::*;
    let is_constant = |src: &Src| matches!(func[src.value].op, Op::Const(_));
    let is_invariant = |src: &Src| is_constant(src) || is_hoisted[src.value];
    match instr.op {
        Op::Const(_) => Some(0),
        Op::Intrinsic(LoadUbo | LoadPushConstant, _) => {
            instr.srcs.iter().all(is_constant).then_some(instr.shape.components)
        }
        Op::Alu(Iadd | Ineg | Imul | Ishl | Ishr | Ushr) => {
            instr.srcs.iter().all(is_invariant).then_some(1)
        }
        _ => None,
    }
}
