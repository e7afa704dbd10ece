//! The product of cooperative matrices, and the accesses that load and store their elements.

use core_pipeline::chips::gcn::{MatrixProduct, MatrixRole};
use nir::{AluOp, Indices, Instr};

use super::Translator;
use super::intrinsic::named;
use crate::bytecode::{MatrixStep, Place, Scalar, Step};

impl Translator<'_> {
    pub(super) fn matrix_product(&mut self, product: MatrixProduct, instr: &Instr) -> Vec<Scalar> {
        // Each operand comes as two sources.
        let operands = MatrixRole::ALL.map(|role| {
            let halves = &instr.srcs[2 * role as usize..][..2];
            let registers = halves.iter().flat_map(|&half| self.scalars(half));
            let count = product.layout(role).registers();
            registers.take(count.into()).map(|scalar| scalar.low).collect()
        });
        let dst: Vec<_> = (0..instr.shape.components).map(|_| self.register()).collect();
        let result = dst.iter().map(|&register| register.into()).collect();
        self.emit(Step::Matrix(Box::new(MatrixStep { product, operands, dst })));
        result
    }

    /// `load_deref_offset` and `store_deref_offset`, which move one scalar.
    pub(super) fn access_at_offset(
        &mut self,
        indices: &Indices,
        instr: &Instr,
    ) -> sim::Result<Vec<Scalar>> {
        let start = self.pointer(instr.srcs[0])?.place;
        let further = self.word(instr.srcs[instr.srcs.len() - 1]);
        let offset = self.alu(AluOp::Iadd, &[start.offset, further]);
        let place = Place { offset, ..start }.advanced(indices.base);
        let Some(value) = named(instr, "value") else {
            return Ok(vec![self.load(place, instr.shape.bytes())]);
        };
        let bytes = self.function.shape(value).bytes();
        self.store(place, bytes, self.word(value).into());
        Ok(Vec::new())
    }
}
