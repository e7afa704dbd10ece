//! Capabilities, entry points and execution modes.

use core_pipeline::Stage;
use core_source::Diagnostic;
use nir::{DepthLayout, Primitive, TessDomain, TessSpacing};
use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op};

use super::Translator;
use super::annotations::MODES_WITHOUT_EFFECT;
use crate::Result;
use crate::module::{Inst, Module};
use crate::reflect::stage_of;

#[rustfmt::skip]
const SUPPORTED: &[Capability] = {
    use Capability::*;
    &[
        Matrix, Shader, Geometry, Tessellation, TessellationPointSize, GeometryPointSize, GeometryStreams,
        ClipDistance, CullDistance, MultiViewport, ShaderLayer, ShaderViewportIndex, ShaderViewportIndexLayerEXT,
        MultiView, DeviceGroup, DrawParameters, TransformFeedback, SampleRateShading, InterpolationFunction,
        DerivativeControl, DemoteToHelperInvocation, StencilExportEXT, SampleMaskPostDepthCoverage,
        FragmentBarycentricKHR, FragmentShadingRateKHR,
        Float16, Int8, Int16, Int64, Int64Atomics, StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess,
        StoragePushConstant16, StorageInputOutput16, StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess,
        StoragePushConstant8, PhysicalStorageBufferAddresses, VulkanMemoryModel, VulkanMemoryModelDeviceScope,
        VariablePointers, VariablePointersStorageBuffer, AtomicStorage, AtomicStorageOps, AtomicFloat32AddEXT,
        AtomicFloat32MinMaxEXT, ExpectAssumeKHR,
        Sampled1D, Image1D, SampledRect, ImageRect, SampledBuffer, ImageBuffer, SampledCubeArray, ImageCubeArray,
        ImageMSArray, StorageImageMultisample, InputAttachment, ImageQuery, ImageGatherExtended, MinLod,
        SparseResidency, StorageImageExtendedFormats, StorageImageReadWithoutFormat, StorageImageWriteWithoutFormat,
        UniformBufferArrayDynamicIndexing, SampledImageArrayDynamicIndexing, StorageBufferArrayDynamicIndexing,
        StorageImageArrayDynamicIndexing, InputAttachmentArrayDynamicIndexing, UniformTexelBufferArrayDynamicIndexing,
        StorageTexelBufferArrayDynamicIndexing, ShaderNonUniform, RuntimeDescriptorArray,
        UniformBufferArrayNonUniformIndexing, SampledImageArrayNonUniformIndexing,
        StorageBufferArrayNonUniformIndexing, StorageImageArrayNonUniformIndexing,
        InputAttachmentArrayNonUniformIndexing, UniformTexelBufferArrayNonUniformIndexing,
        StorageTexelBufferArrayNonUniformIndexing,
        GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot,
        GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformQuad,
        SubgroupBallotKHR, SubgroupVoteKHR,
    ]
};

pub fn check_capabilities(module: &Module) -> Result<()> {
    for inst in module.declared(Op::Capability) {
        let name = match Capability::from_u32(inst.arg(0)) {
            Some(capability) if SUPPORTED.contains(&capability) => continue,
            Some(capability) => format!("{capability:?}"),
            None => inst.arg(0).to_string(),
        };
        return Err(inst.error(format!("the SPIR-V capability {name} is not supported")));
    }
    Ok(())
}

pub fn choose_entry_point<'a>(
    module: &Module<'a>,
    name: Option<&str>,
    expected: Option<Stage>,
) -> Result<(Inst<'a>, Stage)> {
    let all: Vec<Inst> = module.declared(Op::EntryPoint).copied().collect();
    let names =
        || all.iter().map(|inst| format!("`{}`", inst.string(2).0)).collect::<Vec<_>>().join(", ");
    let mut fitting: Vec<Inst> = all
        .iter()
        .filter(|inst| name.is_none_or(|name| inst.string(2).0 == name))
        .copied()
        .collect();
    if expected.is_some() && fitting.iter().any(|inst| stage_of(inst.arg(0)) == expected) {
        fitting.retain(|inst| stage_of(inst.arg(0)) == expected);
    }
    let entry_point = match (&fitting[..], name) {
        (&[only], _) => only,
        ([], Some(name)) => {
            return Err(Diagnostic::error(format!(
                "no entry point is `{name}`; there are {}",
                names()
            )));
        }
        ([], None) => return Err(Diagnostic::error("the module has no entry point")),
        ([first, ..], _) => {
            let error = first.error(format!("the module has several entry points: {}", names()));
            return Err(error.with_help(
                "pick one; on the command line with --entry, or with --stage if they share a name",
            ));
        }
    };
    let Some(stage) = stage_of(entry_point.arg(0)) else {
        let model = ExecutionModel::from_u32(entry_point.arg(0));
        let model = model.map_or(entry_point.arg(0).to_string(), |model| format!("{model:?}"));
        return Err(entry_point.error(format!("the execution model {model} is not supported")));
    };
    match expected.filter(|&expected| expected != stage) {
        Some(expected) => Err(entry_point.error(format!(
            "a {} shader was expected, but the entry point is a {} shader",
            expected.long_name(),
            stage.long_name()
        ))),
        None => Ok((entry_point, stage)),
    }
}

impl Translator<'_, '_> {
    pub(super) fn apply_execution_modes(&mut self, entry_point: Inst) -> Result<()> {
        let module = self.module;
        for inst in module.declared(Op::ExecutionMode).chain(module.declared(Op::ExecutionModeId)) {
            if inst.arg(0) == entry_point.arg(1) {
                self.apply_execution_mode(inst).map_err(|error| error.at(inst.span))?;
            }
        }
        // A constant decorated as the workgroup size overrides the mode.
        let is_size = |inst: &&Inst| {
            module.decoration((inst.result, None), Decoration::BuiltIn)
                == Some(BuiltIn::WorkgroupSize as u32)
        };
        let constants = module
            .declared(Op::ConstantComposite)
            .chain(module.declared(Op::SpecConstantComposite));
        if let Some(size) =
            constants.filter(is_size).last().filter(|_| self.shader.stage() == Stage::Compute)
        {
            self.shader.info.workgroup_size = Some(self.three_integers(size.args)?);
        }
        if self.shader.info.workgroup_size.is_some_and(|size| size.contains(&0)) {
            return Err(entry_point.error("the workgroup size has a side of 0"));
        }
        Ok(())
    }

    pub(super) fn has_mode(&self, mode: ExecutionMode) -> bool {
        let mut modes = self.module.declared(Op::ExecutionMode);
        modes.any(|inst| inst.arg(0) == self.entry_function && inst.arg(1) == mode as u32)
    }

    pub(super) fn has_capability(&self, capability: Capability) -> bool {
        self.module.declared(Op::Capability).any(|inst| inst.arg(0) == capability as u32)
    }

    fn three_integers(&self, ids: &[u32]) -> Result<[u32; 3]> {
        let &[x, y, z] = ids else {
            return Err(Diagnostic::error("a workgroup size needs three numbers"));
        };
        Ok([self.integer(x)?, self.integer(y)?, self.integer(z)?])
    }

    /// Maximal reconvergence keeps a demoted lane running, where we stop it unless a derivative needs it.
    fn subgroup_can_see_demotion(&self) -> bool {
        let mut insts = self.module.insts.iter();
        let demotes = insts.any(|inst| inst.op == Op::DemoteToHelperInvocation);
        demotes
            && self
                .module
                .insts
                .iter()
                .any(|inst| inst.grammar.opname.starts_with("GroupNonUniform"))
    }

    fn apply_execution_mode(&mut self, inst: &Inst) -> Result<()> {
        use ExecutionMode::*;
        let mode = ExecutionMode::from_u32(inst.arg(1))
            .ok_or_else(|| inst.error("unknown execution mode"))?;
        if mode == LocalSizeId {
            self.shader.info.workgroup_size = Some(self.three_integers(inst.args_from(2))?);
            return Ok(());
        }
        if mode == MaximallyReconvergesKHR && self.subgroup_can_see_demotion() {
            let message = "the execution mode MaximallyReconvergesKHR is not supported together with both demotion and \
                subgroup operations";
            return Err(inst.error(message));
        }
        let info = &mut self.shader.info;
        let is_geometry = info.stage == Stage::Geometry;
        match mode {
            LocalSize => info.workgroup_size = Some([inst.arg(2), inst.arg(3), inst.arg(4)]),
            OriginUpperLeft => info.fragment.origin_upper_left = true,
            PixelCenterInteger => info.fragment.pixel_center_integer = true,
            EarlyFragmentTests => info.fragment.early_fragment_tests = true,
            PostDepthCoverage => info.fragment.post_depth_coverage = true,
            DepthGreater => info.fragment.depth_layout = DepthLayout::Greater,
            DepthLess => info.fragment.depth_layout = DepthLayout::Less,
            DepthUnchanged => info.fragment.depth_layout = DepthLayout::Unchanged,
            Invocations => info.geometry.invocations = inst.arg(2),
            InputPoints => info.geometry.input = Some(Primitive::Points),
            InputLines => info.geometry.input = Some(Primitive::Lines),
            InputLinesAdjacency => info.geometry.input = Some(Primitive::LinesAdjacency),
            Triangles if is_geometry => info.geometry.input = Some(Primitive::Triangles),
            InputTrianglesAdjacency => info.geometry.input = Some(Primitive::TrianglesAdjacency),
            OutputPoints => info.geometry.output = Some(Primitive::Points),
            OutputLineStrip => info.geometry.output = Some(Primitive::LineStrip),
            OutputTriangleStrip => info.geometry.output = Some(Primitive::TriangleStrip),
            OutputVertices if is_geometry => info.geometry.vertices_out = inst.arg(2),
            OutputVertices => info.tess.vertices_out = inst.arg(2),
            Triangles => info.tess.domain = Some(TessDomain::Triangles),
            Quads => info.tess.domain = Some(TessDomain::Quads),
            Isolines => info.tess.domain = Some(TessDomain::Isolines),
            SpacingEqual => info.tess.spacing = Some(TessSpacing::Equal),
            SpacingFractionalEven => info.tess.spacing = Some(TessSpacing::FractionalEven),
            SpacingFractionalOdd => info.tess.spacing = Some(TessSpacing::FractionalOdd),
            VertexOrderCw | VertexOrderCcw => info.tess.ccw = Some(mode == VertexOrderCcw),
            PointMode => info.tess.point_mode = true,
            _ if MODES_WITHOUT_EFFECT.contains(&mode) => {}
            _ => return Err(inst.error(format!("the execution mode {mode:?} is not supported"))),
        }
        Ok(())
    }
}
