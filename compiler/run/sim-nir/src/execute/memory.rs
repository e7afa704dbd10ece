//! Loads, stores and atomics in every space. What lies outside a space reads as undefined and is
//! not written.

use std::ops::Range;

use nir::{AluOp, AtomicOp, BindingRef, eval};
use sim::Descriptor;
use sim::mask::lanes;

use super::{MAX_LANES, Machine, Register, Wave};
use crate::bytecode::{Atomic, DescriptorRef, Place, Reg, Space, ZERO};
use crate::evidence::Address;
use crate::interface::Word;

/// An access that goes lane by lane counts for one more step for each so many active lanes.
const LANES_PER_STEP: u32 = 8;

/// The bits of a word that an access of `bytes` at `offset` covers, and the position of the lowest.
#[inline]
fn field(offset: u32, bytes: u8) -> (u32, u32) {
    let shift = 8 * (offset & 3);
    ((u32::MAX >> (32 - 8 * bytes)) << shift, shift)
}

#[inline]
fn extract(word: Word, offset: u32, bytes: u8) -> Word {
    let (mask, shift) = field(offset, bytes);
    word.map(|word| (word & mask) >> shift)
}

/// The word `old` with `bytes` of it replaced. A word is defined or not as a whole, so storing a
/// defined part makes it defined, and storing an undefined part changes nothing.
#[inline]
fn insert(old: Word, new: Word, offset: u32, bytes: u8) -> Word {
    let (mask, shift) = field(offset, bytes);
    match new {
        Some(new) => Some((old.unwrap_or(0) & !mask) | (new << shift & mask)),
        None if bytes < 4 => old,
        None => None,
    }
}

#[inline]
fn read_bytes(memory: &[u8], offset: u32, bytes: u8) -> Word {
    let bytes = memory.get(offset as usize..)?.get(..bytes.into())?;
    Some(bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)))
}

impl Atomic {
    /// What memory holds after the operation.
    pub(super) fn apply(&self, wave: &Wave, lane: usize, old: u64) -> u64 {
        let data = wave.wide(self.data, lane);
        let op = match self.op {
            AtomicOp::Xchg => return data,
            AtomicOp::Cmpxchg => {
                return if old == wave.wide(self.compare, lane) { data } else { old };
            }
            AtomicOp::Iadd => AluOp::Iadd,
            AtomicOp::Imin => AluOp::Imin,
            AtomicOp::Umin => AluOp::Umin,
            AtomicOp::Imax => AluOp::Imax,
            AtomicOp::Umax => AluOp::Umax,
            AtomicOp::Iand => AluOp::Iand,
            AtomicOp::Ior => AluOp::Ior,
            AtomicOp::Ixor => AluOp::Ixor,
            AtomicOp::Fadd => AluOp::Fadd,
            AtomicOp::Fmin => AluOp::Fmin,
            AtomicOp::Fmax => AluOp::Fmax,
        };
        eval::alu(op, self.bits, [old, data, 0, 0])
    }
}

impl Wave {
    /// Makes words of private memory undefined in the active lanes.
    pub(super) fn forget(&mut self, words: Range<usize>) {
        for word in &mut self.private[words] {
            word.poison |= self.exec;
        }
    }
}

impl Machine<'_, '_> {
    #[inline]
    pub(super) fn descriptor(&self, reference: DescriptorRef, lane: usize) -> Descriptor {
        let BindingRef { desc_set, binding } = reference.binding;
        let element = self.wave[reference.element].values[lane];
        self.env.context.resources.descriptor(desc_set, binding, element)
    }

    /// The buffer that a lane accesses, for the spaces that are buffers.
    pub(super) fn buffer(&self, place: &Place, lane: usize) -> usize {
        match place.space {
            Space::Buffer(binding) => {
                self.descriptor(DescriptorRef { binding, element: place.element }, lane).buffer
            }
            _ => {
                let address = u64::from(self.wave[place.element].values[lane]) << 32;
                self.env.context.resources.resolve(address).map_or(0, |(buffer, _)| buffer)
            }
        }
    }

    #[inline]
    fn read(&self, place: &Place, lane: usize, bytes: u8) -> Word {
        let offset = self.wave[place.offset].values[lane].wrapping_add(place.base);
        let at = offset as usize / 4;
        let resources = &self.env.context.resources;
        match place.space {
            Space::Private => extract(self.wave.private.get(at)?.get(lane), offset, bytes),
            Space::Shared => extract(*self.env.shared.get(at)?, offset, bytes),
            Space::Payload => extract(*self.env.payload.get(at)?, offset, bytes),
            Space::Meshlet => extract(*self.env.meshlet.get(at)?, offset, bytes),
            Space::Input => *self.env.inputs.get(self.wave.input_starts[lane] as usize + at)?,
            Space::PushConstants => read_bytes(&resources.push_constants, offset, bytes),
            Space::ConstantData => read_bytes(&self.code.constant_data, offset, bytes),
            Space::Buffer(_) | Space::Global => {
                read_bytes(&resources.buffers[self.buffer(place, lane)], offset, bytes)
            }
        }
    }

    fn write(&mut self, place: &Place, lane: usize, bytes: u8, value: Word) {
        let offset = self.wave[place.offset].values[lane].wrapping_add(place.base);
        let at = offset as usize / 4;
        match place.space {
            Space::Private if at < self.wave.private.len() => {
                let word = &mut self.wave.private[at];
                word.set(lane, insert(word.get(lane), value, offset, bytes));
                self.wave.written[at] = true;
            }
            Space::Shared | Space::Payload | Space::Meshlet => {
                let words = match place.space {
                    Space::Payload => &mut *self.env.payload,
                    Space::Meshlet => &mut *self.env.meshlet,
                    _ => &mut *self.env.shared,
                };
                if let Some(word) = words.get_mut(at) {
                    *word = insert(*word, value.filter(|_| self.wave.trusts(lane)), offset, bytes);
                }
            }
            Space::Buffer(_) | Space::Global => {
                let buffer = self.buffer(place, lane);
                let memory = self.env.context.resources.buffers[buffer].get_mut(offset as usize..);
                if let Some(memory) = memory.and_then(|memory| memory.get_mut(..bytes.into())) {
                    memory.copy_from_slice(&value.unwrap_or(0).to_le_bytes()[..bytes.into()]);
                    self.env.context.tally.written += 1;
                    self.witness(Address::Buffer { buffer, offset }, lane);
                }
            }
            _ => {}
        }
    }

    pub(super) fn address_poison(&self, place: &Place) -> u64 {
        self.wave.poison_of(&[place.element, place.offset])
    }

    /// The word of private memory that all lanes access whole, if that is so.
    #[inline]
    fn private_word(&self, place: &Place, bytes: u8) -> Option<usize> {
        let word = place.base as usize / 4;
        let is_fixed = place.space == Space::Private && place.offset == ZERO && bytes == 4;
        (is_fixed && word < self.wave.private.len()).then_some(word)
    }

    fn count_lane_by_lane(&mut self) {
        self.steps += u64::from(self.wave.exec.count_ones() / LANES_PER_STEP);
    }

    pub(super) fn load(&mut self, dst: Reg, place: &Place, bytes: u8) {
        if let Some(word) = self.private_word(place, bytes) {
            self.wave[dst] = self.wave.private[word];
            return;
        }
        let is_same_for_all = |register: Reg| {
            let values = &self.wave[register].values[..self.wave.width];
            // Unlike `all`, this has no early exit, so it can be vectorised.
            register == ZERO || values.iter().fold(true, |same, &value| same & (value == values[0]))
        };
        let is_uniform = !matches!(place.space, Space::Private | Space::Input)
            && is_same_for_all(place.element)
            && is_same_for_all(place.offset);
        let for_all = if is_uniform { self.read(place, 0, bytes) } else { None };
        let mut result = Register::splat(for_all);
        if !is_uniform {
            self.count_lane_by_lane();
            for lane in lanes(self.wave.readable()) {
                result.set(lane, self.read(place, lane, bytes));
            }
        }
        result.poison |= self.address_poison(place);
        self.wave[dst] = result;
    }

    /// The lanes that write to `place`. Helpers keep only their own variables, and an undefined
    /// address is dropped.
    fn writers(&mut self, place: &Place, value_poison: u64) -> u64 {
        self.count_lane_by_lane();
        let lost = self.address_poison(place);
        self.check_defined(lost, "this store's index is undefined or out of range");
        if matches!(place.space, Space::Buffer(_) | Space::Global) {
            self.check_defined(value_poison, "an undefined value is stored in a buffer");
        }
        let allowed = if place.space == Space::Private { u64::MAX } else { self.wave.live };
        self.wave.exec & allowed & !lost
    }

    pub(super) fn store(&mut self, src: Reg, place: &Place, bytes: u8) {
        if let Some(word) = self.private_word(place, bytes) {
            let wave = &mut *self.wave;
            // A terminated lane's variables stay up to date, for its neighbours' derivatives.
            let mask = wave.exec | wave.terminated;
            wave.private[word].copy_lanes(&wave.registers[src as usize], mask);
            wave.written[word] = true;
            return;
        }
        for lane in lanes(self.writers(place, self.wave[src].poison)) {
            self.write(place, lane, bytes, self.wave[src].get(lane));
        }
    }

    pub(super) fn atomic(&mut self, place: &Place, atomic: &Atomic) {
        let operand_poison =
            self.wave.wide_poison(atomic.data) | self.wave.wide_poison(atomic.compare);
        let writers = self.writers(place, operand_poison);
        let mut olds = [0; MAX_LANES];
        let mut poison = !writers | self.order_poison();
        let is_wide = atomic.bits == 64;
        let high_place = place.advanced(4);
        for lane in lanes(writers) {
            let low = self.read(place, lane, 4);
            let high = if is_wide { self.read(&high_place, lane, 4) } else { Some(0) };
            olds[lane] = u64::from(low.unwrap_or(0)) | u64::from(high.unwrap_or(0)) << 32;
            poison |= u64::from(low.is_none() || high.is_none()) << lane;
            let new = atomic.apply(self.wave, lane, olds[lane]);
            self.write(place, lane, 4, Some(new as u32));
            if is_wide {
                self.write(&high_place, lane, 4, Some((new >> 32) as u32));
            }
        }
        self.wave.set_wide(atomic.dst, &olds, poison);
    }

    /// What an atomic finds depends on the order of the lanes, which a perturbed run does not rely
    /// on.
    pub(super) fn order_poison(&self) -> u64 {
        let has_rivals = (self.wave.exec & self.wave.live).count_ones() > 1;
        if self.env.perturb.is_some() && has_rivals { u64::MAX } else { 0 }
    }

    pub(super) fn buffer_size(&mut self, dst: Reg, buffer: DescriptorRef) {
        let buffers = &self.env.context.resources.buffers;
        let size = |lane| buffers[self.descriptor(buffer, lane).buffer].len() as u32;
        let poison = self.wave[buffer.element].poison;
        self.wave[dst] = Register { values: std::array::from_fn(size), poison };
    }
}
