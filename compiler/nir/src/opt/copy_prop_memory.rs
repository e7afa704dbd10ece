//! Replaces a load by the value that the invocation last stored there or loaded from there.

use core_session::pass;

use crate::analysis::address::{Address, Space, Stem, is_fence};
use crate::edit::edit_main;
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Function, Node, Region, Shader, Src, Srcs, Value};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_copy_prop_vars", "Reuses what was last stored to or loaded from memory instead of loading it again."),
    run,
};

/// Remembering only the latest dwords keeps the pass linear, and values from living too long.
const MAX_KNOWN: usize = 64;

/// The dwords whose value is known, oldest first.
type Known = Vec<(Stem, i64, Src)>;

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let reads_back = |instr: &crate::Instr| {
        !instr.can_reorder() && instr.intrinsic().is_some() && instr.can_eliminate()
    };
    if !shader.main().may_have(reads_back) {
        return Ok(false);
    }
    Ok(edit_main(shader, |b, _, body| walk(b, body, Known::new())))
}

fn walk(b: &mut Builder, region: &mut Region, mut known: Known) -> bool {
    let mut changed = false;
    for node in &mut region.nodes {
        if let Node::Instr(value) = node {
            changed |= visit(&mut b.func, *value, &mut known);
            continue;
        }
        if matches!(node, Node::Loop(_)) {
            // A loop may be waiting for another invocation to write this memory, which is always coherent.
            known.retain(|(stem, ..)| !matches!(stem.space, Space::Shared | Space::Output));
        }
        let at_entry = known.clone();
        if !known.is_empty() {
            node.regions().for_each(|inner| {
                inner.for_each_value(&mut |value| forget(&b.func, value, &mut known))
            });
        }
        // A loop's later iterations start with what its body has overwritten.
        let inside = if matches!(node, Node::Loop(_)) { &known } else { &at_entry };
        node.regions_mut().for_each(|inner| changed |= walk(b, inner, inside.clone()));
    }
    changed
}

fn forget(func: &Function, value: Value, known: &mut Known) {
    match Address::of(func, &func[value]) {
        Some(store) if store.stored.is_some() => {
            known.retain(|(stem, offset, _)| match *stem == store.stem {
                true => store.dword_offsets().all(|written| written != *offset),
                false => !stem.may_overlap(&store.stem),
            })
        }
        None if is_fence(&func[value]) => known.clear(),
        _ => {}
    }
}

fn visit(func: &mut Function, value: Value, known: &mut Known) -> bool {
    forget(func, value, known);
    let address = Address::of(func, &func[value])
        .filter(|address| address.stem.space != Space::ReadOnly && address.dwords <= 4);
    let Some(address) = address else { return false };
    let find = |offset| {
        known
            .iter()
            .find(|(stem, own, _)| (*stem, *own) == (address.stem, offset))
            .map(|(_, _, src)| *src)
    };
    if let (None, Some(scalars)) =
        (address.stored, address.dword_offsets().map(find).collect::<Option<Srcs>>())
    {
        func[value].op =
            crate::Op::Alu([AluOp::Mov, AluOp::Vec2, AluOp::Vec3, AluOp::Vec4][scalars.len() - 1]);
        func[value].srcs = scalars;
        return true;
    }
    let scalars = address.stored.unwrap_or(func.src(value)).scalars();
    known.extend(
        address.dword_offsets().zip(scalars).map(|(offset, scalar)| (address.stem, offset, scalar)),
    );
    known.drain(..known.len().saturating_sub(MAX_KNOWN));
    false
}
