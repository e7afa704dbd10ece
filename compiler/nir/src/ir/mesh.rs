//! What is special about a mesh shader's outputs.
//!
//! A workgroup makes one *meshlet*: an array of vertices, and an array of primitives that name
//! them. Each output is an array over one of the two, and any invocation may write any element.

use std::collections::BTreeSet;

use core_pipeline::Slot;

use crate::{Intrinsic, Mode, Primitive, Shader};

/// The execution modes of a mesh shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MeshInfo {
    /// Points, lines or triangles.
    pub primitive: Option<Primitive>,
    pub max_vertices: u32,
    pub max_primitives: u32,
}

impl MeshInfo {
    /// The vertices of one primitive.
    pub fn corners(self) -> u32 {
        self.primitive.map_or(1, Primitive::vertices)
    }
}

impl Shader {
    /// The slots of the outputs that have an element for each primitive, lowered or not.
    pub fn per_primitive_outputs(&self) -> BTreeSet<Slot> {
        let mut slots = BTreeSet::new();
        let mut add = |first: Option<Slot>, count: u32| {
            slots.extend((0..count).filter_map(|offset| Some(first?.offset(offset))));
        };
        if self.info.io_lowered {
            self.main().for_each_instr(|_, instr| {
                use Intrinsic::{LoadPerPrimitiveOutput as Load, StorePerPrimitiveOutput as Store};
                if let Some((Load | Store, indices)) = instr.intrinsic() {
                    add(indices.slot, indices.range.max(1));
                }
            });
            return slots;
        }
        for (_, var) in self.variables.with_mode(Mode::ShaderOut) {
            if var.per_primitive {
                add(var.location, var.slot_count());
            }
        }
        slots
    }
}
