//! The mesh shader. `abi/meshlet.rs` says where its outputs go, and `program/mesh.rs` exports them.

use std::collections::BTreeMap;

use aco::{Operand, Storage};
use core_pipeline::Slot;
use core_pipeline::executable::gcn::{Arg, MeshShading, PsInputMode, Ring};
use gcn_isa::{Cache, CacheScope};
use nir::Intrinsic::*;
use nir::{Instr, Shader};

use super::components;
use super::fragment::attribute;
use super::kept::{Kept, Key};
use crate::abi::{MeshletLayout, OutputArray, Outputs, SLOT_BYTES, VertexExports};
use crate::emit::{Address, BufferAccess, Dwords, Emitter, Size, UNDEFINED, arg_field};
use crate::select::{Call, Selector, StageAbi, one};

/// One slot of one vertex or primitive.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    slot: Slot,
    element: Operand,
    /// Slots to add, in an array.
    offset: Operand,
}

impl Place {
    fn of(selector: &Selector, call: Call) -> Option<Self> {
        let element = selector.operand(call.find("vertex").or(call.find("primitive"))?);
        let offset = selector.operand(call.src("offset"));
        Some(Self { slot: call.indices.slot?, element, offset })
    }
}

pub struct MeshAbi<'a> {
    layout: &'a MeshletLayout,
    exports: &'a VertexExports,
    /// The thread's number in its workgroup.
    thread: Operand,
    /// Some waves have no invocation, and go through the barriers in a loop of their own.
    has_idle_waves: bool,
    kept: Kept,
    /// Stores to one slot, held back so that they become one.
    pending: Option<(Place, Outputs)>,
}

impl<'a> MeshAbi<'a> {
    /// Selects the shader, and gives what it leaves in registers.
    pub fn run(
        selector: &mut Selector,
        (layout, exports): (&'a MeshletLayout, &'a VertexExports),
        thread: Operand,
        has_idle_waves: bool,
    ) -> crate::select::Selected<BTreeMap<Key, Operand>> {
        let mut keys = vec![Key::Count(0), Key::Count(1)];
        for (&slot, &mask) in &layout.own.masks {
            let written = (0..4).filter(|component| mask >> component & 1 != 0);
            keys.extend(written.map(|component| Key::Output(slot, component)));
        }
        let kept = Kept::new(selector, keys);
        let mut abi = Self { layout, exports, thread, has_idle_waves, kept, pending: None };
        selector.run(&mut abi)?;
        Ok(abi.kept.values(selector))
    }

    fn store(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        let place = Place::of(selector, call)?;
        let values = selector.operands_or_undefined(call.src("value"));
        if self.pending.as_ref().is_some_and(|(pending, _)| *pending != place) {
            self.flush(selector.e);
        }
        let (_, stored) = self.pending.get_or_insert((place, Outputs::default()));
        stored.store(call.indices, &values);
        for (component, value) in stored.get(place.slot).into_iter().enumerate() {
            if !value.is_undefined() {
                self.kept.set(selector, Key::Output(place.slot, component), value);
            }
        }
        Some(Dwords::new())
    }

    /// Writes the pending store to its array and to the attribute ring, as far as either has its
    /// slot.
    fn flush(&mut self, e: &mut Emitter) {
        let Some((place, stored)) = self.pending.take() else { return };
        let Place { slot, element, offset } = place;
        let values = stored.get(slot);
        let array = self.layout.array_of(slot);
        for (start, run) in array.record.runs(slot, values) {
            let address = array.address(e, element, offset).plus(start);
            if array.is_in_lds {
                e.lds_store_dwords(address, &run);
            } else {
                let cache = Cache::ring_store(CacheScope::Device, e.chip());
                let access = BufferAccess { cache, ..scratch_ring(e, address) };
                e.buffer_store_dwords(access, &run);
            }
        }
        if e.chip().has_attribute_ring {
            self.exports.store_param(e, slot, [element, offset], values);
        }
    }

    fn read_back(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        let Place { slot, element, offset } = Place::of(selector, call)?;
        let e = &mut *selector.e;
        self.flush(e);
        let array = self.layout.array_of(slot);
        let Some((start, count)) = array.record.place(slot) else {
            return Some(components(call, [UNDEFINED; 4]));
        };
        if !array.is_in_lds {
            e.finish_ring_stores();
        }
        let address = array.address(e, element, offset).plus(start);
        Some(components(call, array.record.spread(slot, &array.load(e, address, count))))
    }

    /// What must come before one of the shader's own barriers.
    fn prepare_barrier(&mut self, e: &mut Emitter, execution_scope: nir::Scope) {
        self.flush(e);
        if self.layout.ring_bytes > 0 {
            e.finish_ring_stores();
        }
        if self.has_idle_waves && execution_scope >= nir::Scope::Workgroup {
            // The idle waves count on pairs: see `keep_up_with_barriers`.
            e.lds_barrier();
        }
    }
}

impl StageAbi for MeshAbi<'_> {
    fn intrinsic(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        let e = &mut *selector.e;
        match call.intrinsic {
            LoadLocalInvocationIndex => Some(one(self.thread)),
            LoadSubgroupId => Some(one(e.arg_field(arg_field::MERGED_WAVE_INDEX))),
            LoadWorkgroupIndex => Some(one(e.arg(Arg::MeshWorkgroupIndex))),
            LoadWorkgroupId => {
                Some(arg_field::MESH_WORKGROUP_ID.into_iter().map(|id| e.arg_field(id)).collect())
            }
            LoadNumWorkgroups => Some(e.wide_arg(Arg::NumWorkgroups)),
            LoadDrawId => Some(one(e.arg(Arg::DrawId))),
            SetVertexAndPrimitiveCount => {
                for (index, &count) in call.instr.srcs.iter().enumerate() {
                    let count = selector.operand(count);
                    self.kept.set(selector, Key::Count(index), count);
                }
                Some(Dwords::new())
            }
            StorePerVertexOutput | StorePerPrimitiveOutput => self.store(selector, call),
            LoadPerVertexOutput | LoadPerPrimitiveOutput => self.read_back(selector, call),
            Barrier => {
                self.prepare_barrier(e, call.indices.execution_scope);
                None
            }
            _ => None,
        }
    }

    fn end_of_block(&mut self, e: &mut Emitter) {
        self.flush(e);
    }

    fn changes_carried(&self, instr: &Instr) -> bool {
        self.kept.needs_phi_after(instr)
    }
}

impl OutputArray {
    /// Where an element's record starts, plus `offset` slots.
    fn address(&self, e: &mut Emitter, element: Operand, offset: Operand) -> Address {
        let start = e.scale_add(element, self.record.lds_stride(), self.start.into());
        Address::new(e.scale_add(offset, SLOT_BYTES, start), 0)
    }

    fn load(&self, e: &mut Emitter, address: Address, count: usize) -> Dwords {
        if self.is_in_lds {
            return e.lds_load_dwords(address, count);
        }
        let access = BufferAccess { cache: e.coherent(), ..scratch_ring(e, address) };
        e.buffer_load(access, Size::Dwords(count))
    }

    /// All that the array holds of one vertex or primitive.
    pub fn load_element(&self, e: &mut Emitter, element: Operand) -> Outputs {
        if self.record.dwords == 0 {
            return Outputs::default();
        }
        let address = self.address(e, element, Operand::ZERO);
        self.record.unpack(&self.load(e, address, self.record.dwords as usize))
    }
}

/// An access to this workgroup's entry of the mesh scratch ring.
fn scratch_ring(e: &mut Emitter, address: Address) -> BufferAccess {
    let descriptor = e.ring_descriptor(Ring::MeshScratch);
    // The hardware numbers the workgroups as it launches them.
    let entry = e.and(e.arg(Arg::GsGroupInfo), MeshShading::SCRATCH_ENTRIES - 1);
    let wave_offset = e.scale_add(entry, MeshShading::SCRATCH_ENTRY_BYTES, Operand::ZERO);
    let storage = Storage::VMEM_OUTPUT;
    BufferAccess { wave_offset, storage, ..BufferAccess::new(descriptor, address) }
}

/// A pixel shader's attributes of vertices must come before those of primitives, so they are given
/// their numbers first.
pub fn number_vertex_attributes(e: &mut Emitter, fragment: &Shader, mesh: &Shader) {
    let per_primitive = mesh.per_primitive_outputs();
    fragment.main().for_each_instr(|_, instr| {
        let Some((intrinsic, indices)) = instr.intrinsic() else { return };
        let (slot, mode) = match (intrinsic, indices.slot) {
            (LoadPointCoord, _) => (Slot::PointCoord, PsInputMode::Interpolated),
            (LoadInterpolatedInput, Some(slot)) => (slot, PsInputMode::Interpolated),
            (LoadInput, Some(slot)) => (slot, PsInputMode::Flat),
            (LoadPerVertexInput, Some(slot)) => (slot, PsInputMode::PerVertex),
            _ => return,
        };
        if !per_primitive.contains(&slot) && slot != Slot::Layer {
            attribute(e, slot, mode, 0);
        }
    });
}
