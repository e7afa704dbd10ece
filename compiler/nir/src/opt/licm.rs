//! Loop-invariant code motion: moves what is the same in every iteration out of a loop.
//!
//! Each hoisted value holds a register for the whole loop, which is one reason why a loop can need
//! so many. As in Mesa, everything moves that is sure to run: nothing from inside an `if`, and
//! nothing from after a `break`. So this gains most on a loop whose test is at the bottom.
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
use crate::properties::LOWERED;
use crate::{Builder, Intrinsic, Jump, Loop, Node, Shader, ValueMap};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_licm",
        "Hoists loads and arithmetic that a loop would repeat in every iteration."
    )
    .needs(&[LOWERED]),
    run,
);

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    if !context.options.hoist_invariants {
        return Ok(false);
    }
    let mut is_inside = ValueMap::new();
    Ok(simplify_constructs(shader, |b, mut node| {
        let mut changed = false;
        if let Node::Loop(repeat) = &mut node {
            changed = hoist(b, repeat, &mut is_inside);
        }
        b.nodes.push(node);
        changed
    }))
}

/// Moves instructions from the loop's body into the builder, which has yet to get the loop.
fn hoist(b: &mut Builder, repeat: &mut Loop, is_inside: &mut ValueMap<bool>) -> bool {
    // A lane that is discarded leaves the loop too, at any point.
    let mut is_sure_to_run = true;
    repeat.body.for_each_value(&mut |value| {
        is_inside[value] = true;
        let instr = &b.func[value];
        is_sure_to_run &= !instr.is(Intrinsic::Terminate) && !instr.is(Intrinsic::TerminateIf);
    });
    for &phi in &repeat.header_phis {
        is_inside[phi] = true;
    }

    let old_length = repeat.body.nodes.len();
    repeat.body.nodes.retain(|node| {
        let Node::Instr(value) = *node else {
            let jumps = |jump| node.regions().any(|side| side.has_jump(jump));
            let may_jump =
                matches!(node, Node::If(_)) && (jumps(Jump::Break) || jumps(Jump::Continue));
            is_sure_to_run &= !may_jump;
            return true;
        };
        let instr = &b.func[value];
        let is_invariant =
            instr.can_reorder() && instr.srcs.iter().all(|src| !is_inside[src.value]);
        if is_sure_to_run && is_invariant {
            is_inside[value] = false;
            b.nodes.push(Node::Instr(value));
        }
        is_inside[value]
    });
    repeat.body.nodes.len() < old_length
}
