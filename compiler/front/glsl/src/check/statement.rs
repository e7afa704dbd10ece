//! Statements. Each is appended to a list of code, so blocks and declarations leave no node.

use core_pipeline::Stage;
use core_source::Span;
use hir::{Arm, Case, ExprId, Hint, Loop, Scalar, Stmt, StmtKind, Type};
use preprocess::Reported;
use rustc_hash::FxHashMap;

use super::{Checked, Checker, Context, check_all};
use crate::gate::{INT_TO_UINT, PACK_420};
use crate::limits::MAX_CASES;
use crate::syntax::ast::{self, Condition, Name, StmtKind as Written};
use crate::type_names::spell;

/// What an attribute asks of this statement, if it means anything there.
fn hint_of(attribute: &str, statement: &Written) -> Option<Hint> {
    // What follows further attributes could be either.
    let is_loop = matches!(statement, Written::Loop(_) | Written::Attributed(..));
    let is_branch =
        matches!(statement, Written::If(..) | Written::Switch(..) | Written::Attributed(..));
    match attribute {
        "flatten" if is_branch => Some(Hint::Remove),
        "dont_flatten" | "branch" if is_branch => Some(Hint::Keep),
        "unroll" if is_loop => Some(Hint::Remove),
        "dont_unroll" | "loop" if is_loop => Some(Hint::Keep),
        _ => None,
    }
}

/// A compound statement is blamed on its first two letters, as many as the shortest keyword has, so
/// that selecting it does not select its whole body.
fn own_span(ast::Stmt { kind, span }: &ast::Stmt) -> Span {
    match kind {
        Written::If(..) | Written::Switch(..) | Written::Loop(_) => {
            Span { end: span.end.min(span.start + 2), ..*span }
        }
        _ => *span,
    }
}

fn is_label(statement: &ast::Stmt) -> bool {
    matches!(statement.kind, Written::Label(_))
}

impl Checker<'_> {
    pub(super) fn statements(&mut self, written: &[ast::Stmt]) -> Vec<Stmt> {
        let mut code = Vec::new();
        for statement in written {
            self.statement(statement, Hint::None, &mut code);
        }
        code
    }

    /// `hint` is what the attributes before the statement ask for.
    fn statement(&mut self, written: &ast::Stmt, hint: Hint, code: &mut Vec<Stmt>) {
        if self.report.is_full() {
            return;
        }
        let kind = match &written.kind {
            Written::Empty => return,
            Written::Declaration(declaration) => return self.declaration(declaration, code),
            Written::Block(statements) => {
                return code.extend(self.scoped(|checker| checker.statements(statements)));
            }
            Written::Attributed(attributes, inner) => {
                let hint = self.apply_attributes(attributes, inner, hint);
                return self.statement(inner, hint, code);
            }
            Written::Expr(expr) => self.expression(expr).map(StmtKind::Expr),
            Written::If(arms, otherwise) => self.if_chain(arms, otherwise.as_deref(), hint),
            Written::Switch(selector, body) => self.switch(selector, body, hint),
            Written::Loop(inner) => {
                self.scoped(|checker| checker.loop_statement(inner, hint, code))
            }
            Written::Return(value) => self.return_statement(value.as_ref(), written.span),
            other => self.jump(other, written.span),
        };
        if let Ok(kind) = kind {
            code.push(Stmt { kind, span: own_span(written) });
        }
    }

    /// The last attribute that suits the statement overrides `hint`.
    fn apply_attributes(
        &mut self,
        attributes: &[Name],
        statement: &ast::Stmt,
        mut hint: Hint,
    ) -> Hint {
        for attribute in attributes {
            match hint_of(&attribute.text, &statement.kind) {
                Some(asked) => hint = asked,
                None => self.ignore_attribute(attribute),
            }
        }
        hint
    }

    /// The body of a branch or a loop, which is checked in `context`.
    fn nested(&mut self, written: &[ast::Stmt], context: Context) -> Vec<Stmt> {
        let outer = self.context;
        self.context = Context { in_control_flow: true, ..context };
        let code = self.statements(written);
        self.context = outer;
        code
    }

    /// The same for one statement, which has a scope of its own even without braces.
    fn nested_in_scope(&mut self, written: &ast::Stmt, context: Context) -> Vec<Stmt> {
        self.scoped(|checker| checker.nested(std::slice::from_ref(written), context))
    }

    fn if_chain(
        &mut self,
        arms: &[(ast::Expr, ast::Stmt)],
        otherwise: Option<&ast::Stmt>,
        hint: Hint,
    ) -> Checked<StmtKind> {
        let mut checked = Vec::new();
        for (condition, body) in arms {
            let condition = self.condition(condition);
            let body = self.nested_in_scope(body, self.context);
            checked.push(condition.map(|condition| Arm { condition, body }));
        }
        let otherwise = match otherwise {
            Some(body) => self.nested_in_scope(body, self.context),
            None => Vec::new(),
        };
        Ok(StmtKind::If { arms: check_all(checked.into_iter())?, otherwise, hint })
    }

    /// The first part of a `for` goes to `code`, before the loop.
    fn loop_statement(
        &mut self,
        written: &ast::Loop,
        hint: Hint,
        code: &mut Vec<Stmt>,
    ) -> Checked<StmtKind> {
        if let Some(init) = &written.init {
            self.statement(init, Hint::None, code);
        }
        let condition = written.condition.as_ref().map(|it| self.loop_condition(it)).transpose();
        let step = written.step.as_ref().map(|step| self.expression(step)).transpose();
        let tests_first = written.tests_first;
        let context = Context { in_loop: true, ..self.context };
        let body = match &written.body.kind {
            // The body of `for` and `while` shares the scope of the variables in their headers.
            Written::Block(statements) if tests_first => self.nested(statements, context),
            _ => self.nested_in_scope(&written.body, context),
        };
        Ok(StmtKind::Loop(Loop { condition: condition?, step: step?, body, tests_first, hint }))
    }

    fn loop_condition(&mut self, condition: &Condition) -> Checked<ExprId> {
        match condition {
            Condition::Expr(expr) => self.condition(expr),
            Condition::Declaration(variables) => {
                let mut code = Vec::new();
                self.variables(variables, &mut code);
                // The assignment that initialises it is the condition. A constant has none.
                let value = match code.pop() {
                    Some(Stmt { kind: StmtKind::Expr(assignment), .. }) => assignment,
                    _ => self.name(&variables.declarators[0].name)?,
                };
                self.expect_bool(value)
            }
        }
    }

    fn switch(
        &mut self,
        selector: &ast::Expr,
        body: &[ast::Stmt],
        hint: Hint,
    ) -> Checked<StmtKind> {
        let selector = self.selector(selector);
        let ty = selector.as_ref().map_or(Type::Error, |&selector| self.type_of(selector));
        let cases = self.scoped(|checker| checker.cases(body, &ty));
        // GLSL 4.40 and 4.50 alone allow it. And the parser may have skipped the statement.
        let may_end_in_label =
            matches!(self.language.version.number, 440 | 450) || !self.skipped.is_empty();
        if let Some(last) = body.last()
            && is_label(last)
            && !may_end_in_label
        {
            let message = "the last label of a `switch` needs a statement after it";
            self.forbid(last.span, format!("{message}, such as `break;`"));
        }
        Ok(StmtKind::Switch { selector: selector?, cases, hint })
    }

    fn selector(&mut self, written: &ast::Expr) -> Checked<ExprId> {
        let selector = self.expression(written)?;
        match self.program[selector].ty.as_scalar() {
            Some(Scalar::Int | Scalar::Uint) => Ok(selector),
            Some(scalar) if scalar.is_integer() && scalar.bits() < 32 => {
                Ok(self.with_scalar(selector, Scalar::Int))
            }
            _ => {
                let message =
                    format!("`switch` needs an integer, not a `{}`", self.spell_type_of(selector));
                self.fail(self.program[selector].span, message)
            }
        }
    }

    /// A run of labels, with the run of statements after it, makes one case.
    fn cases(&mut self, body: &[ast::Stmt], selector: &Type) -> Vec<Case> {
        let mut cases = Vec::<Case>::new();
        let mut seen = FxHashMap::default();
        for run in body.chunk_by(|a, b| is_label(a) == is_label(b)) {
            if is_label(&run[0]) {
                let labels =
                    run.iter().filter_map(|it| self.case_label(it, selector, &mut seen).ok());
                cases.push(Case { labels: labels.collect(), body: Vec::new() });
                continue;
            }
            let code = self.nested(run, Context { in_switch: true, ..self.context });
            match cases.last_mut() {
                Some(case) => case.body = code,
                None => {
                    self.error(run[0].span, "a statement in a `switch` needs a `case` before it")
                }
            }
        }
        cases
    }

    /// The label's value, or `None` for `default`. `seen` has those of the labels before it.
    fn case_label(
        &mut self,
        label: &ast::Stmt,
        selector: &Type,
        seen: &mut FxHashMap<Option<u32>, Span>,
    ) -> Checked<Option<u32>> {
        let value = match &label.kind {
            Written::Label(Some(written)) => Some(self.case_value(written, selector)?),
            _ => None,
        };
        if seen.len() >= MAX_CASES {
            let message = format!("this `switch` has more labels than the limit of {MAX_CASES}");
            self.report.fatal(label.span, message);
        }
        if let Some(earlier) = seen.insert(value, label.span) {
            self.report.conflict(label.span, "this `switch` already has this label", earlier);
        }
        Ok(value)
    }

    fn case_value(&mut self, written: &ast::Expr, selector: &Type) -> Checked<u32> {
        let (number, expr) = self.constant_integer(written, "a `case` label")?;
        let ty = &self.program[expr].ty;
        if ty != selector && !selector.is_error() && !self.language.converts(INT_TO_UINT) {
            let ty = spell(ty);
            let selector = spell(selector);
            let message = format!("this label is a `{ty}`, but the `switch` is on a `{selector}`");
            return self.fail(written.span, message);
        }
        if self.program[expr].folded().is_none() {
            self.error(written.span, "a `case` label cannot be a specialisation constant");
        }
        Ok(number as u32)
    }

    fn return_statement(&mut self, value: Option<&ast::Expr>, span: Span) -> Checked<StmtKind> {
        self.state.has_returned = true;
        let function = &self.program[self.context.function.ok_or(Reported)?];
        let name = function.name.clone();
        let result = function.signature.result.clone();
        let Some(written) = value else {
            return match result {
                Type::Void | Type::Error => Ok(StmtKind::Return(None)),
                _ => self.fail(span, format!("`{name}` must return a `{}`", spell(&result))),
            };
        };
        let value = self.expression(written)?;
        if result == Type::Void {
            let message = format!("`{name}` is `void`, so its `return` takes no value");
            return self.fail(written.span, message);
        }
        let may_convert = self.language.converts(PACK_420) || self.language.is_vulkan();
        if !may_convert && !result.is_error() && self.program[value].ty != result {
            let ty = self.spell_type_of(value);
            let message =
                format!("`{name}` must return a `{}`, but this is a `{ty}`", spell(&result));
            return self.fail(written.span, message);
        }
        Ok(StmtKind::Return(Some(self.coerce(value, &result)?)))
    }

    fn jump(&mut self, written: &Written, span: Span) -> Checked<StmtKind> {
        let Context { in_loop, in_switch, .. } = self.context;
        match written {
            Written::Break if in_loop || in_switch => Ok(StmtKind::Break),
            Written::Break => self.fail(span, "`break` must be inside a loop or a `switch`"),
            Written::Continue if in_loop => Ok(StmtKind::Continue),
            Written::Continue => self.fail(span, "`continue` must be inside a loop"),
            Written::Label(_) => {
                self.fail(span, "a label must be directly inside the braces of a `switch`")
            }
            _ if self.stage != Stage::Fragment => {
                self.fail(span, "only a fragment shader has fragments to discard")
            }
            Written::Demote => Ok(StmtKind::Demote),
            _ => Ok(StmtKind::Discard),
        }
    }
}
