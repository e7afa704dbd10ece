//! Assignments, `++` and `--`, and how each kind of place is stored to.

use std::rc::Rc;

use core_source::Span;
use hir::{BinaryOp, ExprId, ExprKind, Traits};

use super::{Checked, Checker, Place, Value};
use crate::syntax::ast;
use crate::types::{Element, Ty};

impl Checker<'_> {
    pub(super) fn assignment(
        &mut self,
        target: &ast::Expr,
        op: Option<BinaryOp>,
        value: &ast::Expr,
        span: Span,
    ) -> Checked<Value> {
        let target = self.expression(target)?;
        let Some(op) = op else {
            let value = self.initializer(value, &target.ty)?;
            return self.store(&target, &value, span);
        };
        let operand = self.expression(value)?;
        let target = self.settled(target);
        let value = self.binary(op, &target, &operand, span)?;
        let value = self.convert(&value, &target.ty)?;
        self.store(&target, &value, span)
    }

    pub(super) fn step(
        &mut self,
        target: &ast::Expr,
        op: BinaryOp,
        postfix: bool,
        span: Span,
    ) -> Checked<Value> {
        let target = self.expression(target)?;
        let one = self.number(Element::of_integer_literal(1), 1, span);
        if let (Place::Direct, Some(numeric)) = (&target.place, target.ty.numeric())
            && !numeric.shape.is_grid()
            && numeric.element != Element::BOOL
        {
            let one = self.cast(&one, &numeric.element.into(), span)?;
            self.note_written(target.id);
            let update = ExprKind::Update { op, yields_previous: postfix };
            return Ok(self.operation(update, vec![target.id, one.id], numeric, span));
        }
        let target = self.settled(target);
        let previous = self.snapshot(&target);
        let new = self.binary(op, &previous, &one, span)?;
        let new = self.convert(&new, &target.ty)?;
        let stored = self.store(&target, &new, span)?;
        if !postfix {
            return Ok(stored);
        }
        self.emit(stored.id);
        Ok(previous)
    }

    /// The same place with its indices computed now, so that it can be both read and written.
    pub(super) fn settled(&mut self, target: Value) -> Value {
        match &target.place {
            Place::Direct | Place::ReadOnly(_) => {
                Value { id: self.settled_node(target.id), ..target }
            }
            Place::Part(whole) => {
                let whole = self.settled(Value::clone(whole));
                let id = self.reselected(target.id, whole.id);
                Value { id, place: Place::Part(Rc::new(whole)), ..target }
            }
            _ => target,
        }
    }

    fn settled_node(&mut self, id: ExprId) -> ExprId {
        let expr = &self.program[id];
        let base = match (&expr.kind, expr.operands.first().copied()) {
            _ if !expr.traits.contains(Traits::GUARDED) => return id,
            (ExprKind::Member(_) | ExprKind::Index | ExprKind::Swizzle(_), Some(base)) => {
                self.settled_node(base)
            }
            (ExprKind::Dereference, Some(pointer)) => self.computed_now(pointer),
            _ => return id,
        };
        self.reselected(id, base)
    }

    /// What the node `id` selects, but from `base`, and with any index computed now.
    fn reselected(&mut self, id: ExprId, base: ExprId) -> ExprId {
        let hir::Expr { kind, operands, ty, span, .. } = &self.program[id];
        let (kind, index, ty, span) = (kind.clone(), operands.get(1).copied(), ty.clone(), *span);
        let operands =
            [base].into_iter().chain(index.map(|index| self.computed_now(index))).collect();
        self.node(kind, operands, ty, span)
    }

    /// A temporary with the node's value, unless evaluating it again does no harm.
    pub(super) fn computed_now(&mut self, id: ExprId) -> ExprId {
        let hir::Expr { ty, span, traits, .. } = &self.program[id];
        if !traits.contains(Traits::GUARDED) {
            return id;
        }
        let span = *span;
        let variable = self.new_variable("temporary", ty.clone(), hir::Storage::Local, span);
        self.program[variable].qualifiers.non_uniform = self.is_non_uniform(id);
        let temporary = self.program.add_use(variable, span);
        let assignment = self.assign_node(temporary, id, span);
        self.emit(assignment);
        temporary
    }

    pub(super) fn note_written(&mut self, target: ExprId) {
        if let Some(variable) = self.program.root_variable(target) {
            self.program[variable].is_written = true;
        }
    }

    pub fn assign_node(&mut self, target: ExprId, value: ExprId, span: Span) -> ExprId {
        self.note_written(target);
        let ty = self.program[target].ty.clone();
        self.node(ExprKind::Assign, vec![target, value], ty, span)
    }

    /// `NonUniformResourceIndex` must reach the descriptor, even through an integer variable.
    pub(super) fn pass_on_non_uniform(&mut self, target: &Value, value: &Value) {
        let is_index = target.ty.numeric().is_some_and(|it| it.element.scalar.is_integer());
        if is_index
            && self.is_non_uniform(value.id)
            && let ExprKind::Variable(variable) = self.program[target.id].kind
        {
            self.program[variable].qualifiers.non_uniform = true;
        }
    }

    /// `value` has the target's type. The result must be evaluated, and is the value stored.
    pub fn store(&mut self, target: &Value, value: &Value, span: Span) -> Checked<Value> {
        match &target.place {
            Place::None => {
                return self.fail(
                    self.span_of(target),
                    "this is a computed value, which cannot be assigned to",
                );
            }
            Place::ReadOnly(reason) => {
                return self.fail(
                    self.span_of(target),
                    format!("this cannot be assigned to, because {reason}"),
                );
            }
            Place::Direct => return self.store_directly(target, value, span),
            _ => {}
        }
        let value = self.snapshot(value);
        match &target.place {
            Place::Texel(image, position) => self.write_texel(*image, position, &value, span)?,
            Place::Bits(unit, bits) => {
                let changed = self.insert_bits(unit, &value, *bits, span)?;
                let changed = self.snapshot(&changed);
                self.store_now(unit, &changed, span)?;
                // The value stored is only as much as the field has room for.
                return self.bit_field(changed, &target.ty, *bits, span);
            }
            Place::Part(whole) => {
                let copy = self.temporary(&whole.ty, span);
                self.store_now(&copy, whole, span)?;
                let part = self.reselected(target.id, copy.id);
                let assignment = self.assign_node(part, value.id, span);
                self.emit(assignment);
                self.store_now(whole, &copy, span)?;
            }
            Place::Rearranged(stored) => {
                let rearranged = self.rearranged(&value, &stored.ty, span)?;
                self.store_now(stored, &rearranged, span)?;
            }
            Place::Row(..) => {
                for (index, component) in (0..).zip(self.parts(&value, span)?) {
                    let cell = self.part(target, index, span)?;
                    self.store_now(&cell, &component, span)?;
                }
            }
            Place::Cells(cells) => {
                for (cell, component) in cells.iter().zip(self.parts(&value, span)?) {
                    self.store_now(cell, &component, span)?;
                }
            }
            _ => {}
        }
        Ok(value)
    }

    /// Converts the value, and has it stored before whatever is being built.
    pub fn store_now(&mut self, target: &Value, value: &Value, span: Span) -> Checked<()> {
        let value = self.convert(value, &target.ty)?;
        let stored = self.store(target, &value, span)?;
        self.emit(stored.id);
        Ok(())
    }

    fn store_directly(&mut self, target: &Value, value: &Value, span: Span) -> Checked<Value> {
        if !self.has_data(&target.ty) {
            self.emit(value.id);
            self.assign_links(&target.links, &value.links, span)?;
            return Ok(self.without_data(target.ty.clone(), target.links.clone(), span));
        }
        if matches!(target.ty, Ty::Array(_, hir::Length::Unsized)) {
            return self.fail(span, "an array without a size cannot be assigned to as a whole");
        }
        self.assign_links(&target.links, &value.links, span)?;
        if let Some(stored) = self.store_mesh_output(target, value, span)? {
            return Ok(stored);
        }
        self.pass_on_non_uniform(target, value);
        let id = self.assign_node(target.id, value.id, span);
        Ok(Value { id, place: Place::None, ..target.clone() })
    }
}
