//! Expressions in general: making nodes, names, conditions and constant expressions.

use core_source::Span;
use hir::{Expr, ExprId, ExprKind, Intrinsic, Mode, Scalar, Signature, Traits, Type, VariableId};
use preprocess::Reported;
use rspirv::spirv::Op;

use super::scope::Symbol;
use super::{Checked, Checker, check_all};
use crate::extension::Extension::EXT_debug_printf;
use crate::gate::with;
use crate::limits::MAX_FOLDED_SCALARS;
use crate::syntax::ast::{self, ExprKind as Written, Name};
use crate::type_names::spell;

impl Checker<'_> {
    pub(super) fn expression(&mut self, written: &ast::Expr) -> Checked<ExprId> {
        let span = written.span;
        match &written.kind {
            Written::Literal(scalar, bits) => Ok(self.literal(*scalar, *bits, span)),
            // Only `debugPrintfEXT` can do anything with one, so elsewhere it has no value.
            Written::String if self.language.has(with(&[EXT_debug_printf])) => {
                Ok(self.node(ExprKind::Sequence, Vec::new(), Type::Void, span))
            }
            Written::String => self.fail(span, "GLSL has no strings"),
            Written::List(_) => self.fail(span, "a list in braces can only initialise a variable"),
            Written::Name(name) => self.name(name),
            Written::Unary(op, operand) => self.unary(*op, operand, span),
            Written::Chain(first, rest) => self.chain(first, rest),
            Written::Assign(target, op, value) => self.assignment(target, *op, value, span),
            Written::Step { target, op, postfix } => self.step(target, *op, *postfix, span),
            Written::Conditional(arms, last) => self.ladder(arms, last, span),
            Written::Sequence(items) => self.sequence(items, span),
            Written::Index(base, index) => self.index(base, index, span),
            Written::Field(base, name) => self.field(base, name, span),
            Written::Method(base, name, arguments) => self.method(base, name, arguments, span),
            Written::Call(callee, arguments) => self.call(callee, arguments, span),
        }
    }

    pub(super) fn expressions(&mut self, written: &[ast::Expr]) -> Checked<Vec<ExprId>> {
        check_all(written.iter().map(|expr| self.expression(expr)))
    }

    pub(super) fn literal(&mut self, scalar: Scalar, bits: u64, span: Span) -> ExprId {
        self.program.add_literal(scalar.into(), [bits].into(), span)
    }

    /// Adds a node, with its value if its operands have one.
    pub(super) fn node(
        &mut self,
        kind: ExprKind,
        operands: Vec<ExprId>,
        ty: Type,
        span: Span,
    ) -> ExprId {
        let id = self.program.add_operation(kind, operands, ty, span);
        self.check_folding_limit(span);
        id
    }

    pub(super) fn check_folding_limit(&mut self, span: Span) {
        if self.program.has_folded_too_much() && !self.report.is_full() {
            let message = format!(
                "the shader's constants hold more than the limit of {MAX_FOLDED_SCALARS} scalars"
            );
            self.report.fatal(span, message);
        }
    }

    pub(super) fn name(&mut self, name: &Name) -> Checked<ExprId> {
        // A built-in constant that was given a `constant_id` is in the scope instead.
        if self.scopes.symbol(&name.text).is_none()
            && let Some(constant) = self.builtin_constant(name)
        {
            return constant;
        }
        let Name { text, span } = name;
        let expr = match self.lookup(name)? {
            Symbol::Variable(id) => self.read_variable(id, *span),
            Symbol::Member(id, index) => {
                let block = self.program.add_use(id, *span);
                let ty = self.program[block].ty.part(index);
                self.node(ExprKind::Member(index), vec![block], ty, *span)
            }
            Symbol::Function => {
                return self.fail(*span, format!("`{text}` is a function; to call it, add `()`"));
            }
            Symbol::BlockName => {
                let message =
                    format!("`{text}` is a block's type; use its members or its instance name");
                return self.fail(*span, message);
            }
            _ => return self.fail(*span, format!("`{text}` is a type, not a value")),
        };
        if self.program[expr].ty.is_error() { Err(Reported) } else { Ok(expr) }
    }

    fn read_variable(&mut self, id: VariableId, span: Span) -> ExprId {
        let value = self.program.add_use(id, span);
        let variable = &self.program[id];
        if variable.builtin.is_some() && variable.name.ends_with("MaskARB") {
            return self.lanes_as_integer(value, span);
        }
        value
    }

    /// `GL_ARB_shader_ballot` has a `uint64_t` where SPIR-V has a `uvec4` of lanes.
    fn lanes_as_integer(&mut self, lanes: ExprId, span: Span) -> ExprId {
        let halves = Type::vector(Scalar::Uint, 2);
        let result = Type::from(Scalar::Uint64);
        let low = self.node(ExprKind::Swizzle(vec![0, 1]), vec![lanes], halves.clone(), span);
        let signature = Signature { result: result.clone(), parameters: vec![(halves, Mode::In)] };
        let cast = ExprKind::Intrinsic(Intrinsic::Core(Op::Bitcast), signature.into());
        self.node(cast, vec![low], result, span)
    }

    pub(super) fn is_integer(&self, expr: ExprId) -> bool {
        self.program[expr].ty.as_scalar().is_some_and(Scalar::is_integer)
    }

    /// Whether this version of GLSL counts it as constant. We fold more than that.
    pub(super) fn is_constant_expression(&self, expr: ExprId) -> bool {
        let Expr { constant, traits, .. } = &self.program[expr];
        let mut forbidden = Traits::empty();
        forbidden.set(Traits::CALLS_BUILTIN, !self.language.since(120, 100));
        forbidden.set(Traits::HAS_COMMA, self.language.since(430, 300));
        constant.is_some() && !traits.intersects(forbidden)
    }

    /// The value and the node of something that must be a constant integer. `what` names it.
    pub(super) fn constant_integer(
        &mut self,
        written: &ast::Expr,
        what: &str,
    ) -> Checked<(i128, ExprId)> {
        let expr = self.expression(written)?;
        if !self.is_integer(expr) {
            let ty = self.spell_type_of(expr);
            return self.fail(written.span, format!("{what} must be an integer, not a `{ty}`"));
        }
        match self.program[expr].integer() {
            Some(value) if self.is_constant_expression(expr) => Ok((value, expr)),
            _ => self.fail(written.span, format!("{what} must be a constant expression")),
        }
    }

    pub(super) fn condition(&mut self, written: &ast::Expr) -> Checked<ExprId> {
        let expr = self.expression(written)?;
        self.expect_bool(expr)
    }

    pub(super) fn expect_bool(&mut self, expr: ExprId) -> Checked<ExprId> {
        let Expr { ty, span, kind, .. } = &self.program[expr];
        if *ty == Type::BOOL {
            return Ok(expr);
        }
        let help = if matches!(kind, ExprKind::Assign) {
            "`=` assigns; to compare, use `==`"
        } else if ty.numeric().is_some_and(|vector| vector.scalar == Scalar::Bool) {
            "use `any(...)` or `all(...)`"
        } else {
            "GLSL does not take numbers as true or false; compare with something, as in `x != 0`"
        };
        let message = format!("this must be a `bool`, but it is a `{}`", spell(ty));
        self.report.error_with_help(*span, message, help);
        Err(Reported)
    }

    fn sequence(&mut self, items: &[ast::Expr], span: Span) -> Checked<ExprId> {
        let items = self.expressions(items)?;
        let last = *items.last().ok_or(Reported)?;
        if self.program[last].ty != Type::Void {
            self.whole_value(last)?;
        }
        Ok(self.node(ExprKind::Sequence, items, self.type_of(last), span))
    }
}
