//! Checks the bodies of functions. A function has one instance in the typed tree for each set of
//! resources that it is given.
//!
//! Most bodies wait in a queue, so that a long chain of calls takes no stack. One is checked at
//! once only if its caller must know the outcome: which resources it hands back, or whether a
//! method changes its object.

use std::collections::VecDeque;
use std::rc::Rc;

use core_source::{FileId, Span};
use hir::{FunctionId, Mode, Signature, Stmt, StmtKind, Storage, VariableId};
use itertools::izip;
use preprocess::Reported;
use rustc_hash::{FxHashMap, FxHashSet};

use super::handle::Target;
use super::reference::{Reference, Step};
use super::scope::{Data, Named, Symbol};
use super::{Checked, Checker, Frame, Link, OverloadId, Place, Value};
use crate::entry::NodeId;
use crate::syntax::ast::{self, CONSTRUCTOR, Modifiers, Name};
use crate::types::{Element, Ty};

/// What an instance knows of one argument.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Known {
    targets: Vec<Option<Target>>,
    is_non_uniform: bool,
    /// The stage's input that it is a plain copy of.
    input: Option<NodeId>,
    /// Where it lies, if it is passed by reference.
    route: Option<Vec<Step>>,
}

/// What tells instances apart: the function, its arguments, and what `static` variables hold.
type Key = (OverloadId, Vec<Known>, Vec<Option<Target>>);

pub struct Instance {
    pub function: FunctionId,
    /// `this` is the first.
    pub parameters: Vec<Value>,
    /// What each parameter stands for, if it is a reference. The parameter itself is then a dummy.
    pub references: Vec<Option<Reference>>,
    /// The slots of the resources that it returns.
    pub result: Vec<Link>,
    /// Its body has been checked, so its slots say what it leaves in them.
    pub hands_back: bool,
}

/// What a `return` needs to know.
#[derive(Clone)]
pub struct Outcome {
    pub name: Rc<str>,
    pub ty: Ty,
    pub links: Vec<Link>,
    /// A constructor returns `this`.
    pub is_constructor: bool,
}

#[derive(Default)]
pub struct Instances {
    all: FxHashMap<Key, Rc<Instance>>,
    /// The resources that each leaves in `static` variables.
    statics_after: FxHashMap<FunctionId, Vec<Option<Target>>>,
    waiting: VecDeque<(OverloadId, Rc<Instance>)>,
}

impl Checker<'_> {
    /// A function without a body yet.
    pub fn new_function(
        &mut self,
        name: &Name,
        result: &Ty,
        parameters: &[(&Ty, Mode)],
    ) -> FunctionId {
        let parameters: Vec<_> =
            parameters.iter().map(|(ty, mode)| (self.lowered(ty), *mode)).collect();
        let result = if self.has_data(result) || *result == Ty::Void {
            self.lowered(result)
        } else {
            hir::Type::UINT
        };
        let id = self.program.functions.next_key();
        self.program.functions.push(hir::Function {
            name: name.text.clone(),
            parameter_qualifiers: vec![Default::default(); parameters.len()],
            signature: Rc::new(Signature { result, parameters }),
            span: name.span,
            is_precise: false,
            is_non_uniform: false,
            body: None,
            calls: Vec::new(),
            defined_by: Some(id),
        })
    }

    pub(super) fn new_parameter(&mut self, name: &Name, ty: &Ty) -> Value {
        let lowered = self.lowered(ty);
        let variable = self.new_variable(&name.text, lowered, Storage::Parameter, name.span);
        let id = self.program.add_use(variable, name.span);
        Value {
            id,
            ty: ty.clone(),
            links: self.new_slots(ty, Some(0), name.span),
            place: Place::Direct,
        }
    }

    pub(super) fn instance(
        &mut self,
        id: OverloadId,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Rc<Instance>> {
        let mut known = Vec::new();
        let overload = self.functions.overloads[id].clone();
        let payloads =
            overload.parameters.iter().map(|it| it.modifiers.contains(Modifiers::PAYLOAD));
        let payloads = overload.has_this.then_some(false).into_iter().chain(payloads);
        for (argument, mode, is_payload) in izip!(arguments, overload.modes(), payloads) {
            let is_index = argument.ty.numeric().is_some_and(|it| it.element.scalar.is_integer());
            known.push(Known {
                targets: argument.links.iter().map(|&link| self.target_of(link, span)).collect(),
                is_non_uniform: is_index && self.is_non_uniform(argument.id),
                input: self.input_of(argument.id),
                route: self.route_to(argument).filter(|_| mode.writes() || is_payload),
            });
        }
        let statics = self.static_targets();
        let key = (id, known, statics.clone());
        // A function that hands out a query of its own must make a new one for each call.
        let overload = &self.functions.overloads[id];
        let outputs = overload.parameters.iter().filter(|it| it.mode == Mode::Out).map(|it| &it.ty);
        let is_shared = !outputs.chain([&overload.result]).any(|ty| self.has_ray_objects(ty));
        let instance = match self.instances.all.get(&key).filter(|_| is_shared) {
            Some(instance) => instance.clone(),
            None => self.add_instance(key, arguments, span)?,
        };
        if let Some(after) = self.instances.statics_after.get(&instance.function).cloned() {
            self.change_statics(&statics, &after, span)?;
        }
        Ok(instance)
    }

    fn add_instance(&mut self, key: Key, arguments: &[Value], span: Span) -> Checked<Rc<Instance>> {
        let id = key.0;
        let instance = Rc::new(self.new_instance(id, arguments, &key.1, span)?);
        self.instances.all.insert(key, instance.clone());
        if instance.hands_back {
            self.nested(span, |checker| checker.nested(span, |it| it.check_body(id, &instance)))?;
            let after = self.static_targets();
            self.instances.statics_after.insert(instance.function, after);
        } else {
            self.instances.waiting.push_back((id, instance.clone()));
        }
        Ok(instance)
    }

    fn new_instance(
        &mut self,
        id: OverloadId,
        arguments: &[Value],
        known: &[Known],
        span: Span,
    ) -> Checked<Instance> {
        let overload = self.functions.overloads[id].clone();
        let name = overload.name();
        if overload.written.body.is_none() {
            self.report.conflict(
                span,
                format!("`{}` is declared, but never defined", name.text),
                name.span,
            );
            return Err(Reported);
        }
        if known.iter().any(|it| !it.targets.is_empty() || it.route.is_some()) {
            self.count_instance(span)?;
        }
        let this = Name { text: "this".into(), span: name.span };
        let declared =
            overload.parameters.iter().map(|it| (&it.written.declarators[0].name, it.mode));
        let declared = overload.has_this.then_some((&this, Mode::In)).into_iter().chain(declared);
        let mut hands_back = overload.has_this
            || self.link_count(&overload.result) > 0
            || !self.globals.slots.is_empty();
        let mut parameters = Vec::new();
        let mut references = Vec::new();
        let mut modes = Vec::new();
        let dummy = Ty::from(Element::UINT);
        for (((name, mode), argument), known) in declared.zip(arguments).zip(known) {
            references.push(known.route.is_some().then(|| self.new_reference(argument, span)));
            if known.route.is_some() {
                modes.push((&dummy, Mode::In));
                parameters
                    .push(self.new_parameter(&Name { text: "reference".into(), ..*name }, &dummy));
                continue;
            }
            let parameter = self.new_parameter(name, &argument.ty);
            // A function may start a ray on the query that its output already refers to.
            let starts_empty = mode == Mode::Out && !self.has_ray_objects(&argument.ty);
            for (&slot, &target) in parameter.links.iter().zip(&known.targets) {
                self.preset(slot, target.filter(|_| !starts_empty));
            }
            let variable = self.variable_of(&parameter)?;
            self.program[variable].qualifiers.non_uniform = known.is_non_uniform;
            self.interface.note_copy(variable, known.input);
            hands_back |= mode.writes() && !parameter.links.is_empty();
            modes.push((&argument.ty, if self.has_data(&argument.ty) { mode } else { Mode::In }));
            parameters.push(parameter);
        }
        let function = self.new_function(name, &overload.result, &modes);
        self.program[function].is_precise =
            overload.written.result.modifiers.contains(Modifiers::PRECISE);
        Ok(Instance {
            function,
            parameters,
            references,
            result: self.new_slots(&overload.result, None, span),
            hands_back,
        })
    }

    pub fn variable_of(&self, value: &Value) -> Checked<VariableId> {
        self.program.root_variable(value.id).ok_or(Reported)
    }

    pub(super) fn declare_value(
        &mut self,
        name: &Name,
        value: &Value,
        place: Place,
    ) -> Checked<()> {
        let data = Data::Variable(self.variable_of(value)?);
        let named = Named { data, ty: value.ty.clone(), links: value.links.clone(), place };
        self.declare(name, Symbol::Variable(Rc::new(named)));
        Ok(())
    }

    fn check_body(&mut self, id: OverloadId, instance: &Instance) -> Checked<()> {
        let overload = self.functions.overloads[id].clone();
        let name = overload.name();
        let (this, parameters) = instance.parameters.split_at(overload.has_this.into());
        let (this_reference, references) = instance.references.split_at(this.len());
        let object = this_reference.iter().flatten().next().map(|it| &it.place).or(this.first());
        let is_constructor = &*name.text == CONSTRUCTOR;
        let outcome = Outcome {
            name: name.text.clone(),
            ty: overload.result.clone(),
            links: instance.result.clone(),
            is_constructor,
        };
        let frame = Frame {
            horizon: if self.is_slang() { usize::MAX } else { overload.horizon },
            function: Some(instance.function),
            overload: Some(id),
            result: Some(outcome),
            this: object.cloned(),
            generation: overload.generation,
            ..Frame::new(self.scopes.add(Some(overload.scope)))
        };
        self.in_frame(frame, |checker| {
            for (parameter, value, reference) in
                izip!(&*overload.parameters, parameters, references)
            {
                let name = &parameter.written.declarators[0].name;
                if let Some(Reference { place: Value { id, ty, .. }, .. }) = reference {
                    let data = Data::Reference(*id);
                    let place = if parameter.mode.writes() {
                        Place::Direct
                    } else {
                        Place::ReadOnly("only the amplification shader writes the payload")
                    };
                    let named = Named { data, ty: ty.clone(), links: Vec::new(), place };
                    checker.declare(name, Symbol::Variable(Rc::new(named)));
                    continue;
                }
                let is_const =
                    parameter.modifiers.contains(Modifiers::CONST) && !parameter.mode.writes();
                let place = if is_const { Place::ReadOnly("it is `const`") } else { Place::Direct };
                let variable = checker.variable_of(value)?;
                checker.program[variable].qualifiers.precise =
                    parameter.modifiers.contains(Modifiers::PRECISE);
                checker.declare_value(name, value, place)?;
            }
            checker.fill_function(
                &instance.parameters,
                overload.written.body.as_ref().ok_or(Reported)?,
            )
        })?;
        if let [this] = this
            && self.program[self.variable_of(this)?].is_written
        {
            Rc::make_mut(&mut self.program[instance.function].signature).parameters[0].1 =
                Mode::InOut;
        }
        Ok(())
    }

    /// Gives the frame's function its body.
    pub(super) fn fill_function(
        &mut self,
        parameters: &[Value],
        block: &ast::Block,
    ) -> Checked<()> {
        let (Some(function), Some(outcome)) = (self.frame.function, self.frame.result.clone())
        else {
            return Err(Reported);
        };
        let end = block.end;
        let mut statements = Vec::new();
        if outcome.is_constructor {
            let links = self.new_slots(&outcome.ty, Some(0), end);
            let this = Value { links, ..self.temporary(&outcome.ty, end) };
            let default = self.default_value(&outcome.ty, end)?;
            self.store_now(&this, &default, end)?;
            self.flush(&mut statements);
            self.frame.this = Some(this);
        }
        self.scoped(|checker| checker.statements(&block.statements, &mut statements));
        if outcome.is_constructor {
            let kind = self.return_statement(None, end)?;
            statements.push(Stmt { kind, span: end });
        } else if outcome.ty != Ty::Void && !has_return(&statements) && !self.report.has_errors() {
            let message = format!(
                "`{}` must return a `{}`, but has no `return`",
                outcome.name,
                self.spell(&outcome.ty)
            );
            self.report.error(end, message);
        }
        let parameters =
            parameters.iter().map(|it| self.variable_of(it)).collect::<Checked<_>>()?;
        self.program[function].body = Some(hir::Body { parameters, statements, end });
        Ok(())
    }

    /// Checks all that has been called so far, and all that it calls.
    pub fn check_waiting_bodies(&mut self) {
        while let Some((id, instance)) = self.instances.waiting.pop_front() {
            self.check_body(id, &instance).ok();
        }
    }

    pub fn check_recursion(&mut self) {
        let functions: Vec<FunctionId> = self.program.functions.keys().collect();
        for (callee, span) in self.program.recursive_calls(&functions) {
            let name = &self.program[callee].name;
            self.report.error(
                span,
                format!("`{name}` calls itself through this call, and shaders have no recursion"),
            );
        }
    }

    /// Where each function is that has been checked.
    pub fn checked_functions(&self) -> Vec<Span> {
        self.program.functions.values().map(|function| function.span).collect()
    }

    /// Checks the file's own functions that no entry point calls. One that needs a feature which we
    /// lack does no harm there, and neither do those of headers.
    pub fn check_remaining_functions(&mut self, file: FileId, checked: &FxHashSet<Span>) {
        for id in self.functions.overloads.keys().collect::<Vec<_>>() {
            let overload = self.functions.overloads[id].clone();
            let span = overload.name().span;
            let is_open =
                overload.is_template || overload.generation > 0 || overload.written.body.is_none();
            if is_open || span.file != file || checked.contains(&span) || self.report.is_full() {
                continue;
            }
            let before = self.report.clone();
            self.has_met_unsupported = false;
            let this = overload.owner.filter(|_| overload.has_this).map(Ty::Struct);
            let types = this.iter().chain(overload.parameters.iter().map(|it| &it.ty));
            let arguments: Checked<Vec<Value>> = types.map(|ty| self.stand_in(ty, span)).collect();
            arguments.and_then(|arguments| self.instance(id, &arguments, span)).ok();
            self.check_waiting_bodies();
            if self.has_met_unsupported {
                *self.report = before;
            }
        }
        self.check_recursion();
    }

    /// An argument for a function that nothing calls.
    pub fn stand_in(&mut self, ty: &Ty, span: Span) -> Checked<Value> {
        self.usable(ty, span)?;
        let links =
            self.declare_resources(&Name { text: "".into(), span }, ty, &mut Default::default())?;
        Ok(Value { links, ..self.temporary(ty, span) })
    }
}

fn has_return(statements: &[Stmt]) -> bool {
    statements.iter().any(|statement| match &statement.kind {
        StmtKind::Return(_) | StmtKind::Demote => true,
        StmtKind::If { arms, otherwise, .. } => {
            arms.iter().any(|arm| has_return(&arm.body)) || has_return(otherwise)
        }
        StmtKind::Switch { cases, .. } => cases.iter().any(|case| has_return(&case.body)),
        StmtKind::Loop(inner) => has_return(&inner.body),
        _ => false,
    })
}
