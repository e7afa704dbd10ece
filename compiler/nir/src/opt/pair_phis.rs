//! Joins two 16-bit phis into one of 32 bits, where some path brings them the halves of one dword.
//!
//! A packed value then goes round a loop in one register, rather than being taken apart at the end
//! of each iteration and put together again at the start of the next.
//!
//! ```example opt_pair_phis
//! 16 %12 = phi
//! 16 %13 = phi
//! =>
//! 32 %47 = phi
//! 16 %12 = unpack_32_2x16_split_x %47
//! 16 %13 = unpack_32_2x16_split_y %47
//! ```

use core_session::pass;
use rustc_hash::FxHashMap;

use super::pair_alu::{Dword, locate};
use crate::edit::simplify_constructs;
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SUPPORTED};
use crate::{AluOp, Builder, Function, Jump, Node, Op, Region, Shader, Shape, Src, Value};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_pair_phis",
        "Keeps packed pairs of 16-bit values together through branches and loops."
    )
    .needs(&[LOWERED, SUPPORTED]),
    run,
);

/// The positions in a list of phis of a low and a high half.
type Pair = [usize; 2];

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let has_narrow_phi = shader.main().may_have(|it| it.op == Op::Phi && it.shape.bits == 16);
    if context.options.packed16.is_empty() || !has_narrow_phi {
        return Ok(false);
    }
    Ok(simplify_constructs(shader, |b, mut node| {
        let mut changed = false;
        let mut halves_after = Vec::new();
        match &mut node {
            Node::Instr(_) => {}
            Node::If(branch) => {
                let sides = branch.sides().into_iter().filter(|side| side.falls_through());
                let pairs = find_pairs(&b.func, sides.map(|side| &side.exit.args[..]));
                for side in branch.sides_mut().into_iter().filter(|side| side.falls_through()) {
                    pack_at_exit(b, side, &pairs);
                }
                halves_after = join_phis(b, &mut branch.phis, &pairs);
            }
            Node::Loop(repeat) => {
                let mut edges = Vec::new();
                repeat.for_each_back_edge(&mut |exit| edges.push(&exit.args[..]));
                edges.push(&repeat.initial);
                let pairs = find_pairs(&b.func, edges);
                pack_args(b, &mut repeat.initial, &pairs);
                pack_at_jumps(b, &mut repeat.body, Jump::Continue, &pairs);
                if repeat.body.falls_through() {
                    pack_at_exit(b, &mut repeat.body, &pairs);
                }
                let halves_inside = join_phis(b, &mut repeat.header_phis, &pairs);
                changed = !halves_inside.is_empty();
                repeat.body.nodes.splice(0..0, halves_inside);

                let mut edges = Vec::new();
                repeat.for_each_break(&mut |exit| edges.push(&exit.args[..]));
                let pairs = find_pairs(&b.func, edges);
                pack_at_jumps(b, &mut repeat.body, Jump::Break, &pairs);
                halves_after = join_phis(b, &mut repeat.exit_phis, &pairs);
            }
        }
        changed |= !halves_after.is_empty();
        b.nodes.push(node);
        b.nodes.extend(halves_after);
        changed
    }))
}

/// Each of `edges` has an argument for each phi.
fn find_pairs<'a>(func: &Function, edges: impl IntoIterator<Item = &'a [Src]>) -> Vec<Pair> {
    let mut pairs = Vec::new();
    let mut is_paired = Vec::new();
    for args in edges {
        is_paired.resize(args.len(), false);
        let mut halves = FxHashMap::<Src, [Option<usize>; 2]>::default();
        for (position, &arg) in args.iter().enumerate() {
            if func.bits(arg) != 16 || is_paired[position] {
                continue;
            }
            let (Dword::At(dword), is_high) = locate(func, arg) else { continue };
            let found = halves.entry(dword).or_default();
            found[usize::from(is_high)] = Some(position);
            if let [Some(low), Some(high)] = *found {
                pairs.push([low, high]);
                is_paired[low] = true;
                is_paired[high] = true;
                *found = [None; 2];
            }
        }
    }
    pairs
}

/// Takes both items of each pair out of the list, and appends what `join` makes of them.
fn replace_pairs<T: Copy>(list: &mut Vec<T>, pairs: &[Pair], mut join: impl FnMut(T, T) -> T) {
    let joined: Vec<T> = pairs.iter().map(|&[low, high]| join(list[low], list[high])).collect();
    let mut kept: Vec<Option<T>> = list.drain(..).map(Some).collect();
    for &position in pairs.iter().flatten() {
        kept[position] = None;
    }
    list.extend(kept.into_iter().flatten().chain(joined));
}

fn pack_args(b: &mut Builder, args: &mut Vec<Src>, pairs: &[Pair]) {
    replace_pairs(args, pairs, |low, high| b.join(low, high));
}

fn pack_at_exit(b: &mut Builder, region: &mut Region, pairs: &[Pair]) {
    let packs = b.region(0, |b| pack_args(b, &mut region.exit.args, pairs));
    region.nodes.extend(packs.nodes);
}

/// Leaves alone the loops inside, whose jumps are their own.
fn pack_at_jumps(b: &mut Builder, region: &mut Region, jump: Jump, pairs: &[Pair]) {
    for node in &mut region.nodes {
        if let Node::If(branch) = node {
            for side in branch.sides_mut() {
                pack_at_jumps(b, side, jump, pairs);
            }
        }
    }
    if region.exit.jump == jump {
        pack_at_exit(b, region, pairs);
    }
}

/// Gives the instructions that take the new phis apart again, under the names of the old ones.
fn join_phis(b: &mut Builder, phis: &mut Vec<Value>, pairs: &[Pair]) -> Vec<Node> {
    let halves = b.region(0, |b| {
        replace_pairs(phis, pairs, |low, high| {
            b.set_origins(&[b.func[low].id, b.func[high].id]);
            let dword = b.phi(Shape::WORD);
            b.redefine(low, AluOp::Unpack32_2x16SplitX, &[b.func.src(dword)]);
            b.redefine(high, AluOp::Unpack32_2x16SplitY, &[b.func.src(dword)]);
            dword
        });
    });
    halves.nodes
}
