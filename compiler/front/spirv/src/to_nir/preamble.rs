//! Capabilities, which say what a module needs, and execution modes, which say how its entry point
//! is run.

use core_pipeline::Stage;
use core_source::Diagnostic;
use nir::{DepthLayout, DerivativeGroup, Primitive, TessDomain, TessSpacing};
use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op};

use super::Translator;
use super::annotations::MODES_WITHOUT_EFFECT;
use crate::Result;
use crate::module::{Inst, Module};

pub fn check_capabilities(module: &Module) -> Result<()> {
    for inst in module.declared(Op::Capability) {
        let name = match Capability::from_u32(inst.arg(0)) {
            Some(capability) if features::is_supported(capability) => continue,
            Some(capability) => format!("{capability:?}"),
            None => inst.arg(0).to_string(),
        };
        return Err(inst.error(format!("the SPIR-V capability {name} is not supported")));
    }
    Ok(())
}

impl Translator<'_, '_> {
    pub(super) fn apply_execution_modes(&mut self) -> Result<()> {
        let module = self.module;
        for inst in module.declared(Op::ExecutionMode).chain(module.declared(Op::ExecutionModeId)) {
            if inst.arg(0) == self.entry_point.function() {
                self.apply_execution_mode(inst).map_err(|error| error.at(inst.span))?;
            }
        }
        // A constant decorated as the workgroup size overrides the mode.
        if self.shader.stage().has_workgroups()
            && let Some(size) = workgroup_size_constant(module)
        {
            self.shader.info.workgroup_size = Some(self.three_integers(size.args)?);
        }
        if self.shader.info.workgroup_size.is_some_and(|size| size.contains(&0)) {
            return Err(self.entry_point.0.error("the workgroup size has a side of 0"));
        }
        self.check_derivative_group()
    }

    pub(super) fn has_mode(&self, mode: ExecutionMode) -> bool {
        let wanted = [self.entry_point.function(), mode as u32];
        self.module.declared(Op::ExecutionMode).any(|inst| inst.first_args() == wanted)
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

    fn check_derivative_group(&self) -> Result<()> {
        let info = &self.shader.info;
        let [x, y, z] = info.workgroup_size.unwrap_or([1; 3]).map(u128::from);
        let rule = match info.derivative_group {
            Some(DerivativeGroup::Quads) if x % 2 != 0 || y % 2 != 0 => "an even width and height",
            Some(DerivativeGroup::Linear) if x * y * z % 4 != 0 => "a multiple of 4 invocations",
            _ => return Ok(()),
        };
        Err(self.entry_point.0.error(format!("for derivatives, the workgroup must have {rule}")))
    }

    /// Maximal reconvergence keeps a demoted lane running, where we would stop it unless a
    /// derivative needs it.
    fn subgroup_can_see_demotion(&self) -> bool {
        let insts = &self.module.insts;
        self.shader.stage() == Stage::Fragment
            && insts.iter().any(|inst| inst.op == Op::DemoteToHelperInvocation)
            && insts.iter().any(|inst| inst.grammar.opname.starts_with("GroupNonUniform"))
    }

    fn apply_execution_mode(&mut self, inst: &Inst) -> Result<()> {
        use ExecutionMode::*;
        let mode = ExecutionMode::from_u32(inst.arg(1))
            .ok_or_else(|| inst.error("unknown execution mode"))?;
        if self.apply_float_control(mode, inst)? {
            return Ok(());
        }
        if mode == LocalSizeId {
            self.shader.info.workgroup_size = Some(self.three_integers(inst.args_from(2))?);
            return Ok(());
        }
        if mode == MaximallyReconvergesKHR {
            self.shader.info.fragment.require_full_quads |= self.subgroup_can_see_demotion();
            return Ok(());
        }
        if self.apply_mesh_mode(mode, inst) {
            return Ok(());
        }
        let info = &mut self.shader.info;
        let is_geometry = info.stage == Stage::Geometry;
        match mode {
            LocalSize => info.workgroup_size = Some([inst.arg(2), inst.arg(3), inst.arg(4)]),
            OriginUpperLeft => info.fragment.origin_upper_left = true,
            PixelCenterInteger => info.fragment.pixel_center_integer = true,
            EarlyFragmentTests => info.fragment.early_fragment_tests = true,
            PostDepthCoverage => info.fragment.post_depth_coverage = true,
            RequireFullQuadsKHR => info.fragment.require_full_quads = true,
            DerivativeGroupQuadsKHR => info.derivative_group = Some(DerivativeGroup::Quads),
            DerivativeGroupLinearKHR => info.derivative_group = Some(DerivativeGroup::Linear),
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

fn workgroup_size_constant<'a>(module: &Module<'a>) -> Option<Inst<'a>> {
    let is_size = |inst: &&Inst| {
        let built_in = module.decoration((inst.result, None), Decoration::BuiltIn);
        built_in == Some(BuiltIn::WorkgroupSize as u32)
    };
    let constants = module.declared(Op::ConstantComposite);
    let spec_constants = module.declared(Op::SpecConstantComposite);
    constants.chain(spec_constants).filter(is_size).last().copied()
}
