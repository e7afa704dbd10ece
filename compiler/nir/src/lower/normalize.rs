//! Puts the shader in the form that back ends count on, whatever the optimiser did or was told to skip.

use core_session::pass;

use crate::edit::{edit_main, rewrite_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::{Builder, If, Jump, Loop, Node, Op, Shader};

pub static CONTROL_FLOW: Pass = Pass {
    info: pass!(
        "normalize_jumps",
        "Leaves each break or continue alone in its if, with the code of the other side after it."
    ),
    run: normalize_jumps,
};

fn normalize_jumps(shader: &mut Shader, _: &Context) -> Outcome {
    let mut changed = false;
    edit_main(shader, |b, _, body| {
        rewrite_constructs(b, body, &mut |b, node| match node {
            Node::If(branch) => changed |= push_with_lone_jump(b, branch),
            Node::Loop(repeat) => changed |= push_falling_loop(b, repeat),
            instr => b.nodes.push(instr),
        });
    });
    Ok(changed)
}

/// Appends the `if`. If one side jumps, what the other does moves after it. Says whether anything moved.
pub fn push_with_lone_jump(b: &mut Builder, mut branch: Box<If>) -> bool {
    let open = match branch.sides().map(|side| side.exit.jump) {
        [Jump::Fallthrough, Jump::Fallthrough] => None,
        [Jump::Fallthrough, _] | [Jump::Continue, Jump::Break] => Some(0),
        _ => Some(1),
    };
    let Some(open) =
        open.filter(|open| !branch.sides()[*open].is_empty() || !branch.phis.is_empty())
    else {
        b.nodes.push(Node::If(branch));
        return false;
    };
    let (moved, phis) =
        (std::mem::take(branch.sides_mut()[open]), std::mem::take(&mut branch.phis));
    b.nodes.push(Node::If(branch));
    b.splice(moved, &phis);
    true
}

/// A body that ends in a break gets a back edge that is never taken, and phis that no break reaches are undefined.
fn push_falling_loop(b: &mut Builder, mut repeat: Box<Loop>) -> bool {
    let ends_in_break = !repeat.body.falls_through();
    if ends_in_break {
        let (exit, phis) = (std::mem::take(&mut repeat.body.exit), &repeat.header_phis);
        repeat.body.exit.args = phis.iter().map(|phi| b.func.src(*phi)).collect();
        let last = b.region(2, |b| {
            let always = b.boolean(true);
            b.jump_if(always, Jump::Break, &exit.args);
        });
        repeat.body.nodes.extend(last.nodes);
    }
    let unreached = if repeat.body.has_jump(Jump::Break) {
        Vec::new()
    } else {
        std::mem::take(&mut repeat.exit_phis)
    };
    b.nodes.push(Node::Loop(repeat));
    for phi in &unreached {
        b.func[*phi].op = Op::Undef;
        b.nodes.push(Node::Instr(*phi));
    }
    ends_in_break || !unreached.is_empty()
}
