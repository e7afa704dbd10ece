//! Puts jumps in the form that back ends count on, whatever the optimiser did or was told to skip.
//!
//! At most one side of an `if` jumps, and then the other side is empty. A loop's body falls through
//! to its top, so a `break` at its end gets an `if` of its own:
//!
//! ```example normalize_jumps
//! @store_ssbo
//! break  // the end of a loop's body
//! =>
//! @store_ssbo
//! if %197 (true) {
//!     break
//! } else {
//! }
//! ```

use core_session::pass;

use crate::edit::simplify_constructs;
use crate::pass::{Context, Outcome, Pass};
use crate::properties::LOWERED;
use crate::{Builder, If, Jump, Loop, Node, Op, Shader};

pub static CONTROL_FLOW: Pass = Pass::new(
    pass!(
        "normalize_jumps",
        "Leaves each break or continue alone in its if, with the code of the other side after \
         it."
    )
    .ends(&[LOWERED]),
    normalize_jumps,
);

fn normalize_jumps(shader: &mut Shader, _: &Context) -> Outcome {
    Ok(simplify_constructs(shader, |b, node| match node {
        Node::If(branch) => push_with_lone_jump(b, branch),
        Node::Loop(repeat) => push_falling_loop(b, repeat),
        Node::Instr(_) => unreachable!("an instruction is no construct"),
    }))
}

/// Appends the `if`. If one side jumps, what the other does moves after it. Says whether anything
/// moved.
pub fn push_with_lone_jump(b: &mut Builder, mut branch: Box<If>) -> bool {
    let has_phis = !branch.phis.is_empty();
    let side_to_move = match (branch.then.exit.jump, branch.otherwise.exit.jump) {
        (Jump::Fallthrough, Jump::Fallthrough) => None,
        // Of two jumps the `continue` moves, since at the end of the loop's body it is no jump.
        (Jump::Fallthrough, _) | (Jump::Continue, Jump::Break) => Some(&mut branch.then),
        _ => Some(&mut branch.otherwise),
    };
    let Some(side) = side_to_move.filter(|side| has_phis || !side.is_empty()) else {
        b.nodes.push(Node::If(branch));
        return false;
    };
    let moved = std::mem::take(side);
    let phis = std::mem::take(&mut branch.phis);
    b.nodes.push(Node::If(branch));
    b.splice(moved, &phis);
    true
}

/// Appends the loop, with a body that falls through. Says whether it had to change.
fn push_falling_loop(b: &mut Builder, mut repeat: Box<Loop>) -> bool {
    let ends_in_break = !repeat.body.falls_through();
    if ends_in_break {
        let exit = std::mem::take(&mut repeat.body.exit);
        // The new back edge is never taken, so any values will do for it.
        repeat.body.exit.args = repeat.header_phis.iter().map(|phi| b.func.src(*phi)).collect();
        b.append(&mut repeat.body, |b| {
            let always = b.boolean(true);
            b.jump_if(always, Jump::Break, &exit.args);
        });
    }
    // The exit phis of a loop that never ends have no edge at all.
    let mut unreached = Vec::new();
    if !repeat.body.has_jump(Jump::Break) {
        unreached = std::mem::take(&mut repeat.exit_phis);
    }
    b.nodes.push(Node::Loop(repeat));
    for &phi in &unreached {
        b.func[phi].op = Op::Undef;
        b.nodes.push(Node::Instr(phi));
    }
    ends_in_break || !unreached.is_empty()
}
