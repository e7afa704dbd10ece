//! The tessellation control shader. `abi/patches.rs` says where its inputs and outputs lie.

use aco::{Operand, Storage};
use core_pipeline::Slot;
use core_pipeline::executable::gcn::{Arg, Ring};
use gcn_isa::Cache;
use nir::Instr;
use nir::Intrinsic::*;

use super::{LoadedSlots, SlotRef, components};
use crate::abi::{Outputs, PatchLayout, PatchPlan, is_own_input};
use crate::emit::{BufferAccess, Dwords, Emitter, Size, UNDEFINED, or_zero};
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

    pub fn patch_index(e: &mut Emitter) -> Operand {
        e.field(e.arg(Arg::HullRelIds), 0, 8)
    }

    pub fn invocation(e: &mut Emitter) -> Operand {
        e.field(e.arg(Arg::HullRelIds), 8, 5)
    }

    /// When the shader has ended, the outer and then the inner levels. They are right in invocation 0 at least.
    pub fn levels(&self, selector: &mut Selector) -> Vec<Operand> {
        let e = &mut *selector.e;
        e.because("tessellation factors");
        if !self.plan.levels_in_registers {
            e.lds_barrier();
        }
        let counts = [self.plan.config.outer_factors, self.plan.config.inner_factors];
        let mut levels = Vec::new();
        for (index, (slot, count)) in LEVELS.into_iter().zip(counts).enumerate() {
            let values = match selector.carried.as_chunks().0.get(index) {
                Some(carried) => *carried,
                None => load_slot(
                    e,
                    &self.plan.shared,
                    SlotRef { slot, vertex: None, offset: Operand::ZERO },
                )
                .unwrap_or([UNDEFINED; 4]),
            };
            levels.extend(values.into_iter().take(count as usize).map(or_zero));
        }
        levels
    }

    fn store(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        let (place, values) = (SlotRef::of(selector, call)?, selector.raw(call.src("value")));
        if self.pending.as_ref().is_some_and(|(pending, _)| *pending != place) {
            self.flush(selector.e);
        }
        self.read_back.forget();
        let (_, stored) = self.pending.get_or_insert((place, Outputs::default()));
        stored.store(call.indices, &values);
        if let Some(index) = LEVELS.iter().position(|&slot| slot == place.slot) {
            let variables = selector.carried.iter_mut().skip(4 * index).zip(stored.get(place.slot));
            variables
                .filter(|(_, value)| !value.is_undefined())
                .for_each(|(variable, value)| *variable = value);
        }
        Some(Dwords::new())
    }

    fn flush(&mut self, e: &mut Emitter) {
        let Some((place, stored)) = self.pending.take() else { return };
        let (values, patch) = (stored.get(place.slot), Self::patch_index(e));
        let PatchPlan { shared, offchip, .. } = self.plan;
        for (offset, run) in shared.record(place.slot).runs(place.slot, values) {
            let address = shared.address(e, patch, place.vertex, place.offset).plus(offset);
            e.lds_store(address, Size::Dwords(run.len()), 4, &run);
        }
        for (offset, run) in offchip.record(place.slot).runs(place.slot, values) {
            let address = offchip.address(e, patch, place.vertex, place.offset).plus(offset);
            let ring = BufferAccess::new(e.ring_descriptor(Ring::TessOffchip), address);
            let (wave_offset, cache) =
                (e.arg(Arg::TessOffchipOffset), Cache { glc: true, ..Cache::default() });
            e.buffer_store(
                BufferAccess { wave_offset, cache, storage: Storage::VMEM_OUTPUT, ..ring },
                Size::Dwords(run.len()),
                &run,
            );
        }
    }
}

fn load_slot(e: &mut Emitter, layout: &PatchLayout, place: SlotRef) -> Option<[Operand; 4]> {
    let record = layout.record(place.slot);
    let ((offset, dwords), patch) = (record.place(place.slot)?, ControlAbi::patch_index(e));
    let address = layout.address(e, patch, place.vertex, place.offset).plus(offset);
    Some(record.spread(place.slot, &e.lds_load(address, Size::Dwords(dwords), 4)))
}

impl StageAbi for ControlAbi<'_> {
    fn intrinsic(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        let plan = self.plan;
        match call.intrinsic {
            LoadInvocationId => Some(one(Self::invocation(selector.e))),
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
        matches!(instr.intrinsic(), Some((StoreOutput, indices)) if indices.slot.is_some_and(|slot| LEVELS.contains(&slot)))
    }
}
