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

impl CooperativeMatrix {
    /// Whether the two differ at most in their elements' type.
    pub fn converts_to(self, other: Self) -> bool {
        other == Self { element: other.element, ..self }
    }

    /// Says why `A × B + C` makes no sense, if it does not.
    pub fn check_product([a, b, c]: [Self; 3]) -> Result<(), &'static str> {
        use CooperativeMatrixUse::{MatrixAKHR, MatrixAccumulatorKHR, MatrixBKHR};
        if [a.usage, b.usage, c.usage] != [MatrixAKHR, MatrixBKHR, MatrixAccumulatorKHR] {
            return Err("`coopMatMulAdd` takes an A, a B and an accumulator, in that order");
        }
        let differ = |sides| match sides {
            (Length::Fixed(one), Length::Fixed(other)) => one != other,
            // Sizes that can be specialised are checked once they are known.
            _ => false,
        };
        let shared_sides = [(a.rows, c.rows), (a.columns, b.rows), (b.columns, c.columns)];
        if shared_sides.into_iter().any(differ) || a.scope != c.scope || b.scope != c.scope {
            return Err("the matrices must be M by K, K by N and M by N, and have one scope");
        }
        Ok(())
    }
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
