//! Built-in variables: each is an input or output in a fixed slot, or a system value.

use core_pipeline::{Slot, Stage};
use core_source::Diagnostic;
use nir::{Builder, Indices, Interpolation, Intrinsic, Mode, Sampling, Shape, Src, Type, Variable};
use rspirv::spirv::BuiltIn;

use crate::Result;

/// A built-in that no stage writes: an intrinsic asks the hardware for it.
#[derive(Clone)]
pub struct SystemValue {
    pub built_in: BuiltIn,
    pub ty: Type,
    /// Where in the pixel barycentric coordinates are taken.
    pub sampling: Sampling,
}

impl SystemValue {
    /// Whether a fragment shader that mentions it runs once for each sample.
    pub fn is_per_sample(&self) -> bool {
        matches!(self.built_in, BuiltIn::SampleId | BuiltIn::SamplePosition)
            || self.sampling == Sampling::Sample
    }
}

/// The slot of a built-in that passes between stages, or `None` for a system value.
pub fn slot_of(built_in: BuiltIn, stage: Stage, mode: Mode) -> Option<Slot> {
    let is_output = mode == Mode::ShaderOut;
    Some(match built_in {
        BuiltIn::Position => Slot::Position,
        BuiltIn::PointSize => Slot::PointSize,
        BuiltIn::ClipDistance => Slot::ClipDistance(0),
        BuiltIn::CullDistance => Slot::CullDistance(0),
        BuiltIn::Layer => Slot::Layer,
        BuiltIn::ViewportIndex => Slot::Viewport,
        BuiltIn::TessLevelOuter => Slot::TessLevelOuter,
        BuiltIn::TessLevelInner => Slot::TessLevelInner,
        BuiltIn::PrimitiveShadingRateKHR => Slot::ShadingRate,
        BuiltIn::PrimitiveId if is_output || stage == Stage::Fragment => Slot::PrimitiveId,
        BuiltIn::PrimitivePointIndicesEXT
        | BuiltIn::PrimitiveLineIndicesEXT
        | BuiltIn::PrimitiveTriangleIndicesEXT => Slot::PrimitiveIndices,
        BuiltIn::CullPrimitiveEXT => Slot::CullPrimitive,
        BuiltIn::FragDepth => Slot::FragDepth,
        BuiltIn::FragStencilRefEXT => Slot::FragStencil,
        BuiltIn::SampleMask if is_output => Slot::SampleMask,
        _ => return None,
    })
}

/// Puts a built-in's variable in its slot.
pub fn place(variable: &mut Variable, slot: Slot, stage: Stage) {
    variable.location = Some(slot);
    // These arrays of floats have four elements to a slot, where other arrays have one.
    variable.compact = matches!(
        slot,
        Slot::ClipDistance(_) | Slot::CullDistance(_) | Slot::TessLevelOuter | Slot::TessLevelInner
    );
    // Which of a mesh shader's built-ins belong to its vertices is fixed, decorated or not.
    if stage == Stage::Mesh {
        let is_of_vertex = variable.compact || matches!(slot, Slot::Position | Slot::PointSize);
        variable.per_primitive = !is_of_vertex;
    }
    // Integers cannot be interpolated.
    if stage == Stage::Fragment && matches!(slot, Slot::PrimitiveId | Slot::Layer | Slot::Viewport)
    {
        variable.interpolation = Interpolation::Flat;
    }
}

fn load_barycentric_coord(
    b: &mut Builder,
    sampling: Sampling,
    interpolation: Interpolation,
) -> Src {
    let intrinsic = match sampling {
        Sampling::Center => Intrinsic::LoadBarycentricCoord,
        Sampling::Centroid => Intrinsic::LoadBarycentricCoordCentroid,
        Sampling::Sample => Intrinsic::LoadBarycentricCoordSample,
    };
    b.intrinsic(intrinsic, &[], Indices { interpolation, ..Indices::default() }, Shape::new(3, 32))
}

/// Only a value that `is_volatile` may change while the shader runs.
pub fn load_system_value(b: &mut Builder, value: &SystemValue, is_volatile: bool) -> Result<Src> {
    use Intrinsic::*;
    let built_in = value.built_in;
    let shape = value.ty.without_arrays().shape().unwrap_or(Shape::WORD);
    let (intrinsic, components) = match built_in {
        BuiltIn::DeviceIndex => return Ok(b.uint(0)),
        // Vulkan's index starts at the draw's first instance, and NIR's id at zero.
        BuiltIn::InstanceIndex => {
            let [id, base] = [LoadInstanceId, LoadBaseInstance]
                .map(|intrinsic| b.simple(intrinsic, &[], Shape::WORD));
            return Ok(b.iadd(id, base));
        }
        BuiltIn::BaryCoordKHR => {
            return Ok(load_barycentric_coord(b, value.sampling, Interpolation::Smooth));
        }
        BuiltIn::BaryCoordNoPerspKHR => {
            return Ok(load_barycentric_coord(b, value.sampling, Interpolation::Noperspective));
        }
        BuiltIn::FrontFacing => return Ok(b.simple(LoadFrontFace, &[], Shape::BOOL)),
        BuiltIn::HelperInvocation if is_volatile => {
            return Ok(b.simple(IsHelperInvocation, &[], Shape::BOOL));
        }
        BuiltIn::HelperInvocation => return Ok(b.simple(LoadHelperInvocation, &[], Shape::BOOL)),
        BuiltIn::SubgroupEqMask => return Ok(b.simple(LoadSubgroupEqMask, &[], shape)),
        BuiltIn::SubgroupGeMask => return Ok(b.simple(LoadSubgroupGeMask, &[], shape)),
        BuiltIn::SubgroupGtMask => return Ok(b.simple(LoadSubgroupGtMask, &[], shape)),
        BuiltIn::SubgroupLeMask => return Ok(b.simple(LoadSubgroupLeMask, &[], shape)),
        BuiltIn::SubgroupLtMask => return Ok(b.simple(LoadSubgroupLtMask, &[], shape)),
        BuiltIn::VertexId | BuiltIn::VertexIndex => (LoadVertexId, 1),
        BuiltIn::InstanceId => (LoadInstanceId, 1),
        BuiltIn::BaseVertex => (LoadBaseVertex, 1),
        BuiltIn::BaseInstance => (LoadBaseInstance, 1),
        BuiltIn::DrawIndex => (LoadDrawId, 1),
        BuiltIn::ViewIndex => (LoadViewIndex, 1),
        BuiltIn::PrimitiveId => (LoadPrimitiveId, 1),
        BuiltIn::InvocationId => (LoadInvocationId, 1),
        BuiltIn::PatchVertices => (LoadPatchVerticesIn, 1),
        BuiltIn::TessCoord => (LoadTessCoord, 3),
        BuiltIn::FragCoord => (LoadFragCoord, 4),
        BuiltIn::PointCoord => (LoadPointCoord, 2),
        BuiltIn::SampleId => (LoadSampleId, 1),
        BuiltIn::SamplePosition => (LoadSamplePos, 2),
        BuiltIn::SampleMask => (LoadSampleMaskIn, 1),
        BuiltIn::ShadingRateKHR => (LoadFragShadingRate, 1),
        BuiltIn::LocalInvocationId => (LoadLocalInvocationId, 3),
        BuiltIn::LocalInvocationIndex => (LoadLocalInvocationIndex, 1),
        BuiltIn::GlobalInvocationId => (LoadGlobalInvocationId, 3),
        BuiltIn::WorkgroupId => (LoadWorkgroupId, 3),
        BuiltIn::NumWorkgroups => (LoadNumWorkgroups, 3),
        BuiltIn::WorkgroupSize => (LoadWorkgroupSize, 3),
        BuiltIn::SubgroupSize => (LoadSubgroupSize, 1),
        BuiltIn::SubgroupLocalInvocationId => (LoadSubgroupInvocation, 1),
        BuiltIn::SubgroupId => (LoadSubgroupId, 1),
        BuiltIn::NumSubgroups => (LoadNumSubgroups, 1),
        _ => return Err(Diagnostic::error(format!("the built-in {built_in:?} is not supported"))),
    };
    // HLSL may declare fewer components than the value has.
    let value = b.simple(intrinsic, &[], Shape::new(components, 32));
    Ok(value.first(shape.components.min(components)))
}
