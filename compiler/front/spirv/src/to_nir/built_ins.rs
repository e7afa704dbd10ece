//! Built-in variables: each is an input or output in a fixed slot, or a system value.

use core_pipeline::{Slot, Stage};
use core_source::Diagnostic;
use nir::{
    AluOp, Builder, DerivativeGroup, Indices, Info, Interpolation, Intrinsic, Mode, Sampling,
    Shape, Src, Type, Variable,
};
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
            || matches!(amd_weights(self.built_in), Some((Sampling::Sample, _)))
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

/// AMD's built-ins have the weights of the second and third vertex, and say in their names where
/// those are taken.
fn amd_weights(built_in: BuiltIn) -> Option<(Sampling, Interpolation)> {
    use Interpolation::{Noperspective, Smooth};
    Some(match built_in {
        BuiltIn::BaryCoordSmoothAMD => (Sampling::Center, Smooth),
        BuiltIn::BaryCoordSmoothCentroidAMD => (Sampling::Centroid, Smooth),
        BuiltIn::BaryCoordSmoothSampleAMD => (Sampling::Sample, Smooth),
        BuiltIn::BaryCoordNoPerspAMD => (Sampling::Center, Noperspective),
        BuiltIn::BaryCoordNoPerspCentroidAMD => (Sampling::Centroid, Noperspective),
        BuiltIn::BaryCoordNoPerspSampleAMD => (Sampling::Sample, Noperspective),
        _ => return None,
    })
}

/// Those two weights over w, and 1 over w. Unlike the weights, all three are linear on the screen.
fn load_pull_model(b: &mut Builder) -> Src {
    let weights = load_barycentric_coord(b, Sampling::Center, Interpolation::Smooth);
    let inverse_w = b.simple(Intrinsic::LoadFragCoord, &[], Shape::new(4, 32)).channel(3);
    let over_w = b.fmul(weights.select(&[1, 2]), inverse_w);
    b.vec(&[over_w.channel(0), over_w.channel(1), inverse_w])
}

/// The hardware deals a workgroup out to lanes row by row. For each four lanes to be a square of
/// invocations instead, the shader gives them other ids: row by row *of squares*.
fn load_id_in_squares(b: &mut Builder, size: [u32; 3], built_in: BuiltIn) -> Src {
    let [width, height, _] = size;
    let lane = b.simple(Intrinsic::LoadLocalInvocationIndex, &[], Shape::WORD);
    let square = b.alu_imm(AluOp::Ushr, lane, 2);
    let square_x = b.alu_imm(AluOp::Umod, square, (width / 2).into());
    let row = b.alu_imm(AluOp::Udiv, square, (width / 2).into());
    let square_y = b.alu_imm(AluOp::Umod, row, (height / 2).into());
    let z = b.alu_imm(AluOp::Udiv, row, (height / 2).into());

    // The lane's lowest bit is its column in the square, and the next its row.
    let [x, y] = [(square_x, 0), (square_y, 1)].map(|(square, bit)| {
        let shifted = b.alu_imm(AluOp::Ushr, lane, bit);
        let within = b.alu_imm(AluOp::Iand, shifted, 1);
        let corner = b.alu_imm(AluOp::Ishl, square, 1);
        b.iadd(corner, within)
    });
    let id = b.vec(&[x, y, z]);
    match built_in {
        BuiltIn::LocalInvocationIndex => {
            let strides = b.constant(&[1, width.into(), u64::from(width) * u64::from(height)], 32);
            let parts = b.imul(id, strides);
            let in_layer = b.iadd(parts.channel(0), parts.channel(1));
            b.iadd(in_layer, parts.channel(2))
        }
        BuiltIn::GlobalInvocationId => {
            let group = b.simple(Intrinsic::LoadWorkgroupId, &[], Shape::new(3, 32));
            let size = b.constant(&size.map(u64::from), 32);
            let first = b.imul(group, size);
            b.iadd(first, id)
        }
        _ => id,
    }
}

/// Only a value that `is_volatile` may change while the shader runs.
pub fn load_system_value(
    b: &mut Builder,
    info: &Info,
    value: &SystemValue,
    is_volatile: bool,
) -> Result<Src> {
    use Intrinsic::*;
    let built_in = value.built_in;
    let shape = value.ty.without_arrays().shape().unwrap_or(Shape::WORD);
    if let Some((sampling, interpolation)) = amd_weights(built_in) {
        return Ok(load_barycentric_coord(b, sampling, interpolation).select(&[1, 2]));
    }
    let (intrinsic, components) = match built_in {
        BuiltIn::LocalInvocationId
        | BuiltIn::LocalInvocationIndex
        | BuiltIn::GlobalInvocationId
            if info.derivative_group == Some(DerivativeGroup::Quads) =>
        {
            let id = load_id_in_squares(b, info.workgroup_size.unwrap_or([1; 3]), built_in);
            return Ok(id.first(shape.components.min(id.components)));
        }
        BuiltIn::BaryCoordPullModelAMD => return Ok(load_pull_model(b)),
        BuiltIn::FullyCoveredEXT => return Ok(b.simple(LoadFullyCovered, &[], Shape::BOOL)),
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
