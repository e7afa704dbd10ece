//! Arguments that are passed by reference.
//!
//! An `out` or `inout` argument is usually copied in and back. That will not do for `groupshared`
//! memory and `RW` buffers: an atomic must work on the memory itself, and copying back would undo
//! what other threads have written. So, as with DXC, the parameter stands for the memory. The
//! function gets an instance for each route to it, and only the indices are passed at run time.

use core_source::Span;
use hir::{ExprId, ExprKind, Storage, Type, VariableId};

use super::{Checked, Checker, Place, Value};
use crate::types::Element;

/// One step from a place out to the variable that it lies in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    /// A field, or a vector's component.
    Member(u32),
    Element {
        is_non_uniform: bool,
    },
    Root(VariableId),
}

/// What a parameter stands for.
pub struct Reference {
    /// The place, with a variable for each index.
    pub place: Value,
    /// Those variables, from the last index to the first. They are global, so callers can set them.
    indices: Vec<VariableId>,
}

impl Checker<'_> {
    pub(super) fn is_shared_variable(&self, id: VariableId) -> bool {
        matches!(self.program[id].storage, Storage::Shared | Storage::Payload | Storage::Buffer)
    }

    /// `None` unless the value is a place in memory that other threads may write.
    pub(super) fn route_to(&self, value: &Value) -> Option<Vec<Step>> {
        if !matches!(value.place, Place::Direct) || !value.links.is_empty() {
            return None;
        }
        let step = |expr: &hir::Expr| match expr.kind {
            ExprKind::Member(index) => Some(Step::Member(index)),
            ExprKind::Swizzle(ref components) if components.len() == 1 => {
                Some(Step::Member(components[0].into()))
            }
            ExprKind::Index => {
                Some(Step::Element { is_non_uniform: self.is_non_uniform(expr.operands[1]) })
            }
            ExprKind::Variable(id) if self.is_shared_variable(id) => Some(Step::Root(id)),
            ExprKind::Variable(id) if self.interface.mesh_arrays.contains_key(&id) => {
                Some(Step::Root(id))
            }
            _ => None,
        };
        self.program.access_path(value.id).map(step).collect()
    }

    pub(super) fn new_reference(&mut self, argument: &Value, span: Span) -> Reference {
        let mut indices = Vec::new();
        let id = self.rebuilt_place(argument.id, span, &mut |checker, index| {
            let variable = checker.new_variable("index", Type::UINT, Storage::Global, span);
            indices.push(variable);
            let read = checker.program.add_use(variable, span);
            if checker.is_non_uniform(index) {
                checker.node(ExprKind::NonUniform, vec![read], Type::UINT, span)
            } else {
                read
            }
        });
        Reference { place: Value { id, ..argument.clone() }, indices }
    }

    /// A reference's place, as the code at `span` names it.
    pub(super) fn use_reference(&mut self, place: ExprId, span: Span) -> ExprId {
        self.rebuilt_place(place, span, &mut |_, index| index)
    }

    /// A copy of a place that has a route, with each index replaced.
    fn rebuilt_place(
        &mut self,
        place: ExprId,
        span: Span,
        replace: &mut impl FnMut(&mut Self, ExprId) -> ExprId,
    ) -> ExprId {
        let hir::Expr { kind, operands, ty, traits, .. } = &self.program[place];
        let (kind, mut operands, ty, traits) =
            (kind.clone(), operands.clone(), ty.clone(), *traits);
        if let ExprKind::Variable(variable) = kind {
            return self.program.add_use(variable, span);
        }
        if let Some(index) = operands.get_mut(1) {
            *index = replace(self, *index);
        }
        operands[0] = self.rebuilt_place(operands[0], span, replace);
        let copy = self.node(kind, operands, ty, span);
        self.program[copy].traits = traits;
        copy
    }

    /// Makes the reference stand for `argument`, which has its route.
    pub(super) fn pass_reference(
        &mut self,
        reference: &Reference,
        argument: &Value,
        span: Span,
    ) -> Checked<()> {
        let path = self.program.access_path(argument.id);
        let indices: Vec<ExprId> = path.filter_map(|it| it.operands.get(1).copied()).collect();
        for (&variable, index) in reference.indices.iter().zip(indices) {
            let is_unsigned = self.program[index].ty == Type::UINT;
            let index = Value::new(index, if is_unsigned { Element::UINT } else { Element::INT });
            let index = self.cast(&index, &Element::UINT.into(), span)?;
            let target = self.program.add_use(variable, span);
            let assignment = self.assign_node(target, index.id, span);
            self.emit(assignment);
        }
        Ok(())
    }
}
