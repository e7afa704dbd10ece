//! Zeros for what a shader leaves unset. GLSL calls such values undefined, but WebGL makes them zero so that a page
//! cannot read another's data, and shaders that were written in a browser rely on it.

use core_source::Span;
use rspirv::spirv::Scope;

use super::Checker;
use crate::builtin::intrinsic::Intrinsic;
use crate::hir::{ExprId, ExprKind, Signature, Stmt, StmtKind, VariableId};
use crate::limits::MAX_VALUE_SCALARS;
use crate::types::{Contents, Type};

impl Checker<'_> {
    /// The value of this type whose scalars are all zero, if it has one.
    pub(super) fn zero_value(&mut self, ty: &Type, span: Span) -> Option<ExprId> {
        let has_no_zero =
            Contents::OPAQUE | Contents::UNSIZED | Contents::SPECIALISED | Contents::REFERENCE;
        let scalars = ty.summary().scalars;
        if matches!(ty, Type::Void | Type::Error)
            || ty.contains(has_no_zero)
            || scalars > MAX_VALUE_SCALARS
        {
            return None;
        }
        self.count_folded(scalars, span);
        (!self.report.is_full())
            .then(|| self.constant(ty.clone(), vec![0; scalars as usize].into(), span))
    }

    /// In WebGL, a statement that sets the variable to zero.
    pub(super) fn zero_variable(&mut self, id: VariableId) -> Option<Stmt> {
        if !self.language.webgl {
            return None;
        }
        let zero = self.zero_value(&self.program[id].ty.clone(), self.program[id].span)?;
        Some(self.store_zero(id, zero))
    }

    /// `shared float sum = {};` Every invocation stores the zeros, and none goes on until all have.
    pub(super) fn zero_shared(&mut self, id: VariableId, zero: ExprId) -> [Stmt; 2] {
        let span = self.program[id].span;
        let signature = Signature { result: Type::Void, parameters: Vec::new() };
        let barrier =
            ExprKind::Intrinsic(Intrinsic::ControlBarrier(Scope::Workgroup), signature.into());
        let barrier = self.node(barrier, Vec::new(), Type::Void, span);
        [self.store_zero(id, zero), Stmt { kind: StmtKind::Expr(barrier), span }]
    }

    fn store_zero(&mut self, id: VariableId, zero: ExprId) -> Stmt {
        let ty = self.program[id].ty.clone();
        let span = self.program[id].span;
        let target = self.node(ExprKind::Variable(id), Vec::new(), ty.clone(), span);
        let assignment = self.node(ExprKind::Assign, vec![target, zero], ty, span);
        Stmt { kind: StmtKind::Expr(assignment), span }
    }

    /// In WebGL, the `return` for a function that runs into its closing brace.
    pub(super) fn zero_result(&mut self, result: &Type, end: Span) -> Option<Stmt> {
        if !self.language.webgl {
            return None;
        }
        let zero = self.zero_value(result, end)?;
        Some(Stmt { kind: StmtKind::Return(Some(zero)), span: end })
    }
}
