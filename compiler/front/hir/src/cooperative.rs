//! Cooperative matrices, whose elements are spread over the invocations of a scope.

use rspirv::spirv::{CooperativeMatrixUse, Scope};

use crate::operator::BinaryOp;
use crate::scalar::Scalar;
use crate::types::Length;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CooperativeMatrix {
    pub element: Scalar,
    pub scope: Scope,
    pub rows: Length,
    pub columns: Length,
    /// What it is in `A × B + C`.
    pub usage: CooperativeMatrixUse,
}

/// What a built-in function, an operator or a constructor does with cooperative matrices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MatrixOp {
    /// Both take the matrix, an element of an array in memory, the stride and the order.
    Load,
    Store,
    /// `A × B + C`, with or without saturation.
    MultiplyAdd {
        saturates: bool,
    },
    /// Element by element. A product may also have a scalar on its right.
    Arithmetic(BinaryOp),
    Negate,
    /// Changes the type of the elements.
    Convert,
    /// Makes a matrix with a scalar in every element.
    Fill,
    /// How many elements each invocation has.
    Length,
}
