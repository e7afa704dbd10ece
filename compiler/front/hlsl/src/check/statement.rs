//! Statements. Each is appended to a list of code, so blocks and declarations leave no node.

use core_pipeline::Stage;
use core_source::Span;
use hir::{Arm, Case, ExprId, Hint, Loop, Stmt, StmtKind};
use preprocess::{Reported, check_all};
use rustc_hash::FxHashMap;

use super::{Checked, Checker};
use crate::limits::MAX_CASES;
use crate::syntax::ast::{self, Declaration, StmtKind as Written};
use crate::types::{Element, Ty};

impl Checker<'_> {
    pub(super) fn statements(&mut self, written: &[ast::Stmt], code: &mut Vec<Stmt>) {
        for statement in written {
            self.statement(statement, code).ok();
            self.frame.pending.clear();
        }
    }

    fn statement(&mut self, written: &ast::Stmt, code: &mut Vec<Stmt>) -> Checked<()> {
        let span = written.span;
        let hint = self.hint(&written.attributes);
        let kind = match &written.kind {
            Written::Empty => return Ok(()),
            Written::Declaration(Declaration::Variables(variables)) => {
                return self.local_variables(variables, code);
            }
            Written::Declaration(declaration) => return self.outer_declaration(declaration),
            Written::Block(statements) => return self.block(statements, span, code),
            Written::Expr(expr) => self.effect(expr).map(StmtKind::Expr),
            Written::If(arms, otherwise) => self.if_chain(arms, otherwise.as_deref(), hint),
            Written::Switch(selector, body) => {
                self.nested(span, |it| it.scoped(|it| it.switch(selector, body, hint)))
            }
            Written::Loop(inner) => self.loop_statement(inner, hint, code),
            Written::Return(value) => self.return_statement(value.as_ref(), span),
            other => self.jump(other, span),
        };
        code.push(Stmt { kind: kind?, span });
        Ok(())
    }

    fn hint(&mut self, attributes: &[ast::Attribute]) -> Hint {
        let mut hint = Hint::None;
        for ast::Attribute { name, .. } in attributes {
            match &*name.text {
                "unroll" | "flatten" | "forceunroll" => hint = Hint::Remove,
                "loop" | "branch" | "fastopt" | "forcecase" | "call" => hint = Hint::Keep,
                "allow_uav_condition" | "maxiters" => {}
                other => self.report.warning(
                    name.span,
                    format!("the attribute `{other}` means nothing here, and is ignored"),
                ),
            }
        }
        hint
    }

    fn block(&mut self, statements: &[ast::Stmt], span: Span, code: &mut Vec<Stmt>) -> Checked<()> {
        self.nested(span, |checker| {
            checker.scoped(|checker| checker.statements(statements, code));
            Ok(())
        })
    }

    fn effect(&mut self, written: &ast::Expr) -> Checked<ExprId> {
        Ok(self.contained(|checker| checker.expression(written))?.id)
    }

    /// The body of a branch or a loop. `runs` says whether it does, if that is known.
    fn body(&mut self, written: &ast::Stmt, runs: Option<bool>) -> Vec<Stmt> {
        let statements = match &written.kind {
            Written::Block(statements) => statements,
            _ => std::slice::from_ref(written),
        };
        let was_dead = self.frame.is_dead;
        let branches = usize::from(runs != Some(true));
        self.frame.is_dead |= runs == Some(false);
        self.frame.branches += branches;
        let mut code = Vec::new();
        self.block(statements, written.span, &mut code).ok();
        self.frame.branches -= branches;
        self.frame.is_dead = was_dead;
        code
    }

    fn if_chain(
        &mut self,
        arms: &[(ast::Expr, ast::Stmt)],
        otherwise: Option<&ast::Stmt>,
        hint: Hint,
    ) -> Checked<StmtKind> {
        let mut checked = Vec::new();
        // Whether control gets past the arms so far.
        let mut gets_here = Some(true);
        for (condition, body) in arms {
            let condition = self.condition(condition).map(|value| value.id);
            let holds = condition
                .as_ref()
                .ok()
                .and_then(|&id| self.program[id].folded())
                .map(|bits| bits[0] != 0);
            let both = |holds: Option<bool>| match (gets_here, holds) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                _ => gets_here.and(holds),
            };
            let body = self.body(body, both(holds));
            gets_here = both(holds.map(|holds| !holds));
            checked.push(condition.map(|condition| Arm { condition, body }));
        }
        let otherwise = otherwise.map(|body| self.body(body, gets_here)).unwrap_or_default();
        Ok(StmtKind::If { arms: check_all(checked.into_iter())?, otherwise, hint })
    }

    /// The first part of a `for` goes to `code`, before the loop.
    fn loop_statement(
        &mut self,
        written: &ast::Loop,
        hint: Hint,
        code: &mut Vec<Stmt>,
    ) -> Checked<StmtKind> {
        let outer = self.frame.scope;
        self.scoped(|checker| {
            checker.statements(written.init.as_slice(), code);
            let condition =
                written.condition.as_ref().map(|it| Ok(checker.condition(it)?.id)).transpose();
            let step = written.step.as_ref().map(|step| checker.effect(step)).transpose();
            let was_in_loop = std::mem::replace(&mut checker.frame.in_loop, true);
            let body = checker.body(&written.body, None);
            checker.frame.in_loop = was_in_loop;
            checker.scopes.leave_over(checker.frame.scope, outer);
            Ok(StmtKind::Loop(Loop {
                condition: condition?,
                step: step?,
                body,
                tests_first: written.tests_first,
                hint,
            }))
        })
    }

    fn switch(
        &mut self,
        selector: &ast::Expr,
        body: &[ast::Stmt],
        hint: Hint,
    ) -> Checked<StmtKind> {
        let selector = self.contained(|checker| {
            let value = checker.expression(selector)?;
            checker.convert(&value, &Element::UINT.into())
        });
        let was_in_switch = std::mem::replace(&mut self.frame.in_switch, true);
        self.frame.branches += 1;
        let mut cases = Vec::<Case>::new();
        let mut seen = FxHashMap::default();
        for statement in body {
            match (&statement.kind, cases.last_mut()) {
                (Written::Label(value), last) => {
                    let Ok(label) = self.case_label(value.as_ref(), statement.span, &mut seen)
                    else {
                        continue;
                    };
                    match last.filter(|case| case.body.is_empty()) {
                        Some(case) => case.labels.push(label),
                        None => cases.push(Case { labels: vec![label], body: Vec::new() }),
                    }
                }
                (_, Some(case)) => self.statements(std::slice::from_ref(statement), &mut case.body),
                // What comes before the first label never runs, but may declare variables.
                (_, None) => self.statements(std::slice::from_ref(statement), &mut Vec::new()),
            }
        }
        self.frame.branches -= 1;
        self.frame.in_switch = was_in_switch;
        Ok(StmtKind::Switch { selector: selector?.id, cases, hint })
    }

    /// The label's value, or `None` for `default`. `seen` has those of the labels before it.
    fn case_label(
        &mut self,
        value: Option<&ast::Expr>,
        span: Span,
        seen: &mut FxHashMap<Option<u32>, Span>,
    ) -> Checked<Option<u32>> {
        let value = value
            .map(|value| self.constant_integer(value, "a `case` label"))
            .transpose()?
            .map(|it| it as u32);
        if seen.len() >= MAX_CASES {
            return self.stop(
                span,
                format!("this `switch` has more labels than the limit of {MAX_CASES}"),
            );
        }
        if let Some(earlier) = seen.insert(value, span) {
            self.report.conflict(span, "this `switch` already has this label", earlier);
        }
        Ok(value)
    }

    pub(super) fn return_statement(
        &mut self,
        written: Option<&ast::Expr>,
        span: Span,
    ) -> Checked<StmtKind> {
        let outcome = self.frame.result.clone().ok_or(Reported)?;
        let value = self.contained(|checker| {
            let value = match written {
                Some(written) => checker.initializer(written, &outcome.ty)?,
                None if outcome.is_constructor => checker.this(span)?,
                None if outcome.ty == Ty::Void => checker.void(span),
                None => {
                    return checker.fail(
                        span,
                        format!(
                            "`{}` must return a `{}`",
                            outcome.name,
                            checker.spell(&outcome.ty)
                        ),
                    );
                }
            };
            checker.assign_links(&outcome.links, &value.links, span)?;
            Ok(value)
        })?;
        if outcome.ty != Ty::Void {
            return Ok(StmtKind::Return(Some(value.id)));
        }
        if written.is_none() {
            return Ok(StmtKind::Return(None));
        }
        // `return f();` in a function without a result.
        let body = [StmtKind::Expr(value.id), StmtKind::Return(None)]
            .map(|kind| Stmt { kind, span })
            .into();
        let condition = self.number(Element::BOOL, 1, span).id;
        Ok(StmtKind::If {
            arms: vec![Arm { condition, body }],
            otherwise: Vec::new(),
            hint: Hint::None,
        })
    }

    fn jump(&mut self, written: &Written, span: Span) -> Checked<StmtKind> {
        match written {
            Written::Break if self.frame.in_loop || self.frame.in_switch => Ok(StmtKind::Break),
            Written::Break => self.fail(span, "`break` must be inside a loop or a `switch`"),
            Written::Continue if self.frame.in_loop => Ok(StmtKind::Continue),
            Written::Continue => self.fail(span, "`continue` must be inside a loop"),
            Written::Label(_) => {
                self.fail(span, "a label must be directly inside the braces of a `switch`")
            }
            // The pixel goes on as a helper, so that its neighbours' derivatives stay defined.
            _ if self.stage.is_none_or(|stage| stage == Stage::Fragment) => Ok(StmtKind::Demote),
            _ if self.frame.is_dead => Ok(StmtKind::Expr(self.void(span).id)),
            _ => self.fail(span, "only a pixel shader has pixels to discard"),
        }
    }
}
