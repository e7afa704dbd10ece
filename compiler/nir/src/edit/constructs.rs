//! The walk that replaces constructs: `if`s and loops.

use super::edit_main;
use crate::{Builder, Node, Region, Shader};

/// Runs [`rewrite_constructs`] on the entry point. Both `visit` and this say whether anything
/// changed.
pub fn simplify_constructs(
    shader: &mut Shader,
    mut visit: impl FnMut(&mut Builder, Node) -> bool,
) -> bool {
    let mut changed = false;
    edit_main(shader, |b, _, body| {
        rewrite_constructs(b, body, &mut |b, node| changed |= visit(b, node));
    });
    changed
}

/// Hands each `if` and loop to `visit`, innermost first, to put it or its replacement into the
/// builder. A replacement may end the region early with a jump.
pub fn rewrite_constructs(
    b: &mut Builder,
    region: &mut Region,
    visit: &mut dyn FnMut(&mut Builder, Node),
) {
    let Some(first) = region.nodes.iter().position(|node| !matches!(node, Node::Instr(_))) else {
        return;
    };
    // The instructions before the first construct stay where they are.
    let Region { mut nodes, exit } = std::mem::take(region);
    let rest = nodes.split_off(first);
    *region = b.region(0, |b| {
        b.nodes = nodes;
        for mut node in rest {
            match &mut node {
                Node::Instr(_) => {
                    b.nodes.push(node);
                    continue;
                }
                Node::If(branch) => {
                    rewrite_constructs(b, &mut branch.then, visit);
                    rewrite_constructs(b, &mut branch.otherwise, visit);
                    b.set_origin(branch.id);
                }
                Node::Loop(repeat) => {
                    rewrite_constructs(b, &mut repeat.body, visit);
                    // A replacement inside may have ended the body with a `continue`.
                    repeat.drop_final_continue();
                    b.set_origin(repeat.id);
                }
            }
            visit(b, node);
            if b.has_jumped() {
                // The rest of the region can no longer be reached.
                return;
            }
        }
        b.end_with(exit);
    });
}
