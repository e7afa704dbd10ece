//! Checks that built-ins and execution modes fit the shader's stage.

use core_pipeline::Stage::{
    Compute, Fragment, Geometry, Mesh, Task, TessControl, TessEval, Vertex,
};
use core_pipeline::{Slot, Stage};

use super::Check;
use crate::{Instr, Intrinsic, Mode, Shader};

const BEFORE_RASTER: &[Stage] = &[Vertex, TessControl, TessEval, Geometry, Mesh];
const IN_WORKGROUPS: &[Stage] = &[Task, Mesh, Compute];
const AFTER_VERTEX: &[Stage] = &[TessControl, TessEval, Geometry, Fragment];

pub fn check_interface(shader: &Shader) -> Check {
    let info = &shader.info;
    let stage = shader.stage();
    let modes: [(&str, bool, &[Stage]); _] = [
        ("a workgroup size", info.workgroup_size.is_some(), IN_WORKGROUPS),
        ("a mesh mode", info.mesh != Default::default(), &[Mesh]),
        ("a tessellation mode", info.tess != Default::default(), &[TessControl, TessEval]),
        ("a geometry mode", info.geometry != Default::default(), &[Geometry]),
        ("a fragment mode", info.fragment != Default::default(), &[Fragment]),
    ];
    for (what, is_declared, stages) in modes {
        let fits = !is_declared || stages.contains(&stage);
        ensure!(fits, "a {} shader cannot have {what}", stage.long_name());
    }
    let has_primitive = stage != Mesh || info.mesh.primitive.is_some();
    ensure!(has_primitive, "a mesh shader must say whether it makes points, lines or triangles");
    for var in shader.variables.values().filter(|var| var.mode.is_io()) {
        ensure!(stage != Mesh || var.per_vertex, "`{}` must be an array", var.name);
        let slot = var.location.ok_or_else(|| format!("`{}` has no location", var.name))?;
        check_slot(stage, slot, var.mode)?;
        for (what, index) in [("component", var.component), ("stream", var.stream)] {
            ensure!(index < 4, "the {what} of `{}` is past the limit of 3", var.name);
        }
    }
    Ok(())
}

pub fn check_instr(stage: Stage, instr: &Instr) -> Check {
    let Some((intrinsic, indices)) = instr.intrinsic() else { return Ok(()) };
    let fits = stages_with(intrinsic).contains(&stage);
    ensure!(fits, "a {} shader cannot use {}", stage.long_name(), intrinsic.name());
    match (intrinsic.io_mode(), indices.slot) {
        (Some(mode), Some(slot)) => check_slot(stage, slot, mode),
        (Some(_), None) => Err(format!("{} has no location", intrinsic.name())),
        (None, _) => Ok(()),
    }
}

fn check_slot(stage: Stage, slot: Slot, mode: Mode) -> Check {
    use Slot::*;
    let (writers, readers): (&[Stage], &[Stage]) = match slot {
        Attribute(_) => (&[], &[Vertex]),
        Position | PointSize | BackColor(_) | ClipVertex => (BEFORE_RASTER, AFTER_VERTEX),
        Color(_) | Fog | TexCoord(_) | ClipDistance(_) | CullDistance(_) | Var(_) => {
            (BEFORE_RASTER, AFTER_VERTEX)
        }
        Layer | Viewport | ShadingRate => (&[Vertex, TessEval, Geometry, Mesh], &[Fragment]),
        PrimitiveId => (&[Vertex, TessEval, Geometry, Mesh], &[Fragment]),
        PrimitiveIndices | CullPrimitive => (&[Mesh], &[]),
        PointCoord => (&[], &[Fragment]),
        TessLevelOuter | TessLevelInner | Patch(_) => (&[TessControl], &[TessEval]),
        FragDepth | FragStencil | SampleMask | FragColor | FragData(_) => (&[Fragment], &[]),
    };
    let (stages, direction) =
        if mode == Mode::ShaderOut { (writers, "output") } else { (readers, "input") };
    let fits = stages.contains(&stage);
    ensure!(fits, "a {} shader cannot have the {direction} {slot}", stage.long_name());
    Ok(())
}

/// The stages that may use an intrinsic.
fn stages_with(intrinsic: Intrinsic) -> &'static [Stage] {
    use Intrinsic::*;
    match intrinsic {
        LoadVertexId | LoadInstanceId | LoadBaseVertex | LoadBaseInstance => &[Vertex],
        LoadDrawId => &[Vertex, Task, Mesh],
        LoadPrimitiveId => &[TessControl, TessEval, Geometry],
        LoadPerVertexInput => AFTER_VERTEX,
        LoadInvocationId => &[TessControl, Geometry],
        LoadPatchVerticesIn => &[TessControl, TessEval],
        LoadOutput => &[TessControl],
        StoreOutput => &[Vertex, TessControl, TessEval, Geometry, Fragment],
        LoadPerVertexOutput | StorePerVertexOutput => &[TessControl, Mesh],
        LoadPerPrimitiveOutput | StorePerPrimitiveOutput => &[Mesh],
        SetVertexAndPrimitiveCount | LoadWorkgroupIndex => &[Mesh],
        LoadTaskPayload => &[Task, Mesh],
        StoreTaskPayload | TaskPayloadAtomic | TaskPayloadAtomicSwap => &[Task],
        LaunchMeshWorkgroups => &[Task],
        LoadTessCoord | LoadTessCoordXy => &[TessEval],
        EmitVertex | EndPrimitive => &[Geometry],
        LoadFragCoord | LoadFrontFace | LoadPointCoord | LoadSampleId | LoadSamplePos
        | LoadSampleMaskIn => &[Fragment],
        LoadBarycentricCoord | LoadBarycentricCoordCentroid | LoadBarycentricCoordSample => {
            &[Fragment]
        }
        LoadFragShadingRate | LoadHelperInvocation | IsHelperInvocation => &[Fragment],
        InterpDerefAtCentroid
        | InterpDerefAtSample
        | InterpDerefAtOffset
        | LoadInterpolatedInput => &[Fragment],
        LoadBarycentricPixel | LoadBarycentricCentroid | LoadBarycentricSample => &[Fragment],
        LoadBarycentricAtSample | LoadBarycentricAtOffset => &[Fragment],
        Demote | DemoteIf | Terminate | TerminateIf => &[Fragment],
        LoadFullyCovered | BeginInvocationInterlock | EndInvocationInterlock => &[Fragment],
        LoadLocalInvocationId
        | LoadLocalInvocationIndex
        | LoadGlobalInvocationId
        | LoadWorkgroupId => IN_WORKGROUPS,
        LoadNumWorkgroups | LoadWorkgroupSize | LoadSubgroupId | LoadNumSubgroups => IN_WORKGROUPS,
        LoadShared | StoreShared | SharedAtomic | SharedAtomicSwap => IN_WORKGROUPS,
        _ => &Stage::ALL,
    }
}
