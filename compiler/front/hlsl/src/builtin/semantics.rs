//! System-value semantics, and the built-in variable that each is in the stages that have it.

use core_pipeline::Stage::{self, *};
use rspirv::spirv::BuiltIn;

use crate::types::{Element, Numeric, Ty};

pub struct SystemValue {
    /// Letter case does not matter in a semantic.
    pub semantic: &'static str,
    pub builtin: BuiltIn,
    pub read_in: &'static [Stage],
    pub written_in: &'static [Stage],
}

const fn row(
    semantic: &'static str,
    builtin: BuiltIn,
    read_in: &'static [Stage],
    written_in: &'static [Stage],
) -> SystemValue {
    SystemValue { semantic, builtin, read_in, written_in }
}

const MAKE_VERTICES: &[Stage] = &[Vertex, TessControl, TessEval, Geometry, Mesh];
const IN_GROUPS: &[Stage] = &[Task, Mesh, Compute];
const TAKE_VERTICES: &[Stage] = &[TessControl, TessEval, Geometry];
const AFTER_VERTEX: &[Stage] = &[TessControl, TessEval, Geometry, Fragment];
const FEED_RASTER: &[Stage] = &[Vertex, TessEval, Geometry, Mesh];
const GRAPHICS: &[Stage] = &[Vertex, TessControl, TessEval, Geometry, Mesh, Fragment];

pub const SYSTEM_VALUES: &[SystemValue] = &[
    row("SV_Position", BuiltIn::Position, TAKE_VERTICES, MAKE_VERTICES),
    row("SV_Position", BuiltIn::FragCoord, &[Fragment], &[]),
    row("SV_ClipDistance", BuiltIn::ClipDistance, AFTER_VERTEX, MAKE_VERTICES),
    row("SV_CullDistance", BuiltIn::CullDistance, AFTER_VERTEX, MAKE_VERTICES),
    row("SV_VertexID", BuiltIn::VertexIndex, &[Vertex], &[]),
    row("SV_InstanceID", BuiltIn::InstanceIndex, &[Vertex], &[]),
    row("SV_StartVertexLocation", BuiltIn::BaseVertex, &[Vertex], &[]),
    row("SV_StartInstanceLocation", BuiltIn::BaseInstance, &[Vertex], &[]),
    row("SV_ViewID", BuiltIn::ViewIndex, GRAPHICS, &[]),
    row("SV_PrimitiveID", BuiltIn::PrimitiveId, AFTER_VERTEX, &[Geometry, Mesh]),
    row("SV_CullPrimitive", BuiltIn::CullPrimitiveEXT, &[], &[Mesh]),
    row("SV_OutputControlPointID", BuiltIn::InvocationId, &[TessControl], &[]),
    row("SV_GSInstanceID", BuiltIn::InvocationId, &[Geometry], &[]),
    row("SV_DomainLocation", BuiltIn::TessCoord, &[TessEval], &[]),
    row("SV_TessFactor", BuiltIn::TessLevelOuter, &[TessEval], &[TessControl]),
    row("SV_InsideTessFactor", BuiltIn::TessLevelInner, &[TessEval], &[TessControl]),
    row("SV_RenderTargetArrayIndex", BuiltIn::Layer, &[Fragment], FEED_RASTER),
    row("SV_ViewportArrayIndex", BuiltIn::ViewportIndex, &[Fragment], FEED_RASTER),
    row("SV_ShadingRate", BuiltIn::PrimitiveShadingRateKHR, &[], &[Vertex, Geometry, Mesh]),
    row("SV_ShadingRate", BuiltIn::ShadingRateKHR, &[Fragment], &[]),
    row("SV_IsFrontFace", BuiltIn::FrontFacing, &[Fragment], &[]),
    row("SV_SampleIndex", BuiltIn::SampleId, &[Fragment], &[]),
    row("SV_Coverage", BuiltIn::SampleMask, &[Fragment], &[Fragment]),
    row("SV_InnerCoverage", BuiltIn::FullyCoveredEXT, &[Fragment], &[]),
    row("SV_Barycentrics", BuiltIn::BaryCoordKHR, &[Fragment], &[]),
    row("SV_Depth", BuiltIn::FragDepth, &[], &[Fragment]),
    row("SV_DepthGreaterEqual", BuiltIn::FragDepth, &[], &[Fragment]),
    row("SV_DepthLessEqual", BuiltIn::FragDepth, &[], &[Fragment]),
    row("SV_StencilRef", BuiltIn::FragStencilRefEXT, &[], &[Fragment]),
    row("SV_DispatchThreadID", BuiltIn::GlobalInvocationId, IN_GROUPS, &[]),
    row("SV_GroupID", BuiltIn::WorkgroupId, IN_GROUPS, &[]),
    row("SV_GroupThreadID", BuiltIn::LocalInvocationId, IN_GROUPS, &[]),
    row("SV_GroupIndex", BuiltIn::LocalInvocationIndex, IN_GROUPS, &[]),
    // Slang's.
    row("SV_PointSize", BuiltIn::PointSize, AFTER_VERTEX, MAKE_VERTICES),
    row("SV_PointCoord", BuiltIn::PointCoord, &[Fragment], &[]),
    row("SV_DrawIndex", BuiltIn::DrawIndex, &[Vertex, Task, Mesh], &[]),
    row("SV_DeviceIndex", BuiltIn::DeviceIndex, &Stage::ALL, &[]),
    row("SV_VulkanVertexID", BuiltIn::VertexIndex, &[Vertex], &[]),
    row("SV_VulkanInstanceID", BuiltIn::InstanceIndex, &[Vertex], &[]),
    row("SV_VulkanSamplePosition", BuiltIn::SamplePosition, &[Fragment], &[]),
    // Direct3D 9's.
    row("VPOS", BuiltIn::FragCoord, &[Fragment], &[]),
    row("DEPTH", BuiltIn::FragDepth, &[], &[Fragment]),
];

/// What `[[vk::builtin("...")]]` can name.
pub const VULKAN_BUILTINS: [(&str, BuiltIn); 7] = [
    ("PointSize", BuiltIn::PointSize),
    ("HelperInvocation", BuiltIn::HelperInvocation),
    ("BaseVertex", BuiltIn::BaseVertex),
    ("BaseInstance", BuiltIn::BaseInstance),
    ("DrawIndex", BuiltIn::DrawIndex),
    ("DeviceIndex", BuiltIn::DeviceIndex),
    ("NumWorkgroups", BuiltIn::NumWorkgroups),
];

/// The type that SPIR-V gives a built-in. Clip and cull distances have as many elements as the
/// shader needs.
pub fn builtin_type(builtin: BuiltIn, distances: u32) -> Ty {
    use BuiltIn::*;
    let array = |element: Element, length| Ty::from(element).array(hir::Length::Fixed(length));
    let vector: Numeric = match builtin {
        ClipDistance | CullDistance => return array(Element::FLOAT, distances),
        TessLevelOuter => return array(Element::FLOAT, 4),
        TessLevelInner => return array(Element::FLOAT, 2),
        SampleMask => return array(Element::UINT, 1),
        Position | FragCoord => Element::FLOAT.vector(4),
        TessCoord | BaryCoordKHR | BaryCoordNoPerspKHR => Element::FLOAT.vector(3),
        PointCoord | SamplePosition => Element::FLOAT.vector(2),
        PointSize | FragDepth => Element::FLOAT.into(),
        PrimitiveLineIndicesEXT => Element::UINT.vector(2),
        PrimitiveTriangleIndicesEXT => Element::UINT.vector(3),
        FrontFacing | HelperInvocation | FullyCoveredEXT | CullPrimitiveEXT => Element::BOOL.into(),
        GlobalInvocationId | WorkgroupId | LocalInvocationId | NumWorkgroups => {
            Element::UINT.vector(3)
        }
        _ => Element::UINT.into(),
    };
    vector.into()
}

/// Whether a stage that sees several vertices has one of these for each.
pub fn is_per_vertex(builtin: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(builtin, Position | PointSize | ClipDistance | CullDistance)
}
