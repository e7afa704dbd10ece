//! The types and operations of cooperative matrices, and the dot products of integers.

use rspirv::dr::Operand;
use rspirv::spirv::{Capability, CooperativeMatrixOperands, Op, PackedVectorFormat, Word};

use super::expression::shape;
use super::module::ids;
use super::opcode::{binary_opcode, conversion_opcode, unary_opcode};
use super::place::Place;
use super::{Lowering, NO_VALUE};
use crate::{BinaryOp, Class, CooperativeMatrix, ExprId, Length, MatrixOp, Scalar, Type, UnaryOp};

impl Lowering<'_> {
    pub(super) fn matrix_type(&mut self, matrix: CooperativeMatrix) -> Word {
        self.module.require(Capability::CooperativeMatrixKHR);
        let [rows, columns] = [matrix.rows, matrix.columns].map(|side| match side {
            Length::Specialised(_, size) => self.specialised_size(size),
            _ => self.uint(side.known().unwrap_or(0)),
        });
        let element = self.type_id(&matrix.element.into());
        let scope = self.uint(matrix.scope as u32);
        let usage = self.uint(matrix.usage as u32);
        let operands = ids(&[element, scope, rows, columns, usage]);
        self.module.intern(Op::TypeCooperativeMatrixKHR, None, operands)
    }

    pub(super) fn matrix_operation(
        &mut self,
        op: MatrixOp,
        result: &Type,
        arguments: &[ExprId],
    ) -> Word {
        let first = &self.program[arguments[0]].ty;
        match op {
            MatrixOp::Load | MatrixOp::Store => self.move_matrix(op, arguments),
            MatrixOp::MultiplyAdd { saturates } => self.multiply_add(saturates, result, arguments),
            MatrixOp::Arithmetic(op) => {
                let left = self.value(arguments[0]);
                let right = self.value(arguments[1]);
                self.matrix_arithmetic(op, result, [left, right], arguments[1])
            }
            MatrixOp::Negate => {
                let value = self.value(arguments[0]);
                self.op(unary_opcode(UnaryOp::Negate, element_of(result)), result, &[value])
            }
            MatrixOp::Convert => {
                let value = self.value(arguments[0]);
                self.convert_matrix(value, first, element_of(result))
            }
            MatrixOp::Fill => {
                let element = self.value(arguments[0]);
                self.op(Op::CompositeConstruct, result, &[element])
            }
            MatrixOp::Length => {
                let matrix = self.type_id(first);
                let length = self.op(Op::CooperativeMatrixLengthKHR, &Type::UINT, &[matrix]);
                self.op(Op::Bitcast, result, &[length])
            }
        }
    }

    /// `right` is the expression that the second value comes from.
    pub(super) fn matrix_arithmetic(
        &mut self,
        op: BinaryOp,
        matrix: &Type,
        values: [Word; 2],
        right: ExprId,
    ) -> Word {
        let scales = self.program[right].ty != *matrix;
        let opcode =
            if scales { Op::MatrixTimesScalar } else { binary_opcode(op, element_of(matrix)) };
        self.op(opcode, matrix, &values)
    }

    fn convert_matrix(&mut self, mut value: Word, from: &Type, to: Scalar) -> Word {
        let Type::CooperativeMatrix(mut matrix) = *from else { return NO_VALUE };
        while matrix.element != to {
            let (op, element) = conversion_opcode(matrix.element, to);
            matrix.element = element;
            value = self.op(op, &Type::CooperativeMatrix(matrix), &[value]);
        }
        value
    }

    fn move_matrix(&mut self, op: MatrixOp, arguments: &[ExprId]) -> Word {
        let &[matrix, first_element, stride, order] = arguments else { return NO_VALUE };
        let matrix = self.place(matrix);
        let Place::Pointer(memory) = self.place(first_element) else { return NO_VALUE };
        let address = self.address(&memory);
        let stride = self.value(stride);
        // SPIR-V wants a constant, which may be a specialisation constant.
        let order = self.specialised_size(order);
        if op == MatrixOp::Store {
            let value = self.load(&matrix);
            let operands =
                self.access_operands(&[address, value, order, stride], &memory, Op::Store);
            self.effect(Op::CooperativeMatrixStoreKHR, operands);
        } else {
            let ty = self.type_id(&matrix.ty());
            let operands = self.access_operands(&[address, order, stride], &memory, Op::Load);
            let value = self.instruction(Op::CooperativeMatrixLoadKHR, ty, operands);
            self.store(&matrix, value);
        }
        NO_VALUE
    }

    fn multiply_add(&mut self, saturates: bool, result: &Type, arguments: &[ExprId]) -> Word {
        use CooperativeMatrixOperands as Operands;
        let signs = [
            Operands::MATRIX_A_SIGNED_COMPONENTS_KHR,
            Operands::MATRIX_B_SIGNED_COMPONENTS_KHR,
            Operands::MATRIX_C_SIGNED_COMPONENTS_KHR
                | Operands::MATRIX_RESULT_SIGNED_COMPONENTS_KHR,
        ];
        let mut flags = Operands::empty();
        flags.set(Operands::SATURATING_ACCUMULATION_KHR, saturates);
        for (&argument, sign) in arguments.iter().zip(signs) {
            flags.set(sign, element_of(&self.program[argument].ty).class() == Class::Signed);
        }
        let mut operands = ids(&self.values(arguments));
        if !flags.is_empty() {
            operands.push(flags.into());
        }
        let ty = self.type_id(result);
        self.instruction(Op::CooperativeMatrixMulAddKHR, ty, operands)
    }

    /// The arguments' types say which factors are signed, and whether they are packed.
    pub(super) fn integer_dot(&mut self, result: &Type, arguments: &[ExprId]) -> Word {
        let factors = [0, 1].map(|side| shape(&self.program[arguments[side]].ty));
        let mut values = self.values(arguments);
        let are_signed = factors.map(|factor| factor.scalar.class() == Class::Signed);
        let [plain, saturating] = match are_signed {
            [true, true] => [Op::SDot, Op::SDotAccSat],
            [false, false] => [Op::UDot, Op::UDotAccSat],
            _ => [Op::SUDot, Op::SUDotAccSat],
        };
        // Of two that differ, SPIR-V wants the signed factor first.
        if are_signed == [false, true] {
            values.swap(0, 1);
        }
        let mut operands = ids(&values);
        self.module.require(Capability::DotProduct);
        match (factors[0].rows, factors[0].scalar.bits()) {
            (1, _) => {
                self.module.require(Capability::DotProductInput4x8BitPacked);
                operands.push(Operand::from(PackedVectorFormat::PackedVectorFormat4x8Bit));
            }
            (4, 8) => self.module.require(Capability::DotProductInput4x8Bit),
            _ => self.module.require(Capability::DotProductInputAll),
        }
        let ty = self.type_id(result);
        self.instruction(if values.len() == 3 { saturating } else { plain }, ty, operands)
    }
}

fn element_of(matrix: &Type) -> Scalar {
    shape(&matrix.part(0)).scalar
}
