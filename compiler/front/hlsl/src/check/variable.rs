//! Variables that the shader itself owns: local, `static` and `groupshared` ones.

use std::rc::Rc;

use core_source::Span;
use hir::{Arm, Contents, ExprKind, Hint, Key, Scalar, Stmt, StmtKind, Storage, VariableId};
use rustc_hash::FxHashMap;

use super::scope::{Data, Named, Symbol};
use super::{Checked, Checker, OverloadId, Place, Value};
use crate::syntax::ast::{Declarator, Modifiers, Name, TypeBase, Variables};
use crate::types::{Element, Ty};

/// The `static` variables of functions, which all instances of a function share.
#[derive(Default)]
pub struct Statics {
    /// By the function, and the variable's number within it.
    variables: FxHashMap<(OverloadId, usize), VariableId>,
    /// The flag that says whether a variable still waits for its first value.
    flags: FxHashMap<VariableId, VariableId>,
}

impl Checker<'_> {
    /// The type and the modifiers that the declarators share. `None` leaves it to each initialiser.
    pub(super) fn shared_type(&mut self, variables: &Variables) -> (Option<Ty>, Modifiers) {
        if matches!(variables.ty.base, TypeBase::Inferred) {
            return (None, variables.ty.modifiers);
        }
        let (ty, modifiers) = self.type_or_error(&variables.ty);
        (Some(ty), modifiers)
    }

    pub(super) fn local_variables(
        &mut self,
        variables: &Variables,
        code: &mut Vec<Stmt>,
    ) -> Checked<()> {
        let (base, modifiers) = self.shared_type(variables);
        let storage =
            if modifiers.contains(Modifiers::STATIC) { Storage::Global } else { Storage::Local };
        for declarator in &variables.declarators {
            if self.own_variable(base.clone(), modifiers, declarator, storage, code).is_err() {
                self.declare_wrong(&declarator.name);
            }
        }
        Ok(())
    }

    pub(super) fn declare_wrong(&mut self, name: &Name) {
        self.frame.pending.clear();
        let named =
            Named { data: Data::None, ty: Ty::Error, links: Vec::new(), place: Place::Direct };
        self.declare(name, Symbol::Variable(Rc::new(named)));
    }

    /// Appends to `code` what initialises a local variable.
    pub(super) fn own_variable(
        &mut self,
        base: Option<Ty>,
        modifiers: Modifiers,
        declarator: &Declarator,
        storage: Storage,
        code: &mut Vec<Stmt>,
    ) -> Checked<Value> {
        let name = &declarator.name;
        let span = name.span;
        let (ty, value) = self.type_and_value(base, declarator, storage)?;
        let lowered = self.lowered(&ty);
        if lowered.contains(Contents::UNSIZED) {
            return self.fail(span, "this array needs a size, or a list to take it from");
        }
        let is_const = modifiers.contains(Modifiers::CONST);
        let is_constant = value.as_ref().is_some_and(|it| self.program[it.id].constant.is_some());
        let id = match self.frame.overload {
            Some(function) if storage == Storage::Global && !(is_const && is_constant) => {
                self.static_variable(function, name, &ty)?
            }
            _ => self.new_variable(&name.text, lowered, storage, span),
        };
        let variable = &mut self.program[id];
        variable.qualifiers.precise = modifiers.contains(Modifiers::PRECISE);
        variable.qualifiers.is_const = is_const && is_constant;
        variable.initializer = value.as_ref().map(|value| value.id).filter(|_| is_constant);

        let links = self.new_slots(&ty, Some(self.frame.branches), span);
        let is_in_function = self.frame.result.is_some();
        if storage == Storage::Global && !is_const && !is_in_function {
            self.globals.slots.extend(&links);
        }
        let target =
            Value { links, ..self.operation(ExprKind::Variable(id), Vec::new(), ty, span) };
        let fresh = self.fresh_links(name, &target.ty)?;
        self.assign_links(&target.links, &fresh, span)?;
        if let Some(value) = &value {
            self.assign_links(&target.links, &value.links, span)?;
            self.pass_on_non_uniform(&target, value);
            // The first value is no write: an array that nothing else writes stays a table.
            if !(is_const && self.is_constant(value)) {
                let assignment = self.operation(
                    ExprKind::Assign,
                    vec![target.id, value.id],
                    target.ty.clone(),
                    span.to(self.span_of(value)),
                );
                self.emit(assignment.id);
            }
        }
        if storage == Storage::Local {
            self.flush(code);
        } else if is_in_function && value.is_some() && !(is_constant && target.links.is_empty()) {
            self.flush_once(id, code, span);
        } else {
            let mut code = Vec::new();
            self.flush(&mut code);
            self.globals.initializers.push((id, code));
        }
        let place = if is_const { Place::ReadOnly("it is `const`") } else { Place::Direct };
        self.declare_value(name, &target, place)?;
        Ok(target)
    }

    /// The next `static` variable of `function`, which an earlier instance may have made.
    fn static_variable(
        &mut self,
        function: OverloadId,
        name: &Name,
        ty: &Ty,
    ) -> Checked<VariableId> {
        let key = (function, self.frame.static_count);
        self.frame.static_count += 1;
        let lowered = self.lowered(ty);
        let Some(&id) = self.statics.variables.get(&key) else {
            let id = self.new_variable(&name.text, lowered, Storage::Global, name.span);
            self.statics.variables.insert(key, id);
            return Ok(id);
        };
        // Each instance has its own idea of the resources, and of the types that its body declares.
        if self.link_count(ty) > 0 || self.program[id].ty != lowered {
            let feature = "`static` resources and `static` variables of local structures, \
                           in a function that is called with different resources,";
            return self.refuse(feature, name.span);
        }
        Ok(id)
    }

    /// Has what is pending run only the first time that control gets here. A function's `static`
    /// variable may take its value from the parameters, so that cannot be computed ahead.
    fn flush_once(&mut self, variable: VariableId, code: &mut Vec<Stmt>, span: Span) {
        let known = self.statics.flags.get(&variable).copied();
        let flag = known.unwrap_or_else(|| {
            self.new_variable("is_first_time", Scalar::Bool.into(), Storage::Global, span)
        });
        let set_flag = |checker: &mut Self, value| {
            let target = checker.program.add_use(flag, span);
            let value = checker.number(Element::BOOL, value, span);
            Stmt { kind: StmtKind::Expr(checker.assign_node(target, value.id, span)), span }
        };
        if known.is_none() {
            self.statics.flags.insert(variable, flag);
            let raise = set_flag(self, 1);
            self.globals.initializers.push((flag, vec![raise]));
        }
        let mut body = vec![set_flag(self, 0)];
        self.flush(&mut body);
        let arms = vec![Arm { condition: self.program.add_use(flag, span), body }];
        code.push(Stmt {
            kind: StmtKind::If { arms, otherwise: Vec::new(), hint: Hint::None },
            span,
        });
    }

    fn type_and_value(
        &mut self,
        base: Option<Ty>,
        declarator: &Declarator,
        storage: Storage,
    ) -> Checked<(Ty, Option<Value>)> {
        let span = declarator.name.span;
        let Some(base) = base else {
            let Some(written) = &declarator.initializer else {
                return self.fail(span, "this needs a type, or a value to take it from");
            };
            let value = self.expression(written)?;
            self.require_complete(&value.ty, span)?;
            return Ok((value.ty.concrete(), Some(value)));
        };
        let ty = self.with_dimensions(base, &declarator.dimensions, span)?;
        self.require_complete(&ty, span)?;
        if storage == Storage::Local {
            self.usable(&ty, span)?;
        }
        let has_zero = self.has_data(&ty)
            && !self.lowered(&ty).contains(Contents::UNSIZED | Contents::SPECIALISED)
            && self.leaf_count(&ty) <= crate::limits::MAX_VALUE_SCALARS;
        let value = match &declarator.initializer {
            Some(written) if storage != Storage::Shared => self.initializer(written, &ty)?,
            None if storage == Storage::Global && has_zero => self.zero(&ty, span)?,
            None if storage == Storage::Local && has_zero && self.has_defaults(&ty) => {
                self.default_value(&ty, span)?
            }
            _ => return Ok((ty, None)),
        };
        Ok((value.ty.clone(), Some(value)))
    }

    /// Whether it is a structure of Slang's whose fields have initial values.
    fn has_defaults(&self, ty: &Ty) -> bool {
        let Ty::Struct(id) = *ty else { return false };
        let fields = self.fields_of(id);
        fields
            .iter()
            .flat_map(|field| &field.written)
            .any(|(it, index)| it.declarators[*index].initializer.is_some())
    }

    /// Makes a constant one that the application may replace.
    pub(super) fn specialise_constant(&mut self, constant: &Value, id: u32) -> Checked<()> {
        let variable = self.variable_of(constant)?;
        let variable = &mut self.program[variable];
        let span = variable.span;
        if variable.initializer.is_none() || variable.ty.as_scalar().is_none() {
            return self.fail(
                span,
                "a specialisation constant is one number, with a constant as its default",
            );
        }
        variable.qualifiers.layout.assign(Key::ConstantId, hir::Value::Number(id), span);
        Ok(())
    }
}
