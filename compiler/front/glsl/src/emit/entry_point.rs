//! The entry point and its execution modes.

use core_pipeline::Stage;
use rspirv::dr::Operand;
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode as Mode, ExecutionModel,
    MemoryModel, Op, Word,
};

use super::Emitter;
use super::module::{Section, ids, literal};
use crate::hir::Variable;
use crate::qualifiers::{Key, Value};
use crate::scalar::Scalar;
use crate::types::Type;

impl Emitter<'_> {
    pub(super) fn entry_point(&mut self, main: Word) {
        let (model, capability) = match self.shader.stage {
            Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
            Stage::TessControl => (ExecutionModel::TessellationControl, Capability::Tessellation),
            Stage::TessEval => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
            Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
            Stage::Fragment => (ExecutionModel::Fragment, Capability::Shader),
            Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
            stage => unreachable!("GLSL has no {stage} stage"),
        };
        self.module.require(capability);
        let has_addresses = self.module.has(Capability::PhysicalStorageBufferAddresses);
        let addressing = if has_addresses {
            AddressingModel::PhysicalStorageBuffer64
        } else {
            AddressingModel::Logical
        };
        self.module.state(
            Section::Preamble,
            Op::MemoryModel,
            vec![addressing.into(), MemoryModel::GLSL450.into()],
        );
        let operands =
            [vec![model.into(), Operand::IdRef(main), "main".into()], ids(&self.cache.interface)]
                .concat();
        self.module.state(Section::Preamble, Op::EntryPoint, operands);
        for (mode, values) in self.execution_modes() {
            self.require_for_mode(mode);
            let operands = [Operand::IdRef(main), mode.into()]
                .into_iter()
                .chain(values.into_iter().map(literal));
            self.module.state(Section::Preamble, Op::ExecutionMode, operands.collect());
        }
        self.specialise_workgroup_size();
    }

    fn require_for_mode(&mut self, mode: Mode) {
        match mode {
            Mode::PostDepthCoverage => self.module.require(Capability::SampleMaskPostDepthCoverage),
            Mode::MaximallyReconvergesKHR => self.module.extension("SPV_KHR_maximal_reconvergence"),
            Mode::SubgroupUniformControlFlowKHR => {
                self.module.extension("SPV_KHR_subgroup_uniform_control_flow")
            }
            _ => {}
        }
    }

    fn execution_modes(&self) -> Vec<(Mode, Vec<u32>)> {
        let (inputs, outputs) = (&self.shader.input_layout, &self.shader.output_layout);
        let builtins = || {
            self.shader
                .globals
                .iter()
                .map(|&id| &self.program[id])
                .filter(|variable| variable.builtin.is_some())
        };
        let settings = inputs
            .settings
            .iter()
            .chain(builtins().flat_map(|variable| &variable.qualifiers.layout.settings));
        let mut flags: Vec<Mode> = settings
            .filter_map(
                |setting| if let Value::Mode(mode) = setting.value { Some(mode) } else { None },
            )
            .collect();
        flags.extend(
            outputs
                .mode(Key::Primitive)
                .map(|mode| if mode == Mode::InputPoints { Mode::OutputPoints } else { mode }),
        );
        flags.extend(&self.shader.modes);
        flags.extend(self.module.has(Capability::TransformFeedback).then_some(Mode::Xfb));
        let writes = |builtin| {
            builtins().any(|variable: &Variable| {
                variable.is_used && variable.builtin.is_some_and(|it| it.is(builtin))
            })
        };
        let mut modes = Vec::new();
        match self.shader.stage {
            Stage::TessControl => {
                modes.push((Mode::OutputVertices, Vec::from_iter(outputs.number(Key::Vertices))))
            }
            Stage::TessEval => {
                flags.extend((!inputs.has(Key::Spacing)).then_some(Mode::SpacingEqual));
                flags.extend((!inputs.has(Key::Winding)).then_some(Mode::VertexOrderCcw));
            }
            Stage::Geometry => {
                modes.push((Mode::Invocations, vec![inputs.number(Key::Invocations).unwrap_or(1)]));
                modes
                    .push((Mode::OutputVertices, Vec::from_iter(outputs.number(Key::MaxVertices))));
            }
            Stage::Fragment => {
                let is_upper_left =
                    self.shader.language.is_vulkan() || flags.contains(&Mode::OriginUpperLeft);
                flags.push(if is_upper_left {
                    Mode::OriginUpperLeft
                } else {
                    Mode::OriginLowerLeft
                });
                flags
                    .extend(inputs.has(Key::PostDepthCoverage).then_some(Mode::EarlyFragmentTests));
                flags.extend(writes(BuiltIn::FragDepth).then_some(Mode::DepthReplacing));
                flags.extend(
                    writes(BuiltIn::FragStencilRefEXT).then_some(Mode::StencilRefReplacingEXT),
                );
            }
            Stage::Compute => modes.push((
                Mode::LocalSize,
                (0..3).map(|axis| inputs.number(Key::LocalSize(axis)).unwrap_or(1)).collect(),
            )),
            _ => {}
        }
        flags.into_iter().map(|mode| (mode, Vec::new())).chain(modes).collect()
    }

    fn specialise_workgroup_size(&mut self) {
        let layout = &self.shader.input_layout;
        if !(0..3).any(|axis| layout.has(Key::LocalSizeId(axis))) {
            return;
        }
        let sizes = [0, 1, 2].map(|axis| {
            match (
                layout.number(Key::LocalSize(axis)).unwrap_or(1),
                layout.number(Key::LocalSizeId(axis)),
            ) {
                (size, Some(constant_id)) => {
                    self.specialisation_constant(Scalar::Uint, size.into(), constant_id)
                }
                (size, None) => self.uint(size),
            }
        });
        let ty = self.type_id(&Type::vector(Scalar::Uint, 3));
        let id =
            self.module.define(Section::Globals, Op::SpecConstantComposite, Some(ty), ids(&sizes));
        self.module.decorate(id.into(), Decoration::BuiltIn, Some(BuiltIn::WorkgroupSize.into()));
    }
}
