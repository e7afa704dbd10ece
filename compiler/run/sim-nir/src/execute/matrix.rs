//! The step in which a whole wave multiplies matrices.

use sim::matrix;

use super::{Register, Wave};
use crate::bytecode::{MatrixStep, Reg};

impl Wave {
    pub(super) fn multiply_matrices(&mut self, step: &MatrixStep) {
        // The elements of a lane that takes no part are undefined.
        let read = |&register: &Reg| matrix::Register {
            values: self[register].values,
            poison: self[register].poison | !self.exec,
        };
        let [a, b, c]: [Vec<_>; 3] =
            step.operands.each_ref().map(|registers| registers.iter().map(read).collect());
        let result = matrix::multiply(step.product, [&a, &b, &c]);
        for (&dst, matrix::Register { values, poison }) in step.dst.iter().zip(result) {
            self[dst] = Register { values, poison };
        }
    }
}
