//! Finds the expressions whose values reach a precise variable, and which therefore must not be
//! fused or reordered.
//!
//! This is a backward slice that ignores the order of statements: once a variable feeds a precise
//! value, so does everything that is ever assigned to it.

use cranelift_entity::EntitySet;
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use crate::{Expr, ExprId, ExprKind, FunctionId, Program, Stmt, StmtKind, VariableId};

/// Whether a driver might merge this instruction with another, as in a fused multiply-add.
pub fn can_contract(op: Op) -> bool {
    use Op::*;
    let is_arithmetic = matches!(op, FAdd | FSub | FMul | FDiv | FMod | FRem | FNegate | ExtInst);
    let scales = matches!(op, VectorTimesScalar | MatrixTimesScalar | OuterProduct);
    let sums_products =
        matches!(op, Dot | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix);
    is_arithmetic || scales || sums_products
}

/// Something that gives a variable its value.
#[derive(Clone, Copy)]
enum Source {
    Expr(ExprId),
    /// Whatever is assigned to another variable, as an `out` parameter is for its argument.
    Variable(VariableId),
}

pub fn find_precise(program: &Program) -> EntitySet<ExprId> {
    // The search starts from what precise variables get, and what precise functions return.
    let mut pending = Vec::new();
    let mut sources = FxHashMap::<VariableId, Vec<Source>>::default();
    for id in program.exprs.keys() {
        for (target, source) in writes_of(program, id) {
            if let Some(variable) = program.root_variable(target) {
                sources.entry(program.linked(variable)).or_default().push(source);
            }
            if program.qualifiers_on_path(target).any(|qualifiers| qualifiers.precise) {
                pending.push(source);
            }
        }
    }
    for (id, function) in &program.functions {
        if function.is_precise {
            add_results(program, id, &mut pending);
        }
    }

    let mut precise = EntitySet::new();
    let mut entered = EntitySet::new();
    while let Some(source) = pending.pop() {
        let id = match source {
            Source::Expr(id) => id,
            Source::Variable(variable) => {
                // Taking them out means that a variable is followed only once.
                pending.extend(sources.remove(&program.linked(variable)).unwrap_or_default());
                continue;
            }
        };
        if !precise.insert(id) {
            continue;
        }
        pending.extend(program[id].operands.iter().copied().map(Source::Expr));
        match program[id].kind {
            ExprKind::Variable(variable) => pending.push(Source::Variable(variable)),
            ExprKind::Call(callee) if entered.insert(callee) => {
                add_results(program, program.definition(callee), &mut pending);
            }
            _ => {}
        }
    }
    precise
}

/// Each target that the expression itself writes, with what it gets.
fn writes_of(program: &Program, id: ExprId) -> Vec<(ExprId, Source)> {
    let Expr { kind, operands, .. } = &program[id];
    let (signature, body) = match kind {
        ExprKind::Assign | ExprKind::Update { .. } => return vec![(operands[0], Source::Expr(id))],
        ExprKind::Intrinsic(_, signature) => (signature, None),
        ExprKind::Call(callee) => {
            let function = &program[program.definition(*callee)];
            (&function.signature, function.body.as_ref())
        }
        _ => return Vec::new(),
    };
    let mut writes = Vec::new();
    for (index, (&argument, (_, mode))) in operands.iter().zip(&signature.parameters).enumerate() {
        if !mode.writes() {
            continue;
        }
        writes.push((argument, Source::Expr(id)));
        if let Some(body) = body {
            writes.push((argument, Source::Variable(body.parameters[index])));
        }
    }
    writes
}

/// Adds every value that the function returns.
fn add_results(program: &Program, function: FunctionId, values: &mut Vec<Source>) {
    if let Some(body) = &program[function].body {
        add_returned(&body.statements, values);
    }
}

fn add_returned(statements: &[Stmt], values: &mut Vec<Source>) {
    for statement in statements {
        match &statement.kind {
            StmtKind::Return(Some(value)) => values.push(Source::Expr(*value)),
            StmtKind::If { arms, otherwise, .. } => {
                for arm in arms {
                    add_returned(&arm.body, values);
                }
                add_returned(otherwise, values);
            }
            StmtKind::Switch { cases, .. } => {
                for case in cases {
                    add_returned(&case.body, values);
                }
            }
            StmtKind::Loop(inner) => add_returned(&inner.body, values),
            _ => {}
        }
    }
}
