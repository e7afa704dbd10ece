//! Nested scopes: what each name means, and which types have a default precision.

use std::rc::Rc;

use core_pipeline::Stage;
use core_source::Span;
use rustc_hash::FxHashMap;

use super::Checker;
use crate::hir::VariableId;
use crate::language::Language;
use crate::qualifiers::Precision;
use crate::syntax::ast::Name;
use crate::types::Type;

#[derive(Clone)]
pub enum Symbol {
    Variable(VariableId),
    /// A member of a block that has no instance name.
    Member(VariableId, u32),
    Type(Type),
    Function,
    BlockName,
    /// Stands under a key that no identifier can spell; see [`precision_key`].
    DefaultPrecision(Precision),
}

pub struct Entry {
    pub symbol: Symbol,
    pub span: Span,
    depth: usize,
}

pub struct Scopes {
    /// Each name's meanings, the innermost last.
    meanings: FxHashMap<Rc<str>, Vec<Entry>>,
    /// The names of each open scope inside the global one.
    open: Vec<Vec<Rc<str>>>,
}

fn precision_key(type_name: &str) -> Rc<str> {
    format!("precision {type_name}").into()
}

impl Scopes {
    pub fn new(language: &Language, stage: Stage) -> Scopes {
        let mut scopes = Scopes { meanings: FxHashMap::default(), open: Vec::new() };
        if !language.is_es() {
            return scopes;
        }
        for sampler in ["sampler2D", "samplerCube", "samplerExternalOES"] {
            scopes.set_precision(sampler, Precision::Lowp);
        }
        scopes.set_precision("atomic_uint", Precision::Highp);
        if stage == Stage::Fragment {
            scopes.set_precision("int", Precision::Mediump);
        } else {
            scopes.set_precision("int", Precision::Highp);
            scopes.set_precision("float", Precision::Highp);
        }
        scopes
    }

    pub fn is_global(&self) -> bool {
        self.open.is_empty()
    }

    pub fn find(&self, name: &str) -> Option<&Entry> {
        self.meanings.get(name)?.last()
    }

    pub fn find_here(&self, name: &str) -> Option<&Entry> {
        self.find(name).filter(|entry| entry.depth == self.open.len())
    }

    pub fn insert(&mut self, name: &Name, symbol: Symbol) {
        self.meanings.entry(name.text.clone()).or_default().push(Entry {
            symbol,
            span: name.span,
            depth: self.open.len(),
        });
        self.open.last_mut().into_iter().for_each(|names| names.push(name.text.clone()));
    }

    /// The visible names whose meaning is `wanted`, in no particular order.
    pub fn names(&self, wanted: fn(&Symbol) -> bool) -> impl Iterator<Item = &str> {
        self.meanings
            .iter()
            .filter(move |(_, all)| all.last().is_some_and(|it| wanted(&it.symbol)))
            .map(|(name, _)| &**name)
    }

    pub fn set_precision(&mut self, type_name: &str, precision: Precision) {
        self.insert(
            &Name { text: precision_key(type_name), span: Span::default() },
            Symbol::DefaultPrecision(precision),
        );
    }

    pub fn precision(&self, type_name: &str) -> Option<Precision> {
        let Symbol::DefaultPrecision(precision) = self.find(&precision_key(type_name))?.symbol
        else {
            return None;
        };
        Some(precision)
    }
}

impl Checker<'_> {
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.open.push(Vec::new());
        let result = check(self);
        for name in self.scopes.open.pop().unwrap_or_default() {
            self.scopes.meanings.get_mut(&name).and_then(Vec::pop);
        }
        result
    }

    /// Gives a name of the user's its meaning in the current scope.
    pub(super) fn declare(&mut self, name: &Name, symbol: Symbol) {
        self.check_name(name);
        match (self.scopes.find_here(&name.text), &symbol) {
            (Some(Entry { symbol: Symbol::Function, .. }), Symbol::Function)
            | (Some(Entry { symbol: Symbol::BlockName, .. }), Symbol::BlockName) => {}
            (Some(earlier), _) => {
                self.report.conflict(
                    name.span,
                    format!("`{}` is already declared in this scope", name.text),
                    earlier.span,
                );
            }
            (None, _) => self.scopes.insert(name, symbol),
        }
    }

    pub(super) fn check_name(&mut self, name: &Name) {
        if name.text.starts_with("gl_") {
            self.report.error(
                name.span,
                format!(
                    "`{}` cannot be declared: names that start with `gl_` are reserved",
                    name.text
                ),
            );
        }
    }
}
