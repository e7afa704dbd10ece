//! Declarations outside functions, and those that mean the same inside them.

use std::rc::Rc;

use preprocess::Reported;
use rustc_hash::FxHashMap;

use super::scope::Symbol;
use super::{Checked, Checker};
use crate::syntax::ast::{Declaration, Modifiers, Name, Path, TypeBase, Variables};
use crate::types::Ty;

/// The file's own list of declarations.
#[derive(Default)]
pub struct TopLevel {
    is_read: Vec<bool>,
    /// In Slang a name may be used before its declaration, which is then read out of turn. These
    /// are the declarations of each name that nothing has asked for yet.
    unread: FxHashMap<Rc<str>, Vec<usize>>,
    /// The index of the one being read.
    pub current: usize,
}

impl TopLevel {
    pub fn has_unread(&self, name: &Name) -> bool {
        self.unread.contains_key(&name.text)
    }
}

fn declared_names(declaration: &Declaration) -> Vec<&Name> {
    match declaration {
        Declaration::Variables(variables) | Declaration::Typedef(variables) => {
            let own_type = match &variables.ty.base {
                TypeBase::Struct(structure) => Some(&structure.name.name),
                TypeBase::Enum(enumeration) => Some(&enumeration.name),
                _ => None,
            };
            variables.declarators.iter().map(|it| &it.name).chain(own_type).collect()
        }
        Declaration::Alias(alias) => vec![&alias.name],
        Declaration::Function(function) => function.name.bare().into_iter().collect(),
        Declaration::Namespace(name, _) => vec![name],
        _ => Vec::new(),
    }
}

impl Checker<'_> {
    pub(super) fn top_level_declarations(&mut self) {
        let declarations = &self.tree.declarations;
        self.top_level.is_read = vec![false; declarations.len()];
        if self.is_slang() {
            for (index, declaration) in declarations.iter().enumerate() {
                for name in declared_names(declaration) {
                    self.top_level.unread.entry(name.text.clone()).or_default().push(index);
                }
            }
        }
        for index in 0..declarations.len() {
            self.read_top_level(index);
        }
        self.top_level.current = declarations.len();
    }

    fn read_top_level(&mut self, index: usize) {
        if std::mem::replace(&mut self.top_level.is_read[index], true) || self.report.is_full() {
            return;
        }
        let declaration = &self.tree.declarations[index];
        let outer = std::mem::replace(&mut self.top_level.current, index);
        let frame = self.frame_for(self.scopes.root);
        self.in_frame(frame, |checker| checker.outer_declaration(declaration)).ok();
        self.top_level.current = outer;
    }

    pub(super) fn declare_early(&mut self, name: &Name) {
        for index in self.top_level.unread.remove(&name.text).unwrap_or_default() {
            let read = |checker: &mut Self| {
                checker.read_top_level(index);
                Ok(())
            };
            self.nested(name.span, read).ok();
        }
    }

    /// One that is not in a function.
    pub(super) fn outer_declaration(&mut self, declaration: &Declaration) -> Checked<()> {
        match declaration {
            Declaration::Variables(variables) => self.global_variables(variables, None),
            Declaration::StaticMember(path, variables) => self.static_member(path, variables),
            Declaration::Function(function) => self.declare_function(function, None),
            Declaration::Buffer(buffer) => self.constant_buffer(buffer),
            Declaration::Namespace(name, members) => self.namespace(name, members),
            Declaration::Typedef(variables) => self.typedef(variables),
            Declaration::Alias(alias) if alias.template.is_some() => {
                self.declare_alias_template(alias);
                Ok(())
            }
            Declaration::Alias(alias) => {
                let (ty, modifiers) = self.type_or_error(&alias.ty);
                self.declare(&alias.name, Symbol::Type(ty, modifiers));
                Ok(())
            }
            Declaration::UsingNamespace(path) => {
                let symbol = self.used_symbol(path)?;
                let scope = self.scope_of(symbol, path.last())?;
                self.scopes.make_use_of(self.frame.scope, scope);
                Ok(())
            }
            Declaration::Using(path) => {
                match self.used_symbol(path)? {
                    // Slang needs no `namespace` after `using`.
                    Symbol::Namespace(scope) => self.scopes.make_use_of(self.frame.scope, scope),
                    symbol => self.scopes.insert(self.frame.scope, &path.last().name, symbol),
                }
                Ok(())
            }
            Declaration::StaticAssert(condition) => {
                if self.constant_integer(condition, "an assertion")? == 0 {
                    return self.fail(condition.span, "this assertion does not hold");
                }
                Ok(())
            }
        }
    }

    /// A declaration with a wrong type still declares its names.
    pub(super) fn type_or_error(
        &mut self,
        written: &crate::syntax::ast::TypeName,
    ) -> (Ty, Modifiers) {
        self.modified_type(written).unwrap_or((Ty::Error, written.modifiers))
    }

    fn used_symbol(&mut self, path: &Path) -> Checked<Symbol> {
        match self.resolve(path, Symbol::is_any)? {
            Some(symbol) => Ok(symbol),
            None => self.not_declared(&path.last().name, []),
        }
    }

    /// It takes the place of the declaration in the structure, which has no value.
    fn static_member(&mut self, path: &Path, variables: &Variables) -> Checked<()> {
        let name = &path.last().name;
        let scope = self.qualifier(path)?.ok_or(Reported)?;
        if !matches!(self.scopes.own(scope, &name.text), Some(Symbol::Variable(_))) {
            return self.fail(name.span, format!("there is no `static` member `{}`", name.text));
        }
        self.scopes.remove(scope, &name.text);
        self.in_frame(self.frame_for(scope), |checker| checker.global_variables(variables, None))
    }

    fn typedef(&mut self, variables: &Variables) -> Checked<()> {
        let (base, modifiers) = self.type_or_error(&variables.ty);
        for declarator in &variables.declarators {
            let name = &declarator.name;
            let ty = self.with_dimensions(base.clone(), &declarator.dimensions, name.span);
            let kept = modifiers - Modifiers::PACK_ROWS - Modifiers::PACK_COLUMNS;
            self.declare(name, Symbol::Type(ty.unwrap_or(Ty::Error), kept));
        }
        Ok(())
    }

    fn namespace(&mut self, name: &Name, members: &[Declaration]) -> Checked<()> {
        let outer = self.frame.scope;
        let scope = match self.scopes.own(outer, &name.text) {
            _ if name.text.is_empty() => outer,
            Some(&Symbol::Namespace(scope)) => scope,
            _ => {
                let scope = self.scopes.add_namespace(outer);
                self.declare(name, Symbol::Namespace(scope));
                scope
            }
        };
        self.frame.scope = scope;
        for member in members {
            self.nested(name.span, |checker| checker.outer_declaration(member)).ok();
        }
        self.frame.scope = outer;
        Ok(())
    }
}
