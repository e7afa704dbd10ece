//! What a stage can really run and really needs. Mesa optimises before it links, so two of its link
//! errors spare dead code: a call of a function that is never defined, and a read of a varying that
//! is never written.

use hir::{
    Arm, BinaryOp, ExprId, ExprKind, FunctionId, Loop, Program, Stmt, StmtKind, Storage, VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::shader::Shader;

/// The code of a stage, less the functions that are never called and the branches that constants
/// rule out.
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
        // The list grows while it is walked, as each call brings in its function's code.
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

    /// Adds the statements up to the first jump.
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
                StmtKind::Loop(inner) => self.add_loop(inner),
                StmtKind::Return(Some(value)) => return self.roots.push(*value),
                StmtKind::Return(None) | StmtKind::Break | StmtKind::Continue => return,
                StmtKind::Discard | StmtKind::Demote => {}
            }
        }
    }

    fn add_loop(&mut self, Loop { condition, step, body, tests_first, .. }: &Loop) {
        if let Some(condition) = *condition {
            self.roots.push(condition);
            if *tests_first && truth(self.program, condition) == Some(false) {
                return;
            }
        }
        if let Some(step) = *step {
            self.roots.push(step);
        }
        self.add_statements(body);
    }

    fn add_ladder(&mut self, arms: &[Arm], otherwise: &[Stmt]) {
        for Arm { condition, body } in arms {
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
        // An assignment to a plain variable waits here until something needs that variable.
        let mut assignments = FxHashMap::<VariableId, Vec<ExprId>>::default();
        let mut pending = Vec::new();
        for &root in &self.roots {
            match plain_target(program, root) {
                Some(variable) => assignments.entry(variable).or_default().push(root),
                None => pending.push(root),
            }
        }
        let mut needed = FxHashSet::default();
        while let Some(root) = pending.pop() {
            for id in evaluated_parts(program, root) {
                let ExprKind::Variable(variable) = program[id].kind else { continue };
                let variable = program.linked(variable);
                needed.insert(variable);
                pending.extend(assignments.remove(&variable).unwrap_or_default());
            }
        }
        needed
    }
}

/// The variable that `expr` assigns to, if nothing outside the shader can see it.
fn plain_target(program: &Program, expr: ExprId) -> Option<VariableId> {
    if !matches!(program[expr].kind, ExprKind::Assign | ExprKind::Update { .. }) {
        return None;
    }
    let id = program.root_variable(program[expr].operands[0])?;
    let is_plain = matches!(program[id].storage, Storage::Local | Storage::Global);
    is_plain.then_some(program.linked(id))
}

fn constant_truth(program: &Program, condition: ExprId) -> Option<bool> {
    Some(program[condition].folded()?[0] != 0)
}

/// The value of a condition, if constants settle it.
fn truth(program: &Program, mut condition: ExprId) -> Option<bool> {
    if let Some(value) = constant_truth(program, condition) {
        return Some(value);
    }
    // One false term settles a chain of `&&`, and one true term a chain of `||`.
    let ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or)) = program[condition].kind else {
        return None;
    };
    let settling = Some(op == BinaryOp::Or);
    while matches!(program[condition].kind, ExprKind::Binary(other) if other == op) {
        let operands = &program[condition].operands;
        if operands.iter().any(|&operand| constant_truth(program, operand) == settling) {
            return settling;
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
        let first = || constant_truth(program, operands[0]);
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
