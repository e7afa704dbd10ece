//! Works out afresh what the shader reads, writes and uses, now that optimisation is over. A back
//! end sets up only what this records.
//!
//! ```example gather_info
//! @load_front_face
//! @terminate_if
//! @store_output
//! =>
//! inputs_read: VARYING_SLOT_VAR0.x
//! outputs_written: FRAG_RESULT_DATA0.x
//! system_values_read: load_front_face load_barycentric_pixel
//! uses_discard: true
//! ```

use std::collections::BTreeMap;

use core_pipeline::{Fault, Slot, Stage};
use core_session::pass;

use crate::pass::{Context, Outcome, Pass};
use crate::{
    Function, Info, Instr, Intrinsic, IntrinsicFlags, Mode, Op, Scope, Shader, Shape, TexOp,
};

pub static PASS: Pass = Pass::new(
    pass!(
        "gather_info",
        "Records which inputs, outputs, system values and features the shader still uses."
    ),
    run,
);

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let old = &shader.info;
    // What was declared or laid out stays. The rest starts from nothing.
    let mut info = Info {
        name: old.name.clone(),
        float_controls: old.float_controls,
        workgroup_size: old.workgroup_size,
        derivative_group: old.derivative_group,
        tess: old.tess,
        geometry: old.geometry,
        mesh: old.mesh,
        fragment: old.fragment,
        clip_distance_array_size: old.clip_distance_array_size,
        cull_distance_array_size: old.cull_distance_array_size,
        shared_size: old.shared_size,
        scratch_size: old.scratch_size,
        io_lowered: old.io_lowered,
        divergence_analysis_run: old.divergence_analysis_run,
        // A per-sample input makes the shader run for each sample, even once its every use is
        // optimised away.
        uses_sample_shading: old.uses_sample_shading,
        ..Info::new(old.stage)
    };
    let func = shader.main();
    func.for_each_instr(|_, instr| note(&mut info, func, instr));
    note_distances(&mut info);
    if context.switches.has_fault(Fault::StaleInterpFlag) {
        info.uses_interp_var_at_offset = old.uses_interp_var_at_offset;
    }
    let changed = info != shader.info;
    shader.info = info;
    Ok(changed)
}

/// Forgets the arrays of clip and cull distances that are declared but not used.
fn note_distances(info: &mut Info) {
    let has_clip =
        |slots: &BTreeMap<Slot, u8>| slots.keys().any(|slot| matches!(slot, Slot::ClipDistance(_)));
    let has_cull =
        |slots: &BTreeMap<Slot, u8>| slots.keys().any(|slot| matches!(slot, Slot::CullDistance(_)));
    info.uses_clip_distance_out = has_clip(&info.outputs_written);
    let slots =
        if info.stage == Stage::Fragment { &info.inputs_read } else { &info.outputs_written };
    if !has_clip(slots) {
        info.clip_distance_array_size = 0;
    }
    if !has_cull(slots) {
        info.cull_distance_array_size = 0;
    }
}

fn note(info: &mut Info, func: &Function, instr: &Instr) {
    use Intrinsic::*;
    info.needs_quad_helper_invocations |= instr.needs_quad() && info.stage == Stage::Fragment;
    info.uses_texture_gather |= matches!(instr.op, Op::Tex(tex) if tex.op == TexOp::Tg4);
    let Some((intrinsic, indices)) = instr.intrinsic() else { return };
    info.writes_memory |= intrinsic.has(IntrinsicFlags::WRITES_MEMORY);
    if intrinsic.has(IntrinsicFlags::SYSTEM_VALUE) {
        info.system_values_read.insert(intrinsic);
    }
    match intrinsic {
        InterpDerefAtOffset | LoadBarycentricAtOffset => info.uses_interp_var_at_offset = true,
        InterpDerefAtSample | LoadBarycentricAtSample => info.uses_interp_var_at_sample = true,
        LoadSampleId | LoadSamplePos | LoadBarycentricSample | LoadBarycentricCoordSample => {
            info.uses_sample_shading = true
        }
        Demote | DemoteIf | Terminate | TerminateIf => info.uses_discard = true,
        Barrier => info.uses_control_barrier |= indices.execution_scope != Scope::None,
        EmitVertex => info.active_stream_mask |= 1 << (indices.stream % 8),
        // The other streams lead to no stage.
        StoreOutput if indices.stream != 0 => {}
        _ => note_io(info, func, instr),
    }
}

fn note_io(info: &mut Info, func: &Function, instr: &Instr) {
    let Some((intrinsic, indices)) = instr.intrinsic() else { return };
    let (Some(mode), Some(first)) = (intrinsic.io_mode(), indices.slot) else { return };
    let is_store = instr.shape == Shape::NONE;
    let masks = match mode {
        _ if is_store => &mut info.outputs_written,
        Mode::ShaderIn => &mut info.inputs_read,
        _ => &mut info.outputs_read,
    };
    let components =
        if is_store { indices.write_mask } else { (1 << instr.shape.components.min(4)) - 1 };
    // A dynamic offset may reach any slot of the range.
    let is_direct = instr.srcs.last().and_then(|offset| func.constant(*offset)) == Some(0);
    let slots = if is_direct { 1 } else { indices.range };
    for offset in 0..slots {
        *masks.entry(first.offset(offset)).or_default() |= (components << indices.component) & 0xf;
    }
}
