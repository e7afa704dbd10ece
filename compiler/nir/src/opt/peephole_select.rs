//! Replaces a small `if` by running both sides and selecting the results, which is cheaper than branching.

use core_session::pass;

use crate::edit::{edit_main, rewrite_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    AluOp, Builder, Function, Hint, If, Instr, Intrinsic, IntrinsicFlags, Node, Op, Shader, TexSrc,
};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_peephole_select", "Flattens a small if: both sides run, and selects pick the results."),
    run,
};

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let mut changed = false;
    edit_main(shader, |b, _, body| {
        rewrite_constructs(b, body, &mut |b, node| match node {
            Node::If(branch) if should_flatten(&b.func, &branch, context.options.flatten_limit) => {
                flatten(b, *branch);
                changed = true;
            }
            other => b.nodes.push(other),
        });
    });
    Ok(changed)
}

fn should_flatten(func: &Function, branch: &If, limit: u32) -> bool {
    let (is_forced, mut total) = (branch.hint == Hint::Flatten, 0);
    let fits = |node: &Node| {
        let Node::Instr(value) = node else { return false };
        cost(func, &func[*value], is_forced).map(|cost| total += cost).is_some()
            && (is_forced || total <= limit)
    };
    branch.hint != Hint::DontFlatten
        && branch.sides().iter().all(|side| side.falls_through())
        && branch.sides().iter().flat_map(|side| &side.nodes).all(fits)
}

/// What an instruction adds when it runs for lanes that would have skipped it; `None` if it must not.
fn cost(func: &Function, instr: &Instr, is_forced: bool) -> Option<u32> {
    use AluOp::*;
    use Intrinsic::*;
    let is_constant = |src: &crate::Src| func.constant(*src).is_some();
    match &instr.op {
        Op::Const(_)
        | Op::Undef
        | Op::Deref(_)
        | Op::Alu(Mov | Vec2 | Vec3 | Vec4 | Fneg | Fabs | Fsat) => Some(0),
        Op::Alu(Udiv | Idiv | Umod | Imod | Irem) if !is_constant(&instr.srcs[1]) => Some(16),
        Op::Alu(_) => Some(1),
        Op::Intrinsic(intrinsic, _)
            if intrinsic.has(IntrinsicFlags::SYSTEM_VALUE) && instr.srcs.is_empty() =>
        {
            Some(0)
        }
        Op::Intrinsic(LoadInterpolatedInput, _) if is_constant(&instr.srcs[1]) => Some(1),
        Op::Intrinsic(LoadInput | LoadPerVertexInput | LoadUbo | LoadPushConstant, _)
            if instr.srcs.iter().all(is_constant) =>
        {
            Some(0)
        }
        // An offset out of range is harmless in a buffer, but a descriptor out of range is not.
        Op::Intrinsic(LoadUbo | LoadSsbo, _)
            if is_forced && instr.can_eliminate() && is_constant(&instr.srcs[0]) =>
        {
            Some(1)
        }
        Op::Intrinsic(Ddx | Ddy | DdxFine | DdyFine | DdxCoarse | DdyCoarse, _) if is_forced => {
            Some(1)
        }
        Op::Tex(tex) if is_forced => {
            let elements =
                [TexSrc::TextureIndex, TexSrc::SamplerIndex].map(|role| tex.src(instr, role));
            elements.iter().flatten().all(is_constant).then_some(1)
        }
        _ => None,
    }
}

fn flatten(b: &mut Builder, mut branch: If) {
    b.trace.remark(branch.id, || match branch.hint {
        Hint::Flatten => "flattened into selects, as [[flatten]] asks".to_owned(),
        _ => "flattened into selects; write [[dont_flatten]] before the if to keep the branch"
            .to_owned(),
    });
    branch.sides_mut().into_iter().for_each(|side| b.nodes.append(&mut side.nodes));
    for (phi, (then, otherwise)) in
        branch.phis.iter().zip(branch.then.exit.args.iter().zip(&branch.otherwise.exit.args))
    {
        b.redefine(
            *phi,
            AluOp::Bcsel,
            &[branch.condition.splat(then.components), *then, *otherwise],
        );
    }
}
