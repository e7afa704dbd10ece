//! The tessellation control shader. `abi/patches.rs` says where its inputs and outputs lie.

use aco::Operand;
use core_pipeline::Slot;
use core_pipeline::executable::gcn::{Arg, Ring};
use gcn_isa::{Cache, CacheScope};
use nir::Instr;
use nir::Intrinsic::*;

use super::{LoadedSlots, SlotRef, components};
use crate::abi::{Outputs, PatchLayout, PatchPlan, is_own_input};
use crate::emit::{BufferAccess, Dwords, Emitter, UNDEFINED, arg_field, or_zero};
use crate::select::{Call, Selector, StageAbi, one};

/// The slots of the levels. As [`Selector::carried`] variables, they have four components each.
const LEVELS: [Slot; 2] = [Slot::TessLevelOuter, Slot::TessLevelInner];

pub struct ControlAbi<'a> {
    plan: &'a PatchPlan,
    /// What the vertex shader has left in this lane's registers.
    own_inputs: Outputs,
    inputs: LoadedSlots,
    read_back: LoadedSlots,
    /// Stores to one slot, held back so that they become one.
    pending: Option<(SlotRef, Outputs)>,
}

impl<'a> ControlAbi<'a> {
    pub fn new(selector: &mut Selector, plan: &'a PatchPlan, own_inputs: Outputs) -> Self {
        if plan.levels_in_registers {
            selector.carried = vec![UNDEFINED; 4 * LEVELS.len()];
        }
        Self {
            plan,
            own_inputs,
            inputs: LoadedSlots::default(),
            read_back: LoadedSlots::default(),
            pending: None,
        }
    }

    /// When the shader has ended, the outer and then the inner levels. They are right in invocation
    /// 0 at least.
    pub fn levels(&self, selector: &mut Selector) -> Vec<Operand> {
        let e = &mut *selector.e;
        e.because("tessellation factors");
        if !self.plan.levels_in_registers {
            e.lds_barrier();
        }
        let counts = [self.plan.config.outer_factors, self.plan.config.inner_factors];
        let mut levels = Vec::new();
        for (index, (slot, count)) in LEVELS.into_iter().zip(counts).enumerate() {
            let values = if self.plan.levels_in_registers {
                std::array::from_fn(|component| selector.carried[4 * index + component])
            } else {
                let place = SlotRef { slot, vertex: None, offset: Operand::ZERO };
                load_slot(e, &self.plan.shared, place).unwrap_or([UNDEFINED; 4])
            };
            levels.extend(values.into_iter().take(count as usize).map(or_zero));
        }
        levels
    }

    fn store(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        let place = SlotRef::of(selector, call)?;
        let values = selector.operands_or_undefined(call.src("value"));
        if self.pending.as_ref().is_some_and(|(pending, _)| *pending != place) {
            self.flush(selector.e);
        }
        self.read_back.forget();
        let (_, stored) = self.pending.get_or_insert((place, Outputs::default()));
        stored.store(call.indices, &values);
        if let Some(index) = LEVELS.iter().position(|&slot| slot == place.slot) {
            let variables = selector.carried.iter_mut().skip(4 * index).zip(stored.get(place.slot));
            for (variable, value) in variables {
                if !value.is_undefined() {
                    *variable = value;
                }
            }
        }
        Some(Dwords::new())
    }

    /// Writes the pending store to LDS and to the off-chip ring, as far as either has its slot.
    fn flush(&mut self, e: &mut Emitter) {
        let Some((place, stored)) = self.pending.take() else { return };
        let values = stored.get(place.slot);
        let patch = e.arg_field(arg_field::HULL_PATCH);
        let PatchPlan { shared, offchip, .. } = self.plan;
        for (offset, run) in shared.record(place.slot).runs(place.slot, values) {
            let address = shared.address(e, patch, place.vertex, place.offset).plus(offset);
            e.lds_store_dwords(address, &run);
        }
        for (offset, run) in offchip.record(place.slot).runs(place.slot, values) {
            let address = offchip.address(e, patch, place.vertex, place.offset).plus(offset);
            let ring = BufferAccess::new(e.ring_descriptor(Ring::TessOffchip), address);
            let cache = Cache::ring_store(CacheScope::Device, e.chip());
            let ring = ring.to_ring(e.arg(Arg::TessOffchipOffset), cache);
            e.buffer_store_dwords(ring, &run);
        }
    }
}

fn load_slot(e: &mut Emitter, layout: &PatchLayout, place: SlotRef) -> Option<[Operand; 4]> {
    let record = layout.record(place.slot);
    let (offset, dwords) = record.place(place.slot)?;
    let patch = e.arg_field(arg_field::HULL_PATCH);
    let address = layout.address(e, patch, place.vertex, place.offset).plus(offset);
    Some(record.spread(place.slot, &e.lds_load_dwords(address, dwords)))
}

impl StageAbi for ControlAbi<'_> {
    fn intrinsic(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        let plan = self.plan;
        match call.intrinsic {
            LoadInvocationId => Some(one(selector.e.arg_field(arg_field::HULL_INVOCATION))),
            LoadPrimitiveId => Some(one(selector.e.arg(Arg::PatchId))),
            LoadPatchVerticesIn => Some(one(plan.config.input_vertices)),
            LoadPerVertexInput
                if plan.lanes_match && is_own_input(selector.function, call.instr) =>
            {
                Some(components(call, self.own_inputs.get(call.indices.slot?)))
            }
            LoadPerVertexInput => {
                self.inputs.read(selector, call, |e, place| load_slot(e, &plan.inputs, place))
            }
            LoadOutput | LoadPerVertexOutput => {
                self.flush(selector.e);
                self.read_back.read(selector, call, |e, place| load_slot(e, &plan.shared, place))
            }
            StoreOutput | StorePerVertexOutput => self.store(selector, call),
            _ => None,
        }
    }

    fn end_of_block(&mut self, e: &mut Emitter) {
        self.flush(e);
        self.inputs.forget();
        self.read_back.forget();
    }

    fn changes_carried(&self, instr: &Instr) -> bool {
        let Some((StoreOutput, indices)) = instr.intrinsic() else { return false };
        indices.slot.is_some_and(|slot| LEVELS.contains(&slot))
    }
}
