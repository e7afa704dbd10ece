//! Tidies `if`s and the jumps in loops, so that other passes and the back ends meet few forms.

use core_session::pass;

use crate::edit::{edit_main, jumps, rewrite_constructs};
use crate::lower::normalize::push_with_lone_jump;
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Hint, If, Intrinsic, Jump, Node, Op, Shader, Shape};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_if", "Moves code out of the side opposite a break, removes continues, and inverts empty ifs."),
    run,
};

pub static DISCARD: Pass = Pass {
    info: pass!(optional "opt_conditional_discard", "Replaces an if that only discards by one conditional instruction."),
    run: conditional_discard,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let mut changed = false;
    edit_main(shader, |b, _, body| {
        rewrite_constructs(b, body, &mut |b, mut node| {
            if let Node::If(mut branch) = node {
                changed |= turn_round(b, &mut branch);
                changed |= push_with_lone_jump(b, branch);
                return;
            }
            if let Node::Loop(repeat) = &mut node
                && repeat.body.has_jump(Jump::Continue)
                && jumps::can_remove(&repeat.body, Jump::Continue)
            {
                repeat.body = jumps::remove(b, std::mem::take(&mut repeat.body), Jump::Continue);
                changed = true;
            }
            b.nodes.push(node);
        });
    });
    Ok(changed)
}

/// Swaps the sides if that puts the only work first, or else gets rid of a negation.
fn turn_round(b: &mut Builder, branch: &mut If) -> bool {
    let condition = &b.func[branch.condition.value];
    let negated = (condition.alu() == Some(AluOp::Inot))
        .then(|| condition.srcs[0].channel(branch.condition.swizzle[0]));
    branch.condition = match (branch.then.is_empty(), branch.otherwise.is_empty(), negated) {
        (false, true, _) | (true, true, None) | (false, false, None) => return false,
        (.., Some(original)) => original,
        (true, false, None) => b.inot(branch.condition),
    };
    std::mem::swap(&mut branch.then, &mut branch.otherwise);
    true
}

fn conditional_discard(shader: &mut Shader, _: &Context) -> Outcome {
    let mut changed = false;
    if shader.stage() == core_pipeline::Stage::Fragment {
        edit_main(shader, |b, _, body| {
            rewrite_constructs(b, body, &mut |b, node| match fold_discard(b, &node) {
                Some(()) => changed = true,
                None => b.nodes.push(node),
            });
        });
    }
    Ok(changed)
}

fn fold_discard(b: &mut Builder, node: &Node) -> Option<()> {
    use Intrinsic::*;
    let Node::If(branch) = node else { return None };
    let is_plain =
        branch.then.falls_through() && branch.otherwise.is_empty() && branch.phis.is_empty();
    let (&[Node::Instr(discard)], true) =
        (&branch.then.nodes[..], is_plain && branch.hint != Hint::DontFlatten)
    else {
        return None;
    };
    let conditional = match b.func[discard].op {
        Op::Intrinsic(Demote | DemoteIf, _) => DemoteIf,
        Op::Intrinsic(Terminate | TerminateIf, _) => TerminateIf,
        _ => return None,
    };
    b.set_origins(&[b.func[discard].id, branch.id]);
    let condition = b.func[discard]
        .srcs
        .first()
        .copied()
        .map_or(branch.condition, |inner| b.iand(branch.condition, inner));
    b.simple(conditional, &[condition], Shape::NONE);
    Some(())
}
