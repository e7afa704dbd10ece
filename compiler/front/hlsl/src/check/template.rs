//! Templates. An instance is made by checking the template's text again, in a scope where each
//! parameter's name stands for its argument.

use std::rc::Rc;

use core_source::Span;
use cranelift_entity::{PrimaryMap, entity_impl};
use hir::Length;
use preprocess::Reported;
use rustc_hash::FxHashMap;

use super::scope::{Data, Named, ScopeId, Symbol};
use super::{Checked, Checker, Frame, Place};
use crate::limits::{MAX_INSTANCES, MAX_TEMPLATE_NESTING};
use crate::syntax::ast::{
    self, Dimension, ExprKind, Modifiers, Name, TemplateArgument, TemplateParameter, TypeBase,
    TypeName,
};
use crate::types::{Argument, Element, Given, Shape, StructId, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TemplateId(u32);
entity_impl!(TemplateId);

#[derive(Clone)]
enum Pattern {
    Struct(Rc<ast::Struct>),
    Alias(Rc<ast::Alias>),
}

struct Template {
    pattern: Pattern,
    scope: ScopeId,
    /// Explicit and partial ones.
    specialisations: Vec<Rc<ast::Struct>>,
    /// Methods that are defined after the structure.
    outside_methods: Vec<Rc<ast::Function>>,
    structs: Vec<StructId>,
}

#[derive(Default)]
pub struct Templates {
    all: PrimaryMap<TemplateId, Template>,
    instances: FxHashMap<(TemplateId, Vec<Argument>), Ty>,
    /// Of types and functions together.
    instance_count: usize,
}

/// The arguments that have been found so far for a template's parameters.
pub struct Deduction<'a> {
    pub parameters: &'a [TemplateParameter],
    pub arguments: Vec<Option<Argument>>,
    /// This many were written out, and stay as they are.
    given: usize,
}

impl<'a> Deduction<'a> {
    pub fn new(parameters: &'a [TemplateParameter], given: &[Given]) -> Self {
        let argument = |index: usize| given.get(index).map(|(argument, _)| argument.clone());
        let arguments = (0..parameters.len()).map(argument).collect();
        Deduction { parameters, arguments, given: given.len() }
    }

    /// Says whether `name` is a parameter.
    fn bind(&mut self, name: Option<&Name>, argument: Argument) -> bool {
        let is_named = |it: &TemplateParameter| Some(&it.name.text) == name.map(|name| &name.text);
        let Some(index) = self.parameters.iter().position(is_named) else { return false };
        // `max(0, x)` takes its type from `x`.
        let is_literal =
            |argument: &Argument| matches!(argument, Argument::Type(ty) if ty.concrete() != *ty);
        if index >= self.given && self.arguments[index].as_ref().is_none_or(is_literal) {
            self.arguments[index] = Some(argument);
        }
        true
    }
}

impl Checker<'_> {
    fn add_template(&mut self, name: &Name, pattern: Pattern) {
        let template = Template {
            pattern,
            scope: self.frame.scope,
            specialisations: Vec::new(),
            outside_methods: Vec::new(),
            structs: Vec::new(),
        };
        let id = self.templates.all.push(template);
        self.declare(name, Symbol::Template(id));
    }

    pub(super) fn declare_alias_template(&mut self, alias: &Rc<ast::Alias>) {
        self.add_template(&alias.name, Pattern::Alias(alias.clone()));
    }

    pub(super) fn declare_struct_template(&mut self, written: &Rc<ast::Struct>) -> Checked<()> {
        let name = &written.name.name;
        let Some(&Symbol::Template(id)) = self.scopes.own(self.frame.scope, &name.text) else {
            if written.name.arguments.is_some() {
                return self.fail(
                    name.span,
                    format!("there is no template `{}` to specialise", name.text),
                );
            }
            self.add_template(name, Pattern::Struct(written.clone()));
            return Ok(());
        };
        let template = &mut self.templates.all[id];
        if written.name.arguments.is_some() {
            template.specialisations.push(written.clone());
        } else if matches!(&template.pattern, Pattern::Struct(it) if it.members.is_none()) {
            template.pattern = Pattern::Struct(written.clone());
        } else if written.members.is_some() {
            self.declare(name, Symbol::Template(id));
        }
        Ok(())
    }

    /// `template<typename T> T Box<T>::get() { ... }`
    pub(super) fn define_outside_method(
        &mut self,
        id: TemplateId,
        written: &Rc<ast::Function>,
    ) -> Checked<()> {
        self.templates.all[id].outside_methods.push(written.clone());
        for instance in self.templates.all[id].structs.clone() {
            self.attach_outside_method(instance, written)?;
        }
        Ok(())
    }

    fn attach_outside_method(&mut self, id: StructId, written: &Rc<ast::Function>) -> Checked<()> {
        let structure = &self.types.structs[id];
        let owner = structure.scope;
        let arguments = structure.instance_of.iter().flat_map(|(_, arguments)| arguments);
        let span = written.result.span;
        let given: Vec<Given> = arguments.map(|argument| (argument.clone(), span)).collect();
        let deduction = Deduction::new(written.template.as_deref().unwrap_or_default(), &given);
        let (frame, _) = self.bind_arguments(deduction, owner, span)?;
        self.in_frame(frame, |checker| checker.declare_in(written, owner, Some(id), false))
    }

    /// Fills in the defaults, and gives a frame in which the parameters stand for the arguments.
    pub(super) fn bind_arguments(
        &mut self,
        deduction: Deduction,
        parent: ScopeId,
        span: Span,
    ) -> Checked<(Frame, Vec<Argument>)> {
        let scope = self.scopes.add(Some(parent));
        let generation = self.frame.generation + 1;
        if generation > MAX_TEMPLATE_NESTING {
            let limit = MAX_TEMPLATE_NESTING;
            return self
                .stop(span, format!("templates nest deeper than the limit of {limit} levels"));
        }
        let frame = || Frame { generation, ..Frame::new(scope) };
        let mut arguments = Vec::new();
        for (parameter, argument) in deduction.parameters.iter().zip(deduction.arguments) {
            let bind = |checker: &mut Self| checker.bind_argument(parameter, argument, span);
            arguments.push(self.in_frame(frame(), bind)?);
        }
        Ok((frame(), arguments))
    }

    fn bind_argument(
        &mut self,
        parameter: &TemplateParameter,
        argument: Option<Argument>,
        span: Span,
    ) -> Checked<Argument> {
        let name = &parameter.name;
        let mut argument = match (argument, &parameter.default) {
            (Some(argument), _) => argument,
            (None, Some(default)) => self.template_argument(default)?.0,
            (None, None) => {
                let message = format!("nothing here says what the template's `{}` is", name.text);
                return self.fail(span, message);
            }
        };
        let symbol = match (&mut argument, &parameter.value_type) {
            (Argument::Type(ty), None) => {
                *ty = ty.concrete();
                Symbol::Type(ty.clone(), Modifiers::empty())
            }
            (Argument::Integer(value), Some(written)) => {
                let ty = self.type_of(written)?;
                let element = ty.numeric().map_or(Element::INT, |numeric| numeric.element);
                let data = Data::Expr(self.number(element, *value, name.span).id);
                let place = Place::ReadOnly("it is a parameter of a template");
                Symbol::Variable(Rc::new(Named {
                    data,
                    ty: element.into(),
                    links: Vec::new(),
                    place,
                }))
            }
            (_, wanted) => {
                let wanted = if wanted.is_some() { "a constant" } else { "a type" };
                return self.fail(span, format!("the template's `{}` must be {wanted}", name.text));
            }
        };
        self.declare(name, symbol);
        Ok(argument)
    }

    pub(super) fn count_instance(&mut self, span: Span) -> Checked<()> {
        self.templates.instance_count += 1;
        if self.templates.instance_count > MAX_INSTANCES {
            let message = format!(
                "this needs more than the limit of {MAX_INSTANCES} instances of templates and functions"
            );
            return self.stop(span, message);
        }
        Ok(())
    }

    pub(super) fn instantiate_type(
        &mut self,
        id: TemplateId,
        given: &[Given],
        span: Span,
    ) -> Checked<Ty> {
        let Template { pattern, scope, .. } = &self.templates.all[id];
        let pattern = pattern.clone();
        let parent = *scope;
        let parameters = match &pattern {
            Pattern::Struct(written) => &written.template,
            Pattern::Alias(written) => &written.template,
        };
        let parameters = parameters.as_deref().unwrap_or_default();
        if let Some((_, extra)) = given.get(parameters.len()) {
            return self.fail(*extra, "the template has no parameter for this argument");
        }
        let (frame, arguments) =
            self.bind_arguments(Deduction::new(parameters, given), parent, span)?;
        let key = (id, arguments);
        if let Some(ty) = self.templates.instances.get(&key) {
            return Ok(ty.clone());
        }
        self.count_instance(span)?;
        match &pattern {
            Pattern::Alias(alias) => {
                let ty = self.in_frame(frame, |checker| checker.type_of(&alias.ty))?;
                self.templates.instances.insert(key, ty.clone());
                Ok(ty)
            }
            Pattern::Struct(primary) => {
                let special = self.choose_specialisation(id, &key.1, span)?;
                let (written, frame) = special.unwrap_or((primary.clone(), frame));
                self.in_frame(frame, |checker| checker.instantiate_struct(key, &written))
            }
        }
    }

    fn instantiate_struct(
        &mut self,
        key: (TemplateId, Vec<Argument>),
        written: &ast::Struct,
    ) -> Checked<Ty> {
        let name = &written.name.name;
        let template = key.0;
        let id = self.new_struct(self.spell_instance(&name.text, &key.1), self.frame.scope);
        self.declare(name, Symbol::Type(Ty::Struct(id), Modifiers::empty()));
        self.types.structs[id].instance_of = Some(key.clone());
        self.templates.instances.insert(key, Ty::Struct(id));
        self.complete_struct(id, written)?;
        if written.name.arguments.is_none() {
            self.templates.all[template].structs.push(id);
            for method in self.templates.all[template].outside_methods.clone() {
                self.attach_outside_method(id, &method)?;
            }
        }
        Ok(Ty::Struct(id))
    }

    /// Of the specialisations that match, the one that leaves the least open.
    fn choose_specialisation(
        &mut self,
        id: TemplateId,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Option<(Rc<ast::Struct>, Frame)>> {
        let parent = self.templates.all[id].scope;
        let mut candidates = self.templates.all[id].specialisations.clone();
        candidates.sort_by_key(|written| written.template.as_ref().map(Vec::len));
        for written in candidates {
            self.count_instance(span)?;
            let mut deduction =
                Deduction::new(written.template.as_deref().unwrap_or_default(), &[]);
            for (pattern, argument) in written.name.arguments.iter().flatten().zip(arguments) {
                self.deduce_argument(pattern, argument, &mut deduction);
            }
            // It matches if, with what was deduced, its arguments come out as those given.
            let matched = self.tentatively(|checker| {
                let (frame, _) = checker.bind_arguments(deduction, parent, span)?;
                let again = Frame { generation: frame.generation, ..Frame::new(frame.scope) };
                let own = checker.in_frame(again, |it| it.template_arguments(&written.name))?;
                let is_same = own.iter().zip(arguments).all(|((own, _), given)| own == given);
                if is_same { Ok(frame) } else { Err(Reported) }
            });
            if let Some(frame) = matched {
                return Ok(Some((written, frame)));
            }
        }
        Ok(None)
    }

    /// Substitution failure is not an error: this drops all errors but those about limits.
    pub(super) fn tentatively<T>(
        &mut self,
        attempt: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Option<T> {
        let before = self.report.clone();
        let result = attempt(self).ok();
        if result.is_none() && !self.report.is_full() {
            *self.report = before;
        }
        result
    }

    /// Learns what it can of the parameters from a type that stands where `pattern` is written.
    pub(super) fn deduce(
        &self,
        pattern: &TypeName,
        dimensions: &[Dimension],
        mut actual: &Ty,
        deduction: &mut Deduction,
    ) {
        for dimension in dimensions.iter().chain(&pattern.dimensions) {
            let Ty::Array(element, length) = actual else { return };
            if let (Some(ExprKind::Path(path)), Length::Fixed(length)) =
                (dimension.as_ref().map(|size| &size.kind), length)
            {
                deduction.bind(path.bare(), Argument::Integer((*length).into()));
            }
            actual = element;
        }
        let TypeBase::Named(path) = &pattern.base else { return };
        if deduction.bind(path.bare(), Argument::Type(actual.clone())) {
            return;
        }
        let patterns = path.last().arguments.iter().flatten();
        for (pattern, argument) in patterns.zip(self.arguments_of(actual)) {
            self.deduce_argument(pattern, &argument, deduction);
        }
    }

    fn deduce_argument(
        &self,
        pattern: &TemplateArgument,
        actual: &Argument,
        deduction: &mut Deduction,
    ) {
        match (pattern, actual) {
            (TemplateArgument::Type(pattern), Argument::Type(ty)) => {
                self.deduce(pattern, &[], ty, deduction)
            }
            (TemplateArgument::Type(TypeName { base: TypeBase::Named(path), .. }), _) => {
                deduction.bind(path.bare(), actual.clone());
            }
            _ => {}
        }
    }

    /// What would stand in `< >` if the type were written as an instance of a template.
    fn arguments_of(&self, ty: &Ty) -> Vec<Argument> {
        let size = |size: u8| Argument::Integer(size.into());
        match ty {
            Ty::Numeric(numeric) => {
                let element = Argument::Type(numeric.element.into());
                match numeric.shape {
                    Shape::Matrix(rows, columns) => vec![element, size(rows), size(columns)],
                    shape => vec![element, size(shape.count())],
                }
            }
            Ty::Array(element, Length::Fixed(length)) => {
                vec![Argument::Type(Ty::clone(element)), Argument::Integer((*length).into())]
            }
            _ if let Some(crate::types::ResourceKind::RayQuery { flags }) = ty.resource_kind() => {
                vec![Argument::Integer(flags.into())]
            }
            Ty::Resource(resource) => vec![Argument::Type(resource.element.clone())],
            Ty::Pointer(pointee, _) => vec![Argument::Type(Ty::clone(pointee))],
            Ty::CooperativeMatrix(matrix) => super::cooperative::arguments_of(*matrix),
            Ty::Struct(id) => {
                let instance = &self.types.structs[*id].instance_of;
                instance.as_ref().map(|(_, arguments)| arguments.clone()).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }
}
