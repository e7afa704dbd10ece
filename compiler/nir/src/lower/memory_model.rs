//! Turns what a barrier makes available or visible into coherent stores and loads.
//!
//! In Vulkan's memory model a barrier can make earlier stores *available* to other invocations, and
//! theirs *visible* to later loads. The chips have no instruction for that. Instead each access
//! that the barrier covers passes by the caches that are not shared, as a `coherent` one does.
//!
//! ```example lower_memory_model
//! @store_ssbo (%0 (0x0), %0 (0x0), %0 (0x0)) (desc_set=0, binding=0, base=0, access=none,
//! @barrier (execution_scope=NONE, memory_scope=DEVICE, mem_semantics=release|make_available,
//! =>
//! @store_ssbo (%0 (0x0), %0 (0x0), %0 (0x0)) (desc_set=0, binding=0, base=0, access=coherent,
//! @barrier (execution_scope=NONE, memory_scope=DEVICE, mem_semantics=release,
//! ```

use core_session::pass;

use crate::pass::{Context, Outcome, Pass};
use crate::properties::LOWERED;
use crate::{
    Access, Function, Instr, Intrinsic, MemoryModes, Node, Op, Region, Semantics, Shader, Value,
};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_memory_model",
        "Makes the stores before a barrier that publishes them, and the loads after one that \
         looks for them, coherent."
    )
    .makes(&[LOWERED]),
    run,
);

const AVAILABLE_OR_VISIBLE: Semantics = Semantics::MAKE_AVAILABLE.union(Semantics::MAKE_VISIBLE);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let func = shader.main_mut();
    let has_work = |instr: &Instr| {
        let Some((_, indices)) = instr.intrinsic() else { return false };
        indices.semantics.intersects(AVAILABLE_OR_VISIBLE)
    };
    if !func.may_have(has_work) {
        return Ok(false);
    }
    let mut steps = Vec::new();
    list_steps(&func.body, &mut steps);
    // Visibility reaches forwards from a barrier to loads, and availability back to stores.
    let mut changed = make_coherent(func, steps.iter(), Semantics::MAKE_VISIBLE, loaded_mode);
    changed |= make_coherent(func, steps.iter().rev(), Semantics::MAKE_AVAILABLE, stored_mode);
    Ok(changed)
}

/// The instructions in program order. A whole loop is one step, since any part of it may run after
/// any other.
fn list_steps(region: &Region, steps: &mut Vec<Vec<Value>>) {
    for node in &region.nodes {
        match node {
            Node::Instr(value) => steps.push(vec![*value]),
            Node::If(branch) => {
                for side in branch.sides() {
                    list_steps(side, steps);
                }
            }
            Node::Loop(repeat) => steps.push(repeat.body.values()),
        }
    }
}

/// Takes `operation` off each barrier, and marks the accesses to the barrier's memory from its step
/// onwards.
fn make_coherent<'a>(
    func: &mut Function,
    steps: impl Iterator<Item = &'a Vec<Value>>,
    operation: Semantics,
    mode_of: fn(Intrinsic) -> MemoryModes,
) -> bool {
    let mut covered = MemoryModes::empty();
    let mut changed = false;
    for step in steps {
        for &value in step {
            if let Op::Intrinsic(Intrinsic::Barrier, indices) = &mut func[value].op
                && indices.semantics.contains(operation)
            {
                indices.semantics.remove(operation);
                covered |= indices.modes;
                changed = true;
            }
        }
        for &value in step {
            if let Op::Intrinsic(intrinsic, indices) = &mut func[value].op
                && covered.intersects(mode_of(*intrinsic))
                && !indices.access.is_never_written()
            {
                indices.access |= Access::COHERENT;
            }
        }
    }
    changed
}

// Shared memory and outputs have no cache, and atomics always pass by it.

fn loaded_mode(intrinsic: Intrinsic) -> MemoryModes {
    match intrinsic {
        Intrinsic::LoadSsbo => MemoryModes::SSBO,
        Intrinsic::LoadGlobal => MemoryModes::GLOBAL,
        Intrinsic::ImageLoad | Intrinsic::ImageSparseLoad => MemoryModes::IMAGE,
        _ => MemoryModes::empty(),
    }
}

fn stored_mode(intrinsic: Intrinsic) -> MemoryModes {
    match intrinsic {
        Intrinsic::StoreSsbo => MemoryModes::SSBO,
        Intrinsic::StoreGlobal => MemoryModes::GLOBAL,
        Intrinsic::ImageStore => MemoryModes::IMAGE,
        _ => MemoryModes::empty(),
    }
}
