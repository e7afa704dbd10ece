//! The inputs, outputs and system values of each API stage.

mod barycentrics;
mod compute;
mod control;
mod evaluation;
mod fragment;
mod geometry;
mod kept;
mod mesh;
mod task;
mod vertex;

pub use barycentrics::{IDENTIFYING_COMPONENTS, VertexOrder};
pub use compute::ComputeAbi;
pub use control::ControlAbi;
pub use evaluation::{EvaluationAbi, tessellator_mode};
pub use fragment::FragmentAbi;
pub use geometry::{GeometryAbi, VertexCounts, VertexSink};
pub use kept::Key;
pub use mesh::{MeshAbi, number_vertex_attributes};
pub use task::TaskAbi;
pub use vertex::VertexAbi;

use aco::Operand;
use core_pipeline::Slot;
use rustc_hash::FxHashMap;

use crate::emit::{Dwords, Emitter};
use crate::select::{Call, Selector};

/// The slot that an input or output intrinsic names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SlotRef {
    slot: Slot,
    /// `None` for a value of the whole patch.
    vertex: Option<Operand>,
    /// Slots to add, in an array.
    offset: Operand,
}

impl SlotRef {
    fn of(selector: &Selector, call: Call) -> Option<Self> {
        let vertex = call.find("vertex").map(|src| selector.operand(src));
        let offset = selector.operand(call.find("offset")?);
        Some(Self { slot: call.indices.slot?, vertex, offset })
    }
}

/// NIR reads inputs one component at a time, but memory gives a whole slot for the same price.
#[derive(Default)]
struct LoadedSlots(FxHashMap<SlotRef, [Operand; 4]>);

impl LoadedSlots {
    /// The result of an input intrinsic. `load` fetches its slot, unless that has been done.
    fn read(
        &mut self,
        selector: &mut Selector,
        call: Call,
        load: impl FnOnce(&mut Emitter, SlotRef) -> Option<[Operand; 4]>,
    ) -> Option<Dwords> {
        let place = SlotRef::of(selector, call)?;
        let values = self.0.get(&place).copied().or_else(|| load(selector.e, place))?;
        self.0.insert(place, values);
        Some(components(call, values))
    }

    /// What was loaded so far may not be there on the paths that follow.
    fn forget(&mut self) {
        self.0.clear();
    }
}

/// The components of a slot that a load asks for.
fn components(call: Call, slot: [Operand; 4]) -> Dwords {
    slot.into_iter()
        .skip(call.indices.component.into())
        .take(call.instr.shape.components.into())
        .collect()
}
