//! Calls: finds out what is called, and passes the arguments to a function of the user's.

use core_source::Span;
use hir::{ExprKind, Mode};
use preprocess::Reported;

use super::scope::Symbol;
use super::{Checked, Checker, Frame, Overload, OverloadId, Place, Value};
use crate::builtin::type_names::missing_feature;
use crate::syntax::ast::{self, CONSTRUCTOR, ExprKind as Written, Name, Path, Segment};
use crate::types::{StructId, Ty};

/// What is assigned once a call has returned: each target, with its value.
pub type CopiesBack = Vec<(Value, Value)>;

impl Overload {
    pub(super) fn default_argument(&self, index: usize) -> Option<&ast::Expr> {
        let mut declarations = [&self.first, &self.written].into_iter();
        declarations.find_map(|it| it.parameters.get(index)?.declarators[0].initializer.as_ref())
    }
}

fn segment(text: &str, span: Span) -> Segment {
    Segment { name: Name { text: text.into(), span }, arguments: None }
}

impl Checker<'_> {
    pub(super) fn call_expression(
        &mut self,
        callee: &ast::Expr,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<Value> {
        match &callee.kind {
            Written::Path(path) => {
                // This comes first, since the arguments may make no sense without the feature.
                if let Some(feature) = path.bare().and_then(|name| missing_feature(&name.text))
                    && self.resolve(path, Symbol::is_any)?.is_none()
                {
                    return self.refuse(feature, span);
                }
                let arguments = self.expressions(arguments)?;
                self.call_path(path, &arguments, span)
            }
            Written::Field(base, method) => self.method_expression(base, method, arguments, span),
            _ => self.call_object(callee, arguments, span),
        }
    }

    fn call_object(
        &mut self,
        callee: &ast::Expr,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<Value> {
        let mut operands = vec![self.expression(callee)?];
        operands.extend(self.expressions(arguments)?);
        self.overloaded("()", &operands, span)
    }

    fn call_path(&mut self, path: &Path, arguments: &[Value], span: Span) -> Checked<Value> {
        let callee = path.last();
        if let Some(matrix) = self.matrix_before_colons(path)? {
            return self.matrix_method(matrix, None, callee, arguments, span);
        }
        let mut symbol = self.resolve(path, Symbol::is_any)?;
        if let Some(variable @ (Symbol::Variable(_) | Symbol::Field(..))) = symbol.clone() {
            let object = self.value_of(variable, &callee.name)?;
            if let Ty::Struct(_) = object.ty {
                return self.overloaded("()", &[&[object], arguments].concat(), span);
            }
            // `float length = length(v);`
            symbol = self.resolve(path, Symbol::is_function)?;
        }
        if let Some(ty) = self.type_if_named(path, symbol.clone())? {
            return self.construct(&ty, arguments, span);
        }
        let candidates = match symbol {
            Some(Symbol::Functions(candidates)) => candidates,
            _ => return self.call_builtin(callee, arguments, span),
        };
        // The user's overloads stand beside a built-in function's own, and do not hide them.
        let best = self.best_overload(&candidates, callee, arguments)?;
        if best.is_none_or(|best| {
            !best.is_exact() && self.functions.overloads[best.id].owner.is_none()
        }) && path.segments.len() == 1
            && self.builtin_fits(&callee.name.text, arguments)
        {
            return self.call_builtin(callee, arguments, span);
        }
        let Some(best) = best else {
            return self.no_user_overload(&candidates, &callee.name, arguments);
        };
        let id = self.unambiguous(best, span)?;
        self.call(id, None, arguments, span)
    }

    fn construct(&mut self, ty: &Ty, arguments: &[Value], span: Span) -> Checked<Value> {
        self.usable(ty, span)?;
        if let Ty::Struct(id) = *ty
            && let Some(Symbol::Functions(candidates)) =
                self.scopes.own(self.types.structs[id].scope, CONSTRUCTOR).cloned()
        {
            return self.call_one_of(
                &candidates,
                &segment(&self.spell(ty), span),
                None,
                arguments,
                span,
            );
        }
        let value = match arguments {
            [only] if !matches!(ty, Ty::Struct(_) | Ty::Array(..)) => self.cast(only, ty, span),
            [] => self.default_value(ty, span),
            _ => self.compose(arguments.to_vec(), ty, span),
        };
        Ok(Value { place: Place::None, ..value? })
    }

    fn method_expression(
        &mut self,
        base: &ast::Expr,
        method: &Segment,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<Value> {
        if let Some(constant) = self.type_constant(base, &method.name, span)? {
            return Ok(constant);
        }
        if let Some(matrix) = self.matrix_before_dot(base)? {
            let arguments = self.expressions(arguments)?;
            return self.matrix_method(matrix, None, method, &arguments, span);
        }
        if let Some(scope) = self.static_scope(base)? {
            let arguments = self.expressions(arguments)?;
            return match self.scopes.member(scope, &method.name.text, usize::MAX) {
                Some(Symbol::Functions(candidates)) => {
                    self.call_one_of(&candidates, method, None, &arguments, span)
                }
                Some(Symbol::Type(ty, _)) => self.construct(&ty, &arguments, span),
                _ => self.no_such_member(scope, "this namespace or type", &method.name),
            };
        }
        let object = self.expression(base);
        let arguments = self.expressions(arguments)?;
        self.call_method(object?, method, &arguments, span)
    }

    fn call_method(
        &mut self,
        object: Value,
        method: &Segment,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let name = &method.name;
        let object = self.object_of(object, span)?;
        match (&object.ty, &*name.text, arguments) {
            (&Ty::Struct(id), ..) => {
                let scope = self.types.structs[id].scope;
                match self.scopes.member(scope, &name.text, usize::MAX) {
                    Some(Symbol::Functions(candidates)) => {
                        self.call_one_of(&candidates, method, Some(object), arguments, span)
                    }
                    Some(_) => self.fail(name.span, format!("`{}` is not a method", name.text)),
                    None => {
                        self.no_such_member(scope, &format!("`{}`", self.spell(&object.ty)), name)
                    }
                }
            }
            (Ty::Resource(resource), ..) => {
                self.resource_method(&object, resource, method, arguments, span)
            }
            (&Ty::CooperativeMatrix(matrix), ..) => {
                self.matrix_method(matrix, Some(&object), method, arguments, span)
            }
            (Ty::Pointer(..), "Get", []) => self.dereference(&object, span),
            (&Ty::Array(_, hir::Length::Fixed(length)), "getCount", []) => {
                Ok(self.uint(length, span))
            }
            (ty, ..) => self
                .fail(name.span, format!("a `{}` has no method `{}`", self.spell(ty), name.text)),
        }
    }

    fn methods_named(&self, id: StructId, name: &str) -> Option<std::rc::Rc<[OverloadId]>> {
        match self.scopes.member(self.types.structs[id].scope, name, usize::MAX)? {
            Symbol::Functions(candidates) => Some(candidates),
            _ => None,
        }
    }

    /// An operator that the user defines, as a method of its first operand or as a function.
    pub(super) fn overloaded(
        &mut self,
        op: &str,
        operands: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let callee = segment(&format!("operator{op}"), span);
        if let Ty::Struct(id) = operands[0].ty
            && let Some(candidates) = self.methods_named(id, &callee.name.text)
        {
            return self.call_one_of(
                &candidates,
                &callee,
                Some(operands[0].clone()),
                &operands[1..],
                span,
            );
        }
        match self.find(&callee.name, Symbol::is_function) {
            Some(Symbol::Functions(candidates)) => {
                self.call_one_of(&candidates, &callee, None, operands, span)
            }
            _ => self.no_operator(op, operands, span),
        }
    }

    fn call_one_of(
        &mut self,
        candidates: &[OverloadId],
        callee: &Segment,
        object: Option<Value>,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let Some(best) = self.best_overload(candidates, callee, arguments)? else {
            return self.no_user_overload(candidates, &callee.name, arguments);
        };
        let id = self.unambiguous(best, span)?;
        self.call(id, object, arguments, span)
    }

    /// Without an `object`, a method is called on `this`.
    pub fn call(
        &mut self,
        id: OverloadId,
        object: Option<Value>,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let overload = self.functions.overloads[id].clone();
        let mut copies = CopiesBack::new();
        let mut passed = self.pass_all(&overload, object, arguments, &mut copies, span)?;
        let instance = self.instance(id, &passed, span)?;
        let has_indices = passed.iter().any(|value| !value.links.is_empty())
            || instance.references.iter().any(Option::is_some);
        let mut operands = Vec::new();
        for (value, parameter) in passed.iter_mut().zip(instance.parameters.iter()) {
            if instance.references[operands.len()].is_some() {
                *value = self.settled(value.clone());
                operands.push(self.uint(0, span).id);
                continue;
            }
            let writes =
                self.program[instance.function].signature.parameters[operands.len()].1.writes();
            // A method may change a copy of an object that cannot itself be changed.
            if writes && self.has_data(&value.ty) && !matches!(value.place, Place::Direct) {
                let copy = self.temporary(&value.ty, span);
                let assignment = self.assign_node(copy.id, value.id, span);
                self.emit(assignment);
                value.id = copy.id;
            } else if writes {
                self.note_written(value.id);
            } else if has_indices {
                // An argument may call this same function, which would overwrite the indices.
                value.id = self.computed_now(value.id);
            }
            operands.push(if self.has_data(&parameter.ty) {
                value.id
            } else {
                self.uint(0, span).id
            });
        }
        for (value, parameter) in passed.iter().zip(instance.parameters.iter()) {
            for (&slot, &link) in parameter.links.iter().zip(&value.links) {
                self.pass_index(slot, link, span);
            }
        }
        for (value, reference) in passed.iter().zip(&instance.references) {
            if let Some(reference) = reference {
                self.pass_reference(reference, value, span)?;
            }
        }
        if let Some(caller) = self.frame.function {
            self.program[caller].calls.push((instance.function, span));
        }
        let mut result = self.operation(
            ExprKind::Call(instance.function),
            operands,
            overload.result.clone(),
            span,
        );
        if has_indices || !instance.result.is_empty() {
            result = self.snapshot(&result).retyped(overload.result.clone());
            result.links = self.frozen(&instance.result, span);

            for ((value, parameter), mode) in
                passed.iter().zip(instance.parameters.iter()).zip(overload.modes())
            {
                if mode.writes()
                    && instance.hands_back
                    && value.links.iter().all(|it| matches!(it, super::Link::Slot(_)))
                {
                    self.assign_links(&value.links, &parameter.links, span)?;
                }
            }
        }
        self.copy_back(result, copies, span)
    }

    /// The object, if there is one, and then each argument with its parameter's type.
    fn pass_all(
        &mut self,
        overload: &Overload,
        object: Option<Value>,
        arguments: &[Value],
        copies: &mut CopiesBack,
        span: Span,
    ) -> Checked<Vec<Value>> {
        self.usable(&overload.result, span)?;
        let mut passed = Vec::new();
        if let Some(owner) = overload.owner.filter(|_| overload.has_this) {
            let object = match object {
                Some(object) => object,
                None => self.this(span)?,
            };
            passed.push(self.as_base(object, owner, span)?);
        }
        for (index, parameter) in overload.parameters.iter().enumerate() {
            passed.push(match arguments.get(index) {
                Some(argument) => self.pass(argument, &parameter.ty, parameter.mode, copies)?,
                None => {
                    let default = overload.default_argument(index).ok_or(Reported)?;
                    let frame =
                        Frame { function: self.frame.function, ..self.frame_for(overload.scope) };
                    self.in_frame(frame, |it| {
                        it.contained(|it| it.initializer(default, &parameter.ty))
                    })?
                }
            });
        }
        Ok(passed)
    }

    /// An output goes through a temporary, unless the tree can assign to it as it is.
    pub(super) fn pass(
        &mut self,
        argument: &Value,
        ty: &Ty,
        mode: Mode,
        copies: &mut CopiesBack,
    ) -> Checked<Value> {
        let span = self.span_of(argument);
        let is_fixed_resource = !self.has_data(ty) && mode == Mode::InOut;
        if !mode.writes() || is_fixed_resource {
            return self.convert(argument, ty);
        }
        if matches!(argument.place, Place::None | Place::ReadOnly(_)) {
            return self.store(argument, argument, span);
        }
        let is_same = self.lowered(&argument.ty) == self.lowered(ty) || matches!(ty, Ty::Struct(_));
        if matches!(argument.place, Place::Direct) && is_same {
            return self.convert(argument, ty);
        }
        let argument = self.settled(argument.clone());
        let temporary = self.temporary(ty, span);
        if mode == Mode::InOut {
            self.store_now(&temporary, &argument, span)?;
        }
        copies.push((argument, temporary.clone()));
        Ok(temporary)
    }

    pub(super) fn copy_back(
        &mut self,
        mut result: Value,
        copies: CopiesBack,
        span: Span,
    ) -> Checked<Value> {
        if !copies.is_empty() {
            result = self.snapshot(&result);
        }
        for (target, value) in copies {
            self.store_now(&target, &value, span)?;
        }
        if result.ty == Ty::Void && self.program[result.id].ty != hir::Type::Void {
            result = self.void(span);
        }
        Ok(result)
    }
}
