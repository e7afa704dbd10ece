//! What is left of ray queries once they are lowered: the address of an acceleration structure, and
//! the test of a ray against one of its nodes.

use nir::Instr;
use sim::rays::RAY_WORDS;

use super::Translator;
use crate::bytecode::*;

impl Translator<'_> {
    pub(super) fn structure_address(&mut self, buffer: DescriptorRef) -> Vec<Scalar> {
        let dst = self.new_scalar(64);
        self.emit(Step::BufferAddress { dst, buffer });
        vec![dst]
    }

    pub(super) fn ray_test(&mut self, instr: &Instr) -> Vec<Scalar> {
        let pointer = self.scalars(instr.srcs[0])[0];
        let floats = instr.srcs[1..].iter().flat_map(|&src| self.scalars(src));
        let mut words = [pointer.low, pointer.high].into_iter().chain(floats.map(|it| it.low));
        let srcs = [(); RAY_WORDS].map(|()| words.next().unwrap_or(UNDEFINED));
        let dst = [(); 4].map(|()| self.register());
        self.emit(Step::RayTest(Box::new(RayTest { dst, srcs })));
        dst.map(Scalar::from).into()
    }
}
