//! Inputs and outputs. NIR has them one component at a time, but the hardware does best with a slot
//! at a time.

use core_pipeline::{Slot, Stage};
use nir::{Indices, Intrinsic, Node, Region};
use rustc_hash::FxHashMap;

use super::Selector;
use super::emit::{Selected, Vector, masked_vector, vector};
use super::tessellation::PatchAccess;
use crate::ir::Src;

/// The loads of one region that differ only in their components.
#[derive(Default)]
pub struct SlotLoads(FxHashMap<(Option<Slot>, nir::Srcs), SlotLoad>);

#[derive(Clone, Copy, Default)]
struct SlotLoad {
    mask: u8,
    loaded: Option<Vector>,
}

/// Interpolation and ring fetches give several components for the price of one.
fn loads_whole_slots(intrinsic: Intrinsic, stage: Stage) -> bool {
    intrinsic == Intrinsic::LoadInterpolatedInput
        || (intrinsic, stage) == (Intrinsic::LoadPerVertexInput, Stage::Geometry)
}

impl Selector<'_> {
    pub(super) fn gather_slot_loads(&self, region: &Region) -> SlotLoads {
        let mut loads = SlotLoads::default();
        for node in &region.nodes {
            if let &Node::Instr(value) = node
                && let Some((intrinsic, indices)) = self.function[value].intrinsic()
                && loads_whole_slots(intrinsic, self.shader.stage())
            {
                let load =
                    loads.0.entry((indices.slot, self.function[value].srcs.clone())).or_default();
                load.mask |= self.needed(value) << indices.component;
            }
        }
        loads
    }

    /// An input, or an output that is read back.
    pub(super) fn load_slot(
        &mut self,
        intrinsic: Intrinsic,
        indices: &Indices,
        value: nir::Value,
    ) -> Selected<Vector> {
        let key = (indices.slot, self.function[value].srcs.clone());
        let alone = SlotLoad { mask: self.needed(value) << indices.component, loaded: None };
        let load = self.slot_loads.0.get(&key).copied().unwrap_or(alone);
        // The first of a slot's loads fetches what all of them need.
        let whole = match load.loaded {
            Some(whole) => whole,
            None => self.load_components(intrinsic, indices, &key.1, load.mask)?,
        };
        self.slot_loads.0.entry(key).and_modify(|load| load.loaded = Some(whole));
        Ok(vector(whole.into_iter().skip(indices.component.into())))
    }

    fn load_components(
        &mut self,
        intrinsic: Intrinsic,
        indices: &Indices,
        srcs: &[nir::Src],
        mask: u8,
    ) -> Selected<Vector> {
        let slot = self.slot(indices)?;
        // Barycentrics or a vertex's number may come before the offset.
        let first = (srcs.len() > 1).then(|| srcs[0]);
        match (self.shader.stage(), slot) {
            (Stage::Vertex, Slot::Attribute(location)) => self.load_attribute(location),
            (Stage::Fragment, _) if intrinsic == Intrinsic::LoadPerVertexInput => {
                self.out.lacks("per-vertex fragment inputs")
            }
            (Stage::Fragment, _) => self.load_fragment_input(slot, first, mask),
            (Stage::Geometry, _) => self.load_geometry_input(slot, srcs[0], mask),
            (stage, _) => {
                let is_own =
                    matches!(intrinsic, Intrinsic::LoadOutput | Intrinsic::LoadPerVertexOutput);
                let is_input = stage == Stage::TessControl && !is_own;
                let access =
                    PatchAccess { is_input, vertex: first, slot_offset: srcs[srcs.len() - 1] };
                self.load_from_patch(access, indices, mask, is_own)
            }
        }
    }

    pub(super) fn store_slot(&mut self, indices: &Indices, srcs: &[nir::Src]) -> Selected {
        match self.shader.stage() {
            Stage::TessControl => {
                let access = PatchAccess {
                    is_input: false,
                    vertex: (srcs.len() > 2).then(|| srcs[1]),
                    slot_offset: srcs[srcs.len() - 1],
                };
                return self.store_to_patch(access, indices, srcs[0]);
            }
            Stage::Geometry => {}
            _ if self.control.depth > 0 => {
                let message = "an output reached the R600 back end inside control flow";
                return Err(self.out.internal_error(message));
            }
            _ => {}
        }
        self.hold_output(self.slot(indices)?, self.stored(srcs[0], indices));
        Ok(())
    }

    /// The slot that an input or output intrinsic names.
    pub(super) fn slot(&self, indices: &Indices) -> Selected<Slot> {
        indices.slot.ok_or_else(|| self.out.internal_error("an input or output has no slot"))
    }

    /// The components that a store writes, each in its place within the slot.
    pub(super) fn stored(&self, value: nir::Src, indices: &Indices) -> Vector {
        let components = self.vector(value);
        let written = masked_vector(indices.write_mask, |index| components[index]);
        let skipped = std::iter::repeat_n(Src::UNUSED, indices.component.into());
        vector(skipped.chain(written))
    }

    /// Keeps what a store writes until the outputs are sent on.
    pub(super) fn hold_output(&mut self, slot: Slot, stored: Vector) {
        for (held, src) in self.outputs.entry(slot).or_default().iter_mut().zip(stored) {
            if src.is_used() {
                *held = src;
            }
        }
    }
}
