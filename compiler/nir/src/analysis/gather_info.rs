//! Works out afresh what the shader reads, writes and uses.

use core_pipeline::{Fault, Slot};
use core_session::pass;

use crate::pass::{Context, Outcome, Pass};
use crate::{Function, Indices, Info, Instr, Intrinsic, IntrinsicFlags, Mode, Op, Shader, TexOp};

pub static PASS: Pass = Pass {
    info: pass!(
        "gather_info",
        "Records which inputs, outputs, system values and features the shader still uses."
    ),
    run,
};

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let old = &shader.info;
    let mut info = Info {
        name: old.name.clone(),
        workgroup_size: old.workgroup_size,
        tess: old.tess,
        geometry: old.geometry,
        fragment: old.fragment,
        clip_distance_array_size: old.clip_distance_array_size,
        cull_distance_array_size: old.cull_distance_array_size,
        shared_size: old.shared_size,
        scratch_size: old.scratch_size,
        io_lowered: old.io_lowered,
        divergence_analysis_run: old.divergence_analysis_run,
        // A per-sample input makes the shader run for each sample, even once its every use is optimised away.
        uses_sample_shading: old.uses_sample_shading,
        ..Info::new(old.stage)
    };
    let func = shader.main();
    func.for_each_instr(|_, instr| note(&mut info, func, instr));
    let slots = || {
        info.outputs_written
            .keys()
            .chain(info.inputs_read.keys().filter(|_| info.stage == core_pipeline::Stage::Fragment))
    };
    let has_clip = slots().any(|slot| matches!(slot, Slot::ClipDistance(_)));
    let has_cull = slots().any(|slot| matches!(slot, Slot::CullDistance(_)));
    info.uses_clip_distance_out =
        info.outputs_written.keys().any(|slot| matches!(slot, Slot::ClipDistance(_)));
    info.clip_distance_array_size *= u8::from(has_clip);
    info.cull_distance_array_size *= u8::from(has_cull);
    if context.switches.has_fault(Fault::StaleInterpFlag) {
        info.uses_interp_var_at_offset = old.uses_interp_var_at_offset;
    }
    Ok(std::mem::replace(&mut shader.info, info) != shader.info)
}

fn note(info: &mut Info, func: &Function, instr: &Instr) {
    use Intrinsic::*;
    info.needs_quad_helper_invocations |=
        instr.needs_quad() && info.stage == core_pipeline::Stage::Fragment;
    info.uses_texture_gather |= matches!(instr.op, Op::Tex(tex) if tex.op == TexOp::Tg4);
    let Some((intrinsic, indices)) = instr.intrinsic() else { return };
    info.writes_memory |= intrinsic.has(IntrinsicFlags::WRITES_MEMORY);
    info.system_values_read
        .extend(intrinsic.has(IntrinsicFlags::SYSTEM_VALUE).then_some(intrinsic));
    match intrinsic {
        InterpDerefAtOffset | LoadBarycentricAtOffset => info.uses_interp_var_at_offset = true,
        InterpDerefAtSample | LoadBarycentricAtSample => info.uses_interp_var_at_sample = true,
        LoadSampleId | LoadSamplePos | LoadBarycentricSample | LoadBarycentricCoordSample => {
            info.uses_sample_shading = true
        }
        Demote | DemoteIf | Terminate | TerminateIf => info.uses_discard = true,
        Barrier => info.uses_control_barrier |= indices.execution_scope != crate::Scope::None,
        EmitVertex => info.active_stream_mask |= 1 << (indices.stream % 8),
        _ => note_io(info, func, instr, intrinsic, indices),
    }
}

fn note_io(
    info: &mut Info,
    func: &Function,
    instr: &Instr,
    intrinsic: Intrinsic,
    indices: &Indices,
) {
    let (Some(mode), Some(first)) = (intrinsic.io_mode(), indices.slot) else { return };
    let (masks, components) = match (mode, instr.shape.components) {
        (_, 0) => (&mut info.outputs_written, indices.write_mask),
        (Mode::ShaderIn, count) => (&mut info.inputs_read, (1 << count.min(4)) - 1),
        (_, count) => (&mut info.outputs_read, (1 << count.min(4)) - 1),
    };
    let is_direct = instr.srcs.last().and_then(|offset| func.constant(*offset)) == Some(0);
    for slot in (0..if is_direct { 1 } else { indices.range }).map(|slots| first.offset(slots)) {
        *masks.entry(slot).or_default() |= components << indices.component & 0xf;
    }
}
