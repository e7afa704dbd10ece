//! `GL_KHR_cooperative_matrix`: the type `coopmat`, its constructors, operators and functions.
//! They take matrices of any size, so no table of signatures could list them.

use core_source::Span;
use hir::{
    BinaryOp, CooperativeMatrix, ExprId, ExprKind, Intrinsic, MatrixOp, Mode, Scalar, Signature,
    Storage, Type,
};
use rspirv::spirv::{CooperativeMatrixOperands, CooperativeMatrixUse};

use super::{Checked, Checker};
use crate::gate::COOPERATIVE_MATRICES;
use crate::syntax::ast::{MatrixParameters, Name};
use crate::type_names::spell;

pub const FUNCTIONS: [&str; 3] = ["coopMatLoad", "coopMatStore", "coopMatMulAdd"];

impl Checker<'_> {
    /// `coopmat<element, scope, rows, columns, use>`
    pub(super) fn matrix_type(&mut self, written: &MatrixParameters) -> Checked<Type> {
        let [scope, rows, columns, usage] = &written.numbers;
        let element = self.resolve_type(&written.element).as_scalar();
        let Some(element) = element.filter(|&element| element != Scalar::Bool) else {
            return self.fail(written.element.span, "a matrix's elements must be single numbers");
        };
        let scope = self.expression(scope)?;
        let scope = self.scope(scope)?;
        let rows = self.size(rows, "the number of rows")?;
        let columns = self.size(columns, "the number of columns")?;
        let number = self.expression(usage)?;
        let Some(usage) = CooperativeMatrixUse::from_u32(self.fixed_number(number)?) else {
            return self.fail(usage.span, "this must be one of the `gl_MatrixUse` constants");
        };
        // SPIR-V allows them in no other model.
        self.program.uses_memory_model = true;
        Ok(Type::CooperativeMatrix(CooperativeMatrix { element, scope, rows, columns, usage }))
    }

    pub(super) fn matrix_node(
        &mut self,
        op: MatrixOp,
        arguments: Vec<ExprId>,
        result: Type,
        span: Span,
    ) -> ExprId {
        let parameters = arguments.iter().map(|&it| (self.type_of(it), Mode::In)).collect();
        let signature = Signature { result: result.clone(), parameters };
        let kind = ExprKind::Intrinsic(Intrinsic::Matrix(op), signature.into());
        self.node(kind, arguments, result, span)
    }

    /// From one number for every element, or from a matrix whose elements have another type.
    pub(super) fn construct_matrix(
        &mut self,
        matrix: CooperativeMatrix,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<ExprId> {
        let ty = Type::CooperativeMatrix(matrix);
        if let [only] = *arguments {
            self.whole_value(only)?;
            match self.type_of(only) {
                Type::CooperativeMatrix(from) if from.converts_to(matrix) => {
                    return Ok(self.matrix_node(MatrixOp::Convert, vec![only], ty, span));
                }
                from if from.as_scalar().is_some() => {
                    let element = self.with_scalar(only, matrix.element);
                    return Ok(self.matrix_node(MatrixOp::Fill, vec![element], ty, span));
                }
                _ => {}
            }
        }
        let message = format!(
            "a `{}` is made from one number, or from a matrix of the same size and use",
            spell(&ty)
        );
        self.fail(span, message)
    }

    /// The operands of `left op right` with the matrix first, if they are two matrices of one type,
    /// or a matrix and a factor for all its elements.
    pub(super) fn matrix_operands(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Option<(ExprId, ExprId)> {
        use BinaryOp::{Add, Div, Mul, Sub};
        let (matrix, ordered) = match (&self.program[left].ty, &self.program[right].ty) {
            (&Type::CooperativeMatrix(matrix), _) => (matrix, [left, right]),
            (_, &Type::CooperativeMatrix(matrix)) => (matrix, [right, left]),
            _ => return None,
        };
        let [first, second] = ordered;
        let other = self.type_of(second);
        if other == Type::CooperativeMatrix(matrix) {
            return matches!(op, Add | Sub | Mul | Div).then_some((first, second));
        }
        let scales = op == Mul && self.converts(&other, &matrix.element.into());
        scales.then(|| (first, self.with_scalar(second, matrix.element)))
    }

    /// A call of one of [`FUNCTIONS`].
    pub(super) fn matrix_call(
        &mut self,
        name: &Name,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<ExprId> {
        self.require(COOPERATIVE_MATRICES, name.span, &format!("`{}`", name.text));
        match (&*name.text, arguments) {
            ("coopMatLoad", &[matrix, array, element, stride, order]) => {
                self.write_to(matrix)?;
                self.move_matrix(MatrixOp::Load, [matrix, array, element, stride, order], span)
            }
            ("coopMatStore", &[matrix, array, element, stride, order]) => {
                self.move_matrix(MatrixOp::Store, [matrix, array, element, stride, order], span)
            }
            ("coopMatMulAdd", &[a, b, c]) => self.multiply_add([a, b, c], None, span),
            ("coopMatMulAdd", &[a, b, c, flags]) => self.multiply_add([a, b, c], Some(flags), span),
            ("coopMatMulAdd", _) => self.fail(span, "`coopMatMulAdd` takes three matrices"),
            (name, _) => {
                let message =
                    format!("`{name}` takes a matrix, an array, an index, a stride and a layout");
                self.fail(span, message)
            }
        }
    }

    fn expect_matrix(&mut self, expr: ExprId) -> Checked<CooperativeMatrix> {
        if let Type::CooperativeMatrix(matrix) = self.program[expr].ty {
            return Ok(matrix);
        }
        let message =
            format!("this must be a `coopmat`, but it is a `{}`", self.spell_type_of(expr));
        self.fail(self.program[expr].span, message)
    }

    fn move_matrix(&mut self, op: MatrixOp, arguments: [ExprId; 5], span: Span) -> Checked<ExprId> {
        let [matrix, array, index, stride, order] = arguments;
        self.expect_matrix(matrix)?;
        let ty = self.type_of(array);
        let holds_numbers = ty.is_array()
            && ty.part(0).as_scalar_or_vector().is_some_and(|it| it.scalar != Scalar::Bool);
        let is_in_memory = match self.program.root_variable(array) {
            Some(id) => matches!(self.program[id].storage, Storage::Buffer | Storage::Shared),
            None => {
                self.program.access_path(array).any(|it| matches!(it.kind, ExprKind::Dereference))
            }
        };
        if !holds_numbers || !is_in_memory {
            let message = "this must be an array of numbers or vectors, in a buffer or `shared`";
            return self.fail(self.program[array].span, message);
        }
        let first = self.element(array, index, self.program[array].span)?;
        if op == MatrixOp::Store {
            self.write_to(first)?
        } else {
            self.whole_value(first)?
        }
        let stride = self.coerce(stride, &Type::UINT)?;
        let order = self.coerce(order, &Type::INT)?;
        if !matches!(self.program[order].integer(), Some(0 | 1)) {
            let message = "this must be one of the `gl_CooperativeMatrixLayout` constants";
            return self.fail(self.program[order].span, message);
        }
        Ok(self.matrix_node(op, vec![matrix, first, stride, order], Type::Void, span))
    }

    fn multiply_add(
        &mut self,
        operands: [ExprId; 3],
        flags: Option<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let a = self.expect_matrix(operands[0])?;
        let b = self.expect_matrix(operands[1])?;
        let c = self.expect_matrix(operands[2])?;
        if let Err(message) = CooperativeMatrix::check_product([a, b, c]) {
            return self.fail(span, message);
        }
        let mut saturates = false;
        if let Some(flags) = flags {
            let number = self.fixed_number(flags)?;
            saturates = number == CooperativeMatrixOperands::SATURATING_ACCUMULATION_KHR.bits();
            if number != 0 && !saturates {
                let message = "this must be 0 or `gl_MatrixOperandsSaturatingAccumulation`";
                return self.fail(self.program[flags].span, message);
            }
        }
        let result = Type::CooperativeMatrix(c);
        Ok(self.matrix_node(MatrixOp::MultiplyAdd { saturates }, operands.into(), result, span))
    }
}
