//! Declares functions and methods. `instance` checks their bodies.

use std::rc::Rc;

use core_source::Span;
use cranelift_entity::{PrimaryMap, entity_impl};
use hir::Mode;
use preprocess::Reported;
use rustc_hash::FxHashMap;

use super::scope::{ScopeId, Symbol};
use super::template::Deduction;
use super::{Checked, Checker, Value};
use crate::limits::MAX_OVERLOADS;
use crate::syntax::ast::{self, Modifiers, Variables};
use crate::types::{Argument, Given, StructId, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OverloadId(u32);
entity_impl!(OverloadId);

#[derive(Clone)]
pub struct Parameter {
    pub ty: Ty,
    pub mode: Mode,
    pub modifiers: Modifiers,
    pub written: Rc<Variables>,
}

/// One function of a name, or a template of functions.
#[derive(Clone)]
pub struct Overload {
    /// Its definition, or else its first declaration.
    pub written: Rc<ast::Function>,
    /// Its first declaration, which has the default arguments.
    pub(super) first: Rc<ast::Function>,
    pub(super) scope: ScopeId,
    /// How many names had been declared before its first declaration, and before its body.
    pub(super) order: usize,
    pub(super) horizon: usize,
    pub(super) generation: usize,
    /// The structure that it is a method of, even a static one.
    pub owner: Option<StructId>,
    pub(super) has_this: bool,
    /// A template has no types yet.
    pub is_template: bool,
    pub(super) is_from_template: bool,
    pub result: Ty,
    pub parameters: Rc<[Parameter]>,
}

#[derive(Default)]
pub struct Functions {
    pub overloads: PrimaryMap<OverloadId, Overload>,
    /// What `template<>` defines, for each name.
    specialisations: FxHashMap<Rc<str>, Vec<OverloadId>>,
    instances: FxHashMap<(OverloadId, Vec<Argument>), OverloadId>,
}

impl Overload {
    pub fn name(&self) -> &ast::Name {
        &self.written.name.last().name
    }

    /// How each argument is passed. The first is `this`, which a method may change.
    pub(super) fn modes(&self) -> Vec<Mode> {
        let this = self.has_this.then_some(Mode::InOut);
        this.into_iter().chain(self.parameters.iter().map(|it| it.mode)).collect()
    }

    fn takes_same(&self, other: &Overload) -> bool {
        if self.is_template || other.is_template {
            // Their types cannot be compared yet, so a declaration is joined with a definition.
            let is_declared_ahead = self.written.body.is_none();
            let counts = |it: &Overload| {
                (it.written.parameters.len(), it.written.template.as_ref().map(Vec::len))
            };
            return is_declared_ahead && counts(self) == counts(other);
        }
        let key = |parameter: &Parameter| (parameter.ty.clone(), parameter.mode.writes());
        self.parameters.iter().map(key).eq(other.parameters.iter().map(key))
    }
}

/// Slang has types for what HLSL says of a mesh shader's outputs with modifiers.
fn implied_modifiers(ty: &ast::TypeName) -> Modifiers {
    let ast::TypeBase::Named(path) = &ty.base else { return Modifiers::empty() };
    match &*path.last().name.text {
        "OutputVertices" => Modifiers::OUT | Modifiers::VERTICES,
        "OutputIndices" => Modifiers::OUT | Modifiers::INDICES,
        "OutputPrimitives" => Modifiers::OUT | Modifiers::PRIMITIVES,
        _ => Modifiers::empty(),
    }
}

impl Checker<'_> {
    pub fn overloads(&self) -> &PrimaryMap<OverloadId, Overload> {
        &self.functions.overloads
    }

    pub(super) fn declare_function(
        &mut self,
        written: &Rc<ast::Function>,
        owner: Option<StructId>,
    ) -> Checked<()> {
        let [.., qualifier, _] = &written.name.segments[..] else {
            return self.declare_in(written, self.frame.scope, owner, true);
        };
        // It defines what was declared in a structure or a namespace.
        let symbol = self.find(&qualifier.name, Symbol::has_members);
        if let Some(Symbol::Template(template)) = symbol
            && written.template.as_ref().is_some_and(|parameters| !parameters.is_empty())
        {
            return self.define_outside_method(template, written);
        }
        let scope = self.qualifier(&written.name)?.ok_or(Reported)?;
        let structs = &self.types.structs;
        let owner = structs.keys().find(|&id| structs[id].scope == scope);
        let is_member_template = qualifier.arguments.is_none();
        self.in_frame(self.frame_for(scope), |it| {
            it.declare_in(written, scope, owner, is_member_template)
        })
    }

    /// Adds it to the functions of its name in `home`. With `is_own_template`, a `template<...>`
    /// before it is about the function and not about its structure.
    pub(super) fn declare_in(
        &mut self,
        written: &Rc<ast::Function>,
        home: ScopeId,
        owner: Option<StructId>,
        is_own_template: bool,
    ) -> Checked<()> {
        let name = &written.name.last().name;
        let template = written.template.as_ref().filter(|_| is_own_template);
        let is_static = written.result.modifiers.contains(Modifiers::STATIC);
        let mut new = Overload {
            written: written.clone(),
            first: written.clone(),
            scope: self.frame.scope,
            order: self.scopes.count,
            horizon: self.scopes.count + 1,
            generation: self.frame.generation,
            owner,
            has_this: owner.is_some() && !is_static && &*name.text != ast::CONSTRUCTOR,
            is_template: template.is_some_and(|parameters| !parameters.is_empty()),
            is_from_template: false,
            result: Ty::Error,
            parameters: Rc::new([]),
        };
        if !new.is_template {
            self.resolve_signature(&mut new);
        }
        if template.is_some_and(Vec::is_empty) {
            new.is_from_template = true;
            let id = self.functions.overloads.push(new);
            self.functions.specialisations.entry(name.text.clone()).or_default().push(id);
            return Ok(());
        }
        self.add_overload(new, home)
    }

    fn add_overload(&mut self, new: Overload, home: ScopeId) -> Checked<()> {
        let name = new.name().clone();
        let mut ids = match self.scopes.own(home, &name.text) {
            Some(Symbol::Functions(ids)) => ids.to_vec(),
            Some(_) => {
                return self
                    .fail(name.span, format!("`{}` is already declared in this scope", name.text));
            }
            None => Vec::new(),
        };
        let overloads = &mut self.functions.overloads;
        if let Some(&id) = ids.iter().find(|&&id| overloads[id].takes_same(&new)) {
            let earlier = &mut overloads[id];
            if new.written.body.is_none() {
                return Ok(());
            }
            if earlier.written.body.is_some() {
                let message = format!("`{}` is already defined with these parameters", name.text);
                self.report.conflict(name.span, message, earlier.name().span);
                return Err(Reported);
            }
            let Overload { first, order, has_this, .. } = earlier.clone();
            *earlier = Overload { first, order, has_this, ..new };
            return Ok(());
        }
        if ids.len() >= MAX_OVERLOADS {
            let message =
                format!("`{}` has more than the limit of {MAX_OVERLOADS} overloads", name.text);
            return self.stop(name.span, message);
        }
        ids.push(overloads.push(new));
        self.scopes.insert(home, &name, Symbol::Functions(ids.into()));
        Ok(())
    }

    /// A method sees all that its structure declares, even after it.
    pub(super) fn widen_horizons(&mut self, first: usize) {
        for index in first..self.functions.overloads.len() {
            self.functions.overloads[OverloadId::from_u32(index as u32)].horizon =
                self.scopes.count + 1;
        }
    }

    /// A type that is wrong becomes [`Ty::Error`].
    fn resolve_signature(&mut self, overload: &mut Overload) {
        (overload.result, _) = self.type_or_error(&overload.written.result);
        let mut parameters = Vec::new();
        for written in &overload.written.parameters {
            let (base, mut modifiers) = self.type_or_error(&written.ty);
            modifiers |= implied_modifiers(&written.ty);
            let declarator = &written.declarators[0];
            let ty = self.with_dimensions(base, &declarator.dimensions, declarator.name.span);
            let mode = match (modifiers.contains(Modifiers::IN), modifiers.contains(Modifiers::OUT))
            {
                (true, true) => Mode::InOut,
                (false, true) => Mode::Out,
                (_, false) => Mode::In,
            };
            let ty = ty.unwrap_or(Ty::Error);
            parameters.push(Parameter { ty, mode, modifiers, written: written.clone() });
        }
        overload.parameters = parameters.into();
    }

    /// The function that a template gives for a call, unless it does not fit.
    pub(super) fn specialise(
        &mut self,
        id: OverloadId,
        given: &[Given],
        arguments: &[Value],
        span: Span,
    ) -> Option<OverloadId> {
        let template = self.functions.overloads[id].clone();
        let parameters = template.written.template.as_deref().unwrap_or_default();
        if given.len() > parameters.len() {
            return None;
        }
        let mut deduction = Deduction::new(parameters, given);
        for (parameter, argument) in template.written.parameters.iter().zip(arguments) {
            self.deduce(
                &parameter.ty,
                &parameter.declarators[0].dimensions,
                &argument.ty,
                &mut deduction,
            );
        }
        self.tentatively(|checker| {
            let (frame, arguments) = checker.bind_arguments(deduction, template.scope, span)?;
            let key = (id, arguments);
            if let Some(&instance) = checker.functions.instances.get(&key) {
                return Ok(instance);
            }
            checker.count_instance(span)?;
            let mut new = Overload {
                scope: frame.scope,
                // An instance sees the overloads for its arguments' types, wherever they are.
                horizon: usize::MAX,
                generation: frame.generation,
                is_template: false,
                is_from_template: true,
                ..template.clone()
            };
            checker.in_frame(frame, |checker| checker.resolve_signature(&mut new));
            if new.result == Ty::Error || new.parameters.iter().any(|it| it.ty == Ty::Error) {
                return Err(Reported);
            }
            let explicit = checker.explicit_specialisation(&new, &key.1);
            let instance = explicit.unwrap_or_else(|| checker.functions.overloads.push(new));
            checker.functions.instances.insert(key, instance);
            Ok(instance)
        })
    }

    fn explicit_specialisation(
        &mut self,
        instance: &Overload,
        arguments: &[Argument],
    ) -> Option<OverloadId> {
        let candidates = self.functions.specialisations.get(&instance.name().text)?.clone();
        candidates.into_iter().find(|&id| {
            let candidate = self.functions.overloads[id].clone();
            let frame = self.frame_for(candidate.scope);
            let own =
                self.in_frame(frame, |it| it.template_arguments(candidate.written.name.last()));
            candidate.takes_same(instance)
                && (candidate.owner, &candidate.result) == (instance.owner, &instance.result)
                && own.is_ok_and(|own| own.iter().zip(arguments).all(|((a, _), b)| a == b))
        })
    }
}
