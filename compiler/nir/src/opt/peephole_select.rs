//! If-conversion: replaces a small `if` by running both sides and selecting the results.
//!
//! A wave whose lanes disagree runs both sides anyway, and pays for the branch as well. Both sides
//! must be safe to run for lanes that would have skipped them, so neither may have a side effect.
//! As in Mesa, neither may fetch a texel or read a buffer, and only arithmetic counts for size.
//!
//! Where an `if` holds little but another, the two become one, on both conditions.
//!
//! ```example opt_peephole_select
//! if %6 {
//!     %13 = fmul %2, %5
//! } else {
//! }
//! %17 = phi b1: %13, b2: %2
//! =>
//! %13 = fmul %2, %5
//! %17 = bcsel %6, %13, %2
//! ```

use core_session::pass;

use crate::edit::simplify_constructs;
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, SUPPORTED, UNMERGED};
use crate::{
    AluOp, Builder, CompilerOptions, Function, Hint, If, Instr, Intrinsic, IntrinsicFlags, Node,
    Op, Shader, Src,
};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_peephole_select",
        "Flattens a small if: both sides run, and selects pick the results."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED])
    .ends(&[SUPPORTED]),
    run,
);

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let options = context.options;
    Ok(simplify_constructs(shader, |b, node| match node {
        Node::If(branch) if should_flatten(&b.func, &branch, options) => {
            flatten(b, *branch);
            true
        }
        Node::If(branch) if should_collapse(&b.func, &branch, options) => {
            collapse(b, *branch);
            true
        }
        other => {
            b.nodes.push(other);
            false
        }
    }))
}

fn should_flatten(func: &Function, branch: &If, options: &CompilerOptions) -> bool {
    let nodes = branch.then.nodes.iter().chain(&branch.otherwise.nodes);
    branch.then.falls_through()
        && branch.otherwise.falls_through()
        && may_run_for_all(func, nodes, branch.hint, options)
}

/// Whether the code is safe and cheap enough to run in the lanes that an `if` would have kept out.
fn may_run_for_all<'a>(
    func: &Function,
    nodes: impl Iterator<Item = &'a Node>,
    hint: Hint,
    options: &CompilerOptions,
) -> bool {
    if hint == Hint::DontFlatten {
        return false;
    }
    let mut limit = options.flatten_limit;
    let mut total = 0;
    for node in nodes {
        let Node::Instr(value) = *node else { return false };
        let Some(cost) = cost(func, &func[value]) else { return false };
        match (func[value].op, options.flatten_limit_with_ubo) {
            (Op::Intrinsic(Intrinsic::LoadUbo, _), None) => return false,
            (Op::Intrinsic(Intrinsic::LoadUbo, _), Some(lower)) => limit = limit.min(lower),
            (Op::Intrinsic(Intrinsic::LoadPushConstant, _), _) => {
                limit = limit.min(options.flatten_limit_with_push_constants)
            }
            _ => {}
        }
        total += cost;
        if total > limit && hint != Hint::Flatten {
            return false;
        }
    }
    true
}

/// What an instruction adds when it runs for lanes that would have skipped it; `None` if it must
/// not.
fn cost(func: &Function, instr: &Instr) -> Option<u32> {
    use AluOp::{Fabs, Fneg, Fsat, Iabs, Ineg};
    use Intrinsic::*;
    // A dynamic offset may be out of range in the very lanes that the `if` keeps out.
    let are_constant = |srcs: &[Src]| srcs.iter().all(|src| func.constant(*src).is_some());
    let srcs = &instr.srcs[..];
    let is_safe = match instr.op {
        // These usually become modifiers of another instruction.
        Op::Alu(op) if op.is_copy() || matches!(op, Fneg | Fabs | Fsat | Ineg | Iabs) => true,
        Op::Alu(_) => return Some(1),
        Op::Const(_) | Op::Undef | Op::Deref(_) => true,
        Op::Intrinsic(LoadInterpolatedInput, _) => are_constant(&srcs[1..]),
        Op::Intrinsic(LoadInput | LoadPerVertexInput | LoadUbo | LoadPushConstant, _) => {
            are_constant(srcs)
        }
        Op::Intrinsic(intrinsic, _) if intrinsic.has(IntrinsicFlags::SYSTEM_VALUE) => {
            srcs.is_empty()
        }
        Op::Intrinsic(intrinsic, _) => intrinsic.is_derivative(),
        Op::Tex(_) | Op::Phi | Op::Call(_) => false,
    };
    is_safe.then_some(0)
}

/// Whether this is `if a { cheap; if b { .. } }`, with no `else`, and it comes to the same
/// whichever of the two conditions fails.
fn should_collapse(func: &Function, outer: &If, options: &CompilerOptions) -> bool {
    let Some((Node::If(inner), before)) = outer.then.nodes.split_last() else { return false };
    let has_shape = outer.then.falls_through()
        && outer.otherwise.is_empty()
        && inner.otherwise.is_empty()
        && !inner.then.is_empty();
    let results_agree = |(then, otherwise): (&Src, &Src)| {
        let position = inner.phis.iter().position(|&phi| phi == then.value);
        position.is_none_or(|position| {
            inner.otherwise.exit.args[position].select(then.channels()) == *otherwise
        })
    };
    has_shape
        && may_run_for_all(func, before.iter(), outer.hint, options)
        && outer.then.exit.args.iter().zip(&outer.otherwise.exit.args).all(results_agree)
}

/// The inner `if` takes on the outer one's condition, after which all lanes may run the outer one.
fn collapse(b: &mut Builder, mut outer: If) {
    let Some(Node::If(mut inner)) = outer.then.nodes.pop() else {
        unreachable!("`should_collapse` has found an inner if")
    };
    b.nodes.append(&mut outer.then.nodes);
    inner.condition = b.iand(outer.condition, inner.condition);
    let inner_phis = inner.phis.clone();
    b.nodes.push(Node::If(inner));
    for (position, &phi) in outer.phis.iter().enumerate() {
        let then = outer.then.exit.args[position];
        if inner_phis.contains(&then.value) {
            b.redefine(phi, AluOp::Mov, &[then]);
        } else {
            let condition = outer.condition.splat(then.components);
            b.redefine(phi, AluOp::Bcsel, &[condition, then, outer.otherwise.exit.args[position]]);
        }
    }
}

fn flatten(b: &mut Builder, mut branch: If) {
    let remark = if branch.hint == Hint::Flatten {
        "flattened into selects, as [[flatten]] asks"
    } else {
        "flattened into selects; write [[dont_flatten]] before the if to keep the branch"
    };
    b.trace.remark(branch.id, || remark.to_owned());

    b.nodes.append(&mut branch.then.nodes);
    b.nodes.append(&mut branch.otherwise.nodes);
    for (position, &phi) in branch.phis.iter().enumerate() {
        let then = branch.then.exit.args[position];
        let otherwise = branch.otherwise.exit.args[position];
        let condition = branch.condition.splat(then.components);
        b.redefine(phi, AluOp::Bcsel, &[condition, then, otherwise]);
    }
}
