//! What is left of ray queries once NIR has lowered them: the address of an acceleration structure,
//! and the test of a ray against one of its nodes.

use aco::{Opcode, Operand};
use gcn_isa::descriptor::bvh;
use gcn_isa::{Dim, Image};

use super::images::image_instruction;
use super::{Call, Selected, Selector};
use crate::abi::DescriptorPart;
use crate::emit::Dwords;

const RESULT_DWORDS: usize = 4;

impl Selector<'_> {
    pub(super) fn load_acceleration_structure(&mut self, call: Call) -> Selected {
        // Each lane may walk a structure of its own, whether or not the shader says so.
        let element = self.element(call.src("element"), true);
        self.with_uniform([element], |this, [index]| {
            let binding = call.indices.binding_ref();
            let address = this.descriptor(binding, index, DescriptorPart::Address)?;
            Ok(this.e.split(address))
        })
    }

    pub(super) fn ray_test(&mut self, call: Call) -> Dwords {
        // A descriptor must be the same in all lanes, but their rays may be in different trees. So
        // one descriptor covers all of memory, and each lane names its node by a 64-bit pointer.
        let descriptor = self.e.join(&bvh::all_of_memory().map(Operand::c32));
        let mut address = Vec::new();
        for &src in &call.instr.srcs {
            let dwords = self.operands(src);
            if bvh::names_dwords_apart(self.e.chip()) {
                address.extend(dwords);
            } else {
                address.push(self.e.join_in_vgprs(&dwords));
            }
        }
        let fields = Image { dmask: 0xf, dim: Dim::D1, unorm: true, ..Image::default() };
        let leading = [descriptor, Operand::OFF, Operand::OFF];
        let instr = image_instruction(Opcode::image_bvh64_intersect_ray, leading, &address, fields);
        self.e.results_of(instr, RESULT_DWORDS)
    }
}
