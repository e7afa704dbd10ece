//! Operators and conversions on values.
//!
//! Apart from its products, SPIR-V has no arithmetic on matrices, so they are worked on column by
//! column. It also wants both operands of one shape, so a scalar beside a vector is copied into
//! every component first.

use rspirv::spirv::{Op, Word};

use super::Lowering;
use super::opcode::{binary_opcode, conversion_opcode, unary_opcode};
use crate::{BinaryOp, Class, Numeric, Scalar, Type, UnaryOp};

/// A numeric value with its shape.
#[derive(Clone, Copy)]
pub struct Shaped {
    pub id: Word,
    pub shape: Numeric,
}

impl Shaped {
    pub fn new(id: Word, shape: Numeric) -> Shaped {
        Shaped { id, shape }
    }
}

impl Lowering<'_> {
    /// A vector with `scalar` in every component.
    pub(super) fn splat(&mut self, scalar: Word, vector: Numeric) -> Word {
        if vector.is_scalar() {
            return scalar;
        }
        self.op(Op::CompositeConstruct, &vector.into(), &vec![scalar; vector.count()])
    }

    /// Builds a matrix from what `make` gives for each column's index.
    pub(super) fn by_columns(
        &mut self,
        matrix: Numeric,
        mut make: impl FnMut(&mut Self, u8) -> Word,
    ) -> Word {
        let columns: Vec<Word> = (0..matrix.columns).map(|index| make(self, index)).collect();
        self.op(Op::CompositeConstruct, &matrix.into(), &columns)
    }

    /// One column of a matrix. Any other value stands for every column.
    pub(super) fn column(&mut self, value: Shaped, index: u8) -> Shaped {
        if !value.shape.is_matrix() {
            return value;
        }
        let column = self.extract(value.id, &value.shape.into(), index.into());
        Shaped::new(column, value.shape.column())
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Shaped) -> Word {
        let Shaped { id, shape } = operand;
        if op == UnaryOp::Plus {
            return id;
        }
        if shape.is_matrix() {
            return self.by_columns(shape, |lowering, index| {
                let column = lowering.column(operand, index);
                lowering.unary(op, column)
            });
        }
        self.op(unary_opcode(op, shape.scalar), &shape.into(), &[id])
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Shaped, b: Shaped, result: Numeric) -> Word {
        let is_float_product = op == BinaryOp::Mul && result.scalar.is_float();
        if is_float_product && a.shape.has_matrix_product_with(b.shape) {
            let opcode = match (a.shape.is_matrix(), b.shape.is_matrix()) {
                (true, true) => Op::MatrixTimesMatrix,
                (true, false) => Op::MatrixTimesVector,
                (false, _) => Op::VectorTimesMatrix,
            };
            return self.op(opcode, &result.into(), &[a.id, b.id]);
        }
        if is_float_product && a.shape != b.shape {
            let opcode =
                if result.is_matrix() { Op::MatrixTimesScalar } else { Op::VectorTimesScalar };
            let scalar_last = if a.shape.is_scalar() { [b.id, a.id] } else { [a.id, b.id] };
            return self.op(opcode, &result.into(), &scalar_last);
        }
        self.componentwise(op, a, b, result)
    }

    pub(super) fn componentwise(
        &mut self,
        op: BinaryOp,
        a: Shaped,
        b: Shaped,
        result: Numeric,
    ) -> Word {
        if result.is_matrix() {
            return self.by_columns(result, |lowering, index| {
                let a = lowering.column(a, index);
                let b = lowering.column(b, index);
                lowering.componentwise(op, a, b, result.column())
            });
        }
        let operands = [a, b].map(|Shaped { id, shape }| {
            if shape.is_scalar() { self.splat(id, result.with_scalar(shape.scalar)) } else { id }
        });
        self.op(binary_opcode(op, a.shape.scalar), &result.into(), &operands)
    }

    /// `==` or `!=` on whole values of any type: equal if all parts are, unequal if any part is.
    pub(super) fn compare(&mut self, op: BinaryOp, a: Word, b: Word, ty: &Type) -> Word {
        let is_equal = op == BinaryOp::Equal;
        if let Some(vector) = ty.as_scalar_or_vector() {
            let booleans = Type::from(vector.with_scalar(Scalar::Bool));
            let each = self.op(binary_opcode(op, vector.scalar), &booleans, &[a, b]);
            if vector.is_scalar() {
                return each;
            }
            let reduce = if is_equal { Op::All } else { Op::Any };
            return self.op(reduce, &Type::BOOL, &[each]);
        }
        let join = if is_equal { Op::LogicalAnd } else { Op::LogicalOr };
        let mut so_far = None;
        for index in 0..ty.part_count().unwrap_or(0) {
            if self.must_stop() {
                break;
            }
            let part_of_a = self.extract(a, ty, index);
            let part_of_b = self.extract(b, ty, index);
            let part = self.compare(op, part_of_a, part_of_b, &ty.part(index));
            so_far = Some(match so_far {
                Some(earlier) => self.op(join, &Type::BOOL, &[earlier, part]),
                None => part,
            });
        }
        so_far.unwrap_or(a)
    }

    /// Converts each component of `value`, whose shape is `from`, to `scalar`.
    pub(super) fn convert(&mut self, value: Word, from: Numeric, scalar: Scalar) -> Word {
        let to = from.with_scalar(scalar);
        if from == to {
            return value;
        }
        if from.is_matrix() {
            return self.by_columns(to, |lowering, index| {
                let column = lowering.column(Shaped::new(value, from), index);
                lowering.convert(column.id, column.shape, scalar)
            });
        }
        match (from.scalar.class(), scalar.class()) {
            (_, Class::Bool) => {
                let zero = self.filled(from, 0);
                let differs = binary_opcode(BinaryOp::NotEqual, from.scalar);
                self.op(differs, &to.into(), &[value, zero])
            }
            (Class::Bool, _) => {
                let one = self.filled(to, 1);
                let zero = self.filled(to, 0);
                self.op(Op::Select, &to.into(), &[value, one, zero])
            }
            _ => {
                let (op, reached) = conversion_opcode(from.scalar, scalar);
                let reached = from.with_scalar(reached);
                let converted = self.op(op, &reached.into(), &[value]);
                self.convert(converted, reached, scalar)
            }
        }
    }
}
