//! Gathers the instructions of a SPIR-V module, each with its source span.
//!
//! SPIR-V fixes the order of a module's sections, while the lowering finds out what it needs as it
//! goes. So each section is a list of its own, and they are joined at the end.

use core_pipeline::Stage;
use core_source::{Span, SpirvModule};
use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::spirv::{Capability, Decoration, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};
use strum::EnumCount;

/// In the order of the binary.
#[derive(Clone, Copy, EnumCount)]
pub enum Section {
    Capabilities,
    Extensions,
    Imports,
    /// The memory model, the entry point, its modes and its language.
    Preamble,
    Names,
    Decorations,
    /// Types, constants and global variables.
    Globals,
    Functions,
    /// The current function's variables, which must come before its code.
    Locals,
    /// The current function's code.
    Code,
}

/// An instruction counts as one more against the limit for each this many operands.
const OPERANDS_PER_INSTRUCTION: usize = 8;

/// Instructions as words, and a span for each instruction.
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

/// What a name or a decoration is attached to: an id, or a member of a structure's type.
#[derive(Clone, Copy)]
pub struct Target {
    pub id: Word,
    pub member: Option<u32>,
}

impl Target {
    /// The operands that name this target, followed by `rest`.
    pub fn followed_by(self, rest: impl IntoIterator<Item = Operand>) -> Vec<Operand> {
        let mut operands = vec![Operand::IdRef(self.id)];
        if let Some(member) = self.member {
            operands.push(literal(member));
        }
        operands.extend(rest);
        operands
    }
}

impl From<Word> for Target {
    fn from(id: Word) -> Target {
        Target { id, member: None }
    }
}

#[derive(Default)]
pub struct Module {
    sections: [Assembled; Section::COUNT],
    last_id: Word,
    /// Types and constants by their words, since SPIR-V wants a type declared only once.
    interned: FxHashMap<Vec<Word>, Word>,
    interned_ids: FxHashSet<Word>,
    /// The extended instruction sets, by name.
    imports: FxHashMap<String, Word>,
    /// Room for a key of `interned`, so that a look-up allocates none.
    scratch: Vec<Word>,
    /// Capabilities, extensions, modes and decorations, which need no repeating.
    stated: FxHashSet<Instruction>,
    /// The source that the next instructions are made for.
    pub span: Option<Span>,
    /// The number of instructions, with the long ones counted as several.
    pub size: usize,
}

pub fn ids(words: &[Word]) -> Vec<Operand> {
    words.iter().map(|&word| Operand::IdRef(word)).collect()
}

pub fn literal(value: u32) -> Operand {
    Operand::LiteralBit32(value)
}

impl Module {
    pub fn new_id(&mut self) -> Word {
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
        // Types and plain constants are shared by all their uses, so they have no one source.
        let has_span = matches!(section, Section::Functions | Section::Locals | Section::Code)
            || matches!(op, Op::Variable | Op::SpecConstant | Op::SpecConstantOp)
            // A chip may refuse this type, and the error needs a line.
            || op == Op::TypeCooperativeMatrixKHR;
        self.size += 1 + operands.len() / OPERANDS_PER_INSTRUCTION;
        let section = &mut self.sections[section as usize];
        Instruction::new(op, ty, id, operands).assemble_into(&mut section.words);
        section.spans.push(if has_span { self.span } else { None });
    }

    /// An instruction with a new result id.
    pub fn define(
        &mut self,
        section: Section,
        op: Op,
        ty: Option<Word>,
        operands: Vec<Operand>,
    ) -> Word {
        let id = self.new_id();
        self.push(section, op, ty, Some(id), operands);
        id
    }

    /// A type or a constant, which is made only if there is none like it.
    pub fn intern(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let wanted = Instruction::new(op, ty, None, operands);
        self.scratch.clear();
        wanted.assemble_into(&mut self.scratch);
        if let Some(&id) = self.interned.get(&self.scratch) {
            return id;
        }
        let id = self.define(Section::Globals, op, ty, wanted.operands);
        self.interned.insert(self.scratch.clone(), id);
        self.interned_ids.insert(id);
        id
    }

    pub fn is_constant(&self, value: Word) -> bool {
        self.interned_ids.contains(&value)
    }

    /// Writes an instruction without a result unless it is there already. Says whether it was new.
    pub fn state(&mut self, section: Section, op: Op, operands: Vec<Operand>) -> bool {
        let is_new = self.stated.insert(Instruction::new(op, None, None, operands.clone()));
        if is_new {
            self.push(section, op, None, None, operands);
        }
        is_new
    }

    /// Declares a capability, with the extension that it needs.
    pub fn require(&mut self, capability: Capability) {
        let is_new = self.state(Section::Capabilities, Op::Capability, vec![capability.into()]);
        if is_new && let Some(name) = features::spirv_extension_for(capability) {
            self.extension(name);
        }
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.stated.contains(&Instruction::new(Op::Capability, None, None, vec![capability.into()]))
    }

    /// The id of an extended instruction set.
    pub fn import(&mut self, name: &str) -> Word {
        if let Some(&id) = self.imports.get(name) {
            return id;
        }
        let id = self.define(Section::Imports, Op::ExtInstImport, None, vec![name.into()]);
        self.imports.insert(name.to_owned(), id);
        id
    }

    pub fn extension(&mut self, name: &str) {
        self.state(Section::Extensions, Op::Extension, vec![name.into()]);
    }

    pub fn name(&mut self, target: impl Into<Target>, name: &str) {
        let target = target.into();
        let op = if target.member.is_some() { Op::MemberName } else { Op::Name };
        self.push(Section::Names, op, None, None, target.followed_by([name.into()]));
    }

    pub fn decorate(&mut self, target: impl Into<Target>, decoration: Decoration) {
        self.state_decoration(target.into(), &[decoration.into()]);
    }

    pub fn decorate_with(
        &mut self,
        target: impl Into<Target>,
        decoration: Decoration,
        value: Operand,
    ) {
        self.state_decoration(target.into(), &[decoration.into(), value]);
    }

    fn state_decoration(&mut self, target: Target, operands: &[Operand]) {
        let op = if target.member.is_some() { Op::MemberDecorate } else { Op::Decorate };
        self.state(Section::Decorations, op, target.followed_by(operands.iter().cloned()));
    }

    /// Says what SPIR-V has no decoration for, in a way that drivers ignore.
    pub fn add_semantic(&mut self, id: Word, semantic: &str) {
        self.extension("SPV_GOOGLE_hlsl_functionality1");
        let operands = vec![Operand::IdRef(id), Decoration::UserSemantic.into(), semantic.into()];
        self.state(Section::Decorations, Op::DecorateString, operands);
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
        for section in self.sections {
            all.append(section);
        }
        SpirvModule { words: all.words, spans: all.spans, stage: Some(stage) }
    }
}
