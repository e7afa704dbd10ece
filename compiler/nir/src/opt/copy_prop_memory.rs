//! Replaces a load by the value that the invocation last stored there or loaded from there.
//!
//! The walk keeps a list of the dwords whose value is known. A store takes off the list whatever it
//! may overwrite, and a barrier or an atomic empties it. Coherent and volatile accesses have no
//! [`Address`], so they are never replaced.
//!
//! ```example opt_copy_prop_vars
//! @store_ssbo (%8, %22 (0x0), %22 (0x0)) (desc_set=0, binding=0, base=0,
//! %14 = @load_ssbo (%22 (0x0), %22 (0x0)) (desc_set=0, binding=0, base=0,
//! =>
//! @store_ssbo (%8, %22 (0x0), %22 (0x0)) (desc_set=0, binding=0, base=0,
//! %14 = mov %8
//! ```

use core_session::pass;

use crate::analysis::address::{Address, Space, Stem, is_fence};
use crate::edit::edit_main;
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR, UNMERGED};
use crate::{AluOp, Function, Instr, Node, Op, Region, Shader, Src, Srcs, Value};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_copy_prop_vars",
        "Reuses what was last stored to or loaded from memory instead of loading it again."
    )
    .needs(&[LOWERED, SCALAR, UNMERGED]),
    run,
);

/// Remembering only the latest dwords keeps the pass linear, and values from living too long.
const MAX_KNOWN: usize = 64;

#[derive(Clone, Copy)]
struct KnownDword {
    stem: Stem,
    offset: i64,
    value: Src,
}

/// The dwords whose value is known, oldest first.
type Known = Vec<KnownDword>;

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    // `opt_cse` sees to the loads that can be reordered.
    let reads_writable_memory = |instr: &Instr| {
        !instr.can_reorder() && instr.intrinsic().is_some() && instr.can_eliminate()
    };
    if !shader.main().may_have(reads_writable_memory) {
        return Ok(false);
    }
    Ok(edit_main(shader, |b, _, body| walk(&mut b.func, body, Known::new())))
}

fn walk(func: &mut Function, region: &mut Region, mut known: Known) -> bool {
    let mut changed = false;
    for node in &mut region.nodes {
        match node {
            Node::Instr(value) => changed |= visit(func, *value, &mut known),
            Node::If(branch) => {
                let at_entry = known.clone();
                // After the `if`, only what neither side overwrites is still known.
                forget_in_region(func, &branch.then, &mut known);
                forget_in_region(func, &branch.otherwise, &mut known);
                changed |= walk(func, &mut branch.then, at_entry.clone());
                changed |= walk(func, &mut branch.otherwise, at_entry);
            }
            Node::Loop(repeat) => {
                // A loop may be waiting for another invocation to write this memory, which is
                // always coherent.
                known.retain(|dword| {
                    !matches!(dword.stem.space, Space::Shared | Space::Payload | Space::Output)
                });
                // Its later iterations start with what its body has overwritten.
                forget_in_region(func, &repeat.body, &mut known);
                changed |= walk(func, &mut repeat.body, known.clone());
            }
        }
    }
    changed
}

fn forget_in_region(func: &Function, region: &Region, known: &mut Known) {
    if !known.is_empty() {
        region.for_each_value(&mut |value| forget(func, value, known));
    }
}

/// Drops the dwords that the instruction may change.
fn forget(func: &Function, value: Value, known: &mut Known) {
    match Address::of(func, &func[value]) {
        Some(store) if store.is_store() => known.retain(|dword| {
            if dword.stem == store.stem {
                store.dword_offsets().all(|written| written != dword.offset)
            } else {
                !dword.stem.may_overlap(&store.stem)
            }
        }),
        None if is_fence(&func[value]) => known.clear(),
        _ => {}
    }
}

/// Replaces a load whose dwords are all known, and says so. Any other access makes its dwords
/// known.
fn visit(func: &mut Function, value: Value, known: &mut Known) -> bool {
    forget(func, value, known);
    let Some(address) = Address::of(func, &func[value]) else { return false };
    if address.stem.space == Space::ReadOnly || address.dwords > 4 {
        return false;
    }
    if !address.is_store()
        && let Some(scalars) = look_up(known, &address)
    {
        func[value].op = Op::Alu(AluOp::joining(scalars.len()));
        func[value].srcs = scalars;
        return true;
    }
    let data = address.stored.unwrap_or(func.src(value));
    for (offset, value) in address.dword_offsets().zip(data.scalars()) {
        known.push(KnownDword { stem: address.stem, offset, value });
    }
    known.drain(..known.len().saturating_sub(MAX_KNOWN));
    false
}

fn look_up(known: &Known, address: &Address) -> Option<Srcs> {
    let find =
        |offset| known.iter().find(|dword| dword.offset == offset && dword.stem == address.stem);
    address.dword_offsets().map(|offset| Some(find(offset)?.value)).collect()
}
