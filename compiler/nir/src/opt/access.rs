//! Marks the loads from memory that nothing in the shader writes. They may then move, merge and be scalar.

use core_pipeline::Api;
use core_session::pass;

use crate::pass::{Context, Outcome, Pass};
use crate::{Access, IndexKind, Intrinsic, IntrinsicFlags, Op, Shader};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_access", "Finds the buffers and images that the shader only reads, so that loads from them can move."),
    run,
};

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    use Intrinsic::*;
    let (func, mut written, mut accesses) = (shader.main_mut(), Vec::new(), Vec::new());
    let binding_of = |intrinsic: Intrinsic, indices: &crate::Indices| {
        intrinsic.info().indices.contains(&IndexKind::Binding).then(|| indices.binding_ref())
    };
    func.for_each_instr(|value, instr| {
        let Some((intrinsic, indices)) = instr.intrinsic() else { return };
        let writes = intrinsic.has(IntrinsicFlags::WRITES_MEMORY);
        if writes && !written.contains(&binding_of(intrinsic, indices)) {
            written.push(binding_of(intrinsic, indices));
        }
        accesses.extend(
            (writes || matches!(intrinsic, LoadSsbo | LoadGlobal | ImageLoad | ImageSparseLoad))
                .then_some(value),
        );
    });
    let mut changed = false;
    for value in accesses {
        let Op::Intrinsic(intrinsic, indices) = &mut func[value].op else { continue };
        let (old, binding) = (indices.access, binding_of(*intrinsic, indices));
        // In Vulkan, two descriptors share memory only if they say so.
        let is_apart = old.contains(Access::RESTRICT)
            || (context.pipeline.api == Api::Vulkan && binding.is_some());
        let is_apart = is_apart && !old.contains(Access::ALIASED);
        indices.access.set(Access::RESTRICT, is_apart);
        let is_read_only = written.is_empty()
            || ((is_apart || old.is_never_written()) && !written.contains(&binding));
        if is_read_only && !old.intersects(Access::VOLATILE | Access::COHERENT) {
            indices.access |= Access::NON_WRITEABLE | Access::CAN_REORDER;
        }
        changed |= indices.access != old;
    }
    Ok(changed)
}
