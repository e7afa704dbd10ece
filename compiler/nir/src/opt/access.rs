//! Marks the loads from memory that nothing in the shader writes. They may then move, merge and be
//! scalar.
//!
//! The pass first lists the bindings that are written. A load from another binding is safe only if
//! the two cannot be names for the same memory, which the flag `restrict` records.
//!
//! ```example opt_access
//! %8 = @load_ssbo (%6 (0x0), %7 (0x0)) (desc_set=0, binding=0, base=0, access=none,
//! @store_ssbo (%8, %9 (0x0), %10 (0x0)) (desc_set=0, binding=1, base=0, access=none,
//! =>
//! binding=0, base=0, access=restrict|non_writeable|can_reorder,  // the load
//! binding=1, base=0, access=restrict,  // the store
//! ```

use core_pipeline::Api;
use core_session::pass;

use crate::pass::{Context, Outcome, Pass};
use crate::properties::LOWERED;
use crate::{Access, BindingRef, IndexKind, Indices, Intrinsic, IntrinsicFlags, Op, Shader};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_access",
        "Finds the buffers and images that the shader only reads, so that loads from them can \
         move."
    )
    .needs(&[LOWERED]),
    run,
);

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    use Intrinsic::*;
    let func = shader.main_mut();
    let mut written = Vec::new();
    let mut accesses = Vec::new();
    func.for_each_instr(|value, instr| {
        let Some((intrinsic, indices)) = instr.intrinsic() else { return };
        if intrinsic.has(IntrinsicFlags::WRITES_MEMORY) {
            accesses.push(value);
            let binding = binding_of(intrinsic, indices);
            if !written.contains(&binding) {
                written.push(binding);
            }
        } else if matches!(intrinsic, LoadSsbo | LoadGlobal | ImageLoad | ImageSparseLoad) {
            accesses.push(value);
        }
    });

    let mut changed = false;
    for value in accesses {
        let Op::Intrinsic(intrinsic, indices) = &mut func[value].op else { continue };
        let binding = binding_of(*intrinsic, indices);
        let access = infer_access(indices.access, binding, &written, context.pipeline.api);
        changed |= access != indices.access;
        indices.access = access;
    }
    Ok(changed)
}

/// `None` for an access by address.
fn binding_of(intrinsic: Intrinsic, indices: &Indices) -> Option<BindingRef> {
    intrinsic.has_index(IndexKind::Binding).then(|| indices.binding_ref())
}

fn infer_access(
    declared: Access,
    binding: Option<BindingRef>,
    written: &[Option<BindingRef>],
    api: Api,
) -> Access {
    // In Vulkan, two descriptors share memory only if they say so.
    let is_apart_by_default = api == Api::Vulkan && binding.is_some();
    let is_apart = (is_apart_by_default || declared.contains(Access::RESTRICT))
        && !declared.contains(Access::ALIASED);
    let others_cannot_write = is_apart || declared.is_never_written();
    let is_read_only = written.is_empty() || (others_cannot_write && !written.contains(&binding));

    let mut access = declared;
    access.set(Access::RESTRICT, is_apart);
    // Volatile and coherent memory may be written from outside this shader.
    if is_read_only && !declared.intersects(Access::VOLATILE | Access::COHERENT) {
        access |= Access::NON_WRITEABLE | Access::CAN_REORDER;
    }
    access
}
