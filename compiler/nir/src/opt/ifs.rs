//! Tidies `if`s and the jumps in loops, so that other passes and the back ends meet few forms.
//!
//! `opt_if` puts the only work of an `if` on its first side, moves code out of the side opposite a
//! jump, and replaces each `continue` by an `if` round the rest of the body. The test of a `for`
//! loop thus becomes `if (done) break`:
//!
//! ```example opt_if
//! if %5 {
//! } else {
//!     break
//! }
//! =>
//! %17 = inot %5
//! if %17 {
//!     break
//! } else {
//! }
//! ```
//!
//! `opt_conditional_discard` saves the branch round a `discard`:
//!
//! ```example opt_conditional_discard
//! if %6 {
//!     @terminate
//! }
//! =>
//! @terminate_if (%6)
//! ```

use core_pipeline::Stage;
use core_session::pass;

use crate::edit::{jumps, simplify_constructs};
use crate::lower::normalize::push_with_lone_jump;
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, UNMERGED};
use crate::{AluOp, Builder, Hint, If, Intrinsic, Jump, Loop, Node, Op, Shader, Shape};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_if",
        "Moves code out of the side opposite a break, removes continues, and inverts empty ifs."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED]),
    run,
);

pub static DISCARD: Pass = Pass::new(
    pass!(
        optional "opt_conditional_discard",
        "Replaces an if that only discards by one conditional instruction."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED]),
    conditional_discard,
);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    Ok(simplify_constructs(shader, |b, mut node| {
        if let Node::If(mut branch) = node {
            let inverted = invert(b, &mut branch);
            let moved = push_with_lone_jump(b, branch);
            return inverted || moved;
        }
        let mut changed = false;
        if let Node::Loop(repeat) = &mut node {
            changed = remove_continues(b, repeat);
        }
        b.nodes.push(node);
        changed
    }))
}

fn remove_continues(b: &mut Builder, repeat: &mut Loop) -> bool {
    if !repeat.body.has_jump(Jump::Continue) || !jumps::can_remove(&repeat.body, Jump::Continue) {
        return false;
    }
    repeat.body = jumps::remove(b, std::mem::take(&mut repeat.body), Jump::Continue);
    true
}

/// Swaps the sides if that puts the only work first, or else gets rid of a negation.
fn invert(b: &mut Builder, branch: &mut If) -> bool {
    let only_then_works = !branch.then.is_empty() && branch.otherwise.is_empty();
    let only_else_works = branch.then.is_empty() && !branch.otherwise.is_empty();
    if only_then_works {
        return false;
    }
    let condition = &b.func[branch.condition.value];
    if condition.alu() == Some(AluOp::Inot) {
        branch.condition = condition.srcs[0].channel(branch.condition.swizzle[0]);
    } else if only_else_works {
        branch.condition = b.inot(branch.condition);
    } else {
        return false;
    }
    std::mem::swap(&mut branch.then, &mut branch.otherwise);
    true
}

fn conditional_discard(shader: &mut Shader, _: &Context) -> Outcome {
    if shader.stage() != Stage::Fragment {
        return Ok(false);
    }
    Ok(simplify_constructs(shader, |b, node| {
        let is_replaced = matches!(&node, Node::If(branch) if replace_by_discard(b, branch));
        if !is_replaced {
            b.nodes.push(node);
        }
        is_replaced
    }))
}

/// If the `if` does nothing but discard, builds the instruction that takes its place.
fn replace_by_discard(b: &mut Builder, branch: &If) -> bool {
    use Intrinsic::*;
    let &[Node::Instr(discard)] = &branch.then.nodes[..] else { return false };
    let does_nothing_else =
        branch.then.falls_through() && branch.otherwise.is_empty() && branch.phis.is_empty();
    if !does_nothing_else || branch.hint == Hint::DontFlatten {
        return false;
    }
    let conditional = match b.func[discard].op {
        Op::Intrinsic(Demote | DemoteIf, _) => DemoteIf,
        Op::Intrinsic(Terminate | TerminateIf, _) => TerminateIf,
        _ => return false,
    };
    b.set_origins(&[b.func[discard].id, branch.id]);
    let mut condition = branch.condition;
    // The discard has a condition already if it came from an inner `if`.
    if let Some(&inner) = b.func[discard].srcs.first() {
        condition = b.iand(condition, inner);
    }
    b.simple(conditional, &[condition], Shape::NONE);
    true
}
