//! The built-in functions and execution modes that expose a feature of the hardware: clocks,
//! fragment interlock, quads outside fragment shaders, and AMD's instruction sets.

use core_pipeline::Stage;
use features::AmdInstruction;
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, ExecutionMode, Op, Scope, Word};

use super::module::{Section, ids};
use super::{Lowering, NO_VALUE};
use crate::Type;

impl Lowering<'_> {
    /// Whether the stage's lanes come in fours, between which derivatives are taken.
    pub(super) fn has_quads(&self) -> bool {
        use ExecutionMode::{DerivativeGroupLinearKHR, DerivativeGroupQuadsKHR};
        let mut modes = self.entry.modes.iter();
        self.entry.stage == Stage::Fragment
            || modes.any(|(mode, _)| {
                matches!(*mode, DerivativeGroupLinearKHR | DerivativeGroupQuadsKHR)
            })
    }

    pub(super) fn amd(&mut self, op: AmdInstruction, result: &Type, values: &[Word]) -> Word {
        let (name, number) = op.encoding();
        let module = &mut self.module;
        module.extension(name);
        let import = || module.define(Section::Imports, Op::ExtInstImport, None, vec![name.into()]);
        let set = *self.cache.instruction_sets.entry(name).or_insert_with(import);

        let mut operands = vec![Operand::IdRef(set), Operand::LiteralExtInstInteger(number)];
        operands.extend(ids(values));
        let ty = self.type_id(result);
        self.instruction(Op::ExtInst, ty, operands)
    }

    pub(super) fn clock(&mut self, scope: Scope, result: &Type) -> Word {
        self.module.require(Capability::ShaderClockKHR);
        let scope = self.uint(scope as u32);
        self.op(Op::ReadClockKHR, result, &[scope])
    }

    pub(super) fn interlock(&mut self, op: Op) -> Word {
        self.cache.has_interlock = true;
        self.effect(op, Vec::new());
        NO_VALUE
    }

    /// The mode that an interlock has if the source names none.
    pub(super) fn default_interlock(&self) -> Option<ExecutionMode> {
        let is_declared = self.module.has(Capability::FragmentShaderPixelInterlockEXT)
            || self.module.has(Capability::FragmentShaderSampleInterlockEXT);
        let is_needed = self.cache.has_interlock && !is_declared;
        is_needed.then_some(ExecutionMode::PixelInterlockOrderedEXT)
    }

    /// Declares the capability or the extension that a mode needs.
    pub(super) fn require_for_mode(&mut self, mode: ExecutionMode) {
        use ExecutionMode::*;
        let module = &mut self.module;
        match mode {
            PostDepthCoverage => module.require(Capability::SampleMaskPostDepthCoverage),
            PixelInterlockOrderedEXT | PixelInterlockUnorderedEXT => {
                module.require(Capability::FragmentShaderPixelInterlockEXT);
            }
            SampleInterlockOrderedEXT | SampleInterlockUnorderedEXT => {
                module.require(Capability::FragmentShaderSampleInterlockEXT);
            }
            RequireFullQuadsKHR | QuadDerivativesKHR => module.require(Capability::QuadControlKHR),
            DerivativeGroupLinearKHR => module.require(Capability::ComputeDerivativeGroupLinearKHR),
            DerivativeGroupQuadsKHR => module.require(Capability::ComputeDerivativeGroupQuadsKHR),
            MaximallyReconvergesKHR => module.extension("SPV_KHR_maximal_reconvergence"),
            SubgroupUniformControlFlowKHR => {
                module.extension("SPV_KHR_subgroup_uniform_control_flow");
            }
            EarlyAndLateFragmentTestsAMD => {
                module.extension("SPV_AMD_shader_early_and_late_fragment_tests");
            }
            StencilRefUnchangedFrontAMD
            | StencilRefGreaterFrontAMD
            | StencilRefLessFrontAMD
            | StencilRefUnchangedBackAMD
            | StencilRefGreaterBackAMD
            | StencilRefLessBackAMD => {
                module.extension("SPV_AMD_shader_early_and_late_fragment_tests");
                module.require(Capability::StencilExportEXT);
            }
            _ => {}
        }
    }
}
