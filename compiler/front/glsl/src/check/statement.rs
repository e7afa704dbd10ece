//! Statements.

use core_pipeline::Stage;
use core_source::Span;
use rustc_hash::FxHashMap;

use super::{Checked, Checker, Context};
use crate::hir::{Case, ExprId, Hint, Loop, Stmt, StmtKind};
use crate::language::{INT_TO_UINT, PACK_420};
use crate::limits::MAX_CASES;
use crate::report::Reported;
use crate::scalar::Scalar;
use crate::syntax::ast::{self, Condition, Name, StmtKind as Written};
use crate::types::Type;

/// Each attribute, what it asks for, and whether it is for loops rather than branches.
const ATTRIBUTES: [(&str, Hint, bool); 6] = [
    ("flatten", Hint::Remove, false),
    ("dont_flatten", Hint::Keep, false),
    ("branch", Hint::Keep, false),
    ("unroll", Hint::Remove, true),
    ("dont_unroll", Hint::Keep, true),
    ("loop", Hint::Keep, true),
];

impl Checker<'_> {
    pub(super) fn statements(&mut self, written: &[ast::Stmt]) -> Vec<Stmt> {
        let mut code = Vec::new();
        written.iter().for_each(|statement| self.statement(statement, Hint::None, &mut code));
        code
    }

    fn statement(&mut self, written: &ast::Stmt, hint: Hint, code: &mut Vec<Stmt>) {
        let span = written.span;
        let kind = match &written.kind {
            _ if self.report.is_full() => return,
            Written::Empty => return,
            Written::Declaration(declaration) => return self.declaration(declaration, code),
            Written::Block(statements) => {
                return code.extend(self.scoped(|checker| checker.statements(statements)));
            }
            Written::Attributed(names, inner) => {
                let hint = self.hint(names, inner).unwrap_or(hint);
                return self.statement(inner, hint, code);
            }
            Written::Expr(expr) => self.expression(expr).map(StmtKind::Expr),
            Written::If(arms, otherwise) => self.if_chain(arms, otherwise.as_deref(), hint),
            Written::Switch(selector, body) => self.switch(selector, body, hint),
            Written::Loop(written) => {
                self.scoped(|checker| checker.loop_statement(written, hint, code))
            }
            Written::Return(value) => self.return_statement(value.as_ref(), span),
            other => self.jump(other, span),
        };
        // A compound statement is blamed on its first word, so that selecting it does not select its whole body.
        let is_compound =
            matches!(written.kind, Written::If(..) | Written::Switch(..) | Written::Loop(_));
        let span =
            if is_compound { Span { end: span.end.min(span.start + 2), ..span } } else { span };
        code.extend(kind.ok().map(|kind| Stmt { kind, span }));
    }

    fn hint(&mut self, names: &[Name], statement: &ast::Stmt) -> Option<Hint> {
        let mut hint = None;
        for Name { text, span } in names {
            match (ATTRIBUTES.iter().find(|row| row.0 == &**text), &statement.kind) {
                (Some(&(_, asked, true)), Written::Loop(_) | Written::Attributed(..))
                | (
                    Some(&(_, asked, false)),
                    Written::If(..) | Written::Switch(..) | Written::Attributed(..),
                ) => hint = Some(asked),
                _ => self.report.warning(
                    *span,
                    format!("the attribute `{text}` means nothing here, and is ignored"),
                ),
            }
        }
        hint
    }

    /// The body of a branch or a loop.
    fn nested(
        &mut self,
        context: Context,
        check: impl FnOnce(&mut Self) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let outer =
            std::mem::replace(&mut self.context, Context { in_control_flow: true, ..context });
        let code = check(self);
        self.context = outer;
        code
    }

    fn branch(&mut self, written: &ast::Stmt) -> Vec<Stmt> {
        self.nested(self.context, |checker| {
            checker.scoped(|checker| checker.statements(std::slice::from_ref(written)))
        })
    }

    fn if_chain(
        &mut self,
        arms: &[(ast::Expr, ast::Stmt)],
        otherwise: Option<&ast::Stmt>,
        hint: Hint,
    ) -> Checked<StmtKind> {
        let arms: Vec<_> = arms
            .iter()
            .map(|(condition, body)| (self.condition(condition), self.branch(body)))
            .collect();
        let otherwise = otherwise.map(|body| self.branch(body)).unwrap_or_default();
        let arms = arms
            .into_iter()
            .map(|(condition, body)| Ok((condition?, body)))
            .collect::<Checked<_>>()?;
        Ok(StmtKind::If { arms, otherwise, hint })
    }

    fn loop_statement(
        &mut self,
        written: &ast::Loop,
        hint: Hint,
        code: &mut Vec<Stmt>,
    ) -> Checked<StmtKind> {
        written.init.iter().for_each(|init| self.statement(init, Hint::None, code));
        let condition =
            written.condition.as_ref().map(|condition| self.loop_condition(condition)).transpose();
        let step = written.step.as_ref().map(|step| self.expression(step)).transpose();
        // The body of `for` and `while` shares the scope of the variables that their headers declare.

        let body = self.nested(Context { in_loop: true, ..self.context }, |checker| match &written
            .body
            .kind
        {
            Written::Block(statements) if written.tests_first => checker.statements(statements),
            _ => checker.scoped(|checker| checker.statements(std::slice::from_ref(&written.body))),
        });
        Ok(StmtKind::Loop(Loop {
            condition: condition?,
            step: step?,
            body,
            tests_first: written.tests_first,
            hint,
        }))
    }

    fn loop_condition(&mut self, condition: &Condition) -> Checked<ExprId> {
        match condition {
            Condition::Expr(expr) => self.condition(expr),
            Condition::Declaration(variables) => {
                let mut code = Vec::new();
                self.variables(variables, &mut code);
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
        let selector = self.expression(selector).and_then(|selector| {
            match self.program[selector].ty.as_scalar() {
                Some(Scalar::Int | Scalar::Uint) => Ok(selector),
                Some(scalar) if scalar.is_integer() && scalar.bits() < 32 => {
                    Ok(self.with_scalar(selector, Scalar::Int))
                }
                _ => self.fail(
                    self.program[selector].span,
                    format!("`switch` needs an integer, not a `{}`", self.program[selector].ty),
                ),
            }
        });
        let ty =
            selector.as_ref().map_or(Type::Error, |&selector| self.program[selector].ty.clone());
        let (mut cases, mut seen) = (Vec::<Case>::new(), FxHashMap::default());
        let is_label = |statement: &ast::Stmt| matches!(statement.kind, Written::Label(_));
        self.scoped(|checker| {
            for run in body.chunk_by(|a, b| is_label(a) == is_label(b)) {
                if is_label(&run[0]) {
                    let labels = run
                        .iter()
                        .filter_map(|label| checker.case_label(label, &ty, &mut seen).ok())
                        .collect();
                    cases.push(Case { labels, body: Vec::new() });
                    continue;
                }
                let code = checker
                    .nested(Context { in_switch: true, ..checker.context }, |checker| {
                        checker.statements(run)
                    });
                match cases.last_mut() {
                    Some(case) => case.body = code,
                    None => checker
                        .report
                        .error(run[0].span, "a statement in a `switch` needs a `case` before it"),
                }
            }
        });
        // GLSL 4.40 and 4.50 alone allow it.
        let needs_statement =
            !matches!(self.language.version.number, 440 | 450) && self.skipped.is_empty();
        if let Some(last) = body.last().filter(|last| is_label(last) && needs_statement) {
            self.report.error_with_help(
                last.span,
                "the last label of a `switch` needs a statement after it",
                "add `break;`",
            );
        }
        Ok(StmtKind::Switch { selector: selector?, cases, hint })
    }

    fn case_label(
        &mut self,
        label: &ast::Stmt,
        selector: &Type,
        seen: &mut FxHashMap<Option<u32>, Span>,
    ) -> Checked<Option<u32>> {
        let mut value = None;
        if let Written::Label(Some(written)) = &label.kind {
            let (number, expr) = self.constant_integer(written, "a `case` label")?;
            let ty = &self.program[expr].ty;
            if ty != selector && !selector.is_error() && !self.language.converts(INT_TO_UINT) {
                return self.fail(
                    written.span,
                    format!("this label is a `{ty}`, but the `switch` is on a `{selector}`"),
                );
            }
            self.forbid(
                written.span,
                &[(
                    self.program[expr].folded().is_none(),
                    "a `case` label cannot be a specialisation constant",
                )],
            );
            value = Some(number as u32);
        }
        if seen.len() >= MAX_CASES {
            self.report.fatal(
                label.span,
                format!("this `switch` has more labels than the limit of {MAX_CASES}"),
            );
        }
        if let Some(earlier) = seen.insert(value, label.span) {
            self.report.conflict(label.span, "this `switch` already has this label", earlier);
        }
        Ok(value)
    }

    fn return_statement(&mut self, value: Option<&ast::Expr>, span: Span) -> Checked<StmtKind> {
        self.state.has_returned = true;
        let function = &self.program[self.context.function.ok_or(Reported)?];
        let (name, result) = (function.name.clone(), function.signature.result.clone());
        let Some(written) = value else {
            return match result {
                Type::Void | Type::Error => Ok(StmtKind::Return(None)),
                _ => self.fail(span, format!("`{name}` must return a `{result}`")),
            };
        };
        let value = self.expression(written)?;
        let ty = &self.program[value].ty;
        if result == Type::Void {
            return self
                .fail(written.span, format!("`{name}` is `void`, so its `return` takes no value"));
        } else if *ty != result
            && !result.is_error()
            && !self.language.converts(PACK_420)
            && !self.language.is_vulkan()
        {
            return self.fail(
                written.span,
                format!("`{name}` must return a `{result}`, but this is a `{ty}`"),
            );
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
