//! Scopes: what each name means in a namespace, a structure, a template or a block.
//!
//! No scope is ever closed, since a function's body is checked long after it was read. To hide what
//! was declared later, each name has its place in the order of declarations.

use std::rc::Rc;

use core_source::Span;
use cranelift_entity::{PrimaryMap, entity_impl};
use hir::{ExprId, VariableId};
use preprocess::Reported;
use rustc_hash::FxHashMap;

use super::global::BlockId;
use super::template::TemplateId;
use super::{Checked, Checker, Link, OverloadId, Place};
use crate::syntax::ast::{Modifiers, Name, Path, Segment};
use crate::types::{Flavour, StructId, Ty};

/// Only this many scopes are searched through `using namespace` and base classes.
const MAX_USED_SCOPES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScopeId(u32);
entity_impl!(ScopeId);

#[derive(Clone)]
pub enum Symbol {
    Variable(Rc<Named>),
    /// A `typedef` keeps modifiers such as `row_major`.
    Type(Ty, Modifiers),
    Template(TemplateId),
    Functions(Rc<[OverloadId]>),
    Namespace(ScopeId),
    /// A field of `this`.
    Field(StructId, usize),
}

/// A name that has a value.
pub struct Named {
    pub data: Data,
    pub ty: Ty,
    pub links: Vec<Link>,
    pub place: Place,
}

/// Where the part of a named value is that is not resources.
#[derive(Clone, Copy)]
pub enum Data {
    None,
    Variable(VariableId),
    /// A member of a constant buffer.
    Member(BlockId, u32),
    /// An enumerator, or an argument of a template or a formula.
    Expr(ExprId),
    /// The place that a parameter stands for. See `reference`.
    Reference(ExprId),
}

struct Entry {
    symbol: Symbol,
    span: Span,
    order: usize,
    /// It is the variable of a `for` that has ended, which yields to any other meaning.
    is_leftover: bool,
}

#[derive(Default)]
struct Scope {
    parent: Option<ScopeId>,
    is_namespace: bool,
    names: FxHashMap<Rc<str>, Entry>,
    /// Scopes whose names count as its own.
    used: Vec<ScopeId>,
}

pub struct Scopes {
    all: PrimaryMap<ScopeId, Scope>,
    pub root: ScopeId,
    /// Slang's namespace for cooperative matrices, once it has been declared.
    pub linalg: Option<ScopeId>,
    /// How many names have been declared.
    pub count: usize,
}

fn hidden_key(name: &str) -> String {
    format!("struct {name}")
}

impl Scopes {
    pub fn new() -> Scopes {
        let mut all = PrimaryMap::new();
        let root = all.push(Scope { is_namespace: true, ..Scope::default() });
        Scopes { all, root, linalg: None, count: 0 }
    }

    pub fn add(&mut self, parent: Option<ScopeId>) -> ScopeId {
        self.all.push(Scope { parent, ..Scope::default() })
    }

    pub fn add_namespace(&mut self, parent: ScopeId) -> ScopeId {
        self.all.push(Scope { parent: Some(parent), is_namespace: true, ..Scope::default() })
    }

    pub fn make_use_of(&mut self, scope: ScopeId, other: ScopeId) {
        let used = &mut self.all[scope].used;
        if used.len() < MAX_USED_SCOPES && !used.contains(&other) {
            used.push(other);
        }
    }

    /// What `name` is declared as in this very scope.
    pub fn own(&self, scope: ScopeId, name: &str) -> Option<&Symbol> {
        self.all[scope].names.get(name).map(|entry| &entry.symbol)
    }

    /// Gives a name a meaning, in place of any that it has in this scope.
    pub fn insert(&mut self, scope: ScopeId, name: &Name, symbol: Symbol) {
        self.count += 1;
        let names = &mut self.all[scope].names;
        // Overloads and definitions leave a name where its first declaration put it.
        let order = names.get(&name.text).map_or(self.count, |earlier| earlier.order);
        names.insert(
            name.text.clone(),
            Entry { symbol, span: name.span, order, is_leftover: false },
        );
    }

    pub fn remove(&mut self, scope: ScopeId, name: &str) {
        self.all[scope].names.remove(name);
    }

    /// As in C, a variable may take the name of a structure: `ConstantBuffer<Light> Light`. The
    /// structure then moves to a key that no name can spell.
    fn hide_type(&mut self, scope: ScopeId, name: &Name) {
        let names = &mut self.all[scope].names;
        if matches!(
            names.get(&name.text),
            Some(Entry { symbol: Symbol::Type(Ty::Struct(_), _), .. })
        ) && let Some(entry) = names.remove(&name.text)
        {
            names.insert(hidden_key(&name.text).into(), entry);
        }
    }

    /// Before HLSL 2021 the variables of a `for` outlive it. They do so here wherever their names
    /// would otherwise mean nothing.
    pub fn leave_over(&mut self, from: ScopeId, to: ScopeId) {
        for (name, entry) in std::mem::take(&mut self.all[from].names) {
            if self.all[to].names.get(&name).is_none_or(|other| other.is_leftover) {
                self.all[to].names.insert(name, Entry { is_leftover: true, ..entry });
            }
        }
    }

    /// The scope, and those that it uses.
    fn with_used(&self, scope: ScopeId) -> Vec<ScopeId> {
        let mut scopes = vec![scope];
        let mut next = 0;
        while next < scopes.len() && scopes.len() < MAX_USED_SCOPES {
            for &used in &self.all[scopes[next]].used {
                if !scopes.contains(&used) {
                    scopes.push(used);
                }
            }
            next += 1;
        }
        scopes
    }

    fn entry(&self, scope: ScopeId, name: &str, horizon: usize) -> Option<&Entry> {
        let Scope { names, is_namespace, .. } = &self.all[scope];
        names.get(name).filter(|entry| !is_namespace || entry.order <= horizon)
    }

    /// What `scope::name` means.
    pub fn member(&self, scope: ScopeId, name: &str, horizon: usize) -> Option<Symbol> {
        let mut found = self.entry(scope, name, horizon).map(|entry| entry.symbol.clone());
        if self.all[scope].used.is_empty() {
            return found;
        }
        for &other in &self.with_used(scope)[1..] {
            match (&found, self.entry(other, name, horizon).map(|entry| &entry.symbol)) {
                (None, symbol) => found = symbol.cloned(),
                // Namespaces pool their overloads, while a method hides those of its base.
                (Some(Symbol::Functions(some)), Some(Symbol::Functions(more)))
                    if self.all[other].is_namespace =>
                {
                    found = Some(Symbol::Functions([&some[..], more].concat().into()));
                }
                _ => {}
            }
        }
        found
    }

    fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.all[scope].parent)
    }

    pub fn names_in(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        self.with_used(scope).into_iter().flat_map(|it| self.all[it].names.keys()).map(|it| &**it)
    }
}

impl Checker<'_> {
    /// Runs `check` in a new scope.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.scope;
        self.frame.scope = self.scopes.add(Some(outer));
        let checked = check(self);
        self.frame.scope = outer;
        checked
    }

    /// Gives a name its meaning in the current scope.
    pub(super) fn declare(&mut self, name: &Name, symbol: Symbol) {
        if name.text.is_empty() {
            return;
        }
        let scope = self.frame.scope;
        if !symbol.has_members() {
            self.scopes.hide_type(scope, name);
        }
        if let Some(earlier) = self.scopes.all[scope].names.get(&name.text)
            && !earlier.is_leftover
        {
            // As in C++, a `typedef` may be repeated.
            let is_repeat = matches!(
                (&earlier.symbol, &symbol),
                (Symbol::Type(a, _), Symbol::Type(b, _)) if a == b
            );
            if !is_repeat {
                let message = format!("`{}` is already declared in this scope", name.text);
                self.report.conflict(name.span, message, earlier.span);
            }
            return;
        }
        self.scopes.insert(scope, name, symbol);
    }

    /// The innermost meaning of `name` that is `wanted`.
    pub(super) fn find(&mut self, name: &Name, wanted: fn(&Symbol) -> bool) -> Option<Symbol> {
        self.declare_early(name);
        self.declare_linalg(name);
        let mut leftover = None;
        for scope in self.scopes.outwards(self.frame.scope) {
            let horizon = self.frame.horizon;
            let Some(symbol) = self.scopes.member(scope, &name.text, horizon) else { continue };
            let hidden = || self.scopes.member(scope, &hidden_key(&name.text), horizon);
            let Some(symbol) = Some(symbol).filter(wanted).or_else(|| hidden().filter(wanted))
            else {
                continue;
            };
            if self.scopes.entry(scope, &name.text, horizon).is_some_and(|it| it.is_leftover) {
                leftover = leftover.or(Some(symbol));
            } else {
                return Some(symbol);
            }
        }
        leftover
    }

    /// What a path means. `None` is a name that the user has not declared, which may be built in.
    pub(super) fn resolve(
        &mut self,
        path: &Path,
        wanted: fn(&Symbol) -> bool,
    ) -> Checked<Option<Symbol>> {
        let name = &path.last().name;
        let Some(scope) = self.qualifier(path)? else { return Ok(self.find(name, wanted)) };
        let symbol = self.scopes.member(scope, &name.text, self.frame.horizon);
        if symbol.is_none() && scope != self.scopes.root && Some(scope) != self.scopes.linalg {
            return self.no_such_member(scope, "this namespace or type", name);
        }
        Ok(symbol)
    }

    /// The scope that all but the last name of a path lead to.
    pub(super) fn qualifier(&mut self, path: &Path) -> Checked<Option<ScopeId>> {
        let mut scope = path.is_absolute.then_some(self.scopes.root);
        for segment in &path.segments[..path.segments.len() - 1] {
            let name = &segment.name;
            let symbol = match scope {
                Some(scope) => self.scopes.member(scope, &name.text, self.frame.horizon),
                None => self.find(name, Symbol::has_members),
            };
            scope = match symbol {
                // Vulkan's built-ins are looked up with the others.
                None if matches!(&*name.text, "vk" | "hlsl") => Some(self.scopes.root),
                None => return self.not_declared(name, []),
                Some(symbol) => Some(self.scope_of(symbol, segment)?),
            };
        }
        Ok(scope)
    }

    /// The scope that has the members of a namespace or a type.
    pub(super) fn scope_of(&mut self, symbol: Symbol, segment: &Segment) -> Checked<ScopeId> {
        let ty = match symbol {
            Symbol::Namespace(scope) => return Ok(scope),
            Symbol::Type(..) | Symbol::Template(_) => self.named_type(symbol, segment)?,
            _ => Ty::Void,
        };
        match (&ty, ty.numeric().map(|numeric| numeric.element.flavour)) {
            (Ty::Error, _) => Err(Reported),
            (Ty::Struct(id), _) => Ok(self.types.structs[*id].scope),
            (_, Some(Flavour::Enum(id))) => Ok(self.types.enums[id].scope),
            _ => self.fail(segment.name.span, format!("`{}` has no members", segment.name.text)),
        }
    }

    /// Suggests one of the user's names, or of the `builtins`.
    pub(super) fn not_declared<T>(
        &mut self,
        Name { text, span }: &Name,
        builtins: impl IntoIterator<Item = &'static str>,
    ) -> Checked<T> {
        if self.was_skipped(text) {
            return Err(Reported);
        }
        let scopes = &self.scopes;
        let message = format!("`{text}` is not declared");
        let mut known: Vec<&str> =
            scopes.outwards(self.frame.scope).flat_map(|scope| scopes.names_in(scope)).collect();
        if known.contains(&&**text) && scopes.own(scopes.root, text).is_some() {
            return self.fail_with_help(*span, message, "declare it before it is used");
        }
        known.extend(builtins.into_iter().map(|name| -> &str { name }));
        self.report.unknown(*span, message, text, known);
        Err(Reported)
    }

    pub(super) fn no_such_member<T>(
        &mut self,
        scope: ScopeId,
        owner: &str,
        name: &Name,
    ) -> Checked<T> {
        if !self.was_skipped(&name.text) {
            let message = format!("{owner} has no member `{}`", name.text);
            self.report.unknown(name.span, message, &name.text, self.scopes.names_in(scope));
        }
        Err(Reported)
    }
}

impl Symbol {
    pub fn is_any(&self) -> bool {
        true
    }

    pub fn is_type(&self) -> bool {
        matches!(self, Symbol::Type(..) | Symbol::Template(_))
    }

    pub fn has_members(&self) -> bool {
        self.is_type() || matches!(self, Symbol::Namespace(_))
    }

    pub fn is_function(&self) -> bool {
        matches!(self, Symbol::Functions(_))
    }
}
