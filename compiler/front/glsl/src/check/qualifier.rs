//! Gathers the qualifiers of a declaration, checking their order and that each is allowed where it stands.

use super::Checker;
use crate::extension::Extension::{ARB_shading_language_420pack, EXT_gpu_shader4};
use crate::language::{Gate, since, with};
use crate::qualifiers::Qualifiers;
use crate::syntax::ast::{Qualifier, QualifierKind as Kind, StorageWord};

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
    }
}

const ANY_ORDER: Gate = since(420, 310).or(&[ARB_shading_language_420pack]);

fn kind_of(qualifier: &Qualifier) -> Kinds {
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
    }
}

/// Whether the old fixed order puts `a` before `b`.
fn must_precede(a: Kinds, b: Kinds) -> bool {
    let rank = |kind| if kind == Kinds::CONST { Kinds::STORAGE } else { kind };
    match (a, b) {
        (Kinds::CONST, Kinds::STORAGE) => true,
        (Kinds::LAYOUT, _) => (Kinds::AUXILIARY..=Kinds::CONST).contains(&b),
        _ => rank(a) < rank(b) && rank(b) <= Kinds::PRECISION,
    }
}

pub fn storage_word(written: &[Qualifier]) -> Option<StorageWord> {
    written.iter().find_map(|qualifier| match qualifier.kind {
        Kind::Storage(word) if word != StorageWord::Const => Some(word),
        _ => None,
    })
}

impl Checker<'_> {
    /// `place` names what they qualify, as in "a parameter".
    pub(super) fn qualifiers(
        &mut self,
        written: &[Qualifier],
        allowed: Kinds,
        place: &str,
    ) -> Qualifiers {
        let mut qualifiers = Qualifiers::default();
        // One of each kind is enough to check the order against.
        let mut earlier = Vec::<&Qualifier>::new();
        for qualifier in written {
            if !allowed.contains(kind_of(qualifier)) {
                self.report.error(
                    qualifier.word.span,
                    format!("`{}` cannot be used on {place}", qualifier.word.text),
                );
                continue;
            }
            // Among a parameter's qualifiers, which alone may be both `const` and `in`, `precise` goes anywhere.
            let is_free = kind_of(qualifier) == Kinds::PRECISE
                && allowed.contains(Kinds::CONST | Kinds::STORAGE);
            earlier
                .iter()
                .filter(|_| !is_free)
                .for_each(|before| self.check_order(before, qualifier));
            earlier.retain(|before| kind_of(before) != kind_of(qualifier));
            earlier.push(qualifier);
            match &qualifier.kind {
                Kind::Storage(StorageWord::Const) => qualifiers.is_const = true,
                Kind::Storage(word) => qualifiers.storage = Some(*word),
                Kind::Interpolation(interpolation) => {
                    qualifiers.interpolation = Some(*interpolation)
                }
                Kind::Auxiliary(auxiliary) => qualifiers.auxiliary = Some(*auxiliary),
                Kind::Precision(precision) => qualifiers.precision = Some(*precision),
                Kind::Memory(memory) => qualifiers.memory |= *memory,
                Kind::Invariant => qualifiers.invariant = true,
                Kind::Precise => qualifiers.precise = true,
                Kind::NonUniform => qualifiers.non_uniform = true,
                Kind::Layout(items) => self.layout_items(items, &mut qualifiers.layout),
            }
        }
        qualifiers
    }

    fn check_order(&mut self, before: &Qualifier, after: &Qualifier) {
        let (first, second, span) = (&before.word.text, &after.word.text, after.word.span);
        match (kind_of(before), kind_of(after)) {
            (Kinds::LAYOUT, Kinds::LAYOUT) => self.require(ANY_ORDER, span, "a second `layout`"),
            _ if first == second => self.report.error(span, format!("`{second}` is given twice")),
            (Kinds::MEMORY, Kinds::MEMORY) => {}
            (a, b) if a == b => {
                self.report.error(span, format!("`{first}` and `{second}` cannot be used together"))
            }
            // `GL_EXT_gpu_shader4` gives these two no order.
            (Kinds::AUXILIARY, Kinds::INTERPOLATION)
                if self.language.has(with(&[EXT_gpu_shader4])) => {}
            (a, b) if must_precede(b, a) && !self.language.has(ANY_ORDER) => {
                self.report.error(
                    span,
                    format!("`{second}` must come before `{first}` in {}", self.language.version),
                );
            }
            _ => {}
        }
    }
}
