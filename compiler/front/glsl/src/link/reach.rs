//! What a stage can really run and really needs. Mesa optimises before it links, so two of its link errors spare dead
//! code: a call of a function that is never defined, and a read of a varying that is never written.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::hir::{
    ExprId, ExprKind, FunctionId, Program, Shader, Stmt, StmtKind, Storage, VariableId,
};
use crate::syntax::ast::BinaryOp;

/// The code of a stage, less the functions that are never called and the branches that constants rule out.
pub struct Reach<'a> {
    program: &'a Program,
    /// The expressions that are statements, conditions or returned values.
    roots: Vec<ExprId>,
    /// Calls of functions that have no definition.
    pub undefined_calls: Vec<(FunctionId, ExprId)>,
}

impl<'a> Reach<'a> {
    pub fn of(program: &'a Program, shader: &Shader, main: FunctionId) -> Self {
        let mut reach = Reach { program, roots: Vec::new(), undefined_calls: Vec::new() };
        let mut entered = FxHashSet::from_iter([main]);
        reach.add_statements(&shader.initializers);
        reach.add_function(main);
        let mut next = 0;
        while let Some(&root) = reach.roots.get(next) {
            next += 1;
            for id in evaluated_parts(program, root) {
                let ExprKind::Call(callee) = program[id].kind else { continue };
                match program[callee].defined_by {
                    Some(definition) if entered.insert(definition) => {
                        reach.add_function(definition)
                    }
                    Some(_) => {}
                    None => reach.undefined_calls.push((callee, id)),
                }
            }
        }
        reach
    }

    fn add_function(&mut self, id: FunctionId) {
        if let Some(body) = &self.program[id].body {
            self.add_statements(&body.statements);
        }
    }

    fn add_statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            match &statement.kind {
                StmtKind::Expr(expr) => self.roots.push(*expr),
                StmtKind::If { arms, otherwise, .. } => self.add_ladder(arms, otherwise),
                StmtKind::Switch { selector, cases, .. } => {
                    self.roots.push(*selector);
                    for case in cases {
                        self.add_statements(&case.body);
                    }
                }
                StmtKind::Loop(inner) => {
                    self.roots.extend(inner.condition);
                    let never_holds =
                        inner.condition.is_some_and(|it| truth(self.program, it) == Some(false));
                    if !(inner.tests_first && never_holds) {
                        self.roots.extend(inner.step);
                        self.add_statements(&inner.body);
                    }
                }
                StmtKind::Return(value) => return self.roots.extend(value),
                StmtKind::Break | StmtKind::Continue => return,
                StmtKind::Discard | StmtKind::Demote => {}
            }
        }
    }

    fn add_ladder(&mut self, arms: &[(ExprId, Vec<Stmt>)], otherwise: &[Stmt]) {
        for (condition, body) in arms {
            self.roots.push(*condition);
            match truth(self.program, *condition) {
                Some(true) => return self.add_statements(body),
                Some(false) => {}
                None => self.add_statements(body),
            }
        }
        self.add_statements(otherwise);
    }

    /// The variables whose values may reach an output, a buffer, a condition or a call.
    pub fn needed_variables(&self) -> FxHashSet<VariableId> {
        let program = self.program;
        let linked = |id: VariableId| program[id].merged_into.unwrap_or(id);
        // An assignment to a plain variable waits here until something needs that variable.
        let mut assignments = FxHashMap::<VariableId, Vec<ExprId>>::default();
        let mut pending = Vec::new();
        for &root in &self.roots {
            let is_assignment =
                matches!(program[root].kind, ExprKind::Assign | ExprKind::Update { .. });
            let target =
                is_assignment.then(|| program.root_variable(program[root].operands[0])).flatten();
            match target
                .filter(|&id| matches!(program[id].storage, Storage::Local | Storage::Global))
            {
                Some(variable) => assignments.entry(linked(variable)).or_default().push(root),
                None => pending.push(root),
            }
        }
        let mut needed = FxHashSet::default();
        while let Some(root) = pending.pop() {
            for id in evaluated_parts(program, root) {
                if let ExprKind::Variable(variable) = program[id].kind {
                    needed.insert(linked(variable));
                    pending.extend(assignments.remove(&linked(variable)).unwrap_or_default());
                }
            }
        }
        needed
    }
}

/// The value of a condition, if constants settle it.
fn truth(program: &Program, mut condition: ExprId) -> Option<bool> {
    let constant = |id: ExprId| program[id].folded().map(|value| value[0] != 0);
    // One false term settles a chain of `&&`, and one true term a chain of `||`.
    let settling = matches!(program[condition].kind, ExprKind::Binary(BinaryOp::Or));
    let op = if settling { BinaryOp::Or } else { BinaryOp::And };
    if let Some(value) = constant(condition) {
        return Some(value);
    }
    while matches!(program[condition].kind, ExprKind::Binary(it) if it == op) {
        let operands = &program[condition].operands;
        if operands.iter().any(|&operand| constant(operand) == Some(settling)) {
            return Some(settling);
        }
        condition = operands[0];
    }
    None
}

/// `root` and its parts, less those that `&&`, `||` and `?:` always skip.
fn evaluated_parts(program: &Program, root: ExprId) -> Vec<ExprId> {
    let mut parts = vec![root];
    let mut next = 0;
    while let Some(&id) = parts.get(next) {
        next += 1;
        let operands = &program[id].operands;
        let first = || program[operands[0]].folded().map(|value| value[0] != 0);
        match program[id].kind {
            ExprKind::Binary(BinaryOp::And) if first() == Some(false) => {}
            ExprKind::Binary(BinaryOp::Or) if first() == Some(true) => {}
            ExprKind::Conditional if first() == Some(true) => parts.push(operands[1]),
            ExprKind::Conditional if first() == Some(false) => parts.push(operands[2]),
            _ => parts.extend(operands),
        }
    }
    parts
}
