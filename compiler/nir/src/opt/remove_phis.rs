//! Replaces the phis that have only one possible value, or that just restate their `if`'s
//! condition.
//!
//! An argument does not count if it is undefined, or is the phi itself coming round a loop. The phi
//! turns into an ordinary instruction with the same number, so its uses need not change.
//!
//! ```example opt_remove_phis
//! %9 = phi b1: %2, b2: %2
//! =>
//! %9 = mov %2
//! ```

use core_session::pass;
use smallvec::{SmallVec, smallvec};

use crate::edit::simplify_constructs;
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, UNMERGED};
use crate::{
    AluOp, Builder, Function, If, Loop, Node, Op, Region, Shader, Shape, Src, Srcs, Value, ValueMap,
};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_remove_phis",
        "Replaces a phi whose sources are all the same by that value."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED]),
    run,
);

/// How deeply each value's region is nested. Of the values in scope at an edge, the shallow ones
/// outlive the construct.
type Depths = ValueMap<u32>;

/// The arguments of each edge that leads to a list of phis.
type Edges<'a> = SmallVec<[&'a [Src]; 4]>;

/// What a phi becomes: an operation, and its source if it has one.
type Replacement = (Op, Option<Src>);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let func = shader.main();
    if !func.body.has_control_flow() {
        return Ok(false);
    }
    let mut depths = func.value_map();
    note_depths(&func.body, 0, &mut depths);
    Ok(simplify_constructs(shader, |b, node| match node {
        Node::If(branch) => simplify_if(b, &depths, branch),
        Node::Loop(repeat) => simplify_loop(b, &depths, repeat),
        Node::Instr(_) => unreachable!("an instruction is no construct"),
    }))
}

fn note_depths(region: &Region, depth: u32, depths: &mut Depths) {
    for node in &region.nodes {
        match node {
            Node::Instr(value) => depths[*value] = depth,
            Node::If(branch) => {
                note_depths(&branch.then, depth + 1, depths);
                note_depths(&branch.otherwise, depth + 1, depths);
                for &phi in &branch.phis {
                    depths[phi] = depth;
                }
            }
            Node::Loop(repeat) => {
                for &phi in &repeat.header_phis {
                    depths[phi] = depth + 1;
                }
                note_depths(&repeat.body, depth + 1, depths);
                for &phi in &repeat.exit_phis {
                    depths[phi] = depth;
                }
            }
        }
    }
}

fn simplify_if(b: &mut Builder, depths: &Depths, mut branch: Box<If>) -> bool {
    redefine_if_phis(&mut b.func, depths, &branch);
    let after = branch.extract_phis(|phi| b.func[phi].op != Op::Phi);
    b.nodes.push(Node::If(branch));
    b.nodes.extend(after.iter().copied().map(Node::Instr));
    !after.is_empty()
}

fn simplify_loop(b: &mut Builder, depths: &Depths, mut repeat: Box<Loop>) -> bool {
    redefine_header_phis(&mut b.func, depths, &repeat);
    let before = repeat.extract_header_phis(|phi| b.func[phi].op != Op::Phi);
    redefine_exit_phis(&mut b.func, depths, &repeat);
    let after = repeat.extract_exit_phis(|phi| b.func[phi].op != Op::Phi);

    b.nodes.extend(before.iter().copied().map(Node::Instr));
    b.nodes.push(Node::Loop(repeat));
    b.nodes.extend(after.iter().copied().map(Node::Instr));
    !before.is_empty() || !after.is_empty()
}

fn redefine_if_phis(func: &mut Function, depths: &Depths, branch: &If) {
    let edges: Edges = branch.merge_edges().map(|edge| &edge.args[..]).collect();
    redefine_phis(func, &branch.phis, |func, phi, position| {
        as_condition(func, phi, &edges, position, branch.condition)
            .or_else(|| only_value(func, depths, phi, depths[phi], &edges, position))
    });
}

fn redefine_header_phis(func: &mut Function, depths: &Depths, repeat: &Loop) {
    let mut edges: Edges = smallvec![&repeat.initial[..]];
    repeat.for_each_back_edge(&mut |edge| edges.push(&edge.args));
    // The replacement goes before the loop, one level further out than the phi.
    redefine_phis(func, &repeat.header_phis, |func, phi, position| {
        only_value(func, depths, phi, depths[phi] - 1, &edges, position)
    });
}

fn redefine_exit_phis(func: &mut Function, depths: &Depths, repeat: &Loop) {
    let mut edges = Edges::new();
    repeat.for_each_break(&mut |edge| edges.push(&edge.args));
    redefine_phis(func, &repeat.exit_phis, |func, phi, position| {
        only_value(func, depths, phi, depths[phi], &edges, position)
    });
}

/// Turns each phi into what `find` gives for it and its position. They are all judged before any is
/// changed, since one may be another's argument.
fn redefine_phis(
    func: &mut Function,
    phis: &[Value],
    find: impl Fn(&Function, Value, usize) -> Option<Replacement>,
) {
    let mut replacements = Vec::new();
    for (position, &phi) in phis.iter().enumerate() {
        if let Some(replacement) = find(func, phi, position) {
            replacements.push((phi, replacement));
        }
    }
    for (phi, (op, src)) in replacements {
        func[phi].op = op;
        func[phi].srcs = Srcs::from_iter(src);
    }
}

/// A phi of true and false is the condition itself, or its negation.
fn as_condition(
    func: &Function,
    phi: Value,
    edges: &Edges,
    position: usize,
    condition: Src,
) -> Option<Replacement> {
    let &[then, otherwise] = &edges[..] else { return None };
    if func[phi].shape != Shape::BOOL {
        return None;
    }
    match (func.constant(then[position])?, func.constant(otherwise[position])?) {
        (1, 0) => Some((Op::Alu(AluOp::Mov), Some(condition))),
        (0, 1) => Some((Op::Alu(AluOp::Inot), Some(condition))),
        _ => None,
    }
}

/// The one value that the edges have for a scalar phi, if it is in scope at `depth`.
fn only_value(
    func: &Function,
    depths: &Depths,
    phi: Value,
    depth: u32,
    edges: &Edges,
    position: usize,
) -> Option<Replacement> {
    if func[phi].shape.components != 1 {
        return None;
    }
    let all_args = edges.iter().map(|args| func.chase(args[position]));
    let mut args = all_args.filter(|arg| arg.value != phi && !func.is_undef(*arg));
    let Some(first) = args.next() else { return Some((Op::Undef, None)) };
    if let Some(constant) = func.constant(first) {
        // A constant can be made afresh, so it does not matter where the arguments are defined.
        let all_agree = args.all(|arg| func.constant(arg) == Some(constant));
        return all_agree.then_some((Op::Const([constant, 0, 0, 0]), None));
    }
    let is_in_scope = depths[first.value] <= depth;
    (is_in_scope && args.all(|arg| arg == first)).then_some((Op::Alu(AluOp::Mov), Some(first)))
}
