//! Finds the expressions whose values reach a `precise` variable, and which therefore must not be fused or reordered.

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::hir::{Expr, ExprId, ExprKind, FunctionId, Program, Stmt, StmtKind, VariableId};

pub fn can_contract(op: Op) -> bool {
    use Op::*;
    matches!(op, FAdd | FSub | FMul | FDiv | FMod | FNegate | Dot | ExtInst | OuterProduct)
        || matches!(
            op,
            VectorTimesScalar | MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix
        )
}

pub fn find_precise(program: &Program) -> FxHashSet<ExprId> {
    let is_marked = |step: &Expr| match step.kind {
        ExprKind::Variable(id) => program[id].qualifiers.precise,
        ExprKind::Member(index) => {
            program[step.operands[0]].ty.as_struct().is_some_and(|it| it.members[index as usize].qualifiers.precise)
        }
        _ => false,
    };
    let (mut pending, mut writes) = (Vec::new(), FxHashMap::<VariableId, Vec<ExprId>>::default());
    for (id, expr) in (0..).map(ExprId).zip(&program.exprs) {
        if matches!(expr.kind, ExprKind::Assign | ExprKind::Update { .. }) {
            program
                .root_variable(expr.operands[0])
                .into_iter()
                .for_each(|variable| writes.entry(variable).or_default().push(id));
            pending.extend(program.access_path(expr.operands[0]).any(is_marked).then_some(id));
        }
    }
    for body in
        program.functions.iter().filter(|function| function.is_precise).filter_map(|function| function.body.as_ref())
    {
        collect_returns(&body.statements, &mut pending);
    }
    let (mut precise, mut entered) = (FxHashSet::default(), FxHashSet::<FunctionId>::default());
    while let Some(id) = pending.pop() {
        if !precise.insert(id) {
            continue;
        }
        pending.extend(&program[id].operands);
        match program[id].kind {
            ExprKind::Variable(variable) => pending.extend(writes.remove(&variable).unwrap_or_default()),
            ExprKind::Call(callee) if entered.insert(callee) => {
                let body = &program[program[callee].defined_by.unwrap_or(callee)].body;
                body.iter().for_each(|body| collect_returns(&body.statements, &mut pending));
            }
            _ => {}
        }
    }
    precise
}

fn collect_returns(statements: &[Stmt], values: &mut Vec<ExprId>) {
    for statement in statements {
        match &statement.kind {
            StmtKind::Return(value) => values.extend(value),
            StmtKind::If { arms, otherwise, .. } => {
                arms.iter().map(|arm| &arm.1).chain([otherwise]).for_each(|body| collect_returns(body, values));
            }
            StmtKind::Switch { cases, .. } => cases.iter().for_each(|case| collect_returns(&case.body, values)),
            StmtKind::Loop(inner) => collect_returns(&inner.body, values),
            _ => {}
        }
    }
}
