//! Gathers the instructions of a SPIR-V module by section, each with its source span.

use core_pipeline::Stage;
use core_source::{Span, SpirvModule};
use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::spirv::{Capability, Decoration, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

/// In the order of the binary.
#[derive(Clone, Copy)]
pub enum Section {
    Capabilities,
    Extensions,
    Imports,
    Preamble,
    Names,
    Decorations,
    Globals,
    Functions,
    /// The current function's variables, which must come before its code.
    Locals,
    Code,
}

/// The capabilities that need an extension in the SPIR-V versions that we write.
const EXTENSIONS: [(Capability, &str); 19] = [
    (Capability::AtomicFloat32AddEXT, "SPV_EXT_shader_atomic_float_add"),
    (Capability::AtomicFloat32MinMaxEXT, "SPV_EXT_shader_atomic_float_min_max"),
    (Capability::FragmentBarycentricKHR, "SPV_KHR_fragment_shader_barycentric"),
    (Capability::FragmentShadingRateKHR, "SPV_KHR_fragment_shading_rate"),
    (Capability::SubgroupVoteKHR, "SPV_KHR_subgroup_vote"),
    (Capability::DrawParameters, "SPV_KHR_shader_draw_parameters"),
    (Capability::DeviceGroup, "SPV_KHR_device_group"),
    (Capability::SampleMaskPostDepthCoverage, "SPV_KHR_post_depth_coverage"),
    (Capability::MultiView, "SPV_KHR_multiview"),
    (Capability::ShaderViewportIndexLayerEXT, "SPV_EXT_shader_viewport_index_layer"),
    (Capability::StencilExportEXT, "SPV_EXT_shader_stencil_export"),
    (Capability::DemoteToHelperInvocation, "SPV_EXT_demote_to_helper_invocation"),
    (Capability::ShaderNonUniform, "SPV_EXT_descriptor_indexing"),
    (Capability::RuntimeDescriptorArray, "SPV_EXT_descriptor_indexing"),
    (Capability::PhysicalStorageBufferAddresses, "SPV_KHR_physical_storage_buffer"),
    (Capability::AtomicStorageOps, "SPV_KHR_shader_atomic_counter_ops"),
    (Capability::StorageBuffer16BitAccess, "SPV_KHR_16bit_storage"),
    (Capability::StorageBuffer8BitAccess, "SPV_KHR_8bit_storage"),
    (Capability::StorageInputOutput16, "SPV_KHR_16bit_storage"),
];

/// Instructions as words, and a span for each.
#[derive(Default)]
struct Assembled {
    words: Vec<Word>,
    spans: Vec<Option<Span>>,
}

impl Assembled {
    fn append(&mut self, other: Assembled) {
        self.words.extend(other.words);
        self.spans.extend(other.spans);
    }
}

#[derive(Default)]
pub struct Module {
    sections: [Assembled; 10],
    last_id: Word,
    /// Types and constants, which SPIR-V wants declared once.
    unique: FxHashMap<Vec<Word>, Word>,
    /// The words of the one that was last looked for.
    key: Vec<Word>,
    unique_ids: FxHashSet<Word>,
    /// Capabilities, extensions and decorations, which need no repeating.
    stated: FxHashSet<Instruction>,
    /// What the next instructions are made for.
    pub span: Option<Span>,
    pub instruction_count: usize,
}

pub fn ids(words: &[Word]) -> Vec<Operand> {
    words.iter().map(|&word| Operand::IdRef(word)).collect()
}

pub fn literal(value: u32) -> Operand {
    Operand::LiteralBit32(value)
}

impl Module {
    pub fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    pub fn push(
        &mut self,
        section: Section,
        op: Op,
        ty: Option<Word>,
        id: Option<Word>,
        operands: Vec<Operand>,
    ) {
        let has_span = matches!(section, Section::Functions | Section::Locals | Section::Code)
            || matches!(op, Op::Variable | Op::SpecConstant | Op::SpecConstantOp);
        self.instruction_count += 1 + operands.len() / 8;
        let section = &mut self.sections[section as usize];
        Instruction::new(op, ty, id, operands).assemble_into(&mut section.words);
        section.spans.push(self.span.filter(|_| has_span));
    }

    /// An instruction with a new result id.
    pub fn define(
        &mut self,
        section: Section,
        op: Op,
        ty: Option<Word>,
        operands: Vec<Operand>,
    ) -> Word {
        let id = self.id();
        self.push(section, op, ty, Some(id), operands);
        id
    }

    /// A type or a constant, which is made only if there is none like it.
    pub fn intern(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let wanted = Instruction::new(op, ty, None, operands);
        self.key.clear();
        wanted.assemble_into(&mut self.key);
        if let Some(&id) = self.unique.get(&self.key) {
            return id;
        }
        let id = self.define(Section::Globals, op, ty, wanted.operands);
        self.unique.insert(self.key.clone(), id);
        self.unique_ids.insert(id);
        id
    }

    pub fn is_constant(&self, id: Word) -> bool {
        self.unique_ids.contains(&id)
    }

    /// Says something once, and tells whether it was new.
    pub fn state(&mut self, section: Section, op: Op, operands: Vec<Operand>) -> bool {
        let is_new = self.stated.insert(Instruction::new(op, None, None, operands.clone()));
        if is_new {
            self.push(section, op, None, None, operands);
        }
        is_new
    }

    pub fn require(&mut self, capability: Capability) {
        if self.state(Section::Capabilities, Op::Capability, vec![capability.into()]) {
            EXTENSIONS
                .iter()
                .filter(|row| row.0 == capability)
                .for_each(|row| self.extension(row.1));
        }
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.stated.contains(&Instruction::new(Op::Capability, None, None, vec![capability.into()]))
    }

    pub fn extension(&mut self, name: &str) {
        self.state(Section::Extensions, Op::Extension, vec![name.into()]);
    }

    pub fn name(&mut self, target: Target, name: &str) {
        let op = if target.member.is_some() { Op::MemberName } else { Op::Name };
        self.push(Section::Names, op, None, None, target.operands([name.into()]));
    }

    /// Says what SPIR-V has no decoration for, in a way that drivers ignore.
    pub fn add_semantic(&mut self, id: Word, semantic: &str) {
        self.extension("SPV_GOOGLE_hlsl_functionality1");
        let operands = vec![Operand::IdRef(id), Decoration::UserSemantic.into(), semantic.into()];
        self.state(Section::Decorations, Op::DecorateString, operands);
    }

    pub fn decorate(&mut self, target: Target, decoration: Decoration, value: Option<Operand>) {
        let op = if target.member.is_some() { Op::MemberDecorate } else { Op::Decorate };
        self.state(
            Section::Decorations,
            op,
            target.operands([decoration.into()].into_iter().chain(value)),
        );
    }

    pub fn end_function(&mut self) {
        for section in [Section::Locals, Section::Code] {
            let instructions = std::mem::take(&mut self.sections[section as usize]);
            self.sections[Section::Functions as usize].append(instructions);
        }
        self.push(Section::Functions, Op::FunctionEnd, None, None, Vec::new());
    }

    pub fn finish(self, minor_version: u8, stage: Stage) -> SpirvModule {
        let mut header = ModuleHeader::new(self.last_id + 1);
        header.set_version(1, minor_version);
        let mut all = Assembled { words: header.assemble(), spans: Vec::new() };
        self.sections.into_iter().for_each(|section| all.append(section));
        SpirvModule { words: all.words, spans: all.spans, stage: Some(stage) }
    }
}

/// What a name or a decoration is attached to.
#[derive(Clone, Copy)]
pub struct Target {
    pub id: Word,
    pub member: Option<u32>,
}

impl Target {
    fn operands(self, rest: impl IntoIterator<Item = Operand>) -> Vec<Operand> {
        [Operand::IdRef(self.id)].into_iter().chain(self.member.map(literal)).chain(rest).collect()
    }
}

impl From<Word> for Target {
    fn from(id: Word) -> Target {
        Target { id, member: None }
    }
}
