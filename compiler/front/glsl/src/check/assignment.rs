//! Assignments, `++` and `--`, and what may be written to.

use core_source::Span;
use hir::{BinaryOp, Contents, Expr, ExprId, ExprKind, Memory, Scalar, Storage, Type, Variable};
use rspirv::spirv::BuiltIn;

use super::{Checked, Checker};
use crate::gate::V120;
use crate::syntax::ast;
use crate::type_names::spell;

fn repeats_component(expr: &Expr) -> bool {
    let ExprKind::Swizzle(components) = &expr.kind else { return false };
    (1..components.len()).any(|at| components[..at].contains(&components[at]))
}

impl Checker<'_> {
    pub(super) fn assignment(
        &mut self,
        target: &ast::Expr,
        op: Option<BinaryOp>,
        value: &ast::Expr,
        span: Span,
    ) -> Checked<ExprId> {
        let target = self.expression(target);
        let value = self.expression(value);
        self.assign(target?, op, value?, span)
    }

    fn assign(
        &mut self,
        target: ExprId,
        op: Option<BinaryOp>,
        value: ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        self.write_to(target)?;
        let ty = self.type_of(target);
        if let Some(op) = op {
            return self.update(target, op, value, false, span);
        }
        if ty.is_array() {
            self.require(V120, span, "assigning a whole array");
        }
        let value = self.coerce(value, &ty)?;
        Ok(self.node(ExprKind::Assign, vec![target, value], ty, span))
    }

    /// `++` or `--`, by `op`.
    pub(super) fn step(
        &mut self,
        target: &ast::Expr,
        op: BinaryOp,
        postfix: bool,
        span: Span,
    ) -> Checked<ExprId> {
        let target = self.expression(target)?;
        let scalar = match self.program[target].ty.numeric() {
            Some(numeric) if numeric.scalar != Scalar::Bool => numeric.scalar,
            None if matches!(self.program[target].ty, Type::Reference(..)) => Scalar::Int,
            _ => {
                let ty = self.spell_type_of(target);
                return self.fail(span, format!("`{op}{op}` cannot be applied to a `{ty}`"));
            }
        };
        self.write_to(target)?;
        let one = self.literal(scalar, scalar.encode_integer(1), span);
        self.update(target, op, one, postfix, span)
    }

    fn update(
        &mut self,
        target: ExprId,
        op: BinaryOp,
        value: ExprId,
        yields_previous: bool,
        span: Span,
    ) -> Checked<ExprId> {
        let ty = self.type_of(target);
        let (value, result) =
            if let (BinaryOp::Add | BinaryOp::Sub, &Type::Reference(id, _)) = (op, &ty) {
                (self.bytes_of_blocks(id, value, span)?, ty)
            } else if let Some((matrix, other)) = self.matrix_operands(op, target, value) {
                (other, self.type_of(matrix))
            } else {
                let previous = self.previous_value(target);
                let (_, value, result) = self.binary_operands(op, previous, value, span)?;
                (value, result)
            };
        if result != self.program[target].ty {
            let result = spell(&result);
            let ty = self.spell_type_of(target);
            let message =
                format!("`{op}=` gives a `{result}` here, which cannot be stored in a `{ty}`");
            return self.fail(span, message);
        }
        Ok(self.node(ExprKind::Update { op, yields_previous }, vec![target, value], result, span))
    }

    /// What an update reads. glslang lets it read even what is `writeonly`, and shaders for Vulkan
    /// rely on that, so there a copy without the qualifier stands in.
    fn previous_value(&mut self, target: ExprId) -> ExprId {
        if !self.language.is_vulkan() || !self.memory_qualifiers(target).contains(Memory::WRITEONLY)
        {
            return target;
        }
        let span = self.program[target].span;
        self.report.warning(span, "this is `writeonly`, but the operator reads it too");
        self.node(ExprKind::Sequence, vec![target], self.type_of(target), span)
    }

    /// Checks that `target` can be assigned to, and notes that it is.
    pub(super) fn write_to(&mut self, target: ExprId) -> Checked<()> {
        let root = self.program.root_variable(target);
        let variable = root.map(|id| &self.program[id]);
        if let Some(reason) = self.why_unwritable(target, variable) {
            let name = match variable {
                Some(block) if block.name.is_empty() => format!("`{}`", block.link_name()),
                Some(variable) => format!("`{}`", variable.name),
                None => "this".to_owned(),
            };
            let message = format!("{name} cannot be changed: {reason}");
            return self.fail(self.program[target].span, message);
        }
        if let Some(id) = root {
            self.program[id].is_written = true;
        }
        Ok(())
    }

    /// `variable` is the one that `target` lies in.
    fn why_unwritable(&self, target: ExprId, variable: Option<&Variable>) -> Option<&'static str> {
        let path = || self.program.access_path(target);
        let is_mesh = self.stage == core_pipeline::Stage::Mesh;
        let ty = &self.program[target].ty;
        Some(match variable {
            None if !path().any(|step| matches!(step.kind, ExprKind::Dereference)) => {
                "it is not a variable"
            }
            Some(variable) if variable.qualifiers.is_const => "it is `const`",
            Some(variable) if variable.storage == Storage::Input => "it is an input",
            Some(variable) if variable.storage == Storage::Uniform => "it is a uniform",
            _ if ty.contains(Contents::RAY_QUERY) => "it is or contains a ray query",
            // A structure with a query in it is passed as itself, so the caller would see the change.
            Some(variable)
                if variable.ty.contains(Contents::RAY_QUERY)
                    && variable.storage == Storage::Parameter =>
            {
                "it is part of a parameter that contains a ray query"
            }
            Some(variable) if super::variable::is_handle(&variable.ty) => {
                "it is or contains a sampler, an image or a counter"
            }
            Some(variable) if variable.storage == Storage::Payload && is_mesh => {
                "only the task shader writes the payload"
            }
            Some(variable) if variable.per_vertex && !is_mesh && !self.is_own_vertex(target) => {
                "an invocation may only write element `gl_InvocationID` of it"
            }
            _ if self.memory_qualifiers(target).contains(Memory::READONLY) => "it is `readonly`",
            _ if path().any(repeats_component) => "the swizzle names a component twice",
            _ if ty.block().is_some() || ty.contains(Contents::UNSIZED) => {
                "it has no size as a whole"
            }
            _ => return None,
        })
    }

    /// Whether the index nearest to the variable is `gl_InvocationID`.
    fn is_own_vertex(&self, target: ExprId) -> bool {
        let is_index = |step: &&Expr| matches!(step.kind, ExprKind::Index);
        let Some(element) = self.program.access_path(target).filter(is_index).last() else {
            return false;
        };
        let ExprKind::Variable(index) = self.program[element.operands[1]].kind else {
            return false;
        };
        self.program[index].is_builtin(BuiltIn::InvocationId)
    }

    /// The memory qualifiers of the variable and of the block member that `expr` lies in.
    pub(super) fn memory_qualifiers(&self, expr: ExprId) -> Memory {
        let mut memory = Memory::empty();
        for step in self.program.access_path(expr) {
            // Those of a variable that holds references are about what they point to.
            if matches!(step.kind, ExprKind::Variable(_)) && step.ty.holds_references() {
                continue;
            }
            if let Some(qualifiers) = self.program.own_qualifiers(step) {
                memory |= qualifiers.memory;
            }
        }
        memory
    }
}
