//! Loads, stores and atomics of each lane, once its address is known.

use std::ops::Range;

use gcn_isa::{Action, AtomicOp, Data, Flags, Narrow};
use sim::mask::lanes;

use super::{Core, Outcome, not_emulated, poisoned};
use crate::memory::{Private, Region};
use crate::program::{Op, registers_of};
use crate::registers::Word;

/// The address of the given byte of the given lane's data; `None` if a range check drops the
/// access.
pub type Addresses<'a> = &'a dyn Fn(usize, u32) -> Option<u64>;

/// The value that an atomic leaves in memory. `wide` says that the values have 64 bits.
pub fn atomic(operation: AtomicOp, old: u64, data: u64, expected: u64, wide: bool) -> u64 {
    let signed = |value: u64| if wide { value as i64 } else { (value as i32).into() };
    let float = |combine: fn(f32, f32) -> f32| {
        combine(f32::from_bits(old as u32), f32::from_bits(data as u32)).to_bits().into()
    };
    match operation {
        AtomicOp::Add => old.wrapping_add(data),
        AtomicOp::Sub => old.wrapping_sub(data),
        AtomicOp::SMin => signed(old).min(signed(data)) as u64,
        AtomicOp::SMax => signed(old).max(signed(data)) as u64,
        AtomicOp::UMin => old.min(data),
        AtomicOp::UMax => old.max(data),
        AtomicOp::And => old & data,
        AtomicOp::Or => old | data,
        AtomicOp::Xor => old ^ data,
        // These two count round from 0 to `data`.
        AtomicOp::Inc if old >= data => 0,
        AtomicOp::Inc => old + 1,
        AtomicOp::Dec if old == 0 || old > data => data,
        AtomicOp::Dec => old - 1,
        AtomicOp::Swap => data,
        AtomicOp::CompareSwap if old == expected => data,
        AtomicOp::CompareSwap => old,
        AtomicOp::FMin => float(f32::min),
        AtomicOp::FMax => float(f32::max),
        AtomicOp::FAdd => float(|old, data| old + data),
    }
}

/// The bytes that go to or from each register.
fn size_of(data: Data) -> usize {
    match data {
        Data::Small(Narrow::U8 | Narrow::I8) => 1,
        Data::Small(_) => 2,
        _ => 4,
    }
}

impl Core<'_, '_> {
    /// `data` lists the VGPRs that are stored; for a compare-and-swap, the new value before the
    /// expected one. `result` is the VGPRs that are loaded.
    pub(super) fn transfer(
        &mut self,
        op: &Op,
        data: &[usize],
        result: Range<usize>,
        addresses: Addresses,
    ) -> Outcome {
        for lane in lanes(self.exec) {
            match op.info.action {
                Action::Load(what) => {
                    for (dword, vgpr) in result.clone().enumerate() {
                        let word = self.load(addresses(lane, 4 * dword as u32), size_of(what))?;
                        self.write_loaded(op, what, vgpr, lane, word);
                    }
                }
                Action::Store(what) => {
                    for (dword, &vgpr) in data.iter().enumerate() {
                        let mut word = self.wave.registers.vgprs[vgpr].get(lane);
                        if op.has(Flags::D16_HI) {
                            word.value >>= 16;
                        }
                        self.store(addresses(lane, 4 * dword as u32), size_of(what), word, lane)?;
                    }
                }
                Action::Atomic(operation) => {
                    self.atomic_lane(op, operation, data, lane, addresses)?
                }
                _ => return Err(not_emulated()),
            }
        }
        Ok(())
    }

    fn write_loaded(&mut self, op: &Op, what: Data, vgpr: usize, lane: usize, mut word: Word) {
        let register = &mut self.wave.registers.vgprs[vgpr];
        word.value = match what {
            Data::Small(Narrow::I8) => word.value as i8 as u32,
            Data::Small(Narrow::I16) => word.value as i16 as u32,
            _ => word.value,
        };
        if op.has(Flags::MERGES) {
            // It loads one half, and the other keeps its value.
            let old = register.get(lane);
            let shift = if op.has(Flags::D16_HI) { 16 } else { 0 };
            let value = old.value & !(0xffff << shift) | (word.value & 0xffff) << shift;
            word = Word { value, poison: old.poison && word.poison };
        }
        register.set(lane, word);
    }

    fn atomic_lane(
        &mut self,
        op: &Op,
        operation: AtomicOp,
        data: &[usize],
        lane: usize,
        at: Addresses,
    ) -> Outcome {
        let is_wide = op.has(Flags::WIDE);
        let dwords = if is_wide { 2 } else { 1 };
        // What is in memory, the new value and the expected one, gathered a dword at a time.
        let mut values = [0; 3];
        let mut poison = false;
        for dword in 0..dwords {
            let old = self.load(at(lane, 4 * dword as u32), 4)?;
            let operand = |index: usize| {
                data.get(index).map_or(0.into(), |&vgpr| self.wave.registers.vgprs[vgpr].get(lane))
            };
            let words = [old, operand(dword), operand(dwords + dword)];
            for (value, word) in values.iter_mut().zip(words) {
                *value |= u64::from(word.value) << (32 * dword);
                poison |= word.poison;
            }
        }
        let [old, new, expected] = values;
        let stored = atomic(operation, old, new, expected, is_wide);
        for dword in 0..dwords {
            let half = |value: u64| Word { value: (value >> (32 * dword)) as u32, poison };
            self.store(at(lane, 4 * dword as u32), 4, half(stored), lane)?;
            if let Some(vgpr) = registers_of(op.def(0)).nth(dword) {
                self.wave.registers.vgprs[vgpr].set(lane, half(old));
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn load(&mut self, address: Option<u64>, size: usize) -> Outcome<Word> {
        let Some(address) = address else { return Ok(0.into()) };
        let word = self.memory.load(&self.context.resources, address, size);
        if word.is_none() {
            self.missed(address, false)?;
        }
        Ok(word.unwrap_or(0.into()))
    }

    fn store(&mut self, address: Option<u64>, size: usize, word: Word, lane: usize) -> Outcome {
        let Some(address) = address else { return Ok(()) };
        // Only shaders read private memory, apart from the factors, which the tessellator does.
        let is_visible = match self.memory.resolve(address) {
            (Region::Private(which), _) => which == Private::TessFactors,
            _ => true,
        };
        if is_visible {
            self.check_visible_store(lane, word.poison)?;
        }
        match self.memory.store(&mut self.context.resources, address, size, word) {
            Some(()) => Ok(()),
            None => self.missed(address, true),
        }
    }

    /// Checks a store whose effect outlives the shaders.
    pub(super) fn check_visible_store(&self, lane: usize, poison: bool) -> Outcome {
        if self.wave.helpers >> lane & 1 != 0 {
            return Err(format!("lane {lane} stores to memory, but is a helper lane"));
        }
        if poison {
            return Err(poisoned(&format!("what lane {lane} stores")));
        }
        Ok(())
    }

    /// An index out of range in the source can lead just outside a region, so that is only a
    /// warning.
    #[cold]
    fn missed(&mut self, address: u64, is_store: bool) -> Outcome {
        let name = match self.memory.resolve(address).0 {
            Region::Private(which) => which.name(),
            Region::Driver if !is_store => "the descriptors and push constants",
            Region::Vertices if !is_store => return Ok(()),
            Region::Buffer(index) if (1..self.context.resources.buffers.len()).contains(&index) => {
                "a buffer"
            }
            _ => return Err(format!("there is no memory that it can use at address {address:#x}")),
        };
        self.warn(&format!("an access is outside {name}"));
        Ok(())
    }
}
