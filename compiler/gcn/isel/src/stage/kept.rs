//! The values that a task or mesh shader leaves in registers for the code that follows it.

use std::collections::BTreeMap;

use aco::{Operand, RegClass};
use core_pipeline::Slot;
use nir::{Instr, Intrinsic};

use crate::select::Selector;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// One of a meshlet's two counts, or of the three extents of a launch.
    Count(usize),
    /// One component of the thread's own vertex or primitive.
    Output(Slot, usize),
}

impl Key {
    /// What it is until the shader sets it. A primitive is drawn unless the shader says otherwise.
    fn initial(self) -> Operand {
        match self {
            Self::Count(_) | Self::Output(Slot::CullPrimitive, _) => Operand::ZERO,
            Self::Output(..) => Operand::undefined(RegClass::V1),
        }
    }
}

/// A value that the shader sets in a branch or a loop needs phis, and is one of
/// [`Selector::carried`]. The others are kept here, where a constant stays one.
pub struct Kept {
    keys: Vec<Key>,
    carried: Vec<Key>,
    plain: BTreeMap<Key, Operand>,
}

impl Kept {
    pub fn new(selector: &mut Selector, keys: Vec<Key>) -> Self {
        let function = selector.function;
        let mut carried = Vec::new();
        for region in function.body.nodes.iter().flat_map(nir::Node::regions) {
            region.for_each_value(&mut |value| {
                for key in set_by(&function[value]) {
                    if keys.contains(&key) && !carried.contains(&key) {
                        carried.push(key);
                    }
                }
            });
        }
        selector.carried = carried.iter().map(|key| key.initial()).collect();
        Self { keys, carried, plain: BTreeMap::new() }
    }

    /// Does nothing unless the key is one of those that are kept.
    pub fn set(&mut self, selector: &mut Selector, key: Key, value: Operand) {
        match self.carried.iter().position(|&carried| carried == key) {
            Some(index) => selector.carried[index] = value,
            None if self.keys.contains(&key) => drop(self.plain.insert(key, value)),
            None => {}
        }
    }

    pub fn needs_phi_after(&self, instr: &Instr) -> bool {
        set_by(instr).iter().any(|key| self.carried.contains(key))
    }

    /// Every value, once the shader has ended.
    pub fn values(&self, selector: &Selector) -> BTreeMap<Key, Operand> {
        let mut values: BTreeMap<_, _> =
            self.keys.iter().map(|&key| (key, Operand::ZERO)).collect();
        values.extend(&self.plain);
        values.extend(self.carried.iter().copied().zip(selector.carried.iter().copied()));
        values
    }
}

fn set_by(instr: &Instr) -> Vec<Key> {
    let Some((intrinsic, indices)) = instr.intrinsic() else { return Vec::new() };
    match (intrinsic, indices.slot) {
        (Intrinsic::SetVertexAndPrimitiveCount, _) => (0..2).map(Key::Count).collect(),
        (Intrinsic::LaunchMeshWorkgroups, _) => (0..3).map(Key::Count).collect(),
        (Intrinsic::StorePerVertexOutput | Intrinsic::StorePerPrimitiveOutput, Some(slot)) => {
            let written = (0..4).filter(|bit| indices.write_mask >> bit & 1 != 0);
            written.map(|bit| Key::Output(slot, usize::from(indices.component) + bit)).collect()
        }
        _ => Vec::new(),
    }
}
