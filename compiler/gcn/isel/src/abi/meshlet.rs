//! Where a mesh shader's outputs wait until its workgroup exports them.
//!
//! Any invocation may write any vertex or primitive, but in the end thread `t` must export vertex
//! `t` and primitive `t`. So each output takes the cheapest way that gets it to that thread:
//!
//! | Output | Way |
//! |---|---|
//! | A parameter, on a chip with an attribute ring | Straight to the ring, from whoever writes it |
//! | Written only at the invocation's own index | It stays in that thread's registers |
//! | Any other | LDS, or the mesh scratch ring once LDS is full |

use std::collections::BTreeSet;

use core_pipeline::Slot;
use gcn_isa::Chip;
use nir::Intrinsic::{self, *};
use nir::{Instr, Shader};

use super::vertex_exports::is_position;
use super::{Record, SlotSet, VertexExports};

/// An NGG workgroup can address no more.
pub const NGG_LDS_BYTES: u32 = 32 * 1024;

const STORES: [Intrinsic; 2] = [StorePerVertexOutput, StorePerPrimitiveOutput];
const LOADS: [Intrinsic; 2] = [LoadPerVertexOutput, LoadPerPrimitiveOutput];

/// The dwords of LDS through which the waves of a workgroup tell each other about it as a whole.
#[derive(Clone, Copy)]
pub enum GroupWord {
    /// Two dwords: of vertices, and of primitives.
    Counts,
    WorkgroupIndex = 2,
    /// Not zero once the shader has ended.
    HasEnded,
}

const GROUP_WORD_BYTES: u32 = 4 * (GroupWord::HasEnded as u32 + 1);

/// The records of all the vertices, or of all the primitives.
pub struct OutputArray {
    pub record: Record,
    /// Otherwise it is in the workgroup's part of the scratch ring.
    pub is_in_lds: bool,
    pub start: u32,
}

pub struct MeshletLayout {
    pub vertices: OutputArray,
    pub primitives: OutputArray,
    /// The components that stay in registers.
    pub own: SlotSet,
    pub per_primitive: BTreeSet<Slot>,
    group_words: u32,
    pub lds_bytes: u32,
    pub ring_bytes: u32,
}

impl MeshletLayout {
    pub fn new(shader: &Shader, exports: &VertexExports, chip: &Chip) -> Self {
        let stored = SlotSet::touched_by(shader, &STORES);
        let read_back = SlotSet::touched_by(shader, &LOADS);
        let crosses_threads = SlotSet::of(shader, |intrinsic, instr| {
            STORES.contains(&intrinsic) && !is_own_element(shader, instr)
        });
        let mut own = SlotSet::default();
        let mut in_memory = read_back.clone();
        for (&slot, &written) in &stored.masks {
            let exported = if is_position(slot) || slot.is_connectivity() {
                written
            } else if chip.has_attribute_ring {
                0
            } else {
                exports.param_of(slot).map_or(0, |(_, read)| read & written)
            };
            if exported == 0 {
                continue;
            }
            if crosses_threads.masks.contains_key(&slot) || read_back.masks.contains_key(&slot) {
                in_memory.add(slot, exported);
            } else {
                own.add(slot, exported);
            }
        }
        let in_memory = in_memory.widened_for(&stored);

        let per_primitive = shader.per_primitive_outputs();
        let group_words = shader.info.shared_size.next_multiple_of(4);
        let mut lds_bytes = group_words + GROUP_WORD_BYTES;
        let mut ring_bytes = 0;
        let mut place = |of_primitives: bool, length: u32| {
            let record =
                in_memory.record_where(|slot| per_primitive.contains(&slot) == of_primitives);
            let bytes = length * record.lds_stride();
            let is_in_lds = bytes == 0 || lds_bytes + bytes <= NGG_LDS_BYTES;
            let end = if is_in_lds { &mut lds_bytes } else { &mut ring_bytes };
            let start = *end;
            *end += bytes;
            OutputArray { record, is_in_lds, start }
        };
        let vertices = place(false, shader.info.mesh.max_vertices);
        let primitives = place(true, shader.info.mesh.max_primitives);
        Self { vertices, primitives, own, per_primitive, group_words, lds_bytes, ring_bytes }
    }

    pub fn array_of(&self, slot: Slot) -> &OutputArray {
        if self.per_primitive.contains(&slot) { &self.primitives } else { &self.vertices }
    }

    /// Its byte in LDS.
    pub fn place_of(&self, word: GroupWord) -> u32 {
        self.group_words + 4 * word as u32
    }
}

/// Whether a store is to a fixed slot of the vertex or primitive that has the invocation's number.
fn is_own_element(shader: &Shader, store: &Instr) -> bool {
    let function = shader.main();
    let element = function.chase(store.srcs[1]);
    let is_alone = shader.info.workgroup_size.is_none_or(|size| size == [1; 3]);
    let is_own = function[element.value].is(LoadLocalInvocationIndex)
        || (is_alone && function.constant(element) == Some(0));
    is_own && function.constant(store.srcs[2]) == Some(0)
}
