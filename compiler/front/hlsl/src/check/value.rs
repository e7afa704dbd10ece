//! Checked expressions, and the means to build them.
//!
//! Much of HLSL has no node of its own in the typed tree, and becomes several that use an operand
//! more than once. Such an operand is first stored in a temporary. That store waits in the frame's
//! `pending` list until an enclosing expression is a plain value, which then becomes a sequence:
//! what is pending, and then the value.

use std::rc::Rc;

use core_source::Span;
use hir::{
    ExprId, ExprKind, Intrinsic, Mode, Qualifiers, Signature, Stmt, StmtKind, Storage, Traits,
    Type, Variable, VariableId,
};

use super::structure::Bits;
use super::{Checked, Checker, Link};
use crate::types::{Element, Numeric, Ty};

#[derive(Clone)]
pub struct Value {
    /// What reads its data.
    pub id: ExprId,
    pub ty: Ty,
    /// One for each resource in it.
    pub links: Vec<Link>,
    pub place: Place,
}

/// How a value is assigned to.
#[derive(Clone)]
pub enum Place {
    /// It is the result of a computation.
    None,
    /// With the reason, which fits after "because".
    ReadOnly(&'static str),
    /// Its node can be the target of an assignment.
    Direct,
    /// A texel of an image, at a coordinate and perhaps a sample.
    Texel(ExprId, Vec<ExprId>),
    /// A bit field in this integer.
    Bits(Rc<Value>, Bits),
    /// Components of a texel, which is read, changed and written back. The node is a swizzle or an
    /// index.
    Part(Rc<Value>),
    /// A swizzle of a matrix, whose cells are assigned one by one.
    Cells(Rc<[Value]>),
    /// A matrix, or an array of them, that is stored as this value. See `matrix_order`.
    Rearranged(Rc<Value>),
    /// A row of a matrix that is stored as these columns, and its index.
    Row(Rc<Value>, Rc<Value>),
}

impl Value {
    pub fn new(id: ExprId, ty: impl Into<Ty>) -> Value {
        Value { id, ty: ty.into(), links: Vec::new(), place: Place::None }
    }

    /// The same bits under another type.
    pub fn retyped(&self, ty: impl Into<Ty>) -> Value {
        Value { ty: ty.into(), ..self.clone() }
    }
}

impl Checker<'_> {
    pub fn span_of(&self, value: &Value) -> Span {
        self.program[value.id].span
    }

    pub fn node(&mut self, kind: ExprKind, operands: Vec<ExprId>, ty: Type, span: Span) -> ExprId {
        self.program.add_operation(kind, operands, ty, span)
    }

    pub fn operation(
        &mut self,
        kind: ExprKind,
        operands: Vec<ExprId>,
        ty: impl Into<Ty>,
        span: Span,
    ) -> Value {
        let ty = ty.into();
        let lowered = self.lowered(&ty);
        Value::new(self.node(kind, operands, lowered, span), ty)
    }

    /// A call of an intrinsic whose operands are all inputs.
    pub fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operands: Vec<ExprId>,
        result: impl Into<Ty>,
        span: Span,
    ) -> Value {
        self.intrinsic_with_output(intrinsic, operands, None, result.into(), span)
    }

    /// `output` is the index of an operand that it writes.
    pub fn intrinsic_with_output(
        &mut self,
        intrinsic: Intrinsic,
        operands: Vec<ExprId>,
        output: Option<usize>,
        result: Ty,
        span: Span,
    ) -> Value {
        let mut parameters = Vec::new();
        for (index, &operand) in operands.iter().enumerate() {
            let mode = if output == Some(index) { Mode::Out } else { Mode::In };
            parameters.push((self.program[operand].ty.clone(), mode));
        }
        let signature = Signature { result: self.lowered(&result), parameters };
        self.operation(ExprKind::Intrinsic(intrinsic, signature.into()), operands, result, span)
    }

    pub fn literal(&mut self, element: Element, bits: u64, span: Span) -> Value {
        Value::new(self.program.add_literal(element.scalar.into(), [bits].into(), span), element)
    }

    pub fn number(&mut self, element: Element, value: i128, span: Span) -> Value {
        self.literal(element, element.scalar.encode_integer(value), span)
    }

    pub fn uint(&mut self, value: u32, span: Span) -> Value {
        self.number(Element::UINT, value.into(), span)
    }

    /// A value of a type that has no data.
    pub fn without_data(&mut self, ty: Ty, links: Vec<Link>, span: Span) -> Value {
        Value { ty, links, ..self.uint(0, span) }
    }

    pub fn void(&mut self, span: Span) -> Value {
        self.operation(ExprKind::Sequence, Vec::new(), Ty::Void, span)
    }

    pub fn is_constant(&self, value: &Value) -> bool {
        self.program[value.id].folded().is_some()
    }

    pub fn new_variable(
        &mut self,
        name: &str,
        ty: Type,
        storage: Storage,
        span: Span,
    ) -> VariableId {
        let variable = Variable::new(name.into(), ty, storage, Qualifiers::default(), span);
        self.program.variables.push(variable)
    }

    /// A local variable that the source does not have.
    pub fn temporary(&mut self, ty: &Ty, span: Span) -> Value {
        let lowered = self.lowered(ty);
        let variable = self.new_variable("temporary", lowered, Storage::Local, span);
        let id = self.program.add_use(variable, span);
        Value { place: Place::Direct, ..Value::new(id, ty.clone()) }
    }

    /// Has `id` evaluated before whatever is being built.
    pub fn emit(&mut self, id: ExprId) {
        if self.program[id].traits.contains(Traits::GUARDED) {
            self.frame.pending.push(id);
        }
    }

    /// Computes the value now, and gives the temporary that keeps it.
    pub fn snapshot(&mut self, value: &Value) -> Value {
        let span = self.span_of(value);
        if self.program[value.id].constant.is_some() || !self.has_data(&value.ty) {
            self.emit(value.id);
            let is_constant = self.program[value.id].constant.is_some();
            let id = if is_constant { value.id } else { self.uint(0, span).id };
            return Value { id, place: Place::None, ..value.clone() };
        }
        let temporary = self.temporary(&value.ty, span);
        let assignment = self.assign_node(temporary.id, value.id, span);
        self.emit(assignment);
        let traits = self.program[value.id].traits & Traits::NON_UNIFORM;
        self.program[temporary.id].traits |= traits;
        Value { id: temporary.id, place: Place::None, ..value.clone() }
    }

    /// The same value, in a form that costs nothing to use several times.
    pub fn reusable(&mut self, value: &Value) -> Value {
        let is_cheap = self.program.root_variable(value.id).is_some()
            && !self.program[value.id].traits.contains(Traits::GUARDED)
            && !matches!(value.place, Place::Texel(..));
        if is_cheap { value.clone() } else { self.snapshot(value) }
    }

    pub fn all_reusable(&mut self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|value| self.reusable(value)).collect()
    }

    /// Puts what has become pending since `mark` in front of the value.
    pub(super) fn after_pending(&mut self, mark: usize, value: Value) -> Value {
        if self.frame.pending.len() <= mark {
            return value;
        }
        let span = self.span_of(&value);
        let mut operands = self.frame.pending.split_off(mark);
        operands.push(value.id);
        let ty = self.program[value.id].ty.clone();
        Value { id: self.node(ExprKind::Sequence, operands, ty, span), place: Place::None, ..value }
    }

    /// Builds a value that leaves nothing pending, since it may not be evaluated at all.
    pub(super) fn contained(
        &mut self,
        build: impl FnOnce(&mut Self) -> Checked<Value>,
    ) -> Checked<Value> {
        let mark = self.frame.pending.len();
        let value = build(self).map(|value| self.after_pending(mark, value));
        self.frame.pending.truncate(mark);
        value
    }

    /// The same for an operand that a condition may skip, which counts as a branch.
    pub(super) fn skippable(
        &mut self,
        build: impl FnOnce(&mut Self) -> Checked<Value>,
    ) -> Checked<Value> {
        self.frame.branches += 1;
        let value = self.contained(build);
        self.frame.branches -= 1;
        value
    }

    /// Appends all that is pending to `code`.
    pub fn flush(&mut self, code: &mut Vec<Stmt>) {
        for id in self.frame.pending.drain(..) {
            code.push(Stmt { kind: StmtKind::Expr(id), span: self.program[id].span });
        }
    }

    /// The shape and the element of a value that must be a number, a vector or a matrix.
    pub fn numeric_of(&mut self, value: &Value) -> Checked<Numeric> {
        if let Some(numeric) = value.ty.numeric() {
            return Ok(numeric);
        }
        let message = format!("this must be a number, but it is a `{}`", self.spell(&value.ty));
        self.fail(self.span_of(value), message)
    }
}
