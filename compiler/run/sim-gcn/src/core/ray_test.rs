//! `image_bvh64_intersect_ray`: checks its descriptor, and leaves the geometry to `sim`.

use gcn_isa::Image;
use gcn_isa::descriptor::bvh;
use sim::rays::RAY_WORDS;

use super::{Core, Outcome, not_emulated};
use crate::program::{Op, registers_of};

impl Core<'_, '_> {
    pub(super) fn ray_test(&mut self, op: &Op, image: Image) -> Outcome {
        let words = self.descriptor(op.src(0))?;
        if bvh::TYPE.get(&words) != bvh::TYPE_CODE {
            return Err("its descriptor is not that of an acceleration structure".to_owned());
        }
        if image.a16 || words[..4] != bvh::all_of_memory() {
            return Err(not_emulated());
        }
        let vgprs = &mut self.wave.registers.vgprs;
        let address: Vec<usize> =
            op.instruction.srcs[3..].iter().copied().flat_map(registers_of).collect();
        let address: [usize; RAY_WORDS] = address.try_into().map_err(|_| not_emulated())?;
        let poison = address.iter().fold(0, |poison, &vgpr| poison | vgprs[vgpr].poison);
        let rays = address.map(|vgpr| &vgprs[vgpr].values);
        let results = self.context.test_rays(self.exec & !poison, rays);
        for (vgpr, values) in vgprs[registers_of(op.def(0))].iter_mut().zip(&results) {
            vgpr.merge(values, poison, self.exec);
        }
        Ok(())
    }
}
