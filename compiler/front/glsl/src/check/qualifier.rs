//! Gathers the qualifiers of a declaration, checking their order and that each is allowed where it
//! stands.

use core_pipeline::Stage;
use core_source::Span;
use hir::{Qualifiers, Storage};

use super::Checker;
use crate::extension::Extension::*;
use crate::gate::{Gate, NEVER, SHADER4_ONLY, V130, since};
use crate::syntax::ast::{Qualifier, QualifierKind as Kind, SpirvWord, StorageWord};

bitflags::bitflags! {
    /// Kinds of qualifier. Before GLSL 4.20, the first six come in this order.
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Kinds: u16 {
        const PRECISE = 1;
        const INVARIANT = 1 << 1;
        const INTERPOLATION = 1 << 2;
        const AUXILIARY = 1 << 3;
        const STORAGE = 1 << 4;
        const PRECISION = 1 << 5;
        const CONST = 1 << 6;
        const MEMORY = 1 << 7;
        const NON_UNIFORM = 1 << 8;
        const LAYOUT = 1 << 9;
        /// This and the rest are those of `GL_EXT_spirv_intrinsics`.
        const SPIRV_VARIABLE = 1 << 12;
        const SPIRV_PARAMETER = 1 << 13;
        const SPIRV_INSTRUCTION = 1 << 14;
        const SPIRV_MODE = 1 << 15;
    }
}

const ANY_ORDER: Gate = since(420, 310).or(&[ARB_shading_language_420pack]);
const IN_AND_OUT: Gate = V130.or(&[
    ARB_explicit_attrib_location,
    ARB_separate_shader_objects,
    ARB_fragment_coord_conventions,
    EXT_gpu_shader4,
]);

/// The qualifiers that go with this storage.
pub fn allowed_kinds(storage: Storage) -> Kinds {
    let common = Kinds::PRECISION | Kinds::PRECISE | Kinds::NON_UNIFORM | Kinds::SPIRV_VARIABLE;
    let own = match storage {
        Storage::Local => Kinds::CONST | Kinds::MEMORY,
        Storage::Parameter => {
            Kinds::CONST | Kinds::STORAGE | Kinds::MEMORY | Kinds::SPIRV_PARAMETER
        }
        Storage::Global => Kinds::CONST | Kinds::LAYOUT | Kinds::MEMORY,
        Storage::Input | Storage::Output => {
            Kinds::STORAGE
                | Kinds::LAYOUT
                | Kinds::INVARIANT
                | Kinds::INTERPOLATION
                | Kinds::AUXILIARY
        }
        Storage::Uniform | Storage::Buffer => Kinds::STORAGE | Kinds::LAYOUT | Kinds::MEMORY,
        Storage::Shared | Storage::Payload => Kinds::STORAGE | Kinds::MEMORY,
    };
    common | own
}

/// "a uniform", "an input"
pub fn a_noun(storage: Storage) -> String {
    let article = if storage.is_io() { "an" } else { "a" };
    format!("{article} {}", storage.noun())
}

pub fn kind_of(qualifier: &Qualifier) -> Kinds {
    match qualifier.kind {
        Kind::Storage(StorageWord::Const) => Kinds::CONST,
        Kind::Storage(_) => Kinds::STORAGE,
        Kind::Interpolation(_) => Kinds::INTERPOLATION,
        Kind::Auxiliary(_) => Kinds::AUXILIARY,
        Kind::Precision(_) => Kinds::PRECISION,
        Kind::Memory(_) => Kinds::MEMORY,
        Kind::Invariant => Kinds::INVARIANT,
        Kind::Precise => Kinds::PRECISE,
        Kind::NonUniform => Kinds::NON_UNIFORM,
        Kind::Layout(_) => Kinds::LAYOUT,
        Kind::Spirv(SpirvWord::ByReference | SpirvWord::Literal, _) => Kinds::SPIRV_PARAMETER,
        Kind::Spirv(SpirvWord::Instruction, _) => Kinds::SPIRV_INSTRUCTION,
        Kind::Spirv(SpirvWord::ExecutionMode | SpirvWord::ExecutionModeId, _) => Kinds::SPIRV_MODE,
        Kind::Spirv(..) => Kinds::SPIRV_VARIABLE,
    }
}

/// Whether the old fixed order puts `a` before `b`.
fn must_precede(a: Kinds, b: Kinds) -> bool {
    // `const` stands where a storage qualifier does, and before one if there are both.
    let rank = |kind| if kind == Kinds::CONST { Kinds::STORAGE } else { kind };
    match (a, b) {
        (Kinds::CONST, Kinds::STORAGE) => true,
        (Kinds::LAYOUT, _) => {
            matches!(rank(b), Kinds::AUXILIARY | Kinds::STORAGE | Kinds::PRECISION)
        }
        _ => rank(a) < rank(b) && rank(b) <= Kinds::PRECISION,
    }
}

/// The storage qualifiers other than `const`. More than one is an error.
pub fn storage_words(written: &[Qualifier]) -> impl DoubleEndedIterator<Item = StorageWord> {
    written.iter().filter_map(|qualifier| match qualifier.kind {
        Kind::Storage(word) if word != StorageWord::Const => Some(word),
        _ => None,
    })
}

pub fn last_storage_word(written: &[Qualifier]) -> Option<StorageWord> {
    storage_words(written).next_back()
}

impl Checker<'_> {
    /// The storage of a variable or a block with these qualifiers.
    pub(super) fn storage(&mut self, written: &[Qualifier], span: Span) -> Storage {
        use StorageWord::*;
        if !self.scopes.is_global() {
            return Storage::Local;
        }
        let Some(word) = storage_words(written).next() else { return Storage::Global };
        if matches!(word, In | Out) {
            self.require(IN_AND_OUT, span, &format!("`{word}` outside a function's parameters"));
        }
        let gone_from = if self.language.is_vulkan() { 420 } else { NEVER };
        let has_old_words = !self.language.since(gone_from, 300);
        if matches!(word, Attribute | Varying) && !has_old_words {
            let message = format!("`{word}` is gone from this version of GLSL");
            self.report.error_with_help(span, message, "use `in` and `out`");
        }
        match (word, self.stage) {
            (In, stage) if !stage.has_workgroups() => Storage::Input,
            // A compute shader's only inputs are built-ins, which a decoration may name.
            (In, _) if written.iter().any(|it| kind_of(it) == Kinds::SPIRV_VARIABLE) => {
                Storage::Input
            }
            (Out, stage) if !matches!(stage, Stage::Task | Stage::Compute) => Storage::Output,
            (Attribute, Stage::Vertex) | (Varying, Stage::Fragment) => Storage::Input,
            (Varying, Stage::Vertex) | (VaryingOut, Stage::Fragment) => Storage::Output,
            (Varying, Stage::Geometry) if self.language.compatibility => Storage::Output,
            (Uniform, _) => Storage::Uniform,
            (Buffer, _) => Storage::Buffer,
            (Shared, stage) if stage.has_workgroups() => Storage::Shared,
            (TaskPayload, Stage::Task | Stage::Mesh) => Storage::Payload,
            (InOut, Stage::Fragment) => {
                let message = "`inout` outputs need `GL_EXT_shader_framebuffer_fetch`, which is \
                               not supported";
                self.error(span, message);
                Storage::Output
            }
            _ => {
                let stage = self.stage.long_name();
                self.error(span, format!("a {stage} shader cannot have `{word}` variables"));
                // It has few rules of its own, so few more errors will follow.
                Storage::Shared
            }
        }
    }

    /// `place` names what they qualify, as in "a parameter".
    pub(super) fn qualifiers(
        &mut self,
        written: &[Qualifier],
        allowed: Kinds,
        place: &str,
    ) -> Qualifiers {
        // Only a parameter may be both `const` and `in`. There `precise` goes anywhere.
        let is_parameter = allowed.contains(Kinds::CONST | Kinds::STORAGE);
        let mut qualifiers = Qualifiers::default();
        // One of each kind is enough to check the order against.
        let mut earlier = Vec::<&Qualifier>::new();
        for qualifier in written {
            let kind = kind_of(qualifier);
            if !allowed.contains(kind) {
                let message = format!("`{}` cannot be used on {place}", qualifier.word.text);
                self.error(qualifier.word.span, message);
                continue;
            }
            if !(is_parameter && kind == Kinds::PRECISE) {
                for before in &earlier {
                    self.check_order(before, qualifier);
                }
            }
            earlier.retain(|before| kind_of(before) != kind);
            earlier.push(qualifier);
            match &qualifier.kind {
                Kind::Storage(StorageWord::Const) => qualifiers.is_const = true,
                // The caller has turned it into a storage or a parameter's mode.
                Kind::Storage(_) => {}
                Kind::Interpolation(it) => qualifiers.interpolation = Some(*it),
                Kind::Auxiliary(auxiliary) => qualifiers.auxiliary = Some(*auxiliary),
                Kind::Precision(precision) => qualifiers.precision = Some(*precision),
                Kind::Memory(memory) => {
                    qualifiers.memory |= *memory;
                    self.program.uses_memory_model |= memory.needs_memory_model();
                }
                Kind::Invariant => qualifiers.invariant = true,
                Kind::Precise => qualifiers.precise = true,
                Kind::NonUniform => qualifiers.non_uniform = true,
                Kind::Layout(items) => self.layout_items(items, &mut qualifiers.layout),
                Kind::Spirv(word, arguments) => {
                    let span = qualifier.word.span;
                    self.spirv_qualifier(*word, arguments, span, &mut qualifiers).ok();
                }
            }
        }
        qualifiers
    }

    fn check_order(&mut self, before: &Qualifier, after: &Qualifier) {
        let first = &before.word.text;
        let second = &after.word.text;
        let span = after.word.span;
        match (kind_of(before), kind_of(after)) {
            (Kinds::LAYOUT, Kinds::LAYOUT) => self.require(ANY_ORDER, span, "a second `layout`"),
            (Kinds::SPIRV_VARIABLE, _) | (_, Kinds::SPIRV_VARIABLE) => {}
            _ if first == second => self.error(span, format!("`{second}` is given twice")),
            (Kinds::MEMORY, Kinds::MEMORY) => {}
            (a, b) if a == b => {
                self.error(span, format!("`{first}` and `{second}` cannot be used together"));
            }
            // `GL_EXT_gpu_shader4` gives these two no order.
            (Kinds::AUXILIARY, Kinds::INTERPOLATION) if self.language.has(SHADER4_ONLY) => {}
            (a, b) if must_precede(b, a) && !self.language.has(ANY_ORDER) => {
                let version = self.language.version;
                self.error(span, format!("`{second}` must come before `{first}` in {version}"));
            }
            _ => {}
        }
    }
}
