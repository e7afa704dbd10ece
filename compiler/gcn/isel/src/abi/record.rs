//! A vertex's values: in registers while its shader runs, and packed in LDS or a ring on the way to
//! the next.

use std::collections::BTreeMap;

use aco::Operand;
use core_pipeline::Slot;
use nir::{Indices, Instr, Intrinsic, Shader};

use crate::emit::{Dwords, UNDEFINED, or_zero};

/// The size of a slot that has all four components.
pub const SLOT_BYTES: u32 = 16;

const ALL_COMPONENTS: u8 = 0xf;

/// The four components of each slot. Those that were never written are undefined.
#[derive(Clone, Default)]
pub struct Outputs(BTreeMap<Slot, [Operand; 4]>);

impl Outputs {
    pub fn get(&self, slot: Slot) -> [Operand; 4] {
        self.0.get(&slot).copied().unwrap_or([UNDEFINED; 4])
    }

    pub fn set(&mut self, slot: Slot, component: usize, value: Operand) {
        self.0.entry(slot).or_insert([UNDEFINED; 4])[component] = value;
    }

    /// Does what a store intrinsic with these indices does.
    pub fn store(&mut self, indices: &Indices, values: &[Operand]) {
        let Some(slot) = indices.slot else { return };
        for (index, &value) in values.iter().enumerate() {
            if indices.write_mask >> index & 1 != 0 {
                self.set(slot, usize::from(indices.component) + index, value);
            }
        }
    }

    /// Gives a slot's first component a value, unless the shader has.
    pub fn set_default(&mut self, slot: Slot, value: Operand) {
        if self.get(slot)[0].is_undefined() {
            self.set(slot, 0, value);
        }
    }
}

/// The components that some instructions touch.
#[derive(Clone, Default)]
pub struct SlotSet {
    pub masks: BTreeMap<Slot, u8>,
    /// The runs of slots that are indexed at run time.
    arrays: Vec<Vec<Slot>>,
}

impl SlotSet {
    /// What the input and output intrinsics that `wanted` picks touch.
    pub fn of(shader: &Shader, wanted: impl Fn(Intrinsic, &Instr) -> bool) -> Self {
        let function = shader.main();
        let mut set = Self::default();
        function.for_each_instr(|_, instr| {
            let Some((intrinsic, indices)) = instr.intrinsic() else { return };
            let Some(slot) = indices.slot else { return };
            let Some(offset) = intrinsic.src_position("offset") else { return };
            if !wanted(intrinsic, instr) {
                return;
            }
            if function.constant(instr.srcs[offset]) == Some(0) {
                let is_store = instr.shape.components == 0;
                let components =
                    if is_store { indices.write_mask } else { (1 << instr.shape.components) - 1 };
                set.add(slot, components << indices.component);
            } else {
                // An index that is computed at run time may name any slot of its array.
                let array: Vec<Slot> =
                    (0..indices.range.max(1)).map(|element| slot.offset(element)).collect();
                set.add_array(&array);
                set.arrays.push(array);
            }
        });
        set
    }

    /// What all instructions of these kinds touch.
    pub fn touched_by(shader: &Shader, intrinsics: &[Intrinsic]) -> Self {
        Self::of(shader, |intrinsic, _| intrinsics.contains(&intrinsic))
    }

    pub fn add(&mut self, slot: Slot, mask: u8) {
        *self.masks.entry(slot).or_default() |= mask;
    }

    /// Whether the slot is in an array that is indexed at run time.
    pub fn is_indexed(&self, slot: Slot) -> bool {
        self.arrays.iter().any(|array| array.contains(&slot))
    }

    fn add_array(&mut self, array: &[Slot]) {
        for &slot in array {
            self.add(slot, ALL_COMPONENTS);
        }
    }

    /// Makes room for all of each array that `writer` indexes and that has some slot here.
    pub fn widened_for(mut self, writer: &SlotSet) -> Self {
        // Arrays may overlap, so completing one can bring in a part of another.
        while let Some(array) = writer.arrays.iter().find(|array| self.has_only_part_of(array)) {
            self.add_array(array);
        }
        self
    }

    fn has_only_part_of(&self, array: &[Slot]) -> bool {
        let has_some = array.iter().any(|slot| self.masks.contains_key(slot));
        let has_all = array.iter().all(|slot| self.masks.get(slot) == Some(&ALL_COMPONENTS));
        has_some && !has_all
    }

    pub fn record(&self) -> Record {
        self.record_where(|_| true)
    }

    /// The record of the slots that `wanted` picks.
    pub fn record_where(&self, wanted: impl Fn(Slot) -> bool) -> Record {
        let mut record = Record::default();
        for (&slot, &mask) in self.masks.iter().filter(|(slot, _)| wanted(**slot)) {
            record.slots.insert(slot, (4 * record.dwords, mask));
            record.dwords += mask.count_ones();
        }
        record
    }
}

/// Components side by side, without gaps. The slots of an indexed array are whole, so 16 bytes
/// apart.
#[derive(Clone, Default)]
pub struct Record {
    /// Each slot's byte offset, and the components that it has.
    slots: BTreeMap<Slot, (u32, u8)>,
    pub dwords: u32,
}

impl Record {
    /// The bytes from one record in LDS to the next. An odd number of dwords spreads the lanes over
    /// all banks.
    pub fn lds_stride(&self) -> u32 {
        if self.dwords == 0 { 0 } else { 4 * (self.dwords | 1) }
    }

    /// The components that it has.
    pub fn slot_set(&self) -> SlotSet {
        let masks = self.slots.iter().map(|(&slot, &(_, mask))| (slot, mask)).collect();
        SlotSet { masks, arrays: Vec::new() }
    }

    /// Where a slot is, and how many dwords it has.
    pub fn place(&self, slot: Slot) -> Option<(u32, usize)> {
        self.slots.get(&slot).map(|&(offset, mask)| (offset, mask.count_ones() as usize))
    }

    /// A slot's four components, from the dwords that are stored of it.
    pub fn spread(&self, slot: Slot, stored: &[Operand]) -> [Operand; 4] {
        let mut values = [UNDEFINED; 4];
        for (component, &value) in self.components(slot).zip(stored) {
            values[component] = value;
        }
        values
    }

    /// The stores that put the defined ones of a slot's components in place: each an offset and its
    /// dwords.
    pub fn runs(&self, slot: Slot, values: [Operand; 4]) -> Vec<(u32, Dwords)> {
        let mut runs: Vec<(u32, Dwords)> = Vec::new();
        let Some((slot_offset, _)) = self.place(slot) else { return runs };
        for (component, offset) in self.components(slot).zip((slot_offset..).step_by(4)) {
            let value = values[component];
            if value.is_undefined() {
                continue;
            }
            match runs.last_mut() {
                Some((start, run)) if *start + 4 * run.len() as u32 == offset => run.push(value),
                _ => runs.push((offset, Dwords::from_slice(&[value]))),
            }
        }
        runs
    }

    /// The record's dwords, in order.
    pub fn pack(&self, outputs: &Outputs) -> Vec<Operand> {
        self.entries().map(|(slot, component)| or_zero(outputs.get(slot)[component])).collect()
    }

    pub fn unpack(&self, dwords: &[Operand]) -> Outputs {
        let mut outputs = Outputs::default();
        for ((slot, component), &value) in self.entries().zip(dwords) {
            outputs.set(slot, component, value);
        }
        outputs
    }

    fn components(&self, slot: Slot) -> impl Iterator<Item = usize> + use<> {
        let mask = self.slots.get(&slot).map_or(0, |&(_, mask)| mask);
        (0..4).filter(move |component| mask >> component & 1 != 0)
    }

    fn entries(&self) -> impl Iterator<Item = (Slot, usize)> {
        self.slots
            .keys()
            .flat_map(|&slot| self.components(slot).map(move |component| (slot, component)))
    }
}
