//! Finds the expressions whose values reach a `precise` variable, and which therefore must not be fused or reordered.

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::hir::{Expr, ExprId, ExprKind, FunctionId, Program, Stmt, StmtKind, VariableId};

pub fn can_contract(op: Op) -> bool {
    use Op::*;
    matches!(op, FAdd | FSub | FMul | FDiv | FMod | FNegate | Dot | ExtInst | OuterProduct)
        || matches!(
            op,
            VectorTimesScalar
                | MatrixTimesScalar
                | VectorTimesMatrix
                | MatrixTimesVector
                | MatrixTimesMatrix
        )
}

/// Something that gives a variable its value.
#[derive(Clone, Copy)]
enum Source {
    Expr(ExprId),
    /// Whatever is assigned to another variable: a function's `out` parameter, for its argument.
    Variable(VariableId),
}

/// Each target that the expression writes, with what it gets.
fn writes_of(program: &Program, id: ExprId) -> Vec<(ExprId, Source)> {
    let Expr { kind, operands, .. } = &program[id];
    let (signature, parameters) = match kind {
        ExprKind::Assign | ExprKind::Update { .. } => return vec![(operands[0], Source::Expr(id))],
        ExprKind::Intrinsic(_, signature) => (signature, &[][..]),
        &ExprKind::Call(callee) => {
            let function = &program[program[callee].defined_by.unwrap_or(callee)];
            (&function.signature, function.body.as_ref().map_or(&[][..], |body| &body.parameters))
        }
        _ => return Vec::new(),
    };
    let mut writes = Vec::new();
    for (index, &argument) in
        operands.iter().enumerate().filter(|&(index, _)| signature.parameters[index].1.writes())
    {
        writes.push((argument, Source::Expr(id)));
        writes.extend(
            parameters.get(index).map(|&parameter| (argument, Source::Variable(parameter))),
        );
    }
    writes
}

pub fn find_precise(program: &Program) -> FxHashSet<ExprId> {
    let linked = |id: VariableId| program[id].merged_into.unwrap_or(id);
    let mut pending = Vec::new();
    let mut sources = FxHashMap::<VariableId, Vec<Source>>::default();
    for (target, source) in
        (0..program.exprs.len() as u32).flat_map(|id| writes_of(program, ExprId(id)))
    {
        if let Some(variable) = program.root_variable(target) {
            sources.entry(linked(variable)).or_default().push(source);
        }
        if program.qualifiers_on_path(target).any(|qualifiers| qualifiers.precise) {
            pending.push(source);
        }
    }
    let precise_functions = program.functions.iter().filter(|function| function.is_precise);
    for body in precise_functions.filter_map(|function| function.body.as_ref()) {
        collect_returns(&body.statements, &mut pending);
    }
    let mut precise = FxHashSet::default();
    let mut entered = FxHashSet::<FunctionId>::default();
    while let Some(source) = pending.pop() {
        let id = match source {
            Source::Expr(id) if precise.insert(id) => id,
            Source::Expr(_) => continue,
            Source::Variable(variable) => {
                pending.extend(sources.remove(&linked(variable)).unwrap_or_default());
                continue;
            }
        };
        pending.extend(program[id].operands.iter().copied().map(Source::Expr));
        match program[id].kind {
            ExprKind::Variable(variable) => pending.push(Source::Variable(variable)),
            ExprKind::Call(callee) if entered.insert(callee) => {
                if let Some(body) = &program[program[callee].defined_by.unwrap_or(callee)].body {
                    collect_returns(&body.statements, &mut pending);
                }
            }
            _ => {}
        }
    }
    precise
}

fn collect_returns(statements: &[Stmt], values: &mut Vec<Source>) {
    for statement in statements {
        match &statement.kind {
            StmtKind::Return(value) => values.extend(value.map(Source::Expr)),
            StmtKind::If { arms, otherwise, .. } => {
                arms.iter()
                    .map(|arm| &arm.1)
                    .chain([otherwise])
                    .for_each(|body| collect_returns(body, values));
            }
            StmtKind::Switch { cases, .. } => {
                cases.iter().for_each(|case| collect_returns(&case.body, values))
            }
            StmtKind::Loop(inner) => collect_returns(&inner.body, values),
            _ => {}
        }
    }
}
