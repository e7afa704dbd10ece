//! Expressions in general: making nodes, folding them, names, and constant expressions.

use core_source::Span;
use rspirv::spirv::Op;

use super::scope::Symbol;
use super::{Checked, Checker};
use crate::builtin::intrinsic::Intrinsic;
use crate::fold;
use crate::hir::{Constant, Expr, ExprId, ExprKind, Mode, Signature, Storage, Traits, VariableId};
use crate::limits::{MAX_FOLDED_SCALARS, MAX_VALUE_SCALARS};
use crate::qualifiers::Key;
use crate::report::Reported;
use crate::scalar::Scalar;
use crate::syntax::ast::{self, ExprKind as Written, Name};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn expression(&mut self, written: &ast::Expr) -> Checked<ExprId> {
        let span = written.span;
        match &written.kind {
            Written::Literal(scalar, bits) => {
                Ok(self.constant((*scalar).into(), [*bits].into(), span))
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

    /// Checks all of them, so that an error in one does not hide an error in the next.
    pub(super) fn expressions(&mut self, written: &[ast::Expr]) -> Checked<Vec<ExprId>> {
        let checked: Vec<_> = written.iter().map(|expr| self.expression(expr)).collect();
        checked.into_iter().collect()
    }

    pub(super) fn constant(&mut self, ty: Type, bits: Constant, span: Span) -> ExprId {
        let (kind, operands, traits) = (ExprKind::Literal, Vec::new(), Traits::empty());
        self.program.add_expr(Expr { kind, operands, ty, span, constant: Some(bits), traits })
    }

    /// Adds a node, with its value if its operands have one.
    pub(super) fn node(
        &mut self,
        kind: ExprKind,
        operands: Vec<ExprId>,
        ty: Type,
        span: Span,
    ) -> ExprId {
        let parts: Vec<&Expr> = operands.iter().map(|&operand| &self.program[operand]).collect();
        let own = match &kind {
            ExprKind::Assign
            | ExprKind::Update { .. }
            | ExprKind::Call(_)
            | ExprKind::Dereference => Traits::GUARDED,
            ExprKind::Index if parts[1].constant.is_none() => Traits::GUARDED,
            ExprKind::Intrinsic(intrinsic, _) if !intrinsic.is_pure() => {
                Traits::GUARDED | Traits::CALLS_BUILTIN
            }
            ExprKind::Intrinsic(..) => Traits::CALLS_BUILTIN,
            ExprKind::Sequence => Traits::HAS_COMMA,
            _ => Traits::empty(),
        };
        let traits = parts.iter().fold(own, |traits, part| traits | part.traits);
        let is_foldable = !parts.is_empty()
            && ty.summary().scalars <= MAX_VALUE_SCALARS
            && !self.report.is_full();
        let constant = is_foldable.then(|| fold::evaluate(&kind, &parts, &ty)).flatten();
        if constant.is_some() {
            let compared =
                if matches!(kind, ExprKind::Binary(_)) { parts[0].ty.summary().scalars } else { 0 };
            self.count_folded(ty.summary().scalars + compared, span);
        }
        self.program.add_expr(Expr { kind, operands, ty, span, constant, traits })
    }

    pub(super) fn count_folded(&mut self, scalars: u64, span: Span) {
        self.program.folded_scalars += scalars;
        if self.program.folded_scalars > MAX_FOLDED_SCALARS {
            let message = format!(
                "the shader's constants hold more than the limit of {MAX_FOLDED_SCALARS} scalars"
            );
            self.report.fatal(span, message);
        }
    }

    /// `GL_ARB_shader_ballot` has a `uint64_t` where SPIR-V has a `uvec4` of lanes.
    pub(super) fn lanes_as_integer(&mut self, lanes: ExprId, span: Span) -> ExprId {
        let (halves, result) = (Type::vector(Scalar::Uint, 2), Type::from(Scalar::Uint64));
        let low = self.node(ExprKind::Swizzle(vec![0, 1]), vec![lanes], halves.clone(), span);
        let signature = Signature { result: result.clone(), parameters: vec![(halves, Mode::In)] };
        self.node(
            ExprKind::Intrinsic(Intrinsic::Core(Op::Bitcast), signature.into()),
            vec![low],
            result,
            span,
        )
    }

    pub(super) fn name(&mut self, name: &Name) -> Checked<ExprId> {
        if let Some(constant) = self.builtin_constant(name) {
            return constant;
        }
        let expr = match self.lookup(name)? {
            Symbol::Variable(id)
                if self.program[id].builtin.is_some_and(|it| it.name.ends_with("MaskARB")) =>
            {
                let lanes = self.read_variable(id, name.span);
                self.lanes_as_integer(lanes, name.span)
            }
            Symbol::Variable(id) => self.read_variable(id, name.span),
            Symbol::Member(id, index) => {
                let block = self.read_variable(id, name.span);
                self.node(
                    ExprKind::Member(index),
                    vec![block],
                    self.program[block].ty.part(index),
                    name.span,
                )
            }
            Symbol::Function => {
                return self.fail(
                    name.span,
                    format!("`{}` is a function; to call it, add `()`", name.text),
                );
            }
            Symbol::BlockName => {
                return self.fail(
                    name.span,
                    format!(
                        "`{}` is a block's type; use its members or its instance name",
                        name.text
                    ),
                );
            }
            _ => return self.fail(name.span, format!("`{}` is a type, not a value", name.text)),
        };
        if self.program[expr].ty.is_error() { Err(Reported) } else { Ok(expr) }
    }

    pub(super) fn read_variable(&mut self, id: VariableId, span: Span) -> ExprId {
        self.program[id].is_used = true;
        let variable = &self.program[id];
        let value = variable
            .initializer
            .filter(|_| variable.qualifiers.is_const)
            .map(|value| &self.program[value]);
        let mut traits = Traits::empty();
        traits.set(
            Traits::SPECIALISED,
            variable.qualifiers.layout.has(Key::ConstantId)
                || value.is_some_and(|it| it.folded().is_none()),
        );
        traits.set(Traits::GUARDED, matches!(variable.storage, Storage::Buffer | Storage::Shared));
        let (ty, constant) = (variable.ty.clone(), value.and_then(|value| value.constant.clone()));
        self.program.add_expr(Expr {
            kind: ExprKind::Variable(id),
            operands: Vec::new(),
            ty,
            span,
            constant,
            traits,
        })
    }

    /// One expression for all mentions of a constant, so that arrays that are sized by one name have one type.
    pub(super) fn resolve_constant(&mut self, expr: ExprId) -> ExprId {
        match self.program[expr].kind {
            ExprKind::Variable(id) => *self.state.first_reads.entry(id).or_insert(expr),
            _ => expr,
        }
    }

    /// Whether this version of GLSL counts it as constant. We fold more than that.
    pub(super) fn is_constant_expression(&self, expr: ExprId) -> bool {
        let Expr { constant, traits, .. } = &self.program[expr];
        constant.is_some()
            && (!traits.contains(Traits::CALLS_BUILTIN) || self.language.since(120, 100))
            && (!traits.contains(Traits::HAS_COMMA) || !self.language.since(430, 300))
    }

    pub(super) fn constant_integer(
        &mut self,
        written: &ast::Expr,
        what: &str,
    ) -> Checked<(i128, ExprId)> {
        let expr = self.expression(written)?;
        let ty = &self.program[expr].ty;
        match self.program[expr].integer() {
            Some(value) if self.is_constant_expression(expr) => Ok((value, expr)),
            _ if ty.as_scalar().is_some_and(|it| it.is_integer()) => {
                self.fail(written.span, format!("{what} must be a constant expression"))
            }
            _ => self.fail(written.span, format!("{what} must be an integer, not a `{ty}`")),
        }
    }

    pub(super) fn condition(&mut self, written: &ast::Expr) -> Checked<ExprId> {
        let expr = self.expression(written)?;
        self.expect_bool(expr)
    }

    pub(super) fn expect_bool(&mut self, expr: ExprId) -> Checked<ExprId> {
        let Expr { ty, span, kind, .. } = &self.program[expr];
        let help = match ty.numeric() {
            _ if *ty == Type::BOOL => return Ok(expr),
            _ if matches!(kind, ExprKind::Assign) => "`=` assigns; to compare, use `==`",
            Some(numeric) if numeric.scalar == Scalar::Bool => "use `any(...)` or `all(...)`",
            _ => {
                "GLSL does not take numbers as true or false; compare with something, as in `x != 0`"
            }
        };
        self.report.error_with_help(
            *span,
            format!("this must be a `bool`, but it is a `{ty}`"),
            help,
        );
        Err(Reported)
    }

    fn sequence(&mut self, items: &[ast::Expr], span: Span) -> Checked<ExprId> {
        let items = self.expressions(items)?;
        let last = *items.last().ok_or(Reported)?;
        if self.program[last].ty != Type::Void {
            self.whole_value(last)?;
        }
        Ok(self.node(ExprKind::Sequence, items, self.program[last].ty.clone(), span))
    }
}
