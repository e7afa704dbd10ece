//! Replaces the phis that have only one possible value, or that just restate their `if`'s condition.

use core_session::pass;
use smallvec::{SmallVec, smallvec};

use crate::edit::{edit_main, rewrite_constructs};
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Function, If, Loop, Node, Op, Region, Shader, Src, Value};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_remove_phis", "Replaces a phi whose sources are all the same by that value."),
    run,
};

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let mut changed = false;
    if shader.main().body.has_control_flow() {
        let mut depths = vec![0; shader.main().instrs.len()];
        note_depths(&shader.main().body, 0, &mut depths);
        edit_main(shader, |b, _, body| {
            rewrite_constructs(b, body, &mut |b, node| match node {
                Node::If(branch) => changed |= simplify_if(b, &depths, branch),
                Node::Loop(repeat) => changed |= simplify_loop(b, &depths, repeat),
                instr => b.nodes.push(instr),
            });
        });
    }
    Ok(changed)
}

/// How deeply each value's region is nested. Of the values in scope at an edge, the shallow ones outlive the construct.
fn note_depths(region: &Region, depth: u32, depths: &mut [u32]) {
    for node in &region.nodes {
        match node {
            Node::Instr(value) => depths[value.index()] = depth,
            Node::If(branch) => branch.phis.iter().for_each(|phi| depths[phi.index()] = depth),
            Node::Loop(repeat) => {
                repeat.header_phis.iter().for_each(|phi| depths[phi.index()] = depth + 1);
                repeat.exit_phis.iter().for_each(|phi| depths[phi.index()] = depth);
            }
        }
        node.regions().for_each(|inner| note_depths(inner, depth + 1, depths));
    }
}

/// What a phi becomes.
type Replacement = (Op, Option<Src>);

/// For each phi of a list.
type Replacements = SmallVec<[Option<Replacement>; 6]>;

/// The one value among `args`, apart from undefined ones and the phi itself, if it is in scope at `depth`.
fn only_value(
    func: &Function,
    depths: &[u32],
    phi: Value,
    depth: u32,
    args: impl Iterator<Item = Src>,
) -> Option<Replacement> {
    (func[phi].shape.components == 1).then_some(())?;
    let mut args =
        args.map(|arg| func.chase(arg)).filter(|arg| arg.value != phi && !func.is_undef(*arg));
    let Some(first) = args.next() else { return Some((Op::Undef, None)) };
    match func.constant(first) {
        Some(value) => args
            .all(|arg| func.constant(arg) == Some(value))
            .then_some((Op::Const([value, 0, 0, 0]), None)),
        None => (depths[first.value.index()] <= depth && args.all(|arg| arg == first))
            .then_some((Op::Alu(AluOp::Mov), Some(first))),
    }
}

/// Takes the phis that have a replacement out of the list and turns them into it.
fn replace(
    b: &mut Builder,
    phis: &mut Vec<Value>,
    replacements: &[Option<Replacement>],
) -> Vec<Node> {
    for (phi, (op, src)) in
        phis.iter().zip(replacements).filter_map(|(phi, replacement)| Some((*phi, (*replacement)?)))
    {
        (b.func[phi].op, b.func[phi].srcs) = (op, src.into_iter().collect());
    }
    phis.extract_if(.., |phi| b.func[*phi].op != Op::Phi).map(Node::Instr).collect()
}

fn drop_args(args: &mut Vec<Src>, replacements: &[Option<Replacement>]) {
    let mut replacements = replacements.iter();
    args.retain(|_| matches!(replacements.next(), Some(None)));
}

fn simplify_if(b: &mut Builder, depths: &[u32], mut branch: Box<If>) -> bool {
    let (func, edges) =
        (&b.func, || branch.sides().into_iter().filter(|side| side.falls_through()));
    let replacement = |(position, phi): (usize, &Value)| {
        let args = || edges().map(|side| side.exit.args[position]);
        let mut constants =
            args().map(|arg| func.constant(arg).filter(|_| func[*phi].shape == crate::Shape::BOOL));
        match (constants.next().flatten(), constants.next().flatten()) {
            (Some(1), Some(0)) => Some((Op::Alu(AluOp::Mov), Some(branch.condition))),
            (Some(0), Some(1)) => Some((Op::Alu(AluOp::Inot), Some(branch.condition))),
            _ => only_value(func, depths, *phi, depths[phi.index()], args()),
        }
    };
    let replacements: Replacements = branch.phis.iter().enumerate().map(replacement).collect();
    let after = replace(b, &mut branch.phis, &replacements);
    branch
        .sides_mut()
        .into_iter()
        .filter(|side| side.falls_through())
        .for_each(|side| drop_args(&mut side.exit.args, &replacements));
    b.nodes.push(Node::If(branch));
    append(b, after)
}

fn append(b: &mut Builder, mut nodes: Vec<Node>) -> bool {
    let any = !nodes.is_empty();
    b.nodes.append(&mut nodes);
    any
}

fn simplify_loop(b: &mut Builder, depths: &[u32], mut repeat: Box<Loop>) -> bool {
    let find = |func: &Function, phis: &[Value], edges: &[&[Src]], inside: u32| -> Replacements {
        let args = |position: usize| edges.iter().map(move |edge| edge[position]);
        phis.iter()
            .enumerate()
            .map(|(position, phi)| {
                only_value(func, depths, *phi, depths[phi.index()] - inside, args(position))
            })
            .collect()
    };
    let mut edges: SmallVec<[_; 4]> = smallvec![&repeat.initial[..]];
    repeat.for_each_back_edge(&mut |edge| edges.push(&edge.args));
    let replacements = find(&b.func, &repeat.header_phis, &edges, 1);
    drop(edges);
    let before = replace(b, &mut repeat.header_phis, &replacements);
    drop_args(&mut repeat.initial, &replacements);
    repeat.for_each_back_edge_mut(&mut |edge| drop_args(&mut edge.args, &replacements));

    let mut edges = SmallVec::<[_; 4]>::new();
    repeat.for_each_break(&mut |edge| edges.push(&edge.args[..]));
    let replacements = find(&b.func, &repeat.exit_phis, &edges, 0);
    drop(edges);
    let after = replace(b, &mut repeat.exit_phis, &replacements);
    repeat.for_each_break_mut(&mut |edge| drop_args(&mut edge.args, &replacements));
    let changed = append(b, before);
    b.nodes.push(Node::Loop(repeat));
    append(b, after) || changed
}
