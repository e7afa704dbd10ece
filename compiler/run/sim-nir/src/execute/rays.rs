//! The steps of ray queries. The geometry is left to `sim`.

use sim::Resources;

use super::{Machine, Register};
use crate::bytecode::{DescriptorRef, RayTest, Scalar};

impl Machine<'_, '_> {
    pub(super) fn buffer_address(&mut self, dst: Scalar, buffer: DescriptorRef) {
        let address = |lane| Resources::address_of(self.descriptor(buffer, lane).buffer);
        let addresses = std::array::from_fn(address);
        let poison = self.wave[buffer.element].poison;
        self.wave.set_wide(dst, &addresses, poison);
    }

    pub(super) fn ray_test(&mut self, step: &RayTest) {
        let poison = self.wave.poison_of(&step.srcs);
        let rays = step.srcs.map(|register| &self.wave[register].values);
        let results = self.env.context.test_rays(self.wave.exec & !poison, rays);
        for (register, values) in step.dst.into_iter().zip(results) {
            self.wave[register] = Register { values, poison };
        }
    }
}
