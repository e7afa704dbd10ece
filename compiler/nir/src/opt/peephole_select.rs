//! If-conversion: replaces a small `if` by running both sides and selecting the results.
//!
//! A wave whose lanes disagree runs both sides anyway, and pays for the branch as well. Both sides
//! must be safe to run for lanes that would have skipped them, so neither may have a side effect.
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
use crate::{
    AluOp, Builder, Function, Hint, If, Instr, Intrinsic, IntrinsicFlags, Node, Op, Shader, Src,
    TexSrc,
};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_peephole_select",
        "Flattens a small if: both sides run, and selects pick the results."
    ),
    run,
);

/// A division by a variable is one instruction now, but becomes a long sequence.
const DIVISION_COST: u32 = 16;

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    Ok(simplify_constructs(shader, |b, node| match node {
        Node::If(branch) if should_flatten(&b.func, &branch, context.options.flatten_limit) => {
            flatten(b, *branch);
            true
        }
        other => {
            b.nodes.push(other);
            false
        }
    }))
}

fn should_flatten(func: &Function, branch: &If, limit: u32) -> bool {
    let jumps = !branch.then.falls_through() || !branch.otherwise.falls_through();
    if jumps || branch.hint == Hint::DontFlatten {
        return false;
    }
    let is_forced = branch.hint == Hint::Flatten;
    let mut total = 0;
    for node in branch.then.nodes.iter().chain(&branch.otherwise.nodes) {
        let Node::Instr(value) = *node else { return false };
        let Some(cost) = cost(func, &func[value], is_forced) else { return false };
        total += cost;
        if total > limit && !is_forced {
            return false;
        }
    }
    true
}

/// What an instruction adds when it runs for lanes that would have skipped it; `None` if it must
/// not.
fn cost(func: &Function, instr: &Instr, is_forced: bool) -> Option<u32> {
    use AluOp::{Fabs, Fneg, Fsat};
    use Intrinsic::*;
    let is_constant = |src: &Src| func.constant(*src).is_some();
    let srcs = &instr.srcs;
    match instr.op {
        Op::Const(_) | Op::Undef | Op::Deref(_) => Some(0),
        // These three usually become modifiers of another instruction.
        Op::Alu(op) if op.is_copy() || matches!(op, Fneg | Fabs | Fsat) => Some(0),
        Op::Alu(op) if op.is_integer_division() && !is_constant(&srcs[1]) => Some(DIVISION_COST),
        Op::Alu(_) => Some(1),
        Op::Intrinsic(intrinsic, _) if intrinsic.has(IntrinsicFlags::SYSTEM_VALUE) => {
            srcs.is_empty().then_some(0)
        }
        // A dynamic offset may be out of range in the very lanes that the `if` keeps out.
        Op::Intrinsic(LoadInterpolatedInput, _) if is_constant(&srcs[1]) => Some(1),
        Op::Intrinsic(LoadInput | LoadPerVertexInput | LoadUbo | LoadPushConstant, _)
            if srcs.iter().all(is_constant) =>
        {
            Some(0)
        }
        _ => (is_forced && is_safe_but_slow(func, instr)).then_some(1),
    }
}

/// What only `[[flatten]]` makes all lanes run. An offset out of range is harmless in a buffer, but
/// a descriptor out of range is not.
fn is_safe_but_slow(func: &Function, instr: &Instr) -> bool {
    let is_constant = |src: Src| func.constant(src).is_some();
    match &instr.op {
        Op::Intrinsic(Intrinsic::LoadUbo | Intrinsic::LoadSsbo, _) => {
            instr.can_eliminate() && is_constant(instr.srcs[0])
        }
        Op::Intrinsic(intrinsic, _) => intrinsic.is_derivative(),
        Op::Tex(tex) => {
            let roles = [TexSrc::TextureIndex, TexSrc::SamplerIndex];
            roles.into_iter().filter_map(|role| tex.src(instr, role)).all(is_constant)
        }
        _ => false,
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
