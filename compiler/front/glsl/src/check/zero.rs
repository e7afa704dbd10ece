//! Zeros for what a shader leaves unset. GLSL calls such values undefined, but WebGL makes them
//! zero so that a page cannot read another's data, and shaders that were written in a browser rely
//! on it.

use core_source::Span;
use hir::{Contents, ExprId, ExprKind, Intrinsic, Signature, Stmt, StmtKind, Type, VariableId};
use rspirv::spirv::Scope;

use super::Checker;
use crate::limits::MAX_VALUE_SCALARS;

impl Checker<'_> {
    /// The value of this type whose scalars are all zero, if it has one.
    pub(super) fn zero_value(&mut self, ty: &Type, span: Span) -> Option<ExprId> {
        let without_zero =
            Contents::OPAQUE | Contents::UNSIZED | Contents::REFERENCE | Contents::COOPERATIVE;
        let scalars = ty.summary().scalars;
        if matches!(ty, Type::Void | Type::Error)
            || ty.contains(without_zero)
            || scalars > MAX_VALUE_SCALARS
        {
            return None;
        }
        self.program.count_folded(scalars);
        self.check_folding_limit(span);
        if self.report.is_full() {
            return None;
        }
        let zeros = vec![0; scalars as usize];
        Some(self.program.add_literal(ty.clone(), zeros.into(), span))
    }

    /// In WebGL, appends a statement that sets the variable to zero.
    pub(super) fn zero_variable(&mut self, id: VariableId, code: &mut Vec<Stmt>) {
        if !self.language.webgl {
            return;
        }
        let ty = self.program[id].ty.clone();
        let span = self.program[id].span;
        if let Some(zero) = self.zero_value(&ty, span) {
            code.push(self.initial_assignment(id, span, zero, span));
        }
    }

    /// In WebGL, appends the `return` for a function that runs into its closing brace.
    pub(super) fn zero_result(&mut self, result: &Type, end: Span, code: &mut Vec<Stmt>) {
        if self.language.webgl
            && let Some(zero) = self.zero_value(result, end)
        {
            code.push(Stmt { kind: StmtKind::Return(Some(zero)), span: end });
        }
    }

    /// `shared float sum = {};` Every invocation stores the zeros, and none goes on until all have.
    pub(super) fn zero_shared(&mut self, id: VariableId, zero: ExprId, code: &mut Vec<Stmt>) {
        let span = self.program[id].span;
        code.push(self.initial_assignment(id, span, zero, span));
        let signature = Signature { result: Type::Void, parameters: Vec::new() };
        let barrier =
            ExprKind::Intrinsic(Intrinsic::ControlBarrier(Scope::Workgroup), signature.into());
        let barrier = self.node(barrier, Vec::new(), Type::Void, span);
        code.push(Stmt { kind: StmtKind::Expr(barrier), span });
    }
}
