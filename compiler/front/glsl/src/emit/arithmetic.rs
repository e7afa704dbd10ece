//! Operators, conversions and constructors on values.

use rspirv::spirv::{Op, Word};

use super::Emitter;
use crate::fold::is_matrix_product;
use crate::scalar::{Class, Scalar};
use crate::syntax::ast::BinaryOp::{self, *};
use crate::syntax::ast::UnaryOp;
use crate::types::{Numeric, Type};

pub fn unary_opcode(op: UnaryOp, scalar: Scalar) -> Op {
    match op {
        UnaryOp::Plus => Op::CopyObject,
        UnaryOp::Negate if scalar.is_float() => Op::FNegate,
        UnaryOp::Negate => Op::SNegate,
        UnaryOp::Not => Op::LogicalNot,
        UnaryOp::BitNot => Op::Not,
    }
}

pub fn binary_opcode(op: BinaryOp, scalar: Scalar) -> Op {
    let [signed, unsigned, float] = match op {
        Equal if scalar == Scalar::Bool => [Op::LogicalEqual; 3],
        NotEqual | Xor if scalar == Scalar::Bool => [Op::LogicalNotEqual; 3],
        Or => [Op::LogicalOr; 3],
        And => [Op::LogicalAnd; 3],
        BitOr => [Op::BitwiseOr; 3],
        BitXor | Xor => [Op::BitwiseXor; 3],
        BitAnd => [Op::BitwiseAnd; 3],
        Shl => [Op::ShiftLeftLogical; 3],
        Shr => [Op::ShiftRightArithmetic, Op::ShiftRightLogical, Op::ShiftRightLogical],
        Equal => [Op::IEqual, Op::IEqual, Op::FOrdEqual],
        NotEqual => [Op::INotEqual, Op::INotEqual, Op::FUnordNotEqual],
        Less => [Op::SLessThan, Op::ULessThan, Op::FOrdLessThan],
        Greater => [Op::SGreaterThan, Op::UGreaterThan, Op::FOrdGreaterThan],
        LessEqual => [Op::SLessThanEqual, Op::ULessThanEqual, Op::FOrdLessThanEqual],
        GreaterEqual => [Op::SGreaterThanEqual, Op::UGreaterThanEqual, Op::FOrdGreaterThanEqual],
        Add => [Op::IAdd, Op::IAdd, Op::FAdd],
        Sub => [Op::ISub, Op::ISub, Op::FSub],
        Mul => [Op::IMul, Op::IMul, Op::FMul],
        Div => [Op::SDiv, Op::UDiv, Op::FDiv],
        Rem => [Op::SRem, Op::UMod, Op::FMod],
    };
    match scalar.class() {
        Class::Signed => signed,
        Class::Float => float,
        Class::Unsigned | Class::Bool => unsigned,
    }
}

/// A value with its shape.
pub type Shaped = (Word, Numeric);

impl Emitter<'_> {
    pub(super) fn splat(&mut self, scalar: Word, vector: Numeric) -> Word {
        if vector.is_scalar() {
            scalar
        } else {
            self.op(Op::CompositeConstruct, &vector.into(), &vec![scalar; vector.count()])
        }
    }

    /// Builds a matrix from what `make` gives for each column's index.
    fn by_columns(&mut self, matrix: Numeric, mut make: impl FnMut(&mut Self, u8) -> Word) -> Word {
        let columns: Vec<Word> = (0..matrix.columns).map(|column| make(self, column)).collect();
        self.op(Op::CompositeConstruct, &matrix.into(), &columns)
    }

    /// One column of a matrix; a scalar stands for every column.
    fn column(&mut self, (value, shape): Shaped, index: u8) -> Shaped {
        if shape.is_matrix() {
            (self.extract(value, &shape.into(), index.into()), shape.column())
        } else {
            (value, shape)
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Shaped) -> Word {
        match operand {
            (value, _) if op == UnaryOp::Plus => value,
            (_, matrix) if matrix.is_matrix() => self.by_columns(matrix, |emitter, index| {
                let column = emitter.column(operand, index);
                emitter.unary(op, column)
            }),
            (value, shape) => self.op(unary_opcode(op, shape.scalar), &shape.into(), &[value]),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Shaped, b: Shaped, result: Numeric) -> Word {
        let (opcode, operands) = match (a.1.is_matrix(), b.1.is_matrix()) {
            _ if op != Mul || !result.scalar.is_float() => {
                return self.componentwise(op, a, b, result);
            }
            (true, true) => (Op::MatrixTimesMatrix, [a.0, b.0]),
            (true, _) if is_matrix_product(a.1, b.1) => (Op::MatrixTimesVector, [a.0, b.0]),
            (_, true) if is_matrix_product(a.1, b.1) => (Op::VectorTimesMatrix, [a.0, b.0]),
            _ if a.1 == b.1 => return self.componentwise(op, a, b, result),
            _ => (
                if result.is_matrix() { Op::MatrixTimesScalar } else { Op::VectorTimesScalar },
                if a.1.is_scalar() { [b.0, a.0] } else { [a.0, b.0] },
            ),
        };
        self.op(opcode, &result.into(), &operands)
    }

    pub(super) fn componentwise(
        &mut self,
        op: BinaryOp,
        a: Shaped,
        b: Shaped,
        result: Numeric,
    ) -> Word {
        if result.is_matrix() {
            return self.by_columns(result, |emitter, index| {
                let (a, b) = (emitter.column(a, index), emitter.column(b, index));
                emitter.componentwise(op, a, b, result.column())
            });
        }
        let operands = [a, b].map(|(value, shape)| {
            if shape.is_scalar() {
                self.splat(value, result.with_scalar(shape.scalar))
            } else {
                value
            }
        });
        self.op(binary_opcode(op, a.1.scalar), &result.into(), &operands)
    }

    /// `==` or `!=` on whole values of any type.
    pub(super) fn compare(&mut self, op: BinaryOp, a: Word, b: Word, ty: &Type) -> Word {
        let (reduce, join) =
            if op == Equal { (Op::All, Op::LogicalAnd) } else { (Op::Any, Op::LogicalOr) };
        if let Some(vector) = ty.numeric().filter(|numeric| !numeric.is_matrix()) {
            let each = self.op(
                binary_opcode(op, vector.scalar),
                &vector.with_scalar(Scalar::Bool).into(),
                &[a, b],
            );
            return if vector.is_scalar() { each } else { self.op(reduce, &Type::BOOL, &[each]) };
        }
        let mut all = None;
        for index in 0..ty.part_count().unwrap_or(0) {
            if self.is_exhausted() {
                break;
            }
            let (a, b) = (self.extract(a, ty, index), self.extract(b, ty, index));
            let part = self.compare(op, a, b, &ty.part(index));
            all = Some(all.map_or(part, |all| self.op(join, &Type::BOOL, &[all, part])));
        }
        all.unwrap_or(a)
    }

    pub(super) fn convert(&mut self, value: Word, from: Numeric, scalar: Scalar) -> Word {
        let to = from.with_scalar(scalar);
        let op = match (from.scalar.class(), scalar.class()) {
            _ if from == to => return value,
            _ if from.is_matrix() => {
                return self.by_columns(to, |emitter, index| {
                    let (column, shape) = emitter.column((value, from), index);
                    emitter.convert(column, shape, scalar)
                });
            }
            (_, Class::Bool) => {
                let zero = self.filled(from, 0);
                return self.op(binary_opcode(NotEqual, from.scalar), &to.into(), &[value, zero]);
            }
            (Class::Bool, _) => {
                let operands = [value, self.filled(to, 1), self.filled(to, 0)];
                return self.op(Op::Select, &to.into(), &operands);
            }
            (Class::Float, Class::Float) => Op::FConvert,
            (Class::Float, Class::Signed) => Op::ConvertFToS,
            (Class::Float, _) => Op::ConvertFToU,
            (Class::Signed, Class::Float) => Op::ConvertSToF,
            (_, Class::Float) => Op::ConvertUToF,
            _ if from.scalar.bits() == scalar.bits() => Op::Bitcast,
            (Class::Signed, Class::Signed) => Op::SConvert,
            (Class::Unsigned, Class::Unsigned) => Op::UConvert,
            // The width changes by the source's sign; then the sign changes.
            (class, _) => {
                let resized = self.convert(value, from, scalar.with_class(class));
                return self.op(Op::Bitcast, &to.into(), &[resized]);
            }
        };
        self.op(op, &to.into(), &[value])
    }

    /// A numeric constructor. A matrix argument may still have another scalar type.
    pub(super) fn construct(&mut self, arguments: &[Shaped], result: Numeric) -> Word {
        match *arguments {
            [(value, shape)] if shape == result => value,
            [(value, shape)] if shape.is_scalar() && !result.is_matrix() => {
                self.splat(value, result)
            }
            [(value, shape)] if !shape.is_matrix() && !result.is_matrix() => {
                self.shuffle(value, shape, &[0, 1, 2, 3][..result.count()])
            }
            [only] if result.is_matrix() && (only.1.is_scalar() || only.1.is_matrix()) => {
                self.resize_matrix(only, result)
            }
            _ if arguments.iter().all(|it| it.1 == result.column())
                || fills_vector(arguments, result) =>
            {
                self.op(
                    Op::CompositeConstruct,
                    &result.into(),
                    &arguments.iter().map(|it| it.0).collect::<Vec<_>>(),
                )
            }
            _ => {
                let scalars: Vec<Word> = arguments
                    .iter()
                    .flat_map(|&argument| self.scalars(argument, result.scalar))
                    .collect();
                let rows = usize::from(result.rows);
                let column = |emitter: &mut Self, index: u8| {
                    emitter.op(
                        Op::CompositeConstruct,
                        &result.column().into(),
                        &scalars[usize::from(index) * rows..][..rows],
                    )
                };
                match result.is_matrix() {
                    true => self.by_columns(result, column),
                    false if result.is_scalar() => scalars[0],
                    false => column(self, 0),
                }
            }
        }
    }

    fn scalars(&mut self, argument: Shaped, scalar: Scalar) -> Vec<Word> {
        let mut scalars = Vec::new();
        for index in 0..argument.1.columns {
            let (column, shape) = self.column(argument, index);
            let column = self.convert(column, shape, scalar);
            scalars.extend(
                (0..shape.rows).map(|row| self.shuffle(column, shape.with_scalar(scalar), &[row])),
            );
        }
        scalars
    }

    /// A matrix with a scalar on its diagonal, or with another matrix laid over the identity.
    fn resize_matrix(&mut self, source: Shaped, result: Numeric) -> Word {
        let (shape, cells) = (source.1, self.scalars(source, result.scalar));
        let [zero, one] = [0, 1].map(|value| self.filled(Numeric::vector(result.scalar, 1), value));
        let cell = |column: u8, row: u8| match shape.is_scalar() {
            false if column < shape.columns && row < shape.rows => {
                cells[usize::from(column * shape.rows + row)]
            }
            _ if column != row => zero,
            true => cells[0],
            false => one,
        };
        self.by_columns(result, |emitter, column| {
            emitter.op(
                Op::CompositeConstruct,
                &result.column().into(),
                &(0..result.rows).map(|row| cell(column, row)).collect::<Vec<_>>(),
            )
        })
    }
}

/// Whether scalars and vectors give exactly the components of a vector.
fn fills_vector(arguments: &[Shaped], result: Numeric) -> bool {
    !result.is_matrix()
        && arguments.iter().all(|it| !it.1.is_matrix())
        && arguments.iter().map(|it| it.1.count()).sum::<usize>() == result.count()
}
