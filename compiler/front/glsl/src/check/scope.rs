//! Nested scopes: what each name means, and which types have a default precision.

use std::rc::Rc;

use core_pipeline::Stage;
use core_source::Span;
use hir::{Precision, Type, VariableId};
use preprocess::Reported;
use rustc_hash::FxHashMap;

use super::{Checked, Checker};
use crate::builtin::variables::VARIABLES;
use crate::language::Language;
use crate::syntax::ast::Name;

#[derive(Clone)]
pub enum Symbol {
    Variable(VariableId),
    /// A member of a block that has no instance name.
    Member(VariableId, u32),
    Type(Type),
    /// All overloads of a name are one symbol.
    Function,
    BlockName,
    /// Stands under a key that no identifier can spell; see [`precision_key`].
    DefaultPrecision(Precision),
}

pub struct Entry {
    pub symbol: Symbol,
    pub span: Span,
    /// How many scopes were open when it was declared.
    depth: usize,
}

pub struct Scopes {
    /// Each name's meanings, the innermost last.
    meanings: FxHashMap<Rc<str>, Vec<Entry>>,
    /// The names of each open scope inside the global one.
    open: Vec<Vec<Rc<str>>>,
}

/// A default precision is scoped like a declaration, so it is kept among the names.
fn precision_key(type_name: &str) -> Rc<str> {
    format!("precision {type_name}").into()
}

impl Scopes {
    pub fn new(language: &Language, stage: Stage) -> Scopes {
        let mut scopes = Scopes { meanings: FxHashMap::default(), open: Vec::new() };
        if !language.is_es() {
            return scopes;
        }
        // GLSL ES predeclares these. In a fragment shader, `float` has no default.
        for sampler in ["sampler2D", "samplerCube", "samplerExternalOES"] {
            scopes.set_precision(sampler, Precision::Low);
        }
        scopes.set_precision("atomic_uint", Precision::High);
        if stage == Stage::Fragment {
            scopes.set_precision("int", Precision::Medium);
        } else {
            scopes.set_precision("int", Precision::High);
            scopes.set_precision("float", Precision::High);
        }
        scopes
    }

    pub fn is_global(&self) -> bool {
        self.open.is_empty()
    }

    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        Some(&self.meanings.get(name)?.last()?.symbol)
    }

    /// The declaration of `name` in the innermost scope itself.
    pub fn find_here(&self, name: &str) -> Option<&Entry> {
        self.meanings.get(name)?.last().filter(|entry| entry.depth == self.open.len())
    }

    fn insert(&mut self, name: &Name, symbol: Symbol) {
        let entry = Entry { symbol, span: name.span, depth: self.open.len() };
        self.meanings.entry(name.text.clone()).or_default().push(entry);
        if let Some(names) = self.open.last_mut() {
            names.push(name.text.clone());
        }
    }

    fn close_innermost(&mut self) {
        for name in self.open.pop().unwrap_or_default() {
            if let Some(meanings) = self.meanings.get_mut(&name) {
                meanings.pop();
            }
        }
    }

    /// The visible names whose meaning is `wanted`, in no particular order.
    pub fn names(&self, wanted: fn(&Symbol) -> bool) -> impl Iterator<Item = &str> {
        let names = self.meanings.keys().map(|name| &**name);
        names.filter(move |name| self.symbol(name).is_some_and(wanted))
    }

    pub fn set_precision(&mut self, type_name: &str, precision: Precision) {
        let key = Name { text: precision_key(type_name), span: Span::default() };
        self.insert(&key, Symbol::DefaultPrecision(precision));
    }

    pub fn precision(&self, type_name: &str) -> Option<Precision> {
        match self.symbol(&precision_key(type_name))? {
            Symbol::DefaultPrecision(precision) => Some(*precision),
            _ => None,
        }
    }
}

impl Checker<'_> {
    /// Runs `check` in a new scope.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.open.push(Vec::new());
        let result = check(self);
        self.scopes.close_innermost();
        result
    }

    /// Gives a name of the user's its meaning in the current scope.
    pub(super) fn declare(&mut self, name: &Name, symbol: Symbol) {
        self.check_name(name);
        self.declare_any(name, symbol);
    }

    /// The same for a name that may be a built-in's.
    pub(super) fn declare_any(&mut self, name: &Name, symbol: Symbol) {
        let Some(earlier) = self.scopes.find_here(&name.text) else {
            return self.scopes.insert(name, symbol);
        };
        // Overloads share a name, and so may an input block and an output block.
        let may_share = matches!(
            (&earlier.symbol, &symbol),
            (Symbol::Function, Symbol::Function) | (Symbol::BlockName, Symbol::BlockName)
        );
        if !may_share {
            let message = format!("`{}` is already declared in this scope", name.text);
            self.report.conflict(name.span, message, earlier.span);
        }
    }

    pub(super) fn check_name(&mut self, Name { text, span }: &Name) {
        if text.starts_with("gl_") {
            let message =
                format!("`{text}` cannot be declared: names that start with `gl_` are reserved");
            self.error(*span, message);
        }
    }

    /// What `name` means here, or an error that says why it means nothing.
    pub(super) fn lookup(&mut self, Name { text, span }: &Name) -> Checked<Symbol> {
        if let Some(symbol) = self.scopes.symbol(text) {
            return Ok(symbol.clone());
        }
        if let Some(id) = self.builtin_variable(text, *span) {
            return Ok(Symbol::Variable(id));
        }
        if let Some(message) = self.explain_missing_builtin(text) {
            self.error(*span, message);
        } else if !self.skipped.contains(text) {
            let own = self
                .scopes
                .names(|symbol| matches!(symbol, Symbol::Variable(_) | Symbol::Member(..)));
            let mut known: Vec<&str> = own.chain(["true", "false"]).collect();
            known.extend(VARIABLES.iter().map(|builtin| builtin.name));
            self.report.unknown(*span, format!("`{text}` is not declared"), text, known);
        }
        Err(Reported)
    }
}
