//! The instructions that introduce the module: its memory model, entry point and execution modes.
//! They are written last, when it is known which variables and capabilities the code has used.

use core_pipeline::Stage;
use rspirv::dr::Operand;
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel,
    Op, Word,
};

use super::Lowering;
use super::module::{Section, ids, literal};
use crate::{Scalar, Type};

impl Lowering<'_> {
    pub(super) fn entry_point(&mut self, main: Word) {
        let (model, capability) = match self.entry.stage {
            Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
            Stage::TessControl => (ExecutionModel::TessellationControl, Capability::Tessellation),
            Stage::TessEval => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
            Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
            Stage::Task => (ExecutionModel::TaskEXT, Capability::MeshShadingEXT),
            Stage::Mesh => (ExecutionModel::MeshEXT, Capability::MeshShadingEXT),
            Stage::Fragment => (ExecutionModel::Fragment, Capability::Shader),
            Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
            stage => unreachable!("no front end has a {stage} stage"),
        };
        self.module.require(capability);
        self.memory_model();
        let mut operands = vec![model.into(), Operand::IdRef(main), "main".into()];
        operands.extend(ids(if self.needs_1_4() { &self.globals } else { &self.interface }));
        self.module.state(Section::Preamble, Op::EntryPoint, operands);
        for (mode, values) in &self.entry.modes {
            self.execution_mode(main, *mode, values);
        }
        self.inline_modes(main);
        if let Some(mode) = self.default_interlock() {
            self.execution_mode(main, mode, &[]);
        }
        if let Some(language) = self.entry.language {
            self.module.state(Section::Preamble, Op::Source, vec![language.into(), literal(0)]);
        }
        self.specialise_workgroup_size();
    }

    /// Mesh shading and blocks of shared memory are defined for SPIR-V 1.4 and later.
    pub(super) fn needs_1_4(&self) -> bool {
        self.module.has(Capability::MeshShadingEXT)
            || self.module.has(Capability::WorkgroupMemoryExplicitLayoutKHR)
    }

    fn memory_model(&mut self) {
        let addressing = if self.module.has(Capability::PhysicalStorageBufferAddresses) {
            AddressingModel::PhysicalStorageBuffer64
        } else {
            AddressingModel::Logical
        };
        let mut model = MemoryModel::GLSL450;
        if self.program.uses_memory_model {
            self.module.require(Capability::VulkanMemoryModel);
            model = MemoryModel::Vulkan;
        }
        let operands = vec![addressing.into(), model.into()];
        self.module.state(Section::Preamble, Op::MemoryModel, operands);
    }

    fn execution_mode(&mut self, main: Word, mode: ExecutionMode, values: &[u32]) {
        self.require_for_mode(mode);
        let mut operands = vec![Operand::IdRef(main), mode.into()];
        operands.extend(values.iter().copied().map(literal));
        self.module.state(Section::Preamble, Op::ExecutionMode, operands);
    }

    /// A constant that is decorated `WorkgroupSize` overrides the mode `LocalSize`.
    fn specialise_workgroup_size(&mut self) {
        let axes = self.entry.workgroup;
        if axes.iter().all(|axis| axis.constant_id.is_none()) {
            return;
        }
        let sizes = axes.map(|axis| match axis.constant_id {
            Some(id) => self.specialisation_constant(Scalar::Uint, axis.size.into(), id),
            None => self.uint(axis.size),
        });
        let ty = self.type_id(&Type::vector(Scalar::Uint, 3));
        let size =
            self.module.define(Section::Globals, Op::SpecConstantComposite, Some(ty), ids(&sizes));
        self.module.decorate_with(size, Decoration::BuiltIn, BuiltIn::WorkgroupSize.into());
    }
}
